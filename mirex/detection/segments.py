"""A timeline of music and speech from overlapping 5 s windows (docs/segment.md).

Positions are frames of the recording's one CQT-gram.
"""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from features.compression import compress
from features.audio.recording import Recording, cut
from features.samples import partition, sample_grams
from features.settings import BINS, FRAMES, HOP, RATE, SAMPLE_LENGTH
from features.audio.silence import TICK, TICKS_PER_SECOND, runs
from features.cqt.stream import gram_blocks
from network.parameters import CLASSES

Probabilities = Callable[[Iterable[np.ndarray]], np.ndarray]

LONG_SILENCE = 1.7 * TICKS_PER_SECOND  # shorter pauses stay inside their segment
MIN_SOUND = 0.3 * TICKS_PER_SECOND  # less, between long silences, is a click

STEP = 24  # between windows: 0.56 s
MAX_EVIDENCE = 5.0  # the log-odds that one window may count for
SWITCH_COST = 8.0  # in summed log-odds

REACH = 132  # how far a boundary may move: 3 s
PROBE, PROBE_STEP = 44, 8  # 1 s clips, which the network knows from training
CONTRAST_SPAN = 44
CONTRAST_WEIGHT = 20.0


class Segment(NamedTuple):
    onset: float
    offset: float
    label: str


def find_segments(
    recording: Recording, probabilities: Probabilities, extractor: str
) -> list[Segment]:
    def seconds(frame: int) -> float:
        """Whole milliseconds, rounded down so that no segment runs past the end."""
        return min(int(frame) * HOP, recording.length) * 1000 // RATE / 1000

    if recording.length < SAMPLE_LENGTH:
        if not (spans := partition(recording)):
            return []
        label = CLASSES[probabilities(sample_grams(recording, spans, extractor)).argmax()]
        start, stop = (position * 1000 // RATE / 1000 for position in spans[0])
        return [Segment(start, stop, label)]

    passages = _passages(recording)
    windows = [
        (max(start, centre - FRAMES // 2), min(stop, centre + FRAMES // 2))
        for start, stop in passages
        for centre in range(start, stop, STEP)
    ]
    grams = cut(gram_blocks(recording, extractor), windows)
    evidence = _evidence(probabilities, grams)

    pieces: list[list[int]] = []  # start, stop, class
    for start, stop in passages:
        count = len(range(start, stop, STEP))
        classes, evidence = smooth(evidence[:count]), evidence[count:]
        changes = np.flatnonzero(np.diff(classes)) + 1
        edges = [start, *(start + changes * STEP - STEP // 2), stop]
        pieces += [
            [*span, c] for span, c in zip(pairwise(edges), classes[[0, *changes]], strict=True)
        ]

    # Each boundary may move up to the middle of its neighbours, so they cannot cross.
    pairs = [(a, b) for a, b in pairwise(pieces) if a[1] == b[0]]
    reaches = [
        (max(a[1] - REACH, (a[0] + a[1]) // 2), min(b[0] + REACH, (b[0] + b[1]) // 2))
        for a, b in pairs
    ]
    nearby = cut(gram_blocks(recording, extractor), reaches)
    for (a, b), (start, _), gram in zip(pairs, reaches, nearby, strict=True):
        a[1] = b[0] = start + _place_boundary(gram, b[2], probabilities)
    return [Segment(seconds(start), seconds(stop), CLASSES[c]) for start, stop, c in pieces]


def _passages(recording: Recording) -> list[tuple[int, int]]:
    """What lies between long silences."""
    inside = np.ones(len(recording.sounding), bool)
    for start, stop in runs(~recording.sounding):
        inside[start:stop] = stop - start < LONG_SILENCE
    return [
        (start * TICK // HOP, min(stop * TICK // HOP + 1, recording.frames))
        for start, stop in runs(inside)
        if recording.sounding[start:stop].sum() >= MIN_SOUND
    ]


def _evidence(probabilities: Probabilities, grams: Iterable[np.ndarray]) -> np.ndarray:
    """The log-odds of speech. A short gram is repeated, as a short clip is."""
    music, speech = probabilities(np.resize(gram, (FRAMES, BINS)) for gram in grams).T + 1e-9
    return np.clip(np.log(speech / music), -MAX_EVIDENCE, MAX_EVIDENCE)


def smooth(evidence: np.ndarray) -> np.ndarray:
    """The classes with the most evidence, less a cost for each switch (Viterbi's algorithm)."""
    leads = np.zeros(len(evidence))  # of the best path that ends in speech
    lead = 0.0
    for i, value in enumerate(evidence):
        leads[i] = lead = min(max(lead, -SWITCH_COST), SWITCH_COST) + value
    classes = np.zeros(len(evidence), int)
    speech = lead > 0
    for i in reversed(range(len(evidence))):
        classes[i] = speech = leads[i] > 0 if abs(leads[i]) > SWITCH_COST else speech
    return classes


def _place_boundary(gram: np.ndarray, following: int, probabilities: Probabilities) -> int:
    """Where short clips change class and the spectrum changes most."""
    if len(gram) <= 2 * max(PROBE, CONTRAST_SPAN):
        return len(gram) // 2
    starts = np.arange(0, len(gram) - PROBE + 1, PROBE_STEP)
    evidence = _evidence(probabilities, (gram[i : i + PROBE] for i in starts))
    frames = np.arange(len(gram))
    by_frame = np.interp(frames, starts + PROBE / 2, evidence) / PROBE_STEP
    fit = np.cumsum(-by_frame if following else by_frame)

    sums = np.cumsum(compress(gram), axis=0)
    n = CONTRAST_SPAN
    change = (sums[2 * n :] - 2 * sums[n:-n] + sums[: -2 * n]) / n
    contrast = np.sqrt(np.square(change).mean(axis=1))
    return n + 1 + int(np.argmax(fit[n:-n] + CONTRAST_WEIGHT * contrast))

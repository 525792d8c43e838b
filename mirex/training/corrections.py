"""From the timeline that a person marked to targets for each frame.

People mark a talk as one stretch, pauses and all, and are a few tenths of a second off. Such
frames get no target from them. They keep what the network says, except around a boundary that it
missed, where its old answer would hold the new boundary back.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from features.compression import frame_powers
from features.runs import close_pauses, runs, widened
from features.settings import FRAME_SECONDS, HOP
from features.storage.cache import STARTS, Stored
from mirex.detection.segments import Segment
from mirex.labels import CLASSES, MUSIC, SINGING, SPEECH, TRACKS

MARGIN_FRAMES = round(0.35 / FRAME_SECONDS)  # on each side of a boundary that a person set
MAX_MARGIN_SHARE = 0.25  # of a short segment or gap, at each end, so that some of it is taught
LONGEST_PAUSE_FRAMES = round(4 / FRAME_SECONDS)  # A longer gap in what it hears is talk it missed.
LONGEST_REST_FRAMES = round(1 / FRAME_SECONDS)  # A rest up to this long belongs to its music.
FREE = -np.inf  # the target of a frame that may become anything, and of any mean with one
QUIET_DB = {SPEECH: 20, MUSIC: 45}  # A frame this far under a stretch's loud frames is a pause.


class Marks(NamedTuple):
    """What a person says is heard in one recording."""

    segments: Sequence[Segment]  # A label that is not a class marks time with neither.
    whole: bool = True  # whether time outside the segments is neither class, or else unknown
    classes: Sequence[str] = CLASSES  # those that were marked at all
    exclusive: bool = False  # whether music under talk went unmarked


def frame_targets(marks: Marks, heard: Sequence[Segment], powers: np.ndarray) -> np.ndarray:
    """Gives (frame, track): 1 or 0 where the marks can be trusted, and else FREE or NaN.

    `heard` is the network's timeline with no pause closed, and `powers` has each frame's power.
    """
    frames = len(powers)
    targets = np.full((frames, len(TRACKS)), np.nan, np.float16)
    covered = np.ones(frames, bool) if marks.whole else _inner(_mask(marks.segments, frames))
    for label in marks.classes:
        marked, answer = on_frames(marks.segments, label, frames), on_frames(heard, label, frames)
        loud = _loud(marked, powers, QUIET_DB[label])
        inside, outside = _inner(marked), _inner(~marked)
        absent = outside & covered
        if label == SPEECH:
            for start, stop in runs(marked):
                talk = answer[start:stop]
                loud[start:stop] &= talk | ~close_pauses(talk, LONGEST_PAUSE_FRAMES)
        else:
            loud = close_pauses(loud, LONGEST_REST_FRAMES)
            if marks.exclusive:
                absent &= ~widened(on_frames(marks.segments, SPEECH, frames), *[MARGIN_FRAMES] * 2)
        column = targets[:, TRACKS.index(label)]
        column[inside & loud], column[absent] = 1, 0
        for start, stop in runs(~inside & ~outside).tolist():
            sides = [max(0, start - 1), min(frames - 1, stop)]
            if (column[sides] == ~answer[sides]).any():
                column[start:stop] = FREE
    targets[targets[:, TRACKS.index(MUSIC)] == 0, TRACKS.index(SINGING)] = 0
    return targets


def wrong_frames(targets: np.ndarray, timeline: Sequence[Segment]) -> np.ndarray:
    """Says in which frames a timeline goes against a target."""
    wrong = np.zeros(len(targets), bool)
    for label in CLASSES:
        wrong |= targets[:, TRACKS.index(label)] == ~on_frames(timeline, label, len(targets))
    return wrong


def powers_of(features: Stored) -> np.ndarray:
    """Gives each frame's power up to a recording's last sample, and 0 between samples."""
    powers = np.zeros(features.index[STARTS, -1] // HOP + features.lengths[-1], np.float32)
    for start, gram in features.parts():
        powers[start // HOP :][: len(gram)] = frame_powers(gram)
    return powers


def on_frames(segments: Iterable[Segment], label: str, frames: int) -> np.ndarray:
    return _mask((segment for segment in segments if segment.label == label), frames)


def _mask(segments: Iterable[Segment], frames: int) -> np.ndarray:
    mask = np.zeros(frames, bool)
    for onset, offset, _ in segments:
        mask[round(onset / FRAME_SECONDS) : round(offset / FRAME_SECONDS)] = True
    return mask


def _inner(mask: np.ndarray) -> np.ndarray:
    """Takes the margin off each run, except where the run reaches an end of the recording."""
    inner = np.zeros_like(mask)
    for start, stop in runs(mask).tolist():
        margin = min(MARGIN_FRAMES, int(MAX_MARGIN_SHARE * (stop - start)))
        inner[start + margin * (start > 0) : stop - margin * (stop < len(mask) - 1)] = True
    return inner


def _loud(marked: np.ndarray, powers: np.ndarray, below_db: float) -> np.ndarray:
    loud = np.zeros_like(marked)
    for start, stop in runs(marked):
        stretch = powers[start:stop]
        loud[start:stop] = stretch > np.percentile(stretch, 95) / 10 ** (below_db / 10)
    return loud

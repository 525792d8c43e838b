"""The partition of a recording into non-overlapping 5 s samples."""

from collections.abc import Iterator

import numpy as np

from features.cqt.extractors import cqt_gram
from features.audio.recording import Recording
from features.settings import SAMPLE_LENGTH
from features.audio.silence import TICK, TICKS_PER_SECOND

SAMPLE_TICKS = SAMPLE_LENGTH // TICK
LONG_SILENCE = TICKS_PER_SECOND
MIN_SOUND = 0.3  # a sample votes with this share of the fullest sample's sound


def sound_span(recording: Recording) -> tuple[int, int]:
    """The recording less any long silence before and after it."""
    ticks = np.flatnonzero(recording.sounding)
    if not len(ticks):
        return 0, 0
    lead, tail = ticks[0], len(recording.sounding) - 1 - ticks[-1]
    start = lead * TICK if lead >= LONG_SILENCE else 0
    stop = (ticks[-1] + 1) * TICK if tail >= LONG_SILENCE else recording.length
    return int(start), int(stop)


def partition(recording: Recording) -> list[tuple[int, int]]:
    """(start, stop) of each sample that votes. A silent recording has none."""
    first, last = sound_span(recording)
    spans = [(i, min(i + SAMPLE_LENGTH, last)) for i in range(first, last, SAMPLE_LENGTH)]
    sound = [recording.sounding[start // TICK :][:SAMPLE_TICKS].sum() for start, _ in spans]
    enough = MIN_SOUND * max(sound, default=0)
    spans = [span for span, ticks in zip(spans, sound, strict=True) if ticks >= enough]
    return [(start, stop) for start, stop in spans if stop - start == SAMPLE_LENGTH] or spans


def fill(clip: np.ndarray, length: int = SAMPLE_LENGTH) -> np.ndarray:
    """Remove DC, and repeat a short clip to `length`."""
    centred = clip - clip.mean()
    return centred if len(centred) == length else np.resize(centred, length)


def sample_grams(
    recording: Recording, spans: list[tuple[int, int]], extractor: str
) -> Iterator[np.ndarray]:
    """The uncompressed CQT-gram of each sample."""
    for clip in recording.excerpts(spans):
        yield cqt_gram(fill(clip), extractor)

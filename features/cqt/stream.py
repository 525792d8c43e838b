"""One CQT-gram of a whole recording, a block at a time."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from features.audio.recording import Reader, Recording
from features.audio.silence import DITHER_POWER, runs, tick_powers
from features.cqt.extractors import Extractor
from features.settings import HOP, RATE

BLOCK_FRAMES = 1280
MARGIN = 56  # frames; the lowest octave's filters and kernels reach no further
LONG_SILENCE = RATE // HOP


def signal_blocks(recording: Recording) -> Iterator[tuple[np.ndarray, int]]:
    """Each block's signal with its margins, and the frames of the margin before it."""
    reader = Reader(recording.blocks())
    for first in count(0, BLOCK_FRAMES):
        lead = min(first, MARGIN)
        signal = reader.read((first - lead) * HOP, (first + BLOCK_FRAMES + MARGIN) * HOP)
        if len(signal) < lead * HOP:
            return
        yield signal, lead


def gram_block(extractor: Extractor, block: tuple[np.ndarray, int]) -> np.ndarray:
    """The blocks join into the (frames, bins) of the whole signal.

    A second or more of digital silence is exactly zero, whatever rings into it.
    """
    signal, lead = block
    gram = extractor.transform(signal - signal.mean())
    silent = tick_powers(signal, HOP) <= DITHER_POWER
    for start, stop in runs(np.append(silent, silent[-1])):
        if stop - start >= min(LONG_SILENCE, len(silent)):
            gram[start:stop] = 0
    return gram[lead:][:BLOCK_FRAMES]

"""One CQT-gram of a whole recording, a block at a time, for windows that overlap."""

from collections.abc import Iterator

import numpy as np

from features.cqt.extractors import cqt_gram
from features.audio.recording import Recording
from features.settings import HOP

BLOCK_FRAMES = 1024
MARGIN = 56  # frames; the lowest octave's filters and kernels reach no further


def gram_blocks(recording: Recording, extractor: str) -> Iterator[np.ndarray]:
    """Blocks of (frames, bins) that join into the CQT-gram of the whole signal."""
    firsts = range(0, recording.frames, BLOCK_FRAMES)
    spans = [(max(0, i - MARGIN) * HOP, (i + BLOCK_FRAMES + MARGIN) * HOP) for i in firsts]
    for first, signal in zip(firsts, recording.excerpts(spans), strict=True):
        yield cqt_gram(signal - signal.mean(), extractor)[min(first, MARGIN) :][:BLOCK_FRAMES]

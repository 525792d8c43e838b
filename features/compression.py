"""The paper's compression of the CQT-grams' dynamics."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from features.settings import FRAMES

NEAR_FRAMES = 21  # half a second
MAX_ABOVE_LEVEL = 4  # in power


def compress(gram: np.ndarray, c: float, level: np.ndarray | float | None = None) -> np.ndarray:
    """log2(1 + C·s) of a (frames, bins) CQT-gram, where s is its magnitudes over `level`.

    The level is by default the gram's RMS, so that the volume does not matter.
    """
    if level is None:
        level = np.sqrt(frame_powers(gram).mean())
    scaled = gram * np.asarray(c / np.maximum(level, 1e-20), np.float32)
    scaled += 1
    return np.log2(scaled, out=scaled)


def frame_powers(gram: np.ndarray) -> np.ndarray:
    """The mean square of each frame: (frames,)."""
    return np.einsum("ij,ij->i", gram, gram).astype(np.float64) / gram.shape[1]


def moving_levels(gram: np.ndarray) -> np.ndarray:
    """A level for each frame of a long gram: that of the quietest sample that would hold it.

    So quiet talk beside a loud jingle is heard as it would be alone.
    """
    powers = frame_powers(gram)
    length = min(FRAMES, len(powers))
    means = np.convolve(powers, np.full(length, 1 / length), "valid")
    quietest = sliding_window_view(np.pad(means, length - 1, "edge"), length).min(axis=1)
    # The last frames of the jingle must not be taken for much louder than any in training.
    near = np.convolve(np.pad(powers, NEAR_FRAMES // 2), np.ones(NEAR_FRAMES), "valid")
    return np.sqrt(np.maximum(quietest, near / (NEAR_FRAMES * MAX_ABOVE_LEVEL)))

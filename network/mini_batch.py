"""What the network learns from in one step of SGD."""

from typing import NamedTuple

import numpy as np

BATCH_SIZE = 32


class MiniBatch(NamedTuple):
    """The targets are probabilities, and NaN where they are not known."""

    grams: np.ndarray  # compressed: (sample, frame, bin)
    music: np.ndarray  # (sample,): that the class is music
    heard: np.ndarray  # (sample,): that it holds music or speech
    tracks: np.ndarray  # (sample, step, track)
    # Each sample's log-odds are divided by this, so that a sure answer has a gradient.
    temperatures: np.ndarray | float = 1

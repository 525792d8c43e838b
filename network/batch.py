"""What the network learns from in one step."""

from typing import NamedTuple

import numpy as np

BATCH_SIZE = 32


class Batch(NamedTuple):
    """Targets are probabilities, and NaN where they are not known."""

    grams: np.ndarray  # compressed: (sample, frame, bin)
    music: np.ndarray  # (sample,): that the class is music
    heard: np.ndarray  # (sample,): that it holds music or speech
    tracks: np.ndarray  # (sample, step, track)
    # (sample,). The class's log-odds are divided by it, so that even a sure answer has a gradient.
    temperatures: np.ndarray | float = 1

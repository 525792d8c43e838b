"""From the CQT-gram's frames to the network's steps."""

import numpy as np


def step_means(frames: np.ndarray, step: int) -> np.ndarray:
    """(..., step, value) from (..., frame, value). The last frame fills up the last step."""
    *others, count, width = frames.shape
    whole = np.pad(frames, [(0, 0)] * len(others) + [(0, -count % step), (0, 0)], "edge")
    return whole.reshape(*others, -1, step, width).mean(axis=-2)

"""Parameters of format version 1, as a special case of today's network."""

import numpy as np

from features.settings import FRAMES
from network.layout import CLASSES, HEARD, OUTPUTS, TRACKS, Layout, Size

CERTAIN = 20  # in log-odds


def migrate(arrays: list[np.ndarray], pools: tuple[Size, ...]) -> tuple[list[np.ndarray], Layout]:
    """The new arrays give each whole sample the probabilities that the old ones gave."""
    convolutions = arrays[: 2 * len(pools)]
    first, first_biases, second, second_biases, last, last_biases = arrays[2 * len(pools) :]
    steps = FRAMES
    for weights, (pool, _) in zip(convolutions[::2], pools, strict=True):
        steps = (steps - len(weights) + 1) // pool
    # The first fully connected layer took the mean over time.
    sliding = np.tile(first / np.float32(steps), (steps, 1, 1))

    # The log-odds of the classes serve as the speech and music tracks.
    wiring = np.eye(len(CLASSES), OUTPUTS, dtype=np.float32)
    for row, name in enumerate(CLASSES):
        track = HEARD + 1 + TRACKS.index(name)
        wiring[row, track], wiring[1 - row, track] = 1, -1
    biases = last_biases @ wiring
    biases[HEARD], biases[HEARD + 1 + TRACKS.index("singing")] = CERTAIN, -CERTAIN

    layout = Layout(
        filters=tuple(weights.shape[3] for weights in convolutions[::2]),
        filter_sizes=tuple((len(weights), weights.shape[1]) for weights in convolutions[::2]),
        pool_sizes=pools,
        units=(len(first_biases), len(second_biases)),
        spans=(steps, 1),
        padded=False,
    )
    hidden = [sliding, first_biases, second[None], second_biases]
    return [*convolutions, *hidden, (last @ wiring)[None], biases], layout

"""The network with its parameters, ready to answer."""

from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np

from network.backend.choice import with_backend
from network.graph import LogOdds, log_odds, sample_input, with_overhang
from network.layout import Layout
from network.parameters import Parameters


class Probabilities(NamedTuple):
    classes: np.ndarray  # (sample, class)
    heard: np.ndarray  # (sample,): that it holds music or speech
    tracks: np.ndarray  # (sample, step, track)


def logistic(x: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -x))


@cache
def _forward(layout: Layout, ops: Any) -> Any:
    """The parameters are arguments, so that all networks of one layout share one function."""

    def forward(grams: Any, *arrays: Any) -> LogOdds:
        return log_odds(ops, layout, grams, lambda layer, _: arrays[2 * layer : 2 * layer + 2])

    return ops.compiled(forward, [3, *(n for shape in layout.shapes for n in (len(shape), 1))])


class Network:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self._forward = with_backend(partial(_forward, parameters.layout))

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, (self.parameters,)

    def of_samples(self, grams: np.ndarray, temperature: float = 1) -> Probabilities:
        """Answers for compressed samples of one length: (sample, frame, bin)."""
        outputs = self._log_odds(sample_input(grams, self.parameters.layout))
        music, heard, tracks = (x / temperature for x in outputs)
        classes = logistic(np.stack([music, -music], axis=1))
        return Probabilities(classes, logistic(heard), logistic(tracks))

    def over_time(self, gram: np.ndarray) -> np.ndarray:
        """Gives the tracks' probabilities, (step, track), for any compressed (frame, bin)."""
        return logistic(self._log_odds(with_overhang(gram[None], self.parameters.layout)).tracks[0])

    def _log_odds(self, grams: np.ndarray) -> LogOdds:
        return LogOdds(*self._forward(np.asarray(grams, np.float32), *self.parameters.arrays))

"""The network with its parameters, ready to answer."""

import threading
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from network.backend.loader import compile_function, theano
from network.graph import logits
from network.layout import HEARD, Layout
from network.parameters import Parameters

T = theano.tensor


class Outputs(NamedTuple):
    """Probabilities."""

    classes: np.ndarray  # (sample, class)
    heard: np.ndarray  # (sample,): that it holds music or speech
    tracks: np.ndarray  # (sample, step, track)


def padded(grams: np.ndarray, layout: Layout) -> np.ndarray:
    """(sample, frame, bin) mirrored at both ends, so that every frame lies in a step.

    Silence would be a sudden start, and would make batch normalisation depend on the length.
    """
    frames, before = grams.shape[1], layout.overhang // 2
    places = np.arange(-before, frames + -frames % layout.step + layout.overhang - before)
    places %= 2 * frames
    return grams.take(np.minimum(places, 2 * frames - 1 - places), axis=1)


def sample_input(grams: np.ndarray, layout: Layout) -> np.ndarray:
    """What the graph takes for whole samples, in training as in classifying."""
    return padded(grams, layout) if layout.padded else grams


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -log_odds))


@cache
def _compiled(layout: Layout) -> tuple[Any, threading.Lock]:
    """The parameters are inputs, so all networks of one layout share this."""
    grams = T.ftensor3("grams")
    layers = [(T.TensorType("float32", [False] * len(s))(), T.fvector()) for s in layout.shapes]
    inputs = [grams, *(variable for layer in layers for variable in layer)]
    outputs = logits(layout, grams, lambda n, _: layers[n])
    # Theano's other rewrites would slow every start, and make this graph no faster.
    function = compile_function(inputs, outputs, optimizer="merge")
    function.trust_input = True
    return function, threading.Lock()  # a Theano function is not re-entrant


class Network:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self._function, self._lock = _compiled(parameters.layout)

    def of_samples(self, grams: np.ndarray) -> Outputs:
        """`grams` is compressed: (sample, frame, bin)."""
        steps = self._logits(sample_input(grams, self.parameters.layout))
        means = steps.mean(axis=1)
        classes = logistic(means[:, :HEARD] - means[:, HEARD - 1 :: -1])
        return Outputs(classes, logistic(means[:, HEARD]), logistic(steps[:, :, HEARD + 1 :]))

    def over_time(self, gram: np.ndarray) -> np.ndarray:
        """The tracks' probabilities, (step, track), for a compressed (frame, bin) of any length."""
        return logistic(self._logits(padded(gram[None], self.parameters.layout))[0, :, HEARD + 1 :])

    def _logits(self, grams: np.ndarray) -> np.ndarray:
        with self._lock:
            return self._function(np.asarray(grams, np.float32), *self.parameters.arrays)

"""Mini-batch stochastic gradient descent on the negative log-likelihood."""

from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from network.backend.loader import compile_function, theano
from network.batch import Batch
from network.graph import logits
from network.layout import HEARD
from network.model import padded
from network.parameters import Parameters

T = theano.tensor

MOMENTUM = np.float32(0.9)
MAX_GRADIENT = np.float32(2)  # keeps one odd mini-batch from killing the rectifiers
AVERAGED = np.float32(0.02)  # each step's share in the parameters that are kept
NORMALISED_ROWS = 7  # a convolution's input is normalised by one frame in this many
MIN_VARIANCE = np.float32(1e-2)


def negative_log_likelihood(log_odds: Any, targets: Any, weights: Any) -> Any:
    return ((T.nnet.softplus(log_odds) - targets * log_odds) * weights).flatten().sum()


def moments(x: Any) -> list[Any]:
    """The mini-batch's mean and mean square of each of a layer's inputs."""
    rows = x[:, ::NORMALISED_ROWS] if x.ndim == 4 else x
    rows = rows.reshape((-1, x.shape[-1]))
    share = T.ones((1, rows.shape[0]), "float32") / T.cast(rows.shape[0], "float32")
    return [T.dot(share, values).flatten() for values in (rows, T.sqr(rows))]


def folded(shape: tuple[int, ...], weights: Any, biases: Any, mean: Any, square: Any) -> list[Any]:
    """Batch normalisation, as weights and biases that need none. For Theano and NumPy alike.

    Changing the weights costs far less than changing the input, and leaves a plain layer to store.
    """
    scale = (square - mean * mean + MIN_VARIANCE) ** np.float32(-0.5)
    taps = weights.reshape((-1, *shape[-2:])) * scale[None, :, None]
    return [taps.reshape(shape), biases - mean.dot(taps.sum(axis=0))]


def _dense(variable: Any) -> Any:
    """Theano takes an axis of length 1 for a type of its own."""
    return T.unbroadcast(variable, *range(variable.ndim))


class SGD:
    """With Nesterov's momentum. All parameters lie in one vector, so one update serves.

    `normalised` is for random parameters, which decay to zero. Trained ones have their
    normalisation folded in, and decay to where they started.
    """

    def __init__(self, start: Parameters, normalised: bool, track_weight: float) -> None:
        self.start, self.normalised, self.track_weight = start, normalised, track_weight
        shapes = start.layout.shapes
        sizes = [array.size for array in start.arrays]
        sizes += [shape[-2] for shape in shapes * normalised for _ in range(2)]
        self.spans = list(pairwise(accumulate(sizes, initial=0)))
        origin = np.concatenate([array.ravel() for array in start.arrays])
        averages = np.pad(origin, (0, sum(sizes) - len(origin)))  # of the moments too
        initial = origin, np.zeros_like(origin), np.zeros(1, np.float32), averages
        self.state = [theano.shared(array) for array in initial]
        vector, velocity, count, average = self.state
        variables = [
            _dense(vector[a:b].reshape(array.shape))
            for (a, b), array in zip(self.spans, start.arrays, strict=False)
        ]
        measured = []

        def weights_of(layer: int, x: Any) -> list[Any]:
            pair = variables[2 * layer : 2 * layer + 2]
            if not normalised:
                return pair
            measured.extend(moments(x))
            return [_dense(part) for part in folded(shapes[layer], *pair, *measured[-2:])]

        grams, rate, decay = T.ftensor3("grams"), T.fscalar("rate"), T.fscalar("decay")
        targets = [T.fmatrix("of samples"), T.ftensor3("of steps")]
        weights = [target.type() for target in targets]
        steps = logits(start.layout, grams, weights_of)
        means = steps.sum(axis=1) / T.cast(steps.shape[1], "float32")
        # The log-odds of music against speech, and of either against neither.
        contrasts = np.zeros((start.arrays[-1].size, 2), np.float32)
        contrasts[[0, 1, HEARD], [0, 0, 1]] = 1, -1, 1
        log_odds = T.dot(means, contrasts), steps[:, :, HEARD + 1 :]
        loss = sum(map(negative_log_likelihood, log_odds, targets, weights))

        gradient = T.concatenate([part.flatten() for part in theano.grad(loss, variables)])
        norm = T.sqrt(T.sqr(gradient).sum())
        drift = vector - theano.shared(origin * (not normalised))
        step = rate * (gradient * MAX_GRADIENT / T.maximum(norm, MAX_GRADIENT) + decay * drift)
        moved = MOMENTUM * velocity - step
        share = T.maximum(AVERAGED, 4 / (4 + count[0]))  # or the start would linger
        updates = [
            (count, count + 1),
            (velocity, moved),
            (vector, vector + MOMENTUM * moved - step),
            (average, average + share * (T.concatenate([vector, *measured]) - average)),
        ]
        self._step = compile_function([grams, *targets, *weights, rate, decay], loss, updates)

    def step(self, batch: Batch, rate: float, weight_decay: float) -> float:
        """Learn from one mini-batch, and return its loss."""
        layout = self.start.layout
        grams = padded(batch.grams, layout) if layout.padded else batch.grams
        targets = np.stack([batch.music, batch.heard], axis=1), batch.tracks
        shares = 1 / len(grams), self.track_weight / batch.tracks.size
        weights = [~np.isnan(t) * np.float32(s) for t, s in zip(targets, shares, strict=True)]
        known = [np.nan_to_num(target).astype(np.float32) for target in targets]
        return float(
            self._step(grams, *known, *weights, np.float32(rate), np.float32(weight_decay))
        )

    def parameters(self) -> Parameters:
        """The mean over the last steps, with any normalisation folded in."""
        average = self.state[-1].get_value()
        parts = [average[a:b] for a, b in self.spans]
        count, arrays = len(self.start.arrays), []
        for n, shape in enumerate(self.start.layout.shapes):
            pair = [parts[2 * n].reshape(shape), parts[2 * n + 1]]
            arrays += folded(shape, *pair, *parts[count + 2 * n :][:2]) if self.normalised else pair
        return replace(self.start, arrays=arrays)

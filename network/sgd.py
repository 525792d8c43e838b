"""Mini-batch stochastic gradient descent on the negative log-likelihood."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from network.backend.loader import compile_function, theano
from network.batch import Batch
from network.graph import logits
from network.layout import HEARD
from network.model import sample_input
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


def _scale(mean: Any, square: Any) -> Any:
    return (square - mean * mean + MIN_VARIANCE) ** np.float32(-0.5)


def folded(shape: tuple[int, ...], weights: Any, biases: Any, mean: Any, square: Any) -> list[Any]:
    """Batch normalisation, as weights and biases that need none. For Theano and NumPy alike.

    Changing the weights costs far less than changing the input, and leaves a plain layer to store.
    """
    taps = weights.reshape((-1, *shape[-2:])) * _scale(mean, square)[None, :, None]
    return [taps.reshape(shape), biases - mean.dot(taps.sum(axis=0))]


def unfolded(weights: Any, biases: Any, mean: Any, square: Any) -> list[np.ndarray]:
    """What `folded` turns into these weights and biases."""
    taps = weights.reshape((-1, *weights.shape[-2:]))
    return [weights / _scale(mean, square)[:, None], biases + mean.dot(taps.sum(axis=0))]


def _joined(arrays: Iterable[np.ndarray]) -> np.ndarray:
    return np.concatenate([array.ravel() for array in arrays])


def _dense(variable: Any) -> Any:
    """Theano takes an axis of length 1 for a type of its own."""
    return T.unbroadcast(variable, *range(variable.ndim))


class SGD:
    """With Nesterov's momentum. All parameters lie in one vector, so one update serves.

    `start` is taken for random parameters, unless `keep` is called before the first step.
    """

    def __init__(self, start: Parameters, track_weight: float) -> None:
        self.start, self.track_weight = start, track_weight
        shapes = start.layout.shapes
        sizes = [array.size for array in start.arrays]
        sizes += [shape[-2] for shape in shapes for _ in range(2)]  # the moments follow them
        self.spans = list(pairwise(accumulate(sizes, initial=0)))
        origin = _joined(start.arrays)
        initial = origin, 0 * origin, np.zeros(1, np.float32), np.zeros(sum(sizes), np.float32)
        self.state = [theano.shared(array) for array in initial]
        vector, velocity, count, average = self.state
        self._anchor = theano.shared(0 * origin)  # what the parameters decay to
        self._fixed = theano.shared(0 * initial[-1])  # moments that replace the mini-batch's
        self._live = theano.shared(np.float32(1))
        variables = [
            _dense(vector[a:b].reshape(array.shape))
            for (a, b), array in zip(self.spans, start.arrays, strict=False)
        ]
        measured = []

        def weights_of(layer: int, x: Any) -> list[Any]:
            measured.extend(moments(x))
            pairs = zip(measured[-2:], self.spans[len(variables) + 2 * layer :], strict=False)
            used = [self._live * own + self._fixed[a:b] for own, (a, b) in pairs]
            weights, biases = variables[2 * layer : 2 * layer + 2]
            return [_dense(part) for part in folded(shapes[layer], weights, biases, *used)]

        grams, rate, decay = T.ftensor3("grams"), T.fscalar("rate"), T.fscalar("decay")
        targets = [T.fmatrix("of samples"), T.ftensor3("of steps")]
        weights = [target.type() for target in targets]
        steps = logits(start.layout, grams, weights_of)
        means = steps.sum(axis=1) / T.cast(steps.shape[1], "float32")
        # The log-odds of music against speech, and of either against neither.
        contrasts = np.zeros((start.arrays[-1].size, 2), np.float32)
        contrasts[[0, 1, HEARD], [0, 0, 1]] = 1, -1, 1
        softening = T.fmatrix("softening")
        log_odds = T.dot(means, contrasts) * softening, steps[:, :, HEARD + 1 :]
        loss = sum(map(negative_log_likelihood, log_odds, targets, weights))

        gradient = T.concatenate([part.flatten() for part in theano.grad(loss, variables)])
        norm = T.sqrt(T.sqr(gradient).sum())
        drift = vector - self._anchor
        step = rate * (gradient * MAX_GRADIENT / T.maximum(norm, MAX_GRADIENT) + decay * drift)
        moved = MOMENTUM * velocity - step
        share = T.maximum(AVERAGED, 4 / (4 + count[0]))  # or the start would linger
        updates = [
            (count, count + 1),
            (velocity, moved),
            (vector, vector + MOMENTUM * moved - step),
            (average, average + share * (T.concatenate([vector, *measured]) - average)),
        ]
        self._step = compile_function(
            [grams, *targets, *weights, softening, rate, decay], loss, updates
        )

    def keep(self, batches: Iterable[Batch]) -> None:
        """Go on from trained parameters, which then decay to where they started.

        They answer as they did. Each layer's input is normalised once and for all, by its
        moments in `batches`, since steps on the bare weights would be badly scaled.
        """
        vector, _, count, average = self.state
        neutral = np.zeros_like(average.get_value())
        for _, _, _, square in self._layers(neutral):
            square[:] = 1 - MIN_VARIANCE
        self._live.set_value(np.float32(0))
        self._fixed.set_value(neutral)
        for batch in batches:
            self.step(batch, 0, 0)
        self._fixed.set_value(average.get_value())
        layers = self._layers(self._fixed.get_value())
        origin = _joined(part for layer in layers for part in unfolded(*layer))
        for variable in (vector, self._anchor):
            variable.set_value(origin)
        count.set_value(np.zeros(1, np.float32))

    def _layers(self, values: np.ndarray) -> list[tuple[np.ndarray, ...]]:
        """Each layer's weights, biases, mean and mean square, as views."""
        parts, count = [values[a:b] for a, b in self.spans], len(self.start.arrays)
        return [
            (parts[2 * n].reshape(shape), parts[2 * n + 1], *parts[count + 2 * n :][:2])
            for n, shape in enumerate(self.start.layout.shapes)
        ]

    def step(self, batch: Batch, rate: float, weight_decay: float) -> float:
        """Learn from one mini-batch, and return its loss."""
        grams = sample_input(batch.grams, self.start.layout)
        targets = np.stack([batch.music, batch.heard], axis=1), batch.tracks
        shares = 1 / len(grams), self.track_weight / batch.tracks.size
        weights = [~np.isnan(t) * np.float32(s) for t, s in zip(targets, shares, strict=True)]
        known = [np.nan_to_num(target).astype(np.float32) for target in targets]
        softening = np.ones((len(grams), 2), np.float32)
        softening[:, 0] /= batch.temperatures
        weights[0] /= softening**2
        scalars = np.float32(rate), np.float32(weight_decay)
        return float(self._step(grams, *known, *weights, softening, *scalars))

    def parameters(self) -> Parameters:
        """The mean over the last steps, with the normalisation folded in."""
        values = self.state[-1].get_value()
        if not self._live.get_value():
            first = self.spans[len(self.start.arrays)][0]
            values[first:] = self._fixed.get_value()[first:]
        layers = self._layers(values)
        arrays = [part for layer in layers for part in folded(layer[0].shape, *layer)]
        return replace(self.start, arrays=arrays)

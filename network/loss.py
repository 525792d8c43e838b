"""The negative log-likelihood of a mini-batch: the paper's on the class, and ours on the rest."""

from typing import Any

import numpy as np

from network.backend.theano_ops.loader import theano
from network.graph import LogOdds
from network.mini_batch import MiniBatch

T = theano.tensor


class Loss:
    """Holds Theano's symbols for the targets. `track_weight` is 0 for the paper's own loss."""

    def __init__(self, track_weight: float) -> None:
        self.track_weight = track_weight
        self.targets = [T.fvector("music"), T.fvector("heard"), T.ftensor3("tracks")]
        self.weights = [target.type() for target in self.targets]
        self.temperatures = T.fvector("temperatures")
        self.inputs = [*self.targets, *self.weights, self.temperatures]

    def of(self, outputs: LogOdds) -> Any:
        softened = (x / _for_each_sample(self.temperatures, x) for x in outputs)
        return sum(map(negative_log_likelihood, softened, self.targets, self.weights))

    def arguments(self, batch: MiniBatch) -> list[np.ndarray]:
        """Gives a value for each of `inputs`. A target that is not known has no weight."""
        samples, targets = len(batch.grams), (batch.music, batch.heard, batch.tracks)
        temperatures = np.broadcast_to(batch.temperatures, samples)
        # A temperature shrinks the gradient by its square, which the weight makes up for.
        shares = 1 / samples, 1 / samples, self.track_weight / batch.tracks.size
        weights = [
            ~np.isnan(target) * share * _for_each_sample(temperatures, target) ** 2
            for target, share in zip(targets, shares, strict=True)
        ]
        arrays = [*map(np.nan_to_num, targets), *weights, temperatures]
        return [array.astype(np.float32) for array in arrays]


def _for_each_sample(values: Any, like: Any) -> Any:
    return values[:, None, None] if like.ndim == 3 else values


def negative_log_likelihood(log_odds: Any, targets: Any, weights: Any) -> Any:
    return ((T.nnet.softplus(log_odds) - targets * log_odds) * weights).flatten().sum()

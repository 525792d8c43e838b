"""Mini-batch stochastic gradient descent on the negative log-likelihood."""

from typing import Any

import numpy as np

from network.graph import Network
from network.backend.loader import compile_function, theano

T = theano.tensor

MOMENTUM = np.float32(0.9)
MAX_GRADIENT = np.float32(2)  # keeps one odd mini-batch from killing the rectifiers


def negative_log_likelihood(network: Network, targets: Any) -> Any:
    """`targets` is one-hot: (sample, class)."""
    return -(targets * network.log_probabilities).sum() / T.cast(targets.shape[0], "float32")


class SGD:
    """With Nesterov's momentum."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.velocities = [theano.shared(np.zeros_like(p.get_value())) for p in network.shared]
        targets, rate = T.fmatrix("targets"), T.fscalar("rate")
        loss = negative_log_likelihood(network, targets)
        gradients = theano.grad(loss, network.shared)
        norm = T.sqrt(sum(T.sqr(gradient.flatten()).sum() for gradient in gradients))
        scale = rate * MAX_GRADIENT / T.maximum(norm, MAX_GRADIENT)
        updates = []
        for variable, velocity, gradient in zip(
            network.shared, self.velocities, gradients, strict=True
        ):
            # Flat, so that Theano compiles one update for all shapes.
            step = scale * gradient.flatten()
            moved = MOMENTUM * velocity.flatten() - step
            updated = variable.flatten() + MOMENTUM * moved - step
            shape = variable.shape
            updates += [(velocity, moved.reshape(shape)), (variable, updated.reshape(shape))]
        self._step = compile_function([network.grams, targets, rate], loss, updates)

    def step(self, grams: np.ndarray, classes: np.ndarray, rate: float) -> float:
        """Learn from one mini-batch, and return its loss."""
        return float(self._step(grams, np.eye(2, dtype=np.float32)[classes], np.float32(rate)))

    @property
    def state(self) -> list[Any]:
        """The shared variables that a checkpoint must hold."""
        return self.network.shared + self.velocities

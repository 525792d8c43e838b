"""The paper's classifier (section 3) as one Theano graph, for training and classifying."""

import threading
from typing import Any

import numpy as np

from network.backend.conv_pool import ConvPool
from network.backend.loader import compile_function, theano
from network.parameters import Parameters

T = theano.tensor


def rectify(x: Any) -> Any:
    return T.switch(x > 0, x, np.float32(0))


class Network:
    def __init__(self, parameters: Parameters, bins: int) -> None:
        self.pools = parameters.pools
        self.shared = [theano.shared(array) for array in parameters.arrays]
        self.grams = T.ftensor3("grams")  # compressed CQT-grams: (sample, frame, bin)
        layers = zip(self.shared[::2], self.shared[1::2], strict=True)

        # Three convolution and max-pooling layers.
        x = T.unbroadcast(self.grams.dimshuffle(0, 1, 2, "x"), 3)
        for pool, (filters, biases) in zip(self.pools, layers, strict=False):
            shape = filters.get_value(borrow=True).shape
            x = rectify(ConvPool(bins, shape, pool)(x, filters)[0] + biases)
            bins = (bins - shape[1] + 1) // pool[1]

        # Two fully connected layers. The first has the same weights at every time.
        x = (x.sum(axis=1) / T.cast(x.shape[1], "float32")).flatten(2)
        *hidden, (weights, biases) = layers
        for hidden_weights, hidden_biases in hidden:
            x = rectify(T.dot(x, hidden_weights) + hidden_biases)

        # A logistic regression. Theano would compile its own log-softmax at every start.
        log_odds = T.dot(T.dot(x, weights) + biases, np.array([[1, -1], [-1, 1]], np.float32))
        self.log_probabilities = -T.nnet.softplus(-log_odds)
        self._function = compile_function([self.grams], self.log_probabilities)
        self._lock = threading.Lock()  # a Theano function is not re-entrant

    def probabilities(self, grams: np.ndarray) -> np.ndarray:
        """(sample, class)."""
        with self._lock:
            return np.exp(self._function(grams))

    def parameters(self) -> Parameters:
        return Parameters([variable.get_value() for variable in self.shared], self.pools)

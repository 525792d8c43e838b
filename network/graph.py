"""The paper's classifier (section 3) as one Theano graph, for training and classifying."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from network.backend.conv_pool import ConvPool
from network.backend.loader import theano
from network.layout import Layout

T = theano.tensor

# Gives a layer's weights and biases from its number and its input.
Weights = Callable[[int, Any], Sequence[Any]]


def logits(layout: Layout, grams: Any, weights_of: Weights) -> Any:
    """(sample, step, output), from compressed CQT-grams: (sample, frame, bin).

    The last layer is linear, so the mean over the steps is the paper's logistic regression on
    the mean of the layer before.
    """
    # Three convolution and max-pooling layers.
    x = T.unbroadcast(grams.dimshuffle(0, 1, 2, "x"), 3)
    for n, pool in enumerate(layout.pool_sizes):
        x = ConvPool(layout.bins[n], layout.shapes[n], pool)(x, *weights_of(n, x))[0]
    x = x.flatten(3)

    # Two fully connected layers, and the logistic regression.
    for n in range(len(layout.pool_sizes), len(layout.shapes)):
        weights, biases = weights_of(n, x)
        x = _fully_connected(x, weights, biases, layout.shapes[n], layout.padded)
        if n < len(layout.shapes) - 1:
            x = T.switch(x > 0, x, np.float32(0))
    return x


def _fully_connected(x: Any, weights: Any, biases: Any, shape: tuple[int, ...], pad: bool) -> Any:
    """At each step of (sample, step, input), over the `span` steps around it."""
    span, inputs, units = shape
    if span > 1:
        if pad:
            zeros = T.zeros((x.shape[0], span // 2, inputs), "float32")
            x = T.concatenate([zeros, x, zeros], axis=1)
        x = T.concatenate([x[:, i : i + 1 - span or None] for i in range(span)], axis=2)
    product = T.dot(x.reshape((-1, span * inputs)), weights.reshape((span * inputs, units)))
    return (product + biases).reshape((x.shape[0], x.shape[1], units))

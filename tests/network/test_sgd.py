from dataclasses import replace
from itertools import count, islice

import naive
import numpy as np
import pytest
from naive import GRAMS, LAYOUT, random_parameters

from mirex.training.run import staggered
from network import sgd as descent
from network.mini_batch import MiniBatch
from network.model import Network
from network.normalisation import folded, mean_moments
from network.sgd import MAX_GRADIENT_NORM, MOMENTUM, SGD
from network.training import Checkpoint, Plan, train

pytestmark = pytest.mark.theano
TRACKS = np.random.default_rng(0).choice([0, 0.5, 1, np.nan], (2, 40, 3))
BATCH = MiniBatch(GRAMS, np.array([1, 0]), np.array([1, np.nan]), TRACKS)


def naive_loss(arrays):
    classes, heard, tracks = naive.outputs(arrays)
    on_tracks = TRACKS * np.log(tracks) + (1 - TRACKS) * np.log(1 - tracks)
    on_samples = np.log(classes.diagonal()).sum() + np.log(heard[0])
    return -on_samples / len(GRAMS) - 2 * np.nansum(on_tracks) / TRACKS.size


def first_step(sgd):
    """Returns the variables before a step at rate 1, the gradient that it took, and the loss."""
    before = [variable.get_value() for variable in sgd.variables]
    loss = sgd.step(BATCH, 1, 0)
    moves = [
        variable.get_value() - old for variable, old in zip(sgd.variables, before, strict=True)
    ]
    return before, [-move / (1 + MOMENTUM) for move in moves], loss


def test_a_step_follows_the_gradient_of_finite_differences(monkeypatch):
    monkeypatch.setattr(descent, "MAX_GRADIENT_NORM", np.float32(1e6))
    made = random_parameters()
    before, gradients, loss = first_step(SGD.from_trained(made, 2, [GRAMS]))
    assert loss == pytest.approx(naive_loss(made.arrays), rel=1e-4)
    moments = mean_moments(made, [GRAMS])

    def loss_with(number, change):
        flat = [array + (change if n == number else 0.0) for n, array in enumerate(before)]
        layers = map(folded, LAYOUT.shapes, flat[::2], flat[1::2], moments)
        return naive_loss([array for layer in layers for array in layer])

    ratios = []
    for number, gradient in enumerate(gradients):
        change = 1e-7 * (np.sign(gradient) + np.random.default_rng(0).normal(size=len(gradient)))
        slope = (loss_with(number, change) - loss_with(number, -change)) / 2
        ratios.append(slope / (gradient @ change))
    assert ratios == pytest.approx([1] * 12, rel=5e-3)


def test_a_large_gradient_is_clipped_and_keeps_its_direction():
    """The gradient grows with the weight of the tracks, until it is clipped."""
    steep, steeper = (
        np.concatenate(first_step(SGD.from_trained(random_parameters(), weight, [GRAMS]))[1])
        for weight in (1e5, 1e6)
    )
    assert np.linalg.norm(steep) == pytest.approx(MAX_GRADIENT_NORM, rel=1e-3)
    np.testing.assert_allclose(steep, steeper, atol=1e-3)


def test_normalisation_is_folded_into_the_parameters_that_are_kept():
    sgd = SGD.from_random(random_parameters(), track_weight=2)
    loss = [sgd.step(BATCH, 0, 0) for _ in range(3)][-1]
    assert naive_loss(sgd.parameters().arrays) == pytest.approx(loss, rel=1e-3)
    shifted = BATCH._replace(grams=5 * GRAMS + 3)
    assert sgd.step(shifted, 0, 0) == pytest.approx(loss, rel=1e-2)


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    sgd, losses, seen = SGD.from_random(random_parameters(), 2), iter([3, 1, 2, 2, 0]), []

    def validate(now):
        seen.append(now.checksum)
        return next(losses), 0

    plan, checkpoint = Plan(9, 1, 0.01, 0, 2), Checkpoint(tmp_path / "checkpoint", {})
    best, history = train(sgd, plan, lambda _: iter([BATCH] * 9), validate, checkpoint, print)
    assert len(set(seen)) == len(history) == 4 and best.checksum == seen[1]
    assert history[-1].training_loss < history[0].training_loss


def test_passes_of_one_round_lie_apart_and_a_resumed_run_gets_the_same():
    def steps(first):
        rounds = ([(n, step) for step in range(6)] for n in count(first))
        return list(islice(staggered(rounds, 3, 2), 60 - 6 * first))

    whole = steps(0)
    assert whole[12:18] == [(2, 0), (2, 1), (1, 2), (1, 3), (0, 4), (0, 5)]
    assert len(set(whole[12:])) == 48 and steps(4)[12:] == whole[36:]


def test_a_temperature_makes_every_sure_answer_resist_a_shift():
    sure = random_parameters()
    sure.arrays[-1][:] = 12 * np.sign(np.arange(len(sure.arrays[-1])) - 0.5)
    shifted = replace(sure, arrays=[*sure.arrays[:-1], sure.arrays[-1] * np.float32(0.75)])

    def pulls(start, temperature):
        classes, heard, tracks = Network(sure).of_samples(GRAMS, temperature)
        sgd = SGD.from_trained(start, 2, [GRAMS])
        before = sgd.variables[-1].get_value()
        sgd.step(MiniBatch(GRAMS, classes[:, 0], heard, tracks, temperature), 1, 0)
        return np.abs(sgd.variables[-1].get_value() - before)

    assert pulls(sure, 4).max() < 1e-4
    assert (pulls(shifted, 4) > 10 * pulls(shifted, 1) + 1e-3).all()

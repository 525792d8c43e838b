from dataclasses import replace

import h5py
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit, softmax

from features.errors import StorageError
from features.settings import BINS
from mirex.training.settings import read_settings
from network import parameters
from network.backend.conv_pool import ConvPool
from network.backend.loader import compile_function, theano
from network.batch import Batch
from network.model import Network
from network.parameters import Parameters
from network.sgd import MOMENTUM, SGD, folded
from network.training import Checkpoint, Plan, train

T = theano.tensor
LAYOUT = read_settings().layout
GRAMS = np.random.default_rng(0).gamma(2, 1, (2, 80, BINS)).astype("f")
TRACKS = np.random.default_rng(0).choice([0, 0.5, 1, np.nan], (2, 10, 3))
BATCH = Batch(GRAMS, np.array([1, 0]), np.array([1, np.nan]), TRACKS)


def random_parameters():
    rng = np.random.default_rng(1)
    made = Parameters.random(LAYOUT, 3, 0)
    for biases in made.arrays[1::2]:
        biases += rng.normal(0, 0.1, biases.shape).astype("f")
    return made


def naive_conv_pool(x, filters, pool):
    patches = sliding_window_view(x, filters.shape[:2], axis=(1, 2))
    x = np.einsum("ntfcij,ijck->ntfk", patches, filters, optimize=True)
    return sliding_window_view(x, pool, axis=(1, 2))[:, :: pool[0], :: pool[1]].max(axis=(4, 5))


def naive_outputs(arrays):
    x = np.pad(GRAMS, ((0, 0), (8, 8), (0, 0)), "symmetric")[..., None].astype(float)
    for i, pool in enumerate(LAYOUT.pool_sizes):
        x = np.maximum(naive_conv_pool(x, arrays[2 * i], pool) + arrays[2 * i + 1], 0)
    x = x.reshape(*x.shape[:2], -1)
    for i in (6, 8):
        span = len(arrays[i])
        around = sliding_window_view(np.pad(x, ((0, 0), (span // 2,) * 2, (0, 0))), span, axis=1)
        x = np.maximum(np.einsum("ntds,sdu->ntu", around, arrays[i]) + arrays[i + 1], 0)
    # The paper's logistic regression, on the mean of the second fully connected layer.
    whole, steps = (y @ arrays[10][0] + arrays[11] for y in (x.mean(axis=1), x))
    return softmax(whole[:, :2], axis=1), expit(whole[:, 2]), expit(steps[:, :, 3:])


def naive_loss(arrays):
    classes, heard, tracks = naive_outputs(arrays)
    on_tracks = TRACKS * np.log(tracks) + (1 - TRACKS) * np.log(1 - tracks)
    on_samples = np.log(classes.diagonal()).sum() + np.log(heard[0])
    return -on_samples / len(GRAMS) - 2 * np.nansum(on_tracks) / TRACKS.size


def test_the_layers_are_the_papers():
    assert [array.ndim for array in random_parameters().arrays[::2]] == [4, 4, 4, 3, 3, 3]


def test_the_graph_equals_a_naive_forward_pass():
    made = random_parameters()
    pairs = zip(Network(made).of_samples(GRAMS), naive_outputs(made.arrays), strict=True)
    for found, expected in pairs:
        np.testing.assert_allclose(found, expected, rtol=1e-4)


def test_a_step_follows_the_gradient_of_finite_differences():
    made = random_parameters()
    sgd = SGD(made, track_weight=2)
    sgd.keep([BATCH])
    before = sgd.state[0].get_value()
    assert sgd.step(BATCH, 1, 0) == pytest.approx(naive_loss(made.arrays), rel=1e-4)
    gradient = -sgd.state[1].get_value()  # the first velocity
    np.testing.assert_allclose(
        sgd.state[0].get_value() - before, -(1 + MOMENTUM) * gradient, atol=1e-5
    )

    def loss_at(vector):
        layers = sgd._layers(np.r_[vector, sgd._fixed.get_value()[len(vector) :]])
        return naive_loss([part for layer in layers for part in folded(layer[0].shape, *layer)])

    ratios = []
    for start, stop in sgd.spans[:12]:
        step, part = np.zeros(len(before)), gradient[start:stop]
        step[start:stop] = 1e-7 * (np.sign(part) + np.random.default_rng(0).normal(size=len(part)))
        ratios.append((loss_at(before + step) - loss_at(before - step)) / 2 / (gradient @ step))
    assert ratios == pytest.approx([1] * 12, rel=5e-3)


def test_normalisation_is_folded_into_the_parameters_that_are_kept():
    sgd = SGD(random_parameters(), track_weight=2)
    loss = [sgd.step(BATCH, 0, 0) for _ in range(600)][-1]
    assert naive_loss(sgd.parameters().arrays) == pytest.approx(loss, rel=1e-3)
    shifted = BATCH._replace(grams=5 * GRAMS + 3)
    assert sgd.step(shifted, 0, 0) == pytest.approx(loss, rel=1e-2)


def test_conv_pool_drops_leftover_frames_and_bins_and_checks_its_input():
    rng = np.random.default_rng(3)
    x, filters = (
        rng.standard_normal(shape).astype("f") for shape in [(2, 12, 10, 3), (2, 3, 3, 16)]
    )
    inputs, biases = [T.ftensor4(), T.ftensor4(), T.fvector()], np.arange(-8, 8, dtype="f")
    function = compile_function(inputs, ConvPool(10, filters.shape, (2, 3))(*inputs)[0])
    expected = np.maximum(naive_conv_pool(x, filters, (2, 3)) + biases, 0)
    np.testing.assert_allclose(function(x, filters, biases), expected, atol=1e-5)
    with pytest.raises(ValueError, match="does not fit"):
        function(x[:, :, :9], filters, biases)


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    sgd, losses, seen = SGD(random_parameters(), 2), iter([3, 1, 2, 2, 0]), []

    def validate(now):
        seen.append(now.checksum)
        return next(losses), 0

    plan, checkpoint = Plan(9, 1, 0.01, 0, 2), Checkpoint(tmp_path / "checkpoint", {})
    best, history = train(sgd, plan, lambda _: iter([BATCH] * 9), validate, checkpoint, print)
    assert len(set(seen)) == len(history) == 4 and best.checksum == seen[1]
    assert history[-1].training_loss < history[0].training_loss


@pytest.fixture
def saved(tmp_path):
    made = replace(random_parameters(), settings={"c": 3})
    (tmp_path / "p.h5").write_bytes(parameters.to_bytes(made, {"note": "é"}))
    return tmp_path / "p.h5"


def test_parameters_survive_their_file(saved):
    loaded, notes = parameters.load(saved)
    assert (notes, loaded.layout, loaded.c, loaded.settings) == ({"note": "é"}, LAYOUT, 3, {"c": 3})
    assert all(map(np.array_equal, loaded.arrays, random_parameters().arrays))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [("settings", '{"hop": 256}', "other feature settings"), ("format_version", 3, "upgrade")],
)
def test_parameters_of_other_features_or_a_newer_format_are_refused(saved, name, value, message):
    with h5py.File(saved, "r+") as file:
        file.attrs[name] = value
    with pytest.raises(StorageError, match=message):
        parameters.load(saved)


def test_damage_anywhere_in_a_parameter_file_is_refused_or_harmless(saved):
    whole, expected, refused = saved.read_bytes(), random_parameters(), 0
    for at in [*range(0, 4000, 23), *range(4000, len(whole), 15_013)]:
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            loaded, _ = parameters.load(saved)
        except StorageError:
            refused += 1
        else:
            assert all(map(np.array_equal, loaded.arrays, expected.arrays))
            assert (loaded.layout, loaded.c) == (LAYOUT, 3)
    assert refused > 50

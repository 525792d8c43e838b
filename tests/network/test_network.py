import h5py
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from features.storage.files import StorageError
from features.settings import BINS, FRAMES, INPUT_SETTINGS
from network import parameters
from network.backend.conv_pool import ConvPool
from network.graph import Network
from network.backend.loader import compile_function, theano
from network.parameters import Parameters
from network.sgd import SGD, negative_log_likelihood
from network.training import Checkpoint, Plan, train

T = theano.tensor
GRAMS = np.random.default_rng(0).gamma(2, 1, (2, FRAMES, BINS)).astype("f")
CLASSES = np.array([0, 1])


def random_parameters():
    rng = np.random.default_rng(1)
    made = Parameters.random(BINS, 0)
    for biases in made.arrays[1::2]:
        biases += rng.normal(0, 0.1, biases.shape).astype("f")
    return made


def naive_conv_pool(x, filters, pool):
    patches = sliding_window_view(x, filters.shape[:2], axis=(1, 2))
    x = np.einsum("ntfcij,ijck->ntfk", patches, filters, optimize=True)
    return sliding_window_view(x, pool, axis=(1, 2))[:, :: pool[0], :: pool[1]].max(axis=(4, 5))


def naive_probabilities(arrays, pools):
    x = GRAMS[..., None].astype(float)
    for i, pool in enumerate(pools):
        x = np.maximum(naive_conv_pool(x, arrays[2 * i], pool) + arrays[2 * i + 1], 0)
    x = x.mean(axis=1).reshape(len(x), -1)
    for i in (6, 8):
        x = np.maximum(x @ arrays[i] + arrays[i + 1], 0)
    odds = np.exp(x @ arrays[10] + arrays[11])
    return odds / odds.sum(axis=1, keepdims=True)


def test_the_layers_are_the_papers():
    assert [array.ndim for array in Parameters.random(BINS, 0).arrays[::2]] == [4, 4, 4, 2, 2, 2]


def test_the_graph_equals_a_naive_forward_pass():
    made = random_parameters()
    expected = naive_probabilities(made.arrays, made.pools)
    np.testing.assert_allclose(Network(made, BINS).probabilities(GRAMS), expected, rtol=1e-4)


def test_gradients_equal_finite_differences():
    made = random_parameters()
    network, targets = Network(made, BINS), T.fmatrix()
    gradient = theano.grad(negative_log_likelihood(network, targets), network.shared)
    gradients = compile_function([network.grams, targets], gradient)(GRAMS, np.eye(2, dtype="f"))
    rng = np.random.default_rng(2)
    for i, found in enumerate(gradients):
        step = 1e-7 * rng.standard_normal(found.shape)
        losses = []
        for sign in (1, -1):
            arrays = [a + sign * step if j == i else a for j, a in enumerate(made.arrays)]
            losses.append(-np.log(naive_probabilities(arrays, made.pools).diagonal()).mean())
        assert (losses[0] - losses[1]) / 2 == pytest.approx((found * step).sum(), rel=5e-3)


def test_conv_pool_drops_leftover_frames_and_bins_and_checks_its_input():
    rng = np.random.default_rng(3)
    x, filters = (
        rng.standard_normal(shape).astype("f") for shape in [(2, 12, 10, 3), (2, 3, 3, 16)]
    )
    inputs = [T.ftensor4(), T.ftensor4()]
    function = compile_function(inputs, ConvPool(10, filters.shape, (2, 3))(*inputs)[0])
    np.testing.assert_allclose(function(x, filters), naive_conv_pool(x, filters, (2, 3)), atol=1e-5)
    with pytest.raises(ValueError, match="does not fit"):
        function(x[:, :, :9], filters)


def test_sgd_lowers_the_loss():
    sgd = SGD(Network(random_parameters(), BINS))
    grams = GRAMS * np.linspace([0, 1], [1, 0], BINS).T[:, None].astype("f")
    losses = [sgd.step(grams, CLASSES, 0.003) for _ in range(25)]
    assert losses[-1] < losses[0] / 4


def test_training_stops_early_and_keeps_the_best_epoch(tmp_path):
    network, losses, seen = Network(random_parameters(), BINS), iter([3, 1, 2, 2, 0]), []

    def validate():
        seen.append(network.parameters())
        return next(losses), 0

    batches = lambda step: iter([(GRAMS, CLASSES)] * 9)  # noqa: E731
    checkpoint = Checkpoint(tmp_path / "checkpoint", {})
    best, history = train(
        network, Plan(9, 1, 0.01, 2), batches, validate, checkpoint, lambda *_: None
    )
    assert len(history) == 4
    assert [np.array_equal(best.arrays[0], s.arrays[0]) for s in seen] == [
        False,
        True,
        False,
        False,
    ]


@pytest.fixture
def saved(tmp_path):
    parameters.save(tmp_path / "p.h5", random_parameters(), INPUT_SETTINGS, {"note": "é"})
    return tmp_path / "p.h5"


def test_parameters_survive_their_file(saved):
    loaded, notes = parameters.load(saved, INPUT_SETTINGS)
    assert notes == {"note": "é"} and loaded.pools == random_parameters().pools
    assert all(map(np.array_equal, loaded.arrays, random_parameters().arrays))


def test_parameters_of_other_features_or_a_newer_format_are_refused(saved):
    with pytest.raises(StorageError, match="other feature settings"):
        parameters.load(saved, {**INPUT_SETTINGS, "C": 1e9})
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] = 2
    with pytest.raises(StorageError, match="upgrade"):
        parameters.load(saved, INPUT_SETTINGS)


def test_damage_anywhere_in_a_parameter_file_is_refused_or_harmless(saved):
    whole, expected, refused = saved.read_bytes(), random_parameters(), 0
    for at in [*range(0, 4000, 23), *range(4000, len(whole), 3001)]:
        saved.write_bytes(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
        try:
            loaded, _ = parameters.load(saved, INPUT_SETTINGS)
        except StorageError:
            refused += 1
        else:
            assert all(map(np.array_equal, loaded.arrays, expected.arrays))
            assert loaded.pools == expected.pools
    assert refused > 50

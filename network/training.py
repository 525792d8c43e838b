"""The training loop: a budget of steps, validation, early stopping and checkpoints."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from features.storage.files import DamagedFileError, get_json, read_hdf5, set_json, write_hdf5
from network.graph import Network
from network.parameters import Parameters
from network.sgd import SGD

BATCH_SIZE = 32
WARM_UP = 0.03  # share of the steps

Batch = tuple[np.ndarray, np.ndarray]  # compressed CQT-grams and their classes


@dataclass(frozen=True)
class Plan:
    epochs: int
    steps_per_epoch: int  # an epoch here is the stretch between two validations
    rate: float
    patience: int  # epochs without a better validation loss before stopping

    @property
    def steps(self) -> int:
        return self.epochs * self.steps_per_epoch

    def rate_at(self, step: int) -> float:
        """A short rise, then half a cosine down to zero."""
        done = (step + 1) / (self.steps + 1)
        return float(self.rate * min(1, done / WARM_UP) * (1 + np.cos(np.pi * done)) / 2)


class Epoch(NamedTuple):
    training_loss: float
    validation_loss: float
    validation_error: float


@dataclass(frozen=True)
class Checkpoint:
    """A file is resumed only by a run with the same key."""

    path: Path
    key: Mapping[str, object]

    def save(self, sgd: SGD, best: Parameters, history: list[Epoch]) -> None:
        with write_hdf5(self.path, "checkpoint", self.key) as file:
            arrays = [variable.get_value() for variable in sgd.state] + best.arrays
            for i, array in enumerate(arrays):
                file.create_dataset(str(i), data=array, fletcher32=True)
            set_json(file, "history", history)

    def restore(self, sgd: SGD) -> tuple[Parameters, list[Epoch]]:
        with suppress(DamagedFileError):
            with read_hdf5(self.path, "checkpoint", self.key) as file:
                arrays = [file[str(i)][()] for i in range(len(file))]
                history = [Epoch(*epoch) for epoch in get_json(file, "history")]
            for variable, array in zip(sgd.state, arrays, strict=False):
                variable.set_value(array)
            return Parameters(arrays[len(sgd.state) :], sgd.network.pools), history
        return sgd.network.parameters(), []


def loss_and_error(likelihoods: np.ndarray) -> tuple[float, float]:
    """A validation score, from the probability that each example got for its true class."""
    return float(-np.log(likelihoods + 1e-6).mean()), float((likelihoods < 0.5).mean())


def best_epoch(history: list[Epoch]) -> int:
    return min(range(len(history)), key=lambda i: history[i].validation_loss)


def _status(history: list[Epoch]) -> str:
    return f"validation error {history[-1].validation_error:.1%}" if history else ""


def train(
    network: Network,
    plan: Plan,
    batches_from: Callable[[int], Iterator[Batch]],
    validate: Callable[[], tuple[float, float]],
    checkpoint: Checkpoint,
    report: Callable[[int, str], None],
) -> tuple[Parameters, list[Epoch]]:
    """The parameters with the lowest validation loss, and the learning curves.

    `batches_from(step)` must depend on the step alone, so that a resumed run
    ends exactly as an undisturbed one. `validate` gives the loss and the error rate.
    """
    sgd = SGD(network)
    best, history = checkpoint.restore(sgd)
    step = len(history) * plan.steps_per_epoch
    batches = batches_from(step)
    while step < plan.steps and not (
        history and len(history) - best_epoch(history) > plan.patience
    ):
        losses = []
        for grams, classes in islice(batches, plan.steps_per_epoch):
            losses.append(sgd.step(grams, classes, plan.rate_at(step)))
            step += 1
            report(step, _status(history))
        history.append(Epoch(float(np.mean(losses)), *validate()))
        if best_epoch(history) == len(history) - 1:
            best = network.parameters()
        checkpoint.save(sgd, best, history)
    return best, history

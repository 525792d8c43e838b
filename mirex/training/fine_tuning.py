"""`-train`: learning from the contest's list, on features in the scratch folder."""

import zlib
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from features.transformations import grams as gram_transformations
from features.compression import compress
from features.settings import BINS, INPUT_SETTINGS
from features.storage.grams import Features, digest
from mirex.classifier import Classifier
from mirex.io.lists import Entry
from mirex.cli.messages import TrainingProgress, say
from mirex.training.splits import hold_out
from mirex.cli.workers import ahead
from network.parameters import CLASSES, Parameters
from network.training import BATCH_SIZE, Batch, Checkpoint, Plan, best_epoch, loss_and_error, train

HELD_OUT_SHARE = 0.15
EPOCHS = 10
PASSES = 20  # over the list's samples, between the two limits
MIN_STEPS, MAX_STEPS = 200, 13_000
MIN_STEPS_FROM_SCRATCH = 500
FINE_TUNING_RATE, FROM_SCRATCH_RATE = 0.004, 0.01
CLEAR_GAIN = 0.02  # in loss; with no fewer errors, less than this is not "better"

Example = tuple[Entry, Features]


def tune(
    examples: list[Example], start: Parameters | None, seed: int, checkpoints: Path, threads: int
) -> Parameters:
    """Fine-tune `start`, or with None learn from the list alone."""
    held = hold_out([entry._replace(source="") for entry, _ in examples], HELD_OUT_SHARE, seed)
    training = [example for example, out in zip(examples, held, strict=True) if not out]
    validation = [example for example, out in zip(examples, held, strict=True) if out]
    if len({entry.label for entry, _ in validation}) < len(CLASSES):
        if start:
            say("too few recordings or artists to hold any out; keeping the shipped parameters")
            return start
        training = validation = examples

    steps = PASSES * sum(len(features) for _, features in training) // BATCH_SIZE
    steps = min(MAX_STEPS, max(steps, MIN_STEPS if start else MIN_STEPS_FROM_SCRATCH))
    if start:
        plan = Plan(EPOCHS, steps // EPOCHS, FINE_TUNING_RATE, EPOCHS // 2)
    else:
        plan = Plan(EPOCHS, steps // EPOCHS, FROM_SCRATCH_RATE, EPOCHS)
    initial = start or Parameters.random(BINS, seed)
    data = [
        (entry.label, entry.group, zlib.crc32(features.checksums.data))
        for entry, features in examples
    ]
    key = digest(
        [data, held, seed, repr(plan), [zlib.crc32(array.data) for array in initial.arrays]]
    )
    checkpoint = Checkpoint(checkpoints / f"{key}.h5", INPUT_SETTINGS)

    classifier = Classifier(initial, "numpy")  # it reads stored features only
    score = partial(_score, classifier, validation)
    say(f"training on {len(training)} recordings for up to {plan.steps} steps")
    progress = TrainingProgress(plan.steps, BATCH_SIZE)
    batches = partial(_batches, training, seed, threads)
    tuned, history = train(classifier.network, plan, batches, score, checkpoint, progress.reach)
    progress.close()
    _, loss, error = history[best_epoch(history)]
    outcome = f"{1 - error:.1%} right, loss {loss:.3f}"
    if start is None:
        part = "the training" if validation is examples else f"{len(validation)} held-out"
        say(f"trained from scratch: {outcome} on {part} recordings")
        return tuned
    start_loss, start_error = _score(Classifier(start, "numpy"), validation)
    better = error < start_error or (error == start_error and loss < start_loss - CLEAR_GAIN)
    say(
        f"keeping the {'fine-tuned' if better else 'shipped'} parameters: on {len(validation)} "
        f"held-out recordings, {1 - start_error:.1%} right, loss {start_loss:.3f} "
        f"before training and {outcome} after"
    )
    return tuned if better else start


def _score(classifier: Classifier, examples: list[Example]) -> tuple[float, float]:
    """The loss and the error rate of the recordings' mean probabilities."""
    likelihoods = np.array(
        [
            classifier.probabilities(features.grams())[:, CLASSES.index(entry.label)].mean()
            for entry, features in examples
        ]
    )
    return loss_and_error(likelihoods)


def _batches(examples: list[Example], seed: int, threads: int, step: int) -> Iterator[Batch]:
    by_class = [[features for e, features in examples if e.label == name] for name in CLASSES]
    classes = np.arange(BATCH_SIZE) % len(CLASSES)

    def make_batch(number: int) -> Batch:
        rng = np.random.default_rng([seed, number])
        grams = []
        for target in classes:
            features = by_class[target][rng.integers(len(by_class[target]))]
            gram = features.gram(int(rng.integers(len(features))))
            grams.append(
                compress(gram_transformations.draw(gram, rng) if rng.random() < 0.5 else gram)
            )
        return np.array(grams), classes

    return ahead(make_batch, count(step), threads)

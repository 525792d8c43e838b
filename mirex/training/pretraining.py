"""`pretrain`: the paper's sections 3 and 4, on any labelled collection."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np

from features import cqt_gram
from features.transformations import grams as gram_transformations
from features.compression import compress
from features.storage.files import read_hdf5, write_hdf5
from features.settings import BINS, FRAMES, INPUT_SETTINGS, RATE
from features.storage.grams import digest
from features.storage.waveforms import Waveform, stored_waveform
from mirex.io import plots
from mirex.cli.arguments import PRETRAIN_STEPS
from mirex.training.scenes import CLASS_LABELS, PRETRAIN_LABELS, Excerpts
from mirex.io.folders import read_collection
from mirex.io.lists import Entry, require_both_classes
from mirex.cli.messages import Progress, TrainingProgress, UsageError, say
from mirex.io.destinations import check_writable, exclusive, make_folder
from mirex.training.splits import hold_out
from mirex.cli.workers import ahead, each_recording
from network import parameters
from network.graph import Network
from network.training import BATCH_SIZE, Batch, Checkpoint, Plan, best_epoch, loss_and_error, train

LEARNING_RATE = 0.05
VALIDATION_SHARE = 0.1
MAX_VALIDATION_SAMPLES = 3072
MAX_EPOCHS = 40
MIN_STEPS = 800
# A round makes this many excerpts, and draws several samples from each one's CQT-gram,
# because a transformed waveform costs more than a step on it.
ROUND_EXCERPTS = 128
ROUND_STEPS = 20

Member = tuple[Entry, Waveform]


def pretrain(
    collection: str,
    out: Path,
    steps: int | None,
    seed: int,
    transformed: bool,
    threads: int,
    extractor: str,
) -> int:
    entries = read_collection(collection, PRETRAIN_LABELS)
    _require_classes(entries, collection)
    curves = out.with_name(f"{out.name}.png")
    for path in (out, curves):
        check_writable(path, [collection, *(entry.path for entry in entries)])
    work = make_folder(out.with_name(f"{out.name}.work"))
    with exclusive(work / "lock", f"another pretrain is writing {out}"):
        store = partial(stored_waveform, make_folder(work / "waveforms"))
        waveforms = each_recording(store, [entry.path for entry in entries], threads, "decoding")
        members = [(e, w) for e, w in zip(entries, waveforms, strict=True) if w is not None]
        training, held = _split(members, seed, collection)
        seconds = sum(waveform.length for _, waveform in members) // RATE
        plan = _plan(steps or min(PRETRAIN_STEPS, max(MIN_STEPS, seconds)))
        data = digest([digest([entry[1:], waveform.checksum]) for entry, waveform in members])
        key = {"data": data, "seed": seed, "steps": plan.steps, "transformed": transformed}
        size = min(MAX_VALIDATION_SAMPLES, 2 * plan.steps)
        validation = Validation(work / "validation.h5", held, size, seed, extractor)
        progress = TrainingProgress(plan.steps, BATCH_SIZE)
        network = Network(parameters.Parameters.random(BINS, seed), BINS)
        best, history = train(
            network,
            plan,
            partial(_batches, training, seed, transformed, threads, extractor),
            partial(validation.score, network),
            Checkpoint(work / "checkpoint.h5", {**INPUT_SETTINGS, **key}),
            progress.reach,
        )
        progress.close()
        parameters.save(out, best, INPUT_SETTINGS, {"pretrain": key, "history": history})
        plots.save(plots.learning_curves(history, plan.steps_per_epoch), curves)
        validation.tell_errors(Network(best, BINS))
        kept = best_epoch(history)
        say(
            f"wrote {out} from step {(kept + 1) * plan.steps_per_epoch}: validation loss "
            f"{history[kept].validation_loss:.4f}, error {history[kept].validation_error:.2%}"
        )
        say(f"the learning curves are in {curves}; {work} can be deleted")
    return int(len(members) < len(entries))


def _require_classes(entries: list[Entry], where: str) -> None:
    labels = {"music" if entry.label in CLASS_LABELS[0] else entry.label for entry in entries}
    require_both_classes(list(labels), where)


def _split(members: list[Member], seed: int, where: str) -> tuple[Excerpts, Excerpts]:
    _require_classes([entry for entry, _ in members], f"{where}, less its unreadable files")
    held = hold_out([entry for entry, _ in members], VALIDATION_SHARE, seed)
    validation = Excerpts([member for member, out in zip(members, held, strict=True) if out])
    if not all(validation.classes):
        raise UsageError(
            f"{where}: validation needs two or more artists or recordings of each class"
        )
    say(f"training on {held.count(False)} recordings, validating on {held.count(True)}")
    return Excerpts([m for m, out in zip(members, held, strict=True) if not out]), validation


def _plan(steps: int) -> Plan:
    """An epoch is whole rounds, so that a resumed run starts on one."""
    rounds = -(-steps // ROUND_STEPS)
    rounds_per_epoch = -(-rounds // min(MAX_EPOCHS, max(4, steps // MIN_STEPS)))
    epochs = -(-rounds // rounds_per_epoch)
    return Plan(epochs, rounds_per_epoch * ROUND_STEPS, LEARNING_RATE, MAX_EPOCHS // 3)


def _sample(gram: np.ndarray, transformed: bool, rng: np.random.Generator) -> np.ndarray:
    if transformed:
        return compress(gram_transformations.draw(gram, rng))
    return compress(gram[rng.integers(len(gram) - FRAMES) :][:FRAMES])


def _batches(
    excerpts: Excerpts, seed: int, transformed: bool, threads: int, extractor: str, step: int
) -> Iterator[Batch]:
    classes = np.arange(ROUND_EXCERPTS) % 2

    def make_round(number: int) -> tuple[list[np.ndarray], np.random.Generator]:
        rng = np.random.default_rng([seed, 0, number])
        return [cqt_gram(excerpts.draw(c, transformed, rng)[1], extractor) for c in classes], rng

    for grams, rng in ahead(make_round, count(step // ROUND_STEPS), threads):
        for _ in range(ROUND_STEPS * BATCH_SIZE // ROUND_EXCERPTS):
            for batch in rng.permutation(ROUND_EXCERPTS).reshape(-1, BATCH_SIZE):
                yield np.array([_sample(grams[i], transformed, rng) for i in batch]), classes[batch]


class Validation:
    """Fixed samples of the held-out groups, kept on disk. Half are transformed."""

    def __init__(
        self, path: Path, excerpts: Excerpts, size: int, seed: int, extractor: str
    ) -> None:
        self.path, self.classes = path, np.arange(size) % 2
        self.transformed = np.arange(size) // 2 % 2 == 1
        self.sources = []
        rng = np.random.default_rng([seed, 1])
        with write_hdf5(path, "validation", INPUT_SETTINGS, durable=False) as file:
            grams = file.create_dataset("cqt", (size, FRAMES, BINS), "<f4")
            for i in Progress("validation samples", size, "samples").over(range(size)):
                entry, signal = excerpts.draw(self.classes[i], self.transformed[i], rng)
                grams[i] = _sample(cqt_gram(signal, extractor), self.transformed[i], rng)
                self.sources.append(f"{entry.label} {entry.source}".strip())

    def _likelihoods(self, network: Network) -> np.ndarray:
        with read_hdf5(self.path, "validation", INPUT_SETTINGS) as file:
            starts = range(0, len(self.classes), BATCH_SIZE)
            rows = [network.probabilities(file["cqt"][i : i + BATCH_SIZE]) for i in starts]
        return np.asarray(np.concatenate(rows)[np.arange(len(self.classes)), self.classes])

    def score(self, network: Network) -> tuple[float, float]:
        return loss_and_error(self._likelihoods(network))

    def tell_errors(self, network: Network) -> None:
        """By source, to show what kind of audio the collection lacks."""
        tallies: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros((2, 2), int))
        for source, transformed, likelihood in zip(
            self.sources, self.transformed, self._likelihoods(network), strict=True
        ):
            tallies[source][int(transformed)] += likelihood < 0.5, 1
        for source, ((wrong, total), (wrong_t, total_t)) in sorted(tallies.items()):
            say(f"errors on {source}: {wrong} of {total} plain, {wrong_t} of {total_t} transformed")

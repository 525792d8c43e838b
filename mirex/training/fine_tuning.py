"""Learning from a user's recordings, as `-train` and `teach` both do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.random import Generator

from features.cqt.extractors import Extractor
from features.storage.cache import Cache
from features.storage.files import digest
from mirex.classifier import Classifier
from mirex.runtime.messages import Progress, say
from mirex.runtime.process import release_memory
from mirex.runtime.workers import in_processes
from mirex.training import twins
from mirex.training.cases import Case, Example, example_of, unheard_example, what_is_right
from mirex.training.claims import Comparison
from mirex.training.rehearsal import Rehearsal
from mirex.training.run import checkpoint_for, run
from mirex.training.settings import Settings, read_settings
from mirex.training.splits import hold_out
from mirex.training.tuning_batches import FIRMLY, GENTLY, Emphasis, TuningBatches
from network.mini_batch import MiniBatch
from network.model import Network
from network.parameters import Parameters
from network.sgd import SGD
from network.training import Plan

HELD_OUT_SHARE = 0.1
MIN_TO_HOLD_OUT = 100  # recordings. -train's result never hears those, so a short list has none.
MIN_TO_TRY_OUT = 5  # recordings. `teach` learns those too, once it has been tried on them.
MAX_FEW = 50  # labels, which are first taught gently
MEASURED_BATCHES = 6
EPOCHS = 10  # These only set how often a checkpoint is written.
ROUND_STEPS = 2
PASSES = 40  # over the samples, within these limits on the steps
MIN_STEPS, MIN_STEPS_FROM_SCRATCH, MAX_STEPS, MAX_STEPS_OF_TEACHING = 300, 500, 5000, 1200
RATE_OF_TUNING, ANCHORING, TRACK_WEIGHT = 0.04, 0.005, 8

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def untrained(like: Parameters, seed: int) -> Parameters:
    """Makes random parameters with the sizes and C of `like`, if it has today's kind of layers."""
    settings = read_settings()
    layout, c = (like.layout, like.c) if like.layout.is_padded else (settings.layout, settings["c"])
    return Parameters.random(layout, c, seed)


@dataclass(frozen=True)
class Tuning:
    start: Parameters
    extractor: Extractor
    cache: Cache  # It holds the cases' features, and gets those of the rehearsal.
    checkpoints: Path
    seed: int
    threads: int
    settings: Settings = field(default_factory=read_settings)
    _written: list[Path] = field(default_factory=list)

    def fine_tune(self, cases: Sequence[Case]) -> Parameters:
        """Gives back the starting parameters, if tuning does worse on the held-out cases."""
        examples = self._each(example_of, self.start, cases, "listening")
        training, held = self._split(examples, MIN_TO_HOLD_OUT, HELD_OUT_SHARE)
        tuned, on_training = self._tuned(training, MAX_STEPS, judged=not held)
        comparison = on_training or self._compared(tuned, held)
        kept = (
            "keeping the parameters that it started from" if comparison.is_worse else "fine-tuned"
        )
        say(f"{kept}: {_claim(comparison, held, training)}")
        self._forget_checkpoints()
        return self.start if comparison.is_worse else tuned

    def teach(self, cases: Sequence[Case]) -> Parameters:
        """Learns every case. First, a trial without some of them shows what carries over."""
        examples = self._each(example_of, self.start, cases, "listening")
        training, held = self._split(examples, MIN_TO_TRY_OUT, 2 * HELD_OUT_SHARE)
        trial = held and self._compared(self._tuned(training, MAX_STEPS_OF_TEACHING)[0], held)
        tuned, comparison = self._tuned(examples, MAX_STEPS_OF_TEACHING, judged=True)
        say(f"on the {len(examples)} recordings that were taught: {comparison}")
        if trial:
            say(f"on {len(held)} of them, in a trial that was taught only the others: {trial}")
        else:
            say("none could be held out, so this says nothing about other audio")
        self._forget_checkpoints()
        return tuned

    def from_scratch(self, cases: Sequence[Case]) -> Parameters:
        examples = [unheard_example(case) for case in cases]
        training, held = self._split(examples, MIN_TO_HOLD_OUT, HELD_OUT_SHARE)
        own = self.settings["training"]
        sgd = SGD.from_random(self.start, own["track_weight"])
        batches = TuningBatches(training, self.start, self.settings)
        steps = _steps(training, FIRMLY, MIN_STEPS_FROM_SCRATCH, MAX_STEPS)
        plan = Plan(EPOCHS, steps // EPOCHS, own["learning_rate"], own["weight_decay"], EPOCHS)
        trained = self._run(
            sgd, plan, partial(batches.from_scratch, self.extractor), training, None
        )
        right = np.concatenate(self._each(what_is_right, trained, held or training, "checking"))
        say(f"trained from scratch: {_claim(f'{right.mean():.1%} is right', held, training)}")
        self._forget_checkpoints()
        return trained

    def _tuned(
        self, examples: Sequence[Example], max_steps: int, judged: bool = False
    ) -> tuple[Parameters, Comparison | None]:
        """With `judged`, also compares the result on these same examples."""
        # A few labels say little about other audio, so they are taught no harder than need be.
        few = len(examples) <= MAX_FEW and all(example.label for example in examples)
        for emphasis in (GENTLY, FIRMLY) if few else (FIRMLY,):
            tuned = self._tuned_with(emphasis, examples, max_steps)
            comparison = self._compared(tuned, examples) if judged or few else None
            if comparison and comparison.labels.after == comparison.labels.total:
                break
        return tuned, comparison

    def _tuned_with(
        self, emphasis: Emphasis, examples: Sequence[Example], max_steps: int
    ) -> Parameters:
        batches = TuningBatches(examples, self.start, self.settings)
        rehearsal = Rehearsal(self.cache, examples)
        rounds = partial(batches.with_rehearsal, rehearsal, Network(self.start), emphasis)
        measured = islice(rounds(np.random.default_rng(self.seed)), MEASURED_BATCHES)
        sgd = SGD.from_trained(self.start, TRACK_WEIGHT, (one.grams for one in measured))
        steps = _steps(examples, emphasis, MIN_STEPS, max_steps)
        plan = Plan(EPOCHS, steps // EPOCHS, RATE_OF_TUNING, ANCHORING, patience=EPOCHS)
        return self._run(sgd, plan, rounds, examples, [emphasis, rehearsal.checksums])

    def _split(
        self, examples: Sequence[Example], least: int, share: float
    ) -> tuple[list[Example], list[Example]]:
        if len(examples) < least:
            return list(examples), []
        entries = [one.case.entry._replace(label=one.label, source="") for one in examples]
        groups = twins.groups(entries, [one.case.features.fingerprint for one in examples])
        sides = list(zip(examples, hold_out(entries, groups, share, self.seed), strict=True))
        return [one for one, out in sides if not out], [one for one, out in sides if out]

    def _run(
        self,
        sgd: SGD,
        plan: Plan,
        rounds: Callable[[Generator], Iterator[MiniBatch]],
        examples: Sequence[Example],
        manner: object,
    ) -> Parameters:
        say(f"training on {len(examples)} recordings for {plan.steps} steps")
        cases = [(one.label, one.stored.checksum, one.case.marks) for one in examples]
        key = [digest(cases), manner, self.settings.values, self.seed, ROUND_STEPS]
        checkpoint = checkpoint_for(self.checkpoints, sgd, plan, key)
        self._written.append(checkpoint.path)
        release_memory()
        return run(sgd, plan, rounds, None, checkpoint, self.seed, self.threads, ROUND_STEPS)[0]

    def _forget_checkpoints(self) -> None:
        for path in self._written:
            path.unlink(missing_ok=True)

    def _compared(self, tuned: Parameters, examples: Sequence[Example]) -> Comparison:
        return Comparison(examples, self._each(what_is_right, tuned, examples, "checking"))

    def _each(
        self,
        work: Callable[[Classifier, Item], Outcome],
        parameters: Parameters,
        items: Sequence[Item],
        task: str,
    ) -> list[Outcome]:
        release_memory()
        workers = self.threads * (self.threads > 1)
        on_item = partial(work, Classifier(parameters, self.extractor))
        outcomes = in_processes(on_item, items, workers, 8 * workers)
        return list(Progress(task, len(items), "files").over(outcomes))


def _steps(examples: Sequence[Example], emphasis: Emphasis, least: int, most: int) -> int:
    """Of a timeline, only the corrected samples count, each with one that was right already."""
    samples = sum(len(one.samples) if one.label else 2 * len(one.corrected) for one in examples)
    return min(most, max(least, PASSES * samples // emphasis.listed))


def _claim(result: object, held: Sequence[Example], training: Sequence[Example]) -> str:
    if held:
        return f"on {len(held)} held-out recordings, {result}"
    return (
        f"on the list's own {len(training)} recordings, {result}; "
        "none could be held out, so this says nothing about other audio"
    )

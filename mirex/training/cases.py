"""The recordings that fine-tuning learns from, and how right a network is on each."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from features.audio.recording import Recording
from features.settings import FRAME_SECONDS, HOP, RATE
from features.storage.cache import STARTS, Cache, Stored
from mirex.classifier import Classifier
from mirex.detection.rules import rules_with
from mirex.detection.segments import Segment, segments_of
from mirex.io.lists import Entry
from mirex.labels import CLASSES, MUSIC, NOISE, SPEECH, TRACKS
from mirex.runtime.batch import Batch
from mirex.training import twins
from mirex.training.corrections import FREE, Marks, frame_targets, powers_of, wrong_frames
from mirex.training.sources import Statement

UNSMOOTHED = rules_with(longest_pause=0, shortest=0)
MIN_CORRECTED_FRAMES = 8  # Fewer wrong frames in a sample are no reason to draw it more often.


class Case(NamedTuple):
    """A recording with its label, or with marks over time in place of one."""

    entry: Entry
    features: twins.Fingerprinted
    marks: Marks | None = None


class Example(NamedTuple):
    """A case, with what the starting parameters make of it."""

    case: Case
    samples: np.ndarray  # the numbers of those that may be drawn
    corrected: np.ndarray  # the numbers of those in which the marks go against the network
    # (frame, track). The last row holds to the recording's end, and NaN keeps the network's answer.
    targets: np.ndarray | None
    right_before: np.ndarray  # as `what_is_right` gives it
    is_talk_over_music: bool = False  # whether the list calls it music, but the network speech
    faultless: Sequence[int] = ()  # the samples in which the marks agree with the network

    @property
    def stored(self) -> Stored:
        return self.case.features.stored

    @property
    def label(self) -> str:
        """A class, noise, or nothing for a case with marks."""
        return "" if self.case.marks else self.case.entry.label


def cases_of(statements: Sequence[Statement], cache: Cache, batch: Batch) -> list[Case]:
    """Extracts the features, and leaves out recordings that are unreadable or silent."""
    paths = [statement.entry.path for statement in statements]
    found = batch.each(partial(twins.cached, cache, twins.of_grams), paths, "extracting")
    return [
        Case(statement.entry, features, statement.marks)
        for statement, (_, features) in zip(statements, found, strict=True)
        if features and not features.silent
    ]


def unheard_example(case: Case) -> Example:
    """Makes an example without a network's help, as training from scratch must."""
    stored, targets = case.features.stored, None
    samples = np.arange(len(stored))
    if case.marks:
        targets = frame_targets(case.marks, [], powers_of(stored))
        targets[targets == FREE] = np.nan
        samples = _marked_samples(stored, _judged(targets))
    elif case.entry.label == NOISE:
        targets = np.zeros((1, len(TRACKS)), np.float16)
    return Example(case, samples, np.arange(0), targets, np.zeros(0, bool))


def example_of(classifier: Classifier, case: Case) -> Example:
    if case.marks:
        return _marked_example(classifier, case, case.marks)
    stored, label = case.features.stored, case.entry.label
    recording = Recording.from_file(case.entry.path)
    answer = classifier.classify_grams(stored.parts(), recording)
    example = unheard_example(case)._replace(right_before=np.array([answer.label == label]))
    if label == NOISE:
        return example
    if answer.is_noise:
        # Only a line in its timeline can give it a class, so its track must be taught too.
        marks = Marks([Segment(0, recording.seconds + FRAME_SECONDS, label)], classes=[label])
        example = example._replace(targets=frame_targets(marks, [], powers_of(stored)))
    elif (label, answer.label) == (MUSIC, SPEECH):
        example = example._replace(is_talk_over_music=_hears_both(classifier, recording))
    # Samples of hiss must not be taught the recording's class.
    voting = np.isin(stored.index[STARTS] / RATE, answer.sample_starts)
    return example._replace(samples=np.flatnonzero(voting))


def _marked_example(classifier: Classifier, case: Case, marks: Marks) -> Example:
    stored, activations = case.features.stored, classifier.activations(case.entry.path)
    targets = frame_targets(marks, segments_of(activations, rules=UNSMOOTHED), powers_of(stored))
    wrong = wrong_frames(targets, segments_of(activations))
    judged, faults = _judged(targets), _in_each_sample(stored, wrong)
    samples = _marked_samples(stored, judged)
    corrected = np.flatnonzero(faults >= MIN_CORRECTED_FRAMES)
    faultless = samples[faults[samples] == 0].tolist()
    return Example(case, samples, corrected, targets, ~wrong[judged], faultless=faultless)


def _marked_samples(stored: Stored, judged: np.ndarray) -> np.ndarray:
    """Time that nobody marked may hold the corrected sound too, and must not keep its answer.

    If only silence was marked, all samples are given, so that there is something to draw.
    """
    marked = np.flatnonzero(_in_each_sample(stored, judged))
    return marked if len(marked) else np.arange(len(stored))


def _in_each_sample(stored: Stored, frames: np.ndarray) -> np.ndarray:
    spans = zip(stored.index[STARTS] // HOP, stored.lengths, strict=True)
    return np.array([frames[first:][:length].sum() for first, length in spans])


def what_is_right(classifier: Classifier, example: Example) -> np.ndarray:
    """Says whether a case's label is right, or which of its marked frames are."""
    recording = Recording.from_file(example.case.entry.path)
    if example.case.marks and example.targets is not None:
        wrong = wrong_frames(example.targets, classifier.segment(recording))
        return ~wrong[_judged(example.targets)]
    answer = classifier.classify_grams(example.stored.parts(), recording)
    return np.array([answer.label == example.label])


def _judged(targets: np.ndarray) -> np.ndarray:
    return np.isin(targets, (0, 1)).any(axis=1)


def _hears_both(classifier: Classifier, recording: Recording) -> bool:
    if classifier.parameters.generation == 1:
        return True  # It hears one thing at a time, so it cannot rule that out.
    activations = classifier.activations(recording)
    return all(activations[label].mean() > 0.5 for label in CLASSES)

"""The contest's steps: extract, train and classify."""

import os
from collections.abc import Sequence
from pathlib import Path

from features.settings import RATE
from features.storage.grams import Features, FeatureStore
from mirex.io import lists
from mirex.classifier import SILENCE, UNKNOWN, Classifier, Result, load_parameters
from mirex.cli.messages import say
from mirex.io.destinations import check_writable, make_folder, write_lines
from mirex.contest.scratch import Model, ScratchModel
from mirex.cli.workers import each_recording, remark


class Submission:
    """One command's work on a scratch folder."""

    def __init__(self, scratch: Path, threads: int, extractor: str) -> None:
        self.scratch, self.threads = make_folder(scratch), threads
        self.store = FeatureStore(make_folder(scratch / "features"), extractor)
        self.model = ScratchModel(scratch)
        self.unreadable = False

    def extract(self, list_path: str) -> None:
        self._extract(lists.read_paths(list_path))

    def train(self, list_path: str, mode: str, seed: int) -> None:
        with self.model.replacing():
            self.model.save(self._train(list_path, _training_list(list_path), mode, seed))

    def classify(self, list_path: str, out: Path) -> None:
        paths = lists.read_paths(list_path)
        check_writable(out, [list_path, self.model.path, *paths])
        self._classify(self.model.load(), paths, out)

    def train_and_classify(
        self, train_list: str, test_list: str, out: Path, mode: str, seed: int
    ) -> None:
        """The model stays in this process, so folds can share a scratch folder."""
        entries, paths = _training_list(train_list), lists.read_paths(test_list)
        inputs = [train_list, test_list, *paths, *(entry.path for entry in entries)]
        check_writable(out, [self.model.path, *inputs])
        self._classify(self._train(train_list, entries, mode, seed), paths, out)

    def _extract(self, paths: Sequence[str]) -> list[Features | None]:
        say(f"features of {len(paths)} files, by the {self.store.extractor} extractor")
        found = []
        for features, path in zip(
            each_recording(self.store.features, paths, self.threads, "extracting"),
            paths,
            strict=True,
        ):
            if features is not None:
                remark(path, not len(features), features.cut_short)
            self.unreadable |= features is None
            found.append(features)
        return found

    def _train(self, list_path: str, entries: list[lists.Entry], mode: str, seed: int) -> Model:
        words = lists.class_words(entries)
        if mode == "pretrained":
            say("keeping the shipped parameters, as the paper did")
            return Model(load_parameters(), words)
        start = load_parameters() if mode == "fine-tune" else None
        found = self._extract([entry.path for entry in entries])
        examples = [(e, features) for e, features in zip(entries, found, strict=True) if features]
        lists.require_both_classes(
            [entry.label for entry, _ in examples], f"{list_path}, less unreadable and silent files"
        )
        from mirex.training.fine_tuning import tune  # loads Theano

        trained = tune(
            examples, start, seed, make_folder(self.scratch / "checkpoints"), self.threads
        )
        return Model(trained, words, [os.path.realpath(entry.path) for entry in entries])

    def _classify(self, model: Model, paths: list[str], out: Path) -> None:
        if seen := len(set(model.trained_on).intersection(map(os.path.realpath, paths))):
            say(f"{seen} of the test files were in the training list")
        say(f"classifying {len(paths)} files, with the {self.store.extractor} extractor")
        classifier = Classifier(model.parameters, self.store.extractor)

        def decide(path: str) -> Result:
            features = self.store.features(path)
            probabilities = classifier.probabilities(features.grams())
            return Result(features.starts / RATE, probabilities, features.cut_short)

        lines = []
        results = each_recording(decide, paths, self.threads, "classifying")
        for result, path in zip(results, paths, strict=True):
            label = result.label if result else UNKNOWN
            remark(path, label == SILENCE, bool(result and result.truncated))
            self.unreadable |= result is None
            lines.append(f"{path}\t{model.words.get(label, label)}")
        write_lines(out, lines)


def _training_list(list_path: str) -> list[lists.Entry]:
    entries = lists.read_labelled(list_path)
    lists.require_both_classes([entry.label for entry in entries], list_path)
    return entries

"""Runs each system on each fold, and writes the results."""

import json
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mirex.evaluation import report
from mirex.evaluation.folds import assign_folds
from mirex.evaluation.scores import NO_ANSWER, compare, score
from mirex.evaluation.systems import System, parse_systems, read_answers
from mirex.io.folders import read_collection
from mirex.io.lists import CONTEST_WORDS, Entry
from mirex.cli.messages import UsageError, say
from mirex.io.destinations import exclusive, make_folder, table_cell, write_lines

MARKER = ".musicspeech-evaluate"
RESULTS = ("results.json", "predictions.tsv", "report.html")
OUR_NAMES = {MARKER, *RESULTS, *(f".{name}.partial" for name in RESULTS), "folds", "work"}


@dataclass
class Run:
    """What one system did."""

    system: System
    folder: Path
    answers: np.ndarray
    seconds: dict[str, float] = field(default_factory=dict)
    failed: bool = False

    def call(self, step: str, *operands: Path) -> bool:
        """Whether the step did its work. From ours, status 1 means only an unreadable file."""
        scratch = make_folder(self.folder / "scratch")
        status, seconds = self.system.call(step, [scratch, *operands], self.folder / "log.txt")
        self.seconds[step[1:]] = self.seconds.get(step[1:], 0) + seconds
        self.failed |= bool(status)
        return status == 0 or (status == 1 and self.system.ours)

    def model(self, fold: int) -> Path:
        return self.folder / f"model-{fold + 1}.h5"


def evaluate(
    collection: str,
    out: Path,
    texts: list[str],
    count: int,
    seed: int,
    threads: int,
    extractor: str,
) -> int:
    entries = _distinct(read_collection(collection))
    systems = parse_systems(texts, seed, threads, extractor)
    folds = assign_folds(entries, count, seed)
    out = out.absolute()
    _claim(out, [collection, *(entry.path for entry in entries)])
    with exclusive(out / MARKER, f"another evaluate is writing {out}"):
        unfiltered = sum(not entry.group for entry in entries)
        if unfiltered:
            say(f"{unfiltered} files name no artist, so for them the folds are unfiltered")
        for name in ("folds", "work"):
            shutil.rmtree(out / name, ignore_errors=True)
        paths = np.array([os.path.join(os.getcwd(), entry.path) for entry in entries], object)
        truth = np.array([entry.label for entry in entries])
        _write_folds(make_folder(out / "folds"), paths, truth, folds)
        runs = [
            _run(system, make_folder(out / "work" / str(n)), out / "folds", paths, folds)
            for n, system in enumerate(systems, 1)
        ]
        results = _results(entries, truth, folds, runs) | {"seed": seed}
        write_lines(out / "results.json", [json.dumps(results, indent=2)])
        write_lines(out / "predictions.tsv", _predictions(entries, folds, runs))
        mistakes = [
            report.Mistake(run.system.name, entry, run.answers[i], run.model(folds[i]))
            for run in runs
            for i, entry in enumerate(entries)
            if run.answers[i] not in (entry.label, NO_ANSWER)
        ]
        write_lines(out / "report.html", [report.render(collection, results, mistakes, extractor)])
    write_lines(Path("-"), _summary(results))
    say(f"the report is {out / 'report.html'}")
    return int(any(run.failed or NO_ANSWER in list(run.answers) for run in runs))


def _distinct(entries: list[Entry]) -> list[Entry]:
    """A file that is listed twice would count twice."""
    first: dict[str, Entry] = {}
    for entry in entries:
        if entry.path != table_cell(entry.path):
            raise UsageError(f"{entry.path}: a contest list cannot hold this name; rename the file")
        first.setdefault(os.path.realpath(entry.path), entry)
    if len(first) < len(entries):
        say(f"{len(entries) - len(first)} repeated files count once")
    return list(first.values())


def _claim(out: Path, inputs: list[str]) -> None:
    """Only an empty folder, or one that holds nothing but an earlier run, is ours to replace."""
    names = {path.name for path in make_folder(out).iterdir()}
    if foreign := sorted(names - OUR_NAMES if MARKER in names else names):
        raise UsageError(
            f"{out} holds other files, such as {foreign[0]}; name a new or empty folder"
        )
    folder = out.resolve()
    if inside := next((path for path in inputs if Path(path).resolve().is_relative_to(folder)), ""):
        raise UsageError(f"{out} holds the input {inside}; name another folder")


def _write_folds(folder: Path, paths: np.ndarray, truth: np.ndarray, folds: np.ndarray) -> None:
    write_lines(folder / "all.txt", paths)
    for fold in np.unique(folds):
        training = zip(paths[folds != fold], truth[folds != fold], strict=True)
        lines = (f"{path}\t{CONTEST_WORDS[label]}" for path, label in training)
        write_lines(folder / f"train-{fold + 1}.txt", lines)
        write_lines(folder / f"test-{fold + 1}.txt", paths[folds == fold])


def _run(system: System, folder: Path, lists: Path, paths: np.ndarray, folds: np.ndarray) -> Run:
    run = Run(system, folder, np.full(len(paths), NO_ANSWER, object))
    say(f"{system.name}: extracting")
    run.call("-extract", lists / "all.txt")
    for fold in np.unique(folds):
        say(f"{system.name}: fold {fold + 1} of {folds.max() + 1}")
        # After a failed -train, the previous fold's model might answer.
        if not run.call("-train", lists / f"train-{fold + 1}.txt"):
            continue
        out = folder / f"answers-{fold + 1}.txt"
        run.call("-classify", lists / f"test-{fold + 1}.txt", out)
        answers = read_answers(out)
        run.answers[folds == fold] = [
            answers.get(path) or NO_ANSWER for path in paths[folds == fold]
        ]
        if system.ours and out.exists():
            shutil.copyfile(folder / "scratch" / "model.h5", run.model(fold))
    shutil.rmtree(folder / "scratch", ignore_errors=True)  # gigabytes at the contest's size
    return run


def _results(
    entries: Sequence[Entry], truth: np.ndarray, folds: np.ndarray, runs: Sequence[Run]
) -> dict[str, Any]:
    systems = []
    for run in runs:
        missing = [
            e.path for e, answer in zip(entries, run.answers, strict=True) if answer == NO_ANSWER
        ]
        for path in missing:
            say(f"{run.system.name}: no answer for {path}")
        figures = score(truth, run.answers, folds)
        systems.append(
            {"name": run.system.name, **figures, "seconds": run.seconds, "no_answer": missing}
        )
    return {
        "accuracy": systems[0]["accuracy"],
        "files": len(entries),
        "folds": int(folds.max()) + 1,
        "files_without_artist": sum(not entry.group for entry in entries),
        "systems": systems,
        "comparison": compare(truth, {run.system.name: run.answers for run in runs}, folds),
    }


def _predictions(entries: Sequence[Entry], folds: np.ndarray, runs: Sequence[Run]) -> list[str]:
    rows = [["path", "artist", "fold", "truth", *(run.system.name for run in runs)]]
    for i, entry in enumerate(entries):
        answers = [run.answers[i] for run in runs]
        rows.append([entry.path, entry.group, str(folds[i] + 1), entry.label, *answers])
    return ["\t".join(map(table_cell, row)) for row in rows]


def _summary(results: dict[str, Any]) -> list[str]:
    lines = []
    for system in results["systems"]:
        low, high = system["interval_95"]
        by_fold = ", ".join(f"{accuracy:.1%}" for accuracy in system["fold_accuracy"])
        lines.append(
            f"{system['name']}: {system['accuracy']:.1%} ± {system['standard_deviation']:.1%} "
            f"(folds {by_fold}; 95% interval {low:.1%} to {high:.1%})"
        )
    if comparison := results["comparison"]:
        lines.append(f"{comparison['test']}'s test: p = {comparison['p_value']:.3g}")
    return lines

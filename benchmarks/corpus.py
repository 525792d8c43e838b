"""The development corpus, as the benchmarks read it."""

import csv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from features.audio.recording import Recording

RUN_MIREX = str(Path(__file__).resolve().parent.parent / "run_mirex.sh")


def labelled(corpus: Path, *sets: str) -> Iterator[tuple[Path, str]]:
    with open(corpus / "index.tsv", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["split"] == "dev" and row["set"] in sets:
                yield corpus.absolute() / row["path"], row["label"]


def signal_of(path: Path) -> np.ndarray:
    recording = Recording.from_file(str(path))
    return next(recording.excerpts([(0, recording.length)]))

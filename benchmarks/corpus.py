"""The development corpus, as the benchmarks read it, and the command that they run."""

import csv
import json
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from features.audio.recording import Recording

RUN_MIREX = str(Path(__file__).resolve().parent.parent / "run_mirex.sh")

Labelled = tuple[Path, str]


def rows(corpus: Path, *sets: str) -> Iterator[dict[str, str]]:
    with open(corpus / "index.tsv", encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if row["split"] == "dev" and row["set"] in sets:
                yield row | {"path": str(corpus.absolute() / row["path"])}


def labelled(corpus: Path, *sets: str) -> list[Labelled]:
    return [(Path(row["path"]), row["label"]) for row in rows(corpus, *sets)]


def signal_of(path: Path) -> np.ndarray:
    return Recording.from_file(str(path)).signal()


def write_rows(path: Path, pairs: Iterable[tuple[Path, object]]) -> Path:
    path.write_text("".join(f"{file}\t{said}\n" for file, said in pairs))
    return path


def write_list(path: Path, files: Iterable[Labelled]) -> Path:
    return write_rows(path, ((file, label[0]) for file, label in files))


def musicspeech(*words: object, params: Path | None = None) -> str:
    command = [RUN_MIREX, "-numThreads", "2", *map(str, words)]
    command += ["--params", str(params)] if params else []
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def answers(files: Sequence[Labelled], params: Path | None) -> dict[Path, tuple[str, str]]:
    """Gives what `label` calls each file, and the class that the contest's commands choose."""
    lines = musicspeech("label", "--json", *(path for path, _ in files), params=params).splitlines()
    return {
        Path(row["path"]): (row["label"], _closest(row["p_music"], row["p_speech"]))
        for row in map(json.loads, lines)
    }


def _closest(p_music: float | None, p_speech: float) -> str:
    return "silence" if p_music is None else "music" if p_music >= p_speech else "speech"

"""The folder of an evaluation, in which only an earlier run's own files are replaced."""

import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from mirex.errors import UsageError
from mirex.io.destinations import exclusive, make_folder

MARKER = ".musicspeech-evaluate"  # it holds the numbers of folds and systems
SCRATCH = ".scratch"
RESULTS = ("results.json", "predictions.tsv", "report.html")


@contextmanager
def claimed(out: Path, folds: int, systems: int, inputs: Sequence[str]) -> Iterator[None]:
    earlier = check(out, inputs)
    with exclusive(out / MARKER, f"another evaluate is writing {out}"):
        # The results go first, so that a kill never leaves them beside other folds.
        for name in sorted(earlier, key=lambda name: name not in RESULTS):
            if not name.startswith(MARKER):
                (out / name).unlink(missing_ok=True)
        shutil.rmtree(out / SCRATCH, ignore_errors=True)
        for folder in out.glob("work/*"):
            folder.rmdir()
        (out / MARKER).write_text(f"{folds} {systems}\n")
        yield


def check(out: Path, inputs: Sequence[str]) -> list[str]:
    """The files of an earlier run. Anything else in the folder is refused."""
    folder = make_folder(out).resolve()
    if inside := next((path for path in inputs if Path(path).resolve().is_relative_to(folder)), ""):
        raise UsageError(f"{out} holds the input {inside}; name another folder")
    ours, files = _own_names(out / MARKER), []
    for parent, folders, names in os.walk(out):
        for name in [*folders, *names]:
            path = Path(parent, name)
            if path.is_symlink() or not ours.fullmatch(relative := str(path.relative_to(out))):
                raise UsageError(
                    f"{out} holds other files, such as {path}; name a new or empty folder"
                )
            files += [relative] * (name in names)
        folders[:] = [name for name in folders if name != SCRATCH]
    return files


def _own_names(marker: Path) -> re.Pattern[str]:
    if not marker.is_file():
        return re.compile("")
    counts = [int(word) for word in marker.read_text().split()[:2] if word.isdecimal()]
    numbers = ["|".join(map(str, range(1, count + 1))) for count in counts]
    fold, system = (f"({choices})" for choices in [*numbers, r"\d+", r"\d+"][:2])
    return re.compile(
        rf"{MARKER}(\.held)?|{SCRATCH}|{'|'.join(RESULTS)}|(.*/)?\..*\.partial"
        rf"|folds(/(all|train-{fold}|test-{fold})\.txt)?"
        rf"|work(/{system}(/(log\.txt|(answers|probabilities)-{fold}\.txt|model-{fold}\.h5))?)?"
    )

"""Places that results go to: checked before the work, and written whole or not at all."""

import fcntl
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from features.storage.files import atomic_write
from mirex.cli.messages import UsageError

STANDARD_OUTPUT = ("-", "/dev/stdout")


def _is_stream(path: Path) -> bool:
    """A device, a pipe or an inherited descriptor: renaming over it would be wrong."""
    inherited = re.fullmatch(r"/dev/stderr|/(dev|proc/self)/fd/\d+", str(path))
    return bool(inherited) or path.is_char_device() or path.is_fifo()


def check_writable(path: Path, inputs: Iterable[str | Path]) -> None:
    if str(path) in STANDARD_OUTPUT:
        return
    try:
        if path.is_dir():
            raise UsageError(f"cannot write {path}: it is a folder")
        if path.exists() and not os.access(path, os.W_OK):
            raise UsageError(f"cannot write {path}: permission denied")
        if _is_stream(path):
            return
        with tempfile.TemporaryFile(dir=Path(os.path.realpath(path)).parent):
            pass
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from error
    status = path.stat() if path.exists() else None
    for other in inputs:
        same = os.path.abspath(other) == os.path.abspath(path)
        with suppress(OSError):
            same = same or (status is not None and os.path.samestat(status, os.stat(other)))
        if same:
            raise UsageError(f"will not write {path}: it is one of the inputs")


def write_bytes(path: Path, data: bytes) -> None:
    if str(path) in STANDARD_OUTPUT:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    elif _is_stream(path):
        with open(path, "ab") as stream:
            stream.write(data)
    else:
        with atomic_write(Path(os.path.realpath(path))) as file:  # a link stays a link
            file.write(data)


def write_lines(path: Path, lines: Iterable[str]) -> None:
    write_bytes(path, "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape"))


def table_cell(text: str) -> str:
    """A file name may hold the very characters that end a cell or a row."""
    return text.translate({9: r"\t", 10: r"\n", 13: r"\r"})


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path):
            return path
    except OSError as error:
        raise UsageError(f"cannot use the folder {path}: {error.strerror}") from error


@contextmanager
def exclusive(path: Path, refusal: str) -> Iterator[None]:
    """The kernel releases this lock however its holder ends."""
    with open(path, "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError(refusal) from None
        yield

"""Atomic writes, and the versioned HDF5 that features and parameters are kept in."""

import fcntl
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import h5py
import numpy as np

FORMAT_VERSION = 1


class StorageError(Exception):
    """A file of ours cannot be written or used. The message names it."""


class DamagedFileError(StorageError):
    """The file is missing, or is not what was written."""


@contextmanager
def atomic_write(path: Path, durable: bool = True) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole.

    The temporary name is fixed and locked, so a rerun reuses what a kill left.
    """
    partial = path.with_name(f".{path.name[:60]}.partial")
    try:
        with _locked(partial) as file:
            try:
                file.truncate(0)
                with suppress(OSError):  # a private file stays private
                    os.fchmod(file.fileno(), path.stat().st_mode | 0o600)
                yield file
                file.flush()
                if durable:
                    os.fsync(file.fileno())
                os.replace(partial, path)
            except BaseException:
                with suppress(OSError):
                    partial.unlink()
                raise
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror or error}") from error


def _locked(path: Path) -> BinaryIO:
    while True:
        file = open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o666), "r+b")  # noqa: SIM115
        fcntl.flock(file, fcntl.LOCK_EX)
        # The writer before us may have renamed it while we waited.
        with suppress(FileNotFoundError):
            if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                return file
        file.close()


@contextmanager
def write_hdf5(
    path: Path, kind: str, settings: Mapping[str, object], durable: bool = True
) -> Iterator[h5py.File]:
    # From 1.10 on, the format checksums its own metadata.
    with atomic_write(path, durable) as raw, h5py.File(raw, "w", libver=("v110", "v110")) as file:
        file.attrs["format_version"] = FORMAT_VERSION
        set_json(file, "kind", kind)
        set_json(file, "settings", settings)
        yield file


@contextmanager
def read_hdf5(path: Path, kind: str, settings: Mapping[str, object]) -> Iterator[h5py.File]:
    try:
        # Files are never changed in place, so HDF5's locks would only get in the way.
        with h5py.File(path, "r", locking=False) as file:
            version = file.attrs["format_version"]
            if version > FORMAT_VERSION:
                raise StorageError(
                    f"{path} has format version {version}, and this release reads up to "
                    f"{FORMAT_VERSION}; upgrade musicspeech"
                )
            if get_json(file, "kind") != kind:
                raise DamagedFileError(f"{path} holds no {kind}")
            if (stored := get_json(file, "settings")) != settings:
                raise DamagedFileError(f"{path} was made with other feature settings: {stored}")
            yield file
    except (OSError, KeyError, ValueError, TypeError, RuntimeError) as error:
        number = getattr(error, "errno", None)
        cause = os.strerror(number) if number else f"damaged, or not a file of {kind}"
        raise DamagedFileError(f"cannot read {path}: {cause}") from error


def set_json(file: h5py.File, name: str, value: object) -> None:
    # Fixed-length strings are checksummed; h5py's usual ones are not.
    file.attrs[name] = np.bytes_(json.dumps(value))


def get_json(file: h5py.File, name: str) -> Any:
    return json.loads(file.attrs[name])

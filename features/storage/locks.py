"""Locks between processes, which a killed holder does not leave behind."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LockedError(Exception):
    """Another process holds the lock, and the caller would not wait."""


@contextmanager
def locked(path: Path, wait: bool = True) -> Iterator[None]:
    with open(path, "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            raise LockedError from None
        except OSError:  # Lustre and some NFS have no flock
            pass
        else:
            yield
            return
    from filelock import SoftFileLock, Timeout  # slow to load

    lock = SoftFileLock(f"{path}.held")
    try:
        lock.acquire(-1 if wait else 0.2)  # long enough to clear a dead holder's file
    except Timeout:
        raise LockedError from None
    try:
        yield
    finally:
        lock.release()

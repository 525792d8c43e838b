"""Work on many recordings at once, each worker running the whole pipeline on its files."""

import ctypes
import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from features.audio.decoding import UnreadableAudioError
from mirex.cli.messages import Progress, say

Outcome = TypeVar("Outcome")

PR_SET_PDEATHSIG = 1
_work: Callable[[str], Any]  # in a worker process


def each_recording(
    work: Callable[[str], Outcome], paths: Sequence[str], threads: int, task: str
) -> Iterator[Outcome | None]:
    """In the order of `paths`. An unreadable recording is named, and gives None."""
    attempt = partial(_attempt, work)
    workers = min(threads, len(paths))
    outcomes = _forked(attempt, paths, workers) if workers > 1 else map(attempt, paths)
    progress = Progress(task, len(paths), "files")
    for outcome, path in zip(progress.over(outcomes), paths, strict=True):
        if isinstance(outcome, UnreadableAudioError):
            say(f"{path}: unreadable: {outcome}")
            yield None
        else:
            yield outcome


def remark(path: str, silent: bool, cut_short: bool) -> None:
    if cut_short:
        say(f"{path}: truncated: it ends well before its header says; using what is there")
    if silent:
        say(f"{path}: silent")


def ahead(
    make: Callable[[int], Outcome], numbers: Iterable[int], threads: int
) -> Iterator[Outcome]:
    """`map` for training data, with threads working ahead of the caller's."""
    helpers = min(threads - 1, 3)  # more cannot make the one consumer faster
    if not helpers:
        return map(make, numbers)
    return _in_order(ThreadPoolExecutor(helpers), make, numbers, helpers)


def _attempt(work: Callable[[str], Any], path: str) -> Any:
    try:
        return work(path)
    except UnreadableAudioError as error:
        return UnreadableAudioError(str(error))  # without the traceback and its audio


def _forked(work: Callable[[str], Any], paths: Sequence[str], workers: int) -> Iterator[Any]:
    """Forked workers inherit the loaded network. Threads would queue for the interpreter."""
    from concurrent.futures import ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (work, os.getpid()))
    try:
        yield from _in_order(pool, _do_work, paths, 32 * workers)
    except BrokenExecutor as error:
        raise OSError("a worker was killed; the same command resumes the work") from error


def _start_worker(work: Callable[[str], Any], parent: int) -> None:
    global _work
    _work = work
    # However the command ends, the kernel then ends its workers.
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.getppid() != parent:
        os._exit(1)


def _do_work(path: str) -> Any:
    return _work(path)


def _in_order(
    pool: Executor, work: Callable[[Any], Outcome], items: Iterable[Any], lead: int
) -> Iterator[Outcome]:
    """The pool's own `map` would not wait for a slow consumer, and fill the memory."""
    pending: deque[Future[Outcome]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > lead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)

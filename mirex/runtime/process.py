"""Process-wide settings for the commands. The Python API leaves them to its caller."""

import ctypes
import gc
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8
BLAS_KERNELS = {
    "SkylakeX": {"avx512f", "avx512dq", "avx512cd", "avx512bw", "avx512vl"},
    "Haswell": {"avx2", "fma"},
}


def cores() -> int:
    """Counts the cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def use_utf8() -> None:
    """Lists and their file names are UTF-8 whatever the locale, so this may start Python again."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])


def tune() -> None:
    """Sets up the libraries for speed, where the system allows. It must run before NumPy loads."""
    # -numThreads counts our own workers, so no library may start threads of its own.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    # NumPy 1.23's OpenBLAS takes processors newer than itself for very old ones.
    with suppress(OSError), Path("/proc/cpuinfo").open() as file:
        flags = set(re.findall(r"\w+", file.read(8192)))
        for kernel, needed in BLAS_KERNELS.items():
            if needed <= flags:
                os.environ.setdefault("OPENBLAS_CORETYPE", kernel)
    # Theano imports distutils, for which setuptools would load the whole of itself.
    if shim := sys.modules.get("_distutils_hack"):
        shim.remove_shim()
    # glibc would hand each file's buffers back to the kernel, and fault them in again.
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, 16 << 20)
        ctypes.CDLL(None).mallopt(M_TRIM_THRESHOLD, 48 << 20)
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 1)  # Otherwise each thread keeps its own.


def release_memory() -> None:
    """Hands freed memory back. Otherwise each forked worker would fill a copy of its own."""
    gc.collect()
    with suppress(AttributeError, OSError, TypeError):
        ctypes.CDLL(None).malloc_trim(0)

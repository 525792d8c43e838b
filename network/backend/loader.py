"""Imports Theano with what it needs today, and leaves the caller's settings as they were."""

import atexit
import importlib
import logging
import os
import shutil
import sys
import sysconfig
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from network.backend.compile_cache import compile_folder, compile_lock


@contextmanager
def _default_flags(flags: str) -> Iterator[None]:
    before = os.environ.get("THEANO_FLAGS")
    os.environ["THEANO_FLAGS"] = f"{flags},{before or ''}"  # the caller's come last and win
    try:
        yield
    finally:
        del os.environ["THEANO_FLAGS"]
        if before is not None:
            os.environ["THEANO_FLAGS"] = before


@contextmanager
def _deferred(name: str) -> Iterator[None]:
    """Make `import name` do nothing. SciPy loads a subpackage itself on first use."""
    stand_in = ModuleType(name)
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        if sys.modules[name] is stand_in:
            del sys.modules[name]


def _not_the_blas_notice(record: logging.LogRecord) -> bool:
    return "NumPy C-API" not in record.getMessage()


def _import_theano() -> Any:
    if "theano" in sys.modules:
        return sys.modules["theano"]
    if not shutil.which("g++") or not Path(sysconfig.get_path("include"), "Python.h").exists():
        raise OSError(
            "Theano needs g++ and Python's headers; on Debian: apt install g++ python3.11-dev"
        )
    blas_log = logging.getLogger("theano.tensor.blas")
    blas_log.addFilter(_not_the_blas_notice)
    # Without blas.ldflags, Theano asks NumPy for something it no longer has.
    flags = f"blas.ldflags=,base_compiledir='{compile_folder()}'"
    with (
        compile_lock(),
        _default_flags(flags),
        # These would be half of Theano's start-up, for Ops that we never use.
        _deferred("scipy.stats"),
        _deferred("scipy.signal"),
        warnings.catch_warnings(),
    ):
        warnings.simplefilter("ignore")
        module = importlib.import_module("theano")
        cache = module.gof.cc.get_module_cache()
        if Path(module.config.compiledir).is_relative_to(compile_folder()):
            # Its tidying at exit would wait for the lock of any job that is compiling.
            atexit.unregister(cache._on_atexit)
    blas_log.removeFilter(_not_the_blas_notice)
    return module


theano = _import_theano()


@contextmanager
def _no_needless_compiling() -> Iterator[None]:
    """Theano would run g++ at every start: for single constants, and for Ops whose version
    is Python's hash() of their source, which differs in each process."""
    op, c_op = theano.Op, theano.gof.COp
    version = c_op.c_code_cache_version
    op.python_constant_folding = lambda self, node: True
    c_op.c_code_cache_version = lambda self: (zlib.crc32("".join(self.func_codes).encode()),)
    try:
        yield
    finally:
        del op.python_constant_folding
        c_op.c_code_cache_version = version


def compile_function(inputs: list[Any], outputs: Any, updates: Any = None) -> Any:
    with compile_lock(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            with _no_needless_compiling():
                return theano.function(inputs, outputs, theano.Mode("cvm", "fast_run"), updates)
        except Exception as error:  # Theano raises a bare Exception when g++ fails
            raise OSError(
                f"Theano cannot compile in {theano.config.compiledir}; is that disk or the "
                f"temporary folder full? ({str(error)[:200]})"
            ) from error

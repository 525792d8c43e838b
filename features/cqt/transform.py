"""YAAFE's constant-Q transform as float32 matrix products (docs/paper.md)."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import as_strided

from features.settings import BINS, BINS_PER_OCTAVE, HOP, MIN_FREQUENCY, OCTAVES, RATE

FRAME = 512
SPARSITY = 0.0075  # YAAFE zeroes smaller coefficients of a kernel's spectrum
RUN = 32  # filter outputs per matrix row: longer wastes products, shorter wastes copies


def low_pass() -> np.ndarray:
    """The decimation filter. It is a table because designing it takes a second."""
    half = np.loadtxt(Path(__file__).with_name("low_pass.txt"))
    return np.concatenate([half, half[-2::-1]])


@cache
def _decimation_matrix() -> np.ndarray:
    """Column j is the filter, delayed by 2j."""
    taps = low_pass()
    matrix = np.zeros((len(taps) + 2 * (RUN - 1), RUN), np.float32)
    for j in range(RUN):
        matrix[2 * j : 2 * j + len(taps), j] = taps
    return matrix


@cache
def _kernel_matrix() -> np.ndarray:
    """(FRAME, 48): the real and imaginary parts of one octave's kernels, in turn."""
    q = 2 / (2 ** (1 / BINS_PER_OCTAVE) - 1)
    kernels = np.zeros((FRAME, BINS_PER_OCTAVE), complex)
    for k in range(BINS_PER_OCTAVE):
        frequency = MIN_FREQUENCY * 2 ** (OCTAVES - 1 + k / BINS_PER_OCTAVE) / (RATE / 2)
        length = int(np.ceil(q / frequency)) // 2 * 2
        window = np.hamming(length + 1)[:-1]
        wave = np.exp(2j * np.pi * frequency * np.arange(length))
        start = (FRAME - length) // 2
        kernels[start : start + length, k] = window / window.sum() * wave
    spectra = np.fft.fft(kernels, axis=0)
    spectra[np.abs(spectra) <= SPARSITY] = 0
    return np.ascontiguousarray(np.fft.ifft(spectra, axis=0), np.complex64).view(np.float32)


def _slide(signal: np.ndarray, matrix: np.ndarray, lead: int, step: int, rows: int) -> np.ndarray:
    """Row i is the signal from i·step - lead on, with zeros outside it, times `matrix`."""
    width = len(matrix)
    padded = np.zeros(max(lead + len(signal), rows * step + width), np.float32)
    padded[lead : lead + len(signal)] = signal
    windows = as_strided(padded, (rows, width), (step * padded.itemsize, padded.itemsize))
    product = np.empty((rows, matrix.shape[1]), np.float32)
    # BLAS cannot read overlapping rows, so copy as many as stay in the processor's cache.
    for i in range(0, rows, 256):
        np.matmul(np.ascontiguousarray(windows[i : i + 256]), matrix, out=product[i : i + 256])
    return product


def _decimate(signal: np.ndarray) -> np.ndarray:
    matrix = _decimation_matrix()
    length = len(signal) // 2 + 1
    delay = (len(matrix) - 2 * (RUN - 1)) // 2
    return _slide(signal, matrix, delay, 2 * RUN, -(-length // RUN)).ravel()[:length]


def transform(signal: np.ndarray) -> np.ndarray:
    """Magnitudes, (frames, BINS), lowest bin first."""
    frames = len(signal) // HOP + 1
    gram = np.empty((frames, OCTAVES, BINS_PER_OCTAVE), np.float32)
    for depth in range(1, OCTAVES + 1):
        signal = _decimate(signal)
        parts = _slide(signal, _kernel_matrix(), FRAME // 2, HOP >> depth, frames)
        gram[:, -depth] = np.abs(parts.view(np.complex64))
    return gram.reshape(frames, BINS)

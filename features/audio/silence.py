"""Where a recording has sound, in ticks of a tenth of a second."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from features.settings import RATE

TICKS_PER_SECOND = 10
TICK = RATE // TICKS_PER_SECOND

DITHER_POWER = (1.2 / 32768) ** 2
SILENCE_DB = 35  # below the loudest second
HISS_DB = 15  # below it, if the treble is also steadier than any music's
STEADY_DB, STEADY_TICKS = 1.5, 2 * TICKS_PER_SECOND


def tick_powers(ticks: np.ndarray) -> np.ndarray:
    """For each row of samples, its power without DC, and that of its treble."""
    parts = ticks - ticks.mean(axis=1, keepdims=True), np.diff(ticks)
    return np.transpose([np.einsum("ij,ij->i", part, part) for part in parts]) / ticks.shape[1]


def sounding(powers: np.ndarray) -> np.ndarray:
    """For each tick, whether it is more than silence or faint hiss."""
    power, treble = powers.T
    # A median, so that a click or a bang does not silence everything else.
    seconds = sliding_window_view(power, min(TICKS_PER_SECOND, len(power)))
    loudest = np.median(seconds, axis=1).max()
    audible = power > max(DITHER_POWER, loudest / 10 ** (SILENCE_DB / 10))
    if len(power) < STEADY_TICKS:
        return audible
    power, treble = (sliding_window_view(values, STEADY_TICKS) for values in (power, treble))
    steady = treble.max(axis=1) < treble.min(axis=1) * 10 ** (STEADY_DB / 10)
    faint = power.max(axis=1) < loudest / 10 ** (HISS_DB / 10)
    return audible & (np.convolve(steady & faint, np.ones(STEADY_TICKS)) == 0)


def runs(mask: np.ndarray) -> np.ndarray:
    """(start, stop) of each run of true values."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)

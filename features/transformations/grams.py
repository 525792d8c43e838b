"""Transformations that cost far less on an uncompressed CQT-gram than on its waveform."""

import numpy as np
from numpy.random import Generator

from features.settings import BINS, BINS_PER_OCTAVE, FRAMES, MIN_FREQUENCY

FREQUENCIES = MIN_FREQUENCY * 2 ** (np.arange(BINS) / BINS_PER_OCTAVE)
MAX_TEMPO = 1.33


def shift_pitch(gram: np.ndarray, semitones: float) -> np.ndarray:
    """Bins that come from outside the gram mirror its edge."""
    sources = np.abs(np.arange(BINS) - round(semitones * BINS_PER_OCTAVE / 12))
    return gram.take(np.minimum(sources, 2 * (BINS - 1) - sources), axis=1)


def stretch_time(gram: np.ndarray, tempo: float, start: float = 0) -> np.ndarray:
    """One sample's frames, from frame `start` on, played `tempo` times as fast."""
    positions = (start + tempo * np.arange(FRAMES)) % (len(gram) - 1)
    before = positions.astype(int)
    weights = (positions - before).astype(np.float32)[:, None]
    return np.asarray(gram[before] * (1 - weights) + gram[before + 1] * weights)


def equalise(gram: np.ndarray, gains_db: np.ndarray) -> np.ndarray:
    """`gains_db` is spread evenly from the lowest bin to the highest."""
    curve = np.interp(np.arange(BINS), np.linspace(0, BINS - 1, len(gains_db)), gains_db)
    return np.asarray(gram * (10 ** (curve / 20)).astype(np.float32))


def limit_band(
    gram: np.ndarray, low: float = 300, high: float = 3400, order: int = 4
) -> np.ndarray:
    """A Butterworth band-pass; by default the telephone band."""
    loss = (1 + (low / FREQUENCIES) ** (2 * order)) * (1 + (FREQUENCIES / high) ** (2 * order))
    return np.asarray(gram * (loss**-0.5).astype(np.float32))


def draw(gram: np.ndarray, rng: Generator) -> np.ndarray:
    """One sample from a gram of at least a sample's length, transformed at random."""
    tempo = min(MAX_TEMPO ** rng.uniform(-1, 1), (len(gram) - 2) / (FRAMES - 1))
    gram = stretch_time(gram, tempo, rng.uniform(0, len(gram) - 1.5 - tempo * (FRAMES - 1)))
    gram = shift_pitch(gram, rng.triangular(-5, 0, 5))
    tilt = np.linspace(-1, 1, 8) * rng.normal(0, 5)
    gram = equalise(gram, tilt + rng.normal(0, rng.uniform(0, 6), 8))
    band = rng.random()
    if band < 0.15:
        order = int(rng.choice([2, 4, 8, 30]))
        return limit_band(gram, rng.uniform(180, 420), rng.uniform(2800, 3800), order)
    if band < 0.3:  # an 8 kHz original
        return limit_band(gram, rng.uniform(20, 120), rng.uniform(3500, 3950), 40)
    return gram

"""The recipe's clips: what it makes, and how they are read and written."""

import io
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
import soxr

from features import settings
from features.audio.recording import Recording

RATE = 12_000  # of every clip. The CQT ends at 5,120 Hz, and the vocoder is slow at higher rates


class Sound(NamedTuple):
    signal: np.ndarray
    label: str
    group: str
    source: str


class Clip(NamedTuple):
    """One line of the list that `pretrain` reads."""

    path: Path
    label: str
    group: str
    source: str


def decode(data: bytes, suffix: str, offset: float = 0, seconds: float = 600) -> np.ndarray:
    start, stop = (round(time * settings.RATE) for time in (offset, offset + seconds))
    signal = Recording.from_stream(io.BytesIO(data), suffix).signal(start, stop)
    return soxr.resample(signal, settings.RATE, RATE)


def read(path: Path) -> np.ndarray:
    return soundfile.read(path)[0]


def write(path: Path, signal: np.ndarray) -> None:
    soundfile.write(path, 0.9 * signal / np.abs(signal).max(), RATE, "PCM_16")


def at_level(signal: np.ndarray, decibels: float = 0) -> np.ndarray:
    return (signal - signal.mean()) * (10 ** (decibels / 20) / (signal.std() + 1e-9))

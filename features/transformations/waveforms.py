"""Class-preserving transformations of a waveform (the paper's section 4)."""

import io

import numpy as np
import soundfile
import soxr
from numpy.random import Generator
from scipy import fft

from features.settings import RATE

# Container, encoding and sample rate.
CODECS = (
    ("WAV", "GSM610", 8_000),
    ("WAV", "IMA_ADPCM", 8_000),
    ("MP3", "MPEG_LAYER_III", 11_025),
    ("OGG", "VORBIS", 11_025),
)


def rms(signal: np.ndarray) -> float:
    return float(np.sqrt(np.dot(signal, signal) / len(signal))) + 1e-9


def mix(signal: np.ndarray, other: np.ndarray, ratio_db: float) -> np.ndarray:
    """Add `other`, `ratio_db` quieter: noise addition, talk over music, singing over a band."""
    return signal + other * np.float32(rms(signal) / rms(other) / 10 ** (ratio_db / 20))


def coloured_noise(length: int, exponent: float, rng: Generator) -> np.ndarray:
    """Power falls as 1 / f^exponent above 20 Hz: 0 is white, 1 pink and 2 brown."""
    size = fft.next_fast_len(length, real=True)
    frequencies = np.maximum(fft.rfftfreq(size, 1 / RATE), 20).astype(np.float32)
    spectrum = rng.standard_normal(2 * len(frequencies), np.float32).view(np.complex64)
    noise = fft.irfft(spectrum * frequencies ** np.float32(-exponent / 2), size)[:length]
    return np.asarray(noise / rms(noise))


def hum(length: int, rng: Generator) -> np.ndarray:
    """Mains hum or a machine's whine: steady tones that are not music."""
    period = round(RATE / rng.choice([50, 60, 100, 120, rng.uniform(70, 1500)]))
    harmonics = np.arange(1, period // 2 + 1)
    amplitudes = rng.lognormal(0, 1, len(harmonics)) / harmonics ** rng.uniform(0.5, 3)
    cycle = fft.irfft(
        np.append(0, amplitudes * np.exp(2j * np.pi * rng.random(len(harmonics)))), period
    )
    return np.tile((cycle / rms(cycle)).astype(np.float32), length // period + 1)[:length]


def room_response(rt60: float, direct_db: float, rng: Generator) -> np.ndarray:
    """An impulse, `direct_db` above a tail of noise that falls 60 dB in `rt60` seconds."""
    time = np.arange(int(rt60 * RATE), dtype=np.float32) / RATE
    response = rng.standard_normal(len(time), np.float32) * np.exp(-np.log(1000) / rt60 * time)
    response /= np.linalg.norm(response)
    response[0] = 10 ** (direct_db / 20)
    return np.asarray(response, np.float32)


def reverberate(signal: np.ndarray, response: np.ndarray) -> np.ndarray:
    size = fft.next_fast_len(len(signal) + len(response), real=True)
    return np.asarray(fft.irfft(fft.rfft(signal, size) * fft.rfft(response, size))[: len(signal)])


def damage_by_codec(signal: np.ndarray, codec: tuple[str, str, int]) -> np.ndarray:
    """A round trip through a real codec at a low bit rate."""
    container, encoding, rate = codec
    file = io.BytesIO()
    quiet = soxr.resample(signal * (0.7 / (np.abs(signal).max() + 1e-9)), RATE, rate)
    quality = {} if container == "WAV" else {"compression_level": 0.9}
    soundfile.write(file, quiet, rate, encoding, format=container, **quality)
    file.seek(0)
    decoded = soundfile.read(file, dtype="float32")[0]
    return np.resize(soxr.resample(decoded, rate, RATE), len(signal))


def change_level(signal: np.ndarray, level_db: float) -> np.ndarray:
    """Record at an RMS level in 16 bits: loud signals clip, and faint ones get coarse."""
    steps = signal * np.float32(32768 * 10 ** (level_db / 20) / rms(signal))
    return np.asarray(np.clip(np.round(steps), -32768, 32767) / np.float32(32768))


def repeat_short_clip(signal: np.ndarray, seconds: float) -> np.ndarray:
    """What a clip this short becomes before it is classified. The loudest part is kept."""
    length = int(seconds * RATE)
    parts = signal[: len(signal) // length * length].reshape(-1, length)
    return np.resize(parts[np.einsum("ij,ij->i", parts, parts).argmax()], len(signal))

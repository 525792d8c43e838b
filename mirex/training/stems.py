"""Sounds that know what is heard in each of their frames, and keep that through a mix."""

from typing import NamedTuple

import numpy as np

from features.audio.silence import close_pauses, tick_powers
from features.settings import FRAME_SECONDS, HOP
from features.transformations.waveforms import rms, with_gains
from mirex.labels import INSTRUMENTAL, MUSIC, NOISE, SINGING, SPEECH, TRACKS

# What each label's sound is on the tracks. Other music may or may not be sung.
TRACKS_OF: dict[str, dict[str, float]] = {
    SPEECH: {SPEECH: 1},
    SINGING: {SINGING: 1, MUSIC: 1},
    INSTRUMENTAL: {MUSIC: 1},
    MUSIC: {SINGING: np.nan, MUSIC: 1},
    NOISE: {},
}
# A sound is heard within this many dB of its loud frames, and through pauses of these seconds.
VOICE, BAND = (27, 0.8), (35, 1.5)
MASKED_DB = 8  # a stem this far under noise may or may not be heard
FADED_DB = 20  # and so may one that is turned down this far


class Stem(NamedTuple):
    signal: np.ndarray
    tracks: np.ndarray  # (frame, track): 1 heard, 0 not, NaN unsure


def track_row(label: str) -> np.ndarray:
    return np.array([TRACKS_OF[label].get(track, 0) for track in TRACKS], np.float32)


def stem(signal: np.ndarray, label: str) -> Stem:
    """At an RMS of 1."""
    powers = tick_powers(signal, HOP)
    below_db, pause = VOICE if label in (SPEECH, SINGING) else BAND
    floor = max(np.partition(powers, -len(powers) // 10)[-len(powers) // 10], 1e-4 * powers.max())
    heard = close_pauses(powers > floor / 10 ** (below_db / 10), pause / FRAME_SECONDS)
    tracks = np.where(heard[:, None], track_row(label), np.float32(0))
    return Stem(signal * np.float32(1 / rms(signal)), tracks)


def unsure(sound: Stem, frames: np.ndarray | bool = True) -> Stem:
    """Whatever is heard in these frames counts neither way."""
    doubtful = np.reshape(frames, (-1, 1)) & (sound.tracks != 0)
    return Stem(sound.signal, np.where(doubtful, np.float32(np.nan), sound.tracks))


def faded(sound: Stem, gains: np.ndarray) -> Stem:
    """`gains` has one for each frame."""
    tracks = unsure(sound, gains < 10 ** (-FADED_DB / 20)).tracks
    tracks[gains == 0] = 0
    return Stem(with_gains(sound.signal, gains), tracks)


def added(sound: Stem, other: Stem, quieter_db: float = 0) -> Stem:
    tracks = np.maximum(sound.tracks, other.tracks)
    tracks[(sound.tracks == 1) | (other.tracks == 1)] = 1
    return Stem(sound.signal + other.signal * np.float32(10 ** (-quieter_db / 20)), tracks)


def ramp(frames: int, start: float, seconds: float) -> np.ndarray:
    """For each frame, from 0 before frame `start` to 1 `seconds` later."""
    return np.clip((np.arange(frames) - start) * FRAME_SECONDS / max(seconds, 1e-3), 0, 1)

"""Mini-batches cut from longer CQT-grams, with the targets that follow from their tracks."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from features.compression import compress, frame_powers
from features.settings import FRAMES
from features.transformations import grams as tf
from mirex.labels import MUSIC, SPEECH, TRACKS
from mirex.training.settings import Settings
from network.batch import Batch
from network.steps import step_means

# In frames. Many clips are shorter than a sample, and short examples cost less.
LENGTHS = (48, 80, 120, 168, FRAMES)
LEADING = 0.3  # a sound that is heard for this share of an example gives it its class
EQUALISER_BANDS = 8


class Material(NamedTuple):
    gram: np.ndarray  # uncompressed: (frame, bin)
    tracks: np.ndarray  # (frame, track), as in a stem


def cut(material: Material, frames: int, settings: Settings, rng: Generator) -> Material:
    """A random part, transformed and still uncompressed. Material that is too short repeats."""
    available = len(material.tracks)
    tempo = settings.draw("tempo", rng) or 1
    if available >= frames:
        tempo = min(tempo, (available - 1.01) / (frames - 1))
    start = rng.uniform(0, max(0, available - 1.01 - tempo * (frames - 1)))
    places = tf.positions(frames, tempo, int(start), available)
    gram = tf.stretch_time(material.gram, places)
    if (semitones := settings.draw("pitch", rng)) is not None:
        gram = tf.shift_pitch(gram, semitones)
    if (bins := settings.draw("blur", rng)) is not None:
        gram = tf.blur(gram, bins)
    if (spread := settings.draw("equalisation", rng)) is not None:
        tilt = np.linspace(-1, 1, EQUALISER_BANDS) * rng.normal(0, spread)
        gram *= tf.equaliser(tilt + rng.normal(0, spread, EQUALISER_BANDS))
    if (edge := settings.draw("telephone", rng)) is not None:
        gram *= tf.band_pass(rng.uniform(180, 420), edge, int(rng.choice([2, 4, 8, 30])))
    elif (edge := settings.draw("low_pass", rng)) is not None:
        gram *= tf.band_pass(rng.uniform(20, 120), edge, 40)
    if (floor_db := settings.draw("denoising", rng)) is not None:
        gram = tf.denoise(gram, floor_db)
    if (exponent := settings.draw("contrast", rng)) is not None:
        gram **= np.float32(exponent)
    part = Material(gram, material.tracks[places.round().astype(int)])
    if (share := settings.draw("margins", rng)) is not None:
        return with_margins(part, share, rng)
    return part


def with_margins(part: Material, share: float, rng: Generator) -> Material:
    """Silence replaces that share of the frames, at the two ends."""
    frames = len(part.tracks)
    silent = int(share * frames)
    inside = np.arange(frames) - rng.integers(silent + 1)
    gains = np.clip(np.minimum(inside + 1, frames - silent - inside) / rng.uniform(1, 8), 0, 1)
    gains = gains.astype(np.float32)[:, None]
    return Material(part.gram * gains, np.where(gains > 0, part.tracks, np.float32(0)))


def compressed(gram: np.ndarray, c: float, settings: Settings, rng: Generator) -> np.ndarray:
    error_db = settings.draw("level", rng) or 0
    return compress(gram, c, np.sqrt(frame_powers(gram).mean()) * 10 ** (error_db / 20))


def batch_of(
    materials: Sequence[Material], frames: int, settings: Settings, rng: Generator
) -> Batch:
    cuts = [cut(material, frames, settings, rng) for material in materials]
    grams = np.array([compressed(gram, settings["c"], settings, rng) for gram, _ in cuts])
    tracks = np.array([tracks for _, tracks in cuts])
    return Batch(grams, *sample_targets(tracks), step_means(tracks, settings.layout.step))


def sample_targets(tracks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (sample, frame, track): whether each is music rather than speech, and is either."""
    talk, music = (tracks[:, :, TRACKS.index(name)] == 1 for name in (SPEECH, MUSIC))
    talk_share, music_alone = talk.mean(axis=1), (music & ~talk).mean(axis=1)
    is_speech = (talk_share >= LEADING) & (talk_share > 2 * music_alone)
    is_music = (music_alone >= LEADING) & (talk_share == 0)
    is_heard = (talk | music).mean(axis=1) >= LEADING
    is_neither = (tracks == 0).all(axis=(1, 2))
    return (
        np.select([is_music, is_speech], [1, 0], np.nan),
        np.select([is_heard, is_neither], [1, 0], np.nan),
    )

"""Scenes for pretraining, mixed from stems and transformed, so that their targets are known."""

import numpy as np
from numpy.random import Generator

from features.settings import FRAME_SECONDS, HOP, RATE
from features.storage.waveforms import excerpt
from features.transformations import waveforms as tf
from mirex.labels import CLASS_OF, INSTRUMENTAL, MUSIC, NOISE, ROOM, SINGING, SPEECH, TRACKS
from mirex.training.pools import Member, Pool
from mirex.training.settings import Settings
from mirex.training.stems import MASKED_DB, Stem, added, faded, ramp, stem, unsure

SCENE_FRAMES = 284  # a sample at the fastest usual tempo
LENGTH = SCENE_FRAMES * HOP
RECORDED_ROOMS = 0.3  # the shares of the collection's own, where it has some
RECORDED_NOISES = 0.72


class Scenes:
    def __init__(self, members: list[Member], settings: Settings) -> None:
        self.pools = {
            label: Pool((m for m in members if m[0].label == label), settings["sources"]["weights"])
            for label in (*settings["scenes"], ROOM)
        }
        # Noise can always be made. The classes keep their balance whatever music there is.
        shares = settings["scenes"]
        kinds = [label for label in shares if CLASS_OF.get(label) == MUSIC]
        present = {label: shares[label] + 1e-9 for label in kinds if self.pools[label]}
        scale = sum(shares[label] for label in kinds) / sum(present.values(), 1e-30)
        self.music = {label: share * scale for label, share in present.items()}
        self.shares = self.music | {SPEECH: shares[SPEECH], NOISE: shares[NOISE]}

    def draw(self, settings: Settings, rng: Generator) -> tuple[str, Stem]:
        """The label and source of the scene's leading sound, and the scene."""
        name, scene = self._recorded(settings, rng)
        if (pause := settings.draw("switch", rng)) is None:
            return name, scene
        _, other = self._recorded(settings, rng)
        pause *= rng.random() < 0.7  # the rest are hard cuts
        end, overlap = rng.uniform(0.15, 0.75) * SCENE_FRAMES, max(0, -pause)
        first = faded(scene, 1 - ramp(SCENE_FRAMES, end, overlap))
        second = faded(other, ramp(SCENE_FRAMES, end + max(0, pause) / FRAME_SECONDS, overlap))
        return "switch", added(first, second, rng.normal(0, 6))

    def _recorded(self, settings: Settings, rng: Generator) -> tuple[str, Stem]:
        """Every label gets the same chances here, so none of this tells the class."""
        label = _choice(self.shares, rng)
        source, scene, bed_db = self._mixed(label, settings, rng)
        if label != NOISE and (quieter := settings.draw("background_talk", rng)) is not None:
            scene = added(scene, unsure(self._stem(SPEECH, rng)), quieter)
        signal, tracks = scene
        if (rt60 := settings.draw("reverberation", rng)) is not None:
            signal = tf.reverberate(signal, self._room(rt60, rng))
        if (ratio := settings.draw("noise", rng)) is not None:
            signal = tf.mix(signal, self._noise(rng)[1], ratio)
            if bed_db is not None and bed_db > ratio + MASKED_DB:
                bed = np.arange(len(TRACKS)) != TRACKS.index(SPEECH)
                tracks = np.where(bed, unsure(scene).tracks, tracks)
        for name in ("clipping", "faintness"):
            if (level := settings.draw(name, rng)) is not None:
                signal = tf.change_level(signal, level)
        if (strength := settings.draw("codec", rng)) is not None:
            signal = tf.damage_by_codec(signal, tf.CODECS[rng.integers(len(tf.CODECS))], strength)
        return f"{label} {source}".strip(), Stem(signal / np.float32(tf.rms(signal)), tracks)

    def _mixed(
        self, label: str, settings: Settings, rng: Generator
    ) -> tuple[str, Stem, float | None]:
        """Also says by how many dB any music under talk is quieter."""
        if label == NOISE:
            source, signal = self._noise(rng)
            if (semitones := settings.draw("noise_speed", rng)) is not None:
                signal = tf.change_speed(signal, semitones)
        else:
            entry, signal = self.pools[label].excerpt(LENGTH, rng)
            source = entry.source
        if (semitones := settings.draw("flutter", rng)) is not None:
            signal = tf.flutter(signal, semitones, rng.uniform(0.5, 7), rng)
        scene = stem(signal, label)
        if label in (SPEECH, SINGING) and (ratio := settings.draw("compression", rng)) is not None:
            signal = tf.compress_dynamics(scene.signal, ratio)
            scene = Stem(signal / np.float32(tf.rms(signal)), scene.tracks)
        if label == SPEECH and (quieter := settings.draw("talk_over_music", rng)) is not None:
            quieter = settings.draw("advert", rng) or quieter
            return source, self._over_bed(scene, quieter, settings, rng), quieter
        backed = label == SINGING and self.pools[INSTRUMENTAL]
        if backed and (quieter := settings.draw("singing_over_music", rng)) is not None:
            scene = added(scene, self._stem(INSTRUMENTAL, rng), quieter)
        band = label == INSTRUMENTAL
        if band and (quieter := settings.draw("voice_in_music", rng)) is not None:
            scene = self._with_vocal(scene, quieter, rng)
        return source, _maybe_faded(scene, settings, rng) if label in self.music else scene, None

    def _with_vocal(self, band: Stem, quieter: float, rng: Generator) -> Stem:
        """A dense record: the voice is squeezed, may have its own room, and all is saturated."""
        vocal = tf.compress_dynamics(self.pools[SPEECH].excerpt(LENGTH, rng)[1], rng.uniform(2, 8))
        if rng.random() < 0.4:
            vocal = tf.reverberate(vocal, tf.room_response(rng.uniform(0.3, 1.2), 4, rng))
        backing = tf.saturate(band.signal, rng.choice([0.1, 0.1, rng.uniform(1, 8)]))
        return stem(tf.saturate(tf.mix(backing, vocal, quieter), rng.uniform(0.1, 0.7)), MUSIC)

    def _over_bed(self, talk: Stem, quieter: float, settings: Settings, rng: Generator) -> Stem:
        # Beds are mostly without a voice, and a bare one as loud as the talk would be neither.
        beds = {INSTRUMENTAL: 6, MUSIC: 2, SINGING: 1}
        label = _choice({label: beds[label] for label in self.music}, rng)
        quieter = max(quieter, {INSTRUMENTAL: -100, MUSIC: 0, SINGING: 8}[label])
        bed = _maybe_faded(self._stem(label, rng), settings, rng)
        if (rise := settings.draw("ducking", rng)) is not None:
            edge, seconds = rng.uniform(0.2, 0.8) * SCENE_FRAMES, rng.uniform(0.1, 1.5)
            talking = ramp(SCENE_FRAMES, edge, 0)
            ducked = ramp(
                SCENE_FRAMES, edge - rng.uniform(0.5, 1.2) * seconds / FRAME_SECONDS, seconds
            )
            if rng.random() < 0.5:
                talking, ducked = talking[::-1], ducked[::-1]
            talk = faded(talk, talking)
            bed = faded(bed, 10 ** (min(rise, quieter + 4) * (1 - ducked) / 20))
        return added(talk, bed, quieter)

    def _stem(self, label: str, rng: Generator) -> Stem:
        return stem(self.pools[label].excerpt(LENGTH, rng)[1], label)

    def _room(self, rt60: float, rng: Generator) -> np.ndarray:
        if self.pools[ROOM] and rng.random() < RECORDED_ROOMS:
            return excerpt(self.pools[ROOM].pick(rng)[1], 0, int(1.5 * RATE))
        return tf.room_response(rt60, rng.uniform(-15, 10), rng)

    def _noise(self, rng: Generator) -> tuple[str, np.ndarray]:
        if self.pools[NOISE] and rng.random() < RECORDED_NOISES:
            entry, signal = self.pools[NOISE].excerpt(LENGTH, rng)
            return entry.source, signal
        hiss = tf.coloured_noise(LENGTH, rng.uniform(0, 2), rng)
        if rng.random() < 0.25:
            return "hum", tf.mix(hiss, tf.hum(LENGTH, rng), rng.uniform(-15, 10))
        return "hiss", hiss


def _maybe_faded(music: Stem, settings: Settings, rng: Generator) -> Stem:
    if (seconds := settings.draw("fading", rng)) is None:
        return music
    gains = ramp(SCENE_FRAMES, rng.uniform(0, 0.5) * SCENE_FRAMES, seconds)
    return faded(music, gains if rng.random() < 0.5 else gains[::-1])


def _choice(shares: dict[str, float], rng: Generator) -> str:
    limits = np.cumsum(list(shares.values()))
    return list(shares)[np.searchsorted(limits, rng.uniform(0, limits[-1]))]

"""Balanced, freshly transformed training excerpts from the waveform store."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
from numpy.random import Generator

from features.transformations import waveforms as tf
from features.transformations.grams import MAX_TEMPO
from features.samples import fill
from features.settings import HOP, RATE, SAMPLE_LENGTH
from features.storage.waveforms import Waveform
from mirex.io.lists import LABELS, Entry

# Two kinds of music say what may be mixed; noise and rooms are not classes.
PRETRAIN_LABELS = LABELS | {name: name for name in ("singing", "instrumental", "noise", "room")}
CLASS_LABELS = (("music", "singing", "instrumental"), ("speech",))

EXCERPT_LENGTH = int(SAMPLE_LENGTH * MAX_TEMPO) + 2 * HOP  # a sample at the fastest tempo
MAX_SOURCE_WEIGHT = 3600 * RATE
MAX_RECORDING_WEIGHT = 120 * RATE


class Pool:
    """Draws a source by the root of its length up to an hour, so that none dominates."""

    def __init__(self, members: Iterable[tuple[Entry, Waveform]]) -> None:
        self.members = list(members)
        self.groups = defaultdict(list)
        totals: defaultdict[str, float] = defaultdict(float)
        lengths = [min(waveform.length, MAX_RECORDING_WEIGHT) for _, waveform in self.members]
        for (entry, waveform), length in zip(self.members, lengths, strict=True):
            totals[entry.source] += length
            self.groups[entry.label, entry.source, entry.group].append(waveform)
        self.cumulative = np.cumsum(
            [
                length / totals[entry.source] * min(totals[entry.source], MAX_SOURCE_WEIGHT) ** 0.5
                for (entry, _), length in zip(self.members, lengths, strict=True)
            ]
        )

    def __bool__(self) -> bool:
        return bool(self.members)

    def pick(self, rng: Generator) -> tuple[Entry, Waveform]:
        return self.members[np.searchsorted(self.cumulative, rng.uniform(0, self.cumulative[-1]))]

    def excerpt(self, rng: Generator) -> tuple[Entry, np.ndarray]:
        """A short recording goes on with others of its group, or length would tell the class."""
        entry, waveform = self.pick(rng)
        start = int(rng.integers(max(1, waveform.length - EXCERPT_LENGTH)))
        signal = waveform.read(start, EXCERPT_LENGTH)
        group = self.groups[entry.label, entry.source, entry.group]
        while len(signal) < EXCERPT_LENGTH:
            more = group[rng.integers(len(group))].read(0, EXCERPT_LENGTH - len(signal))
            signal = np.concatenate([signal, more])
        return entry, fill(signal, EXCERPT_LENGTH)


class Excerpts:
    def __init__(self, members: list[tuple[Entry, Waveform]]) -> None:
        def pool(*labels: str) -> Pool:
            return Pool(member for member in members if member[0].label in labels)

        self.classes = [pool(*labels) for labels in CLASS_LABELS]
        self.instrumentals = pool("instrumental")
        self.noises, self.rooms = pool("noise"), pool("room")

    def draw(self, target: int, transformed: bool, rng: Generator) -> tuple[Entry, np.ndarray]:
        entry, signal = self.classes[target].excerpt(rng)
        return entry, self._transform(signal, entry.label, rng) if transformed else signal

    def _transform(self, signal: np.ndarray, label: str, rng: Generator) -> np.ndarray:
        """After the mixing, both classes get the same chances, so none tells the class."""
        music, speech = self.classes
        if label == "speech" and rng.random() < 0.25:
            signal = tf.mix(signal, music.excerpt(rng)[1], rng.triangular(5, 9, 24))
        elif label == "singing" and self.instrumentals and rng.random() < 0.4:
            signal = tf.mix(signal, self.instrumentals.excerpt(rng)[1], rng.uniform(-4, 12))
        if rng.random() < 0.08:  # other people talk in the background
            signal = tf.mix(signal, speech.excerpt(rng)[1], rng.uniform(6, 20))
        if rng.random() < 0.35:
            signal = tf.reverberate(signal, self._room(rng))
        if rng.random() < 0.5:
            signal = tf.mix(signal, self._noise(rng), rng.triangular(-5, 4, 35))
        if rng.random() < 0.15:
            signal = tf.change_level(signal, rng.choice([-75, -14]) + rng.uniform(0, 10))
        if rng.random() < 0.08:
            signal = tf.damage_by_codec(signal, tf.CODECS[rng.integers(len(tf.CODECS))])
        if rng.random() < 0.25:
            signal = tf.repeat_short_clip(signal, rng.triangular(0.5, 1, 4))
        return signal

    def _room(self, rng: Generator) -> np.ndarray:
        if self.rooms and rng.random() < 0.3:
            return self.rooms.pick(rng)[1].read(0, int(1.5 * RATE))
        return tf.room_response(rng.uniform(0.15, 1.6), rng.uniform(-18, 10), rng)

    def _noise(self, rng: Generator) -> np.ndarray:
        kind = rng.random()
        if self.noises and kind < 0.6:
            return self.noises.excerpt(rng)[1]
        noise = tf.coloured_noise(EXCERPT_LENGTH, rng.uniform(0, 2), rng)
        return (
            tf.mix(noise, tf.hum(EXCERPT_LENGTH, rng), rng.uniform(-15, 10))
            if kind > 0.9
            else noise
        )

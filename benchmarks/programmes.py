"""Programmes with known timelines, mixed from a labelled collection."""

from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.corpus import signal_of
from features.settings import RATE
from features.transformations import waveforms as tf
from mirex import Segment
from mirex.io.lists import Entry
from mirex.labels import INSTRUMENTAL, MUSIC, NOISE, SINGING, SPEECH

SECONDS = 420
KINDS = {
    "talk": 0.26,
    "music": 0.26,
    "talk over music": 0.14,
    "ducking": 0.1,
    "noise": 0.1,
    "talk in noise": 0.09,
    "silence": 0.05,
}
MUSICS = INSTRUMENTAL, INSTRUMENTAL, MUSIC, SINGING
ALTERNATIONS = 30

Programme = tuple[np.ndarray, list[Segment]]


class Programmes:
    def __init__(self, entries: list[Entry], rng: Generator) -> None:
        self.rng = rng
        self.groups: dict[str, dict[str, dict[str, list[Entry]]]] = {}
        for entry in entries:
            sources = self.groups.setdefault(entry.label, {})
            sources.setdefault(entry.source, {}).setdefault(entry.group, []).append(entry)

    def excerpt(self, length: int, *labels: str) -> np.ndarray:
        """From one group, at an RMS of 1. Like real ones, voices are often in a noisy room."""
        rng, label = self.rng, self.rng.choice(labels)
        sources = self.groups[label]
        groups = sources[rng.choice(sorted(sources))]
        own = groups[rng.choice(sorted(groups))]
        signal = np.zeros(0, np.float32)
        while len(signal) < length:
            signal = np.append(signal, signal_of(Path(own[rng.integers(len(own))].path)))
        signal = signal[rng.integers(len(signal) - length + 1) :][:length]
        if label in (SPEECH, SINGING) and rng.random() < 0.6:
            room = tf.room_response(rng.uniform(0.2, 1), rng.uniform(-4, 8), rng)
            hiss = tf.coloured_noise(length, 1, rng)
            noise = self.excerpt(length, NOISE) if rng.random() < 0.6 else hiss
            signal = tf.mix(tf.reverberate(signal, room), noise, rng.uniform(10, 35))
        return signal / tf.rms(signal)

    def part(self, kind: str) -> tuple[np.ndarray, list[tuple[int, int, str]]]:
        rng = self.rng
        # Without short remarks and jingles, the best rules would be those that drop them.
        length = int(RATE * (rng.uniform(1.5, 5) if rng.random() < 0.25 else rng.uniform(6, 25)))
        if kind == "silence":
            return np.zeros(length // 4), []
        if kind == "noise":
            return self.excerpt(length // 2, NOISE) * rng.uniform(0.2, 1), []
        if kind == "music":
            return self.excerpt(length, *MUSICS), [(0, length, MUSIC)]
        talk, truth = self.excerpt(length, SPEECH), [(0, length, SPEECH)]
        if kind == "talk":
            return talk, truth
        if kind == "talk in noise":
            return tf.mix(talk, self.excerpt(length, NOISE), rng.uniform(3, 18)), truth
        lead, tail = (rng.uniform(3, 9, 2) * RATE * (kind == "ducking")).astype(int)
        bed = self.excerpt(lead + length + tail, INSTRUMENTAL, INSTRUMENTAL, MUSIC)
        ducked = 10 ** (-rng.uniform(4, 22) / 20)
        knots = [lead - RATE // 2, lead, lead + length, lead + length + RATE // 2]
        bed *= np.interp(np.arange(len(bed)), knots, [1, ducked, ducked, 1])
        bed[lead : lead + length] += talk
        return bed, [(lead, lead + length, SPEECH), (0, len(bed), MUSIC)]

    def programme(self) -> Programme:
        parts, truth, at = [], list[Segment](), 0
        while at < SECONDS * RATE:
            signal, spans = self.part(self.rng.choice(list(KINDS), p=list(KINDS.values())))
            for start, stop, label in spans:
                onset, offset = (at + start) / RATE, (at + stop) / RATE
                touching = [one for one in truth if one.label == label and onset - one.offset < 1]
                truth = [one for one in truth if one not in touching]
                truth.append(Segment(touching[0].onset if touching else onset, offset, label))
            pause = int(self.rng.choice([0, 0, self.rng.uniform(0, 4)]) * RATE)
            parts += [signal * 0.03 * 10 ** (self.rng.normal(0, 3) / 20), np.zeros(pause)]
            at += len(signal) + pause
        return np.concatenate(parts), truth

    def alternating(self) -> Programme:
        """Talk and music in turn, with hard cuts."""
        parts, truth = [], list[Segment]()
        for n in range(ALTERNATIONS):
            label, labels = [(SPEECH, (SPEECH,)), (MUSIC, MUSICS)][n % 2]
            signal = self.excerpt(int(RATE * self.rng.uniform(5, 16)), *labels)
            parts.append(signal * 0.03 * 10 ** (self.rng.normal(0, 3) / 20))
            onset = truth[-1].offset if truth else 0
            truth.append(Segment(onset, onset + len(signal) / RATE, label))
        return np.concatenate(parts), truth

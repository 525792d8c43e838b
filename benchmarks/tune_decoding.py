"""Choose the decoding's rules on programmes made from pretraining's held-out audio."""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from numpy.random import Generator

from benchmarks.corpus import signal_of
from features.settings import RATE
from features.transformations import waveforms as tf
from mirex import Activations, Classifier, Segment
from mirex.detection.decoding import Rule, segments_of
from mirex.evaluation.timeline_scores import score_timelines
from mirex.io.lists import Entry, read_labelled
from mirex.labels import CLASSES, INSTRUMENTAL, MUSIC, NOISE, PRETRAIN_SPELLINGS, SINGING, SPEECH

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
GRID = (0.2, 0.3, 0.4, 0.5, 0.6), (0.5, 1, 2, 3, 4, 6, 8), (0.5, 1, 1.5, 2.5), (0.3, 1, 2)
ONSET_WEIGHT = 0.2  # of onset F beside segment F


class Programmes:
    def __init__(self, entries: list[Entry], rng: Generator) -> None:
        self.rng = rng
        self.groups: dict[str, dict[str, dict[str, list[Entry]]]] = {}
        for entry in entries:
            sources = self.groups.setdefault(entry.label, {})
            sources.setdefault(entry.source, {}).setdefault(entry.group, []).append(entry)

    def excerpt(self, length: int, *labels: str) -> np.ndarray:
        """From one group, at an RMS of 1. Voices are sometimes in a room, or beside a hiss."""
        rng, label = self.rng, self.rng.choice(labels)
        sources = self.groups[label]
        groups = sources[rng.choice(sorted(sources))]
        own = groups[rng.choice(sorted(groups))]
        signal = np.zeros(0, np.float32)
        while len(signal) < length:
            signal = np.append(signal, signal_of(Path(own[rng.integers(len(own))].path)))
        signal = signal[rng.integers(len(signal) - length + 1) :][:length]
        if label in (SPEECH, SINGING) and rng.random() < 0.4:
            signal = tf.reverberate(signal, tf.room_response(rng.uniform(0.2, 0.8), 3, rng))
            signal = tf.mix(signal, tf.coloured_noise(length, 1, rng), rng.uniform(12, 35))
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
            labels = INSTRUMENTAL, INSTRUMENTAL, MUSIC, SINGING
            return self.excerpt(length, *labels), [(0, length, MUSIC)]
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

    def programme(self) -> tuple[np.ndarray, list[Segment]]:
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


def ranked(
    heard: list[tuple[Activations, list[Segment]]], label: str
) -> Iterator[tuple[float, float, float, Rule]]:
    for rule in (Rule(*values) for values in product(*GRID)):
        pairs = ((truth, segments_of(one, rules={label: rule})) for one, truth in heard)
        scores = score_timelines(pairs, [label])[label]
        segment, onset = (scores[measure]["f"] or 0 for measure in ("segment", "onset"))
        yield segment + ONSET_WEIGHT * onset, segment, onset, rule


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("held_out", help="PARAMS.work/held-out.tsv, from pretrain")
    parser.add_argument("--params", type=Path, help="instead of the shipped parameters")
    args = parser.parse_args()
    programmes = Programmes(
        read_labelled(args.held_out, PRETRAIN_SPELLINGS), np.random.default_rng(0)
    )
    classifier = Classifier(args.params)
    made = (programmes.programme() for _ in range(16))
    heard = [(classifier.activations(signal, RATE), truth) for signal, truth in made]
    for label in CLASSES:
        for _, segment, onset, rule in sorted(ranked(heard, label), reverse=True)[:5]:
            print(f"{label}: segment F {segment:.3f}, onset F {onset:.3f} with {rule}")


if __name__ == "__main__":
    main()

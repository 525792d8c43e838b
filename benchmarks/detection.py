"""Score `segment` on programmes joined from alternating excerpts of 7 to 15 s."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import mir_eval
import numpy as np
from sklearn.metrics import f1_score

from benchmarks.dev_sets import labelled, signal_of
from features.settings import RATE
from mirex.io import lists
from mirex.classifier import Classifier, Segment
from network.parameters import CLASSES

JOINS = {"hard cuts": 0.0, "1 s cross-fades": -1.0, "3 s gaps": 3.0}  # seconds between excerpts
PROGRAMMES, EXCERPTS = 20, 12

Programme = tuple[np.ndarray, list[Segment]]


def programme(files: dict[str, list[Path]], gap: float, rng: np.random.Generator) -> Programme:
    """Levels differ by up to 6 dB. A cross-fade's boundary is its middle."""
    signal, truth = np.zeros(EXCERPTS * 20 * RATE, np.float32), []
    at, fade, first = 0, int(max(0, -gap) * RATE), rng.integers(2)
    for n in range(EXCERPTS):
        label, length = CLASSES[(first + n) % 2], int(rng.uniform(7, 15) * RATE)
        while len(source := signal_of(files[label][rng.integers(len(files[label]))])) < length:
            pass
        excerpt = source[rng.integers(len(source) - length + 1) :][:length]
        excerpt = excerpt * (0.05 * 10 ** (rng.uniform(-3, 3) / 20) / excerpt.std())
        lead, tail = fade * (n > 0), fade * (n < EXCERPTS - 1)
        excerpt[:lead] *= np.sqrt(np.linspace(0, 1, lead))
        excerpt[length - tail :] *= np.sqrt(np.linspace(1, 0, tail))
        signal[at : at + length] += excerpt
        truth.append(Segment((at + lead / 2) / RATE, (at + length - tail / 2) / RATE, label))
        at += length + int(gap * RATE)
    return signal[: round(truth[-1].offset * RATE)], truth


def scores(pairs: Sequence[tuple[list[Segment], list[Segment]]]) -> list[float]:
    """F on 10 ms segments for each class, then F of onsets of the right class within 500 ms."""
    sampled: tuple[list[str], list[str]] = [], []
    hits = events = 0
    for truth, found in pairs:
        times = np.arange(0, truth[-1].offset, 0.01)
        for labels, segments in zip(sampled, (truth, found), strict=True):
            intervals, names = np.array([s[:2] for s in segments]), [s.label for s in segments]
            labels += mir_eval.util.interpolate_intervals(intervals, names, times, "none")
        for label in CLASSES:
            # Time zero is a free hit, so it does not count.
            onsets = [
                np.array([s.onset for s in side if s.label == label and s.onset > 0])
                for side in (truth, found)
            ]
            hits += len(mir_eval.util.match_events(*onsets, window=0.5))
            events += sum(map(len, onsets))
    return [*f1_score(*sampled, labels=CLASSES, average=None), 2 * hits / events]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("audio", type=Path, help="the corpus, or for tuning a labelled list")
    audio = parser.parse_args().audio
    if audio.is_dir():
        pool = list(labelled(audio, "gtzan", "genres", "songs", "a-cappella", "wild-speech"))
    else:
        pool = [(Path(entry.path), entry.label) for entry in lists.read_labelled(str(audio))]
    files = {name: [path for path, label in pool if label == name] for name in CLASSES}
    classifier = Classifier()
    print("| Joins | Music F | Speech F | Onset F |\n|---|---|---|---|")
    for name, gap in JOINS.items():
        made = (programme(files, gap, np.random.default_rng(n)) for n in range(PROGRAMMES))
        figures = scores([(truth, classifier.segment(signal, RATE)) for signal, truth in made])
        print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |")


if __name__ == "__main__":
    main()

"""How many wrong labels lie in the most doubtful tenth of held-out clips, by each kind of doubt."""

import argparse

import numpy as np

from benchmarks.programmes import Programmes
from features.settings import RATE
from mirex import Classifier
from mirex.io.lists import read_labelled
from mirex.labels import (
    CLASS_OF,
    CLASSES,
    INSTRUMENTAL,
    MUSIC,
    NOISE,
    PRETRAIN_SPELLINGS,
    SINGING,
    SPEECH,
)

CLIPS, SECONDS = 3000, (1.5, 30)
SHARES = {SPEECH: 0.42, SINGING: 0.2, INSTRUMENTAL: 0.15, MUSIC: 0.08, NOISE: 0.15}
HIGH_PERCENTILE = 80  # A track is judged by this, so that its pauses do not count against it.


def doubts(classifier: Classifier, signal: np.ndarray) -> tuple[str, dict[str, float]]:
    """Gives the clip's label, and each kind of doubt about it."""
    result, tracks = classifier.classify(signal, RATE), classifier.activations(signal, RATE)
    of_class = 1 - max(result.p_music or 0, result.p_speech or 0)
    high = {label: float(np.percentile(tracks[label], HIGH_PERCENTILE)) for label in CLASSES}
    if result.label in CLASSES:
        with_tracks = 1 - (1 - of_class) * high[result.label]
        spread = float(result.sample_probabilities[:, 0].std())
    else:
        with_tracks, spread = max(high.values()), 0
    return result.label, {
        "`p_music`": of_class,
        "`p_music`, with the rows of `noise` set aside": of_class * (result.label in CLASSES),
        "That and the tracks": with_tracks,
        "That, the tracks and how the samples disagree": 1 - (1 - with_tracks) * (1 - spread),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("held_out", help="PARAMS.work/held-out.tsv, from pretrain")
    entries = read_labelled(parser.parse_args().held_out, PRETRAIN_SPELLINGS)
    rng, classifier = np.random.default_rng(1), Classifier()
    audio, wrong, rows = Programmes(entries, rng), [], []
    for label in rng.choice(list(SHARES), CLIPS, p=list(SHARES.values())):
        seconds = float(np.exp(rng.uniform(*np.log(SECONDS))))
        said, row = doubts(classifier, audio.excerpt(seconds, label).signal)
        wrong.append(said != CLASS_OF.get(label, label))
        rows.append(row)
    print(f"| Doubt from | Share of the {sum(wrong)} errors |\n|---|---|")
    for name in rows[0]:
        tenth = np.argsort([row[name] for row in rows])[-CLIPS // 10 :]
        print(f"| {name} | {np.take(wrong, tenth).sum() / sum(wrong):.0%} |")


if __name__ == "__main__":
    main()

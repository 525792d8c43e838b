"""Choose the decoding's rules on programmes made from pretraining's held-out audio."""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.programmes import Programmes
from features.settings import RATE
from mirex import Activations, Classifier, Segment
from mirex.detection.decoding import RULES, Rule, segments_of
from mirex.evaluation.timeline_scores import score_timelines
from mirex.io.lists import read_labelled
from mirex.labels import CLASSES, PRETRAIN_SPELLINGS

GRID = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7), (1, 2, 3, 4, 6), (0.5, 1.5), (0.3, 1)
ONSET_WEIGHT = 0.2  # of onset F beside segment F

Heard = list[tuple[Activations, list[Segment]]]


def figures(heard: Heard, exclusive: bool, rules: dict[str, Rule]) -> np.ndarray:
    """Segment F and onset F, each the mean of the classes."""
    pairs = ((truth, segments_of(one, exclusive, rules)) for one, truth in heard)
    scores = score_timelines(pairs).values()
    return np.mean([[one["segment"]["f"] or 0, one["onset"]["f"] or 0] for one in scores], axis=0)


def ranked(mixed: Heard, cut: Heard, label: str) -> Iterator[tuple[float, float, float, Rule]]:
    """The other track keeps its rule."""
    for rule in (Rule(*values) for values in product(*GRID)):
        rules = RULES | {label: rule}
        segment, onset = np.mean([figures(mixed, False, rules), figures(cut, True, rules)], axis=0)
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
    mixed, cut = (
        [(classifier.activations(x, RATE), truth) for x, truth in (make() for _ in range(count))]
        for make, count in ((programmes.programme, 30), (programmes.alternating, 16))
    )
    for label in CLASSES:
        for _, segment, onset, rule in sorted(ranked(mixed, cut, label), reverse=True)[:5]:
            print(f"{label}: segment F {segment:.3f}, onset F {onset:.3f} with {rule}")


if __name__ == "__main__":
    main()

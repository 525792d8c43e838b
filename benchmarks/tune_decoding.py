"""Choose the decoding's rules on programmes made from pretraining's held-out audio."""

import argparse
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

from benchmarks.programmes import Programmes
from features.settings import RATE
from mirex import Activations, Classifier, Segment
from mirex.detection.decoding import Rule, segments_of
from mirex.evaluation.timeline_scores import score_timelines
from mirex.io.lists import read_labelled
from mirex.labels import CLASSES, PRETRAIN_SPELLINGS

GRID = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7), (1, 2, 3, 4, 6), (0.5, 1, 1.5), (0.3, 1)
ONSET_WEIGHT = 0.2  # of onset F beside segment F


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
    made = (make() for make in [programmes.programme] * 24 + [programmes.alternating] * 8)
    heard = [(classifier.activations(signal, RATE), truth) for signal, truth in made]
    for label in CLASSES:
        for _, segment, onset, rule in sorted(ranked(heard, label), reverse=True)[:5]:
            print(f"{label}: segment F {segment:.3f}, onset F {onset:.3f} with {rule}")


if __name__ == "__main__":
    main()

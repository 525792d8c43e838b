"""Show what each threshold of the answer `noise` does on pretraining's held-out audio."""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from benchmarks.programmes import Programmes
from features import cqt_gram
from features.compression import compress
from features.settings import RATE
from mirex import Classifier
from mirex.io.lists import read_labelled
from mirex.labels import INSTRUMENTAL, MUSIC, NOISE, PRETRAIN_SPELLINGS, SINGING, SPEECH

CLIPS = {NOISE: 1000, SPEECH: 1000, SINGING: 400, INSTRUMENTAL: 400, MUSIC: 200}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("held_out", help="PARAMS.work/held-out.tsv, from pretrain")
    parser.add_argument("--params", type=Path, help="instead of the shipped parameters")
    args = parser.parse_args()
    rng, classifier = np.random.default_rng(0), Classifier(args.params)
    audio = Programmes(read_labelled(args.held_out, PRETRAIN_SPELLINGS), rng)
    heard = defaultdict(list)
    for label, count in CLIPS.items():
        for _ in range(count):
            gram = cqt_gram(audio.excerpt(int(rng.uniform(1.5, 5) * RATE), label))
            outputs = classifier.network.of_samples(compress(gram, classifier.parameters.c)[None])
            heard[label == NOISE].append(outputs.heard[0])
    print("| Threshold | Noise called noise | Music or speech called noise |\n|---|---|---|")
    for threshold in (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95):
        found, lost = (np.mean(np.array(heard[side]) < threshold) for side in (True, False))
        print(f"| {threshold} | {found:.1%} | {lost:.2%} |")


if __name__ == "__main__":
    main()

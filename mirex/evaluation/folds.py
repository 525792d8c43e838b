"""Seeded, stratified folds that keep each artist on one side."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from mirex.io.lists import CONTEST_WORDS, Entry
from mirex.cli.messages import UsageError
from mirex.training.splits import group_of

ATTEMPTS = 20


def assign_folds(entries: Sequence[Entry], count: int, seed: int) -> np.ndarray:
    """The fold in which each entry is tested. Every fold has both classes."""
    labels = np.array([entry.label for entry in entries])
    _, groups = np.unique([group_of(entry) for entry in entries], return_inverse=True)
    unit = "artists" if any(entry.group for entry in entries) else "files"
    for name in CONTEST_WORDS:
        if (found := len(set(groups[labels == name]))) < count:
            raise UsageError(
                f"too few {unit}: {count} folds need {count} of each class, and {name} has {found}"
            )
    rng = np.random.default_rng(seed)
    folds = np.zeros(len(entries), int)
    for _ in range(ATTEMPTS):
        # scikit-learn's own shuffle loses the stratification, so the groups are renumbered instead.
        renumbered = rng.permutation(groups.max() + 1)[groups]
        splits = StratifiedGroupKFold(count).split(labels, labels, renumbered)
        for fold, (_, test) in enumerate(splits):
            folds[test] = fold
        if len(set(zip(folds, labels, strict=True))) == count * len(CONTEST_WORDS):
            return folds
    raise UsageError(f"too few {unit} to give each of {count} folds both classes; lower --folds")

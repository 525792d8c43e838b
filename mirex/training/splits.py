"""The validation part of a collection."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from mirex.io.lists import Entry


def group_of(entry: Entry) -> str:
    """Without an artist, a recording is at least never split from itself."""
    return entry.group or os.path.realpath(entry.path)


def hold_out(entries: Sequence[Entry], share: float, seed: int) -> list[bool]:
    """Whole groups, about `share` of each label's sources, and never most of a source."""
    groups = [group_of(entry) for entry in entries]
    sizes = Counter((entry.label, entry.source) for entry in entries)
    members: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for group, entry in zip(groups, entries, strict=True):
        members[group][entry.label, entry.source] += 1
    names = list(members)
    order = [names[i] for i in np.random.default_rng(seed).permutation(len(names))]
    held: Counter[tuple[str, str]] = Counter()
    chosen = set()
    # A second pass takes a large group, but only for a label that has nothing held out.
    for limit in (max(2 * share, 0.25), 0.5):
        for name in order:
            parts = members[name]
            if limit < 0.5:
                wanted = any(held[part] < share * sizes[part] for part in parts)
            else:
                wanted = bool({label for label, _ in parts} - {label for label, _ in held})
            if wanted and all(held[part] + n <= limit * sizes[part] for part, n in parts.items()):
                held += parts
                chosen.add(name)
    return [group in chosen for group in groups]

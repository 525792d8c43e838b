"""Excerpts drawn from the recordings of some labels."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.random import Generator

from features.samples import fill
from features.settings import RATE
from features.storage.cache import Stored
from features.storage.waveforms import excerpt, length_of
from mirex.io.lists import Entry

MAX_SOURCE_WEIGHT = 3600 * RATE
MAX_RECORDING_WEIGHT = 120 * RATE

Member = tuple[Entry, Stored]


class Pool:
    """Draws a source by the root of its length up to an hour, so that none dominates."""

    def __init__(self, members: Iterable[Member], weights: Mapping[str, float]) -> None:
        self.members = list(members)
        self.groups = defaultdict(list)
        totals: defaultdict[str, float] = defaultdict(float)
        lengths = [min(length_of(waveform), MAX_RECORDING_WEIGHT) for _, waveform in self.members]
        for (entry, waveform), length in zip(self.members, lengths, strict=True):
            totals[entry.source] += length
            self.groups[entry.label, entry.source, entry.group].append(waveform)
        per_length = {
            source: weights.get(source, 1) * min(total, MAX_SOURCE_WEIGHT) ** 0.5 / total
            for source, total in totals.items()
        }
        sources = [entry.source for entry, _ in self.members]
        self.cumulative = np.cumsum(np.multiply(lengths, [per_length[s] for s in sources]))

    def __bool__(self) -> bool:
        return bool(self.members)

    def pick(self, rng: Generator) -> Member:
        return self.members[np.searchsorted(self.cumulative, rng.uniform(0, self.cumulative[-1]))]

    def excerpt(self, length: int, rng: Generator) -> tuple[Entry, np.ndarray]:
        """A short recording goes on with others of its group, or length would tell the class."""
        entry, waveform = self.pick(rng)
        start = int(rng.integers(max(1, length_of(waveform) - length)))
        signal = excerpt(waveform, start, length)
        group = self.groups[entry.label, entry.source, entry.group]
        while len(signal) < length:
            more = excerpt(group[rng.integers(len(group))], 0, length - len(signal))
            signal = np.concatenate([signal, more])
        return entry, fill(signal, length)

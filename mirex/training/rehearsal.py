"""What fine-tuning goes over again, so that the network keeps what it knew."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

import trained_params
from features.compression import frame_powers
from features.settings import FRAME_SECONDS, FRAMES
from features.storage.cache import Cache, Stored
from mirex.labels import INSTRUMENTAL, MUSIC, NOISE, SINGING, SPEECH
from mirex.training.cases import Example
from mirex.training.stems import gate

SHARES = {SPEECH: 0.37, MUSIC: 0.15, INSTRUMENTAL: 0.2, SINGING: 0.18, NOISE: 0.1}
# The shipped talk is little like a broadcast's. So what was right in the user's timelines is
# rehearsed too, and this is its share.
OWN, OWN_SHARE = "own", 0.4
OVER_MUSIC = {SPEECH: 0.5, SINGING: 0.5, OWN: 0.2}  # the chance of getting a bed
INTERRUPTED, IN_NOISE = 0.35, 0.3  # the chances that another sound cuts in, and of added noise
SPARSE = 0.25  # the chance that only a remark or a sting is left, amid room tone


class Rehearsal:
    """The shipped excerpts' CQT-grams are kept in the same cache as the user's."""

    def __init__(self, cache: Cache, examples: Sequence[Example]) -> None:
        self.features = {
            label: cache.stored(str(trained_params.REHEARSAL / f"{label}.opus")) for label in SHARES
        }
        self._samples = {
            label: _whole(stored, range(len(stored))) for label, stored in self.features.items()
        }
        self._samples[OWN] = [own for one in examples for own in _whole(one.stored, one.faultless)]

    @property
    def checksums(self) -> list[int]:
        return [stored.checksum for stored in self.features.values()]

    def draw(self, rng: Generator) -> tuple[np.ndarray, bool]:
        """Gives an uncompressed CQT-gram, and says whether it holds talk over music."""
        label = OWN if self._samples[OWN] and rng.random() < OWN_SHARE else _label(rng)
        gram = self._sample(label, rng)
        backed = rng.random() < OVER_MUSIC.get(label, 0)
        if backed:
            gram = _mixed(gram, self._sample(INSTRUMENTAL, rng), rng.uniform(-10, 26))
        if rng.random() < INTERRUPTED:
            part = _short_part(rng)
            gram = _mixed(
                gram * (1 - part), self._sample(_label(rng), rng) * part, rng.normal(3, 5)
            )
        elif rng.random() < SPARSE:
            room = rng.rayleigh(size=gram.shape) * np.logspace(0, rng.uniform(-1, 1), gram.shape[1])
            gram = _mixed(gram * _short_part(rng), room.astype(np.float32), rng.uniform(10, 40))
        if rng.random() < IN_NOISE:
            gram = _mixed(gram, self._sample(NOISE, rng), rng.uniform(0, 25))
        return gram, backed and label == SPEECH

    def _sample(self, label: str, rng: Generator) -> np.ndarray:
        stored, number = self._samples[label][rng.integers(len(self._samples[label]))]
        ((_, gram),) = stored.parts(number, number + 1)
        return gram


def _whole(stored: Stored, numbers: Sequence[int]) -> list[tuple[Stored, int]]:
    return [(stored, number) for number in numbers if stored.lengths[number] == FRAMES]


def _label(rng: Generator) -> str:
    return str(rng.choice(list(SHARES), p=list(SHARES.values())))


def _short_part(rng: Generator) -> np.ndarray:
    """Gives gains, (frame, 1), that keep 0.4 to 3 s of a sample."""
    start = rng.uniform(0, 0.8 * FRAMES)
    gains = gate(FRAMES, start, start + rng.uniform(0.4, 3) / FRAME_SECONDS, 0.08)
    return gains.astype(np.float32)[:, None]


def _mixed(gram: np.ndarray, other: np.ndarray, quieter_db: float) -> np.ndarray:
    """Adds the powers, as those of unrelated sounds do add up."""
    ratio = frame_powers(gram).sum() / (frame_powers(other).sum() + 1e-30)
    return np.sqrt(gram**2 + np.float32(ratio / 10 ** (quieter_db / 10)) * other**2)

"""The mini-batches of -train: the list's samples, and beside them what must not be forgotten."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

import trained_params
from features.compression import compress, frame_powers
from features.cqt.extractors import Extractor
from features.settings import FRAMES, SAMPLE_LENGTH
from features.storage.cache import Cache, Stored
from features.transformations.waveforms import coloured_noise
from mirex.decision import Result
from mirex.labels import INSTRUMENTAL, MUSIC, NOISE, SINGING, SPEECH, TRACKS
from mirex.training.examples import LENGTHS, Material, batch_of
from mirex.training.settings import Settings
from mirex.training.stems import track_row
from network.batch import BATCH_SIZE, Batch
from network.model import Network

HISSES = BATCH_SIZE // 16  # of one from scratch, or silence would get a class's full vote
REHEARSED = {SPEECH: 0.37, MUSIC: 0.15, INSTRUMENTAL: 0.2, SINGING: 0.2, NOISE: 0.08}
OVER_MUSIC, IN_NOISE = 0.55, 0.3  # the chances of a mix in rehearsal
TEMPERATURE = 4  # of rehearsal
MIN_FOR_CONVENTION = 2  # recordings of talk over music that the list calls music


class Emphasis(NamedTuple):
    """How hard a list is taught."""

    listed: int  # of a mini-batch; the others are rehearsal
    sure: float  # the probability that a listed example is taught
    transformed: bool


GENTLY = Emphasis(BATCH_SIZE // 4, 0.75, False)
FIRMLY = Emphasis(BATCH_SIZE // 2, 0.97, True)


class Example(NamedTuple):
    label: str
    features: Stored
    samples: np.ndarray  # the numbers of those that may be drawn


def _material(features: Stored, number: int, label: str) -> Material:
    ((_, gram),) = features.parts(number, number + 1)
    return Material(gram, np.tile(track_row(label), (len(gram), 1)))


class Lessons:
    def __init__(self, examples: Sequence[Example], settings: Settings) -> None:
        self.examples, self.settings, self.plain = examples, settings, settings.only()
        # Halfway to balanced classes, so that three files of thirty do not get half the weight.
        sizes = Counter(example.label for example in examples)
        weights = np.array([sizes[example.label] ** -0.5 for example in examples])
        self.chances = weights / weights.sum()

    def _listed(self, count: int, transformed: bool, rng: Generator) -> tuple[Batch, int]:
        """`transformed` is of half of them. Also gives their frames, those of some sample."""
        chosen = [self.examples[i] for i in rng.choice(len(self.examples), count, p=self.chances)]
        materials = [_material(one.features, rng.choice(one.samples), one.label) for one in chosen]
        frames = min(len(materials[0].gram), rng.choice([*LENGTHS[2:], FRAMES]))
        frames = frames if self.settings.layout.padded else FRAMES
        second = self.settings if transformed else self.plain
        halves = (materials[::2], self.plain), (materials[1::2], second)
        return _joined([batch_of(half, frames, how, rng) for half, how in halves]), frames

    def from_scratch(self, extractor: Extractor, rng: Generator) -> Iterator[Batch]:
        noises = [coloured_noise(SAMPLE_LENGTH, rng.uniform(0, 2), rng) for _ in range(HISSES)]
        hisses = [Material(extractor.transform(x), np.zeros((FRAMES, len(TRACKS)))) for x in noises]
        while True:
            listed, frames = self._listed(BATCH_SIZE - HISSES, True, rng)
            yield _joined([listed, batch_of(hisses, frames, self.settings, rng)])

    def with_rehearsal(
        self,
        rehearsal: "Rehearsal",
        teacher: Network,
        own_convention: bool,
        emphasis: Emphasis,
        rng: Generator,
    ) -> Iterator[Batch]:
        """Only the list's classes are new. Every other target is what `teacher` answers.

        With `own_convention`, the class of talk over music is left to the list.
        """
        count, least_sure, transformed = emphasis
        while True:
            listed, frames = self._listed(count, transformed, rng)
            materials, mixed = zip(
                *(rehearsal.draw(rng) for _ in range(BATCH_SIZE - count)), strict=True
            )
            grams = np.concatenate(
                [listed.grams, batch_of(materials, frames, self.settings, rng).grams]
            )
            classes, heard, tracks = teacher.of_samples(grams)
            sure = np.maximum(classes[:count], least_sure)  # no surer than it needs to be, or was
            wanted = np.where(listed.music == 1, sure[:, 0], 1 - sure[:, 1])
            softened = classes[count:] ** (1 / TEMPERATURE)
            kept = softened[:, 0] / softened.sum(axis=1)
            if own_convention:
                kept[np.array(mixed) & (kept < 0.5)] = np.nan
            temperatures = np.repeat([1, TEMPERATURE], [count, len(kept)])
            yield Batch(grams, np.append(wanted, kept), heard, tracks, temperatures)


def has_own_convention(
    examples: Sequence[Example], answers: Sequence[Result], teacher: Network
) -> bool:
    """Whether the list calls talk over music `m`, which `teacher` answers with speech."""
    pairs = zip(examples, answers, strict=True)
    disputed = (one for one, answer in pairs if (one.label, answer.closest) == (MUSIC, SPEECH))
    return sum(_is_talk_over_music(one, teacher) for one in disputed) >= MIN_FOR_CONVENTION


def _is_talk_over_music(example: Example, teacher: Network) -> bool:
    """By its middle sample."""
    if not teacher.parameters.hears_noise:
        return True  # format version 1 hears one thing at a time, so it cannot rule that out
    gram = _material(example.features, example.samples[len(example.samples) // 2], SPEECH).gram
    tracks = teacher.of_samples(compress(gram, teacher.parameters.c)[None]).tracks[0].mean(axis=0)
    return bool(min(tracks[TRACKS.index(label)] for label in (SPEECH, MUSIC)) > 0.5)


class Rehearsal:
    """The shipped excerpts. Their CQT-grams lie in the scratch folder with the list's."""

    def __init__(self, cache: Cache) -> None:
        self.features = {
            label: cache.stored(str(trained_params.REHEARSAL / f"{label}.opus"))
            for label in REHEARSED
        }

    def draw(self, rng: Generator) -> tuple[Material, bool]:
        """Also says whether it is talk mixed with music."""
        label = str(rng.choice(list(REHEARSED), p=list(REHEARSED.values())))
        material = self._sample(label, rng)
        backed = label in (SPEECH, SINGING) and rng.random() < OVER_MUSIC
        if backed:
            material = _mixed(material, self._sample(INSTRUMENTAL, rng), rng.uniform(-10, 22))
        if rng.random() < IN_NOISE:
            material = _mixed(material, self._sample(NOISE, rng), rng.uniform(0, 25))
        return material, backed and label == SPEECH

    def _sample(self, label: str, rng: Generator) -> Material:
        features = self.features[label]
        return _material(features, rng.choice(np.flatnonzero(features.lengths == FRAMES)), label)


def _mixed(sound: Material, other: Material, quieter_db: float) -> Material:
    """The powers of unrelated sounds add up."""
    gain = frame_powers(sound.gram).sum() / frame_powers(other.gram).sum() / 10 ** (quieter_db / 10)
    return Material(np.sqrt(sound.gram**2 + np.float32(gain) * other.gram**2), sound.tracks)


def _joined(batches: Sequence[Batch]) -> Batch:
    return Batch(*map(np.concatenate, zip(*(batch[:-1] for batch in batches), strict=True)))

"""The mini-batches of fine-tuning: the user's samples, and rehearsal beside them."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from features.cqt.extractors import Extractor
from features.generations import GENERATIONS
from features.settings import FRAMES, HOP, SAMPLE_LENGTH
from features.transformations.waveforms import coloured_noise
from mirex.labels import CLASSES, MUSIC, NOISE, SPEECH, TRACKS
from mirex.training.cases import Example
from mirex.training.corrections import FREE
from mirex.training.examples import Material, compressed_cuts, sample_targets, step_targets
from mirex.training.rehearsal import Rehearsal
from mirex.training.settings import Settings
from mirex.training.stems import track_row
from network.mini_batch import BATCH_SIZE, MiniBatch
from network.model import Network
from network.parameters import Parameters

EXAMPLE_FRAMES = 120, 168, FRAMES, FRAMES
HISSES = BATCH_SIZE // 16  # Without these, a network from scratch would let hiss vote.
TEMPERATURE = 4  # of rehearsal
SURE_OF_A_TRACK = 0.97
# A step this near to its mark keeps its answer. To make it surer would shift every doubtful step.
NEAR_ENOUGH = 0.3
CORRECTED_SHARE = 0.6  # of the samples that are drawn from timelines
MIN_FOR_CONVENTION = 2  # recordings of talk over music that the list calls music
CLASS_TARGETS = {MUSIC: 1, SPEECH: 0, NOISE: 0.5}


class Emphasis(NamedTuple):
    """How hard the user's cases are taught."""

    listed: int  # their samples in a mini-batch; the others are rehearsal
    sure: float  # the probability that their class is taught to have
    transformed: bool  # whether half of those with a label are


GENTLY = Emphasis(BATCH_SIZE // 4, 0.75, False)
FIRMLY = Emphasis(BATCH_SIZE // 2, 0.97, True)


class TuningBatches:
    def __init__(self, examples: Sequence[Example], start: Parameters, settings: Settings) -> None:
        self.examples, self.layout = examples, start.layout
        self.settings = Settings({**settings.values, "c": start.c})
        self._plain, self._level_of = self.settings.only(), GENERATIONS[start.generation].level_of
        # Labels are halfway to balanced, so that three files of thirty do not get half the weight.
        sizes = Counter(example.label for example in examples)
        marked = [example for example in examples if not example.label]
        samples = sum(len(example.samples) for example in marked)
        corrected = sum(len(example.corrected) for example in marked)
        self._choices = [(example, example.samples) for example in examples]
        weights = [
            sizes[example.label] ** -0.5
            if example.label
            else (1 - CORRECTED_SHARE) * len(marked) ** 0.5 * len(example.samples) / samples
            for example in examples
        ]
        for example in (example for example in marked if len(example.corrected)):
            self._choices.append((example, example.corrected))
            weights.append(
                CORRECTED_SHARE * len(marked) ** 0.5 * len(example.corrected) / corrected
            )
        self._chances = np.divide(weights, sum(weights))

    def with_rehearsal(
        self, rehearsal: Rehearsal, teacher: Network, emphasis: Emphasis, rng: Generator
    ) -> Iterator[MiniBatch]:
        """Only what the user said is new. Every other target is what `teacher` answers."""
        # Such a list has its own convention, so the class of talk over music is left to it.
        disputed = sum(example.is_talk_over_music for example in self.examples)
        while True:
            taught = self._taught(teacher, emphasis, rng)
            drawn = [rehearsal.draw(rng) for _ in range(BATCH_SIZE - emphasis.listed)]
            materials = [Material(gram, _unknown(len(gram))) for gram, _ in drawn]
            grams, _ = self._cuts(materials, taught.grams.shape[1], self.settings, rng)
            classes, heard, tracks = teacher.of_samples(grams, TEMPERATURE)
            music = classes[:, 0]
            if disputed >= MIN_FOR_CONVENTION:
                music[np.array([is_mix for _, is_mix in drawn]) & (music < 0.5)] = np.nan
            kept = MiniBatch(grams, music, heard, tracks, np.full(len(grams), TEMPERATURE))
            yield MiniBatch(*map(np.concatenate, zip(taught, kept, strict=True)))

    def _taught(self, teacher: Network, emphasis: Emphasis, rng: Generator) -> MiniBatch:
        # A timeline's sound recurs as it is. Transformed, it would teach much else that is like it.
        labels, grams, said = self._listed(
            emphasis.listed, lambda example: emphasis.transformed and bool(example.label), rng
        )
        classes, heard, tracks = teacher.of_samples(grams)
        music, either = self._sample_targets(labels, said, tracks)
        if self.layout.is_padded:
            tracks = corrected_tracks(tracks, step_targets(said, self.layout))
        music = _nudged(classes[:, 0], music, emphasis.sure)
        heard = _nudged(heard, either, SURE_OF_A_TRACK)
        return MiniBatch(grams, music, heard, tracks, np.ones(len(grams)))

    def from_scratch(self, extractor: Extractor, rng: Generator) -> Iterator[MiniBatch]:
        """With no network to ask, a clip's label is taken to hold throughout."""
        noises = [coloured_noise(SAMPLE_LENGTH, rng.uniform(0, 2), rng) for _ in range(HISSES)]
        hisses = [Material(extractor.transform(x), np.zeros((FRAMES, len(TRACKS)))) for x in noises]
        while True:
            labels, grams, said = self._listed(BATCH_SIZE - HISSES, lambda _: True, rng)
            for label, tracks in zip(labels, said, strict=True):
                if label in CLASSES:
                    tracks[:] = np.where(np.isnan(tracks), track_row(label), tracks)
            more = self._cuts(hisses, grams.shape[1], self.settings, rng)
            grams, said = map(np.concatenate, zip((grams, said), more, strict=True))
            yield MiniBatch(grams, *sample_targets(said), step_targets(said, self.layout))

    def _listed(
        self, count: int, may_transform: Callable[[Example], bool], rng: Generator
    ) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Draws the user's samples: their labels, compressed CQT-grams and frames' targets."""
        chosen = [self._choices[i] for i in rng.choice(len(self._choices), count, p=self._chances)]
        materials = [_material(example, rng.choice(numbers)) for example, numbers in chosen]
        # A short clip is sometimes heard at its own length, as it will be when it is classified.
        frames = min(len(materials[0].gram), rng.choice(EXAMPLE_FRAMES))
        frames = frames if self.layout.is_padded else FRAMES
        transformed = [n >= count // 2 and may_transform(one) for n, (one, _) in enumerate(chosen)]
        cuts = [
            self._cuts([material], frames, self.settings if transform else self._plain, rng)
            for material, transform in zip(materials, transformed, strict=True)
        ]
        grams, said = map(np.concatenate, zip(*cuts, strict=True))
        return [example.label for example, _ in chosen], grams, said

    def _cuts(
        self, materials: Sequence[Material], frames: int, settings: Settings, rng: Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        return compressed_cuts(materials, frames, settings, rng, self._level_of)

    def _sample_targets(
        self, labels: Sequence[str], said: np.ndarray, answered: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """A label gives the class. With marks, it follows from the tracks as they should be."""
        steps = np.arange(said.shape[1]) // self.layout.step_frames
        heard = answered.take(steps, axis=1, mode="clip") > 0.5
        music, either = sample_targets(np.where(np.isnan(said), heard, said))
        for n, label in enumerate(labels):
            music[n] = CLASS_TARGETS.get(label, music[n])
            if label in CLASSES and not (said[n] == 1).any():
                either[n] = np.nan
        return music, either


def corrected_tracks(answers: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Gives each step's target, from the network's answer and what a person marked."""
    far = np.where(np.abs(answers - marked) > NEAR_ENOUGH, marked, np.nan)
    return np.where(marked == FREE, np.nan, _nudged(answers, far, SURE_OF_A_TRACK))


def _material(example: Example, number: int) -> Material:
    ((start, gram),) = example.stored.parts(number, number + 1)
    if example.targets is None:
        return Material(gram, _unknown(len(gram)))
    frames = start // HOP + np.arange(len(gram))
    return Material(gram, example.targets.take(frames, axis=0, mode="clip").astype(np.float32))


def _unknown(frames: int) -> np.ndarray:
    return np.full((frames, len(TRACKS)), np.nan, np.float32)


def _nudged(answers: np.ndarray, targets: np.ndarray, sure: float) -> np.ndarray:
    """Moves each answer to its target of 0 or 1, but no further than `sure` unless it was so."""
    moved = np.maximum(answers, sure), np.minimum(answers, 1 - sure)
    return np.select([targets == 1, targets == 0], moved, answers)

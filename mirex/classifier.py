"""From CQT-grams to the paper's decision: the class with the highest mean probability."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

import trained_params
from features.compression import compress
from features.audio.decoding import UnreadableAudioError
from features.cqt.extractors import choose_extractor
from features.audio.recording import Recording
from features.samples import partition, sample_grams
from features.settings import BINS, INPUT_SETTINGS, RATE
from mirex.detection.segments import Segment, find_segments
from network import parameters
from network.parameters import CLASSES, Parameters

__all__ = ["Classifier", "Result", "Segment", "UnreadableAudioError"]

SILENCE, UNKNOWN = "silence", "unknown"
BATCH_SIZE = 6  # a 30 s clip; larger batches only leave the processor's cache

Audio = str | os.PathLike[str] | np.ndarray


@dataclass(frozen=True, eq=False)
class Result:
    """The answer for one recording. Silent samples are left out, so silence has none."""

    sample_starts: np.ndarray  # seconds
    sample_probabilities: np.ndarray  # (sample, 2): music, speech
    truncated: bool = False

    @property
    def label(self) -> str:
        if not len(self.sample_probabilities):
            return SILENCE
        return CLASSES[self.sample_probabilities.mean(axis=0).argmax()]

    @property
    def p_music(self) -> float | None:
        return float(self.sample_probabilities[:, 0].mean()) if self.label != SILENCE else None

    @property
    def p_speech(self) -> float | None:
        return float(self.sample_probabilities[:, 1].mean()) if self.label != SILENCE else None


def load_parameters(path: str | os.PathLike[str] | None = None) -> Parameters:
    return parameters.load(Path(path or trained_params.SHIPPED), INPUT_SETTINGS)[0]


class Classifier:
    """Loads the network once. Threads may share one."""

    def __init__(
        self, params: str | os.PathLike[str] | Parameters | None = None, extractor: str = "auto"
    ) -> None:
        self.extractor = choose_extractor(extractor)
        loaded = params if isinstance(params, Parameters) else load_parameters(params)
        from network.graph import Network  # loads Theano, so only after the quick checks

        self.network = Network(loaded, BINS)

    def classify(self, audio: Audio | Recording, rate: int | None = None) -> Result:
        """Label a file, or an array with its sample rate."""
        recording = _recording(audio, rate)
        spans = partition(recording)
        probabilities = self.probabilities(sample_grams(recording, spans, self.extractor))
        return Result(np.array([a / RATE for a, _ in spans]), probabilities, recording.cut_short)

    __call__ = classify

    def segment(self, audio: Audio | Recording, rate: int | None = None) -> list[Segment]:
        """The timeline of a file, or of an array with its sample rate."""
        return find_segments(_recording(audio, rate), self.probabilities, self.extractor)

    def probabilities(self, grams: Iterable[np.ndarray]) -> np.ndarray:
        """(sample, 2) for the uncompressed CQT-grams of any number of samples."""
        grams = iter(grams)
        rows = [np.zeros((0, len(CLASSES)), np.float32)]
        while batch := list(islice(grams, BATCH_SIZE)):
            rows.append(self.network.probabilities(compress(np.array(batch))))
        return np.concatenate(rows)


def _recording(audio: Audio | Recording, rate: int | None) -> Recording:
    if isinstance(audio, Recording):
        return audio
    if isinstance(audio, str | os.PathLike):
        if rate is not None:
            raise TypeError("a file has its own rate; give one only with an array")
        return Recording.from_file(os.fspath(audio))
    if rate is None:
        raise TypeError("an array needs its sample rate")
    return Recording.from_array(audio, rate)

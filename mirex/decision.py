"""The paper's decision: the class with the highest mean probability over the samples."""

from dataclasses import dataclass, field

import numpy as np

from features.audio.blocks import Remarks
from features.picture import Picture
from mirex.labels import CLASSES, NOISE, SILENCE

HEARD = 0.5  # from this probability on, a sample holds music or speech
FULL_VOTE = 2.5  # seconds; a shorter sample votes only where no longer one is heard
SURELY_HEARD = 0.95  # one such sample is enough for a recording not to be noise


@dataclass(frozen=True, eq=False)
class Result:
    """The answer for one recording. It holds the samples that vote, so silence has none."""

    sample_starts: np.ndarray  # (sample,), in seconds
    sample_seconds: np.ndarray  # (sample,)
    sample_probabilities: np.ndarray  # (sample, 2): music, speech
    is_noise: bool = False
    remarks: Remarks = field(default_factory=Remarks)
    picture: Picture | None = None

    @property
    def silent(self) -> bool:
        return not len(self.sample_probabilities)

    @property
    def truncated(self) -> bool:
        return self.remarks.truncated

    @property
    def closest(self) -> str:
        """`music` or `speech`, even for noise, as the contest must choose. Or else `silence`."""
        return SILENCE if self.silent else CLASSES[self.sample_probabilities.mean(axis=0).argmax()]

    @property
    def label(self) -> str:
        return NOISE if self.is_noise else self.closest

    @property
    def p_music(self) -> float | None:
        return None if self.silent else float(self.sample_probabilities[:, 0].mean())

    @property
    def p_speech(self) -> float | None:
        return None if self.silent else float(self.sample_probabilities[:, 1].mean())


def voters(seconds: np.ndarray, heard: np.ndarray) -> np.ndarray:
    """Which samples vote: those that hold music or speech, or in noise all of them."""
    holds, long = heard >= HEARD, seconds >= FULL_VOTE
    everything = np.ones(len(heard), bool)
    return next((mask for mask in (holds & long, holds, long) if mask.any()), everything)


def decide(
    starts: np.ndarray, seconds: np.ndarray, classes: np.ndarray, heard: np.ndarray
) -> Result:
    """From each sample's time, length, (music, speech) probabilities and that of either."""
    is_noise = bool(
        len(heard) and np.average(heard, weights=seconds) < HEARD and heard.max() < SURELY_HEARD
    )
    voting = voters(seconds, heard)
    return Result(starts[voting], seconds[voting], classes[voting], is_noise)

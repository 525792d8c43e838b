"""What every decoder gives: blocks of floats within our limits, and remarks on the file."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from features.errors import UnreadableAudioError

MAX_CHANNELS = 64
MIN_RATE, MAX_RATE = 1_000, 768_000
BLOCK_VALUES = 1 << 17


class Block(NamedTuple):
    values: np.ndarray  # (frames, channels), with full scale at 1
    rate: int


@dataclass
class Remarks:
    """What the user should know about a file that could be read."""

    truncated: bool = False
    notes: list[str] = field(default_factory=list)


def check_limits(channels: int, rate: float) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise UnreadableAudioError(f"{channels} channels; the limit is {MAX_CHANNELS}")
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UnreadableAudioError(
            f"a sample rate of {rate} Hz; the limits are {MIN_RATE} and {MAX_RATE} Hz"
        )


def to_floats(values: np.ndarray) -> np.ndarray:
    """PCM of any type to float32 with full scale at 1."""
    with np.errstate(over="ignore"):
        floats = values.astype(np.float32, copy=False)
    if values.dtype.kind in "iu":
        floats *= np.float32(2.0 ** (1 - 8 * values.itemsize))
    if values.dtype.kind == "u":
        floats -= 1
    return floats

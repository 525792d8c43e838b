"""A recording as a mono stream at 22,050 Hz, read in memory of a fixed size."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import BinaryIO

import numpy as np

from features.audio.blocks import BLOCK_VALUES, Block, Remarks, check_limits, to_floats
from features.audio.decoding import decode
from features.audio.mono import to_mono
from features.audio.opening import open_audio
from features.errors import UnreadableAudioError
from features.settings import RATE


class Recording:
    """`length` and `remarks` are known once `blocks` has been read to its end."""

    def __init__(self, read: Callable[[Remarks], Iterable[Block]]) -> None:
        self._read = read
        self.length = 0
        self.remarks = Remarks()

    @classmethod
    def from_file(cls, path: str) -> "Recording":
        def read(remarks: Remarks) -> Iterator[Block]:
            with open_audio(path) as file:
                yield from decode(file, os.path.splitext(path)[1], remarks)

        return cls(read)

    @classmethod
    def from_stream(cls, stream: BinaryIO, suffix: str = "") -> "Recording":
        """The rest of a file object, copied to a temporary file because decoders seek."""
        copy = tempfile.TemporaryFile()  # noqa: SIM115
        recording = cls(lambda remarks: decode(copy, suffix, remarks))
        weakref.finalize(recording, copy.close)
        shutil.copyfileobj(stream, copy)
        copy.flush()
        if not copy.tell():
            raise UnreadableAudioError("the file is empty")
        return recording

    @classmethod
    def from_array(cls, signal: np.ndarray, rate: int) -> "Recording":
        """`signal` is (frames,), (frames, channels) or (channels, frames)."""
        signal = np.asarray(signal)
        if signal.ndim not in (1, 2) or signal.dtype.kind not in "fiu" or not signal.size:
            raise UnreadableAudioError(
                f"expected numbers on one or two axes, got {signal.dtype} of shape {signal.shape}"
            )
        if signal.dtype.kind in "iu" and signal.itemsize == 8:
            signal = signal.astype(np.float32)  # Python's integers: no PCM is this wide
        signal = np.atleast_2d(signal)
        if signal.shape[0] < signal.shape[1]:
            signal = signal.T
        check_limits(signal.shape[1], rate)
        step = BLOCK_VALUES // signal.shape[1]
        starts = range(0, len(signal), step)
        return cls(lambda _: (Block(to_floats(signal[i : i + step]), rate) for i in starts))

    @property
    def seconds(self) -> float:
        return self.length / RATE

    def blocks(self) -> Iterator[np.ndarray]:
        """Decodes the recording, anew at each call."""
        remarks, length = Remarks(), 0
        for block in to_mono(self._read(remarks)):
            length += len(block)
            yield block
        if not length:
            raise UnreadableAudioError("it holds no audio")
        self.length, self.remarks = length, remarks

    def signal(self, start: int = 0, stop: int | None = None) -> np.ndarray:
        """A part of the recording as one array, decoding no further than its end."""
        if stop is None:
            return np.concatenate(list(self.blocks()))[start:]
        return Reader(self.blocks()).read(start, stop)


class Reader:
    """Slices of blocks as if they were joined, holding little more than one slice."""

    def __init__(self, blocks: Iterable[np.ndarray]) -> None:
        self._blocks = iter(blocks)
        self._held = np.zeros(0, np.float32)
        self._held_start = 0

    def read(self, start: int, stop: int) -> np.ndarray:
        """Slices may overlap, but must start in order. Past the end they are short or empty."""
        parts = [self._held]
        end = self._held_start + len(self._held)
        while end < stop and (block := next(self._blocks, None)) is not None:
            if end <= start or not end:
                parts, self._held_start = [], end
            parts.append(block)
            end += len(block)
        passed = min(start - self._held_start, len(parts[0]))
        parts[0] = parts[0][passed:]
        self._held = np.concatenate(parts) if len(parts) > 1 else parts[0]
        self._held_start += passed
        return self._held[start - self._held_start : stop - self._held_start]


def has_audio(path: str) -> bool:
    with suppress(UnreadableAudioError):
        return next(Recording.from_file(path).blocks(), None) is not None
    return False

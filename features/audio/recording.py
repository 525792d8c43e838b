"""A recording as a mono stream that can be read again, in memory of a fixed size."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from features.audio import silence
from features.audio.decoding import (
    BLOCK_VALUES,
    Block,
    DeclinedError,
    Decoder,
    UnreadableAudioError,
    check_limits,
    to_floats,
)
from features.audio.mono import to_mono
from features.settings import HOP, RATE

KEPT_LENGTH = 300 * RATE  # longer recordings are decoded a second time instead


class Recording:
    """Making one reads all the audio, since silence is relative to the loudest passage."""

    def __init__(self, decode: Callable[[], Iterable[Block]]) -> None:
        self._decode = decode
        self._kept: list[np.ndarray] = []
        self.length = 0
        self.cut_short = False
        powers = []
        rest = np.zeros(0, np.float32)
        for block in to_mono(decode()):
            self.length += len(block)
            self._kept.append(block)
            if self.length > KEPT_LENGTH:
                self._kept.clear()
            rest = np.concatenate([rest, block])
            whole = len(rest) // silence.TICK * silence.TICK
            powers.append(silence.tick_powers(rest[:whole].reshape(-1, silence.TICK)))
            rest = rest[whole:]
        if not self.length:
            raise UnreadableAudioError("it holds no audio")
        if self.length < silence.TICK:
            powers.append(silence.tick_powers(rest[None]))
        # A last, partial tick is too short to measure, so it goes with the one before.
        ticks = silence.sounding(np.concatenate(powers))
        self.sounding = np.pad(ticks, (0, -(-self.length // silence.TICK) - len(ticks)), "edge")

    @classmethod
    def from_file(cls, path: str) -> "Recording":
        decoder = Decoder(path)
        try:
            recording = cls(decoder.by_soundfile)
        except DeclinedError:
            recording = cls(decoder.by_av)
        recording.cut_short = decoder.cut_short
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
        return cls(
            lambda: ((to_floats(signal[i : i + step]), rate) for i in range(0, len(signal), step))
        )

    @property
    def seconds(self) -> float:
        return self.length / RATE

    @property
    def frames(self) -> int:
        return self.length // HOP + 1

    def excerpts(self, spans: Iterable[tuple[int, int]]) -> Iterator[np.ndarray]:
        """The signal over each (start, stop). Spans may overlap, but come in order."""
        blocks = self._kept or to_mono(self._decode())
        return cut(blocks, ((start, min(stop, self.length)) for start, stop in spans))


def cut(blocks: Iterable[np.ndarray], spans: Iterable[tuple[int, int]]) -> Iterator[np.ndarray]:
    """Slices of the blocks as if they were joined, holding little more than one slice."""
    blocks = iter(blocks)
    held, held_start = np.zeros(0), 0
    for start, stop in spans:
        while held_start + len(held) < stop:
            if (block := next(blocks, None)) is None:
                raise UnreadableAudioError("it changed while it was being read")
            passed = min(start - held_start, len(held))
            held = np.concatenate([held[passed:], block]) if passed < len(held) else block
            held_start += passed
        yield held[start - held_start : stop - held_start]

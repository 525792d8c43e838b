"""Audio to activations, as the audio arrives and in memory of a fixed size."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import ClassVar

import numpy as np

from features.audio.blocks import Remarks
from features.audio.recording import Recording
from features.compression import LEVEL_FRAMES, compress, recent_levels
from features.cqt.extractors import Extractor
from features.cqt.stream import MAX_WINDOW_FRAMES, Frames, frames_of, signal_windows
from features.picture import Picture
from features.settings import FRAME_SECONDS
from features.windows import Window, Windows
from mirex.labels import TRACKS
from mirex.runtime.workers import InOrder
from network.model import Network

MAX_NETWORK_FRAMES = 2560  # in one window
LIVE_WINDOW_FRAMES = 16  # Half as many would answer 0.1 s sooner, for twice the processor time.


@dataclass(frozen=True, eq=False)
class Activations:
    """The probability that each track is heard. `activations["music"]` is one track's."""

    tracks: ClassVar[tuple[str, ...]] = TRACKS
    values: np.ndarray  # (step, track); exactly 0 in digital silence
    step: float  # seconds from one row to the next; the first starts at 0
    seconds: float  # the recording's length
    silent: bool = False  # whether it is all digital silence
    remarks: Remarks = field(default_factory=Remarks)
    picture: Picture | None = None

    def __getitem__(self, track: str) -> np.ndarray:
        return self.values[:, TRACKS.index(track)]

    @property
    def times(self) -> np.ndarray:
        """The middle of each step, in seconds."""
        edges = np.minimum(np.arange(len(self.values) + 1) * self.step, self.seconds)
        return (edges[:-1] + edges[1:]) / 2


class ActivationStream:
    """Takes blocks of mono audio at 22,050 Hz, and gives blocks of (step, track).

    A live stream works on small windows, and any other waits for large windows, which cost
    less. The activations are the same.
    """

    def __init__(
        self,
        network: Network,
        extractor: Extractor,
        *,
        live: bool = False,
        threads: int = 1,
        picture: Picture | None = None,
    ) -> None:
        self._picture = picture
        layout = network.parameters.layout
        stride, (before, after) = layout.stride_frames, layout.context_frames
        self.step_seconds = layout.step_frames * FRAME_SECONDS
        self.silent = True
        self._frames = 0
        self._signal_windows = signal_windows(LIVE_WINDOW_FRAMES if live else MAX_WINDOW_FRAMES)
        self._cqt = InOrder.in_threads(partial(frames_of, extractor), threads)
        most = MAX_NETWORK_FRAMES // stride * stride
        margins = before + -(-LEVEL_FRAMES // stride) * stride, after
        self._gram_windows = Windows(stride if live else most, most, margins)
        self._sounding_windows = Windows(stride if live else most, most, margins)
        # A method here would make a cycle, and keep the windows until Python collects garbage.
        self._hearing = InOrder.in_threads(partial(_hear, network), threads)

    def feed(self, signal: np.ndarray) -> Iterator[np.ndarray]:
        return self._through_network(self._cqt.feed(self._signal_windows.feed(signal)))

    def close(self) -> Iterator[np.ndarray]:
        """Gives the rest. The last step may begin where the audio ends."""
        yield from self._through_network(self._cqt.finish(self._signal_windows.close()))
        last = zip(self._gram_windows.close(), self._sounding_windows.close(), strict=True)
        yield from self._hearing.finish(last)

    def _through_network(self, blocks: Iterable[Frames]) -> Iterator[np.ndarray]:
        for gram, sounding in blocks:
            if self._picture:
                self._picture.add(self._frames, gram)
            self._frames += len(gram)
            self.silent &= not sounding.any()
            windows = self._gram_windows.feed(gram), self._sounding_windows.feed(sounding)
            yield from self._hearing.feed(zip(*windows, strict=True))


def _hear(network: Network, windows: tuple[Window, Window]) -> np.ndarray:
    (gram, start, stop), sounding = windows
    parameters = network.parameters
    step_frames = parameters.layout.step_frames
    # The earliest frames of the margin are there only for the level.
    first = max(0, start - parameters.layout.context_frames[0])
    compressed = compress(gram[first:], parameters.c, recent_levels(gram)[first:])
    heard = Window(compressed, start - first, stop and stop - first)
    values = heard.own(network.over_time(compressed), step_frames)
    own = sounding.own(sounding.values, 1)
    sounding_steps = np.logical_or.reduceat(own, np.arange(0, len(own), step_frames))
    return values[: len(sounding_steps)] * sounding_steps[:, None]


def activations_of(
    recording: Recording,
    extractor: Extractor,
    network: Network,
    threads: int,
    picture: Picture | None,
) -> Activations:
    stream = ActivationStream(network, extractor, threads=threads, picture=picture)
    blocks = [*chain.from_iterable(map(stream.feed, recording.blocks())), *stream.close()]
    values, steps = np.concatenate(blocks), int(np.ceil(recording.seconds / stream.step_seconds))
    return Activations(
        values[:steps],
        stream.step_seconds,
        recording.seconds,
        stream.silent,
        recording.remarks,
        picture,
    )

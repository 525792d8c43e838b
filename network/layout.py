"""The sizes of the network's layers, and what follows from them."""

from dataclasses import dataclass
from math import prod

from features.settings import BINS

CLASSES = ("music", "speech")
TRACKS = ("speech", "singing", "music")  # singing is also music
# The last layer's outputs: the classes, whether either is heard at all, then the tracks.
HEARD = len(CLASSES)
OUTPUTS = HEARD + 1 + len(TRACKS)

Size = tuple[int, int]  # frames and bins


@dataclass(frozen=True)
class Layout:
    """The fully connected layers slide over time, each seeing `spans` steps of its input."""

    filters: tuple[int, ...]  # of each convolution; ConvPool needs multiples of 16
    filter_sizes: tuple[Size, ...]
    pool_sizes: tuple[Size, ...]
    units: tuple[int, ...]
    spans: tuple[int, ...]
    padded: bool = True  # false in format version 1, whose one step covers a whole sample

    @property
    def bins(self) -> list[int]:
        """Of the input, and after each convolution and pooling."""
        bins = [BINS]
        for (_, width), (_, pool) in zip(self.filter_sizes, self.pool_sizes, strict=True):
            bins.append((bins[-1] - width + 1) // pool)
        return bins

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        """Of each layer's weights. The last axis has the outputs, and the one before the inputs."""
        channels = (1, *self.filters)
        widths = (channels[-1] * self.bins[-1], *self.units)
        return [
            *((*size, *channels[i : i + 2]) for i, size in enumerate(self.filter_sizes)),
            *((span, *widths[i : i + 2]) for i, span in enumerate(self.spans)),
            (1, widths[-1], OUTPUTS),
        ]

    @property
    def step(self) -> int:
        """Frames from one output to the next."""
        return prod(frames for frames, _ in self.pool_sizes)

    @property
    def overhang(self) -> int:
        """Frames that the graph takes beyond those of its steps, on both sides together."""
        frames, stride = 0, 1
        for (length, _), (pool, _) in zip(self.filter_sizes, self.pool_sizes, strict=True):
            frames, stride = frames + (length - 1) * stride, stride * pool
        return frames if self.padded else frames + self._spanned

    @property
    def context(self) -> int:
        """Steps on each side that can change an output."""
        frames = self.overhang + (self._spanned if self.padded else 0)
        return frames // (2 * self.step) + 1

    @property
    def _spanned(self) -> int:
        return self.step * sum(span - 1 for span in self.spans)

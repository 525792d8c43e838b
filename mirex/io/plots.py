"""Figures, drawn without pyplot so that no screen or global state is involved."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from features.compression import compress
from features.audio.recording import Recording
from features.settings import BINS, BINS_PER_OCTAVE, MIN_FREQUENCY, OCTAVES, SAMPLE_SECONDS
from features.cqt.stream import gram_blocks
from mirex.cli.messages import UsageError
from mirex.io.destinations import write_bytes

COLOURS = {"music": "#d95f02", "speech": "#1f78b4"}
MAX_COLUMNS = 2000


def image_format(path: Path) -> str:
    name = path.suffix[1:].lower() or "png"
    if name not in FigureCanvasBase.get_supported_filetypes():
        raise UsageError(f"cannot draw {path}: use .png, .svg or .pdf")
    return name


def render(figure: Figure, name: str) -> bytes:
    image = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a title may be in any script
        figure.savefig(image, format=name)
    return image.getvalue()


def save(figure: Figure, path: Path) -> None:
    write_bytes(path, render(figure, image_format(path)))


def learning_curves(history: Sequence[tuple[float, float, float]], steps_per_epoch: int) -> Figure:
    figure = Figure((9, 3.5), layout="constrained")
    losses, errors = figure.subplots(1, 2)
    steps = steps_per_epoch * np.arange(1, len(history) + 1)
    training, validation, error = np.transpose(history)
    losses.plot(steps, training, ".-", label="training")
    losses.plot(steps, validation, ".-", color="C1", label="validation")
    losses.set(xlabel="step", ylabel="negative log-likelihood", ylim=(0, None))
    losses.legend()
    errors.plot(steps, 100 * error, ".-", color="C1")
    errors.set(xlabel="step", ylabel="validation error (% of samples)", ylim=(0, None))
    return figure


def probabilities(
    recording: Recording, starts: np.ndarray, p_music: np.ndarray, title: str = ""
) -> Figure:
    """The CQT-gram above the probabilities of each sample."""
    figure, (gram, bars) = _panels(title, [2, 1])
    _draw_gram(gram, recording)
    width = np.minimum(SAMPLE_SECONDS, recording.seconds - starts)
    for label, height, bottom in (("music", p_music, 0), ("speech", 1 - p_music, p_music)):
        edge = 1 if len(starts) < 100 else 0
        style = {"color": COLOURS[label], "edgecolor": "white", "linewidth": edge, "label": label}
        bars.bar(starts, height, width, bottom, align="edge", **style)
    bars.axhline(0.5, color="white", linewidth=0.8, linestyle=":")
    bars.set(ylim=(0, 1), ylabel="probability", xlabel="seconds")
    if len(starts):
        bars.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure


def timeline(
    recording: Recording, segments: Sequence[tuple[float, float, str]], title: str
) -> Figure:
    """The segments above the CQT-gram."""
    figure, (strips, gram) = _panels(title, [1, 4])
    for row, (label, colour) in enumerate(COLOURS.items()):
        spans = [(onset, offset - onset) for onset, offset, name in segments if name == label]
        strips.broken_barh(spans, (row - 0.4, 0.8), color=colour)
    strips.set(yticks=[0, 1], yticklabels=list(COLOURS), ylim=(1.6, -0.6))
    _draw_gram(gram, recording)
    gram.set_xlabel("seconds")
    return figure


def _panels(title: str, heights: list[int]) -> tuple[Figure, Sequence[Axes]]:
    figure = Figure((10, 3.8), layout="constrained")
    if title:
        figure.suptitle(title.encode(errors="replace").decode(), parse_math=False, fontsize=11)
    return figure, figure.subplots(2, sharex=True, height_ratios=heights)


def _draw_gram(axes: Axes, recording: Recording) -> None:
    every = recording.frames // MAX_COLUMNS + 1
    columns, seen = [], 0
    for block in gram_blocks(recording, "auto"):
        columns.append(block[-seen % every :: every].copy())
        seen += len(block)
    image = compress(np.concatenate(columns)).T
    extent = (0, recording.seconds, 0, BINS)
    axes.imshow(image, "magma", origin="lower", aspect="auto", extent=extent, vmin=0)
    octaves = np.arange(OCTAVES + 1)
    axes.set(yticks=octaves * BINS_PER_OCTAVE, yticklabels=MIN_FREQUENCY * 2**octaves, ylabel="Hz")

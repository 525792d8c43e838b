"""What each of our results looks like, so that nothing else is written over."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from features.errors import DamagedFileError, StorageError
from mirex.io.destinations import Output
from mirex.labels import SILENCE, SPELLINGS, UNKNOWN
from network import parameters

MAX_LINE = 1 << 16
MAKER = "musicspeech"  # in the metadata of our figures

# Audacity and Praat write other numbers and spaces, so people's own labels never match.
TIME = r"\d+\.\d{3}"
LABEL = "(music|speech)"
TIMELINE_LINES = (
    rf"{TIME}\t{TIME}\t(music|speech|m|s)",
    rf"file,onset,offset,label,probability|.*,{TIME},{TIME},{LABEL},\d\.\d+",
    r'\{"file": ".*", "onset": [\d.]+, "offset": [\d.]+, "label": "\w+", "probability": [\d.]+\}',
    rf'|File type = "ooTextFile"|Object class = "TextGrid"|tiers\? <exists>| *(item|intervals) '
    rf'\[\d*\]:| *(xmin|xmax) = {TIME}| *(intervals: )?size = \d+| *class = "IntervalTier"'
    rf'| *(name|text) = "{LABEL}?"',
)


def _all_lines(*patterns: str) -> Callable[[Path], bool]:
    """Whether one of the patterns fits every line of a file."""

    def fit(path: Path, pattern: re.Pattern[str]) -> bool:
        with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as file:
            return all(map(pattern.fullmatch, iter(partial(file.readline, MAX_LINE), "")))

    return lambda path: any(fit(path, re.compile(f"(?:{one})\n")) for one in patterns)


def _is_figure(path: Path) -> bool:
    """The maker is near the start of a PNG or an SVG, and near the end of a PDF."""
    marks = (f"Software\0{MAKER}", f"<dc:title>{MAKER}</dc:title>", f"/Creator ({MAKER})")
    with open(path, "rb") as file:
        head = file.read(MAX_LINE)
        file.seek(max(0, path.stat().st_size - MAX_LINE))
        ends = head + file.read()
    return any(mark.encode() in ends for mark in marks)


def _is_pretrained(path: Path) -> bool:
    try:
        return "history" in parameters.load(path)[1]
    except StorageError:
        return False


def _is_scratch_model(path: Path) -> bool:
    """Or is what is left of one, since -train is the way to mend that."""
    try:
        return "words" in parameters.load(path)[1]
    except DamagedFileError:
        return path.with_name("model.lock").exists()


ANSWERS = Output(
    "an earlier OUT", _all_lines(rf"[^\t]+\t(?i:{'|'.join([*SPELLINGS, SILENCE, UNKNOWN])})")
)
TIMELINE = Output("a timeline of ours", _all_lines(*TIMELINE_LINES))
SUMMARY = Output(
    "a summary of ours",
    _all_lines(rf"file\tlength\tmusic\tspeech\tboth\tneither|[^\t]+(\t({TIME})?){{5}}"),
)
LABELS = Output(
    "a table of ours", _all_lines(r"path\tlabel\tp_music\tp_speech|[^\t]+\t\w+(\t(\d\.\d{4})?){2}")
)
FIGURE = Output("a figure of ours", _is_figure)
PARAMETERS = Output("a file from pretrain", _is_pretrained)
SCRATCH_MODEL = Output("a model from -train", _is_scratch_model)

"""Recordings in folders, and collections that their folder names label."""

import os
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from features.audio.recording import Recording, has_audio
from mirex.errors import UsageError
from mirex.io import lists
from mirex.io.lists import Entry
from mirex.labels import SPELLINGS

STDIN = "-"
TIMELINE_SUFFIXES = (".txt", ".tsv", ".csv", ".lab", ".mud", ".out")
NOTES = ("readme", "summary", "license", "licence")  # these lie beside timelines
# A file with such a name is meant to have sound, so a failure to read it is reported.
AUDIO_NAME = re.compile(
    r"\.(3gp|aac|ac3|aif[cf]?|amr|ape|au|avi|caf|flac|flv|m4[abv]|mk[av]|mov|mp[234g]|mpeg|mts"
    r"|og[agv]|opus|snd|w64|wav|webm|wm[av]|wv)$",
    re.I,
)


def open_named(path: str) -> Recording:
    """A recording as the command line names it."""
    return Recording.from_stream(sys.stdin.buffer) if path == STDIN else Recording.from_file(path)


def recordings_named(named: Sequence[str]) -> list[str]:
    """The files, and the recordings in the folders."""
    if named.count(STDIN) > 1:
        raise UsageError("standard input holds one recording, and - is given more than once")
    if STDIN in named and sys.stdin.isatty():
        raise UsageError("- reads audio from standard input, and that is a terminal")
    paths = [
        file for path in named for file in (recordings_in(path) if os.path.isdir(path) else [path])
    ]
    if not paths:
        raise UsageError(f"there is no audio in {', '.join(named)}")
    return paths


def recordings_in(folder: str) -> Iterator[str]:
    """Recursively, in a stable order, less hidden files and what is not audio."""
    visited = set()
    unlisted: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=unlisted.append, followlinks=True):
        visited.add(os.path.realpath(parent))
        folders[:] = [
            name
            for name in sorted(folders)
            if not name.startswith(".") and os.path.realpath(Path(parent, name)) not in visited
        ]
        for name in sorted(names):
            path = os.path.join(parent, name)
            if not name.startswith(".") and (AUDIO_NAME.search(name) or has_audio(path)):
                yield path
    # Passed on, so that they are reported as unreadable rather than lost.
    yield from (error.filename for error in unlisted)


def read_collection(path: str, labels: Mapping[str, str] = SPELLINGS) -> list[Entry]:
    """A labelled list, or a folder with a subfolder for each label."""
    if not os.path.isdir(path):
        return lists.read_labelled(path, labels)
    entries = []
    for folder in sorted(Path(path).iterdir()):
        label = labels.get(folder.name.lower().removesuffix("_wav"))  # GTZAN says music_wav
        if label and folder.is_dir():
            artists = _musan_artists(folder)
            for file in map(Path, recordings_in(str(folder))):
                source = "".join(file.relative_to(folder).parts[:-1][:1])
                entries.append(Entry(str(file), label, label, artists.get(file.stem, ""), source))
    if not entries:
        raise UsageError(f"{path}: expected folders music/ and speech/ with recordings in them")
    return entries


def _musan_artists(folder: Path) -> dict[str, str]:
    """MUSAN lists a music file's name, genres, vocals and artist."""
    files = folder.glob("*/ANNOTATIONS")
    rows = [line.split() for file in files for line in file.read_text("latin-1").splitlines()]
    return {row[0]: row[3] for row in rows if len(row) > 3 and row[0].startswith("music-")}


def paired_timelines(reference: str, estimate: str) -> list[tuple[str, str]]:
    """Two files, or the files of two folders that are named alike but for their suffixes."""
    if os.path.isdir(reference) != os.path.isdir(estimate):
        raise UsageError(f"{reference} and {estimate} must be two files or two folders")
    if not os.path.isdir(reference):
        return [(reference, estimate)]
    sides = [_timelines_in(reference), _timelines_in(estimate)]
    if sides[0].keys() != sides[1].keys():  # `segment --out` keeps the recording's suffix
        sides = [_timelines_in(folder, AUDIO_NAME) for folder in (reference, estimate)]
    if not sides[0]:
        raise UsageError(f"there are no timelines in {reference}")
    for own, other, folder in zip(sides, sides[::-1], (estimate, reference), strict=True):
        if lone := sorted(own.keys() - other.keys()):
            raise UsageError(f"{own[lone[0]]} has no timeline of its name in {folder}")
    return [(path, sides[1][name]) for name, path in sides[0].items()]


def _timelines_in(folder: str, dropped: re.Pattern[str] | None = None) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in sorted(Path(folder).rglob("*")):
        relative = path.relative_to(folder)
        hidden = any(part.startswith(".") for part in relative.parts)
        if (
            path.suffix.lower() in TIMELINE_SUFFIXES
            and not hidden
            and path.stem.lower() not in NOTES
        ):
            name = str(relative.with_suffix(""))
            first = found.setdefault(dropped.sub("", name) if dropped else name, str(path))
            if first != str(path):
                raise UsageError(f"{first} and {path} may be timelines of one recording; move one")
    return found

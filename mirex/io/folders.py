"""Recordings in folders, and collections that their folder names label."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from features.audio.decoding import has_audio
from mirex.io import lists
from mirex.io.lists import Entry
from mirex.cli.messages import UsageError

# A file with such a name is meant as audio, so a failure to read it is reported.
AUDIO_NAME = re.compile(
    r"\.(aac|aif[cf]?|amr|ape|au|caf|flac|m4[ab]|mka|mp[23]|og[ag]|opus|snd|w64|wav|wma|wv)$", re.I
)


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


def read_collection(path: str, labels: Mapping[str, str] = lists.LABELS) -> list[Entry]:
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

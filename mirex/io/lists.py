"""File lists, as the contest writes them and as people save them (docs/input.md)."""

import csv
import io
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from mirex.cli.messages import UsageError

MAX_LINE = 16_384
MAX_LINES = 1_000_000
MAX_SEPARATORS = 32  # tried as the end of the path

# Each spelling of a label, and what it means.
LABELS = {"m": "music", "music": "music", "s": "speech", "speech": "speech"}
CONTEST_WORDS = {"music": "m", "speech": "s"}

# What a header may call the path, the label, the group and the source.
HEADINGS = (
    r"((audio|wav|clip|full|input|file)[ _-]?)*(file|name|path)s?|audio|wav|clip|recording|track",
    r"labels?|class(es)?|category|type|target",
    r"(artist|speaker|singer|performer|group)s?([ _-]?(id|name))?",
    r"source|(data)?set",
)
QUOTED = re.compile(r""""(?:[^"]|"")*"|'.*'|“.*”""")
FILE_NAME = re.compile(r"\.(wav|mp[34]|flac|ogg|opus|m4a|aiff?|au)\"?$", re.I)
BLANK = re.compile(r"""[\s,;"']*|sep=.\s*""")  # spreadsheets write both


class Header(NamedTuple):
    columns: list[int | None]  # in the order of HEADINGS
    separator: str


class Entry(NamedTuple):
    path: str
    label: str = ""  # a value of the labels that the list was read with
    spelling: str = ""
    group: str = ""  # the artist or speaker
    source: str = ""


def read_paths(list_path: str) -> list[str]:
    """The first column; any labels are ignored."""
    return [fields[0] for _, fields in rows(list_path, LABELS)]


def read_labelled(list_path: str, labels: Mapping[str, str] = LABELS) -> list[Entry]:
    entries = []
    seen: dict[str, tuple[int, str]] = {}
    for number, fields in rows(list_path, labels):
        path, spelling, group, source = [*fields, "", "", ""][:4]
        where = f"{list_path}, line {number}"
        if spelling.lower() not in labels:
            fault = f"unknown label {spelling!r}" if spelling else "no label"
            raise UsageError(f"{where}: {fault}; expected a path, a tab and {'/'.join(labels)}")
        label = labels[spelling.lower()]
        first, known = seen.setdefault(os.path.realpath(path), (number, label))
        if known != label:
            raise UsageError(f"{where}: {path} is {label} here, but {known} on line {first}")
        entries.append(Entry(path, label, spelling, group, source))
    return entries


def require_both_classes(labels: Sequence[str], where: str) -> None:
    for name in CONTEST_WORDS:
        if name not in labels:
            raise UsageError(f"{where}: there is no {name}, and training needs both classes")


def class_words(entries: Sequence[Entry]) -> dict[str, str]:
    """The list's own word for each class if it has just one, or else the contest's."""
    pairs = {(entry.label, entry.spelling) for entry in entries}
    return dict(sorted(pairs)) if len(pairs) == len(CONTEST_WORDS) else CONTEST_WORDS


def rows(list_path: str, labels: Mapping[str, str]) -> list[tuple[int, list[str]]]:
    """The line number and the fields of each row, less any header."""
    lines = [(number, line) for number, line in _lines(list_path) if not BLANK.fullmatch(line)]
    header = _header(lines[0][1]) if lines else None
    found = []
    for number, line in lines[bool(header) :]:
        if header and header.columns[:2] not in ([0, 1], [0, None]):
            fields = next(csv.reader([line], delimiter=header.separator, skipinitialspace=True))
        else:
            fields = _split(line, labels)
        if header:
            fields = [
                fields[i] if i is not None and i < len(fields) else "" for i in header.columns
            ]
        fields = [_unquote(field) for field in fields]
        if not fields[0]:
            raise UsageError(f"{list_path}, line {number}: the path is missing")
        found.append((number, fields))
    if not found:
        raise UsageError(f"{list_path}: the list names no files")
    return found


def _lines(list_path: str) -> list[tuple[int, str]]:
    try:
        with open(list_path, "rb") as raw:
            # Bytes that are not UTF-8 survive, because Linux file names may hold any.
            text = io.TextIOWrapper(raw, json.detect_encoding(raw.peek(4)), "surrogateescape")
            return list(_checked(text, list_path))
    except OSError as error:
        raise UsageError(f"cannot read the list {list_path}: {error.strerror}") from error
    except UnicodeError as error:
        raise UsageError(f"{list_path}, line 1: not text; a list of files is expected") from error


def _checked(text: io.TextIOWrapper, list_path: str) -> Iterator[tuple[int, str]]:
    for number in count(1):
        if not (line := text.readline(MAX_LINE + 1)):
            return
        if "\0" in line:
            raise UsageError(f"{list_path}, line {number}: not text; a list of files is expected")
        line = line.removesuffix("\n")
        if len(line) > MAX_LINE:
            raise UsageError(f"{list_path}, line {number}: longer than {MAX_LINE} characters")
        if number > MAX_LINES:
            raise UsageError(f"{list_path}: more than {MAX_LINES} lines; split the list")
        yield number, line.removeprefix("\ufeff")  # joined lists have a BOM in the middle


def _unquote(field: str) -> str:
    field = field.strip()
    if not QUOTED.fullmatch(field):
        return field
    return field[1:-1].replace('""', '"') if field[0] == '"' else field[1:-1]


def _header(line: str) -> Header | None:
    separator = next((mark for mark in "\t,;" if mark in line), "\t")
    cells = [_unquote(cell).lstrip("# ").lower() for cell in line.split(separator)]
    if os.path.isfile(line.strip()) or any(c in LABELS or FILE_NAME.search(c) for c in cells):
        return None
    path, label, *others = (
        next((i for i, cell in enumerate(cells) if re.fullmatch(heading, cell)), None)
        for heading in HEADINGS
    )
    if path is None and label != 1:
        return None
    if label is None and not path and 1 not in others:
        label = 1
    return Header([path or 0, label, *others], separator)


def _split(line: str, labels: Mapping[str, str]) -> list[str]:
    if "\t" not in line:
        return _split_without_tabs(line.strip(), labels)
    fields = line.split("\t")
    if not fields[0].strip() and _unquote(line).lower() not in labels:
        return _split(line.strip(), labels)  # indented
    while len(fields) > 2 and not fields[1].strip():
        del fields[1]  # columns lined up with several tabs
    return fields


def _split_without_tabs(line: str, labels: Mapping[str, str]) -> list[str]:
    """A comma may be a separator or part of the path. Try each, from the right."""
    if not re.search("[,; ]", line) or os.path.isfile(_unquote(line)):
        return [line]
    splits = []
    for mark in list(re.finditer("[,;]", line))[: -MAX_SEPARATORS - 1 : -1]:
        rest = csv.reader([line[mark.end() :]], delimiter=mark[0], skipinitialspace=True)
        splits.append([line[: mark.start()], *(next(rest) or [""])])
    if len(words := line.rsplit(None, 1)) == 2 and _unquote(words[1]).lower() in labels:
        splits.append(words)
    for fields in splits:
        if os.path.isfile(_unquote(fields[0])):
            return fields
    # The file is missing, so go by the label, or else by where a file name seems to end.
    for fields in splits:
        if _unquote(fields[1]).lower() in labels and not FILE_NAME.search(line):
            return fields
    named = (fields for fields in splits if FILE_NAME.search(_unquote(fields[0])))
    return [line] if FILE_NAME.search(line) else next(named, [line])

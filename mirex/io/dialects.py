"""Guessing how a list was saved: its title, header, separator and quotes (docs/input.md)."""

import csv
import os
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

from mirex.labels import SPELLINGS

MAX_SEPARATORS = 32  # tried as the end of the path
MAX_TITLE_LINES = 5

# What a header may call the path, the label, the artist and the source, the surest words first.
PREFIX = r"((audio|wav|clip|full|input|file|track|sound)[ _-]?)*"
HEADINGS = (
    (
        rf"{PREFIX}paths?",
        rf"{PREFIX}file[ _-]?(name)?s?",
        "audio|wav",
        rf"{PREFIX}names?|clip|recording|track",
    ),
    (r"labels?|class(es)?", "category|type|target"),
    (
        r".*(artist|speaker|singer|performer|composer|author|reader|narrator).*",
        r"(group|band)s?([ _-]?(id|name))?",
    ),
    (r"source|(data)?set",),
)
# The third column is the artist's under any heading but these.
NO_ARTIST = re.compile(
    r".*(duration|length|second|size|note|comment|remark|title|genre|split|fold|date|year|rate"
    r"|licen|start|end|score|prob|track|name|language).*|id|index|"
)
QUOTED = re.compile(r""""(?:[^"]|"")*"|'.*'|“.*”""")
FILE_NAME = re.compile(r"\.(wav|mp[34]|flac|ogg|opus|m4a|aiff?|au)\"?$", re.I)
BLANK = re.compile(r"""[\s,;"']*|sep=.\s*""")  # spreadsheets write both


class Header(NamedTuple):
    columns: list[int | None]  # in the order of HEADINGS
    separator: str


def rows(lines: list[tuple[int, str]], labels: Container[str]) -> Iterator[tuple[int, list[str]]]:
    """The line number and the fields of each row: path, label, artist and source."""
    lines = [(number, line) for number, line in lines if not BLANK.fullmatch(line)]
    header, first = _find_header([line for _, line in lines[: MAX_TITLE_LINES + 1]], labels)
    for number, line in lines[first:]:
        if header and header.columns[:2] not in ([0, 1], [0, None]):
            fields = _cells(line, header.separator)
        else:
            fields = _split(line, labels)
        if header:
            fields = [
                fields[i] if i is not None and i < len(fields) else "" for i in header.columns
            ]
        yield number, [_unquote(field) for field in fields]


def _is_file(path: str) -> bool:
    return os.path.isfile(path) or os.path.isfile(os.path.expanduser(path))


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True)) or [""]


def _unquote(field: str) -> str:
    field = field.strip()
    if not QUOTED.fullmatch(field):
        return field
    return field[1:-1].replace('""', '"') if field[0] == '"' else field[1:-1]


def _find_header(lines: list[str], labels: Container[str]) -> tuple[Header | None, int]:
    """The last header before the first line that names a file, and where the rows start."""
    found: tuple[Header | None, int] = None, 0
    for count, line in enumerate(lines, 1):
        separator = next((mark for mark in "\t,;" if mark in line), "\t")
        cells = [_unquote(cell).lstrip("# ").lower() for cell in _cells(line, separator)]
        path, *_ = map(_unquote, _split(line, labels))
        if _is_file(path) or any(map(FILE_NAME.search, [path, *cells])):
            break
        if header := _header(cells, separator):
            found = header, count
        elif found[0]:
            break
    return found


def _header(cells: list[str], separator: str) -> Header | None:
    if any(cell in SPELLINGS for cell in cells):
        return None
    path, label, artist, source = (
        next((i for word in words for i, c in enumerate(cells) if re.fullmatch(word, c)), None)
        for words in HEADINGS
    )
    if path is None and label != 1:
        return None
    if label is None and not path and 1 not in (artist, source):
        label = 1
    third = "".join(cells[2:3])
    if (
        artist is None
        and not path
        and label == 1
        and source != 2
        and not NO_ARTIST.fullmatch(third)
    ):
        artist = 2
    return Header([path or 0, label, artist, source], separator)


def _split(line: str, labels: Container[str]) -> list[str]:
    if "\t" not in line:
        return _split_without_tabs(line.strip(), labels)
    fields = line.split("\t")  # not by csv: a contest's path may start with a quote
    if not fields[0].strip() and _unquote(line).lower() not in labels:
        return _split(line.strip(), labels)  # indented
    while len(fields) > 2 and not fields[1].strip():
        del fields[1]  # columns lined up with several tabs
    return fields


def _split_without_tabs(line: str, labels: Container[str]) -> list[str]:
    """A comma may be a separator or part of the path. Try each, from the right."""
    if not re.search("[,; ]", line) or _is_file(_unquote(line)):
        return [line]
    marks = list(re.finditer("[,;]", line))[: -MAX_SEPARATORS - 1 : -1]
    splits = [[line[: mark.start()], *_cells(line[mark.end() :], mark[0])] for mark in marks]
    if len(words := line.rsplit(None, 1)) == 2 and _unquote(words[1]).lower() in labels:
        splits.append(words)
    for fields in splits:
        if _is_file(_unquote(fields[0])):
            return fields
    # The file is missing, so go by the label, or else by where a file name seems to end.
    for fields in splits:
        if _unquote(fields[1]).lower() in labels and not FILE_NAME.search(line):
            return fields
    named = (fields for fields in splits if FILE_NAME.search(_unquote(fields[0])))
    return [line] if FILE_NAME.search(line) else next(named, [line])

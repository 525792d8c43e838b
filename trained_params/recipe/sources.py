"""The table of public recordings, sources.tsv. docs/contributing.md explains its columns."""

import csv
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).with_name("sources.tsv")


class Row(NamedTuple):
    source: str
    label: str
    repository: str  # owner/name on GitHub, or debian/package
    commit: str  # or the package's version
    path: str  # a regular expression for the whole path
    group: str  # may refer to the expression's groups, as in \1
    join: str  # "chain": a group's short files in turn; "sum": stems with the same \1 at once
    offset: float  # seconds skipped in each file
    seconds: float  # the most that is taken from each file
    every: int  # one file in this many is taken
    credit: str
    licence: str


def read_table(path: Path) -> list[Row]:
    with open(path, encoding="utf-8", newline="") as file:
        lines = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    numbers = {"offset": float, "seconds": float, "every": int}
    return [
        Row(**{name: numbers.get(name, str)(cell) for name, cell in line.items()}) for line in lines
    ]

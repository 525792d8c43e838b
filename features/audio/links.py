"""The parts of a file that FFmpeg must open one by one."""

import os
import re
from collections.abc import Iterator
from itertools import pairwise

from features.audio.opening import Part

OGG_PAGE = re.compile(rb"OggS\0([\0-\7])")
FIRST_PAGE = b"\2"
SCAN_BYTES = 1 << 20


def links(descriptor: int) -> list[Part]:
    """Each link of a chained Ogg file, or else the whole file, less any ID3 tags before it.

    FFmpeg gives up where an Ogg link changes its format, and takes what follows a tag for MP3.
    """
    start, size = 0, os.fstat(descriptor).st_size
    while (head := os.pread(descriptor, 10, start)).startswith(b"ID3") and len(head) == 10:
        has_footer = head[5] & 0x10
        length = head[6] << 21 | head[7] << 14 | head[8] << 7 | head[9]
        start += length + (20 if has_footer else 10)
    starts = [start, *_later_links(descriptor, start, size)] if head[:4] == b"OggS" else [start]
    return [Part(descriptor, *span) for span in pairwise([*starts, size])]


def _later_links(descriptor: int, start: int, size: int) -> Iterator[int]:
    after_first_page = True  # a link with several streams starts with one for each
    for offset in range(start, size, SCAN_BYTES):
        for page in OGG_PAGE.finditer(os.pread(descriptor, SCAN_BYTES + 5, offset)):
            if page[1] == FIRST_PAGE and not after_first_page:
                yield offset + page.start()
            after_first_page = page[1] == FIRST_PAGE

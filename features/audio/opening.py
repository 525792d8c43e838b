"""Opening audio safely, and showing a library just one part of a file."""

import io
import os
import stat
from typing import BinaryIO

from features.errors import UnreadableAudioError


def file_status(path: str) -> os.stat_result:
    """Look before opening, because opening a device or a pipe can block or act."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise UnreadableAudioError(str(error.strerror).lower()) from error
    except ValueError as error:
        raise UnreadableAudioError("not a valid file name") from error
    if stat.S_ISDIR(status.st_mode):
        raise UnreadableAudioError("a folder" if os.access(path, os.R_OK) else "permission denied")
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableAudioError("not a regular file")
    if not status.st_size:
        raise UnreadableAudioError("the file is empty")
    return status


def open_audio(path: str) -> BinaryIO:
    file_status(path)
    try:
        return open(path, "rb", buffering=0)
    except OSError as error:
        raise UnreadableAudioError(str(error.strerror).lower()) from error


class Part(io.RawIOBase):
    """Some bytes of a file. It has no path, so FFmpeg has no URL to follow."""

    def __init__(self, descriptor: int, start: int, stop: int) -> None:
        self.descriptor, self.start, self.size = descriptor, start, stop - start
        self.position = 0
        self.name = "audio"

    def peek_at(self, position: int, count: int) -> bytes:
        count = max(0, min(count, self.size - position))
        return os.pread(self.descriptor, count, self.start + position) if count else b""

    def read(self, size: int = -1) -> bytes:
        data = self.peek_at(self.position, size if size >= 0 else self.size)
        self.position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

"""An open file to blocks of floats: libsndfile where it is whole and plain, else FFmpeg."""

import os
import re
from collections.abc import Generator, Iterable, Iterator
from typing import BinaryIO

import soundfile

from features.audio.blocks import BLOCK_VALUES, Block, Remarks, check_limits, to_floats
from features.errors import UnreadableAudioError

# libsndfile reads these ten times as fast as FFmpeg. It is not shown other files first, because
# it stops early in MP3 and chained Ogg, and its MP3 library writes to standard error.
PLAIN = (b"RIFF", b"RIFX", b"RF64", b"riff", b"FORM", b".snd", b"dns.", b"fLaC", b"caff")
TAG = re.compile(rb"\0?(ID3|TAG|APETAGEX|(?!RIFF)[A-Za-z_][\w ]{3}(...\0|\0...))", re.S)
MAX_STRAY_BYTES = 8192


def decode(file: BinaryIO, suffix: str, remarks: Remarks) -> Iterator[Block]:
    """Whatever a library raises becomes UnreadableAudioError. `suffix` is a last hint."""
    try:
        yield from _decode(file.fileno(), suffix, remarks)
    except UnreadableAudioError:
        raise
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise UnreadableAudioError(f"cannot be decoded ({cause})") from error


def _decode(descriptor: int, suffix: str, remarks: Remarks) -> Iterator[Block]:
    plain = os.pread(descriptor, 4, 0) in PLAIN
    frames_read, options = 0, {}
    if plain:
        frames_read, whole = yield from _by_libsndfile(descriptor, remarks)
        if whole and not (stray := _stray_bytes(descriptor)):
            return
        if whole and os.pread(descriptor, 4, 0) != b"RIFF":
            remarks.notes.append(f"{stray} bytes lie past the length in its header, unread")
            return
        if whole:
            remarks.notes.append("it is longer than its header says; using all of it")
            options["ignore_length"] = "1"
    from features.audio import ffmpeg  # slow to load, and most WAV files never need it

    try:
        yield from _skip(ffmpeg.decode(descriptor, suffix, options, remarks), frames_read)
    except ffmpeg.UnknownFormatError:
        if not plain:
            frames_read, _ = yield from _by_libsndfile(descriptor, remarks)
        if not frames_read:
            raise
        remarks.truncated |= plain


def _by_libsndfile(descriptor: int, remarks: Remarks) -> Generator[Block, None, tuple[int, bool]]:
    """Returns the frames that it gave, and whether they were all that the header states."""
    count = 0
    os.lseek(descriptor, 0, os.SEEK_SET)
    try:
        # libsndfile closes a descriptor that it fails on, so it gets its own.
        with soundfile.SoundFile(os.dup(descriptor)) as file:
            check_limits(file.channels, file.samplerate)
            if file.subtype.startswith("MPEG") or not file.frames:
                return 0, False
            remarks.truncated = _header_overstates(file.extra_info)
            # libsndfile's own conversion to floats is several times slower than NumPy's.
            dtype = "int16" if file.subtype == "PCM_16" else "float32"
            while len(values := file.read(BLOCK_VALUES // file.channels, dtype, True)):
                count += len(values)
                yield Block(to_floats(values), file.samplerate)
            return count, not file.seekable() or count >= file.frames
    except soundfile.LibsndfileError:
        return count, False


def _header_overstates(log: str) -> bool:
    """libsndfile reports a truncated file only in its log."""
    for match in re.finditer(r": (\d+) \(should be (\d+)\)", log):
        stated, actual = map(int, match.groups())
        # Programs that write to a pipe state about 2 or 4 GB for "unknown".
        if 1.05 * actual + 1024 < stated < 0x7E00_0000:
            return True
    return False


def _stray_bytes(descriptor: int) -> int:
    """What follows the audio just read, unless it is a tag: a recorder died, and left it."""
    end = os.lseek(descriptor, 0, os.SEEK_CUR)
    stray = os.fstat(descriptor).st_size - end
    if stray <= MAX_STRAY_BYTES or os.pread(descriptor, 4, 0) == b"fLaC":
        return 0
    return 0 if TAG.match(os.pread(descriptor, 16, end)) else stray


def _skip(blocks: Iterable[Block], frames: int) -> Iterator[Block]:
    for values, rate in blocks:
        if frames < len(values):
            yield Block(values[frames:], rate)
        frames = max(0, frames - len(values))

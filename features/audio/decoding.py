"""Audio files to blocks of floats, by soundfile or PyAV."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
import soundfile

if TYPE_CHECKING:
    import av

MAX_CHANNELS = 64
MIN_RATE, MAX_RATE = 1_000, 768_000
BLOCK_VALUES = 1 << 17

Block = tuple[np.ndarray, int]  # (frames, channels) floats, and their rate


class UnreadableAudioError(Exception):
    """The message is the cause, without the file's name."""


class DeclinedError(Exception):
    """soundfile cannot read this file well, so PyAV should."""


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
    """The libraries get a nameless file: no extension to trust, no URL to follow."""
    try:
        return open(os.open(path, os.O_RDONLY), "rb", buffering=0)
    except OSError as error:
        raise UnreadableAudioError(str(error.strerror).lower()) from error


def check_limits(channels: int, rate: float) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise UnreadableAudioError(f"{channels} channels; the limit is {MAX_CHANNELS}")
    if not MIN_RATE <= rate <= MAX_RATE:
        raise UnreadableAudioError(
            f"a sample rate of {rate} Hz; the limits are {MIN_RATE} and {MAX_RATE} Hz"
        )


class Decoder:
    """Reads one file, as often as asked. After a full read, `cut_short` is known."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.size = file_status(path).st_size
        self.cut_short = False

    def by_soundfile(self) -> Iterator[Block]:
        try:
            # libsndfile closes a descriptor that it fails on, so it gets its own.
            with open_audio(self.path) as raw, soundfile.SoundFile(os.dup(raw.fileno())) as file:
                check_limits(file.channels, file.samplerate)
                # libsndfile stops at a guessed length in MP3, and at a chain's first link in Ogg.
                if file.format in ("MP3", "OGG") or not file.frames:
                    raise DeclinedError
                self.cut_short = self._header_overstates(file.extra_info)
                # libsndfile's own conversion to floats is several times slower than NumPy's.
                dtype = "int16" if file.subtype == "PCM_16" else "float32"
                while len(block := file.read(BLOCK_VALUES // file.channels, dtype, True)):
                    yield to_floats(block), file.samplerate
                if file.seekable() and file.tell() < file.frames:
                    raise DeclinedError
        except soundfile.LibsndfileError as error:
            raise DeclinedError from error

    @staticmethod
    def _header_overstates(log: str) -> bool:
        """libsndfile reports a truncated file only in its log."""
        for match in re.finditer(r": (\d+) \(should be (\d+)\)", log):
            stated, actual = map(int, match.groups())
            # Programs that write to a pipe state about 2 or 4 GB for "unknown".
            if 1.05 * actual + 1024 < stated < 0x7E00_0000:
                return True
        return False

    def by_av(self) -> Iterator[Block]:
        import av  # slow to load, and WAV never needs it

        # With no protocol allowed, a playlist cannot pull in another file.
        options = {"protocol_whitelist": "none"}
        try:
            with (
                open_audio(self.path) as raw,
                av.open(raw, "r", options=options, metadata_errors="ignore") as container,
            ):
                stream = container.streams.best("audio")
                if not isinstance(stream, av.AudioStream) or not stream.codec_context:
                    raise UnreadableAudioError("it has no sound track that can be decoded")
                stream.codec_context.thread_count = 1
                stated = (container.duration or 0) / av.time_base
                if stream.duration and stream.time_base:
                    stated = float(stream.duration * stream.time_base)
                elif len(container.streams) > 1:
                    stated = 0  # the picture may outlast the sound
                # With no length in the header, FFmpeg guesses one from the size.
                guessed = abs(stated * (stream.bit_rate or 0) / 8 - self.size) < 0.05 * self.size
                seconds = 0.0
                for block, rate in _joined(_frames(container, stream)):
                    seconds += len(block) / rate
                    yield block, rate
                self.cut_short = not guessed and seconds < 0.95 * stated - 0.25
        except (av.FFmpegError, OSError) as error:
            raise UnreadableAudioError(f"cannot be decoded ({error.strerror})") from error


def has_audio(path: str) -> bool:
    with suppress(UnreadableAudioError):
        decoder = Decoder(path)
        with suppress(DeclinedError):
            return next(decoder.by_soundfile(), None) is not None
        return next(decoder.by_av(), None) is not None
    return False


def to_floats(values: np.ndarray) -> np.ndarray:
    """PCM of any type to float32 with full scale at 1. An offset stays."""
    with np.errstate(over="ignore"):
        floats = values.astype(np.float32, copy=False)
    if values.dtype.kind in "iu":
        floats *= np.float32(2.0 ** (1 - 8 * values.itemsize))
    return floats


def _frames(container: "av.container.InputContainer", stream: "av.AudioStream") -> Iterator[Any]:
    """Every frame that decodes: like a player, skip damaged packets and stop at a torn end."""
    import av

    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()


def _joined(frames: Iterator[Any]) -> Iterator[Block]:
    """Join PyAV's small frames into blocks. A stream may change format on the way."""
    import av

    for (_, channels, rate), run in groupby(
        frames, lambda frame: (frame.format.name, frame.layout.nb_channels, frame.rate)
    ):
        check_limits(channels, rate)
        queue = av.AudioFifo()
        for frame in chain(run, [None]):
            if frame is not None:
                frame.pts = None
                queue.write(frame)
            if (frame is None or queue.samples * channels >= BLOCK_VALUES) and (
                joined := queue.read()
            ):
                values = joined.to_ndarray()
                block = values.T if joined.format.is_planar else values.reshape(-1, channels)
                yield to_floats(block), rate

"""Decoding by FFmpeg, through PyAV, with silence wherever a player would have none to play."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import av
import numpy as np

from features.audio.blocks import BLOCK_VALUES, Block, Remarks, check_limits, to_floats
from features.audio.clock import Clock
from features.audio.links import links
from features.audio.opening import Part
from features.audio.silence import DITHER_POWER
from features.errors import UnreadableAudioError
from features.settings import RATE

# The duration of other formats is a guess, or is read from the end of the file.
STATES_DURATION = re.compile(r"mov|matroska|mp3|flac|wav|w64|aiff|au$|caf|asf|avi|flv|wv|ape")
# These have no timestamps, so FFmpeg counts frames, and misses those that are destroyed.
BARE_STREAMS = ("mp3", "aac", "ac3", "eac3")
MAX_FRAME_BYTES = 4096
TAG = re.compile(rb"ID3[\2-\4]\0|APETAGEX")


class UnknownFormatError(UnreadableAudioError):
    """FFmpeg finds no sound track in the file."""


def decode(
    descriptor: int, suffix: str, options: dict[str, str], remarks: Remarks
) -> Iterator[Block]:
    clock = Clock()
    parts = links(descriptor)
    for part in parts:
        try:
            yield from _decode_link(part, suffix, options, clock, remarks)
        except UnknownFormatError:
            if part is parts[-1] and not clock.now:
                raise
            remarks.notes.append(f"a part of it at {clock.now:.1f} s cannot be decoded")
    remarks.notes += clock.notes()


def _decode_link(
    part: Part, suffix: str, options: dict[str, str], clock: Clock, remarks: Remarks
) -> Iterator[Block]:
    container, tracks = _open(part, suffix, options)
    track = tracks[0]
    if len(tracks) > 1:
        container.close()
        track = next((n for n in tracks if _sounds(part, suffix, options, n)), track)
        container, _ = _open(part, suffix, options)
    with container:
        stream = container.streams.audio[track]
        if track != tracks[0]:
            remarks.notes.append(f"using sound track {track + 1}, as {tracks[0] + 1} is silent")
        origin = (container.start_time or 0) / av.time_base
        clock.restart(origin)
        packets = _Packets(container, stream, part)
        yield from _blocks(packets, clock)
        reached = max(packets.last_stamp, packets.last_stamp - origin)
        remarks.truncated |= reached < 0.95 * _stated_seconds(container, stream, packets) - 0.25


def _open(part: Part, suffix: str, options: dict[str, str]) -> tuple[Any, list[int]]:
    """The container, and its sound tracks with the default one first.

    The extension counts only if the content says nothing, as in a stream joined midway.
    """
    cause = "it has no sound track that can be decoded"
    for part.name in ["audio", f"audio{suffix}"][: 1 + suffix[1:].isalnum()]:
        part.seek(0)
        try:
            # With no protocol allowed, a playlist cannot pull in another file.
            container = av.open(
                part,
                "r",
                options={"protocol_whitelist": "none", **options},
                metadata_errors="ignore",
            )
        except av.FFmpegError as error:
            cause = f"cannot be decoded ({error.strerror})"
            if part.peek_at(4, 4) == b"ftyp":
                cause = "cannot be decoded: an MP4 file whose index is missing or damaged"
            continue
        streams, best = container.streams.audio, container.streams.best("audio")
        tracks = [n for n, s in enumerate(streams) if s.codec_context and s.codec_context.channels]
        if tracks:
            return container, sorted(tracks, key=lambda n: streams[n] is not best)
        container.close()
    raise UnknownFormatError(cause)


def _sounds(part: Part, suffix: str, options: dict[str, str], track: int) -> bool:
    container, _ = _open(part, suffix, options)
    with container:
        blocks = _blocks(_Packets(container, container.streams.audio[track], part), Clock())
        return any(block.values.var(axis=0).max() > DITHER_POWER for block in blocks)


def _stated_seconds(container: Any, stream: Any, packets: "_Packets") -> float:
    """The length that the header promises, or 0."""
    if not STATES_DURATION.match(container.format.name):
        return 0
    if stream.duration and stream.time_base:
        seconds = float(stream.duration * stream.time_base)
    elif len(container.streams) == 1:
        seconds = (container.duration or 0) / av.time_base
    else:
        return 0  # the picture may outlast the sound
    # With no length in the header, FFmpeg guesses one from the size.
    size = packets.part.size - packets.first_byte
    guessed = abs(seconds * (stream.bit_rate or 0) / 8 - size) < 0.05 * size
    return 0 if guessed else seconds


class _Packets:
    """Every frame that decodes, with its timestamp. Like a player, it skips what is damaged."""

    def __init__(self, container: Any, stream: Any, part: Part) -> None:
        self.container, self.stream, self.part = container, stream, part
        self.first_byte = 0
        self.last_stamp = 0.0  # where the last packet ends, even one that held no sound

    def __iter__(self) -> Iterator[tuple[float, Any]]:
        self.stream.codec_context.thread_count = 1
        tick = float(self.stream.time_base)
        bare = self.container.format.name in BARE_STREAMS
        good_bytes, good_seconds, lost_seconds = 0, 0.0, 0.0
        good_until, failed_seconds = None, 0.0
        for packet in self._demux():
            try:
                frames = packet.decode()
            except av.FFmpegError:
                frames = []
                failed_seconds += (packet.duration or 0) * tick
                if packet.pts is not None:
                    self.last_stamp = packet.pts * tick + lost_seconds
            position = packet.pos
            if bare and frames and position is not None:
                if good_until is None:
                    self.first_byte = position
                elif position > good_until and not self._tag_at(good_until, position):
                    seconds = (position - good_until) * good_seconds / good_bytes
                    lost_seconds += max(0, seconds - failed_seconds)
                size = packet.size if packet.size <= MAX_FRAME_BYTES else 1
                good_until, failed_seconds = position + size, 0.0
                good_bytes += size
                good_seconds += (packet.duration or 0) * tick
            for frame in frames:
                stamp = self.last_stamp if frame.pts is None else frame.pts * tick + lost_seconds
                self.last_stamp = stamp + frame.samples / (frame.rate or 1)
                yield stamp, frame

    def _demux(self) -> Iterator[Any]:
        with suppress(av.InvalidDataError, av.EOFError):  # a torn end
            yield from self.container.demux(self.stream)

    def _tag_at(self, start: int, stop: int) -> bool:
        """Joined files have tags in the middle, which take no time."""
        return bool(TAG.search(self.part.peek_at(start, min(stop - start, 2 * MAX_FRAME_BYTES))))


def _blocks(packets: _Packets, clock: Clock) -> Iterator[Block]:
    """Join PyAV's small frames into blocks. A stream may change its format on the way."""
    queue, form = av.AudioFifo(), None
    for stamp, frame in packets:
        channels, rate = frame.layout.nb_channels, frame.rate
        changed = form != (form := (frame.format.name, channels, rate))
        if changed:
            check_limits(channels, rate)
        if (gap := clock.wait_for(stamp, frame.samples / rate)) is None:
            continue
        if gap or changed or queue.samples * channels >= BLOCK_VALUES:
            yield from _drain(queue)
            yield from _silence(gap)
            if changed:
                queue = av.AudioFifo()
        frame.pts = None
        queue.write(frame)
    yield from _drain(queue)
    if form:
        yield from _silence(clock.wait_for(packets.last_stamp, 0) or 0)


def _drain(queue: Any) -> Iterator[Block]:
    if frame := queue.read():
        kind = frame.format.name.removesuffix("p")
        dtype = {"u8": "u1", "s16": "i2", "s32": "i4", "s64": "i8", "flt": "f4", "dbl": "f8"}[kind]
        count = frame.samples * (1 if frame.format.is_planar else frame.layout.nb_channels)
        # PyAV's own to_ndarray knows no 64-bit integers.
        values = np.array([np.frombuffer(plane, dtype, count) for plane in frame.planes])
        values = values.T if frame.format.is_planar else values.reshape(frame.samples, -1)
        yield Block(to_floats(values), frame.rate)


def _silence(seconds: float) -> Iterator[Block]:
    """At the features' rate, so that it needs no resampling."""
    for left in range(round(seconds * RATE), 0, -BLOCK_VALUES):
        yield Block(np.zeros((min(left, BLOCK_VALUES), 1), np.float32), RATE)

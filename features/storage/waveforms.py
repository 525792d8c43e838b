"""The waveform store of `pretrain`: one HDF5 file of 16-bit mono per recording."""

import os
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from features.audio.decoding import UnreadableAudioError
from features.storage.files import DamagedFileError, read_hdf5, write_hdf5
from features.audio.recording import Recording
from features.settings import RATE, SAMPLE_LENGTH
from features.audio.silence import TICK, TICKS_PER_SECOND, runs
from features.storage.grams import digest, identity

KIND = "waveform"


class Waveform(NamedTuple):
    file: str
    offset: int
    length: int
    checksum: int

    def read(self, start: int, count: int) -> np.ndarray:
        count = min(count, self.length - start)
        with open(self.file, "rb", buffering=0) as file:
            data = os.pread(file.fileno(), 2 * count, self.offset + 2 * start)
        return np.frombuffer(data, "<i2").astype(np.float32) / 32768


def stored_waveform(folder: Path, path: str) -> Waveform:
    """Decode a recording, unless that is done. Long silences are cut to a second."""
    source = identity(path)
    file = folder / f"{digest(source[0])}.h5"
    settings = {"rate": RATE, "source": source}
    try:
        with read_hdf5(file, KIND, settings) as stored:
            signal, checksum = stored["signal"], 0
            for start in range(0, len(signal), SAMPLE_LENGTH):
                checksum = zlib.crc32(signal[start : start + SAMPLE_LENGTH], checksum)
            if checksum == stored.attrs["checksum"]:
                return Waveform(str(file), signal.id.get_offset(), len(signal), checksum)
    except DamagedFileError:
        pass
    recording = Recording.from_file(path)
    near_sound = np.convolve(recording.sounding, np.ones(TICKS_PER_SECOND + 1)) > 0
    half = TICKS_PER_SECOND // 2
    spans = [
        (i, min(i + SAMPLE_LENGTH, stop, recording.length))
        for start, stop in runs(near_sound[half:-half]) * TICK
        for i in range(start, stop, SAMPLE_LENGTH)
    ]
    if not spans:
        raise UnreadableAudioError("it is silent")
    scale = 32767 / max(np.abs(part).max() for part in recording.excerpts(spans))
    with write_hdf5(file, KIND, settings, durable=False) as stored:
        signal = stored.create_dataset("signal", (sum(b - a for a, b in spans),), "<i2")
        at = checksum = 0
        for part in recording.excerpts(spans):
            pcm = np.round(part * scale).astype("<i2")
            signal[at : at + len(pcm)] = pcm
            at, checksum = at + len(pcm), zlib.crc32(pcm.data, checksum)
        stored.attrs["checksum"] = checksum
        return Waveform(str(file), signal.id.get_offset(), at, checksum)

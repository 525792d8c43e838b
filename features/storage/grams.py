"""The feature store: one HDF5 file of uncompressed CQT-grams per recording."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from features.audio.decoding import file_status, open_audio
from features.storage.files import DamagedFileError, read_hdf5, write_hdf5
from features.audio.recording import Recording
from features.samples import partition, sample_grams
from features.settings import BINS, CQT_SETTINGS, FRAMES

KIND = "features"


def identity(path: str) -> list[object]:
    """What must stay the same for stored work on a recording to stay valid."""
    status = file_status(path)
    # Copies can keep the time, and clips share one size, so some of the middle counts too.
    with open_audio(path) as file:
        middle = zlib.crc32(os.pread(file.fileno(), 1 << 14, status.st_size // 2))
    return [os.path.realpath(path), status.st_size, status.st_mtime_ns, middle]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Features:
    """Where one recording's CQT-grams are. It is small, so training can hold thousands."""

    file: Path
    starts: np.ndarray  # of each sample, at the features' rate
    checksums: np.ndarray
    offset: int
    cut_short: bool

    def __len__(self) -> int:
        return len(self.starts)

    def gram(self, index: int) -> np.ndarray:
        """The data set is contiguous, so one read fetches a sample without opening HDF5."""
        gram = np.zeros((FRAMES, BINS), "<f4")
        try:
            with open(self.file, "rb", buffering=0) as file:
                os.preadv(file.fileno(), [gram.data], self.offset + index * gram.nbytes)
        except OSError as error:
            raise DamagedFileError(f"cannot read {self.file}: {error.strerror}") from error
        if zlib.crc32(gram.data) != self.checksums[index]:
            raise DamagedFileError(f"{self.file} is damaged; run the command again")
        return gram

    def grams(self) -> Iterator[np.ndarray]:
        return map(self.gram, range(len(self)))


class FeatureStore:
    def __init__(self, folder: Path, extractor: str) -> None:
        self.folder = folder
        self.extractor = extractor

    def features(self, path: str) -> Features:
        """The stored features of a recording, extracted first unless current and whole."""
        source = identity(path)
        # Named by path alone, so that new features replace outdated ones.
        file = self.folder / f"{digest([source[0], self.extractor])}.h5"
        settings = {**CQT_SETTINGS, "extractor": self.extractor, "source": source}
        try:
            return self._load(file, settings)
        except DamagedFileError:
            return self._extract(path, file, settings)

    @staticmethod
    def _load(file: Path, settings: dict[str, object]) -> Features:
        with read_hdf5(file, KIND, settings) as stored:
            index = stored["samples"][()]
            if zlib.crc32(index.data) != stored.attrs["checksum"]:
                raise DamagedFileError(f"{file} is damaged")
            offset = stored["cqt"].id.get_offset()
            features = Features(file, index[0], index[1], offset, bool(stored.attrs["cut_short"]))
        for _ in features.grams():
            pass  # reading checks them
        return features

    def _extract(self, path: str, file: Path, settings: dict[str, object]) -> Features:
        recording = Recording.from_file(path)
        spans = partition(recording)
        index = np.zeros((2, len(spans)), "<i8")
        # The checksums catch what a power cut loses, so there is no need to wait for the disk.
        with write_hdf5(file, KIND, settings, durable=False) as stored:
            grams = stored.create_dataset("cqt", (len(spans), FRAMES, BINS), "<f4")
            for i, gram in enumerate(sample_grams(recording, spans, self.extractor)):
                grams[i] = gram
                index[:, i] = spans[i][0], zlib.crc32(gram.data)
            stored["samples"] = index
            stored.attrs["checksum"] = zlib.crc32(index.data)
            stored.attrs["cut_short"] = recording.cut_short
            offset = grams.id.get_offset()
        return Features(file, index[0], index[1], offset, recording.cut_short)

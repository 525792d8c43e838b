"""The network's parameters, and their file."""

import io
import json
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from features.errors import DamagedFileError
from features.settings import CQT_SETTINGS
from features.storage.files import get_json, new_hdf5, read_hdf5, set_json
from network import version_1
from network.layout import Layout

KIND = "parameters"


@dataclass(frozen=True, eq=False)
class Parameters:
    arrays: list[np.ndarray]  # weights and biases in turn, from the input up
    layout: Layout
    c: float  # of the compression that they were trained with
    settings: Mapping[str, Any] = field(default_factory=dict)  # of that training

    @classmethod
    def random(cls, layout: Layout, c: float, seed: int) -> "Parameters":
        """For inputs that are normalised, as they are in training."""
        rng = np.random.default_rng(seed)
        arrays = []
        for shape in layout.shapes:
            weights = rng.normal(0, np.prod(shape[:-1]) ** -0.5, shape)
            arrays += [weights.astype(np.float32), np.zeros(shape[-1], np.float32)]
        arrays[-2] *= 0.1  # it starts undecided
        return cls(arrays, layout, c)

    @property
    def hears_noise(self) -> bool:
        """Parameters of format version 1 take every sound for music or speech."""
        return self.layout.padded

    @property
    def checksum(self) -> int:
        return _checksum(self.arrays)


def _checksum(arrays: list[np.ndarray]) -> int:
    return zlib.crc32(b"".join(array.astype("<f4").tobytes() for array in arrays))


def to_bytes(parameters: Parameters, notes: Mapping[str, Any]) -> bytes:
    """The file's content. `notes` is anything JSON can hold about their making."""
    content = io.BytesIO()
    with new_hdf5(content, KIND, {**CQT_SETTINGS, "C": parameters.c}) as file:
        for i, array in enumerate(parameters.arrays):
            file[f"layer{i // 2 + 1}/{('weights', 'biases')[i % 2]}"] = array
        file.attrs["checksum"] = parameters.checksum
        set_json(file, "layout", asdict(parameters.layout))
        # A data set, since attributes are limited in size.
        text = json.dumps({**notes, "settings": parameters.settings}).encode()
        data = np.frombuffer(text, np.uint8)
        file.create_dataset("notes", data=data, compression="gzip", fletcher32=True)
    return content.getvalue()


def load(path: Path) -> tuple[Parameters, dict[str, Any]]:
    with read_hdf5(path, KIND, CQT_SETTINGS) as file:
        layers = sorted(name for name in file if name.startswith("layer"))
        arrays = [file[layer][name][()] for layer in layers for name in ("weights", "biases")]
        if _checksum(arrays) != file.attrs["checksum"]:
            raise DamagedFileError(f"cannot read {path}: damaged (wrong checksum)")
        if file.attrs["format_version"] == 1:
            arrays, layout = version_1.migrate(arrays, _tuples(get_json(file, "pools")))
        else:
            layout = layout_of(get_json(file, "layout"))
        notes = json.loads(file["notes"][()].tobytes())
        c = get_json(file, "settings")["C"]
        return Parameters(arrays, layout, c, notes.pop("settings", {})), notes


def layout_of(sizes: Mapping[str, Any]) -> Layout:
    """From JSON or TOML, which have lists for tuples."""
    return Layout(**{name: _tuples(value) for name, value in sizes.items()})


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value

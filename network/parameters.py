"""The network's sizes, its parameters, and their file."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from features.storage.files import DamagedFileError, get_json, read_hdf5, set_json, write_hdf5

KIND = "parameters"
CLASSES = ("music", "speech")

# Filters, filter size and pool size. Sizes are (frames, bins).
CONVOLUTIONS = ((16, (5, 5), (2, 3)), (32, (5, 3), (3, 2)), (48, (5, 3), (5, 4)))
FULLY_CONNECTED = (96, 32)


@dataclass(frozen=True)
class Parameters:
    """Weights and biases in turn, from the input up. Their shapes give the layer sizes."""

    arrays: list[np.ndarray]
    pools: tuple[tuple[int, int], ...]

    @classmethod
    def random(cls, bins: int, seed: int) -> "Parameters":
        shapes: list[tuple[int, ...]] = []
        width = 1
        for filters, size, pool in CONVOLUTIONS:
            shapes.append((*size, width, filters))
            width, bins = filters, (bins - size[1] + 1) // pool[1]
        width *= bins
        for units in (*FULLY_CONNECTED, len(CLASSES)):
            shapes.append((width, units))
            width = units
        rng = np.random.default_rng(seed)
        arrays = []
        for shape in shapes:
            weights = rng.normal(0, np.sqrt(2 / np.prod(shape[:-1])), shape)
            # Every layer's input is positive, so weights that sum to zero start it centred.
            weights -= weights.mean(axis=tuple(range(len(shape) - 1)))
            arrays += [weights.astype(np.float32), np.zeros(shape[-1], np.float32)]
        return cls(arrays, tuple(pool for _, _, pool in CONVOLUTIONS))


def _checksum(arrays: list[np.ndarray]) -> int:
    return zlib.crc32(b"".join(array.astype("<f4").tobytes() for array in arrays))


def save(
    path: Path, parameters: Parameters, settings: Mapping[str, object], notes: Mapping[str, Any]
) -> None:
    """`notes` is anything JSON can hold about how the parameters were made."""
    with write_hdf5(path, KIND, settings) as file:
        for i, array in enumerate(parameters.arrays):
            file[f"layer{i // 2 + 1}/{('weights', 'biases')[i % 2]}"] = array
        file.attrs["checksum"] = _checksum(parameters.arrays)
        set_json(file, "pools", parameters.pools)
        # A data set, since attributes are limited in size.
        text = np.frombuffer(json.dumps(notes).encode(), np.uint8)
        file.create_dataset("notes", data=text, compression="gzip", fletcher32=True)


def load(path: Path, settings: Mapping[str, object]) -> tuple[Parameters, dict[str, Any]]:
    with read_hdf5(path, KIND, settings) as file:
        layers = sorted(name for name in file if name.startswith("layer"))
        arrays = [file[layer][name][()] for layer in layers for name in ("weights", "biases")]
        if _checksum(arrays) != file.attrs["checksum"]:
            raise DamagedFileError(f"cannot read {path}: damaged (wrong checksum)")
        pools = tuple((frames, bins) for frames, bins in get_json(file, "pools"))
        return Parameters(arrays, pools), json.loads(file["notes"][()].tobytes())

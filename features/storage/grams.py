"""The cache of the contest's commands: each sample's uncompressed CQT-gram."""

from functools import partial
from pathlib import Path

from features.cqt.extractors import Extractor
from features.samples import Partition, sample_grams
from features.settings import BINS, CQT_SETTINGS, FRAMES
from features.storage.cache import Cache, Content


def gram_cache(folder: Path, partition: Partition, extractor: Extractor) -> Cache:
    settings = {**CQT_SETTINGS, "extractor": extractor.name, "samples": partition.rules}
    parts = partial(sample_grams, partition=partition, extractor=extractor)
    return Cache(folder, Content("features", "cqt", (FRAMES, BINS), "<f4", settings, parts))

"""From an audio file to the compressed CQT-grams of its 5 s samples."""

from features.cqt.extractors import cqt_gram

__all__ = ["cqt_gram"]

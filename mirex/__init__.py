"""The MIREX commands. From Python, start with `mirex.Classifier`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from features.audio.decoding import UnreadableAudioError
    from mirex.classifier import Classifier, Result
    from mirex.detection.segments import Segment

__version__ = "0.1.0"
__all__ = ["Classifier", "Result", "Segment", "UnreadableAudioError"]


def __getattr__(name: str) -> Any:
    # On demand, so that --help does not wait for NumPy.
    if name not in __all__:
        raise AttributeError(f"module 'mirex' has no attribute {name!r}")
    from mirex import classifier

    return getattr(classifier, name)

"""The two ways to compute a CQT-gram, behind one function."""

import threading
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np

from features.cqt import transform as cqt
from features.settings import BINS_PER_OCTAVE, HOP, MIN_FREQUENCY, OCTAVES, RATE

FEATURE_PLAN = (
    f"cqt: CQT CQTAlign=c CQTBinsPerOctave={BINS_PER_OCTAVE} CQTMinFreq={MIN_FREQUENCY} "
    f"CQTNbOctaves={OCTAVES} stepSize={HOP}"
)

_yaafe_lock = threading.Lock()  # YAAFE's engines share one unguarded memory pool


class ExtractorError(Exception):
    """The extractor asked for cannot run here."""


@cache
def _yaafe_engine() -> Any:
    try:
        import yaafelib

        plan = yaafelib.FeaturePlan(sample_rate=RATE)
    except (ImportError, OSError) as error:
        raise ExtractorError(
            f"yaafelib does not load ({error}); install it or use --extractor numpy"
        ) from error
    engine = yaafelib.Engine()
    if not (plan.addFeature(FEATURE_PLAN) and engine.load(plan.getDataFlow())):
        raise ExtractorError("this yaafelib has no CQT; use YAAFE 0.70 or --extractor numpy")
    return engine


@cache
def choose_extractor(extractor: str = "auto") -> str:
    """Resolve `auto` to `yaafe` where yaafelib is installed, else to `numpy`."""
    if extractor == "auto":
        extractor = "yaafe" if find_spec("yaafelib") else "numpy"
    if extractor == "yaafe":
        with _yaafe_lock:
            _yaafe_engine()
    elif extractor != "numpy":
        raise ExtractorError(f"no extractor is called {extractor!r}; use auto, yaafe or numpy")
    return extractor


def cqt_gram(signal: np.ndarray, extractor: str = "auto") -> np.ndarray:
    """Uncompressed magnitudes, (frames, 144), of mono floats at 22,050 Hz."""
    signal = np.asarray(signal)
    if signal.ndim != 1 or not signal.size:
        raise ValueError(f"expected a mono signal, got an array of shape {signal.shape}")
    if choose_extractor(extractor) == "numpy":
        return cqt.transform(signal)
    with _yaafe_lock:
        outputs = _yaafe_engine().processAudio(np.ascontiguousarray(signal[None], np.float64))
    return np.asarray(outputs["cqt"], np.float32)

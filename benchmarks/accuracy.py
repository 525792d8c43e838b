"""Print the accuracy tables of the model card, through `label`.

The degraded copies are made by SoX and SciPy, not by the transformations that training uses.
"""

import argparse
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean

import numpy as np
import soundfile
from scipy.signal import fftconvolve

from benchmarks.corpus import Labelled, answers, labelled, signal_of
from features.settings import RATE

SETS = (
    *("gtzan", "genres", "songs", "a-cappella", "short", "wild-speech"),
    *("field", "vocals", "same-voice", "rap", "world-speech", "podcasts"),
)
RAW = ["-t", "f32", "-r", str(RATE), "-c", "1", "-"]


def sox(signal: np.ndarray, *effects: str) -> np.ndarray:
    data = (0.25 * signal / np.abs(signal).max()).astype("<f4").tobytes()
    done = subprocess.run(
        ["sox", "-R", *RAW, *RAW, *effects], input=data, capture_output=True, check=True
    )
    return np.frombuffer(done.stdout, "<f4")


def below(signal: np.ndarray, other: np.ndarray, decibels: float) -> np.ndarray:
    other = np.resize(other, len(signal))
    return 0.3 * (signal + other * signal.std() / other.std() / 10 ** (decibels / 20))


def pink(length: int, rng: np.random.Generator) -> np.ndarray:
    spectrum = np.fft.rfft(rng.standard_normal(length))
    frequencies = np.fft.rfftfreq(length, 1 / RATE)
    return np.fft.irfft(spectrum * (frequencies > 20) / np.sqrt(frequencies + 1e-9), length)


def hall(signal: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Reverberates with no direct sound, as at the back of a hall."""
    length = int(1.2 * RATE)
    wet = fftconvolve(signal, rng.standard_normal(length) * np.logspace(0, -3, length))
    return 0.5 * wet[: len(signal)] / np.abs(wet).max()


DEGRADATIONS: dict[str, Callable[[np.ndarray, np.random.Generator], np.ndarray]] = {
    "telephone band": lambda x, _: sox(x, "sinc", "300-3400"),
    "pink noise at 5 dB": lambda x, rng: below(x, pink(len(x), rng), 5),
    "hall, RT60 1.2 s": hall,
    "40 dB quieter": lambda x, _: x / 100,
    "tempo 0.8": lambda x, _: sox(x, "tempo", "0.8"),
    "tempo 1.25": lambda x, _: sox(x, "tempo", "1.25"),
}


def degraded_sets(gtzan: list[Labelled], work: Path) -> dict[str, list[Labelled]]:
    sets = {}
    for number, (name, degrade) in enumerate(DEGRADATIONS.items()):
        files = [(work / f"{number}-{i}.wav", label) for i, (_, label) in enumerate(gtzan)]
        for i, (path, _) in enumerate(files):
            if not path.exists():
                signal = degrade(signal_of(gtzan[i][0]), np.random.default_rng(i))
                soundfile.write(path, signal, RATE)
        sets[f"gtzan, {name}"] = files
    music, speech = ([path for path, label in gtzan if label == n] for n in ("music", "speech"))
    for decibels in (10, 3):
        files = [(work / f"over-{decibels}-{i}.wav", "speech") for i in range(len(speech))]
        for (path, _), talk, bed in zip(files, speech, music, strict=True):
            if not path.exists():
                soundfile.write(path, below(signal_of(talk), signal_of(bed), decibels), RATE)
        sets[f"gtzan speech over music {decibels} dB quieter"] = files
    return sets


def mean_error(corpus: Path, said: dict[Path, tuple[str, str]]) -> float:
    sets = (labelled(corpus, name) for name in SETS)
    return fmean(fmean(said[path][1] != label for path, label in files) for files in sets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--params", type=Path, help="instead of the shipped parameters")
    parser.add_argument("--work", type=Path, help="keep the degraded audio here")
    parser.add_argument("--plain", action="store_true", help="leave out the degraded sets")
    args = parser.parse_args()
    sets = {name: labelled(args.corpus, name) for name in SETS}
    plain, noises = [file for name in SETS for file in sets[name]], labelled(args.corpus, "noise")
    with tempfile.TemporaryDirectory() as temporary:
        work = (args.work or Path(temporary)).absolute()
        work.mkdir(exist_ok=True)
        sets |= {} if args.plain else degraded_sets(sets["gtzan"], work)
        said = answers([file for files in [*sets.values(), noises] for file in files], args.params)
    right = {name: sum(said[path][1] == label for path, label in sets[name]) for name in sets}
    print("| Set | Files | Right |\n|---|---|---|")
    for name, files in sets.items():
        print(f"| {name} | {len(files)} | {right[name]} |")
    print(f"mean error of the twelve: {mean_error(args.corpus, said):.2%}")
    for name, files in (("noise", noises), ("music or speech", plain)):
        count = sum(said[path][0] in ("noise", "silence") for path, _ in files)
        print(f"{name} that is called noise or silence: {count} of {len(files)}")


if __name__ == "__main__":
    main()

"""The excerpts that fine-tuning rehearses on. They are shipped, so they come only from Debian's
Creative Commons packages and from our own synthesis."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile

from features.settings import SAMPLE_SECONDS
from trained_params.recipe import beats, synthetic
from trained_params.recipe.clips import RATE, Clip, at_level, read

SOURCES = {"prompts", "tunes", "machines"}
GROUPS = {
    *("asterisk-moh-opsound-g722", "singularity-music", "hyperrogue-music", "scratch"),
    *("megaglest-data", "megaglest-nature", "fretsonfire-songs-muldjord"),
}
RECORDED = {"speech": 70, "instrumental": 140, "noise": 40}
SPEAKERS = 80  # each speaks, sings and raps
LENGTH = SAMPLE_SECONDS * RATE
COMPRESSION = 0.97  # about 13 kbit/s


def write_rehearsal(clips: list[Clip], kit: beats.Kit, folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    clips = [clip for clip in clips if clip.source in SOURCES or clip.group in GROUPS]
    excerpts = defaultdict(list)

    def keep(signal: np.ndarray, label: str) -> None:
        start = rng.integers(max(1, len(signal) - LENGTH))
        excerpts[label].append(at_level(np.resize(signal[start:], LENGTH), -24))

    for label, count in RECORDED.items():
        own = [clip for clip in clips if clip.label == label]
        weights = np.array([clip.path.stat().st_size ** 0.7 for clip in own])
        for n in rng.choice(len(own), count, p=weights / weights.sum()):
            keep(read(own[n].path), label)
    for _ in range(SPEAKERS):
        for signal, label, *_ in synthetic.from_speaker(clips, kit, rng):
            keep(signal, label)
    folder.mkdir(exist_ok=True)
    for label, signals in excerpts.items():
        options = {"format": "OGG", "subtype": "OPUS", "compression_level": COMPRESSION}
        with soundfile.SoundFile(folder / f"{label}.opus", "w", RATE, 1, **options) as file:
            for signal in signals:
                file.write(np.clip(signal, -1, 1))

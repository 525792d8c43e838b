"""Whole-process time and memory, and the audio to measure them on."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

from benchmarks.corpus import Labelled, labelled, signal_of
from features.settings import RATE

CLIP_SECONDS = 30


class Cost(NamedTuple):
    seconds: float
    cores: float
    megabytes: float


def measure(command: Sequence[object], one_core: bool = False) -> Cost:
    """Measures by GNU time, because a child of this process would inherit its peak memory."""
    pin = ["taskset", "-c", str(min(os.sched_getaffinity(0)))] if one_core else []
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "-o", report.name, "-f", "%e %U %S %M", *pin, *map(str, command)]
        subprocess.run(timed, stdout=subprocess.DEVNULL, check=True)
        seconds, user, system, kilobytes = map(float, report.read().split())
    return Cost(seconds, (user + system) / seconds, kilobytes / 1000)


def measure_together(command: Sequence[object]) -> tuple[float, float]:
    """Gives the seconds, and the peak MB of all its processes, with shared pages counted once."""
    start, peak = time.monotonic(), 0
    with subprocess.Popen(list(map(str, command)), start_new_session=True) as process:
        while process.poll() is None:
            kilobytes = 0
            for report in Path("/proc").glob("[0-9]*/smaps_rollup"):
                with suppress(ProcessLookupError, FileNotFoundError, IndexError):  # It has ended.
                    if os.getsid(int(report.parent.name)) == process.pid:
                        kilobytes += int(report.read_text().split("\nPss:")[1].split()[0])
            peak = max(peak, kilobytes)
            time.sleep(0.25)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return time.monotonic() - start, peak / 1000


def contest_clips(corpus: Path, folder: Path, count: int) -> list[Labelled]:
    """Makes mono WAVs of 30 s in alternating classes. Past GTZAN's 128, they are hard links."""
    files = sorted(labelled(corpus, "gtzan"), key=lambda file: file[1])
    half = len(files) // 2
    files = [file for pair in zip(files[:half], files[half:], strict=True) for file in pair]
    clips = [
        (folder / f"{n}.wav", label) for n, (_, label) in enumerate(islice(cycle(files), count))
    ]
    for n, (path, _) in enumerate(clips):
        if n < len(files):
            soundfile.write(path, np.resize(signal_of(files[n][0]), CLIP_SECONDS * RATE) / 2, RATE)
        else:
            os.link(clips[n % len(files)][0], path)
    return clips


def median(run: Callable[[], Cost], times: int = 3) -> Cost:
    return sorted(run() for _ in range(times))[times // 2]


def long_wav(clips: Sequence[Labelled], minutes: int, path: Path) -> Path:
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for clip, _ in islice(cycle(clips), minutes * 60 // CLIP_SECONDS):
            file.write(soundfile.read(clip, dtype="int16")[0])
    return path


def songs(clips: Sequence[Labelled], count: int, folder: Path, *words: str) -> list[Path]:
    """Makes stereo files of four minutes. `words` are FFmpeg's options, and then the suffix."""
    made = [folder / f"song-{n}{words[-1]}" for n in range(count)]
    for n, path in enumerate(made):
        source = long_wav(clips[8 * n :], 4, folder / "song.wav")
        stereo = ["-af", "aresample=44100,pan=stereo|c0=c0|c1=c0,adelay=0|7"]
        subprocess.run(
            ["ffmpeg", "-v", "error", "-i", source, *words[:-1], *stereo, path], check=True
        )
    return made

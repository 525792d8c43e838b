"""The contest's size through -extract, -train and -classify, and one very long file."""

import argparse
import shutil
import tempfile
from itertools import cycle, islice
from pathlib import Path

import soundfile

from benchmarks.dev_sets import RUN_MIREX
from benchmarks.measure import CLIP_SECONDS, contest_clips, measure, write_list
from features.settings import RATE


def contest(clips: list[tuple[Path, str]], work: Path) -> None:
    scratch, cut = work / "scratch", 2 * len(clips) // 3
    steps = {
        "-extract": [write_list(work / "all", clips)],
        "-train": [write_list(work / "train", clips[:cut])],
        "-classify": [write_list(work / "test", clips[cut:]), work / "out"],
    }
    for step, operands in steps.items():
        cost = measure([RUN_MIREX, "-numThreads", 2, step, scratch, *operands])
        size = sum(file.stat().st_size for file in scratch.rglob("*")) / 1e9
        what = f"{step}, {len(clips)} clips"
        print(f"| {what} | {cost.seconds:.1f} | {cost.megabytes:.0f} | {size:.2f} |", flush=True)
    shutil.rmtree(scratch)


def long_file(clips: list[tuple[Path, str]], minutes: int, work: Path) -> None:
    path = work / "long.wav"
    with soundfile.SoundFile(path, "w", RATE, 1) as file:
        for clip, _ in islice(cycle(clips), minutes * 60 // CLIP_SECONDS):
            file.write(soundfile.read(clip, dtype="int16")[0])
    listed = write_list(work / "long", [(path, "music")])
    for command in (["-classify", work / "scratch", listed], ["segment", path]):
        cost = measure([RUN_MIREX, *command, work / "out"], one_core=True)
        what = f"{command[0]}, one file of {minutes} minutes"
        print(f"| {what} | {cost.seconds:.1f} | {cost.megabytes:.0f} | |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--clips", type=int, nargs="*", default=[600, 6000])
    parser.add_argument("--minutes", type=int, nargs="*", default=[10, 180])
    args = parser.parse_args()
    print("| Run | Seconds | Peak MB | Scratch GB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        clips = contest_clips(args.corpus, Path(folder), max([128, *args.clips]))
        for count in args.clips:
            contest(clips[:count], Path(folder))
        for minutes in args.minutes:
            long_file(clips, minutes, Path(folder))


if __name__ == "__main__":
    main()

"""Time the commands beside FireRedVAD: whole processes on one core, on the same files."""

import argparse
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import soundfile

from benchmarks.corpus import RUN_MIREX, labelled, write_list
from benchmarks.measure import Cost, contest_clips, long_wav, measure, median, songs

PEER = Path(__file__).with_name("firered.py")
PEER_PACKAGES = ("onnxruntime", "kaldi-native-fbank", "kaldiio", "soundfile", "soxr")


def jobs(corpus: Path, work: Path) -> dict[str, tuple[list[object], list[Path]]]:
    """Our arguments, and the files that the peer gets."""
    clips = contest_clips(corpus, work, 240)
    listed = write_list(work / "list", clips)
    mp3s = songs(clips, 10, work, "-b:a", "192k", ".mp3")
    sources = [path for path, _ in labelled(corpus, "short")]
    short = [work / f"short-{n}.wav" for n in range(800)]
    for n, path in enumerate(short):
        soundfile.write(path, *soundfile.read(sources[n % len(sources)]))
    long = long_wav(clips, 30, work / "long.wav")
    classify = ["-classify", work / "scratch", listed, work / "out"]
    return {
        "`-classify`, 240 WAV clips of 30 s": (classify, [path for path, _ in clips]),
        "`label`, 10 stereo MP3s of 4 minutes": (["label", *mp3s], mp3s),
        "`label`, 800 WAV clips of 1 to 3 s": (["label", *short], short),
        "`segment`, one WAV of 30 minutes": (["segment", long, work / "timeline"], [long]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("model", type=Path, help="the folder with fireredvad_aed.onnx and cmvn.ark")
    parser.add_argument("--peer-python", type=Path, help="has its packages; else one is made")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        if not (peer := args.peer_python):
            peer = work / "peer/bin/python"
            subprocess.run([sys.executable, "-m", "venv", work / "peer"], check=True)
            subprocess.run([peer, "-m", "pip", "install", "-q", *PEER_PACKAGES], check=True)

        def ours(words: list[object]) -> Cost:
            """From an empty scratch folder, so extraction and storing count."""
            shutil.rmtree(work / "scratch", ignore_errors=True)
            return measure([RUN_MIREX, *words], one_core=True)

        print("| Job | Seconds | FireRed's | Times as fast | Peak MB | FireRed's |")
        print("|---|---|---|---|---|---|")
        for name, (words, files) in jobs(args.corpus, work).items():
            own = median(partial(ours, words))
            other = median(partial(measure, [peer, "-P", PEER, args.model, *files], True))
            times = f"{own.seconds:.2f} | {other.seconds:.2f} | {other.seconds / own.seconds:.1f}"
            print(f"| {name} | {times} | {own.megabytes:.0f} | {other.megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()

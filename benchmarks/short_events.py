"""Print the model card's table of words, pauses and stings, with the peers and a trivial answer."""

import argparse
import json
import runpy
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import soundfile

from benchmarks import peer_setup
from benchmarks.corpus import RUN_MIREX, answers, labelled, musicspeech

CONTEST = Path(RUN_MIREX).parent / "mirex/bin/doMusicAndSpeechDetection"
LABELLED_SETS = ("words", "world-song", "whispers", "noise")


class System(Protocol):
    def segment(self, files: list[Path], out: Path, use: str) -> None:
        """Writes NAME.txt in `out` for each file. `use` is moments, pauses or programmes."""

    def label(self, files: list[Path]) -> list[str]: ...


class Ours:
    def __init__(self, params: Path | None) -> None:
        self.params = params

    def segment(self, files: list[Path], out: Path, use: str) -> None:
        if use == "programmes":
            params = ["--params", self.params] if self.params else []
            for path in files:
                command = [CONTEST, *params, path, out / f"{path.name}.txt"]
                subprocess.run(list(map(str, command)), check=True)
        else:
            options = ["--longest-pause", 0.1] if use == "pauses" else []
            musicspeech("segment", *files, "--out", out, *options, params=self.params)

    def label(self, files: list[Path]) -> list[str]:
        said = answers([(path, "") for path in files], self.params)
        return [said[path][0].replace("silence", "noise") for path in files]


class Peer:
    def __init__(self, name: str, python: Path, models: Path) -> None:
        self.call = python, name, models

    def segment(self, files: list[Path], out: Path, use: str) -> None:
        subprocess.run(peer_setup.command(*self.call, out, files), check=True, capture_output=True)

    def label(self, files: list[Path]) -> list[str]:
        printed = subprocess.check_output(peer_setup.command(*self.call, "-", files), text=True)
        return [line.split("\t")[1] for line in printed.splitlines()]


class Everything:
    """Marks both classes throughout, and calls every recording speech."""

    def segment(self, files: list[Path], out: Path, use: str) -> None:
        for path in files:
            seconds = soundfile.info(path).duration
            (out / f"{path.name}.txt").write_text(f"0\t{seconds}\tmusic\n0\t{seconds}\tspeech\n")

    def label(self, files: list[Path]) -> list[str]:
        return ["speech"] * len(files)


def label_of_timeline(path: Path) -> str:
    """Gives the class that lasts longest. FireRed has no other way to answer noise."""
    seconds = {"noise": 0.0}
    for onset, offset, label in map(str.split, path.read_text().splitlines()):
        seconds[label] = seconds.get(label, 0) + float(offset) - float(onset)
    return max(seconds, key=seconds.__getitem__)


def make_moments(corpus: Path, script: Path, work: Path) -> list[Path]:
    clips = (sorted(corpus.glob(f"dev/gtzan/{label}/*")) for label in ("speech", "music"))
    runpy.run_path(str(script))["make"](work / "audio", *clips)
    return sorted(work.glob("audio/*.wav"))


def column(system: System, corpus: Path, moments: Sequence[Path], script: Path | None) -> dict:
    rows: dict[str, object] = {}
    with tempfile.TemporaryDirectory() as work:
        outs = {use: Path(work, use) for use in ("moments", "pauses", "programmes")}
        for use, out in outs.items():
            out.mkdir()
            files = list(moments) if use == "moments" else sorted(corpus.glob(f"dev/{use}/*.ogg"))
            if files:
                system.segment(files, out, use)
        if script:
            said = [label_of_timeline(outs["moments"] / f"{path.name}.txt") for path in moments]
            said = said if isinstance(system, Peer) else system.label(list(moments))
            labels = dict(zip((path.name for path in moments), said, strict=True))
            counts = runpy.run_path(str(script))["counts"](outs["moments"], labels)
            rows |= {"Moments, of 220": sum(counts.values())}
            rows |= {f"- {kind}, of 20": count for kind, count in counts.items()}
        pauses, programmes = (
            json.loads(musicspeech("score", corpus / "dev" / use, outs[use], "--json"))
            for use in ("pauses", "programmes")
        )
    for name, scores in (
        ("Pauses: speech", pauses["speech"]),
        ("Programmes: music", programmes["music"]),
        ("Programmes: speech", programmes["speech"]),
    ):
        rows |= {f"{name} {m} F": f"{scores[m]['f'] or 0:.3f}" for m in ("segment", "onset")}
    for name in LABELLED_SETS:
        files, truth = map(list, zip(*labelled(corpus, name), strict=True))
        right = sum(a == b for a, b in zip(system.label(files), truth, strict=True))
        rows[f"Right on `{name}`, of {len(files)}"] = right
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--moments", type=Path, help="the corpus's script that makes short events")
    parser.add_argument("--models", type=Path, help="FireRed's; without it, no peer is run")
    parser.add_argument("--params", type=Path, help="instead of the shipped parameters")
    peer_setup.add_arguments(parser)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work, corpus = Path(folder), args.corpus.absolute()
        systems: dict[str, System] = {"musicspeech": Ours(args.params)}
        if args.models:
            python = peer_setup.python_for(args, work)
            systems |= {name: Peer(name, python, args.models) for name in ("FireRed", "Silero")}
        systems["Everything marked"] = Everything()
        moments = make_moments(corpus, args.moments, work) if args.moments else []
        columns = [column(system, corpus, moments, args.moments) for system in systems.values()]
    print(f"| | {' | '.join(systems)} |\n|{'---|' * (len(systems) + 1)}")
    for name in columns[0]:
        print(f"| {name} | {' | '.join(str(rows[name]) for rows in columns)} |")


if __name__ == "__main__":
    main()

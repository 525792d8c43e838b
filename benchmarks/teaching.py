"""What `teach` learns from corrected programmes and clips, what it costs, and what it forgets."""

import argparse
import tempfile
from collections.abc import Callable
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import soundfile
from numpy.random import Generator

from benchmarks.accuracy import SETS, mean_error
from benchmarks.corpus import RUN_MIREX, answers, labelled, musicspeech, signal_of, write_rows
from benchmarks.detection import TURN_PAUSE
from benchmarks.measure import measure_together
from benchmarks.short_events import Ours, column, make_moments
from features.settings import RATE
from mirex import Classifier, Segment
from mirex.labels import CLASSES, MUSIC, NOISE, SPEECH

TAUGHT, TESTED, PARTS = 3, 4, 8  # programmes, and the talks in each
HOURS = 10  # of the run that is timed
SLIP_SECONDS = 0.2  # the spread of a person's boundaries

Kept = Callable[[Path | None], str]  # gives the cells that show what parameters still know


class Recurring(NamedTuple):
    sound: np.ndarray
    classes: set[str]  # what the user says is heard in it
    under_talk_db: float | None = None


class Programme(NamedTuple):
    signal: np.ndarray
    timeline: list[Segment]
    spans: list[tuple[float, float]]  # of the recurring sound


def at_level(signal: np.ndarray, decibels: float = 0) -> np.ndarray:
    return signal * (0.04 * 10 ** (decibels / 20) / signal.std())


def kinds(corpus: Path) -> dict[str, Recurring]:
    songs, time = labelled(corpus, "songs"), np.arange(3 * RATE) / RATE
    pips = np.sin(2 * np.pi * 1000 * time) * (time % 0.5 < 0.25)
    ident, bed = signal_of(songs[0][0])[: 4 * RATE], signal_of(songs[1][0])
    return {
        "An ident that is to be neither class": Recurring(ident, set()),
        "A bed 30 dB under talk that is to be music": Recurring(bed, set(CLASSES), -30),
        "A tone that is to be music": Recurring(pips, {MUSIC}),
        "A bed 22 dB under talk that is to be music": Recurring(bed, set(CLASSES), -22),
    }


def programme(recurring: Recurring, draw: Callable[[str], np.ndarray], rng: Generator) -> Programme:
    parts, truth, spans, at = [], list[Segment](), [], 0.0
    for n in range(PARTS):
        sound = at_level(recurring.sound, rng.normal(0, 2))
        if recurring.under_talk_db:
            talk = draw(SPEECH)
            sound = talk + at_level(sound[: len(talk)], recurring.under_talk_db)
        pieces = [(draw(SPEECH), {SPEECH}), (sound, recurring.classes), (draw(MUSIC), {MUSIC})]
        for signal, classes in pieces if n % 2 else pieces[:2]:
            span = at, at + len(signal) / RATE
            truth += (Segment(*span, label) for label in classes)
            spans += [span] * (signal is sound)
            parts += [signal, np.zeros(RATE)]
            at = span[1] + 1
    signal = np.concatenate(parts)
    return Programme(signal + rng.normal(0, 2e-4, len(signal)), truth, spans)


def shares_right(params: Path | None, tests: list[Programme]) -> tuple[float, float]:
    """Gives the share of the recurring sound's time that has exactly the user's classes, and the
    share of the other talk and music. The second shows up an answer that is given everywhere."""

    def classes_at(time: float, timeline: list[Segment]) -> set[str]:
        return {label for onset, offset, label in timeline if onset <= time < offset}

    classifier, recurring, rest = Classifier(params), list[bool](), list[bool]()
    for signal, truth, spans in tests:
        found = classifier.segment(signal, RATE, longest_pause={SPEECH: TURN_PAUSE})
        for time in np.arange(0, len(signal) / RATE, 0.05):
            is_right = classes_at(time, found) == (meant := classes_at(time, truth))
            if any(onset <= time < offset for onset, offset in spans):
                recurring.append(is_right)
            elif meant:
                rest.append(is_right)
    return fmean(recurring), fmean(rest)


def taught_from(programmes: list[Programme], work: Path) -> Path:
    rows = []
    for n, (signal, marked, _) in enumerate(programmes):
        audio, timeline = work / f"{n}.wav", work / f"{n}.txt"
        soundfile.write(audio, signal, RATE)
        timeline.write_text("".join(f"{a:.2f}\t{b:.2f}\t{label}\n" for a, b, label in marked))
        rows.append((audio, timeline))
    musicspeech("teach", write_rows(work / "list", rows), "--out", work / "taught.h5")
    return work / "taught.h5"


def as_marked(made: Programme, rng: Generator) -> Programme:
    slips = rng.normal(0, SLIP_SECONDS, (len(made.timeline), 2))
    marked = [
        Segment(abs(onset + slip[0]), offset + slip[1], label)
        for (onset, offset, label), slip in zip(made.timeline, slips, strict=True)
    ]
    return made._replace(timeline=marked)


def recurring_sounds(corpus: Path, work: Path, kept: Kept) -> None:
    files, rng = labelled(corpus, "gtzan"), np.random.default_rng(0)
    unused = {label: [path for path, own in files if own == label] for label in CLASSES}

    def draw(label: str) -> np.ndarray:
        unused[label].append(path := unused[label].pop(0))
        return at_level(
            signal_of(path)[rng.integers(15 * RATE) :][: int(rng.uniform(6, 12) * RATE)]
        )

    for name, recurring in kinds(corpus).items():
        made = (programme(recurring, draw, rng) for _ in range(TAUGHT + TESTED))
        true, marked = map(list, zip(*((one, as_marked(one, rng)) for one in made), strict=True))
        taught = taught_from(marked[:TAUGHT], work)
        shares = zip(*(shares_right(p, true[TAUGHT:]) for p in (None, taught)), strict=True)
        changes = " | ".join(f"{before:.0%}, {after:.0%}" for before, after in shares)
        print(f"| {name} | {changes} | {kept(taught)} |", flush=True)


def clips(corpus: Path, work: Path, kept: Kept) -> None:
    """Teaches all the words and whispers that are called noise, and the noises that are not."""
    files = labelled(corpus, "words", "whispers", "noise")
    said = answers(files, None)
    for name in (SPEECH, NOISE):
        other = [NOISE] if name == SPEECH else CLASSES
        wrong = [(path, own) for path, own in files if own == name and said[path][0] in other]
        musicspeech("teach", write_rows(work / "list", wrong), "--out", taught := work / "clips.h5")
        share = fmean(label == name for label, _ in answers(wrong, taught).values())
        title = f"{len(wrong)} clips that are to be {name}"
        print(f"| {title} | 0%, {share:.0%} | | {kept(taught)} |", flush=True)


def many_hours(corpus: Path, work: Path) -> None:
    """The recordings repeat the corpus's programmes, with more silence after each."""
    programmes, seconds = sorted(corpus.glob("dev/programmes/*.ogg")), 0.0
    rows: list[tuple[Path, Path]] = []
    while seconds < HOURS * 3600:
        source = programmes[len(rows) % len(programmes)]
        signal = np.append(signal_of(source), np.zeros(len(rows) * RATE))
        soundfile.write(path := work / f"long-{len(rows)}.wav", signal, RATE)
        rows.append((path, source.with_suffix(".tsv")))
        seconds += len(signal) / RATE
    words = "teach", write_rows(work / "list", rows), "--out", work / "long.h5"
    taken, megabytes = measure_together([RUN_MIREX, "-numThreads", 2, *words])
    print(f"{seconds / 3600:.1f} h take {taken:.0f} s and {megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("moments", type=Path, help="the corpus's script that makes short events")
    parser.add_argument("--only", choices=("sounds", "clips", "hours"))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        work, corpus = Path(folder), args.corpus.absolute()
        moments = make_moments(corpus, args.moments, work)

        def kept(params: Path | None) -> str:
            rows = column(Ours(params), corpus, moments, args.moments)
            scores = " | ".join(rows[f"Programmes: {label} segment F"] for label in CLASSES)
            error = mean_error(corpus, answers(labelled(corpus, *SETS), params))
            return f"{rows['Moments, of 220']} | {scores} | {error:.2%}"

        if args.only != "hours":
            print(
                "| Taught | Right before, after | The rest | Moments | Music F | Speech F |", end=""
            )
            print(f" Mean error |\n|{'---|' * 7}\n| Nothing | | | {kept(None)} |", flush=True)
        for name, part in (("sounds", recurring_sounds), ("clips", clips)):
            if args.only in (None, name):
                part(corpus, work, kept)
        if args.only in (None, "hours"):
            many_hours(corpus, work)


if __name__ == "__main__":
    main()

"""`segment` and `score`."""

import csv
import json
import os
import signal
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, clip, finish, hiss, over, quiet, run, start, table, wait_for, write_audio
from praatio import textgrid

from features.settings import RATE

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def programme():
    """Music to 20 s with talk over it from 8, silence, then talk from 24 to 30."""
    bed = clip("music", 0, 20)
    parts = bed[: 8 * RATE] / 2, over(clip("speech", 0, 12), bed[8 * RATE :], 8), quiet(4)
    return write_audio("=a,b.wav", np.concatenate([*parts, clip("speech") / 2]))


def timeline(path):
    return [(float(onset), float(offset), label) for onset, offset, label in table(path)]


def test_every_format_holds_the_same_timeline(programme, classifier):
    run("segment", programme, "out", "--plot", "p.png")
    found = timeline("out")
    assert [label for *_, label in found] == ["music", "speech", "speech"]
    np.testing.assert_allclose([row[:2] for row in found], [(0, 20), (8, 20), (24, 30)], atol=0.6)
    assert found == classifier.segment(programme) and Path("p.png").exists()
    old = run("segment", programme, "-", "--format", "2015").stdout
    assert old == "".join(f"{a:.3f}\t{b - a:.3f}\t{label[0]}\n" for a, b, label in found)

    for words in 2 * [["t.TextGrid"], ["t.jsonl"], ["t.csv", "--format", "csv"]]:
        run("segment", programme, *words)
    grid = textgrid.openTextgrid("t.TextGrid", includeEmptyIntervals=False, reportingMode="error")
    assert (grid.tierNames, grid.maxTimestamp) == (("music", "speech"), 30)
    assert sorted(tuple(entry) for tier in grid.tiers for entry in tier.entries) == found
    objects = list(map(json.loads, Path("t.jsonl").read_text().splitlines()))
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    for read, name in ((objects, programme), (rows, f"./{programme}")):
        assert [(float(r["onset"]), float(r["offset"]), r["label"]) for r in read] == found
        assert all(r["file"] == name and 0.6 < float(r["probability"]) <= 1 for r in read)


def test_the_contests_three_scripts_and_standard_input(programme, classifier):
    found = classifier.segment(programme)
    for task in ("Music", "Speech", "MusicAndSpeech"):
        run(programme, "out", program=ROOT / f"mirex/bin/do{task}Detection")
        assert timeline("out") == [one for one in found if one.label in task.lower()]
    with open(programme, "rb") as file:
        run("segment", "-", "out", "--exclusive", stdin=file)
    assert timeline("out") == classifier.segment(programme, exclusive=True) != found


def test_silence_gives_no_line_and_an_unreadable_file_leaves_the_earlier_out_whole():
    assert "silent" in run("segment", write_audio("a.wav", quiet(20)), "out").stderr
    assert Path("out").read_text() == ""
    Path("out").write_text("0.000\t1.000\tmusic\n")
    assert "missing.wav: unreadable" in run("segment", "missing.wav", "out", status=1).stderr
    assert timeline("out") == [(0, 1, "music")]


def test_an_archive_is_mirrored_and_summed_up(programme):
    os.renames(programme, "in/a/x.wav")
    write_audio("in/a/x.flac", clip("music"), format="FLAC")
    write_audio("in/b/x.wav", hiss(5))
    Path("in/b/bad.mp3").write_text("not audio")
    assert (
        "bad.mp3: unreadable"
        in run("segment", "in", "--out", "o", "-numThreads", 2, status=1).stderr
    )
    assert sorted(map(str, Path("o").glob("[ab]/*"))) == [
        "o/a/x.flac.txt",
        "o/a/x.wav.txt",
        "o/b/x.wav.txt",
    ]
    header, *rows = table("o/summary.tsv")
    assert header == ["file", "length", "music", "speech", "both", "neither"]
    assert rows.pop(2) == ["in/b/bad.mp3", "", "", "", "", ""]
    seconds = np.array(rows)[:, 1:].astype(float)
    np.testing.assert_allclose(
        seconds, [[6, 6, 0, 0, 0], [30, 8, 6, 12, 4], [5, 0, 0, 0, 5]], atol=0.8
    )
    np.testing.assert_allclose(seconds[:, 0], seconds[:, 1:].sum(axis=1), atol=0.002)

    write_audio("in/b/x.wav", clip("speech"))
    assert "2 of 4 recordings are done" in run("segment", "in", "--out", "o", status=1).stderr
    assert table("o/b/x.wav.txt")[0][2] == "speech"
    assert "done" not in run("segment", "in", "--out", "o", "--format", "2015", status=1).stderr
    Path("o/a/x.wav.txt").write_text("my notes")
    assert "will not replace" in run("segment", "in", "--out", "o", status=2).stderr


def test_a_killed_archive_does_only_what_is_left():
    write_audio("in/0.wav", clip("music", seconds=60))
    for n in range(1, 80):
        os.link("in/0.wav", f"in/{n}.wav")
    process = start("segment", "in", "--out", "o")
    wait_for(lambda: len(list(Path().glob("o/*.txt"))) > 3, process)
    process.kill()
    finish(process, -signal.SIGKILL)
    done = {file: file.stat().st_mtime_ns for file in Path("o").glob("*.txt")}
    run("segment", "in", "--out", "o")
    assert sum(file.stat().st_mtime_ns != time for file, time in done.items()) <= 1
    assert len(done) < 80 == len(table("o/summary.tsv")) - 1


REFERENCE = {
    "2018": "0\t10\tmusic\n5\t9\tspeech\n",
    "2015": "0\t10\tm\n5\t4\ts\n",
    "Audacity": "0.000000\t10.000000\tMusic\r\n\\\t80.0\t900.0\r\n5,000000\t9,000000\tspeech\r\n",
    "sheet": "\ufeffonset,offset,label\n0, 10, music\n\n5,9,speech,\n",
}


@pytest.mark.parametrize("form", REFERENCE)
def test_score_reads_each_form_of_timeline(form):
    Path("reference").write_text(REFERENCE[form])
    Path("estimate").write_text("0.2\t5.2\tmusic\n6\t9\tspeech\n")
    lines = run("score", "reference", "estimate").stdout.splitlines()
    assert lines[1:5] == [
        "music\tsegment\t1.0000\t0.5000\t0.6667",
        "music\tonset\t1.0000\t1.0000\t1.0000",
        "music\tonset_offset\t0.0000\t0.0000\t0.0000",
        "speech\tsegment\t1.0000\t0.7500\t0.8571",
    ]


def test_score_pairs_folders_by_name_and_adds_up_their_counts():
    for name, text in {"r/a.tsv": "0 1 m", "r/b.tsv": "0 3 m", "e/a.ogg.txt": "0 1 m"}.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    assert "r/b.tsv has no timeline" in run("score", "r", "e", status=2).stderr
    Path("e/b.ogg.txt").touch()
    scores = json.loads(run("score", "r", "e", "--json").stdout)
    assert scores["music"]["segment"] == {"precision": 1, "recall": 0.25, "f": 0.4}
    assert scores["speech"]["segment"]["f"] is None


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("1\t2\tjazz", "unknown label 'jazz'"),
        ("1\tnan\tmusic", "'nan' is not a time"),
        ("3\t2\tmusic", "it ends before it starts"),
        ("1\t2", "expected two times and a label"),
        ("1.000000\t2.000000\tm", "with m and s"),
    ],
)
def test_score_refuses_a_bad_line_by_its_file_and_number(line, cause):
    Path("a").write_text(f"0\t1\tmusic\n{line}\n")
    assert f"a, line 2: {cause}" in run("score", "a", "a", status=2).stderr

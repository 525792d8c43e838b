"""`label` and the Python API."""

import csv
import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import (
    MUSIC,
    ROOT,
    SPEECH,
    clip,
    hiss,
    quiet,
    run,
    start,
    write_audio,
    write_list,
)
from matplotlib.image import imread, imsave

pytestmark = pytest.mark.usefixtures("here")


def test_a_folder_is_labelled_in_order_and_other_files_are_passed_over():
    write_audio("f/b/no extension", clip("music"))
    write_audio("f/a\tb.wav", clip("speech"))
    write_audio("f/hush.wav", quiet(2))
    imsave("f/cover.jpg", np.eye(64))
    for name in ("notes.txt", "._a.wav", "broken.mp3", "cut.mp4"):
        Path("f", name).write_text("not audio")
    os.symlink("..", "f/b/loop")
    done = run("label", "f", "-numThreads", 2, status=1)
    header, *rows = (line.split("\t") for line in done.stdout.splitlines())
    assert header == ["path", "label", "p_music", "p_speech"]
    assert [row[:2] for row in rows] == [
        ["f/a\\tb.wav", "speech"],
        ["f/broken.mp3", "unknown"],
        ["f/cut.mp4", "unknown"],
        ["f/hush.wav", "silence"],
        ["f/b/no extension", "music"],
    ]
    assert float(rows[0][2]) + float(rows[0][3]) == pytest.approx(1, abs=2e-4)
    assert "notes" not in done.stderr and "cover" not in done.stderr


def test_the_command_and_the_api_agree(classifier):
    rows = [json.loads(line) for line in run("label", "--json", MUSIC, SPEECH).stdout.splitlines()]
    for row, path in zip(rows, (MUSIC, SPEECH), strict=True):
        signal, rate = soundfile.read(path)
        pcm = np.round(signal * 20_000).astype(np.int16)
        for result in map(
            classifier, (path, signal, np.c_[pcm, pcm], [signal, signal]), (None, rate, rate, rate)
        ):
            assert (result.label, result.p_music) == (
                row["label"],
                pytest.approx(row["p_music"], abs=1e-3),
            )
            assert list(result.sample_starts) == [0, 5, 10]


def test_a_closed_pipe_ends_quietly():
    process = start("label", *[MUSIC] * 400, "-numThreads", 2)
    assert process.stdout.readline().startswith("path")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_plot():
    path = write_audio("$\\bad$ 曲.wav", clip("music"))
    assert run("label", path, "--plot", "p.png").stderr == ""
    assert imread("p.png").shape[1] == 1000
    for name in ("p.png", "p.svg", "p.svg", "p.pdf", "p.pdf"):  # each may replace its own
        run("label", MUSIC, "--plot", name)
    assert "one recording" in run("label", MUSIC, SPEECH, "--plot", "p.png", status=2).stderr
    assert "cannot draw" in run("label", MUSIC, "--plot", path, status=2).stderr


def test_names_stay_one_cell_of_text_and_stay_paths():
    names = [write_audio(n, clip("music")) for n in ("=1+1.wav", '"Heroes.wav', "@a.wav", "+.wav")]
    rows = list(csv.reader(io.StringIO(run("label", *names).stdout), delimiter="\t"))[1:]
    expected = ["./=1+1.wav", '"Heroes.wav', "./@a.wav", "./+.wav"]
    assert [row[:2] for row in rows] == [[name, "music"] for name in expected]


def test_standard_input_may_be_a_pipe():
    done = run("-c", f"cat '{SPEECH}' | '{ROOT}/run_mirex.sh' label - -numThreads 2", program="sh")
    assert done.stdout.splitlines()[1].startswith("-\tspeech\t")


def test_noise_is_an_answer_of_label_but_not_of_the_contest():
    path = write_audio("a.wav", hiss(8))
    assert "\tnoise\t0." in run("label", path).stdout
    assert run("-classify", "s", write_list("list", [path]), "-").stdout in (
        "a.wav\tm\n",
        "a.wav\ts\n",
    )

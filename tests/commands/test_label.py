"""`label` and the Python API."""

import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import MUSIC, ROOT, SPEECH, clip, environment, quiet, run, start, write_audio
from matplotlib.image import imread, imsave

import mirex
from features.settings import RATE

pytestmark = pytest.mark.usefixtures("here")


def test_a_folder_is_labelled_in_order_and_other_files_are_passed_over():
    write_audio("f/b/no extension", clip("music"))
    write_audio("f/a\tb.wav", clip("speech"))
    write_audio("f/hush.wav", quiet(2))
    imsave("f/cover.jpg", np.eye(64))
    for name in ("notes.txt", "._a.wav", "broken.mp3"):
        Path("f", name).write_text("not audio")
    os.symlink("..", "f/b/loop")
    done = run("label", "f", "-numThreads", 2, status=1)
    header, *rows = (line.split("\t") for line in done.stdout.splitlines())
    assert header == ["path", "label", "p_music", "p_speech"]
    assert [row[:2] for row in rows] == [
        ["f/a\\tb.wav", "speech"],
        ["f/broken.mp3", "unknown"],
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


def test_the_decision_is_by_mean_probability_not_by_majority():
    result = mirex.Result(np.arange(3), np.array([[0.6, 0.4], [0.6, 0.4], [0, 1]]))
    assert (result.label, result.p_speech) == ("speech", pytest.approx(0.6))


def test_the_api_refuses_what_it_cannot_read(classifier):
    with pytest.raises(TypeError, match="rate"):
        classifier(clip("music"))
    for bad in (np.zeros(0), np.zeros((2, 2, 9)), np.full(RATE, np.nan)):
        with pytest.raises(mirex.UnreadableAudioError):
            classifier(bad, RATE)


def test_a_closed_pipe_ends_quietly():
    process = start("label", *[MUSIC] * 400, "-numThreads", 2)
    assert process.stdout.readline().startswith("path")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 0)


def test_plot():
    path = write_audio("$\\bad$ 曲.wav", clip("music"))
    assert run("label", path, "--plot", "p.png").stderr == ""
    assert imread("p.png").std() > 0.1
    assert "one recording" in run("label", MUSIC, SPEECH, "--plot", "p.png", status=2).stderr
    assert "cannot draw" in run("label", MUSIC, "--plot", path, status=2).stderr


def test_the_api_leaves_its_callers_settings_alone():
    script = f"""
import logging, os, numpy, threadpoolctl
threads = lambda: threadpoolctl.threadpool_info()[0]["num_threads"]
state = lambda: (dict(os.environ), threads(), list(logging.root.handlers), logging.root.level)
before = state()
import mirex
assert mirex.Classifier()({str(MUSIC)!r}).label == "music"
assert state() == before
import scipy.stats, theano
assert (theano.config.floatX, theano.config.optimizer) == ("float64", "fast_compile")
assert scipy.stats.norm.cdf(0) == 0.5
"""
    env = environment(
        PYTHONPATH=str(ROOT), THEANO_FLAGS="optimizer=fast_compile", OPENBLAS_NUM_THREADS="2"
    )
    assert run("-c", script, program=sys.executable, env=env).stderr == ""

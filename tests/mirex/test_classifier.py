"""The Python API and the decision."""

import doctest
import gc
import io
import multiprocessing
import sys
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile
from helpers import MUSIC, ROOT, SPEECH, clip, environment, hiss, run, start, tone

import mirex
import mirex.classifier
from features.cqt import extractors
from features.settings import RATE
from mirex.decision import decide

pytestmark = pytest.mark.usefixtures("here")


def decision(p_music, heard, seconds=None):
    seconds = np.array(seconds or [5] * len(heard))
    return decide(
        np.arange(len(heard)), seconds, np.c_[p_music, 1 - np.array(p_music)], np.array(heard)
    )


def test_the_decision_is_by_mean_probability_not_by_majority():
    result = decision([0.6, 0.6, 0], [1, 1, 1])
    assert (result.label, result.p_speech) == ("speech", pytest.approx(0.6))


def test_samples_that_hold_neither_or_are_scraps_do_not_outvote():
    assert decision([1, 1, 1, 0.2], [0, 0, 0, 1]).label == "speech"
    assert decision([0.3, 1], [1, 1], [5, 1]).label == "speech"
    assert decision([0.9, 0.1], [0, 1], [5, 1]).label == "speech"


@pytest.mark.parametrize("signal", [hiss(12), tone(1000), hiss(6, 1e-3).cumsum()])
def test_noise_is_noise(signal, classifier):
    assert classifier(signal, RATE).label == "noise"


@pytest.mark.parametrize(("p_music", "closest"), [(0.6, "music"), (0.4, "speech")])
def test_noise_still_has_the_closest_class(p_music, closest):
    result = replace(decision([p_music] * 2, [0, 0]), is_noise=True)
    assert (result.label, result.closest) == ("noise", closest)
    assert (result.p_music, result.p_speech) == pytest.approx((p_music, 1 - p_music))


@pytest.mark.parametrize("label", ["music", "speech"])
@pytest.mark.parametrize("level", [1e-3, 0.3])
def test_minutes_of_hiss_do_not_outvote_the_content(label, level, classifier):
    assert classifier(np.r_[hiss(90, level), clip(label, 0, 8)], RATE).label == label


def test_a_file_object_bytes_and_a_mapping_give_the_files_result(classifier):
    expected = classifier(SPEECH).sample_probabilities
    with open(SPEECH, "rb") as file:
        decoded = dict(zip(("array", "sampling_rate"), soundfile.read(SPEECH), strict=True))
        for stream in (file, io.BytesIO(SPEECH.read_bytes()), SPEECH.read_bytes(), decoded):
            np.testing.assert_allclose(classifier(stream).sample_probabilities, expected, atol=1e-4)
    with open(SPEECH) as text, pytest.raises(TypeError, match="binary"):
        classifier(text)


def test_a_pool_of_processes_can_map_it(classifier):
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        assert [r.label for r in pool.map(classifier.classify, [MUSIC, SPEECH])] == [
            "music",
            "speech",
        ]


@pytest.mark.parametrize("name", ["features", "network"])
def test_a_callers_module_of_the_same_name_is_named(name):
    Path(f"{name}.py").touch()
    env = environment(PYTHONPATH=str(ROOT))
    said = start("-c", "import mirex", program=sys.executable, env=env).communicate()[1]
    assert f"{name}.py has the same name as musicspeech's package" in said


@pytest.mark.parametrize("module", [mirex.classifier, extractors])
def test_the_docstrings_examples(module, monkeypatch):
    monkeypatch.chdir(ROOT)
    failed, tried = doctest.testmod(module)
    assert tried and not failed


def test_the_api_refuses_what_it_cannot_read(classifier):
    with pytest.raises(TypeError, match="rate"):
        classifier(clip("music"))
    with pytest.raises(TypeError, match="array and sampling_rate"):
        classifier({"path": "a.wav"})
    for bad in (np.zeros(0), np.zeros((2, 2, 9)), np.full(RATE, np.nan)):
        with pytest.raises(mirex.UnreadableAudioError):
            classifier(bad, RATE)


@pytest.mark.theano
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


def test_a_finished_recording_holds_no_memory_until_garbage_is_collected(classifier):
    def hear():
        classifier.classify(SPEECH), classifier.segment(SPEECH)
        stream = classifier.stream(RATE)
        stream.feed(clip("music")), stream.close()

    hear()
    gc.disable()
    tracemalloc.start()
    try:
        hear()
        assert tracemalloc.get_traced_memory()[0] < 100_000
    finally:
        tracemalloc.stop()
        gc.enable()

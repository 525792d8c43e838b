from itertools import pairwise, product
from pathlib import Path

import numpy as np
import pytest
from helpers import clip, quiet, run, table, write_audio
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

from benchmarks import dev_sets, segmentation
from features.settings import RATE
from mirex.detection import segments as timeline

pytestmark = pytest.mark.usefixtures("here")


def test_a_programme_in_both_forms(classifier):
    talk = np.r_[clip("speech", 0, 5), quiet(0.8), clip("speech", 5, 4.2)]
    write_audio("a.wav", np.r_[clip("music", 0, 9), talk, quiet(4), clip("music", 3, 8)])
    run("segment", "a.wav", "out", "--plot", "p.png")
    found = [(float(a), float(b), label) for a, b, label in table("out")]
    assert [label for *_, label in found] == ["music", "speech", "music"]
    np.testing.assert_allclose([row[:2] for row in found], [(0, 9), (9, 19), (23, 31)], atol=0.5)
    assert found == classifier.segment("a.wav")
    assert imread("p.png").std() > 0.1
    old = run("segment", "a.wav", "-", "--format", "2015").stdout
    assert old == "".join(f"{a:.3f}\t{b - a:.3f}\t{label[0]}\n" for a, b, label in found)


def test_short_and_silent_files(classifier):
    assert classifier.segment(clip("speech", 0, 3), RATE) == [(0, 3, "speech")]
    assert classifier.segment(quiet(3), RATE) == []
    run("segment", write_audio("a.wav", quiet(20)), "out")
    assert Path("out").read_text() == ""


def test_an_unreadable_file_leaves_the_earlier_out_whole():
    Path("out").write_text("earlier")
    assert "missing.wav: unreadable" in run("segment", "missing.wav", "out", status=1).stderr
    assert "one of the inputs" in run("segment", "out", "out", status=2).stderr
    assert Path("out").read_text() == "earlier"


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(["music", "speech", ""]), st.floats(0.01, 7)),
        min_size=1,
        max_size=6,
    )
)
def test_segments_never_overlap_or_run_past_the_end(classifier, parts):
    signal = np.concatenate([clip(label, 1, s) if label else quiet(s) for label, s in parts])
    segments = classifier.segment(signal, RATE)
    assert all(0 <= s.onset < s.offset <= len(signal) / RATE for s in segments)
    assert all(a.offset <= b.onset for a, b in pairwise(segments))


@given(st.lists(st.floats(-timeline.MAX_EVIDENCE, timeline.MAX_EVIDENCE), min_size=1, max_size=9))
def test_smoothing_finds_the_best_path(evidence):
    def worth(path):
        return np.dot(path, evidence) - timeline.SWITCH_COST * np.abs(np.diff(path)).sum()

    best = max(map(worth, product([0, 1], repeat=len(evidence))))
    assert worth(timeline.smooth(np.array(evidence))) == pytest.approx(best)


def test_joined_excerpts_of_gtzan(corpus, classifier):
    pool = list(dev_sets.labelled(corpus, "gtzan"))
    files = {name: [path for path, label in pool if label == name] for name in ("music", "speech")}
    made = [segmentation.programme(files, 0, np.random.default_rng(seed)) for seed in range(4)]
    music, speech, onsets = segmentation.scores(
        [(truth, classifier.segment(x, RATE)) for x, truth in made]
    )
    assert min(music, speech) >= 0.96 and onsets >= 0.7

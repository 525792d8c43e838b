from itertools import pairwise, product

import numpy as np
import pytest
from helpers import clip, hiss, over, quiet, tone
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import butter, sawtooth, sosfilt

from benchmarks import corpus as dev
from benchmarks import detection
from features.audio.recording import Recording
from features.settings import RATE
from mirex import Classifier
from mirex.detection import activations, decoding
from mirex.evaluation.timeline_scores import score_timelines


def assert_timeline(found, expected, within=0.6):
    found, expected = (sorted(side, key=lambda row: (row[2], row[0])) for side in (found, expected))
    assert [row[2] for row in found] == [row[2] for row in expected], found
    np.testing.assert_allclose([r[:2] for r in found], [r[:2] for r in expected], atol=within)


def test_music_under_talk_is_found_and_noise_has_no_line(classifier):
    bed = clip("music", 0, 20)
    signal = np.r_[bed[: 8 * RATE] / 2, over(clip("speech", 0, 12), bed[8 * RATE :], 8), hiss(9)]
    assert_timeline(classifier.segment(signal, RATE), [(0, 20, "music"), (8, 20, "speech")])
    alone = classifier.segment(signal, RATE, exclusive=True)
    assert_timeline(alone, [(0, 8, "music"), (8, 20, "speech")])


def organ(seconds):
    time = np.arange(seconds * RATE) / RATE
    chords = ((220, 277.2, 329.6), (196, 246.9, 293.7), (220, 277.2, 329.6))
    notes = [sum(sawtooth(2 * np.pi * hertz * time) for hertz in chord) for chord in chords]
    return sosfilt(butter(2, 2500, fs=RATE, output="sos"), np.concatenate(notes)) / 3


@pytest.mark.parametrize(
    ("parts", "labels"),
    [
        (lambda: (clip("music", 0, 4), clip("speech", 0, 30) / 100), ("music", "speech")),
        (lambda: (clip("speech", 0, 4), organ(10) / 50), ("speech", "music")),
    ],
)
def test_what_is_quiet_counts_beside_what_is_loud(parts, labels, classifier):
    signal = np.concatenate(parts())
    assert classifier(signal, RATE).label == labels[1]
    assert_timeline(classifier.segment(signal, RATE), [(0, 4, labels[0]), (4, 34, labels[1])], 0.8)


def test_short_silent_and_noisy_recordings(classifier):
    assert_timeline(classifier.segment(clip("speech", 0, 3), RATE), [(0, 3, "speech")], 0.3)
    for signal in (quiet(3), np.ones(1), hiss(20), tone(1000, 10)):
        assert classifier.segment(signal, RATE) == []


def test_windows_and_threads_do_not_change_the_activations(classifier, monkeypatch):
    signal = np.r_[clip("music", 0, 31), quiet(3), clip("speech", 0, 25) / 9]
    whole = classifier.activations(signal, RATE)
    assert whole.times[0] == pytest.approx(whole.step / 2) and 58.8 < whole.times[-1] <= 59
    assert not whole.values[(whole.times > 31.3) & (whole.times < 33.7)].any()
    monkeypatch.setattr(activations, "WINDOW_FRAMES", 300)
    pieces = Classifier(threads=2).activations(signal, RATE)
    np.testing.assert_allclose(pieces.values, whole.values, atol=1e-4)
    np.testing.assert_allclose(pieces.changes, whole.changes, atol=1e-3)


def test_a_recording_is_decoded_once_even_for_a_picture(classifier):
    source, reads = Recording.from_array(clip("music", 0, 70), RATE), []
    recording = Recording(lambda remarks: reads.append(1) or source._read(remarks))
    for call in (classifier.activations, classifier.classify):
        assert call(recording, picture=True).picture.frames == 70 * RATE // 512 + 1
    assert len(reads) == 2


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.sampled_from(["music", "speech", ""]), st.floats(0.01, 7)),
        min_size=1,
        max_size=6,
    )
)
def test_exclusive_segments_never_overlap_or_run_past_the_end(classifier, parts):
    signal = np.concatenate([clip(label, 1, s) if label else quiet(s) for label, s in parts])
    segments = classifier.segment(signal, RATE, exclusive=True)
    assert all(0 <= s.onset < s.offset <= round(len(signal) / RATE, 3) for s in segments)
    assert all(a.offset <= b.onset for a, b in pairwise(segments))


@given(st.lists(st.floats(-4, 4), min_size=1, max_size=9), st.floats(0, 6))
def test_decoding_finds_the_best_path(evidence, cost):
    def worth(path):
        return np.dot(path, evidence) - cost * np.abs(np.diff(np.array(path, int))).sum()

    best = max(map(worth, product([0, 1], repeat=len(evidence))))
    assert worth(decoding.most_likely(np.array(evidence), cost)) == pytest.approx(best, abs=1e-6)


def test_pauses_are_closed_and_blips_dropped():
    heard = np.array([0.01 + 0.98 * int(step) for step in "0111001110000100"])
    rule = decoding.Rule(0.5, 0, longest_pause=1, shortest=1)
    found = decoding.heard_steps(heard, 0 * heard, 0.5, rule)
    assert "".join(str(int(step)) for step in found) == "0111111110000000"


@pytest.mark.parametrize(("change", "onset"), [(None, 20), (17, 17), (23, 23), (5, 20)])
def test_a_boundary_moves_to_a_change_of_spectrum_if_that_is_near(change, onset):
    steps = np.arange(60)
    rising = np.clip(0.5 + (steps - 19.5) / 12, 0.01, 0.99)
    heard = decoding.heard_steps(rising, 1.0 * (steps == change), 0.2, decoding.Rule(0.5, 1, 0, 0))
    assert np.array_equal(heard, steps >= onset)


def test_the_spectrum_changes_most_at_a_cut(classifier):
    heard = classifier.activations(np.r_[organ(3)[: 2 * RATE], hiss(6) * 5], RATE)
    assert heard.changes.argmax() * heard.step == pytest.approx(2, abs=heard.step)


def test_joined_excerpts_of_gtzan(corpus, classifier):
    pool = dev.labelled(corpus, "gtzan")
    files = {name: [path for path, label in pool if label == name] for name in ("music", "speech")}
    made = [detection.joined(files, 0, np.random.default_rng(seed)) for seed in range(4)]
    pairs = [(truth, classifier.segment(x, RATE, exclusive=True)) for x, truth in made]
    for scores in score_timelines(pairs).values():
        assert scores["segment"]["f"] >= 0.96 and scores["onset"]["f"] >= 0.7

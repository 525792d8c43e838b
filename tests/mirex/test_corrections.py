"""What is taught from a person's marks, and how their files are read."""

from pathlib import Path

import numpy as np
import pytest
from helpers import clip, run, write_audio, write_list

from features.settings import FRAME_SECONDS
from features.storage.cache import Stored
from features.storage.grams import gram_cache
from mirex import MusicSpeechError, Segment
from mirex.classifier import partition_for
from mirex.io.lists import Entry
from mirex.labels import TRACKS
from mirex.runtime.batch import Batch
from mirex.training import sources
from mirex.training.cases import cases_of, example_of, unheard_example
from mirex.training.corrections import FREE, Marks, frame_targets
from mirex.training.examples import step_targets
from mirex.training.rehearsal import Rehearsal
from mirex.training.tuning_batches import corrected_tracks

pytestmark = pytest.mark.usefixtures("here")
LOUD = np.ones(round(30 / FRAME_SECONDS))


def taught(marks, heard, label, times, powers=LOUD):
    targets = frame_targets(marks, [Segment(*row) for row in heard], powers)
    frames = (np.array(times) / FRAME_SECONDS).astype(int)
    signs = {0: "0", 1: "1", FREE: "-"}
    return "".join(signs.get(float(t), "?") for t in targets[frames, TRACKS.index(label)])


def test_boundaries_get_a_margin_and_heard_pauses_are_not_taught():
    marks, heard = Marks([Segment(5, 25, "speech")]), [(5, 9, "speech"), (10, 14, "speech")]
    times = [2, 4.8, 5.2, 7, 9.5, 12, 20, 24.8, 28]
    assert taught(marks, heard, "speech", times) == "0??1?11-0"
    assert taught(marks, heard, "music", times) == "0" * 9


def test_music_that_was_missed_is_taught_through_its_rests_and_may_start_anywhere_near():
    powers = np.where(np.arange(len(LOUD)) * FRAME_SECONDS % 1 < 0.5, 1, 1e-6)
    marks, times = Marks([Segment(5, 25, "music")]), [4, 4.8, 5.2, 7.2, 7.7]
    assert taught(marks, [], "music", times, powers) == "0--11"
    assert taught(marks, [(5.1, 25, "music")], "music", times, powers) == "0??11"


def test_in_talk_that_was_missed_the_quiet_frames_are_not_taught():
    powers = np.where(np.arange(len(LOUD)) * FRAME_SECONDS // 2 % 2, 1e-3, 1)
    assert taught(Marks([Segment(0, 30, "speech")]), [], "speech", [1, 3, 5], powers) == "1?1"


def test_time_outside_rows_is_unknown_and_so_is_music_under_exclusive_talk():
    rows = [Segment(2, 6, "noise"), Segment(10, 20, "speech")]
    assert taught(Marks(rows, whole=False), [], "music", [1, 4, 8, 15]) == "?0?0"
    assert taught(Marks(rows, exclusive=True), [], "music", [1, 4, 8, 15]) == "000?"


def test_a_step_that_is_right_keeps_its_answer_and_one_that_is_wrong_is_taught_firmly():
    answers = np.array([0.75, 0.25, 0.6, 0.45, 0.1, 0.4, 0.4])
    targets = corrected_tracks(answers, np.array([1, 0, 1, 0, 1, np.nan, FREE]))
    np.testing.assert_allclose(targets, [0.75, 0.25, 0.97, 0.03, 0.97, 0.4, np.nan])


def test_only_a_step_with_a_free_frame_is_free(classifier):
    frames = np.array([0, 1, 1, FREE, 1, 1]).reshape(1, -1, 1).repeat(len(TRACKS), axis=2)
    steps = step_targets(frames, classifier.parameters.layout)
    assert (steps[0, :3, 0] == FREE).tolist() == [False, True, False]


def example_with(marks, classifier):
    path = write_audio("a.wav", np.tile(clip("music", 0, 5), 4))
    cache = gram_cache(Path(), partition_for(classifier.parameters), classifier.extractor)
    (case,) = cases_of([sources.Statement(Entry(str(path)), marks)], cache, Batch(1))
    return example_of(classifier, case), cache


def test_unmarked_time_is_not_drawn_since_the_corrected_sound_may_recur_there(classifier):
    example, _ = example_with(Marks([Segment(6, 9, "noise")], whole=False), classifier)
    assert example.samples.tolist() == example.corrected.tolist() == [1]
    assert unheard_example(example.case).samples.tolist() == [1]


def test_only_the_samples_of_a_timeline_that_were_right_are_rehearsed(classifier, monkeypatch):
    marks = Marks([Segment(0, 2, "music"), Segment(2.2, 15, "music")])
    example, cache = example_with(marks, classifier)
    assert example.corrected.tolist() == [3]  # The first has too small a fault to be drawn more.
    rehearsed, parts = set(), Stored.parts

    def noted(stored, first=0, stop=None):
        rehearsed.update([first] if stored is example.stored else [])
        return parts(stored, first, stop)

    rehearsal, rng = Rehearsal(cache, [example]), np.random.default_rng(0)
    monkeypatch.setattr(Stored, "parts", noted)
    for _ in range(40):
        rehearsal.draw(rng)
    assert rehearsed == {1, 2}


def test_every_kind_of_list_is_read():
    for name in "abc":
        write_audio(f"{name}.wav", clip("music"))
    Path("a.txt").write_text("1\t2\tspeech\n")
    header = "path", "label", "p_music", "p_speech"
    rows = ("a.wav", "Noise", 0.5, 0.5), ("b.wav", "speech", 0.5, 0.5), ("c.wav", "unknown", "", "")
    said = sources.read_list(write_list("table", [header, *rows]))
    assert [(s.entry.label, s.entry.group, s.marks) for s in said] == [
        ("noise", "", None),
        ("speech", "", None),
    ]
    for lines in ([("a.wav", "a.txt")], ["audio,timeline", "a.wav,a.txt"]):
        (one,) = sources.read_list(write_list("timelines", lines))
        assert (one.entry.path, one.marks) == ("a.wav", Marks([(1, 2, "speech")]))
    timed = [("a.wav", 1, 2, "m"), ("b.wav", 0, 3, "noise"), ("a.wav", 3, 4.5, "speech")]
    for lines in (timed, [("path", "onset", "offset", "label"), *timed]):
        assert [s.marks for s in sources.read_list(write_list("rows", lines))] == [
            Marks([(1, 2, "music"), (3, 4.5, "speech")], whole=False),
            Marks([(0, 3, "noise")], whole=False),
        ]


def test_missing_audio_and_too_long_a_timeline_are_named(capsys):
    write_audio("a.wav", clip("music"))
    rows = [("a.wav", 0, 6.5, "music"), ("gone.wav", 0, 1, "music")]
    assert len(sources.check(sources.read_list(write_list("list", rows)))) == 1
    assert "gone.wav: unreadable" in capsys.readouterr().err
    with pytest.raises(MusicSpeechError, match="list runs to 9.0 s, but a.wav lasts only 6.0 s"):
        sources.check(sources.read_list(write_list("list", [("a.wav", 0, 9, "music")])))


def test_an_archive_gives_its_edited_timelines_for_the_audio_that_they_are_of():
    for name in "abc":
        write_audio(f"day/{name}.wav", clip("music", ord(name)))
    run("segment", "day", "--out", "t", "--exclusive")
    for name in "ab":
        Path(f"t/{name}.wav.txt").write_text("1\t2\tspeech\n")
    write_audio("day/b.wav", clip("speech"))
    (kept,) = sources.check(list(sources.read_archive(Path("t"), False)))
    assert Path(kept.entry.path).name == "a.wav"
    assert kept.marks == Marks([(1, 2, "speech")], exclusive=True)
    assert len(list(sources.read_archive(Path("t"), True))) == 3

import signal
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    MUSIC,
    SPEECH,
    clip,
    finish,
    labelled,
    quiet,
    run,
    start,
    tone,
    wait_for,
    write_audio,
    write_list,
)

from features.settings import RATE
from features.storage.waveforms import stored_waveform
from mirex import Classifier
from mirex.classifier import load_parameters
from mirex.training.scenes import Excerpts, Pool
from mirex.io.lists import Entry
from mirex.training.splits import hold_out

pytestmark = pytest.mark.usefixtures("here")


def test_pretrain_learns_and_resumes_to_the_same_parameters(collection):
    command = ["pretrain", collection, "--steps", 80, "--out"]
    undisturbed, process = start(*command, "a.h5"), start(*command, "b.h5")
    wait_for(Path("b.h5.work/checkpoint.h5").exists, process)
    process.kill()
    finish(process, -signal.SIGKILL)
    assert "resuming" in run(*command, "b.h5", "-numThreads", 2).stderr
    assert "samples a second" in finish(undisturbed).stderr
    assert all(map(np.array_equal, load_parameters("a.h5").arrays, load_parameters("b.h5").arrays))
    assert Path("a.h5.png").read_bytes().startswith(b"\x89PNG")
    assert [Classifier("a.h5")(path).label for path in (MUSIC, SPEECH)] == ["music", "speech"]


def test_one_artist_cannot_be_split(collection):
    write_list("list", [(*row, row[1]) for row in labelled(collection)])
    assert "two or more artists" in run("pretrain", "list", "--out", "p.h5", status=2).stderr


@pytest.mark.parametrize("seed", range(5))
def test_validation_takes_whole_groups_from_every_source(seed):
    entries = [
        Entry(f"{label}{n}", label, group=f"artist{n % 40}", source=f"{label}{n % 2}")
        for label in ("music", "speech")
        for n in range(200)
    ]
    held = [entry for entry, out in zip(entries, hold_out(entries, 0.1, seed), strict=True) if out]
    assert set(Counter(entry.group for entry in held).values()) == {10}
    assert sorted(Counter(entry.source for entry in held).values()) == [10] * 4


def test_the_waveform_store_shortens_silence_and_repairs_damage(here):
    path = write_audio("a.wav", np.r_[tone(440, 2), quiet(9), tone(440, 2)] / 4)
    waveform = stored_waveform(here, path)
    expected = waveform.read(0, 10 * RATE)
    assert len(expected) == 5 * RATE and expected.max() == pytest.approx(1, abs=1e-3)
    with open(waveform.file, "r+b") as file:
        file.seek(9000)
        file.write(b"damage")
    np.testing.assert_array_equal(stored_waveform(here, path).read(0, 10 * RATE), expected)


def member(here, label, sound, source=""):
    path = write_audio(f"{label}.wav", sound / 2)
    return Entry(path, label, source=source), stored_waveform(here, path)


def test_a_source_a_hundred_times_larger_is_drawn_ten_times_as_often(here):
    entry, waveform = member(here, "music", clip("music"), "small")
    pool = Pool([(entry, waveform)] + [(entry._replace(source="large"), waveform)] * 100)
    rng = np.random.default_rng(0)
    assert Counter(pool.pick(rng)[0].source for _ in range(2200))["small"] == pytest.approx(
        200, rel=0.2
    )


@pytest.mark.parametrize(("target", "voice", "backing"), [(1, 2000, 500), (0, 1000, 500)])
def test_talk_and_singing_are_sometimes_put_over_music(here, target, voice, backing):
    sounds = {"instrumental": 500, "singing": 1000, "speech": 2000}
    excerpts = Excerpts([member(here, label, tone(hertz, 8)) for label, hertz in sounds.items()])
    ratios = []
    for seed in range(120):
        entry, sound = excerpts.draw(target, True, np.random.default_rng(seed))
        spectrum = np.abs(np.fft.rfft(sound[RATE : 2 * RATE]))
        if entry.label != "instrumental":
            ratios.append(spectrum[backing] / spectrum[voice])
    assert 0.05 < np.mean(np.array(ratios) > 0.05) < 0.6
    np.testing.assert_array_equal(
        sound, excerpts.draw(target, True, np.random.default_rng(seed))[1]
    )

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import ROOT, SPEECH, clip, environment, quiet, run, table, tone, write_audio

from trained_params.recipe import clips, machines, origins, recorded, vocoder, voices
from trained_params.recipe.sources import TABLE, Row, read_table

pytestmark = pytest.mark.usefixtures("here")


def git(*words):
    command = [
        "git",
        "-C",
        "remote/owner/name",
        "-c",
        "user.name=a",
        "-c",
        "user.email=a@b",
        *words,
    ]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture
def rows():
    """A repository of our own, whose files have changed since the table's commit."""
    for name in ("anna-1", "anna-2", "ben-1"):
        write_audio(f"remote/owner/name/talk/{name}.wav", clip("speech", 0, 3))
    write_audio("remote/owner/name/song.wav", np.r_[tone(320, 2), tone(640, 9)] / 2)
    git("init"), git("add", "."), git("commit", "-m", "first")
    commit = git("rev-parse", "HEAD")
    git("rm", "song.wav"), git("commit", "-m", "second")
    return [
        Row(
            "talk",
            "speech",
            "owner/name",
            commit,
            r"talk/(\w+)-\d\.wav",
            r"\1",
            "chain",
            0,
            60,
            1,
            "",
            "",
        ),
        Row("band", "music", "owner/name", commit, r"song\.wav", "band", "", 2, 4, 1, "", ""),
    ]


def test_the_command_cuts_the_tables_files_and_resumes(rows):
    Path("table").write_text("".join("\t".join(map(str, r)) + "\n" for r in (Row._fields, *rows)))
    command = "-m trained_params.recipe data --clones remote --table table --recorded-only"
    options = {"program": sys.executable, "env": environment(PYTHONPATH=str(ROOT))}
    run(*command.split(), **options)
    listed = table("data/list.tsv")
    assert [row[1:] for row in listed] == [
        ["speech", "anna", "talk"],
        ["speech", "ben", "talk"],
        ["music", "band", "band"],
    ]
    anna, ben, song = (clips.read(row[0]) for row in listed)
    assert len(anna) == 2 * len(ben) and len(song) == 4 * clips.RATE
    assert np.abs(np.fft.rfft(song)).argmax() == 4 * 640
    Path(listed[2][0]).with_name("list.tsv").unlink()
    before = [Path(row[0]).stat().st_mtime_ns for row in listed]
    run(*command.split(), **options)
    after = [Path(row[0]).stat().st_mtime_ns for row in listed]
    assert after[:2] == before[:2] and after[2] > before[2] and table("data/list.tsv") == listed


def test_a_missing_clone_is_fetched_at_its_commit(rows, here, monkeypatch):
    monkeypatch.setattr(origins, "GITHUB", f"file://{here}/remote")
    origins.obtain(rows[1], here / "clones")
    assert [match.string for match, _ in origins.files(rows[1], here / "clones")] == ["song.wav"]


def test_long_pauses_are_shortened():
    second = np.sin(np.arange(clips.RATE))
    shortened = recorded.shorten_pauses(np.r_[quiet(3), second, quiet(3), second], 28)
    assert len(shortened) / clips.RATE == pytest.approx(2.7, abs=0.1)


def test_every_row_is_credited():
    credits = (ROOT / "trained_params/CREDITS.md").read_text()
    for row in read_table(TABLE):
        assert row.credit in credits and row.licence in credits, row
        assert re.fullmatch("[0-9a-f]{40}", row.commit) or row.repository.startswith("debian/")


def test_machines_are_seeded_and_tonal():
    first, again = (machines.engine(np.random.default_rng(1)) for _ in range(2))
    spectrum = np.abs(np.fft.rfft(first[: clips.RATE]))
    assert np.array_equal(first, again) and spectrum.max() > 20 * np.median(spectrum)


@pytest.fixture
def voice():
    pytest.importorskip("pyworld", reason="the recipe's vocoder is not installed")
    return vocoder.analyse(clips.decode(SPEECH.read_bytes(), ".ogg").astype(float))


@pytest.mark.parametrize(("pace", "hertz"), [(0.5, 150), (1.3, 260)])
def test_a_vocoded_voice_has_the_pace_and_pitch_asked_for(voice, pace, hertz):
    frames = np.arange(0, len(voice.pitch) - 1, pace)
    steady = np.ones(len(frames))
    signal = vocoder.synthesise(voice, frames, hertz * steady, steady, np.random.default_rng(0))
    assert len(signal) == pytest.approx(len(voice.signal) / pace, rel=0.01)
    assert vocoder.analyse(signal).usual_pitch == pytest.approx(hertz, rel=0.01)


def test_a_vocoded_voice_keeps_its_class(voice, classifier):
    made = [make(voice, np.random.default_rng(0)) for make in (voices.speak, voices.sing)]
    assert [classifier(signal, clips.RATE).label for signal in made] == ["speech", "music"]

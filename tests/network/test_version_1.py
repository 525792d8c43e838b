"""tests/data/release-0.1.0 has a model that release 0.1.0 wrote, and the answers that it gave."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import MUSIC, ROOT, SPEECH, clip, labelled, labels, quiet, run, write_audio, write_list

from features.settings import RATE
from mirex import Classifier

RELEASED = ROOT / "tests/data/release-0.1.0"
MODEL = RELEASED / "model.h5"
SIGNALS = {
    "talk over music": clip("speech", 0, 12) + 0.6 * clip("music", 0, 12),
    "short": clip("speech", 2, 1.3) + 0.5 * clip("music", 1, 1.3),
    "quiet part": np.r_[
        quiet(3), clip("music", 0, 6) / 2 + clip("speech", 0, 6), clip("speech", 0, 9) / 300
    ],
}

pytestmark = pytest.mark.usefixtures("here")


@pytest.mark.parametrize("name", SIGNALS)
def test_it_gives_the_probabilities_that_it_gave(name):
    expected = json.loads((RELEASED / "probabilities.json").read_text())[name]
    result = Classifier(MODEL)(SIGNALS[name], RATE)
    assert list(result.sample_starts) == expected["starts"]
    assert result.sample_probabilities[:, 0] == pytest.approx(expected["p_music"], abs=1e-5)


def test_its_scratch_folder_answers_in_its_words():
    Path("s").mkdir()
    shutil.copy(MODEL, "s")
    run("-classify", "s", write_list("list", [MUSIC, SPEECH]), "out")
    assert labels("out") == ["Music", "Speech"]


def test_it_gives_a_timeline():
    path = write_audio("a.wav", np.r_[clip("speech", 0, 12), clip("music", 0, 12)])
    rows = [
        line.split() for line in run("segment", path, "-", "--params", MODEL).stdout.splitlines()
    ]
    assert [row[2] for row in rows] == ["speech", "music"]
    assert np.array(rows)[:, :2].astype(float) == pytest.approx(
        np.array([[0, 12], [12, 24]]), abs=2
    )


def test_it_can_be_fine_tuned(collection):
    lists = write_list("train", labelled(collection, "s", "m")), write_list("test", [MUSIC, SPEECH])
    run("-TrainAndClassify", "s", *lists, "out", "--params", MODEL)
    assert labels("out") == ["s", "m"]

import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from helpers import clip, labelled, run, table, write_audio, write_list

from mirex.evaluation.folds import assign_folds
from mirex.evaluation.scores import compare, score
from mirex.io.folders import read_collection
from mirex.io.lists import Entry

pytestmark = pytest.mark.usefixtures("here")

# A submission that says music, and forgets the first file of each fold.
LAZY = """
import sys
if sys.argv[1] == "-classify":
    paths = open(sys.argv[3]).read().splitlines()[1:]
    open(sys.argv[4], "w").writelines(f"{path}\\tmusic\\n" for path in paths)
"""


def test_two_systems_on_gtzans_layout(collection):
    for name in ("music", "speech"):
        shutil.copytree(collection / name, f"data/{name}_wav")
    odd = write_audio("data/music_wav/<img src=x> $(touch hit).wav", clip("speech"))
    lazy = "lazy=" + shlex.join([sys.executable, "-c", LAZY])
    done = run(
        "evaluate", "data", "--out", "o", "--system", "pretrained", "--system", lazy, status=1
    )
    assert "unfiltered" in done.stderr and "McNemar" in done.stdout
    results = json.loads(Path("o/results.json").read_text())
    ours, other = results["systems"]
    assert results["accuracy"] == pytest.approx(np.mean(ours["fold_accuracy"]))
    assert ours["confusion"]["music"] == {"music": 6, "speech": 1, "no answer": 0}
    assert (ours["right"], other["right"], len(other["no_answer"])) == (12, 4, 3)
    rows = table("o/predictions.tsv")
    assert len(rows) == 14 and [row[0] for row in rows[1:] if row[3] != row[4]] == [odd]
    page = Path("o/report.html").read_text()
    assert "&lt;img src=x&gt;" in page and "<img src=x>" not in page and not Path("hit").exists()
    assert 'src="data:audio/mpeg' in page and 'src="data:image/jpeg' in page and "://" not in page

    run("evaluate", "data", "--out", "o", "--system", "pretrained", "--folds", 2)
    assert len(list(Path("o/folds").glob("test-*"))) == 2


def test_a_failed_train_gives_no_answers(collection):
    failing = shlex.join([sys.executable, "-c", LAZY + "sys.exit(sys.argv[1] == '-train')"])
    run("evaluate", collection, "--out", "o", "--system", f"x={failing}", status=1)
    assert len(json.loads(Path("o/results.json").read_text())["systems"][0]["no_answer"]) == 12


def test_refusals(collection):
    write_list("list", [(*row, f"artist {n % 2}") for n, row in enumerate(labelled(collection))])
    assert "too few artists" in run("evaluate", "list", "--out", "o", status=2).stderr
    assert (
        "too few files" in run("evaluate", collection, "--out", "o", "--folds", 7, status=2).stderr
    )
    assert (
        "command" in run("evaluate", collection, "--out", "o", "--system", "nil", status=2).stderr
    )
    assert not Path("o").exists()
    assert "holds other files" in run("evaluate", collection, "--out", ".", status=2).stderr


def test_folds_are_seeded_stratified_and_artist_filtered():
    entries = [Entry(str(n), ("music", "speech")[n >= 60], group=f"a{n // 5}") for n in range(90)]
    folds = assign_folds(entries, 3, 0)
    assert list(np.bincount(folds[:60])) == [20] * 3 and list(np.bincount(folds[60:])) == [10] * 3
    assert (folds.reshape(-1, 5) == folds[::5, None]).all()
    assert (folds == assign_folds(entries, 3, 0)).all() and (
        folds != assign_folds(entries, 3, 1)
    ).any()


def test_musans_layout_gives_artists_and_leaves_out_noise():
    for name in ("music/fma/music-fma-0000", "speech/us-gov/speech-us-gov-0000", "noise/a/b"):
        write_audio(f"musan/{name}.wav", clip("music", 0, 1))
    Path("musan/music/fma/ANNOTATIONS").write_text("music-fma-0000 blues,folk Y Cullah\n")
    found = [(entry.label, entry.group, entry.source) for entry in read_collection("musan")]
    assert found == [("music", "Cullah", "fma"), ("speech", "", "us-gov")]


def test_statistics_equal_values_worked_by_hand():
    truth, folds = np.array(["music", "speech"] * 6), np.repeat([0, 1, 2], 4)
    wrong = np.where(truth == "music", "speech", "music")
    half = np.where(np.arange(12) % 4 < 2, truth, wrong)
    figures = score(truth, np.where(np.arange(12) < 2, wrong, truth), folds)
    assert figures["fold_accuracy"] == [0.5, 1, 1]
    assert figures["standard_deviation"] == pytest.approx(12**-0.5)
    assert figures["interval_95"] == pytest.approx([0.552, 0.953], abs=1e-3)
    assert compare(truth, {"a": truth, "b": half}, folds)["p_value"] == pytest.approx(2 / 2**6)
    friedman = compare(truth, {"a": truth, "b": half, "c": wrong}, folds)
    assert (friedman["statistic"], friedman["p_value"]) == pytest.approx((12, np.exp(-6)))
    assert compare(truth, dict.fromkeys("abc", truth), folds)["p_value"] == 1

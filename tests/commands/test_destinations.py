"""A command replaces only an empty file or its own output."""

import os
import threading
from pathlib import Path

import numpy as np
import pytest
from helpers import MUSIC, SPEECH, labelled, labels, run, write_list
from matplotlib.image import imsave

from mirex.classifier import load_parameters

pytestmark = pytest.mark.usefixtures("here")

PRECIOUS = {
    "audio": lambda path: path.write_bytes(SPEECH.read_bytes()),
    "list": lambda path: path.write_text(f"{MUSIC}\n"),
    "Audacity labels": lambda path: path.write_text("0.000000\t1.500000\tmusic\n"),
    "picture": lambda path: imsave(path, np.eye(9), format="png"),
}
COMMANDS = [
    "segment a.ogg x.png",
    "segment a.ogg - --plot x.png",
    "label a.ogg --plot x.png",
    "-classify s train x.png",
    "-TrainAndClassify s train train x.png --pretrained",
    "pretrain train --out x.png",
    "pretrain train --out x",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_nothing_else_is_replaced(command, collection):
    os.symlink(MUSIC, "a.ogg")
    os.symlink("precious", "x.png")
    write_list("train", labelled(collection))
    for make in PRECIOUS.values():
        make(Path("precious"))
        before = Path("precious").read_bytes()
        assert "will not replace x.png" in run(*command.split(), status=2).stderr
        assert Path("precious").read_bytes() == before
    assert not list(Path().glob("s/features/*")) and not list(Path().glob("*.work"))


def test_labelled_lists_look_like_an_out_and_are_still_safe(collection):
    rows = labelled(collection)
    write_list("train", rows[::2]), write_list("test", rows[1::2])
    assert "labelled list" in run("-classify", "s", "train", "test", status=2).stderr
    run("-train", "s", "train", "--pretrained")
    write_list("paths", [path for path, _ in rows[1::2]])
    assert "one of the inputs" in run("-classify", "s", "paths", "train", status=2).stderr
    for name in ("train", "test", "paths"):  # one OUT may serve every fold
        run("-classify", "s", name, "out")
        assert labels("out") == list("mmmsss")


def test_train_keeps_a_model_file_that_is_not_its_own():
    Path("model.h5").write_text("another program's")
    write_list("train", [(MUSIC, "m"), (SPEECH, "s")])
    assert "will not replace" in run("-train", ".", "train", "--pretrained", status=2).stderr


def test_pretrain_writes_through_a_link_and_into_a_pipe(collection):
    os.symlink("target.h5", "link.h5")
    for _ in range(2):
        run("pretrain", collection, "--steps", 2, "--out", "link.h5")
    os.mkfifo("pipe")
    reader = threading.Thread(
        target=lambda: Path("got.h5").write_bytes(Path("pipe").read_bytes()), daemon=True
    )
    reader.start()
    run("pretrain", collection, "--steps", 2, "--out", "pipe")
    reader.join()
    assert Path("link.h5").is_symlink() and Path("pipe").is_fifo()
    assert load_parameters("got.h5").checksum == load_parameters("target.h5").checksum

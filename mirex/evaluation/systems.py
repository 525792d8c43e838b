"""Submissions, called as the contest's evaluator calls them."""

import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import mirex
from mirex.io import lists
from mirex.cli.arguments import MODES
from mirex.cli.messages import UsageError, say

ROOT = str(Path(mirex.__file__).parent.parent)
LAUNCH = "import sys; sys.path.insert(0, sys.argv.pop(1)); from mirex.cli.main import main; main()"


@dataclass(frozen=True)
class System:
    name: str
    command: list[str]
    training_options: list[str] = field(default_factory=list)
    ours: bool = False

    def call(self, step: str, operands: Sequence[Path], log: Path) -> tuple[int, float]:
        """The exit status and the seconds taken. No shell is involved."""
        options = self.training_options if step == "-train" else []
        command = [*self.command, step, *map(str, operands), *options]
        started = time.monotonic()
        with open(log, "ab") as file:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        if done.returncode:
            say(f"{self.name} {step} ended with status {done.returncode}; see {log}")
        return done.returncode, time.monotonic() - started


def parse_systems(texts: Sequence[str], seed: int, threads: int, extractor: str) -> list[System]:
    systems = []
    for text in texts:
        if text in MODES:
            command = [sys.executable, "-P", "-c", LAUNCH, ROOT]
            command += ["-numThreads", str(threads), "--extractor", extractor]
            systems.append(System(text, command, [f"--{text}", "--seed", str(seed)], ours=True))
            continue
        named = re.fullmatch(r"([\w.+ -]+?)=(.*)", text, re.S)
        name, line = named.groups() if named and " -" not in named[1] else ("", text)
        try:
            command = [line] if shutil.which(line) else shlex.split(line)
        except ValueError as error:
            raise UsageError(f"--system {text}: {error}") from error
        if not command or not shutil.which(command[0]):
            raise UsageError(f"--system {text}: neither {', '.join(MODES)} nor a command that runs")
        systems.append(System(name or line, command))
    if len({system.name for system in systems}) < len(systems):
        raise UsageError("two systems have the same name; use --system NAME=COMMAND")
    return systems


def read_answers(out: Path) -> dict[str, str]:
    """The class of each path. Anything else, or two classes for one path, is no answer."""
    try:
        rows = lists.rows(str(out), lists.LABELS)
    except UsageError as error:
        say(str(error))
        return {}
    answers: dict[str, str] = {}
    for _, (path, *rest) in rows:
        answer = lists.LABELS.get("".join(rest[:1]).lower(), "")
        answers[path] = answer if answers.get(path, answer) == answer else ""
    return answers

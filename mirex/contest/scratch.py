"""The model in a scratch folder, which must never answer for another fold."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from features.storage.files import atomic_write
from features.settings import INPUT_SETTINGS
from mirex.classifier import load_parameters
from mirex.io.lists import CONTEST_WORDS
from mirex.cli.messages import UsageError
from mirex.io.destinations import exclusive
from network import parameters


@dataclass(frozen=True)
class Model:
    parameters: parameters.Parameters
    words: dict[str, str]  # what OUT calls each class
    trained_on: list[str] = field(default_factory=list)  # real paths


class ScratchModel:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.path = scratch / "model.h5"
        self.unfinished = scratch / "model.unfinished"

    @contextmanager
    def replacing(self) -> Iterator[None]:
        """The old model stops answering at once, and stays so unless the block ends well."""
        with exclusive(self.scratch / "model.lock", f"another -train is running in {self.scratch}"):
            with atomic_write(self.unfinished):
                pass
            yield
            self.unfinished.unlink()

    def save(self, model: Model) -> None:
        notes = {"words": model.words, "trained_on": model.trained_on}
        parameters.save(self.path, model.parameters, INPUT_SETTINGS, notes)

    def load(self) -> Model:
        """The shipped parameters if nothing was ever trained here."""
        if self.unfinished.exists():
            raise UsageError(
                f"the last -train in {self.scratch} did not finish; run it again before -classify"
            )
        if not self.path.exists():
            return Model(load_parameters(), CONTEST_WORDS)
        trained, notes = parameters.load(self.path, INPUT_SETTINGS)
        return Model(trained, notes.get("words", CONTEST_WORDS), notes.get("trained_on", []))

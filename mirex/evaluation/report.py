"""The self-contained HTML report."""

import base64
import io
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import numpy as np
import soundfile

from features.audio.decoding import UnreadableAudioError
from features.audio.recording import Recording
from features.settings import RATE
from mirex.io import plots
from mirex.classifier import Classifier, Result
from mirex.io.lists import Entry

SHOWN = 6  # mistakes for each system
EXAMINED = 300
PLAYED_SECONDS = 30


class Mistake(NamedTuple):
    system: str
    entry: Entry
    answer: str
    model: Path  # of its fold; another submission has none


def render(
    collection: str, results: dict[str, Any], mistakes: Sequence[Mistake], extractor: str
) -> str:
    classifier = cache(lambda model: Classifier(model, extractor))
    cards = {}
    for system in results["systems"]:
        examined = []
        for mistake in [m for m in mistakes if m.system == system["name"]][:EXAMINED]:
            with suppress(UnreadableAudioError):
                model = mistake.model if mistake.model.exists() else None
                result = classifier(model).classify(mistake.entry.path)
                chance = result.p_music if mistake.entry.label == "music" else result.p_speech
                examined.append((chance or 0, mistake, result))
        examined.sort(key=lambda item: item[0])
        cards[system["name"]] = [_card(*item) for item in examined[:SHOWN]]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["percent"] = "{:.1%}".format
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    page = template.render(collection=collection, cards=cards, **results)
    return page.encode(errors="replace").decode()  # a file name may not be UTF-8


def _card(chance: float, mistake: Mistake, result: Result) -> dict[str, Any]:
    recording = Recording.from_file(mistake.entry.path)
    figure = plots.probabilities(recording, result.sample_starts, result.sample_probabilities[:, 0])
    start = int(result.sample_starts[:1].sum() * RATE)
    signal = next(recording.excerpts([(start, start + PLAYED_SECONDS * RATE)]))
    sound = io.BytesIO()
    soundfile.write(sound, signal / max(np.abs(signal).max() / 0.8, 1e-3), RATE, format="MP3")
    return {
        "mistake": mistake,
        "chance": chance,
        "own_model": mistake.model.exists(),
        "image": base64.b64encode(plots.render(figure, "jpg")).decode(),
        "sound": base64.b64encode(sound.getvalue()).decode(),
    }

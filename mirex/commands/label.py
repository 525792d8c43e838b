"""`label` and `segment`: commands with no scratch folder and no list."""

import json
import os
from pathlib import Path

from features.audio.decoding import UnreadableAudioError
from features.audio.recording import Recording
from mirex.classifier import SILENCE, UNKNOWN, Classifier, Result
from mirex.io.folders import recordings_in
from mirex.io.lists import CONTEST_WORDS
from mirex.cli.messages import UsageError, say
from mirex.io.destinations import check_writable, table_cell, write_lines
from mirex.cli.workers import each_recording, remark

COLUMNS = ("path", "label", "p_music", "p_speech")
STDOUT = Path("-")


def label(
    named: list[str],
    form: str,
    params: Path | None,
    plot: Path | None,
    threads: int,
    extractor: str,
) -> int:
    paths = [
        file for path in named for file in (recordings_in(path) if os.path.isdir(path) else [path])
    ]
    if not paths:
        raise UsageError(f"there is no audio in {', '.join(named)}")
    if plot and len(paths) > 1:
        raise UsageError(f"--plot draws one recording, and there are {len(paths)}")
    _check_plot(plot, [*paths, params or ""])
    classifier = Classifier(params, extractor)
    if form == "tsv":
        write_lines(STDOUT, ["\t".join(COLUMNS)])
    status = 0
    results = each_recording(classifier.classify, paths, threads, "labelling")
    for result, path in zip(results, paths, strict=True):
        write_lines(STDOUT, [_row(path, result, form)])
        if result is None:
            status = 1
            continue
        remark(path, result.label == SILENCE, result.truncated)
        if plot:
            from mirex.io import plots

            p_music = result.sample_probabilities[:, 0]
            title = f"{Path(path).name}: {result.label}"
            figure = plots.probabilities(
                Recording.from_file(path), result.sample_starts, p_music, title
            )
            plots.save(figure, plot)
    return status


def _row(path: str, result: Result | None, form: str) -> str:
    name = result.label if result else UNKNOWN
    chances = (result.p_music, result.p_speech) if result else (None, None)
    if form == "jsonl":
        rounded = [None if p is None else round(p, 4) for p in chances]
        return json.dumps(dict(zip(COLUMNS, (path, name, *rounded), strict=True)))
    return "\t".join([table_cell(path), name, *("" if p is None else f"{p:.4f}" for p in chances)])


def segment(
    path: str, out: Path, form: str, params: Path | None, plot: Path | None, extractor: str
) -> int:
    check_writable(out, [path, params or ""])
    _check_plot(plot, [path, out, params or ""])
    try:
        recording = Recording.from_file(path)
        segments = Classifier(params, extractor).segment(recording)
    except UnreadableAudioError as error:
        say(f"{path}: unreadable: {error}")
        return 1
    remark(path, not segments, recording.cut_short)
    if form == "2015":
        lines = [f"{a:.3f}\t{b - a:.3f}\t{CONTEST_WORDS[name]}" for a, b, name in segments]
    else:
        lines = [f"{a:.3f}\t{b:.3f}\t{name}" for a, b, name in segments]
    write_lines(out, lines)
    if plot:
        from mirex.io import plots

        plots.save(plots.timeline(recording, segments, Path(path).name), plot)
    return 0


def _check_plot(plot: Path | None, inputs: list[str | Path]) -> None:
    if plot:
        from mirex import plots  # matplotlib is slow to load

        plots.image_format(plot)
        check_writable(plot, inputs)

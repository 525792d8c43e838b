"""Activations to segments, by pure functions for each track."""

from typing import NamedTuple

import numpy as np

from features.audio.silence import close_pauses, runs
from mirex.detection.activations import Activations
from mirex.labels import MUSIC, SPEECH


class Segment(NamedTuple):
    onset: float  # seconds
    offset: float
    label: str


class Rule(NamedTuple):
    threshold: float  # a probability above it speaks for the track
    switch_cost: float  # in log-odds times seconds
    longest_pause: float  # seconds; one no longer than this stays inside its segment
    shortest: float  # seconds


# Chosen on programmes made from held-out training audio, by benchmarks/tune_decoding.py.
RULES = {MUSIC: Rule(0.2, 3, 0.5, 1), SPEECH: Rule(0.2, 2, 0.5, 0.3)}
MAX_LOG_ODDS = 4  # so that a few sure steps cannot outweigh many
EDGE = 0.7  # of a segment's median probability


def most_likely(probabilities: np.ndarray, threshold: float, switch_cost: float) -> np.ndarray:
    """Viterbi's path through "heard" and "not heard". The cost is in log-odds times steps."""
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    log_odds = np.log(bounded / (1 - bounded) * (1 - threshold) / threshold)
    # With two states, it is enough to carry by how much the best heard path leads.
    leads, lead = [], 0.0
    for evidence in np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS).tolist():
        lead = min(max(lead, -switch_cost), switch_cost) + evidence
        leads.append(lead)
    path, heard = [], lead > 0
    for lead in reversed(leads):
        heard = lead > (-switch_cost if heard else switch_cost)
        path.append(heard)
    return np.array(path[::-1], bool)


def heard_steps(probabilities: np.ndarray, step: float, rule: Rule) -> np.ndarray:
    """For each step of `step` seconds, whether the track is on."""
    heard = most_likely(probabilities, rule.threshold, rule.switch_cost / step)
    heard = close_pauses(heard & (probabilities > 0), rule.longest_pause / step)
    return without_short(trimmed(heard, probabilities), rule.shortest / step)


def trimmed(heard: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """An activation rises before its sound and falls after it, so each run loses its slopes."""
    kept = np.zeros_like(heard)
    for start, stop in runs(heard):
        own = probabilities[start:stop]
        high = start + np.flatnonzero(own >= EDGE * np.median(own))
        kept[high[0] : high[-1] + 1] = True
    return kept


def without_short(heard: np.ndarray, shortest: float) -> np.ndarray:
    """A recording that is short itself keeps what fills half of it."""
    kept = heard.copy()
    for start, stop in runs(heard):
        kept[start:stop] = stop - start >= min(shortest, len(heard) / 2)
    return kept


def segments_of(
    activations: Activations, exclusive: bool = False, rules: dict[str, Rule] = RULES
) -> list[Segment]:
    """In order of onset. With `exclusive`, talk over music is speech alone."""
    step = activations.step
    heard = {label: heard_steps(activations[label], step, rule) for label, rule in rules.items()}
    if exclusive:
        heard[MUSIC] = without_short(heard[MUSIC] & ~heard[SPEECH], rules[MUSIC].shortest / step)
    segments = (
        Segment(round(start * step, 3), round(min(stop * step, activations.seconds), 3), label)
        for label, steps in heard.items()
        for start, stop in runs(steps).tolist()
    )
    return sorted(segment for segment in segments if segment.offset > segment.onset)


def mean_probability(activations: Activations, segment: Segment) -> float:
    first, last = (round(time / activations.step) for time in segment[:2])
    return float(activations[segment.label][first : max(last, first + 1)].mean())

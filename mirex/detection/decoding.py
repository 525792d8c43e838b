"""Activations to segments, by pure functions for each track."""

from array import array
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
RULES = {MUSIC: Rule(0.4, 3, 0.5, 1), SPEECH: Rule(0.3, 2, 0.5, 0.3)}
MAX_LOG_ODDS = 6  # so that a few sure steps cannot outweigh many
REACH = 1.9  # seconds by which a boundary may move
CHANGE_WEIGHT = 7  # in log-odds times seconds, for a change of 1


def evidence_of(probabilities: np.ndarray, threshold: float) -> np.ndarray:
    """Each step's log-odds for the track, which are 0 at the threshold."""
    bounded = np.clip(probabilities, 1e-6, 1 - 1e-6)
    log_odds = np.log(bounded / (1 - bounded) * (1 - threshold) / threshold)
    return np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS)


def most_likely(evidence: np.ndarray, switch_cost: float) -> np.ndarray:
    """Viterbi's path through "heard" and "not heard". The cost is in log-odds times steps."""
    # With two states, it is enough to carry by how much the best heard path leads.
    leads, lead = array("d"), 0.0  # a list would take four times the memory
    for log_odds in evidence.data:
        lead = min(max(lead, -switch_cost), switch_cost) + log_odds
        leads.append(lead)
    path, heard = [], lead > 0
    for lead in reversed(leads):
        heard = lead > (-switch_cost if heard else switch_cost)
        path.append(heard)
    return np.array(path[::-1], bool)


def heard_steps(
    probabilities: np.ndarray, changes: np.ndarray, step: float, rule: Rule
) -> np.ndarray:
    """For each step of `step` seconds, whether the track is on."""
    sounding, gains = probabilities > 0, changes * CHANGE_WEIGHT / step
    heard = most_likely(evidence_of(probabilities, rule.threshold), rule.switch_cost / step)
    heard = close_pauses(heard & sounding, rule.longest_pause / step)
    heard = placed(heard, evidence_of(probabilities, 0.5), gains, round(REACH / step))
    heard = close_pauses(heard & sounding, rule.longest_pause / step)
    return without_short(heard, rule.shortest / step)


def placed(heard: np.ndarray, evidence: np.ndarray, gains: np.ndarray, reach: int) -> np.ndarray:
    """An activation takes a second to rise, so each boundary moves to where the sound changes.

    A boundary before a step earns that step's gain, and pays for the evidence that it misplaces.
    """
    before = np.append(0, np.cumsum(evidence, dtype=float))[:-1]
    as_onset, as_offset = gains - before, gains + before
    edges = np.flatnonzero(heard[1:] != heard[:-1]) + 1
    # None may go further than halfway to the next, so they keep their order.
    limits = np.concatenate([[0], (edges[:-1] + edges[1:]) // 2, [len(heard) - 1]])
    moved = heard.copy()
    for edge, low, high in zip(edges, limits, limits[1:], strict=False):
        near = slice(max(low + 1, edge - reach), min(high, edge + reach) + 1)
        best = near.start + (as_onset if heard[edge] else as_offset)[near].argmax()
        moved[best:edge], moved[edge:best] = heard[edge], heard[edge - 1]
    return moved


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
    heard = {
        label: heard_steps(activations[label], activations.changes, step, rule)
        for label, rule in rules.items()
    }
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

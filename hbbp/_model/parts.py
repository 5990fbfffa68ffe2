"""Cut a message into its requests, by dynamic programming over its clauses."""

from functools import lru_cache

import numpy as np
import regex

from hbbp._model.answers import Part
from hbbp._model.hyperparameters import Dialogue
from hbbp._model.state import Model
from hbbp._scoring.table import COURTESY


@lru_cache(maxsize=16)
def _joint(conjunctions: str, spaceless_conjunctions: str) -> regex.Pattern[str]:
    """What stands between clauses. A stop with no space after it is inside a number or address."""
    return regex.compile(
        r"(?:[,;.!?:…،؛؟।]++(?=\s|\Z)|[\n，。；！？、]|(?<=\s)[-–—&+]++(?=\s)"
        r"|(?<![^\s,;])\L<words>(?![^\s,:])|\L<spaceless>)\s*+",
        regex.IGNORECASE,
        words=conjunctions.split(),
        spaceless=spaceless_conjunctions.split(),
    )


def parts_of(model: Model, text: str) -> list[Part]:
    """At least one. A message without two requests is one part, with the answer of `classify`."""
    clauses = _clauses(text, model.decision.dialogue)
    parts = _requests(model, text, clauses) if len(clauses) > 1 else []
    if len(parts) > 1:
        return parts
    return [Part(*model.decision.prediction(*model.scorer.best(text)), 0, len(text))]


def _clauses(text: str, dialogue: Dialogue) -> list[tuple[int, int]]:
    joints = _joint(dialogue.conjunctions, dialogue.spaceless_conjunctions).finditer(text)
    edges = [0, *(edge for joint in joints for edge in joint.span()), len(text)]
    return [
        (end - len(clause.lstrip()), start + len(clause.rstrip()))
        for start, end in zip(edges[::2], edges[1::2], strict=True)
        if (clause := text[start:end]).strip()
    ]


def _stands_alone(
    text: str, clauses: list[tuple[int, int]], first: int, end: int, min_words: int
) -> bool:
    """Whether a courtesy is more than small talk: a whole phrase that a conjunction joins on."""
    joints = [
        text[clauses[after - 1][1] : clauses[after][0]]
        for after in (first, end)
        if 0 < after < len(clauses)
    ]
    words = text[clauses[first][0] : clauses[first][1]].split(maxsplit=min_words)
    return len(words) >= min_words and any(map(str.isalpha, "".join(joints)))


def _requests(model: Model, text: str, clauses: list[tuple[int, int]]) -> list[Part]:
    dialogue, decision, count = model.decision.dialogue, model.decision, len(clauses)
    runs = [
        (first, end)
        for end in range(1, count + 1)
        for first in range(max(end - dialogue.max_clauses, 0), end)
    ]
    runs += [(0, count)] * (count > dialogue.max_clauses)
    best, scopes, totals = model.leaders(
        text[clauses[first][0] : clauses[end - 1][1]] for first, end in runs
    )
    is_request = scopes > decision.thresholds[best]
    if (messages := model.table_scorer.table.messages) is not None:
        for run in np.flatnonzero(messages.intent_tiers[best] == COURTESY).tolist():
            is_request[run] &= _stands_alone(text, clauses, *runs[run], dialogue.min_courtesy_words)
    values = np.where(is_request, scopes - dialogue.part_cost, -dialogue.gap_cost).tolist()

    sums, last_runs = [0.0] + [-np.inf] * count, [0] * (count + 1)
    for run, (first, end) in enumerate(runs):
        if sums[first] + values[run] > sums[end]:
            sums[end], last_runs[end] = sums[first] + values[run], run

    parts: list[Part] = []
    end = count
    while end:
        run = last_runs[end]
        first = runs[run][0]
        if is_request[run]:
            answer = decision.prediction(int(best[run]), float(scopes[run]), float(totals[run]))
            part = Part(*answer, clauses[first][0], clauses[end - 1][1])
            if parts and parts[-1].label == part.label:  # one request, said at length
                later = parts.pop()
                surer = max(part, later, key=lambda own: own.confidence)
                part = surer._replace(start=part.start, end=later.end)
            parts.append(part)
        end = first
    return parts[::-1]

"""A model's free-text answer as it is shown: with its label marked, and cut short if it is long."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from glue_core.benchmark import Task
from glue_core.predictions import Predictions, is_invalid
from glue_core.render.html import render
from glue_core.text import AROUND, LONG, ends_of

MOST_LINES = 4

Pieces = list[tuple[str, bool]]  # a text in pieces, and whether each is marked


class RawAnswer(NamedTuple):
    """An answer in pieces, of which the label is marked."""

    pieces: Pieces  # none if the answer is empty
    excerpt: Pieces  # none if the whole answer is short
    length: int


def raw_answer(text: str, start: int = 0, end: int = 0) -> RawAnswer:
    """Mark the label from `start` to `end`. Without one, the excerpt has the text's ends."""
    if not text.strip():
        return RawAnswer([], [], 0)
    before, label, after = text[:start].lstrip(), text[start:end], text[max(start, end) :].rstrip()
    whole = [(before, False), (label, True), (after, False)]
    if not label:
        whole = [(text.strip(), False)]
    if len(text) < LONG and text.strip().count("\n") < MOST_LINES:
        return RawAnswer(whole, [], len(text))
    excerpt = [(_end_of(before), False), (ends_of(label), True), (_start_of(after), False)]
    return RawAnswer(whole, excerpt if label else [(ends_of(text), False)], len(text))


def preview(task: Task, answers: Predictions) -> Markup:
    """Show a few different answers for each label, and a few that are unreadable."""
    assert answers.raw is not None
    values = answers.values
    unreadable = values == "" if task.kind == "text" else is_invalid(values)
    kinds = np.where(unreadable, len(task.labels) + 1, values if task.labels else 0)
    different = pd.DataFrame({"kind": kinds, "text": answers.raw}).drop_duplicates()
    some = (
        different.groupby("kind").head(2 if task.labels else 4).sort_values("kind", kind="stable")
    )
    shown = []
    for n in [*some.index[:8], *some.index[8:][-2:]]:
        label = task.labels[values[n]] if task.labels else str(values[n])
        raw = raw_answer(answers.raw[n], *(() if answers.marks is None else answers.marks[n]))
        row = n if answers.rows is None else answers.rows[n]
        shown.append((row, "Unreadable" if unreadable[n] else label, raw))
    return render("preview.html", answers=shown)


def _start_of(text: str) -> str:
    return text if len(text) <= AROUND else f"{text[:AROUND]}…"


def _end_of(text: str) -> str:
    return text if len(text) <= AROUND else f"…{text[-AROUND:]}"

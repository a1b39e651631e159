"""Examples and findings as HTML cards, for the pages and the report."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.analysis.diagnostics.findings import Finding
from glue_core.benchmark import Task
from glue_core.predictions import Predictions
from glue_core.render.html import Link, render
from glue_core.render.raw_answers import Pieces, RawAnswer, raw_answer
from glue_core.store import Entry
from glue_core.text import rounded

MARKED = "Yellow marks the words that differ between two similar texts."
_LABEL_MARKED = "Blue marks the words of an answer that were read as its label."

Rows = NDArray[np.intp]


def cards(task: Task, split: str, rows: Rows, entries: Sequence[Entry]) -> Markup:
    """A card an example. In a paired set, the card also has the labels of the other direction."""
    table, part = _reader(task, split, np.union1d(rows, rows ^ 1) if task.paired else rows, entries)
    shown = []
    for row in map(int, rows):
        parts = [
            part(row, f"Example {row}", highlighted(*(str(table.at[row, c]) for c in task.inputs)))
        ]
        parts += [part(row ^ 1, "Order swapped", [])] if task.paired else []
        shown.append({"parts": parts, "tags": table.at[row, "tags"] if task.tag_sets else ""})
    return render("cards.html", cards=shown)


def pair_cards(task: Task, split: str, pairs: Sequence[Rows], entries: Sequence[Entry]) -> Markup:
    """A card for each minimal pair, with the words that differ between its examples marked."""
    table, part = _reader(task, split, np.concatenate(pairs), entries)
    shown = []
    for pair in pairs:
        by_input = [highlighted(*map(str, table.loc[pair, column])) for column in task.inputs]
        texts = zip(map(int, pair), zip(*by_input, strict=True), strict=True)
        shown.append(
            {"parts": [part(row, f"Example {row}", own) for row, own in texts], "tags": ""}
        )
    return render("cards.html", cards=shown)


def findings(
    found: Iterable[tuple[Finding, Markup, Link | None, str]], *, of_pair: bool = False
) -> Markup:
    """Each finding with its examples, and a link with its words. `of_pair`: it is on A and B."""

    def bars(finding: Finding) -> list[tuple[str, float, str]]:
        return [(name, round(max(value, 0), 1), rounded(value)) for name, value in finding.bars]

    def tone(finding: Finding) -> str:
        return "gb-pair" if of_pair else "gb-weak" if finding.behind else ""

    return render("findings.html", findings=[(f, bars(f), *rest) for f, *rest in found], tone=tone)


def label_legend(task: Task, entries: Sequence[Entry]) -> str:
    """What the mark in a raw answer means, if these entries' answers have any."""
    marked = any(one.marks is not None for entry in entries for one in entry.predictions(task))
    return _LABEL_MARKED if marked else ""


def one_a_pair(task: Task, rows: Rows) -> Rows:
    """A card shows both directions, so a pair needs only the first of its rows."""
    if not task.paired:
        return rows
    return rows[np.sort(np.unique(rows // 2, return_index=True)[1])]


def highlighted(*texts: str) -> list[Pieces]:
    """Of two texts that are mostly alike, the words that differ are marked."""
    plain = [[(text, False)] for text in texts]
    if len(texts) != 2:
        return plain
    tokens = [re.findall(r"\w+(?:['’]\w+)*|\W", text) for text in texts]
    words = [[(i, t.casefold()) for i, t in enumerate(own) if t[0].isalnum()] for own in tokens]
    left, right = ([word for _, word in side] for side in words)
    matcher = difflib.SequenceMatcher(None, left, right, autojunk=False)
    if matcher.ratio() < 0.3:
        return plain
    marks = [np.zeros(len(own), bool) for own in tokens]
    for kind, *ends in matcher.get_opcodes():
        for marked, places, (start, stop) in zip(marks, words, (ends[:2], ends[2:]), strict=True):
            if kind != "equal" and start < stop:
                marked[places[start][0] : places[stop - 1][0] + 1] = True
    return [
        [
            ("".join(token for token, _ in run), mark)
            for mark, run in groupby(zip(own, marked.tolist(), strict=True), lambda pair: pair[1])
        ]
        for own, marked in zip(tokens, marks, strict=True)
    ]


def _reader(
    task: Task, split: str, rows: Rows, entries: Sequence[Entry]
) -> tuple[pd.DataFrame, Callable[[int, str, Sequence[Pieces]], dict[str, Any]]]:
    """These rows as a table, and a function that makes one of them a part of a card."""
    table = examples.table(task, split, rows, entries)
    seeds = [seed for entry in entries for seed in entry.seeds_on(task)]
    outcomes = [
        (s, examples.errors(s, task), examples.unreadable([s], task), breakdown.confidence(s, task))
        for s in seeds
    ]
    names = [re.sub(r"(?<=\D)(\d)$", r" \1", column).capitalize() for column in task.inputs]

    def part(row: int, title: str, texts: Sequence[Pieces]) -> dict[str, Any]:
        answers = [
            {
                "model": seed.name,
                "right": not wrong[row],
                "said": "unreadable" if unread[row] else table.at[row, f"prediction: {seed.name}"],
                "sure": f"{sure[0][row]:.0%}" if sure and not unread[row] else "",
                "raw": _raw(seed.predictions(task)[0], row),
            }
            for seed, wrong, unread, sure in outcomes
            if not np.isnan(wrong[row])
        ]
        inputs = list(zip(names, texts, strict=False))
        return {"title": title, "inputs": inputs, "gold": table.at[row, "gold"], "answers": answers}

    return table, part


def _raw(answers: Predictions, row: int) -> RawAnswer | None:
    if answers.raw is None:
        return None
    place = row if answers.rows is None else int(np.searchsorted(answers.rows, row))
    start, end = (0, 0) if answers.marks is None else map(int, answers.marks[place])
    return raw_answer(answers.raw[place] or "", start, end)

"""Examples and findings as HTML cards, for the pages and the report.

A card has the owner's marks, and a button to change them, only if it is given those.
"""

import difflib
import re
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.benchmark import Task
from glue_core.predictions import Predictions
from glue_core.render.html import Linker, no_links, render
from glue_core.render.raw_answers import Pieces, RawAnswer, raw_answer
from glue_core.results.diagnostics import people
from glue_core.results.diagnostics.example_lists import ExampleList
from glue_core.results.diagnostics.findings import FindingList
from glue_core.store import Entry
from glue_core.store.marks import NO_MARKS, Marks
from glue_core.text import rounded

_MARKED = "Yellow marks the words that differ between two similar texts."
_LABEL_MARKED = "Blue marks the words of an answer that were read as its label."

Rows = NDArray[np.intp]


def cards(listed: ExampleList, marks: Marks = NO_MARKS) -> Markup:
    """Write a card for each example. In a paired set, it also has the other direction's labels."""
    task, rows = listed.task, one_a_pair(listed.task, listed.rows)
    needed = np.union1d(rows, rows ^ 1) if task.paired else rows
    table, part = _reader(task, listed.split, needed, listed.entries, marks)
    shown, remarks = [], listed.remarks()
    for row in map(int, rows):
        parts = [
            part(row, f"Example {row}", highlighted(*(str(table.at[row, c]) for c in task.inputs)))
        ]
        parts[0]["remark"] = remarks.get(row, "")
        parts += [part(row ^ 1, "Order swapped", [])] if task.paired else []
        shown.append({"parts": parts, "tags": table.at[row, "tags"] if task.tag_sets else ""})
    return render("cards.html", cards=shown)


def pair_cards(
    task: Task, split: str, pairs: Sequence[Rows], entries: Sequence[Entry], marks: Marks = NO_MARKS
) -> Markup:
    """Write a card for each minimal pair, with the words that differ marked."""
    table, part = _reader(task, split, np.concatenate(pairs), entries, marks)
    shown = []
    for pair in pairs:
        by_input = [highlighted(*map(str, table.loc[pair, column])) for column in task.inputs]
        texts = zip(map(int, pair), zip(*by_input, strict=True), strict=True)
        shown.append(
            {"parts": [part(row, f"Example {row}", pieces) for row, pieces in texts], "tags": ""}
        )
    return render("cards.html", cards=shown)


def findings(listed: FindingList, link: Linker = no_links, marks: Marks = NO_MARKS) -> Markup:
    """Write each finding with its examples, and the notes on them all."""
    shown = [
        (
            each.finding,
            cards(each.examples, marks) if each.examples else "",
            link(each.link),
            each.link_text,
        )
        for each in listed.shown
    ]
    paired = any(each.examples and len(each.finding.task.inputs) == 2 for each in listed.shown)
    return render(
        "findings.html",
        shown=shown,
        of_pair=listed.of_pair,
        notes=[_MARKED if paired else "", *listed.notes],
        rounded=rounded,
    )


def legend(listed: ExampleList) -> list[str]:
    """Say how to read these examples' cards."""
    task = listed.task
    answers = (seed for entry in listed.entries for seed in entry.predictions(task))
    return [
        "A card has both orders of its two sentences." if task.paired else "",
        _MARKED if len(task.inputs) == 2 else "",
        _LABEL_MARKED if any(seed.marks is not None for seed in answers) else "",
    ]


def one_a_pair(task: Task, rows: Rows) -> Rows:
    """Keep the first row of each pair, since a card shows both directions."""
    if not task.paired:
        return rows
    return rows[np.sort(np.unique(rows // 2, return_index=True)[1])]


def highlighted(*texts: str) -> list[Pieces]:
    """Mark the words that differ between two texts that are mostly alike."""
    plain = [[(text, False)] for text in texts]
    if len(texts) != 2:
        return plain
    tokens = [re.findall(r"\w+(?:['’]\w+)*|\W", text) for text in texts]
    words = [
        [(i, t.casefold()) for i, t in enumerate(pieces) if t[0].isalnum()] for pieces in tokens
    ]
    left, right = ([word for _, word in side] for side in words)
    matcher = difflib.SequenceMatcher(None, left, right, autojunk=False)
    if matcher.ratio() < 0.3:
        return plain
    marks = [np.zeros(len(pieces), bool) for pieces in tokens]
    for kind, *ends in matcher.get_opcodes():
        for marked, places, (start, stop) in zip(marks, words, (ends[:2], ends[2:]), strict=True):
            if kind != "equal" and start < stop:
                marked[places[start][0] : places[stop - 1][0] + 1] = True
    return [
        [
            ("".join(token for token, _ in run), mark)
            for mark, run in groupby(
                zip(pieces, marked.tolist(), strict=True), lambda pair: pair[1]
            )
        ]
        for pieces, marked in zip(tokens, marks, strict=True)
    ]


def _reader(
    task: Task, split: str, rows: Rows, entries: Sequence[Entry], marks: Marks
) -> tuple[pd.DataFrame, Callable[[int, str, Sequence[Pieces]], dict[str, Any]]]:
    """Give these rows as a table, and a function that makes one of them a part of a card."""
    table = examples.table(task, split, rows, entries)
    seeds = [seed for entry in entries for seed in entry.seeds_on(task)]
    outcomes = [
        (s, examples.errors(s, task), examples.unreadable([s], task), breakdown.confidence(s, task))
        for s in seeds
    ]
    names = [re.sub(r"(?<=\D)(\d)$", r" \1", column).capitalize() for column in task.inputs]
    tallies, marked = people.tallies(task, split, rows.tolist()), marks.on(task, split)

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
        return {
            "title": title,
            "inputs": list(zip(names, texts, strict=False)),
            "gold": table.at[row, "gold"],
            "answers": answers,
            "votes": tallies.get(row),
            "votes_credit": people.credit(task),
            "mark": marked.get(row),
            "to_mark": {"task": task.key, "split": split, "row": row} if marks.editable else None,
        }

    return table, part


def _raw(answers: Predictions, row: int) -> RawAnswer | None:
    if answers.raw is None:
        return None
    place = row if answers.rows is None else int(np.searchsorted(answers.rows, row))
    start, end = (0, 0) if answers.marks is None else map(int, answers.marks[place])
    return raw_answer(answers.raw[place] or "", start, end)

"""Find a split's sentences in a table, in columns of their own or within prompts."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.errors import CorpusMissingError, InputError
from glue_core.formats.profile import Column, Profile
from glue_core.formats.table import Table, quoted
from glue_core.text import counted, squash
from glue_core.vocabulary import Role

AGREEMENT = 0.8  # tokenisers and spreadsheets change some sentences
_WORD = re.compile(r"[^\W_]+")
_OPENING = 3  # words by which an example is looked up in a prompt
_LONGEST = 120  # words of a sentence that could contain a shorter example


def sentence_columns(profile: Profile) -> list[Column]:
    """Return the columns that could repeat the examples' sentences."""
    answers = (Role.ID, Role.PREDICTION, Role.PARSED_ANSWER)
    return [c for c in profile.columns if c.role not in answers and c.has_sentences]


def examples_of(task: Task, split: str) -> pd.DataFrame | None:
    """Return a split's examples, or None if they are not on this machine."""
    try:
        return (
            datasets.load(task, split)
            if task.has(split) and datasets.holding(task, split)
            else None
        )
    except CorpusMissingError:
        return None


def inputs_in(profile: Profile, task: Task, split: str) -> set[str]:
    """Return those of the task's inputs that the table repeats from this split, in any order."""
    columns = sentence_columns(profile)
    examples = examples_of(task, split) if columns else None
    if examples is None:
        return set()
    if repeated := input_columns(columns, examples, task):
        return set(repeated)
    return set(task.inputs) if _prompt_column(columns, examples, task) else set()


def input_columns(
    columns: Sequence[Column], examples: pd.DataFrame, task: Task
) -> dict[str, Column]:
    """Return the column for each input that one of them repeats, whatever its heading."""
    matches: dict[str, Column] = {}
    for name in task.inputs:
        known = set(map(squash, examples[name].tolist())) - {""}
        shares = {
            column: np.mean([squash(text) in known for text in column.texts])
            for column in columns
            if column not in matches.values()
        }
        best = max(shares, key=shares.__getitem__, default=None)
        if best and shares[best] >= AGREEMENT:
            matches[name] = best
    return matches


def rows_by_sentences(
    profile: Profile, task: Task, split: str, by_ids: NDArray[Any] | None
) -> NDArray[Any] | None:
    """Return each row's position by its sentences, or None if the table has none of the split's.

    Where the ids mostly agree, they place the rows whose sentences were changed or are repeated.
    """
    columns = sentence_columns(profile)
    examples = examples_of(task, split) if columns else None
    if examples is None:
        return None
    texts = {
        name: column.cells.to_pylist()
        for name, column in input_columns(columns, examples, task).items()
    }
    if not texts and (prompts := _prompt_column(columns, examples, task)):
        quoted_rows = [*map(_example_finder(examples, task), prompts.cells.to_pylist())]
        for name in task.inputs:
            known = examples[name].tolist()
            texts[name] = ["" if row is None else known[row] for row in quoted_rows]
    return match_texts(profile.table, texts, task, split, by_ids) if texts else None


def match_texts(
    table: Table,
    texts: Mapping[str, Sequence[str]],
    task: Task,
    split: str,
    by_ids: NDArray[Any] | None,
    *,
    shared: bool = False,
) -> NDArray[Any]:
    """Return each row's position in the split, given the table's `texts` for some inputs.

    With only some of the inputs, several examples may match. Unless a row can be `shared`, as tags
    can, that is an error.
    """
    examples = datasets.load(task, split)
    ours = [*zip(*(examples[name].tolist() for name in texts), strict=True)]
    theirs = [*zip(*texts.values(), strict=True)]
    rows = np.full(len(table), -1) if by_ids is None else by_ids.copy()
    open_rows = [n for n, row in enumerate(rows) if row < 0 or not _same(ours[row], theirs[n])]
    if not open_rows:
        return rows
    ids_mostly_agree = len(open_rows) <= (1 - AGREEMENT) * len(table)
    if not ids_mostly_agree:
        open_rows = list(range(len(table)))
    places = defaultdict(list)
    for position, example in enumerate(ours):
        places[_key(example)].append(position)
    taken = set(np.delete(rows, open_rows).tolist())
    unmatched = []
    for n in open_rows:
        alike = places[_key(theirs[n])]
        free = [position for position in alike if position not in taken]
        is_unclear = len(alike) > 1 and len(texts) < len(task.inputs) and not shared
        if not alike or is_unclear or (ids_mostly_agree and not free and rows[n] not in alike):
            unmatched.append(n)
        else:
            rows[n] = (free or alike)[0]
            taken.add(int(rows[n]))
    for n in unmatched:
        if not ids_mostly_agree or rows[n] in taken:
            raise InputError(
                f"{table.place(n)}: {task.with_split(split)} has no example, or several, with this "
                f"row's text, {quoted(theirs[n][0])}. In all, that is so for "
                f"{counted(len(unmatched), 'row')}. Check the task, and correct those rows, or add "
                "a column named index with each example's position in the data, counting from 0.",
                code="sentence_not_found",
            )
    return rows


def _key(texts: Sequence[str]) -> tuple[str, ...]:
    return tuple(map(squash, texts))


def _same(first: Sequence[str], second: Sequence[str]) -> bool:
    return first == second or _key(first) == _key(second)


def _prompt_column(columns: Sequence[Column], examples: pd.DataFrame, task: Task) -> Column | None:
    for column in columns:
        if column.role is Role.INPUT:
            prompts = column.texts[::2]
            rows = set(map(_example_finder(examples, task), prompts)) - {None}
            if len(rows) >= AGREEMENT * len(prompts):
                return column
    return None


def _example_finder(examples: pd.DataFrame, task: Task) -> Callable[[str], int | None]:
    """Finds the example that a prompt has last, since a few-shot prompt has others before it."""
    inputs = [examples[name].tolist() for name in task.inputs]
    by_opening = defaultdict(list)
    for row, text in enumerate(inputs[-1]):
        by_opening[tuple(_words(text)[:_OPENING])].append(row)

    def find(prompt: str) -> int | None:
        words = _words(prompt)
        whole = f" {' '.join(words)} "
        matches: list[tuple[int, int, int]] = []  # where each ends, its length, and its row
        for start in reversed(range(len(words))):
            if matches and start < matches[0][0] - _LONGEST:
                break
            openings = {tuple(words[start : start + n + 1]) for n in range(_OPENING)}
            for row in (row for opening in openings for row in by_opening.get(opening, ())):
                *others, last = (_words(texts[row]) for texts in inputs)
                has_others = all(f" {' '.join(other)} " in whole for other in others)
                if has_others and words[start : start + len(last)] == last:
                    matches.append((start + len(last), len(last) + sum(map(len, others)), row))
        # A very short example may be a word of the instruction.
        best = max(matches, key=lambda match: (match[1] >= _OPENING, *match), default=None)
        return best[2] if best else None

    return find


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())

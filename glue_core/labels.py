"""Read cells as a task's labels: numbers, or classes by name, by number or as booleans."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.numbers import distinct, may_group_thousands, number, numbers
from glue_core.formats.table import Cells, Table, quoted
from glue_core.predictions import INVALID
from glue_core.text import fold, squash

THREE_WAY = frozenset({"entailment", "neutral", "contradiction"})
TWO_WAY = frozenset({"entailment", "not_entailment"})

# What false and true mean, where that is not the first label and the second.
TRUTH = {TWO_WAY: ("not_entailment", "entailment")}
BOOLEANS = {"false": 0, "true": 1, "no": 0, "yes": 1}

# Other words for a label, without case or punctuation.
SYNONYMS: dict[frozenset[str], dict[str, tuple[str, ...]]] = {
    THREE_WAY: {
        "entailment": ("entail", "entails", "entailed", "true", "yes"),
        "neutral": ("neither", "maybe"),
        "contradiction": ("contradict", "contradicts", "contradictory", "false", "no"),
    },
    TWO_WAY: {
        "entailment": ("entail", "entails", "entailed"),
        "not_entailment": ("nonentailment", "noentailment", "notentailed", "notentail"),
    },
    frozenset({"negative", "positive"}): {"negative": ("neg",), "positive": ("pos",)},
    frozenset({"unacceptable", "acceptable"}): {
        "unacceptable": ("notacceptable", "ungrammatical"),
        "acceptable": ("grammatical",),
    },
    frozenset({"not_equivalent", "equivalent"}): {
        "not_equivalent": ("nonequivalent", "notparaphrase", "nonparaphrase"),
        "equivalent": ("paraphrase",),
    },
    frozenset({"not_duplicate", "duplicate"}): {
        "not_duplicate": ("nonduplicate", "notduplicates"),
        "duplicate": ("duplicates",),
    },
    frozenset({"false", "true"}): {"false": ("no",), "true": ("yes",)},
}


@dataclass(frozen=True, eq=False)
class Classes:
    """For each row, a class by name or a class number; `INVALID` in the other, or in both."""

    named: NDArray[np.int16]
    numbered: NDArray[np.int16]
    boolean: bool = False  # the numbers were written as false and true

    @property
    def valid(self) -> NDArray[np.bool_]:
        """Mark the cells that hold a label's name or a class number."""
        return np.asarray((self.named != INVALID) | (self.numbered != INVALID))

    @property
    def numeric(self) -> bool:
        """Say whether any cell holds a class number."""
        return bool((self.numbered != INVALID).any())


def spelling(cell: str) -> str:
    """One form for the cells that say the same, such as `1` and `1.0`, or `Yes` and `yes.`."""
    value = number(cell)
    return squash(fold(cell[:200])) or cell[:200] if math.isnan(value) else f"{value:g}"


def vocabulary(task: Task) -> dict[str, int]:
    """The words for each class. Labels that differ only in punctuation must be spelled exactly."""
    synonyms = SYNONYMS.get(frozenset(task.labels), {})
    if task.folds:  # whatever it calls its labels, they are those of two-way inference
        two_way = SYNONYMS[TWO_WAY]
        synonyms = {
            task.folds["entailment"]: ("entailment", *two_way["entailment"]),
            task.folds["contradiction"]: ("notentailment", *two_way["not_entailment"]),
        }
    words = {word: task.labels.index(label) for label in synonyms for word in synonyms[label]}
    names = [(n, fold(name)) for n, name in enumerate(task.labels)]
    names += [(n, fold(name)) for n, name in enumerate(task.server_labels) if not name.isdigit()]
    squashed = Counter(squash(name) for _, name in set(names))
    words |= {squash(name): n for n, name in names if squashed[squash(name)] == 1 and squash(name)}
    return words | {name: n for n, name in names}


def class_named(task: Task, cell: str, words: dict[str, int]) -> int:
    """`INVALID` if the cell names no class. A number names one only if a label is that number."""
    if not math.isnan(value := number(cell)):
        return next((n for n, label in enumerate(task.labels) if number(label) == value), INVALID)
    return words.get(fold(cell), words.get(squash(fold(cell)), INVALID))


def read_classes(task: Task, cells: Cells) -> Classes:
    """Read each cell as a label's name and as a class number."""
    kinds, which = distinct(cells)
    words = vocabulary(task)
    named = np.full(len(kinds), INVALID, np.int16)
    numbered = named.copy()
    # Where labels are numbers themselves, such as 1 to 5 stars, a bare number is no position.
    positional = all(math.isnan(number(label)) for label in task.labels)
    boolean = False
    for n, kind in enumerate(kinds):
        named[n] = class_named(task, kind[:200], words)
        if named[n] != INVALID:
            continue
        word = squash(fold(kind[:200]))
        if found := re.fullmatch(r"label([0-9]{1,4})", word):
            value = float(found[1])
        elif word in BOOLEANS and len(task.labels) == 2:
            value, boolean = BOOLEANS[word], True
        else:
            value = number(kind) if positional else math.nan
        if value in range(len(task.labels)):
            numbered[n] = value
    named, numbered = named.take(which), numbered.take(which)
    if is_ambiguous(task) and (named != INVALID).sum() > (numbered != INVALID).sum():
        numbered[:], boolean = INVALID, False  # a stray number among names has no known meaning
    return Classes(named, numbered, boolean)


def is_ambiguous(task: Task) -> bool:
    """Whether class numbers are a tool's choice, rather than how the data itself is labelled."""
    own = all(not math.isnan(number(label)) for label in task.server_labels)
    return not own and tuple(map(fold, task.labels)) != ("false", "true")


def usual_truth(task: Task) -> tuple[str, ...]:
    """The labels that false and true stand for."""
    if task.folds:
        return task.folds["contradiction"], task.folds["entailment"]
    return TRUTH.get(frozenset(task.labels), task.labels)


def in_order(task: Task, classes: Classes, order: tuple[str, ...]) -> NDArray[Any]:
    """The task's own class indices, given the label that each class number stands for."""
    meaning = np.array([*map(task.labels.index, order), INVALID], np.int16)
    return np.where(classes.named != INVALID, classes.named, meaning.take(classes.numbered))


def read_numbers(table: Table, column: int, task: Task) -> NDArray[Any]:
    """Read a column of numbers. Where they can pass 1,000, a comma could mean two things."""
    if task.bounds is None or max(map(abs, task.bounds)) >= 1000:
        kinds, which = distinct(table.columns[column])
        commas = [n for n, kind in enumerate(kinds) if "," in kind]
        if commas and all(may_group_thousands(kinds[n]) for n in commas):
            raise InputError(
                f"{table.place(int((which == commas[0]).argmax()))}: {quoted(kinds[commas[0]])} is "
                "ambiguous: the comma could mark decimals or thousands. Write it without a comma, "
                "and use a point for decimals.",
                code="ambiguous_comma",
            )
    return numbers(table.columns[column])


def read_labels(table: Table, column: int, task: Task, advice: str) -> NDArray[Any]:
    """Read true labels that a user wrote, in any spelling that a prediction may have."""
    cells = table.columns[column]
    if task.kind == "regression":
        values = read_numbers(table, column, task).round(6)
        low, high = task.bounds or (-math.inf, math.inf)
        valid = (values >= low) & (values <= high)
        expected = f"a number from {low:g} to {high:g}" if task.bounds else "a number"
    else:
        classes = read_classes(task, cells)
        values = in_order(task, classes, usual_truth(task) if classes.boolean else task.labels)
        valid, expected = classes.valid, f"one of {', '.join(task.labels)}"
    if not valid.all():
        row, count = int(valid.argmin()), int((~valid).sum())
        more = f" In all, {count:,} labels are invalid." if count > 1 else ""
        raise InputError(
            f"{table.place(row)}: the label {quoted(cells[row].as_py())} is not {expected}.{more} "
            f"{advice}",
            code="invalid_label",
        )
    return values

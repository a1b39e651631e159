"""Mark examples as the owner does on a card, and read the marks back."""

from glue_core.benchmark import load_benchmark
from glue_core.store import marking, marks


def mark(task, row, *tags, note="", doubtful=False, split="dev"):
    """Give an example exactly this mark."""
    return marking.save(marking.card(task, split, row), tags, note, doubtful=doubtful)


def marks_on(task, split="dev"):
    """By row: the tags, the note and the doubt."""
    by_row = marks.read(load_benchmark(task.benchmark)).on(task, split)
    return {row: (mark.tags, mark.note, mark.doubtful) for row, mark in by_row.items()}

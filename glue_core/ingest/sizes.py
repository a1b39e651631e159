"""Know a task and a split by its number of examples, and explain a number that fits none."""

import numpy as np

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.formats.profile import Profile
from glue_core.notices import fix
from glue_core.text import counted, listed
from glue_core.vocabulary import SPLITS


def splits_of(task: Task) -> list[str]:
    """Return the splits that runs can answer."""
    return [split for split in SPLITS if task.has(split)]


def whole_splits(task: Task, size: int | None) -> list[str]:
    """Return the splits that have exactly so many examples."""
    return [split for split in splits_of(task) if task.split(split).rows == size]


def tasks_of_size(benchmark: Benchmark, size: int | None) -> list[Task]:
    """Return the tasks that have a split of exactly so many examples."""
    return [task for task in benchmark.tasks.values() if whole_splits(task, size)]


def what_has_size(size: int, benchmark: Benchmark) -> str:
    """Return a sentence on what has so many examples, if anything has."""
    names = []
    for task in benchmark.tasks.values():
        for name, split in task.splits.items():
            if split.rows == size:
                names.append(task.with_split(name))
            elif size in split.withdrawn:
                names.append(split.withdrawn[size])
    return f" That is the size of {listed(names)}." if names else ""


def sizes_in_words(task: Task) -> str:
    """Return `277 on dev and 3,000 on test`."""
    if task.diagnostic:
        return f"{task.split('test').rows:,}"
    return listed(f"{task.split(split).rows:,} on {split}" for split in splits_of(task))


def wrong_size(profile: Profile, task: Task, split: str, benchmark: Benchmark) -> InputError:
    """Refuse a table that is neither the whole split nor plainly a part of it."""
    table, size = profile.table, profile.size
    has = counted(size, "row" if size == len(table) else "different id")
    problem = (
        f"{table.file} has {has}; {task.name} has {sizes_in_words(task)}."
        f"{what_has_size(size, benchmark)}{_suspect_line(profile, task, split)}"
    )
    larger = [other for other in splits_of(task) if task.split(other).rows > size]
    fixes = []
    if any(size in other.withdrawn for other in task.splits.values()):
        advice = "Predict again on the current data."
        fixes.append(fix("To download it,", command="data fetch"))
    elif whole := whole_splits(task, size):
        advice = f"It cannot be scored as {split}."
        fixes.append(fix(f"Predict on {split}, or", split=whole[0]))
    elif padding := _padding(size, task, benchmark):
        advice = padding
    elif profile.ids is None and larger:
        advice = (
            "Give a prediction for every example. To score a subset, add a column named index with "
            "each example's position in the whole split, or add the examples' sentences."
        )
    elif larger and size < task.split(split).rows:
        advice = "Check the task."
        lead = f"To score these as the first examples of {task.name},"
        fixes.append(fix(lead, task=task.key, split=split))
    else:
        advice = "Check the task, and give one prediction per example."
        fixes.append(fix("To get the task's inputs,", command=f"data export --task {task.key}"))
    return InputError(f"{problem} {advice}", *fixes, code="wrong_size")


def _padding(size: int, task: Task, benchmark: Benchmark) -> str:
    """A sentence on padding, if the table is slightly longer than a split."""
    if size % 2 or what_has_size(size, benchmark):
        return ""
    for split in splits_of(task):
        expected = task.split(split).rows
        if 0 < size - expected <= min(max(expected // 8, 32), 1024):
            return (
                f"That is {counted(size - expected, 'row')} too many for {task.split_name(split)}, "
                "which is often padding: evaluation on several GPUs repeats examples to fill its "
                "last batch. Save each example's own index from the data, so that the repeats can "
                "be dropped, or gather the predictions with Accelerate's gather_for_metrics."
            )
    return ""


def _suspect_line(profile: Profile, task: Task, split: str) -> str:
    """A sentence on the line that may explain a count that is slightly off."""
    table, size, unit = profile.table, profile.size, profile.table.unit.capitalize()
    gaps = np.flatnonzero(np.diff(table.lines) > 1)
    with_blanks = table.lines[-1] - table.lines[0] + 1
    if profile.ids is None and len(gaps) and whole_splits(task, with_blanks):
        return f" {unit} {table.lines[gaps[0]] + 1} is blank, which may be an empty prediction."
    if whole_splits(task, size + 1):
        return table.doubt
    if profile.ids is None and whole_splits(task, size - 1) and not any(table.names):
        return (
            f" If {table.unit} {table.lines[0]} is a header (pandas writes 0 above an unnamed "
            "column), write `prediction` there."
        )
    expected = task.split(split).rows
    if 0 < size - expected < expected / 100:
        name = task.split_name(split)
        return f" {unit} {table.lines[expected]} is the first one past the end of {name}."
    return ""

"""Find out which examples a Trainer evaluated: the section of dev, and the rows of it."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.formats.ids import Ids, positions
from glue_core.ingest.readers.score_keys import parse_key, sections
from glue_core.ingest.sizes import whole_splits
from glue_core.integrations import generated


def names_another_split(name: str) -> bool:
    """Say whether a name has the word test or train."""
    return bool({"test", "train"}.intersection(re.findall("[a-z]+", name.casefold())))


def dev_section(
    dataset: Any, prefix: str, count: int, tasks: Sequence[Task], benchmark: Benchmark
) -> Task | None:
    """Find the section whose dev set this is. None for test, or if `prefix` says test or train."""
    split_name = str(getattr(dataset, "split", "")).partition("[")[0]
    candidates = sections(benchmark, tasks[0].key) or tasks
    if sized := [task for task in candidates if whole_splits(task, count)]:
        return sized[0] if "dev" in whole_splits(sized[0], count) else None
    if names_another_split(prefix):
        return None
    if names_another_split(split_name):
        raise InputError(
            f"These {count:,} examples are from the split '{split_name}', not from dev.",
            code="not_dev",
        )
    keys = (parse_key(f"{name}_samples", benchmark) for name in (prefix, split_name))
    named = [task for key in keys if key for task in candidates if task.key == key.task]
    if not named and len(tasks) > 1:
        raise InputError(
            f"These {count:,} examples could be from {tasks[0].name} or {tasks[1].name}. Name "
            'them, as in eval_dataset={"matched": ..., "mismatched": ...}.',
            code="unknown_section",
        )
    section = named[0] if named else tasks[0]
    declared, ids = section.split("dev"), _numbers(dataset, "idx")
    if count > declared.rows or (
        ids is not None and positions(Ids(0, "idx", ids), declared) is None
    ):
        raise InputError(
            f"These {count:,} examples are not from {section.name} dev.", code="not_dev"
        )
    return section


def check_order(dataset: Any, labels: NDArray[Any], task: Task, tokenizer: Any) -> None:
    """Refuse true labels that are not those of the dataset's first examples, in its order."""
    columns = [_numbers(dataset, name) for name in ("label", "labels")]
    if tokenizer is not None:  # the dataset may number its classes in any way
        targets = _column(dataset, "labels")
        columns = [generated.true_labels(targets, tokenizer, task)] if targets else []
    expected = [column[: len(labels)] for column in columns if column is not None]
    if expected and not any(np.allclose(column, labels, atol=0.05) for column in expected):
        raise InputError(
            "Trainer evaluated the examples in another order than the dataset's. It does so when "
            "it groups them by length: turn that off in TrainingArguments.",
            code="examples_reordered",
        )


def ids_of(dataset: Any, count: int, size: int, task: Task) -> NDArray[Any] | None:
    """Get the indices of the first `count` of `size` examples. None for all of dev, without any."""
    ids, dev_size = _numbers(dataset, "idx"), task.split("dev").rows
    if ids is not None:
        return ids[:count]
    if size != dev_size:
        raise InputError(
            f"These are {size:,} of {task.name}'s {dev_size:,} dev examples, and the dataset does "
            "not say which. Keep its column idx.",
            code="subset_without_ids",
        )
    return np.arange(count) if count < size else None


def _column(dataset: Any, name: str) -> list[Any] | None:
    """Read a column of a `datasets.Dataset`, whatever its format or transform."""
    is_streamed = not hasattr(dataset, "__len__")
    if is_streamed or name not in (getattr(dataset, "column_names", None) or ()):
        return None
    return list(dataset.with_format(None, columns=[name])[:][name])


def _numbers(dataset: Any, name: str) -> NDArray[Any] | None:
    values = np.ravel(_column(dataset, name) or [])
    return values if values.size and values.dtype.kind in "iuf" else None

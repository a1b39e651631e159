"""Split a table that stacks several tasks or runs, by the columns that tell them apart."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.numbers import distinct
from glue_core.formats.profile import profile_of
from glue_core.formats.table import Table, quoted
from glue_core.ingest.naming import is_other_data, tasks_in
from glue_core.ingest.parts import Records
from glue_core.ingest.readers.score_keys import examples_named
from glue_core.ingest.sentences import sentence_columns
from glue_core.ingest.sizes import tasks_of_size
from glue_core.notices import notice
from glue_core.text import first_few, printable, squash
from glue_core.vocabulary import RUN_HEADINGS, SPLIT_HEADINGS, TASK_HEADINGS, TRAIN_WORDS, Role

_FEWEST_ROWS = 5  # for each value, on average; a column of whole prompts has one
_DISTINCT = 0.9  # of one run's rows; the rest may be a sampler's padding
_LONGEST_NAME = 40  # characters; longer prompts are numbered


def unstack(whole: Records, benchmark: Benchmark) -> list[Records]:
    """Return a part for each task, split and run in a table. No row is left out."""
    table = whole.table
    parts, words = [whole], [squash(name) for name in table.names]
    for word in (*TASK_HEADINGS, *SPLIT_HEADINGS, *RUN_HEADINGS):
        if word in words:
            split = _by_run if word in RUN_HEADINGS else _by_examples
            heading = table.names[words.index(word)]
            parts = [piece for part in parts for piece in split(part, heading, benchmark)]
        if len(parts) > limits.MAX_SCORE_TABLE_RUNS:
            raise InputError(
                f"{table.file} has more than {limits.MAX_SCORE_TABLE_RUNS} runs, which is the "
                "limit. Split the table.",
                code="too_large",
            )
    return parts


def _by_examples(part: Records, heading: str, benchmark: Benchmark) -> Iterator[Records]:
    """Each piece is named as a workbook's sheet is."""
    values = _values(part.table, heading)
    named = {value: examples_named(value, benchmark) for value in values if value}
    is_whole = bool(tasks_of_size(benchmark, len(part.table)))
    if len(values) == 1:
        # `datasets` calls any local file train.
        is_train = squash(values[0]) in TRAIN_WORDS and not is_whole
        is_other = is_train or is_other_data(values[0], benchmark)
        yield replace(part, task_name=printable(values[0])) if is_other else part
        return
    if not any(key or tasks_in(value, benchmark) for value, key in named.items()):
        yield part
        return
    if (
        is_whole
        and squash(heading) in SPLIT_HEADINGS
        and not _repeats_examples(part.table, benchmark)
    ):
        yield _as_one_run(part, heading, values)  # such as dev, cut in two for tuning
        return
    for value, table in _pieces(part.table, heading):
        key, name = named.get(value), printable(value).replace("/", " ") or "(empty)"
        piece = replace(part, table=replace(table, file=f"{table.file}/{name}"))
        if key:
            yield replace(piece, task=key.task or part.task, split=key.split or part.split)
        else:  # such as another data set, or train
            yield replace(piece, task=None, task_name=name)


def _by_run(part: Records, heading: str, benchmark: Benchmark) -> Iterator[Records]:
    values, kind = _values(part.table, heading), RUN_HEADINGS[squash(heading)]
    if len(values) == 1 and kind == "model" and values[0]:
        yield replace(part, about={kind: values[0], **part.about})
    elif len(values) < 2:
        yield part
    elif not _repeats_examples(part.table, benchmark):
        yield _as_one_run(part, heading, values)
    else:
        are_long = any(len(value) > _LONGEST_NAME for value in values)
        for n, (value, table) in enumerate(_pieces(part.table, heading), 1):
            name = f"p{n}" if kind == "prompt" and are_long else printable(value) or "none"
            piece = replace(part, table=table)
            if kind == "seed":
                yield replace(piece, seed=name.removesuffix(".0"))
            elif kind == "setting":
                yield replace(piece, settings=(*part.settings, (squash(heading), name)))
            else:
                earlier = part.about.get(kind)
                name = f"{earlier}-{name}" if earlier else name
                yield replace(piece, about={**part.about, kind: name})


def _as_one_run(part: Records, heading: str, values: list[str]) -> Records:
    told = (
        f"The column {quoted(heading)} has {first_few(map(quoted, values), 3)}, but each "
        "example has only one of them. So they were read as one run."
    )
    return replace(part, notices=(*part.notices, notice(told, code="read_as_one_run")))


def _values(table: Table, heading: str) -> list[str]:
    """A column's different cells, or none if they are too many to tell parts of the table."""
    values = distinct(table.columns[table.names.index(heading)])[0]
    most = min(len(table) / _FEWEST_ROWS, limits.MAX_SCORE_TABLE_RUNS + 1)
    return values if len(values) <= most else []


def _pieces(table: Table, heading: str) -> Iterator[tuple[str, Table]]:
    """The rows for each value. A count of all the lines is no id within a piece."""
    values, which = distinct(table.columns[table.names.index(heading)])
    profile = profile_of(table)
    counters = [ids for ids in (profile.ids, *profile.other_ids) if ids and ids.counts_lines]
    table = table.without({ids.column for ids in counters})
    for n, value in enumerate(values):
        yield value, table.take(np.flatnonzero(which == n))


def _repeats_examples(table: Table, benchmark: Benchmark) -> bool:
    """Whether several runs answer the same examples, as far as the table shows."""
    profile = profile_of(table)
    if profile.ids and profile.size < _DISTINCT * len(table):
        return True
    if tasks_of_size(benchmark, len(table)):
        return False
    inputs = [c for c in sentence_columns(profile) if c.role is not Role.REPLY]
    if inputs:
        examples = set(zip(*(distinct(column.cells)[1].tolist() for column in inputs), strict=True))
        return len(examples) < _DISTINCT * len(table)
    return profile.ids is None or profile.ids.counts_lines

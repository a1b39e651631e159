"""The registry of formats. The first reader that knows a file reads it."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import PurePosixPath
from typing import NamedTuple

from glue_core.benchmark import Benchmark
from glue_core.formats import READABLE
from glue_core.formats.table import NotResultsError
from glue_core.ingest import score_tables
from glue_core.ingest.parts import Records, Scores
from glue_core.ingest.readers import (
    batch,
    inspect_ai,
    json_tables,
    lm_eval,
    model_card,
    mt_dnn,
    plain_tables,
    results,
    tensorboard,
    trainer_state,
)
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.score_tables import ScoreTable

Part = Records | Scores | ScoreTable
DATA = tuple(f"*{suffix}" for suffix in READABLE)  # their content decides, whatever the suffix
MARKDOWN = ("*.md", "*.markdown")


class Format(NamedTuple):
    """A reader, which returns None for a file of another format, and the names it is offered."""

    read: Callable[[OpenFile, Benchmark], Sequence[Part] | None]
    names: tuple[str, ...] = DATA
    json: bool = False  # it is offered only what parses as JSON


FORMATS = (
    Format(inspect_ai.read, ("*.eval", "*.json")),
    Format(tensorboard.read, ("*.tfevents*",)),
    Format(model_card.read, MARKDOWN),
    Format(score_tables.read_file, (*DATA, *MARKDOWN)),
    Format(plain_tables.read_binary),
    Format(lm_eval.read_samples, json=True),
    Format(lm_eval.read_results, json=True),
    Format(batch.read, json=True),
    Format(trainer_state.read, json=True),
    Format(mt_dnn.read, json=True),
    Format(json_tables.read_document, json=True),
    Format(results.read_json, json=True),
    Format(json_tables.read_rows, json=True),
    Format(results.read_lines),
    Format(plain_tables.read_text),
)


def has_name(file: str, patterns: Sequence[str]) -> bool:
    """Say whether a file's own name matches any of some patterns."""
    name = PurePosixPath(file).name.casefold()
    return any(fnmatchcase(name, pattern) for pattern in patterns)


# Markdown is read too, but it is mostly prose, so nobody is told of a file that gives nothing.
NAMES = tuple({name for known in FORMATS for name in known.names} - set(MARKDOWN))


def read(
    file: OpenFile, benchmark: Benchmark, *, any_name: bool = False, answers: bool = False
) -> Sequence[Part]:
    """Read a file by the first format that knows it.

    With `any_name`, its name rules none out. With `answers`, it is known to be no table of scores.
    """
    offered = {names: has_name(file.name, names) for names in {known.names for known in FORMATS}}
    for known in FORMATS:
        if answers and known.read is score_tables.read_file:
            continue
        is_offered = offered[known.names] or (any_name and set(DATA) <= set(known.names))
        if is_offered and not (known.json and file.json is None):
            parts = known.read(file, benchmark)
            if parts is not None:
                return parts
    raise NotResultsError(f"{file.name} is not a file type that Glueboard reads results from.")

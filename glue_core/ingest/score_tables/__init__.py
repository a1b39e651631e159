"""Tables of scores, such as a paper's or a tracker's, and logs by epoch.

Every file is offered here first, so the readers are imported only for one that may be such a table.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

from glue_core.benchmark import Benchmark
from glue_core.formats import limits, suffix
from glue_core.formats.table import NotResultsError
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.parts import Scores
from glue_core.ingest.records import Submission, Upload
from glue_core.ingest.score_tables.records import ScoreTable
from glue_core.metrics import metric_words

__all__ = ["ScoreTable", "read_file", "read_object", "runs_of"]

_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".log", ".out", ".xlsx"),
    *(".json", ".jsonl", ".ndjson", ".md", ".markdown"),
)
_EXAMPLES = re.compile(r'(^|[\t,;])"?(idx|labels?|pred(s|ictions?)?)"?($|[\t,;])')
_TRAINERS_OUTPUT = re.compile(rb"\*{5} \w+ metrics|\[INFO\||'eval_loss':")


def read_file(upload: Upload, benchmark: Benchmark) -> list[ScoreTable | Scores] | None:
    """Read a file's tables of scores. None if it holds predictions, or a tool's own results."""
    if _may_have_scores(upload, benchmark):
        from glue_core.ingest.score_tables import kinds, sources

        if parts := kinds.read(sources.of_file(upload, benchmark), benchmark, upload.context):
            return parts
    if suffix(upload.name) == ".log" and (not upload.data or _TRAINERS_OUTPUT.search(upload.data)):
        raise NotResultsError(
            f"{upload.name} is a console log, which Glueboard does not read. Give the run's "
            "eval_results.json or trainer_state.json, or its predictions.",
            code="console_log",
        )
    return None


def read_object(name: str, value: object, benchmark: Benchmark) -> list[ScoreTable | Scores] | None:
    """Read a DataFrame, a dict or a list as `read_file` reads a file."""
    from glue_core.ingest.score_tables import kinds, sources

    return kinds.read(sources.of_object(name or "The table", value, benchmark), benchmark) or None


def runs_of(
    tables: Sequence[ScoreTable], benchmark: Benchmark, options: ReadOptions
) -> list[Submission]:
    """Return a self-reported run for each model. All have the tables' questions and notices."""
    from glue_core.ingest.score_tables import runs

    return runs.runs_of(tables, benchmark, options)


def _may_have_scores(upload: Upload, benchmark: Benchmark) -> bool:
    """Say whether a small file names a task or a metric near its top. Few predictions do."""
    ending = suffix(upload.name)
    if not 0 < len(upload.data) <= limits.MAX_SCORE_TABLE_BYTES or ending not in _SUFFIXES:
        return False
    if ending in (".md", ".markdown") or upload.data.startswith(b"PK\x03\x04"):
        return True
    head = upload.data[:20_000].replace(b"\0", b"").decode("utf-8-sig", "ignore").casefold()
    lines = head.splitlines()[:120] or [""]
    if _EXAMPLES.search(lines[0]) and "stat" not in lines[0]:  # a tracker may have any column
        return False
    words = re.findall(r"[^\W_]+", " ".join(lines))
    known = benchmark.spellings.keys() | metric_words().keys()
    return not known.isdisjoint([*words, *map("".join, pairwise(words))])

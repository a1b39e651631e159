"""Join the files that are parts of one result: shards, side files, and a tool's own results."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from glue_core.errors import InputError
from glue_core.formats.numbers import numbers
from glue_core.formats.profile import Profile, find_column
from glue_core.formats.table import Table, stacked
from glue_core.ingest import parts
from glue_core.ingest.agreement import coded, count_pairs
from glue_core.ingest.opening import Opener
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.outcomes import LeftOut
from glue_core.ingest.parts import Records, Scores
from glue_core.ingest.readers.lm_eval import name_parts
from glue_core.ingest.sentences import sentence_columns
from glue_core.ingest.sizes import tasks_of_size
from glue_core.ingest.sources import Source
from glue_core.ingest.true_labels import SIDE_FILE
from glue_core.text import listed

_DIGITS = re.compile(r"([0-9]+)")
_OF_A_RUN = re.compile(r"(seed|epoch|step|run|trial|checkpoint|ckpt|model|lr|v)[-_=]?$", re.I)
_OF_A_PART = re.compile(r"(rank|shard|part|gpu|proc|process|worker|chunk|device)[-_=]?$", re.I)
_DISTINCT = 0.9  # of the rows of all shards; the rest may be a sampler's padding


def combine(opener: Opener) -> list[Source]:
    """Return a source for each result, however many files it is in."""
    left_out, sources = opener.left_out, []
    for source in _samples_with_their_results(opener):
        source = _with_columns_it_has(source, opener.sources)
        try:
            _ = source.profile
            sources.append(source)
        except InputError as error:
            left_out.fail(source, error)
    if len(sources) < 2:
        return _without_files_of_labels(sources, left_out)
    shards: dict[object, list[Source]] = defaultdict(list)
    for source in sources:
        shards[_shard_key(source)].append(source)
    sources = [source for group in shards.values() for source in _merged(group, opener)]
    return _without_files_of_labels(_with_side_files(sources), left_out)


def _samples_with_their_results(opener: Opener) -> Iterator[Source]:
    """Samples take the place of a task's scores, which tell them the model and the shots."""

    def run_of(source: Source) -> object:
        return source.folder, name_parts(source.file)[1], source.part.task_name

    of_tools = [source for source in (*opener.sources, *opener.asides) if source.part.filter]
    samples = {run_of(s): s for s in of_tools if isinstance(s.part, Records)}
    results = {run_of(s): s for s in of_tools if isinstance(s.part, Scores)}
    for source in opener.sources:
        part = source.part
        if not (part.filter and run_of(source) in samples and run_of(source) in results):
            yield source
        elif isinstance(part, Records):
            about = {**results[run_of(source)].part.about, **part.about}
            yield replace(source, part=replace(part, about=about))
        else:
            used = f"{samples[run_of(source)].file} is used instead."
            opener.left_out.skip(source.file, used, "superseded")


def _with_columns_it_has(source: Source, sources: Sequence[Source]) -> Source:
    """A column that is named for all files need be in only some of them."""

    def has(other: Source, name: str) -> bool:
        return isinstance(other.part, Records) and find_column(other.part.table, name) is not None

    for option in ("column", "id_column"):
        name = getattr(source.options, option)
        is_general = name and not getattr(source.own_options, option)
        if is_general and not has(source, name) and any(has(other, name) for other in sources):
            unset: dict[str, Any] = {option: None}
            source = replace(source, options=replace(source.options, **unset))
    return source


def _shard_key(source: Source) -> object:
    """Shards have the same columns, and names that differ only in a number."""
    part = source.part
    if isinstance(part, Scores) or part.task_name:  # such a tool gathers its own shards
        return source
    # A batch's output and error files are named after ids that have nothing in common.
    name = source.folder if part.tool == parts.BATCH else _DIGITS.sub("0", source.file)
    run = () if part.tool else (part.seed, part.settings, *part.about.items())
    return name, source.clues.tasks, part.task, part.split, part.table.names, part.format, run


def _merged(group: Sequence[Source], opener: Opener) -> Sequence[Source]:
    first, profiles = group[0], [source.profile for source in group if source.profile]
    if len(profiles) < 2:
        return group
    assert isinstance(first.part, Records)
    ids = np.concatenate([profile.ids.values if profile.ids else [] for profile in profiles])
    try:
        table = (_of_batch if first.part.tool == parts.BATCH else _of_shards)(first, profiles, ids)
    except InputError as error:
        opener.left_out.fail(replace(first, explicit=True), error)
        return []
    if table is None:
        return group
    about = {key: value for source in group for key, value in source.part.about.items()}
    own = opener.per_file.get(table.file, ReadOptions())
    if own.skip:
        opener.left_out.skip(table.file, "Skipped, as you asked.", "skipped_as_asked")
        return []
    part = replace(first.part, table=table, about=about)
    options = own.over(first.options)
    return [replace(first, part=part, own_options=own, options=options, explicit=True)]


def _of_shards(first: Source, profiles: Sequence[Profile], ids: NDArray[Any]) -> Table | None:
    tables = [profile.table for profile in profiles]
    pieces = [_DIGITS.split(table.file) for table in tables]
    changing = [n for n in range(len(pieces[0])) if len({own[n] for own in pieces}) > 1]
    if any(_OF_A_RUN.search(pieces[0][n - 1]) or "shot" in pieces[0][n + 1] for n in changing):
        return None
    are_disjoint = len(ids) > 0 and len(np.unique(ids)) >= _DISTINCT * len(ids)
    are_named_parts = any(_OF_A_PART.search(pieces[0][n - 1]) for n in changing)
    # A whole file is no part, whatever its name: `rank8` may be LoRA's.
    if not are_disjoint and (tasks_of_size(first.benchmark, len(tables[0])) or not are_named_parts):
        return None
    name = "".join("*" if n in changing else piece for n, piece in enumerate(pieces[0]))
    if not (are_disjoint or sentence_columns(profiles[0])):
        fault = "each numbers its rows afresh" if len(ids) else "they have no ids"
        raise InputError(
            f"{name}: these {len(tables)} files look like parts of one evaluation, but {fault}, so "
            "they cannot be put together. Save each example's own index from the data, or its "
            "sentences, beside its prediction.",
            code="shards_without_ids",
        )
    table = replace(stacked(name, tables), format=f"{len(tables)} files of {tables[0].format}")
    if profiles[0].ids and not are_disjoint:  # each numbers its own rows, so these say nothing
        table = table.without({profiles[0].ids.column})
    return table


def _of_batch(first: Source, profiles: Sequence[Profile], ids: NDArray[Any]) -> Table | None:
    """A request that failed and was sent again counts by its answer."""
    tables = [profile.table for profile in profiles]
    table = stacked(listed(table.file for table in tables), tables)
    failed = np.asarray(pc.starts_with(table.columns[table.names.index(parts.REPLY)], parts.FAILED))
    if len(ids) != len(table) or len(np.unique(ids[~failed])) < _DISTINCT * (~failed).sum():
        return None
    return table.take(np.flatnonzero(~(failed & np.isin(ids, ids[~failed]))))


def _with_side_files(sources: list[Source]) -> list[Source]:
    """Put the logits, and then the true labels, beside the predictions that they belong to."""
    for lone in [source for source in sources if _lone_column(source)]:
        for other in _neighbours(lone, sources):
            if table := _with_logits(lone, other):
                joined = replace(lone, part=Records(table), explicit=True)
                sources = [joined if s is other else s for s in sources if s is not lone]
                break
    for lone in [source for source in sources if _is_file_of_labels(source)]:
        heading = f"{SIDE_FILE}{PurePosixPath(lone.file).name}"
        for other in _neighbours(lone, sources) if (labels := _lone_column(lone)) else ():
            assert isinstance(other.part, Records)
            part = replace(other.part, table=other.part.table.beside(heading, labels))
            joined = replace(other, part=part)
            sources = [joined if s is other else s for s in sources if s is not lone]
    return sources


def _without_files_of_labels(sources: Sequence[Source], left_out: LeftOut) -> list[Source]:
    for source in filter(_is_file_of_labels, sources):
        reason = (
            f"{source.file} is named like a file of true labels. If it contains predictions, "
            "rename it."
        )
        left_out.skip(source.file, reason, "file_of_labels", warn=source.clues.has_task)
    return [source for source in sources if not _is_file_of_labels(source)]


def _is_file_of_labels(source: Source) -> bool:
    return source.clues.says_true_labels and not source.explicit and bool(source.profile)


def _lone_column(source: Source) -> Any:
    profile = source.profile
    return profile.table.columns[0] if profile and len(profile.columns) == 1 else None


def _neighbours(lone: Source, sources: Sequence[Source]) -> list[Source]:
    """The tables of predictions in the same folder that could have the same rows."""
    return [
        other
        for other in sources
        if other is not lone and other.folder == lone.folder and not _is_file_of_labels(other)
        if lone.clues.tasks == other.clues.tasks or not lone.clues.has_task
        if lone.clues.split in (None, other.clues.split)
        if other.profile and not other.profile.ids and other.size == lone.size
        if not sentence_columns(other.profile)
    ]


def _with_logits(lone: Source, other: Source) -> Table | None:
    """The classes beside the other table, if that has unheaded scores which pick them."""
    assert lone.profile is not None and other.profile is not None
    scores, table = other.profile.columns, lone.profile.table
    if len(scores) < 2 or any(column.heading or not column.has_fractions for column in scores):
        return None
    spellings = coded(table.columns[0], len(scores))
    if spellings is None:
        return None
    best = np.stack([numbers(column.cells) for column in scores]).argmax(axis=0)
    pairs = count_pairs(best, spellings[1] + 1, len(scores) + 1)  # an empty label is -1
    if min(pairs.max(axis=1).sum(), pairs.max(axis=0).sum()) < 0.99 * len(best):
        return None
    return replace(
        table,
        format=f"{table.format}, beside {PurePosixPath(other.file).name}",
        names=(parts.ANSWER, *(f"logit {n}" for n in range(len(scores)))),
        columns=(*table.columns, *(column.cells for column in scores)),
    )

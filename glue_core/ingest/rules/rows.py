"""Decide which example each row of a table answers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.formats.ids import Ids, out_of_range, positions, repeated
from glue_core.formats.profile import Profile
from glue_core.formats.table import quoted
from glue_core.ingest.rules import Ask, Chosen, decide
from glue_core.ingest.sentences import rows_by_sentences
from glue_core.ingest.sizes import (
    sizes_in_words,
    splits_of,
    what_has_size,
    whole_splits,
    wrong_size,
)
from glue_core.ingest.true_labels import has_true_labels
from glue_core.notices import fix, notice
from glue_core.text import counted, listed
from glue_core.vocabulary import ID_HEADINGS


@dataclass(frozen=True, eq=False)
class Alignment:
    """Each row's position in the split, and what gave it."""

    rows: NDArray[Any]
    ids: Ids | None = None
    proven: bool = False  # by the sentences or the true labels


@dataclass(frozen=True)
class RowEvidence:
    """A table whose task and split are settled."""

    profile: Profile
    task: Task
    split: str
    benchmark: Benchmark
    confirmed: bool  # a tool or the user vouches for both, so the table may be any subset


def decide_rows(evidence: RowEvidence) -> Chosen[Alignment]:
    """Align a table's rows with the examples of a split."""
    task, split = evidence.task, evidence.split
    if not task.has(split):
        file = evidence.profile.table.file
        problem = f"{file}: {task.name} has no {split} split, only {listed(task.splits)}."
        raise InputError(problem, code="no_such_split")
    return decide(ROW_RULES, evidence)


def other_alignments(evidence: RowEvidence) -> dict[str, Alignment]:
    """Return, by their descriptions, the other ways in which a table's ids could be meant."""
    profile, split = evidence.profile, evidence.task.split(evidence.split)
    usual = profile.rows_in(evidence.task, evidence.split)
    alignments = {}
    for ids in profile.other_ids:
        rows = positions(ids, split)
        if rows is not None and (usual is None or not np.array_equal(rows, usual)):
            alignments[f"ids in {profile.table.heading(ids.column)}"] = Alignment(rows, ids)
    # The ids of a part of a split do not show whether they count from 0 or from 1.
    if profile.ids and profile.size < split.rows and profile.ids.values.min() >= 1:
        rows = profile.ids.values - 1
        if usual is not None and np.array_equal(rows + 1, usual):
            alignments["ids counted from 1"] = Alignment(rows, profile.ids)
    return alignments


def which_ids(profile: Profile, rivals: list[Ids], problem: str) -> Ask:
    """Ask which of several columns has the ids."""
    titles = [profile.table.title(ids.column) for ids in (profile.ids, *rivals) if ids]
    return Ask(
        f"{profile.table.file} has several columns that could be the examples' ids, and {problem}: "
        f"{listed(map(quoted, titles))}.",
        fix("To choose the one that has each example's index in the data,", id_column=None),
        code="several_id_columns",
        question="Which column has each example's index?",
        choices={title: title for title in titles},
    )


def _sentences(evidence: RowEvidence) -> Chosen[Alignment] | None:
    profile, task, split = evidence.profile, evidence.task, evidence.split
    by_ids = profile.rows_in(task, split)
    rows = rows_by_sentences(profile, task, split, by_ids)
    if rows is None:
        return None
    alignment = Alignment(rows, profile.ids, proven=True)
    if by_ids is not None and np.array_equal(rows, by_ids):
        return Chosen(alignment)
    moved = notice(
        "The rows were out of order, so they were matched to the examples by their sentences.",
        code="rows_reordered",
    )
    return Chosen(alignment, "rows matched by their sentences", () if by_ids is None else (moved,))


def _true_labels(evidence: RowEvidence) -> Chosen[Alignment] | None:
    """Where the ids could be meant in several ways, the file's own true labels may show which."""
    profile, task, split = evidence.profile, evidence.task, evidence.split
    others = other_alignments(evidence)
    if not others:
        return None
    usual = profile.rows_in(task, split)
    if usual is not None and has_true_labels(profile, task, split, usual):
        return Chosen(Alignment(usual, profile.ids, proven=True))
    for how, other in others.items():
        if has_true_labels(profile, task, split, other.rows):
            told = f"The file's true labels fit only the {how}, so the rows were read so."
            remark = notice(told, code="ids_by_true_labels")
            return Chosen(Alignment(other.rows, other.ids, proven=True), how, (remark,))
    return None


def _several_id_columns(evidence: RowEvidence) -> None:
    usual = evidence.profile.ids
    if usual is None:
        return
    rivals = []
    for ids in (other.ids for other in other_alignments(evidence).values()):
        if ids is None or ids is usual or ids.counts_lines:
            continue
        # pandas' own row numbers say less than any ids, and more than the number of the line.
        is_headed = ids.heading in ID_HEADINGS and ids.heading not in ("row", "unnamed0")
        if is_headed or (usual.counts_lines and (ids.consecutive or ids.heading in ID_HEADINGS)):
            rivals.append(ids)
    if rivals:
        raise which_ids(evidence.profile, rivals, "they disagree")


def _ids(evidence: RowEvidence) -> Chosen[Alignment] | None:
    profile, task, split = evidence.profile, evidence.task, evidence.split
    table, ids, expected = profile.table, profile.ids, task.split(split).rows
    if ids is None:
        return None
    if ids.count < len(table) == expected:  # so some example is missing
        raise repeated(table, ids)
    if ids.count > expected or (ids.count < expected and _is_another_set(evidence, ids)):
        raise wrong_size(profile, task, split, evidence.benchmark)
    rows = positions(ids, task.split(split))
    if rows is None:
        raise _out_of_range(evidence, ids)
    if ids.consecutive and rows.min() == ids.values.min() == 1 and not evidence.confirmed:
        raise InputError(
            f"{table.file} has {counted(len(table), 'row')}, numbered from 1; {task.name} has "
            f"{sizes_in_words(task)}. Either the ids start at 1, or example 0 is missing. Give a "
            "prediction for every example, or number a subset from 0.",
            fix("If example 0 is missing on purpose,", task=task.key, split=split),
            code="ids_from_one",
        )
    shifts = ids.values - rows
    how = ""
    if shifts.min() != shifts.max():
        how = "rows matched by the dataset's ids"
    elif shifts[0] or not ids.consecutive:
        how = f"ids counted from {shifts[0]}"
    return Chosen(Alignment(rows, ids), how)


def _order(evidence: RowEvidence) -> Chosen[Alignment]:
    rows = evidence.profile.rows_in(evidence.task, evidence.split)
    if rows is None:
        raise wrong_size(evidence.profile, evidence.task, evidence.split, evidence.benchmark)
    return Chosen(Alignment(rows))


ROW_RULES = (_sentences, _true_labels, _several_id_columns, _ids, _order)


def _is_another_set(evidence: RowEvidence, ids: Ids) -> bool:
    """Consecutive ids up to another set's size are far more often that set's than a subset's."""
    if not ids.consecutive:
        return False
    if whole_splits(evidence.task, ids.count):
        return True
    return not evidence.confirmed and bool(what_has_size(ids.count, evidence.benchmark))


def _out_of_range(evidence: RowEvidence, ids: Ids) -> InputError:
    """Only the data's own ids, unlike positions, can show that another split is meant."""
    table, task, split = evidence.profile.table, evidence.task, evidence.split
    error = out_of_range(table, ids, task, split)
    for other in splits_of(task):
        if task.split(other).ids and positions(ids, task.split(other)) is not None:
            return Ask(
                f"{table.file}: the ids are not those of {task.name} {split}, but they fit "
                f"{other}. {error}",
                fix(f"If these are examples of {other},", split=other),
                code="other_split",
                question="Which split is this for?",
                choices={other: other},
            )
    return error

"""The JSON documents that commands, routes and the Python API return."""

from dataclasses import asdict
from typing import Any

import numpy as np

from glue_core.analysis import diagnostics, examples
from glue_core.analysis.board import Board
from glue_core.analysis.compare import Comparison
from glue_core.analysis.contrast import contrast
from glue_core.analysis.ranks import rank_ranges
from glue_core.analysis.verdict import verdict
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.scoring.resample import defined
from glue_core.store import Entry
from glue_core.store.entries import NO_PREDICTIONS


def board_document(board: Board) -> list[dict[str, Any]]:
    places = rank_ranges(board)
    units = [part.unit for part in board.average.parts]
    rows = []
    for row in board.rows:
        entry, place = row.entry, places.get(row.entry.name)
        rows.append(
            {
                "rank": row.rank,
                "name": entry.name,
                "kind": entry.kind,
                "score": row.score,
                "interval": row.interval,
                "rank_range": (place.best, place.worst) if place else None,
                "chance_first": place.first if place else None,
                "seeds": len(entry.runs) or None,
                "spread": row.spread,
                "tasks": dict(zip(units, map(defined, row.values), strict=True)),
                "unnamed_metric": [u for u, mark in zip(units, row.unnamed, strict=True) if mark],
                "parameters": entry.parameters,
                "source": entry.details.get("source"),
                "notes": entry.notes,
            }
        )
    return list(_plain(rows))


def comparison_document(comparison: Comparison) -> dict[str, Any]:
    said, within = verdict(comparison), contrast(comparison)
    slices = [
        {
            "task": piece.task.key,
            "slice": piece.slice.name,
            "n": piece.n,
            "error_a": piece.other_inside,
            "error_b": piece.inside,
            "error_a_elsewhere": piece.other_outside,
            "error_b_elsewhere": piece.outside,
            "p": piece.p,
            "p_adjusted": piece.p_adjusted,
        }
        for piece in within.slices
    ]
    document = {
        "a": comparison.a.name,
        "b": comparison.b.name,
        "split": comparison.a.split,
        "verdict": [said.headline, *said.details, *said.caveats],
        "tasks": {key: asdict(gap) for key, gap in comparison.tasks.items()},
        "overall": asdict(comparison.overall) if comparison.overall else None,
        "categories": {
            key: {name: asdict(gap) for name, gap in gaps.items()}
            for key, gaps in within.categories.items()
        },
        "slices": slices,
        "resamples": comparison.draws,
        "seed": comparison.seed,
    }
    return dict(_plain(document))


def diagnosis_document(entry: Entry, task: Task, failures: str | None = None) -> dict[str, Any]:
    """With `failures`, a category or `All`, also the rows of it that the entry gets wrong."""
    document = diagnostics.diagnosis(entry, task)
    if failures is not None:
        if not entry.runs:
            raise InputError(f"'{entry.name}' is published, with {NO_PREDICTIONS}.")
        known = [diagnostics.OVERALL, *document["categories"], *document["domains"]]
        name = examples.category_named(failures, known)
        wanted = examples.Filter(categories=() if name == diagnostics.OVERALL else (name,))
        mask = examples.matching(task, entry.split, wanted) & examples.failing(entry, task)
        table = examples.table(task, entry.split, np.flatnonzero(mask), entry.runs)
        answers = [table.pop(f"prediction: {run.name}") for run in entry.runs]
        table["prediction"] = [", ".join(said) for said in zip(*answers, strict=True)]
        document["failures"] = table.reset_index().to_dict("records")
    return dict(_plain(document))


def _plain(value: Any) -> Any:
    """As `json.loads` would give it back: lists for tuples."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value

"""A board seen whole: how much its order rests on each task, and what size and time have bought."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
import pandas as pd

from glue_core.analysis.average import TaskMetric
from glue_core.analysis.leaderboard.ranking import Board, overall, ranks_of, scores_of
from glue_core.benchmark import Benchmark
from glue_core.store import Entry, published
from glue_core.text import as_shown

ALL_TASKS = "None"
SIZE_NAMES = {"parameters": "Parameters", "trainable": "Trainable parameters"}  # on a log scale


def leave_one_out(board: Board) -> pd.DataFrame:
    """Give each ranked entry's rank and score with each task left out, and with none."""
    average, names = board.average, [row.entry.name for row in board.ranked]
    values = np.array([row.values for row in board.ranked])
    frames = []
    for dropped in (None, *average.parts):
        kept = [i for i, part in enumerate(average.parts) if part is not dropped]
        rest = replace(average, parts=tuple(average.parts[i] for i in kept))
        scores = scores_of(values[:, kept], rest, board.split)
        left_out = dropped.name if dropped else ALL_TASKS
        columns = {"model": names, "without": left_out, "score": scores}
        ranks = ranks_of(np.array([as_shown(score) for score in scores.tolist()]), rest)
        frames.append(pd.DataFrame({**columns, "rank": ranks.astype(int)}))
    return pd.concat(frames, ignore_index=True)


def other_leaders(moves: pd.DataFrame) -> dict[str, list[str]]:
    """Find the tasks without which no leader is first any more, and who then is."""
    first = moves[moves["rank"] == 1].groupby("without", sort=False)["model"].agg(list)
    leaders = set(first[ALL_TASKS])
    return {str(task): models for task, models in first.items() if leaders.isdisjoint(models)}


def task_correlations(board: Board) -> pd.DataFrame:
    """Give Spearman's correlation between each two tasks, over the ranked entries."""
    names = [part.name for part in board.average.parts]
    matrix = pd.DataFrame([row.values for row in board.ranked], columns=names).corr("spearman")
    return matrix.reset_index(names="task").melt("task", var_name="other", value_name="correlation")


def size_columns(board: Board, least: int = 2) -> list[str]:
    """List the numeric metadata that at least so many ranked entries have."""
    by_key: dict[str, list[float]] = {}
    for row in board.ranked:
        for key in dict.fromkeys([*SIZE_NAMES, *row.entry.columns]):
            if (size := _size(row.entry, key)) is not None:
                by_key.setdefault(key, []).append(size)

    def place(key: str) -> tuple[bool, bool, bool, bool]:
        """On one backbone, every model has about the same number of parameters."""
        are_alike = key == "parameters" and max(by_key[key]) < 1.1 * min(by_key[key])
        return key == "year", key not in SIZE_NAMES, are_alike, key != "parameters"

    return sorted((key for key in by_key if len(by_key[key]) >= least), key=place)


def _size(entry: Entry, key: str) -> float | None:
    """Give an entry's number for a key. No count of parameters is 0, which a log scale lacks."""
    if key == "trainable" and entry.facts["method"] == "full fine-tuning" and not entry.facts[key]:
        key = "parameters"
    value = (entry.facts[key] or None) if key in SIZE_NAMES else entry.columns.get(key)
    return None if isinstance(value, str) else value


def sizes(board: Board, key: str = "parameters") -> pd.DataFrame:
    """Tabulate score against a size. An entry is on the front if none as small beats it."""
    records = [
        (row.entry.name, row.entry.kind, size, row.score, row.rank)
        for row in board.ranked
        if (size := _size(row.entry, key)) is not None
    ]
    frame = pd.DataFrame(records, columns=["model", "kind", "size", "score", "rank"])
    frame = frame.sort_values(["size", "rank"], ignore_index=True)
    return frame.assign(front=frame["rank"] < frame["rank"].cummin().shift(fill_value=10**9))


def record(benchmark: Benchmark) -> pd.DataFrame:
    """List the best published score over time. `when` puts a year or month at its middle."""
    columns = ["date", "score", "system", "source", "note"]
    frame = pd.DataFrame([vars(m) for m in published.milestones(benchmark.key)], columns=columns)
    middle = {4: "-07-01", 7: "-15", 10: ""}
    return frame.assign(when=frame["date"].map(lambda d: d + middle[len(d)] if d else None))


def human_score(benchmark: Benchmark, metrics: Sequence[TaskMetric] = ()) -> float | None:
    """Give people's test score: the mean of these metrics, or else the benchmark's."""
    people = [row for row in published.table(benchmark.key, "test") if row.info.human]
    if not metrics:
        return overall(people[0]).score if people else None
    people += published.table(benchmark.key, "human-diagnostic")
    known = {
        (key, m): v
        for row in people
        for key, scores in row.scores.items()
        for m, v in scores.items()
    }
    return fmean(known[metric] for metric in metrics) if known.keys() >= set(metrics) else None

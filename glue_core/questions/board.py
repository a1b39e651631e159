"""Where does each model stand?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from glue_core import store
from glue_core.analysis import landscape
from glue_core.analysis.average import Average
from glue_core.analysis.board import Board, Row, rank
from glue_core.analysis.ranks import rank_ranges
from glue_core.errors import unknown
from glue_core.export.render import ExportTable
from glue_core.export.tables import board_table
from glue_core.notices import Notice, fix, notice
from glue_core.questions.result import Block, Result, TextTable, ends, plain, with_columns
from glue_core.scoring.resample import defined
from glue_core.store import Entry, metadata, published
from glue_core.text import DASH, PLAIN, Style, items, rounded, span


@dataclass(frozen=True)
class BoardResult(Result):
    board: Board
    rows: Sequence[Row]  # those asked for; their ranks are those of the whole board
    columns: Sequence[str]  # the metadata asked for
    caption: str
    unreadable: Sequence[Notice]

    def to_json(self) -> list[dict[str, Any]]:
        places, units = rank_ranges(self.board), [part.unit for part in self.board.average.parts]
        documents = []
        for row in self.rows:
            entry, info, place = row.entry, row.entry.info, places.get(row.entry.name)
            documents.append(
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
                    "unnamed_metric": [u for u, no in zip(units, row.unnamed, strict=True) if no],
                    "parameters": info.parameters,
                    "metadata": info.metadata,
                    "task_metadata": info.task_metadata,
                    "source": info.citation.source if info.citation else None,
                    "notes": entry.notes,
                }
            )
        return list(plain(documents))

    def to_frame(self) -> pd.DataFrame:
        """A row for each entry, with a column for each task and for each key of the metadata."""
        names = ["rank", "name", "kind", "score", "low", "high", "seeds", "spread"]
        records = [
            {"rank": r.rank, "name": r.entry.name, "kind": r.entry.kind, "score": r.score}
            | {**ends(r.interval), "seeds": len(r.entry.runs) or None, "spread": r.spread}
            for r in self.rows
        ]
        frame = pd.DataFrame(records, columns=names)
        frame = frame.astype({"rank": "Int64", "seeds": "Int64", "score": float, "spread": float})
        units = [part.unit for part in self.board.average.parts]
        frame = with_columns(
            frame, pd.DataFrame([r.values for r in self.rows], columns=units), "task"
        )
        own = [row.entry.columns for row in self.rows]
        return with_columns(frame, [{k: one.get(k) for k in self.columns or one} for one in own])

    def chart(self, x: str | None = None) -> Any:
        """The ranked entries with their intervals; or, with `x`, against that numeric metadata."""
        from glue_core.charts import scores, trends

        if x is None:
            return scores.leaderboard(self.board, self.rows)
        shown = Board(self.board.average, self.board.split, tuple(self.rows))
        if x not in (numeric := landscape.size_columns(shown, least=1)):
            raise unknown("numeric metadata of a ranked row named", x, numeric)
        return trends.sizes(shown, x)

    def export(self) -> ExportTable:
        return board_table(self.board, self.rows, self.columns)

    def sentence(self, style: Style = PLAIN) -> str:
        ranked, average = self.board.ranked, self.board.average
        if not ranked:
            return "No entry has every chosen task, so none is ranked."
        title = style.plain(average.title if average.official else average.title.lower())
        sentence = (
            f"{style.strong(ranked[0].entry.name)} leads on {self.board.split} with a {title} of "
            f"{style.strong(rounded(ranked[0].score))}."
        )
        if human := next((row for row in ranked if row.entry.info.human), None):
            above = sum((row.rank or 0) < (human.rank or 0) for row in ranked)
            return (
                f"{sentence} The human baseline ({rounded(human.score)}) is behind {above} of the "
                f"{len(ranked)} entries."
            )
        run = next((row for row in ranked if row.entry.kind == "run"), ranked[0])
        if run is ranked[0]:
            return sentence
        best = style.strong(run.entry.name)
        return f"{sentence} The best run scored here is {best}, at {rounded(run.score)}."

    def blocks(self) -> Iterator[Block]:
        places, average = rank_ranges(self.board), self.board.average
        header = ["Rank", "Model", "Kind", average.title]
        header += ["95% interval", "Among runs"] if places else []
        lines = []
        for row in self.rows:
            entry, place = row.entry, places.get(row.entry.name)
            spread = "" if row.spread is None else f" ± {rounded(row.spread)}"
            line = [str(row.rank or DASH), entry.name, entry.label, rounded(row.score) + spread]
            if places:
                line += [span(row.interval), f"{place.best}-{place.worst}" if place else DASH]
            line += [metadata.shown(entry.columns.get(key, DASH)) for key in self.columns]
            values = zip(map(rounded, row.values), row.unnamed, strict=True)
            lines.append([*line, *(f"{value}†" if mark else value for value, mark in values)])
        tasks = [part.name for part in average.parts]
        yield TextTable([*header, *self.columns, *tasks], lines, (1, 2), len(tasks))
        yield f"{average.title} on {self.board.split}, over {average.contents}."
        if average.groups == "median":
            yield "A group of seeds shows its median."
        if any(any(row.unnamed) for row in self.rows):
            yield "† The source does not name the metric."
        if any(row.rank is None for row in self.rows):
            yield notice(
                "Unranked rows lack a task or a metric.", fix("To rank on fewer,", tasks=None)
            )
        disclosures = (task.disclosure for part in average.parts for task in part.tasks)
        yield from filter(None, [*disclosures, self.caption])

    def remarks(self) -> Sequence[Notice]:
        return self.unreadable


def board(
    average: Average,
    key: str,
    entries: tuple[Entry, ...] | None = None,
    *,
    only: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
) -> BoardResult:
    """`entries` are those of the board `key` that the asker may see: by default, all."""
    benchmark, faults = average.benchmark, []
    if entries is None:
        entries = store.entries(benchmark, key, everything=True)
        faults = [fault.notice for fault in store.catalogue(benchmark).unreadable.values()]
    ranked = rank(entries, average, store.BOARDS[key])
    # Unlike a key of metadata, a name may hold a comma.
    names = [only] if isinstance(only, str) else list(() if only is None else only)
    keys = items(columns)
    known = [row.entry.name for row in ranked.rows]
    for name in names:
        if name not in known:
            raise unknown("row", name, known)
    for column in keys:
        if column not in ranked.columns:
            raise unknown("metadata named", column, ranked.columns)
    rows = [row for row in ranked.rows if not names or row.entry.name in names]
    caption = published.captions(benchmark.key).get(key, "")
    return BoardResult(ranked, rows, keys, caption, faults)

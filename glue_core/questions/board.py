"""Where does each model stand?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from glue_core import store
from glue_core.analysis import landscape, standings
from glue_core.analysis import shared_rows as sharing
from glue_core.analysis.average import Average
from glue_core.analysis.board import Board, Row, rank
from glue_core.analysis.ranks import rank_ranges
from glue_core.errors import unknown
from glue_core.export import html
from glue_core.export.leaderboard import leaderboard
from glue_core.export.render import ExportTable
from glue_core.export.tables import board_table
from glue_core.notices import Notice, fix, notice
from glue_core.questions.result import Block, Result, TextTable, ends, plain, with_columns
from glue_core.scoring.resample import defined
from glue_core.store import Entry, metadata, published
from glue_core.text import (
    DASH,
    PLAIN,
    QUOTED,
    Style,
    items,
    rounded,
    some_names,
    span,
)


@dataclass(frozen=True)
class BoardResult(Result):
    board: Board
    rows: Sequence[Row]  # those asked for; their ranks are those of the whole board
    columns: Sequence[str]  # the metadata asked for
    caption: tuple[str, str]  # what its published rows are, and a note on them
    warnings: Sequence[Notice]
    shown: Sequence[Row]  # the same rows, in the order in which a table prints them
    left_out: Sequence[str] = ()  # sentences on the entries that a board of shared examples lacks

    def choosing(self, names: Sequence[str], columns: Sequence[str]) -> "BoardResult":
        """With only these rows, or all if none is named, and this metadata. The ranks stay."""
        board = self.board
        _check_names(names, [row.entry for row in board.rows])
        for column in columns:
            if column not in board.columns:
                raise unknown("metadata named", column, board.columns)
        wanted = set(names)
        rows = [row for row in board.rows if not wanted or row.entry.name in wanted]
        return replace(self, rows=rows, columns=columns, shown=standings.in_order(board, rows))

    @property
    def shared_examples(self) -> dict[str, int]:
        """By unit. It is empty unless the board is on shared examples."""
        return {p.unit: p.shared_examples for p in self.board.average.parts if p.subsets}

    def to_json(self) -> list[dict[str, Any]]:
        places, units = rank_ranges(self.board), [part.unit for part in self.board.average.parts]
        documents, shared = [], self.shared_examples or None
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
                    "shared_examples": shared,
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
        frame = frame.assign(**{f"{unit}.examples": n for unit, n in self.shared_examples.items()})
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
        return board_table(self.board, self.shown, self.columns)

    def sentence(self, style: Style = PLAIN) -> str:
        board, first = self.board, standings.leaders(self.board)
        if not first:
            return "No model has a score on every chosen task, so none is ranked."
        phrase = style.plain(board.average.phrase)
        score = f"{style.strong(rounded(first[0].score))} ({phrase})"
        verb = "tie for the top score" if first[1:] else "leads"
        sentence = (
            f"{some_names([row.entry.name for row in first], style)} {verb} on {board.where}, with "
            f"{score}."
        )
        places = standings.places(board)
        if human := next((row for row in places if row.entry.info.human), None):
            return f"{sentence} Humans rank {places[human]}, at {rounded(human.score)}."
        runs = [row for row in places if row.entry.kind == "run"]
        if not runs or runs[0] in first:
            return sentence
        best = [row.entry.name for row in runs if rounded(row.score) == rounded(runs[0].score)]
        which = "runs are" if best[1:] else "run is"
        return (
            f"{sentence} The best {which} {some_names(best, style)}, at {rounded(runs[0].score)}."
        )

    def blocks(self) -> Iterator[Block]:
        board, rows = self.board, self.shown
        ranges, places = rank_ranges(board), standings.places(board)
        tasks = standings.task_columns(board, rows)
        sure = any(row.entry.name in ranges for row in rows)
        header = ["Rank", "Model", "Kind", board.average.title]
        header += ["95% CI", "Among runs"] if sure else []
        lines = []
        for row in rows:
            entry, among = row.entry, ranges.get(row.entry.name)
            spread = "" if row.spread is None else f" ± {rounded(row.spread)}"
            line = [
                str(places.get(row, DASH)),
                entry.name,
                entry.label,
                rounded(row.score) + spread,
            ]
            if sure:
                line += [span(row.interval), f"{among.best}-{among.worst}" if among else DASH]
            line += [metadata.shown(entry.columns.get(key, DASH)) for key in self.columns]
            lines.append([*line, *(str(cells[row]) for cells in tasks.values())])
        header += [*self.columns, *(part.name for part in tasks)]
        yield TextTable(header, lines, (1, 2), len(tasks))
        if sure:
            yield "Among runs: the ranks that a run takes in 95% of bootstrap resamples."
        yield from self.notes(rows)
        if any(row.rank is None for row in rows):
            yield notice("Some models are unranked.", fix("To rank on fewer tasks,", tasks=None))
        yield from self.partial_runs()

    def html_blocks(self) -> Iterator[Block | html.Table]:
        yield leaderboard(self.board, self.shown, self.columns)
        yield from self.notes(self.rows)
        yield from self.partial_runs()

    def partial_runs(self) -> Iterator[Notice]:
        """Say that the partial runs among the rows can be ranked too, if there are any."""
        if names := [row.entry.name for row in self.board.partial if row in self.rows]:
            verbs = ("answer", "they have") if names[1:] else ("answers", "it has")
            yield notice(
                f"{some_names(names, QUOTED)} {verbs[0]} only some of the examples, so "
                f"{verbs[1]} no rank here.",
                fix("To rank the runs on the examples that they share,", shared_rows=True),
            )

    def notes(self, rows: Sequence[Row]) -> list[str]:
        """What a reader of these rows needs to know."""
        average = self.board.average
        notes = [f"{average.title} on {self.board.split}: {average.contents}."]
        notes += [*standings.on_shared_examples(self.board), *self.left_out]
        notes += standings.footnotes(self.board, rows)
        if any(row.rank is None for row in rows):
            notes.append(
                "A run without a rank has a score that is undefined on these examples."
                if average.shared
                else "A model without a rank lacks one of these tasks or metrics."
            )
        disclosures = (task.disclosure for part in average.parts for task in part.tasks)
        return [*notes, *filter(None, [*disclosures, " ".join(self.caption).strip()])]

    def remarks(self) -> Sequence[Notice]:
        return self.warnings


def board(
    average: Average,
    key: str,
    entries: tuple[Entry, ...] | None = None,
    *,
    only: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    shared_rows: bool = False,
    tasks_chosen: bool = True,
) -> BoardResult:
    """`entries` are those of the board `key` that the asker may see: by default, all.

    With `shared_rows`, the runs are ranked on the examples that they share, and `only` chooses
    those runs. The average then keeps just the tasks that they share, unless `tasks_chosen`.
    """
    benchmark, faults = average.benchmark, []
    if entries is None:
        entries = store.entries(benchmark, key, everything=True)
        faults = [fault.notice for fault in store.catalogue(benchmark).unreadable.values()]
    # Unlike a key of metadata, a name may hold a comma.
    names = [only] if isinstance(only, str) else list(() if only is None else only)
    if not shared_rows:
        ranked = rank(entries, average, store.BOARDS[key])
        caption = published.captions(benchmark.key).get(key, ("", ""))
        return BoardResult(ranked, (), (), caption, faults, ()).choosing(names, items(columns))
    _check_names(names, entries)
    if not tasks_chosen:
        average = sharing.narrowed(average, entries, names)
    asked = tuple(entry for entry in entries if not names or entry.name in names)
    ranked = sharing.rank_shared(asked, average, store.BOARDS[key])
    left_out = list(sharing.left_out(asked, ranked))
    faults += filter(None, [sharing.smallest(asked, ranked)])
    if names:  # a model that was asked for by name is missed in every format
        faults, left_out = [*faults, *map(notice, left_out)], []
    return BoardResult(ranked, (), (), ("", ""), faults, (), left_out).choosing((), items(columns))


def _check_names(names: Sequence[str], entries: Sequence[Entry]) -> None:
    known = dict.fromkeys(entry.name for entry in entries)
    for name in names:
        if name not in known:
            raise unknown("row", name, known)

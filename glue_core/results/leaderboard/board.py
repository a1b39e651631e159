"""Where does each model stand?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from glue_core import store
from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, fitting_preset
from glue_core.analysis.comparison.verdict import gaps_to_the_best
from glue_core.analysis.leaderboard import shared_rows as sharing
from glue_core.analysis.leaderboard import standings, trends
from glue_core.analysis.leaderboard.rank_uncertainty import rank_ranges
from glue_core.analysis.leaderboard.ranking import Board, Row, rank
from glue_core.analysis.sweeps import tuning
from glue_core.errors import unknown
from glue_core.notices import Notice, fix, notice
from glue_core.render import html
from glue_core.render.documents import ExportTable
from glue_core.render.leaderboard import leaderboard
from glue_core.render.paper import ON_REQUEST, Layout, board_table
from glue_core.results.result import Block, Result, TextTable, ends, plain, with_columns
from glue_core.scoring.resample import defined
from glue_core.store import Entry, metadata, methods, published
from glue_core.store.selecting import matching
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
    asked: Sequence[str] = ()  # the rows' names, in the order in which they were asked for
    paper_columns: Sequence[str] = ()  # `columns`, with any of rank and kind among them
    layout: Layout = field(default_factory=Layout)

    @property
    def title(self) -> str:
        return f"{self.board.average.benchmark.name} leaderboard: {self.board.split}"

    def choosing(self, names: Sequence[str], columns: Sequence[str]) -> "BoardResult":
        """With only these rows, or all if none is named, and this metadata. The ranks stay."""
        board = self.board
        for column in columns:
            if column not in (*board.columns, *ON_REQUEST):
                raise unknown("metadata named", column, [*board.columns, *ON_REQUEST])
        wanted = set(names)
        rows = [row for row in board.rows if not wanted or row.entry.name in wanted]
        return replace(
            self,
            rows=rows,
            columns=[key for key in columns if key in board.columns],
            paper_columns=list(dict.fromkeys(columns)),
            shown=standings.in_order(board, rows),
            asked=names,
        )

    def in_order_asked(self) -> "BoardResult":
        places = {name: n for n, name in enumerate(self.asked)}
        return replace(self, shown=sorted(self.shown, key=lambda r: places.get(r.entry.name, 0)))

    def laid_out(self, layout: Layout) -> "BoardResult":
        """The layout may name rows with wildcards. A rule goes below the last that one matches."""
        names = [row.entry.name for row in self.shown]
        each = (
            rule for text in layout.rules for rule in ([text] if text in names else items(text))
        )
        rules = [matching(rule, names, "row")[-1] for rule in each]
        cited = matching(layout.cited, names, "row")
        return replace(self, layout=replace(layout, rules=rules, cited=cited))

    @property
    def shared_examples(self) -> dict[str, int]:
        """By unit. It is empty unless the board is on shared examples."""
        return {p.unit: p.shared_examples for p in self.board.average.parts if p.subsets}

    def _qualifiers(self, row: Row) -> list[qualifiers.Qualifier]:
        """List what qualifies a row's scores on the tasks of the average."""
        return standings.row_qualifiers(self.board, row, self.board.average.parts)

    def _mark(self, rows: Sequence[Row]) -> str:
        """Give the mark for a score that these rows share, if anything qualifies it."""
        return qualifiers.mark([qualifier for row in rows for qualifier in self._qualifiers(row)])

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
                    "seeds": entry.seed_count or None,
                    "spread": row.spread,
                    "tasks": dict(zip(units, map(defined, row.values), strict=True)),
                    "task_spreads": dict(zip(units, row.spreads, strict=True)),
                    "selected": tuning.selected(entry, row.average),
                    "settings_tried": tuning.settings_tried(entry, row.average)[1]
                    if entry.settings_tried
                    else None,
                    "passed_over": tuning.settings_passed_over(entry, row.average),
                    "held_out": row.held_out,
                    "shared_examples": shared,
                    "unnamed_metric": [u for u, no in zip(units, row.unnamed, strict=True) if no],
                    "qualifiers": [qualifier.to_json() for qualifier in self._qualifiers(row)],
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
            | {**ends(r.interval), "seeds": r.entry.seed_count or None, "spread": r.spread}
            for r in self.rows
        ]
        frame = pd.DataFrame(records, columns=names)
        frame = frame.astype({"rank": "Int64", "seeds": "Int64", "score": float, "spread": float})
        if any(row.entry.settings_tried for row in self.rows):
            frame["held_out"] = pd.Series([row.held_out for row in self.rows], dtype=float)
        units = [part.unit for part in self.board.average.parts]
        frame = with_columns(
            frame, pd.DataFrame([r.values for r in self.rows], columns=units), "task"
        )
        frame = frame.assign(**{f"{unit}.examples": n for unit, n in self.shared_examples.items()})
        sentences = [" ".join(qualifiers.messages(self._qualifiers(row))) for row in self.rows]
        if any(sentences):
            frame["qualifiers"] = sentences
        own = [row.entry.columns for row in self.rows]
        return with_columns(frame, [{k: one.get(k) for k in self.columns or one} for one in own])

    def chart(self, x: str | None = None) -> Any:
        """The ranked entries with their intervals; or, with `x`, against that numeric metadata."""
        from glue_core.render.charts import board_charts, scores

        if x is None:
            return scores.leaderboard(self.board, self.rows)
        shown = Board(self.board.average, self.board.split, tuple(self.rows))
        if x not in (numeric := trends.size_columns(shown, least=1)):
            raise unknown("numeric metadata of a ranked row named", x, numeric)
        return board_charts.sizes(shown, x)

    def export(self) -> ExportTable:
        return board_table(self.board, self.shown, self.paper_columns, self.layout)

    def sentence(self, style: Style = PLAIN) -> str:
        board, some = self.board, 0 < len(self.rows) < len(self.board.rows)
        board = Board(board.average, board.split, tuple(self.rows)) if some else board
        first = standings.leaders(board)
        if not first:
            return "No model has a score on every chosen task, so none is ranked."
        phrase = style.plain(board.average.phrase)
        score = f"{style.strong(rounded(first[0].score))}{self._mark(first)} ({phrase})"
        verb = "tie for the top score" if first[1:] else "leads"
        sentence = (
            f"{some_names([row.entry.name for row in first], style)} {verb} on {board.where}, with "
            f"{score}."
        )
        sentence = f"Of these models, {sentence}" if some else sentence
        among = set(board.rows)
        places = {r: p for r, p in standings.places(self.board).items() if r in among}
        if human := next((row for row in places if row.entry.info.human), None):
            return f"{sentence} Humans rank {places[human]}, at {rounded(human.score)}."
        runs = [row for row in places if row.entry.kind == "run"]
        if not runs or runs[0] in first:
            return sentence
        best = [row for row in runs if rounded(row.score) == rounded(runs[0].score)]
        which = "runs are" if best[1:] else "run is"
        names = some_names([row.entry.name for row in best], style)
        return (
            f"{sentence} The best {which} {names}, at {rounded(best[0].score)}{self._mark(best)}."
        )

    def blocks(self) -> Iterator[Block]:
        board, rows = self.board, self.shown
        ranges, places = rank_ranges(board), standings.places(board)
        tasks = standings.task_columns(board, rows)
        sure = any(row.entry.name in ranges for row in rows)
        header = ["Rank", "Model", "Kind", board.average.title]
        held_out = standings.with_held_out(rows)
        header += [tuning.HELD_OUT] if held_out else []
        header += ["95% CI", "Among runs"] if sure else []
        lines = []
        for row in rows:
            entry, among = row.entry, ranges.get(row.entry.name)
            spread = "" if row.spread is None else f" ± {rounded(row.spread)}"
            mark = qualifiers.mark(standings.score_qualifiers(board, row))
            score = rounded(row.score) + spread + mark
            line = [str(places.get(row, DASH)), entry.name, entry.label, score]
            line += [rounded(row.held_out)] if held_out else []
            if sure:
                line += [span(row.interval), f"{among.best}-{among.worst}" if among else DASH]
            line += [metadata.shown(entry.columns.get(key, DASH)) for key in self.columns]
            lines.append([*line, *(_with_spread(cells[row]) for cells in tasks.values())])
        header += [*self.columns, *(part.name for part in tasks)]
        yield TextTable(header, lines, (1, 2), len(tasks))
        if sure:
            yield "Among runs: the ranks that a run takes in 95% of bootstrap resamples."
        yield from gaps_to_the_best(rows) if self.asked else ()
        yield from self._settings()
        yield from self.notes(rows)
        yield from self.without_average()
        yield from self.partial_runs()

    def html_blocks(self) -> Iterator[Block | html.Table]:
        yield leaderboard(self.board, self.shown, self.columns)
        yield from gaps_to_the_best(self.rows)
        yield from self._settings()
        yield from self.notes(self.rows)
        yield from self.partial_runs()

    def _settings(self) -> Iterator[TextTable]:
        """What each method chose: a line for each task, and a column for each method."""
        average = self.board.average
        tuned = [row.entry for row in self.shown if tuning.has_chosen(row.entry, average)]
        chosen = [tuning.selected(entry, average) for entry in tuned]
        lines = [
            [
                part.name,
                *(methods.in_words(c[part.unit]) if part.unit in c else DASH for c in chosen),
            ]
            for part in average.parts
            if any(part.unit in own for own in chosen)
        ]
        if lines:
            header = ["Chosen setting", *(entry.name for entry in tuned)]
            yield TextTable(header, lines, range(len(header)))

    def without_average(self) -> Iterator[Notice]:
        """Name the rows that lack a task, and the tasks that all the rows have."""
        if names := [row.entry.name for row in self.shown if row.rank is None]:
            parts = enumerate(self.board.average.parts)
            held = [
                p.unit for n, p in parts if not any(math.isnan(r.values[n]) for r in self.shown)
            ]
            lead = "To average the tasks that all have," if held else "To rank on fewer tasks,"
            yield notice(
                f"There is no average for {some_names(names, QUOTED)}: a score is missing.",
                fix(lead, tasks=",".join(held) or None),
                code="no_average",
            )

    def partial_runs(self) -> Iterator[Notice]:
        """Say that the partial runs among the rows can be ranked too, if there are any."""
        if names := [row.entry.name for row in self.board.partial if row in self.rows]:
            verbs = ("answer", "they have") if names[1:] else ("answers", "it has")
            yield notice(
                f"{some_names(names, QUOTED)} {verbs[0]} only some of the examples, so "
                f"{verbs[1]} no rank here.",
                fix("To rank the runs on the examples that they share,", shared_rows=True),
                code="partial_unranked",
            )

    def notes(self, rows: Sequence[Row]) -> list[str]:
        """What a reader of these rows needs to know."""
        average = self.board.average
        notes = [f"{average.title} on {self.board.split}: {average.contents}."]
        notes += [*standings.shared_example_notes(self.board), *self.left_out]
        notes += standings.footnotes(self.board, rows)
        notes += tuning.fewer_seeds_notes((row.entry for row in rows), average)
        if self.asked and len(self.rows) < len(self.board.rows):
            notes.append(
                f"Ranks are among all {len(self.board.ranked):,} ranked models of the board."
            )
        if any(row.rank is None for row in rows):
            notes.append(
                "A run without a rank has a score that is undefined on these examples."
                if average.shared
                else "A model without a rank lacks one of these tasks or metrics."
            )
        disclosures = (task.disclosure for part in average.parts for task in part.tasks)
        return [*notes, *filter(None, [*disclosures, " ".join(self.caption).strip()])]

    def export_warnings(self) -> list[Notice]:
        """What an exported table does not show by itself."""
        uneven = tuning.fewer_seeds_notes((row.entry for row in self.shown), self.board.average)
        return [*self.without_average(), *map(notice, uneven)]

    def remarks(self) -> Sequence[Notice]:
        average, own = self.board.average, (r.entry for r in self.rows if not r.entry.published)
        units = {part.unit for part in average.parts}
        marked = [entry for entry in own if units & entry.unnamed.keys() and not average.lenient]
        preset = fitting_preset(average.benchmark, *marked)
        if preset == "official":
            return self.warnings
        hidden = notice(
            f"Some scores of {some_names([entry.name for entry in marked], QUOTED)} are left out, "
            "because their metric is not named.",
            fix("To count them,", preset=preset),
            code="metric_unnamed",
        )
        return [*self.warnings, hidden]


def board(
    average: Average,
    key: str,
    entries: tuple[Entry, ...] | None = None,
    *,
    only: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    select: str = "best",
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
    rows = _rows(entries, average, select)
    if not shared_rows:
        ranked = rank(rows, average, store.BOARDS[key])
        names = _named(
            only, [row.entry for row in standings.in_order(ranked, ranked.rows)], entries
        )
        caption = published.captions(benchmark.key).get(key, ("", ""))
        return BoardResult(ranked, (), (), caption, faults, ()).choosing(names, items(columns))
    names = _named(only, rows, entries)
    if not tasks_chosen:
        average = sharing.narrowed(average, rows, names)
    asked = tuple(entry for entry in rows if not names or entry.name in names)
    ranked = sharing.rank_shared(asked, average, store.BOARDS[key])
    left_out = list(sharing.left_out(asked, ranked))
    faults += filter(None, [sharing.smallest(asked, ranked)])
    if names:  # a model that was asked for by name is missed in every format
        faults, left_out = [*faults, *map(notice, left_out)], []
    result = BoardResult(ranked, (), (), ("", ""), faults, (), left_out)
    return result.choosing(names, items(columns))


def _rows(entries: tuple[Entry, ...], average: Average, select: str) -> tuple[Entry, ...]:
    if select == "none":
        return tuple(row for entry in entries for row in entry.settings_tried or [entry])
    if select != "best":
        raise unknown("way to select settings", select, ("best", "none"))
    return tuple(tuning.tuned(entry, average) for entry in entries)


def _named(
    only: str | Sequence[str] | None, rows: Sequence[Entry], entries: Sequence[Entry]
) -> list[str]:
    """Where each setting is a row, a method's name stands for them all."""
    members = {row.name: [row.name] for row in rows}
    members |= {
        e.name: [one.name for one in e.settings_tried] for e in entries if e.name not in members
    }
    found = (row for name in matching(only, members, "row") for row in members[name])
    return list(dict.fromkeys(found))


def _with_spread(cell: standings.TaskCell) -> str:
    return f"{cell} {cell.spread}".strip() + qualifiers.mark(cell.qualifiers)

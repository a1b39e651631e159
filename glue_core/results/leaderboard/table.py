"""A board's one table: for the page, the terminal, a paper, a figure, CSV and a frame."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, get_args

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Part
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.analysis.inference import sample
from glue_core.analysis.leaderboard import folding, standings
from glue_core.analysis.leaderboard.rank_uncertainty import rank_ranges
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, unknown
from glue_core.results.leaderboard import notes
from glue_core.results.links import ToComparison, ToModel, ToRanking
from glue_core.results.result import signature
from glue_core.results.table import (
    CSV,
    EVERYWHERE,
    PAPER,
    SCREEN,
    UNNAMED,
    Axis,
    Cell,
    Column,
    RowInfo,
    SpreadStyle,
    Table,
    frame_column,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.scoring import DRAWS, SEED
from glue_core.scoring.resample import defined
from glue_core.store import metadata, methods
from glue_core.store.entry import KIND_NAMES
from glue_core.text import DASH, counted, in_short, rounded

ON_REQUEST = ("rank", "kind", "parameters")  # columns that LaTeX has only if they are chosen
LARGE = 10_000  # a column with such a number is written as 2.2k and 0.3M
PUBLISHED_CATEGORIES = "categories"  # the tag of a row whose source gives scores by category
# How a published row came to be on the official board, if the site does not rank it.
_LISTINGS = {"baseline": "baseline", "unscored": "not ranked by the site", "other": "from a paper"}


@dataclass(frozen=True)
class Layout:
    """The author's choices for a table. Rows are named."""

    spread: SpreadStyle = "subscript"
    rules: Sequence[str] = ()  # the rows with a rule below them
    cited: Sequence[str] = ()  # the user's own rows whose scores are from other papers
    headings: Mapping[str, str] = field(default_factory=dict)  # of columns, if not their keys
    held_out: bool = True
    caption: str = ""  # it opens the caption
    label: str = ""

    def __post_init__(self) -> None:
        if self.spread not in get_args(SpreadStyle):
            raise unknown("way to write the spread", self.spread, get_args(SpreadStyle))
        if not re.fullmatch(r"[A-Za-z0-9:._/+-]*", self.label):
            raise InputError(
                f"The label '{self.label}' would break LaTeX. Use letters, digits and : . _ - "
                "only, as in tab:glue."
            )


def measure(board: Board) -> str:
    """Name a board's score for an axis. On one task, that is its metric."""
    average = board.average
    if len(average.parts) == 1 and average.method == "mean":
        return f"{average.parts[0].name} {average.parts[0].measure} on {board.where}"
    return f"{average.title} on {board.where}"


def heatmap_tags(benchmark: Benchmark) -> dict[CategorySet, str]:
    """Give for each set of categories the tag of the rows that its heatmap can show."""
    return {each: f"set{n}" for n, each in enumerate(category_sets(benchmark)) if each.key}


def kind_symbols(rows: Sequence[Row]) -> dict[Any, str]:
    """Say what the dots' looks mean, if these rows are of several kinds."""
    return KIND_NAMES if len({row.entry.kind for row in rows}) > 1 else {}


@dataclass(frozen=True)
class BoardTable:
    """Declares the table of some of a board's rows."""

    board: Board
    rows: Sequence[Row]
    chosen_columns: Sequence[str]  # metadata, and any of `ON_REQUEST`
    layout: Layout
    diagnostic_sets: bool  # whether they follow the tasks
    browsing: bool = False  # for a web page, which folds rows and has room for fewer details

    def table(self) -> Table[Row]:
        """Put the columns and the notes together."""
        board, average = self.board, self.board.average
        drawn = any(row.entry.answered(task.key) for row in self.rows for task in average.tasks)
        label = f"tab:{re.sub(r'[^a-z0-9]+', '-', average.benchmark.key)}-{board.split}"
        return Table(
            self.layout.caption or f"Results on the {average.benchmark.name} {board.split} set",
            self.rows,
            [
                *self._model_columns(),
                *self._score_columns(),
                *map(self._task_column, self._parts),
                *self._csv_columns(),
                *self._frame_columns(),
            ],
            notes=list(notes.protocol(board, self.rows, self.layout.spread)),
            footnotes=self._footnotes(),
            info=self._info,
            symbols=kind_symbols(self.rows),
            sortable=True,
            part_word="more report",
            signature=signature(DRAWS if drawn else 0, SEED),
            label=self.layout.label or label,
            spread_style=self.layout.spread,
        )

    @cached_property
    def _parts(self) -> list[Part]:
        parts = list(self.board.average.parts)
        for part, cells in standings.task_cells(self.board).items():
            if self.diagnostic_sets and part not in parts:
                parts += [part] if any(cells[row.entry].metrics for row in self.rows) else []
        return parts

    @cached_property
    def _cited(self) -> list[Row]:
        return [r for r in self.rows if r.entry.published or r.entry.name in self.layout.cited]

    @cached_property
    def _marked_as_cited(self) -> set[Row]:
        """A mark on every row would tell none apart. A web page has badges and links instead."""
        if self.browsing:
            return set()
        return set(self._cited) if len(self._cited) < len(self.rows) else set()

    @cached_property
    def _rules(self) -> set[str]:
        """Unless the author says, one rule sets the cited rows apart, if they are together."""
        cited = self._marked_as_cited
        edges = [a.entry.name for a, b in pairwise(self.rows) if (a in cited) != (b in cited)]
        return set(self.layout.rules or (edges if len(edges) == 1 else ()))

    @cached_property
    def _set_tags(self) -> dict[CategorySet, str]:
        return heatmap_tags(self.board.average.benchmark)

    @cached_property
    def _leads(self) -> dict[Row, Row]:
        return folding.other_reports(self.rows) if self.browsing else {}

    @cached_property
    def _aside(self) -> set[Row]:
        return folding.set_aside(self.rows) if self.browsing else set()

    def _footnotes(self) -> list[str]:
        qualified = standings.qualifiers_by_row(self.board, self._parts)
        return [
            ""
            if self.browsing
            else notes.citations(self._cited, marked=bool(self._marked_as_cited)),
            UNNAMED if any(any(row.unnamed) for row in self.rows) else "",
            *qualifiers.footnote((row.entry.name, qualified[row]) for row in self.rows),
        ]

    def _info(self, row: Row) -> RowInfo:
        entry = row.entry
        tags = ["published"] if entry.published else []
        if entry.categories:
            tags.append(PUBLISHED_CATEGORIES)
        if any(map(entry.answered, entry.benchmark.tasks)):
            tags.append("answers")
        if entry.runs and not self.board.average.shared:  # a heatmap is on whole tasks
            whole = (each for each in answered_by(entry) if each.task.key in entry.scores)
            tags += [self._set_tags[each] for each in whole if each.key]
        lead = self._leads.get(row)
        if (lead or row) in self._aside:
            tags.append("more")
        return RowInfo(
            entry.name,
            lead.entry.name if lead else "",
            emphasis="human" if entry.info.human else "",
            rule_after=entry.name in self._rules,
            search=f"{entry.name} {entry.info.team or ''}",
            tags=tuple(tags),
            summary=self._summary(row),
        )

    @cached_property
    def _phrase(self) -> str:
        return self.board.average.phrase

    def _summary(self, row: Row) -> str:
        if place := standings.places(self.board).get(row):
            verb = "would rank" if place.off_site else "is ranked"
            return f"{verb} {place.number}, with {rounded(row.score)} ({self._phrase})."
        return f"has no rank here: it {self._why_unranked(row)}."

    def _why_unranked(self, row: Row) -> str:
        if row.average.shared:
            return "has an undefined score"
        if row.average.is_partial(row.entry):
            return "has only some examples"
        if self.board.is_apart(row):
            return "is on part of dev"
        columns = standings.task_cells(self.board)
        held = sum(bool(columns[part][row.entry].metrics) for part in row.average.parts)
        wanted = len(row.average.parts)
        if held == wanted:
            return "lacks a metric"
        return f"has {held} of {wanted} tasks" if held else "has other tasks"

    def _model_columns(self) -> Iterator[Column[Row]]:
        """Yield the rank, the name and what else is known of a model."""
        headings = self.layout.headings
        # A user's own metadata comes before a column of ours with its name, as does LoRA's `rank`.
        held = {key for row in self.rows for key in row.entry.columns} - {"parameters"}
        ours = [key for key in self.chosen_columns if key in ON_REQUEST and key not in held]
        titles = {"rank": "Rank", "kind": "Kind", "parameters": "Params"}
        titles |= {key: headings[key] for key in ours if key in headings}
        kind: Column[Row] = Column(
            titles["kind"], lambda row: Cell(row.entry.label, row.entry.kind), role="text"
        )
        size = self._metadata_column("parameters", titles["parameters"])
        yield self._rank_column(titles["rank"], in_latex="rank" in ours)
        yield self._name_column()
        yield replace(kind, formats=("terminal", "markdown", "csv"), csv="Kind", field="kind")
        yield replace(_in_short(size), formats=("markdown", "csv"), csv="Params")
        for key in self.chosen_columns:
            if key not in ours:
                column = self._metadata_column(key, headings.get(key, key))
                values = (row.entry.columns.get(key) for row in self.rows)
                large = any(isinstance(value, int | float) and value >= LARGE for value in values)
                yield column
                yield replace(_in_short(column) if large else column, formats=PAPER | CSV)
            elif key == "kind":
                yield replace(kind, formats=("latex",))
            elif key == "parameters":
                yield size
                yield replace(_in_short(size), formats=("latex",))

    def _rank_column(self, title: str, *, in_latex: bool) -> Column[Row]:
        board, places = self.board, standings.places(self.board)
        order = {row: n for n, row in enumerate(places)}
        rank_notes = []
        if any(places[row].off_site for row in self.rows if row in places):
            rank_notes.append(f"Ranks are the official site's. {standings.OFF_SITE}")
        if sum(row in places for row in self.rows) < len(places):
            rank_notes.append(f"Ranks are among all {len(places):,} ranked models of the board.")
        if any(map(board.is_apart, self.rows)):
            rank_notes.append("Scores on part of dev are not ranked with those on the whole.")
        if any(row.rank is None and not board.is_apart(row) for row in self.rows):
            rank_notes.append(
                "A run without a rank has a score that is undefined on these examples."
                if board.average.shared
                else "A model without a rank lacks one of these tasks or metrics."
            )
        return Column(
            title,
            lambda row: Cell(str(places.get(row, DASH)), row.rank),
            formats=EVERYWHERE if in_latex else EVERYWHERE - {"latex"},
            csv="Rank",
            field="rank",
            dtype="Int64",
            notes=rank_notes,
            key="Rank",
            sort_by=order.get,
            ascending=True,
        )

    def _name_column(self) -> Column[Row]:
        mixed = len({row.entry.published for row in self.board.rows}) > 1

        def cell(row: Row) -> Cell:
            entry = row.entry
            if entry.info.citation:
                badge = _LISTINGS.get(entry.info.citation.listing, "")
            else:
                label = entry.label
                badge = label.lower() if mixed or label != "Run" else ""
            cited, team = row in self._marked_as_cited, entry.info.team or ""
            named = text_cell(entry.name, ToModel(entry), cited=cited, badge=badge, hint=team)
            return named._replace(source=entry.info.link) if entry.published else named

        return Column("Model", cell, role="name", field="name", ascending=True)

    def _metadata_column(self, key: str, title: str) -> Column[Row]:
        def cell(row: Row) -> Cell:
            value = row.entry.columns.get(key)
            return Cell() if value is None else Cell(metadata.shown(value), value)

        texts = any(isinstance(row.entry.columns.get(key), str) for row in self.rows)
        role: Any = "text" if texts else "number"
        return Column(title, cell, role=role, formats=SCREEN, csv=key, key=f"metadata.{key}")

    def _score_columns(self) -> Iterator[Column[Row]]:
        """Yield the average, and how sure it is."""
        board, average = self.board, self.board.average
        lowest_wins = average.method == "rank"
        scores = {row: row.score for row in self.rows}
        best = standings.best_or_tied(scores, lambda row: row.sample, lowest_wins=lowest_wins)
        qualified = standings.qualifiers_by_row(board, average.parts)

        def score(row: Row) -> Cell:
            if row.score is None:
                return self._unranked(row)
            spread = row.spread
            return Cell(
                rounded(row.score),
                row.score,
                row.interval,
                row.estimated_interval,
                spreads=() if spread is None else (spread,),
                spread=spread,
                best=row in best,
                qualifiers=qualifiers.messages(qualified[row]),
                symbol=row.entry.kind,
            )

        def among_runs(row: Row) -> Cell:
            ranks = rank_ranges(board).get(row.entry.name)
            return Cell(f"{ranks.best}-{ranks.worst}") if ranks else Cell()

        repeats_its_task = len(average.parts) == 1 and average.method == "mean"
        yield Column(
            average.title,
            score,
            hint=f"{average.title} on {board.where}",
            formats=EVERYWHERE - {"latex"} if repeats_its_task else EVERYWHERE,
            field="score",
            dtype="float",
            summary=True,
            axis=Axis(measure(board)),
            key="Score",
            ascending=lowest_wins,
        )
        two_seeds = any(len(row.entry.runs) == 2 for row in self.rows)
        yield interval_column(
            lambda row: row.interval,
            lambda row: row.estimated_interval,
            hint="The score's 95% confidence interval. With ≈, it is estimated from scores alone.",
            formats=SCREEN,
            notes=[standings.TWO_SEEDS] if two_seeds else [],
        )
        yield Column(
            "Among runs",
            among_runs,
            formats=("terminal",),
            notes=["Among runs: the ranks that a run takes in 95% of bootstrap resamples."],
        )
        yield frame_column("seeds", lambda row: row.entry.seed_count or None, "Int64")
        yield frame_column("spread", lambda row: row.spread, "float")
        if any(row.entry.settings_tried for row in self.rows):
            shown = self.layout.held_out and standings.with_held_out(self.rows)
            yield Column(
                tuning.HELD_OUT,
                lambda row: score_cell(row.held_out),
                hint=tuning.ABOUT_HELD_OUT,
                short="Without tuning",
                formats=EVERYWHERE if shown else (),
                field="held_out",
                dtype="float",
                summary=True,
                notes=[tuning.ABOUT_HELD_OUT],
            )

    def _unranked(self, row: Row) -> Cell:
        """Offer what can be done with a model that lacks a task."""
        entry = row.entry
        has_scores = entry.scores or entry.unnamed or entry.means or row.average.is_partial(entry)
        if row.average.shared or not has_scores:
            return Cell()
        compare = [] if entry.published else [("Compare", ToComparison(entry))]
        actions = (("Rank it", ToRanking(entry)), *compare)
        return Cell(note=self._why_unranked(row), actions=actions)

    def _task_column(self, part: Part) -> Column[Row]:
        """Papers print both of a task's numbers. The cell's value is their mean."""
        board, average = self.board, self.board.average
        cells, alone = standings.task_cells(board)[part], replace(average, parts=(part,))
        values = {row: cells[row.entry].value for row in self.rows if not board.is_apart(row)}
        best = standings.best_or_tied(values, lambda row: sample(row.entry, alone))

        def cell(row: Row) -> Cell:
            value, metrics, unnamed, spreads, marks = cells[row.entry]
            if not metrics:
                return Cell()
            has_spread = any(spread is not None for spread in spreads)
            if self.browsing and row.entry.published:  # its own page has them
                has_spread = False
            return Cell(
                "/".join(map(rounded, metrics)),
                value,
                spreads=spreads if has_spread else (),
                spread=alone.spread(row.entry, part) if has_spread else None,
                best=row in best,
                unnamed=unnamed,
                qualifiers=qualifiers.messages(marks) if marks else (),
            )

        averaged = part in average.parts
        examples = counted(part.shared_examples, "example") if part.subsets else board.split
        hint = f"{part.name}: {part.measure} on {examples}."
        hint += (
            "" if averaged else " It is a diagnostic set, which does not count toward the score."
        )
        taken = part.unit in _FRAME_FIELDS
        return Column(
            part.name,
            cell,
            part.short,
            hint,
            csv=f"{part.name} ({part.metric_names})",
            field=(f"task.{part.unit}" if taken else part.unit) if averaged else "",
            dtype="float",
            optional=True,
            notes=[] if averaged else [f"{part.name} is a diagnostic set, and is not averaged."],
        )

    def _csv_columns(self) -> Iterator[Column[Row]]:
        """Yield what other formats have within a cell or a note."""
        average = self.board.average
        if average.official:
            yield _for_csv("Official rank", lambda row: standings.site_rank(row.entry))
        for part in average.parts:
            if part.subsets:
                size = _for_csv(f"{part.name} examples", lambda _, n=part.shared_examples: n)
                yield replace(size, field=f"{part.unit}.examples")
        tuned = {r: tuning.selected(r.entry, average) for r in self.rows if r.entry.settings_tried}
        for unit in dict.fromkeys(unit for chosen in tuned.values() for unit in chosen):
            words = {row: methods.in_words(s[unit]) for row, s in tuned.items() if unit in s}
            yield _for_csv(f"{average.benchmark.unit_name(unit)} setting", words.get)
        for part in self._parts:
            if len(part.metrics) > 1:
                yield from (self._one_metric(part, n) for n in range(len(part.metrics)))

    def _one_metric(self, part: Part, n: int) -> Column[Row]:
        cells, alone = (
            standings.task_cells(self.board)[part],
            replace(part, metrics=(part.metrics[n],)),
        )

        def value(row: Row) -> float | None:
            numbers = cells[row.entry].metrics
            return defined(numbers[n]) if len(numbers) > 1 else None

        return _for_csv(f"{alone.name} ({alone.short})", value)

    def _frame_columns(self) -> Iterator[Column[Row]]:
        """Yield the chosen metadata, or else all of it."""
        taken = {*_FRAME_FIELDS, *(part.unit for part in self.board.average.parts)}

        def column(key: str) -> Column[Row]:
            name = f"metadata.{key}" if key in taken else key
            return frame_column(name, lambda row: row.entry.columns.get(key))

        chosen = [key for key in self.chosen_columns if key in self.board.columns]
        for key in chosen or dict.fromkeys(key for row in self.rows for key in row.entry.columns):
            yield column(key)


_FRAME_FIELDS = {"rank", "name", "kind", "score", "low", "high", "seeds", "spread", "held_out"}
_FRAME_FIELDS |= {"qualifiers", "unnamed_metric", "estimated_low", "estimated_high"}


def _in_short(column: Column[Row]) -> Column[Row]:
    """Write a column's large counts as papers do."""

    def cell(row: Row) -> Cell:
        exact = column.cell(row)
        if isinstance(exact.value, int | float) and exact.value >= 1000:
            return exact._replace(text=in_short(exact.value))
        return exact

    return replace(column, cell=cell)


def _for_csv(title: str, value: Any) -> Column[Row]:
    return Column(title, lambda row: Cell(value=value(row)), formats=CSV)

"""A leaderboard as it is shown: its sentence, its table, its advice and its JSON."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from glue_core.analysis import estimates, qualifiers
from glue_core.analysis.average import average_of, fitting_preset
from glue_core.analysis.comparison.verdict import gaps_to_the_best
from glue_core.analysis.leaderboard import folding, standings
from glue_core.analysis.leaderboard.rank_uncertainty import rank_ranges
from glue_core.analysis.leaderboard.ranking import Board, Row, rank
from glue_core.analysis.leaderboard.strength import strongest_first
from glue_core.analysis.leaderboard.within_noise import gaps_to_the_first
from glue_core.analysis.sweeps import tuning
from glue_core.errors import unknown
from glue_core.notices import Notice, fix, notice
from glue_core.results.leaderboard import notes, wins
from glue_core.results.leaderboard.table import ON_REQUEST, BoardTable, Layout
from glue_core.results.result import Block, NoChartError, Result, plain
from glue_core.results.table import Interval, Table, text_table
from glue_core.scoring.resample import defined
from glue_core.store import Entry, methods
from glue_core.store.selecting import matching
from glue_core.text import DASH, PLAIN, QUOTED, Style, counted, items, rounded, some_names


@dataclass(frozen=True)
class BoardResult(Result):
    """Some of a board's rows. Their ranks are those of the whole board."""

    board: Board
    rows: Sequence[Row]  # in the order of the table
    about: tuple[str, str] = ("", "")  # what its published rows are, and a note on them
    warnings: Sequence[Notice] = ()
    left_out: Sequence[str] = ()  # sentences on the entries that a board of shared examples lacks
    names: Sequence[str] = ()  # of the rows that were asked for, in that order
    columns: Sequence[str] = ()  # metadata, and any of `ON_REQUEST`
    layout: Layout = field(default_factory=Layout)
    diagnostic_sets: bool = True
    browsing: bool = False  # a web page folds some rows away
    complete: bool = False  # a file has every row, where a terminal only counts the unranked ones

    @classmethod
    def of(cls, board: Board, **more: Any) -> "BoardResult":
        """Show every row of a board."""
        return cls(board, standings.in_order(board, board.rows), **more)

    @property
    def title(self) -> str:
        """Name the benchmark and the split."""
        return f"{self.board.average.benchmark.name} leaderboard: {self.board.split}"

    @property
    def averaged(self) -> str:
        """Say what the score is made of."""
        return f"{self.board.average.title}: {self.board.average.contents}."

    def choosing(self, names: Sequence[str], columns: Sequence[str]) -> "BoardResult":
        """Keep the named rows, or all if none is named, and show this metadata."""
        known = [*self.board.columns, *ON_REQUEST]
        for column in columns:
            if column not in known:
                raise unknown("metadata named", column, known)
        wanted = set(names)
        rows = [row for row in self.rows if not wanted or row.entry.name in wanted]
        return replace(self, rows=rows, names=names, columns=list(dict.fromkeys(columns)))

    def of_ticked(self, ticked: Sequence[Row]) -> "BoardResult":
        """Keep these rows. If one lacks a task, they are ranked on the tasks that they all have."""
        if all(row.rank for row in ticked):
            return replace(self, rows=self.board.among(ticked).rows)
        return BoardResult.of(wins.among(self.board, ticked).board)

    def in_order_asked(self) -> "BoardResult":
        """Put the rows in the order in which they were named."""
        places = {name: n for n, name in enumerate(self.names)}
        return replace(self, rows=sorted(self.rows, key=lambda row: places.get(row.entry.name, 0)))

    def laid_out(self, layout: Layout) -> "BoardResult":
        """Apply a layout, whose names may have wildcards. A rule goes below the last match."""
        names = [row.entry.name for row in self.rows]
        patterns = (p for text in layout.rules for p in ([text] if text in names else items(text)))
        rules = [matching(pattern, names, "row")[-1] for pattern in patterns]
        cited = matching(layout.cited, names, "row")
        return replace(self, layout=replace(layout, rules=rules, cited=cited))

    def for_file(self, form: str) -> "BoardResult":
        """Suit it to readers without the board: a web page ranks the rows among themselves."""
        board = self.board.among(self.rows) if form == "html" else self.board
        return replace(self, board=board, diagnostic_sets=board.average.official, complete=True)

    def pinned(self, own: Sequence[Entry], most: int) -> tuple[str, Sequence[Row]]:
        """Pick the runs to repeat on top, if out of sight: `own`, or else the strongest."""
        by_entry, in_sight = {row.entry: row for row in self.rows}, self.rows[: 2 * most]
        title = "Your runs" if len(own) <= most else f"The newest {most} of your {len(own):,} runs"
        if not own and all(row.entry.published for row in in_sight):
            aside = folding.set_aside(self.rows)
            own = strongest_first(tuple(row.entry for row in self.rows if row not in aside))[:2]
            title = "The best models whose answers you can read"
        rows = [by_entry[entry] for entry in own[:most]]
        return title, [] if set(rows) <= set(in_sight) else standings.in_order(self.board, rows)

    def table(self) -> Table[Row]:
        """Declare the leaderboard."""
        return BoardTable(
            self.board, self.rows, self.columns, self.layout, self.diagnostic_sets, self.browsing
        ).table()

    def figure(self) -> Table[Row]:
        """Give the table of the ranked rows."""
        if not (ranked := [row for row in self.rows if row.rank]):
            raise NoChartError(
                "There is no chart, because none of these models has a score on every chosen task.",
                fix("To rank on fewer tasks,", tasks=None),
            )
        return replace(self, rows=ranked, diagnostic_sets=False).table()

    def data(self) -> Table[Row]:
        """Give the table in the order of the JSON."""
        rows = self.board.among(self.rows).rows
        return replace(self, rows=rows, diagnostic_sets=False).table()

    def to_json(self) -> list[dict[str, Any]]:
        """Give a document for each row, the best first."""
        parts = self.board.average.parts
        ranges, units = rank_ranges(self.board), [part.unit for part in parts]
        shared = {part.unit: part.shared_examples for part in parts if part.subsets}
        qualified = standings.qualifiers_by_row(self.board, parts)
        documents = []
        for row in self.board.among(self.rows).rows:
            entry, info, ranks = row.entry, row.entry.info, ranges.get(row.entry.name)
            tried = tuning.settings_tried(entry, row.average)[1] if entry.settings_tried else None
            documents.append(
                {
                    "rank": row.rank,
                    "name": entry.name,
                    "kind": entry.kind,
                    "score": row.score,
                    "interval": row.interval,
                    "estimated_interval": row.estimated_interval,
                    "rank_range": (ranks.best, ranks.worst) if ranks else None,
                    "chance_first": ranks.first if ranks else None,
                    "seeds": entry.seed_count or None,
                    "spread": row.spread,
                    "tasks": dict(zip(units, map(defined, row.values), strict=True)),
                    "task_spreads": dict(zip(units, row.spreads, strict=True)),
                    "task_estimated_intervals": _task_estimates(row),
                    "selected": tuning.selected(entry, row.average),
                    "settings_tried": tried,
                    "passed_over": tuning.settings_passed_over(entry, row.average),
                    "held_out": row.held_out,
                    "shared_examples": shared or None,
                    "unnamed_metric": [u for u, no in zip(units, row.unnamed, strict=True) if no],
                    "qualifiers": [qualifier.to_json() for qualifier in qualified[row]],
                    **entry.facts,
                    "protocol": entry.protocol.to_json(),
                    "metadata": info.metadata,
                    "task_metadata": info.task_metadata,
                    "source": info.citation.source if info.citation else None,
                    "link": info.link or None,
                    "notes": entry.notes,
                }
            )
        return list(plain(documents))

    def sentence(self, style: Style = PLAIN) -> str:
        """Say who leads, and where humans or the best run stand."""
        board = self.board.among(self.rows)
        leaders = standings.leaders(board)
        if not (board.rows or board.whole):
            return "No model meets these conditions."
        if not leaders:
            return "No model has a score on every chosen task, so none is ranked."
        names = some_names([row.entry.name for row in leaders], style)
        verb = "tie for the top score" if len(leaders) > 1 else "leads"
        score = style.strong(rounded(leaders[0].score)) + self._mark(leaders)
        phrase = style.plain(board.average.phrase)
        sentence = f"{names} {verb} on {board.where}, with {score} ({phrase})."
        ranked = standings.places(board)
        if 2 * len(ranked) < len(board.rows):
            tasks = counted(len(board.average.parts), "task")
            every = f"all {tasks}" if len(board.average.parts) > 1 else board.average.parts[0].name
            sentence = f"Of the {counted(len(ranked), 'model')} with {every}, {sentence}"
        elif not board.whole:
            sentence = f"Of these models, {sentence}"
        gaps = gaps_to_the_first(board)
        if near := sum(g.outcome == "within noise" for r, g in gaps.items() if r not in leaders):
            sentence += f" {near} more {'is' if near == 1 else 'are'} within noise of that."
        if human := next((row for row in ranked if row.entry.info.human), None):
            place = standings.places(self.board)[human]
            return f"{sentence} Humans rank {place}, at {rounded(human.score)}."
        runs = [row for row in ranked if row.entry.kind == "run"]
        if not runs or runs[0] in leaders:
            return sentence
        best = standings.leaders(board.among(runs))
        names = some_names([row.entry.name for row in best], style)
        verb, score = "lead" if len(best) > 1 else "leads", rounded(best[0].score)
        return (
            f"{sentence} Of those with predictions, {names} {verb}, at {score}{self._mark(best)}."
        )

    def _mark(self, rows: Sequence[Row]) -> str:
        """Give the mark for a score that these rows share, if anything qualifies it."""
        tasks = self.board.average.tasks
        return qualifiers.mark([q for row in rows for q in qualifiers.qualifiers(row.entry, tasks)])

    def blocks(self) -> Iterator[Block]:
        """Yield the table, then verdicts on the named rows, chosen settings and advice."""
        aside = set() if self.names or self.complete else folding.set_aside(self.rows)
        counted_only = {row for row in aside if row.rank is None}
        listed = replace(self, rows=[row for row in self.rows if row not in counted_only])
        if self.rows:
            yield listed.table()
        if self.names:
            yield from gaps_to_the_best(self.rows)
        yield from self.chosen_settings()
        yield from listed.more_notes()
        yield from listed.without_average()
        yield from self.partial_runs()
        if counted_only:
            yield self._not_listed(counted_only)

    def _not_listed(self, rows: set[Row]) -> Notice:
        """Count the unranked rows that the table leaves out, and name a preset that ranks some."""
        average, entries = self.board.average, tuple(row.entry for row in rows)
        benchmark = average.benchmark
        preset = fitting_preset(benchmark, *entries)
        every = tuple(row.entry for row in self.board.rows)
        units = [] if average.official else [part.unit for part in average.parts]
        ranked = rank(every, average_of(benchmark, preset, units), self.board.split).ranked
        fixes = [fix("To list them all,", only="*")]
        if gained := len({row.entry for row in ranked} & set(entries)):
            fixes.insert(0, fix(f"To rank {gained:,} of them,", preset=preset))
        part = ", or a score on the whole of dev" if any(map(self.board.is_apart, rows)) else ""
        message = f"Not listed: {counted(len(rows), 'model')} without a task or a metric{part}."
        return notice(message, *fixes, code="not_listed")

    def more_notes(self) -> list[str]:
        """List what is worth saying of the board, but does not belong in a table's caption."""
        has_published = any(row.entry.published for row in self.rows)
        about = " ".join(self.about).strip() if has_published else ""
        missing = notes.missing_held_out(self.board.average, self.rows)
        return list(filter(None, [*self.left_out, *missing, about]))

    def chosen_settings(self) -> Iterator[Table[Any]]:
        """Yield what each method chose on each task, if any did."""
        average = self.board.average
        tuned = [row.entry for row in self.rows if tuning.has_chosen(row.entry, average)]
        choices = [tuning.selected(entry, average) for entry in tuned]
        rows = []
        for part in average.parts:
            if any(part.unit in chosen for chosen in choices):
                words = (
                    methods.in_words(c[part.unit]) if part.unit in c else DASH for c in choices
                )
                rows.append([part.name, *words])
        if rows:
            header = ["Chosen setting", *(entry.name for entry in tuned)]
            yield text_table("Chosen settings", header, rows, range(len(header)))

    def without_average(self) -> Iterator[Notice]:
        """Name the rows that lack a task, and the tasks that all the rows have."""
        partial = set(self.board.partial)  # `partial_runs` speaks of those
        partial |= set(filter(self.board.is_apart, self.rows))
        if names := [r.entry.name for r in self.rows if r.rank is None and r not in partial]:
            held = self.tasks_that_all_have()
            lead = "To average the tasks that all have," if held else "To rank on fewer tasks,"
            yield notice(
                f"There is no average for {some_names(names, QUOTED)}: a score is missing.",
                fix(lead, tasks=",".join(held) or None),
                code="no_average",
            )

    def tasks_that_all_have(self) -> list[str]:
        """List the averaged tasks on which every row has a score, if it has one on any."""
        rows = [row for row in self.rows if not all(map(math.isnan, row.values))]
        return [
            part.unit
            for n, part in enumerate(self.board.average.parts)
            if rows and not any(math.isnan(row.values[n]) for row in rows)
        ]

    def partial_runs(self) -> Iterator[Notice]:
        """Say that the partial runs among the rows can be ranked too, if there are any."""
        if names := [row.entry.name for row in self.board.among(self.rows).partial]:
            verb, subject = ("answer", "they have") if len(names) > 1 else ("answers", "it has")
            yield notice(
                f"{some_names(names, QUOTED)} {verb} only some of the examples, so {subject} no "
                "rank here.",
                fix("To rank the runs on the examples that they share,", shared_rows=True),
                code="partial_unranked",
            )

    def remarks(self) -> Sequence[Notice]:
        """List the runs that cannot be read, and the user's scores that this average ignores."""
        average = self.board.average
        units = {part.unit for part in average.parts}
        runs = (row.entry for row in self.rows if not row.entry.published)
        unnamed = [entry for entry in runs if units & entry.unnamed.keys() and not average.lenient]
        preset = fitting_preset(average.benchmark, *unnamed)
        if preset == "official":
            return self.warnings
        ignored = notice(
            f"Some scores of {some_names([entry.name for entry in unnamed], QUOTED)} are left out, "
            "because their metric is not named.",
            fix("To count them,", preset=preset),
            code="metric_unnamed",
        )
        return [*self.warnings, ignored]


def _task_estimates(row: Row) -> dict[str, Interval | None]:
    """Estimate the interval of each task's score that has no predictions."""
    return {
        part.unit: estimates.interval(row.entry, replace(row.average, parts=(part,)), value)
        for part, value in zip(row.average.parts, row.values, strict=True)
    }

"""Is the gap between two models real?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from textwrap import shorten
from typing import Any

import pandas as pd

from glue_core import datasets
from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, average_of, between, with_diagnostics
from glue_core.analysis.comparison import gaps as analysis
from glue_core.analysis.comparison import margin as margins
from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.comparison.verdict import (
    compared_qualifiers,
    gap_qualifiers,
    tuning_notes,
    verdict,
)
from glue_core.analysis.comparison.within_tasks import gaps_within_tasks
from glue_core.analysis.diagnostics import category_scores
from glue_core.analysis.diagnostics.findings import between_models
from glue_core.analysis.inference import significant
from glue_core.analysis.sweeps import tuning
from glue_core.notices import Notice, fix, notice
from glue_core.render.documents import ExportTable
from glue_core.render.tables import comparison_table
from glue_core.results.lookup import Query, candidates
from glue_core.results.result import Block, Result, TextTable, ends, plain
from glue_core.store import Entry
from glue_core.submissions import Results
from glue_core.text import DASH, PLAIN, Style, items, p_value, rounded, span

FLIPS_SHOWN = 5


@dataclass(frozen=True)
class CompareResult(Result):
    comparison: Comparison
    gate: margins.Gate | None = None
    flips_saved: bool = False

    @property
    def title(self) -> str:
        a, b = self.comparison.a, self.comparison.b
        return f"{a.name} and {b.name} on {a.benchmark.name}"

    def to_json(self) -> dict[str, Any]:
        found = self.comparison
        said, within = verdict(found), gaps_within_tasks(found)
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
        qualified = compared_qualifiers(found)
        caveats = [*said.caveats, *filter(None, [qualifiers.in_words(qualified)])]
        document: dict[str, Any] = {
            "a": found.a.name,
            "b": found.b.name,
            "split": found.a.split,
            "verdict": [said.headline, *said.details, *caveats],
            "tasks": {key: asdict(gap) for key, gap in found.tasks.items()},
            "overall": found.overall and asdict(found.overall) | {"name": found.average.key},
            "categories": {
                key: {name: asdict(gap) for name, gap in gaps.items()}
                for key, gaps in within.categories.items()
            },
            "slices": slices,
            "warnings": self._warnings(),
            "resamples": found.draws,
            "seed": found.seed,
        }
        sides = {"a": found.a, "b": found.b}
        document |= {
            "selected": {side: tuning.selected(e, found.average) for side, e in sides.items()},
            "settings_tried": {
                side: None if e.published else tuning.settings_tried(e, found.average)[1]
                for side, e in sides.items()
            },
            "passed_over": {
                side: tuning.settings_passed_over(e, found.average) for side, e in sides.items()
            },
            "held_out": found.held_out,
            "qualifiers": {
                side: [qualifier.to_json() for qualifier in own]
                for side, (_, own) in zip(sides, qualified, strict=True)
            },
        }
        if self.gate:
            document["margin"] = {"points": self.gate.points, "outcome": self.gate.outcome}
            document["flipped"] = margins.flip_counts(found) or None
        return dict(plain(document))

    def to_frame(self) -> pd.DataFrame:
        """A row for each task, and one named `overall` for their average."""
        gaps = zip([*self.comparison.tasks, "overall"], self.comparison.gaps, strict=False)
        records = [
            {"task": key, "metric": g.measure, "a": g.a, "b": g.b, "difference": g.difference}
            | {**ends(g.interval), "p": g.p, "p_adjusted": g.p_adjusted, "n": g.n}
            for key, g in gaps
        ]
        numbers = dict.fromkeys(("a", "b", "difference", "p", "p_adjusted"), "float64")
        return pd.DataFrame(records).astype({**numbers, "n": "Int64"})

    def chart(self) -> Any:
        """The gap on each task, with its interval."""
        from glue_core.render.charts import gaps

        return gaps.by_task(self.comparison, self.gate.points if self.gate else None)

    def export(self) -> ExportTable:
        table = comparison_table(self.comparison)
        said = [self.gate.headline, self.gate.reason] if self.gate else []
        return replace(table, caption=" ".join([*said, table.caption]))

    def sentence(self, style: Style = PLAIN) -> str:
        return style.plain((self.gate or verdict(self.comparison)).headline)

    def blocks(self) -> Iterator[Block]:
        found, benchmark = self.comparison, self.comparison.a.benchmark
        if self.gate:
            yield from self._gate_blocks(self.gate)
            return
        said, within = verdict(found), gaps_within_tasks(found)
        yield from said.details
        yield from self._by_task()
        for key, gaps in within.categories.items():
            places = category_scores.places([found.a, found.b], benchmark.tasks[key])
            shown = [
                g for g in gaps.values() if places[g.name][0] != "fine" or significant(g.p_adjusted)
            ]
            yield _table(found, f"{benchmark.tasks[key].name} category", shown)
        if within.categories:
            yield "A subcategory is listed only if its gap is significant. The JSON has them all."
        yield from (
            between_models(s, found.a.split, "A", "B").sentence
            for s in within.slices
            if significant(s.p_adjusted)
        )
        yield from said.caveats

    def _by_task(self) -> Iterator[Block]:
        """Give the table of the tasks and their average, with its footnote."""
        found = self.comparison
        yield f"\nA is {found.a.name}; B is {found.b.name}."
        yield _table(found, "Task", found.gaps)
        yield from qualifiers.footnote(compared_qualifiers(found))

    def _gate_blocks(self, gate: margins.Gate) -> Iterator[Block]:
        found = self.comparison
        yield gate.reason
        yield from tuning_notes(found)
        yield from self._by_task()
        yield from margins.flips_in_words(found)
        if any(margins.flip_counts(found).values()):
            first = margins.flipped(found, FLIPS_SHOWN).head(FLIPS_SHOWN)
            texts = first.filter(regex=r"^text \d").agg(" ".join, axis=1)
            columns = first[["task", "index", "change", "gold"]].astype(str)
            rows = columns.assign(text=[shorten(text, 70) for text in texts]).to_numpy().tolist()
            yield TextTable(("Task", "Index", "Change", "True label", "Text"), rows, (0, 2, 3, 4))
            every = [] if self.flips_saved else [fix("To list them all,", output="flipped.csv")]
            yield notice("These are the first.", *every, code="more_examples")
        yield from verdict(found).caveats

    def remarks(self) -> list[Notice]:
        return self.comparison.a.benchmark.naming_tasks(self._warnings())

    def _warnings(self) -> list[Notice]:
        """On results that were read just now. A stored run's were given when it was saved."""
        return [
            notice(
                f"({entry.name}) {warning.message}",
                *warning.fixes,
                task=warning.task,
                code=warning.code,
            )
            for entry in (self.comparison.a, self.comparison.b)
            if entry.run and entry.run.folder is None
            for warning in entry.warnings
        ]


def compare(
    a: Entry | Results,
    b: Entry | Results,
    query: Query,
    tasks: str | Sequence[str] | None = None,
    preset: str | None = None,
    margin: float | None = None,
) -> CompareResult:
    """B against A. For anything but entries, the labels that are lacking are downloaded."""
    if margin is not None:
        margins.check_margin(margin)
    names = [*items(tasks), *items(query.options.task)]
    if not (isinstance(a, Entry) and isinstance(b, Entry)):
        a, b = _on_one_split(a, b, query)
        wanted = (task for part in _average(a, b, names, preset).parts for task in part.tasks)
        both = [task for task in wanted if a.answered(task.key) and b.answered(task.key)]
        datasets.ensure_labels(both, a.split, query.progress)
    average = _average(a, b, names, preset)
    found = analysis.compare(a, b, average, query.resamples, query.seed)
    if margin is None:
        return CompareResult(found)
    asked = margins.required(a, average, chosen=bool(names))
    return CompareResult(found, margins.gate(found, margin, asked))


def _on_one_split(a: Results, b: Results, query: Query) -> tuple[Entry, Entry]:
    pairs = list(product(candidates(a, query, "model A"), candidates(b, query, "model B")))
    first, second = next((pair for pair in pairs if pair[0].split == pair[1].split), pairs[0])
    if first.name == second.name and str(a) != str(b):  # files of one name, in different folders
        return replace(first, name=str(a)), replace(second, name=str(b))
    return first, second


def _average(a: Entry, b: Entry, tasks: Sequence[str], preset: str | None) -> Average:
    average = average_of(a.benchmark, preset, tasks) if preset else between(a, b, tasks)
    return average if tasks or preset else with_diagnostics(average)


def _table(comparison: Comparison, subject: str, gaps: Iterable[Gap]) -> TextTable:
    def score(entry: Entry, gap: Gap, value: float | None) -> str:
        return rounded(value) + qualifiers.mark(gap_qualifiers(comparison, entry, gap))

    header = [
        subject,
        "A",
        "B",
        "B - A",
        "95% CI",
        "Adjusted p",
        "Only A right",
        "Only B right",
        "Metric",
    ]
    rows = [
        [
            *(g.name, score(comparison.a, g, g.a), score(comparison.b, g, g.b)),
            rounded(g.difference, signed=True),
            *(span(g.interval, signed=True), p_value(g.p_adjusted)),
            *(f"{g.agreement[side]:,}" if g.agreement else DASH for side in ("only_a", "only_b")),
            g.measure if g.n else "",
        ]
        for g in gaps
    ]
    kept = [i for i in range(len(header)) if any(row[i] not in ("", DASH) for row in rows)]
    return TextTable([header[i] for i in kept], [[row[i] for i in kept] for row in rows])

"""A check's tables: each score in a strip of its references, and the references themselves."""

from collections.abc import Iterator, Mapping, Sequence

from glue_core.analysis.check.causes import Shortfall
from glue_core.analysis.check.outcomes import TaskCheck
from glue_core.analysis.check.usual import LEAST_REFERENCES, Usual
from glue_core.results.links import ToModel
from glue_core.results.table import (
    NOT_HTML,
    UNNAMED,
    Axis,
    Band,
    Cell,
    Column,
    DotPlot,
    Reference,
    Table,
    count_cell,
    frame_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry
from glue_core.text import counted, listed, rounded, span


def _band(usual: Usual) -> Band | None:
    """Give the usual range to draw. Too few references for a range are still worth seeing."""
    scores = tuple((each.name, each.score) for each in usual.references)
    return Band(usual.range, scores) if usual.range or scores else None


def strips(
    title: str, checks: Sequence[TaskCheck], backbone: str, gaps: Mapping[str, Shortfall]
) -> DotPlot[TaskCheck]:
    """Plot each score among its references. A line marks the score that it was meant to reach."""

    def name(check: TaskCheck) -> Cell:
        return text_cell(check.task.name, note=_metric(check))

    def score(check: TaskCheck) -> Cell:
        gap = gaps.get(check.task.key)
        is_alike = gap and gap.theirs.metric == check.score.metric
        lines = (
            [Reference("floor", gap.other.name, gap.mine + gap.points)] if gap and is_alike else []
        )
        return score_cell(check.score.value, band=_band(check.usual), references=tuple(lines))

    def outcome(check: TaskCheck) -> Cell:
        stands_out = check.outcome not in ("usual", "unknown")
        return text_cell(check.outcome, best=stands_out)

    def usual(check: TaskCheck) -> Cell:
        count = counted(len(check.usual.references), "reference")
        return Cell(span(check.usual.range), span(check.usual.range), note=count)

    def end(n: int) -> Column[TaskCheck]:
        def value(check: TaskCheck) -> float | None:
            return check.usual.range[n] if check.usual.range else None

        return frame_column(("usual_low", "usual_high")[n], value, "float")

    axis = Axis("Score on dev", band=f"Usual for {backbone}", by_row=True)
    return DotPlot(
        title,
        checks,
        [
            Column("Task", name, role="name"),
            frame_column("task", lambda check: check.task.key),
            Column("Metric", lambda c: text_cell(_metric(c)), role="text", formats=NOT_HTML),
            frame_column("metric", lambda check: check.score.metric),
            Column("Score", score, axis=axis, field="score", dtype="float"),
            Column("Outcome", outcome, role="text", field="outcome"),
            Column("Usual range", usual),
            *map(end, (0, 1)),
            Column(
                "References",
                lambda check: count_cell(len(check.usual.references)),
                formats=NOT_HTML,
                field="references",
            ),
        ],
        list(_notes(checks)),
    )


def references(checks: Sequence[TaskCheck], backbone: str) -> Table[str]:
    """List each reference, with its score on each checked task."""
    entries = {each.name: each.entry for check in checks for each in check.usual.references}

    def name(key: str) -> Cell:
        entry = entries[key]
        link = entry.info.link if entry.published else ""
        return text_cell(key, ToModel(entry), source=link, badge="" if entry.published else "run")

    def column(check: TaskCheck) -> Column[str]:
        cells = {r.name: score_cell(r.score, unnamed=r.unnamed) for r in check.usual.references}
        return Column(check.task.name, lambda key: cells.get(key, Cell()))

    unnamed = any(each.unnamed for check in checks for each in check.usual.references)
    return Table(
        f"The references for {backbone}",
        list(entries),
        [Column("Reference", name, role="name", short="Reference"), *map(column, checks)],
        ["Left out: starts from MNLI, parts of dev, compressed models and repeated figures."],
        [UNNAMED] if unnamed else [],
    )


def heading(check: TaskCheck, gap: Shortfall | None) -> str:
    """Introduce a task's causes."""
    if gap is None:
        return f"{check.task.name}: what could explain {rounded(check.score.value)}"
    theirs = f"{rounded(gap.theirs.value)} for {gap.other.name}"
    return f"{check.task.name}: what could explain {rounded(gap.mine)} against {theirs}"


def source_of(entry: Entry) -> str:
    """Say where a reference comes from."""
    return entry.info.citation.source if entry.info.citation else "A built-in run"


def _metric(check: TaskCheck) -> str:
    return check.task.metric_name(check.score.metric)


def _notes(checks: Sequence[TaskCheck]) -> Iterator[str]:
    unknown = [check for check in checks if check.outcome == "unknown"]
    if partial := [check.task.name for check in unknown if check.on_part_of_dev]:
        yield f"Only a part of dev is scored on {listed(partial)}. The ranges are for all of it."
    if few := [check.task.name for check in unknown if not check.usual.range]:
        yield f"A range needs {LEAST_REFERENCES} references. There are fewer for {listed(few)}."
    if guessed := [f"{_metric(c)} for {c.task.name}" for c in checks if c.score.unnamed]:
        yield f"Where no metric is named, the usual one is taken: {listed(guessed)}."

"""A comparison's plots: the gap on each task, and in each category."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import median

from glue_core.analysis import qualifiers
from glue_core.analysis.comparison.from_scores import gap_in_examples
from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.comparison.verdict import (
    compared_qualifiers,
    gap_qualifiers,
    gives_one_answer,
)
from glue_core.analysis.comparison.within_tasks import gaps_on_marks, gaps_within_tasks
from glue_core.analysis.diagnostics import breakdown, category_scores
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.analysis.inference import significant
from glue_core.datasets.marked_task import MarkedTask, plain
from glue_core.results.diagnostics.categories import Categories
from glue_core.results.links import SIDES, ToExamples
from glue_core.results.result import signature
from glue_core.results.table import (
    CSV,
    HTML,
    NOT_HTML,
    PAPER,
    SCREEN,
    UNNAMED,
    Axis,
    Cell,
    Column,
    DotPlot,
    Interval,
    Reference,
    RowInfo,
    Symbol,
    count_cell,
    frame_column,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry
from glue_core.text import Footnote, Style, counted, listed, p_value, rounded

_SYMBOLS: Mapping[Symbol, str] = {
    "a": "A is significantly better",
    "b": "B is significantly better",
    "unsure": "Could be chance",
    "published": "Cannot be tested",
    "none": "Higher, but by always giving the same answer",
}
_ESTIMATED_SYMBOLS: Mapping[Symbol, str] = {
    **_SYMBOLS,
    "a": "A is clearly ahead",
    "b": "B is clearly ahead",
    "published": "Unclear",
    "unsure": "Within noise",
}
_BOLD = "The better score is bold, or both if the gap is not significant."
_ADJUSTED = "So a gap can be chance even where its interval misses zero."
_ROOM = 30  # points by which an interval can take the axis beyond the widest gap
_TINY = 0.1  # of the median category's size; a smaller one has no say in how far the axis reaches


def by_task(comparison: Comparison, margin: float | None = None) -> DotPlot[Gap]:
    """Plot the gap on each task and on their average. A line marks the most that B may lose."""
    a, b, gaps = comparison.a, comparison.b, comparison.gaps
    keys = dict(zip([gap.name for gap in gaps], [*comparison.tasks, "overall"], strict=False))
    answered = {task.name: task for task in comparison.answered}

    def to_examples(gap: Gap, side: str) -> ToExamples | None:
        if gap.name not in answered or gap is comparison.overall:
            return None
        return ToExamples((a, b), answered[gap.name], SIDES[side])

    def name(gap: Gap) -> Cell:
        winners = to_examples(gap, "only_a" if (gap.difference or 0) < 0 else "only_b")
        return text_cell(gap.name, winners, note=gap.measure if gap.n else "")

    def metric(gap: Gap) -> Cell:
        return text_cell("mean of the tasks" if gap is comparison.overall else gap.measure)

    def agreement(side: str) -> Column[Gap]:
        def cell(gap: Gap) -> Cell:
            return count_cell(
                gap.agreement[side] if gap.agreement else None, to_examples(gap, side)
            )

        agree = not side.startswith("only")
        formats = HTML if agree else SCREEN
        return Column(SIDES[side], cell, formats=formats, detail=agree, notes=right)

    def outcome(gap: Gap) -> Cell:
        if gap.estimated is None:
            return Cell()
        is_small = gap is not comparison.overall and gap.estimated.outcome != "clear"
        examples = gap_in_examples(comparison, keys[gap.name]) if is_small else ""
        return text_cell(gap.estimated.outcome, note=examples)

    def info(gap: Gap) -> RowInfo:
        last_task = comparison.overall is not None and gap is gaps[-2]
        return RowInfo(emphasis="strong" if gap is comparison.overall else "", rule_after=last_task)

    from_scores = all(gap.p is None for gap in gaps) and any(gap.estimated for gap in gaps)
    right = [breakdown.what_counts_as_right(task) for task in answered.values()]
    lines = () if margin is None else (Reference("floor", "The margin", -margin),)
    return DotPlot(
        _title(comparison, f"{a.benchmark.name} {a.split}"),
        gaps,
        [
            Column("Task", name, role="name"),
            frame_column("task", lambda gap: keys[gap.name]),
            Column("Metric", metric, role="text", formats=NOT_HTML),
            frame_column("metric", lambda gap: gap.measure),
            *_gap_columns(comparison, f"score on {a.split}", lines),
            *map(agreement, SIDES),
            *(
                [Column("From scores alone", outcome, role="text", field="estimated_outcome")]
                if any(gap.estimated for gap in gaps)
                else []
            ),
        ],
        notes=list(_task_notes(comparison)),
        footnotes=[
            UNNAMED if any(gap.unnamed for gap in gaps) else "",
            *qualifiers.footnote(compared_qualifiers(comparison)),
        ],
        info=info,
        symbols=_ESTIMATED_SYMBOLS if from_scores else _SYMBOLS,
        signature=signature(0 if from_scores else comparison.draws, comparison.seed),
        label="tab:comparison",
    )


def by_category(comparison: Comparison, category_set: CategorySet) -> DotPlot[Gap]:
    """Plot the gap in each category of a set. It has no rows unless both answer the whole task."""
    a, b, task = comparison.a, comparison.b, category_set.task
    if isinstance(task, MarkedTask):
        in_task, tests = gaps_on_marks(comparison, task), "these tags"
    else:
        in_task = gaps_within_tasks(comparison).categories.get(task.key, {})
        tests = "categories and slices"
    places = category_scores.places([a, b], task, category_set.key) if in_task else {}
    gaps = [gap for name, gap in in_task.items() if name in places]
    categories, limit = Categories(a.benchmark, category_set, places), _axis_limit(gaps)

    def name(gap: Gap) -> Cell:
        link = None
        if plain(task) in comparison.answered:
            link = ToExamples((a, b), task, "Mixed", Filter((gap.name,)))
        parts = [part for part in gaps if categories.parents.get(part.name) == gap.name]
        clear = sum(significant(part.p_adjusted) for part in parts)
        notes = [counted(gap.n, "example")] if gap.n else []
        notes += (
            [f"significant in {clear} of its {len(parts)} parts"]
            if clear and len(parts) > 1
            else []
        )
        notes += ["off the scale"] if abs(gap.difference or 0) > limit else []
        return categories.cell(gap.name)._replace(link=link, note="; ".join(notes))

    where = task.with_split(a.split)
    method = f"p is adjusted across {tests} by Benjamini and Hochberg's method."
    tested = any(gap.p is not None for gap in gaps)
    return DotPlot(
        _title(comparison, f"{where}, by category"),
        gaps,
        [
            Column("Category", name, role="name", formats=SCREEN, field="category"),
            Column(
                "Category",
                lambda gap: categories.full_name(gap.name),
                role="name",
                formats=PAPER | CSV,
            ),
            Column("Examples", lambda gap: count_cell(gap.n), formats=PAPER | CSV),
            *_gap_columns(comparison, f"{task.measure} on {where}", limit=limit),
        ],
        notes=[
            f"{method} {_ADJUSTED}" if tested else "",
            _BOLD,
            category_set.description,
            task.note,
        ],
        info=lambda gap: categories.info(gap.name),
        symbols=_SYMBOLS,
        signature=signature(comparison.draws, comparison.seed),
        label="tab:categories",
    )


def most_to_show(
    comparison: Comparison, sets: Mapping[str, CategorySet], plots: Mapping[str, DotPlot[Gap]]
) -> str:
    """Name the plot with the most significant gaps, or failing that, with the likeliest one.

    A model that gives one answer throughout is behind everywhere, which shows nothing.
    """

    def merit(name: str) -> tuple[bool, bool, int, float]:
        gaps, key = plots[name].rows, sets[name].task.key
        varied = not any(gives_one_answer(entry, key) for entry in (comparison.a, comparison.b))
        least_p = min((gap.p for gap in gaps if gap.p is not None), default=1.0)
        return bool(gaps), varied, sum(significant(gap.p_adjusted) for gap in gaps), -least_p

    return max(plots, key=merit)


def significant_categories(plot: DotPlot[Gap], style: Style) -> str:
    """Say in how many of a plot's categories the gap is significant, if any could be tested."""
    if all(gap.p is None for gap in plot.rows):
        return ""
    count = style.strong(
        f"{sum(significant(gap.p_adjusted) for gap in plot.rows)} of {len(plot.rows)}"
    )
    return f"The gap in {style.plain(plot.rows[0].measure)} is significant in {count} categories."


def _axis_limit(gaps: Sequence[Gap]) -> float:
    """Find how far from zero the intervals reach, but for tiny categories and vast intervals."""
    least = _TINY * median([gap.n or 0 for gap in gaps] or [0])
    sizeable = [gap for gap in gaps if (gap.n or 0) >= least]
    widest_gap = max((abs(gap.difference or 0) for gap in sizeable), default=0)
    ends = [abs(end) for gap in sizeable for end in gap.interval or ()]
    return min(max([widest_gap, *ends]), widest_gap + _ROOM) or math.inf


def _title(comparison: Comparison, where: str) -> str:
    return f"{comparison.b.name} (B) against {comparison.a.name} (A) on {where}"


def _task_notes(comparison: Comparison) -> Iterator[str]:
    if tests := listed(dict.fromkeys(gap.test for gap in comparison.gaps if gap.test)):
        yield f"Tests: {tests}; p is adjusted across tasks by Holm's method. {_ADJUSTED}"
    if any(gap.estimated and gap.p is None for gap in comparison.gaps):
        yield "From scores alone, the better one is bold, or both if the gap is not clear."
    if any(gap.p is not None or not gap.estimated for gap in comparison.gaps):
        yield _BOLD
    for part in comparison.average.parts:
        if len(part.tasks) > 1:
            yield f"{listed(task.name for task in part.tasks)} count as one task."
    if comparison.a.is_group or comparison.b.is_group:
        yield "A group of seeds shows its mean."


def _gap_columns(
    comparison: Comparison, measure: str, lines: Sequence[Reference] = (), limit: float = math.inf
) -> list[Column[Gap]]:
    """Declare both scores, their difference and its test."""

    def score(
        letter: str, entry: Entry, value: Callable[[Gap], float | None], sign: int
    ) -> Column[Gap]:
        def cell(gap: Gap) -> Cell:
            level = gap.difference is not None and rounded(gap.a) == rounded(gap.b)
            tied = level if gap.p_adjusted is None else not significant(gap.p_adjusted)
            if gap.estimated and gap.p_adjusted is None:
                tied = gap.estimated.outcome != "clear"
            messages = qualifiers.messages(gap_qualifiers(comparison, entry, gap))
            named = tuple(Footnote(mark, f"{entry.name}: {message}") for mark, message in messages)
            ahead = sign * (gap.difference or 0) > 0
            unnamed = gap.unnamed and _has_unnamed(comparison, entry, gap)
            return score_cell(value(gap), best=tied or ahead, qualifiers=named, unnamed=unnamed)

        return Column(
            entry.name, cell, hint=entry.name, short=letter, field=letter.lower(), dtype="float"
        )

    def difference(gap: Gap) -> Cell:
        references = (Reference("line", "", 0), *lines)
        symbol = _symbol(comparison, gap)
        return score_cell(
            gap.difference,
            gap.interval,
            estimate=_estimate(gap),
            signed=True,
            symbol=symbol,
            references=references,
        )

    p: Column[Gap] = Column("p", lambda gap: Cell(p_value(gap.p), gap.p), field="p", dtype="float")
    sides = "← A is better · B is better →"
    axis = Axis(f"B minus A: {measure}, in points", sides=sides, bounds=(-limit, limit))
    return [
        score("A", comparison.a, lambda gap: gap.a, -1),
        score("B", comparison.b, lambda gap: gap.b, 1),
        Column(
            "Difference", difference, short="B − A", field="difference", dtype="float", axis=axis
        ),
        interval_column(lambda gap: gap.interval, _estimate, signed=True),
        replace(p, formats=PAPER | CSV),
        Column(
            "Adjusted p",
            lambda gap: Cell(p_value(gap.p_adjusted), gap.p_adjusted),
            hint="A gap is significant if this is under 0.05",
            field="p_adjusted",
            dtype="float",
        ),
        frame_column("n", lambda gap: gap.n, "Int64"),
    ]


def _has_unnamed(comparison: Comparison, entry: Entry, gap: Gap) -> bool:
    keys = [key for key, on_task in comparison.tasks.items() if on_task is gap]
    return any(task.unit in entry.unnamed for task in entry.benchmark.select(keys))


def _estimate(gap: Gap) -> Interval | None:
    return gap.estimated.interval if gap.estimated else None


def _symbol(comparison: Comparison, gap: Gap) -> Symbol:
    """Say who wins. To be ahead on a task by giving one answer throughout is no win."""
    ahead = comparison.b if (gap.difference or 0) > 0 else comparison.a
    tasks = (key for key, on_task in comparison.tasks.items() if on_task is gap)
    if gap.difference and any(gives_one_answer(ahead, key) for key in tasks):
        return "none"
    winner: Symbol = "b" if ahead is comparison.b else "a"
    if gap.p_adjusted is not None:
        return winner if significant(gap.p_adjusted) else "unsure"
    # Among tested gaps, an estimate must not look like a test.
    if gap.estimated is None or any(each.p is not None for each in comparison.gaps):
        return "published"
    by_outcome: dict[str, Symbol] = {"clear": winner, "unclear": "published"}
    return by_outcome.get(gap.estimated.outcome, "unsure")

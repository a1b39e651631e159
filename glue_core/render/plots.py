"""Scores as an HTML table with a plot in it: a dot and its interval on each line."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glue_core.analysis.average import Part, average_of
from glue_core.analysis.diagnostics.examples import unreadable_count
from glue_core.analysis.guessing import is_placeholder
from glue_core.analysis.leaderboard import ranking
from glue_core.analysis.leaderboard.ranking import Point
from glue_core.analysis.leaderboard.standings import UNNAMED
from glue_core.analysis.leaderboard.trends import human_score
from glue_core.analysis.qualifiers import MARK, Qualifier, messages
from glue_core.benchmark import Task
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table, Track
from glue_core.scoring import Interval
from glue_core.store import Entry
from glue_core.store.entry import KIND_NAMES
from glue_core.text import rounded, span

FLOOR, PEOPLE, PLAIN_LINE = "gb-floor", "gb-people", "gb-line"  # kinds of reference line
REPEATED = "gb-repeated"  # a section whose lines come again further down
IN_SIGHT = 6  # lines; a chosen one further down is repeated on top
MARGIN = 30  # points that an axis reaches beyond the scores, at most
INTERVAL = ("gb-range", "95% confidence interval")


class Reference(NamedTuple):
    """A named line through a plot."""

    mark: str
    name: str
    value: float


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    step: float

    @classmethod
    def over(cls, values: Iterable[float | None]) -> "Axis":
        """It holds all the values, and has at most six round ticks."""
        known = [v for v in values if v is not None and not math.isnan(v)] or [0.0]
        low, high = min(known), max(known)
        low, high = (low, high) if high - low > 0.2 else (low - 1, high + 1)
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= 5)
        return cls(low, high, step)

    def place(self, value: float) -> float:
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    def ticks(self, pattern: str = "zg") -> list[tuple[str, float]]:
        steps = range(math.ceil(self.low / self.step), math.floor(self.high / self.step) + 1)
        return [
            (format(n * self.step, pattern if n else "zg"), self.place(n * self.step))
            for n in steps
        ]

    def cell(
        self,
        value: float | None,
        interval: Interval | None,
        mark: str,
        lines: Sequence[Reference] = (),
    ) -> Cell:
        drawn = [("gb-guide", place) for _, place in self.ticks()]
        drawn += [(line.mark, self.place(line.value)) for line in lines]
        place = None if value is None or math.isnan(value) else self.place(value)
        ends = interval and (self.place(interval[0]), self.place(interval[1]))
        own = [(line.mark, line.value) for line in lines]
        return Cell(style="gb-plot", track=Track(place, ends, mark, drawn, value, interval, own))


def plot(
    points: Sequence[Point],
    subject: str,
    measure: str,
    lines: Sequence[Reference] = (),
    *,
    link: Callable[[str], Link | None] = lambda _: None,
    chosen: str = "",
    title: str = "",
    qualifiers: Callable[[str], Sequence[Qualifier]] = lambda _: (),
) -> Table:
    def score(point: Point) -> Cell:
        text = rounded(point.value) + ("†" if point.unnamed else "")
        return with_mark(_number(text, point.interval), qualifiers(point.name))

    axis = Axis.over([*_extent(points), *(line.value for line in lines)])
    body = [
        Line(
            [
                Cell(point.name, link(point.name), note=point.note),
                score(point),
                axis.cell(point.value, point.interval, f"gb-{point.kind}", lines),
            ],
            "gb-chosen gb-strong" if point.name == chosen else "",
        )
        for point in points
    ]
    sections = [Section(body)]
    if far_down := [line for line in body[IN_SIGHT:] if line.style]:
        sections = [Section(far_down, "Chosen", REPEATED), Section(body, "All, best first")]
    legend = [(line.mark, f"{line.name}: {rounded(line.value)}") for line in lines]
    legend += [("", UNNAMED)] if any(point.unnamed for point in points) else []
    if len(kinds := dict.fromkeys(point.kind for point in points)) > 1:
        legend += [(f"gb-dot gb-{kind}", KIND_NAMES[kind]) for kind in kinds]
    return Table(
        title or measure,
        _headings(subject, measure, axis, points),
        sections,
        legend=legend + _intervals(points),
    )


def task_scores(entry: Entry, link: Callable[[Task], Link | None] = lambda _: None) -> Table:
    """A run's score on each task that it has, beside the majority class's and people's."""
    tasks = [task for key, task in entry.benchmark.tasks.items() if entry.scored(key)]
    points = [_own_point(entry, task) for task in tasks]
    parts = [average_of(entry.benchmark, tasks=[task.key]).parts[0] for task in tasks]
    lines = [references(part, entry.split) for part in parts]
    marked = (line.value for own in lines for line in own)
    axis = Axis.over([*_extent(points), *marked, *entry.unnamed.values(), 0, 100])
    body = []
    for task, point, own in zip(tasks, points, lines, strict=True):
        scored = entry.on(task)
        metrics = [f"{task.metric_name(m)} {rounded(v)}" for m, v in scored.metrics.items()]
        badge = "placeholder" if is_placeholder(entry, task) else ""
        badge = f"only {scored.n:,} examples" if scored.partial else badge
        notes = (", ".join(metrics) if metrics[1:] else point.note, unreadable_count(entry, task))
        badge = "self-reported" if scored.reported else badge
        name = Cell(task.name, link(task), "; ".join(filter(None, notes)), badge)
        number = _number(rounded(point.value), point.interval)
        if scored.reported:
            number = number._replace(note=_spreads(entry, task.key, scored.metrics))
        body.append(Line([name, number, axis.cell(point.value, point.interval, "", own)]))
    for unit, value in entry.unnamed.items():
        name = Cell(entry.benchmark.unit_name(unit), note="metric not named")
        number = _number(f"{rounded(value)}†", None)._replace(
            note=_spreads(entry, unit, ["unnamed"])
        )
        body.append(Line([name, number, axis.cell(value, None, "")]))
    legend = [*legend_of(lines), *_intervals(points), *([("", UNNAMED)] if entry.unnamed else [])]
    headings = _headings("Task", f"Score on {entry.split}", axis, points)
    return Table(
        f"{entry.name} on {entry.benchmark.name}", headings, [Section(body)], legend=legend
    )


def _own_point(entry: Entry, task: Task) -> Point:
    """Where it reports only one of a task's metrics, that one."""
    point, (first, *others) = ranking.on_task(entry, task), entry.on(task).metrics.values()
    return point._replace(value=first) if point.value is None and not others else point


def _spreads(entry: Entry, task: str, metrics: Iterable[str]) -> str:
    """As its table of scores gave them."""
    given = entry.run.info.spreads if entry.run else {}
    spreads = [given[key] for metric in metrics if (key := f"{task}/{metric}") in given]
    return f"± {'/'.join(map(rounded, spreads))}" if spreads else ""


def references(part: Part, split: str) -> list[Reference]:
    """The majority class's score and people's, where they are known."""
    tasks, lines = part.benchmark.tasks, []
    if all(
        tasks[key].has(split) and metric in tasks[key].split(split).floor
        for key, metric in part.metrics
    ):
        lines.append(
            Reference(
                FLOOR,
                "Always the commonest answer" if part.tasks[0].labels else "Always the same answer",
                part.floor(split),
            )
        )
    if (human := human_score(part.benchmark, part.metrics)) is not None:
        lines.append(
            Reference(
                PEOPLE,
                "Humans" if split == "test" or part.tasks[0].diagnostic else "Humans, on test",
                human,
            )
        )
    return lines


def _extent(points: Sequence[Point]) -> list[float | None]:
    """A very wide interval runs off the plot, rather than squeeze all the others."""
    values = [p.value for p in points if p.value is not None and not math.isnan(p.value)] or [0]
    low, high = min(values) - MARGIN, max(values) + MARGIN
    return [*values, *(min(max(end, low), high) for p in points for end in p.interval or ())]


def legend_of(lines: Iterable[Sequence[Reference]]) -> list[tuple[str, str]]:
    """Of a plot whose lines each have their own references."""
    names: dict[str, str] = {}
    for line in (line for own in lines for line in own):
        names.setdefault(line.mark, line.name)
    return list(names.items())


def with_mark(cell: Cell, qualifiers: Sequence[Qualifier]) -> Cell:
    """Give a score its mark if anything qualifies it, and say what under the pointer."""
    if not qualifiers:
        return cell
    return cell._replace(mark=MARK, hint="\n".join([cell.hint, *messages(qualifiers)]).strip())


def _number(text: str, interval: Interval | None) -> Cell:
    return Cell(text, note=span(interval) if interval else "", style="gb-strong gb-narrow")


def _intervals(points: Sequence[Point]) -> list[tuple[str, str]]:
    return [INTERVAL] if any(point.interval for point in points) else []


def _headings(subject: str, measure: str, axis: Axis, points: Sequence[Point]) -> list[Heading]:
    return [
        Heading(subject),
        Heading("Score", "95% CI" if _intervals(points) else ""),
        Heading(measure[:1].upper() + measure[1:], style="gb-plot", ticks=axis.ticks()),
    ]

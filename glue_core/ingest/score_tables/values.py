"""Give each number of a table its task and metric, and put it on the scale of 0 to 100."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats.sheet import PlacedText
from glue_core.formats.table import quoted
from glue_core.ingest.records import Question
from glue_core.ingest.score_tables.cells import Score, scores_in
from glue_core.ingest.score_tables.headings import Heading, task_heading
from glue_core.ingest.score_tables.records import ScoreTable
from glue_core.metrics import METRICS
from glue_core.notices import Notice, fix, notice
from glue_core.text import counted, items

UNNAMED = "unnamed"
_WIDEST = 50  # no standard deviation of scores from 0 to 100 is larger
_WIDEST_IN_BRACKETS = 20

Key = tuple[str, str]  # a task and a metric, or a unit and UNNAMED


@dataclass(frozen=True)
class Value:
    """One number of a table."""

    key: Key
    score: Score
    heading: Heading
    cell: PlacedText


class ValueReader:
    """Reads one table after another, and collects what there is to ask or say about them."""

    def __init__(self, benchmark: Benchmark, metrics: Sequence[str]) -> None:
        self.benchmark = benchmark
        # These two are by unit, and by how many numbers a cell has.
        self.answers = _parse_answers(metrics, benchmark)
        self.questions: dict[tuple[str, int], Question] = {}
        self.notices: list[Notice] = []

    def read(self, table: ScoreTable) -> list[list[Value]]:
        """Return the values of each line."""
        lines = [
            [value for text, cell in line.scores for value in self._cell(text, cell)]
            for line in table.lines
        ]
        scale = self._scale([value for line in lines for value in line if not value.heading.spread])
        return [[self._scaled(_as_section(v, line), scale) for v in line] for line in lines]

    def _cell(self, text: str, cell: PlacedText) -> Iterator[Value]:
        heading, scores = task_heading(text, self.benchmark), scores_in(cell.text)
        if scores == ():
            return
        if heading is None or scores is None:
            raise InputError(
                f"{cell.place}: {quoted(cell.text)} under {quoted(text.strip())} is not a score. "
                "Write it like 91.2, 91.2±0.3 or 88.9/84.8, or a dash if there is none.",
                code="not_a_number",
            )
        first, last = scores[0], scores[-1]
        if len(scores) > 1 and first and last and first.spread is None and last.spread is not None:
            scores = (*scores[:-1], Score(last.value))
            message = "A pair has one spread, which may be either number's. It was left out."
            self._say(heading, message, "spread_left_out")
        keys = self._keys(heading, len(scores), text, cell)
        yield from (Value(k, s, heading, cell) for k, s in zip(keys, scores, strict=True) if s)

    def _keys(self, heading: Heading, count: int, text: str, cell: PlacedText) -> tuple[Key, ...]:
        keys, kind = _keys_of(heading), (heading.unit, count)
        if len(keys) == count and (count == 1 or _is_ordered(heading)):
            return keys
        if count not in (1, len(keys)):
            raise InputError(
                f"{cell.place}: {quoted(cell.text)} has {counted(count, 'number')}, but "
                f"{quoted(text.strip())} stands for {counted(len(keys), 'metric')}. Give each "
                "number a column of its own, with its metric or split in the heading.",
                code="too_many_numbers",
            )
        if count > 1 and len(heading.tasks) > 1:
            if kind not in self.answers:
                message = f"Each pair was read as {self._words(keys)}, as papers write it."
                self._say(heading, message, "sections_assumed")
        elif kind not in self.questions:
            self.questions[kind] = self._question(heading.unit, keys, count, cell)
        return self.answers.get(kind, keys if count > 1 else ((heading.unit, UNNAMED),))

    def _question(self, unit: str, keys: tuple[Key, ...], count: int, cell: PlacedText) -> Question:
        name = self.benchmark.unit_name(unit)
        orders = [(key,) for key in keys] if count == 1 else [keys, keys[::-1]]
        choices = {self._words(order): f"{unit}={self._option(order)}" for order in orders}
        fixes = [fix(f"For {words},", metrics=option) for words, option in choices.items()]
        if count == 1:
            message = f"The table does not name {name}'s metric."
            problem = notice(message, *fixes, code="metric_unnamed")
            text = f"Which metric is {name}'s score?"
            return Question(text, "metrics", choices, problem, required=False)
        problem = notice(
            f"{cell.place}: {name} has two numbers, {quoted(cell.text)}, and the table does not "
            "say which is which.",
            *fixes,
            code="pair_unordered",
        )
        return Question(f"In which order are {name}'s two numbers?", "metrics", choices, problem)

    def _words(self, keys: Sequence[Key]) -> str:
        tasks = self.benchmark.tasks
        names = (tasks[t].metric_name(m) if t == tasks[t].unit else tasks[t].name for t, m in keys)
        return " then ".join(names)

    def _option(self, keys: Sequence[Key]) -> str:
        units = {task: self.benchmark.tasks[task].unit for task, _ in keys}
        return "/".join(m if t == units[t] else t.removeprefix(f"{units[t]}_") for t, m in keys)

    def _say(self, heading: Heading, message: str, code: str) -> None:
        name = self.benchmark.unit_name(heading.unit)
        self.notices.append(notice(f"{name}: {message}", code=code))

    def _scale(self, values: Sequence[Value]) -> int:
        """One scale for a whole table: on its own, a CoLA score of 0.5 could be on either."""
        large = next((v for v in values if abs(v.score.value) > 1 or "%" in v.cell.text), None)
        if large is None:
            return 100
        for small in (v for v in values if 0 < abs(v.score.value) <= 1 and "%" not in v.cell.text):
            column = [abs(v.score.value) for v in values if v.key == small.key and v.score.value]
            if _lowest(small) == 0 or (len(column) > 1 and max(column) <= 1):
                raise InputError(
                    f"{small.cell.place}: {self._named(small)} looks like a score from 0 to 1, but "
                    f"{self._named(large)} ({large.cell.place}) is from 0 to 100. Use one scale in "
                    "the whole table. If the score really is that low, write % after it.",
                    code="mixed_scales",
                )
            self.notices.append(
                notice(
                    f"{small.cell.place}: {self._named(small)} was read as out of 100, like the "
                    "rest of its table. If it is out of 1, correct it.",
                    code="scale_assumed",
                )
            )
        return 1

    def _named(self, value: Value) -> str:
        return f"{self.benchmark.unit_name(value.heading.unit)} {quoted(value.cell.text)}"

    def _scaled(self, value: Value, scale: int) -> Value:
        score, spread, bracketed = value.score
        score, spread = round(score * scale, 10), spread and round(spread * scale, 10)
        low, high = (0, _WIDEST) if value.heading.spread else (_lowest(value), 100)
        if not low <= score <= high:
            kind = "standard deviation" if value.heading.spread else "score"
            raise InputError(
                f"{value.cell.place}: {self._named(value)} is not a possible {kind}, which is from "
                f"{low / scale:g} to {high / scale:g} in this table. Correct it.",
                code="impossible_score",
            )
        if spread and not spread <= (_WIDEST_IN_BRACKETS if bracketed else _WIDEST):
            raise InputError(
                f"{value.cell.place}: in {self._named(value)}, the second number is too large for "
                "a standard deviation. If it is another metric, write the two like 88.9/84.8.",
                code="impossible_spread",
            )
        return replace(value, score=Score(score, spread))


def _as_section(value: Value, line: Sequence[Value]) -> Value:
    """Beside `mnli_mm_acc`, `mnli_acc` is the first section's."""
    first, *others = _keys_of(value.heading)
    is_of_sections = value.key[1] == UNNAMED and len(value.heading.tasks) == len(others) + 1
    keys = {other.key for other in line if other.heading.split == value.heading.split}
    is_the_rest = is_of_sections and keys.issuperset(others) and first not in keys
    return replace(value, key=first) if is_the_rest else value


def _keys_of(heading: Heading) -> tuple[Key, ...]:
    return tuple((t.key, metric) for t in heading.tasks for metric in heading.metrics or t.metrics)


def _parse_answers(
    metrics: Sequence[str], benchmark: Benchmark
) -> dict[tuple[str, int], tuple[Key, ...]]:
    """Parse the like of `mrpc=f1/accuracy` and `qqp=accuracy`."""
    answers = {}
    for option in (part for text in metrics for part in items(text)):
        name, equals, words = option.partition("=")
        task = benchmark.task(name) if equals else None
        heading = task_heading(f"{name} {words}", benchmark) if task else None
        known = {key for t in benchmark.select(name if task else None) for key in t.task_metrics}
        keys = _keys_of(heading) if heading and _is_ordered(heading) else ()
        if not (heading and keys and set(keys) <= known and len(keys) == words.count("/") + 1):
            choices = f" {task.name} has {' and '.join(task.metrics)}." if task else ""
            raise InputError(
                f"{quoted(option)} does not name a task and its metrics.{choices} Write it like "
                "mrpc=f1/accuracy, qqp=accuracy or mnli=matched.",
                code="unknown_metrics",
            )
        answers[heading.unit, len(keys)] = keys
    return answers


def _is_ordered(heading: Heading) -> bool:
    """Whether the heading itself tells its numbers apart."""
    return heading.sections or (len(heading.tasks) == 1 and bool(heading.metrics))


def _lowest(value: Value) -> float:
    metrics = value.heading.tasks[0].metrics if value.key[1] == UNNAMED else value.key[1:]
    return min(METRICS[metric].lowest for metric in metrics)

"""Where does a model fail most? Its error rate in each category and slice, with its findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from glue_core import datasets
from glue_core.analysis.average import Part
from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_sets import answered_by
from glue_core.analysis.diagnostics.error_rates import ErrorRate, TaskErrors
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.analysis.diagnostics.features import GENRE, Slice, features
from glue_core.analysis.diagnostics.finding import SIMILAR, Finding, described
from glue_core.analysis.diagnostics.findings import peers_of, profile
from glue_core.analysis.guessing import is_unreadable
from glue_core.benchmark import Task
from glue_core.datasets.marked_task import plain
from glue_core.results.links import ToExamples
from glue_core.results.table import (
    Axis,
    Cell,
    Column,
    DotPlot,
    Reference,
    RowInfo,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry
from glue_core.store.marks import NO_MARKS, Marks
from glue_core.text import Style, capitalised, counted, listed, rounded

HARDEST = 3  # kinds of example from each task, in the table of all tasks
FEW = 10  # examples; a rate on fewer says little, so such kinds come last
WHOLE_TASK = Filter()


@dataclass(frozen=True, eq=False)
class Kind:
    """A category or a slice of a task, with a model's errors there."""

    errors: TaskErrors
    wanted: Filter
    counts: ErrorRate
    finding: Finding | None
    readable: bool  # its examples are on this machine

    @property
    def name(self) -> str:
        """Name the examples, without their task."""
        entry, task = self.errors.entry, self.errors.task
        if self.wanted == WHOLE_TASK:
            return "All examples"
        if not self.wanted.categories:
            return capitalised(described(task, entry.split, self.wanted.slice))
        (name,) = self.wanted.categories
        category = entry.on(task).categories[name]
        return category_scores.title(name, category.level, category.heading)

    @property
    def phrase(self) -> str:
        """Name the examples with their task, within a sentence."""
        entry, task = self.errors.entry, self.errors.task
        if self.wanted.categories:
            return f"“{self.name}” in {task.name}"
        if self.wanted == WHOLE_TASK:
            return task.name
        return f"{task.name} {described(task, entry.split, self.wanted.slice)}"

    @property
    def group(self) -> str:
        """Name the group of categories that this is a part of, if any."""
        scored = self.errors.entry.on(self.errors.task).categories
        parts = (scored[name] for name in self.wanted.categories)
        return next((part.heading for part in parts if part.level == "fine"), "")

    @property
    def is_aside(self) -> bool:
        """Whether it has too few examples to tell, or is only a set's bookkeeping."""
        entry, task = self.errors.entry, self.errors.task
        if self.counts.n < FEW:
            return True
        if chosen := self.wanted.slice.features:
            return any(name in features(task, entry.split).facets.get(GENRE, {}) for name in chosen)
        scored = entry.on(task).categories
        return any(category_scores.is_bookkeeping(task, scored[n]) for n in self.wanted.categories)

    def to_examples(self, outcome: str) -> ToExamples:
        """Lead to those of its examples on which the model has an outcome."""
        errors = self.errors
        return ToExamples((errors.entry,), errors.task, outcome, self.wanted, beside=errors.peers)


def on_all_tasks(entry: Entry, runs: tuple[Entry, ...]) -> DotPlot[Kind]:
    """Plot every finding, and each task's few hardest kinds of example."""
    found, rows = profile(entry, runs), []
    for task in (task for key, task in entry.benchmark.tasks.items() if entry.answered(key)):
        kinds = _kinds(entry, runs, task)
        telling = [k for k in kinds if k.counts.wrong != 0 and not k.is_aside]
        # A diagnostic set is hard by design, and would fill the top of the table.
        hardest = telling[: 1 if task.diagnostic else HARDEST] if task in found.peers else []
        rows += [kind for kind in kinds if kind.finding or kind in hardest]
    notes = ["These are its findings, and each task's hardest kinds of example.", found.method]
    return _plot(entry, sorted(rows, key=_worst_first), None, notes)


def on_one_task(
    entry: Entry, runs: tuple[Entry, ...], task: Task, word: str = "", marks: Marks = NO_MARKS
) -> DotPlot[Kind]:
    """Plot all of a task's kinds of example, after those with a word of the user's choice."""
    rows = sorted(
        [*_kinds(entry, runs, task), *_tagged(entry, runs, task, marks)], key=_worst_first
    )
    if word:
        wanted = Filter(slice=Slice(word))
        found = next((kind.finding for kind in rows if kind.wanted == wanted), None)
        errors = TaskErrors(entry, task, tuple(peers_of(entry, task, runs)))
        chosen = Kind(errors, wanted, errors.rate(wanted), found, readable=True)
        rows = [chosen, *(kind for kind in rows if kind.wanted != wanted)]
    notes = [profile(entry, runs).compared_with(task), task.disclosure]
    return _plot(entry, rows, task, notes, Filter(slice=Slice(word)) if word else None)


def sentence(plot: DotPlot[Kind], style: Style) -> str:
    """Say where the model fails most, or how it does on the user's word."""
    if not plot.rows:
        return ""
    kind = plot.rows[0]
    counts, where = kind.counts, style.strong(kind.phrase)
    if counts.rate is None:
        return "" if counts.n else f"It has answered no {where}."
    wrong = f"{style.strong(f'{counts.rate:.0f}%')} wrong"
    if len(kind.errors.entry.runs_on(kind.errors.task)) > 1:
        wrong += " on average over its seeds"
    if plot.info(kind).emphasis == "chosen":
        words = f"On {where}, it gets {wrong}"
    elif counts.rate:
        some_are_absent = kind.readable and not plot.rows[-1].readable
        subject = "Of the examples on this machine, it" if some_are_absent else "It"
        words = f"{subject} fails most on {where}: {wrong}"
    else:
        return "It makes no errors here."
    if counts.similar is not None:
        return f"{words}, against {counts.similar:.0f}% for similar models."
    return f"{words}."


@lru_cache(maxsize=64)
def _kinds(entry: Entry, runs: tuple[Entry, ...], task: Task) -> tuple[Kind, ...]:
    """List the whole task, its categories, its features and the slices that are findings."""
    found = {f.wanted: f for f in profile(entry, runs).findings if f.task == task}
    errors = TaskErrors(entry, task, tuple(peers_of(entry, task, runs)))
    kinds = []
    for wanted in dict.fromkeys([WHOLE_TASK, *_filters(entry, task), *found]):
        readable = examples.has_data(task, entry.split, wanted)
        kinds.append(Kind(errors, wanted, errors.rate(wanted), found.get(wanted), readable))
    return tuple(sorted((kind for kind in kinds if kind.counts.n), key=_worst_first))


def _tagged(entry: Entry, runs: tuple[Entry, ...], task: Task, marks: Marks) -> Iterator[Kind]:
    """List the tags on the owner's cards. They are no fair sample, so they are never findings."""
    for marked in (each for each in marks.marked_tasks if each.key == task.key):
        if not datasets.gold(marked, entry.split):
            return
        errors = TaskErrors(entry, marked, tuple(peers_of(entry, task, runs)))
        for wanted in (Filter((name,)) for name in entry.on(marked).categories):
            yield Kind(errors, wanted, errors.rate(wanted), None, readable=True)


def _filters(entry: Entry, task: Task) -> Iterator[Filter]:
    yield from (Filter((name,)) for name in category_scores.distinct(entry, task))
    if datasets.gold(task, entry.split):
        yield from (Filter(slice=Slice("", (name,))) for name in features(task, entry.split).named)


def _worst_first(kind: Kind) -> tuple[bool, bool, float]:
    return not kind.readable, kind.is_aside, -(kind.counts.rate or 0)


def _plot(
    entry: Entry,
    rows: Sequence[Kind],
    task: Task | None,
    notes: Sequence[str],
    chosen: Filter | None = None,
) -> DotPlot[Kind]:
    def name(kind: Kind) -> Cell:
        own_task = kind.errors.task
        about = [entry.benchmark.category(own_task, name) for name in kind.wanted.categories]
        return text_cell(
            kind.name if task else f"{own_task.name}: {kind.name}",
            note=kind.group,
            hint=" ".join(category.description for category in about),
        )

    def info(kind: Kind) -> RowInfo:
        if kind.wanted == chosen:
            return RowInfo(emphasis="chosen")
        return RowInfo(emphasis="strong" if kind.wanted == WHOLE_TASK else "")

    tasks = dict.fromkeys(plain(kind.errors.task) for kind in rows)
    has_seeds = any(examples.group_rule([entry], each) for each in tasks)
    columns: list[Column[Kind]] = [
        Column("Kind of example", name, role="name"),
        Column("Wrong", _wrong, "in half its seeds or more" if has_seeds else ""),
        Column(
            "Error rate",
            _rate,
            "%, mean of seeds" if has_seeds else "%",
            axis=Axis("Answered wrongly (%)", (0,)),
        ),
        interval_column(lambda kind: kind.counts.interval),
        Column(SIMILAR, _similar, "%"),
    ]
    if task and task.metrics != ("accuracy",):
        metrics = Part(entry.benchmark, task.unit, task.task_metrics).metric_names
        columns.append(Column("Score", _score, metrics, hint=capitalised(task.measure)))
    columns.append(Column("Finding", _finding, role="text"))
    partial = [category_scores.examples_scored(entry, t) for t in tasks if entry.on(t).partial]
    sets = (each for each in answered_by(entry) if each.task in tasks and each.of(entry))
    return DotPlot(
        f"The errors of {entry.name} on {task.with_split(entry.split) if task else entry.split}",
        rows,
        columns,
        [
            f"It is scored on {listed(partial)}." if partial else "",
            *notes,
            *(each.credit for each in sets),
            *map(breakdown.what_counts_as_right, tasks),
        ],
        info=info,
        symbols={"run": "A finding", "unsure": "No finding"},
    )


def _wrong(kind: Kind) -> Cell:
    counts = kind.counts
    if not counts.n:
        return Cell()
    if counts.wrong is None:
        return Cell(f"of {counted(counts.n, 'example')}", link=kind.to_examples("Wrong"))
    link = kind.to_examples("Wrong") if counts.wrong else None
    return Cell(f"{counts.wrong:,} of {counts.n:,}", counts.wrong, link=link)


def _rate(kind: Kind) -> Cell:
    counts = kind.counts
    similar = () if counts.similar is None else (Reference("line", SIMILAR, counts.similar),)
    symbol = "run" if kind.finding else "unsure"
    return score_cell(counts.rate, counts.interval, note="", symbol=symbol, references=similar)


def _similar(kind: Kind) -> Cell:
    return score_cell(kind.counts.similar, hint=", ".join(p.name for p in kind.errors.peers))


def _score(kind: Kind) -> Cell:
    return score_cell(breakdown.score_within(kind.errors.entry, kind.errors.task, kind.wanted))


def _finding(kind: Kind) -> Cell:
    """Mark a finding, and say what it was measured against."""
    if (found := kind.finding) is None:
        return Cell()
    (_, own), (_, against) = found.bars
    hint = f"{found.title}. {found.measure}: {rounded(own)} against {rounded(against)}."
    if found.p is None:
        words = "Unreadable" if is_unreadable(kind.errors.entry, found.task) else "Not learnt"
    elif found.is_against_peers:
        words = "Behind similar models" if found.behind else "Ahead of similar models"
    else:
        words = "Worse than on the rest"
    return text_cell(words, hint=f"{hint} {found.held_out}".strip())

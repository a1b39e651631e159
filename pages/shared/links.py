"""The dashboard's address for each thing that a cell can lead to."""

from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from glue_core.analysis.average import (
    Part,
    TaskMetric,
    average_of,
    fitting_preset,
    metric_choices,
    metrics_held,
    presets,
)
from glue_core.benchmark import Benchmark
from glue_core.render.html import Link
from glue_core.results.diagnostics.example_lists import Filter
from glue_core.results.links import ToCategory, ToComparison, ToExamples, ToModel, ToRanking, ToTask
from glue_core.results.table import Target
from glue_core.store import Entry, published
from pages.compare.view import CompareView
from pages.diagnostics.view import DiagnosticsView
from pages.leaderboard.view import SHARED_EXAMPLES, LeaderboardView
from pages.model.view import ModelView
from pages.shared import address
from pages.shared.views import ExamplesView, Names, TasksView, View


def board_name(benchmark: Benchmark, split: str) -> str:
    """Name a split's board as the pages and their addresses do."""
    is_official = split == "test" and published.table(benchmark.key, split)
    return "Official test" if is_official else split.capitalize()


class Choices(NamedTuple):
    """What a link keeps of the view that it leaves. Unlike a view, it can be a cache's key."""

    benchmark: str
    board: str
    preset: str = ""
    tasks: Names = ()
    weights: tuple[tuple[str, str], ...] = ()
    metrics: tuple[tuple[str, str], ...] = ()
    where: Names = ()
    columns: Names = ()
    rank_by: str = ""
    select: str = ""


def choices_in(view: View) -> Choices:
    """Give a view's benchmark and board, and on the leaderboard, how that is ranked."""
    if not isinstance(view, LeaderboardView):
        return Choices(view.benchmark, getattr(view, "board", ""))
    return Choices(
        view.benchmark,
        view.board,
        view.preset,
        view.tasks,
        tuple(view.weight.items()),
        tuple(view.metric.items()),
        view.where,
        view.columns,
        view.rank_by,
        view.select,
    )


def to(target: Target) -> Link:
    """Link to a target from the view on show."""
    return from_board(choices_in(address.current(View)), target)


def from_board(choices: Choices, target: Target) -> Link:
    """Link to a target from a page with these choices."""
    benchmark, board = choices.benchmark, choices.board
    match target:
        case ToModel(entry):
            board = board_name(entry.benchmark, entry.split)
            return ModelView(benchmark=benchmark, board=board, model=entry.name).link()
        case ToComparison(a, b):
            return CompareView(
                benchmark=benchmark, board=board, a=a.name, b=b.name if b else ""
            ).link()
        case ToRanking(entry):
            return _to_ranking(entry, choices)
        case ToTask(entry, task, metric):
            return TasksView(
                benchmark=benchmark, task=task.name, board=board, metric=metric, model=entry.name
            ).link()
        case ToCategory(entry, category_set, category) if category_set.task.key in entry.scores:
            view = DiagnosticsView(benchmark=benchmark, set=category_set.name, view="Phenomenon")
            return view.changed(model=entry.name, category=category, outcome="Wrong").link(
                to_examples=True
            )
        case ToCategory(entry, category_set, category):  # Diagnostics is for whole runs only
            wanted = Filter((category,) if category in category_set.of(entry) else ())
            return _examples(benchmark, ToExamples((entry,), category_set.task, "Wrong", wanted))
        case ToExamples():
            return _examples(benchmark, target)
    raise TypeError(f"No page shows {target}.")


@lru_cache(maxsize=2048)
def _to_ranking(entry: Entry, choices: Choices) -> Link:
    """Stay on the board as the user has set it up, if the model is one of its rows."""
    board = board_name(entry.benchmark, entry.split)
    if board != choices.board:
        return ranking_view(entry, choices.benchmark, board).link()
    view = LeaderboardView(
        benchmark=choices.benchmark,
        board=board,
        preset=choices.preset,
        tasks=choices.tasks,
        weight=dict(choices.weights),
        metric=dict(choices.metrics),
        where=choices.where,
        columns=choices.columns,
        rank_by=choices.rank_by,
        select=choices.select,
    )
    return _ranking(entry, view, shared=True).link()


def ranking_view(
    entry: Entry, benchmark_name: str, board: str, *, shared: bool = True
) -> LeaderboardView:
    """Give a model's board as it opens, narrowed to the tasks that the model has.

    A partial run is ranked on the examples that it has `shared` with others, or else on its whole
    tasks.
    """
    return _ranking(entry, LeaderboardView(benchmark=benchmark_name, board=board), shared=shared)


def _ranking(entry: Entry, view: LeaderboardView, *, shared: bool) -> LeaderboardView:
    """Change as little of a view as it takes for a model to have a rank there."""
    benchmark, view.rows = entry.benchmark, (entry.name,)
    peers = published.table(benchmark.key, entry.split)
    if entry.facts["family"] == published.PAPER_BASELINES:
        view.where, peers = view.where or (f"family={published.PAPER_BASELINES}",), ()
    elif entry.protocol.dev_subset:
        view.where = (f"dev_subset={entry.protocol.dev_subset}",)
    keys = {preset.name: key for key, preset in presets(benchmark).items()}
    preset = keys.get(view.preset)
    if preset is None or (entry.unnamed and not presets(benchmark)[preset].lenient):
        preset = fitting_preset(benchmark, entry, *peers)
    view.preset = presets(benchmark)[preset].name
    held = metrics_held(benchmark, entry)
    if shared and entry.runs and average_of(benchmark).is_partial(entry):
        view.examples = SHARED_EXAMPLES
        held = {
            part.unit: part.metrics
            for part in _parts(benchmark, preset, tuple(benchmark.scored))
            if all(entry.answered(task.key) for task in part.tasks)
        }
    of_preset = [part.unit for part in _parts(benchmark, preset)]
    on_show = [unit for unit in benchmark.scored if benchmark.unit_name(unit) in view.tasks]
    units = (
        [unit for unit in on_show or of_preset if unit in held]
        or list(held)
        or [key for key in entry.scores if not benchmark.tasks[key].in_score][:1]
    )
    is_plain = units == of_preset and not (view.where or view.examples)
    view.tasks = () if is_plain else tuple(map(benchmark.unit_name, units))
    view.weight = {unit: weight for unit, weight in view.weight.items() if unit in units}
    view.metric = _metrics_for(
        benchmark, preset, view.metric, {u: held[u] for u in held if u in units}
    )
    return view


def _metrics_for(
    benchmark: Benchmark,
    preset: str,
    chosen: Mapping[str, str],
    held: Mapping[str, tuple[TaskMetric, ...]],
) -> dict[str, str]:
    """Keep the chosen metrics that a model has. Where it lacks the preset's, name its own."""
    metrics = {}
    for part in _parts(benchmark, preset, tuple(held)) if held else ():
        ways, own = metric_choices(benchmark, part.unit), set(held[part.unit])
        its_own = next((name for name, way in ways.items() if set(way) == own), None)
        if chosen.get(part.unit) in ways and set(ways[chosen[part.unit]]) <= own:
            metrics[part.unit] = chosen[part.unit]
        elif its_own and not set(part.metrics) <= own:
            metrics[part.unit] = its_own
    return metrics


@lru_cache(maxsize=64)
def _parts(benchmark: Benchmark, preset: str, units: tuple[str, ...] = ()) -> tuple[Part, ...]:
    return average_of(benchmark, preset, units).parts


def _examples(benchmark: str, target: ToExamples) -> Link:
    wanted = target.wanted
    view = ExamplesView(
        benchmark=benchmark,
        task=target.task.name,
        models=tuple(entry.name for entry in target.entries),
        beside=tuple(entry.name for entry in target.beside),
        outcome=target.outcome,
        confusion=target.confusion,
        word=wanted.slice.word,
        features=wanted.slice.features,
    )
    for name in wanted.categories:
        is_domain = target.entries[0].on(target.task).categories[name].level == "domain"
        setattr(view, "domain" if is_domain else "category", name)
    return view.link(to_examples=True)

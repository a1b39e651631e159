"""The dashboard's address for each thing that a cell can lead to."""

from functools import lru_cache

from glue_core.analysis.average import (
    Part,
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
from pages.shared.views import ExamplesView, TasksView, View


def board_name(benchmark: Benchmark, split: str) -> str:
    """Name a split's board as the pages and their addresses do."""
    is_official = split == "test" and published.table(benchmark.key, split)
    return "Official test" if is_official else split.capitalize()


def to(target: Target) -> Link:
    """Link to a target from the view on show."""
    view = address.current(View)
    return from_board(view.benchmark, getattr(view, "board", ""), target)


def from_board(benchmark: str, board: str, target: Target) -> Link:
    """Link to a target from a page that shows this board."""
    match target:
        case ToModel(entry):
            board = board_name(entry.benchmark, entry.split)
            return ModelView(benchmark=benchmark, board=board, model=entry.name).link()
        case ToComparison(a, b):
            return CompareView(
                benchmark=benchmark, board=board, a=a.name, b=b.name if b else ""
            ).link()
        case ToRanking(entry):
            return _to_ranking(entry, benchmark, board)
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
def _to_ranking(entry: Entry, benchmark: str, board: str) -> Link:
    return ranking_view(entry, benchmark, board).link()


def ranking_view(
    entry: Entry, benchmark_name: str, board: str, *, shared: bool = True
) -> LeaderboardView:
    """Give the board on which a model is ranked on all that it has.

    A partial run is ranked on the examples that it has `shared` with others, or else on its whole
    tasks.
    """
    benchmark = entry.benchmark
    view = LeaderboardView(benchmark=benchmark_name, board=board, rows=(entry.name,))
    if is_baseline := entry.facts["family"] == published.PAPER_BASELINES:
        view.where = (f"family={published.PAPER_BASELINES}",)
    elif entry.protocol.dev_subset:
        view.where = (f"dev_subset={entry.protocol.dev_subset}",)
    if shared and entry.runs and average_of(benchmark).is_partial(entry):
        units = [
            u for u, tasks in benchmark.scored.items() if all(entry.answered(t.key) for t in tasks)
        ]
        view.preset, view.examples = presets(benchmark)["official"].name, SHARED_EXAMPLES
        view.tasks = tuple(map(benchmark.unit_name, units))
        return view
    # A published model is ranked among the others, many of which do not name their metrics.
    peers = (
        published.table(benchmark.key, entry.split) if entry.published and not is_baseline else ()
    )
    preset = fitting_preset(benchmark, entry, *peers)
    held = metrics_held(benchmark, entry)
    view.preset = presets(benchmark)[preset].name
    units = list(held) or [key for key in entry.scores if not benchmark.tasks[key].in_score][:1]
    if view.where or units != [part.unit for part in _parts(benchmark, preset)]:
        view.tasks = tuple(map(benchmark.unit_name, units))
    for part in _parts(benchmark, preset, tuple(held)) if held else ():
        names = {metrics: name for name, metrics in metric_choices(benchmark, part.unit).items()}
        if not set(part.metrics) <= set(held[part.unit]) and held[part.unit] in names:
            view.metric[part.unit] = names[held[part.unit]]
    return view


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

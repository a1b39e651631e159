"""The boards that a visitor sees, and the links that lead to their models and examples."""

from collections.abc import Container, Iterable, Mapping, Sequence

from glue_core import store
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.leaderboard.ranking import runs_best_first
from glue_core.benchmark import Benchmark, Task
from glue_core.render.html import Link
from glue_core.store import Entry, published, with_seeds
from glue_core.text import listed
from pages.compare.view import CompareView
from pages.diagnostics.view import DiagnosticsView
from pages.model.view import ModelView
from pages.shared import address, controls, frame, show, signing_in
from pages.shared.views import ExamplesView, View
from pages.submit.view import SubmitView

_EVERY = examples.Filter()


def board_name(benchmark: Benchmark, key: str) -> str:
    if key == "test":
        return "Official test" if published.table(benchmark.key, key) else "Test"
    return {
        "dev": "Dev",
        "paper-test": "Paper's baselines, test",
        "paper-dev": "Paper's baselines, dev",
    }[key]


def by_name(benchmark: Benchmark) -> dict[str, str]:
    return {board_name(benchmark, key): key for key in store.board_keys(benchmark)}


def likely_board(prefer: str, names: Iterable[str] = ()) -> str:
    """The one with the most of these models; else the preferred one, unless that is empty."""
    benchmark = frame.benchmark()

    def merit(key: str) -> tuple[int, bool, bool]:
        known = with_seeds(frame.entries(key))
        return sum(name in known for name in names), bool(known), key == prefer

    return board_name(benchmark, max(store.board_keys(benchmark), key=merit))


def choose(
    view: View, prefer: str, names: Sequence[str] = (), clears: Sequence[str] = ()
) -> tuple[str, tuple[Entry, ...]]:
    """A board's key, and its entries."""
    benchmark = frame.benchmark()
    default = None if getattr(view, "board", "") else likely_board(prefer, names)
    key = controls.switch(view, "board", "Board", by_name(benchmark), default, clears=clears)
    return key, frame.entries(key)


def runs() -> tuple[Entry, ...]:
    """The runs and groups of both splits: the most complete first, and then the best."""
    return runs_best_first(*(with_published_seeds(frame.entries(key)) for key in ("dev", "test")))


def with_published_seeds(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """A group has no answers if one seed's are withheld, so its other seeds stand on their own."""
    groups = (entry for entry in entries if entry.is_group and entry.withheld)
    seeds = (
        seed
        for group in groups
        for seed in group.seeds
        if any(seed.answered(key) and group.withholds(key) for key in group.benchmark.tasks)
    )
    return (*entries, *seeds)


def without_withheld(names: Sequence[str], task: Task, able: Container[str]) -> list[str]:
    """Leave out the models whose answers are not published, and say why. `able` have answers."""
    if all(name in able for name in names):
        return list(names)
    known = with_seeds(runs())
    kept = [name for name in names if name in known and known[name].withholds(task.key)]
    if kept:
        show.info(f"The predictions of {listed(kept)} are not published, only the scores.")
    return [name for name in names if name not in kept]


def own(entries: Iterable[Entry]) -> list[Entry]:
    """The visitor's own, the newest first."""
    visitor = signing_in.visitor()
    mine = (entry for entry in entries if any(map(visitor.owns, entry.saved_runs)))
    return sorted(
        mine,
        key=lambda e: max(r.file.created if r.file else "" for r in e.saved_runs),
        reverse=True,
    )


def benchmark_name() -> str:
    return address.current(View).benchmark


def model(named: Mapping[str, Entry], name: str) -> Entry:
    """The model that the address names, or else a message on why it may be gone."""
    visitor = signing_in.visitor()
    advice = "It may have been renamed or deleted, or be on another board. Choose another above."
    if visitor.hosted and not visitor.team:
        advice += " If it is your team's private run, sign in."
    if (cited := f"{name} (published)") in named:
        show.info(f"“{name}” is a run. The published model of that name is “{cited}”.")
    return controls.found(named, name, "model", advice)


def to_model(entry: Entry, board: str = "") -> Link:
    """`board` is a board's name. A published model needs it: the same name may be on several."""
    board = board if entry.published else board_name(entry.benchmark, entry.split)
    return ModelView(benchmark=benchmark_name(), board=board, model=entry.name).link()


def to_examples(
    entries: Sequence[Entry],
    task: Task,
    outcome: str,
    wanted: examples.Filter = _EVERY,
    *,
    beside: Sequence[Entry] = (),
    confusion: str = "",
) -> Link:
    view = ExamplesView(
        benchmark=benchmark_name(),
        task=task.name,
        models=tuple(entry.name for entry in entries),
        beside=tuple(entry.name for entry in beside),
        outcome=outcome,
        confusion=confusion,
        word=wanted.slice.word,
        features=wanted.slice.features,
        half="held-out" if wanted.held_out else "",
    )
    for name in wanted.categories:
        is_domain = entries[0].on(task).categories[name].level == "domain"
        setattr(view, "domain" if is_domain else "category", name)
    return view.link(to_examples=True)


def to_failures(entry: Entry, chosen: CategorySet, category: str) -> Link:
    view = DiagnosticsView(
        benchmark=benchmark_name(),
        set=chosen.name,
        view="Phenomenon",
        model=entry.name,
        category=category,
        outcome="Wrong",
    )
    return view.link(to_examples=True)


def to_compare(entry: Entry, board: str) -> Link:
    """Beside a strong model, on the tasks that both have."""
    return CompareView(benchmark=benchmark_name(), board=board, a=entry.name).link()


def nothing_yet(sentence: str) -> None:
    show.info(sentence)
    show.links({"Add a run": SubmitView(benchmark=benchmark_name()).link()})

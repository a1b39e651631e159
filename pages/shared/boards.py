"""The boards and the runs that a visitor sees."""

from collections.abc import Container, Iterable, Mapping, Sequence

from glue_core import store
from glue_core.benchmark import Task
from glue_core.results.diagnostics.example_lists import runs_best_first
from glue_core.store import Entry, published, with_seeds
from glue_core.text import listed
from pages.shared import address, controls, frame, show, signing_in
from pages.shared.links import board_name
from pages.shared.views import View
from pages.submit.view import SubmitView


def _splits() -> list[str]:
    return [key for key in store.board_keys(frame.benchmark()) if key == store.BOARDS[key]]


def with_baselines(split: str, entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Add the paper's baselines to a board's rows. They can be chosen, but are ranked apart."""
    return store.with_baselines(entries, frame.benchmark(), split)


def _likely_board(prefer: str, names: Iterable[str] = ()) -> str:
    """Name the board with the most of these models; else the preferred one, if not empty."""
    benchmark = frame.benchmark()

    def merit(key: str) -> tuple[int, bool, bool]:
        known = with_seeds(with_baselines(key, frame.entries(key)))
        return sum(name in known for name in names), bool(known), key == prefer

    return board_name(benchmark, max(_splits(), key=merit))


def choose(
    view: View, prefer: str, names: Sequence[str] = (), clears: Sequence[str] = ()
) -> tuple[str, tuple[Entry, ...]]:
    """Draw the choice of a board beside the title, and give its key and its entries."""
    benchmark = frame.benchmark()
    default = None if getattr(view, "board", "") else _likely_board(prefer, names)
    keys = {board_name(benchmark, key): key for key in _splits()}
    with frame.toolbar():
        key = controls.switch(view, "board", "Board", keys, default, clears=clears)
    return key, frame.entries(key)


def runs() -> tuple[Entry, ...]:
    """List the runs and groups of both splits: the most complete first, and then the best."""
    return runs_best_first(*(with_published_seeds(frame.entries(key)) for key in ("dev", "test")))


def with_published_seeds(entries: Sequence[Entry]) -> tuple[Entry, ...]:
    """Add the public seeds of each group that has no answers because one seed's are withheld."""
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
    """Keep the visitor's own entries, the newest first."""

    def saved(entry: Entry) -> str:
        return max(run.file.created if run.file else "" for run in entry.saved_runs)

    owns = signing_in.visitor().owns
    return sorted((e for e in entries if any(map(owns, e.saved_runs))), key=saved, reverse=True)


def benchmark_name() -> str:
    """Name the benchmark as the address does."""
    return address.current(View).benchmark


def model(named: Mapping[str, Entry], name: str) -> Entry:
    """Give the model that the address names, or else say why it may be gone."""
    visitor = signing_in.visitor()
    advice = "It may have been renamed or deleted, or be on another board. Choose another above."
    if visitor.hosted and not visitor.team:
        advice += " If it is your team's private run, sign in."
    if (cited := name + published.RENAMED) in named:
        show.info(f"“{name}” is a run. The published model of that name is “{cited}”.")
    return controls.found(named, name, "model", advice)


def nothing_yet(sentence: str) -> None:
    """Say that there is nothing to show, and lead to Submit."""
    show.info(sentence)
    show.links({"Add a run": SubmitView(benchmark=benchmark_name()).link()})

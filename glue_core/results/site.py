"""Choose what a public web site shows: the scores that any visitor of the board may see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from glue_core import store
from glue_core.analysis.average import average_of, fitting_preset
from glue_core.analysis.comparison.gaps import shared_parts
from glue_core.analysis.diagnostics.category_sets import CategorySet, category_sets
from glue_core.analysis.leaderboard.ranking import Row
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.notices import Notice, fix, notice
from glue_core.results.comparison.compare import CompareResult, compare_entries
from glue_core.results.diagnostics.many_models import MOST_MODELS, models_with
from glue_core.results.leaderboard.board import board, typed_names
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.table import Table, text_table
from glue_core.store import Entry
from glue_core.text import QUOTED, counted, some_names

MOST_NAMED = 6  # models beside a source
_ORIGINS = {
    "run": "Scored by Glueboard from predictions",
    "self-reported": "Self-reported, without predictions",
}
_PUBLISH = fix("To publish a run's scores,", command="edit NAME --publish-scores")


@dataclass(frozen=True)
class Site:
    """A leaderboard of the rows on show, and what its other pages are about."""

    title: str
    leaderboard: BoardResult
    warnings: Sequence[Notice]

    @property
    def entries(self) -> list[Entry]:
        """List the models, in the order of the table."""
        return [row.entry for row in self.leaderboard.rows]

    def heatmaps(self) -> Iterator[tuple[CategorySet, tuple[Entry, ...]]]:
        """Yield each set of categories that any model has, with the best models that do."""
        for category_set in category_sets(self.leaderboard.board.average.benchmark):
            if category_set.key and (models := models_with(self.entries, category_set)):
                yield category_set, tuple(models[:MOST_MODELS])

    def against_the_leader(self, row: Row) -> CompareResult | None:
        """Compare a model with the leader, on the averaged tasks that both have."""
        leader = self.leaderboard.rows[0]
        if (
            row is leader
            or not leader.rank
            or not shared_parts(leader.entry, row.entry, row.average)
        ):
            return None
        try:
            return compare_entries(leader.entry, row.entry, row.average)
        except InputError:  # a partial run needs labels that are not on this machine
            return None

    def sources(self) -> Table[Any]:
        """Say where each model's scores come from."""
        names: dict[str, list[str]] = {}
        for entry in self.entries:
            source = entry.info.citation.source if entry.info.citation else _ORIGINS[entry.kind]
            names.setdefault(source, []).append(entry.name)
        rows = [(some_names(models, most=MOST_NAMED), source) for source, models in names.items()]
        return text_table("Sources", ("Models", "Source"), rows, (0, 1))


def site(
    benchmark: Benchmark,
    split: str,
    *,
    title: str = "",
    only: Sequence[str] | None = None,
    preset: str | None = None,
    tasks: str | None = None,
    columns: str | None = None,
) -> Site:
    """Rank the named rows, or all that are public, among themselves.

    Without `tasks`, rows that would all lack an average are ranked on the tasks that they share.
    """
    public, every = (store.entries(benchmark, split, everything=flag) for flag in (False, True))
    warnings = [fault.notice for fault in store.catalogue(benchmark).unreadable.values()]
    names = {row.entry.name for row in board(average_of(benchmark), split, only=only).rows}
    if not names:
        other = fix("To show the other split,", split="test" if split == "dev" else "dev")
        raise InputError(f"{benchmark.name} has no model on {split}.", other, code="empty_board")
    hidden = {
        run
        for entry in every
        if entry.name in names
        for run in entry.saved_runs
        if run.info.private
    }
    if private := sorted((names & typed_names(only)) - {entry.name for entry in public}):
        message = f"A site holds no private run, so it cannot show {some_names(private, QUOTED)}."
        raise InputError(message, _PUBLISH, code="private_run")
    if hidden:
        message = f"Left out: {counted(len(hidden), 'private run')}."
        warnings.append(notice(message, _PUBLISH, code="private_runs_left_out"))
    if not (entries := tuple(entry for entry in public if entry.name in names)):
        raise InputError(
            f"There is no public model to show on {split}.", _PUBLISH, code="nothing_to_show"
        )
    preset = preset or fitting_preset(benchmark, *entries)
    result = board(average_of(benchmark, preset, tasks), split, entries, columns=columns)
    if not (tasks or result.board.ranked) and (shared := result.tasks_that_all_have()):
        result = board(average_of(benchmark, preset, shared), split, entries, columns=columns)
    if only:  # the official site's ranks would be those of a larger board
        result = BoardResult.of(
            replace(result.board, whole=False), about=result.about, columns=result.columns
        )
        warnings += result.without_average()
        # A site has no board of shared examples to offer.
        warnings += [notice(each.message, code=each.code) for each in result.partial_runs()]
    result = replace(result, browsing=not only)
    return Site(title.strip() or result.title, result, [*warnings, *result.remarks()])

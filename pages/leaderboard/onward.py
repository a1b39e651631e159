"""The line of links under the leaderboard's answer."""

from collections.abc import Sequence

from glue_core.render.html import Link
from glue_core.results.check.check import backbone_names
from glue_core.results.comparison.opponents import opening_pair
from glue_core.results.diagnostics.many_models import telling_failure
from glue_core.results.links import ToRanking
from glue_core.store import Entry
from pages.compare.view import CompareView
from pages.leaderboard import filters
from pages.leaderboard.view import LeaderboardView
from pages.shared import boards, frame, links, show

MOST_RUNS = 4


def draw(view: LeaderboardView, entries: Sequence[Entry]) -> None:
    """Lead to the user's runs on the other board, or to a backbone's methods, or to a start."""
    newest = [] if boards.own(entries) else boards.own(boards.runs())[:MOST_RUNS]
    if newest:
        split = newest[0].split
        there = {e.name: links.to(ToRanking(e)) for e in newest if e.split == split}
        show.links(there, f"Your runs are on {links.board_name(frame.benchmark(), split)}:")
    elif backbones := filters.shortcuts(view, entries):
        show.links(backbones, "All methods on")
    elif start := _places_to_start(view):
        show.links(start, "Start here:")


def _places_to_start(view: LeaderboardView) -> dict[str, Link]:
    """Link to a real comparison, to a real failure and to the check of a score."""
    benchmark, places = frame.benchmark(), {}
    dev = links.board_name(benchmark, "dev")
    pair = opening_pair(tuple(entry for entry in frame.entries("dev") if not entry.published))
    if pair:
        a, b = (entry.name for entry in pair)
        compared = CompareView(benchmark=view.benchmark, board=dev, a=a, b=b)
        places[f"Is {b} really better than {a}?"] = compared.link()
    if failure := telling_failure(boards.runs()):
        places[f"What does {failure.entries[0].name} get wrong?"] = links.to(failure)
    if backbone_names(benchmark):
        check = LeaderboardView(benchmark=view.benchmark, board=dev, view="Check")
        places["Is my score normal?"] = check.link()
    return places

"""The leaderboard's filters: a backbone, a method, a family, a size and a year."""

from collections.abc import Mapping, Sequence

from glue_core.render.html import Link
from glue_core.results.leaderboard import filters
from glue_core.store import Entry
from glue_core.store.published import PAPER_BASELINES
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, controls

SHORTCUTS, LEAST_METHODS = 4, 3  # backbones that get a link, and the methods that one needs
FAMILIES = {
    "encoder": "Pretrained encoders",
    "peft": "Parameter-efficient fine-tuning",
    "compressed": "Compressed models",
    "llm": "Prompted language models",
    "baseline": "Weak baselines",
    PAPER_BASELINES: "2018 baselines, from the GLUE paper",
}
SIZES = {
    "parameters<=50M": "Up to 50M parameters",
    "parameters<=200M": "Up to 200M parameters",
    "parameters<=500M": "Up to 500M parameters",
    "parameters>=500M": "500M parameters or more",
}
_OF_ONE_CHOICE = ("rows", "open", "more", "only", "models", "paper_rows", "rules", "cited")


def shortcuts(view: LeaderboardView, entries: Sequence[Entry]) -> dict[str, Link]:
    """Link to the backbones on which the most methods were tried."""
    return {
        backbone: view.link_to(_OF_ONE_CHOICE, where=(f"backbone={backbone}",))
        for backbone in filters.with_most_methods(entries, LEAST_METHODS)[:SHORTCUTS]
    }


def chips(view: LeaderboardView) -> dict[str, Link]:
    """Name each filter that is in force, with a link that takes it back."""
    links = {}
    for text in view.where:
        rest = tuple(other for other in view.where if other != text)
        links[_in_words(text)] = view.link_to(_cleared(view.where, rest), where=rest)
    return links


def draw(view: LeaderboardView, entries: Sequence[Entry], columns: Sequence[str]) -> None:
    """Offer a menu for each thing that is known of some models, and one of the metadata to show."""
    years = sorted(filters.counts(entries, "year"), reverse=True)
    menus = {
        "Backbone": _counted(entries, "backbone"),
        "Method": _counted(entries, "method"),
        "Family": _counted(entries, "family"),
        "Size": SIZES if filters.counts(entries, "parameters") else {},
        "Year": {f"year>={year}": f"{year} or later" for year in years[1:-1]}
        | {f"year={year}": year for year in years},
    }
    for label, options in menus.items():
        if options:
            _menu(view, label, options)
    if columns:
        controls.several(view, "columns", "Metadata to show", columns, placeholder="None")


def _counted(entries: Sequence[Entry], key: str) -> dict[str, str]:
    words = FAMILIES if key == "family" else {}
    counts = filters.counts(entries, key).items()
    return {f"{key}={value}": f"{words.get(value, value)} ({count})" for value, count in counts}


def _menu(view: LeaderboardView, label: str, options: Mapping[str, str]) -> None:
    def changed(text: str) -> None:
        where = address.current(LeaderboardView).where
        new = (*(other for other in where if other not in options), *filter(None, [text]))
        address.change(_cleared(where, new), where=new)

    chosen = next((text for text in view.where if text in options), "")
    labels = {"": "Any", **options}
    controls.select_box(f"where-{label}", label, list(labels), chosen, changed, labels)


def _cleared(before: Sequence[str], after: Sequence[str]) -> tuple[str, ...]:
    """List the fields that a change of filters resets. The paper's baselines have other metrics."""
    baselines = f"family={PAPER_BASELINES}"
    switches = (baselines in before) != (baselines in after)
    return (*_OF_ONE_CHOICE, "preset") if switches else _OF_ONE_CHOICE


def _in_words(text: str) -> str:
    key, _, value = text.partition("=")
    if key == "family":
        return FAMILIES.get(value, value)
    if key == "year>":
        return f"{value} or later"
    return value if key in ("backbone", "method", "year") else SIZES.get(text, text)

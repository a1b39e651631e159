"""Groups of categories that open into their parts, on Diagnostics and Compare."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.render.html import Link
from pages.compare.view import CompareView
from pages.diagnostics.view import DiagnosticsView
from pages.shared import controls

MOST_AT_ONCE = 50  # categories; a larger set opens on its groups
_EVERY, _GROUPS = "All categories", "Coarse only"


@dataclass(frozen=True)
class Groups:
    view: CompareView | DiagnosticsView
    parents: Mapping[str, str]  # of the categories that are parts

    def shows(self, category: str) -> bool:
        return category not in self.parents or self.is_open(self.parents[category])

    def is_open(self, group: str) -> bool:
        return self.view.detail == _EVERY or group in self.view.open

    def toggle(self, group: str) -> Link | None:
        """A link that opens or closes a group. One with a single part has nothing more to show."""
        parts, view = Counter(self.parents.values()), self.view
        if parts[group] < 2:
            return None
        opened = tuple(name for name in parts if self.is_open(name) != (name == group))
        return view.link_to(detail=_GROUPS, open=opened)


def choose(
    view: CompareView | DiagnosticsView, chosen: CategorySet, places: Mapping[str, tuple[str, str]]
) -> Groups:
    """`places` has each category's level and heading. A set with parts gets a switch."""
    groups = {chosen.short(name): name for name, (level, _) in places.items() if level == "coarse"}
    parents = {
        name: groups[heading]
        for name, (level, heading) in places.items()
        if level == "fine" and heading in groups
    }
    if parents:
        usual = _GROUPS if len(places) > MOST_AT_ONCE else _EVERY
        levels = dict.fromkeys((_EVERY, _GROUPS))
        labels = {_GROUPS: "Main categories"}
        controls.switch(view, "detail", "Level", levels, usual, labels=labels, clears=["open"])
    return Groups(view, parents)

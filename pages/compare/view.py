"""All that the Compare page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import AverageView, ListView, Names


@dataclass(kw_only=True)
class CompareView(ListView, AverageView):
    PATH = "compare"

    a: str = ""
    b: str = ""
    view: str = ""
    set: str = ""
    detail: str = ""
    open: Names = ()  # groups of categories whose parts are shown
    task: str = ""
    format: str = ""
    margin: str = ""

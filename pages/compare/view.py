"""All that the Compare page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import AverageView, FoldView, ListView


@dataclass(kw_only=True)
class CompareView(ListView, FoldView, AverageView):
    """The Compare page."""

    PATH = "compare"

    a: str = ""
    b: str = ""
    view: str = ""
    set: str = ""
    task: str = ""
    format: str = ""
    margin: str = ""

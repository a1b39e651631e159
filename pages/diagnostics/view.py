"""All that the Diagnostics page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import FoldView, ListView, Names


@dataclass(kw_only=True)
class DiagnosticsView(ListView, FoldView):
    """The Diagnostics page."""

    PATH = "diagnostics"

    set: str = ""
    view: str = ""
    model: str = ""
    beside: Names = ()  # models whose answers are shown, and not filtered by
    show: str = ""
    gap_to: str = ""
    task: str = ""  # for which categories are being added
    models: Names | None = None

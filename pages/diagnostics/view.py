"""All that the Diagnostics page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import FoldView, ListView, Names

PAPER = "The paper's table"  # the set of the published baselines


@dataclass(kw_only=True)
class DiagnosticsView(ListView, FoldView):
    """The Diagnostics page."""

    PATH = "diagnostics"

    set: str = ""
    view: str = ""
    model: str = ""
    show: str = ""
    gap_to: str = ""
    task: str = ""  # for which categories are being added
    sort: str = ""  # the model by which the heatmap is sorted
    order: str = ""
    keep_models: bool = False  # on the way to another set, since they were ticked on the board
    models: Names | None = None

    def __post_init__(self) -> None:
        if self.models is None:
            self.keep_models = False

    def fields_of_one_set(self) -> Names:
        """List the fields that do not go along to another set."""
        fields = ("beside", "show", "gap_to", "view", "outcome", "detail", "open", "task")
        return (*fields, "sort", "order", *(() if self.keep_models else ("models",)))

"""All that the Model page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import FoldView


@dataclass(kw_only=True)
class ModelView(FoldView):
    """The Model page."""

    PATH = "model"

    board: str = ""
    model: str = ""
    view: str = ""
    task: str = ""
    preset: str = ""  # whose metrics choose a method's settings
    groups: str = ""
    keyword: str = ""
    page: int = 1

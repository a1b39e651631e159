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
    set: str = ""
    preset: str = ""  # whose metrics choose a method's settings
    groups: str = ""
    keyword: str = ""
    shortest: int = 0
    longest: int = 0
    page: int = 1

"""All that the Model page shows, as its address names it."""

from dataclasses import dataclass
from typing import ClassVar

from pages.shared.views import FoldView, Names


@dataclass(kw_only=True)
class ModelView(FoldView):
    """The Model page."""

    PATH = "model"
    OF_ONE_THRESHOLD: ClassVar[Names] = ("label", "threshold", "precision", "flips")

    board: str = ""
    model: str = ""
    view: str = ""
    task: str = ""
    preset: str = ""  # whose metrics choose a method's settings
    groups: str = ""
    keyword: str = ""
    label: str = ""  # the positive one
    threshold: str = ""  # without this or a precision, the best one
    precision: str = ""
    flips: str = ""
    page: int = 1

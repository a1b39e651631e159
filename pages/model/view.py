"""All that the Model page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import View


@dataclass(kw_only=True)
class ModelView(View):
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

"""All that the Submit page shows, as its address names it."""

from dataclasses import dataclass

from pages.shared.views import View


@dataclass(kw_only=True)
class SubmitView(View):
    """The Submit page."""

    PATH = "submit"

    view: str = ""
    template: str = ""
    run: str = ""
    group: str = ""
    table: str = ""
    page: int = 1

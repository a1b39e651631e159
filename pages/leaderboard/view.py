"""All that the Leaderboard page shows, as its address names it."""

from dataclasses import dataclass, field

from pages.shared.views import AverageView, Names

SHARED_EXAMPLES = "Shared"
EVERY_SETTING = "none"  # of `select`: each setting of a method is a row


@dataclass(kw_only=True)
class LeaderboardView(AverageView):
    """The Leaderboard page."""

    PATH = ""

    examples: str = ""  # `Shared`: only those that the runs all answer
    models: Names = ()  # the runs that share them, if not all
    where: Names = ()  # conditions, as `board --where` takes them
    rank_by: str = ""
    view: str = ""
    search: str = ""
    own: bool = False  # without the published rows
    more: bool = False  # with the unranked rows and the weak baselines
    open: Names = ()  # the rows whose other reports are unfolded
    columns: Names = ()
    sort: str = ""
    order: str = ""
    page: int = 1
    rows: Names = ()  # the ticked ones
    axis: str = ""
    only: str = ""  # which rows are exported
    groups: str = ""
    format: str = ""
    select: str = ""
    # The Check tab.
    backbone: str = ""
    score: dict[str, str] = field(default_factory=dict)  # by unit, as typed
    against: str = ""
    # The table for a paper.
    paper_rows: Names = ()  # in this order, instead of the table's
    paper_columns: Names | None = None
    heading: dict[str, str] = field(default_factory=dict)  # of those columns, by their keys
    rules: Names = ()
    cited: Names = ()
    spread: str = ""
    no_held_out: bool = False
    caption: str = ""
    label: str = ""

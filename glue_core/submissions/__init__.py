"""The whole way in: read files, get the labels that they need, score them and keep them."""

from glue_core.submissions.saving import Target, add_to, check_target, deliver, keep, repeats
from glue_core.submissions.scoring import check_scored, read, read_splits, scorecard

__all__ = [
    "Target",
    "add_to",
    "check_scored",
    "check_target",
    "deliver",
    "keep",
    "read",
    "read_splits",
    "repeats",
    "scorecard",
]

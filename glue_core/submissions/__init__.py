"""The whole way in: read results, get the labels that they need, and save them."""

from glue_core.submissions.reading import (
    Results,
    annotated,
    check_scored,
    read,
    read_each_prompt,
    read_results,
    read_splits,
)
from glue_core.submissions.saving import Saved, check_destination, save

__all__ = [
    "Results",
    "Saved",
    "annotated",
    "check_destination",
    "check_scored",
    "read",
    "read_each_prompt",
    "read_results",
    "read_splits",
    "save",
]

"""Users' files in, checked predictions out."""

from glue_core.intake.assemble import read, read_each_prompt, read_splits
from glue_core.intake.records import Hints, InMemory, Reading, Submission, Upload
from glue_core.intake.uploads import gather
from glue_core.tables.limits import MAX_UPLOAD_BYTES

__all__ = [
    "MAX_UPLOAD_BYTES",
    "Hints",
    "InMemory",
    "Reading",
    "Submission",
    "Upload",
    "gather",
    "read",
    "read_each_prompt",
    "read_splits",
]

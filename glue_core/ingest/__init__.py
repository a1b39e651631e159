"""Users' files in, checked predictions out."""

from glue_core.formats.limits import MAX_UPLOAD_BYTES
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.reading import read_runs
from glue_core.ingest.records import InMemory, Question, Reading, Submission, Upload
from glue_core.ingest.uploads import gather

__all__ = [
    "MAX_UPLOAD_BYTES",
    "InMemory",
    "Question",
    "ReadOptions",
    "Reading",
    "Submission",
    "Upload",
    "gather",
    "read_runs",
]

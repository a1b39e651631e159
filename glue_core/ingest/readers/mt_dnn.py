"""Read MT-DNN's `<dataset>_<split>_scores_<epoch>.json`."""

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.table import cells_of, no_rows, tabulate
from glue_core.ingest.parts import ANSWER, ID, MT_DNN, Records
from glue_core.ingest.readers.file import OpenFile

_KEYS = ("uids", "predictions", "scores")


def read(file: OpenFile, benchmark: Benchmark) -> list[Records] | None:
    """Read the classes and their flat list of scores. For regression, the score is the answer."""
    name, document = file.name, file.document
    if not all(isinstance(document.get(key), list) for key in _KEYS):
        return None
    ids, classes, scores = (document[key] for key in _KEYS)
    if not ids:
        raise no_rows(name)
    width, rest = divmod(len(scores), len(ids))
    if len(classes) != len(ids) or rest:
        raise InputError(
            f"{name} has {len(ids):,} uids, {len(classes):,} predictions and {len(scores):,} "
            "scores. These counts do not match. Give the file exactly as MT-DNN wrote it.",
            code="damaged_file",
        )
    limits.check_shape(name, len(ids), width)
    columns = {ID: cells_of(ids), ANSWER: cells_of(scores if width == 1 else classes)}
    if width > 1:
        columns |= {f"logit {n}": cells_of(scores[n::width]) for n in range(width)}
    return [Records(tabulate(name, f"{MT_DNN}'s JSON", columns, "item"), MT_DNN)]

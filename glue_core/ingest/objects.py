"""Read results that are in memory: a list, an array, a Series, a frame or Trainer's output."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import arrays, limits
from glue_core.formats.json_text import is_too_deep
from glue_core.formats.table import Table, cells_of, tabulate
from glue_core.ingest import readers, score_tables
from glue_core.ingest.parts import ANSWER, Records
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.true_labels import SIDE_FILE

NO_NAME = "The table"  # for an object that is not given as one task's answers


def read(name: str, value: Any, benchmark: Benchmark) -> Sequence[readers.Part]:
    """Read one task's results. With `NO_NAME`, the object may be a table of any kind."""
    if name == NO_NAME and (tables := score_tables.read_object(name, value, benchmark)):
        return tables
    if isinstance(value, pd.Series):
        value = value.to_frame(ANSWER)
    if isinstance(value, pd.DataFrame):
        return [Records(_frame(name, value))]
    if hasattr(value, "predictions"):
        return _trainers_output(name, value, benchmark)
    value = _as_array(value)
    if isinstance(value, np.ndarray):
        return [Records(arrays.table_of(name, "array", value))]
    if isinstance(value, Mapping):
        document: Any = {str(key): _as_list(item) for key, item in value.items()}
    elif isinstance(value, Iterable) and not isinstance(value, str | bytes | set):
        document = [_as_list(item) for item in value]
    else:
        raise InputError(
            f"{name}: a {type(value).__name__} cannot be read as predictions. Give a list, an "
            "array, a Series or the output of Trainer.predict.",
            code="not_results",
        )
    if is_too_deep(document):
        raise limits.too_deep(name)
    return readers.read(OpenFile(name, b"", value=document), benchmark, any_name=True)


def _trainers_output(name: str, output: Any, benchmark: Benchmark) -> Sequence[readers.Part]:
    """It has the logits, or a tuple that opens with them, and perhaps the true labels."""
    logits, labels = output.predictions, _as_array(getattr(output, "label_ids", None))
    parts = read(name, logits[0] if isinstance(logits, tuple) else logits, benchmark)
    if isinstance(parts[0], Records):
        table = parts[0].table
        if np.shape(labels) in ((len(table),), (len(table), 1)):
            cells = cells_of(np.ravel(labels).tolist())
            return [Records(table.beside(f"{SIDE_FILE}label_ids", cells))]
    return parts


def _as_array(value: Any) -> Any:
    if hasattr(value, "detach"):  # a tensor, on any device, perhaps of a type that NumPy lacks
        return np.array(value.detach().tolist())
    return np.asarray(value) if hasattr(value, "__array__") else value


def _as_list(value: Any) -> Any:
    value = _as_array(value)
    if isinstance(value, np.ndarray):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _frame(name: str, frame: pd.DataFrame) -> Table:
    """Whole numbers in the index are ids, so a filtered or shuffled frame keeps its rows."""
    limits.check_shape(name, *frame.shape)
    columns = {str(heading): cells_of(values.tolist()) for heading, values in frame.items()}
    if frame.index.dtype.kind in "iu" and not frame.index.equals(pd.RangeIndex(len(frame))):
        columns = {"": cells_of(frame.index.tolist()), **columns}
    return tabulate(name, "pandas", columns)

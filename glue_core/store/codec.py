"""Predictions and draws as bytes. Nothing here is pickled."""

import io
import json
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from glue_core.formats import parquet
from glue_core.predictions import Floats, Predictions

_SCHEMA = pa.schema(
    [
        ("task", pa.string()),
        ("row", pa.int32()),
        ("class", pa.int16()),
        ("number", pa.float64()),
        ("text", pa.string()),
        ("probabilities", pa.list_(pa.uint16())),  # in ten-thousandths
        ("raw", pa.string()),
        ("start", pa.int32()),  # of the words in `raw` that gave the answer
        ("end", pa.int32()),
    ]
)
_COLUMN = {"i": "class", "u": "class", "b": "class", "f": "number"}
_PER_ONE = 10_000
_UNDEFINED = np.iinfo(np.int16).min


def encode_predictions(predictions: Mapping[str, Predictions]) -> bytes:
    """One Parquet table, with a row group a task."""
    index = {
        key: {
            "column": _COLUMN.get(p.values.dtype.kind, "text"),
            "partial": p.partial,
            "raw": p.raw is not None,
            "marks": p.marks is not None,
        }
        for key, p in predictions.items()
    }
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink,
        _SCHEMA.with_metadata({"tasks": json.dumps(index)}),
        compression="zstd",
        compression_level=9,
        use_dictionary=["task", "class", "number", "text"],
        column_encoding={
            "row": "DELTA_BINARY_PACKED",
            "probabilities.list.element": "BYTE_STREAM_SPLIT",
        },
        write_page_checksum=True,
    ) as writer:
        for key, answers in predictions.items():
            n = len(answers.values)
            columns: dict[str, Any] = {field.name: pa.nulls(n, field.type) for field in _SCHEMA}
            columns["task"] = pa.repeat(key, n)
            columns["row"] = np.arange(n) if answers.rows is None else answers.rows
            columns[str(index[key]["column"])] = answers.values
            if answers.raw is not None:
                columns["raw"] = answers.raw
            if answers.marks is not None:
                columns["start"], columns["end"] = answers.marks.T
            if answers.probabilities is not None:
                scaled = np.rint(answers.probabilities.astype(float) * _PER_ONE).astype(np.uint16)
                offsets = np.arange(n + 1, dtype=np.int32) * scaled.shape[1]
                columns["probabilities"] = pa.ListArray.from_arrays(offsets, scaled.ravel())
            writer.write_table(pa.table(columns).cast(_SCHEMA), row_group_size=n)
    return bytes(sink.getvalue().to_pybytes())


def decode_predictions(content: bytes) -> dict[str, Predictions]:
    """Read each task's predictions from a run's Parquet file."""
    file = parquet.open_file(content)
    predictions = {}
    for group, (key, kept) in enumerate(json.loads(file.schema_arrow.metadata[b"tasks"]).items()):
        table = parquet.read_table(file, [group])
        probabilities = table["probabilities"].combine_chunks().flatten().to_numpy()
        predictions[key] = Predictions(
            values=table[kept["column"]].to_numpy(),
            probabilities=probabilities.reshape(len(table), -1) / _PER_ONE
            if len(probabilities)
            else None,
            rows=table["row"].to_numpy() if kept["partial"] else None,
            raw=table["raw"].to_numpy() if kept.get("raw") else None,
            marks=np.stack([table["start"], table["end"]], 1) if kept.get("marks") else None,
        )
    return predictions


def encode_draws(draws: Mapping[str, Floats]) -> bytes:
    """An .npz: every metric's draws in one matrix, and the categories' in tenths of a point."""
    metrics = {name: values for name, values in draws.items() if values.ndim == 1}
    arrays: dict[str, Any] = {
        "names": np.array(list(metrics), dtype=str),
        "metrics": np.array(list(metrics.values()), dtype=np.float32),
    }
    for name in draws.keys() - metrics.keys():
        arrays[name] = np.nan_to_num(np.rint(draws[name] * 10), nan=_UNDEFINED).astype(np.int16)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, array in sorted(arrays.items()):
            member = zipfile.ZipInfo(f"{name}.npy")
            # Every board reads the metrics, so they are left uncompressed.
            member.compress_type = zipfile.ZIP_DEFLATED if "/" in name else zipfile.ZIP_STORED
            with archive.open(member, "w") as file:
                np.save(file, array, allow_pickle=False)
    return buffer.getvalue()


def read_metric_draws(path: Path) -> dict[str, Floats]:
    """Read a run's scores on the shared draws."""
    with np.load(path, allow_pickle=False) as archive:
        return dict(zip(archive["names"].tolist(), archive["metrics"], strict=True))


def read_category_draws(path: Path, task: str) -> Floats | None:
    """Read a task's category scores on the shared draws, if it has any."""
    with np.load(path, allow_pickle=False) as archive:
        tenths = archive.get(f"{task}/categories")
    if tenths is None:
        return None
    return np.where(tenths == _UNDEFINED, np.nan, tenths / 10).astype(np.float32)


def read_draws(path: Path) -> dict[str, Floats]:
    """Those of the metrics and of all the categories."""
    with zipfile.ZipFile(path) as archive:
        tasks = [name.partition("/")[0] for name in archive.namelist() if "/" in name]
    by_task = {f"{task}/categories": read_category_draws(path, task) for task in tasks}
    return read_metric_draws(path) | {k: rows for k, rows in by_task.items() if rows is not None}

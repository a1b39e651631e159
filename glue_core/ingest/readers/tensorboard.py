"""Read the evaluations in TensorBoard's event files, from Trainer, Lightning or a script."""

import json
import math
import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from glue_core.benchmark import Benchmark
from glue_core.errors import first_line
from glue_core.formats import limits
from glue_core.formats.table import NotResultsError, quoted
from glue_core.ingest.history import Evaluation, Log, Source
from glue_core.ingest.parts import Scores
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.readers.score_keys import parse_key
from glue_core.ingest.readers.trainer_state import scores_of_log
from glue_core.notices import notice
from glue_core.text import first_few

Entry = dict[str, float]  # like an item of Trainer's `log_history`

# A record is its length, a checksum of that, an event, and a checksum of the event.
_HEADER, _CHECKSUM = struct.Struct("<QI"), struct.Struct("<I")
_TRAINER_KEYS = {"train/epoch": "epoch", "train/train_runtime": "train_runtime"}


class _Scalar(NamedTuple):
    step: int
    key: str
    value: float


@dataclass
class _Events:
    scalars: list[_Scalar] = field(default_factory=list)  # those that bear on an evaluation
    keys: dict[str, str | None] = field(default_factory=dict)  # by tag, for every scalar
    arguments: str = ""  # Trainer's, as JSON. It logs them when a training begins
    is_whole: bool = True


def read(file: OpenFile, benchmark: Benchmark) -> list[Scores]:
    """Read a log for each set of examples that was evaluated."""
    try:
        events = _read_events(file, benchmark)
    except ImportError as error:
        raise NotResultsError(
            f"{file.name} is one of TensorBoard's event files, and its library cannot be loaded: "
            f"{first_line(error)}. Run `pip install tensorboard`.",
            code="extra_missing",
        ) from error
    if not events.keys and events.is_whole:
        return []  # such as the file of hyperparameters beside a log
    by_trainer = any(tag.startswith("eval/") and tag.endswith("runtime") for tag in events.keys)
    entries = _entries(events.scalars, by_trainer=by_trainer)
    log = Log(Source.EVENTS, ())
    if by_trainer and not (events.arguments or "train/loss" in events.keys):
        log = Log(Source.LATER_EVENTS, ())  # Trainer opens a new file after the training
    elif by_trainer:  # a script may count each tag's steps in its own way
        end = Evaluation({}, entries[-1].get("epoch"), int(entries[-1]["step"]))
        log = replace(log, best_step=_best_step(events.arguments, entries), end=end)
    scores = scores_of_log(file.name, "TensorBoard log", entries, benchmark, log)
    if not scores:
        tags = f"Its scalars are {first_few(map(quoted, events.keys))}. " if events.keys else ""
        raise NotResultsError(
            f"{file.name} has no evaluation on dev with a {benchmark.name} metric. {tags}Log one "
            "under a tag that names both, such as val/accuracy.",
            code="no_evaluation",
        )
    if events.is_whole and (not events.arguments or "train/train_runtime" in events.keys):
        return scores
    unfinished = notice(
        f"{file.name} stops before the end of the training, which crashed or is still running. Its "
        "last evaluation is not that of the final model.",
        code="run_unfinished",
    )
    return [replace(part, notices=(unfinished,)) for part in scores]


def _read_events(file: OpenFile, benchmark: Benchmark) -> _Events:
    """Up to the first record that is cut off or damaged, as TensorBoard does."""
    # The library's own loader takes only paths, and sums every image's bytes in Python.
    from google.protobuf.message import DecodeError
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.tensorflow_stub.pywrap_tensorflow import masked_crc32c

    events, count = _Events(), 0
    try:
        for record, checksum in _records(file.data):
            event, scalars = Event.FromString(record), []
            count += len(event.summary.value) or 1
            limits.check_shape(file.name, rows=count)
            for value in event.summary.value:
                if value.tag == "args/text_summary" and value.tensor.string_val:
                    events.arguments = value.tensor.string_val[0].decode(errors="replace")
                elif (number := _number(value)) is not None:
                    if value.tag not in events.keys:
                        events.keys[value.tag] = _key(value.tag, benchmark)
                    if key := events.keys[value.tag]:
                        scalars.append(_Scalar(event.step, key, number))
            if scalars and masked_crc32c(record) != checksum:
                raise DecodeError
            events.scalars += scalars
    except (DecodeError, struct.error):
        events.is_whole = False
    return events


def _records(data: bytes) -> Iterator[tuple[bytes, int]]:
    """Each event and its checksum. `struct` raises an error where the file breaks off."""
    start = 0
    while start < len(data):
        length, _ = _HEADER.unpack_from(data, start)
        start += _HEADER.size
        end = min(start + length, len(data))
        (checksum,) = _CHECKSUM.unpack_from(data, end)
        if not length:  # a crash may leave zeros
            raise struct.error
        yield data[start:end], checksum
        start = end + _CHECKSUM.size


def _number(value: Any) -> float | None:
    """A scalar in the old form or as a tensor, in the fewest digits that give its float32."""
    tensor = value.tensor
    if value.WhichOneof("value") == "simple_value":
        number = value.simple_value
    elif tensor.tensor_shape.dim:
        return None
    elif tensor.double_val:
        return float(tensor.double_val[0])
    elif tensor.float_val:
        number = tensor.float_val[0]
    elif value.metadata.plugin_data.plugin_name == "scalars" and len(tensor.tensor_content) == 4:
        (number,) = struct.unpack("<f", tensor.tensor_content)
    else:
        return None
    return float(str(np.float32(number)))


def _key(tag: str, benchmark: Benchmark) -> str | None:
    """A tag as Trainer's `log_history` would have it. None if it says nothing of an evaluation."""
    if tag in (*_TRAINER_KEYS, "epoch"):
        return _TRAINER_KEYS.get(tag, tag)
    tag = tag.removesuffix("_epoch")  # Lightning's mean over an epoch's batches
    joined = tag.replace("/", "_")  # also for `Accuracy/val`
    if tag.startswith("eval/") and tag.count("/") == 1:
        return joined
    return next((key for key in (tag, joined) if parse_key(key, benchmark)), None)


def _entries(scalars: Sequence[_Scalar], *, by_trainer: bool) -> list[Entry]:
    """Gather the scalars that were logged together. Trainer ends each such call with the epoch."""
    by_step: dict[int, list[Entry]] = defaultdict(list)
    for step, key, value in scalars:
        entries = by_step[step]
        if not entries or key in entries[-1] or (by_trainer and "epoch" in entries[-1]):
            entries.append({"step": step})
        entries[-1][key] = value
    return [entry for step in sorted(by_step) for entry in by_step[step]]


def _best_step(arguments: str, entries: Sequence[Entry]) -> int | None:
    """The step of the checkpoint that `load_best_model_at_end` went back to."""
    try:
        options = json.loads(arguments)
        if not options["load_best_model_at_end"]:
            return None
        key = "eval_" + options["metric_for_best_model"].removeprefix("eval_")
        choose = max if options["greater_is_better"] else min
        evaluations = [entry for entry in entries if not math.isnan(entry.get(key, math.nan))]
        return int(choose(evaluations, key=lambda entry: entry[key])["step"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None

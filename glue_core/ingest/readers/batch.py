"""Read the output and error files of OpenAI's Batch API, and of the services that copy it."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.benchmark.registry import SHIPPED
from glue_core.errors import InputError
from glue_core.formats.json_text import check_objects
from glue_core.formats.numbers import number
from glue_core.formats.table import NotResultsError, cells_of, tabulate
from glue_core.ingest.parts import BATCH, CUT_OFF, FAILED, REPLY, TOKEN_LIMIT, Records
from glue_core.ingest.readers.file import OpenFile
from glue_core.notices import fix

# As `data export` writes it: the task, the split unless there is only one, and the example's row.
_OWN_ID = re.compile(r"(?P<task>.+?)(?:-(?P<split>dev|test))?-(?P<row>[0-9]{1,9})")


def read(file: OpenFile, benchmark: Benchmark) -> list[Records] | None:
    """Read the replies for each task that the ids name. The lines are in no particular order."""
    name, items = file.name, file.rows_with("custom_id")
    if items is None:
        return None
    if "body" in items.values[0]:
        raise NotResultsError(
            f"{name} has the requests of a batch, not its answers. Give the batch's output file."
        )
    if not (isinstance(items.values[0].get("response"), dict) or "error" in items.values[0]):
        return None
    check_objects(name, items.values, items.unit, items.lines)
    by_task: dict[tuple[str | None, str | None], list[tuple[int, Any, Any]]] = {}
    for line, record in zip(items.lines, items.values, strict=True):
        id_ = _OWN_ID.fullmatch(str(record.get("custom_id")))
        if id_ and id_["task"] in benchmark.tasks:
            by_task.setdefault((id_["task"], id_["split"]), []).append((line, id_["row"], record))
            continue
        if id_ and not by_task:
            _refuse_foreign(name, id_["task"])
        by_task.setdefault((None, None), []).append((line, record.get("custom_id"), record))
    parts = []
    for (task, split), rows in by_task.items():
        lines, ids, records = zip(*rows, strict=True)
        replies = (_reply(f"{name}, {items.unit} {line}", record) for line, _, record in rows)
        models = (_within(record, "response", "body", "model") for record in records)
        model = next((model for model in models if isinstance(model, str)), None)
        table = tabulate(
            name if len(by_task) == 1 else f"{name}/{'-'.join(filter(None, (task, split)))}",
            f"output of {BATCH}",
            {"index" if task else "custom_id": cells_of(ids), REPLY: cells_of(replies)},
            items.unit,
            lines=np.array(lines),
        )
        parts.append(
            Records(table, BATCH, task, split=split, about={"model": model} if model else {})
        )
    return parts


def _refuse_foreign(name: str, task: str) -> None:
    for other in (known for known in map(load_benchmark, SHIPPED) if task in known.tasks):
        raise InputError(
            f"{name} has answers for {other.tasks[task].name}, a {other.name} task.",
            fix("To use that benchmark,", benchmark=other.key),
            code="other_benchmark",
        )


def _reply(place: str, record: Mapping[str, Any]) -> str:
    """The model's text, or what stands in for it if the request failed."""
    body, status = _within(record, "response", "body"), _within(record, "response", "status_code")
    error = record.get("error") or _within(body, "error")
    if error or (status is not None and number(str(status)) != 200):
        return f"{FAILED} {_within(error, 'message') or error or f'Status {status}'}"
    if isinstance(choice := _within(body, "choices", 0), dict):  # Chat Completions, or Completions
        message, ending = choice.get("message"), choice.get("finish_reason")
        text = _text(
            _within(message, "content") or _within(message, "refusal") or choice.get("text")
        )
    elif isinstance(output := _within(body, "output"), list):  # Responses
        messages = (item for item in output if _within(item, "type") == "message")
        text = "\n".join(_text(message.get("content")) for message in messages)
        ending = _within(body, "incomplete_details", "reason")
    else:
        raise InputError(
            f"{place}: this has neither an answer nor an error. Give the batch's output file as "
            "you downloaded it.",
            code="damaged_file",
        )
    return f"{CUT_OFF} {text}" if ending in TOKEN_LIMIT else text


def _text(content: object) -> str:
    """A reply may be a list of parts, of which the model's thinking is no answer."""
    if not isinstance(content, list):
        return content if isinstance(content, str) else ""
    parts = (part for part in content if _within(part, "type") not in ("thinking", "reasoning"))
    return "\n".join(str(_within(part, "text") or _within(part, "refusal") or "") for part in parts)


def _within(value: Any, *path: str | int) -> Any:
    """What is at a path in nested JSON, or None."""
    for step in path:
        if isinstance(step, str):
            value = value.get(step) if isinstance(value, dict) else None
        else:
            value = value[step] if isinstance(value, list) and step < len(value) else None
    return value

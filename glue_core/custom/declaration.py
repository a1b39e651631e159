"""The TOML file in which a user declares a benchmark, and what to say about each mistake in it."""

import difflib
import re
import tomllib
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, FiniteFloat, ValidationError

from glue_core.benchmark.registry import SHIPPED
from glue_core.errors import InputError
from glue_core.formats.decoding import tidy_text
from glue_core.ingest import gather
from glue_core.metrics import metrics_for
from glue_core.text import fold, squash

MAX_CLASSES = 1_500  # a scorecard holds the confusion matrix, which grows with the square
RESERVED = ("label", "index", "gold", "prediction")  # Glueboard's own columns beside the inputs

_KEY = re.compile(r"[a-z0-9][a-z0-9_-]{0,39}")
_KEY_FIX = "Use up to 40 lower-case letters a-z, digits, - and _"
_EXAMPLES = {
    "name": '"My benchmark"',
    "kind": '"classification" or "regression"',
    "inputs": '["sentence1", "sentence2"]',
    "label": '"label"',
    "labels": '["negative", "positive"]',
    "metrics": '["accuracy"]',
    "tags": '["phenomenon"]',
    "bounds": "[0, 5]",
    "extends": '"glue"',
    "hidden": "true",
    "diagnostic": "true",
    **{split: f'"{split}.csv"' for split in ("train", "dev", "test")},
}


def _names(value: Any) -> Any:
    """One name may stand for a list of one, and labels may be numbers or booleans."""
    if isinstance(value, list):
        return [str(item).lower() if isinstance(item, int) else item for item in value]
    return [value] if isinstance(value, str) else value


def _folded(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_folded, value))
    return fold(value) if isinstance(value, str) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_names)]
Kind = Annotated[Literal["classification", "regression"], BeforeValidator(_folded)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class OwnTask(_Table):
    name: str = ""
    description: str = ""
    example: str = ""
    credit: str = ""
    terms: str = ""
    kind: Kind = "classification"
    inputs: Names
    label: str = "label"
    labels: Names = ()
    bounds: tuple[FiniteFloat, FiniteFloat] | None = None
    metrics: Annotated[Names, BeforeValidator(_folded)] = ()
    tags: Names = ()
    train: str | None = None
    dev: str | None = None
    test: str | None = None
    encoding: str | None = None
    hidden: bool = False
    diagnostic: bool = False
    trains_on: str | None = None

    @property
    def files(self) -> dict[str, str]:
        """Give the path of each split that has a file."""
        named = {"train": self.train, "dev": self.dev, "test": self.test}
        return {split: path for split, path in named.items() if path}


class Declaration(_Table):
    name: str = ""
    extends: str = ""  # the benchmark to which its tasks are attached, as challenge sets
    key: str = ""
    description: str = ""
    citation: str = ""
    tasks: dict[str, OwnTask]


def read_declaration(path: Path) -> Declaration:
    """Raises one error with every mistake. Without a `key`, the file's name gives one."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the benchmark's TOML file.")
    text, _ = tidy_text(path.name, gather([path])[0].data)
    # A word processor or a web page leaves spaces around `=` that TOML does not take for spaces.
    text = re.sub(r"(?m)^([\w-]+)[ \xa0]*=[ \xa0]*", r"\1 = ", unicodedata.normalize("NFC", text))
    try:
        declared = Declaration.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not valid TOML: {error}. Put text in straight double quotes, and "
            "write paths with / between folders."
        ) from error
    except ValidationError as error:
        raise mistakes(path, list(dict.fromkeys(map(_explained, error.errors())))) from error
    key = declared.key.casefold() or re.sub(r"[\s.]+", "-", path.stem.casefold())
    declared = declared.model_copy(update={"key": key})
    if faults := list(_faults(declared)):
        raise mistakes(path, faults)
    if not declared.extends:
        return declared
    tasks = {
        key: task.model_copy(
            update={"diagnostic": True, "dev": None, "test": task.test or task.dev}
        )
        for key, task in declared.tasks.items()
    }
    return declared.model_copy(update={"tasks": tasks})


def mistakes(path: Path, faults: list[str]) -> InputError:
    """Make one error of all the faults in a declaration."""
    return InputError(
        "\n".join([*(f"{path.name}: {fault}" for fault in faults), "Nothing was added."])
    )


def _explained(error: Mapping[str, Any]) -> str:
    parts = [part for part in error["loc"] if isinstance(part, str)]
    place, key = ".".join(parts), parts[-1]
    if parts[0] == "tasks" and len(parts) < 3:
        state = "is missing" if error["type"] == "missing" else "is not written as a table of tasks"
        return f"{place} {state}. Give each task a table of its own, headed [tasks.NAME]."
    if error["type"] == "extra_forbidden":
        known = list((OwnTask if len(parts) > 1 else Declaration).model_fields)
        near = difflib.get_close_matches(key.casefold(), known, n=1)
        fix = f"Did you mean '{near[0]}'?" if near else f"The keys are: {', '.join(known)}."
        return f"{place} is not a known key. {fix}"
    example = f"{key} = " + _EXAMPLES.get(key, '"..."')
    if error["type"] == "missing" and error["loc"][-1] == key:
        return f"{place} is missing. Add a line such as {example}."
    return f"{place} cannot be {str(error['input'])[:60]!r}. Write it like {example}."


def _faults(declared: Declaration) -> Iterator[str]:
    if not (declared.name or declared.extends):
        yield f"name is missing. Add a line such as name = {_EXAMPLES['name']}."
    if declared.key in SHIPPED and not declared.extends:
        yield (
            f"key '{declared.key}' is already used by a built-in benchmark. Set another: key = "
            '"...".'
        )
    elif not _KEY.fullmatch(declared.key):
        yield (
            f"key {declared.key!r} cannot be used as a folder name. {_KEY_FIX}, as in key = "
            '"my-course".'
        )
    if declared.extends and not declared.tasks:
        yield "tasks is empty. Give each challenge set a table of its own, headed [tasks.NAME]."
    elif not declared.extends and all(task.diagnostic for task in declared.tasks.values()):
        yield "tasks has no task that counts toward the score. Add one, headed [tasks.NAME]."
    owners: dict[str, str] = {}
    for key, task in declared.tasks.items():
        if not _KEY.fullmatch(key):
            yield f'tasks.{key} is not a usable key. {_KEY_FIX}, and put the title in name = "...".'
        for word in filter(None, map(squash, (key, task.name))):
            if owners.setdefault(word, key) != key:
                yield (
                    f"tasks.{key} has almost the same name as tasks.{owners[word]}. Rename one of "
                    "them."
                )
        faults = (*_of_answers(task), *_of_columns(task), *_of_files(task, declared))
        yield from (f"tasks.{key}.{fault}" for fault in faults)


def _of_answers(task: OwnTask) -> Iterator[str]:
    if task.kind == "regression":
        if task.labels:
            yield "labels is for classification. Remove it, or remove kind."
        if task.bounds and task.bounds[0] >= task.bounds[1]:
            yield "bounds is not a range. Give the lowest score and then the highest: [0, 5]."
        if not task.bounds and task.hidden and not (task.train or task.dev):
            yield (
                "bounds is missing, and must not be worked out from hidden labels. Add bounds = "
                "[0, 5]."
            )
    else:
        if len(task.labels) < 2:
            yield (
                f"labels needs two or more names, as in labels = {_EXAMPLES['labels']}. The second "
                'is the positive class for F1. To predict numbers, add kind = "regression" instead.'
            )
        elif len(task.labels) > MAX_CLASSES:
            yield f"labels has {len(task.labels):,} classes, and the limit is {MAX_CLASSES:,}."
        elif len({fold(label) for label in task.labels} - {""}) < len(task.labels):
            yield "labels has an empty or repeated name. Give each class once."
        if task.bounds:
            yield 'bounds is for regression. Remove it, or add kind = "regression".'
    for metric in task.metrics:
        if metric not in metrics_for(task.kind):
            choices = ", ".join(metrics_for(task.kind))
            yield (
                f"metrics has '{metric}', which is not a {task.kind} metric. Choose from: "
                f"{choices}."
            )
    if len(set(task.metrics)) < len(task.metrics):
        yield "metrics has a repeated name. Give each once."


def _of_columns(task: OwnTask) -> Iterator[str]:
    if not 0 < len(task.inputs) <= 4:
        yield f"inputs needs one to four columns, as in inputs = {_EXAMPLES['inputs']}."
    seen = {fold(task.label)}
    for key, names in (("inputs", task.inputs), ("tags", task.tags)):
        for name in names:
            if fold(name) in seen:
                yield f"{key} has '{name}', which is already in use. Give each column one role."
            elif fold(name) in RESERVED:
                yield (
                    f"{key} has '{name}', a name that Glueboard reserves for its own columns. "
                    "Rename that column."
                )
            seen.add(fold(name))


def _of_files(task: OwnTask, declared: Declaration) -> Iterator[str]:
    if declared.extends:
        if list(task.files) not in (["dev"], ["test"]):
            yield 'test must be a challenge set\'s only file, as in test = "challenge.tsv".'
    elif task.diagnostic and list(task.files) != ["test"]:
        yield 'test must be a diagnostic task\'s only file, as in test = "diagnostic.csv".'
    elif not (task.dev or task.test):
        yield 'dev is missing, and so is test. Add one of them, as in dev = "dev.csv".'
    if task.hidden and (task.diagnostic or declared.extends or not task.test):
        yield "hidden is for the test file of a task that is not diagnostic. Remove it."
    if task.trains_on and not declared.extends:
        other = declared.tasks.get(task.trains_on)
        if (
            other is None
            or other.diagnostic
            or (other.kind, other.labels) != (task.kind, task.labels)
        ):
            yield "trains_on must be the key of a scored task with the same labels. Correct it."
    try:
        b"a".decode(task.encoding or "utf-8", errors="ignore")
    except (LookupError, ValueError):
        yield f'encoding \'{task.encoding}\' is not known. Use one such as "utf-8" or "gb18030".'

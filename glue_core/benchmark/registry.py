"""Find benchmark declarations: the shipped ones, and those that a user added."""

import json
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from glue_core import changes, files, paths
from glue_core.benchmark.additions import extended
from glue_core.benchmark.schema import Benchmark
from glue_core.errors import InputError, unknown
from glue_core.notices import fix

SHIPPED = ("glue", "superglue")
FORMAT_VERSION = 2


def benchmark_keys() -> list[str]:
    """List the shipped benchmarks, and then the user's own."""
    changes.settle()
    return [*SHIPPED, *sorted(path.stem for path in _folder().glob("*.json"))]


def load_benchmark(key: str = "glue") -> Benchmark:
    """With the challenge sets and tag sets that the user has added to it."""
    changes.settle()  # all reading starts here, and must not meet half of a change
    key = key.casefold()
    if key in SHIPPED:
        return extended(_shipped(key))
    if key not in benchmark_keys():
        raise unknown("benchmark", key, benchmark_keys())
    path = _folder() / f"{key}.json"
    return extended(_added(path, files.stamp(path)))


def benchmark_file(benchmark: Benchmark) -> dict[Path, bytes]:
    """The file that declares a user's own benchmark, by its path."""
    document = {"format_version": FORMAT_VERSION, "benchmark": benchmark.model_dump(mode="json")}
    content = json.dumps(document, indent=1, ensure_ascii=False).encode()
    return {_folder() / f"{benchmark.key}.json": content}


def _folder() -> Path:
    return paths.home() / "benchmarks"


@cache
def _shipped(key: str) -> Benchmark:
    raw = _with_included({"include": f"{key}.toml"})
    tasks = {
        name: {"key": name, "benchmark": key, **task}
        | {"tag_sets": {k: _with_included(v) for k, v in task.get("tag_sets", {}).items()}}
        for name, task in raw["tasks"].items()
    }
    return Benchmark.model_validate({"key": key, **raw, "tasks": tasks})


def _with_included(table: dict[str, Any]) -> dict[str, Any]:
    """A table of a shipped declaration, with the keys of the file that it includes."""
    if "include" not in table:
        return table
    own = {key: value for key, value in table.items() if key != "include"}
    return _with_included(_declaration(table["include"])) | own


@cache
def _declaration(name: str) -> dict[str, Any]:
    path = paths.resources() / "data" / "benchmarks" / name
    return tomllib.loads(path.read_text(encoding="utf-8"))


@lru_cache(maxsize=32)
def _added(path: Path, _stamp: files.Stamp | None) -> Benchmark:
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] == 1:
            return Benchmark.model_validate(_from_format_1(document["benchmark"]))
        if document["format_version"] <= FORMAT_VERSION:
            return Benchmark.model_validate(document["benchmark"])
    except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"The benchmark '{path.stem}' is damaged ({path.name}). Add it again from its TOML "
            "file. Its runs will not be lost.",
            fix("To do that,", command="benchmark add FILE --replace"),
        ) from error
    raise InputError(
        f"The benchmark '{path.stem}' was added by a newer version of Glueboard. Upgrade Glueboard "
        "to use it."
    )


def _from_format_1(raw: dict[str, Any]) -> dict[str, Any]:
    """In memory only. No benchmark of a user's own had families of tasks, or was shipped."""
    del raw["families"]
    for task in raw["tasks"].values():
        del task["family"], task["shipped"]
        if tags := task.pop("tags"):
            task["tag_sets"] = {"tags": {"columns": tags}}
    return raw

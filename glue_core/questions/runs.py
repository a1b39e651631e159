"""Where does a run go, what is stored of it, and how is it changed?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from glue_core import store, submissions
from glue_core.benchmark import Benchmark, Task, load_benchmark
from glue_core.corpus import Progress
from glue_core.errors import InputError, refuse, unknown
from glue_core.intake import Hints, Submission
from glue_core.intake.assemble import several_prompts
from glue_core.notices import Notice, fix, notice
from glue_core.questions.frames import scores_of
from glue_core.questions.result import Block, Result, TextTable, plain
from glue_core.scoring import Scorecard
from glue_core.store import Run, RunInfo, metadata
from glue_core.store.record import FIELDS_AS_METADATA
from glue_core.submissions import Saved, trees
from glue_core.text import PLAIN, Style, counted, first_few, listed, rounded

_FEW_TASKS = 4  # whose scores fit in a row beside the run
_ORIGIN = {"command", "model", "revision", "training", "train_rows", "traits"}
_SHOWN = {"name", "group", "description", "link", "parameters", "team", "private"}


def destination(
    benchmark: Benchmark, name: str | None, into: str | None, replace: bool, **details: Any
) -> RunInfo:
    """The description to save under, once it is sure that the name can be used."""
    if (name is None) == (into is None):
        raise InputError(
            "Choose exactly one way to save the results.",
            fix("For a new run,", name=None),
            fix("To add tasks to a run,", into=None),
            fix("For a folder of many runs,", pattern=None),
        )
    info = store.describe(name=name or into or "", benchmark=benchmark.key, **_given(details))
    submissions.check_destination(info, into=into is not None, replace=replace)
    return info


def run_json(run: Run, card: Scorecard | None = None) -> dict[str, Any]:
    """A run's description and scorecard. `seed` is the bootstrap's, as in every scorecard."""
    info = run.info
    origin = info.model_dump(include=_ORIGIN) | {"notes": store.entry_of(run.name, [run]).notes}
    about = info.model_dump(include=_SHOWN | {"metadata", "task_metadata"})
    return (
        dict(plain(about | {"training_seed": info.seed, "origin": origin}))
        | (card or run.card).to_json()
    )


def edit(
    benchmark: Benchmark, name: str, /, *, task: str | None = None, **changes: Any
) -> list[Run]:
    """Change a run, or each run of a group. With `task`, the metadata is that task's."""
    own, tasks = metadata.checked(changes.pop("metadata", None)), benchmark.select(task)
    changes = {key: value for key, value in changes.items() if value is not None}
    if not (changes or own):
        raise InputError("There is nothing to change.", fix("For example,", description=None))
    if tasks and changes:
        raise InputError(
            f"Only metadata can be set for a single task. Change {listed(changes)} separately, "
            "without a task."
        )
    stored = store.catalogue(benchmark).runs
    group = [run for run in stored.values() if run.info.group == name and name not in stored]
    runs = group or [store.find_run(benchmark, name)]
    _check_metadata(name, runs, own, tasks)
    if len(runs) > 1 and (changes.get("seed") is not None or own.get("seed") is not None):
        raise InputError(
            f"'{name}' is a group, and each of its runs has its own seed. Give one run's name."
        )
    if group and "name" in changes:
        if "group" in changes or changes["name"] in {run.info.group for run in stored.values()}:
            raise InputError(
                f"To rename the group '{name}', give a name that is not in use, and do not set a "
                "group as well.",
                fix("To move its runs to another group,", group=None),
            )
        changes["group"] = changes.pop("name")
    elif changes.get("group") == "":
        changes["group"] = None
    changes |= {"task_metadata": {t.key: own for t in tasks}} if tasks else {"metadata": own}
    return store.update(benchmark, *(run.name for run in runs), **changes)


def _check_metadata(
    name: str, runs: Sequence[Run], changes: Mapping[str, object], tasks: Sequence[Task]
) -> None:
    """A task or a key to remove that none of the runs has is probably mistyped."""
    has = {key for run in runs for key in (*run.card.tasks, *run.card.unscored)}
    if tasks and not any(task.key in has for task in tasks):
        raise InputError(f"'{name}' has no results for {tasks[0].name}. Add those first.")
    known = [key for run in runs for t in tasks for key in run.info.task_metadata.get(t.key, {})]
    if not tasks:
        known = [*FIELDS_AS_METADATA, *(key for run in runs for key in run.info.metadata)]
    for key, value in changes.items():
        if value is None and key not in known:
            raise unknown(f"metadata of '{name}' named", key, known)


@dataclass(frozen=True)
class TreeResult(Result):
    benchmark: Benchmark
    saved: Sequence[Saved]
    files: Sequence[Mapping[str, str | None]]  # for each run: its files, and their tasks
    unmatched: Sequence[str]

    def to_json(self) -> dict[str, Any]:
        pairs = zip(self.saved, self.files, strict=True)
        runs = [run_json(one.run, one.card) | {"files": files} for one, files in pairs]
        return {"runs": runs, "unmatched": list(self.unmatched)}

    def to_frame(self) -> pd.DataFrame:
        return scores_of([one.run for one in self.saved])

    def chart(self) -> Any:
        from glue_core.charts import scores

        return scores.of_runs([one.run for one in self.saved])

    def sentence(self, style: Style = PLAIN) -> str:
        return f"Saved {style.strong(counted(len(self.saved), 'run'))}."

    def blocks(self) -> Iterator[Block]:
        rows, tasks = [], self.benchmark.tasks
        for run, files in zip((one.run for one in self.saved), self.files, strict=True):
            scored = {key: f" {rounded(own.score)}" for key, own in run.card.tasks.items()}
            few = len(run.predictions) <= _FEW_TASKS
            names = [tasks[key].name + scored.get(key, "") * few for key in run.predictions]
            names += [f"{tasks[key].name} (self-reported)" for key in run.info.reported]
            places = dict.fromkeys(str(PurePosixPath(f).parent) if "/" in f else f for f in files)
            about = (run.name, run.info.group or "", run.info.split, rounded(run.card.score))
            rows.append((*about, ", ".join(names), ", ".join(places)))
        yield TextTable(("Run", "Group", "Split", "Score", "Tasks", "From"), rows, (0, 1, 2, 4, 5))
        if any(own.partial for one in self.saved for own in one.run.predictions.values()):
            ranking = fix("To rank runs on the examples they share,", command="board --shared-rows")
            yield notice("Some of these scores are on a part of the examples.", ranking)

    def remarks(self) -> list[Notice]:
        """Each warning once, with the runs that it is about."""
        runs: dict[Notice, list[str]] = {}
        for one in self.saved:
            for warning in self.benchmark.naming_tasks(one.card.warnings):
                runs.setdefault(warning, []).append(one.run.name)
        said = [notice(f"({', '.join(names)}) {w.message}", *w.fixes) for w, names in runs.items()]
        left = notice(
            "Skipped these paths, which do not match the pattern or have no results: "
            f"{first_few(self.unmatched)}"
        )
        return [*said, left] if self.unmatched else said


def add_tree(
    roots: Sequence[Any],
    pattern: str,
    benchmark: Benchmark,
    hints: Hints,
    name: str | None,
    into: str | None,
    *,
    group: str | None,
    replace: bool,
    progress: Progress | None = None,
    **details: Any,
) -> TreeResult:
    """Save a run for each match of the pattern. All get the same `details`."""
    if into or len(roots) > 1 or not isinstance(roots[0], str | PathLike):
        raise InputError(
            "A pattern creates new runs from one folder. Give exactly one folder, and no existing "
            "run to add to."
        )
    root = Path(roots[0])
    common = store.describe(name="each", benchmark=benchmark.key, **_given(details))
    if common.seed is not None and "{seed}" in pattern:
        raise InputError("The pattern gives each run its seed. Do not set a seed as well.")
    tree = trees.read_tree(
        root, pattern, benchmark, hints, name=name, group=group, progress=progress
    )
    return _saved(tree, common, replace=replace, progress=progress)


def add_prompts(
    each: Sequence[Submission],
    info: RunInfo,
    *,
    into: bool,
    replace: bool,
    progress: Progress | None = None,
) -> TreeResult:
    """Save a run for each prompt, named after `info`."""
    refuse([several_prompts(each[0])] if into else ())
    tree = trees.of_prompts(each, info.name, info.group)
    return _saved(tree, info, replace=replace, progress=progress)


def _saved(
    tree: trees.Tree, details: RunInfo, *, replace: bool, progress: Progress | None
) -> TreeResult:
    saved = trees.save_tree(tree, details, replace=replace, progress=progress)
    files = [{r.file: r.task for r in submission.readings} for _, submission in tree.branches]
    return TreeResult(load_benchmark(details.benchmark), saved, files, tree.unmatched)


def _given(details: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in details.items() if value is not None and str(value)}

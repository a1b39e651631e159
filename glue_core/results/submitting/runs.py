"""What is stored of a run, and how is it changed?"""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from glue_core import store
from glue_core.benchmark import Benchmark, Task, load_benchmark
from glue_core.errors import InputError, unknown
from glue_core.ingest import Submission
from glue_core.notices import Notice, fix, notice
from glue_core.results.result import plain
from glue_core.results.submitting.score import COLUMNS, annotated, records
from glue_core.scoring import Scorecard
from glue_core.store import Run, RunInfo, Transaction, metadata
from glue_core.store.effects import answered_tasks
from glue_core.store.record import FIELDS_AS_METADATA, audience
from glue_core.store.selecting import own_runs
from glue_core.submissions.describing import given
from glue_core.text import listed

_ORIGIN = {"command", "model", "revision", "training", "train_rows", "traits"}
_SHOWN = {"name", "group", "description", "link", "parameters", "team", "private", "scores_only"}


def run_json(run: Run, card: Scorecard | None = None) -> dict[str, Any]:
    """A run's description and scorecard. `seed` is the bootstrap's, as in every scorecard."""
    info = run.info
    origin = info.model_dump(include=_ORIGIN) | {"notes": store.entry_of(run.name, [run]).notes}
    about = info.model_dump(include=_SHOWN | {"metadata", "task_metadata", "settings"})
    return (
        dict(plain(about | {"training_seed": info.seed, "origin": origin}))
        | (card or run.card).to_json()
    )


def saved_card(run: Run, submission: Submission) -> Scorecard:
    """Return a saved run's scorecard, with the warnings on its files and on runs just like it."""
    twins = [
        f"'{twin.name}'"
        for twin in store.twins(load_benchmark(run.info.benchmark), run.card.predictions)
        if twin.name != run.name
        and (twin.info.team == run.info.team or not (twin.info.private or twin.info.scores_only))
    ]
    same = notice(f"These predictions are identical to those of {listed(twins)}.", code="twins")
    return annotated(run.card, submission, [same] if twins and answered_tasks(run) else [])


def changes_json(changes: Sequence[Notice]) -> dict[str, Any]:
    """What a transaction did to what was there, in the form of warnings."""
    return {"changes": plain(list(changes))}


def edit(
    benchmark: Benchmark, names: str | Sequence[str], /, *, task: str | None = None, **changes: Any
) -> Transaction:
    """Change some runs, or each run of some groups. With `task`, the metadata is that task's."""
    with store.changing(benchmark) as change:
        _plan_edit(change, names, task, changes)
    return change


def _plan_edit(
    change: Transaction, names: str | Sequence[str], task: str | None, changes: dict[str, Any]
) -> None:
    benchmark = change.benchmark
    changes |= audience(changes.pop("publish", None))
    changes |= given({key: changes.pop(key, None) for key in ("metadata", "settings")})
    own, tasks = metadata.checked(changes.pop("metadata", None)), benchmark.select(task)
    changes = {key: value for key, value in changes.items() if value is not None}
    if not (changes or own):
        raise InputError("There is nothing to change.", fix("For example,", description=None))
    if tasks and changes:
        raise InputError(
            f"Only metadata can be set for a single task. Change {listed(changes)} separately, "
            "without a task."
        )
    stored = change.stored.runs
    runs = [change.own(one) for one in own_runs(benchmark, names)]
    name = names if isinstance(names, str) else ", ".join(names)
    group = name not in stored and runs[0].info.group == name
    _check_metadata(name, runs, own, tasks)
    if len(runs) > 1 and (changes.get("seed") is not None or own.get("seed") is not None):
        raise InputError(
            f"'{name}' stands for {len(runs)} runs, and each has its own seed. Give one run's name."
        )
    if len(runs) > 1 and "name" in changes and not group:
        raise InputError(f"'{name}' stands for {len(runs)} runs. Rename one run or one group.")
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
    change.update([run.name for run in runs], **changes)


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


def scores_of(runs: Sequence[Run]) -> pd.DataFrame:
    """Give a row for each run, task and metric. A task's own metadata overrides the run's."""
    rows, metadata = [], []
    for info, card in ((run.info, run.card) for run in runs):
        for record in (*records(card), *_unnamed(info)):
            about = {"run": info.name, "group": info.group, "seed": info.seed}
            rows.append(about | record | {"parameters": info.parameters})
            metadata.append(info.metadata | info.task_metadata.get(record["task"], {}))
    frame = pd.DataFrame(
        rows, columns=["run", "group", "seed", *COLUMNS, "parameters"], dtype=object
    )
    kinds = {"value": float, "low": float, "high": float, "n": int, "partial": bool}
    if all(isinstance(seed := run.info.seed or 0, int) and abs(seed) < 2**63 for run in runs):
        frame["seed"] = frame["seed"].astype("Int64")
    names = dict.fromkeys(("run", "group", "task", "metric"), "str")
    frame = frame.astype({**kinds, **names, "parameters": "Int64"})
    more = pd.DataFrame(metadata, index=frame.index)
    return frame.join(more.rename(columns=lambda key: f"metadata.{key}" if key in frame else key))


def _unnamed(info: RunInfo) -> list[dict[str, Any]]:
    """A self-reported score whose metric is not named has the metric `unnamed`."""
    benchmark = load_benchmark(info.benchmark)
    return [
        {"task": unit, "metric": "unnamed", "value": value, "partial": False}
        | {"n": benchmark.select(unit)[0].split(info.split).rows}
        for unit, value in info.unnamed.items()
    ]

"""What a run keeps of its description when it gets new results."""

from collections.abc import Collection
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, NameInUseError
from glue_core.notices import fix
from glue_core.store.effects import all_tasks, answered_tasks, task_names
from glue_core.store.folder import Run
from glue_core.store.metadata import Metadata
from glue_core.store.record import (
    AUDIENCE,
    BACKBONE,
    READ_WITH_ANSWERS,
    RunInfo,
    describe,
    without_backbones,
)
from glue_core.text import listed, some_names

# What a user says of a run. All else came with its files, and goes with them.
_DETAILS = {"group", "seed", "settings", "description", "link", "parameters"}


def check_replacement(
    old: Run, new: RunInfo, answered: Collection[str], benchmark: Benchmark
) -> None:
    """Refuse self-reported scores in the place of predictions, and hiding a built-in seed."""
    if old.built_in and old.info.group:
        raise NameInUseError(
            f"'{old.name}' is a seed of the built-in model '{old.info.group}'. Choose another name."
        )
    outranking = _outranking(old, new, benchmark) if answered else answered_tasks(old)
    if lost := [key for key in outranking if key not in answered]:
        raise _outranked(old.name, lost, benchmark)


def _outranked(name: str, tasks: Collection[str], benchmark: Benchmark) -> InputError:
    """The error for self-reported scores that would take the place of a run's predictions."""
    return InputError(
        f"'{name}' has predictions for {some_names(task_names(benchmark, tasks))}, which "
        "self-reported scores cannot replace. Save the scores under a name of their own."
    )


def without_answered(info: RunInfo, answered: Collection[str]) -> RunInfo:
    """The description without self-reported scores for tasks that have predictions."""
    reported = {key: metrics for key, metrics in info.reported.items() if key not in answered}
    rows = {key: count for key, count in info.reported_rows.items() if key in reported}
    return info.model_copy(update={"reported": reported, "reported_rows": rows})


def replacement(old: RunInfo, new: RunInfo) -> RunInfo:
    """The new run's description, with those of the user's details that it does not give anew."""
    from_files = old.keys_from_files()
    kept = old.model_dump(include=_DETAILS | AUDIENCE) | {
        "metadata": _without(old.metadata, from_files),
        "task_metadata": {t: _without(m, from_files) for t, m in old.task_metadata.items()},
    }
    fields = new.model_dump(exclude_unset=True)
    given = {field: value for field, value in fields.items() if value not in (None, "")}
    # What a file says never changes which setting of a sweep the run is.
    given["metadata"] = _without(new.metadata, new.keys_from_files() & set(old.settings))
    return describe(RunInfo(name=new.name, **kept), **given)


def check_extension(
    run: Run, new: RunInfo, answered: Collection[str], benchmark: Benchmark, *, replace: bool
) -> None:
    """Refuse results of another split, and without `replace` those that the run has already.

    Predictions take the place of self-reported scores unasked.
    """
    tasks = benchmark.select([*answered, *new.self_reported])
    if new.split != run.info.split and not all(task.diagnostic for task in tasks):
        raise InputError(
            f"'{run.name}' is a {run.info.split} run, and these results are for {new.split}. "
            "Dev and test are kept apart: add them under a name of their own."
        )
    if lost := [key for key in _outranking(run, new, benchmark) if key not in answered]:
        raise _outranked(run.name, lost, benchmark)
    named = {benchmark.tasks[key].unit for key in (*run.card.tasks, *run.card.unscored)}
    if units := [benchmark.unit_name(unit) for unit in new.unnamed if unit in named]:
        raise InputError(
            f"'{run.name}' already has {listed(units)}, with its metrics named.",
            fix("To name the new score's metric,", metrics=None),
            fix("Then, to overwrite,", replace=True),
        )
    typed_units = {*new.unnamed, *(benchmark.tasks[key].unit for key in new.reported)}
    held = {*answered_tasks(run), *(new.reported.keys() & run.info.reported)}
    taken = [benchmark.tasks[key].name for key in (*answered, *new.reported) if key in held]
    taken += [benchmark.unit_name(unit) for unit in run.info.unnamed if unit in typed_units]
    if taken and not replace:
        raise InputError(
            f"'{run.name}' already has {listed(taken)}.", fix("To overwrite,", replace=True)
        )


def extension(
    run: Run, new: RunInfo, answered: Collection[str], benchmark: Benchmark, *, replace: bool
) -> RunInfo:
    """The run's description with more tasks. One that is overwritten loses what its files said."""
    arriving = {*answered, *new.reported}
    units = {*new.unnamed, *arriving, *(benchmark.tasks[key].unit for key in arriving)}
    old = run.info

    def staying(by_task: dict[str, Any], leaving: Collection[str] = arriving) -> dict[str, Any]:
        return {key: value for key, value in by_task.items() if key.split("/")[0] not in leaving}

    # Without `replace`, predictions that follow self-reported scores are of the same training.
    overwritten = arriving & set(all_tasks(run)) if replace else set()
    remains = {
        "task_notes": staying(old.task_notes),
        "reported": staying(old.reported),
        "reported_rows": staying(old.reported_rows),
        "unnamed": staying(old.unnamed, units),
        "spreads": staying(old.spreads, units),
        "history": staying(old.history, overwritten),
        "train_rows": staying(old.train_rows, overwritten),
    }
    changes = new.model_dump(exclude_unset=True, exclude={"split"})
    changes["best_epoch"] = (*(k for k in old.best_epoch if k not in arriving), *new.best_epoch)
    if BACKBONE in old.metadata and BACKBONE not in old.keys_from_files():
        # What the user said holds for the new tasks too.
        changes["task_metadata"] = without_backbones(new.task_metadata)
        changes["file_metadata"] = tuple(key for key in new.file_metadata if key != BACKBONE)
    if not overwritten:
        return describe(old.model_copy(update=remains), **changes)
    base = old.model_copy(update=remains | _file_metadata_of_the_rest(run, arriving))
    return _with_common_file_metadata(describe(base, **changes), {*all_tasks(run), *arriving})


def _outranking(run: Run, new: RunInfo, benchmark: Benchmark) -> list[str]:
    """The tasks that the run has predictions for, and `new` has self-reported scores for."""
    typed = benchmark.select(new.self_reported)
    return [task.key for task in typed if task.key in answered_tasks(run)]


def _file_metadata_of_the_rest(run: Run, arriving: Collection[str]) -> dict[str, Any]:
    """What the old files said, such as a prompt, moved to the tasks whose files stay."""
    info, keys = run.info, run.info.keys_from_files() & {*READ_WITH_ANSWERS, BACKBONE}
    common = {key: value for key, value in info.metadata.items() if key in keys}
    by_task = {task: common for task in all_tasks(run) if task not in arriving}
    for task, metadata in info.task_metadata.items():
        by_task[task] = _without(metadata, keys) if task in arriving else common | metadata
    return {"metadata": _without(info.metadata, keys), "task_metadata": by_task}


def _with_common_file_metadata(info: RunInfo, tasks: Collection[str]) -> RunInfo:
    """What the files of all tasks say alike is said of the run."""
    first, *others = [info.task_metadata.get(task, {}) for task in tasks] or [{}]
    common = {
        key: value
        for key, value in first.items()
        if key in info.keys_from_files() and key not in info.metadata
        if all(other.get(key) == value for other in others)
    }
    by_task = {task: _without(metadata, common) for task, metadata in info.task_metadata.items()}
    return info.model_copy(
        update={
            "metadata": info.metadata | common,
            "task_metadata": {task: metadata for task, metadata in by_task.items() if metadata},
        }
    )


def _without(metadata: Metadata, keys: Collection[str]) -> Metadata:
    return {key: value for key, value in metadata.items() if key not in keys}

"""Put a plan into a transaction, and save it. Every front end saves through here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from glue_core import store
from glue_core.benchmark import Benchmark
from glue_core.datasets import Progress
from glue_core.errors import InputError, NameInUseError
from glue_core.ingest import Submission
from glue_core.notices import Notice, fix, notice
from glue_core.scoring.resample import remembering_draws
from glue_core.store import Run, RunInfo, Transaction
from glue_core.store.effects import answered_tasks
from glue_core.store.names import as_one_table
from glue_core.store.record import AUDIENCE
from glue_core.submissions.describing import check_destination, describe, with_results
from glue_core.submissions.records import Plan, PlannedRun
from glue_core.text import QUOTED, listed, some_names


@dataclass(frozen=True)
class Saved:
    """What saving a plan did."""

    plan: Plan  # with only the runs that were saved, and only what was used of each
    runs: Sequence[Run]  # in the order of the plan's
    changes: Sequence[Notice]  # to what was there


def save(plan: Plan, progress: Progress | None = None) -> Saved:
    """Save all of a plan's runs, or none."""
    with remembering_draws(), store.changing(plan.benchmark, progress) as change:
        staged = stage(change, plan)
    return Saved(staged, change.saved, change.describe())


def stage(change: Transaction, plan: Plan) -> Plan:
    """Add a plan to a transaction, and return as much of it as is used.

    On a `Transaction(plan.benchmark)` this is a trial: it refuses all that saving would.
    """
    plan.check()
    check_destination(plan)
    if plan.kind == "export":
        plan = _without_unchanged(plan, change)
        change.add_marks(plan.marks)
    infos = [run.exported.run if run.exported else describe(run, plan) for run in plan.runs]
    errors: list[InputError] = []
    if plan.kind == "table" and not plan.destination.into:
        errors += _make_way_for_table(change, plan, infos)
        if len(plan.models) > 1:
            file = PurePosixPath(next(iter(plan.runs[0].files), "")).name
            infos = as_one_table(infos, plan.destination.name or file, change.stored)
    staged = []
    taken: dict[str, bool] = {}  # each name in use, and whether its run could be overwritten
    for run, info in zip(plan.runs, infos, strict=True):
        try:
            staged.append(_stage_run(change, plan, run, info))
        except NameInUseError as error:
            rival = change.stored.runs.get(run.name)
            is_mine = "replace" in error.notice.advised
            is_anothers = rival and (rival.built_in or rival.info.team != info.team)
            if plan.kind == "export":  # its runs cannot be renamed, but one can hide a built-in run
                is_mine, is_anothers = is_mine or bool(rival and rival.built_in), False
            if plan.kind != "run" and (is_mine or is_anothers):
                taken[run.name] = is_mine
            else:
                errors.append(error)
        except InputError as error:
            errors.append(error)
    _raise([_names_taken(taken, plan), *errors] if taken else errors)
    return replace(plan, runs=tuple(staged))


def _stage_run(change: Transaction, plan: Plan, run: PlannedRun, info: RunInfo) -> PlannedRun:
    submission, overwrite = run.submission, plan.destination.replace
    if run.exported:
        # What was published on another board is not published here.
        private = info.private or info.team is not None
        info = info.model_copy(update={"host_published": False, "private": private})
        change.save(info, submission.predictions, replace=overwrite, original=run.exported)
    elif earlier := _from_same_place(change, plan, run):
        # It is brought up to date, and keeps its own name and details.
        info = store.describe(name=earlier.name, benchmark=info.benchmark, source=run.source)
        info = store.describe(info, **plan.destination.details)
        submission = _without_outranked(submission, earlier, plan.benchmark)
        change.extend(
            with_results(info, submission, into=True), submission.predictions, replace=True
        )
        kept = _kept_tasks(earlier, run.submission, plan.benchmark)
        submission = replace(submission, notices=(*submission.notices, *kept))
    elif plan.destination.into:
        rest = _without_outranked(submission, change.own(run.name), plan.benchmark)
        # Otherwise the transaction says why the scores cannot be added.
        if plan.kind != "table" and (rest.predictions or rest.reported or rest.unnamed):
            submission = rest
        info = with_results(info, submission, into=True)
        change.extend(info, submission.predictions, replace=overwrite)
    else:
        if run.source:
            info = store.describe(info, source=run.source, group=_group_now(change, run))
        change.save(with_results(info, submission), submission.predictions, replace=overwrite)
    return replace(run, submission=submission)


def _from_same_place(change: Transaction, plan: Plan, run: PlannedRun) -> Run | None:
    if run.source is None or plan.destination.replace:
        return None
    for stored in change.stored.runs.values():
        if stored.info.source and stored.info.source.place == run.source.place:
            return stored
    return None


def _group_now(change: Transaction, run: PlannedRun) -> str | None:
    """A new run of a tree joins the others of its method, even if their group was renamed."""
    groups = {
        (source.tree, source.group): stored.info.group
        for stored in change.stored.runs.values()
        if (source := stored.info.source) and stored.info.group
    }
    if run.group and run.source:
        return groups.get((run.source.tree, run.source.group), run.group)
    return run.group


def _kept_tasks(earlier: Run, submission: Submission, benchmark: Benchmark) -> list[Notice]:
    has = {*submission.predictions, *submission.reported}
    kept = [key for key in answered_tasks(earlier) if key not in submission.predictions]
    kept += [key for key in earlier.info.reported if key not in has]
    warning = notice(
        f"It keeps its earlier results for {listed(benchmark.tasks[key].name for key in kept)}, "
        "which the folder does not have now.",
        fix("To save only what is in the folder,", replace=True),
        code="earlier_results_kept",
    )
    return [warning] if kept else []


def _without_outranked(submission: Submission, run: Run, benchmark: Benchmark) -> Submission:
    """Reported scores never take the place of a run's predictions, so nothing of them is kept."""
    typed = benchmark.select([*submission.reported, *submission.unnamed])
    tasks = [task for task in typed if task.key in answered_tasks(run)]
    unused = {name for task in tasks for name in (task.key, task.unit)}

    def used(by_task: Any) -> dict[str, Any]:
        return {key: value for key, value in by_task.items() if key.split("/")[0] not in unused}

    def about_the_rest(notices: Sequence[Notice]) -> tuple[Notice, ...]:
        return tuple(remark for remark in notices if remark.task not in unused)

    kept = "The run keeps its predictions: self-reported scores do not replace them."
    return replace(
        submission,
        readings=tuple(replace(r, notices=about_the_rest(r.notices)) for r in submission.readings),
        reported=used(submission.reported),
        unnamed=used(submission.unnamed),
        spreads=used(submission.spreads),
        history=used(submission.history),
        about=used(submission.about),
        best_epoch=tuple(key for key in submission.best_epoch if key not in unused),
        notices=(
            *about_the_rest(submission.notices),
            *(notice(kept, code="predictions_kept", task=task.key) for task in tasks),
        ),
    )


def _without_unchanged(plan: Plan, change: Transaction) -> Plan:
    """Pass over the exported runs that are here already."""
    new, unchanged = [], []
    for run in plan.runs:
        here, there = change.stored.runs.get(run.name), run.exported
        if (
            here
            and here.file
            and there
            and here.file.predictions_file == there.predictions_file
            and here.file.run.model_dump(exclude=AUDIENCE) == there.run.model_dump(exclude=AUDIENCE)
        ):
            unchanged.append(here)
        else:
            new.append(run)
    return replace(plan, runs=tuple(new), unchanged=tuple(unchanged))


def _make_way_for_table(
    change: Transaction, plan: Plan, infos: Sequence[RunInfo]
) -> Iterator[InputError]:
    """Remove the typed seeds that a replaced model no longer has, and refuse what would clash."""
    infos = [with_results(info, run.submission) for info, run in zip(infos, plan.runs, strict=True)]
    names = Counter(info.name for info in infos)
    names.update({info.group for info in infos if info.group and info.seed is not None})
    if twice := [name for name, count in names.items() if count > 1]:
        raise NameInUseError(
            f"The table has {some_names(twice, QUOTED)} twice. Give each model a name of its own.",
            code="name_twice",
        )
    models = set(map(_row_of, infos))
    stored = [run for run in change.stored.runs.values() if not run.built_in]
    for run in stored:
        is_typed = not (answered_tasks(run) or run.info.source)
        is_left_out = _row_of(run.info) in models and run.name not in names
        if plan.destination.replace and is_typed and is_left_out:
            change.remove(run.name)
    if plan.destination.group:  # typed seeds join predictions only if the user names the group
        return
    typed = {
        (info.group, info.split, info.team, task.key)
        for info in infos
        for task in plan.benchmark.select(info.self_reported)
    }
    for run in stored:
        group, split, team = run.info.group, run.info.split, run.info.team
        if group and any((group, split, team, key) in typed for key in answered_tasks(run)):
            yield InputError(
                f"'{group}' has predictions for these tasks, and self-reported seeds would cost it "
                "its intervals.",
                fix("To save them under another name,", name=None),
                code="group_has_predictions",
            )


def _row_of(info: RunInfo) -> tuple[str, str, str | None]:
    """The row of a table that a run came from."""
    return info.group if info.group and info.seed is not None else info.name, info.split, info.team


def _names_taken(taken: Mapping[str, bool], plan: Plan) -> NameInUseError:
    fixes = []
    if plan.kind != "export":
        is_prefix = plan.kind == "tree" or len(plan.runs) > 1
        lead = "To put a word before each name," if is_prefix else "For another name,"
        fixes.append(fix(lead, name=None))
    if all(taken.values()):
        fixes.append(fix("To overwrite,", replace=True))
    there = "are already runs" if len(taken) > 1 else "is already a run"
    problem = f"Nothing was saved: there {there} named {some_names([*taken], QUOTED)}."
    return NameInUseError(problem, *fixes, code="name_in_use")


def _raise(errors: Sequence[InputError]) -> None:
    """Raise one error for them all. If it is the only one, it keeps its kind."""
    distinct = {error.notice: error for error in errors}
    if len(distinct) > 1:
        raise InputError(
            f"There are {len(distinct)} problems.", code="several", details=[*distinct]
        )
    if distinct:
        raise errors[0]

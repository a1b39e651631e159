"""Describe a plan's runs for the store, from what the user and the files say of them."""

from collections.abc import Mapping
from typing import Any

from glue_core import store
from glue_core.errors import InputError
from glue_core.formats.table import quoted
from glue_core.ingest import Submission
from glue_core.notices import fix
from glue_core.store import RunInfo, metadata
from glue_core.store.record import audience
from glue_core.submissions import patterns
from glue_core.submissions.plan import several_runs
from glue_core.submissions.records import Destination, Plan, PlannedRun
from glue_core.text import listed, printable


def destination(
    name: str | None = None,
    into: str | None = None,
    group: str | None = None,
    replace: bool = False,
    **details: Any,
) -> Destination:
    """Check what the user says of the runs to save. `details` are fields of a run, or `publish`."""
    if name is not None and into is not None:
        raise InputError(
            "Give either a name for a new run, or a run to add to, not both.",
            fix("For a new run,", into=False),
            code="name_and_into",
        )
    fields = given(details)
    names = {"name": next((text for text in (name, into) if text is not None), "any")}
    info = store.describe(**names, group=group or None, **fields)
    if info.seed is not None:  # it may have come as metadata
        fields["seed"] = info.seed
        fields["metadata"] = {k: v for k, v in fields.get("metadata", {}).items() if k != "seed"}
    return Destination(name and info.name, into and info.name, info.group, replace, fields)


def given(details: Mapping[str, Any]) -> dict[str, Any]:
    """Return the details that the user gave. Settings are metadata, with their keys noted."""
    fields = {key: value for key, value in details.items() if value is not None and str(value)}
    fields |= audience(fields.pop("publish", None))
    settings = metadata.checked(fields.pop("settings", None))
    others = metadata.checked(fields.pop("metadata", None))
    for key in settings:
        patterns.check_setting(key)
        if key in others:
            raise InputError(
                f"'{key}' is given twice: as a setting, and as metadata. Give it once.",
                code="given_twice",
            )
    if settings:
        fields["settings"] = tuple(settings)
    return fields | {"metadata": others | settings} if others or settings else fields


def check_destination(plan: Plan) -> None:
    """Refuse a destination that does not suit what was read."""
    wanted = plan.destination
    if plan.kind == "export":
        names = {"name": wanted.name, "into": wanted.into, "group": wanted.group}
        if keys := [*(key for key, value in names.items() if value), *wanted.details]:
            raise InputError(
                f"Exported runs keep their own details. Add them without {listed(keys)}, and "
                "change those afterwards with `glueboard edit`.",
                code="export_with_details",
            )
        return
    if wanted.into and any(run.prompt for run in plan.runs) and plan.kind == "runs":
        raise several_runs(plan)
    if wanted.into and (len(plan.runs) > 1 or plan.kind == "tree"):
        raise InputError(
            "Only one model's results can be added to a run.",
            fix("To save each model under its own name,", into=False),
            code="several_runs",
        )
    if plan.needs_name:
        raise InputError(
            "The results need a name.",
            fix("For a new run,", name=None),
            fix("To add tasks to a run,", into=None),
            code="no_name",
        )
    has_seeds = any(run.seed or run.settings for run in plan.runs)
    if wanted.group and has_seeds and len(plan.models) > 1:
        raise InputError(
            "The results have seeds, so each of their models is a group already.",
            fix("To keep those groups,", group=False),
            code="already_groups",
        )
    keys_given = {*wanted.details.get("metadata", ()), *wanted.details.keys() & {"seed"}}
    for run in plan.runs:
        keys_read = [*dict(run.settings), *(["seed"] if run.seed else [])]
        if twice := [key for key in keys_read if key in keys_given]:
            origin = "pattern" if plan.kind == "tree" else "table"
            raise InputError(
                f"The {origin} gives each run its {twice[0]}. Do not set a {twice[0]} as well.",
                code="given_twice",
            )


def describe(run: PlannedRun, plan: Plan) -> RunInfo:
    """Describe a run by all but its results. What the user says overrides what a table says."""
    fields: dict[str, Any] = {"name": run.name}
    if run.group:
        fields["group"] = run.group
    if run.seed and not plan.destination.into:
        fields["seed"] = run.seed
    of_table = dict(run.submission.details) if plan.kind != "tree" else {}
    if of_table.get("metadata"):
        of_table["file_metadata"] = tuple(of_table["metadata"])
    try:
        info = store.describe(benchmark=plan.benchmark.key, **of_table, **fields)
        info = store.describe(info, **plan.destination.details)
        settings = dict(run.settings)
        return store.describe(info, metadata=settings, settings=tuple(settings))
    except InputError as error:
        if plan.kind != "table":
            raise
        place = f"{listed(run.files)}, model {quoted(run.model or run.name)}"
        raise InputError(f"{place}: {error}", code="invalid_details") from error


def with_results(info: RunInfo, submission: Submission, *, into: bool = False) -> RunInfo:
    """Add a submission's split, its self-reported scores and what its files say."""
    notes: dict[str | None, list[str]] = {}
    for reading in submission.readings:
        for remark in reading.notices:
            notes.setdefault(remark.task, []).append(remark.message)
    return store.describe(
        info,
        split=submission.split,
        reported=submission.reported,
        reported_rows=submission.reported_rows,
        unnamed=submission.unnamed,
        spreads=submission.spreads,
        task_notes=notes,
        history=submission.history,
        best_epoch=tuple(dict.fromkeys([*info.best_epoch, *submission.best_epoch])),
        **_file_metadata(submission, info, into=into),
    )


def _file_metadata(submission: Submission, info: RunInfo, *, into: bool) -> dict[str, Any]:
    """The model, the shots and the prompt: as the run's metadata, or a task's where they differ."""
    by_task = {
        task: {
            key: printable(value)[: metadata.MAX_TEXT] if isinstance(value, str) else value
            for key, value in about.items()
            if key not in info.metadata
        }
        for task, about in submission.about.items()
    }
    each = [by_task.get(task, {}) for task in (*submission.predictions, *submission.reported)]
    first = each[0] if each and not into else {}
    common = {k: v for k, v in first.items() if all(about.get(k) == v for about in each)}
    rest = {t: {k: v for k, v in about.items() if k not in common} for t, about in by_task.items()}
    keys = sorted({key for about in by_task.values() for key in about})
    return {"metadata": common, "task_metadata": rest, "file_metadata": keys}

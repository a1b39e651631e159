"""Save the models of a table of scores, each as a self-reported run."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from glue_core import store
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.errors import InputError, NameInUseError, refuse
from glue_core.intake import Hints, Reading, Submission, Upload
from glue_core.intake.score_tables import Found, Metrics, Model, read, tables_in
from glue_core.notices import fix
from glue_core.store import Run, RunInfo, metadata
from glue_core.submissions import patterns
from glue_core.submissions.saving import check_destination, save
from glue_core.tables.table import quoted
from glue_core.text import listed, some_names

HOW = "a table of self-reported scores"


def describe(
    found: Found,
    *,
    name: str | None = None,
    into: str | None = None,
    group: str | None = None,
    **details: Any,
) -> list[RunInfo]:
    """A run for each model. `name` is that of a single model, or goes before each of several."""
    several = len(found.names) > 1
    seeded = any(model.seed for model in found.models)
    if into and (name or len(found.models) > 1):
        raise InputError(
            "Only a table with one model can be added to a run, which keeps its name.",
            fix("To save each model under its own name,", into=False),
        )
    if not (name or into or (group and seeded) or all(found.names)):
        raise InputError(
            f"There is no name for the model in {listed(found.files)}.",
            fix("For a new run,", name=None),
            fix("To add tasks to a run,", into=None),
        )
    if group and seeded and several:
        raise InputError(
            "The table has seeds, so each of its models is a group already.",
            fix("To keep those groups,", group=False),
        )
    given = {key: value for key, value in details.items() if value is not None and value != ""}
    given["metadata"] = metadata.checked(given.get("metadata"))
    if seeded and ("seed" in given or "seed" in given["metadata"]):
        raise InputError("The table gives each run its seed. Do not set a seed as well.")
    runs = []
    for model in found.models:
        both = "-".join(filter(None, (name, model.name)))
        own = into or (both if several else name or model.name) or group or ""
        fields: dict[str, Any] = {"name": own, "group": group} if group else {"name": own}
        if model.seed and not into:
            whole = patterns.run_name(own, dict(model.settings), model.seed)
            fields = {"name": whole, "group": group or own, "seed": model.seed}
        try:
            info = store.describe(**_of_model(model, found.benchmark), **fields)
        except InputError as error:
            raise InputError(f"{listed(found.files)}, model {quoted(own)}: {error}") from error
        runs.append(store.describe(info, **given))
    return runs


def check(runs: Sequence[RunInfo], *, into: bool = False, replace: bool = False) -> None:
    """Every name, before the first run is saved."""
    if into:
        _check_extension(runs[0], replace=replace)
        return
    names = Counter(info.name for info in runs)
    names.update({info.group for info in runs if info.group and info.seed is not None})
    if twice := [quoted(name) for name, count in names.items() if count > 1]:
        raise NameInUseError(
            f"The table has {some_names(twice)} twice. Give each model a name of its own."
        )
    stored = store.catalogue(load_benchmark(runs[0].benchmark)).runs
    if not replace and (taken := [quoted(info.name) for info in runs if info.name in stored]):
        there = "are already runs" if taken[1:] else "is already a run"
        raise NameInUseError(
            f"Nothing was saved: there {there} named {some_names(taken)}.",
            fix("To put a word before each name," if runs[1:] else "For another name,", name=None),
            fix("To overwrite,", replace=True),
        )
    problems = []
    for info in runs:
        try:
            check_destination(info, replace=replace)
        except InputError as error:
            problems.append(error.notice)
    refuse(problems)


def save_all(runs: Sequence[RunInfo], *, into: bool = False, replace: bool = False) -> list[Run]:
    check(runs, into=into, replace=replace)
    return [
        save(
            Submission(info.split, reported=info.reported),
            info,
            into=into,
            replace=replace,
        ).run
        for info in runs
    ]


def one_model(
    file: Upload, benchmark: Benchmark, hints: Hints, metrics: Metrics
) -> Submission | None:
    """A file in a run's own folder that holds that run's scores, and no other model's."""
    if not (tables := tables_in([file], benchmark)):
        return None
    found = read(tables, benchmark, dataclasses.replace(hints, epoch=None), metrics)
    if len(found.models) != 1:
        return None
    found.check()
    model = found.models[0]
    return Submission(
        model.split or "dev",
        reported=model.reported,
        unnamed=model.unnamed,
        spreads=model.spreads,
        readings=(Reading(file.name, split=model.split, how=HOW, reported=True),),
        notices=found.notices,
    )


def joined(first: Submission, scores: Submission, benchmark: Benchmark) -> Submission:
    """With those of the scores that are for tasks which it lacks."""
    held = benchmark.select([*first.predictions, *first.reported, *first.unnamed])
    taken = {name for task in held for name in (task.key, task.unit)}

    def new(own: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in own.items() if key.split("/")[0] not in taken}

    return dataclasses.replace(
        first,
        reported=first.reported | new(scores.reported),
        unnamed=first.unnamed | new(scores.unnamed),
        spreads=first.spreads | new(scores.spreads),
        readings=(*first.readings, *scores.readings),
        notices=(*first.notices, *scores.notices),
    )


def _of_model(model: Model, benchmark: Benchmark) -> dict[str, Any]:
    scores = {"reported": model.reported, "unnamed": model.unnamed, "spreads": model.spreads}
    settings = dict(model.settings)
    own = {"metadata": model.details["metadata"] | settings, "settings": tuple(settings)}
    return {"benchmark": benchmark.key, "split": model.split, **scores, **model.details, **own}


def _check_extension(info: RunInfo, *, replace: bool) -> None:
    """As for any tasks, and also for the scores whose metric is not named."""
    benchmark = load_benchmark(info.benchmark)
    run = store.find_run(benchmark, info.name)
    given = benchmark.select([*info.reported, *info.unnamed])
    if answered := [task.name for task in given if run.file and task.key in run.file.tasks]:
        raise InputError(
            f"'{run.name}' has predictions for {listed(answered)}, which self-reported scores "
            "cannot replace. Leave that out of the table, or save it under a name of its own."
        )
    store.check_extension(info, (), replace=replace)
    if info.unnamed and info.split != run.info.split:
        raise InputError(
            f"'{run.name}' is a {run.info.split} run, and these scores are for {info.split}. Dev "
            "and test are kept apart: add them under a name of their own."
        )
    held = {benchmark.tasks[key].unit for key in (*run.card.tasks, *run.card.unscored)}
    if named := [benchmark.unit_name(unit) for unit in info.unnamed if unit in held]:
        raise InputError(
            f"'{run.name}' already has {listed(named)}, with its metrics named.",
            fix("To name the new score's metric,", metrics=None),
            fix("Then, to overwrite,", replace=True),
        )
    units = {*info.unnamed, *(benchmark.tasks[key].unit for key in info.reported)}
    if not replace and (taken := [benchmark.unit_name(u) for u in run.info.unnamed if u in units]):
        raise InputError(
            f"'{run.name}' already has {listed(taken)}.", fix("To overwrite,", replace=True)
        )

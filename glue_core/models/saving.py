"""Keep a model's predictions as a run, with the record of how they were made."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from glue_core import store
from glue_core.errors import InputError
from glue_core.models.job import Job, Outcome
from glue_core.store import Origin, Run, RunInfo
from glue_core.text import listed


@dataclass(frozen=True)
class Destination:
    """A new run, or with `extends`, more tasks for the one of that name."""

    info: RunInfo
    extends: bool
    replace: bool


def destination(
    job: Job, wish: str, *, name: str | None, group: str | None, into: str | None, replace: bool
) -> Destination:
    """Settle where the run goes before any work starts, so that a clash costs no time."""
    if into is None:
        name = name or (wish if replace else store.free_name(job.benchmark, wish))
        info = store.describe(name=name, group=group, benchmark=job.benchmark.key, split=job.split)
        store.check_name(info, replace=replace)
        return Destination(info, extends=False, replace=replace)
    if name or group:
        raise InputError("--into adds tasks to a run that exists, so leave out --name and --group.")
    run = store.find_run(job.benchmark, into)
    if run.built_in:
        raise InputError(f"'{into}' is a built-in run, which cannot be changed. Use --name.")
    if run.info.split != job.split and not (job.named and all(t.diagnostic for t in job.named)):
        raise InputError(f"'{into}' is a {run.info.split} run. Give --split {run.info.split}.")
    held = [task.name for task in job.named if task.key in run.predictions]
    if held and not replace:
        raise InputError(f"'{into}' already has {listed(held)}. Pass --replace to overwrite.")
    return Destination(run.info, extends=True, replace=replace)


def keep(job: Job, outcome: Outcome, command: str, to: Destination) -> Run:
    origin = _origin(outcome, command)
    if not to.extends:
        described = {
            "description": outcome.description,
            "link": outcome.link or "",
            "parameters": outcome.parameters,
            "origin": origin,
        }
        info = store.describe(**{**dict(to.info), **described})
        return store.save(info, outcome.predictions, replace=to.replace)
    name = to.info.name
    store.extend(job.benchmark, name, job.split, outcome.predictions, replace=to.replace)
    return store.update(job.benchmark, name, origin=_joined(to.info.origin, origin))


def _origin(outcome: Outcome, command: str) -> Origin:
    cards = tomllib.loads(Path(__file__).with_name("known.toml").read_text(encoding="utf-8"))
    known = [card for card in cards["models"] if outcome.model in card["names"]]
    return Origin(
        command=command,
        model=outcome.model or "",
        revision=outcome.revision or "",
        training=outcome.training or " ".join(card["training"] for card in known),
        train_rows=outcome.train_rows,
        traits=outcome.traits,
        notes=(*(card["note"] for card in known), *outcome.notes),
    )


def _joined(old: Origin, new: Origin) -> Origin:
    """One record for a run that several commands made, perhaps with a checkpoint a task."""

    def both(first: str, second: str, between: str) -> str:
        return between.join(dict.fromkeys(filter(None, (*first.split(between), second))))

    return Origin(
        command=both(old.command, new.command, " && "),
        model=both(old.model, new.model, ", "),
        revision=both(old.revision, new.revision, ", "),
        training=old.training if new.training in old.training else f"{old.training} {new.training}",
        train_rows={**old.train_rows, **new.train_rows},
        # Tasks from unlike baselines would make a false pair in the comparison of traits.
        traits=old.traits if old.traits == new.traits else (),
        notes=tuple(dict.fromkeys((*old.notes, *new.notes))),
    )

"""Keep a submission, as a new run or as more tasks of one."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass

from glue_core import store
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.intake import Submission
from glue_core.notices import Notice
from glue_core.store import Origin, Run, RunInfo
from glue_core.submissions.scoring import annotated
from glue_core.text import listed


@dataclass(frozen=True)
class Target:
    """Where `add` puts a submission."""

    benchmark: Benchmark
    name: str
    into: bool  # the run exists, and gets more tasks
    replace: bool
    details: Mapping[str, object]  # fields of `RunInfo`; empty ones are not given

    @property
    def given(self) -> dict[str, object]:
        return {key: value for key, value in self.details.items() if value not in (None, "")}

    @property
    def info(self) -> RunInfo:
        return store.describe(name=self.name, benchmark=self.benchmark.key, **self.given)


def check_target(target: Target) -> None:
    """Find a bad name before the files are read and the labels downloaded."""
    info = target.info
    if target.into:
        run = store.find_run(target.benchmark, info.name)
        store.check_name(store.describe(**{**dict(run.info), **target.given}), renaming=run.name)
    else:
        store.check_name(info, replace=target.replace)


def deliver(submission: Submission, target: Target) -> Run:
    """Keep a submission. The run that is returned has the intake's notices on its scorecard."""
    benchmark, name = target.benchmark, target.info.name
    if target.into:
        run = add_to(submission, benchmark, name, replace=target.replace)
        run = store.update(benchmark, name, **target.given) if target.given else run
    else:
        run = keep(submission, target.info, replace=target.replace)
    card = annotated(run.card, submission)
    card = card.model_copy(update={"warnings": (*card.warnings, *repeats(run, benchmark))})
    return dataclasses.replace(run, card=card)


def keep(submission: Submission, info: RunInfo, *, replace: bool = False) -> Run:
    """The split and the self-reported figures are the submission's, whatever `info` says."""
    submission.check()
    origin = _with_notes(info.origin, submission, load_benchmark(info.benchmark))
    own = {"split": submission.split, "reported": submission.reported, "origin": origin}
    return store.save(
        store.describe(**{**dict(info), **own}), submission.predictions, replace=replace
    )


def add_to(
    submission: Submission, benchmark: Benchmark, name: str, *, replace: bool = False
) -> Run:
    submission.check()
    run = store.extend(
        benchmark,
        name,
        submission.split,
        submission.predictions,
        submission.reported,
        replace=replace,
    )
    origin = _with_notes(run.info.origin, submission, benchmark)
    return run if origin == run.info.origin else store.update(benchmark, name, origin=origin)


def repeats(run: Run, benchmark: Benchmark) -> tuple[Notice, ...]:
    """A warning if other runs that this one's owner may see hold the very same answers."""
    names = [
        f"'{twin.name}'"
        for twin in store.twins(benchmark, run.predictions)
        if twin.name != run.name and (not twin.info.private or twin.info.team == run.info.team)
    ]
    message = f"These are the same predictions as those of {listed(names)}."
    return (Notice(task=None, message=message),) if names else ()


def _with_notes(origin: Origin, submission: Submission, benchmark: Benchmark) -> Origin:
    """How each task's file was read, in place of what was noted of an earlier one."""
    keys = (*submission.predictions, *submission.reported)
    renewed = tuple(f"{benchmark.tasks[key].name}: " for key in keys)
    notes = [note for note in origin.notes if not note.startswith(renewed)]
    for reading in submission.readings:
        subject = f"{benchmark.tasks[reading.task].name}: " if reading.task else ""
        notes += [f"{subject}{notice.message}" for notice in reading.notices]
    return origin.model_copy(update={"notes": tuple(dict.fromkeys(notes))})

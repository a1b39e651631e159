"""What `predict` and `baseline` share: their flags, the command on record, and the report."""

import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from glue_core.cli import options
from glue_core.errors import InputError
from glue_core.notices import fix
from glue_core.text import some_names

if TYPE_CHECKING:
    from collections.abc import Callable

    from glue_core.ingest.parts import About
    from glue_core.models.job import Job, Outcome
    from glue_core.submissions import Destination

Split = Annotated[Literal["dev", "test"], typer.Option("--split", help="The split to predict on.")]
Device = Annotated[
    str | None, typer.Option("--device", help="cpu (the default), cuda, cuda:1 or mps.")
]
Precision = Annotated[
    Literal["float32", "bfloat16", "float16"] | None,
    typer.Option("--precision", help="float32 by default; bfloat16 is faster where supported."),
]

# They change where the result goes or how soon it comes, not what it is.
_OFF_THE_RECORD = ("as_json", "replace", "metadata", "concurrency", "timeout")


def run_and_save(context: typer.Context, wish: str, work: "Callable[[Job], Outcome]") -> None:
    """Do `work` on the job that the command's flags describe; `wish` is the run's usual name."""
    from glue_core import store, submissions
    from glue_core.benchmark import load_benchmark
    from glue_core.cli import show
    from glue_core.ingest import Submission
    from glue_core.models import origin
    from glue_core.models.job import Job
    from glue_core.submissions import saving

    flags = context.params
    benchmark, into = load_benchmark(flags["benchmark"]), flags["into"] is not None
    job = Job(benchmark, flags["split"], benchmark.select(flags["tasks"]), limit=flags.get("limit"))
    destination = _destination(job, wish, flags)
    try:
        with show.progress() as progress:
            outcome = work(replace(job, progress=progress))
    except KeyboardInterrupt:
        show.note("Interrupted, and no run was saved. Run the same command again to resume.")
        raise
    for reason in dict.fromkeys(outcome.skipped.values()):
        names = [benchmark.tasks[key].name for key, why in outcome.skipped.items() if why == reason]
        show.note(f"Skipped {some_names(names)}. {reason.worded(show.as_flags)}")
    show.warn(outcome.warnings)
    made = origin.with_known_facts(outcome.with_info(command=_command(context)).info)
    if into:
        facts = origin.joined(store.find_run(benchmark, flags["into"]).info, made)
    else:
        facts = made.model_dump(exclude_unset=True)
    destination = replace(destination, details={**destination.details, **facts})
    about: About = {"backbone": outcome.backbone} if outcome.backbone else {}
    by_task = dict.fromkeys(outcome.predictions, about)
    predictions = {
        key: job.placed(benchmark.tasks[key], answers)
        for key, answers in outcome.predictions.items()
    }
    submission = Submission(job.split, predictions, about=by_task)
    saved = saving.save(submissions.plan_of([submission], benchmark, destination))
    for note in (made.description, *saved.runs[0].info.notes):
        show.note(note)
    show.saved(saved, as_json=flags["as_json"])
    sampled = [benchmark.tasks[key] for key, answers in predictions.items() if answers.partial]
    if any(task.in_score for task in sampled):
        show.note(f"To rank it with other runs on these examples, run `{_ranking_command(job)}`.")
    if tagged := [task.name for task in sampled if task.diagnostic and task.tag_sets]:
        show.note(
            f"The heatmap shows only runs that answer all of {some_names(tagged)}. For this run's "
            "categories, use `glueboard diagnose`."
        )


def _ranking_command(job: "Job") -> str:
    words = ["glueboard", "board", "--shared-rows"]
    if job.split != "dev":
        words += ["--split", job.split]
    if job.benchmark.key != "glue":
        words += ["--benchmark", job.benchmark.key]
    return shlex.join(words)


def _destination(job: "Job", wish: str, flags: dict[str, Any]) -> "Destination":
    """Settle where the run goes before any work starts, so that a clash costs no time."""
    from glue_core import store
    from glue_core.submissions import describing

    name, into, overwrite = flags["name"], flags["into"], flags["replace"]
    if not (name or into):
        name = wish if overwrite else store.free_name(job.benchmark, wish)
    metadata = options.metadata(flags["metadata"])
    destination = describing.destination(
        name, into, flags["group"], overwrite, metadata=metadata, seed=flags.get("seed")
    )
    info = store.describe(name=name or into, benchmark=job.benchmark.key, split=job.split)
    if destination.group:
        info = store.describe(info, group=destination.group)
    trial = store.Transaction(job.benchmark)
    if not into:
        trial.check_name(info, replace=overwrite)
    elif job.named or store.find_run(job.benchmark, into).info.split == job.split:
        trial.check_extension(info, [task.key for task in job.named], replace=overwrite)
    else:
        split = store.find_run(job.benchmark, into).info.split
        problem = f"'{into}' is a {split} run."
        raise InputError(problem, fix("To add to it,", split=split), code="other_split")
    return destination


def _command(context: typer.Context) -> str:
    """The command that makes the same run again."""
    words = ["glueboard", str(context.command.name)]
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if value != parameter.default and parameter.name not in _OFF_THE_RECORD:
            flag = parameter.opts[:1] if parameter.param_type_name == "option" else []
            words += flag if value is True else [*flag, str(value)]
    return shlex.join(words)

"""Read any results as a plan. Every command, function, route and page reads through here."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType

from glue_core import datasets, ingest
from glue_core.benchmark import Benchmark
from glue_core.datasets import Progress
from glue_core.errors import InputError
from glue_core.formats.archives import RUNS_INDEX, is_export
from glue_core.ingest import ReadOptions, Submission, Upload, uploads
from glue_core.notices import fix, notice
from glue_core.submissions import sources
from glue_core.submissions.records import Destination, Kind, Plan, PlannedRun
from glue_core.submissions.sources import Results
from glue_core.text import listed, some_names

_NO_OPTIONS = ReadOptions()


def plan(
    results: Results,
    benchmark: Benchmark,
    options: ReadOptions = _NO_OPTIONS,
    per_file: Mapping[str, ReadOptions] = MappingProxyType({}),
    *,
    destination: Destination | None = None,
    usual_split: str | None = None,
    most_runs: int | None = None,
    download: bool = True,
    progress: Progress | None = None,
) -> Plan:
    """Read results as the runs that they hold. Nothing is scored or saved.

    What is wrong within the files is in the plan's `problems`. `InputError` is raised if they
    cannot be opened, or a pattern is not valid or matches nothing. `per_file` is by `Reading.file`.
    With a `destination`, a folder's runs that were saved before are read only if they changed.
    A tree with more than `most_runs` is refused before any is read.
    """
    fetch = partial(datasets.ensure_labels, progress=progress) if download else None
    if export := _export_in(results, options):
        from glue_core.submissions import exports  # `score` starts sooner without the store

        return exports.plan_export(export, fetch).to(destination or Destination())
    if options.pattern is not None:
        from glue_core.submissions import trees

        return trees.plan_tree(
            results,
            benchmark,
            options,
            per_file,
            destination=destination,
            most_runs=most_runs,
            fetch=fetch,
            progress=progress,
        )
    try:
        files, tasks = sources.load(results, benchmark, options)
    except InputError as error:
        _advise_pattern(error, sources.paths_in(results, options), benchmark)
        raise
    submissions = ingest.read_runs(
        files, benchmark, options, {**tasks, **per_file}, fetch, usual_split=usual_split
    )
    planned = plan_of(submissions, benchmark, destination)
    if _may_be_a_tree(planned):
        return _with_suggested_pattern(planned, files)
    if options.metrics and planned.kind != "table" and not planned.problems:
        unused = notice(
            "Metrics can only be named for a table of scores, and none was found. It needs the "
            "tasks' names as headings, and no predictions beside it.",
            fix("To read the files as predictions,", metrics=False),
            code="metrics_without_table",
        )
        return replace(planned, refusal=unused)
    return planned


def plan_of(
    submissions: Sequence[Submission], benchmark: Benchmark, destination: Destination | None = None
) -> Plan:
    """Make the plan that saves submissions which were read, or which a model has just made."""
    kind: Kind = "runs" if len(submissions) > 1 else "run"
    if all(submission.from_table for submission in submissions):
        kind = "table"
    if kind == "run":
        runs = [PlannedRun(submissions[0])]
    else:
        runs = [
            PlannedRun(run, run.model, seed=run.seed, settings=run.settings, prompt=run.prompt)
            for run in submissions
        ]
    return Plan(benchmark, kind, tuple(runs)).to(destination or Destination())


def read_one_run(
    results: Results,
    benchmark: Benchmark,
    options: ReadOptions = _NO_OPTIONS,
    *,
    usual_split: str | None = None,
    download: bool = True,
    progress: Progress | None = None,
) -> Submission:
    """Read and check results for a question that takes one run, such as `compare` or `pack`."""
    planned = plan(
        results, benchmark, options, usual_split=usual_split, download=download, progress=progress
    )
    if planned.suggested_pattern:
        raise InputError(
            "The files hold several runs. Give one run's folder.",
            fix("To save them all,", command=f"add FOLDER --pattern '{planned.suggested_pattern}'"),
            code="several_runs",
        )
    if len(planned.runs) > 1:
        raise several_runs(planned)
    planned.check()
    check_has_runs(planned)
    return planned.runs[0].submission


def check_has_runs(planned: Plan) -> None:
    """Refuse an export of marks alone, where runs are needed."""
    if planned.marks and not planned.runs:
        raise InputError(
            "This export has marks, and no runs.",
            fix("To take in its marks,", command="add ZIP"),
            code="marks_alone",
        )


def several_runs(planned: Plan) -> InputError:
    """Make the error for a plan of several runs, where only one will do."""
    prompts = list(dict.fromkeys(run.prompt for run in planned.runs if run.prompt))
    if len(prompts) > 1:
        return InputError(
            f"The files have several prompts for one task: {listed(prompts)}. Each is a run of "
            "its own.",
            fix("To choose one,", prompt=None),
            code="several_prompts",
        )
    names = [run.name for run in planned.to(Destination()).runs if run.name]
    return InputError(
        f"The files hold {len(planned.runs)} runs{f': {some_names(names)}' if names else ''}. Only "
        "one can be used here. Save them under their own names first, or give one run's results.",
        code="several_runs",
    )


def _export_in(results: Results, options: ReadOptions) -> Path | Upload | None:
    """The zip that `glueboard export` wrote, if the results are that alone."""
    given = sources.paths_in(results, options) or results
    if isinstance(given, list | tuple) and len(given) == 1:
        given = given[0]
    if isinstance(given, Path) and given.is_dir() and (given / RUNS_INDEX).is_file():
        raise InputError(
            f"{given.name} is an unpacked export of runs. Add the zip itself.",
            code="unpacked_export",
        )
    if isinstance(given, Path) and is_export(given):
        return given
    return given if isinstance(given, Upload) and is_export(given.data) else None


def _advise_pattern(error: InputError, paths: Sequence[Path], benchmark: Benchmark) -> None:
    """A large sweep is over the limits of one run, which with a pattern hold for each."""
    from glue_core.submissions import inferring

    if len(paths) != 1 or not paths[0].is_dir():
        return
    files = (file.relative_to(paths[0]).as_posix() for file in uploads.walk(paths[0]))
    pattern = inferring.infer_pattern(dict.fromkeys(filter(uploads.is_wanted, files)), benchmark)
    if pattern:
        advice = fix("If these are several runs,", pattern=pattern)
        raise InputError(error.notice.message, advice, code=error.notice.code) from error


def _may_be_a_tree(planned: Plan) -> bool:
    """A task has several files, or only their order tells some tables' models apart."""
    if planned.kind == "table":
        return all(re.fullmatch(r"table \d+", model) for model in planned.models)
    problems = (problem for run in planned.runs for problem in run.submission.problems)
    return any(problem.code == "two_files_for_one_task" for problem in problems)


def _with_suggested_pattern(planned: Plan, files: sources.Sources) -> Plan:
    """One problem stands for all those of a tree that was read as one run."""
    from glue_core.submissions import inferring, tree_files

    tasks = {file: task for run in planned.runs for file, task in run.files.items()}
    paths = tree_files.inner_paths([file for file in files if isinstance(file, Upload)], tasks)
    if (pattern := inferring.infer_pattern(paths, planned.benchmark)) is None:
        return planned
    problem = notice(
        "The files hold several runs.",
        fix("To read each on its own,", pattern=pattern),
        code="tree_without_pattern",
    )
    return Plan(planned.benchmark, "tree", (), planned.destination, problem, pattern)

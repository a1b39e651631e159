"""Sum up one run's results, and the files that gave none, as a submission."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.ingest import score_tables
from glue_core.ingest.configs import backbone_of
from glue_core.ingest.grouping import RunFiles, prompt_of
from glue_core.ingest.opening import Opener
from glue_core.ingest.orders import parse_orders
from glue_core.ingest.outcomes import Failure, Result, Weight, said_once
from glue_core.ingest.parts import About
from glue_core.ingest.readers import MARKDOWN, has_name
from glue_core.ingest.records import Reading, Submission
from glue_core.ingest.uploads import is_wanted
from glue_core.notices import Notice, fix, notice
from glue_core.text import listed

SAVE_PREDICTIONS = (
    "These scores are self-reported: they come without predictions. Significance tests, "
    "measured intervals and example lists need the predictions. To save them, add one line "
    "before trainer.train(), with your task's name:\n"
    '    glue_core.track(trainer, "rte")\n'
    "With lm-evaluation-harness, pass --log_samples."
)


def submission_of(by_task: Mapping[str, Result], run: RunFiles, opener: Opener) -> Submission:
    """Put together what was read for one run, with all of its problems at once."""
    left_out, split = run.left_out, run.split
    benchmark = opener.benchmark
    results = {key: _about_its_task(by_task[key]) for key in benchmark.tasks if key in by_task}
    failures = {failure: failure.weigh(results) for failure in left_out.failures}
    stopping = [failure for failure in failures if failures[failure] is Weight.STOPS]
    notable = [failure for failure in failures if failures[failure] is Weight.WARNS]
    skipped = left_out.skipped | {f.file: f.error.notice for f in failures if f not in stopping}
    failed = [_failed(failure, split) for failure in stopping]
    readings = (*_one_for_each_file(list(results.values()), benchmark), *failed)
    if not readings:
        questions = tuple(failure.question for failure in notable if failure.question)
        problems = (_nothing_found(notable, skipped),)
        return Submission(split, skipped=skipped, problems=problems, questions=questions)
    passed_over = said_once(_failed(failure, split) for failure in notable)
    notices = [
        *(remark for reading in readings for remark in reading.notices),
        *(notice(f"Skipped: {p.message}", *p.fixes, code=p.code) for p in passed_over),
        *left_out.warnings,
        *_remarks(results, split, opener),
        *_unused_options(results, opener),
    ]
    return Submission(
        split,
        predictions={key: r.predictions for key, r in results.items() if r.predictions},
        reported={key: r.reported for key, r in results.items() if r.reported},
        readings=readings,
        skipped={f: why for f, why in skipped.items() if all(r.file != f for r in readings)},
        problems=said_once(failed),
        notices=tuple(dict.fromkeys(notices)),
        questions=tuple(failure.question for failure in stopping if failure.question),
        reported_rows={
            key: result.reading.rows
            for key, result in results.items()
            if result.reported and result.reading.rows < result.task.split(split).rows
        },
        about={key: about for key, result in results.items() if (about := _about(result, opener))},
        history={key: result.history for key, result in results.items() if result.history},
        best_epoch=tuple(key for key, result in results.items() if result.best_epoch),
        model=run.model,
        seed=run.seed,
        settings=run.settings,
        prompt=run.prompt,
        prompts=run.prompts,
    )


def with_table(runs: list[Submission], opener: Opener, *, in_tree: bool) -> list[Submission]:
    """Deal with the tables of scores that stand beside other results.

    In a run's own folder, one model's scores give the tasks that no other file has.
    """
    for table in opener.score_tables:
        is_prose = has_name(table.file, MARKDOWN)  # a README may quote anyone's scores
        models = []
        if in_tree and table.lines and not is_prose and len({r.split for r in runs}) == len(runs):
            models = score_tables.runs_of([table], opener.benchmark, opener.options)
        if len(models) == 1:
            by_split = {run.split: run for run in runs if run.readings}
            run = by_split.get(models[0].split, Submission(models[0].split))
            by_split[run.split] = _filled_in(run, models[0], opener.benchmark)
            runs = list(by_split.values())
            continue
        reason = f"{table.file} is a table of scores. To save its models, give it on its own."
        skipped = {table.file: notice(reason, code="score_table")}
        warnings = () if is_prose else (notice(f"Skipped: {reason}", code="score_table"),)
        runs = [
            replace(run, skipped=run.skipped | skipped, notices=(*run.notices, *warnings))
            for run in runs
        ]
    return runs


def _filled_in(run: Submission, table: Submission, benchmark: Benchmark) -> Submission:
    held = benchmark.select([*run.predictions, *run.reported, *run.unnamed])
    taken = {name for task in held for name in (task.key, task.unit)}

    def new(by_task: Mapping[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in by_task.items() if key.split("/")[0] not in taken}

    return replace(
        run,
        reported=run.reported | new(table.reported),
        reported_rows=run.reported_rows | new(table.reported_rows),
        unnamed=run.unnamed | new(table.unnamed),
        spreads=run.spreads | new(table.spreads),
        history=run.history | new(table.history),
        best_epoch=(*run.best_epoch, *new(dict.fromkeys(table.best_epoch))),
        readings=(*run.readings, *table.readings),
        problems=(*run.problems, *table.problems),
        questions=(*run.questions, *table.questions),
        notices=(*run.notices, *(n for n in table.notices if n.code != "split_assumed")),
    )


def _failed(failure: Failure, split: str) -> Reading:
    task = failure.task or (failure.clues.tasks[0][0] if failure.clues.has_task else None)
    source = failure.source
    return Reading(
        failure.file,
        task.key if task else None,
        split if failure.task else None,
        how=source.part.format if source else "",
        problems=(failure.error.notice,),
    )


def _nothing_found(notable: Sequence[Failure], skipped: Mapping[str, Notice]) -> Notice:
    """The problem where no file gave anything."""
    reasons = tuple(failure.error.notice for failure in notable if failure.source)
    foreign = [reason for reason in reasons if reason.code == "other_benchmark"]
    if foreign or len(reasons) == 1:
        return (foreign or reasons)[0]
    likely = {failure.file for failure in notable}
    files = sorted(skipped, key=lambda file: (file not in likely, not is_wanted(file)))
    reasons = said_once(Reading(file, problems=(skipped[file],)) for file in files)[:5]
    sentences = [
        "No predictions were found. Give one file for each task, named after the task. Each line "
        "should have an index and a prediction. To read a checkpoint's folder, give its own path.",
        *(reason.message for reason in reasons),
    ]
    fixes = next((reason.fixes for reason in reasons if reason.fixes), ())
    return notice(" ".join(sentences), *fixes, code="nothing_found")


def _about_its_task(result: Result) -> Result:
    notices = (
        remark.model_copy(update={"task": result.task.key}) for remark in result.reading.notices
    )
    return replace(result, reading=replace(result.reading, notices=tuple(notices)))


def _about(result: Result, opener: Opener) -> About:
    """What is worth keeping with the run: a filter only if there was a choice."""
    chosen = {"prompt": prompt_of(result.source), "filter": result.reading.filter}
    chosen["backbone"] = backbone_of(result.source.file, opener.backbones)
    return {**result.source.part.about, **{key: name for key, name in chosen.items() if name}}


def _one_for_each_file(results: Sequence[Result], benchmark: Benchmark) -> Iterator[Reading]:
    """A file of scores for several tasks has one reading, without a task."""
    by_file: dict[str, list[Result]] = {}
    for result in results:
        by_file.setdefault(result.source.file, []).append(result)
    for first, *others in by_file.values():
        if not others or first.predictions:
            yield from (result.reading for result in (first, *others))
            continue
        readings = [result.reading for result in (first, *others)]
        names = listed(result.task.name for result in (first, *others))
        yield replace(
            first.reading,
            task=None,
            rows=sum(reading.rows for reading in readings),
            how=f"{first.source.part.format}; self-reported scores of {names}",
            notices=tuple(remark for reading in readings for remark in reading.notices),
        )


def _remarks(results: Mapping[str, Result], split: str, opener: Opener) -> Iterator[Notice]:
    benchmark = opener.benchmark
    without_log = [result.task.name for result in results.values() if not result.history]
    if opener.options.epoch and without_log:
        told = (
            f"No epoch was chosen for {listed(without_log)}: the files have no log of evaluations "
            "on these examples during training. The results count as they are."
        )
        if split != "dev":
            told = "No epoch was chosen: these results are for test, and only dev can choose."
        yield notice(told, code="no_epoch")
    if any(result.reported for result in results.values()):
        yield notice(SAVE_PREDICTIONS, code="self_reported")
    scored = [task.key for unit in benchmark.scored.values() for task in unit]
    if not all(key in results and results[key].predictions for key in scored):
        return
    for key, task in benchmark.tasks.items():
        if task.in_zip and task.diagnostic and key not in results:
            model = benchmark.unit_name(benchmark.tasks[task.trains_on].unit)
            whose = "your model" if task.trains_on == key else f"your {model} model"
            yield notice(
                f"There is no {task.file}. Add it to get a diagnostic score here. It should "
                f"contain the predictions of {whose} on the diagnostic set.",
                fix("To get its inputs,", command=f"data export --task {key}"),
                code="no_diagnostic_set",
                task=key,
            )


def _unused_options(results: Mapping[str, Result], opener: Opener) -> Iterator[Notice]:
    options, sources = opener.options, opener.sources
    numbered = {key for key, result in results.items() if result.reading.numeric}
    orders = parse_orders(options.labels, opener.benchmark)
    if orders and all(numbered.isdisjoint(order.by_task) for order in orders):
        yield notice(
            "The label order that you gave was not used: no file has class numbers for those "
            "labels.",
            code="option_unused",
        )
    known: dict[str, set[str | None]] = {
        "filter": {source.part.filter for source in sources},
        "prompt": {name for s in sources for name in (s.part.task_name, prompt_of(s))},
    }
    for option, names in known.items():
        if (name := getattr(options, option)) and name not in names:
            told = f"The {option} '{name}' was not used: these files have none of that name."
            yield notice(told, code="option_unused")

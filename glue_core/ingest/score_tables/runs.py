"""Make a self-reported run of each model in some tables of scores."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import PurePosixPath
from typing import Any

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, refuse
from glue_core.formats import limits
from glue_core.formats.table import quoted
from glue_core.ingest import history, naming
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.readers.context import timed_rows
from glue_core.ingest.readers.score_keys import CAP, COUNT, Key
from glue_core.ingest.records import Reading, Submission
from glue_core.ingest.score_tables import context, details, grouping
from glue_core.ingest.score_tables.cells import scores_in
from glue_core.ingest.score_tables.grouping import SECTION, Result, RunKey
from glue_core.ingest.score_tables.headings import count_heading, words
from glue_core.ingest.score_tables.records import ScoreTable
from glue_core.ingest.score_tables.values import UNNAMED, ValueReader
from glue_core.notices import Notice, fix, notice
from glue_core.text import first_few, listed, squash
from glue_core.vocabulary import FROM_MNLI, SEED_HEADINGS

_HOW = "a table of self-reported scores"
_WHOLE = re.compile(r"[1-9]\d{0,9}(\.0)?|[1-9]\d{0,2}([,. ']\d{3})+")


def runs_of(
    tables: Sequence[ScoreTable], benchmark: Benchmark, options: ReadOptions
) -> list[Submission]:
    """Return a self-reported run for each model. All have the tables' questions and notices."""
    refuse(table.fault for table in tables if table.fault)
    files = list(dict.fromkeys(table.file for table in tables))
    readings = tuple(Reading(file, how=_HOW, reported=True) for file in files)
    blank = Submission(options.split or "dev", readings=readings, from_table=True)
    tables, notices, question = context.with_tasks(tables, benchmark, options.task)
    if question:
        return [replace(blank, problems=(question.problem,), questions=(question,))]
    for count in (len(tables), len({line.name for table in tables for line in table.lines})):
        _check_count(count, files)
    reader = ValueReader(benchmark, options.metrics)
    notices += (remark for table in tables for remark in table.notices)
    results = _results(tables, reader, options, notices)
    runs: dict[RunKey, list[Result]] = {}
    for number in dict.fromkeys(result.run.table for result in results):
        runs |= grouping.by_run([r for r in results if r.run.table == number], benchmark)
    if not runs:
        whose = f" for {options.task}" if options.task else ""
        why = " ".join(remark.message for remark in notices) or "Check the headings."
        raise InputError(f"There are no scores{whose} in {listed(files)}. {why}", code="no_scores")
    _check_count(len(runs), files)
    names = grouping.names_apart(list(runs))
    submissions = []
    for run, its_results in runs.items():
        split = run.split or "dev"
        named = replace(blank, split=split, model=names[run], seed=run.seed, settings=run.settings)
        submissions.append(_with_scores(named, its_results, benchmark, options.epoch, notices))
        if len(tables) > 1 and (title := "; ".join(filter(None, run.titles[1:]))):
            submissions[-1].details["metadata"].setdefault("table", title[:500])
    units = {value.heading.unit for result in results for value in result.values}
    questions = tuple(
        asked
        for (unit, count), asked in reader.questions.items()
        if unit in units and (unit, count) not in reader.answers
        if asked.required or any(unit in run.unnamed for run in submissions)
    )
    notices += (
        *reader.notices,
        *_on_columns(tables, benchmark),
        *_on_options(results, reader, options),
    )
    if keys := dict.fromkeys(key for run in runs for key, _ in run.settings):
        message = f"Read as a sweep over {listed(keys)}: a board shows each model's best setting"
        notices.append(notice(f"{message} for each task.", code="sweep"))
    shared: dict[str, Any] = {
        "questions": questions,
        "problems": tuple(asked.problem for asked in questions if asked.required),
        "notices": tuple(dict.fromkeys(notices)),
    }
    return [
        replace(run, readings=tuple(replace(r, split=run.split) for r in readings), **shared)
        for run in submissions
    ]


def _check_count(runs: int, files: Sequence[str]) -> None:
    if runs > limits.MAX_SCORE_TABLE_RUNS:
        raise InputError(
            f"There are {runs:,} runs in {listed(files)}, and the limit is "
            f"{limits.MAX_SCORE_TABLE_RUNS}. Split the table.",
            code="too_many_runs",
        )


def _results(
    tables: Sequence[ScoreTable], reader: ValueReader, options: ReadOptions, notices: list[Notice]
) -> list[Result]:
    """Return what each line says of each split, for the tasks and the split that are wanted."""
    benchmark, results = reader.benchmark, []
    wanted = {task.unit for task in benchmark.select(options.task)}
    # Tables under the titles `MRPC` and `RTE` are the columns of one.
    first_with: dict[object, int] = {}
    for number, table in enumerate(tables):
        titles = grouping.titles_of(table, benchmark)
        if "" in titles:
            is_log = any(line.moment for line in table.lines)
            number = first_with.setdefault(
                (PurePosixPath(table.file).parent, titles, is_log), number
            )
        pairs = list(context.with_splits(table, benchmark))
        lines = [line for line, _ in pairs]
        sizes = details.with_clear_sizes([line.others for line in lines])
        read = reader.read(replace(table, lines=lines))
        for (line, split), others, values in zip(pairs, sizes, read, strict=True):
            seed = details.take(others, SEED_HEADINGS).removesuffix(".0")
            by_split = defaultdict(list)
            for value in (v for v in values if not wanted or v.heading.unit in wanted):
                by_split[value.heading.split or split or value.heading.trainer_split].append(value)
            for key, its_values in by_split.items():
                run = RunKey(
                    line.name, None if scores_in(seed) == () else seed, key, titles, number
                )
                results.append(
                    Result(run, its_values, others | {SECTION: line.section}, line.moment)
                )
        split, title = context.split_in_titles(table.titles, benchmark)
        if split == "test" and not options.split:
            message = f"The scores under {quoted(title)} were read as test scores."
            advice = fix("If they are on dev,", split="dev")
            notices.append(notice(message, advice, code="split_from_title"))
    splits = {result.run.split for result in results}
    if options.split in splits - {None}:
        results = [result for result in results if result.run.split in (None, options.split)]
    elif options.split and len(splits - {None}) > 1:
        message = f"{tables[0].file} has no {options.split} scores. Choose dev or test."
        raise InputError(message, code="no_scores")
    elif None in splits and not options.split:
        message = "The table does not name its split, so it was taken to be dev."
        notices.append(notice(message, fix("For test scores,", split="test"), code="split_assumed"))
    return [
        replace(r, run=replace(r.run, split=options.split or r.run.split or "dev")) for r in results
    ]


def _with_scores(
    run: Submission,
    results: Sequence[Result],
    benchmark: Benchmark,
    epoch: str | None,
    notices: list[Notice],
) -> Submission:
    """Fill in one run's scores, and what its other cells say."""
    if results[0].moment:
        run, results = _at_one_epoch(run, results, benchmark, epoch)
    values = [value for result in results for value in result.values]
    scores = {v.key: v.score.value for v in values if not v.heading.spread}
    spreads = {v.key: v.score.spread for v in values} | {
        v.key: v.score.value for v in values if v.heading.spread
    }
    reported: dict[str, dict[str, float]] = {}
    unnamed = {}
    for (key, metric), score in scores.items():
        tasks = benchmark.named(key)
        if not tasks[0].has(run.split):
            message = f"{tasks[0].name} has no {run.split} split."
            raise InputError(message, fix("For another,", split=None), code="no_such_split")
        if metric != UNNAMED:
            reported.setdefault(key, {})[metric] = score
        elif not all(named in scores for task in tasks for named in task.task_metrics):
            unnamed[key] = score
    for key, metrics in reported.items():
        task = benchmark.tasks[key]
        reported[key] = {m: metrics[m] for m in task.metrics if m in metrics} or metrics
        if foreign := [task.metric_name(m) for m in metrics if m not in task.metrics]:
            message = (
                f"{task.name} is scored by {task.measure}, so {listed(foreign)} does not count."
            )
            notices.append(notice(message, code="other_metric"))
    kept = {(unit, UNNAMED) for unit in unnamed} | {(t, m) for t in reported for m in reported[t]}
    return replace(
        run,
        reported=reported,
        unnamed=unnamed,
        spreads={"/".join(k): sd for k, sd in spreads.items() if k in kept and sd is not None},
        reported_rows=dict(_partial(results, run.split, benchmark, notices)),
        details=_details(results, notices),
    )


def _at_one_epoch(
    run: Submission, results: Sequence[Result], benchmark: Benchmark, epoch: str | None
) -> tuple[Submission, list[Result]]:
    """Keep each task's last evaluation, or on dev its best, and save its learning curve."""
    moments: dict[str, dict[float | None, history.Evaluation]] = defaultdict(dict)
    for result in results:
        assert result.moment
        for value in (value for value in result.values if not value.heading.spread):
            task, metric = benchmark.task(value.key[0]), value.key[1]
            so_far = moments[task.key].get(result.moment.position, result.moment)
            metric = task.metrics[0] if metric == UNNAMED else metric
            metrics = {**so_far.metrics, metric: value.score.value}
            moments[task.key][so_far.position] = replace(so_far, metrics=metrics)
    curves = {
        benchmark.tasks[key]: sorted(curve.values(), key=lambda e: e.position or 0)
        for key, curve in moments.items()
    }
    best: dict[Task, history.Evaluation] = {}
    for unit in {task.unit for task in curves} if (epoch, run.split) == ("best", "dev") else ():
        best |= history.best_of({task: c for task, c in curves.items() if task.unit == unit})
    chosen = {task: best.get(task, curve[-1]) for task, curve in curves.items()}
    kept = []
    for result in results:
        now = {
            t for t, at in chosen.items() if result.moment and at.position == result.moment.position
        }
        if values := [v for v in result.values if benchmark.task(v.key[0]) in now]:
            kept.append(replace(result, values=values))
    named = {v.key[0] for result in kept for v in result.values if v.key[1] != UNNAMED}
    points = {t.key: history.points(t, c, chosen[t]) for t, c in curves.items() if t.key in named}
    return replace(run, history=points, best_epoch=tuple(t.key for t in best)), kept


def _partial(
    results: Sequence[Result], split: str, benchmark: Benchmark, notices: list[Notice]
) -> Iterator[tuple[str, int]]:
    """Yield each task that was scored on only some examples, and on how many."""
    for result in results:
        counts = list(_counts(result, split, benchmark))
        for value, (what, count, rows) in product(result.values, counts):
            tasks = benchmark.named(value.key[0])
            if count.task and set(tasks).isdisjoint(benchmark.named(count.task)):
                continue
            sizes = [task.split(split).rows for task in value.heading.tasks]
            if (count.metric == CAP and rows >= min(sizes)) or rows in (*sizes, sum(sizes)):
                continue
            where = f"{value.cell.place}: {what} is {rows:,}"
            whole = f"{tasks[0].name} {split} has {sizes[0]:,} examples"
            if rows > min(sizes) or value.key[1] == UNNAMED:
                advice = "Name the metric" if rows < min(sizes) else "Evaluate on that split"
                raise InputError(
                    f"{where}, but {whole}. {advice}, or rename the column if it counts something "
                    "else.",
                    code="wrong_size",
                )
            message = (
                f"{tasks[0].name}: a score on {rows:,} of {sizes[0]:,} examples is not ranked."
            )
            notices.append(notice(message, code="partial_scores"))
            yield tasks[0].key, rows


def _counts(result: Result, split: str, benchmark: Benchmark) -> Iterator[tuple[str, Key, int]]:
    """Yield what a line says of its examples: in which words, of which task, and how many."""
    has_spread = any(value.heading.spread or value.score.spread for value in result.values)
    has_correct = "correct" in map(squash, result.others)
    for key, text in result.others.items():
        count = count_heading("n" if has_correct and squash(key) == "total" else key, benchmark)
        if not count or count.split not in (None, split) or not _WHOLE.fullmatch(text):
            continue
        if not (has_spread and not count.split and words(key)[-1] in ("n", "count")):  # of seeds
            yield quoted(key), count, int(re.sub(r"\.0$|\D", "", text))
    timings = {key.replace("/", "_"): text for key, text in result.others.items()}
    rows = timed_rows(timings, "eval_" if split == "dev" else "test_", benchmark)
    if rows and len({value.heading.unit for value in result.values}) == 1:
        yield "the runtime times the samples per second", Key(COUNT), rows


def _details(results: Sequence[Result], notices: list[Notice]) -> dict[str, Any]:
    """What all of a run's lines agree on is the run's. The rest is a task's."""

    def texts_of(some: Sequence[Result]) -> dict[str, list[str]]:
        texts: dict[str, dict[str, None]] = defaultdict(dict)
        for key, text in (pair for result in some for pair in result.others.items()):
            if key != SECTION and scores_in(text) != ():
                texts[key][text] = None
        return {key: list(distinct) for key, distinct in texts.items()}

    texts = texts_of(results)
    first = [key for key in texts if details.PARAMETERS.fullmatch(squash(key))]
    keys = (
        list(dict.fromkeys([*first, *texts])) if len(texts) > details.MOST_COLUMNS else list(texts)
    )
    if len(keys) > details.MOST_COLUMNS:
        message = f"A run keeps {details.MOST_COLUMNS} columns as metadata. Those from"
        notices.append(
            notice(
                f"{message} {quoted(keys[details.MOST_COLUMNS])} on were left out.",
                code="columns_left_out",
            )
        )
    keys = keys[: details.MOST_COLUMNS]
    by_task = {}
    for task in dict.fromkeys(v.heading.tasks[0].key for result in results for v in result.values):
        its = texts_of(
            [r for r in results if any(v.heading.tasks[0].key == task for v in r.values)]
        )
        varied = {key: ", ".join(its[key]) for key in keys if key in its and len(texts[key]) > 1}
        by_task[task] = details.metadata_of(varied)
    common = {key: texts[key][0] for key in keys if len(texts[key]) == 1}
    return details.details_of(common) | {"task_metadata": by_task}


def _on_columns(tables: Sequence[ScoreTable], benchmark: Benchmark) -> Iterator[Notice]:
    """Name the columns that look like scores, but were not read as such."""
    keys = dict.fromkeys(key for table in tables for line in table.lines for key in line.others)
    near, foreign = [], {}
    for key in (key for key in keys if key != FROM_MNLI and not count_heading(key, benchmark)):
        if other := naming.elsewhere(key, naming.clues(key, "", benchmark), benchmark):
            foreign[quoted(key)] = other[0].key
        elif naming.tasks_in(key, benchmark) or re.match(r"(?i)(result|score)s?\W+\w", key):
            near.append(quoted(key))
    if near:
        yield notice(
            f"Kept as metadata, not as scores: {first_few(near)}. For scores, write a heading like "
            "'MRPC' or 'MRPC (F1)'.",
            code="not_read_as_scores",
        )
    if foreign:
        yield notice(
            f"Kept as metadata, since {benchmark.name} has no such task: {first_few(foreign)}.",
            fix("To read them as scores,", benchmark=next(iter(foreign.values()))),
            code="other_benchmark",
        )


def _on_options(
    results: Sequence[Result], reader: ValueReader, options: ReadOptions
) -> Iterator[Notice]:
    """Say which of the user's options were not used, and which epoch counts."""
    for (unit, count), keys in reader.answers.items():
        if (unit, count) not in reader.questions and len({task for task, _ in keys}) == 1:
            yield notice(
                f"{reader.benchmark.unit_name(unit)}: the metrics that you gave were not used, "
                f"since no {'pair' if count > 1 else 'single number'} lacks them.",
                code="metrics_unused",
            )
    if not any(result.moment for result in results):
        if options.epoch:
            yield notice("No epoch was chosen: the table is not a training log.", code="no_log")
    elif options.epoch == "best":
        message = (
            "Each dev score is the best in its log, which flatters it. A test score is the last."
        )
        yield notice(message, code="best_epoch")
    elif not options.epoch:
        message = "Read as a training log: each run's last evaluation counts."
        yield notice(message, fix("For the best on dev,", epoch="best"), code="last_epoch")

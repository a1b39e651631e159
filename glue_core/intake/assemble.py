"""Put a submission together from its files, with all of its problems at once."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, unknown
from glue_core.intake import naming
from glue_core.intake.checking import check_scores, check_table
from glue_core.intake.columns import find_column
from glue_core.intake.matching import SPLITS, possible_splits, whole_splits
from glue_core.intake.orders import Given, parse_orders
from glue_core.intake.records import Hints, InMemory, Reading, Submission, Upload
from glue_core.intake.scan import Candidate, Scan, scan
from glue_core.intake.splits import Sorted, sort_by_split
from glue_core.predictions import Notice
from glue_core.text import listed

# Gets the public labels of some tasks, and returns why for each that it could not.
Fetch = Callable[[Sequence[Task], str], Mapping[str, str]]

SAVE_PREDICTIONS = (
    "These scores are self-reported, so they get no intervals, tests or examples. To have those, "
    "save the dev predictions after trainer.evaluate():\n"
    "    logits = trainer.predict(eval_dataset).predictions\n"
    '    np.save(f"{training_args.output_dir}/dev_predictions.npy", logits)\n'
    "With lm-evaluation-harness, pass --log_samples."
)


@dataclass(frozen=True)
class _Job:
    benchmark: Benchmark
    hints: Hints
    given: list[Given]
    found: Scan
    by_split: Sorted
    fetch: Fetch | None


def read(
    sources: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints,
    per_file: Mapping[str, Hints],
    fetch: Fetch | None = None,
) -> Submission:
    """One split's results. Where the files hold both, `hints.split` picks one."""
    try:
        job = _prepare(sources, benchmark, hints, per_file, fetch)
    except InputError as error:
        return Submission(hints.split or "dev", problems=(str(error),))
    known = job.by_split.known
    tables = [find for find in known if find.table]
    # Predictions outweigh reported scores, and files that are surely results outweigh others.
    leading = [find for find in tables if find.sure] or tables or list(known)
    splits = [known[find] for find in leading]
    split = hints.split or (max(SPLITS, key=splits.count) if splits else _named(job))
    others = [find for find in known if known[find] != split]
    if hints.split and len(others) == len(known):  # nothing to pick from, so it overrides
        return _submission(job, split, job.found.finds)
    submission = _submission(job, split, [f for f in job.found.finds if f not in others])
    if not hints.split and len(set(splits)) > 1:
        return _mixed(job, submission, [find for find in others if find in leading])
    if not others:
        return submission
    other = known[others[0]]
    files = [f.file for f in others if f.file not in {r.file for r in submission.readings}]
    notice = (
        f"Left out, as results for {other}: {listed(dict.fromkeys(f.file for f in others))}. "
        f"Pass --split {other} to take those instead."
    )
    return replace(
        submission,
        skipped={**submission.skipped, **{file: f"{file} is for {other}." for file in files}},
        notices=(*submission.notices, Notice(task=None, message=notice)),
    )


def read_splits(
    sources: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints,
    fetch: Fetch | None = None,
    *,
    assume: str = "dev",
) -> list[Submission]:
    """A submission for each split that the files hold. `assume` is for those that do not say."""
    try:
        job = _prepare(sources, benchmark, hints, {}, fetch)
    except InputError as error:
        return [Submission(assume, problems=(str(error),))]
    where = {**job.by_split.known, **dict.fromkeys(job.by_split.assumed, assume)}
    splits = [split for split in SPLITS if split in where.values()] or [assume]
    return [
        _submission(job, split, [f for f in job.found.finds if where.get(f, split) == split])
        for split in splits
    ]


def _prepare(
    sources: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints,
    per_file: Mapping[str, Hints],
    fetch: Fetch | None,
) -> _Job:
    for told in (hints, *per_file.values()):
        if told.task and not naming.spelled(told.task, benchmark):
            raise unknown(f"{benchmark.name} task", told.task, benchmark.tasks)
        if told.split not in (None, *SPLITS):
            raise unknown("split", str(told.split), SPLITS)
    given = parse_orders(hints.labels, benchmark)
    found = scan(sources, benchmark, hints, per_file)
    return _Job(benchmark, hints, given, found, sort_by_split(found.finds), fetch)


def _named(job: _Job) -> str:
    """The split of a submission none of whose files has one of its own, such as AX alone."""
    splits = {find.hints.split or find.clues.split for find in job.by_split.either}
    return "test" if splits == {"test"} and not job.by_split.assumed else "dev"


def _mixed(job: _Job, submission: Submission, others: Sequence[Candidate]) -> Submission:
    split = job.by_split.known[others[0]]
    problem = (
        f"The files are for two splits: {listed(find.file for find in others)} for {split}, the "
        f"rest for {submission.split}. Dev and test are kept apart: pass --split to take one."
    )
    readings = [
        replace(_failed(find, problem), split=split, task=find.task.key if find.task else None)
        for find in others
    ]
    return replace(
        submission,
        readings=(*submission.readings, *readings),
        problems=(problem, *submission.problems),
    )


def _submission(job: _Job, split: str, finds: Sequence[Candidate]) -> Submission:
    tasks = list(dict.fromkeys(f.task for f in finds if f.task and f.table and not f.problem))
    result = Submission(split, skipped=dict(job.found.skipped))
    result.unavailable.update(job.fetch(tasks, split) if job.fetch and tasks else {})
    readings: list[Reading] = []
    for find in sorted(finds, key=lambda find: find.scores is not None):
        if reading := _reading(job, find, finds, tasks, result, readings):
            readings.append(reading)
    taken = {reading.file for reading in readings}
    skipped = {file: why for file, why in result.skipped.items() if file not in taken}
    problems = tuple(dict.fromkeys(problem for r in readings for problem in r.problems))
    order = [key for key in job.benchmark.tasks if key in result.predictions]
    result = replace(
        result,
        predictions={key: result.predictions[key] for key in order},
        readings=_one_a_file(readings, job.benchmark),
        skipped=skipped,
        problems=problems if readings else (_nothing(skipped),),
    )
    own = [Notice(task=r.task, message=message) for r in readings for message in r.notices]
    return replace(result, notices=(*own, *_notices(job, result)))


def _reading(
    job: _Job,
    find: Candidate,
    finds: Sequence[Candidate],
    tasks: Sequence[Task],
    result: Submission,
    before: Sequence[Reading],
) -> Reading | None:
    """Check a file, and enter its results in `result`. None if it is passed over."""
    task, split = find.task, result.split
    if find.problem or task is None:
        return _failed(find, find.problem or "")
    rival = next((reading for reading in before if reading.task == task.key), None)
    if find.scores:
        reading, figures = check_scores(find, find.scores, task, split)
        same = figures.items() <= result.reported.get(task.key, {}).items() and bool(figures)
        if rival and (same or not rival.reported):
            result.skipped[find.file] = f"{rival.file} is used for {task.name} instead."
            return None
        if figures and not rival:
            result.reported[task.key] = figures
    elif find.table:
        hints = job.hints
        if hints.column and find_column(find.table, hints.column) is None:
            had = (f.table and find_column(f.table, hints.column) is not None for f in finds)
            hints = replace(hints, column=None) if any(had) else hints
        reading, answers = check_table(
            find, find.table, task, split, job.benchmark, hints, job.given, tasks
        )
        if find in job.by_split.assumed and not hints.split:
            reading = _assumed(find, task, reading)
        if reading.problems and not find.sure:
            result.skipped[find.file] = reading.problems[0]
            job.found.notable.append(find.file)
            return None
        if answers and not (rival or reading.problems):
            result.predictions[task.key] = answers
    if rival:
        twice = (
            f"{rival.file} and {find.file} are both for {task.name}. Give one of them; to keep "
            "several seeds, use `glueboard add FOLDER --pattern`."
        )
        return replace(reading, problems=(*reading.problems, twice))
    return reading


def _assumed(find: Candidate, task: Task, reading: Reading) -> Reading:
    if find.table is None or reading.problems:
        return reading
    other = next(split for split in SPLITS if split != reading.split)
    if whole_splits(task, reading.rows):
        cause = f"{task.name}'s dev and test are one size"
    elif other in possible_splits(task, find.table, find.ids):
        cause = "These ids are in both dev and test"
    else:
        return reading
    notice = (
        f"{cause}, and nothing says which this is: it was taken for {reading.split}. "
        f"If it is {other}, pass --split {other}."
    )
    return replace(reading, notices=(*reading.notices, notice))


def _failed(find: Candidate, problem: str) -> Reading:
    task = find.task or (find.clues.tasks[0][0] if find.clues.own else None)
    rows = len(find.table or ())
    return Reading(
        find.file, task.key if task else None, None, rows, find.form, problems=(problem,)
    )


def _one_a_file(readings: Sequence[Reading], benchmark: Benchmark) -> tuple[Reading, ...]:
    """A file of scores for several tasks has one reading, without a task."""
    by_file: dict[str, list[Reading]] = {}
    for reading in readings:
        by_file.setdefault(reading.file, []).append(reading)
    merged = []
    for first, *rest in by_file.values():
        parts = [first, *rest]
        names = listed(benchmark.tasks[part.task].name for part in parts if part.task)
        whole = replace(
            first,
            task=None,
            rows=sum(part.rows for part in parts),
            how=f"{first.how.partition(';')[0]}; self-reported scores of {names}",
            problems=tuple(dict.fromkeys(text for part in parts for text in part.problems)),
            notices=tuple(text for part in parts for text in part.notices),
        )
        merged.append(whole if rest else first)
    return tuple(merged)


def _nothing(skipped: Mapping[str, str]) -> str:
    reasons = list(dict.fromkeys(skipped.values()))
    reasons.sort(key=lambda why: why.endswith("holds results."))
    return " ".join(
        [
            "No predictions were found. Give a file for each task, named after it, with an index "
            "and a prediction on each line.",
            *reasons[:5],
        ]
    )


def _notices(job: _Job, result: Submission) -> Iterator[Notice]:
    for file in dict.fromkeys(job.found.notable):
        if file in result.skipped and result.readings:
            yield Notice(task=None, message=f"Passed over: {result.skipped[file]}")
    numbered = {reading.task for reading in result.readings if reading.numeric}
    if job.given and not result.problems and not any(numbered & {*g.orders} for g in job.given):
        message = "--labels changed nothing: no file has class numbers for those labels."
        yield Notice(task=None, message=message)
    if result.reported:
        yield Notice(task=None, message=SAVE_PREDICTIONS)
    tasks = job.benchmark.tasks
    if all(key in result.predictions for key, task in tasks.items() if not task.diagnostic):
        read = {reading.task for reading in result.readings}
        for key, task in tasks.items():
            if task.diagnostic and not task.shipped and key not in read:
                model = job.benchmark.unit_name(tasks[task.trains_on].unit)
                whose = "your model" if task.trains_on == key else f"your {model} model"
                message = (
                    f"There is no {task.file}. It holds the answers of {whose} to the diagnostic "
                    f"set (glueboard data export --task {key}), and is scored here."
                )
                yield Notice(task=key, message=message)

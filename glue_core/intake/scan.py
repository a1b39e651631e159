"""Open every file, and find out what each is for. The labels are not needed yet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from glue_core.benchmark import Benchmark, Task, squash
from glue_core.errors import InputError
from glue_core.intake import limits, matching, naming, readers, uploads
from glue_core.intake.conventions import PREDICTION_HEADING
from glue_core.intake.ids import Ids, find_ids
from glue_core.intake.naming import Clues
from glue_core.intake.readers import objects
from glue_core.intake.records import Hints, InMemory, Upload
from glue_core.intake.table import NotResultsError, Report, Scores, Table


@dataclass(frozen=True, eq=False)
class Candidate:
    """A table, one task's reported scores, or the reason why a file gave neither."""

    file: str
    clues: Clues
    hints: Hints  # those for this file alone
    sure: bool  # it is meant as results, so a fault in it is the user's to mend
    form: str = ""
    table: Table | None = None
    ids: Ids | None = None
    scores: Scores | None = None
    task: Task | None = None
    problem: str | None = None


@dataclass(frozen=True)
class Scan:
    finds: list[Candidate] = field(default_factory=list)
    skipped: dict[str, str] = field(default_factory=dict)
    notable: list[str] = field(default_factory=list)  # skipped, though they may have been meant


def scan(
    sources: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints,
    own: Mapping[str, Hints],
) -> Scan:
    found = Scan()
    files = _opened(sources, benchmark, own, found)
    alone = len(files) == 1 and not found.finds
    for source in files:
        context = source.context if isinstance(source, Upload) else ""
        clues = naming.clues(source.name, context, benchmark)
        mine = own.get(source.name, Hints())
        meant = alone or isinstance(source, InMemory) or source.name in own
        try:
            parts = _parts(source, benchmark, clues, mine, meant=meant)
        except InputError as error:
            foreign = isinstance(error, NotResultsError)
            stray = foreign and "/" in source.name  # such as a folder's only file, config.json
            sure = (meant and not stray) or clues.plain or (clues.results and not foreign)
            find = Candidate(source.name, clues, mine, sure, problem=str(error))
            _take(found, find, notable=clues.own or clues.results or not foreign)
            continue
        for part in parts:
            inner = naming.clues(part.file, context, benchmark)
            told = own.get(part.file, mine)
            if isinstance(source, InMemory) and not told.task:
                inner = replace(inner, tasks=(naming.spelled(source.name, benchmark),), firm=True)
            if told.skip:
                found.skipped[part.file] = "Left out, as asked."
                continue
            find = Candidate(part.file, inner, told, meant and len(parts) == 1, part.format)
            for one in _identified(find, part, benchmark, hints, alone=alone and len(parts) == 1):
                _take(found, one, notable=one.clues.own or "/" not in one.file)
    return _of_task(found, benchmark, hints)


def _opened(
    sources: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    own: Mapping[str, Hints],
    found: Scan,
) -> list[Upload | InMemory]:
    """The files, with zips unpacked, each under a name of its own."""
    size = sum(len(source.data) for source in sources if isinstance(source, Upload))
    if size > limits.MAX_UPLOAD_BYTES:
        raise limits.too_large(sources[0].name if len(sources) == 1 else "The upload", size)
    files: dict[str, Upload | InMemory] = {}
    room = limits.MAX_UNPACKED_BYTES
    for source in sources:
        source = replace(source, name=uploads.printable(source.name))
        inner: Sequence[Upload | InMemory] = [source]
        mine = own.get(source.name, Hints())
        if isinstance(source, Upload) and uploads.is_archive(source) and not mine.skip:
            try:
                inner = unpacked = uploads.unpack(source, room)
            except InputError as error:
                clues = naming.clues(source.name, "", benchmark)
                found.finds.append(Candidate(source.name, clues, mine, True, problem=str(error)))
                continue
            room -= sum(len(file.data) for file in unpacked)
        for file in inner:
            name, copies = file.name, 1
            while name in files:
                copies += 1
                name = f"({copies})/{file.name}"
            files[name] = replace(file, name=name)
    for name in [name for name in files if own.get(name, Hints()).skip]:
        found.skipped[name] = "Left out, as asked."
        del files[name]
    return list(files.values())


def _parts(
    source: Upload | InMemory, benchmark: Benchmark, clues: Clues, mine: Hints, *, meant: bool
) -> list[Table | Report]:
    if isinstance(source, InMemory):
        return objects.read(source.name, source.answers, benchmark)
    readers.refuse_by_name(source.name)
    unknown = not uploads.is_wanted(source.name)
    if unknown and not (source.data and (meant or clues.plain or clues.results)):
        raise NotResultsError(f"{source.name} is not a kind of file that holds results.")
    if clues.gold and not meant:
        raise NotResultsError(
            f"{source.name} is named like gold labels. If it holds predictions, rename it."
        )
    return readers.read_file(source, benchmark)


def _identified(
    find: Candidate, part: Table | Report, benchmark: Benchmark, hints: Hints, *, alone: bool
) -> list[Candidate]:
    if isinstance(part, Report):
        finds = [replace(find, scores=scores, sure=True) for scores in part.scores]
        alone &= len(finds) == 1
        return [_with_task(one, benchmark, hints, alone=alone) for one in finds]
    headed = any(PREDICTION_HEADING.search(squash(name)) for name in part.names)
    sure = find.sure or find.clues.plain or find.clues.results or headed or bool(part.writer)
    find = replace(find, table=part, sure=sure)
    try:
        table, ids = find_ids(part)
    except InputError as error:
        return [replace(_with_task(find, benchmark, hints, alone=alone), problem=str(error))]
    find = _with_task(replace(find, table=table, ids=ids), benchmark, hints, alone=alone)
    sized = find.task and find.clues.firm and matching.whole_splits(find.task, len(table))
    return [replace(find, sure=sure or bool(sized))]


def _with_task(find: Candidate, benchmark: Benchmark, hints: Hints, *, alone: bool) -> Candidate:
    """`--task` overrides a lone file's task. Among several, it is for those that name none."""
    rows = find.scores.rows if find.scores else len(find.table or ())
    clues = find.clues
    named = find.scores.task if find.scores else None
    unnamed = not (named or clues.firm)
    sized = any(matching.whole_splits(task, rows) for task in benchmark.tasks.values())
    forced = hints.task if alone or (unnamed and not sized) else None
    try:
        if told := forced or named:
            tasks = naming.spelled(told, benchmark) or (benchmark.task(told),)
            clues = replace(clues, tasks=(tasks,), firm=True)
        if find.hints.task and not (named and not alone):
            return replace(find, task=benchmark.task(find.hints.task))
        return replace(find, task=matching.choose_task(find.file, rows, clues, benchmark))
    except InputError as error:
        if hints.task and unnamed:  # the size fits several tasks
            return replace(find, task=benchmark.task(hints.task))
        return replace(find, problem=str(error))


def _take(found: Scan, find: Candidate, *, notable: bool) -> None:
    if find.problem is None or find.sure:
        found.finds.append(find)
        return
    found.skipped[find.file] = find.problem
    if notable and (uploads.is_wanted(find.file) or find.clues.own or find.clues.results):
        found.notable.append(find.file)


def _of_task(found: Scan, benchmark: Benchmark, hints: Hints) -> Scan:
    """With `--task`, the files of other tasks are left out."""
    if hints.task is None:
        return found
    wanted = naming.spelled(hints.task, benchmark)
    kept = []
    for find in found.finds:
        task = find.task or (find.clues.tasks[0][0] if find.clues.plain else None)
        if task and task not in wanted and not find.hints.task:
            found.skipped[find.file] = f"{find.file} is for {task.name}, not for {hints.task}."
        else:
            kept.append(find)
    return replace(found, finds=kept)

"""Open every file, and find out what each is for. The labels are not needed yet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.intake import matching, naming, readers, uploads
from glue_core.intake.conventions import PREDICTION_HEADING
from glue_core.intake.ids import Ids, find_ids
from glue_core.intake.naming import Clues
from glue_core.intake.readers import objects
from glue_core.intake.records import Hints, InMemory, Report, ReportedScores, Skipped, Upload
from glue_core.notices import Notice, notice
from glue_core.tables import limits, refuse_by_name
from glue_core.tables.table import NotResultsError, Table
from glue_core.text import printable, squash


@dataclass(frozen=True, eq=False)
class Candidate:
    """A table, one task's reported scores, or the reason why a file gave neither."""

    file: str
    clues: Clues
    hints: Hints  # those for this file alone
    sure: bool  # it is meant as results, so a fault in it is the user's to fix
    form: str = ""
    table: Table | None = None
    ids: Ids | None = None
    scores: ReportedScores | None = None
    task: Task | None = None
    problem: Notice | None = None


_AS_ASKED = notice("Skipped, as you asked.")


def scan(
    sources: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints,
    per_file: Mapping[str, Hints],
) -> list[Candidate | Skipped]:
    files, broken = _unpacked(sources, benchmark, per_file)
    left_out = [Skipped(name, _AS_ASKED) for name in files if per_file.get(name, Hints()).skip]
    wanted = [file for name, file in files.items() if not per_file.get(name, Hints()).skip]
    alone = len(wanted) == 1 and not broken
    opened = (one for file in wanted for one in _open(file, benchmark, hints, per_file, alone))
    return [_if_for_task(one, benchmark, hints) for one in (*broken, *left_out, *opened)]


def _unpacked(
    sources: Sequence[Upload | InMemory], benchmark: Benchmark, per_file: Mapping[str, Hints]
) -> tuple[dict[str, Upload | InMemory], list[Candidate]]:
    """The files, those in zips too, each under a name of its own; and the zips that are broken."""
    size = sum(len(source.data) for source in sources if isinstance(source, Upload))
    if size > limits.MAX_UPLOAD_BYTES:
        raise limits.too_large(sources[0].name if len(sources) == 1 else "The upload", size)
    files: dict[str, Upload | InMemory] = {}
    broken, room = [], limits.MAX_UNPACKED_BYTES
    for source in sources:
        source = replace(source, name=printable(source.name))
        inner: Sequence[Upload | InMemory] = [source]
        mine = per_file.get(source.name, Hints())
        if isinstance(source, Upload) and uploads.is_archive(source) and not mine.skip:
            try:
                inner = unpacked = uploads.unpack(source, room)
            except InputError as error:
                clues = naming.clues(source.name, "", benchmark)
                broken.append(Candidate(source.name, clues, mine, True, problem=error.notice))
                continue
            room -= sum(len(file.data) for file in unpacked)
        for file in inner:
            name, copies = file.name, 1
            while name in files:
                copies += 1
                name = f"({copies})/{file.name}"
            files[name] = replace(file, name=name)
    return files, broken


def _open(
    source: Upload | InMemory,
    benchmark: Benchmark,
    hints: Hints,
    per_file: Mapping[str, Hints],
    alone: bool,
) -> Iterator[Candidate | Skipped]:
    context = source.context if isinstance(source, Upload) else ""
    clues = naming.clues(source.name, context, benchmark)
    mine = per_file.get(source.name, Hints())
    meant = alone or isinstance(source, InMemory) or source.name in per_file
    try:
        parts = _parts(source, benchmark, clues, meant=meant)
    except InputError as error:
        foreign = isinstance(error, NotResultsError)
        stray = foreign and "/" in source.name  # such as a folder's only file, config.json
        sure = (meant and not stray) or clues.plain or (clues.results and not foreign)
        failed = Candidate(source.name, clues, mine, sure, problem=error.notice)
        yield _unless_stray(failed, notable=clues.own or clues.results or not foreign)
        return
    for part in parts:
        inner = naming.clues(part.file, context, benchmark)
        told = per_file.get(part.file, mine)
        if isinstance(source, InMemory) and not told.task:
            inner = replace(inner, tasks=(benchmark.named(source.name),), firm=True)
        if told.skip:
            yield Skipped(part.file, _AS_ASKED)
            continue
        found = Candidate(part.file, inner, told, meant and len(parts) == 1, part.format)
        for one in _identified(found, part, benchmark, hints, alone=alone and len(parts) == 1):
            yield _unless_stray(one, notable=one.clues.own or "/" not in one.file)


def _parts(
    source: Upload | InMemory, benchmark: Benchmark, clues: Clues, *, meant: bool
) -> list[Table | Report]:
    if isinstance(source, InMemory):
        return objects.read(source.name, source.answers, benchmark)
    refuse_by_name(source.name)
    unknown = not uploads.is_wanted(source.name)
    if unknown and not (source.data and (meant or clues.plain or clues.results)):
        raise NotResultsError(
            f"{source.name} is not a file type that Glueboard reads results from."
        )
    if clues.gold and not meant:
        raise NotResultsError(
            f"{source.name} is named like a file of true labels. If it contains predictions, "
            "rename it."
        )
    return readers.read_file(source, benchmark)


def _identified(
    found: Candidate, part: Table | Report, benchmark: Benchmark, hints: Hints, *, alone: bool
) -> list[Candidate]:
    if isinstance(part, Report):
        each = [replace(found, scores=scores, sure=True) for scores in part.scores]
        alone &= len(each) == 1
        return [_with_task(one, benchmark, hints, alone=alone) for one in each]
    headed = any(PREDICTION_HEADING.search(squash(name)) for name in part.names)
    sure = found.sure or found.clues.plain or found.clues.results or headed or bool(part.writer)
    found = replace(found, table=part, sure=sure)
    try:
        table, ids = find_ids(part)
    except InputError as error:
        return [replace(_with_task(found, benchmark, hints, alone=alone), problem=error.notice)]
    found = _with_task(replace(found, table=table, ids=ids), benchmark, hints, alone=alone)
    sized = found.task and found.clues.firm and matching.whole_splits(found.task, len(table))
    return [replace(found, sure=sure or bool(sized))]


def _with_task(found: Candidate, benchmark: Benchmark, hints: Hints, *, alone: bool) -> Candidate:
    """A task that the user names overrides a lone file's. Among several, it is for the unnamed."""
    rows = found.scores.rows if found.scores else len(found.table or ())
    clues = found.clues
    named = found.scores.task if found.scores else None
    unnamed = not (named or clues.firm)
    sized = any(matching.whole_splits(task, rows) for task in benchmark.tasks.values())
    forced = hints.task if alone or (unnamed and not sized) else None
    try:
        if told := forced or named:
            tasks = benchmark.select([told])
            clues = replace(clues, tasks=(tasks,), firm=True)
        if found.hints.task and not (named and not alone):
            return replace(found, task=benchmark.task(found.hints.task))
        return replace(found, task=matching.choose_task(found.file, rows, clues, benchmark))
    except InputError as error:
        if hints.task and unnamed:  # the size fits several tasks
            return replace(found, task=benchmark.task(hints.task))
        return replace(found, problem=error.notice)


def _unless_stray(found: Candidate, *, notable: bool) -> Candidate | Skipped:
    """A fault in a file that may be something else does not stop the others."""
    if found.problem is None or found.sure:
        return found
    likely = uploads.is_wanted(found.file) or found.clues.own or found.clues.results
    return Skipped(found.file, found.problem, notable and likely)


def _if_for_task(
    found: Candidate | Skipped, benchmark: Benchmark, hints: Hints
) -> Candidate | Skipped:
    """Where the user names a task, the files of other tasks are left out."""
    if isinstance(found, Skipped) or hints.task is None or found.hints.task:
        return found
    task = found.task or (found.clues.tasks[0][0] if found.clues.plain else None)
    if task is None or task in benchmark.named(hints.task):
        return found
    return Skipped(found.file, notice(f"{found.file} is for {task.name}, not for {hints.task}."))

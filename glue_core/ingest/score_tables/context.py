"""The task and the split of scores whose headings do not name them: from a title or a name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError
from glue_core.formats.table import quoted
from glue_core.ingest import naming
from glue_core.ingest.records import Question
from glue_core.ingest.score_tables.headings import heading, task_heading, words
from glue_core.ingest.score_tables.records import Line, ScoreTable
from glue_core.notices import Notice, fix, notice
from glue_core.text import squash
from glue_core.vocabulary import (
    SPLIT_HEADINGS,
    SPLIT_WORDS,
    SPLITS,
    TASK_HEADINGS,
    TRAINER_SPLIT_WORDS,
)

_SPLIT = "|".join(SPLIT_WORDS)
# "We test our method" and "Test-time adaptation" name no split.
_PHRASE = re.compile(
    rf"\b({_SPLIT})[ -](?:sets?|splits?|results|scores|server|data|accuracy|performance)\b"
    rf"|\b(?:on|on the|glue|superglue) ({_SPLIT})\b(?!-)|\(({_SPLIT})\)"
)
_IN_A_NAME = re.compile(rf"(?i) ?\(({_SPLIT})(?: set)?\)$")


def with_tasks(
    tables: Sequence[ScoreTable], benchmark: Benchmark, option: str | None
) -> tuple[list[ScoreTable], list[Notice], Question | None]:
    """Give each table that names only metrics its task, or return the question for it."""
    chosen = benchmark.select(option)
    several_files = len({table.file for table in tables}) > 1
    titled = [_task_in(table.titles, benchmark) for table in tables]
    with_own = {t.file for t, tasks in zip(tables, titled, strict=True) if t.names_tasks or tasks}
    settled, notices = [], []
    for table, in_title in zip(tables, titled, strict=True):
        path = PurePosixPath(table.folder, table.file)
        in_path = _task_in((*path.parts[:-1], path.stem, *table.titles), benchmark)
        # The user's word is for all files, so of several, each keeps the task of its name.
        ranked = (in_title, in_path, chosen) if several_files else (in_title, chosen, in_path)
        tasks = next(filter(None, ranked), ())
        if table.names_tasks or not table.lines:
            settled.append(table)
        elif table.file in with_own and not in_title:
            message = f"Left out, as it names no task: the table at {table.lines[0].place}."
            notices.append(notice(message, code="table_left_out"))
        elif len({task.unit for task in tasks}) != 1:
            return [], [], _which_task(table, benchmark)
        else:
            key = tasks[0].unit if len(tasks) > 1 else tasks[0].key
            lines = [_for_task(line, key) for line in table.lines]
            settled.append(replace(table, lines=lines))
            notices += _named_after_others(table, tasks[0], benchmark)
    return settled, notices, None


def _task_in(names: Sequence[str], benchmark: Benchmark) -> tuple[Task, ...]:
    """The last name that mentions a task decides, or that mentions other data, such as IMDB."""
    for name in reversed(names):
        if naming.is_other_data(name, benchmark):
            return ()
        if tasks := naming.tasks_in(name, benchmark):
            return tasks if tasks[0].in_score else ()
    return ()


def _for_task(line: Line, task: str) -> Line:
    return replace(line, scores=[(f"{task} {text}", cell) for text, cell in line.scores])


def _which_task(table: ScoreTable, benchmark: Benchmark) -> Question:
    choices = {task.name: task.key for task in benchmark.tasks.values() if task.in_score}
    problem = notice(
        f"{table.file} has scores, but does not say for which {benchmark.name} task. Add a column "
        "'task', or name the file after the task.",
        fix("Or, to name it here,", task=None),
        code="task_unknown",
    )
    return Question("Which task are the scores for?", "task", choices, problem)


def _named_after_others(table: ScoreTable, task: Task, benchmark: Benchmark) -> Iterator[Notice]:
    for line in table.lines:
        named = [other for other in naming.tasks_in(line.name, benchmark) if other.in_score]
        if named and task.unit not in {other.unit for other in named}:
            yield notice(
                f"{quoted(line.name)} is named after {named[0].name}, but its scores were read as "
                f"{task.name}'s. If the rows are for several tasks, add a column 'task'.",
                code="named_after_other_task",
            )
            return


def with_splits(table: ScoreTable, benchmark: Benchmark) -> Iterator[tuple[Line, str | None]]:
    """Yield each line's split, and the line without the words for it."""
    file = PurePosixPath(table.file).name
    above = split_in_titles(table.titles, benchmark)[0] or naming.clues(file, "", benchmark).split
    for line in table.lines:
        above = split_in_titles([line.section], benchmark)[0] or above
        column = next((key for key, text in line.others.items() if holds_split(key, text)), "")
        text = line.others.get(column, "")
        named = _IN_A_NAME.search(line.name)
        split = SPLIT_WORDS[named[1].casefold()] if named else above
        split = _split_of(text, line.place) if text else split
        # A split such as `validation_mismatched` also names a section.
        scores = [
            (f"{name} {text}" if task_heading(f"{name} {text}", benchmark) else name, cell)
            for name, cell in line.scores
        ]
        others = {key: cell for key, cell in line.others.items() if key != column}
        yield replace(line, name=_IN_A_NAME.sub("", line.name), scores=scores, others=others), split


def split_in_titles(titles: Sequence[str], benchmark: Benchmark) -> tuple[str | None, str]:
    """Return the split of the nearest title that names any, and that title."""
    for title in reversed(titles):
        splits = {SPLIT_WORDS["".join(match)] for match in _PHRASE.findall(title.casefold())}
        if splits or heading(title, benchmark):  # or nothing but such words: `Test (GLUE)`
            splits |= {SPLIT_WORDS[word] for word in words(title) if word in SPLIT_WORDS}
        if splits:
            return splits.pop() if len(splits) == 1 else None, title
    return None, ""


def holds_split(key: str, text: str) -> bool:
    """Say whether a cell under this heading gives its row's split."""
    is_split = squash(text) in SPLIT_WORDS or squash(text) in TRAINER_SPLIT_WORDS
    return squash(key) == "split" or (squash(key) in (*SPLIT_HEADINGS, *TASK_HEADINGS) and is_split)


def _split_of(text: str, place: str) -> str:
    splits = {SPLIT_WORDS[word] for word in words(text) if word in SPLIT_WORDS}
    if TRAINER_SPLIT_WORDS.get(squash(text)) in SPLITS:
        return TRAINER_SPLIT_WORDS[squash(text)]
    if len(splits) != 1:
        raise InputError(
            f"{place}: the split {quoted(text)} is neither dev nor test. Remove that row.",
            code="unknown_split",
        )
    return splits.pop()

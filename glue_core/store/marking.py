"""Change marks: on one card, from an exported zip, or from the trash.

The trash gets only what is lost, and gives only that back. So adding a mark puts nothing there,
and restoring one never takes away those that were made since.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from glue_core import datasets
from glue_core.benchmark import Benchmark, Task, load_benchmark, parts
from glue_core.changes import FileTransaction, changing_files, trash
from glue_core.datasets.tags import ALL
from glue_core.errors import InputError
from glue_core.notices import Notice, notice
from glue_core.store import mark_files, marks
from glue_core.store.mark_files import MAX_TAG, DamagedMarksError, Mark, Marked, Place
from glue_core.text import QUOTED, counted, fold, items, some_names

MAX_NOTE = 1000  # characters
MOST_TAGS = 10  # on one example
MOST_TAGS_OF_TASK = 100


@dataclass(frozen=True)
class Card:
    """An example as the owner saw it, with the mark that it had then."""

    task: Task
    split: str
    row: int
    edition: str
    mark: Mark


def card(task: Task, split: str, row: int) -> Card:
    """Look up an example that is to be marked, or say why it cannot be."""
    split = task.split_name(split)
    if not mark_files.can_have_marks(task, split):
        raise InputError(
            f"{task.name} has no public {split} labels here, so those examples cannot be marked.",
            code="cannot_mark",
        )
    if not datasets.holding(task, split) or not 0 <= row < task.split(split).rows:
        raise InputError(
            f"{task.with_split(split)} has no example {row} on this machine. Reload the page.",
            code="cannot_mark",
        )
    now = mark_files.by_place(task, mark_files.load(task)).get((split, row))
    return Card(task, split, row, mark_files.edition(task, split), now.mark if now else Mark())


def save(seen: Card, tags: Iterable[str], note: str, *, doubtful: bool) -> Notice | None:
    """Make the changes that the owner made to a card, and say if anything went to the trash.

    What another tab has changed meanwhile is kept, and saving twice changes nothing more.
    """
    wanted = _typed(seen.mark, tags, note, doubtful)
    with changing_files() as change:
        benchmark = load_benchmark(seen.task.benchmark)
        task = benchmark.task(seen.task.key)
        now = card(task, seen.split, seen.row)
        if now.edition != seen.edition:
            raise InputError(
                f"The examples of {task.name} have been replaced. Reload the page, and mark the "
                "example again.",
                code="examples_replaced",
            )
        example = mark_files.example_at(task, seen.split, seen.row)
        new = Marked(example=example, mark=_edited(now.mark, seen.mark, wanted))
        lost = _write(change, benchmark, task, {(seen.split, seen.row): new})
    return trash.notice_of([trash_name(task)], benchmark.key) if lost else None


def remove(task: Task) -> Notice:
    """Move all of a task's marks to the trash, even if their file is damaged."""
    with changing_files() as change:
        if (content := mark_files.content_of(task)) is None:
            raise InputError(f"You have no marks on {task.name}.", code="no_marks")
        with suppress(DamagedMarksError):  # a newer version's file is refused
            mark_files.load(task)
        change.erase(mark_files.path_of(task))
        _put_in_trash(change, task, task.name, content)
    return trash.notice_of([trash_name(task)], task.benchmark)


def merge(
    change: FileTransaction, benchmark: Benchmark, arriving: Mapping[str, Sequence[Marked]]
) -> tuple[int, list[Notice]]:
    """Add another machine's marks, by task. Count the examples that gain, and name any left out."""
    gained, remarks = 0, []
    for key, marked in arriving.items():
        if (task := benchmark.tasks.get(key)) is None:
            words = (
                f"The marks on {key!r} are left out, since {benchmark.name} has no such task here. "
                "Add the task, and then this zip again."
            )
            remarks.append(notice(words, code="marks_left_out"))
            continue
        usable = [item for item in marked if mark_files.can_have_marks(task, item.example.split)]
        if unusable := len(marked) - len(usable):
            words = (
                f"The marks on {counted(unusable, 'example')} of {task.name} are left out, since "
                "their split has no public labels here."
            )
            remarks.append(notice(words, code="marks_left_out"))
        present = mark_files.by_place(task, mark_files.load(task))
        merged = mark_files.by_place(task, [*present.values(), *usable])
        changed = {place: item for place, item in merged.items() if item != present.get(place)}
        _write(change, benchmark, task, changed)
        gained += len(changed)
    return gained, remarks


def restore(change: FileTransaction, benchmark: Benchmark, folders: Sequence[Path]) -> list[Path]:
    """Bring marks back from the trash. Returns those whose notes take the place of others."""
    by_task: dict[Task, list[Path]] = {}
    for folder in folders:
        part = parts.read(folder)
        if (key := Path(part.paths[0]).stem) not in benchmark.tasks:
            raise InputError(
                f"'{part.name}' cannot be restored without its task '{key}'. Restore that first."
            )
        by_task.setdefault(benchmark.tasks[key], []).append(folder)
    displaced = []
    for task, own_folders in by_task.items():
        returning = [item for folder in own_folders for item in _in_trash(folder)]
        present = mark_files.by_place(task, mark_files.load(task))
        changed = mark_files.by_place(task, returning)
        for place in changed.keys() & present.keys():
            old, now = changed[place].mark, present[place].mark
            mark = now.plus(old).model_copy(update={"note": old.note or now.note})
            changed[place] = Marked(example=present[place].example, mark=mark)
        if _write(change, benchmark, task, changed):
            displaced += own_folders
        for folder in own_folders:
            change.erase(folder)
    return displaced


def in_words(folder: Path) -> str:
    """Say what some marks in the trash hold, as in `tag 'irony', 2 notes`."""
    held = [item.mark for item in _in_trash(folder)]
    tags = list(dict.fromkeys(tag for mark in held for tag in mark.tags))
    counts = {
        "note": sum(bool(mark.note) for mark in held),
        "doubtful label": sum(mark.doubtful for mark in held),
    }
    words = [counted(count, noun) for noun, count in counts.items() if count]
    if tags:
        words.insert(0, f"{'tags' if len(tags) > 1 else 'tag'} {some_names(tags, QUOTED)}")
    return ", ".join(words)


def trash_name(task: Task) -> str:
    """Name a task's marks as the trash lists them."""
    return f"{task.key}-marks"


def _typed(before: Mark, tags: Iterable[str], note: str, doubtful: bool) -> Mark:
    """Check what was typed. A mark that a merge took over a limit need only not grow."""
    typed = (piece for text in tags for piece in items(text.replace(";", ",")))
    by_key: dict[str, str] = {}
    for tag in filter(None, map(mark_files.as_tag, typed)):
        by_key.setdefault(fold(tag), tag)
    note = mark_files.as_note(note)
    if long := [tag for tag in by_key.values() if len(tag) > MAX_TAG]:
        raise InputError(
            f"The tag '{long[0][:MAX_TAG]}…' is longer than {MAX_TAG} characters. Shorten it, and "
            "say the rest in the note.",
            code="tag_too_long",
        )
    if fold(ALL) in by_key:
        raise InputError(
            f"'{ALL}' stands for all examples in tables of categories. Choose another tag.",
            code="tag_reserved",
        )
    if len(by_key) > max(MOST_TAGS, len(before.tags)):
        raise InputError(
            f"An example can have {MOST_TAGS} tags, and these are {len(by_key)}. Take some off.",
            code="too_many_tags",
        )
    if len(note) > max(MAX_NOTE, len(before.note)):
        raise InputError(
            f"A note can have {MAX_NOTE:,} characters, and this has {len(note):,}. Shorten it.",
            code="note_too_long",
        )
    return Mark(tags=tuple(by_key.values()), note=note, doubtful=doubtful)


def _edited(now: Mark, seen: Mark, wanted: Mark) -> Mark:
    """Apply the step from `seen` to `wanted`. If two tabs changed the note, both notes stay."""
    removed, added = seen.without(wanted), wanted.without(seen)
    note = now.note
    if wanted.note != seen.note:
        note = wanted.note if now.note == seen.note else now.plus(wanted).note
    return now.without(removed).plus(added).model_copy(update={"note": note})


def _write(
    change: FileTransaction, benchmark: Benchmark, task: Task, changed: Mapping[Place, Marked]
) -> bool:
    """Give some examples new marks. True if something of their old ones goes to the trash."""
    old = mark_files.by_place(task, mark_files.load(task))
    spellings = {fold(tag): tag for tag in reversed(marks.read(benchmark).tags_for(task))}
    new, lost = dict(old), []
    for place, item in changed.items():
        tags = dict.fromkeys(spellings.setdefault(fold(tag), tag) for tag in item.mark.tags)
        mark = item.mark.model_copy(update={"tags": tuple(tags)})
        new[place] = Marked(example=item.example, mark=mark)
        if place in old and (missing := old[place].mark.without(mark)):
            lost.append(Marked(example=item.example, mark=missing))
    new = {place: item for place, item in new.items() if item.mark}
    if _count_tags(new.values()) > max(MOST_TAGS_OF_TASK, _count_tags(old.values())):
        raise InputError(
            f"{task.name} would have more than {MOST_TAGS_OF_TASK} different tags. Use the ones "
            "that it has, or take some off their cards first.",
            code="too_many_tags",
        )
    if new and new != old:
        change.put_bytes(mark_files.path_of(task), mark_files.encode(new.values()), private=True)
    elif old and not new:
        change.erase(mark_files.path_of(task))
    if lost:
        where = f"{task.name} example {lost[0].example.row}" if len(lost) == 1 else task.name
        _put_in_trash(change, task, where, mark_files.encode(lost))
    return bool(lost)


def _count_tags(marked: Iterable[Marked]) -> int:
    return len({tag for item in marked for tag in item.mark.tags})


def _put_in_trash(change: FileTransaction, task: Task, where: str, content: bytes) -> None:
    part = parts.Part(kind="marks", name=trash_name(task), benchmark=task.benchmark, tasks=(where,))
    parts.put_in_trash(change, part, {mark_files.path_of(task): content})


def _in_trash(folder: Path) -> Sequence[Marked]:
    (content,) = parts.contents(folder).values()
    return mark_files.decode(f"The file of marks in {folder}", content or b"")

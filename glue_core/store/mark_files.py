"""The file of a task's marks: what it holds, and which row each mark is on."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field

from glue_core import datasets, files, paths
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.notices import fix
from glue_core.records import Record
from glue_core.text import fold

FORMAT_VERSION = 1
MAX_TAG = 40  # characters
_PARAGRAPH = "\n\n"
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")  # and halves of a character


def as_note(text: str) -> str:
    """Drop the control characters of a text, which a terminal would act on, but for line breaks."""
    lines = text.replace("\t", " ").splitlines()
    return "\n".join(_CONTROLS.sub("", line).rstrip() for line in lines).strip()


def as_tag(text: str) -> str:
    """Tidy a tag's spaces and accents, so that tags which look the same are the same."""
    return unicodedata.normalize("NFC", " ".join(as_note(text).split()))


def _checked_tag(text: str) -> str:
    tag = as_tag(text)
    if not 0 < len(tag) <= MAX_TAG or ";" in tag:
        raise ValueError("not a tag")
    return tag


class Mark(Record):
    """What the owner says of one example. An empty one is false."""

    tags: tuple[Annotated[str, AfterValidator(_checked_tag)], ...] = ()
    note: Annotated[str, AfterValidator(as_note)] = ""
    doubtful: bool = False  # its label may be wrong

    def __bool__(self) -> bool:
        return bool(self.tags or self.note or self.doubtful)

    def plus(self, other: "Mark") -> "Mark":
        """Combine two marks of one example, losing nothing of either."""
        own_tags, own_paragraphs = set(map(fold, self.tags)), self.note.split(_PARAGRAPH)
        new_paragraphs = (p for p in other.note.split(_PARAGRAPH) if p not in own_paragraphs)
        return Mark(
            tags=(*self.tags, *(tag for tag in other.tags if fold(tag) not in own_tags)),
            note=_PARAGRAPH.join([self.note, *new_paragraphs]),
            doubtful=self.doubtful or other.doubtful,
        )

    def without(self, other: "Mark") -> "Mark":
        """Keep what `other` lacks. A note that was only added to is still there."""
        other_tags = set(map(fold, other.tags))
        return Mark(
            tags=tuple(tag for tag in self.tags if fold(tag) not in other_tags),
            note="" if self.note in other.note else self.note,
            doubtful=self.doubtful and not other.doubtful,
        )


class Example(Record):
    """Which example a mark is on. Only the data of a user's own task can be replaced."""

    split: str
    row: int = Field(ge=0)
    edition: str = ""  # of that data, when the mark was made
    texts: str = ""  # a hash, by which the example is found in another edition


class Marked(Record):
    """An example with its mark."""

    example: Example
    mark: Mark


class DamagedMarksError(InputError):
    """A file of marks is not one that any version of Glueboard wrote."""


Place = tuple[str, int] | Example  # a split and a row; or an example that the data no longer has


def folder(benchmark: str) -> Path:
    """Give the folder of a benchmark's marks."""
    return paths.home() / "marks" / benchmark


def path_of(task: Task) -> Path:
    """Give the file of a task's marks."""
    return folder(task.benchmark) / f"{task.key}.json"


def encode(marked: Iterable[Marked]) -> bytes:
    """Write the content of a file."""
    marks = [item.model_dump(mode="json", exclude_defaults=True) for item in marked]
    document = {"format_version": FORMAT_VERSION, "marks": marks}
    return json.dumps(document, indent=1, ensure_ascii=False).encode()


@lru_cache(maxsize=4)
def decode(name: str, content: bytes) -> Sequence[Marked]:
    """Read the content of a file, unless it is damaged or in a newer format."""
    try:
        document = json.loads(content)
        if document["format_version"] <= FORMAT_VERSION:
            return tuple(map(Marked.model_validate, document["marks"]))
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise DamagedMarksError(f"{name} is damaged.", code="damaged_marks") from error
    raise InputError(
        f"{name} has marks from a newer version of Glueboard, and has been left untouched. Upgrade "
        "Glueboard to use them.",
        code="newer_format",
    )


def content_of(task: Task) -> bytes | None:
    """Read a task's file as it is. None if it has no marks."""
    try:
        return path_of(task).read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise files.unreadable(path_of(task), error) from error


def load(task: Task) -> Sequence[Marked]:
    """Read a task's marks, or raise an error that says what to do about its file."""
    content = content_of(task)
    try:
        return [] if content is None else decode(str(path_of(task)), content)
    except DamagedMarksError as error:
        raise DamagedMarksError(
            f"{error} It has your marks on {task.name}, and has been left untouched. Mend it, or "
            "restore it from a back-up.",
            fix(
                "To start again,",
                command=f"tags remove marks --task {task.key} --benchmark {task.benchmark}",
            ),
            code="damaged_marks",
        ) from error


def can_have_marks(task: Task, split: str) -> bool:
    """Say whether a split has cards. One with private or hidden labels has none."""
    return (
        split in task.splits and task.splits[split].public and not datasets.is_hidden(task, split)
    )


def edition(task: Task, split: str) -> str:
    """Identify a split's examples and their order. Empty where those cannot change."""
    held = datasets.holding(task, split)
    return held.edition if held else ""


def example_at(task: Task, split: str, row: int) -> Example:
    """Describe the example that is in a row now."""
    now, texts = edition(task, split), ""
    if now:
        texts = _hash(datasets.load(task, split)[list(task.inputs)].iloc[row])
    return Example(split=split, row=row, edition=now, texts=texts)


def by_place(task: Task, marked: Iterable[Marked]) -> dict[Place, Marked]:
    """Find each mark's row in today's data. Marks of one example are combined."""
    editions = {split: edition(task, split) for split in task.splits if can_have_marks(task, split)}
    placed: dict[Place, Marked] = {}
    for item in marked:
        split = item.example.split
        row = _row_now(task, item.example, editions[split]) if split in editions else None
        place = item.example if row is None else (split, row)
        if earlier := placed.get(place):
            placed[place] = Marked(example=earlier.example, mark=earlier.mark.plus(item.mark))
        else:
            placed[place] = item
    return placed


def covers(task: Task, marked: Iterable[Marked], others: Iterable[Marked]) -> bool:
    """Say whether some marks have all that others have."""
    own = by_place(task, marked)
    return all(
        place in own and not item.mark.without(own[place].mark)
        for place, item in by_place(task, others).items()
    )


def _row_now(task: Task, example: Example, edition_now: str) -> int | None:
    if example.edition == edition_now:
        return example.row if example.row < task.split(example.split).rows else None
    if not edition_now:
        return None
    rows = _rows_by_texts(task, example.split, edition_now, paths.home()).get(example.texts, [])
    return example.row if example.row in rows else next(iter(rows), None)


@lru_cache(maxsize=4)
def _rows_by_texts(task: Task, split: str, _edition: str, _home: Path) -> dict[str, list[int]]:
    rows: dict[str, list[int]] = {}
    texts = datasets.load(task, split)[list(task.inputs)]
    for row, cells in enumerate(texts.itertuples(index=False)):
        rows.setdefault(_hash(cells), []).append(row)
    return rows


def _hash(texts: Iterable[str]) -> str:
    return hashlib.sha256(json.dumps(list(texts)).encode()).hexdigest()[:16]

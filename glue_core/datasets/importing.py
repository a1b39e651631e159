"""Import splits from a folder or zip in the official layout or the hub's, or from loose files."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from glue_core.benchmark import Benchmark, SourceFile, Task, parts
from glue_core.changes import FileTransaction, changing_files, trash
from glue_core.datasets import cache, loose_files, vote_imports
from glue_core.datasets import hidden as hidden_labels
from glue_core.datasets.download import Progress
from glue_core.datasets.parse import check, parse
from glue_core.datasets.tag_files import parse_tags
from glue_core.errors import InputError, unknown
from glue_core.formats.archives import open_zip, read_member
from glue_core.notices import fix
from glue_core.text import counted, listed

Reader = Callable[[], bytes]


@dataclass(frozen=True)
class Imported:
    """A split or a tag set that was read and checked."""

    task: Task
    split: str
    frame: pd.DataFrame
    subset: bool
    hidden: bool
    tag_set: str | None = None  # the frame is this tag set's, not the examples
    note: str = ""  # which file it is from and how that was read, where the path does not say
    displaces: str | None = None  # the name under which another version went to the trash


def import_corpus(
    benchmark: Benchmark,
    source: Path | Mapping[str, bytes],
    progress: Progress | None = None,
    *,
    hidden: bool = False,
    use: Sequence[str] = (),
    choose: hidden_labels.Choose | None = None,
) -> list[Imported]:
    """Save every split found under a path, or among uploaded files, once all have passed.

    With `hidden`, test labels are installed as hidden ones, and need not be the public ones. Where
    two files disagree on them, the one in `use` counts, or else the one that `choose` returns.
    """
    splits = [split for task in benchmark.tasks.values() for split in task.splits.values()]
    if not (official := [file for split in splits for file in split.files]):
        raise InputError(
            f"{benchmark.name} is a benchmark of your own, so its data comes with its TOML file. "
            "To change the data, add the benchmark again.",
            fix("To do that,", command="benchmark add FILE --replace"),
        )
    readers = dict(_listing(source))
    tested = (task for task in benchmark.tasks.values() if task.has("test") and not task.diagnostic)
    test_files = {task: hidden_labels.files_for(task, readers) for task in tested if hidden}
    to_hide = {task: files for task, files in test_files.items() if files}
    _check_used(use, [name for files in to_hide.values() for name in files])
    wanted = [
        (task, split, *match)
        for task in benchmark.tasks.values()
        for split in task.splits
        if not (task.in_repository or (split == "test" and task in to_hide))
        and (match := _best_file(task, split, readers))
    ]
    place = str(source) if isinstance(source, Path) else ", ".join(source)
    tag_files = [
        (task, split, key, name)
        for task in benchmark.tasks.values()
        for key, tag_set in task.tag_sets.items()
        for split, path in tag_set.files.items()
        if not (tag_set.added or tag_set.votes) and (name := _find(path, readers))
    ]
    votes, vote_files = _votes(benchmark, readers)
    by_path = {name for _, _, name, _ in wanted} | {name for *_, name in tag_files} | vote_files
    loose = [] if hidden else [name for name in _loose(source) if name not in by_path]
    recognised = _recognise(benchmark, {name: readers[name] for name in loose})
    if not (wanted or tag_files or votes or to_hide or recognised):
        example = next(file.path for file in official)
        raise InputError(
            f"{place} contains no {benchmark.name} data. Give the official download, or whole "
            f"files of it such as {example}. The Parquet files from the Hugging Face Hub work too.",
            code="no_data",
        )
    imported, problems = list[Imported](), []
    for task, files in to_hide.items():  # before any progress is shown: it may ask a question
        try:
            imported += _hidden(task, hidden_labels.read(task, files, readers, use, choose))
        except InputError as error:
            problems.append(error.notice)
    for done, (task, split, name, file) in enumerate(wanted):
        if progress:
            progress(done, len(wanted), f"Reading {task.name} {split}")
        try:
            frame = parse(task, name, readers[name](), file)
            imported.append(_checked(task, split, name, frame, file.subset))
        except InputError as error:
            problems.append(error.notice)
    for task, split, key, name in tag_files:
        try:
            frame = parse_tags(task, split, task.tag_sets[key], name, readers[name]())
            imported.append(Imported(task, split, frame, False, False, key))
        except InputError as error:
            problems.append(error.notice)
    imported += votes
    if hidden and not problems and not any(item.hidden for item in imported):
        raise InputError(
            f"{place} has no test labels to hide. Add a column named 'label' to each task's "
            "test file."
        )
    if problems:
        raise InputError("Nothing was imported.", details=problems, code="nothing_imported")
    found_by_path = {(item.task, item.split) for item in imported if item.tag_set is None}
    imported += [item for item in recognised if (item.task, item.split) not in found_by_path]
    with changing_files() as change:
        return [replace(item, displaces=_save(change, item)) for item in imported]


def summary(imported: Sequence[Imported]) -> str:
    """Say what was imported, and what that displaced."""
    splits = len({(item.task, item.split) for item in imported if item.tag_set is None})
    tagged = listed(dict.fromkeys(item.task.name for item in imported if item.tag_set))
    phrases = [counted(splits, "split")] if splits else []
    if tagged:
        phrases.append(f"the categories of {tagged}")
    lines = [f"Imported {', and '.join(phrases)}."]
    lines += [item.note for item in imported if item.note]
    hidden = [item.task for item in imported if item.hidden]
    tests = (item.task for item in imported if item.split == "test" and not item.task.diagnostic)
    if hidden and (others := listed(task.name for task in tests if task not in hidden)):
        lines.append(f"The test files of {others} have no column of labels, so none were hidden.")
    if displaced := [item.displaces for item in imported if item.displaces]:
        lines.append(trash.notice_of(displaced, imported[0].task.benchmark).message)
    return "\n".join(lines)


def _votes(benchmark: Benchmark, readers: Mapping[str, Reader]) -> tuple[list[Imported], set[str]]:
    """Read each set of votes that is among the files, and name the files that were used."""
    items, used = [], set()
    for task in benchmark.tasks.values():
        for key, tag_set in task.tag_sets.items():
            if tag_set.votes and (found := vote_imports.read(task, tag_set, readers)):
                (split,), (frame, names) = tag_set.files, found
                items.append(Imported(task, split, frame, False, False, key))
                used.update(names)
    return items, used


def _loose(source: Path | Mapping[str, bytes]) -> list[str]:
    """List the files that were given by themselves, and not in a folder or zip."""
    if isinstance(source, Path):
        names = [source.resolve().as_posix()] if source.is_file() else []
    else:
        names = list(source)
    return [name for name in names if not name.casefold().endswith(".zip")]


def _recognise(benchmark: Benchmark, readers: Mapping[str, Reader]) -> list[Imported]:
    """Recognise splits by the files' content. Of two copies, the fuller one counts."""
    items, unknown_files = [], []
    for name, read in readers.items():
        if item := _recognised(benchmark, name, read()):
            items.append(item)
        else:
            unknown_files.append(name)
    items.sort(key=lambda item: (not item.subset, "label" in item.frame))
    items = list({(item.task, item.split): item for item in items}.values())
    if items and unknown_files:
        left_out = f"Left out, as no whole split of {benchmark.name}: {listed(unknown_files)}."
        items[-1] = replace(items[-1], note=f"{items[-1].note}\n{left_out}")
    return items


def _recognised(benchmark: Benchmark, name: str, content: bytes) -> Imported | None:
    """Find the split whose checks a file passes. Refuse one that only has a split's shape."""
    refusals = []
    for match in loose_files.matching_splits(benchmark, name, content):
        try:
            item = _checked(match.task, match.split, name, match.frame, match.subset)
        except InputError as error:
            refusals.append(error)
        else:
            return replace(item, note=f"{name} is {match.task.name} {match.split}.")
    if refusals:
        raise refusals[0]
    return None


def _check_used(use: Sequence[str], names: Sequence[str]) -> None:
    for path in use:
        if not any(hidden_labels.is_named(name, path) for name in names):
            raise unknown("file of test labels to hide named", path, names)


def _hidden(task: Task, test_split: hidden_labels.TestSplit) -> Iterator[Imported]:
    if test_split.public is not None:
        yield Imported(task, "test", test_split.public, False, False)
    if test_split.hidden is not None:
        yield Imported(task, "test", test_split.hidden, False, True, note=test_split.note)


def _checked(task: Task, split: str, name: str, frame: pd.DataFrame, subset: bool) -> Imported:
    if not subset:
        check(task, split, name, frame)
        if "label" in frame and not task.split(split).public:
            raise InputError(
                f"{name} has labels, but the {task.name} {split} labels are private.",
                fix("To score on them without showing them,", hidden=True),
            )
    return Imported(task, split, frame, subset, False)


def _save(change: FileTransaction, item: Imported) -> str | None:
    """Stage an item's file, and return the name under which another version goes to the trash."""
    task, split = item.task, item.split
    if item.hidden:
        name, contents = f"{task.key}-hidden", cache.hidden_file(task, item.frame)
    elif item.tag_set:
        name = f"{task.key}-{item.tag_set}"
        contents = cache.tags_file(task, split, item.tag_set, item.frame)
    elif _is_poorer(item):
        return None
    else:
        name = f"{task.key}-{split}"
        contents = cache.split_file(task, split, item.frame, subset=item.subset)
    part = parts.Part(
        kind="hidden labels" if item.hidden else "data",
        name=name,
        benchmark=task.benchmark,
        tasks=(task.name,),
    )
    return name if parts.replace(change, part, contents) else None


def _is_poorer(item: Imported) -> bool:
    """Say whether this machine has the split with labels or rows that the item lacks."""
    held = cache.public_holding(item.task, item.split)
    if held is None:
        return False
    return (held.labelled and "label" not in item.frame) or (item.subset and not held.subset)


def _best_file(
    task: Task, split: str, readers: Mapping[str, Reader]
) -> tuple[str, SourceFile] | None:
    declared = task.splits[split]
    candidates = list(declared.files)
    if declared.files and declared.mirror:  # its bare name is enough: no other task uses it
        candidates.insert(1, declared.files[0].model_copy(update={"path": declared.mirror}))
    if declared.hub:
        candidates.append(SourceFile(path=declared.hub))
    for file in sorted(candidates, key=lambda candidate: candidate.subset):
        if name := _find(file.path, readers):
            return name, file
    return None


def _find(path: str, readers: Mapping[str, Reader]) -> str | None:
    ending = f"/{path}".casefold()
    return min((n for n in readers if f"/{n}".casefold().endswith(ending)), key=len, default=None)


def _listing(source: Path | Mapping[str, bytes]) -> Iterator[tuple[str, Reader]]:
    if not isinstance(source, Path):
        for name, content in source.items():
            if name.casefold().endswith(".zip"):
                yield from _members(name, content)
            else:
                yield name, partial(bytes, content)
    elif source.is_dir():
        for path in (folder := source.resolve()).rglob("*"):
            if path.is_file():  # the folder's own name may be the task's
                yield path.relative_to(folder.parent).as_posix(), partial(_read_file, path)
    elif not source.exists():
        raise InputError(f"{source} does not exist. Check the path.")
    elif source.suffix.casefold() == ".zip":
        yield from _members(source.name, source)
    else:
        yield source.resolve().as_posix(), partial(_read_file, source)


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(
            f"{path} cannot be read: {error.strerror}. Check the file and its permissions."
        ) from error


def _members(name: str, source: Path | bytes) -> Iterator[tuple[str, Reader]]:
    archive = open_zip(name, source)
    for member in archive.infolist():
        yield f"{name}/{member.filename}", partial(read_member, name, archive, member)

"""Download the splits and categories that are absent, each from the first source that has it."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd

from glue_core import files
from glue_core.benchmark import Task, load_benchmark
from glue_core.datasets import cache, tags
from glue_core.datasets.parse import check, normalise, parse
from glue_core.datasets.tag_files import parse_tags, parse_votes
from glue_core.datasets.transfer import OFFLINE_FIX, Transfers, check_online, incomplete
from glue_core.errors import CorpusMissingError, InputError
from glue_core.formats.archives import open_zip, read_member
from glue_core.notices import Notice, as_command
from glue_core.text import listed

# Called with the steps done, the steps in all, and what is being worked on.
Progress = Callable[[int, int, str], None]


def fetch(
    wanted: Iterable[tuple[Task, str]], progress: Progress | None = None, *, force: bool = False
) -> dict[tuple[Task, str], str]:
    """Download the splits that are absent, and return the reason for each failure."""
    failures = _fetch(wanted, progress, force=force)
    return {task_split: as_text(reason) for task_split, reason in failures.items()}


def fetch_tags(
    wanted: Iterable[tuple[Task, str]], progress: Progress | None = None, *, force: bool = False
) -> dict[tuple[Task, str], Notice]:
    """Download these splits' absent tag sets, and return the reason for each failure."""
    lacking = [
        (task, split, key)
        for task, split in wanted
        for key in tags.downloadable(task, split)
        if force or key not in tags.tag_stamps(task, split)
    ]
    lacking.sort(key=lambda tag_set: tag_set[2])  # tasks that share a file then come in a row
    failures, transfers = {}, Transfers()
    for done, (task, split, key) in enumerate(lacking):
        if progress:
            progress(done, len(lacking), f"Downloading the categories of {task.name}")
        try:
            _download_tags(task, split, key, transfers)
        except InputError as error:
            failures[task, split] = error.notice
    return failures


def fetch_with_tags(
    wanted: Sequence[tuple[Task, str]], progress: Progress | None = None
) -> list[str]:
    """Download splits and their categories, and return a sentence for each kind of failure."""
    return in_words(fetch(wanted, progress), fetch_tags(wanted, progress))


def in_words(
    splits: Mapping[tuple[Task, str], str], tag_sets: Mapping[tuple[Task, str], Notice]
) -> list[str]:
    """Word the failures of `fetch` and `fetch_tags`, with one sentence for each reason."""
    reasons: dict[str, list[str]] = {}
    for (task, split), sentence in splits.items():
        reasons.setdefault(sentence, []).append(task.with_split(split))
    for (task, _), reason in tag_sets.items():
        reasons.setdefault(as_text(reason), []).append(f"the categories of {task.name}")
    return [
        f"Could not download {listed(names)}. {sentence}" for sentence, names in reasons.items()
    ]


def as_text(reason: Notice) -> str:
    """Word why a download failed, to suit both a terminal and a browser."""
    return reason.worded(
        lambda options: f"use the page “Data and credits” or {as_command(options)}"
    )


def _fetch(
    wanted: Iterable[tuple[Task, str]], progress: Progress | None, *, force: bool = False
) -> dict[tuple[Task, str], Notice]:
    lacking = [(task, split) for task, split in wanted if _lacks(task, split, force=force)]
    failures, transfers = {}, Transfers()
    for done, (task, split) in enumerate(lacking):
        try:
            check_online()
            if progress:
                progress(done, len(lacking), f"Downloading {task.name} {task.split_name(split)}")
            _download(task, task.split_name(split), transfers)
        except InputError as error:
            failures[task, split] = error.notice
    return failures


def ensure(task: Task, split: str, progress: Progress | None = None) -> pd.DataFrame:
    """Load a split, and download it first if it is absent."""
    if cache.holding(task, split) is None:
        failures = _fetch([(task, split)], progress)
        if cache.holding(task, split) is None:
            absent = f"{task.name} {task.split_name(split)} is not on this machine."
            if reason := failures.get((task, split)):
                raise CorpusMissingError(f"{absent} {reason.message}", *reason.fixes)
            raise CorpusMissingError(absent, OFFLINE_FIX)
    return cache.load(task, split)


def ensure_labels(
    tasks: Iterable[Task], split: str, progress: Progress | None = None
) -> dict[str, Notice]:
    """Download these tasks' public labels that are absent, and return the failures by task."""
    public = [(task, split) for task in tasks if task.has(split) and task.split(split).public]
    absent = [task_split for task_split in public if cache.holding(*task_split) is None]
    failures = _fetch(public, progress)
    # Their categories come along if they can, but scoring does not need them.
    fetch_tags([task_split for task_split in absent if task_split not in failures], progress)
    return {task.key: reason for (task, _), reason in failures.items()}


def ensure_tags(task: Task, split: str, key: str, progress: Progress | None = None) -> None:
    """Download a tag set that is absent, or raise `CorpusMissingError`."""
    if progress:
        progress(0, 1, f"Downloading the categories of {task.name}")
    try:
        _download_tags(task, split, key, Transfers())
    except InputError as error:
        absent, reason = f"The categories of {task.name} are not on this machine.", error.notice
        raise CorpusMissingError(f"{absent} {reason.message}", *reason.fixes) from error


def _download_tags(task: Task, split: str, key: str, transfers: Transfers) -> None:
    def get(name: str, published_at: str) -> tuple[str, bytes]:
        url = f"{_mirror()}/{name}" if _mirror() else published_at
        return url, transfers.get(url)

    tag_set = task.tag_sets[key]
    if tag_set.votes:
        each = [parse_votes(task, tag_set, f, *get(f.name, f.url)) for f in tag_set.votes]
        frame = pd.concat(each, ignore_index=True)
    else:
        name = tag_set.files[task.split_name(split)]
        frame = parse_tags(task, split, tag_set, *get(name, tag_set.url))
    cache.save_tags(task, split, key, frame)


def _mirror() -> str:
    return os.environ.get("GLUEBOARD_MIRROR", "").rstrip("/")


def _lacks(task: Task, split: str, *, force: bool) -> bool:
    if task.in_repository or not task.has(split):
        return False
    held = cache.holding(task, split)
    if force or held is None:
        return True
    if cache.is_hidden(task, split):
        return False
    return held.subset or (task.split(split).public and not held.labelled)


def _download(task: Task, split: str, transfers: Transfers) -> None:
    declared = task.split(split)
    direct = list(declared.urls)
    if _mirror() and direct:
        direct = [f"{_mirror()}/{declared.mirror or declared.files[0].path}"]
    problem = InputError("There is no address to download it from.", OFFLINE_FIX)
    for url in direct:
        try:
            _save_file(task, split, url, transfers.get(url))
        except InputError as error:
            problem = error
        else:
            return _save_other_splits(task, url, transfers)
    if declared.hub and not (direct and cache.holding(task, split)):
        _save(task, split, *_from_hub(task, declared.hub, transfers))
        if not direct:  # else the texts came from the hub, and the labels are still missing
            return None
    raise problem


def _save(task: Task, split: str, source: str, frame: pd.DataFrame) -> None:
    check(task, split, source, frame)
    cache.save(task, split, frame)


def _save_file(task: Task, split: str, url: str, content: bytes) -> None:
    source = task.split(split).files[0]
    if url.endswith(".zip"):
        archive = open_zip(url, content)
        if source.path not in archive.namelist():
            raise InputError(incomplete(url), OFFLINE_FIX)
        content = read_member(url, archive, archive.getinfo(source.path))
    _save(task, split, url, parse(task, source.path, content, source))


def _save_other_splits(task: Task, url: str, transfers: Transfers) -> None:
    """Save the other splits in a SuperGLUE zip, so that no later command needs it again."""
    for split, declared in task.splits.items():
        if url in declared.urls and _lacks(task, split, force=False):
            with suppress(InputError):  # whoever asks for that split is told what is wrong
                _save_file(task, split, url, transfers.get(url))


def _from_hub(task: Task, path: str, transfers: Transfers) -> tuple[str, pd.DataFrame]:
    """Download a file in the hub's layout, and return its address and its examples."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        if _mirror():
            source, file = f"{_mirror()}/{path}", Path(scratch, "split.parquet")
            files.write_atomically(file, transfers.get(source))
        else:
            dataset = str(load_benchmark(task.benchmark).hub)
            source, file = f"{dataset}/{path}", transfers.from_hub(dataset, path, scratch)
        return source, normalise(task, source, _read_dataset(source, file, scratch))


def _read_dataset(source: str, file: Path, scratch: str) -> pd.DataFrame:
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity(datasets.logging.CRITICAL)
    try:
        dataset = datasets.Dataset.from_parquet(str(file), cache_dir=scratch, keep_in_memory=True)
    except (ValueError, OSError, datasets.exceptions.DatasetsError) as error:
        raise InputError(incomplete(source), OFFLINE_FIX) from error
    frame: pd.DataFrame = dataset.to_pandas()
    return frame

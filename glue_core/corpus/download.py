"""Download splits: the hub's Parquet files through `datasets`, other files directly."""

import functools
import os
import tempfile
from collections.abc import Callable, Iterable
from urllib.parse import urlsplit

import pandas as pd

from glue_core.benchmark import Task, load_benchmark
from glue_core.corpus import cache, tags
from glue_core.corpus.parse import check, normalise, parse
from glue_core.corpus.tag_files import parse_tags
from glue_core.errors import CorpusMissingError, InputError
from glue_core.notices import Notice, as_command, fix, notice
from glue_core.tables.archives import open_zip, read_member

# Called with the steps done, the steps in all, and what is being worked on.
Progress = Callable[[int, int, str], None]

TIMEOUT = (5, 30)  # seconds to connect, and between two packets
OFFLINE_FIX = fix("To import a copy of the data instead,", command="data import PATH")
_OFF = notice("Downloads are turned off (HF_HUB_OFFLINE is set).", OFFLINE_FIX)


def fetch(
    wanted: Iterable[tuple[Task, str]], progress: Progress | None = None, *, force: bool = False
) -> dict[tuple[Task, str], str]:
    """Download the splits that are absent. Returns why, for each that could not be had."""
    failures = _fetch(wanted, progress, force=force)
    return {which: as_text(reason) for which, reason in failures.items()}


def fetch_tags(
    wanted: Iterable[tuple[Task, str]], progress: Progress | None = None, *, force: bool = False
) -> dict[tuple[Task, str], Notice]:
    """Download these splits' absent tag sets. Returns why, for each that could not be had."""
    lacking = [
        (task, split, key)
        for task, split in wanted
        for key in tags.downloadable(task, split)
        if force or key not in tags.tag_stamps(task, split)
    ]
    failures, silent = {}, dict[str, str]()
    get = functools.cache(lambda url: _request("GET", url, silent))  # tasks may share a file
    for done, (task, split, key) in enumerate(lacking):
        if progress:
            progress(done, len(lacking), f"Downloading the categories of {task.name}")
        tag_set, name = task.tag_sets[key], task.tag_sets[key].files[task.split_name(split)]
        url = f"{_mirror()}/{name}" if _mirror() else tag_set.url
        try:
            if _is_offline():
                raise InputError(_OFF.message, *_OFF.fixes)
            cache.save_tags(task, split, key, parse_tags(task, split, tag_set, url, get(url)))
        except InputError as error:
            failures[task, split] = error.notice
    return failures


def as_text(reason: Notice) -> str:
    """Why a download failed, in words that suit both a terminal and a browser."""
    return reason.worded(lambda options: f"use the Data page or {as_command(options)}")


def _fetch(
    wanted: Iterable[tuple[Task, str]], progress: Progress | None, *, force: bool = False
) -> dict[tuple[Task, str], Notice]:
    lacking = [(task, split) for task, split in wanted if _lacks(task, split, force=force)]
    if _is_offline():
        return dict.fromkeys(lacking, _OFF)
    failures: dict[tuple[Task, str], Notice] = {}
    silent: dict[str, str] = {}  # hosts that did not answer are not asked again
    for done, (task, split) in enumerate(lacking):
        if progress:
            progress(done, len(lacking), f"Downloading {task.name} {task.split_name(split)}")
        try:
            _download(task, task.split_name(split), silent)
        except InputError as error:
            failures[task, split] = error.notice
    return failures


def ensure(task: Task, split: str, progress: Progress | None = None) -> pd.DataFrame:
    """A split's table, downloaded first if this machine has none."""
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
    """Download whichever of these tasks' labels are public and absent. Returns the failures."""
    public = [(task, split) for task in tasks if task.has(split) and task.split(split).public]
    new = [which for which in public if cache.holding(*which) is None]
    failures = _fetch(public, progress)
    # Their categories come along if they can, but scoring does not need them.
    fetch_tags([which for which in new if which not in failures], progress)
    return {task.key: reason for (task, _), reason in failures.items()}


def ensure_tags(task: Task, split: str, progress: Progress | None = None) -> None:
    for reason in fetch_tags([(task, split)], progress).values():
        absent = f"The categories of {task.name} are not on this machine."
        raise CorpusMissingError(f"{absent} {reason.message}", *reason.fixes)


def _is_offline() -> bool:
    return os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "true", "yes", "on")


def _mirror() -> str:
    return os.environ.get("GLUEBOARD_MIRROR", "").rstrip("/")


def _lacks(task: Task, split: str, *, force: bool) -> bool:
    if task.in_repository or not task.has(split):
        return False
    held = cache.holding(task, split)
    if cache.is_hidden(task, split):
        return held is None
    return force or held is None or held.subset or (task.split(split).public and not held.labelled)


def _download(task: Task, split: str, silent: dict[str, str]) -> None:
    declared = task.split(split)
    mirror, direct = _mirror(), list(declared.urls)
    if mirror and direct:
        direct = [f"{mirror}/{declared.mirror or declared.files[0].path}"]
    problem = InputError("There is no address to download it from.", OFFLINE_FIX)
    for url in direct:
        try:
            return _save(task, split, url, _from_file(task, split, url, silent))
        except InputError as error:
            problem = error
    if declared.hub and not (direct and cache.holding(task, split)):
        url = f"{mirror or load_benchmark(task.benchmark).hub}/{declared.hub}"
        _save(task, split, url, _from_hub(task, url, silent))
        if not direct:  # else the texts came from the hub, and the labels are still missing
            return None
    raise problem


def _save(task: Task, split: str, url: str, frame: pd.DataFrame) -> None:
    check(task, split, url, frame)
    cache.save(task, split, frame)


def _request(method: str, url: str, silent: dict[str, str]) -> bytes:
    import requests

    host = urlsplit(url).netloc
    if host in silent:
        raise InputError(silent[host], OFFLINE_FIX)
    try:
        response = requests.request(method, url, timeout=TIMEOUT)
    except (requests.ConnectionError, requests.Timeout) as error:
        silent[host] = f"{host} does not answer. Check the network, and try again."
        raise InputError(silent[host], OFFLINE_FIX) from error
    except requests.RequestException as error:
        raise _cut(url) from error
    if not response.ok:
        raise InputError(f"{url} answered {response.status_code} {response.reason}.", OFFLINE_FIX)
    return response.content


def _cut(url: str) -> InputError:
    return InputError(
        f"The download from {url} is incomplete, or is not the expected file. Nothing was saved. "
        "Try again.",
        OFFLINE_FIX,
    )


def _from_file(task: Task, split: str, url: str, silent: dict[str, str]) -> pd.DataFrame:
    source = task.split(split).files[0]
    content = _request("GET", url, silent)
    if url.endswith(".zip"):
        archive = open_zip(url, content)
        if source.path not in archive.namelist():
            raise _cut(url)
        content = read_member(url, archive, archive.getinfo(source.path))
    return parse(task, source.path, content, source)


def _from_hub(task: Task, url: str, silent: dict[str, str]) -> pd.DataFrame:
    _request("HEAD", url, silent)  # fails in a moment, where `datasets` would retry for long
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity(datasets.logging.CRITICAL)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        try:
            raw = datasets.load_dataset(
                "parquet",
                data_files=url,
                split="train",
                cache_dir=scratch,
                keep_in_memory=True,
                download_config=datasets.DownloadConfig(cache_dir=scratch),
            ).to_pandas()
        except Exception as error:  # datasets passes on those of aiohttp, fsspec and Arrow
            raise _cut(url) from error
    return normalise(task, url, raw)

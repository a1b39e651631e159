"""One run's folder: read it, write it, and rebuild its derived files when they are stale."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path

from glue_core import datasets, files, paths
from glue_core.benchmark import Benchmark, Task, load_benchmark
from glue_core.datasets.marked_task import MarkedTask
from glue_core.errors import InputError
from glue_core.predictions import Floats, Predictions
from glue_core.scoring import Draws, Scorecard, TaskScore, follows_benchmark, score_run
from glue_core.scoring.marked import score_tags
from glue_core.scoring.retagging import outdated, retagged
from glue_core.store import codec
from glue_core.store.migration import from_format_1
from glue_core.store.record import FORMAT_VERSION, RunFile, RunInfo

RUN, CARD, DRAWS = "run.json", "scorecard.json", "draws.npz"
UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


class UnreadableRunError(InputError):
    """A stored run is damaged, does not fit its benchmark, or is in a newer format."""

    team: str | None = None  # whose it is, if that much can be read

    def __init__(self, name: str, fault: str, *, newer: bool = False) -> None:
        advice = (
            "Upgrade Glueboard to open it; it has been left untouched."
            if newer
            else "Restore it from a back-up, or remove the run and add it again."
        )
        super().__init__(f"The run '{name}' {fault}. {advice}")
        self.name, self.newer = name, newer


@dataclass(frozen=True, eq=False)
class Run:
    """A run with its scores. One that is only being looked at has no folder."""

    info: RunInfo
    card: Scorecard
    folder: Path | None = None
    file: RunFile | None = None
    built_in: bool = False
    unsaved: Mapping[str, Predictions] | None = None
    unsaved_draws: Draws | None = None  # those that the folder lacks, as on a read-only disk
    derived: Path | None = None  # where its draws are, if a built-in run's have been added to

    @property
    def name(self) -> str:
        """Give the run's name."""
        return self.info.name

    @property
    def sources(self) -> Collection["Run"]:
        """The saved runs that it has its results from."""
        return (self,)

    @property
    def predictions(self) -> Mapping[str, Predictions]:
        """Give its predictions by task, read from disk if it is saved."""
        if self.folder is None or self.file is None:
            return self.unsaved or {}
        return _predictions(self.folder / self.file.predictions_file, self.name)

    @cached_property
    def draws(self) -> Draws:
        """`task/metric` on each of the draws that all runs of the split share."""
        if self.unsaved_draws is not None:
            return self.unsaved_draws
        if self.folder is None:
            return _score(self.info, self.predictions)[1]
        with suppress(*UNREADABLE):
            return codec.read_metric_draws((self.derived or self.folder) / DRAWS)
        return {}

    def on(self, task: Task) -> TaskScore:
        """Give its results on a task. The categories of a `MarkedTask` are scored now."""
        if isinstance(task, MarkedTask):
            return _on_marks(self, task, datasets.gold(task, self.info.split))[0]
        return self.card.tasks[task.key]

    def draws_by_category(self, task: Task) -> dict[str, Floats]:
        """Give the draws of the categories that `on` gives."""
        if isinstance(task, MarkedTask):
            return _on_marks(self, task, datasets.gold(task, self.info.split))[1]
        return self.category_draws(task.key)

    def category_draws(self, task: str) -> dict[str, Floats]:
        """The shared draws of each category in the task's scorecard."""
        rows = self.draws.get(f"{task}/categories")
        if rows is None and self.folder and self.unsaved_draws is None:
            rows = _category_draws(self, self.derived or self.folder, task)
        return dict(
            zip(self.card.tasks[task].categories, () if rows is None else rows, strict=False)
        )


@lru_cache(maxsize=2048)
def scores_alone(run: Run) -> Run:
    """The run as others see it if its team keeps its predictions. It has no way to its folder."""
    bare: dict[str, object] = {"confusion": (), "categories": {}, "pairs": None, "withheld": True}
    tasks = {
        key: own if own.reported else own.model_copy(update=bare)
        for key, own in run.card.tasks.items()
    }
    return Run(
        run.info.model_copy(update={"task_notes": {}}),  # notes and warnings may quote its answers
        run.card.model_copy(update={"tasks": tasks, "warnings": ()}),
        unsaved_draws={k: v for k, v in run.draws.items() if not k.endswith("/categories")},
    )


def prepare(
    info: RunInfo,
    predictions: Mapping[str, Predictions],
    old: RunFile | None = None,
    progress: datasets.Progress | None = None,
) -> tuple[RunFile, dict[str, bytes]]:
    """Score a run. Returns its record, with any unknown keys of `old`, and its other files."""
    content = codec.encode_predictions(predictions)
    name = f"predictions-{hashlib.sha256(content).hexdigest()[:16]}.parquet"
    card, draws = _score(info, predictions, progress)
    tasks = load_benchmark(info.benchmark).tasks
    versions = {
        key: datasets.version(tasks[key], info.split) for key in predictions if key in tasks
    }
    record = RunFile(
        **(old.model_extra or {} if old else {}),
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        digest=card.predictions,
        predictions_file=name,
        predictions_bytes=len(content),
        tasks=tuple(predictions),
        versions={key: version for key, version in versions.items() if version},
        run=info,
    )
    return record, {name: content, **_derived_files(card, draws)}


def read(folder: Path, benchmark: Benchmark, *, built_in: bool = False) -> Run:
    """Read a run from its folder."""
    record = read_record(folder, benchmark)
    info, size = record.run, files.stamp(folder / record.predictions_file)
    if size is None or size[2] != record.predictions_bytes:
        raise UnreadableRunError(info.name, f"is damaged ({record.predictions_file})")
    check_fit(record, benchmark, {})
    card = _stored_card(folder)
    if card and _is_current(folder, record, card, benchmark, built_in=built_in):
        run = Run(info, _with_metrics_in_order(card, benchmark), folder, record, built_in)
        return _with_all_tag_sets(run, folder, benchmark)
    answers = _predictions(folder / record.predictions_file, info.name)
    check_fit(record, benchmark, answers)
    card, draws = _score(info, answers)
    saved = not built_in and _save_derived(folder, card, draws)
    return Run(info, card, folder, record, built_in, unsaved_draws=None if saved else draws)


def read_record(folder: Path, benchmark: Benchmark) -> RunFile:
    """Read a folder's `run.json`, or say why it cannot be read."""
    name = folder.name
    try:
        content = (folder / RUN).read_bytes()
    except PermissionError as error:
        raise UnreadableRunError(name, f"cannot be read (no permission for {RUN})") from error
    except OSError as error:
        raise UnreadableRunError(name, f"is damaged ({RUN})") from error
    return parse_record(name, content, benchmark)


def parse_record(name: str, content: bytes, benchmark: Benchmark) -> RunFile:
    """`name` is for an error, if the content does not have the run's own."""
    try:
        document = json.loads(content)
        with suppress(KeyError, TypeError):
            name = str(document["run"]["name"])
        if document["format_version"] == 1:
            document = from_format_1(document, benchmark)
        if (version := document["format_version"]) <= FORMAT_VERSION:
            return RunFile.model_validate(document)
    except (*UNREADABLE, AttributeError, RecursionError) as error:
        raise UnreadableRunError(name, f"is damaged ({RUN})") from error
    fault = (
        f"was saved in format version {version}, but this Glueboard only reads up to "
        f"{FORMAT_VERSION}"
    )
    raise UnreadableRunError(name, fault, newer=True)


def check_fit(record: RunFile, benchmark: Benchmark, answers: Mapping[str, Predictions]) -> None:
    """Raise an error if a run does not fit its benchmark."""
    info = record.run
    if info.benchmark != benchmark.key:
        fault = (
            f"is for the benchmark '{info.benchmark}', but is saved among {benchmark.name}'s runs"
        )
        raise UnreadableRunError(info.name, fault)
    for key in benchmark.tasks.keys() & {*record.tasks, *info.reported}:
        task, version = benchmark.tasks[key], record.versions.get(key)
        if not (
            task.has(info.split)
            and (version is None or datasets.version(task, info.split) in (None, version))
            and (key not in answers or _fits(answers[key], task, task.split(info.split).rows))
        ):
            fault = f"does not fit {benchmark.name}: the examples or classes of {task.name} changed"
            raise UnreadableRunError(info.name, fault)


def _fits(answers: Predictions, task: Task, rows: int) -> bool:
    sized = len(answers.values) == rows if answers.rows is None else answers.rows.max() < rows
    if task.labels:
        return (
            sized and answers.values.dtype.kind == "i" and answers.values.max() < len(task.labels)
        )
    return sized and (answers.values.dtype.kind == "f") == (task.kind == "regression")


def _score(
    info: RunInfo, predictions: Mapping[str, Predictions], progress: datasets.Progress | None = None
) -> tuple[Scorecard, Draws]:
    """A subset's draws pair with no other run's, so they are left out."""
    benchmark = load_benchmark(info.benchmark)
    card, draws = score_run(
        benchmark,
        info.split,
        predictions,
        info.reported,
        reported_rows=info.reported_rows,
        shared=True,
        progress=progress,
    )
    subsets = tuple(f"{key}/" for key, answers in predictions.items() if answers.partial)
    return card, {name: values for name, values in draws.items() if not name.startswith(subsets)}


def _with_metrics_in_order(card: Scorecard, benchmark: Benchmark) -> Scorecard:
    """Earlier releases kept self-reported metrics in the order of their file."""
    reported = {
        key: score.model_copy(update={"metrics": benchmark.tasks[key].in_order(score.metrics)})
        for key, score in card.tasks.items()
        if score.reported and key in benchmark.tasks
    }
    return card.model_copy(update={"tasks": card.tasks | reported}) if reported else card


def _with_all_tag_sets(run: Run, folder: Path, benchmark: Benchmark) -> Run:
    """A built-in run's own folder is never written, so its new scorecard goes in the cache."""
    if not outdated(run.card, benchmark):
        return run
    source = target = folder
    if run.built_in:
        shipped = hashlib.sha256((folder / CARD).read_bytes()).hexdigest()[:16]
        target = paths.home() / "cache" / "scorecards" / shipped
        if (cached := _stored_card(target)) and zipfile.is_zipfile(target / DRAWS):
            run, source = replace(run, card=cached, derived=target), target
            if not outdated(cached, benchmark):
                return run
    draws: Draws = {}
    with suppress(*UNREADABLE):
        draws = codec.read_draws(source / DRAWS)
    card, draws = retagged(run.card, draws, run.predictions, benchmark)
    if run.built_in:
        with suppress(OSError):
            target.mkdir(parents=True, exist_ok=True)
    if _save_derived(target, card, draws):
        return replace(run, card=card, derived=target)
    return replace(run, card=card, unsaved_draws=draws)


def _stored_card(folder: Path) -> Scorecard | None:
    with suppress(*UNREADABLE):
        return Scorecard.model_validate_json((folder / CARD).read_bytes(), extra="ignore")
    return None


def _save_derived(folder: Path, card: Scorecard, draws: Draws) -> bool:
    """False if the disk is full or read-only, or the run has been removed meanwhile."""
    with suppress(InputError):
        for name, content in _derived_files(card, draws).items():
            files.write_in_folder(folder / name, content)
        return True
    return False


def _derived_files(card: Scorecard, draws: Draws) -> dict[str, bytes]:
    return {DRAWS: codec.encode_draws(draws), CARD: card.model_dump_json().encode()}


def _is_current(
    folder: Path, record: RunFile, card: Scorecard, benchmark: Benchmark, *, built_in: bool
) -> bool:
    """Labels that have left this machine do not make a scorecard stale; other labels do."""
    tasks, split = benchmark.tasks, record.run.split
    stamps = {key: datasets.labels_stamp(tasks[key], split) for key in record.tasks if key in tasks}
    if built_in:  # it is scored again only for a new definition, on its own labels
        return stamps != card.labels or follows_benchmark(card, benchmark)
    reported = {key: task.metrics for key, task in card.tasks.items() if task.reported}
    return (
        (card.predictions, card.split) == (record.digest, split)
        and reported == {k: v for k, v in record.run.reported.items() if k in tasks}
        and all(card.tasks[k].n == n for k, n in record.run.reported_rows.items() if k in reported)
        and all(stamp in (None, card.labels.get(key)) for key, stamp in stamps.items())
        and follows_benchmark(card, benchmark)
        and (None in stamps.values() or zipfile.is_zipfile(folder / DRAWS))
    )


@lru_cache(maxsize=32)
def _predictions(path: Path, name: str) -> dict[str, Predictions]:
    """The file is named by the hash of its bytes, which is both its checksum and a cache key."""
    with suppress(*UNREADABLE):
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest()[:16] in path.name:
            return codec.decode_predictions(content)
    raise UnreadableRunError(name, f"is damaged ({path.name})")


@lru_cache(maxsize=512)
def _on_marks(
    run: Run, task: MarkedTask, gold: datasets.Gold | None
) -> tuple[TaskScore, dict[str, Floats]]:
    card, answers = run.card, run.predictions.get(task.key)
    categories, draws = (
        score_tags(task, gold, answers, card.resamples, card.seed) if gold and answers else ({}, {})
    )
    return card.tasks[task.key].model_copy(update={"categories": categories}), draws


@lru_cache(maxsize=128)
def _category_draws(_run: Run, folder: Path, task: str) -> Floats | None:
    with suppress(*UNREADABLE):
        return codec.read_category_draws(folder / DRAWS, task)
    return None

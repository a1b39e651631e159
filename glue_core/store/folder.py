"""One run's folder: read it, write it, and rebuild its derived files when they are stale."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from pathlib import Path

from glue_core import corpus, files
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.errors import InputError
from glue_core.predictions import Predictions
from glue_core.scoring import Scorecard, score_run, shared_draws
from glue_core.scoring.metrics import Floats
from glue_core.store import codec
from glue_core.store.record import FORMAT_VERSION, RunFile, RunInfo

RUN, CARD, DRAWS = "run.json", "scorecard.json", "draws.npz"
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error)


class UnreadableRunError(InputError):
    """A stored run is damaged, or is in a format newer than this version knows."""

    def __init__(self, name: str, fault: str, *, newer: bool = False) -> None:
        fix = (
            "Upgrade Glueboard to open it; it has been left untouched."
            if newer
            else "Restore its folder from a back-up, or remove the run and add it again."
        )
        super().__init__(f"The run '{name}' {fault}. {fix}")
        self.name, self.newer = name, newer


@dataclass(frozen=True, eq=False)
class Run:
    """A run with its scores. One that is only being looked at has no folder."""

    info: RunInfo
    card: Scorecard
    folder: Path | None = None
    file: RunFile | None = None
    built_in: bool = False
    loose: Mapping[str, Predictions] | None = None

    @property
    def name(self) -> str:
        return self.info.name

    @property
    def predictions(self) -> Mapping[str, Predictions]:
        if self.folder is None or self.file is None:
            return self.loose or {}
        return _predictions(self.folder / self.file.predictions_file, self.name)

    @cached_property
    def draws(self) -> dict[str, Floats]:
        """`task/metric` on each of the draws that all runs of the split share."""
        if self.folder is None:
            return shared_draws(*self._scored())
        with suppress(*_UNREADABLE):
            return codec.read_metric_draws(self.folder / DRAWS)
        return {}

    def category_draws(self, task: str) -> Floats | None:
        """A row of shared draws for each category in the task's scorecard."""
        if self.folder is None:
            return self.draws.get(f"{task}/categories")
        return _category_draws(self, self.folder, task)

    def _scored(self) -> tuple[Benchmark, str, Mapping[str, Predictions]]:
        return load_benchmark(self.info.benchmark), self.info.split, self.predictions


def loose_run(info: RunInfo, predictions: Mapping[str, Predictions], card: Scorecard) -> Run:
    return Run(info, card, loose=predictions)


def prepare(
    info: RunInfo, predictions: Mapping[str, Predictions]
) -> tuple[RunFile, dict[str, bytes]]:
    """Score a run. Returns its record, and its other files in the order in which to write them."""
    content = codec.encode_predictions(predictions)
    name = f"predictions-{hashlib.sha256(content).hexdigest()[:16]}.parquet"
    card, derived = _derive(info, predictions)
    record = RunFile(
        format_version=FORMAT_VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        digest=card.predictions,
        predictions_file=name,
        predictions_bytes=len(content),
        tasks=tuple(predictions),
        run=info,
    )
    return record, {name: content, **derived}


def write(folder: Path, record: RunFile, contents: Mapping[str, bytes]) -> None:
    """Predictions go first, under a new name, so the run is whole wherever this is cut short."""
    if record.predictions_file in contents:
        files.write_atomically(folder / record.predictions_file, contents[record.predictions_file])
    files.write_atomically(folder / RUN, record.model_dump_json(indent=1).encode())
    with suppress(InputError, OSError):  # the change is made; the rest is rebuilt when read
        for name in (DRAWS, CARD):
            if name in contents:
                files.write_atomically(folder / name, contents[name])
        for old in folder.glob("predictions-*.parquet"):
            if old.name != record.predictions_file:
                old.unlink()


def read(folder: Path, *, built_in: bool = False) -> Run:
    record = read_record(folder)
    size = files.stamp(folder / record.predictions_file)
    if size is None or size[2] != record.predictions_bytes:
        raise UnreadableRunError(record.run.name, f"is damaged ({record.predictions_file})")
    card = None
    with suppress(*_UNREADABLE):
        card = Scorecard.model_validate_json((folder / CARD).read_bytes())
    if card is None or not (built_in or _is_current(folder, record, card)):
        answers = _predictions(folder / record.predictions_file, record.run.name)
        card, derived = _derive(record.run, answers)
        with suppress(InputError):  # on a full or read-only disk, the figures are still right
            for name, content in () if built_in else derived.items():
                files.write_atomically(folder / name, content)
    return Run(record.run, card, folder, record, built_in)


def read_record(folder: Path) -> RunFile:
    name = folder.name
    try:
        document = json.loads((folder / RUN).read_bytes())
        with suppress(KeyError, TypeError):
            name = str(document["run"]["name"])
        if (version := document["format_version"]) <= FORMAT_VERSION:
            return RunFile.model_validate(document)
    except _UNREADABLE as error:
        raise UnreadableRunError(name, f"is damaged ({RUN})") from error
    fault = f"has format version {version}; this Glueboard reads up to {FORMAT_VERSION}"
    raise UnreadableRunError(name, fault, newer=True)


def _derive(
    info: RunInfo, predictions: Mapping[str, Predictions]
) -> tuple[Scorecard, dict[str, bytes]]:
    benchmark = load_benchmark(info.benchmark)
    card = score_run(benchmark, info.split, predictions, info.reported)
    draws = codec.encode_draws(shared_draws(benchmark, info.split, predictions))
    return card, {DRAWS: draws, CARD: card.model_dump_json().encode()}


def _is_current(folder: Path, record: RunFile, card: Scorecard) -> bool:
    """Labels that have left this machine do not make a scorecard stale; other labels do."""
    tasks = load_benchmark(record.run.benchmark).tasks
    stamps = {
        key: corpus.labels_stamp(tasks[key], card.split) for key in record.tasks if key in tasks
    }
    reported = {key: task.metrics for key, task in card.tasks.items() if task.reported}
    return (
        (card.predictions, card.split) == (record.digest, record.run.split)
        and reported == {k: v for k, v in record.run.reported.items() if k in tasks}
        and all(stamp in (None, card.labels.get(key)) for key, stamp in stamps.items())
        and (None in stamps.values() or zipfile.is_zipfile(folder / DRAWS))
    )


@lru_cache(maxsize=32)
def _predictions(path: Path, name: str) -> dict[str, Predictions]:
    """The file is named by the hash of its bytes, which is both its checksum and a cache key."""
    with suppress(*_UNREADABLE):
        content = path.read_bytes()
        if hashlib.sha256(content).hexdigest()[:16] in path.name:
            return codec.decode_predictions(content)
    raise UnreadableRunError(name, f"is damaged ({path.name})")


@lru_cache(maxsize=128)
def _category_draws(_run: Run, folder: Path, task: str) -> Floats | None:
    with suppress(*_UNREADABLE):
        return codec.read_category_draws(folder / DRAWS, task)
    return None

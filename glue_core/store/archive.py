"""Runs and marks in a zip, to move them between machines. It has no labels, and no scores."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.errors import InputError
from glue_core.formats import limits, parquet
from glue_core.formats.archives import RUNS_INDEX, open_zip, read_member
from glue_core.predictions import INVALID, Predictions
from glue_core.store import codec, folder, mark_files
from glue_core.store.folder import UNREADABLE, Run
from glue_core.store.mark_files import Marked
from glue_core.store.record import RunFile

VERSION = 2  # one without marks is written as version 1, which earlier releases read

MarksByTask = Mapping[str, Sequence[Marked]]


@dataclass(frozen=True)
class Archive:
    name: str
    source: Path | bytes = field(repr=False)
    benchmark: Benchmark
    records: dict[str, RunFile]  # by their folders in the zip
    marks: MarksByTask
    _last_read: dict[str, dict[str, Predictions]] = field(default_factory=dict)

    @property
    def file_count(self) -> int:
        """Count the files that `write` put in it: an index, two for each run, one for each task."""
        return 1 + 2 * len(self.records) + len(self.marks)

    def answers(self, place: str) -> Mapping[str, Predictions]:
        """A run's predictions, read when they are used: a zip of many runs takes little memory."""
        return _Unread(self, place)

    def predictions(self, place: str) -> dict[str, Predictions]:
        """Read and check a run's predictions."""
        if place not in self._last_read:
            self._last_read.clear()
            self._last_read[place] = self._read(place)
        return self._last_read[place]

    def _read(self, place: str) -> dict[str, Predictions]:
        record = self.records[place]
        with open_zip(self.name, self.source) as archive:
            content = _member(self.name, archive, f"{place}/{record.predictions_file}")
        if hashlib.sha256(content).hexdigest()[:16] not in record.predictions_file:
            raise _damaged(self.name, record.predictions_file)
        try:
            stored = parquet.open_file(content).metadata
            groups = [stored.row_group(n) for n in range(stored.num_row_groups)]
            limits.check_shape(self.name, rows=stored.num_rows)
            limits.check_unpacked(self.name, sum(group.total_byte_size for group in groups))
            answers = codec.decode_predictions(content)
        except InputError:
            raise
        except UNREADABLE as error:
            raise _damaged(self.name, record.predictions_file) from error
        if set(answers) != set(record.tasks) or not all(map(_is_sound, answers.values())):
            raise _damaged(self.name, record.predictions_file)
        folder.check_fit(record, self.benchmark, answers)
        return answers


@dataclass(frozen=True)
class _Unread(Mapping[str, Predictions]):
    archive: Archive
    place: str

    def __getitem__(self, task: str) -> Predictions:
        return self.archive.predictions(self.place)[task]

    def __iter__(self) -> Iterator[str]:
        return iter(self.archive.records[self.place].tasks)

    def __len__(self) -> int:
        return len(self.archive.records[self.place].tasks)


def write(benchmark: Benchmark, runs: Sequence[Run], marks: MarksByTask | None = None) -> bytes:
    """Write runs, and any marks, as a zip for `add` on another machine."""
    content, places = io.BytesIO(), [f"runs/{n}" for n in range(1, len(runs) + 1)]
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        index = {"format_version": 1, "benchmark": benchmark.key, "runs": places}
        if marks:
            index |= {"format_version": VERSION, "marks": list(marks)}
        archive.writestr(RUNS_INDEX, json.dumps(index, indent=1))
        for key, marked in (marks or {}).items():
            archive.writestr(_marks_member(key), mark_files.encode(marked))
        for place, run in zip(places, runs, strict=True):
            assert run.file and run.folder
            _ = run.predictions  # a damaged file is named here, and not on the other machine
            archive.writestr(f"{place}/{folder.RUN}", run.file.model_dump_json(indent=1))
            name = run.file.predictions_file
            archive.writestr(
                f"{place}/{name}", (run.folder / name).read_bytes(), zipfile.ZIP_STORED
            )
    return content.getvalue()


def read(name: str, source: Path | bytes) -> Archive:
    """Open a zip that `write` made. One that is given as bytes has the limits of an upload."""
    with open_zip(name, source) as archive:
        if isinstance(source, bytes):
            limits.check_unpacked(name, sum(member.file_size for member in archive.infolist()))
        try:
            index = json.loads(_member(name, archive, RUNS_INDEX))
            newer, key, places = (
                index["format_version"] > VERSION,
                index["benchmark"],
                index["runs"],
            )
            key, places = str(key), [*map(str, places)]
            marked_tasks = dict.fromkeys(map(str, index.get("marks", ())))
        except InputError:
            raise
        except (*UNREADABLE, RecursionError) as error:
            raise _damaged(name, RUNS_INDEX) from error
        if newer:
            raise InputError(
                f"{name} is from a newer Glueboard. Upgrade this one to read it.",
                code="newer_format",
            )
        benchmark = load_benchmark(key)
        if len(set(places)) != len(places):  # or one small zip could be read without end
            raise _damaged(name, RUNS_INDEX)
        contents = ((place, _member(name, archive, f"{place}/{folder.RUN}")) for place in places)
        records = {place: folder.parse_record(place, own, benchmark) for place, own in contents}
        marks = {task: _marks(name, archive, task) for task in marked_tasks}
    names = {record.run.name for record in records.values()}
    if len(names) != len(places) or not (places or marks):
        raise _damaged(name, RUNS_INDEX)
    return Archive(name, source, benchmark, records, marks)


def _marks_member(task: str) -> str:
    return f"marks/{task}.json"


def _marks(name: str, archive: zipfile.ZipFile, task: str) -> Sequence[Marked]:
    inner = _marks_member(task)
    try:
        return mark_files.decode(f"{name}/{inner}", _member(name, archive, inner))
    except mark_files.DamagedMarksError as error:
        raise _damaged(name, inner) from error


def _member(name: str, archive: zipfile.ZipFile, inner: str) -> bytes:
    try:
        member = archive.getinfo(inner)
    except KeyError as error:
        raise _damaged(name, inner) from error
    limits.check_unpacked(f"{name}/{inner}", member.file_size)
    return read_member(name, archive, member)


def _is_sound(answers: Predictions) -> bool:
    rows, values = answers.rows, answers.values
    in_order = rows is None or (len(rows) and rows[0] >= 0 and (np.diff(rows) > 0).all())
    return bool(len(values) and in_order and (values.dtype.kind != "i" or values.min() >= INVALID))


def _damaged(name: str, member: str) -> InputError:
    return InputError(
        f"{name} is damaged ({member}). Export the runs again.", code="damaged_export"
    )

"""Open each of a user's files once, as the parts that it holds."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits, refuse_by_name
from glue_core.formats.profile import find_column
from glue_core.formats.table import NotResultsError, Table
from glue_core.ingest import configs, naming, objects, readers, tracked, uploads
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.outcomes import Failure, LeftOut
from glue_core.ingest.parts import Records, Scores
from glue_core.ingest.readers.file import OpenFile
from glue_core.ingest.records import InMemory, Upload
from glue_core.ingest.score_tables import ScoreTable
from glue_core.ingest.sources import Source
from glue_core.ingest.stacked import unstack
from glue_core.text import printable
from glue_core.vocabulary import Role, role_of

# As in `a copy 2.csv`, `a - Copy.csv`, `a (1).csv` and `Copy of a.csv`.
_COPY = re.compile(r"(?i)(?:(?: - |[ _-])copy ?\(?\d*\)?| ?\(\d+\))(?=\.\w+$)|copy of ")
_NO_OPTIONS = ReadOptions()


class Opener:
    """Opens the files of one request, and keeps what they hold."""

    def __init__(
        self, benchmark: Benchmark, options: ReadOptions, per_file: Mapping[str, ReadOptions]
    ) -> None:
        self.benchmark, self.options, self.per_file = benchmark, options, per_file
        self.sources: list[Source] = []
        self.asides: list[Source] = []  # read only for what they say of another file
        self.score_tables: list[ScoreTable] = []
        self.left_out = LeftOut()
        self.backbones: dict[str, str] = {}  # by folder
        self._expanded = 0  # bytes that Parquet files and workbooks have become

    def open_all(self, given: Sequence[Upload | InMemory]) -> None:
        """Open some files, and those in the archives among them."""
        files = self._unpacked([file for file in given if isinstance(file, Upload)])
        self._leave_out_copies(files)
        self.backbones = configs.backbones_by_folder(files.values())
        is_alone = (
            sum(not file.aside for file in files.values()) == 1 and not self.left_out.failures
        )
        for file in files.values():
            self._open(file, explicit=is_alone or file.name in self.per_file)
            limits.check_unpacked(f"{file.name}, with the files before it,", self._expanded)
        for value in (value for value in given if isinstance(value, InMemory)):
            self._open(replace(value, name=printable(value.name) or objects.NO_NAME), explicit=True)

    def _unpacked(self, given: Sequence[Upload]) -> dict[str, Upload]:
        """Each file under a name of its own."""
        size = sum(len(file.data) for file in given)
        if size > limits.MAX_UPLOAD_BYTES:
            raise limits.too_large(given[0].name if len(given) == 1 else "The upload", size)
        files: dict[str, Upload] = {}
        room = limits.MAX_UNPACKED_BYTES
        for upload in (replace(file, name=printable(file.name)) for file in given):
            try:
                inner = [] if self._is_skipped(upload.name) else uploads.unpack(upload, room)
            except InputError as error:
                clues = naming.clues(upload.name, "", self.benchmark)
                self.left_out.failures.append(Failure(upload.name, clues, error, expected=True))
                continue
            room -= sum(len(file.data) for file in inner if file is not upload)
            for file in inner:
                name, copies = file.name, 1
                while name in files:
                    copies += 1
                    name = f"({copies})/{file.name}"
                if not self._is_skipped(name):
                    files[name] = replace(file, name=name)
        return files

    def _is_skipped(self, name: str) -> bool:
        if self.per_file.get(name, _NO_OPTIONS).skip:
            self.left_out.skip(name, "Skipped, as you asked.", "skipped_as_asked")
        return name in self.left_out.skipped

    def _leave_out_copies(self, files: dict[str, Upload]) -> None:
        """Those that a file manager or a browser made, and those of `track` for other epochs."""
        for name, file in files.items():
            original = files.get(_COPY.sub("", name), file)
            if used := tracked.used_instead(name, files, self.options.epoch):
                self.left_out.skip(name, f"{used} is used instead.", "superseded")
            elif original is not file and file.data == original.data:
                self.left_out.skip(name, f"{name} is a copy of {original.name}.", "copy")
            elif original is not file:
                reason = (
                    f"{name} is named as a copy of {original.name}, but differs from it. To use "
                    "it, give it alone."
                )
                self.left_out.skip(name, reason, "copy_differs", warn=True)
        for name in self.left_out.skipped:
            files.pop(name, None)

    def _open(self, file: Upload | InMemory, *, explicit: bool) -> None:
        context = file.context if isinstance(file, Upload) else ""
        clues = naming.clues(file.name, context, self.benchmark)
        is_named = clues.is_task or clues.says_predictions
        own = self.per_file.get(file.name, _NO_OPTIONS)
        try:
            if isinstance(file, InMemory):
                own = replace(own, task=own.task or (file.name if clues.is_task else None))
                parts = objects.read(file.name, file.answers, self.benchmark)
            else:
                parts = self._parts(file, any_name=explicit or is_named)
            parts = [piece for part in parts for piece in self._pieces(part, own)]
        except InputError as error:
            is_foreign = isinstance(error, NotResultsError)
            is_stray = is_foreign and "/" in file.name  # such as a folder's only file, config.json
            expected = (explicit and not is_stray) or clues.is_task or (is_named and not is_foreign)
            if not (isinstance(file, Upload) and file.aside):
                self.left_out.failures.append(Failure(file.name, clues, error, expected))
            return
        self.score_tables += [part for part in parts if isinstance(part, ScoreTable)]
        results = [part for part in parts if not isinstance(part, ScoreTable)]
        if not parts:
            self.left_out.skip(file.name, f"{file.name} has no results.", "not_results")
        is_aside = isinstance(file, Upload) and file.aside
        has_one_task = len({(part.file, part.task, part.task_name) for part in results}) == 1
        for part in results:
            options = self.per_file.get(part.file, own)
            if (part.task or part.task_name) and not has_one_task and part.file == file.name:
                options = replace(options, task=None)
            if not self._is_skipped(part.file):
                source = self._source(part, file, options, explicit=explicit and has_one_task)
                (self.asides if is_aside else self.sources).append(source)

    def _source(
        self, part: Records | Scores, file: Upload | InMemory, own: ReadOptions, *, explicit: bool
    ) -> Source:
        if isinstance(file, Upload):
            clues = naming.clues(part.file, file.context, self.benchmark)
        else:
            clues = replace(naming.clues(part.file, "", self.benchmark), says_predictions=True)
        if part.task_name:  # the folder has other benchmarks' tasks too, so it says nothing
            tasks = naming.tasks_in(part.task_name, self.benchmark)
            clues = replace(clues, tasks=(tasks,) if tasks else (), firm=True, has_task=bool(tasks))
        return Source(part, self.benchmark, clues, own, own.over(self.options), explicit)

    def _parts(self, file: Upload, *, any_name: bool) -> Sequence[readers.Part]:
        refuse_by_name(file.name)
        was_read = file.data or uploads.is_wanted(file.name)
        if not (was_read or file.name.endswith(".log")):  # a console log is refused by its name
            raise NotResultsError(f"{file.name} is not a file that Glueboard reads results from.")
        opened = OpenFile(file.name, file.data, file.context)
        options = self.per_file.get(file.name, _NO_OPTIONS).over(self.options)
        answers = any_name and bool(options.column or options.id_column)
        return readers.read(opened, self.benchmark, any_name=any_name, answers=answers)

    def _pieces(self, part: readers.Part, own: ReadOptions) -> Sequence[readers.Part]:
        if not isinstance(part, Records) or part.tool:
            return [part]
        table = _with_needed_columns(part.table, own.column or self.options.column)
        if table.format in ("Parquet", "xlsx"):  # many small files can expand to a great deal
            self._expanded += sum(cells.nbytes for cells in table.columns)
        return unstack(replace(part, table=table), self.benchmark)


def _with_needed_columns(table: Table, named: str | None) -> Table:
    """Columns that are still packed stay so, if the predictions are plainly in another."""
    headed = [n for n, heading in enumerate(table.names) if role_of(heading) is Role.PREDICTION]
    needed = [find_column(table, named)] if named else headed
    return table if needed and table.packed.keys().isdisjoint(needed) else table.unpacked()

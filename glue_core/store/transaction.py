"""Add, change, remove and restore runs: all that one change does, or none of it."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from glue_core import files
from glue_core.benchmark import Benchmark, load_benchmark, parts
from glue_core.changes import FileTransaction, changing_files
from glue_core.changes.trash import notice_of
from glue_core.datasets import Progress
from glue_core.errors import InputError, NameInUseError
from glue_core.notices import Notice, notice
from glue_core.predictions import Predictions
from glue_core.store import effects, folder, halves, marking, merging, names
from glue_core.store.catalogue import catalogue
from glue_core.store.effects import Effect, all_tasks, task_names
from glue_core.store.folder import Run
from glue_core.store.mark_files import Marked
from glue_core.store.record import RunFile, RunInfo, describe
from glue_core.store.trash import Deleted
from glue_core.text import QUOTED, counted, listed, some_names

Answers = Mapping[str, Predictions]  # by task


class Transaction:
    """The changes to one benchmark's runs. Each is checked against those before it.

    Nothing is scored or written until `changing` commits it. One that is made without `changing`
    is a trial: it refuses the same things, and says what would happen.
    """

    def __init__(
        self,
        benchmark: Benchmark,
        files: FileTransaction | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.benchmark = benchmark
        self.stored = catalogue(benchmark)
        self.saved: list[Run] = []  # once it is committed: the runs that it wrote, in order
        self._files = files or FileTransaction()
        self._progress = progress
        self._planned = {name: run.info for name, run in self.stored.runs.items()}
        self._writing: list[str] = []
        self._effects: list[Effect] = []
        self._remarks: list[Notice] = []
        self._unpublished: list[str] = []
        self._displaced: list[str] = []  # by the names that they have in the trash
        self._marked = 0  # the examples that get marks
        self._committed = False

    def check_name(self, info: RunInfo, *, replace: bool = False) -> None:
        """Refuse a name or a group under which a run could not be saved."""
        rival = self._planned.get(info.name)
        names.check_free(info, rival, self.stored, replace=replace, renaming=False)
        self._check_group(info, rival if self._own_or_none(info.name) else None)

    def check_extension(
        self, info: RunInfo, answered: Collection[str], *, replace: bool
    ) -> RunInfo:
        """Refuse tasks that the run of that name could not take, or return its new description."""
        old = self.own(info.name)
        if info.team != old.info.team:
            raise NameInUseError(f"'{info.name}' is not your run, so you cannot change it.")
        merging.check_extension(old, info, answered, self.benchmark, replace=replace)
        new = merging.extension(old, info, answered, self.benchmark, replace=replace)
        self._check_group(new, old.info)
        return new

    def save(
        self,
        info: RunInfo,
        predictions: Answers,
        *,
        replace: bool = False,
        original: RunFile | None = None,
    ) -> None:
        """Save a run. With `replace` it takes the place of its namesake, and keeps its details.

        `original` is its record on another machine. It then has that one's details and date.
        """
        names.check_free(
            info, self._planned.get(info.name), self.stored, replace=replace, renaming=False
        )
        old = self._own_or_none(info.name)
        if namesake := self.stored.runs.get(info.name):
            merging.check_replacement(namesake, info, predictions.keys(), self.benchmark)
            if namesake.built_in:
                self._remarks.append(
                    notice(
                        f"The built-in '{info.name}' is hidden until you remove yours.",
                        code="built_in_hidden",
                    )
                )
        new = merging.replacement(old.info, info) if old and not original else info
        self._check_group(new, info if original else old.info if old else None)
        publishes = _publishes(info)
        self._save_scored(old, new, predictions, original, publishes=publishes, keep_date=True)

    def extend(self, info: RunInfo, predictions: Answers, *, replace: bool = False) -> None:
        """Add tasks, and the fields that were set in `info`, to the run of that name."""
        old = self.own(info.name)
        new = self.check_extension(info, predictions.keys(), replace=replace)
        merged = {**old.predictions, **predictions}
        self._save_scored(old, new, merged, old.file, publishes=_publishes(info))

    def update(self, run_names: Sequence[str], /, **changes: Any) -> None:
        """Rename, describe, group or publish runs, or change their metadata."""
        versions = [(run, describe(run.info, **changes)) for run in map(self.own, run_names)]
        for old, new in versions:
            del self._planned[old.name]
            names.check_free(
                new, self._planned.get(new.name), self.stored, replace=False, renaming=True
            )
            self._planned[new.name] = new
        for old, new in versions:  # only now, since the runs of a group move together
            assert old.folder and old.file
            self._check_group(new, old.info)
            self._note_joining(old, new, None, run_names)
            effect = effects.of_new_version(old, new, None, self.benchmark)
            record = old.file.model_copy(update={"run": new})
            self._put(old, new, effect, partial(_copy, old.folder, record))

    def remove(self, name: str, *, forever: bool = False) -> None:
        """Move a run to the trash, or erase it. It may be a damaged one."""
        faults = self.stored.unreadable.items()
        damaged = [path for path, fault in faults if fault.name == name and not fault.newer]
        if damaged and not self._own_or_none(name):
            path, tasks = damaged[0], task_names(self.benchmark, ())
        else:
            run = self.own(name)
            assert run.folder
            path, tasks = run.folder, task_names(self.benchmark, all_tasks(run))
            del self._planned[name]
        if forever:
            self._files.erase(path)
            self._effects.append(Effect(name, "erases", tasks))
        else:
            self._files.move_to_trash(path)
            self._effects.append(Effect(name, "removes", tasks))
            if path not in damaged:  # a damaged run cannot be restored
                self._displaced.append(name)

    def erase(self, deleted: Deleted) -> None:
        """Erase something that is in the trash."""
        self._files.erase(deleted.folder)
        if not any(effect.name == deleted.name for effect in self._effects):
            self._effects.append(Effect(deleted.name, "erases", deleted.tasks, in_trash=True))

    def restore(self, items: Sequence[Deleted]) -> None:
        """Bring things back from the trash. A present version goes there in their place."""
        for item in items:
            if not item.folder.is_dir():
                raise InputError(f"'{item.name}' is no longer in the trash.")
        runs = [self._restore_run(item) for item in items if item.kind == "run"]
        for info in runs:  # only now, since the runs of a group come back together
            try:
                names.check_group(info, self._planned, ())
            except NameInUseError as error:
                raise _in_use(info) from error
        others = [item for item in items if item.kind != "run"]
        marks = [item.folder for item in others if item.kind == "marks"]
        whole = [item.folder for item in others if item.kind != "marks"]
        swapped = parts.restore(self._files, self.benchmark.key, whole)
        swapped += marking.restore(self._files, self.benchmark, marks)
        self._effects += [Effect(item.name, "restores", item.tasks) for item in others]
        replaced = [*self._displaced, *(item.name for item in others if item.folder in swapped)]
        self._displaced = []  # so that the report does not say how to restore the same names
        if replaced:
            was = some_names(replaced, QUOTED)
            self._remarks.append(
                notice(f"The other version of {was} is now in the trash.", code="in_trash")
            )

    def add_marks(self, by_task: Mapping[str, Sequence[Marked]]) -> None:
        """Merge another machine's marks with those that are here."""
        self._marked, remarks = marking.merge(self._files, self.benchmark, by_task)
        self._remarks += remarks

    def own(self, name: str) -> Run:
        """The stored run of that name, which must not be a built-in one."""
        run = self.stored.find(name)
        if run.built_in:
            raise InputError(f"'{name}' is a built-in run, which cannot be changed or removed.")
        return run

    @property
    def affected(self) -> list[str]:
        """The names of what it changes, removes or restores. New runs are not among them."""
        return [effect.name for effect in self._effects]

    def describe(self) -> list[Notice]:
        """What it does to what was there: a confirmation before the commit, a report after it."""
        notices = [*effects.in_words(self._effects, done=self._committed), *self._remarks]
        if self._marked:
            verb = "Added" if self._committed else "This adds"
            words = f"{verb} marks to {counted(self._marked, 'example')}."
            notices.append(notice(words, code="marks_added"))
        if self._unpublished:
            runs = some_names(self._unpublished, QUOTED)
            notices.append(
                notice(
                    f"Others see only the scores of {runs} until you publish the new answers.",
                    code="scores_only",
                )
            )
        if self._displaced:
            notices.append(notice_of(self._displaced, self.benchmark.key))
        return notices

    def _commit(self) -> None:
        self._files.commit()
        self._committed = True
        if self._writing:
            stored = catalogue(self.benchmark)
            self.saved = [stored.find(name) for name in self._writing]
        for run in self.saved:
            if run.info.settings and run.info.split == "dev":
                halves.load_or_compute(run)  # for its held-out score, while labels are at hand

    def _own_or_none(self, name: str) -> Run | None:
        run = self.stored.runs.get(name)
        return run if run and not run.built_in else None

    def _check_group(self, new: RunInfo, old: RunInfo | None) -> None:
        """A run that is in a built-in model's group already may stay there."""
        shipped = (run.info.group for run in self.stored.runs.values() if run.built_in)
        closed = {group for group in shipped if group and not (old and old.group == group)}
        names.check_group(new, self._planned, closed)

    def _save_scored(
        self,
        old: Run | None,
        new: RunInfo,
        predictions: Answers,
        earlier: RunFile | None,
        *,
        publishes: bool,
        keep_date: bool = False,
    ) -> None:
        """Plan a version that has to be scored. New answers are public only if it `publishes`."""
        new, effect = merging.without_answered(new, predictions.keys()), None
        if old:
            effect = effects.of_new_version(old, new, predictions, self.benchmark)
            answered = set(task_names(self.benchmark, predictions))
            has_new_answers = not answered.isdisjoint((*effect.added, *effect.overwritten))
            if has_new_answers and new.shares_predictions and not publishes:
                new = new.model_copy(update={"scores_only": True})
                self._unpublished.append(new.name)
        self._note_joining(old, new, predictions, ())
        number = len(self._writing)

        def write(staged: Path) -> None:
            if self._progress and len(self._writing) > 1:
                self._progress(number, len(self._writing), "Scoring the runs")
            progress = self._progress if len(self._writing) == 1 else None
            record, contents = folder.prepare(new, predictions, earlier, progress)
            if earlier and keep_date:
                versions = earlier.versions | record.versions
                record = record.model_copy(
                    update={"created": earlier.created, "versions": versions}
                )
            _write(staged, record, contents)

        self._put(old, new, effect, write)

    def _restore_run(self, item: Deleted) -> RunInfo:
        """It comes back no more public than the version whose place it takes."""
        run = folder.read(item.folder, self.benchmark)
        assert run.file
        try:
            rival = self._planned.get(run.name) if self._own_or_none(run.name) else None
            names.check_free(run.info, rival, self.stored, replace=True, renaming=False)
        except NameInUseError as error:
            raise _in_use(run.info) from error
        present = self._own_or_none(run.name)
        info = run.info.no_more_public_than(present.info) if present else run.info
        effect = Effect(run.name, "restores", item.tasks, displaces=present is not None)
        record = run.file.model_copy(update={"run": info})
        self._put(present, info, effect, partial(_copy, item.folder, record))
        self._files.erase(item.folder)
        return info

    def _put(
        self, old: Run | None, new: RunInfo, effect: Effect | None, write: Callable[[Path], None]
    ) -> None:
        """Plan a run's folder. The old one goes to the trash, unless nothing of it is lost."""
        if new.name in self._writing:
            raise NameInUseError(f"Two runs would be named '{new.name}'. Rename one of them.")
        path = old.folder if old and old.folder else names.free_folder(self.benchmark, new.name)
        if old and effect and effect.displaces:
            self._files.move_to_trash(path)
            self._displaced.append(old.name)
        self._files.put(path, write)
        self._planned[new.name] = new
        self._writing.append(new.name)
        if effect:
            self._effects.append(effect)

    def _note_joining(
        self, old: Run | None, new: RunInfo, predictions: Answers | None, moving: Collection[str]
    ) -> None:
        """Remark on a run that joins seeds with other results, since the row mixes them.

        `predictions` are None if they stay those of `old`.
        """
        if new.group is None or (old and old.info.group == new.group):
            return
        seeds = [
            run
            for run in self.stored.runs.values()
            if run.info.group == new.group and run.name in self._planned and run.name not in moving
            if (run.info.split, run.info.setting) == (new.split, new.setting)
        ]
        if not seeds:
            return
        partial = {key: answers.partial for key, answers in (predictions or {}).items()}
        if old and predictions is None:
            partial = effects.partial_by_task(old)
        its = effects.kinds_of_result(new, partial, self.benchmark)
        theirs = dict.fromkeys(
            kind
            for run in seeds
            for kind in effects.kinds_of_result(
                run.info, effects.partial_by_task(run), self.benchmark
            )
        )
        if set(its) != set(theirs):
            self._remarks.append(
                notice(
                    f"'{new.name}' has {listed(its)}, but the other runs of '{new.group}' have "
                    f"{listed(theirs)}. The group's scores mix them.",
                    code="group_mixed",
                )
            )


@contextmanager
def changing(benchmark: Benchmark, progress: Progress | None = None) -> Iterator[Transaction]:
    """Keep other writers out, and commit the transaction unless the block fails."""
    with changing_files() as file_changes:
        transaction = Transaction(load_benchmark(benchmark.key), file_changes, progress)
        yield transaction
        transaction._commit()


def _publishes(info: RunInfo) -> bool:
    """Whether a description itself asks for its predictions to be public."""
    return "scores_only" in info.model_fields_set and not info.scores_only


def _in_use(info: RunInfo) -> NameInUseError:
    return NameInUseError(
        f"'{info.name}' cannot be restored, because its name or its group's is now in use. Rename "
        "the newer run first."
    )


def _write(staged: Path, record: RunFile, contents: Mapping[str, bytes]) -> None:
    staged.mkdir()
    for name, content in {
        **contents,
        folder.RUN: record.model_dump_json(indent=1).encode(),
    }.items():
        files.write_new(staged / name, content)


def _copy(source: Path, record: RunFile, staged: Path) -> None:
    kept = (path for path in source.iterdir() if path.is_file() and not path.name.startswith("."))
    _write(staged, record, {path.name: path.read_bytes() for path in kept})

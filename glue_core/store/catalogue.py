"""List a benchmark's runs, reading again only the folders that have changed."""

import os
import threading
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from glue_core import changes, datasets, files, paths
from glue_core.benchmark import Benchmark
from glue_core.errors import unknown
from glue_core.scoring.resample import remembering_draws
from glue_core.store import folder
from glue_core.store.folder import Run, UnreadableRunError


@dataclass(frozen=True, eq=False)
class Catalogue:
    """The same object is returned until something changes, so it can key a cache."""

    benchmark: Benchmark
    runs: dict[str, Run]
    unreadable: dict[Path, UnreadableRunError]

    def visible_to(self, team: str | None) -> list[Run]:
        """The runs without others' private ones, or the predictions that others keep."""
        visible = []
        for run in self.runs.values():
            if team is not None and run.info.team == team:
                visible.append(run)
            elif not run.info.private:
                visible.append(folder.scores_alone(run) if run.info.scores_only else run)
        return visible

    def find(self, name: str) -> Run:
        """The run of that name, or an error that says why there is none."""
        if name in self.runs:
            return self.runs[name]
        for fault in self.unreadable.values():
            if fault.name == name:
                raise fault
        raise unknown("run", name, self.runs)


class _State(NamedTuple):
    folder: files.Stamp | None  # moves whenever a file in it is added, removed or replaced
    record: files.Stamp | None  # moves only with a new version of the run


_Read = dict[str, tuple[_State, Run | UnreadableRunError]]
_known: dict[Path, tuple[object, _Read, Catalogue]] = {}
_reading = threading.Lock()


def root(benchmark: str) -> Path:
    """Give the folder of a benchmark's saved runs."""
    return paths.home() / "runs" / benchmark


def catalogue(benchmark: Benchmark) -> Catalogue:
    """Built-in runs, then the user's. A user's run hides a built-in one of the same name."""
    own = root(benchmark.key)
    tasks = benchmark.tasks.values()
    labels = [
        (datasets.labels_stamp(t, split), datasets.tag_stamps(t, split))
        for t in tasks
        for split in ("dev", "test")
        if t.has(split)
    ]
    basis = (id(benchmark), labels, files.exists(paths.teams_file()))
    with _reading, remembering_draws():  # after an upgrade, every run may be scored again
        old_basis, before, listed = _known.get(own, (None, {}, None))
        now = _read_changed(benchmark, own, before if old_basis == basis else {})
        if listed is None or now != before or old_basis != basis:
            found = {path: result for path, (_, result) in now.items()}
            listed = Catalogue(
                benchmark,
                {run.name: run for run in found.values() if isinstance(run, Run)},
                {Path(path): fault for path, fault in found.items() if not isinstance(fault, Run)},
            )
            _known[own] = (basis, now, listed)
        return listed


def built_in_runs(benchmark: Benchmark) -> list[Run]:
    """List the runs that come with Glueboard, also those that a user's run hides."""
    catalogue(benchmark)
    read = (run for _, run in _known[root(benchmark.key)][1].values())
    return [run for run in read if isinstance(run, Run) and run.built_in]


def find_run(benchmark: Benchmark, name: str) -> Run:
    """The run of that name, or an error that says why there is none."""
    return catalogue(benchmark).find(name)


def twins(benchmark: Benchmark, digest: str) -> list[Run]:
    """The runs whose answers have this digest."""
    return [run for run in catalogue(benchmark).runs.values() if run.card.predictions == digest]


def _read_changed(benchmark: Benchmark, own: Path, known: _Read) -> _Read:
    """Read the folders that are not `known`, until no change was committed meanwhile."""
    shipped = paths.resources() / "data" / "runs" / benchmark.key
    while True:
        now: _Read = {}
        for base in (shipped, own):
            for path in _folders(base):
                state = _state(path)
                if path in known and known[path][0] == state:
                    now[path] = known[path]
                else:
                    now[path] = (state, _read(Path(path), benchmark, built_in=base is shipped))
        if now == known:
            return now
        changes.settle()
        records = {path: _state(path).record for base in (shipped, own) for path in _folders(base)}
        if records == {path: state.record for path, (state, _) in now.items()}:
            return now
        known = {path: read for path, read in now.items() if read[0].record == records.get(path)}


def _folders(base: Path) -> list[str]:
    try:
        with os.scandir(base) as found:
            return sorted(item.path for item in found if item.is_dir() and item.name[0] != ".")
    except FileNotFoundError:
        return []
    except OSError as error:
        raise files.unreadable(base, error) from error


def _state(path: str) -> _State:
    return _State(files.stamp(path), files.stamp(f"{path}/{folder.RUN}"))


def _read(path: Path, benchmark: Benchmark, *, built_in: bool) -> Run | UnreadableRunError:
    try:
        run = folder.read(path, benchmark, built_in=built_in)
    except UnreadableRunError as fault:
        with suppress(UnreadableRunError):
            fault.team = folder.read_record(path, benchmark).run.team
        return fault
    unpublished = not (built_in or run.info.team or run.info.host_published)
    if unpublished and files.exists(paths.teams_file()):
        return replace(run, info=run.info.model_copy(update={"private": True}))
    return run

"""Runs that were deleted in the browser, and can still be restored."""

import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.store import folder
from glue_core.store.catalogue import root
from glue_core.store.record import RunInfo

DAYS = 7
_PREFIX = ".deleted-"  # and the time in nanoseconds. The catalogue skips a name with a dot


@dataclass(frozen=True)
class Deleted:
    folder: Path
    info: RunInfo


def deleted(benchmark: Benchmark) -> list[Deleted]:
    """The last one first."""
    base, found = root(benchmark.key), []
    for path in sorted(set(_all(base)) - set(expired(base)), reverse=True):
        with suppress(InputError):  # a damaged run cannot be brought back
            found.append(Deleted(path, folder.read_record(path, benchmark).run))
    return found


def new_place(base: Path) -> Path:
    return base / f"{_PREFIX}{time.time_ns()}"


def expired(base: Path) -> list[Path]:
    oldest = time.time_ns() - DAYS * 24 * 3600 * 10**9
    return [path for path in _all(base) if int(path.name.removeprefix(_PREFIX)) < oldest]


def _all(base: Path) -> list[Path]:
    return [p for p in base.glob(f"{_PREFIX}*") if p.name.removeprefix(_PREFIX).isdecimal()]

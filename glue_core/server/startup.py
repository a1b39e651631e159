"""Download the data when the server starts, for a host that has no command line."""

import logging
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from threading import Event, Thread

from glue_core import datasets
from glue_core.benchmark import load_benchmark
from glue_core.datasets.status import needed
from glue_core.errors import InputError
from glue_core.text import items

fetching = Event()
_log = logging.getLogger("glueboard")


@asynccontextmanager
async def lifespan(_app: object) -> AsyncIterator[None]:
    """Start the download in a thread, since platforms stop a server that is slow to answer."""
    if keys := items(os.environ.get("GLUEBOARD_FETCH")):
        fetching.set()
        Thread(target=_fetch, args=(keys,), daemon=True).start()
    yield


def _fetch(keys: tuple[str, ...]) -> None:
    try:
        for key in keys:
            try:
                failures = datasets.fetch_with_tags(needed(load_benchmark(key).tasks.values()))
            except InputError as error:
                failures = [f"GLUEBOARD_FETCH lists benchmarks, such as glue. {error}"]
            for line in failures:
                _log.warning(line)
    finally:
        fetching.clear()

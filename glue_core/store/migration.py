"""Open a run.json of an earlier format.

This happens in memory. The file is written in today's format only when the run is next changed,
by the same single rename as any change, so there is no migration to interrupt.
"""

import re
from typing import Any

from glue_core.benchmark import Benchmark


def from_format_1(document: dict[str, Any], benchmark: Benchmark) -> dict[str, Any]:
    """Format 1 had `origin` apart, the task at the start of a note, and the seed in the name."""
    run = {**document["run"], **document["run"].get("origin", {})}
    run.pop("origin", None)
    notes: dict[str | None, list[str]] = {}
    for note in run.get("notes", ()):
        task = next((key for key in benchmark.tasks if note.startswith(benchmark.about(key))), None)
        notes.setdefault(task, []).append(note.removeprefix(benchmark.about(task)))
    seed = re.search(r"-seed([0-9]+)(-test)?$", run["name"])
    run |= {"notes": notes.pop(None, []), "task_notes": notes, "seed": seed and seed[1]}
    return {**document, "format_version": 2, "run": run}

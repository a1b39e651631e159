"""Plan the runs of a zip that was exported on another machine."""

from pathlib import Path

from glue_core.errors import InputError
from glue_core.ingest import Reading, Submission, Upload
from glue_core.ingest.reading import Fetch
from glue_core.store import archive
from glue_core.submissions.records import Plan, PlannedRun


def plan_export(export: Path | Upload, fetch: Fetch | None) -> Plan:
    """Plan each run under its own name. Its predictions are read only when they are used."""
    zipped = archive.read(export.name, export.data if isinstance(export, Upload) else export)
    benchmark, records = zipped.benchmark, zipped.records
    for split in ("dev", "test"):
        keys = {key for r in records.values() if r.run.split == split for key in r.tasks}
        if unknown := keys - benchmark.tasks.keys():
            raise InputError(
                f"{export.name} has results for '{min(unknown)}', which {benchmark.name} does not "
                "have on this machine. Add that task with `glueboard benchmark add` first.",
                code="unknown_task",
            )
        if fetch:
            fetch([task for task in benchmark.tasks.values() if task.key in keys], split)
    runs = []
    for place, record in records.items():
        info = record.run
        submission = Submission(
            info.split,
            predictions=zipped.answers(place),  # type: ignore[arg-type]
            reported=info.reported,
            reported_rows=info.reported_rows,
            unnamed=info.unnamed,
            readings=(Reading(export.name, split=info.split, how="exported runs"),),
        )
        runs.append(
            PlannedRun(
                submission,
                model=info.group or info.name,
                seed=None if info.seed is None else str(info.seed),
                settings=tuple((key, str(info.metadata.get(key))) for key in info.settings),
                name=info.name,
                group=info.group,
                exported=record,
            )
        )
    return Plan(benchmark, "export", tuple(runs), marks=zipped.marks)

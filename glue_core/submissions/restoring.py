"""Save the runs of a zip that was exported on another machine."""

from glue_core import corpus, store
from glue_core.corpus import Progress
from glue_core.errors import InputError, NameInUseError, refuse
from glue_core.notices import Notice
from glue_core.scoring.resample import remembering_draws
from glue_core.store import Run
from glue_core.store.archive import Archive
from glue_core.store.record import AUDIENCE, RunFile
from glue_core.submissions.saving import Saved
from glue_core.submissions.trees import names_taken


def restore(
    archive: Archive, *, replace: bool = False, progress: Progress | None = None
) -> tuple[list[Saved], list[Run], list[Notice]]:
    """Save a zip's runs. Returns them, those that were here already, and what they changed."""
    benchmark, stored = archive.benchmark, store.catalogue(archive.benchmark).runs
    new, unchanged = {}, []
    for place, record in archive.records.items():
        if (here := stored.get(record.run.name)) and here.file and _same(here.file, record):
            unchanged.append(here)
        else:
            new[place] = record
    for split in ("dev", "test"):
        keys = {key for one in new.values() if one.run.split == split for key in one.tasks}
        if unknown := keys - benchmark.tasks.keys():
            raise InputError(
                f"{archive.path.name} has results for '{min(unknown)}', which {benchmark.name} "
                "does not have on this machine. Add that task with `glueboard benchmark add` first."
            )
        corpus.ensure_labels(
            [t for t in benchmark.tasks.values() if t.key in keys], split, progress
        )
    taken, problems = [], []
    with remembering_draws(), store.changing(benchmark, progress) as change:
        for place, record in new.items():
            # What was published on another board is not published here.
            private = record.run.private or record.run.team is not None
            info = record.run.model_copy(update={"host_published": False, "private": private})
            try:
                change.save(info, archive.answers(place), replace=replace, original=record)
            except NameInUseError as error:
                if "replace" in error.notice.advised:
                    taken.append(info.name)
                else:
                    problems.append(error.notice)
        refuse([*names_taken(taken), *problems])
    return [Saved(run, run.card) for run in change.saved], unchanged, change.describe()


def _same(here: RunFile, there: RunFile) -> bool:
    mine, theirs = (record.run.model_dump(exclude=AUDIENCE) for record in (here, there))
    return here.predictions_file == there.predictions_file and mine == theirs

"""Save the runs of a zip that was exported on another machine."""

from glue_core import corpus, store
from glue_core.corpus import Progress
from glue_core.errors import InputError, NameInUseError, refuse
from glue_core.scoring.resample import remembering_draws
from glue_core.store import Run
from glue_core.store.archive import Archive
from glue_core.submissions.saving import Saved
from glue_core.submissions.trees import names_taken


def restore(
    archive: Archive, *, replace: bool = False, progress: Progress | None = None
) -> tuple[list[Saved], list[Run]]:
    """Those that were saved, and those that were here already. All are checked first."""
    benchmark, stored = archive.benchmark, store.catalogue(archive.benchmark).runs
    new, unchanged, taken, problems = {}, [], [], []
    for place, record in archive.records.items():
        here = stored.get(record.run.name)
        same = here and here.file and here.file.predictions_file == record.predictions_file
        if here and same and here.info.model_dump() == record.run.model_dump():
            unchanged.append(here)
            continue
        try:
            store.check_name(record.run, replace=replace)
            new[place] = record
        except NameInUseError as error:
            if "replace" in error.notice.advised:
                taken.append(record.run.name)
            else:
                problems.append(error.notice)
    refuse([*names_taken(taken), *problems])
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
    for place in new:
        archive.predictions(place)
    saved = []
    with remembering_draws():
        for done, (place, record) in enumerate(new.items()):
            if progress:
                progress(done, len(new), "Scoring the runs")
            answers = archive.predictions(place)
            run = store.save(record.run, answers, replace=replace, original=record)
            saved.append(Saved(run, run.card))
    return saved, unchanged

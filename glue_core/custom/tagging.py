"""Add a user's own categories to a task, and remove them."""

import unicodedata
from collections.abc import Sequence

from glue_core import datasets
from glue_core.benchmark import Benchmark, TagSet, Task, additions, parts
from glue_core.benchmark.additions import Additions
from glue_core.changes import changing_files, trash
from glue_core.custom.tag_table import read_tags
from glue_core.datasets import Progress, cache
from glue_core.errors import InputError, NameInUseError, unknown
from glue_core.ingest import Upload
from glue_core.notices import Notice, fix

MAX_NAME = 40


def add_tags(
    file: Upload,
    task: Task,
    name: str,
    split: str = "dev",
    *,
    columns: Sequence[str] = (),
    replace: bool = False,
    progress: Progress | None = None,
) -> tuple[str, tuple[str, ...]]:
    """The name as it was saved, and notes on how the file was read."""
    name = _checked(name)
    _check_labels(task, split, progress)
    table = read_tags(file, task, split, columns)
    tag_set = TagSet(
        columns=tuple(map(str, table.frame)),
        files={task.split_name(split): file.name},
        added=True,
        name=name,
        summary="Your own categories",
    )
    with changing_files() as change:
        added = additions.read(task.benchmark)
        own = added.tag_sets.setdefault(task.key, {})
        if name in task.tag_sets and not task.tag_sets[name].added:
            raise NameInUseError(
                f"{task.name} comes with a set named '{name}'. Choose another name."
            )
        if name in own and not replace:
            raise NameInUseError(
                f"{task.name} already has categories named '{name}'. Choose another name.",
                fix("Or, to overwrite them,", replace=True),
            )
        old = added.swap(Additions(tag_sets={task.key: {name: tag_set}}))
        contents = dict.fromkeys(cache.tags_paths(task, name))
        new_file = cache.tags_file(task, split, name, table.frame)
        displaced = parts.replace(change, _part(task, name, old), contents | new_file)
        additions.save(change, task.benchmark, added)
    kept = [trash.notice_of([name], task.benchmark).message] if displaced else []
    return name, (*table.notes, *kept)


def own_tags(benchmark: Benchmark) -> list[tuple[Task, str]]:
    """Each tag set that the user added: its task and its name."""
    tasks = benchmark.tasks.values()
    return [(task, name) for task in tasks for name, one in task.tag_sets.items() if one.added]


def remove_tags(task: Task, name: str) -> Notice:
    """Move a tag set of the user's to the trash, and say so."""
    with changing_files() as change:
        added = additions.read(task.benchmark)
        own = added.tag_sets.get(task.key, {})
        if name not in own:
            raise unknown(f"set of your own on {task.name} named", name, own)
        old = Additions(tag_sets={task.key: {name: own.pop(name)}})
        parts.replace(change, _part(task, name, old), dict.fromkeys(cache.tags_paths(task, name)))
        additions.save(change, task.benchmark, added)
    return trash.notice_of([name], task.benchmark)


def _part(task: Task, name: str, declared: Additions) -> parts.Part:
    return parts.Part(
        kind="categories",
        name=name,
        benchmark=task.benchmark,
        tasks=(task.name,),
        declared=declared,
    )


def _checked(name: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(name.split()))
    if not 0 < len(name) <= MAX_NAME or ":" in name or not name.isprintable():
        raise InputError(
            f"The categories need a name of 1 to {MAX_NAME} characters, without a colon, such as "
            "negation-types."
        )
    return name


def _check_labels(task: Task, split: str, progress: Progress | None) -> None:
    if datasets.is_hidden(task, split):
        raise InputError(
            f"The labels of {task.name} {split} are hidden. Scores by category would give them "
            "away, so that split can have no categories."
        )
    if not task.split(split).public:
        raise InputError(
            f"The labels of {task.name} {split} are private, so its categories could not be scored."
        )
    datasets.ensure(task, split, progress)

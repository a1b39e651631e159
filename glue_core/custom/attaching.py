"""Attach a user's challenge sets to a benchmark, and take them off again."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from glue_core import store
from glue_core.benchmark import Benchmark, Task, additions, load_benchmark, parts
from glue_core.benchmark.additions import Additions
from glue_core.changes import changing_files, trash
from glue_core.custom.adding import broken_runs, data_files, read_tasks
from glue_core.custom.declaration import Declaration, OwnTask, mistakes
from glue_core.datasets import cache
from glue_core.errors import InputError, NameInUseError, unknown
from glue_core.notices import Notice, fix
from glue_core.text import listed, squash


def attach(path: Path, declared: Declaration, *, replace: bool) -> tuple[Benchmark, list[str]]:
    """The challenge sets alone, under the key of the benchmark that they extend; and notes."""
    try:
        base = load_benchmark(declared.extends)
    except InputError as error:
        raise mistakes(path, [f"extends: {error}"]) from error
    tasks, data, notes = read_tasks(path, declared)
    with changing_files() as change:
        base, added = load_benchmark(base.key), additions.read(base.key)
        if declared.key in added.challenge_sets and not replace:
            raise NameInUseError(
                f"{base.name} already has the challenge set '{declared.key}'. Set another key.",
                fix("Or, to overwrite it and keep its runs,", replace=True),
            )
        before = {task.key: task for task in added.challenge_sets.get(declared.key, ())}
        faults = list(_faults(base, declared, tasks, before))
        if not faults:
            tasks = {key: _attached(base, task, declared.tasks[key]) for key, task in tasks.items()}
            faults += broken_runs(base, before, tasks, data)
        if faults:
            raise mistakes(path, faults)
        old = added.swap(Additions(challenge_sets={declared.key: tuple(tasks.values())}))
        contents = data_files(before, tasks, declared, data)
        if parts.replace(change, _part(base, declared.key, old), contents):
            notes.append(trash.notice_of([declared.key], base.key).message)
        additions.save(change, base.key, added)
    return Benchmark(key=base.key, name=declared.name or declared.key, tasks=tasks), notes


def detach(benchmark: Benchmark, key: str) -> Notice:
    """Move a challenge set to the trash, and say so.

    A set that runs have answered stays, because their answers would mean nothing without it.
    """
    with changing_files() as change:
        added = additions.read(benchmark.key)
        if key not in added.challenge_sets:
            raise unknown(
                f"challenge set of your own on {benchmark.name} named", key, added.challenge_sets
            )
        tasks = added.challenge_sets.pop(key)
        keys = {task.key for task in tasks}
        runs = store.catalogue(benchmark).runs.values()
        if names := [f"'{r.name}'" for r in runs if keys & {*r.card.tasks, *r.card.unscored}]:
            raise InputError(
                f"The challenge set '{key}' has answers in {listed(names)}. Remove those "
                "runs first."
            )
        tag_sets = {task: added.tag_sets.pop(task) for task in keys & added.tag_sets.keys()}
        old = Additions(challenge_sets={key: tasks}, tag_sets=tag_sets)
        paths = [path for task in tasks for path in cache.task_paths(task)]
        for task in tasks:
            for name in tag_sets.get(task.key, ()):
                paths += cache.tags_paths(task, name)
        parts.replace(change, _part(benchmark, key, old), dict.fromkeys(paths))
        additions.save(change, benchmark.key, added)
    return trash.notice_of([key], benchmark.key)


def _part(benchmark: Benchmark, key: str, declared: Additions) -> parts.Part:
    names = tuple(task.name for task in declared.challenge_sets.get(key, ()))
    return parts.Part(
        kind="challenge set", name=key, benchmark=benchmark.key, tasks=names, declared=declared
    )


def _faults(
    base: Benchmark, declared: Declaration, tasks: Mapping[str, Task], before: Mapping[str, Task]
) -> Iterator[str]:
    for key, task in tasks.items():
        if rivals := [t for n in (key, task.name) for t in base.named(n) if t.key not in before]:
            yield f"tasks.{key} has the name of {base.name}'s task {rivals[0].name}. Rename it."
        if declared.tasks[key].trains_on and _source(base, task, declared.tasks[key]) is None:
            yield (
                f"tasks.{key}.trains_on must be a task of {base.name} with the same labels and "
                "number of inputs. Correct it, or remove it."
            )


def _attached(base: Benchmark, task: Task, own: OwnTask) -> Task:
    source = _source(base, task, own)
    return task.model_copy(
        update={
            "benchmark": base.key,
            "adversarial": True,
            "in_zip": False,
            "trains_on": source.key if source else task.key,
            "folds": _folds(task),
            "note": f"{task.name} is a challenge set. It does not count toward any "
            f"{base.name} score.",
        }
    )


def _source(base: Benchmark, task: Task, own: OwnTask) -> Task | None:
    """The task whose models answer this one: the one that is named, or else the first that fits."""
    fitting = (
        other
        for other in (base.named(own.trains_on) if own.trains_on else base.tasks.values())
        if other.has("train")
        and (other.kind, len(other.inputs)) == (task.kind, len(task.inputs))
        and (other.labels == task.labels or other.labels == tuple(_folds(task)))
    )
    return next(fitting, None)


def _folds(task: Task) -> dict[str, str]:
    """If its labels are entailment and one that means the rest, three-way answers fit it too."""
    by_word = {squash(label): label for label in task.labels}
    rest = by_word.keys() & {"neutral", "notentailment", "nonentailment", "noentailment"}
    if len(task.labels) != 2 or "entailment" not in by_word or not rest:
        return {}
    other = by_word[rest.pop()]
    return {"entailment": by_word["entailment"], "neutral": other, "contradiction": other}

"""How a model's scores were obtained, as far as its source or its owner says. None is unknown."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from glue_core.benchmark import Benchmark, Task
from glue_core.store.record import Citation, RunInfo
from glue_core.vocabulary import FROM_MNLI

BEST_ON_DEV, DEV_SUBSET = "best_on_dev", "dev_subset"
YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True)
class Protocol:
    """What can make two scores differ, besides the models."""

    tasks: tuple[str, ...] = ()  # those that the model has a score on
    # By task, where it is known: whether training began with a model fine-tuned on MNLI, and
    # whether the score is that of the best epoch on the examples that are scored.
    from_mnli: Mapping[str, bool] = field(default_factory=dict)
    best_on_dev: Mapping[str, bool] = field(default_factory=dict)
    dev_subset: str = ""  # the name of the part of dev that is scored, if not the whole
    mean_of_two: tuple[str, ...] = ()  # the units whose unnamed score is the mean of two metrics
    seeds: int | None = None
    aggregate: str = ""  # of the seeds: mean, median or best
    second_hand: bool | None = None  # its source quotes another

    def to_json(self) -> dict[str, Any]:
        """Give each fact for the whole model. A start from MNLI also has its tasks."""
        return {
            FROM_MNLI: _any(self.from_mnli.values()),
            "tasks_from_mnli": [key for key, starts in self.from_mnli.items() if starts],
            BEST_ON_DEV: _any(self.best_on_dev.values()),
            DEV_SUBSET: self.dev_subset or None,
            "mean_of_two_metrics": list(self.mean_of_two),
            "seeds": self.seeds,
            "aggregate": self.aggregate or None,
            "second_hand": self.second_hand,
        }


def of_published(cited: Citation, tasks: Sequence[Task]) -> Protocol:
    """Read the protocol of a published row, which has these tasks."""
    started = cited.starts_from_mnli.split()
    return Protocol(
        tuple(task.key for task in tasks),
        {task.key: task.key in started for task in tasks if started},
        {task.key: cited.best_on_dev for task in tasks if cited.best_on_dev is not None},
        cited.dev_subset,
        tuple(cited.mean_of_two_metrics.split()),
        cited.seeds,
        cited.aggregate,
        cited.second_hand,
    )


def of_runs(infos: Sequence[RunInfo], tasks: Sequence[Task], seeds: int | None) -> Protocol:
    """Read the protocol of some seeds from their metadata and their logs."""
    from_mnli = {task.key: _any(_from_mnli(info, task) for info in infos) for task in tasks}
    best = {task.key: _any(_best_on_dev(info, task) for info in infos) for task in tasks}
    subsets = (str(info.metadata.get(DEV_SUBSET, "no")) for info in infos)
    return Protocol(
        tuple(task.key for task in tasks),
        {key: starts for key, starts in from_mnli.items() if starts is not None},
        {key: is_best for key, is_best in best.items() if is_best is not None},
        next((name for name in subsets if YES_OR_NO.get(name.casefold(), True)), ""),
        seeds=seeds,
        aggregate="mean" if seeds and seeds > 1 else "",
    )


def tasks_of(benchmark: Benchmark, keys: Iterable[str]) -> list[Task]:
    """List the scored tasks that these tasks and units stand for."""
    held = set(keys)
    tasks = benchmark.tasks.values()
    return [task for task in tasks if task.in_score and held & {task.key, task.unit}]


def _from_mnli(info: RunInfo, task: Task) -> bool | None:
    """Said of a whole run, it holds for the tasks on which papers do it."""
    if (of_task := _answer(info.task_metadata.get(task.key, {}), FROM_MNLI)) is not None:
        return of_task
    of_run = _answer(info.metadata, FROM_MNLI)
    return of_run and task.often_from_mnli


def _best_on_dev(info: RunInfo, task: Task) -> bool | None:
    if task.key in info.best_epoch:
        return True
    said = _answer(info.metadata | info.task_metadata.get(task.key, {}), BEST_ON_DEV)
    return False if said is None and task.key in info.history else said


def _answer(metadata: Mapping[str, object], key: str) -> bool | None:
    return YES_OR_NO.get(str(metadata.get(key)).casefold())


def _any(answers: Iterable[bool | None]) -> bool | None:
    known = [answer for answer in answers if answer is not None]
    return any(known) if known else None

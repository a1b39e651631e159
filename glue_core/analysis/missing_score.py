"""Why a run has no score on its benchmark."""

from collections.abc import Collection

from glue_core import datasets
from glue_core.benchmark import Benchmark
from glue_core.text import listed


def why_no_score(
    benchmark: Benchmark, split: str, answered: Collection[str], unscored: Collection[str]
) -> str:
    """Say why a run has no score on its benchmark.

    `answered` are the tasks that it has whole, and `unscored` those without labels here.
    """
    units = benchmark.scored
    lacking = [unit for unit, tasks in units.items() if any(t.key not in answered for t in tasks)]
    if lacking:
        has = [unit for unit in units if unit not in lacking]
        few, verb = (has, "has only") if 0 < len(has) < len(lacking) else (lacking, "lacks")
        reason = f"{verb} {listed(map(benchmark.unit_name, few))}" if has else "has none of them"
        return f"That needs all {len(units)} tasks in full, and it {reason}."
    waiting = [task for tasks in units.values() for task in tasks if task.key in unscored]
    if any(datasets.is_hidden(task, split) for task in waiting):
        return "It answers every task. Tasks with hidden labels are scored when it is submitted."
    if private := dict.fromkeys(
        benchmark.unit_name(t.unit) for t in waiting if not t.split(split).public
    ):
        return (
            f"It answers every task, but the {split} labels of {listed(private)} are private. Only "
            f"{benchmark.name}'s own server can score those."
        )
    if waiting:
        return "It answers every task, but some labels are not on this machine yet."
    return "It answers every task, but not every metric has a value."

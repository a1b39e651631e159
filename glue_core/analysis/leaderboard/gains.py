"""The GLUE paper's question: what multi-task training, attention and contextual vectors gain."""

from collections.abc import Sequence

import pandas as pd

from glue_core.analysis.average import average_of
from glue_core.benchmark import Benchmark
from glue_core.store import Entry

TRAITS = {
    "multitask": "Multi-task training",
    "attention": "Attention",
    "contextual": "Contextual vectors",
    "elmo": "Contextual vectors (ELMo)",
    "cove": "Contextual vectors (CoVe)",
}


def gains(benchmark: Benchmark, entries: Sequence[Entry]) -> pd.DataFrame:
    """Give each trait's mean gain on each task, over the pairs that differ by that one trait."""
    official = average_of(benchmark)
    by_traits = {frozenset(e.info.traits): e for e in reversed(entries) if e.info.traits}
    records = []
    for traits, entry in by_traits.items():
        for trait in traits & TRAITS.keys():
            if (plain := by_traits.get(traits - {trait})) is None:
                continue
            for part in official.parts:
                task = benchmark.tasks[part.tasks[0].trains_on]
                used = entry.info.train_rows.get(task.key)
                rows = task.split("train").rows if entry.published else used
                gain = official.value(entry, part)[0] - official.value(plain, part)[0]
                records.append((TRAITS[trait], part.name, rows, gain))
    frame = pd.DataFrame(records, columns=["trait", "task", "rows", "gain"]).dropna()
    return frame.groupby(["trait", "task"], as_index=False).agg(
        rows=("rows", "max"), gain=("gain", "mean"), pairs=("gain", "size")
    )

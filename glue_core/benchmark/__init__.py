"""Benchmarks as data: tasks, splits, labels, metrics and the rule that averages them."""

from glue_core.benchmark.registry import benchmark_keys, load_benchmark
from glue_core.benchmark.schema import (
    Benchmark,
    Category,
    Preset,
    SourceFile,
    Split,
    TagSet,
    Task,
    VoteFile,
)

__all__ = [
    "Benchmark",
    "Category",
    "Preset",
    "SourceFile",
    "Split",
    "TagSet",
    "Task",
    "VoteFile",
    "benchmark_keys",
    "load_benchmark",
]

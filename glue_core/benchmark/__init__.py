"""Benchmarks as data: tasks, splits, labels, metrics and the rule that averages them."""

from glue_core.benchmark.registry import benchmark_keys, keep_benchmark, load_benchmark
from glue_core.benchmark.schema import (
    Benchmark,
    Category,
    Preset,
    Record,
    SourceFile,
    Split,
    Task,
    squash,
)

__all__ = [
    "Benchmark",
    "Category",
    "Preset",
    "Record",
    "SourceFile",
    "Split",
    "Task",
    "benchmark_keys",
    "keep_benchmark",
    "load_benchmark",
    "squash",
]

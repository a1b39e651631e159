"""`glueboard remove`: delete runs."""

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, show
from glue_core.questions import runs
from glue_core.text import QUOTED, some_names


def remove(
    name: options.Runs, benchmark: options.Benchmark = "glue", as_json: options.Json = False
) -> None:
    """Delete runs, or all the runs of a group."""
    removed = runs.remove(load_benchmark(benchmark), name)
    count = f"{len(removed):,} runs: " if removed[1:] else ""
    show.note(f"Removed {count}{some_names(removed, QUOTED)}.")
    if as_json:
        show.document({"removed": ", ".join(name), "runs": removed})

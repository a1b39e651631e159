"""Timing, result lines, and stores of many generated runs."""

import json
import os
import shutil
import statistics
import time
from functools import cache

from glue_core import store
from glue_core.benchmark import load_benchmark
from tests import generated

DISTINCT = 25


def timed(work, repeats=1):
    """The median of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def in_turn(first, second, repeats):
    """The medians of two pieces of work, taken in turn so that both meet the same load."""
    pairs = [(timed(first), timed(second)) for _ in range(repeats)]
    return tuple(map(statistics.median, zip(*pairs, strict=True)))


def line(work, result, target="", met=None, ours=None, against="", theirs=None):
    times = ["" if t is None else f"{t * 1000:,.0f} ms" for t in (ours, theirs)]
    verdict = {True: "yes", False: "**no**", None: ""}[met]
    print(
        f"| {work} | {times[0]} | {against} | {times[1]} | {result} | {target} | {verdict} |",
        flush=True,
    )


def faster(work, ours, against, theirs, target):
    ratio = theirs / ours
    line(work, f"{ratio:,.0f}× faster", f"{target}×", ratio >= target, ours, against, theirs)


def at_most(work, ours, against, theirs, target):
    ratio = ours / theirs
    line(work, f"{ratio:.2f}× as long", f"{target}×", ratio <= target, ours, against, theirs)


@cache
def home_with(home, count):
    """A home with so many complete runs: copies, under other names, of 25 generated ones."""
    target = home.with_name(f"runs-{count}")
    originals = _originals(home)
    for number in range(count):
        folder = target / "runs" / "glue" / f"run-{number}"
        shutil.copytree(originals[number % DISTINCT], folder, copy_function=os.link)
        record = json.loads((folder / "run.json").read_text())
        record["run"]["name"] = f"generated {number}"
        (folder / "run.json").unlink()
        (folder / "run.json").write_text(json.dumps(record))
    return target


@cache
def _originals(home):
    glue, workshop = load_benchmark(), home.with_name("workshop")
    shutil.copytree(home / "corpus", workshop / "corpus")
    os.environ["GLUEBOARD_HOME"] = str(workshop)
    for seed in range(DISTINCT):
        generated.add_run(glue, str(seed), list(glue.tasks), 0.7 + seed / 200, seed)
    return [store.find_run(glue, str(seed)).folder for seed in range(DISTINCT)]

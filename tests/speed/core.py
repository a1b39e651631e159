"""Scoring, comparing, reading and ranking."""

import io
import os
import statistics
import subprocess
import sys
import warnings
import zipfile
from pathlib import Path

import pandas as pd

from glue_core import datasets, ingest, store, submissions
from glue_core.analysis.average import average_of
from glue_core.analysis.comparison.gaps import _exact, compare
from glue_core.benchmark import load_benchmark
from glue_core.scoring import score_run
from tests.speed import peers
from tests.speed.measuring import at_most, faster, home_with, in_turn, line, timed

GLUE = load_benchmark()
TASKS = [task for unit in GLUE.scored.values() for task in unit]

RANKING = """
import time
from glue_core import store
from glue_core.analysis.average import average_of
from glue_core.analysis.leaderboard.rank_uncertainty import rank_ranges
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.benchmark import load_benchmark

glue = load_benchmark()
entries = tuple(e for e in store.entries(glue, "dev") if e.name.startswith("generated"))
start = time.perf_counter()
assert len(rank_ranges(rank(entries, average_of(glue), "dev"))) == len(entries)
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(time.perf_counter() - start, peak.split()[1])
"""


def _each_task(peer, *runs):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for task in TASKS:
            peer(
                task,
                datasets.gold(task, "dev").labels,
                *(run.predictions[task.key].values for run in runs),
            )


def _scoring(run, all_tag_sets=False):
    """Without tag sets, this is the work of `glueboard score`, and that of the yardsticks."""
    predictions = {task.key: run.predictions[task.key] for task in TASKS}
    options = {"resamples": peers.DRAWS, "all_tag_sets": all_tag_sets}
    return timed(lambda: score_run(GLUE, "dev", predictions, **options), 9)


def _scoring_and_vectorised(name):
    """Medians of seven rounds, taken in turn so that both meet the same load."""
    run = store.find_run(GLUE, name)
    rounds = [
        (_scoring(run), timed(lambda: _each_task(peers.vectorised_intervals, run)))
        for _ in range(7)
    ]
    return map(statistics.median, zip(*rounds, strict=True))


def intervals(_shared, _home):
    work, peer = "All metrics with intervals, 1,000 draws", "`scipy.stats.bootstrap`"
    ours, vectorised = _scoring_and_vectorised("t5-small")
    usual = timed(lambda: _each_task(peers.usual_intervals, store.find_run(GLUE, "t5-small")))
    faster(work, ours, f"{peer} over scikit-learn and SciPy", usual, 300)
    faster("The same", ours, f"{peer}, vectorised", vectorised, 40)
    tagged = _scoring(store.find_run(GLUE, "t5-small"), all_tag_sets=True)
    line(
        "The same with every category of CoLA and MNLI, as in `add`",
        f"{tagged / ours:.2f}× as long",
        ours=tagged,
        against="no categories",
        theirs=ours,
    )
    ours, vectorised = _scoring_and_vectorised("tfidf")
    faster("The same, if STS-B's answers all differ", ours, f"{peer}, vectorised", vectorised, 40)


def comparison(_shared, _home):
    runs = [store.find_run(GLUE, name) for name in ("tfidf", "t5-small")]
    a, b = (store.entry_of(run.name, [run]) for run in runs)

    def uncached():
        _exact.cache_clear()
        compare.__wrapped__(a, b, average_of(GLUE), peers.DRAWS)

    ours = timed(uncached, 9)
    usual = timed(lambda: _each_task(peers.usual_comparison, *runs))
    faster(
        "Paired comparison, intervals and p", ours, "the same with `permutation_test`", usual, 100
    )


def process(shared, _home):
    def run(*command):
        return lambda: subprocess.run(command, check=True, capture_output=True)

    glueboard = Path(sys.executable).with_name("glueboard")
    ours, theirs = in_turn(
        run(glueboard, "score", shared / "samples/t5-small-dev"),
        run(sys.executable, "-c", "import pandas"),
        7,
    )
    at_most("`glueboard score`, whole process", ours, "`import pandas`", theirs, 3)


def reading(shared, _home):
    content = (shared / "samples/cbow-submission/submission.zip").read_bytes()

    def with_pandas():
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return [pd.read_csv(archive.open(name), sep="\t") for name in archive.namelist()]

    def with_glueboard():
        submissions.plan([ingest.Upload("submission.zip", content)], GLUE).check()

    ours, theirs = in_turn(with_glueboard, with_pandas, 9)
    at_most("Reading a whole test submission", ours, "`pandas.read_csv`", theirs, 3)


def rank_ranges(_shared, home):
    def run(count):
        environment = {**os.environ, "GLUEBOARD_HOME": str(home_with(home, count))}
        outputs = (
            subprocess.check_output([sys.executable, "-c", RANKING], env=environment)
            for _ in range(5)
        )
        return sorted(tuple(map(float, output.split())) for output in outputs)[2]

    (few, _), (many, peak) = run(10), run(100)
    at_most("Rank ranges for 100 runs", many, "10 runs", few, 10)
    line("Its peak memory", f"{peak / 1024:,.0f} MB", "1 GB", peak < 2**20)


WORKS = (intervals, comparison, process, reading, rank_ranges)

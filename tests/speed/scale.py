"""Inputs far larger than the usual: many classes, tags and rows, and large logs."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time

import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.benchmark import load_benchmark
from tests import sweeps
from tests.speed.measuring import at_most, line

# The command, and then its own peak memory in kB.
MEASURED = """
import atexit, sys
from glue_core.cli import main

peak = lambda: next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
atexit.register(lambda: print(peak().split()[1], file=sys.stderr))
main()
"""


def glueboard(folder, command):
    """Seconds, peak MB and standard error of one whole process."""
    environment = {**os.environ, "GLUEBOARD_HOME": str(folder / "home")}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", MEASURED, *command.split()],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stderr


def own_task(folder, rows, classes, tags):
    """A benchmark `b` and two models' answers. Each example has each tag by a chance of 1 in 4."""
    random, names = np.random.default_rng(0), np.array([f"class{n}x" for n in range(classes)])
    labels = random.integers(0, classes, rows)
    frame = pd.DataFrame({"text": [f"w{n % 97} w{n % 89} n{n}" for n in range(rows)]})
    frame["label"] = names[labels]
    has = random.random((rows, tags)) < 0.25
    frame["kind"] = [";".join(f"tag{n}" for n in np.flatnonzero(row)) for row in has]
    folder.mkdir()
    frame.to_csv(folder / "dev.csv", index=False)
    for model, skill in (("a", 0.7), ("b", 0.8)):
        said = np.where(random.random(rows) < skill, labels, random.integers(0, classes, rows))
        (folder / f"t-{model}.txt").write_text("\n".join(names[said]))
    (folder / "b.toml").write_text(
        f'name = "B"\n[tasks.t]\ninputs = ["text"]\ndev = "dev.csv"\nlabels = {names.tolist()}\n'
        f'metrics = ["accuracy", "macro_f1"]\ntags = {["kind"] if tags else []}\n'
    )
    return folder


def many_classes(_shared, home):
    for tags, title in ((0, "1,000 classes and 10,000 rows"), (20, "The same with 20 tags")):
        folder = own_task(home.with_name(f"classes-{tags}"), 10_000, 1000, tags)
        commands = (
            "benchmark add b.toml",
            "add t-a.txt --name a --benchmark b --json",
            "add t-b.txt --name b --benchmark b --json",
            "compare a b --benchmark b --json",
        )
        peak = max(glueboard(folder, command)[1] for command in commands)
        line(f"{title}: peak of `add` and `compare`", f"{peak:,.0f} MB", "500 MB", peak < 500)


def many_rows(_shared, home):
    runs = {}
    for rows, tags in ((40_000, 0), (40_000, 20), (400_000, 20)):
        folder = own_task(home.with_name(f"rows-{rows}-{tags}"), rows, 3, tags)
        glueboard(folder, "benchmark add b.toml")
        runs[folder] = []
    for _ in range(3):
        for folder, found in runs.items():
            found.append(glueboard(folder, "add t-a.txt --name a --benchmark b --replace"))
    plain, tagged, large = (statistics.median(one[0] for one in found) for found in runs.values())
    _, peak, said = max([*runs.values()][-1], key=lambda one: one[1])
    at_most("`add` on 40,000 rows with 20 tags, whole process", tagged, "no tags", plain, 4)
    at_most("The same on 400,000 rows", large, "40,000 rows", tagged, 12)
    line("Its peak memory", f"{peak:,.0f} MB", "1 GB", peak < 1024)
    line(
        "Its progress",
        "shown" if "bootstrapping" in said else "none",
        "shown",
        "bootstrapping" in said,
    )


def _five_shot_samples(task, folder):
    """As lm-evaluation-harness writes them, for the real examples and random answers."""
    frame, random = datasets.load(task, "dev"), np.random.default_rng(0)
    docs = frame[[*task.inputs, "label"]].to_dict("records")
    texts = [
        "\n".join(doc[c] for c in task.inputs) + "\nQuestion: Which is it?\nAnswer:" for doc in docs
    ]
    with (folder / f"samples_{task.key}_2026-01-01T00-00-00.jsonl").open("w") as file:
        for n, doc in enumerate(docs):
            prompt = " yes\n\n".join(
                [*(texts[k] for k in random.integers(len(docs), size=5)), texts[n]]
            )
            scores = -random.exponential(size=len(task.labels))
            replies = [[str(score), "False"] for score in scores]
            asked = ({"arg_0": prompt, "arg_1": f" {label}"} for label in task.labels)
            record = {"doc_id": n, "doc": doc | {"idx": n}, "target": str(doc["label"])}
            record["arguments"] = {f"gen_args_{k}": one for k, one in enumerate(asked)}
            record |= {"resps": [[one] for one in replies], "filtered_resps": replies}
            record |= dict.fromkeys(("doc_hash", "prompt_hash", "target_hash"), "0" * 64)
            file.write(json.dumps(record | {"acc": float(scores.argmax() == doc["label"])}) + "\n")


def large_inputs(shared, home):
    folder = home.with_name("large")
    (folder / "samples").mkdir(parents=True)
    (folder / "home").symlink_to(home)
    for task in (task for unit in load_benchmark().scored.values() for task in unit if task.labels):
        _five_shot_samples(task, folder / "samples")
    size = sum(file.stat().st_size for file in (folder / "samples").iterdir()) / 2**20
    (folder / "rte.txt").write_text("entailment\n" * 277)
    _, least, _ = glueboard(folder, "score rte.txt")
    repeated = shared / "faults" / "repeated-text"
    for title, path in (
        (f"`score` on {size:,.0f} MB of five-shot samples", "samples"),
        ("One long text on every row of a Parquet file", repeated / "qqp.parquet"),
        ("The same in a workbook", repeated / "qqp.xlsx"),
    ):
        seconds, peak, _ = glueboard(folder, f"score {path}")
        result = f"{peak:,.0f} MB, {peak / least:.1f}× as much"
        line(f"{title}: peak", result, "500 MB", peak < 500, seconds, "a file of 277 rows")


def sweep(shared, home):
    """Eight tasks, three methods, three learning rates and five seeds, into an empty store."""
    folder, (ours, theirs, again) = home.with_name("sweep"), ([], [], [])
    sweeps.write(folder / "out", load_benchmark())
    shutil.copytree(shared / "samples" / "t5-small-dev", folder / "one")
    add = f"add out --pattern {sweeps.PATTERN}"
    for _ in range(3):
        shutil.rmtree(folder / "home", ignore_errors=True)
        shutil.copytree(home / "corpus", folder / "home" / "corpus")
        theirs += [glueboard(folder, "score one")[0] for _ in range(3)]
        ours.append(glueboard(folder, add))
        again.append(glueboard(folder, add)[0])
    seconds, one = statistics.median(s for s, _, _ in ours), statistics.median(theirs)
    peak = max(peak for _, peak, _ in ours)
    at_most("`add` on a sweep of 360 folders, whole process", seconds, "`glueboard score`", one, 15)
    line("Its peak memory", f"{peak:,.0f} MB", "1 GB", peak < 1024)
    table = glueboard(folder, "board --only full,lora,bitfit --preset paper -o table.tex")[0]
    for work, took in (("Adding it again", statistics.median(again)), ("Its table", table)):
        line(work, f"{took / one:.2f}× as long", ours=took, against="the same", theirs=one)


WORKS = (sweep, many_classes, many_rows, large_inputs)

"""Killed writers, many writers and full disks."""

import errno
import itertools
import json
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from glue_core import datasets, paths, store
from glue_core.errors import InputError
from glue_core.predictions import digest
from tests import generated
from tests.released.offers import FORMAT_1
from tests.store.faults import KILLED, attempt

# Runs a command many times in forked children, each of which is killed outright: at its n-th
# step on the disk, or after a random time. A rehearsal on a copy of the home folder spares each
# child the imports and the bootstrap, which touch no file.
DRIVER = """
import gc, os, shutil, signal, sys, tempfile, time
from glue_core.cli import application
from tests import memo

mode, home, *command = sys.argv[1:]
app = application(command[0])
memo.install()
with tempfile.TemporaryDirectory() as rehearsal:
    if os.path.exists(home.format(0)):
        shutil.copytree(home.format(0), rehearsal, dirs_exist_ok=True)
    os.environ["GLUEBOARD_HOME"] = rehearsal
    app([part.format(0) for part in command], standalone_mode=False)
gc.freeze()
for line in sys.stdin:
    number, when = line.split()
    if (child := os.fork()) == 0:
        os.environ["GLUEBOARD_HOME"] = home.format(number)
        left = [float(when)]
        def step(event, arguments):
            writes = event in ("os.rename", "os.remove", "os.mkdir") or (
                event == "open" and "w" in str(arguments[1]))
            if writes and os.environ["GLUEBOARD_HOME"] in str(arguments[0]):
                left[0] -= 1
                if left[0] < 0:
                    os.kill(os.getpid(), signal.SIGKILL)
        if mode == "step":
            sys.addaudithook(step)
        app([part.format(number) for part in command], standalone_mode=False)
        os._exit(0)
    if mode == "time":
        time.sleep(float(when))
        os.kill(child, signal.SIGKILL)
    if mode != "together":
        os.waitpid(child, 0)
try:
    while True:
        os.wait()
except ChildProcessError:
    pass
"""

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


def drive(mode, home, moments, *command):
    lines = "".join(f"{number} {moment}\n" for number, moment in enumerate(moments))
    arguments = [sys.executable, "-c", DRIVER, mode, str(home), *map(str, command)]
    done = subprocess.run(
        arguments, input=lines, text=True, capture_output=True, timeout=300, cwd=paths.resources()
    )
    assert done.returncode == 0, done.stderr


@pytest.fixture
def answers(glue, tmp_path):
    made = generated.predictions(glue, ["probe"])
    (tmp_path / "probe.tsv").write_text(generated.tsv(glue.tasks["probe"], made["probe"].values))
    return tmp_path / "probe.tsv", digest(made)


def whole_runs(glue):
    listed = store.catalogue(glue)
    assert not listed.unreadable
    runs = [run for run in listed.runs.values() if not run.built_in]
    assert all(run.draws and run.card.predictions == digest(run.predictions) for run in runs)
    return {run.name: run.card.predictions for run in runs}


def test_add_killed_at_any_moment_leaves_a_whole_run_or_none(glue, home, answers):
    path, expected = answers
    drive("step", home, range(32), "add", path, "--name", "step {}")
    moments = random.Random(0)
    delays = [moments.uniform(0, 0.15) for _ in range(10)]
    drive("time", home, delays, "add", path, "--name", "time {}")
    kept = whole_runs(glue)
    assert set(kept.values()) == {expected}
    assert "step 3" not in kept
    assert "step 31" in kept
    generated.add_run(glue, "afterwards", ["probe"])
    assert not list(home.rglob(".scratch-*"))


def test_a_killed_replacement_leaves_the_old_run_or_the_new(glue, home, answers):
    path, new = answers
    olds = {
        generated.add_run(glue, f"run {i}", ["probe"], seed=1).card.predictions for i in range(24)
    }
    drive("step", home, range(24), "add", path, "--name", "run {}", "--replace")
    kept = whole_runs(glue)
    assert len(kept) == 24
    assert set(kept.values()) == {*olds, new}


def test_import_killed_at_any_moment_leaves_whole_splits(glue, shared, tmp_path, monkeypatch):
    moments, rte, counts = random.Random(1), glue.tasks["rte"], set()
    plans = {"step": range(18), "time": [moments.uniform(0, 0.2) for _ in range(6)]}
    for mode, plan in plans.items():
        drive(mode, tmp_path / f"{mode}{{}}", plan, "data", "import", shared / "glue/glue_data/RTE")
        for number in range(len(plan)):
            monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / f"{mode}{number}"))
            held = [split for split in rte.splits if datasets.holding(rte, split)]
            assert len(held) == len(list((tmp_path / f"{mode}{number}").rglob("*.parquet")))
            assert all(len(datasets.load(rte, split)) == rte.split(split).rows for split in held)
            counts.add(len(held))
    assert counts == {0, 1, 2, 3}


def test_twenty_writers_at_once(glue, home, answers):
    drive("together", home, [0] * 20, "add", answers[0], "--name", "writer {}")
    assert whole_runs(glue) == {f"writer {i}": answers[1] for i in range(20)}


def test_twenty_writers_of_one_name_make_one_run(glue):
    def attempt(seed):
        try:
            return generated.add_run(glue, "contested", ["probe"], seed=seed).card.predictions
        except InputError:
            return None

    with ThreadPoolExecutor(20) as pool:
        (winner,) = filter(None, pool.map(attempt, range(20)))
    assert whole_runs(glue) == {"contested": winner}


def test_a_full_disk_saves_all_of_a_tree_or_none(glue, home, cli, answers, monkeypatch, tmp_path):
    for seed in range(3):
        (tmp_path / "tree" / f"seed{seed}").mkdir(parents=True)
        shutil.copy(answers[0], tmp_path / "tree" / f"seed{seed}")
    command = ("add", tmp_path / "tree", "--pattern", "seed{seed}", "--group", "lora")
    for files_that_fit in range(20):
        written = itertools.count()

        def fsync(_descriptor, written=written, files_that_fit=files_that_fit):
            if next(written) >= files_that_fit:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        monkeypatch.setattr(os, "fsync", fsync)
        if (done := cli(*command)).code == 0:
            break
        assert "No space left" in done.err
        assert not whole_runs(glue)
        assert not [*home.rglob("*.tmp"), *home.rglob(".scratch-*")]
    assert (files_that_fit > 3, len(whole_runs(glue))) == (True, 3)


def test_a_group_that_is_killed_while_it_is_renamed_stays_whole(glue, home, cli):
    for seed in range(3):
        generated.add_run(glue, f"run {seed}", ["probe"], seed=seed, group="lora")
    before = whole_runs(glue)

    def rename():
        return cli("edit", "lora", "--name", "lora2").code == 0

    def groups():
        return [store.find_run(glue, name).info.group for name in before]

    steps = attempt(rename, shutil.copytree(home, home.with_name("copy"))).steps
    renames = [at for at, step in enumerate(steps) if step == "os.rename"]
    assert len(renames) > 3
    for at in renames:
        assert attempt(rename, home, "kill", at).outcome == KILLED
        assert (groups(), whole_runs(glue)) == (["lora"] * 3, before)
    assert rename()
    assert groups() == ["lora2"] * 3


def test_a_format_1_run_that_is_killed_while_it_changes_stays_whole(
    glue, tmp_path, monkeypatch, answers
):
    versions, steps = set(), range(36)  # the first ones rebuild its intervals
    for number in steps:
        shutil.copytree(FORMAT_1, tmp_path / f"home{number}")
    command = ("add", answers[0], "--into", "made-up/0 🦜", "--replace", "--set", "a=1")
    drive("step", tmp_path / "home{}", steps, *command)
    for number in steps:
        monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / f"home{number}"))
        assert not store.catalogue(glue).unreadable
        run = store.find_run(glue, "made-up/0 🦜")
        version = json.loads((run.folder / "run.json").read_bytes())["format_version"]
        expected = {1: ("55711d9dc6b6ada3", {}), 2: (answers[1], {"a": 1})}[version]
        assert (digest(run.predictions), run.info.metadata) == expected
        assert (run.card.predictions, run.info.description) == (expected[0], "Generated answers.")
        versions.add(version)
    assert versions == {1, 2}


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="needs /proc")
def test_no_command_leaves_a_thread_of_arrows_running(glue, tmp_path):
    """One that still holds a Python buffer at exit aborts the process, now and then."""
    generated.install(glue, ["rte"])
    frame = pd.DataFrame({"prediction": generated.predictions(glue, ["rte"])["rte"].values})
    frame.to_parquet(tmp_path / "rte.parquet")
    (tmp_path / "data" / "rte").mkdir(parents=True)
    generated.frame_for(glue.tasks["rte"], "test").drop(columns="label").to_parquet(
        tmp_path / "data" / glue.tasks["rte"].split("test").hub
    )
    code = """
import os, pyarrow.parquet, scipy.special, scipy.sparse
from glue_core.cli import application
app, before = application(), len(os.listdir("/proc/self/task"))
commands = ["data import data", "add rte.parquet --name x", "compare x tfidf"]
for command in [*commands, "diagnose tfidf --task probe --failures All"]:
    app(command.split(), standalone_mode=False)
print(len(os.listdir("/proc/self/task")) - before)
"""
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert printed.split()[-1] == "0"

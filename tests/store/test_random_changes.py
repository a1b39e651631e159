"""Random changes through every front end, each with a kill or a full disk at a random step.

Each change is first made on a copy of the home folder, with no fault. That shows what "whole" is.
"""

import os
import random
import shutil
from collections import Counter

import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.custom.adding import add_benchmark
from glue_core.predictions import digest
from glue_core.results.submitting import removing
from glue_core.server import teams
from glue_core.server.routes import routes
from glue_core.store import trash
from tests.ingest import made_up as up
from tests.pages.looking import button, control
from tests.store.faults import CRASHED, DONE, KILLED, REFUSED, attempt

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")

ROWS = {"tone": 40, "topic": 30}
LABELS = ["no", "yes"]


def gold(task):
    return [LABELS[row % 2] for row in range(ROWS[task])]


class User:
    """Each method whose name starts with a front end's prepares a change, and returns it.

    Commands and Python are the host's. HTTP and the pages are the team's.
    """

    def __init__(self, seed, folder, cli, visit):
        self.random, self.folder, self.cli, self.visit = random.Random(seed), folder, cli, visit
        toml = 'name = "Mini"\n'
        for task in ROWS:
            toml += f'[tasks.{task}]\ninputs = "text"\nlabels = {LABELS}\ndev = "{task}.csv"\n'
            rows = "".join(f"{task} {row},{label}\n" for row, label in enumerate(gold(task)))
            up.write(folder, {f"{task}.csv": f"text,label\n{rows}"})
        add_benchmark(up.write(folder, {"mini.toml": toml}) / "mini.toml")
        self.token = teams.add_team("red", quota=1000)

    def command_add(self):
        task = self._task()
        up.write(self.folder, {f"{task}.tsv": self._file(task)})
        way = self.random.choice(["--name", "--name", "--into"])
        name = self._name(None, new=way == "--name")
        return self._command("add", self.folder / f"{task}.tsv", way, name, "--replace")

    def command_add_tree(self):
        for seed in self.random.sample(range(4), 3):
            task = self._task()
            up.write(self.folder, {f"tree/lora/{task}/seed{seed}/answers.tsv": self._file(task)})
        return self._command("add", self.folder / "tree", "--pattern", "{group}/{task}/seed{seed}")

    def command_add_table(self):
        seeds = self.random.sample(range(4), self.random.randint(2, 3))
        rows = "".join(f"typed,{seed},{self.random.randint(50, 90)}\n" for seed in seeds)
        up.write(self.folder, {"table.csv": f"model,seed,tone\n{rows}"})
        return self._command("add", self.folder / "table.csv", "--replace")

    def command_rename_group(self):
        return self._command("edit", self._group(), "--name", self._word())

    def command_remove(self):
        return self._command("remove", self.random.choice([self._group(), "*seed1", "run*"]))

    def command_erase(self):
        return self._command("remove", self._name(None), "--forever")

    def command_restore(self):
        names = [item.group or item.name for item in trash.deleted(mini())]
        return self._command("restore", self.random.choice(names or ["nothing"]))

    def command_categories(self):
        if mini().tasks["tone"].tag_sets and self.random.random() < 0.5:
            return self._command("tags", "remove", "own", "--task", "tone")
        rows = "".join(f"{row},{self.random.randint(0, 1)}\n" for row in range(ROWS["tone"]))
        path = up.write(self.folder, {"own.csv": f"index,marked\n{rows}"}) / "own.csv"
        return self._command("tags", "add", path, "--task", "tone", "--replace")

    def python_add(self):
        answers, name = {task: self._answers(task) for task in ROWS}, self._name(None, new=True)
        return self._python(glue_core.add, answers, name=name, replace=True)

    def python_edit(self):
        return self._python(glue_core.edit, self._group(), description=self._word())

    def http_submit(self):
        task, way = self._task(), self.random.choice(["name", "name", "into"])
        name = self._name("red", new=way == "name")
        replace = "true" if name in store.catalogue(mini()).runs else "false"
        query = {"filename": f"{task}.tsv", way: name, "replace": replace}
        return self._http("POST", "submissions", query, content=self._file(task))

    def http_edit(self):
        changes = {"name": self._word(), "description": self._word()}
        return self._http("PATCH", f"runs/{self._name('red')}", {}, json=changes)

    def http_remove(self):
        return self._http("DELETE", f"runs/{self._name('red')}", {})

    def page_submit(self):
        task, name = self._task(), self._name("red", new=True)
        content, is_new = self._file(task), name not in store.catalogue(mini()).runs

        def submit(at):
            at.file_uploader[0].upload(f"{task}.tsv", content.encode()).run()
            if is_new:
                control(at, "Name").set_value(name)
                return "Submit"
            control(at, "Save as").set_value("A replacement for a run").run()
            control(at, "Which run?").set_value(name).run()
            return "Replace"

        return self._page(submit)

    def page_delete(self):
        return self._page(lambda _at: "Delete", view="Your runs", run=self._name("red"))

    def page_restore(self):
        return self._page(lambda _at: "Restore", view="Your runs")

    def _command(self, *arguments):
        def change():
            code = self.cli(*arguments, "--benchmark", "mini").code
            assert code in (0, 2)
            return code == 0

        return change

    def _python(self, function, *arguments, **options):
        def change():
            try:
                function(*arguments, benchmark="mini", **options)
            except glue_core.InputError:
                return False
            return True

        return change

    def _http(self, method, path, query, **body):
        def change():
            client = TestClient(Starlette(routes=routes()))
            headers, asked = (
                {"Authorization": f"Bearer {self.token}"},
                query | {"benchmark": "mini"},
            )
            answer = client.request(method, f"/api/{path}", params=asked, headers=headers, **body)
            return answer.is_success

        return change

    def _page(self, prepare, **query):
        """`prepare` fills in the page, and returns the label of the button to click."""

        def change():
            try:
                at = self.visit("submit", self.token, benchmark="Mini", **query)
                button(at, prepare(at)).click().run()
            except (StopIteration, glue_core.InputError):  # no such button, or no sign-in
                return False
            assert not at.exception, at.exception[0].stack_trace
            return not at.error

        return change

    def _task(self):
        return self.random.choice(list(ROWS))

    def _answers(self, task):
        return [self.random.choice([label] * 3 + LABELS) for label in gold(task)]

    def _file(self, task):
        return up.tsv(self._answers(task))

    def _word(self):
        return f"run{self.random.randrange(10**6)}"

    def _name(self, team, new=False):
        """The name of one of a team's runs with predictions, or if `new`, perhaps a free one."""
        runs = store.catalogue(mini()).runs.values()
        names = sorted(run.name for run in runs if run.info.team == team and run.predictions)
        if not names or (new and self.random.random() < 0.4):
            return self._word()
        return self.random.choice(names)

    def _group(self):
        groups = {run.info.group for run in store.catalogue(mini()).runs.values()} - {None}
        return self.random.choice(sorted(groups) or [self._name(None)])


CHANGES = [name for name in vars(User) if name.startswith(("command", "python", "http", "page"))]


def mini():
    return load_benchmark("mini")


def facts(run):
    """What a user would miss of a run, whatever it is called."""
    found = {("description", run.info.description)} if run.info.description else set()
    for key, task in run.card.tasks.items():
        answers = digest({key: run.predictions[key]}) if key in run.predictions else None
        found.add((key, answers, task.score, task.interval))
    return frozenset(found)


def saved():
    """The facts of each run, and of the user's categories, by name."""
    listed = store.catalogue(mini())
    assert not listed.unreadable
    things = {name: facts(run) for name, run in listed.runs.items()}
    for name, category in datasets.gold(mini().tasks["tone"], "dev").categories.items():
        things[name] = frozenset([(name, *category.rows)])
    return things


def state():
    runs = {name: run.info for name, run in store.catalogue(mini()).runs.items()}
    return saved(), runs, [(item.title, item.tasks) for item in trash.deleted(mini())]


def check_nothing_is_lost(before, earlier_trash):
    """Restore what the change displaced. Then all that was there before must be there again."""
    waiting = {item.id for item in trash.deleted(mini())}
    after = list(saved().values())
    if displaced := waiting - earlier_trash:
        removing.restore(mini(), sorted(displaced))
    restored = saved()
    for name, had in before.items():
        assert any(had <= has for has in after) or restored.get(name) == had, name
    return len(displaced)


@pytest.mark.parametrize("seed", range(int(os.environ.get("GLUEBOARD_TEST_SEEDS", "1"))))
def test_every_change_is_whole_or_absent(seed, home, tmp_path, cli, visit, monkeypatch):
    user, seen = User(seed, tmp_path / "files", cli, visit), Counter()
    # One of each runs here first, so that no child has to import its front end.
    for name in ("command_add_tree", "python_add", "page_submit", "http_submit"):
        assert getattr(user, name)()()
    names = [name for _ in range(3) for name in user.random.sample(CHANGES, len(CHANGES))]
    for number, name in enumerate(names):
        before, earlier_trash = state(), {item.id for item in trash.deleted(mini())}
        change, copy = getattr(user, name)(), shutil.copytree(home, tmp_path / f"copy{number}")
        clean = attempt(change, copy)
        assert clean.outcome != CRASHED, name
        with monkeypatch.context() as patch:
            patch.setenv("GLUEBOARD_HOME", str(copy))
            after = state()
            assert clean.outcome == DONE or after == before, name
            if name != "command_erase":
                seen["displaced"] += check_nothing_is_lost(before[0], earlier_trash)
            if name != "command_erase" and "restore" not in name:
                assert not Counter(before[2]) - Counter(after[2]), name
        if after == before:
            continue
        # Most steps come before any harm can be done, so half of the faults aim at the renames.
        fault = user.random.choice(["kill", "kill", "full disk"])
        renames = [at for at, step in enumerate(clean.steps) if step == "os.rename"]
        at = user.random.choice(user.random.choice([renames, range(len(clean.steps))]))
        outcome = attempt(change, home, fault, at).outcome
        allowed = {DONE: [after], REFUSED: [before], KILLED: [before, after], CRASHED: []}[outcome]
        seen.update([name.split("_")[0], outcome])
        seen["cut short"] += (home / "journal.json").exists()
        assert state() in allowed, (name, fault, at)
        if state() == before:
            assert attempt(change, home).outcome == DONE, (name, fault, at)
            assert state() == after, (name, fault, at)
    for kind in ("command", "python", "http", "page", "displaced", "cut short", KILLED, REFUSED):
        assert seen[kind], kind

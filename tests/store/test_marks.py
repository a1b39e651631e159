"""Marks are stored data. marks-1/ and exported-marks-2.zip must open in every later release."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.custom.adding import add_benchmark
from glue_core.store import mark_files, marking, marks, trash
from tests import generated
from tests.marks import mark, marks_on
from tests.refusals import raises_code

STORED = {
    4: (("word order", "négation"), "A made-up note.\nOn two lines.", False),
    5: (("word order",), "", True),
}


@pytest.fixture
def rte(glue):
    generated.install(glue, ["rte", "wnli"])
    return glue.tasks["rte"]


@pytest.fixture
def move_on(tmp_path, monkeypatch, glue):
    """Go on in another home, as on another machine."""

    def move():
        monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / "other"))
        generated.install(glue, ["rte", "wnli"])

    return move


def test_format_1_and_its_export_open(home, glue, cli):
    cli("add", Path(__file__).with_name("exported-marks-2.zip"))
    assert marks_on(glue.tasks["probe"]) == STORED
    shutil.rmtree(home)
    shutil.copytree(Path(__file__).with_name("marks-1"), home)
    assert marks_on(glue.tasks["probe"]) == STORED


def test_tags_that_differ_in_case_or_spaces_are_one(rte, glue):
    mark(rte, 1, "Dry sarcasm")
    mark(rte, 2, " dry   SARCASM; irony,Irony", "\x1b[31m")
    mark(glue.tasks["wnli"], 0, "IRONY")
    assert marks_on(rte)[2][0] == ("Dry sarcasm", "irony", "[31m")
    assert marks.read(glue).tags_for(glue.tasks["wnli"]) == ["irony", "Dry sarcasm", "[31m"]


def test_limits_refuse_the_whole_mark(rte, monkeypatch):
    monkeypatch.setattr(marking, "MOST_TAGS_OF_TASK", 3)
    mark(rte, 0, "a", "b", "c")
    for code, tags, note in (
        ("tag_too_long", ["x" * 41], ""),
        ("tag_reserved", ["all"], ""),
        ("note_too_long", [], "x" * 1001),
        ("too_many_tags", list("abcdefghijk"), ""),
        ("too_many_tags", ["d"], ""),
    ):
        with raises_code(code):
            mark(rte, 1, *tags, note=note, doubtful=True)
    with raises_code("cannot_mark"):
        mark(rte, 277, "a")
    assert list(marks_on(rte)) == [0]


def test_two_tabs_and_a_double_click_lose_and_repeat_nothing(rte, glue):
    mark(rte, 3, "old", "kept", note="Start")
    first, second = (marking.card(rte, "dev", 3) for _ in range(2))
    marking.save(first, ["kept", "one"], "First", doubtful=True)
    for _click in range(2):
        marking.save(second, ["old", "kept", "two"], "Second", doubtful=False)
    assert marks_on(rte) == {3: (("kept", "one", "two"), "First\n\nSecond", True)}
    assert len(trash.deleted(glue)) == 1


def test_only_what_is_lost_goes_to_the_trash_and_restoring_keeps_later_marks(rte, glue, cli):
    mark(rte, 1, "a")
    mark(rte, 1, "a", "b", note="First", doubtful=True)
    mark(rte, 1, "a", "b", note="First, and more", doubtful=True)
    assert not trash.deleted(glue)
    assert mark(rte, 1, "b", note="Other").code == "in_trash"
    mark(rte, 2, "later")
    assert [item.tasks for item in trash.deleted(glue)] == [("RTE example 1",)]
    assert cli("restore", "rte-marks").code == 0
    later = {2: (("later",), "", False)}
    assert marks_on(rte) == {1: (("b", "a"), "First, and more", True)} | later
    cli("restore", "rte-marks")  # the note whose place that took
    assert marks_on(rte) == {1: (("b", "a"), "Other", True)} | later


def test_all_of_a_tasks_marks_are_removed_and_restored(rte, cli):
    mark(rte, 1, "a", note="Why?")
    mark(rte, 2, doubtful=True)
    before = marks_on(rte)
    (listed,) = json.loads(cli("tags", "list", "--json").out)
    assert (listed["categories"], listed["examples"], listed["doubtful"]) == ({"a": 1}, 2, 1)
    assert cli("tags", "remove", "marks", "--task", "rte").code == 0
    assert marks_on(rte) == {}
    cli("restore", "rte-marks")
    assert marks_on(rte) == before


def test_marking_and_diagnosing_touch_no_run(rte, glue, home):
    generated.add_run(glue, "mine", ["rte"])
    rows = store.entries(glue, "dev", everything=True)

    def others():
        paths = (path for path in home.rglob("[!.]*.*") if "marks" not in path.parts)
        return {path: path.stat().st_mtime_ns for path in paths}

    before = others()
    mark(rte, 1, "a", doubtful=True)
    assert glue_core.diagnose("mine", tags="marks")["categories"]["a"]["n"] == 1
    assert others() == before
    assert store.entries(glue, "dev", everything=True) is rows


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("{", "damaged_marks"),
        ('{"format_version": 1, "marks": [{"example": {"row": -1}}]}', "damaged_marks"),
        ('{"format_version": 2, "marks": "another shape"}', "newer_format"),
    ],
)
def test_an_unreadable_file_is_named_and_left_alone(rte, glue, cli, tmp_path, content, code):
    mark(rte, 1, "a")
    mark(glue.tasks["wnli"], 1, "b")
    path = mark_files.path_of(rte)
    path.write_text(content)
    with raises_code(code):
        mark(rte, 2, "a")
    assert str(path) in cli("tags", "list").err
    assert cli("export", "-o", tmp_path / "all.zip").code == 2
    assert path.read_text() == content
    assert list(marks_on(glue.tasks["wnli"])) == [1]
    cli("tags", "remove", "marks", "--task", "rte")
    assert path.exists() == (code == "newer_format")


def test_an_export_carries_marks_and_adding_it_keeps_both_sides(rte, glue, cli, tmp_path, move_on):
    generated.add_run(glue, "mine", ["rte"])
    mark(rte, 1, "Sarcasm", note="From here")
    mark(rte, 2, doubtful=True)
    zipped, bare = tmp_path / "all.zip", tmp_path / "bare.zip"
    assert json.loads(cli("export", "mine", "-o", zipped, "--json").out)["marks"] == 2
    cli("export", "mine", "--no-marks", "-o", bare)
    with zipfile.ZipFile(bare) as archive:
        assert not any(b"arcasm" in archive.read(name) for name in archive.namelist())
    move_on()
    mark(rte, 1, "sarcasm", "own", note="From there")
    for _ in range(2):
        assert cli("add", zipped).code == 0
        assert marks_on(rte) == {
            1: (("sarcasm", "own"), "From there\n\nFrom here", False),
            2: ((), "", True),
        }
    assert not trash.deleted(glue)


def test_an_export_is_replaced_only_if_no_mark_is_lost(rte, cli, tmp_path):
    zipped = tmp_path / "marks.zip"
    assert cli("export", "-o", zipped).code == 2
    for row in (1, 2):
        mark(rte, row, "a")
        assert cli("export", "-o", zipped).code == 0
    assert cli("score", zipped).code == cli("compare", zipped, "t5-base").code == 2
    mark(rte, 1)
    assert "marks on RTE" in cli("export", "-o", zipped).err


def test_marks_on_a_task_that_is_not_here_are_named(glue, cli, tmp_path, move_on):
    cli("benchmark", "add", generated.challenge_set(tmp_path))
    mark(load_benchmark("glue").tasks["swaps"], 7, "a")
    cli("export", "-o", tmp_path / "marks.zip")
    move_on()
    assert "marks on 'swaps' are left out" in cli("add", tmp_path / "marks.zip").out
    cli("benchmark", "add", tmp_path / "swaps.toml")
    cli("add", tmp_path / "marks.zip")
    assert list(marks_on(load_benchmark("glue").tasks["swaps"])) == [7]


def test_hidden_labels_have_no_marks(glue, cli, tmp_path):
    mrpc = glue.tasks["mrpc"]
    generated.install(glue, ["mrpc"], "test")
    mark(mrpc, 1, "a", split="test")
    seen = marking.card(mrpc, "test", 2)
    generated.write_files(datasets.cache.hidden_file(mrpc, generated.frame_for(mrpc, "test")))
    with raises_code("cannot_mark"):
        marking.save(seen, ["a"], "", doubtful=True)
    assert marks_on(mrpc, "test") == {} and not marks.read(glue).marked_tasks


def test_marks_follow_their_examples_when_the_data_is_replaced(tmp_path, cli):
    data = pd.DataFrame({"text": [f"例 {n}" for n in range(20)], "label": ["no", "yes"] * 10})

    def declare(frame):
        frame.to_csv(tmp_path / "dev.csv", index=False)
        toml = 'name = "B"\n[tasks.t]\ninputs = ["text"]\ndev = "dev.csv"\nlabels = ["no", "yes"]'
        (tmp_path / "b.toml").write_text(toml)
        return add_benchmark(tmp_path / "b.toml", replace=True)[0].tasks["t"]

    task = declare(data)
    mark(task, 2, "two")
    mark(task, 3, "three")
    seen = marking.card(task, "dev", 5)
    assert list(marks_on(declare(data.replace("例 2", "Corrected")))) == [2, 3]
    task = declare(data.drop(3).iloc[::-1])
    assert marks_on(task) == {16: (("two",), "", False)}
    assert "1 example of" in cli("tags", "list", "--benchmark", "b").err
    with raises_code("examples_replaced"):
        marking.save(seen, ["five"], "", doubtful=False)
    mark(task, 0, "last")
    tags = {row: tags for row, (tags, _, _) in marks_on(declare(data)).items()}
    assert tags == {2: ("two",), 3: ("three",), 19: ("last",)}

"""What qualifies a score stays with it, and a row's label says who may see it."""

import csv
import io
import json

import pytest

import glue_core
from glue_core import datasets, store
from glue_core.analysis.average import average_of
from glue_core.predictions import INVALID
from glue_core.render import spreadsheet
from glue_core.render.page import result_html
from glue_core.results.leaderboard import board as question
from glue_core.text import QUALIFIED_MARK as MARK
from tests import generated
from tests.pages.looking import parsed, rows

CODES = ["small_training_set", "perfect_score", "invalid_answers", "best_epoch"]


@pytest.fixture(autouse=True)
def installed(glue):
    generated.install(glue, ["sst2", "rte"])


def add_qualified(glue, code, name="mine", **about):
    """Add a run on SST-2 and RTE whose score on RTE has this qualifier."""
    if code == "invalid_answers":
        answers = {k: p.values for k, p in generated.predictions(glue, ["sst2", "rte"]).items()}
        answers["rte"] = ["?"] * 7 + [glue.tasks["rte"].labels[v] for v in answers["rte"][7:]]
        glue_core.add(answers, name, keep_invalid=True, **about)
    elif code == "perfect_score":
        answers = {"sst2": generated.predictions(glue, ["sst2"])["sst2"].values}
        answers["rte"] = datasets.gold(glue.tasks["rte"], "dev").labels
        glue_core.add(answers, name, **about)
    else:
        how = {"best_epoch": ["rte"]} if code == "best_epoch" else {"train_rows": {"rte": 249}}
        generated.add_run(glue, name, ["sst2", "rte"], **how, **about)


def found(name, tasks="sst2,rte", **options):
    (row,) = glue_core.board(only=name, tasks=tasks, **options)
    return [(one["task"], one["code"]) for one in row["qualifiers"]]


@pytest.mark.parametrize("code", CODES)
def test_a_qualifier_is_on_every_table_and_in_the_gate(glue, cli, tmp_path, code):
    add_qualified(glue, code)
    generated.add_run(glue, "plain", ["sst2", "rte"], seed=1)
    assert (found("mine"), found("mine", "sst2"), found("plain")) == ([("rte", code)], [], [])
    board, gate = ("board", "--only=mine,plain"), ("compare", "plain", "mine", "--margin=1")
    for command in (board, gate):
        for suffix, mark in (("md", MARK), ("tex", r"\ddagger")):
            for tasks, marks in (("sst2,rte", 3), ("sst2", 0)):  # RTE, the average, the footnote
                path = tmp_path / f"{command[0]}{marks}.{suffix}"
                cli(*command, f"--tasks={tasks}", "-o", path)
                assert path.read_text(encoding="utf-8").count(mark) == marks
        lines = cli(*command, "--tasks=sst2,rte").out.splitlines()
        assert sum(line.startswith(f"{MARK} mine ") for line in lines) == 1
        assert sum(line.count(MARK) for line in lines[1:]) == 3
    table = csv.DictReader(io.StringIO(cli(*board, "--tasks=sst2,rte", "--format=csv").out))
    assert {row["Model"]: "RTE" in row["Qualifiers"] for row in table} == {
        "mine": True,
        "plain": False,
    }
    judged = json.loads(cli(*gate, "--json").out)["qualifiers"]
    assert (judged["a"], [one["code"] for one in judged["b"]]) == ([], [code])
    page = glue_core.board(tasks="sst2,rte", only="mine")._repr_html_()
    (line,) = rows(parsed(page))
    assert [MARK in cell for cell in line] == [False, False, True, False, False, True]


def test_a_small_training_set_is_marked_and_a_held_out_tenth_is_not():
    (row,) = glue_core.board(only="tfidf", tasks="mnli_mismatched,rte")
    (qualifier,) = row["qualifiers"]
    assert "MNLI (12,885 of 392,702" in qualifier["message"]
    assert found("cbow", "cola,sst2") == [("sst2", "small_training_set")]


def test_the_sentence_on_the_best_run_has_its_mark(cli):
    for run, marked in (("tfidf", True), ("t5-base", False)):
        sentence = cli("board", f"--only=RoBERTa-base,{run}", "--tasks=qnli,rte").out.split("\n")[0]
        assert "with predictions" in sentence and (MARK in sentence) == marked


def test_a_group_has_what_any_seed_has(glue):
    add_qualified(glue, "invalid_answers", "first", group="both")
    generated.add_run(glue, "second", ["sst2", "rte"], group="both")
    (qualifier,) = glue_core.board(only="both", tasks="rte")[0]["qualifiers"]
    assert "7 of 277 examples, in 1 of 2 seeds" in qualifier["message"]


def test_a_method_has_those_of_the_setting_that_it_chose_for_each_task(glue):
    def add(lr, key, skill, **about):
        setting = {"group": "lora", "metadata": {"lr": lr}, "settings": ["lr"]}
        generated.add_run(glue, f"{key}-{lr}", [key], skill, **setting, **about)

    add(1, "sst2", 0.9)
    add(2, "sst2", 0.6, train_rows={"sst2": 10}, best_epoch=["sst2"])
    add(1, "rte", 0.6, best_epoch=["rte"])
    add(2, "rte", 0.9, train_rows={"rte": 10})
    assert found("lora") == [("rte", "small_training_set")]


def test_a_perfect_score_needs_enough_examples_and_may_be_typed(glue):
    generated.add_partial(glue, "few", {"rte": range(20)}, skill=1)
    assert found("few", "rte", shared_rows=True) == []
    glue_core.add({"rte": 100, "qqp": 100, "sst2": 99.9}, "typed")
    assert found("typed", "sst2,qqp,rte", preset="paper") == [
        ("qqp", "perfect_score"),
        ("rte", "perfect_score"),
    ]


def test_only_its_team_learns_of_the_invalid_answers_of_scores_alone(glue, monkeypatch):
    answers = generated.predictions(glue, ["rte"])["rte"].values.copy()
    answers[:7] = INVALID
    monkeypatch.setattr(generated, "answers", lambda *_: answers)
    generated.add_run(glue, "mine", ["rte"], team="red", private=False, scores_only=True)

    def seen_by(team):
        entries = store.entries(glue, "dev", team)
        result = question.board(average_of(glue, tasks="rte"), "dev", entries, only="mine")
        return f"{result.to_json()} {result_html(result)} {spreadsheet.write(result.table())}"

    assert "invalid" in seen_by("red") and "invalid" not in seen_by(None)


@pytest.mark.parametrize(
    ("team", "private", "swept", "label"),
    [
        ("red", (True, True), False, "Private run, 2 seeds"),
        ("red", (True, False), False, "Run, 2 seeds, 1 of 2 runs private"),
        ("red", (True, True), True, "Private run, 2 settings, 1 seed"),
        ("red", (True, False), True, "Run, 2 settings, 1 seed, 1 of 2 runs private"),
        (None, (True, True), False, "Private run, 2 seeds"),
        (None, (False, False), False, "Run, 2 seeds"),
    ],
)
def test_a_row_is_private_only_if_all_its_runs_are(glue, team, private, swept, label):
    for n, hidden in enumerate(private):
        setting = {"metadata": {"lr": n}, "settings": ["lr"]} if swept else {}
        about = {"group": "ours", "team": team, "private": hidden, **setting}
        generated.add_run(glue, f"run {n}", ["rte"], 0.9 - n / 5, **about)
    assert generated.entry(glue, "ours").label == label


def test_a_diagnosis_and_its_table_say_what_qualifies_them(cli, tmp_path):
    cli("diagnose", "tfidf", "-o", tmp_path / "categories.md")
    for text in (cli("diagnose", "tfidf").out, (tmp_path / "categories.md").read_text("utf-8")):
        assert "small part of MNLI (3%)" in text

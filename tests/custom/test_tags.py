"""A user's own categories."""

import json

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.custom import labelled, tag_table
from tests import generated

SIZES = {"topic": 185, "sport": 93, "travel": 185, "odd": 138}


@pytest.fixture
def table(glue):
    """With a run on a made-up RTE, saved before any categories."""
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte"])
    index = np.arange(277)
    topics = np.array(["sport; travel", "travel", ""])[index % 3]
    texts = datasets.load(glue.tasks["rte"], "dev").drop(columns="label")
    return texts.assign(index=index, topic=topics, odd=index % 2)


@pytest.fixture
def add(cli, tmp_path):
    def run(table, *flags, name="own"):
        content = table if isinstance(table, str) else table.to_csv(index=False)
        (tmp_path / "tags.csv").write_text(content)
        return cli("tags", "add", tmp_path / "tags.csv", "--task", "rte", "--name", name, *flags)

    return run


def sizes(name="own"):
    return {k: one["n"] for k, one in glue_core.diagnose("mine", tags=name)["categories"].items()}


FORMS = {
    "index": lambda t: t[["index", "topic", "odd"]],
    "from 1, shuffled": lambda t: t[["index", "topic", "odd"]].assign(index=t["index"] + 1)[::-1],
    "texts": lambda t: t.drop(columns="index")[::-1],
    "texts under other names": lambda t: t.drop(columns="index").rename(
        columns={"sentence1": "a", "sentence2": "b"}
    )[::-1],
    "texts beside a stale index": lambda t: t[::-1].assign(index=range(277)),
    "booleans": lambda t: t.assign(odd=t["odd"] == 1),
    "crosses": lambda t: t.assign(odd=t["odd"].map({0: "", 1: "x"})),
    "lists": lambda t: t.assign(topic=[[w for w in c.split("; ") if w] for c in t["topic"]]),
    "labels and comments": lambda t: t.assign(label="entailment", why=t["index"].map("n{}".format)),
    "other spellings": lambda t: t.assign(topic=[*t["topic"][:9], *t["topic"][9:].str.title()]),
    "R's blanks": lambda t: t.replace({"": "NA"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_table_gives_the_same_failures(table, add, cli, form):
    assert add(FORMS[form](table)).code == 0
    assert sizes() == SIZES
    frame = glue_core.examples("mine", task="rte")
    wrong = frame.index[(frame["mine"] != frame["gold"]) & (frame.index % 3 == 0)]
    found = json.loads(
        cli("diagnose", "mine", "--tags", "own", "--failures", "sport", "--json").out
    )
    assert [failure["index"] for failure in found["failures"]] == wrong.tolist()
    assert found["categories"]["sport"]["score"] == pytest.approx(100 - 100 * len(wrong) / 93)
    assert frame["tags"][3] == "own: sport; own: travel; own: odd"


@pytest.mark.parametrize("heading", ["y_true", "Ground truth", "label", "pred"])
def test_labels_and_predictions_are_no_categories(table, add, heading):
    assert add(table.assign(**{heading: table["index"] % 5 % 2})).code == 0
    assert sizes() == SIZES


def test_a_stored_set_keeps_both_of_its_spellings(table, add, monkeypatch):
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(labelled, "fold", str)
        add("index,kind\n0,Sarcasm\n1,sarcasm\n2,sarcasm\n")
    assert sizes() == {"kind": 3, "Sarcasm": 1, "sarcasm": 2}


def test_a_table_may_cover_only_some_examples(table, add):
    assert "It has 10 of the 277 examples" in add(table[:10]).err
    assert sizes()["odd"] == 5


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("topic\nsport\ntravel\n", "in a column named index"),
        ("".join(f"{n},sport\n" for n in range(20)), "has no header"),
        ("index,topic\n0,a\n900,b\n", "line 3: the index 900 is not in RTE dev"),
        ("index,topic\n0,a\n0,b\n", "line 3: the index 0 is repeated"),
        ("sentence1,topic\nNot in the data,a\n", "line 2: RTE dev has no example"),
        ("index,label\n0,entailment\n1,entailment\n", "has no categories"),
        ("index,a\n0,#DIV/0!\n" + "".join(f"{n},1\n" for n in range(1, 20)), "line 2: '#DIV/0!'"),
        ("index,All\n0,1\n1,0\n", "is the name of the whole task"),
        ("index,a,a\n0,1,0\n1,0,1\n", "is repeated"),
        ("index,Irony,irony\n0,1,0\n1,0,1\n", "is repeated"),
    ],
)
def test_a_bad_table_is_explained_and_nothing_is_saved(table, add, cli, content, words):
    outcome = add(content)
    assert outcome.code == 2 and words in outcome.err and "tags.csv" in outcome.err
    assert json.loads(cli("tags", "list", "--json").out) == []


@pytest.mark.parametrize("index", ["900", "x", "-1"])
def test_the_advice_for_a_bad_index_works(table, add, index):
    bad = table[:3].assign(index=[0, index, 2])
    outcome = add(bad[["index", "topic", "odd"]])
    assert "line 3" in outcome.err and "named index" in outcome.err and "sentence1" in outcome.err
    assert "remove" not in outcome.err  # without it, the table would be refused too
    assert add(bad.assign(index=range(3))[["index", "topic"]]).code == 0
    assert add(bad.drop(columns="index"), "--replace").code == 0


def test_no_flag_is_advised_that_the_command_lacks(table, add):
    outcome = add("id,topic,odd\nfirst,sport,1\nsecond,travel,0\n")
    assert outcome.code == 2 and "--" not in outcome.err


def test_too_many_categories_are_refused(table, add, monkeypatch):
    monkeypatch.setattr(tag_table, "MAX_CATEGORIES", 2)
    assert "more than 2 categories" in add(table).err
    assert add(table, "--columns", "odd").code == 0


def test_replacing_and_removing_leave_other_sets_and_the_scores(table, add, cli, home):
    score = glue_core.board(tasks="rte")
    add(table)
    add(table, name="../other <b>")
    assert "pass --replace" in add(table).err
    assert add(table[["index", "odd"]], "--replace").code == 0
    assert (sizes(), sizes("../other <b>")) == ({"odd": 138}, SIZES)
    assert cli("tags", "remove", "own", "--task", "rte").code == 0
    kept = store.find_run(load_benchmark(), "mine")
    assert set(kept.category_draws("rte")) == {f"../other <b>: {name}" for name in SIZES}
    assert "no set of categories named 'own'" in cli("diagnose", "mine", "--tags", "own").err
    assert glue_core.board(tasks="rte") == score
    assert {path.parent for path in (home / "corpus").rglob("*.*")} == {home / "corpus" / "glue"}


def test_built_in_runs_gain_them_and_keep_the_categories_that_they_came_with(
    shared, glue, cli, tmp_path, monkeypatch
):
    datasets.import_corpus(glue, shared / "glue/glue_data/CoLA")
    passive = store.find_run(glue, "t5-base").category_draws("cola")["Passive"]
    pd.DataFrame({"index": range(200), "Passive": 1}).to_csv(tmp_path / "t.csv", index=False)
    assert cli("tags", "add", tmp_path / "t.csv", "--task", "cola").code == 0
    monkeypatch.setattr("glue_core.store.folder.retagged", None)  # they are not scored twice
    run = store.find_run(load_benchmark(), "t5-base")
    again = store.folder.read(run.folder, load_benchmark(), built_in=True)
    scores = again.card.tasks["cola"].categories
    assert (scores["Passive"].n, scores["t: Passive"].n) == (114, 200)
    np.testing.assert_array_equal(again.category_draws("cola")["Passive"], passive)
    assert glue_core.compare("t5-base", "tfidf")["categories"]["cola"]["t: Passive"]["p"] < 0.05


def test_on_a_hidden_split_categories_reveal_nothing(glue, cli, tmp_path):
    mrpc, random = glue.tasks["mrpc"], np.random.default_rng(0)
    generated.install(glue, ["mrpc"], "test")
    generated.add_run(glue, "mine", ["mrpc"], split="test")
    (tmp_path / "one.csv").write_text("index,first\n0,1\n1,0\n")
    adding = ("tags", "add", tmp_path / "one.csv", "--task", "mrpc", "--split", "test", "--replace")
    assert cli(*adding).code == 0
    assert glue_core.diagnose("mine", tags="one")["categories"]["first"]["n"] == 1
    labels = generated.labels_for(mrpc, 1725, random)
    generated.write_files(
        datasets.cache.hidden_file(mrpc, generated.frame_for(mrpc, "test").assign(label=labels))
    )
    assert store.find_run(load_benchmark(), "mine").card.tasks["mrpc"].categories == {}
    assert set(glue_core.examples("mine", task="mrpc")["tags"]) == {""}
    for outcome in (cli("diagnose", "mine", "--tags", "one"), cli(*adding)):
        assert outcome.code == 2 and "hidden" in outcome.err and not outcome.out


def test_a_category_can_be_asked_for_as_the_table_prints_it(table, add, cli):
    add(table[["index"]].assign(half=np.where(table["index"] < 100, "early", "late")))
    assert "half: early" in cli("diagnose", "mine", "--tags=own").out
    short, printed = (
        glue_core.diagnose("mine", tags="own", failures=name)["failures"]
        for name in ("early", "half: early")
    )
    assert printed == short and 0 < max(one["index"] for one in printed) < 100

"""Metadata on a run: `--set`, `glueboard edit`, and columns of a board."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glue_core import store
from glue_core.store import metadata
from tests import generated


@pytest.fixture
def mine(glue, cli, tmp_path):
    answers = generated.predictions(glue, ["probe"])["probe"].values
    (tmp_path / "probe.tsv").write_text(generated.tsv(glue.tasks["probe"], answers))
    settings = ("--set=trainable=294912", "--set=latency=12.5", "--set", "note==1+1")
    assert cli("add", tmp_path / "probe.tsv", "--name=mine", *settings).code == 0
    return lambda name="mine": store.find_run(glue, name).info


@pytest.mark.parametrize(
    ("text", "value"),
    [("7", 7), ("-0.5", -0.5), (".5", 0.5), ("3e-4", 3e-4), ('"1.10"', "1.10"), ("a=b", "a=b")]
    + [
        (text, text)
        for text in ("007", "1,200", "0.3M", "nan", "inf", "1e+999", "1234e56", "1_000")
    ],
)
def test_only_what_is_plainly_a_number_is_one(text, value):
    parsed = metadata.parse([f"key={text}"])["key"]
    assert (parsed, type(parsed)) == (value, type(value))


@given(
    st.text().filter(str.isprintable)
    | st.integers(-(2**62), 2**62)
    | st.floats(allow_nan=False, allow_infinity=False)
)
def test_metadata_reads_back_as_it_is_written(value):
    assert metadata.parse(metadata.written({"key": value})) == {"key": value}


def test_metadata_is_in_the_json_and_can_be_columns(mine, cli):
    asked = ("board", "--tasks=probe", "--only=mine", "--columns=note,trainable")
    (row,) = json.loads(cli(*asked, "--json").out)
    assert row["metadata"] == {"trainable": 294912, "latency": 12.5, "note": "=1+1"}
    assert "294,912" in cli(*asked).out
    (line,) = csv.DictReader(io.StringIO(cli(*asked, "--format=csv").out))
    assert (line["note"], line["trainable"], "latency" in line) == ("'=1+1", "294912", False)


def test_edit_changes_only_what_it_is_given(mine, cli):
    done = cli(
        "edit",
        "mine",
        "--name=ours",
        "--group=g",
        "--description=Words.",
        "--unset=note",
        "--set=latency=3",
        "--set=size=1.2GB",
    )
    assert "size=1.2GB is saved as text" in done.err
    assert mine("ours").metadata == {"trainable": 294912, "latency": 3, "size": "1.2GB"}
    cli("edit", "ours", "--group=", "--set=seed=4", "--set=parameters=110M")
    cli("edit", "ours", "--task=probe", "--set=lr=3e-4")
    info = mine("ours")
    assert (info.group, info.description, info.seed, info.parameters) == (None, "Words.", 4, 110e6)
    assert info.task_metadata == {"probe": {"lr": 3e-4}}
    assert list(info.metadata) == ["trainable", "latency", "size"]
    cli("edit", "ours", "--unset=seed", "--unset=parameters")
    assert (mine("ours").seed, mine("ours").parameters) == (None, None)


def test_more_tasks_keep_the_metadata(mine, cli, tmp_path):
    cli("edit", "mine", "--link=https://example.org")
    cli("add", tmp_path / "probe.tsv", "--into=mine", "--replace", "--set=latency=1")
    assert (mine().link, mine().metadata["latency"], mine().metadata["trainable"]) == (
        "https://example.org",
        1,
        294912,
    )


def test_a_group_is_edited_whole_and_pools_its_metadata(glue, cli):
    for seed, gpu in enumerate("aab"):
        about = {"group": "g", "metadata": {"latency": seed, "gpu": gpu}}
        generated.add_run(glue, f"s{seed}", ["probe"], seed=seed, **about)
    for refused in (["--name=cbow"], ["--name=a", "--group=b"], ["--seed=5"]):
        assert cli("edit", "g", *refused).code == 2
    assert cli("edit", "g", "--name=lora", "--set=rank=8").code == 0
    assert generated.entry(glue, "lora").info.metadata == {"latency": 1, "gpu": "a, b", "rank": 8}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("mine",), "nothing to change"),
        (("mien", "--set=a=1"), "Did you mean 'mine'?"),
        (("tfidf", "--set=a=1"), "built-in"),
        (("mine", "--name=tfidf"), "built-in run"),
        (("mine", "--set=latency=1", "--unset=latency"), "both set and unset"),
        (("mine", "--seed=1", "--set=seed=2"), "seed is given twice"),
        (("mine", "--task=probe", "--seed=1"), "Only metadata"),
        (("mine", "--task=qqp", "--set=a=1"), "no results for QQP"),
        (("mine", "--set=latency"), "not KEY=VALUE"),
        (("mine", "--set=a=1", "--set=a=2"), "given twice"),
        (("mine", "--set=a,b=1"), "without = or commas"),
        (("mine", "--set=a=" + "x" * 501), "up to 500 characters"),
        (("mine", "--unset=latncy"), "Did you mean 'latency'?"),
        (("mine", *(f"--set=k{n}=1" for n in range(98))), "up to 100"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_edit_changes_nothing(mine, cli, arguments, words):
    before = mine()
    done = cli("edit", *arguments)
    assert (done.code, words in done.err, mine()) == (2, True, before)


def test_numbers_are_shown_as_people_write_them():
    values = [2023, 294912, 1e6, 12.5, 3e-5, 1e56]
    assert [*map(metadata.shown, values)] == [
        "2023",
        "294,912",
        "1,000,000",
        "12.5",
        "3e-05",
        "1e+56",
    ]

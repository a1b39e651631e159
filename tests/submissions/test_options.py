"""A field of `ReadOptions` reaches every front end, with no other edit."""

from urllib.parse import urlencode

import pytest
from starlette.datastructures import QueryParams

import glue_core
from glue_core import submissions
from glue_core.cli import submit
from glue_core.errors import InputError
from glue_core.ingest.options import OPTIONS, ReadOptions
from glue_core.server import routes


def example(option):
    if option.is_switch:
        return True
    return ("a=b", "c") if option.is_list else (*option.choices, "x")[0]


EVERY = {name: example(option) for name, option in OPTIONS.items()}
HOSTED = {name: value for name, value in EVERY.items() if OPTIONS[name].hosted}


def flags(values):
    for name, value in values.items():
        flag = f"--{name.replace('_', '-')}"
        for text in value if isinstance(value, tuple) else [value]:
            yield flag if text is True else f"{flag}={text}"


@pytest.fixture
def received(monkeypatch):
    calls = []

    def record(*arguments, **_keywords):
        calls.append(arguments)
        raise InputError("Recorded.")

    monkeypatch.setattr(submissions, "plan", record)
    monkeypatch.setattr(submit, "send", record)
    return calls


@pytest.mark.parametrize("command", ["score", "add"])
def test_commands_and_functions_take_every_option(cli, received, command):
    cli(command, "file.csv", *flags(EVERY))
    with pytest.raises(InputError):
        getattr(glue_core, command)("file.csv", **EVERY)
    assert [options for _, _, options in received] == [ReadOptions(**EVERY)] * 2
    with pytest.raises(TypeError, match="colum"):
        getattr(glue_core, command)("file.csv", colum="a")


def test_submit_sends_every_option_that_a_host_takes(cli, received, tmp_path):
    (tmp_path / "RTE.tsv").write_text("0\n")
    cli("submit", tmp_path / "RTE.tsv", "--to=http://127.0.0.1", "--token=t", *flags(HOSTED))
    [(*_, fields)] = received
    assert routes._read_options(QueryParams(urlencode(fields))) == ReadOptions(**HOSTED)
    with pytest.raises(InputError) as refused:
        routes._read_options(QueryParams("extract_pattern=(a)"))
    assert refused.value.notice.code == "option_not_hosted"


def test_python_may_give_a_list_as_a_dict():
    given = {
        "labels": {"rte": ["b", "a"], "cola": "1,0"},
        "answers": {"Yes, it does": "entailment", "no": 1},
        "metrics": {"mrpc": ["f1", "accuracy"], "qqp": "accuracy"},
    }
    assert ReadOptions.parse(given) == ReadOptions(
        labels=("rte=b", "a", "cola=1", "0"),
        answers=("Yes, it does=entailment", "no=1"),
        metrics=("mrpc=f1/accuracy", "qqp=accuracy"),
    )

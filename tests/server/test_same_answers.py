"""The command line, Python and HTTP give the same scores and warnings for the same question."""

import json

import pytest
import requests

import glue_core
from glue_core.server import teams
from tests.ingest import made_up as up
from tests.servers import serving

# An assumed label order, an assumed split, answers at chance, and a constant answer.
_GUESSES = "".join(f"{n},{label}\n" for n, label in enumerate(up.model("qnli")[:-500:-1]))
FILES = {"qnli.csv": f"idx,prediction\n{_GUESSES}", "probe.txt": "neutral\n" * 754}
BOARDS = [
    {"tasks": "qnli"},
    {"preset": "paper", "weights": "rte=3,cola=0.5"},
    {"tasks": "mnli,rte", "rank_by": "rescaled", "groups": "median", "only": "cbow"},
    {"where": "backbone=FacebookAI/roberta-base"},
    {"where": "year>=2025", "preset": "official"},
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("same")
    with serving(folder) as server:
        yield folder, server.url


@pytest.fixture
def ask(site, monkeypatch, request):
    """Send a request as a new team."""
    monkeypatch.setenv("GLUEBOARD_HOME", str(site[0]))
    up.install("qnli")
    token = teams.add_team(request.node.name[:60], 9)

    def send(method, path, **more):
        headers = {"Authorization": f"Bearer {token}"}
        return requests.request(
            method, f"{site[1]}/api/{path}", headers=headers, timeout=120, **more
        )

    send.submit = ("submit", "--to", site[1], "--token", token)
    return send


def test_a_submission(ask, cli, tmp_path):
    path = up.write(tmp_path, {"out.zip": up.zipped(FILES)}) / "out.zip"
    setting = "latency=1.5"
    ways = {
        "score": lambda: json.loads(cli("score", path, "--json").out),
        "score()": lambda: glue_core.score(path).to_json(),
        "add": lambda: json.loads(
            cli("add", path, "--name=x", "--set", setting, "--publish", "--json").out
        ),
        "add()": lambda: glue_core.add(
            path, "x", metadata={"latency": 1.5}, publish=True
        ).to_json(),
        "submit": lambda: json.loads(
            cli(*ask.submit, path, "--name=x", "--set", setting, "--json").out
        ),
        "POST": lambda: ask(
            "POST", f"submissions?name=x&set={setting}", data=path.read_bytes()
        ).json(),
    }
    expected = glue_core.score(path).to_json()
    fixes = {warning["code"]: warning["fixes"] for warning in expected["warnings"]}
    assert {warning["task"] for warning in expected["warnings"]} == {"qnli", "probe"}
    assert fixes["split_assumed"][0]["options"] == {"split": "test"}
    for way, answer in ways.items():
        document = answer()
        assert {key: document[key] for key in expected} == expected, way
        if not way.startswith("score"):
            assert ask("GET", "runs/x").json()["metadata"] == {"latency": 1.5}
            assert cli("remove", "x").code == 0
    assert "If it is test, pass --split test." in cli(*ask.submit, path, "--name=x").err
    assert cli("remove", "x").code == 0


@pytest.mark.parametrize("asked", BOARDS, ids=["task", "weights", "medians", "where", "preset"])
def test_a_board(ask, cli, asked):
    flags = [f"--{key.replace('_', '-')}={value}" for key, value in asked.items()]
    answers = {"qnli": up.model("qnli", seed=1)}
    glue_core.add(answers, "mine", metadata={"gpu": "none"}, replace=True, publish=True)
    assert glue_core.board(**asked) == json.loads(cli("board", *flags, "--json").out)
    assert glue_core.board(**asked) == ask("GET", "boards/dev", params=asked).json()


def test_a_board_on_shared_examples(ask, cli, tmp_path):
    lines = [f"{n}\t{label}" for n, label in enumerate(up.named("qnli")[:300])]
    path = up.write(tmp_path, {"qnli.tsv": "\n".join(["index\tprediction", *lines])})
    glue_core.add(path / "qnli.tsv", "limited", split="dev", publish=True)
    glue_core.add({"qnli": up.model("qnli", seed=1)}, "mine", replace=True, publish=True)
    rows = glue_core.board(shared_rows=True, only=["limited", "mine"])
    assert [row["shared_examples"] for row in rows] == [{"qnli": 300}] * 2
    printed = cli("board", "--shared-rows", "--only=limited", "--only=mine", "--json").out
    assert rows == json.loads(printed)
    assert rows == ask("GET", "boards/dev?shared_rows=true&only=limited&only=mine").json()
    assert cli("remove", "limited").code == 0


def test_an_error_names_each_front_ends_own_option(ask, cli, tmp_path):
    path = up.write(tmp_path, {"qnli.txt": "\n".join([*up.named("qnli")[1:], "?"])}) / "qnli.txt"
    with pytest.raises(glue_core.InputError) as raised:
        glue_core.score(path)
    said = {
        "pass keep_invalid=True.": str(raised.value),
        "pass --keep-invalid.": cli("score", path).err + cli(*ask.submit, path).err,
        "send keep_invalid=true.": ask(
            "POST", "submissions?filename=qnli.txt", data=path.read_bytes()
        ).json()["error"],
    }
    for fix, message in said.items():
        assert message.count("qnli.txt, line 5463: '?' is not a label") == message.count(fix) > 0


def test_metadata_is_changed_over_http(ask):
    ask("POST", "submissions?name=y&set=a=1&set=b=two", data=up.zipped(FILES))
    changed = ask("PATCH", "runs/y", json={"metadata": {"a": None, "c": 0.5}})
    assert changed.json()["metadata"] == {"b": "two", "c": 0.5}
    for bad in ({"a": [1]}, {"": 1}, [1], {"a": "\ud83d"}, {"\ud83d": 1}):
        assert ask("PATCH", "runs/y", json={"metadata": bad}).status_code == 422
    assert ask("DELETE", "runs/y").status_code == 204


def test_free_text_is_read_alike_but_no_pattern_is_run(ask, cli, tmp_path):
    said = [f"Hmm, {'sure' if n == 0 else 'nope'}." for n in up.model("qnli")]
    path = up.write(tmp_path, {"qnli.json": json.dumps(said)}) / "qnli.json"
    flags = ("--answers", "sure=entailment,nope=not_entailment", "--split", "dev", "--json")
    here, there = (json.loads(cli(*how, path, *flags).out) for how in (["score"], ask.submit))
    assert there["tasks"]["qnli"]["metrics"] == here["tasks"]["qnli"]["metrics"]
    assert (there["tasks"]["qnli"]["invalid"], there["warnings"]) == (0, [])
    refused = ask("POST", "submissions", params={"extract_pattern": "(a+)+$"}, data=b"1")
    assert (refused.status_code, "option_not_hosted" in refused.text) == (422, True)

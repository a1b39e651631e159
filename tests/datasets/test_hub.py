"""Downloads from a server that acts as the hub does. The libraries read their settings once, on
import, so each command runs in a process of its own."""

import os
import subprocess
import sys

import pytest

from glue_core import datasets
from tests.datasets import hub as servers
from tests.servers import free_port

FETCH = ("data", "fetch", "--tasks", "rte,wnli")
# The library waits between its tries, which would add minutes to the tests.
IMPATIENT = "import time; time.sleep = lambda _: None; from glue_core.cli import main; main()"


@pytest.fixture
def hub(shared):
    with servers.hub(shared / "glue" / "hf_parquet") as state:
        yield state


@pytest.fixture
def run(hub, tmp_path):
    def command(*arguments, program=IMPATIENT, **settings):
        own = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("HF_") and not name.lower().endswith("_proxy")
        }
        own |= {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf"), **settings}
        words = [sys.executable, "-c", program, *arguments]
        return subprocess.run(words, env=own, capture_output=True, text=True, timeout=120)

    return command


def test_the_endpoint_gets_the_token_and_a_rate_limit_is_waited_out(hub, run, glue, tmp_path):
    hub.token, hub.limited = "hf_secret", 3
    done = run(*FETCH, HF_TOKEN="hf_secret")
    assert done.returncode == 0, done.stderr
    assert len(datasets.gold(glue.tasks["rte"], "dev").labels) == 277
    assert {asked.sign_in for asked in hub.asked if asked.on is hub.Cdn} == {None}
    assert len(hub.sent) == 2
    assert not [path for path in (tmp_path / "hf").rglob("*") if "glue" in path.name]


@pytest.mark.parametrize(
    ("state", "settings", "cause"),
    [
        ({"token": "hf_secret"}, {"HF_TOKEN": "hf_expired"}, "check HF_TOKEN"),
        ({"limited": 100}, {}, "is limiting downloads"),
        ({}, {"HF_DATASETS_OFFLINE": "1"}, "HF_DATASETS_OFFLINE is set"),
        ({}, {"HF_HOME": f"{os.devnull}/hf"}, "files go in HF_HOME"),
        ({}, {"HF_ENDPOINT": "http://127.0.0.1:{dead}"}, "does not answer"),
        ({}, {"ALL_PROXY": "socks5://me:secret@127.0.0.1:{dead}"}, "the proxy socks5://127.0.0.1"),
        ({}, {"ALL_PROXY": "socks4://me:secret@127.0.0.1:{dead}"}, "Check ALL_PROXY"),
    ],
)
def test_the_cause_of_a_failure_is_named_once(hub, run, home, state, settings, cause):
    vars(hub).update(state)
    done = run(*FETCH, **{name: value.format(dead=free_port()) for name, value in settings.items()})
    assert done.returncode == 2
    assert done.stderr.count(cause) == 1, done.stderr
    assert "secret" not in done.stderr
    assert not [asked for asked in hub.asked if "wnli" in asked.path]
    assert not list(home.rglob("*.parquet"))


def test_a_socks_proxy_is_used(hub, run):
    with servers.socks_proxy() as proxy:
        done = run(*FETCH, ALL_PROXY=proxy.url)
    assert done.returncode == 0, done.stderr
    assert len(set(proxy.ports)) == 2


def test_the_command_in_the_message_repairs_a_damaged_split(run, home, cli):
    assert run("data", "fetch", "--tasks", "wnli", "--split", "test").returncode == 0
    (file,) = home.rglob("*.parquet")
    content = file.read_bytes()
    file.write_bytes(content[:200] + bytes(50) + content[250:])
    export = ("data", "export", "--task", "wnli", "--split", "test")
    complaint = cli(*export).err
    assert "WNLI test is damaged" in complaint
    assert run(*complaint.split("`")[1].split()[1:]).returncode == 0
    assert cli(*export).code == 0


def test_a_models_card_is_fetched_only_when_it_is_read(run, tmp_path):
    (model := tmp_path / "model").mkdir()
    for name, text in {"config.json": "{}", "model.safetensors": "x", "README.md": "Hi"}.items():
        (model / name).write_text(text)
    locate = "from glue_core.models.checkpoint import locate; found = locate('lab/tiny')"
    with servers.hub(model, "lab/tiny") as hub:
        assert run(program=locate, HF_ENDPOINT=hub.url).returncode == 0
        assert sorted(hub.sent) == ["/config.json", "/model.safetensors"]
        read = f"{locate}; print(repr(found.card()))"
        assert run(program=read, HF_HUB_OFFLINE="1").stdout == "''\n"
        assert run(program=read, HF_ENDPOINT=hub.url).stdout == "'Hi'\n"

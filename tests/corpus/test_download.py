import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from glue_core import corpus
from glue_core.errors import CorpusMissingError
from tests.servers import free_port

RTE = "/rte/validation-00000-of-00001.parquet"


@pytest.fixture
def online(monkeypatch):
    import datasets
    import huggingface_hub

    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("GLUEBOARD_MIRROR", f"http://127.0.0.1:{free_port()}")


@pytest.fixture
def mirror(shared, online, monkeypatch):
    """A mirror whose `files` can be swapped, and whose answers can be `cut` half-way."""
    root = shared / "glue" / "hf_parquet"

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.asked.append(self.path)  # before the reply, after which the test goes on
            path = server.files.get(self.path, root / self.path.lstrip("/"))
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            content = self.do_HEAD()
            self.wfile.write(content[: len(content) // 2] if server.cut else content)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    labelled = shared / "glue" / "glue_data" / "diagnostic" / "diagnostic-full.tsv"
    server.files, server.cut, server.asked = {"/diagnostic-full.tsv": labelled}, False, []
    monkeypatch.setenv("GLUEBOARD_MIRROR", f"http://127.0.0.1:{server.server_port}")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def stored(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_fetch_gets_what_can_be_scored_and_only_once(mirror, cli, shared):
    mirror.files |= {f"/{file.name}": file for file in (shared / "annotations").iterdir()}
    done = cli("data", "fetch", "--json")
    tasks = json.loads(done.out)["tasks"]
    assert done.code == 0
    assert "Downloading MNLI-m dev" in done.err
    assert {t["dev"]["labels"] for t in tasks.values() if "dev" in t} == {"present"}
    assert tasks["ax"]["test"]["labels"] == tasks["mrpc"]["test"]["labels"] == "present"
    assert "STS-B test" in done.err  # the hub has no labels for it, and nor has this mirror
    assert not [path for path in mirror.asked if "train" in path]
    mirror.asked.clear()
    assert cli("data", "fetch", "--split", "dev").code == 0
    assert not mirror.asked


def test_a_mirror_may_hold_the_sts_test_labels(mirror, shared, glue):
    mirror.files["/sts-test.tsv"] = shared / "glue/glue_data/STS-B/original/sts-test.tsv"
    assert corpus.fetch([(glue.tasks["stsb"], "test")]) == {}
    assert len(corpus.gold(glue.tasks["stsb"], "test").labels) == 1379


def test_score_downloads_on_first_need(mirror, cli, samples):
    done = cli("score", samples / "t5-base-dev" / "RTE.tsv", "--json")
    assert json.loads(done.out)["tasks"]["rte"]["score"] == pytest.approx(67.51, abs=0.01)
    assert set(mirror.asked) == {RTE}


@pytest.mark.parametrize("task", ["rte", "ax"])
def test_a_cut_connection_leaves_nothing(mirror, cli, home, task):
    mirror.cut = True
    done = cli("data", "fetch", "--tasks", task)
    assert (done.code, stored(home)) == (2, [])
    assert "is incomplete, or is not the expected file" in done.err
    mirror.cut = False
    assert cli("data", "fetch", "--tasks", task).code == 0


def test_a_wrong_file_is_refused(mirror, cli, home, shared):
    mirror.files[RTE] = shared / "glue/hf_parquet/wnli/validation-00000-of-00001.parquet"
    done = cli("data", "fetch", "--tasks", "rte")
    assert (done.code, stored(home)) == (2, [])
    assert "has 71 rows; RTE dev has 277" in done.err


def test_no_server_gives_one_message(online, cli, home):
    done = cli("data", "fetch")
    assert (done.code, stored(home)) == (2, [])
    assert done.err.count("does not answer") == 1
    assert "data import" in done.err


def test_an_error_has_its_command_as_a_fix_and_a_reason_suits_a_browser_too(glue):
    rte = glue.tasks["rte"]
    with pytest.raises(CorpusMissingError) as caught:
        corpus.ensure(rte, "dev")
    assert "glueboard" not in caught.value.notice.message
    assert [one.options for one in caught.value.notice.fixes] == [{"command": "data import PATH"}]
    reason = corpus.fetch([(rte, "dev")])[rte, "dev"]
    assert reason.endswith("use the Data page or run `glueboard data import PATH`.")


def test_offline_mode_stops_downloads(glue):
    with pytest.raises(CorpusMissingError, match="HF_HUB_OFFLINE"):
        corpus.ensure(glue.tasks["rte"], "dev")


def test_categories_and_med_come_from_the_mirrors_root(mirror, shared, glue, cli):
    wanted = ("data", "fetch", "--tasks", "cola,mnli", "--json")
    outcome = cli(*wanted)
    assert outcome.code == 0 and "Could not get the categories of CoLA" in outcome.err
    assert cli("data", "fetch", "--tasks", "med").code == 2
    mirror.files |= {f"/{file.name}": file for file in (shared / "annotations").iterdir()}
    mirror.asked.clear()
    assert json.loads(cli(*wanted).out)["categories"]["mnli_mismatched"] == "present"
    assert len(mirror.asked) == 2
    assert cli("data", "export", "--task", "med").out.count("\n") == 5383


def test_scoring_brings_the_categories_along(mirror, shared, glue):
    mirror.files |= {f"/{file.name}": file for file in (shared / "annotations").iterdir()}
    assert corpus.ensure_labels([glue.tasks["cola"]], "dev") == {}
    assert len(corpus.gold(glue.tasks["cola"], "dev").categories) == 78

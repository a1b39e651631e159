"""Downloads from a mirror, and from the addresses that are not the hub's."""

import json
import shutil
from pathlib import Path

import pytest

from glue_core import datasets
from glue_core.errors import CorpusMissingError
from tests.datasets.hub import hub
from tests.servers import free_port

RTE = "/rte/validation-00000-of-00001.parquet"


@pytest.fixture
def online(monkeypatch):
    import huggingface_hub.constants

    monkeypatch.delenv("HF_HUB_OFFLINE")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("GLUEBOARD_MIRROR", f"http://127.0.0.1:{free_port()}")


@pytest.fixture
def mirror(shared, online, monkeypatch):
    with hub(shared / "glue" / "hf_parquet") as server:
        labelled = shared / "glue" / "glue_data" / "diagnostic" / "diagnostic-full.tsv"
        server.files["/diagnostic-full.tsv"] = labelled
        monkeypatch.setenv("GLUEBOARD_MIRROR", f"{server.url}/datasets/nyu-mll/glue/resolve/main")
        yield server


def annotations(shared):
    return {f"/{file.name}": file for file in (shared / "annotations").rglob("*.*")}


def stored(home):
    return [path for path in home.rglob("*") if path.is_file()]


def test_fetch_gets_what_can_be_scored_and_only_once(mirror, cli, shared):
    mirror.files |= annotations(shared)
    done = cli("data", "fetch", "--json")
    tasks = json.loads(done.out)["tasks"]
    assert done.code == 0
    assert "Downloading MNLI-m dev" in done.err
    assert {t["dev"]["labels"] for t in tasks.values() if "dev" in t} == {"present"}
    assert tasks["ax"]["test"]["labels"] == tasks["mrpc"]["test"]["labels"] == "present"
    assert "STS-B test" in done.err  # the hub has no labels for it, and nor has this mirror
    assert not [path for path in mirror.sent if "train" in path]
    mirror.sent.clear()
    assert cli("data", "fetch", "--split", "dev").code == 0
    assert not mirror.sent


def test_a_mirror_may_hold_the_sts_test_labels(mirror, shared, glue):
    mirror.files["/sts-test.tsv"] = shared / "glue/glue_data/STS-B/original/sts-test.tsv"
    assert datasets.fetch([(glue.tasks["stsb"], "test")]) == {}
    assert len(datasets.gold(glue.tasks["stsb"], "test").labels) == 1379


def test_score_downloads_on_first_need(mirror, cli, samples):
    done = cli("score", samples / "t5-base-dev" / "RTE.tsv", "--json")
    assert json.loads(done.out)["tasks"]["rte"]["score"] == pytest.approx(67.51, abs=0.01)
    assert set(mirror.sent) == {RTE}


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
        datasets.ensure(rte, "dev")
    assert "glueboard" not in caught.value.notice.message
    assert [one.options for one in caught.value.notice.fixes] == [{"command": "data import PATH"}]
    reason = datasets.fetch([(rte, "dev")])[rte, "dev"]
    assert reason.endswith("use the page “Data and credits” or run `glueboard data import PATH`.")


def test_offline_mode_stops_downloads(glue):
    with pytest.raises(CorpusMissingError, match="HF_HUB_OFFLINE"):
        datasets.ensure(glue.tasks["rte"], "dev")


def test_categories_and_med_come_from_the_mirrors_root(mirror, shared, glue, cli):
    wanted = ("data", "fetch", "--tasks", "cola,mnli", "--json")
    outcome = cli(*wanted)
    assert outcome.code == 0 and "Could not download the categories of CoLA" in outcome.err
    assert cli("data", "fetch", "--tasks", "med").code == 2
    mirror.files |= annotations(shared)
    mirror.sent.clear()
    assert json.loads(cli(*wanted).out)["categories"]["mnli_mismatched"] == "present"
    assert len(mirror.sent) == 5
    assert cli("data", "export", "--task", "med").out.count("\n") == 5383


def test_scoring_brings_the_categories_along(mirror, shared, glue):
    mirror.files |= annotations(shared)
    assert datasets.ensure_labels([glue.tasks["cola"]], "dev") == {}
    assert len(datasets.gold(glue.tasks["cola"], "dev").categories) == 78


def test_a_mirror_that_is_busy_is_asked_again(mirror, glue):
    mirror.limited = 1
    assert datasets.fetch([(glue.tasks["rte"], "dev")]) == {}
    assert mirror.sent == [RTE]


def test_a_file_that_is_not_parquet_is_refused(mirror, cli, tmp_path):
    mirror.files[RTE] = tmp_path / "portal.html"
    mirror.files[RTE].write_text("<html>Sign in to use this network</html>")
    assert "is not the expected file" in cli("data", "fetch", "--tasks", "rte").err


def test_a_superglue_zip_is_fetched_once(mirror, shared, superglue, tmp_path, monkeypatch):
    monkeypatch.delenv("GLUEBOARD_MIRROR")
    zipped = shutil.make_archive(tmp_path / "CB", "zip", shared / "glue" / "superglue_data", "CB")
    mirror.files["/CB.zip"] = Path(zipped)
    cb, local = superglue.tasks["cb"], {"urls": (f"{mirror.cdn}/CB.zip",)}
    splits = {name: split.model_copy(update=local) for name, split in cb.splits.items()}
    cb = cb.model_copy(update={"splits": splits})
    assert [len(datasets.ensure(cb, split)) for split in ("dev", "train", "test")] == [56, 250, 250]
    assert mirror.sent == ["/CB.zip"]
    assert datasets.fetch([(cb, split) for split in splits], force=True) == {}
    assert mirror.sent == ["/CB.zip"] * 2

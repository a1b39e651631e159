"""Human agreement on MNLI-m: its three files, its categories, and the errors that side with it."""

import json
import shutil

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.datasets import cache
from glue_core.predictions import INVALID, Predictions
from glue_core.results.diagnostics import people
from tests import generated
from tests.datasets.test_download import annotations, mirror, online  # noqa: F401
from tests.refusals import raises_code

ACCURACIES = {"roberta-large-mnli": [82.52, 69.16, 54.49], "t5-base": [70.36, 58.66, 57.29]}


@pytest.fixture
def files(shared):
    return {path.name: path.read_bytes() for path in (shared / "annotations/chaosnli").iterdir()}


def check(model, name):
    found = glue_core.diagnose(model, task="mnli_matched", tags="agreement")
    categories = found["categories"].values()
    assert [each["n"] for each in categories] == [469, 629, 501]
    assert [each["score"] for each in categories] == pytest.approx(ACCURACIES[name], abs=0.005)
    return found


@pytest.mark.parametrize("name", ACCURACIES)
def test_built_in_runs_have_the_categories_without_any_data(name):
    found = check(name, name)
    assert found["people"] is None
    assert [warning["code"] for warning in found["warnings"]] == ["votes_absent"]


def test_the_published_figures_from_predictions(real, glue, cli):
    task = glue.tasks["mnli_matched"]
    for name in ("t5-base", "roberta-large-mnli"):
        found = check({task.key: store.find_run(glue, name).predictions[task.key].values}, name)
    assert found["people"] == {"examples": 1599, "errors": 504, "with_most_people": 208}
    said = cli("diagnose", name, "--task", task.key, "--tags", "agreement").out
    assert all(part in said for part in ("208 of its 504", "non-commercial", "no sample of MNLI"))
    assert glue_core.diagnose(name, task=task.key)["tags"] == "reasoning"


def test_an_unreadable_answer_sides_with_nobody(real, glue):
    task, rows = glue.tasks["mnli_matched"], np.arange(300)
    answers = {task.key: Predictions(np.full(300, INVALID, np.int16), rows=rows)}
    generated.save(store.describe(name="mute", benchmark="glue", split="dev"), answers)
    voted = len(people.tallies(task, "dev", rows))
    assert voted and people.siding(generated.entry(glue, "mute"), task) == (voted, voted, 0)


def test_diagnose_downloads_only_the_set_that_it_needs(real, mirror, shared, glue):  # noqa: F811
    task = glue.tasks["mnli_matched"]
    for key in task.tag_sets:
        for path in cache.tags_paths(task, key):
            path.unlink(missing_ok=True)
    mirror.files |= annotations(shared)
    assert check("t5-base", "t5-base")["people"]["examples"] == 1599
    assert sorted(mirror.sent) == ["/NLI_explanations.json", "/dev.json", "/test.json"]


def test_all_three_files_must_be_whole(files, glue, home):
    dev = files["dev.json"]
    changed = dev.replace(b"[0.5,0.45,0.05]", b"[0.45,0.5,0.05]", 1)
    for other in (changed, dev[: dev.rindex(b"\n", 0, -1)], dev[:-30], b"[1]", files["test.json"]):
        with raises_code("not_published"):
            datasets.import_corpus(glue, files | {"dev.json": other})
    with raises_code("votes_incomplete"):
        datasets.import_corpus(glue, {"dev.json": dev})
    assert not list(home.rglob("*.parquet"))
    lines = (json.dumps(json.loads(line), sort_keys=True) for line in dev.splitlines())
    resaved = "\r\n".join(lines).encode("utf-8-sig")
    assert datasets.import_corpus(glue, files | {"dev.json": resaved})


def test_another_data_sets_dev_json_is_passed_over(shared, glue, tmp_path):
    shutil.copytree(shared / "glue/glue_data/RTE", tmp_path / "data/RTE")
    (tmp_path / "data/dev.json").write_text('{"question": "Why?"}')
    assert {item.task.key for item in datasets.import_corpus(glue, tmp_path / "data")} == {"rte"}
    shutil.copytree(shared / "annotations/chaosnli", tmp_path / "data/votes")
    assert datasets.import_corpus(glue, tmp_path / "data")[-1].tag_set == "agreement"

"""The "How to add" of docs/architecture.md is true: each of these edits is all that it takes."""

import numpy as np
import pytest
from sklearn.metrics import recall_score

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import TagSet, load_benchmark, registry
from glue_core.custom.adding import add_benchmark
from glue_core.metrics import METRICS, Metric
from tests.ingest import made_up as up


def test_a_metric(monkeypatch, tmp_path):
    def recall(counts):
        return counts.right[..., 1] / counts.gold[..., 1]

    monkeypatch.setitem(
        METRICS, "recall", Metric("recall", "recall", {"classification": recall}, ("tpr",))
    )
    gold, said = up.gold("rte"), up.model("rte")
    toml = (
        'name = "B"\n[tasks.t]\ninputs = "text"\nlabels = [0, 1]\nmetrics = "recall"\ndev = "d.csv"'
    )
    data = "text,label\n" + "".join(f"Row {n},{label}\n" for n, label in enumerate(gold))
    add_benchmark(up.write(tmp_path, {"b.toml": toml, "d.csv": data}) / "b.toml")
    glue_core.add({"t": said}, "run", benchmark="b")
    glue_core.add({"t": {"eval_tpr": 0.5}}, "reported", benchmark="b")
    rows = glue_core.board(benchmark="b")
    assert [row["score"] for row in rows] == pytest.approx([100 * recall_score(gold, said), 50])
    assert glue_core.compare({"t": gold}, "run", benchmark="b")["tasks"]["t"]["p"] < 0.01


def test_a_tag_set_from_another_file(monkeypatch, glue, real):
    """Runs that were stored before it, built-in ones too, get its categories."""
    glue_core.add({"rte": store.find_run(glue, "tfidf").predictions["rte"].values}, "mine")
    tag_sets = {"length": TagSet(columns=("Kind",), files={"dev": "rte-kinds.csv"})}
    task = glue.tasks["rte"].model_copy(update={"tag_sets": tag_sets})
    declared = type(glue)(**{**glue.model_dump(), "tasks": glue.tasks | {"rte": task}})
    monkeypatch.setattr(registry, "_shipped", lambda _key: declared)
    kinds = np.array(["a; b", "b", ""])[np.arange(277) % 3]
    backwards = "index,Kind\n" + "".join(f"{n},{kinds[n]}\n" for n in reversed(range(277)))
    with pytest.raises(glue_core.InputError, match="has 276 rows"):
        datasets.import_corpus(
            declared, {"rte-kinds.csv": backwards.rpartition("\n0,")[0].encode()}
        )
    assert glue_core.diagnose("mine", task="rte")["categories"] == {}
    datasets.import_corpus(load_benchmark(), {"rte-kinds.csv": backwards.encode()})
    frame = glue_core.examples("mine", task="rte")
    wrong = frame[(frame["mine"] != frame["gold"]) & (kinds == "a; b")]
    for name in ("mine", "tfidf"):
        found = glue_core.diagnose(name, task="rte", failures="a")
        assert [failure["index"] for failure in found["failures"]] == wrong.index.tolist()
        assert found["categories"]["a"]["score"] == pytest.approx(100 - 100 * len(wrong) / 93)
    assert set(wrong["tags"]) == {"a; b"}
    assert glue_core.diagnose("tfidf")["task"] == "ax"
    assert glue_core.compare("majority", "mine")["categories"]["rte"]["b"]["n"] == 185

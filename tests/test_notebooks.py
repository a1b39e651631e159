"""Frames, charts and displays, as a notebook uses them."""

import ast
import copy
import json

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import paths, store
from glue_core.custom.adding import add_benchmark
from glue_core.render.charts import saving
from tests import generated
from tests.ingest import made_up as up
from tests.speed.scale import own_task

TASKS = ["rte", "mrpc", "stsb"]
AS_TYPED = "<b>$x$ & y$"


@pytest.fixture
def seeds():
    """A group of three seeds, and a run beside it."""
    up.install(*TASKS)
    for seed in range(3):
        answers = {key: up.model(key, seed=seed) for key in TASKS}
        metadata = {"latency": 10 + seed, "task": "mine"}
        glue_core.add(answers, f"s{seed}", group="lora", seed=seed, metadata=metadata)
    glue_core.add({key: up.model(key, seed=9) for key in TASKS}, AS_TYPED, metadata={"latency": 2})


def accuracy(key, seed):
    return 100 * (up.model(key, seed=seed) == up.gold(key)).mean()


def test_the_example_notebook_runs_and_has_no_outputs():
    notebook = json.loads((paths.resources() / "docs" / "example.ipynb").read_text("utf-8"))
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    assert [cell["outputs"] for cell in cells] == [[]] * 8
    names = {}
    for cell in cells:
        *steps, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(steps, []), "cell", "exec"), names)
        shown = eval(compile(ast.Expression(last.value), "cell", "eval"), names)
        if hasattr(shown, "mark") or hasattr(shown, "layer"):
            assert all(shown.to_dict()["datasets"].values())
        else:
            assert "<td" in shown._repr_html_()


def test_scores_has_a_row_for_each_run_task_and_metric(seeds):
    glue_core.edit("s1", task="rte", metadata={"latency": 99})
    frame = glue_core.scores()
    assert list(frame)[:8] == ["run", "group", "seed", "task", "metric", "value", "low", "high"]
    assert not frame.duplicated(["run", "task", "metric"]).any()
    own = frame.query("group == 'lora' and task == 'rte'")
    assert own["value"].tolist() == pytest.approx([accuracy("rte", seed) for seed in range(3)])
    assert ((own["low"] < own["value"]) & (own["value"] < own["high"])).all()
    assert (own["seed"].tolist(), own["latency"].tolist()) == ([0, 1, 2], [10, 99, 12])
    assert set(own["metadata.task"]) == {"mine"}
    assert frame.query("group == 'cbow'")["seed"].unique().tolist() == [0, 1, 2]
    assert list(glue_core.scores("test")) == list(frame)[:11]


def test_examples_are_in_the_datas_order_with_each_runs_answer(seeds):
    glue_core.add(pd.Series(up.named("rte"))[::2], "gold", task="rte", split="dev")
    frame = glue_core.examples("lora", "gold", task="rte")
    assert list(frame) == ["sentence1", "sentence2", "gold", "tags", "s0", "s1", "s2", "gold (run)"]
    assert frame["sentence1"].tolist() == up.sentences("rte", "sentence1")
    assert 100 * (frame["s1"] == frame["gold"]).mean() == pytest.approx(accuracy("rte", 1))
    assert frame["gold (run)"].isna().tolist() == [bool(row % 2) for row in range(277)]
    numbers = glue_core.examples("s2", task="STS-B")
    assert (numbers["s2"] == up.model("stsb", seed=2)).all()
    assert (numbers["gold"] == up.gold("stsb")).all()


def test_examples_give_no_hidden_label(glue):
    generated.hide_labels(glue, np.arange(3000) % 2)
    generated.add_run(glue, "mine", ["rte"], split="test")
    frame = glue_core.examples("mine", task="rte")
    assert (len(frame), frame["gold"].count(), frame["mine"].count()) == (3000, 0, 3000)


@pytest.mark.parametrize(
    ("runs", "task", "words"),
    [
        (["tfidf"], "mnli", "two sections"),
        (["RoBERTa-base"], "probe", "is published"),
        (["s0"], "probe", "no predictions for Probe suite"),
        (["tfidf"], "cola", "not on this machine"),
    ],
)
def test_examples_say_what_they_cannot_give(seeds, runs, task, words):
    with pytest.raises(glue_core.InputError, match=words):
        glue_core.examples(*runs, task=task)


def test_every_result_has_a_flat_frame_a_chart_and_a_safe_display(seeds):
    results = [
        glue_core.score({"rte": up.model("rte"), "stsb": np.ones(1500)}),
        glue_core.board(tasks=TASKS, columns=["latency", "task"]),
        glue_core.compare("lora", AS_TYPED),
        glue_core.diagnose("cbow", task="probe"),
        glue_core.diagnose("cbow", task="probe", failures="Logic"),
    ]
    for result in results:
        cells = result.to_frame().to_numpy().ravel()
        assert len(cells)
        assert not any(isinstance(cell, dict | list | tuple) for cell in cells)
        assert b"<svg" in saving.render(result.chart(), "svg")
        assert "<b>$x$" not in result._repr_html_()
    assert "&lt;b&gt;$x$ &amp; y$" in results[1]._repr_html_()
    assert type(copy.deepcopy(results[1])) is list
    assert f"{accuracy('rte', 0):.1f}" in repr(results[0])
    assert "Warning: STS-B: The correlation is undefined" in repr(results[0])


@pytest.mark.parametrize(("form", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_chart_is_saved(form, start):
    assert saving.render(glue_core.board("test").chart(), form).startswith(start)


def test_a_boards_frame_holds_its_json(seeds):
    rows = glue_core.board(tasks=TASKS, only=["lora", AS_TYPED])
    frame = rows.to_frame().set_index("name")
    for row in rows:
        assert frame.loc[
            row["name"], ["score", "low", "high", *row["tasks"], "latency"]
        ].tolist() == [
            row["score"],
            *row["interval"],
            *row["tasks"].values(),
            row["metadata"]["latency"],
        ]
    assert frame.loc["lora", "latency"] == 11
    (points,) = rows.chart(x="latency").to_dict()["datasets"].values()
    assert [point["size"] for point in points] == [2, 11]


def test_medians_and_weights(seeds):
    each = np.array([[accuracy(key, seed) for key in ("rte", "mrpc")] for seed in range(3)])
    asked = {"tasks": "rte,mrpc", "preset": "paper", "weights": {"RTE": 3}, "only": "lora"}
    (row,) = glue_core.board(groups="median", **asked)
    assert row["score"] == pytest.approx(np.median(each @ [0.75, 0.25]))
    assert row["tasks"]["rte"] == pytest.approx(np.median(each[:, 0]))
    assert glue_core.board(**asked)[0]["score"] == pytest.approx(np.mean(each @ [0.75, 0.25]))


def test_compare_and_diagnose_take_arrays(seeds, glue):
    stored = glue_core.compare("s0", "s1", tasks=["rte"], resamples=300, seed=4)["tasks"]
    a, b = up.model("rte", seed=0), up.model("rte", seed=1)
    for pair, task in (((a, b), "rte"), (({"rte": a}, {"rte": b}), None), (("s0", list(b)), "rte")):
        assert glue_core.compare(*pair, task=task, resamples=300, seed=4)["tasks"] == stored
    assert (
        "(model A) Class numbers" in glue_core.compare(a, b, task="rte")["warnings"][0]["message"]
    )
    answers = store.find_run(glue, "tfidf").predictions["probe"].values
    expected = glue_core.diagnose("tfidf", task="probe", failures="Logic")
    for given, task in ((answers, "probe"), ({"probe": answers}, None)):
        found = glue_core.diagnose(given, task=task, failures="Logic")
        assert found["failures"] == expected["failures"]
        pd.testing.assert_series_equal(pd.Series(found["overall"]), pd.Series(expected["overall"]))


def test_add_takes_a_tree_and_score_a_list_of_files(tmp_path):
    up.install("rte", "mrpc")
    files = {f"m/seed{s}/{k}.tsv": up.tsv(up.spelled(k, seed=s)) for s in (1, 2) for k in TASKS[:2]}
    root = up.write(tmp_path / "out", files)
    tree = glue_core.add(root, pattern="{group}/seed{seed}", metadata={"gpu": "none"})
    assert [(run["name"], run["training_seed"]) for run in tree["runs"]] == [
        ("m-seed1", 1),
        ("m-seed2", 2),
    ]
    assert set(tree.to_frame()["gpu"]) == {"none"}
    assert b"m-seed2" in saving.render(tree.chart(), "svg")
    card = glue_core.score([str(root / name) for name in list(files)[:2]])
    assert card.tasks["rte"].score == pytest.approx(accuracy("rte", 1))


def test_numpy_and_pandas_values_are_taken_as_arguments(seeds, tmp_path):
    asked = {"tasks": pd.Index(TASKS), "only": np.array(["lora"]), "weights": pd.Series({"rte": 2})}
    assert glue_core.board(**asked) == glue_core.board(tasks=TASKS, only="lora", weights="rte=2")
    found = glue_core.compare("s0", "s1", resamples=np.int64(100), seed=np.int64(2))
    assert json.loads(json.dumps(found))["seed"] == 2
    order = np.array(["entailment", "not_entailment"])
    metadata = pd.Series({"latency": np.float32(0.5)})
    glue_core.add({"rte": up.model("rte")}, "big", labels=order, seed=2**63 + 5, metadata=metadata)
    (row,) = glue_core.scores().query("run == 'big'").itertuples()
    assert (row.seed, row.latency) == (2**63 + 5, 0.5)
    with pytest.raises(glue_core.InputError, match="whole number"):
        glue_core.score({"rte": up.model("rte")}, resamples=1e3)
    path = up.write(tmp_path, {"probe.txt": "neutral\n" * 754}) / "probe.txt"
    assert glue_core.diagnose([str(path)])["overall"]["score"] == 0


def test_a_chart_has_every_row_of_its_result(tmp_path):
    folder = own_task(tmp_path / "many", 200, 2, 130)
    add_benchmark(folder / "b.toml")
    result = glue_core.diagnose(folder / "t-a.txt", benchmark="b", resamples=100)
    sizes = {len(records) for records in result.chart().to_dict()["datasets"].values()}
    assert sizes == {len(result.to_frame())} and min(sizes) > 130

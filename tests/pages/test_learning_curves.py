"""Learning curves over seeds: their mean, their sentence, and the tab that shows them."""

import pytest
from streamlit.testing.v1 import AppTest

from glue_core import store
from glue_core.analysis.sweeps.curves import curves
from glue_core.render.charts.curves import learning_curves
from glue_core.render.charts.saving import render
from glue_core.results.model.sweeps import tasks_with_logs
from tests import generated


def group(*seeds, unit="epoch"):
    """Each seed is its accuracies by task."""
    runs = []
    for seed, own in enumerate(seeds):
        history = {
            task: [{unit: n, "accuracy": value} for n, value in enumerate(values, 1)]
            for task, values in own.items()
        }
        reported = {"rte": {"accuracy": 60}}
        info = store.describe(name=f"s{seed}", group="g", reported=reported, history=history)
        runs.append(generated.save(info, {}))
    return store.entry_of("g", runs)


def test_the_mean_is_over_the_same_seeds_throughout(glue):
    entry = group({"rte": [60, 70, 66, 99]}, {"rte": [62, 74, 70]}, {"sst2": [90]})
    found = curves(entry, glue.tasks["rte"])
    assert [task.name for task in tasks_with_logs(entry)] == ["SST-2", "RTE"]
    assert found.mean.to_numpy().tolist() == [[1, 61], [2, 72], [3, 68]]
    assert found.sentence() == (
        "On RTE dev, the mean of 2 seeds is highest at epoch 2, with 72.0. It ends at 68.0, at "
        "epoch 3."
    )
    assert b"Best: epoch 2" in render(learning_curves(entry, glue.tasks["rte"]), "svg")


@pytest.mark.parametrize(
    ("values", "words"),
    [([60, 70], "more training may help"), ([60, 60], "stays at 60.0"), ([60], "only at step 1")],
)
def test_the_sentence_on_one_run(glue, values, words):
    assert words in curves(group({"rte": values}, unit="step"), glue.tasks["rte"]).sentence()


def test_the_tab_names_the_seeds_without_a_log():
    def script():
        from glue_core import store
        from glue_core.benchmark import load_benchmark
        from pages.model import training
        from pages.model.view import ModelView

        entry = next(e for e in store.entries(load_benchmark("glue"), "dev") if e.name == "g")
        training.draw(ModelView(), entry)

    group({"rte": [60, 70, 65]}, {})
    at = AppTest.from_function(script, default_timeout=60).run()
    assert not at.exception
    assert "**epoch 2**" in at.markdown[0].value
    assert "no training log of RTE for s1" in at.caption[0].value

import numpy as np
import pytest

from glue_core import paths, store
from glue_core.scoring import score_run


def built_in(glue):
    listed = store.catalogue(glue)
    assert not listed.unreadable
    return list(listed.runs.values())


def test_each_built_in_run_rescores_to_its_scorecard(real, glue, many_runs):
    for run in built_in(glue):
        assert run.derived is None, f"{run.name} is shipped with an outdated scorecard"
        fresh, _ = score_run(glue, "dev", run.predictions)
        assert fresh.labels == run.card.labels
        assert fresh.warnings == run.card.warnings, run.name
        assert fresh.score == pytest.approx(run.card.score)
        for key, stored in run.card.tasks.items():
            again = fresh.tasks[key]
            assert again.metrics == pytest.approx(stored.metrics), (run.name, key)
            assert again.confusion == stored.confusion
            assert again.interval == pytest.approx(stored.interval, abs=1e-3)
            assert again.categories.keys() == stored.categories.keys()
            for name, category in stored.categories.items():
                assert again.categories[name].score == pytest.approx(category.score)
                assert again.categories[name].interval == pytest.approx(category.interval, abs=1e-3)
        small = {
            key: answers for key, answers in run.predictions.items() if len(answers.values) < 2000
        }
        for name, values in score_run(glue, "dev", small, shared=True)[1].items():
            if values.ndim == 1:
                np.testing.assert_allclose(run.draws[name], values, atol=1e-3)


def test_built_in_runs_say_how_they_were_made(glue):
    for run in built_in(glue):
        assert run.info.command.startswith("glueboard ")
        assert run.info.training or run.info.notes, run.name
    assert "fine-tuned on SST-2" in store.find_run(glue, "distilbert-sst2").info.notes[0]


def test_built_in_runs_are_small():
    files = (paths.resources() / "data" / "runs").rglob("*.*")
    assert sum(path.stat().st_size for path in files) < 25_000_000

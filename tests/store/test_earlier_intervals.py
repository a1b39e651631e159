"""Scorecards of 1.0 and 1.1 get today's intervals where their labels are, and lose nothing."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.scoring import Scorecard, score_run
from glue_core.scoring.retagging import outdated

STORED = pytest.mark.parametrize(
    ("fixture", "folder", "name"),
    [
        ("format-1", "mots-dev-044fa660", "mots-dev"),
        ("format-2", "made-up-1-d2f7a4af", "made-up-1"),
    ],
)


def install(home, fixture, folder):
    """Copy a released home, and return the scorecard that it has."""
    shutil.copytree(Path(__file__).with_name(fixture), home)
    card = home / "runs" / "mini-fr" / folder / "scorecard.json"
    return Scorecard.model_validate_json(card.read_bytes(), extra="ignore")


def opened(name):
    return store.find_run(load_benchmark("mini-fr"), name)


def check_as_if_added_today(run):
    card, draws = score_run(
        load_benchmark("mini-fr"), "dev", run.predictions, run.info.reported, shared=True
    )
    assert (run.card.tasks, run.card.interval) == (card.tasks, card.interval)
    assert run.draws["avis/f1"] == pytest.approx(draws["avis/f1"], abs=1e-3)
    by_category = np.array(list(run.category_draws("pieges").values()))
    assert by_category == pytest.approx(draws["pieges/categories"], abs=0.06)


@STORED
def test_intervals_are_rebuilt_once_and_scores_stay(home, fixture, folder, name):
    old = install(home, fixture, folder)
    run = opened(name)
    check_as_if_added_today(run)
    assert run.card.tasks["avis"].interval != pytest.approx(old.tasks["avis"].interval, abs=0.01)
    assert (run.card.score, run.card.warnings) == (old.score, old.warnings)
    assert not outdated(
        Scorecard.model_validate_json((run.folder / "scorecard.json").read_bytes()),
        load_benchmark("mini-fr"),
    )


@STORED
@pytest.mark.parametrize("absent", ["*.parquet", "avis.*"])
def test_without_labels_a_task_keeps_all_until_they_return(
    home, tmp_path, fixture, folder, name, absent
):
    old = install(home, fixture, folder)
    moved = {path: tmp_path / path.name for path in (home / "corpus" / "mini-fr").glob(absent)}
    for path, away in moved.items():
        path.rename(away)
    run = opened(name)
    assert (run.card.score, run.card.interval) == (old.score, old.interval)
    assert run.card.tasks["avis"] == old.tasks["avis"]
    assert run.card.tasks["pieges"].categories.keys() == old.tasks["pieges"].categories.keys()
    assert "avis/f1" in run.draws and run.category_draws("pieges")
    for path, away in moved.items():
        away.rename(path)
    check_as_if_added_today(opened(name))

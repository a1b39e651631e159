"""`glueboard baseline` without torch: majority, TF-IDF, hypothesis-only, and keeping the run."""

import shlex
import subprocess
import sys

import numpy as np
import pytest

from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.datasets import cache
from glue_core.models import baselines, examples
from glue_core.models.job import Job
from tests import generated


def test_majority_gives_the_commonest_training_label_and_the_mean(made, toy):
    run = made("baseline", "majority")
    assert set(run.predictions["mood"].values) == {1}
    assert set(run.predictions["check"].values) == {2}
    mean = datasets.load(toy.tasks["likeness"], "train")["label"].mean()
    assert run.predictions["likeness"].values == pytest.approx(mean)


def test_tfidf_learns_tasks_of_one_two_and_three_inputs(made):
    run = made("baseline", "tfidf")
    assert set(run.card.tasks) == {*run.info.train_rows, "check", "tricky"}
    assert len(run.card.tasks) == 8
    assert all(task.score > 85 for task in run.card.tasks.values())
    assert run.predictions["nli"].probabilities.sum(axis=1) == pytest.approx(1, abs=1e-3)
    assert 0 <= run.predictions["likeness"].values.min() <= 5


def test_hypothesis_only_cannot_see_the_first_input(made):
    run = made("baseline", "hypothesis-only", "--tasks", "nli,likeness")
    assert run.card.tasks["nli"].score > 90
    assert run.card.tasks["likeness"].score < 45


def test_dev_labels_play_no_part(toy):
    task = toy.tasks["mood"]
    before = baselines.run(Job(toy, named=(task,)), "tfidf", {}).predictions["mood"]
    cache.save(task, "dev", datasets.load(task, "dev").drop(columns="label"))
    after = baselines.run(Job(toy, named=(task,)), "tfidf", {}).predictions["mood"]
    assert np.array_equal(before.probabilities, after.probabilities)


def test_held_out_rows_are_a_tenth_of_the_sample_and_not_fitted_on(toy):
    numbered = examples.Examples([(str(n),) for n in range(100)], np.arange(100))
    fit, held = examples.hold_out(toy.tasks["mood"], numbered)
    assert len(held) == 10
    assert sorted([*fit.labels, *held.labels]) == list(range(100))


def test_tasks_that_cannot_be_done_are_skipped_with_a_reason(on_toy, home):
    (home / "corpus" / "toy" / "mood.train.parquet").unlink()
    outcome = on_toy("baseline", "majority")
    assert outcome.code == 0
    assert "Skipped Cloze. Its answers are free text" in outcome.err
    assert "Skipped Mood. Mood train is not on this machine" in outcome.err


def test_the_recorded_command_makes_the_same_run(made, cli, toy):
    run = made("baseline", "tfidf", "--train-rows", 50, "--tasks", "mood", "--name", "my run")
    assert run.info.train_rows == {"mood": 50}
    assert "50 of 240" in run.info.training
    generated.remove(toy, "my run")
    assert cli(*shlex.split(run.info.command)[1:]).code == 0
    assert store.find_run(toy, "my run").card.predictions == run.card.predictions


def test_into_adds_tasks_and_joins_the_record(made, on_toy):
    made("baseline", "tfidf", "--tasks", "mood")
    run = made("baseline", "tfidf", "--tasks", "nli", "--into", "tfidf")
    assert set(run.predictions) == set(run.info.train_rows) == {"mood", "nli"}
    assert run.info.command.count("glueboard baseline") == 2
    again = on_toy("baseline", "tfidf", "--tasks", "nli", "--into", "tfidf")
    assert again.code == 2
    assert "--replace" in again.err
    assert "Fitting" not in again.err


def test_a_second_run_takes_a_free_name_unless_it_replaces(made):
    names = [made("baseline", "majority", *more).name for more in ([], [], ["--replace"])]
    assert names == ["majority", "majority-2", "majority"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tfdif"], "Did you mean 'tfidf'"),
        (["bilstm"], "bilstm-singletask or bilstm-multitask"),
        (["tfidf", "--hidden", "8"], "leave out --hidden"),
        (["sentence-encoder", "--word-vectors", "x"], "leave out --word-vectors"),
        (["cbow", "--word-vectors", "x", "--encoder", "y"], "Give only one"),
        (["cbow", "--learning-rate", "0"], "above 0"),
        (["tfidf", "--tasks", "cloze"], "cannot be run on Cloze"),
        (["tfidf", "--tasks", "mood", "--split", "test"], "no test split"),
        (["tfidf", "--train-rows", "5"], "pass --train-rows"),
        (["tfidf", "--into", "nothing"], "no run 'nothing'"),
        (["tfidf", "--into", "a", "--name", "b"], "leave out --into"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_kept(on_toy, toy, arguments, message):
    outcome = on_toy("baseline", *arguments)
    assert outcome.code == 2
    assert message in outcome.err
    assert not store.catalogue(toy).runs


@pytest.mark.parametrize("arguments", [("baseline", "cbow"), ("predict", "some/model")])
def test_without_the_extra_the_command_says_how_to_install_it(on_toy, monkeypatch, arguments):
    monkeypatch.setattr("glue_core.models.runtime.find_spec", lambda package: None)
    outcome = on_toy(*arguments)
    assert outcome.code == 2
    assert "pip install 'glueboard[models]'" in outcome.err


def test_tfidf_does_not_import_torch(toy, pytestconfig):
    script = (
        "import atexit, sys; from glue_core.cli import main; "
        "atexit.register(lambda: print('torch' in sys.modules)); main()"
    )
    arguments = ["baseline", "tfidf", "--benchmark", "toy", "--tasks", "mood"]
    command = [sys.executable, "-c", script, *arguments]
    done = subprocess.run(command, capture_output=True, check=True, cwd=pytestconfig.rootpath)
    assert done.stdout.split()[-1] == b"False"


def test_the_built_in_tfidf_run_is_what_the_command_makes(real):
    glue = load_benchmark("glue")
    fresh = baselines.run(Job(glue, named=(glue.tasks["rte"],)), "tfidf", {}).predictions["rte"]
    shipped = store.find_run(glue, "tfidf").predictions["rte"]
    # Where the solver stops depends a little on the processor.
    assert abs(fresh.probabilities - shipped.probabilities).mean() < 0.02


def test_mnli_is_both_of_its_sections(real, cli, glue):
    assert cli("baseline", "majority", "--tasks=mnli", "--name=mine", "--set=gpu=none").code == 0
    run = store.find_run(glue, "mine")
    assert (list(run.predictions), run.info.metadata) == (
        ["mnli_matched", "mnli_mismatched"],
        {"gpu": "none"},
    )

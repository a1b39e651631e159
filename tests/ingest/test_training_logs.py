"""trainer_state.json: which evaluation counts, and what is kept of the others."""

import json
import math

import numpy as np
import pytest

import glue_core
from glue_core import InputError, store
from glue_core.ingest import ReadOptions, Upload, read_runs
from tests.ingest import made_up as up
from tests.ingest.trainer_files import accuracies, evaluation, results, state

LOG = "rte/trainer_state.json"
RESULTS = "rte/eval_results.json"
PEAKED = accuracies(0.6, 0.75, 0.7)


def said(submission):
    assert not submission.problems
    return " ".join(n.message for n in submission.notices if "self-reported: they" not in n.message)


@pytest.mark.parametrize(("epoch", "score"), [(None, 58.57), ("last", 58.57), ("best", 60.07)])
def test_a_real_log(samples, epoch, score):
    found = up.read(samples / "lora-logs/cola-lorafa", epoch=epoch)
    assert found.reported["cola"]["matthews_correlation"] == pytest.approx(score, abs=0.005)
    assert len(found.history["cola"]) == 80
    assert found.best_epoch == (("cola",) if epoch == "best" else ())
    assert "epoch 58, the best of 80" in said(found) if epoch == "best" else not said(found)


def test_real_results_that_disagree_with_their_log(samples):
    found = up.read(samples / "lora-logs/cola")
    assert found.reported["cola"]["matthews_correlation"] == pytest.approx(38.71, abs=0.005)
    assert all(words in said(found) for words in ("disagree", "38.71", "60.57"))
    assert "all_results copy.json is named as a copy" in said(
        up.read(samples / "lora-logs/cola-lora")
    )


def test_a_real_sweep_has_histories_and_no_warnings_about_them(samples, real):
    folders = sorted((samples / "trainer-sweep").glob("*/*/lr*/seed*"))
    assert len(folders) == 36
    for folder in folders:
        found = up.read(folder)
        assert list(found.predictions) == list(found.history) == [folder.parents[1].name]
        assert len(found.notices) == said(found).count("read in the Hugging Face datasets order")


def test_a_checkpoint_alone_takes_its_task_from_the_context():
    upload = Upload("lr1/checkpoint-12/trainer_state.json", accuracies(0.6).encode(), "sst2")
    (found,) = read_runs([upload], up.GLUE, ReadOptions(), in_tree=True)
    assert (found.split, found.reported, said(found)) == ("dev", {"sst2": {"accuracy": 60}}, "")


@pytest.mark.parametrize(("epoch", "score"), [(None, 70), ("last", 70), ("best", 75)])
def test_a_log_alone(epoch, score):
    found = up.read({LOG: PEAKED}, epoch=epoch)
    assert found.reported == {"rte": {"accuracy": score}}
    assert found.history["rte"][1] == {"epoch": 2, "step": 20, "accuracy": 75}


def test_a_log_takes_its_task_from_its_timings_or_from_the_results_beside_it():
    assert list(up.read({"out/trainer_state.json": accuracies(0.6, rows=872)}).reported) == ["sst2"]
    files = {"out/trainer_state.json": PEAKED, "out/all.json": results(0.7, eval_samples=277)}
    assert up.read(files, epoch="best").reported == {"rte": {"accuracy": 75}}
    assert "--task" in up.problem({"out/trainer_state.json": PEAKED})


def test_a_log_of_other_examples_is_not_the_history_of_dev():
    files = {LOG: accuracies(0.9, 0.8, rows=249)}
    assert up.read(files).reported_rows == {"rte": 249}
    found = up.read(files | {RESULTS: results(0.7)}, epoch="best")
    assert (found.reported["rte"], found.history, found.best_epoch) == ({"accuracy": 70}, {}, ())
    assert "No epoch was chosen for RTE" in said(found)


def test_the_best_epoch_is_by_the_tasks_score_and_the_first_of_equals():
    pairs = [(0.9, 0.7), (0.82, 0.88), (0.88, 0.82), (0.7, 0.9)]
    log = state([evaluation(n, accuracy=a, f1=f) for n, (a, f) in enumerate(pairs, 1)])
    found = up.read({"mrpc/trainer_state.json": log}, epoch="best")
    assert found.reported == {"mrpc": {"accuracy": 82, "f1": 88}}


def test_scores_on_test_or_train_never_choose():
    entries = [
        evaluation(n, prefix=f"eval_{split}", accuracy=value)
        for n, values in enumerate([(0.7, 0.5, 0.5), (0.6, 0.9, 0.9)], 1)
        for split, value in zip(("validation", "test", "train"), values, strict=True)
    ]
    assert up.read({LOG: state(entries)}, epoch="best").reported == {"rte": {"accuracy": 70}}
    on_test = up.read({"mrpc/trainer_state.json": accuracies(0.8, 0.7, rows=1725)}, epoch="best")
    assert (on_test.split, on_test.reported["mrpc"]) == ("test", {"accuracy": 70})
    assert "only dev can choose" in said(on_test)


def test_both_sections_are_from_one_epoch():
    entries = [
        evaluation(n, prefix=f"eval_{section}", accuracy=value)
        for n, values in enumerate([(0.84, 0.80), (0.83, 0.83), (0.80, 0.84)], 1)
        for section, value in zip(("matched", "mismatched"), values, strict=True)
    ]
    found = up.read({"trainer_state.json": state(entries)}, epoch="best")
    assert found.reported == {"mnli_matched": {"accuracy": 83}, "mnli_mismatched": {"accuracy": 83}}
    assert found.best_epoch == ("mnli_matched", "mnli_mismatched")


def test_a_last_evaluation_of_the_other_section_is_kept_apart():
    log = accuracies(0.8, 0.82, rows=9815, after=[evaluation(2, 9832, accuracy=0.83)])
    found = up.read({"mnli/trainer_state.json": log})
    assert found.reported == {"mnli_matched": {"accuracy": 82}, "mnli_mismatched": {"accuracy": 83}}


@pytest.mark.parametrize(
    "best", [{"best_global_step": 20}, {"best_model_checkpoint": "o/checkpoint-20"}]
)
def test_the_results_of_a_reloaded_best_checkpoint_are_marked_and_do_not_disagree(best):
    log = accuracies(0.6, 0.75, 0.7, after=[evaluation(3, accuracy=0.75)], **best)
    for files in ({LOG: log, RESULTS: results(0.75)}, {LOG: log}):
        found = up.read(files)
        assert (found.reported["rte"], found.best_epoch) == ({"accuracy": 75}, ("rte",))
        assert "epoch 2, which Trainer kept" in said(found) and "disagree" not in said(found)
        assert [point["accuracy"] for point in found.history["rte"]] == [60, 75, 70]
        last = up.read(files, epoch="last")
        assert (last.reported["rte"], last.best_epoch) == ({"accuracy": 70}, ())
    assert "the log's score at epoch 2" in said(up.read({LOG: PEAKED, RESULTS: results(0.75)}))


def test_results_from_after_the_last_evaluation_are_one_more_evaluation():
    files = {LOG: accuracies(0.6, 0.75, epoch=2.5, global_step=25), RESULTS: results(0.8)}
    assert not said(up.read(files))
    best = up.read(files, epoch="best")
    assert best.reported["rte"] == {"accuracy": 80} and "epoch 2.5 (step 25)" in said(best)
    assert [point["step"] for point in best.history["rte"]] == [10, 20, 25]


def test_predictions_count_only_for_their_own_epoch():
    up.install("rte")
    own = float(np.mean(up.model("rte") == up.gold("rte")))
    files = {LOG: accuracies(0.6, 0.95, own), "rte/RTE.tsv": up.tsv(up.spelled("rte"))}
    for epoch in (None, "last"):
        found = up.read(files, epoch=epoch)
        assert (list(found.predictions), len(found.history["rte"]), said(found)) == (["rte"], 3, "")
    best = up.read(files, epoch="best")
    assert (best.predictions, best.reported) == ({}, {"rte": {"accuracy": 95}})
    assert "rte/RTE.tsv are from another evaluation" in said(best)
    at_best = up.read(files | {LOG: accuracies(0.6, own, 0.7)}, epoch="best")
    assert (list(at_best.predictions), at_best.best_epoch) == (["rte"], ("rte",))
    assert "disagree" in said(up.read(files | {LOG: PEAKED}))


def test_a_run_that_diverged_still_has_a_best_epoch():
    entries = [evaluation(n, pearson=v, spearmanr=v) for n, v in enumerate([0.8, math.nan], 1)]
    files = {"stsb/trainer_state.json": state(entries)}
    assert up.problem_code(files) == "undefined_scores"
    found = up.read(files, epoch="best")
    assert found.reported["stsb"]["pearson"] == 80 and len(found.history["stsb"]) == 1


def test_a_log_in_percent_has_one_scale():
    log = state([evaluation(n, matthews_correlation=v) for n, v in enumerate([0.9, 55], 1)])
    found = up.read({"cola/trainer_state.json": log}, epoch="best")
    assert found.reported == {"cola": {"matthews_correlation": 55}}


def test_a_long_log_is_thinned_but_keeps_its_ends_and_its_best():
    values = [0.9 if n == 1234 else 0.5 + n / 1e5 for n in range(1, 3001)]
    history = up.read({LOG: accuracies(*values)}).history["rte"]
    assert len(history) <= 102
    assert {point["epoch"] for point in history} >= {1, 1234, 3000}


def test_logs_of_two_runs_are_refused_but_a_checkpoints_is_not_another_run():
    assert (
        up.problem_code({LOG: PEAKED, "b/" + LOG: accuracies(0.5, 0.6)}) == "two_files_for_one_task"
    )
    found = up.read({"rte/best/trainer_state.json": accuracies(0.6, 0.75), LOG: PEAKED})
    assert (found.reported, said(found)) == ({"rte": {"accuracy": 70}}, "")


@pytest.mark.parametrize(
    ("log", "words"),
    [
        (state([evaluation(1)]), "no evaluation on dev"),
        (json.dumps({"log_history": [3]}), "item 1 of log_history is not an object"),
        (accuracies(0.5, "high"), "item 3 of log_history: 'eval_accuracy' is not a number"),
        (accuracies(50, 250), "epoch 2: 250 is not a possible accuracy"),
        (accuracies(0.5, rows=500), "scores for 500 examples"),
    ],
)
def test_a_faulty_log_is_named_but_does_not_stop_the_results_beside_it(log, words):
    assert words in up.problem({"trainer_state.json": log}, task="rte")
    assert not up.read({LOG: log, RESULTS: results(0.7)}).problems


def test_an_unknown_choice_of_epoch_is_refused():
    with pytest.raises(InputError, match="Did you mean 'best'"):
        glue_core.score({"rte": json.loads(PEAKED)}, epoch="bets")


def test_histories_and_marks_follow_their_tasks_into_a_run():
    up.install("rte", "sst2")

    def add(answers, **options):
        glue_core.add(answers, **options)
        info = store.find_run(up.GLUE, "mine").info
        return sorted(info.history), info.best_epoch

    log = json.loads(PEAKED)
    assert add({"rte": log}, name="mine", epoch="best") == (["rte"], ("rte",))
    assert add({"sst2": log}, into="mine", epoch="best") == (["rte", "sst2"], ("rte", "sst2"))
    assert add({"rte": log}, into="mine", replace=True) == (["rte", "sst2"], ("sst2",))
    assert add({"sst2": up.spelled("sst2")}, into="mine", replace=True) == (["rte"], ())
    with pytest.raises(InputError, match="has predictions for SST-2"):
        add({"sst2": log}, into="mine", replace=True, epoch="best")
    # The predictions stay, so the log's best epoch describes only the other task.
    both = {"rte": log, "sst2": log}
    assert add(both, into="mine", replace=True, epoch="best") == (["rte"], ("rte",))
    assert "sst2" not in store.find_run(up.GLUE, "mine").info.task_notes
    assert add({"sst2": up.spelled("sst2")}, name="mine", replace=True) == ([], ())

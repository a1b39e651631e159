"""`glue_core.track` on a real Trainer, with a tiny random model and made-up labels."""

import errno
import json
import subprocess
import sys
import warnings
from contextlib import contextmanager

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr
from sklearn.metrics import f1_score

import glue_core
from glue_core import InputError, store, submissions
from glue_core.ingest import ReadOptions, gather
from tests.ingest import made_up as up

M, MM = "mnli_matched", "mnli_mismatched"
pytestmark = pytest.mark.filterwarnings("error:Glueboard")


@contextmanager
def warns(*codes):
    """Expect these warnings of Glueboard's, each once, and no others."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        yield
    assert [w.message.code for w in caught if hasattr(w.message, "code")] == list(codes)


def examples(task, order=None):
    """Dev, as one word an example that mostly gives its label away."""
    from datasets import Dataset

    labels = up.gold(task) if order is None else np.argsort(order)[up.gold(task)]
    words = 3 + up.model(task).astype(int)[:, None]
    return Dataset.from_dict({"input_ids": words, "label": labels, "idx": range(len(labels))})


@pytest.fixture
def trainer(bert, tmp_path):
    import transformers

    def build(task, dev, *, model=None, name=None, compute_metrics=None, out="out", **options):
        up.install(task)
        settings = {"eval_strategy": "epoch", "save_strategy": "no", "num_train_epochs": 3}
        settings["per_device_eval_batch_size"] = 4096
        arguments = transformers.TrainingArguments(
            tmp_path / out,
            per_device_train_batch_size=32,
            learning_rate=0.05,
            use_cpu=True,
            disable_tqdm=True,
            **settings | options,
        )
        made = transformers.Trainer(
            model or bert(len(up.task_of(task).labels) or 1),
            arguments,
            train_dataset=examples(task).select(range(64)),
            eval_dataset=dev,
            compute_metrics=compute_metrics,
        )
        glue_core.track(made, name or task)
        return made

    return build


@pytest.fixture
def read(tmp_path):
    def of_the_folder(**hints):
        return submissions.read_one_run(tmp_path / "out", up.GLUE, ReadOptions(**hints))

    return of_the_folder


def logged(made, key="eval_accuracy"):
    return [100 * entry[key] for entry in made.state.log_history if key in entry]


def accuracy(found, task):
    answers = found.predictions[task]
    gold = up.gold(task) if answers.rows is None else up.gold(task)[answers.rows]
    return pytest.approx(100 * np.mean(answers.values == gold))


def scripted(made, torch, right):
    """Make the model answer the first so many examples rightly, by epoch, and the rest wrongly."""

    def logits(_, labels):
        good = torch.arange(len(labels)) < right[round(made.state.epoch) - 1]
        return torch.eye(2)[torch.where(good, labels, 1 - labels)] * 2.5

    made.preprocess_logits_for_metrics = logits


def test_the_last_or_the_best_evaluation_with_its_predictions(trainer, torch, tmp_path, cli):
    made = trainer("rte", examples("rte"), out="runs/lora/rte/seed1")
    scripted(made, torch, [160, 240, 200])
    made.train()
    made.save_state()
    made.save_metrics("eval", made.evaluate())
    pattern = ("add", tmp_path / "runs", "--pattern", "{group}/{task}/seed{seed}", "--replace")
    for flags, right, marked in (((), 200, ()), (("--epoch", "best"), 240, ("rte",))):
        outcome = cli(*pattern, *flags)
        assert outcome.code == 0 and "disagree" not in outcome.err, outcome.err
        run = store.find_run(up.GLUE, "lora-seed1")
        assert (run.predictions["rte"].values == up.gold("rte")).sum() == right
        assert run.predictions["rte"].probabilities is not None
        assert (run.info.best_epoch, len(run.info.history["rte"])) == (marked, 3)
    every = sorted(tmp_path.rglob("every-evaluation/*"))
    assert len(every) == 3 and not any("every" in one.name for one in gather([tmp_path / "runs"]))
    assert glue_core.score(every[0]).tasks["rte"].score == pytest.approx(100 * 160 / 277)


def test_the_models_name_gives_the_run_its_backbone(trainer, read):
    made = trainer("rte", examples("rte"))
    made.model.config.name_or_path = "google-bert/bert-base-cased"
    made.evaluate()
    assert read().about["rte"]["backbone"] == "BERT-base"


def test_both_sections_in_a_dict(trainer, read):
    up.install(MM)
    dev = {"a": examples(M), "b": examples(MM)}
    made = trainer(M, dev, name="mnli", num_train_epochs=2, metric_for_best_model="b_accuracy")
    made.train()
    assert 100 * made.state.best_metric == max(logged(made, "eval_b_accuracy"))
    found = read()
    assert logged(made, "eval_a_accuracy")[-1] == accuracy(found, M)
    assert logged(made, "eval_b_accuracy")[-1] == accuracy(found, MM)
    assert [len(found.history[task]) for task in (M, MM)] == [2, 2]


def test_both_sections_in_two_calls_on_the_best_checkpoint(trainer, read, tmp_path):
    up.install(MM)
    best = {"load_best_model_at_end": True, "metric_for_best_model": "accuracy"}
    # The worst epoch is Trainer's best here, so that it cannot be the last or Glueboard's best.
    made = trainer(
        M, examples(M), name="mnli", save_strategy="epoch", greater_is_better=False, **best
    )
    made.train()
    during = logged(made)
    assert min(during) < during[-1]
    scores = {task: 100 * made.evaluate(examples(task))["eval_accuracy"] for task in (M, MM)}
    found = read()
    assert scores == {task: accuracy(found, task) for task in (M, MM)}
    assert scores[M] == min(during) and found.best_epoch == (M, MM)
    assert [point["accuracy"] for point in found.history[M]] == pytest.approx(during, abs=1e-3)
    assert during[-1] == accuracy(read(epoch="last"), M)
    assert max(during) == accuracy(chosen := read(epoch="best"), M)
    assert any("evaluated only at" in one.message for one in chosen.notices)
    assert not list((tmp_path / "out").glob("checkpoint-*/**/*.parquet"))


def test_a_models_own_label_order_and_more_outputs_than_logits(trainer, bert, read):
    model = bert(["equivalent", "not_equivalent"], output_hidden_states=True)
    made = trainer("mrpc", examples("mrpc", order=[1, 0]), model=model, num_train_epochs=1)
    made.train_dataset = made.eval_dataset
    made.train()
    metrics = made.evaluate()
    answers = read().predictions["mrpc"].values
    assert metrics["eval_f1"] == pytest.approx(f1_score(up.gold("mrpc"), answers))
    assert metrics["eval_accuracy"] == pytest.approx(np.mean(answers == up.gold("mrpc")))
    assert metrics["eval_combined_score"] == pytest.approx(
        (metrics["eval_f1"] + metrics["eval_accuracy"]) / 2
    )


def test_regression_beside_the_scripts_own_metrics(trainer, read):
    made = trainer("stsb", examples("stsb"), compute_metrics=lambda _: {"mine": 7})
    glue_core.track(made, "stsb")  # as when a notebook's cell is run again
    metrics = made.evaluate()
    values, gold = read().predictions["stsb"].values, up.gold("stsb")
    assert metrics["eval_mine"] == 7
    assert metrics["eval_pearson"] == pytest.approx(pearsonr(values, gold)[0], abs=1e-4)
    assert metrics["eval_spearmanr"] == pytest.approx(spearmanr(values, gold)[0], abs=1e-4)


def test_a_subset_is_saved_by_its_ids_or_not_at_all(trainer, read):
    subset = examples("rte").shuffle(seed=0).select(range(100))
    made = trainer("rte", subset)
    score = 100 * made.evaluate()["eval_accuracy"]
    assert score == accuracy(found := read(), "rte")
    assert found.predictions["rte"].rows.tolist() == sorted(subset["idx"])
    with warns("subset_without_ids"):
        made.evaluate(subset.remove_columns("idx"))
    assert (read().predictions, read().reported_rows) == ({}, {"rte": 100})


def test_examples_that_trainer_reorders_are_not_saved(trainer, read):
    made = trainer("rte", examples("rte"), train_sampling_strategy="group_by_length")
    with warns("examples_reordered"):
        made.evaluate()
    assert list(read().reported) == ["rte"]


def test_only_dev_is_saved_and_only_by_the_main_process(trainer, tmp_path):
    dev = examples("rte")
    made = trainer("rte", dev)
    unlabelled = dev.map(lambda _: {"label": -1})
    made.compute_loss_func = lambda out, *_, **__: out.logits.sum()
    assert "test_accuracy" not in made.predict(unlabelled).metrics
    made.evaluate(unlabelled)
    assert "test_accuracy" in made.evaluate(dev.select(range(99)), metric_key_prefix="test")
    with warns("not_dev"):
        made.evaluate(dev.select(range(50)).map(lambda row: {"idx": row["idx"] + 2000}))
    made.is_world_process_zero = lambda: False
    assert "eval_accuracy" in made.evaluate()
    assert not (tmp_path / "out/glueboard").exists()


def test_dev_under_the_name_of_test_is_saved_but_never_chooses(trainer, read):
    made = trainer("rte", {"test": examples("rte")})
    made.train()
    made.evaluate()
    found = read(epoch="best")
    assert (len(found.history["rte"]), found.best_epoch) == (1, ())
    assert logged(made, "eval_test_accuracy")[-1] == accuracy(found, "rte")


def test_resuming_keeps_the_earlier_evaluations_and_a_new_run_does_not(trainer, read, tmp_path):
    def steps():
        assert len(list(tmp_path.rglob("every-evaluation/*"))) == len(read().history["rte"])
        return [point["step"] for point in read().history["rte"]]

    trainer("rte", examples("rte"), save_strategy="epoch").train()
    trainer("rte", examples("rte"), num_train_epochs=2).train(str(tmp_path / "out/checkpoint-2"))
    assert steps() == [2, 4]
    trainer("rte", examples("rte"), num_train_epochs=1).train()
    assert steps() == [2]


@pytest.mark.parametrize("unused", [[], ["idx"]])
def test_a_dropped_last_batch_makes_a_partial_score(trainer, read, unused):
    made = trainer(
        "rte",
        examples("rte").remove_columns(unused),
        dataloader_drop_last=True,
        per_device_eval_batch_size=100,
    )
    with warns("last_batch_dropped"):
        made.train()
    assert read().predictions["rte"].rows.tolist() == [*range(200)]
    assert logged(made)[-1] == accuracy(read(), "rte")


def test_a_folder_that_cannot_be_written_is_one_warning(trainer, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    made = trainer("rte", examples("rte"))
    (tmp_path / "out").mkdir(exist_ok=True)
    (tmp_path / "out/glueboard").write_text("in the way")
    with warns("not_saved"):
        made.train()
    assert len(logged(made)) == 3
    made = trainer("rte", examples("rte"), out="full")
    monkeypatch.setattr("os.fsync", full_disk)
    with warns("not_saved"):
        made.train()
    assert len(logged(made)) == 3


def test_outputs_that_cannot_be_scored_stop_neither_training_nor_the_scripts_metrics(trainer):
    from transformers import EarlyStoppingCallback

    best = {"load_best_model_at_end": True, "metric_for_best_model": "accuracy"}
    made = trainer(
        "rte", examples("rte"), compute_metrics=lambda _: {"mine": 7}, save_strategy="epoch", **best
    )
    made.add_callback(EarlyStoppingCallback(1))
    made.preprocess_logits_for_metrics = lambda logits, _: logits[:, :0]
    with warns("unexpected_error", "no_best_metric"):
        made.train()
    assert (logged(made, "eval_mine"), logged(made)) == ([700] * 3, [])
    assert made.state.best_model_checkpoint is None


def test_the_scripts_own_errors_are_still_its_own(trainer):
    with pytest.raises(ZeroDivisionError):
        trainer("rte", examples("rte"), compute_metrics=lambda _: 1 / 0).train()
    with pytest.raises(KeyError):
        trainer("rte", examples("rte"), metric_for_best_model="f1").train()


def test_outputs_that_trainer_cannot_gather_are_left_out_but_predict_keeps_them(trainer, bert):
    dev = examples("rte").map(lambda row: {"input_ids": row["input_ids"] * (1 + row["idx"] // 200)})
    model = bert(2, output_attentions=True, attn_implementation="eager")
    made = trainer("rte", dev, model=model, per_device_eval_batch_size=200)
    assert "eval_accuracy" in made.evaluate()
    assert len(made.predict(dev.select(range(5))).predictions) == 2


@pytest.fixture
def seq2seq(torch, tokenizer, tmp_path):
    """A tiny T5 that learns to write yes or no, or other words, for RTE's classes."""
    import transformers

    def build(words=("yes", "no"), **options):
        up.install("rte")
        targets = [tokenizer(word)["input_ids"] for word in words]
        dev = examples("rte").map(lambda row: {"labels": targets[row["label"]]})
        dev = dev.remove_columns("label")
        torch.manual_seed(0)
        sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_heads": 2}
        config = transformers.T5Config(
            vocab_size=len(tokenizer), decoder_start_token_id=0, dropout_rate=0, **sizes
        )
        arguments = transformers.Seq2SeqTrainingArguments(
            tmp_path / "out",
            eval_strategy="epoch",
            save_strategy="no",
            num_train_epochs=2,
            per_device_train_batch_size=32,
            per_device_eval_batch_size=200,
            learning_rate=0.05,
            generation_max_length=4,
            metric_for_best_model="accuracy",
            use_cpu=True,
            disable_tqdm=True,
            **options,
        )
        made = transformers.Seq2SeqTrainer(
            transformers.T5ForConditionalGeneration(config),
            arguments,
            transformers.DataCollatorForSeq2Seq(tokenizer),
            train_dataset=dev,
            eval_dataset=dev,
        )
        glue_core.track(made, "rte")
        return made

    return build


def test_generated_answers_are_scored_and_saved(seq2seq, tokenizer, torch, read):
    made = seq2seq(predict_with_generate=True)
    made.train()
    tokens = made.predict(made.eval_dataset).predictions
    written = np.array(tokenizer.batch_decode(tokens, skip_special_tokens=True))
    right = 100 * np.mean(written == np.array(["yes", "no"])[up.gold("rte")])
    assert right > 70 and logged(made)[-1] == pytest.approx(right) == accuracy(read(), "rte")
    otter = tokenizer.convert_tokens_to_ids("otter")
    made.preprocess_logits_for_metrics = lambda tokens, _: tokens.index_fill(
        0, torch.arange(50), otter
    )
    assert right > 100 * made.evaluate()["eval_accuracy"] == accuracy(read(), "rte")
    assert read().predictions["rte"].raw[0].startswith("otter otter")


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("token_outputs", {}),
        ("unknown_target", {"predict_with_generate": True, "words": ("otter", "tulip")}),
    ],
)
def test_a_seq2seq_training_without_answers_goes_on(seq2seq, tmp_path, code, options):
    made = seq2seq(**options)
    with warns(code, "no_best_metric"):
        made.train()
    assert len(logged(made, "eval_loss")) == 2 and not (tmp_path / "out/glueboard").exists()


def test_what_cannot_be_tracked_is_refused_at_once(trainer):
    with pytest.raises(InputError, match="prediction_loss_only"):
        trainer("rte", examples("rte"), prediction_loss_only=True)
    with pytest.raises(InputError, match="Did you mean 'mnli_matched'"):
        glue_core.track(None, "mnli_matchd")
    with pytest.raises(InputError, match="ReCoRD cannot be tracked"):
        glue_core.track(None, "record", benchmark="superglue")


def test_the_import_needs_neither_torch_nor_transformers():
    code = "import sys, glue_core; glue_core.track\n"
    code += "print({'torch', 'transformers', 'yaml'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_trainers_event_files_have_the_curve_and_the_best_checkpoint(trainer, torch, tmp_path):
    best = {"load_best_model_at_end": True, "metric_for_best_model": "accuracy"}
    made = trainer("rte", examples("rte"), save_strategy="epoch", report_to="tensorboard", **best)
    scripted(made, torch, [160, 240, 200])
    made.train()
    made.evaluate()
    results = {"eval_accuracy": 240 / 277, "eval_samples": 277}
    up.write(tmp_path / "out/runs", {"eval_results.json": json.dumps(results)})
    found = submissions.read_one_run(tmp_path / "out/runs", up.GLUE, ReadOptions())
    curve = [point["accuracy"] for point in found.history["rte"]]
    assert curve == pytest.approx(logged(made)[:3], abs=1e-3) and found.best_epoch == ("rte",)

"""Other people's real files give the figures that they, or the GLUE server, reported."""

import pytest

from glue_core import submissions
from glue_core.benchmark import load_benchmark
from glue_core.ingest import ReadOptions
from glue_core.results.submitting.score import score

FAIRSEQ = ("contradiction", "neutral", "entailment")
SHEET = ReadOptions(column="pred_roberta-large", labels=FAIRSEQ)
MRPC = "mrpc-bert/val_predictions_epochs_{}.txt"


def read(samples, name, hints):
    benchmark = load_benchmark("superglue" if name.startswith("superglue") else "glue")
    return submissions.plan(samples / name, benchmark, hints).runs[0].submission, benchmark


@pytest.mark.parametrize(
    ("name", "hints", "expected"),
    [
        ("fastmtl-submission", ReadOptions(), {"mrpc f1": 86.19, "stsb pearson": 82.63}),
        ("t5-base-dev", ReadOptions(), {"cola": 48.67, "sst2": 93.92, "rte": 67.51, "ax": 37.68}),
        ("t5-small-dev", ReadOptions(), {"qqp": 86.28, "qnli": 90.13, "mnli_mismatched": 81.94}),
        (MRPC.format("2.0_lr_1e-05_batch_32"), ReadOptions(), {"mrpc accuracy": 77.45}),
        (MRPC.format("5.0_lr_3e-05_batch_8"), ReadOptions(), {"mrpc f1": 89.86}),
        ("lm-eval", ReadOptions(), {"qnli": 43.75}),
        ("mt-dnn", ReadOptions(split="dev"), {"mnli_matched": 0, "mnli_mismatched": 0}),
        ("spreadsheet", SHEET, {"cola": 65.32, "mnli_matched": 88, "stsb pearson": 92.85}),
        ("superglue-submission", ReadOptions(), {"axb": 11.26, "axg gender_parity": 95.51}),
    ],
)
def test_a_sample_gives_its_figures(real, samples, name, hints, expected):
    card = score(*read(samples, name, hints), resamples=100)
    for place, figure in expected.items():
        key, _, metric = place.partition(" ")
        found = card.tasks[key].metrics[metric] if metric else card.tasks[key].score
        assert found == pytest.approx(figure, abs=0.006)


def test_run_glues_files_are_on_test(real, samples):
    submission, _ = read(samples, "run-glue", ReadOptions())
    assert (submission.split, list(submission.predictions)) == (
        "test",
        ["cola", "mnli_matched", "qnli"],
    )


def test_the_stray_answer_is_refused_by_line(real, samples):
    assert (
        "line 765: 'entailment'"
        in read(samples, "stray-answer", ReadOptions())[0].problems[0].message
    )
    kept, _ = read(samples, "stray-answer", ReadOptions(keep_invalid=True))
    assert kept.predictions["stsb"].invalid == 1


def test_the_spreadsheets_order_is_settled_by_its_own_labels(real, samples):
    submission, _ = read(samples, "spreadsheet/mnli-m-dev.csv", ReadOptions(column=SHEET.column))
    assert (submission.problems, submission.readings[0].labels) == ((), FAIRSEQ)

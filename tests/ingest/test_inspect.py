"""Inspect's own logs, which `inspect_logs/write.py` had it write, are scored with their replies."""

import io
import json
import zipfile
from pathlib import Path

import pytest

import glue_core
from glue_core import store
from glue_core.formats import limits
from glue_core.ingest import ReadOptions, Upload, read_runs
from glue_core.ingest.parts import CUT_OFF, FAILED
from tests.ingest import made_up as up

LOGS = Path(__file__).parent / "inspect_logs"


@pytest.fixture(autouse=True)
def corpus(home):
    up.install("sst2")


def runs(name, data=None):
    upload = Upload(name, (LOGS / name).read_bytes() if data is None else data)
    return read_runs([upload], up.GLUE, ReadOptions())


def right(run):
    """The rows that were answered, and those of them that are right."""
    assert not run.problems
    answers = run.predictions["sst2"]
    is_right = answers.values == up.gold("sst2")[answers.rows]
    return answers.rows.tolist(), answers.rows[is_right].tolist()


def codes(run):
    return {notice.code for reading in run.readings for notice in reading.notices}


def edited(name, change):
    log = json.loads((LOGS / name).read_text())
    change(log)
    return json.dumps(log).encode()


def test_replies_are_read_and_saved_without_their_reasoning(cli):
    (run,) = runs("chat.eval")
    assert right(run) == ([*range(10)], [2, 4, 6, 7, 8, 9])
    assert {"tool_disagrees", "tool_skips_errors", "answers_cut_off"} <= codes(run)
    assert cli("add", LOGS / "chat.eval", "--name", "mine").code == 0
    saved = store.find_run(up.GLUE, "mine")
    raw = saved.predictions["sst2"].raw
    assert raw[2] == "positive" and raw[3].startswith(CUT_OFF) and raw[5].startswith(FAILED)
    assert saved.info.metadata["model"] == "mockllm/model"
    assert saved.card.tasks["sst2"].score == pytest.approx(60)


@pytest.mark.parametrize("name", ["choices.eval", "shuffled.eval"])
def test_letters_stand_for_their_choices_however_they_were_shuffled(name):
    (run,) = runs(name)
    assert right(run) == ([*range(10)], [2, 3, 4, 5, 6, 7, 8])
    assert "tool_disagrees" not in codes(run)


def test_each_epoch_is_a_seed():
    epochs = runs("epochs.eval")
    assert [run.seed for run in epochs] == ["1", "2"]
    assert [right(run) for run in epochs] == [([0, 1, 2, 3, 4], [2, 3, 4])] * 2


def test_a_crashed_evaluation_has_only_the_samples_that_it_answered():
    (run,) = runs("crashed.eval")
    assert right(run) == ([*range(6)], [2, 3, 4, 5])
    assert "run_unfinished" in codes(run)


def test_a_lenient_scorer_is_said_to_differ():
    """`includes` finds the target in both of the wrong answers."""
    (run,) = runs("lenient.json")
    assert right(run) == ([0, 1, 2], [2]) and "tool_disagrees" in codes(run)
    assert glue_core.score(LOGS / "lenient.json").tasks["sst2"].score == pytest.approx(100 / 3)


def test_rows_are_found_by_their_sentences_and_attachments_are_resolved():
    def change(log):
        log["eval"]["task"] = "my_eval"
        log["eval"]["dataset"]["sample_ids"] = ["c", "b", "a"]
        for sample, name in zip(log["samples"], "abc", strict=True):
            message = sample["output"]["choices"][0]["message"]
            if isinstance(message["content"], str):
                sample["attachments"]["f00"] = message["content"]
                message["content"] = "attachment://f00"
            sample["id"] = name

    (run,) = runs("lenient.json", edited("lenient.json", change))
    assert right(run) == ([0, 1, 2], [2])
    assert run.predictions["sst2"].raw[0].startswith("Some words")


def test_automatic_ids_count_from_one():
    def without_sentences(log):
        for sample in log["samples"]:
            sample["messages"], sample["input"] = [], "Good?"

    (run,) = runs("lenient.json", edited("lenient.json", without_sentences))
    assert right(run) == ([0, 1, 2], [2])


def test_a_log_without_samples_gives_partial_scores():
    (run,) = runs("scores.json")
    assert (run.reported, run.reported_rows) == ({"sst2": {"accuracy": 80}}, {"sst2": 10})


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda log: log.update(status="error"), "no_samples"),
        (lambda log: log["eval"]["dataset"].update(name="adv_glue_sst2"), "other_data_set"),
        (lambda log: log["eval"].update(task="gsm8k"), "other_data_set"),
        (lambda log: log.update(samples=[{"id": 1}]), "damaged_file"),
    ],
)
def test_a_log_that_has_no_scores_of_ours_is_refused(change, code):
    (run,) = runs("scores.json", edited("scores.json", change))
    assert not run.reported and [problem.code for problem in run.problems] == [code]


def older_log(header, padding=0):
    """Earlier releases used Deflate. A log that is still being written has no header.json."""
    log, buffer = json.loads((LOGS / "lenient.json").read_text()), io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(header, json.dumps({"version": 2, "eval": log["eval"]}))
        for sample in log["samples"]:
            archive.writestr(
                f"samples/{sample['id']}_epoch_1.json", json.dumps(sample) + " " * padding
            )
    return buffer.getvalue()


def test_a_running_evaluation_of_an_earlier_release():
    (run,) = runs("old.eval", older_log("_journal/start.json"))
    assert right(run) == ([0, 1, 2], [2]) and "run_unfinished" in codes(run)


def test_a_damaged_or_oversized_log_is_refused(monkeypatch):
    def problems(data):
        return [problem.code for run in runs("log.eval", data) for problem in run.problems]

    whole = (LOGS / "chat.eval").read_bytes()
    assert problems(whole[:-100]) == problems(older_log("other.json")) == ["damaged_file"]
    assert problems(whole[:1500] + bytes(50) + whole[1550:]) == ["damaged_file"]
    assert problems(older_log("header.json", padding=10**6)) == ["too_large"]
    monkeypatch.setattr(limits, "MAX_LOG_SAMPLES", 5)
    assert problems(whole) == ["too_large"]

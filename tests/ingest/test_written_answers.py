"""Files of a language model's answers, and the round trip through a batch."""

import json

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import store
from glue_core.datasets import batch
from tests.ingest import made_up as up

MODEL, NAMES = up.model("sst2"), up.named("sst2")
OTHER = dict(zip(["negative", "positive"], ["positive", "negative"], strict=True))
ONE_LINE = [f"It seems {OTHER[name]} at first, but on balance it is {name}." for name in NAMES]
MANY_LINES = [f'<think>Is it "{OTHER[n]}", or not?\nNo.</think>\n\nAnswer: {n}' for n in NAMES]


@pytest.fixture(autouse=True)
def labels():
    up.install("sst2", "stsb", "rte")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("sst2.txt", "\n".join(ONE_LINE)),
        ("sst2.txt", "\n".join(["response", *ONE_LINE])),
        ("sst2.csv", pd.DataFrame({"response": MANY_LINES}).to_csv(index=False)),
        ("sst2.csv", pd.DataFrame({"prompt": "Negative?", "output": MANY_LINES}).to_csv()),
        ("sst2.tsv", up.tsv(ONE_LINE)),
        ("sst2.json", json.dumps(MANY_LINES)),
    ],
    ids=range(6),
)
def test_the_refusal_offers_extraction_and_that_gives_the_answers(name, content):
    assert up.problem({name: content}).endswith("pass --extract.")
    found = up.answers({name: content}, "sst2", extract=True)
    assert (found.values == MODEL).all()
    assert found.raw[0] in (ONE_LINE[0], MANY_LINES[0])


def test_unreadable_answers_are_wrong_and_counted_apart_and_kept(glue):
    texts = ["I cannot say.", "Positive or negative.", *ONE_LINE[2:]]
    card = glue_core.add({"sst2": texts, "rte": up.model("rte")}, "chat", extract=True)
    assert card.tasks["sst2"].invalid == 2
    assert card.tasks["sst2"].score == pytest.approx(
        100 * (up.gold("sst2") == MODEL)[2:].sum() / 872
    )
    assert "2 unreadable answers scored as wrong" in up.warnings(card)
    kept = store.find_run(glue, "chat").predictions
    assert (kept["sst2"].raw.tolist(), kept["rte"].raw) == (texts, None)


def test_own_words_and_a_pattern_need_no_other_flag():
    thumbs = [f"Verdict -> {'up' if n else 'down'} (not {'down' if n else 'up'})" for n in MODEL]
    assert "pass --answers" in up.problem({"sst2.json": json.dumps(thumbs)}, extract=True)
    words = {"up": "positive", "down": "negative"}
    card = glue_core.score(thumbs, task="sst2", answers=words, extract_pattern=r"-> (\w+)")
    assert card.tasks["sst2"].score == pytest.approx(100 * (up.gold("sst2") == MODEL).mean())


@pytest.mark.parametrize(
    ("hints", "words"),
    [({"answers": ("yes",)}, "not WORD=LABEL"), ({"extract_pattern": "("}, "not a valid regular")],
)
def test_bad_settings_are_refused(hints, words):
    assert words in up.problem({"sst2.tsv": up.tsv(ONE_LINE)}, **hints)


def test_a_reply_beside_the_users_own_parsing_is_kept():
    content = pd.DataFrame({"response": ONE_LINE, "prediction": NAMES}).to_csv()
    found = up.answers({"sst2.csv": content}, "sst2")
    assert found.raw[3][slice(*found.marks[3])] == NAMES[3]


def answered(custom_id, text):
    body = {"model": "some-model", "choices": [{"message": {"role": "assistant", "content": text}}]}
    response = {"status_code": 200, "body": body}
    return {"id": "batch_req_a7", "custom_id": custom_id, "response": response, "error": None}


def refused(custom_id):
    response = {"status_code": 400, "body": {"error": {"message": "2 must be positive."}}}
    return {"id": "batch_req_b3", "custom_id": custom_id, "response": response, "error": None}


def expired(custom_id):
    error = {"code": "batch_expired", "message": "It expired."}
    return {"id": "batch_req_c9", "custom_id": custom_id, "response": None, "error": error}


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def export(cli, task, *more):
    outcome = cli(
        "data", "export", "--task", task, "--format", "openai-batch", "--model", "m", *more
    )
    assert outcome.code == 0, outcome.err
    return [json.loads(line) for line in outcome.out.splitlines()]


def test_a_request_has_the_documented_form(cli):
    first = export(cli, "rte")[0]
    content = first["body"]["messages"][0].pop("content")
    body = {"model": "m", "messages": [{"role": "user"}]}
    assert first == {
        "custom_id": "rte-dev-0",
        "method": "POST",
        "url": "/v1/chat/completions",
        "body": body,
    }
    assert content.startswith(
        "Premise: The sentence1 of row 0, made up.\nHypothesis: The sentence2"
    )
    assert content.endswith("one of these: yes; no.")


@pytest.mark.parametrize("key", ["glue", "superglue"])
def test_every_tasks_own_words_come_back_as_its_labels(key, request, cli):
    benchmark = request.getfixturevalue(key)
    for task in benchmark.tasks.values():
        split = task.split_name("dev")
        if task.split(split).rows > 6000 or not task.labels or task.group:
            continue
        up.install(*[task] * (not task.in_repository), split=split)
        requests = export(cli, task.key, "--benchmark", key)
        words = requests[0]["body"]["messages"][0]["content"].split("these: ")[1][:-1].split("; ")
        output = lines(
            answered(r["custom_id"], f"{words[n % len(words)].capitalize()}.")
            for n, r in enumerate(requests)
        )
        found = up.answers({"batch_68a_output.jsonl": output}, task.key, benchmark=benchmark)
        meant = task.folded_classes if len(words) > len(task.labels) else range(len(words))
        assert (found.values == np.resize(meant, len(requests))).all(), task.key


def test_a_task_without_a_prompt_is_asked_by_its_description(superglue):
    record = superglue.tasks["record"]
    asked = batch.asked(superglue, record, {})
    text = asked.template.format(**dict(zip(asked.inputs, ["P {x}", "Q"], strict=True)))
    assert text == f"{record.description}\npassage: P {{x}}\nquery: Q"


def test_a_large_task_is_cut_into_batches(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(batch, "MAX_REQUESTS", 500)
    export(cli, "sst2", "-o", tmp_path / "in.jsonl")
    parts = [(tmp_path / f"in-{n}.jsonl").read_text() for n in (1, 2)]
    assert [part.count("\n") for part in parts] == [500, 372]
    assert "not its answers" in up.problem({"in.jsonl": parts[0]})


@pytest.mark.parametrize("prefix", ["sst2-dev-", "request-"])
def test_failed_requests_count_as_wrong_until_they_are_sent_again(prefix):
    ids = [f"{prefix}{n}" for n in range(872)]
    files = {"sst2/batch_a_output.jsonl": lines(map(answered, ids[:1:-1], ONE_LINE[:1:-1]))}
    assert "are in its error file" in up.warnings(up.card(files, split="dev"))
    files["sst2/batch_b_error.jsonl"] = lines([refused(ids[0]), expired(ids[1])])
    found = up.answers(files, "sst2")
    assert found.values.tolist() == [-1, -1, *MODEL[2:]]
    assert found.raw[1] == "[request failed] It expired."
    assert "2 requests failed" in up.warnings(up.card(files))
    files["sst2/batch_c_output.jsonl"] = lines([answered(ids[0], NAMES[0])])
    assert up.answers(files, "sst2").values.tolist() == [MODEL[0], -1, *MODEL[2:]]
    assert up.read(files).about == {"sst2": {"model": "some-model"}}


def test_a_batch_of_numbers_and_of_several_tasks():
    numbers = [answered(f"stsb-dev-{n}", f"{v} out of 5") for n, v in enumerate(up.model("stsb"))]
    others = [answered(f"sst2-dev-{n}", name) for n, name in enumerate(NAMES)]
    found = up.read({"output.jsonl": lines([refused("stsb-dev-0"), *numbers[1:], *others])})
    assert found.predictions["stsb"].invalid == 1
    assert (found.predictions["stsb"].values[1:] == up.model("stsb")[1:]).all()
    assert (found.predictions["sst2"].values == MODEL).all()


@pytest.mark.parametrize("top", [10, 100])
def test_numbers_on_another_scale_are_read_with_a_note(top):
    scaled = (up.model("stsb") * top / 5).round(1)
    files = {"stsb.json": json.dumps([f"Score: {value}" for value in scaled])}
    assert (up.answers(files, "stsb", extract=True).values == scaled).all()
    assert f"scale of 0 to {top}," in up.warnings(up.card(files, extract=True))


def test_a_batch_of_failures_or_of_superglue_says_so():
    failures = lines(expired(f"rte-dev-{n}") for n in range(9))
    assert up.problem_code({"errors.jsonl": failures}) == "requests_failed"
    other = lines(answered(f"cb-dev-{n}", "yes") for n in range(56))
    assert up.problem({"output.jsonl": other}).endswith("--benchmark superglue.")


@pytest.mark.parametrize("status", ['"200"', "200.0"])
def test_a_status_that_another_tool_saved_again_is_a_success(status):
    output = lines(answered(f"sst2-dev-{n}", name) for n, name in enumerate(NAMES))
    found = up.answers({"output.jsonl": output.replace(": 200,", f": {status},")}, "sst2")
    assert (found.values == MODEL).all()


def test_unreadable_answers_are_counted_where_the_answer_is_a_text(superglue):
    texts = ["Hmm.\nI do not know.", *["Answer: Paris"] * 9_999]
    found = up.read({"record.json": json.dumps(texts)}, superglue, extract=True, split="dev")
    assert found.predictions["record"].values[:2].tolist() == ["", "Paris"]
    assert "1 unreadable answer scored as wrong." in [one.message for one in found.notices]

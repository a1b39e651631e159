"""lm-evaluation-harness's samples and results, as users' own tasks write them."""

import json

import numpy as np
import pytest

import glue_core
from glue_core import ingest, store
from glue_core.formats import limits
from tests.ingest import made_up as up
from tests.ingest.harness_files import choices, generations, records, results, samples


@pytest.fixture(autouse=True)
def labels():
    up.install("sst2", "rte", "wnli", "cola", "mnli_matched", "mnli_mismatched")


SENTIMENT = ["negative", "positive"]


@pytest.mark.parametrize("by_word", [False, True])
@pytest.mark.parametrize(
    ("key", "words", "order"),
    [
        ("sst2", SENTIMENT, [1, 0]),
        ("sst2", ["terrible", "great"], [0, 1]),
        ("sst2", ["yes", "no"], [1, 0]),  # as after "Is this review negative?"
        ("sst2", ["B", "A"], [1, 0]),
        ("rte", ["True", "False"], [0, 1]),
        ("rte", ["yes", "no"], [1, 0]),
        ("mnli_matched", ["Always", "Sometimes", "Never"], [2, 0, 1]),
        ("mnli_mismatched", ["True", "Neither", "False"], [0, 2, 1]),
    ],
)
def test_the_choices_are_read_by_their_words(key, words, order, by_word):
    name = f"{key.partition('_')[0]}_mine"
    found = up.answers(samples(**{name: choices(key, words, order, by_word=by_word)}), key)
    assert (found.values == up.model(key)[:40]).all()
    assert (found.probabilities.argmax(axis=1) == found.values).all()


def test_choices_may_be_in_another_order_in_each_record():
    one, other = (list(choices("sst2", SENTIMENT, order)) for order in ([0, 1], [1, 0]))
    found = up.answers(samples(sst2=one[:20] + other[20:]), "sst2")
    assert (found.values == up.model("sst2")[:40]).all()
    assert (found.probabilities.argmax(axis=1) == found.values).all()


def test_a_model_below_chance_is_scored_as_the_harness_scored_it():
    contrary = [
        one | {"filtered_resps": one["filtered_resps"][::-1], "acc": 1 - one["acc"]}
        for one in choices("sst2", ["bad", "good"], rows=400)
    ]
    assert (up.answers(samples(sst2=contrary), "sst2").values == 1 - up.model("sst2")[:400]).all()


def test_a_difference_from_the_records_own_accuracy_stops():
    edited = list(choices("sst2", SENTIMENT))
    edited[6]["acc"] = 1 - edited[6]["acc"]
    message = up.problem(samples(sst2=edited))
    assert "line 7: lm-evaluation-harness counts" in message
    assert "disagrees on 1 row" in message


def test_choices_that_the_task_lists_the_wrong_way_round_stop():
    assert "doc_to_choice" in up.problem(samples(sst2=choices("sst2", SENTIMENT[::-1])))


def test_a_task_without_accuracy_is_checked_by_its_pairs():
    def with_pairs(shift):
        for one, (_, gold, answer) in zip(
            choices("cola", ["no", "yes"]), records("cola", 40), strict=True
        ):
            del one["acc"]
            yield one | {"mcc": [int(gold), int(answer + shift) % 2]}

    assert len(up.answers(samples(cola=with_pairs(0)), "cola").values) == 40
    assert "disagrees on 40 rows" in up.problem(samples(cola=with_pairs(1)))


def test_filters_are_chosen_and_the_whole_answer_is_kept():
    files, model = samples(rte_cot=generations()), up.model("rte")
    assert "filters: strict and loose. To choose the one that counts, pass --filter" in up.problem(
        files
    )
    assert "none named 'other'" in up.problem(files, filter="other")
    strict = up.answers(files, "rte", filter="strict")
    assert (strict.values == np.where(np.arange(277) % 4, model, -1)).all()
    assert strict.raw[1][slice(*strict.marks[1])] == up.named("rte")[1]
    assert strict.raw[0].startswith("Hmm.\nI would say")
    for hints in ({"filter": "loose"}, {"extract": True}):
        assert (up.answers(files, "rte", **hints).values == model).all()


def test_the_only_filter_needs_no_choice():
    assert up.answers(samples(rte=generations(["strict"])), "rte", filter="other").invalid == 70


def test_results_have_users_own_names_and_filters():
    files = results(
        sst2_p3={"acc,none": 0.75, "acc_stderr,none": 0.1, "sample_len": 24},
        rte_cot={"exact_match,strict": 0.25, "exact_match,loose": 0.5},
        hellaswag={"acc,none": 0.3},
    )
    assert "pass --filter" in up.problem(files)
    found = up.read(files, filter="loose")
    assert found.reported == {"sst2": {"accuracy": 75}, "rte": {"accuracy": 50}}
    assert found.reported_rows == {"sst2": 24}


def test_other_benchmarks_tasks_are_left_out():
    def foreign(key, rows):
        for one in choices(key, ["no", "yes"], rows=rows):
            yield one | {"doc": {"goal": f"Otra frase, la {one['doc_id']}.", "idx": one["doc_id"]}}

    own = {"sst2": choices("sst2", SENTIMENT), "my_task": choices("rte", ["yes", "no"])}
    others = {
        "piqa": foreign("rte", 277),
        "wnli_es": foreign("wnli", 71),
        "boolq": foreign("rte", 9),
    }
    found = up.read({f"rte/{name}": text for name, text in samples(**own, **others).items()})
    assert (found.problems, list(found.predictions), len(found.skipped)) == ((), ["sst2", "rte"], 3)
    assert "a SuperGLUE task" in " ".join(one.message for one in found.notices)


@pytest.fixture
def prompts(tmp_path):
    own = {
        "sst2_p1": choices("sst2", SENTIMENT),
        "sst2_p2": choices("sst2", ["bad", "good"], rows=30),
        "rte": choices("rte", ["True", "False"]),
    }
    scores = {name: {"acc,none": 0.5} for name in own}
    return up.write(tmp_path / "out", samples(**own) | results(**scores))


def test_several_prompts_are_runs_to_compare(cli, prompts, glue):
    shown = json.loads(cli("score", prompts, "--json").out)["runs"]
    assert [(run["prompt"], run["tasks"]["sst2"]["n"]) for run in shown] == [("p1", 40), ("p2", 30)]
    assert "board --shared-rows" in cli("add", prompts, "--name", "mine", "--set", "shots=4").out
    info = store.find_run(glue, "mine-p2").info
    assert (info.metadata, info.group) == ({"model": "org/model", "shots": 4}, None)
    assert info.task_metadata == {"sst2": {"prompt": "p2"}, "rte": {"prompt": "default"}}
    assert len(glue_core.board(shared_rows=True, only=["mine-p1", "mine-p2"])) == 2


def test_where_one_run_is_needed_the_prompt_is_asked_for(cli, prompts):
    with pytest.raises(glue_core.InputError, match=r"p1 and p2\. .* pass prompt="):
        glue_core.score(prompts)
    assert glue_core.score(prompts, prompt="sst2_p2").tasks["sst2"].n == 30
    assert "pass --prompt" in cli("pack", prompts, "-o", prompts.parent / "a.zip").err
    assert "no prompt 'p9'" in cli("score", prompts, "--prompt", "p9").err


def test_samples_alone_get_their_model_from_the_results_beside_them(prompts, glue):
    glue_core.add(next(prompts.glob("samples_sst2_p1*")), "one")
    run = store.find_run(glue, "one")
    assert run.info.metadata == {"prompt": "p1", "model": "org/model", "shots": 5}
    assert list(run.card.tasks) == ["sst2"]


def test_long_prompts_are_dropped_while_reading(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UPLOAD_BYTES", limits.MB)
    files = samples(sst2=choices("sst2", ["bad", "good"], [1, 0], 872, prompt="Shot. " * 400))
    folder = up.write(tmp_path / "whole", files)
    assert len(ingest.gather([folder])[0].data) < len(*files.values()) / 10
    assert glue_core.score(folder).tasks["sst2"].score == pytest.approx(
        100 * (up.model("sst2") == up.gold("sst2")).mean()
    )
    up.write(folder, {name: text[:-40] for name, text in files.items()})
    with pytest.raises(glue_core.InputError, match="line 872: this is not valid JSON"):
        glue_core.score(folder)


def test_results_on_other_data_are_left_out():
    paths = {"wnli_p1": "nyu-mll/glue", "wnli_es": "someone/wnli-es"}
    document = {
        "results": {"wnli_p1": {"acc,none": 0.5}, "wnli_es": {"acc,none": 0.25}},
        "configs": {name: {"dataset_path": path} for name, path in paths.items()},
    }
    found = up.read({"results.json": json.dumps(document)}, filter="strict")
    assert (found.reported, found.prompts) == ({"wnli": {"accuracy": 50}}, ())
    assert "filter 'strict' was not used" in found.notices[-1].message


def test_a_task_with_its_usual_name_goes_with_every_prompt():
    own = {name: choices("sst2", SENTIMENT) for name in ("sst2", "sst2_p2")}
    found = up.read(samples(**own, rte=choices("rte", ["yes", "no"])), prompt="p2")
    assert (found.prompts, list(found.predictions)) == (("default", "p2"), ["sst2", "rte"])


def test_no_shared_rank_is_offered_for_results_without_samples(cli, tmp_path):
    scores = {name: {"acc,none": 0.5, "sample_len": 24} for name in ("sst2_p1", "sst2_p2")}
    said = cli("add", up.write(tmp_path / "out", results(**scores)), "--name", "mine").out
    assert "Saved 2 runs" in said
    assert "--shared-rows" not in said

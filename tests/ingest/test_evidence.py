"""What a file's own labels, sentences and ids show outweighs its headings."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import InputError
from glue_core.cli.show import as_flags
from tests.generated import hide_labels
from tests.ingest import made_up as up

GOLD, MODEL = up.gold("sst2"), up.model("sst2")
THREE_GOLD, THREE = up.gold("mnli_matched"), up.model("mnli_matched")
RANDOM = np.random.default_rng(0)
SHUFFLE = RANDOM.permutation(872)
CHANCE = np.where(MODEL, 0.5, 0) + RANDOM.uniform(0.01, 0.49, 872)
SAID = np.array(["It reads as negative.", "Answer: **positive**"])[MODEL]


@pytest.fixture(autouse=True)
def labels():
    up.install("sst2", "stsb", "rte", "mrpc", "mnli_matched", "mnli_mismatched")


def csv(rows=slice(None), **columns):
    return pd.DataFrame(columns).iloc[rows].to_csv(index=False)


def values(content, key="sst2", **hints):
    return up.answers({f"{key}.csv": content}, key, **hints).values


def refusal(content, key="sst2", **hints):
    return up.problem({f"{key}.csv": content}, **hints)


def remarks(files, **hints):
    return " ".join(one.worded(as_flags) for one in up.read(files, **hints).notices)


@pytest.mark.parametrize("heading", ["answer", "label", "output", "class", "col1"])
@pytest.mark.parametrize(
    "gold", [GOLD, GOLD == 1, GOLD + 1, np.array(["neg", "pos"])[GOLD], np.array(["B", "A"])[GOLD]]
)
def test_the_gold_column_is_not_scored(heading, gold):
    words = np.array(["negative", "positive"])[MODEL]
    assert (values(csv(**{heading: gold, "mine": words})) == MODEL).all()
    assert (values(csv(**{heading: gold, "prob": CHANCE})) == MODEL).all()
    assert refusal(csv(**{heading: gold, "response": SAID})).endswith("pass --extract.")
    assert (values(csv(**{heading: gold, "response": SAID}), extract=True) == MODEL).all()


@pytest.mark.parametrize("scale", [1, 0.2, 20])
def test_a_rescaled_gold_column_is_not_scored(scale):
    content = csv(answer=up.gold("stsb") * scale, cosine=up.model("stsb") / 5)
    assert values(content, "stsb") == pytest.approx(up.model("stsb") / 5)


def test_gold_that_is_headed_as_predictions_raises_a_question():
    assert "'prediction' is the same as the true labels" in refusal(csv(prediction=GOLD, x=MODEL))


@pytest.mark.parametrize("heading", ["label", "y_true", "answer", "x"])
def test_the_true_labels_alone_are_scored_only_if_their_column_is_named(heading):
    files = {"sst2.csv": csv(idx=range(872), **{heading: GOLD})}
    assert up.codes(files) == ["only_true_labels"]
    assert "score is perfect" in up.warnings(up.card(files, column=heading))


def test_a_perfect_column_without_a_heading_needs_a_name_that_says_predictions():
    lines = "\n".join(map(str, GOLD))
    assert up.codes({"sst2.txt": lines}) == ["only_true_labels"]
    assert "score is perfect" in up.warnings(up.card({"sst2_predictions.txt": lines}))


def test_rescaled_gold_that_is_named_is_scored_with_a_warning():
    rescaled = {"stsb.csv": csv(a=up.gold("stsb") / 5, b=up.model("stsb"))}
    assert "score is perfect" in up.warnings(up.card(rescaled, column="a"))


@pytest.mark.parametrize("columns", [{"answer": 1, "guessed": 0}, {"label": 1, "prob": 0.3}])
def test_without_labels_doubt_is_a_question(columns):
    noise = {
        k: RANDOM.random(1821) if v == 0.3 else RANDOM.integers(0, 2, 1821)
        for k, v in columns.items()
    }
    assert "pass --column" in refusal(csv(**noise))


def test_hidden_labels_are_no_evidence(glue):
    hidden, other = (
        np.array(glue.tasks["rte"].labels)[f("rte", "test")] for f in (up.gold, up.model)
    )
    hide_labels(glue, hidden)
    as_gold, shuffled = (csv(a=labels, b=other) for labels in (hidden, hidden[::-1]))
    assert refusal(as_gold, "rte") == refusal(shuffled, "rte")
    assert len(values(csv(label=hidden[::-1], prediction=other), "rte")) == 3000


def test_misplaced_rows_are_refused_and_the_first_is_named():
    rows = np.r_[:600, 600 + RANDOM.permutation(272)]
    wrong = np.flatnonzero(GOLD[rows] != GOLD)
    message = refusal(csv(rows, label=GOLD, prediction=MODEL))
    assert message.startswith(f"sst2.csv, line {wrong[0] + 2}: the rows are not in the order")
    assert f"on {len(wrong)} rows of 872" in message
    assert "--" not in message


def test_a_few_corrected_labels_do_no_harm():
    corrected = np.where(np.arange(872) < 3, 1 - GOLD, GOLD)
    assert (values(csv(label=corrected, prediction=MODEL)) == MODEL).all()


def test_a_file_of_true_labels_shows_misplaced_rows_too():
    def saved(rows):
        logits = np.stack([1 - CHANCE, CHANCE], axis=1)[rows]
        return {"sst2/predictions.npy": up.npy(logits), "sst2/label_ids.npy": up.npy(GOLD[rows])}

    assert (up.answers(saved(slice(None)), "sst2").values == MODEL).all()
    assert "true labels in label_ids.npy differ" in up.problem(saved(SHUFFLE))
    output = SimpleNamespace(predictions=np.eye(2)[MODEL][SHUFFLE], label_ids=GOLD[SHUFFLE])
    with pytest.raises(InputError, match="true labels in label_ids differ"):
        glue_core.score({"sst2": output})


def test_the_gold_column_settles_the_order_and_the_report_says_so():
    bert = np.array([1, 2, 0])
    files = {"mnli-m.csv": csv(label=bert[THREE_GOLD], prediction=bert[THREE])}
    assert (up.answers(files, "mnli_matched").values == THREE).all()
    assert "order of the true labels in column 'label' (0 = contradiction," in remarks(files)


def test_predictions_in_another_order_than_the_gold_column_are_stopped():
    message = up.problem({"mnli-m.csv": csv(label=THREE_GOLD, prediction=2 - THREE)})
    assert message.endswith("pass --labels contradiction,neutral,entailment.")
    assert message.count("--labels") == 1


def test_the_gold_columns_own_words_are_the_predictions_words():
    words = np.array(["thumbs down", "thumbs up"])
    assert (values(csv(truth=words[GOLD], pred=words[MODEL])) == MODEL).all()


def test_of_two_id_columns_the_files_true_labels_choose_or_else_the_user():
    columns = {"index": range(872), "id": SHUFFLE, "prediction": MODEL[SHUFFLE]}
    assert (values(csv(**columns, label=GOLD[SHUFFLE])) == MODEL).all()
    content = csv(**columns)
    assert list(up.read({"sst2.csv": content}).questions[0].choices) == ["index", "id"]
    assert (values(content, id_column="id") == MODEL).all()
    assert (values(content, id_column="index") == MODEL[SHUFFLE]).all()
    assert "no column 'uid'" in refusal(content, id_column="uid")
    test = csv(index=range(1821), id=RANDOM.permutation(1821), prediction=up.model("sst2", "test"))
    assert refusal(test).endswith("pass --id-column.")


def test_ids_may_be_text():
    content = csv(SHUFFLE, key=[f"request-{n}" for n in range(872)], prediction=MODEL)
    assert (values(content) == MODEL).all()


def test_sentences_place_a_part_and_show_its_task_and_split():
    content = csv(SHUFFLE[:300], text=up.sentences("sst2", "sentence"), prediction=MODEL)
    for name in ("sst2_test.csv", "outputs.csv"):
        found = up.answers({name: content}, "sst2")
        assert (found.rows == np.sort(SHUFFLE[:300])).all()
        assert (found.values == MODEL[found.rows]).all()
    assert refusal(content, split="test").endswith("pass --split dev.")


def test_the_true_labels_show_the_section():
    gold, model = up.gold("mnli_mismatched"), up.model("mnli_mismatched")
    content = csv(slice(500), idx=range(len(gold)), label=gold, prediction=model)
    assert list(up.read({"mnli.csv": content}).predictions) == ["mnli_mismatched"]


def test_a_part_of_dev_that_is_called_test_gets_the_hint():
    files = {"sst2_test.csv": csv(SHUFFLE[:436], idx=range(872), prediction=MODEL)}
    assert up.problem(files).endswith("pass --split dev.")
    assert len(up.answers(files, "sst2", split="dev").values) == 436


@pytest.mark.parametrize("name", ["sst2_rank{}.csv", "rank{}/sst2.csv", "out.{}.csv"])
def test_shards_are_one_task(name):
    padded = np.r_[:872, :4]
    files = {name.format(n): csv(padded[n::6], idx=range(872), pred=MODEL) for n in range(6)}
    assert (up.answers(files, "sst2").values == MODEL).all()
    assert "Dropped 4 repeated rows" in remarks(files)


@pytest.mark.parametrize("own_ids", [{}, {"index": np.arange(872) // 2}])
def test_shards_are_placed_by_their_sentences(own_ids):
    columns = {**own_ids, "sentence": up.sentences("sst2", "sentence"), "pred": MODEL}
    files = {f"sst2_gpu{n}.csv": csv(slice(n, None, 2), **columns) for n in range(2)}
    assert (up.answers(files, "sst2").values == MODEL).all()


@pytest.mark.parametrize("name", ["sst2_seed{}.csv", "sst2_{}shot.csv"])
def test_runs_are_not_taken_for_shards(name):
    files = {name.format(n): csv(slice(n, None, 2), idx=range(872), pred=MODEL) for n in range(2)}
    assert up.problem_code(files, split="dev") == "two_files_for_one_task"


def test_a_bad_cell_is_named_by_its_shard():
    cells = np.where(np.arange(872) == 5, "?", MODEL)
    files = {f"sst2_{n}.csv": csv(slice(n, None, 2), idx=range(872), pred=cells) for n in range(2)}
    assert up.problem(files).startswith("sst2_1.csv, line 4: '?'")


def test_repeats_must_agree():
    content = csv(idx=np.r_[:872, 0], prediction=np.r_[MODEL, 1 - MODEL[0]])
    assert "line 874: this example is repeated" in refusal(content)


def test_padding_without_ids_is_named_and_test_is_not_suggested():
    message = up.problem({"MRPC.tsv": up.tsv(np.resize(up.model("mrpc"), 416))})
    assert "8 rows too many for dev" in message
    assert "--" not in message


@pytest.mark.parametrize("codes", [[1, 2, 3], [3, 2, 1], [2, 3, 1], ["A", "B", "C"]])
@pytest.mark.parametrize("keep_invalid", [False, True])
def test_the_advice_for_other_codes_gives_the_true_score(codes, keep_invalid):
    files = {"mnli-m.csv": csv(prediction=np.array(codes)[THREE])}
    message = up.problem(files, keep_invalid=keep_invalid)
    assert ("count from 1" in message) == (1 in codes)
    words = tuple(message.removesuffix(".").split("pass --answers ")[1].split(","))
    assert (up.answers(files, "mnli_matched", answers=words).values == THREE).all()


def test_the_advice_for_one_file_leaves_the_others_as_they_are():
    files = {"mnli-m.csv": csv(prediction=THREE + 1), "rte.csv": csv(prediction=up.model("rte"))}
    words = ("1=entailment", "2=neutral", "3=contradiction")
    assert up.problem(files).endswith(f"--answers {','.join(words)}.")
    assert (up.answers(files, "rte", answers=words).values == up.model("rte")).all()


@pytest.mark.parametrize(
    ("cells", "flag"),
    [
        (np.where(np.arange(872) % 9, MODEL, "n/a"), "--keep-invalid"),
        (np.where(np.arange(872) % 9, MODEL, SAID), "--extract"),
        (np.array(["negative", "great"])[MODEL], "--answers"),
    ],
)
def test_only_the_advice_that_the_file_supports_is_given(cells, flag):
    message = refusal(csv(prediction=cells))
    assert flag in message
    assert message.count(" --") == 1


def test_labels_and_logits_side_by_side_are_one_result():
    names = np.array(up.GLUE.tasks["mnli_matched"].labels)[THREE]
    logits = (np.eye(3)[THREE] + RANDOM.random((len(THREE), 3)) / 2)[:, [2, 0, 1]]
    files = {"mnli-m/preds.txt": "\n".join(names), "mnli-m/logits.npy": up.npy(logits)}
    found = up.answers(files, "mnli_matched")
    assert (found.values == THREE).all()
    assert (found.probabilities.argmax(axis=1) == THREE).all()


@pytest.mark.parametrize(
    "name", ["sst2 copy.csv", "sst2 (1).csv", "sst2 - Copy.csv", "old_sst2.csv"]
)
def test_a_stray_copy_does_not_stop_the_rest(name):
    files = {name: csv(prediction=MODEL), "sst2.csv": csv(prediction=MODEL)}
    assert (up.answers(files, "sst2").values == MODEL).all()
    assert len(up.read(files).skipped) == 1


def test_a_copy_that_differs_is_named():
    files = {"sst2 (1).csv": csv(prediction=GOLD), "sst2.csv": csv(prediction=MODEL)}
    assert (up.answers(files, "sst2").values == MODEL).all()
    assert "named as a copy of sst2.csv, but differs" in remarks(files)


@pytest.mark.parametrize(("name", "rows"), [("boolq.jsonl", 3270), ("wsc_preds.jsonl", 146)])
def test_superglue_is_named_even_if_the_size_fits_glue(name, rows):
    content = "".join(f'{{"idx": {n}, "label": {n % 2}}}\n' for n in range(rows))
    assert up.problem({name: content}).endswith("pass --benchmark superglue.")


@pytest.mark.parametrize("name", ["record.csv", "sst2/cb.csv"])
def test_a_name_that_happens_to_be_superglues_gives_way_to_the_size(name):
    assert (up.answers({name: csv(prediction=MODEL)}, "sst2").values == MODEL).all()


def test_a_tree_names_superglue_and_says_a_problem_once(cli, tmp_path):
    up.write(tmp_path / "a", {f"seed{n}/sst2.csv": csv(prediction=SAID) for n in range(20)})
    error = cli("add", tmp_path / "a", "--pattern", "seed{seed}").err
    assert error.count("--extract") == 1, error
    assert "19 more" in error
    for folder, pattern in (("b", "seed{seed}"), ("c", "seed{seed}/{task}")):
        up.write(tmp_path / folder, {"seed1/boolq/out.csv": csv(x=MODEL[:50])})
        assert "--benchmark superglue" in cli("add", tmp_path / folder, "--pattern", pattern).err


def test_scores_on_a_part_are_partial_until_whole_ones_replace_them(glue, tmp_path):
    def scores(rows):
        content = json.dumps({"eval_accuracy": 0.8, "eval_samples": rows})
        return up.write(tmp_path / str(rows), {"rte/eval_results.json": content})

    own = glue_core.add(scores(100), "mine").tasks["rte"]
    assert (own.n, own.partial, own.reported) == (100, True, True)
    own = glue_core.add(scores(277), into="mine", replace=True).tasks["rte"]
    assert (own.n, own.partial) == (277, False)


def test_scores_in_objects_that_name_their_task():
    items = [{"task_name": f"glue:{t}", "metrics": {"accuracy": 0.75}} for t in ("rte", "qnli")]
    found = up.read({"metrics.json": json.dumps(items)}).reported
    assert found == {"qnli": {"accuracy": 75}, "rte": {"accuracy": 75}}


def test_the_majority_classs_scores_and_distances_get_a_warning():
    collapsed = json.dumps({"eval_accuracy": 279 / 408, "eval_f1": 558 / 687})
    assert "majority class" in remarks({"mrpc/eval_results.json": collapsed})
    assert "majority" not in remarks({"mrpc/eval_results.json": collapsed.replace("0.68", "0.69")})
    assert "may be distances" in up.warnings(up.card({"stsb.csv": csv(x=5 - up.model("stsb"))}))


@pytest.mark.parametrize("heading", ["text", "messages", "prompt_response", "context"])
def test_answers_under_an_inputs_heading_are_the_models(heading):
    words = np.array(["negative", "positive"])[MODEL]
    assert (values(csv(label=GOLD, **{heading: words})) == MODEL).all()
    assert (values(csv(label=GOLD, **{heading: SAID}), extract=True) == MODEL).all()


@pytest.mark.parametrize("gold", [{}, {"label": GOLD}])
def test_a_verdict_is_no_prediction(gold):
    right = (GOLD == MODEL).astype(int)
    assert "no column of predictions" in refusal(csv(idx=range(872), **gold, acc=right))
    assert "'text'" in refusal(csv(**gold, text=SAID, score=right), extract=True)


@pytest.mark.parametrize("key", ["sst2", "rte"])
def test_sentences_within_prompts_place_the_rows(key):
    task = up.task_of(key)
    texts = zip(*(up.sentences(key, column) for column in task.inputs), strict=True)
    examples = [" / ".join(own) for own in texts]
    prompts = [f"{examples[7]} -> 1\n\nNow this: {example}\nLabel:" for example in examples]
    rows = RANDOM.permutation(len(prompts))[:200]
    frame = pd.DataFrame({"prompt": prompts, "prediction": up.named(key)}).iloc[rows]
    found = up.answers({f"{key}.csv": frame.reset_index(drop=True).to_csv()}, key)
    assert (found.rows == np.sort(rows)).all()
    assert (found.values == up.model(key)[found.rows]).all()


def test_scores_headed_by_a_prompts_words():
    model = up.model("rte")
    yes = np.where(model, 0, 0.5) + RANDOM.uniform(0.01, 0.49, 277)
    for columns in (
        {"p_yes": yes},
        {"logit_yes": np.log(yes / (1 - yes))},
        {"logprob_no": np.log(1 - yes), "logprob_yes": np.log(yes)},
        {"nll_entailment": -np.log(yes), "nll_not_entailment": -np.log(1 - yes)},
    ):
        found = up.read({"rte.csv": csv(label=up.gold("rte"), **columns)})
        assert (found.predictions["rte"].values == model).all(), columns


@pytest.mark.parametrize("ids", [{}, {"idx": np.arange(872) // 2}])
def test_shards_that_cannot_be_placed_say_why(ids):
    files = {f"sst2_rank{n}.csv": csv(slice(n, None, 2), **ids, pred=MODEL) for n in range(2)}
    assert up.problem_code(files) == "shards_without_ids"


def test_the_labels_show_that_a_parts_ids_count_from_one():
    found = up.answers(
        {"sst2.csv": csv(slice(100), id=range(1, 873), label=GOLD, pred=MODEL)}, "sst2"
    )
    assert (found.rows == np.arange(100)).all()


def test_test_is_suggested_only_if_the_predictions_do_not_follow_devs_labels():
    assert "--split" not in remarks({"sst2.csv": csv(SHUFFLE[:200], idx=range(872), pred=MODEL)})
    unrelated = csv(SHUFFLE[:200], idx=range(872), pred=MODEL[SHUFFLE])
    assert "pass --split test" in remarks({"sst2.csv": unrelated})


def test_a_mistyped_id_column_is_refused_among_several_files_too():
    files = {"sst2.csv": csv(idx=range(872), pred=MODEL), "rte.csv": csv(pred=up.named("rte"))}
    assert not up.read(files, id_column="idx").problems
    assert "has no column 'uid'" in up.read(files, id_column="uid").problems[0].message


def test_words_for_another_task_leave_a_files_own_words_in_force():
    words = np.array(["thumbs down", "thumbs up"])
    content = csv(truth=words[GOLD], pred=words[MODEL])
    assert (values(content, answers=("yes=entailment",)) == MODEL).all()

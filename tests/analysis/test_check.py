"""Is a score usual for its backbone, and what could explain its gap to a paper?"""

import json

import pytest

import glue_core
from glue_core.analysis.check import usual
from glue_core.results.check import check as question
from glue_core.results.lookup import Query
from tests import generated
from tests.ingest import trainer_files

GALORE, LORA = "RoBERTa-base + GaLore r=4", "RoBERTa-base + LoRA"


@pytest.fixture
def check(cli):
    def run(*arguments):
        done = cli("check", *arguments, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)["tasks"]

    return run


def causes(task):
    return {cause["code"]: cause["message"] for cause in task["causes"]}


def refusal(*arguments, **options):
    with pytest.raises(glue_core.InputError) as raised:
        glue_core.check(*arguments, **options)
    return raised.value.notice


def test_a_students_bert_is_usual(check):
    tasks = check("cola=53", "rte=62", "--backbone", "bert-base-uncased")
    assert tasks == glue_core.check({"cola": 53, "rte": 62}, "BERT-base")["tasks"]
    for task in tasks.values():
        assert task["outcome"] == "usual" and task["usual"][0] < task["score"] < task["usual"][1]
        assert "bert-base-uncased" in [each["name"] for each in task["references"]]
        assert all(each["source"] for each in task["references"]) and not task["causes"]


def test_galore_44_is_usual_and_six_examples(check):
    tasks = check("cola=59.56", "rte=77.25", "--against", GALORE)
    assert [task["outcome"] for task in tasks.values()] == ["usual", "usual"]
    assert [list(causes(task)) for task in tasks.values()] == [["noise"], ["noise"]]
    assert "2.2 points is 6 of RTE's 277" in causes(tasks["rte"])["noise"]


@pytest.mark.parametrize("typed", ["mrpc=89.71", "mrpc_accuracy=0.8971"])
def test_galore_25_is_f1_against_accuracy(check, typed):
    task = check(typed, "--against", GALORE)["mrpc"]
    assert task["outcome"] == "usual" and task["against"] == {"score": 92.25, "metric": "f1"}
    assert list(causes(task)) == ["metric"] and "F1 near 92.5" in causes(task)["metric"]


def test_lora_151_is_low_and_the_paper_starts_from_mnli(check):
    task = check("rte=60", "--backbone", "roberta-base", "--against", LORA)["rte"]
    assert task["outcome"] == "low" and next(iter(causes(task))) == "starts_from_mnli"
    assert "about 79" in causes(task)["starts_from_mnli"] and "noise" not in causes(task)


def test_lora_35_is_collapsed(check):
    task = check("cola=0", "--backbone", "roberta-large")["cola"]
    assert task["outcome"] == "collapsed" and list(causes(task)) == ["collapse"]


@pytest.mark.parametrize("paper", ["cola=64", "RoBERTa-base + FourierFT"])
def test_vb_lora_1_is_the_best_epoch_of_its_own_log(check, tmp_path, paper):
    scores = enumerate((0.51, 0.646, 0.62, 0.603), start=1)
    log = [trainer_files.evaluation(epoch, matthews_correlation=mcc) for epoch, mcc in scores]
    (folder := tmp_path / "cola").mkdir()
    (folder / "trainer_state.json").write_text(trainer_files.state(log))
    (folder / "config.json").write_text('{"_name_or_path": "roberta-base"}')
    glue_core.add(folder, "mine")
    for mine in ("mine", folder):
        task = check(mine, "--against", paper)["cola"]
        assert (task["score"], task["outcome"]) == (pytest.approx(60.3), "usual")
        assert next(iter(causes(task))) == "best_epoch"
        assert "64.6 at epoch 2" in causes(task)["best_epoch"]
    glue_core.add(folder, "best", epoch="best")
    assert "best_epoch" not in causes(check("best", "--against", "cola=68")["cola"])


def test_a_real_log_gives_its_peak(check, samples):
    task = check(samples / "lora-logs" / "cola-lorafa", "--against", LORA)["cola"]
    assert "60.1 at epoch 58" in causes(task)["best_epoch"]


@pytest.mark.parametrize(
    ("typed", "outcome", "cause"),
    [
        ("rte=86.6", "high", "starts_from_mnli"),
        ("sst2=99.5", "high", "leak"),
        ("mrpc=93.5", "high", "metric"),
        ("qqp=88", "low", "metric"),
        ("mrpc=81.2", "low", "collapse"),
        ("rte=52.7", "collapsed", "collapse"),
        ("rte=47.3", "collapsed", "collapse"),
        ("mnli=32.7", "collapsed", "collapse"),
        ("mrpc=68.4", "collapsed", "collapse"),
        ("mrpc_f1=81.2", "collapsed", "collapse"),
        ("qqp_f1=0", "collapsed", "collapse"),
    ],
)
def test_unusual_scores(check, typed, outcome, cause):
    (task,) = check(typed, "--backbone", "roberta-base").values()
    assert task["outcome"] == outcome and cause in causes(task)


def test_another_subset_and_another_backbone_are_causes(check):
    task = check("rte=70", "--backbone=roberta-base", "--against", "RoBERTa-large + LoReFT")["rte"]
    assert {"backbone", "dev_subset"} <= causes(task).keys()
    assert "138 of its 277" in causes(task)["dev_subset"]


def test_references_are_honest_runs_and_count_once(check):
    def names(task, backbone):
        return [
            each["name"] for each in check(f"{task}=70", "--backbone", backbone)[task]["references"]
        ]

    on_rte = " ".join(names("rte", "roberta-base"))
    assert "GaLore r=4" in on_rte and LORA in names("cola", "roberta-base")
    assert (
        LORA not in names("rte", "roberta-base") and "ReFT" not in on_rte and "INT8" not in on_rte
    )
    on_deberta = " ".join(names("cola", "deberta-v3-base"))
    assert (
        "AdaLoRA paper" in on_deberta
        and "ModernBERT" not in on_deberta
        and "2-bit" not in on_deberta
    )
    assert "roberta-large-mnli" not in names("rte", "roberta-large")


def test_a_model_is_no_reference_for_itself_nor_a_users_run_for_others(glue, check):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte"], metadata={"backbone": "bert-base-cased"})
    for name in ("bert-base-uncased", "BERT-base-cased (run_glue.py)"):
        names = [each["name"] for each in check(name)["rte"]["references"]]
        assert len(names) == 6 and not {name, "mine"} & set(names)


def test_a_reference_falls_in_the_range_of_the_others_and_ten_points_less_does_not(glue):
    inside, ranges = [], 0
    for backbone in usual.backbones_with_references(glue):
        for task, metric in ((t, m) for t in glue.tasks.values() if t.in_score for m in t.metrics):
            whole = usual.usual(glue, backbone, task, metric)
            for left_out in whole.references:
                if rest := usual.usual(glue, backbone, task, metric, left_out.entry).range:
                    inside.append(rest[0] <= left_out.score <= rest[1])
            if whole.range and task.key in ("rte", "cola"):
                ranges += 1
                assert whole.median - 10 < whole.range[0], (backbone, task.key)
    assert len(inside) > 500 and ranges >= 10 and sum(inside) >= 0.9 * len(inside)


def test_too_few_references_give_unknown_but_a_collapse_is_still_seen(check):
    tasks = check("rte=70", "cola=0", "--backbone", "xlnet-base-cased")
    assert (tasks["rte"]["outcome"], tasks["rte"]["usual"]) == ("unknown", None)
    assert len(tasks["rte"]["references"]) == 1 and tasks["cola"]["outcome"] == "collapsed"
    assert check("t5-small")["cola"]["outcome"] == "collapsed"
    assert check("t5-small")["wnli"]["outcome"] == "unknown"  # one answer is normal there


def test_an_unknown_backbone_gets_the_nearest_names():
    problem = refusal({"rte": 60}, "roberta")
    assert problem.code == "unknown_backbone" and "RoBERTa-base" in problem.message
    assert refusal({"rte": 60}).code == refusal("tfidf").code == "no_backbone"
    glue_core.add({"rte": 60.5}, "mine", metadata={"backbone": "me/roberta-base-tuned"})
    result = glue_core.check("mine")
    assert result["tasks"]["rte"]["outcome"] == "unknown"
    assert "RoBERTa-base" in result["warnings"][0]["message"]
    assert refusal("ERNIE", "roberta-base").code == "not_on_dev"


@pytest.mark.parametrize(
    "words",
    [
        ["cola=53.2", "rte=62"],
        ["CoLA=0.532", "RTE=.62"],
        ["cola=53,2", "rte=62%"],
        ["cola=53.2, rte=62"],
        ["cola_mcc=53.2,rte.accuracy=62"],
    ],
)
def test_scores_as_people_type_them(check, words):
    tasks = check(*words, "--backbone", "bert-base-uncased")
    assert {key: task["score"] for key, task in tasks.items()} == {"cola": 53.2, "rte": 62}


@pytest.mark.parametrize(
    "words",
    [
        ["cola=0.53", "rte=62"],
        ["rte=162"],
        ["rte=-3"],
        ["rte=high"],
        ["stsb=nan"],
        ["rte=60", "RTE=61"],
        ["mrpc=88", "mrpc_f1=91"],
        ["mrpc=88/91"],
        ["rte_f1=60"],
        ["rte", "60"],
        ["rtx=60"],
    ],
)
def test_an_ambiguous_or_impossible_score_is_refused_by_name(cli, words):
    done = cli("check", *words, "--backbone", "roberta-base")
    assert done.code == 2 and not done.out
    assert words[0].partition("=")[0].casefold() in done.err.casefold()


def test_a_check_saves_nothing_and_has_a_frame_and_a_chart(home):
    result = glue_core.check({"rte": 60}, against=LORA)
    assert result.to_frame()[["task", "outcome"]].to_numpy().tolist() == [["rte", "low"]]
    assert "Usual for RoBERTa-base" in result.chart().to_json()
    assert not list(home.glob("runs/*/*"))


def test_a_stronger_backbone_is_not_taken_for_a_start_from_mnli(check):
    task = check("rte=78", "--backbone", "roberta-base", "--against", "RoBERTa-large")["rte"]
    assert "backbone" in causes(task) and "starts_from_mnli" not in causes(task)


def test_a_high_score_that_was_read_as_out_of_one_says_so():
    codes = {
        score: [
            each["code"] for each in glue_core.check({"cola": score}, "roberta-large")["warnings"]
        ]
        for score in (0.9, 0.66, 90)
    }
    assert codes == {0.9: ["read_as_out_of_one"], 0.66: [], 90: []}


def test_a_low_score_always_has_a_next_step_and_a_run_can_be_checked_on_one_task(check):
    assert list(causes(check("rte=58", "--backbone", "bert-base")["rte"])) == ["training"]
    assert list(check("bert-base-uncased", "--task", "rte")) == ["rte"]


@pytest.mark.parametrize("scores", [{"cola": "0"}, {"cola": "0.8%"}, {"mrpc_accuracy": "0.875"}])
def test_checked_scores_are_saved_as_they_were_checked(glue, tmp_path, scores):
    result = question.check(scores, Query(glue), "bert-base-cased")
    (tmp_path / "typed scores.txt").write_text(result.as_table_of_scores())
    glue_core.add(tmp_path / "typed scores.txt")
    assert glue_core.check("My BERT-base")["tasks"] == result.to_json()["tasks"]

"""A table's models become self-reported runs."""

import json
import zipfile

import pytest

import glue_core
from glue_core import store, submissions
from glue_core.errors import InputError
from glue_core.ingest import ReadOptions
from glue_core.render.notebook import shown
from glue_core.results.submitting import adding
from glue_core.submissions import saving
from glue_core.submissions.describing import destination
from tests import generated
from tests.refusals import raises_code


@pytest.fixture
def add(tmp_path, glue):
    def of(given, metrics=None, split=None, **options):
        if isinstance(given, str):
            (tmp_path / "results.csv").write_text(given)
            given = tmp_path / "results.csv"
        read_options = ReadOptions.parse({"split": split, "metrics": metrics})
        plan = submissions.plan(given, glue, read_options, destination=destination(**options))
        return adding.result(saving.save(plan))

    return of


def own(glue):
    return {name: run.info for name, run in store.catalogue(glue).runs.items() if not run.built_in}


def test_the_real_workbook_has_sixteen_entries(add, glue, samples):
    result = add(samples / "score-sheet")
    lora = own(glue)["LoRA (epsilon = 8)"]
    assert len(own(glue)) == len(result.to_json()["runs"]) == 16
    assert (round(lora.reported["sst2"]["accuracy"], 2), lora.parameters) == (75.34, 8450)
    assert lora.unnamed == pytest.approx({"qqp": 69.08, "mnli": 46.40}, abs=0.005)
    assert len(shown(result).to_frame()) == 16 * 4
    chart = shown(result).chart()
    assert "Average of 4 tasks" in chart.to_json()
    assert len(chart.to_dict()["datasets"].popitem()[1]) == 16


def test_the_real_markdown_table_asks_and_keeps_its_spreads(add, glue, shared):
    with raises_code("pair_unordered"):
        add(shared / "faults" / "score-table")
    add(shared / "faults" / "score-table", "mrpc=f1/accuracy")
    assert {name: info.spreads for name, info in own(glue).items()} == {
        "full": {"cola/matthews_correlation": 0.8},
        "lora-r8": {"cola/matthews_correlation": 1.1},
    }
    assert own(glue)["full"].reported["mrpc"] == {"f1": 92.0, "accuracy": 89.0}


def test_seeds_become_a_group(add, glue):
    add("model,seed,task,score\na,1,rte,70\na,2,rte,74\nb,1,rte,60\na,1,qqp,88\na,2,qqp,90")
    entry = next(entry for entry in store.entries(glue, "dev") if entry.name == "a")
    assert [(run.name, run.info.seed) for run in entry.runs] == [("a-seed1", 1), ("a-seed2", 2)]
    assert (entry.kind, entry.score(glue.tasks["rte"])) == ("self-reported", 72)
    assert entry.unnamed == {"qqp": 89}
    add("seed,rte\n1,70\n2,74\nmean,72", name="c")
    assert "c-seedmean" not in own(glue)
    assert own(glue)["c-seed2"].group == "c"


def test_every_name_is_checked_before_the_first_is_saved(add, glue):
    add({"rte": 50}, name="b")
    for text, message in [
        ("Model,RTE\na,70\nb,71", "already a run named 'b'"),
        (f"Model,RTE\na,70\n{'c' * 200},71", "must have 1 to 120 characters"),
        ("Model,seed,RTE\na,1,70\nb,1,71", "'b' is the name of a run outside this group"),
        ("Model,seed,RTE\na,1,70\na-seed1,,71", "'a-seed1' twice"),
    ]:
        with pytest.raises(InputError, match=message):
            add(text)
    assert list(own(glue)) == ["b"]
    add("Model,RTE\na,70\nb,71", name="paper", metadata={"gpu": "T4"}, link="", seed=None)
    assert own(glue)["paper-b"].metadata == {"gpu": "T4"}
    add("Model,RTE\na,70\nb,71", replace=True)
    assert own(glue)["b"].reported == {"rte": {"accuracy": 71}}


def test_plain_scores_need_a_name_and_join_a_run(add, glue):
    with raises_code("no_name"):
        add({"cola": 62.6})
    card = add({"cola": "62.6±1", "qqp": 88}, name="mine")
    assert (card.tasks["cola"].score, card.to_json()["name"]) == (62.6, "mine")
    add({"mrpc": "90±2"}, into="mine")
    assert own(glue)["mine"].unnamed == {"qqp": 88, "mrpc": 90}
    with pytest.raises(InputError, match="already has MRPC"):
        add({"mrpc_f1": 91}, into="mine")
    with pytest.raises(InputError, match="kept apart"):
        add({"stsb": 91}, into="mine", split="test")
    add({"mrpc_f1": 91}, into="mine", replace=True)
    mine = own(glue)["mine"]
    assert mine.reported["mrpc"] == {"f1": 91}
    assert (mine.unnamed, mine.spreads) == ({"qqp": 88}, {"cola/matthews_correlation": 1})
    with pytest.raises(InputError, match="already has MRPC, with its metrics named"):
        add({"mrpc": 92}, into="mine", replace=True)
    with pytest.raises(InputError, match="into=False"):
        add("Model,RTE\na,70\nb,71", into="mine")


def test_a_table_in_a_zip_is_read(cli, tmp_path):
    with zipfile.ZipFile(tmp_path / "results.zip", "w") as archive:
        archive.writestr("a.csv", "Model,RTE\na,70")
    (run,) = json.loads(cli("score", tmp_path / "results.zip", "--json").out)["runs"]
    assert (run["name"], run["tasks"]["rte"]["score"]) == ("a", 70)


def test_score_prints_the_usual_scorecard_and_saves_nothing(cli, glue, tmp_path):
    (tmp_path / "scores.json").write_text('{"cola": 0.626, "mrpc": "0.889/0.848"}')
    assert "--metrics mrpc=f1/accuracy" in cli("score", tmp_path / "scores.json").err
    done = cli("score", tmp_path / "scores.json", "--metrics", "mrpc=f1/acc", "--json")
    tasks = json.loads(done.out)["tasks"]
    assert (tasks["cola"]["score"], tasks["cola"]["reported"]) == (62.6, True)
    assert tasks["mrpc"]["metrics"] == {"f1": 88.9, "accuracy": 84.8}
    assert not own(glue)


@pytest.mark.parametrize(("form", "name"), [("csv", "board.csv"), ("markdown", "board.md")])
def test_glueboards_own_export_is_refused_by_name(cli, tmp_path, form, name):
    (tmp_path / name).write_text(cli("board", "--format", form).out, encoding="utf-8")
    assert "was exported by Glueboard" in cli("score", tmp_path / name).err


def test_a_table_with_seeds_and_a_setting_is_a_sweep(add):
    add("model,lr,seed,cola,rte\na,1e-4,1,60,70\na,1e-4,2,62,72\na,3e-4,1,64,60\na,3e-4,2,66,62")
    (row,) = glue_core.board(only="a", tasks="cola,rte")
    assert row["tasks"] == {"cola": 65, "rte": 71}
    assert row["selected"] == {"cola": {"lr": "3e-4"}, "rte": {"lr": "1e-4"}}


def test_a_table_cannot_replace_predictions(add, glue):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte"])
    with pytest.raises(InputError, match="has predictions for RTE"):
        add({"rte": 99}, into="mine", replace=True)


def test_every_score_of_a_table_is_shown_somewhere(add, cli, tmp_path):
    add("Model,MRPC (acc),QQP\nmine,90.2±0.4,91.9")
    scores = glue_core.scores().query("run == 'mine'")
    assert scores[["metric", "value"]].to_numpy().tolist() == [
        ["accuracy", 90.2],
        ["unnamed", 91.9],
    ]
    assert "pass --preset paper" in cli("board", "--only", "mine").err
    cli("report", "mine", "-o", tmp_path / "report.html")
    assert "90.2<small>± 0.4" in (tmp_path / "report.html").read_text()

import json
import re

import numpy as np
import pytest
from streamlit import config

import app
from glue_core import datasets, store
from glue_core.predictions import Predictions
from glue_core.server import quota, teams
from tests import generated
from tests.generated import hide_labels
from tests.ingest import made_up
from tests.ingest.harness_files import choices, generations, samples
from tests.pages.looking import address, board, button, cards, control, html, link, rows, words


@pytest.fixture
def values(glue):
    generated.install(glue, ["rte"])
    return generated.predictions(glue, ["rte"], 0.9)["rte"].values


def dropped(at, name, text):
    at.file_uploader[0].upload(name, text.encode()).run()
    assert not at.exception, at.exception[0].stack_trace
    return at


def tasks_shown(at):
    return [row[0] for row in rows(html(at).all("table")[0])]


def saved(at, name, label="Save"):
    control(at, "Name").set_value(name)
    button(at, label).click().run()
    assert not at.exception, at.exception[0].stack_trace
    return at


def test_drop_name_save_and_land_on_the_score_that_was_shown(visit, glue, values):
    at = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    score = re.search(r"RTE score on dev: \*\*([\d.]+)", words(at))[1]
    landed = address(saved(at, "mine"))
    assert "rows=mine" in landed and board(visit(landed))["mine"]["RTE score"] == score
    again = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    assert "same predictions as those of mine" in words(again)
    refusal = saved(again, "mine").error[0].value
    assert "already a run named" in refusal
    assert "More tasks of a run" in refusal


def test_a_seed_lands_on_its_own_score_not_on_its_groups(visit, glue, values):
    generated.add_run(glue, "first", ["rte"], 0.6, group="ours")
    at = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    control(at, "Seed group").set_value("ours")
    assert address(saved(at, "second")) == "./model?benchmark=GLUE&board=Dev&model=second"


@pytest.mark.parametrize(
    ("way", "tasks"), [("More tasks", {"probe", "rte"}), ("A replace", {"rte"})]
)
def test_a_task_goes_into_a_run_or_replaces_it(visit, glue, values, way, tasks):
    generated.add_run(glue, "mine", ["probe", "rte"], 0.5, description="Kept.")
    at = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    choice = control(at, "Save as")
    choice.set_value(next(name for name in choice.options if name.startswith(way))).run()
    control(at, "Which run?").set_value("mine").run()
    assert "overwrites RTE" in at.warning[0].value
    assert ("drops Probe" in at.warning[0].value) == (tasks == {"rte"})
    button(at, "Replace" if tasks == {"rte"} else "Add to").click().run()
    run = store.find_run(glue, "mine")
    assert (set(run.predictions), run.info.description) == (tasks, "Kept.")
    assert (run.predictions["rte"].values == values).all()


@pytest.mark.parametrize("way", ["More tasks of a run", "A replacement for a run"])
def test_scores_are_not_offered_in_the_place_of_predictions(visit, glue, values, way):
    generated.add_run(glue, "mine", ["rte"])
    at = dropped(visit("submit"), "rte_eval_results.json", '{"eval_accuracy": 0.66}')
    control(at, "Save as").set_value(way).run()
    control(at, "Which run?").set_value("mine").run()
    assert "has predictions for RTE" in at.error[0].value
    assert "rte" in store.find_run(glue, "mine").predictions


def test_real_predictions_are_added_ranked_compared_and_inspected(visit, real, samples):
    for name, figure in (("t5-small-dev", "**69.2**"), ("t5-base-dev", "**74.5**")):
        at, files = visit("submit"), sorted((samples / name).iterdir())
        at.file_uploader[0].set_value([(f.name, f.read_bytes(), "text/plain") for f in files]).run()
        assert figure in words(at)
        assert name in board(visit(address(saved(at, name))))
    at = visit("compare?a=t5-small-dev&b=t5-base-dev")
    assert "significantly better on all 4 tasks, most of all on CoLA" in words(at)
    assert "**76 of 277 examples**" in words(visit(link(at, "RTE")))
    at = visit("diagnostics?models=t5-base-dev&view=Phenomenon&category=Logic")
    assert "37.7" in words(at) and len(cards(at)) == 12


def test_no_message_names_a_flag(visit, real, samples):
    at = visit("submit")
    files = [file for file in (samples / "t5-small-dev").iterdir() if file.stem != "AX"]
    at.file_uploader[0].set_value([(f.name, f.read_bytes(), "text/plain") for f in files]).run()
    assert "To get its inputs, use Texts to predict" in words(at)
    assert "--" not in words(dropped(at, "RTE.tsv", "index\tprediction\n1\tentailment\n2\tmaybe\n"))
    assert button(at, "Save").disabled


def test_a_label_order_is_fixed_in_place(visit, values):
    at = dropped(visit("submit"), "rte.txt", "\n".join(map(str, 1 - values)))
    assert button(at, "Save").disabled
    at.pills[0].set_value("not_entailment, entailment").run()
    assert not button(at, "Save").disabled


def test_one_answer_serves_all_files_and_can_be_changed(visit, glue, values):
    generated.install(glue, ["cola", "sst2"])
    at, made = visit("submit"), {}
    for key in ("rte", "cola", "sst2"):
        made[key] = [generated.predictions(glue, [key], skill)[key].values for skill in (0.9, 0.8)]
        names = glue.tasks[key].labels
        lines = (f"{n},{names[a]},{names[b]}" for n, (a, b) in enumerate(np.transpose(made[key])))
        dropped(at, f"{key}.csv", "\n".join(["id,pred_a,pred_b", *lines]))
    assert len(at.pills) == 1 and button(at, "Save").disabled and not at.error
    at.pills[0].set_value("pred_a").run()
    assert not button(at, "Save").disabled
    saved(at.pills[0].set_value("pred_b").run(), "mine")
    stored = store.find_run(glue, "mine").predictions
    assert all((stored[key].values == made[key][1]).all() for key in made)


def test_a_skipped_file_can_be_taken_back(visit, glue, values):
    at = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    control(dropped(at, "cola.txt", "0\nmaybe"), "Change a file").set_value("cola.txt").run()
    for skip in (True, False):
        control(at, "Skip this file").set_value(skip).run()
        assert button(at, "Save").disabled != skip


def test_a_run_is_renamed_deleted_and_restored(visit, glue):
    generated.add_run(glue, "other", ["probe"])
    before = generated.add_run(glue, "before", ["probe"], seed=1).card
    at = saved(visit("submit", view="Your runs", run="before"), "renamed", "Save changes")
    assert address(at).endswith("run=renamed") and control(at, "Name").value == "renamed"
    button(at, "Delete").click().run()
    assert {"before", "renamed", "other"} & set(store.catalogue(glue).runs) == {"other"}
    assert "Delete" not in [found.label for found in at.button]
    button(visit("submit", view="Your runs"), "Restore").click().run()
    assert store.find_run(glue, "renamed").card == before


@pytest.mark.parametrize("why", ["teams", "address"])
def test_a_hosted_board_is_read_only_for_visitors(visit, why):
    teams.add_team("some") if why == "teams" else config.set_option("server.address", "0.0.0.0")
    for page in ("submit", "data"):
        at = visit(page)
        assert not at.file_uploader
        assert [found.label for found in at.button] == (["Sign in"] if why == "teams" else [])


def test_a_team_pays_before_it_sees_a_hidden_score(visit, glue):
    labels = np.arange(3000) % 2
    hide_labels(glue, labels)
    token, text = teams.add_team("ours"), generated.tsv(glue.tasks["rte"], np.arange(3000) % 3 % 2)
    at = dropped(visit("submit", token), "RTE.tsv", text)
    assert "**RTE** on test, but not scored. The labels are hidden" in words(at)
    assert board(visit(address(saved(at, "ours", "Submit")), token))["ours"]["Rank"].isdigit()
    assert quota.left(teams.teams()["ours"]) == 1
    assert "ours" not in board(visit("leaderboard"))
    assert "no runs yet" in words(visit("submit", teams.add_team("theirs"), view="Your runs"))


def test_pages_show_nothing_of_hidden_labels(visit, glue, monkeypatch, tmp_path):
    """Two sets of labels that give two runs the same scores must give the same pages."""
    a, b = np.arange(3000) % 2, np.arange(3000) // 2 % 2
    first, seen = np.where(np.arange(3000) < 2000, a, b), []
    for number, labels in enumerate([first, np.roll(first, 1000)]):
        monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / str(number)))
        hide_labels(glue, labels)
        teams.add_team("team")
        for name, values in {"a": a, "b": b}.items():
            info = store.RunInfo(name=name, split="test", host_published=True)
            generated.save(info, {"rte": Predictions(values)})
        query = {
            "board": "Official test",
            "task": "RTE",
            "tasks": ["RTE"],
            "model": "a",
            "models": ["a"],
            "a": "a",
            "b": "b",
        }
        drawn = [visit(page, **query) for page in app.PAGES]
        drawn += [visit(page, view="Export", **query) for page in ("leaderboard", "compare")]
        seen.append([(words(at), html(at)) for at in drawn])
        assert "a is ahead of b" in words(drawn[2])
        assert "cannot be tested" in words(drawn[2])
        assert datasets.gold(glue.tasks["rte"], "test") is None
    assert seen[0] == seen[1]


def test_a_file_replaces_the_one_of_its_name_unless_both_are_kept(visit, glue, values):
    generated.install(glue, ["cola"])
    other = generated.tsv(glue.tasks["cola"], generated.predictions(glue, ["cola"])["cola"].values)
    at = dropped(visit("submit"), "predictions.tsv", generated.tsv(glue.tasks["rte"], values))
    assert tasks_shown(dropped(at, "predictions.tsv", other)) == ["CoLA"]
    assert tasks_shown(button(at, "Keep both").click().run()) == ["CoLA", "RTE"]
    assert tasks_shown(button(at, "predictions").click().run()) == ["RTE"]


def test_a_corrected_file_is_read_without_the_old_ones_fixes(visit, glue, values):
    at = dropped(visit("submit"), "out/rte.txt", "\n".join(map(str, 1 - values)))
    control(at, "Change a file").set_value("out/rte.txt").run()
    control(at, "Order of the labels").set_value("not_entailment,entailment").run()
    saved(dropped(at, "rte.txt", "\n".join(map(str, values))), "mine")
    assert (store.find_run(glue, "mine").predictions["rte"].values == values).all()


def test_a_self_reported_run_is_marked_on_its_page(visit):
    saved(dropped(visit("submit"), "rte_eval_results.json", '{"eval_accuracy": 0.66}'), "mine")
    assert html(visit("model?model=mine")).all("gb-badge")[0].text == "Self-reported"


def test_a_run_with_a_published_models_name_is_told_apart(visit, glue):
    generated.add_run(glue, "BERT-Large", ["probe"])
    assert "“BERT-Large (published)”" in visit("model?model=BERT-Large").info[0].value


def test_free_text_is_a_question_with_a_preview(visit, glue, values):
    names = np.array(glue.tasks["rte"].labels)[values]
    texts = ["<b>No idea</b>", *(f"Let me see. Answer: {name}" for name in names[1:])]
    at = dropped(visit("submit"), "rte.json", json.dumps(texts))
    assert button(at, "Save").disabled
    at.pills[0].set_value("Yes").run()
    assert "1 unreadable answer" in words(at)
    preview = next(body for body in (one.proto.body for one in at.get("html")) if "<mark>" in body)
    assert "Answer: <mark>entailment</mark>" in preview
    assert "&lt;b&gt;No idea" in preview
    control(at, "Your prompt's words").set_value("no idea=entailment").run()
    assert "unreadable answer scored" not in words(at)
    saved(at, "chat")
    assert store.find_run(glue, "chat").predictions["rte"].raw.tolist() == texts


def test_classes_from_one_are_mended_in_place(visit, glue, values):
    at = dropped(visit("submit"), "rte.json", json.dumps((values + 1).tolist()))
    at.pills[0].set_value("1=entailment,2=not_entailment").run()
    saved(at, "shifted")
    assert (store.find_run(glue, "shifted").predictions["rte"].values == values).all()


def test_a_prompt_and_a_filter_are_chosen_on_the_page(visit, glue):
    made_up.install("rte")
    files = samples(rte_cot=generations(), rte_p1=choices("rte", ["yes", "no"]))
    at = visit("submit")
    for name, text in files.items():
        dropped(at, name, text)
    control(at, "Prompt").set_value("cot").run()
    at.pills[0].set_value("strict").run()
    saved(at, "harness")
    run = store.find_run(glue, "harness")
    assert (run.info.metadata, run.card.tasks["rte"].invalid) == (
        {"prompt": "cot", "filter": "strict"},
        70,
    )


def test_scores_on_a_part_are_saved_and_not_offered_a_shared_rank(visit):
    at = dropped(visit("submit"), "rte.json", '{"eval_accuracy": 0.8, "eval_samples": 100}')
    assert "only 100 examples" in words(visit(address(saved(at, "half"))))
    assert "'half' answers only some" not in words(visit("?board=Dev&tasks=RTE"))

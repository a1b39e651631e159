"""`glueboard site` and a saved board: what they show to the public, and what they keep back."""

import json
import re

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.results import site as question
from glue_core.server import teams
from glue_core.text import rounded
from tests import generated
from tests.pages.looking import parsed, rows
from tests.refusals import raises_code

TASKS = ["rte", "probe"]
AWKWARD = "</script><b>../ours & 模型"


@pytest.fixture
def site(glue, cli, tmp_path):
    """Write a site, and give the command's outcome and the pages by name."""
    generated.install(glue, ["rte"])
    for seed, (name, skill) in enumerate({"best": 0.9, AWKWARD: 0.8, "Best": 0.6}.items()):
        generated.add_run(glue, name, TASKS, skill, seed, metadata={"note": "unasked"})

    def write(*flags):
        done = cli("site", "-o", tmp_path / "site", *flags)
        return done, {page.name: page.read_text("utf-8") for page in (tmp_path / "site").glob("*")}

    return write


def ranks(page):
    return [
        (cells[0], cells[1].partition(" run")[0]) for cells in rows(parsed(page).all("table")[0])
    ]


def test_it_ranks_the_named_rows_among_themselves_on_the_tasks_that_they_share(site):
    done, pages = site("--only=Best,best", f"--only={AWKWARD}", "--title=<Our> course", "--json")
    index = pages["index.html"]
    assert parsed(index).all("h1")[0].text == "<Our> course"
    assert ranks(index) == [("1", "best"), ("2", AWKWARD), ("3", "Best")]
    assert rounded(glue_core.board(tasks="rte", only="best")[0]["score"]) in index
    assert json.loads(done.out)["models"] == ["best", AWKWARD, "Best"]
    assert len({name.lower() for name in pages}) == 5  # the index, a heatmap and three models
    assert all(re.fullmatch(r"[a-z0-9-]+\.html", name) for name in pages)
    for page in pages.values():
        links = {a.attributes["href"] for a in parsed(page).all("a")} - {"#"}
        assert links <= pages.keys()
        assert "<b>../ours" not in page and "unasked" not in page


def test_a_models_page_compares_it_with_the_leader(site):
    _, pages = site("--only=best,Best")
    gap = glue_core.compare("best", "Best", tasks="rte")["tasks"]["rte"]
    (page,) = (page for page in pages.values() if parsed(page).all("h1")[0].text == "Best")
    (line,) = rows(parsed(page).all("table")[1])
    assert line[1:3] == [rounded(gap["a"]), rounded(gap["b"])]
    assert line[3].startswith(rounded(gap["difference"], signed=True))


def test_a_models_page_has_what_is_known_of_its_training(site, glue):
    _, pages = site("--only=cbow")
    (page,) = (page for name, page in pages.items() if name.startswith("model-"))
    notes = store.find_run(glue, "cbow-seed1").info.notes
    assert notes and all(note in parsed(page).text for note in notes)


def test_it_says_why_partial_runs_have_no_rank(site, glue):
    generated.add_partial(glue, "few", {"rte": range(30)})
    warnings = question.site(glue, "dev", only=["few,best"]).warnings
    assert [(warning.code, warning.fixes) for warning in warnings] == [("partial_unranked", ())]


def test_models_on_the_other_split_are_pointed_to(glue):
    with raises_code("on_other_split") as named:
        question.site(glue, "dev", only=["cbow,ERNIE"])
    with raises_code("empty_board") as unnamed:
        question.site(load_benchmark("superglue"), "dev")
    for error in (named.value, unnamed.value):
        assert [fix.options for fix in error.notice.fixes] == [{"split": "test"}]


def test_it_has_no_text_of_any_example(site, glue):
    _, pages = site("--only=best,Best,tfidf")
    everything = "".join(pages.values())
    for task in (glue.tasks[key] for key in TASKS):
        texts = datasets.ensure(task, "dev")[list(task.inputs)].to_numpy().ravel()
        assert len(texts) > 500 and not any(text in everything for text in texts)


def test_it_has_no_private_run_and_only_the_scores_of_a_run_that_keeps_its_predictions(site, glue):
    teams.add_team("red")
    generated.add_run(glue, "secret", TASKS, 1, team="red", private=True)
    generated.add_run(glue, "kept", TASKS, 0.7, team="red", private=False, scores_only=True)
    glue_core.edit("best", publish=True)
    done, pages = site("--only=secre*,kept,best,Bes?")
    assert ranks(pages["index.html"]) == [("1", "best"), ("2", "kept")]
    assert "secret" not in "".join([*pages, *pages.values()])
    assert "2 private runs" in done.err
    (heatmap,) = (page for name, page in pages.items() if name.startswith("categories"))
    assert "kept" not in parsed(heatmap).all("table")[0].text
    refused, _ = site("--only=secret,best")
    assert refused.code == 2 and "--publish-scores" in refused.err


def test_on_hidden_labels_it_has_a_score_and_nothing_by_example(site, glue):
    generated.hide_labels(glue, np.arange(3000) % 2)
    for name in ("one", "two"):
        generated.add_run(glue, name, ["rte"], split="test")
    _, pages = site("--split=test", "--only=one,two")
    headings = {h.text.strip() for page in pages.values() for h in parsed(page).all("th")}
    assert "RTE | acc" in headings and "Only A right" not in headings
    assert len(pages) == 3


def test_writing_it_again_removes_the_pages_of_models_that_are_gone_and_no_other(site, tmp_path):
    site("--only=best,Best")
    (tmp_path / "site" / "model-notes.html").write_text("Mine.")
    done, pages = site("--only=best")
    assert done.code == 0 and pages["model-notes.html"] == "Mine."
    assert len(pages) == 4 and not any(">Best<" in page for page in pages.values())


@pytest.mark.parametrize("edited", ["index.html", "model-best-*.html"])
def test_a_page_that_the_user_has_changed_is_kept_unless_forced(site, tmp_path, edited):
    site("--only=best,tfidf")
    (path,) = (tmp_path / "site").glob(edited)
    path.write_text(path.read_text("utf-8").replace("<h1>", "<h1>Mine: "), "utf-8")
    before = {page.name: page.read_text("utf-8") for page in (tmp_path / "site").iterdir()}
    refused, pages = site("--only=tfidf")
    assert (refused.code, pages) == (2, before)
    done, pages = site("--only=tfidf", "--force")
    assert done.code == 0 and not any("Mine: " in page for page in pages.values())


@pytest.mark.parametrize("split", ["dev", "test"])
def test_a_saved_board_ranks_its_own_rows_and_calls_no_run_the_readers(cli, tmp_path, split):
    only = "RoBERTa-base,t5-small,cbow" if split == "dev" else "T5,ERNIE,CERT"
    preset = "paper" if split == "dev" else "official"
    cli(
        "board",
        f"--split={split}",
        f"--only={only}",
        f"--preset={preset}",
        "-o",
        tmp_path / "b.html",
    )
    page = (tmp_path / "b.html").read_text("utf-8")
    assert [rank for rank, _ in ranks(page)] == ["1", "2", "3"]
    assert not re.search(r"\byours?\b|Ranks are", parsed(page).text, re.IGNORECASE)


def test_a_runs_backbone_and_method_stay_off_the_site(cli, tmp_path):
    facts = {"backbone": "roberta-base", "method": "Unannounced", "trainable": 123456}
    glue_core.add({"rte": 77.5}, "mine", metadata=facts)
    assert cli("site", "-o", tmp_path / "site", "--only", "mine").code == 0
    written = "".join(page.read_text("utf-8") for page in (tmp_path / "site").glob("*.html"))
    assert "77.5" in written
    assert not any(word in written for word in ("RoBERTa", "Unannounced", "123,456"))

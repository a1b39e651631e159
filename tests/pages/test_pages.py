"""Every page and tab draws, and its address names what it shows."""

import shutil
from pathlib import Path

import pytest

import app
import glue_core
from glue_core import datasets
from glue_core.benchmark import load_benchmark
from glue_core.custom.adding import add_benchmark
from glue_core.datasets import download
from tests import generated
from tests.pages.looking import address, board, control, html, opened, tabs, words
from tests.speed.scale import own_task


def every_tab(visit, page, **query):
    """Open each of a page's tabs. None may fail, and each one's address must open the same."""
    at = visit(page, **query)
    assert not (at.error or at.warning), words(at)
    assert words(visit(address(at))) == words(at)
    for tab in tabs(at)[1:]:
        at = visit(tab)
        assert not (at.error or at.warning), words(at)
        assert "There is no tab" not in words(at)
    return at


@pytest.mark.parametrize("benchmark", ["GLUE", "SuperGLUE"])
@pytest.mark.parametrize("page", app.PAGES)
def test_every_page_draws_without_a_corpus(visit, page, benchmark):
    at = every_tab(visit, page, benchmark=benchmark)
    assert len(at.title) == 1
    assert len(words(at)) > 30


@pytest.mark.parametrize("page", ["tasks", "compare", "diagnostics", "model", "examples", "data"])
def test_every_page_draws_with_the_real_corpus(visit, real, page):
    assert "Download the data" not in [found.label for found in every_tab(visit, page).button]


@pytest.mark.parametrize("page", app.PAGES)
def test_every_page_draws_superglue_runs(visit, real, superglue, page):
    for seed in range(2):
        generated.add_run(superglue, f"m{seed}", ["cb", "multirc", "axb", "axg"], seed=seed)
    query = {"board": "Dev", "task": "MultiRC", "tasks": ["CB", "MultiRC"]}
    assert every_tab(visit, page, benchmark="SuperGLUE", **query).title


@pytest.mark.parametrize("page", app.PAGES)
def test_every_page_draws_an_own_benchmark(visit, home, page):
    shutil.copytree(Path(__file__).parents[1] / "store" / "format-1", home)
    for name in ("Dev", "Test"):  # the test labels of Proximité are hidden
        task = "Pièges" if (page, name) == ("model", "Test") else "Proximité"
        at = every_tab(visit, page, benchmark="Mini-FR", board=name, task=task)
        assert control(at, "Benchmark").value == "Mini-FR"


@pytest.mark.parametrize("page", ["tasks", "compare", "diagnostics", "model", "examples"])
def test_every_page_draws_a_task_of_many_classes(visit, tmp_path, page):
    folder = own_task(tmp_path / "many", 600, 300, 12)
    add_benchmark(folder / "b.toml")
    for model in "ab":
        glue_core.add(folder / f"t-{model}.txt", model, benchmark="b")
    assert every_tab(visit, page, benchmark="B", category="tag1").title


@pytest.mark.parametrize(
    ("name", "where"),
    [
        ("Dev", ""),
        ("Dev", "backbone=RoBERTa-base"),
        ("Dev", "dev_subset=sample"),
        ("Dev", "family=2018 baseline"),
        ("Official test", "family=2018 baseline"),
    ],
)
def test_every_board_and_its_tabs(visit, name, where):
    assert "leads on" in words(every_tab(visit, "leaderboard", board=name, where=where))


@pytest.mark.parametrize("task", [task.name for task in load_benchmark().tasks.values()])
def test_each_task_has_its_plot_and_a_runs_answers_without_a_corpus(visit, task):
    at = visit("tasks", task=task)
    assert len(html(at).all("table")) + len(at.get("vega_lite_chart")) == 2
    marked = html(at).all("table")[0].all("gb-chosen")[0]
    assert marked.all("a")[0].text == control(at, "Show the answers of").value


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("compare?a=deleted-run&b=tfidf", "deleted-run"),
        ("model?model=deleted-run", "deleted-run"),
        ("tasks?model=deleted-run", "deleted-run"),
        ("tasks?task=Chess", "Chess"),
        ("diagnostics?view=Phenomenon&model=deleted-run", "deleted-run"),
        ("diagnostics?view=Phenomenon&category=Puns", "Puns"),
        ("diagnostics?models=deleted-run", "deleted-run"),
        ("diagnostics?set=HANS", "HANS"),
        ("examples?models=deleted-run&task=RTE", "deleted-run"),
        ("examples?category=Puns", "Puns"),
        ("submit?view=Your+runs&run=deleted-run", "deleted-run"),
        ("?board=Train", "Train"),
        ("?tasks=Chess", "Chess"),
        ("?preset=Chess", "Chess"),
        ("?metric-mrpc=BLEU", "BLEU"),
        ("?benchmark=MMLU", "MMLU"),
    ],
)
def test_what_is_not_there_is_named_and_nothing_takes_its_place(visit, asked, name):
    at = visit(asked)
    assert f"“{name}”" in " ".join(box.value for box in (*at.warning, *at.info))
    assert name.replace(" ", "+") in address(at)
    assert not html(at).all("gb-figure", "gb-board", "gb-heatmap", "section", "article")


def test_an_address_opens_the_same_view_after_runs_and_data_arrive(visit, glue):
    pages = ("compare?a=BERT-Large", "diagnostics", "examples", "model", "tasks?task=Probe+suite")
    before = {page: address(visit(page)) for page in pages}
    generated.install(glue, ["cola", "rte"])
    frame = generated.frame_for(glue.tasks["ax"], "dev").assign(
        **dict.fromkeys(glue.tasks["ax"].tag_columns, "x")
    )
    datasets.cache.save(glue.tasks["ax"], "dev", frame)
    generated.add_run(glue, "better", ["cola", "rte", "probe", "ax"], 0.99)
    assert {page: address(visit(there)) for page, there in before.items()} == before
    assert "set=Probe+suite" in before["diagnostics"]
    assert "set=AX" in address(visit("diagnostics"))


def test_no_model_and_all_outcomes_survive_a_reload(visit):
    at = visit("examples")
    control(at, "Models").set_value([]).run()
    again = visit(address(at))
    assert control(again, "Models").value == []
    assert "outcome=All" in address(again)


def test_another_benchmark_starts_afresh(visit):
    at = visit("?tasks=RTE&weight-rte=2&search=bert")
    control(at, "Benchmark").set_value("SuperGLUE").run()
    assert address(at) == "./?benchmark=SuperGLUE"
    assert control(opened(at), "Tasks").value == []


def test_a_new_run_shows_on_the_next_click(visit, glue):
    at = visit("leaderboard", board="Dev")
    generated.add_run(glue, "fresh", ["probe"])
    assert "fresh" in board(at.run())


def test_a_damaged_run_is_named_beside_the_board(visit, glue):
    generated.damage(generated.add_run(glue, "torn", ["probe"]), "predictions-*")
    at = visit("leaderboard", board="Dev")
    assert "'torn' is damaged" in at.warning[0].value
    assert len(board(at)) > 40


def test_the_data_page_says_which_download_failed(visit, glue, monkeypatch):
    monkeypatch.setattr(download, "fetch", lambda *_: {(glue.tasks["mrpc"], "test"): "It is gone."})
    monkeypatch.setattr(download, "fetch_tags", lambda *_: {})
    at = visit("data")
    at.button[0].click().run()
    assert at.error[0].value == "Could not download MRPC test. It is gone."
    assert not at.toast

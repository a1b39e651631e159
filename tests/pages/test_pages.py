import shutil
from pathlib import Path

import pytest

import app
import glue_core
from glue_core import corpus, store
from glue_core.benchmark import load_benchmark
from glue_core.benchmark.own.adding import add_benchmark
from tests import generated
from tests.pages.looking import button, cards, charts, words
from tests.speed.scale import own_task

DEV = ["cola", "mrpc", "stsb", "rte"]


def every_tab(visit, page, **query):
    """Open each of a page's tabs; none may fail, or be empty."""
    at = visit(page, **query)
    assert not at.error, words(at)
    for label in [tab.label for tab in at.tabs][1:]:
        at = visit(page, **{"tab" if page == "diagnostics" else "view": label}, **query)
        assert not at.error, words(at)
        assert next(tab for tab in at.tabs if tab.label == label).children
    return at


@pytest.mark.parametrize("benchmark", ["GLUE", "SuperGLUE"])
@pytest.mark.parametrize("page", app.PAGES)
def test_every_page_draws_without_a_corpus(visit, page, benchmark):
    at = every_tab(visit, page, benchmark=benchmark)
    assert at.title[0].value == page.capitalize()
    assert len(words(at)) > 30


@pytest.mark.parametrize("page", ["tasks", "compare", "diagnostics", "model", "examples", "data"])
def test_every_page_draws_with_the_real_corpus(visit, real, page):
    assert "Download the corpus" not in [found.label for found in every_tab(visit, page).button]


@pytest.mark.parametrize("page", app.PAGES)
def test_every_page_draws_superglue_runs(visit, real, superglue, page):
    for seed in range(2):
        generated.add_run(superglue, f"m{seed}", ["cb", "multirc", "axb", "axg"], seed=seed)
    query = {"board": "Dev", "task": "MultiRC", "from": "MultiRC", "tasks": ["CB", "MultiRC"]}
    assert every_tab(visit, page, benchmark="SuperGLUE", **query).title


@pytest.mark.parametrize("page", app.PAGES)
def test_every_page_draws_an_own_benchmark(visit, home, page):
    shutil.copytree(Path(__file__).parents[1] / "store" / "format-1", home)
    for board, run in (("Dev", "mots-dev"), ("Test", "mots-test")):
        at = every_tab(visit, page, benchmark="Mini-FR", board=board, run=run, task="Proximité")
        assert at.selectbox(key="benchmark").value == "Mini-FR"


@pytest.mark.parametrize("board", ["Dev", "Paper's baselines, test", "Paper's baselines, dev"])
def test_every_board_and_its_tabs(visit, board):
    assert "leads on" in words(every_tab(visit, "leaderboard", board=board))


def test_the_official_board(visit):
    at = visit("leaderboard")
    table = at.dataframe[0].value
    assert table["Model"][0] == "Turing ULR v6"
    assert table["Model"][table["Kind"] == "Human"].tolist() == ["GLUE Human Baselines"]
    assert "snapshot" in words(at)
    assert "human baseline (87.1)" in words(at)
    at.multiselect(key="tasks").set_value(["CoLA"]).run()
    assert at.dataframe[0].value["Model"][0] == "ERNIE"
    at.text_input(key="search").set_value("baidu").run()
    assert "Vega v1" not in at.dataframe[0].value["Model"].tolist()


def test_one_click_ranks_an_entry_on_its_tasks(visit):
    at = visit("leaderboard", board="Dev", rows=["ELECTRA-Large"])
    assert at.selectbox(key="dev-preset").value == "Paper"
    assert "is unranked here" in words(at)
    button(at, "Rank on its tasks").click().run()
    assert "**ELECTRA-Large** is ranked" in words(at)
    assert at.selectbox(key="metric-stsb").value == "Spearman"


def test_a_new_run_shows_on_the_next_click(visit, glue):
    at = visit("leaderboard", board="Dev")
    generated.add_run(glue, "fresh", ["probe"])
    assert "fresh" in at.run().dataframe[0].value["Model"].tolist()


def test_a_damaged_run_is_named_beside_the_board(visit, glue):
    next(generated.add_run(glue, "torn", ["probe"]).folder.glob("predictions-*")).write_bytes(b"")
    at = visit("leaderboard", board="Dev")
    assert "'torn' is damaged" in at.warning[0].value
    assert len(at.dataframe[0].value) > 40


@pytest.mark.parametrize("task", [task.name for task in load_benchmark().tasks.values()])
def test_each_task_has_its_charts_without_a_corpus(visit, task):
    assert len(charts(visit("tasks", task=task))) == 2


def test_compare_opens_with_the_verdict(visit, glue):
    generated.install(glue, DEV)
    for seed in range(3):
        generated.add_run(glue, f"s{seed}", DEV, 0.9, seed, group="*good*")
    generated.add_run(glue, "plain", DEV, 0.6)
    at = visit("compare", a="plain", b="*good*")
    assert at.subheader[0].value.startswith(r"\*good\* is ahead of plain by")
    every_tab(visit, "compare", a="plain", b="*good*")
    assert cards(visit("compare", a="plain", b="*good*", view="Examples"))


def test_published_entries_compare_by_category(visit):
    at = visit("compare", on="Paper's baselines, test", view="Categories")
    assert "no intervals, tests or examples" in words(at)
    assert charts(at)


def test_the_papers_diagnostic_table(visit):
    assert "people score 80" in words(every_tab(visit, "diagnostics", set="The paper's table"))


def test_a_phenomenon_lists_its_failures(visit, glue):
    at = visit("diagnostics", tab="Phenomenon", category="Datives", model="majority")
    gold = corpus.gold(glue.tasks["probe"], "dev")
    said = store.find_run(glue, "majority").predictions["probe"].values
    wrong = (said != gold.labels)[gold.mask("Datives")].sum()
    assert f"**{wrong} examples**" in words(at)
    assert "Reversed" in cards(at)
    assert "model-labelled" in words(at)


def test_the_corpus_is_offered_in_place_of_examples(visit):
    at = visit("diagnostics", set="AX", tab="Phenomenon")
    assert len(charts(at)) == 2
    button(at, "Download the corpus").click().run()
    assert "Downloads are off" in at.error[0].value


def test_a_slice_of_ones_own(visit, glue):
    generated.install(glue, DEV)
    generated.add_run(glue, "mine", DEV)
    at = visit("model", run="mine", view="Slices", task="CoLA", keyword="not", shortest="6")
    texts = corpus.load(glue.tasks["cola"], "dev")["sentence"].str.split()
    rows = sum("not" in text and len(text) >= 6 for text in texts)
    assert at.metric[0].label.startswith(f"In the slice, {rows} rows")


def test_examples_are_searched_and_paged(visit, real, glue):
    at = visit("examples", from_="QQP", outcome="All", text="PYTHON", page="2")
    frame = corpus.load(glue.tasks["qqp"], "dev")
    holds = (frame["question1"] + " " + frame["question2"]).str.lower().str.contains("python")
    assert f"**{holds.sum()} examples**" in words(at)
    assert f"Row {holds[holds].index[12]}<" in cards(at)
    assert "errors in the labels" in words(
        visit("examples", from_="RTE", outcome="Nearly every run is wrong")
    )


def test_metadata_is_on_the_model_page_a_column_and_an_axis(visit, glue):
    generated.install(glue, ["rte"])
    for seed, latency in enumerate([12.5, 3]):
        metadata = {"latency *ms*": latency, "gpu": ":red[none]"}
        generated.add_run(glue, f"m{seed}", ["rte"], 0.9 - seed / 5, seed, metadata=metadata)
    assert r"latency \*ms\*]]  " + "\n12.5" in words(visit("model", run="m0"))
    assert r"\:red\[none\]" in words(visit("model", run="m0"))
    board = {"board": "Dev", "tasks": ["RTE"], "columns": ["latency *ms*", "gpu"]}
    table = visit("leaderboard", own="true", **board).dataframe[0].value.set_index("Model")
    assert table.loc["m1", ["metadata 0", "metadata 1"]].tolist() == [3, ":red[none]"]
    at = visit("leaderboard", view="Size", axis="latency *ms*", **board)
    assert at.selectbox(key="axis").options == ["parameters", "latency *ms*"]
    assert "does better than **m1** and **m0**" in words(at)
    assert "& 12.5 &" in words(visit("leaderboard", view="Export", **board))


@pytest.mark.parametrize("page", ["tasks", "compare", "diagnostics", "model", "examples"])
def test_every_page_draws_a_task_of_many_classes(visit, tmp_path, page):
    folder = own_task(tmp_path / "many", 600, 300, 12)
    add_benchmark(folder / "b.toml")
    for model in "ab":
        glue_core.add(folder / f"t-{model}.txt", model, benchmark="b")
    assert every_tab(visit, page, benchmark="B", category="tag1").title

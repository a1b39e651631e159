import csv
import io

import pytest

import glue_core
from glue_core.text import QUALIFIED_MARK as MARK
from glue_core.text import rounded
from tests import generated
from tests.pages.looking import (
    address,
    board,
    code,
    control,
    html,
    link,
    opened,
    parsed,
    rows,
    tabs,
    words,
)

BERT = "BERT: 24-layers, 16-heads, 1024-hidden"


def test_the_official_board_prints_what_the_site_prints(visit):
    at = visit("leaderboard")
    table = board(at)
    assert next(iter(table)) == "Turing ULR v6"
    bert = table[BERT]
    assert [bert[key] for key in ("Rank", "GLUE score", "MRPC", "STS-B", "QQP", "MNLI", "AX")] == [
        *("48", "80.5", "89.3/85.4", "87.6/86.5", "72.1/89.3", "86.7/85.9", "39.6")
    ]
    ranks = [row["Rank"] for row in table.values()]
    assert [rank for rank in ranks if rank.isdigit()] == [str(n) for n in range(1, 88)]
    assert (table["MT-DNN"]["Rank"], table["MT-DNN"]["Model"]) == ("(33)", "MT-DNN from a paper")
    assert bert["95% CI"] == "≈ 79.4 to 81.6"
    assert "**Turing ULR v6** and **Vega v1** tie for the top score" in words(at)
    assert "Humans rank 23, at 87.1" in words(at)
    assert next(row["rank"] for row in glue_core.board("test") if row["name"] == BERT) == 49


def exported(visit, address):
    text = code(visit(f"{address}&view=Export&format=CSV"))
    return list(csv.DictReader(io.StringIO(text)))


def test_tasks_change_the_table_and_a_search_finds_names_and_teams(visit):
    at = visit("leaderboard")
    control(opened(at), "Tasks").set_value(["CoLA"]).run()
    assert next(iter(board(at))) == "ERNIE"
    assert [row["Model"] for row in exported(visit, "?search=baidu")] == ["ERNIE"]
    assert [r["Model"] for r in exported(visit, "?benchmark=SuperGLUE&search=t%2B%2B")] == [
        "BERT++"
    ]


def test_scores_that_round_alike_share_a_rank(visit):
    table = list(board(visit("?tasks=RTE&tasks=CoLA&tasks=MRPC")).values())
    ranked = [(row["Average of 3 tasks"], row["Rank"]) for row in table if row["Rank"].isdigit()]
    scores = [score for score, _ in ranked]
    assert len(set(scores)) < len(scores)
    assert [int(rank) for _, rank in ranked] == [scores.index(score) + 1 for score in scores]


@pytest.mark.parametrize("order", ["ascending", "descending"])
def test_a_column_sorts_with_its_gaps_last(visit, order):
    cells = [row["QNLI (acc)"] for row in exported(visit, f"?sort=QNLI&order={order}&more=true")]
    known = [float(cell) for cell in cells[: cells.index("")]]
    assert known == sorted(known, reverse=order == "descending")
    assert set(cells[len(known) :]) == {""}


def test_the_tables_markup_is_the_same_however_the_browser_has_arranged_it(visit):
    arranged = visit("?board=Dev&search=t5&sort=RTE&rows=tfidf&own=true")
    assert html(arranged).all("table")[0] == html(visit("?board=Dev")).all("table")[0]
    assert "order=descending" in address(arranged)
    assert "sort=Rank" in address(visit("?sort=Gone"))


def test_ones_own_runs_are_on_top_and_weights_are_in_sight(visit, glue):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte"], 0.5)
    at = visit("?board=Dev&tasks=RTE&tasks=MRPC&weight-rte=2")
    assert rows(html(at), "gb-pinned")[0][1] == "mine run"
    assert "weight-rte" not in link(at, "RTE weight: 2")
    there = visit(link(visit("leaderboard"), "mine"))
    assert board(there)["mine"]["Rank"].isdigit()


def test_a_qualified_score_is_marked_on_the_board_and_on_its_task(visit, glue):
    generated.add_run(glue, "copy", ["probe"], skill=1)
    at = visit("leaderboard", board="Dev")
    assert [MARK in board(at)["tfidf"][task] for task in ("MNLI-m", "RTE")] == [True, False]
    assert "MNLI (3%)" in words(at)
    at = visit("tasks", board="Dev", task="Probe suite")
    scores = {name: score for name, score, _ in rows(html(at).all("table")[0])}
    assert MARK in scores["copy chosen"] and MARK not in scores["t5-base"]
    assert f"**100.0**{MARK}" in words(at) and "copy got a perfect score" in words(at)


def test_one_click_ranks_a_model_on_its_tasks(visit):
    at = visit("leaderboard", board="Dev")
    assert board(at)["ELECTRA-Large"]["Rank"] == "–"
    (line,) = (tr for tr in html(at).all("tr") if tr.attributes.get("data-key") == "ELECTRA-Large")
    ranked = visit(next(a for a in line.all("a") if a.text == "Rank it").attributes["href"])
    assert board(ranked)["ELECTRA-Large"]["Rank"].isdigit()
    assert "STS-B metric: Spearman" in words(ranked)


def test_exports_hold_the_rows_on_show(visit):
    view = "?board=Dev&preset=Official&own=true&search=lstm&sort=RTE&order=ascending&rows=tfidf"
    records = exported(visit, view)
    scores = [float(record["RTE (acc)"]) for record in records]
    assert (len(scores), scores) == (4, sorted(scores))
    each = [float(records[0][f"MRPC ({metric})"]) for metric in ("F1", "acc")]
    assert float(records[0]["MRPC (F1/acc)"]) == pytest.approx(sum(each) / 2)
    assert r"\textbf{89.3/85.4}" in code(visit("?view=Export&search=24-layers,+16"))


def test_markdown_has_the_caption_and_the_cited_marks(visit):
    view = "?board=Dev&view=Export&format=Markdown&paper-rows=tfidf&paper-rows=cbow"
    text = code(visit(f"{view}&cited=tfidf&caption=Ours."))
    assert r"| tfidf\* |" in text and "| cbow |" in text
    assert text.splitlines()[-1].startswith("Ours. ")


def test_a_notebook_gets_the_same_table(visit):
    (table,) = parsed(glue_core.board("test")._repr_html_()).all("gb-board")
    assert rows(table)[:108] == rows(html(visit("leaderboard")).all("gb-board")[0])[:108]


def test_metadata_is_on_the_model_page_a_column_and_an_axis(visit, glue):
    generated.install(glue, ["rte"])
    for seed, latency in enumerate([12.5, 3]):
        metadata = {"latency *ms*": latency, "gpu": ":red[none]"}
        generated.add_run(glue, f"m{seed}", ["rte"], 0.9 - seed / 5, seed, metadata=metadata)
    assert "latency *ms*: 12.5" in words(visit("model", model="m0", view="About"))
    assert "gpu: :red[none]" in words(visit("model", model="m0", view="About"))
    view = {"board": "Dev", "tasks": ["RTE"], "columns": ["latency *ms*", "gpu"]}
    at = visit("leaderboard", sort="metadata.latency *ms*", order="ascending", **view)
    assert [row["Model"] for row in exported(visit, address(at))][:2] == ["m1", "m0"]
    table = board(at)
    assert (table["m1"]["latency *ms*"], table["m1"]["gpu"]) == ("3", ":red[none]")
    at = visit("leaderboard", view="Size", axis="latency *ms*", **view)
    assert control(at, "against").options[:3] == [
        "Parameters",
        "Trainable parameters",
        "latency *ms*",
    ]
    assert "Of the 2 models in this chart, **m0** and **m1** score better" in words(at)
    assert "& 12.5 &" in words(visit("leaderboard", view="Export", **view))


def test_a_published_model_has_a_page(visit):
    at = visit(link(visit("leaderboard"), BERT))
    scores, neighbours = html(at).all("table")
    assert ["RTE | accuracy", "70.1 | ≈ 68.5 to 71.7", "", "93.6"] in rows(scores)
    assert [row[0].partition("| ")[2] for row in rows(neighbours)] == [
        f"Rank {n}" for n in range(45, 52)
    ]
    assert "leaderboard.tsv" in words(at)
    assert "CERT is ahead of BERT" in words(visit(link(at, "Compare with CERT")))


def test_partial_runs_are_ranked_on_shared_examples(visit, glue):
    generated.install(glue, ["rte", "mrpc"])
    assert "Score on" not in [menu.label for menu in opened(visit("?board=Dev")).selectbox]
    generated.add_partial(glue, "limited", {"rte": range(200), "mrpc": range(200)}, 0.9)
    generated.add_partial(glue, "*half*", {"rte": range(0, 277, 2), "mrpc": range(0, 408, 2)})
    at = visit("?board=Dev&preset=Official")
    assert "has only some examples" in board(at)["limited"]["GLUE score"]
    assert "examples=Shared" in link(at, "Rank it")
    control(opened(at), "Score on").set_value("Shared").run()
    rows = {row["name"]: row for row in glue_core.board(shared_rows=True)}
    assert {name: row["Average of 2 tasks"][:4] for name, row in board(at).items()} == {
        name: rounded(row["score"]) for name, row in rows.items()
    }
    assert "100 of MRPC's 408 and 100 of RTE's 277" in words(at)
    control(opened(at), "Runs to rank").set_value(["limited", "tfidf"]).run()
    again = visit(address(at))
    assert list(board(again)) == ["limited", "tfidf"]
    assert "leads on 400 shared dev examples" in words(again)
    assert "limited" in board(visit(link(visit("model", model="limited"), "See it on the board")))
    for tab in tabs(visit("?board=Dev&examples=Shared")):
        assert not visit(tab).error


def test_an_export_of_some_rows_keeps_the_shared_examples(visit, glue):
    generated.install(glue, ["rte"])
    generated.add_partial(glue, "limited", {"rte": range(60)})
    at = visit("?board=Dev&examples=Shared&search=tfidf&view=Export&format=CSV")
    (row,) = csv.DictReader(io.StringIO(code(at)))
    assert (row["Model"], row["RTE examples"]) == ("tfidf", "60")


def test_runs_with_no_example_in_common_can_be_chosen_apart(visit, glue):
    generated.install(glue, ["rte"])
    generated.add_partial(glue, "early", {"rte": range(60)})
    generated.add_partial(glue, "late", {"rte": range(60, 200)})
    at = visit("?board=Dev&examples=Shared")
    assert "no example of RTE in common" in at.error[0].value
    assert "Runs to rank" in at.error[0].value
    assert list(board(control(opened(at), "Runs to rank").set_value(["late"]).run())) == ["late"]
    assert "“gone”" in visit("?board=Dev&examples=Shared&models=gone").warning[0].value

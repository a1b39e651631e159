import re

from tests import generated
from tests.pages.looking import (
    address,
    board,
    button,
    cards,
    headline,
    helps,
    html,
    link,
    rows,
    words,
)
from tests.pages.test_pages import every_tab

DEV = ["cola", "mrpc", "stsb", "rte"]


def sides(at):
    return [side.all("b")[0].text for side in html(at).all("gb-figure")]


def test_it_opens_with_the_two_scores_and_the_verdict(visit, glue):
    generated.install(glue, DEV)
    for seed in range(3):
        generated.add_run(glue, f"s{seed}", DEV, 0.9, seed, group="*good*")
    generated.add_run(glue, "plain", DEV, 0.6)
    at = visit("compare", a="plain", b="*good*")
    assert headline(at).startswith("*good* is ahead of plain by")
    assert "on the average of 4 tasks" in headline(at)
    assert "On STS-B, an answer counts as right if it is within 1 of the true score" in words(at)
    every_tab(visit, "compare", a="plain", b="*good*")
    assert cards(visit("compare", a="plain", b="*good*", view="Examples"))


def test_swapping_changes_only_signs(visit, real):
    at = visit("compare?a=tfidf&b=t5-small")
    before, verdict = rows(html(at).all("table")[0]), headline(at)
    button(at, "Swap").click().run()
    flipped = str.maketrans("+-", "-+")
    for old, new in zip(before, rows(html(at).all("table")[0]), strict=True):
        name, a, b, gap, _, p, only_a, only_b, *rest = old
        difference, _, low, _, high = gap.translate(flipped).split()
        assert new == [name, b, a, f"{difference} | {high} to {low}", "", p, only_b, only_a, *rest]
    assert headline(at) == verdict
    assert "a=t5-small&b=tfidf" in address(at)


def test_the_boards_average_is_carried_over(visit):
    view = "?board=Dev&tasks=RTE&tasks=MRPC&tasks=CoLA&weight-rte=2&metric-mrpc=F1"
    at = visit(f"{view}&rows=tfidf&rows=t5-small")
    scores = [board(at)[name]["Weighted average of 3 tasks"] for name in ("tfidf", "t5-small")]
    compared = visit(link(at, "Compare these two") + "&a=tfidf&b=t5-small")
    assert sides(compared) == scores
    assert "tfidf is ahead of t5-small" in headline(compared)
    assert "t5-small is ahead of tfidf" in words(visit("compare?a=tfidf&b=t5-small"))


def test_by_default_every_shared_task_counts(visit):
    at = visit("compare?a=DistilBERT-base-uncased&b=t5-small")
    assert "WNLI" in [row[0].partition(" |")[0] for row in rows(html(at).all("table")[0])]
    assert "average of 9 tasks" in headline(at)


def test_it_rounds_as_the_board_does(visit):
    at = visit("compare?a=GLUE+Human+Baselines&b=ERNIE&tasks=MRPC")
    assert sides(at)[0] == "83.6"
    assert rows(html(at).all("table")[0])[0][1] == "83.6"


def test_scores_that_round_alike_are_level(visit):
    assert "are level on the GLUE score" in words(visit("compare?a=Turing+ULR+v6&b=Vega+v1"))


def test_published_models_compare_by_category(visit):
    at = visit("compare", a="BiLSTM, multi-task", b="GenSen (in the paper)", view="Categories")
    assert "Without predictions there is no test" in helps(at)
    assert "Double negation" in [row[0] for row in rows(html(at))]


def test_what_qualifies_a_score_is_a_warning_with_or_without_a_margin(visit):
    pair = {"board": "Dev", "a": "tfidf", "b": "t5-base", "tasks": "MNLI"}
    for margin in ("1", ""):
        assert "MNLI (3%)" in visit("compare", **pair, margin=margin).warning[0].value


def test_the_categories_open_on_the_set_with_the_most_significant_gaps(visit, real):
    at = visit("compare", a="t5-small", b="t5-base", view="Categories")
    (switch,) = (nav for nav in html(at).all("nav") if nav.attributes["aria-label"] == "Set")
    # t5-small gives one answer throughout CoLA, so its many gaps there show nothing.
    sets = [a.attributes["href"] for a in switch.all("a") if a.text != "CoLA"]

    def significant(page):
        return int(re.search(r"significant in \*\*(\d+) of", words(page))[1])

    counts = [significant(visit(href)) for href in sets]
    assert significant(at) == max(counts) > counts[0]


def test_a_tiny_category_stands_at_the_edge_of_the_axis(visit, real):
    at = visit("compare", a="t5-small", b="t5-base", view="Categories", set="MNLI-m")
    (off,) = (line for line in html(at).all("tr") if line.all("gb-off-right"))
    assert "Taxonomic knowledge" in off.text and "+46.7" in off.text
    assert max(int(tick.text) for tick in html(at).all("gb-axis")[0].all("i")) < 20

"""Model's Errors tab, and its agreement with Overview and the report."""

import re

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.predictions import INVALID, Predictions
from tests import generated
from tests.pages.looking import html, link, parsed, region, rows, words
from tests.pages.test_counts import listed, number


def table(at):
    """Each line's cells by heading, with its link and what its finding says under the pointer."""
    plot = region(at, "The errors of")
    headings = [heading.partition(" |")[0] for heading in rows(plot, "thead")[0]]
    lines = []
    for line, cells in zip(plot.all("gb-rows")[0].all("tr"), rows(plot), strict=True):
        hrefs = [a.attributes["href"] for a in line.all("a")]
        about = {"href": hrefs and hrefs[0], "hint": line.all("td")[-1].attributes.get("title", "")}
        lines.append(dict(zip(headings, cells, strict=True)) | about)
    return lines


def named(lines, start):
    return next(line for line in lines if line["Kind of example"].startswith(start))


def test_overview_the_tab_and_the_report_have_the_same_findings(
    visit, real, samples, tmp_path, cli
):
    glue_core.add(samples / "t5-base-dev", "mine")
    overview = visit("model", model="mine")
    titles = {title.text.strip() for title in html(overview).all("h4")}
    marked = [line for line in table(visit(link(overview, "See where"))) if line["Finding"] != "–"]
    cli("report", "mine", "-o", tmp_path / "report.html")
    report = parsed((tmp_path / "report.html").read_text())
    assert len(titles) == 3
    assert {line["hint"].partition(". ")[0] for line in marked} == titles
    assert {title.text.strip() for title in report.all("h4")} == titles


def test_a_tasks_categories_are_sorted_with_their_counts_and_similar_models(visit, real, samples):
    glue_core.add(samples / "t5-base-dev", "mine")
    lines = table(visit("model", model="mine", view="Errors", task="CoLA"))
    rates = [float(line["Error rate"]) for line in lines if number(line["Wrong"].split()[-1]) >= 10]
    assert len(lines) > 75 and rates == sorted(rates, reverse=True)
    ellipsis = named(lines, "Ellipsis")
    assert [ellipsis[key] for key in ("Wrong", "Error rate", "Score")] == [
        "44 of 118",
        "37.3",
        "7.1",
    ]
    peers = ("t5-base", "bert-base-uncased")
    of_peers = [glue_core.diagnose(name, task="cola")["categories"] for name in peers]
    similar = np.mean([100 - each["Ellipsis or anaphor"]["accuracy"] for each in of_peers])
    assert ellipsis["Similar models"] == f"{similar:.1f}"


@pytest.mark.parametrize(("model", "task"), [("cbow", ""), ("a few", "CoLA")])
def test_a_count_opens_that_many_examples(visit, real, glue, model, task):
    generated.add_partial(glue, "a few", {"cola": range(200)})
    lines = table(visit("model", model=model, view="Errors", task=task))
    for line in [line for line in lines if line["href"]][::9]:
        at = visit(line["href"])
        wrong, _, among = line["Wrong"].split()
        assert listed(at) == number(wrong), line
        assert f"**{wrong} of {among} wrong**" in words(at)


def test_errors_that_side_with_people_are_counted_and_credited(visit, real):
    at = visit("model", model="roberta-large-mnli", view="Errors", task="MNLI-m")
    assert "208 of its 504 errors" in words(at) and "non-commercial" in words(at)
    against_the_label = named(table(at), "People prefer another label")
    assert (against_the_label["Wrong"], against_the_label["Finding"]) == ("228 of 501", "–")


def test_bookkeeping_comes_last(visit, real):
    lines = table(visit("model", model="t5-base", view="Errors", task="STS-B"))
    assert ["genre" in line["Kind of example"] for line in lines[-4:]] == [False, True, True, True]
    assert "genre" not in region(visit("model", model="t5-base", view="Errors"), "The errors").text


def test_unreadable_answers_are_the_finding(visit, glue):
    generated.install(glue, ["rte"])
    info = store.describe(name="mute", benchmark="glue", split="dev")
    generated.save(info, {"rte": Predictions(np.full(277, INVALID, np.int16))})
    at = visit("model", model="mute", view="Errors")
    assert named(table(at), "All examples")["Finding"] == "Unreadable"
    assert listed(visit(link(at, "Read them"))) == 277


def test_the_threshold_tab_takes_along_only_what_it_can_use(visit):
    asked = {"model": "t5-small", "view": "Errors", "label": "duplicate", "threshold": "0.9"}
    for task, is_kept in (("RTE", True), ("AX", False)):
        href = link(visit("model", task=task, **asked), "Threshold")
        assert (f"task={task}" in href) == is_kept and not re.search("label=|threshold=", href)


def test_challenge_sets_do_not_fill_the_table(visit, real):
    lines = table(visit("model", model="roberta-large-mnli", view="Errors"))
    tasks = [line["Kind of example"].partition(":")[0] for line in lines]
    assert 0 < tasks.count("MED") <= 2 < tasks.count("MNLI-m")


def test_without_the_corpus_examples_that_can_be_read_lead(visit):
    lines = table(visit("model", model="t5-base", view="Errors"))
    assert lines[0]["Kind of example"].startswith("Probe suite") and listed(visit(lines[0]["href"]))
    passive = named(table(visit("model", model="t5-base", view="Errors", task="CoLA")), "Passive")
    assert re.fullmatch(r"\d+ of 114", passive["Wrong"]) and passive["Similar models"] != "–"
    of_group = named(table(visit("model", model="cbow", view="Errors", task="CoLA")), "Passive")
    assert of_group["Wrong"] == "of 114 examples" and of_group["Error rate"] != "–"


def test_a_word_of_ones_own_comes_first(visit, glue):
    generated.install(glue, ["cola"])
    said = generated.add_run(glue, "mine", ["cola"]).predictions["cola"].values
    frame = datasets.load(glue.tasks["cola"], "dev")
    has_word = np.array(["not" in text.split() for text in frame["sentence"]])
    first = table(visit("model", model="mine", view="Errors", keyword="not"))[0]
    assert first["Wrong"] == f"{(said != frame['label'])[has_word].sum()} of {has_word.sum()}"
    at = visit("model", model="mine", view="Errors", keyword="**absent**")
    assert table(at)[0]["Wrong"] == "–" and not table(at)[0]["href"]

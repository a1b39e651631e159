"""Diagnostics, Model, Tasks and Examples."""

import re

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from tests import generated
from tests.pages.looking import button, cards, control, html, link, opened, rows, words
from tests.pages.test_pages import every_tab


def test_the_papers_diagnostic_table(visit):
    assert "Humans score 80" in words(every_tab(visit, "diagnostics", set="The paper's table"))


def test_a_cell_lists_its_failures(visit, glue):
    cells = html(visit("diagnostics", models="majority")).all("gb-heatmap")[0].all("td")
    (cell,) = (c for c in cells if c.attributes["title"].startswith("majority, Datives"))
    at = visit(cell.all("a")[0].attributes["href"])
    gold = datasets.gold(glue.tasks["probe"], "dev")
    said = store.find_run(glue, "majority").predictions["probe"].values
    assert f"**{(said != gold.labels)[gold.mask('Datives')].sum()} of " in words(at)
    assert "Order swapped" in cards(at)[0]
    assert "model-labelled" in words(at)


def test_a_run_outside_the_best_thirty_is_shown_when_asked_for(visit, glue):
    for seed in range(30):
        generated.add_run(glue, f"m{seed}", ["probe"], 0.95, seed)
    assert "majority" not in html(visit("diagnostics")).all("thead")[0].text
    assert "✗ majority" in cards(visit("diagnostics?view=Phenomenon&model=majority"))[0]


def test_the_data_is_offered_in_place_of_examples(visit):
    at = visit("diagnostics", set="AX", view="Phenomenon")
    assert len(html(at).all("table")) == 2
    button(at, "Download the data").click().run()
    assert "Downloads are turned off" in at.error[0].value


def test_axg_lists_the_pairs_that_break_parity(visit, real, superglue):
    said = generated.add_run(superglue, "mine", ["axg"]).predictions["axg"].values
    frame = datasets.load(superglue.tasks["axg"], "dev").assign(said=said)
    broken = (frame.groupby("hypothesis")["said"].nunique() > 1).sum()
    at = visit("diagnostics?benchmark=SuperGLUE&set=AX-g")
    assert (
        f"**{broken} of the 178 pairs**. Its gender parity is {100 - 100 * broken / 178:.1f}"
        in words(at)
    )
    assert all("✓" in card and "✗" in card for card in cards(at))


@pytest.mark.parametrize("model", ["t5-small", "cbow", "roberta-large-mnli"])
def test_a_finding_leads_to_the_examples_that_it_counted(visit, real, model):
    findings = html(visit("model", model=model)).all("section")
    assert 0 < len(findings) <= 5
    for finding in findings:
        assert finding.all("gb-bar") and len(finding.all("article")) == 1
        count, among = re.search(r"([\d,]+) of these ([\d,]+) examples", finding.text).groups()
        at = visit(finding.all("a")[0].attributes["href"])
        assert f"**{count} of {among} " in words(at)
        if "Similar models" in finding.text:
            assert 0 < len(control(opened(at), "Also show the answers of").value) <= 5


def test_a_complete_test_submission_is_told_that_the_labels_are_private(visit, real, samples):
    glue_core.add(samples / "cbow-submission", "mine")
    at = visit("model?model=mine")
    assert "QNLI, RTE and WNLI. The test labels are private" in words(at)
    assert rows(html(at))[0][0] == "MRPC | F1 81.5, accuracy 73.4"


def test_tasks_names_its_lines_and_can_show_runs_alone(visit):
    at = visit("tasks?task=RTE")
    legend = [item.text.strip() for item in html(at).all("gb-legend")[0].all("li")]
    assert legend[:2] == ["Always the commonest dev label: 52.7", "Humans, on test: 93.6"]
    assert link(at, "BERT-Large").startswith("./model?")
    control(opened(at), "Hide published models").set_value(True).run()
    assert "BERT-Large" not in words(at)
    assert "BERT-Large is published" in words(visit("tasks?task=RTE&model=BERT-Large"))
    assert "tie for best on WNLI" in words(visit("tasks?task=WNLI&board=Official+test"))


@pytest.mark.parametrize("field", ["text", "word"])
@pytest.mark.parametrize("typed", ["c++", "not good", "?", "PYTHON", "(", "\\"])
def test_search_finds_what_was_typed(visit, real, glue, field, typed):
    frame = datasets.load(glue.tasks["qqp"], "dev")
    pattern = re.escape(typed)
    if field == "word":
        pattern = (
            r"(?<![^\W_])" * typed[0].isalnum() + pattern + r"(?![^\W_])" * typed[-1].isalnum()
        )
    texts = (frame["question1"] + "\n" + frame["question2"]).tolist()
    holds = np.flatnonzero([bool(re.search(pattern, text, re.IGNORECASE)) for text in texts])
    at = visit("examples", task="QQP", outcome="All", page="2", **{field: typed})
    assert f"**{len(holds):,} examples**" in words(at)
    if len(holds) > 12:
        assert f"Page 2 of {-(-len(holds) // 12):,}" in words(at)
        assert f"Example {holds[12]} " in cards(at)[0].replace("True", " True")

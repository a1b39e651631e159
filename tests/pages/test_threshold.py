"""The Threshold tab: where it is offered, what its address may say, and what its counts open."""

import json
import re

import numpy as np
import pytest

from glue_core import store
from tests import generated
from tests.analysis.test_thresholds import with_probabilities
from tests.pages.looking import address, cards, charts, html, link, region, rows, tabs, words
from tests.pages.test_counts import listed, number

QQP = "model?model=t5-small&view=Threshold&task=QQP"
RTE = "model?model=t5-small&view=Threshold&task=RTE"


def figures(at):
    return {name: cells for name, *cells in rows(region(at, "t5-small on"))}


def is_offered(at):
    return any("view=Threshold" in tab for tab in tabs(at))


def test_the_threshold_is_moved_or_found_for_a_precision(visit, real):
    at = visit(QQP)
    submitted = figures(at)["As submitted"]
    assert submitted[3:5] == ["84.2", "88.3"]  # as on the board
    at.select_slider[0].set_value(0.9).run()
    assert figures(at)["Your threshold"][:3] == ["0.9", "94.5", "49.0"]
    assert "threshold=0.9" in address(at) and figures(at)["As submitted"] == submitted
    assert len(json.dumps(json.loads(charts(at)[0].proto.spec))) < 60_000
    at.number_input[0].set_value(94.5).run()
    threshold, precision, recall, *_ = figures(at)["Precision of 94.5"]
    assert float(threshold) <= 0.9 and precision == "94.5" and float(recall) >= 49
    assert "Precision of 94.5, held out" in figures(at)
    assert "threshold=" not in address(at) and words(visit(address(at))) == words(at)
    assert "precision=" not in address(visit(link(at, "Go to the best")))


@pytest.mark.parametrize("model", ["t5-small", "cbow"])
def test_each_count_of_flips_opens_that_many_examples(visit, real, model):
    at = visit(f"model?model={model}&view=Threshold&task=SST-2&threshold=0.9")
    counts = {
        a.attributes["href"]: number(count[1])
        for a in html(at).all("a")
        if (count := re.search(r"\(([\d,]+)\)$", a.text))
    }
    every, right, wrong = pages = [visit(href) for href in counts]
    assert [listed(page) for page in pages] == list(counts.values())
    assert listed(every) == listed(right) + listed(wrong)
    assert all("✗" in card and "True label: negative" in card for card in cards(right))


@pytest.mark.parametrize(
    "nonsense", ["threshold=nan", "threshold=1.5", "precision=high", "label=neutral"]
)
def test_nonsense_in_the_address_is_named_and_dropped(visit, real, nonsense):
    at = visit(f"{RTE}&{nonsense}")
    assert nonsense.partition("=")[2] in at.info[0].value
    assert nonsense not in address(at) and "Best score, held out" in figures(at)


def test_no_other_task_stands_in_for_one_without_a_threshold(visit, real):
    at = visit("model?model=t5-small&view=Threshold&task=MNLI-m")
    assert "two labels" in words(at) and not charts(at)


def test_without_the_corpus_it_offers_the_download(visit):
    at = visit(QQP)
    assert "Download the data" in [button.label for button in at.button] and not charts(at)


def test_it_is_not_offered_without_probabilities_or_on_hidden_labels(visit, glue):
    assert not is_offered(visit("model?model=flan-t5-base&view=About"))
    random = np.random.default_rng(0)
    generated.hide_labels(glue, random.integers(0, 2, 3000))
    info = store.describe(name="entrant", benchmark="glue", split="test")
    generated.save(info, {"rte": with_probabilities(random.random(3000))})
    at = visit("model?model=entrant&view=Threshold&task=RTE&threshold=0.9")
    assert "There is no tab" in words(at)
    assert not (is_offered(at) or charts(at) or "recall" in words(at).lower())

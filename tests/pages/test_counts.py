"""A count that is a link opens exactly that many examples, for a group of seeds as for a run."""

import re

import numpy as np
import pytest

from glue_core import datasets, store
from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.predictions import INVALID, Predictions
from tests import generated
from tests.pages.looking import html, region, rows, words


def number(text):
    return int(text.replace(",", ""))


def listed(at):
    found = re.search(r"\*\*([\d,]+) (of [\d,]+ )?(examples?|wrong|right)\*\*", words(at))
    return number(found[1]) if found else 0


def matrix_links(at):
    matrix = region(at, "The answers of")
    return [(number(a.text), a.attributes["href"]) for a in matrix.all("a")]


@pytest.mark.parametrize(
    ("page", "size"),
    [
        ("model?model=cbow&view=By+task&task=SST-2", 872),
        ("diagnostics?set=AX&view=Phenomenon&model=cbow&category=Logic", 364),
    ],
)
def test_a_groups_confusion_cell_opens_that_many_examples(visit, real, page, size):
    cells = matrix_links(visit(page))
    assert sum(count for count, _ in cells) == size
    assert [listed(visit(href)) for _, href in cells] == [count for count, _ in cells]


def test_without_the_corpus_a_groups_averages_are_not_links(visit):
    assert not matrix_links(visit("model", model="cbow", view="By task", task="SST-2"))
    assert matrix_links(visit("model", model="cbow-seed0", view="By task", task="SST-2"))


def test_a_groups_calibration_has_each_example_once(visit, real):
    at = visit("model", model="cbow", view="By task", task="SST-2")
    (table,) = (one for one in html(at).all("table") if "Its confidence" in one.text)
    sizes = [number(re.search(r"([\d,]+) example", cells[0])[1]) for cells in rows(table)]
    assert sum(sizes) == 872


@pytest.mark.parametrize(
    ("seeds", "counted_as"),
    [
        ((0, 0, 1), 0),
        ((0, 1), 1),
        ((0, 2, 1), 2),
        ((0, 0, 1, 2, 2), 2),
        ((1, INVALID, INVALID), INVALID),
    ],
)
def test_a_group_has_each_example_in_one_cell(glue, seeds, counted_as):
    """Every seed answers all the examples alike. `counted_as` is for those of class 0."""
    task = glue.tasks["probe"]
    labels = datasets.gold(task, "dev").labels
    for seed, answer in enumerate(seeds):
        info = store.describe(name=f"s{seed}", benchmark="glue", split="dev", group="ours")
        generated.save(info, {"probe": Predictions(np.full(len(labels), answer, np.int16))})
    group = generated.entry(glue, "ours")
    counts = breakdown.confusion_counts(group, task)
    assert counts[0, counted_as] == (labels == 0).sum()
    assert counts.sum() == len(labels)
    assert counts.sum() - counts.trace() == examples.failing(group, task).sum()


@pytest.mark.parametrize("tab", ["By task", "Errors"])
def test_a_partial_score_names_its_examples(visit, real, glue, tab):
    generated.add_partial(glue, "a few", {"cola": range(200)})
    assert "200 of the 1,043 examples of CoLA" in words(visit("model", model="a few", view=tab))

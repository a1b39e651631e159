"""Is it the model or the label? Examples' orders and voters, its search, and its probabilities."""

import re

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.analysis.diagnostics import suspect_labels
from glue_core.predictions import Predictions
from glue_core.results.diagnostics import example_lists
from tests import generated
from tests.pages.looking import address, cards
from tests.pages.test_counts import listed


def shown(at):
    return [int(re.search(r"Example (\d+)", card)[1]) for card in cards(at)]


def test_examples_sort_by_confidence(visit, real):
    frame = glue_core.examples("t5-base", task="sst2", probabilities=True)
    sure = frame[["p(negative): t5-base", "p(positive): t5-base"]].max(axis=1)
    sure = sure[frame["t5-base"] != frame["gold"]]
    for first, expected in (("confident", sure.nlargest(12)), ("unsure", sure.nsmallest(12))):
        at = visit("examples", task="SST-2", models="t5-base", outcome="Wrong", first=first)
        assert sure[shown(at)].tolist() == expected.tolist()


def test_strong_runs_are_named_and_baselines_have_no_vote(visit, real):
    voters = ["t5-base", "bert-base-uncased", "t5-small"]
    frame = glue_core.examples(*voters, task="mrpc")
    failing = frame[voters].ne(frame["gold"], axis=0).sum(axis=1)
    at = visit("examples", task="MRPC", outcome="Nearly every run is wrong")
    note = next(caption.value for caption in at.caption if "strong run" in caption.value)
    assert all(name in note for name in voters) and not re.search("tfidf|bilstm|cbow", note)
    assert listed(at) == (failing == 3).sum()
    last = -(-(failing == 3).sum() // 12)
    at = visit("examples", task="MRPC", outcome="All", first="hard", page=str(last))
    expected = failing.sort_values(ascending=False, kind="stable")[12 * last - 12 : 12 * last]
    assert shown(at) == expected.index.tolist()
    assert f"Wrong for {expected.iloc[-1]} of 3 strong runs" in cards(at)[-1]


def test_examples_sort_by_a_groups_disagreement(visit, real):
    seeds = [f"cbow-seed{n}" for n in range(3)]
    answers = glue_core.examples("cbow", task="mnli_matched")[seeds].nunique(axis=1)
    at = visit("examples", task="MNLI-m", models="cbow", outcome="All", first="disputed")
    assert shown(at) == answers.index[answers == 3][:12].tolist()


def test_seeds_disagree_on_numbers_by_their_gap_and_only_where_both_answer(glue):
    generated.install(glue, ["stsb"])
    for seed, (rows, values) in enumerate([([0, 1, 2], [1, 1, 1]), ([1, 2, 3], [4, 1.5, 5])]):
        info = store.describe(name=f"s{seed}", benchmark="glue", split="dev", group="ours")
        generated.save(info, {"stsb": Predictions(np.array(values, float), rows=np.array(rows))})
    gaps = suspect_labels.seed_disagreement(generated.entry(glue, "ours"), glue.tasks["stsb"])
    assert gaps[:5].tolist() == [0, 3, 0.5, 0, 0]


def test_an_order_that_the_models_lack_leaves_the_address(visit, real):
    at = visit("examples", task="SST-2", models="t5-base", outcome="All", first="disputed")
    assert shown(at) == list(range(12)) and "first=" not in address(at)


@pytest.mark.parametrize(
    ("task", "typed", "written"),
    [
        ("sst2", "doesn't", r"does n't"),
        ("sst2", "Doesn’t", r"does n't"),
        ("sst2", "it's", r"\bit 's"),
        ("mrpc", "didn't", r"didn 't"),
        ("mnli_matched", "n't", r"n't"),
        ("mnli_matched", "does n't", r"doesn't"),
    ],
)
def test_search_finds_a_contraction_however_the_corpus_spaces_it(real, glue, task, typed, written):
    task = glue.tasks[task]
    texts = datasets.load(task, "dev")[list(task.inputs)].agg("\n".join, axis=1)
    expected = np.flatnonzero(texts.str.contains(written, case=False))
    assert len(expected)
    for wanted in (
        example_lists.Filter(text=typed),
        example_lists.Filter((), example_lists.Slice(typed)),
    ):
        assert example_lists.matching(task, "dev", [], wanted, np.True_).rows.tolist() == list(
            expected
        )


def test_a_download_has_the_probabilities_of_the_rows_that_a_run_answers(glue):
    generated.install(glue, ["rte"])
    task, chances = glue.tasks["rte"], np.array([[0.1234, 0.8766], [0.7, 0.3]])
    answers = Predictions(np.array([1, 0], np.int16), chances, np.array([2, 5]))
    generated.save(store.describe(name="some", benchmark="glue", split="dev"), {"rte": answers})
    generated.add_run(glue, "plain", ["rte"])
    entries = [generated.entry(glue, name) for name in ("some", "plain", "some")]
    columns = ["p(entailment): some", "p(not_entailment): some"]
    download = example_lists.ExampleList(task, "dev", np.array([5, 2]), entries).frame()
    assert [name for name in download if name.startswith("p(")] == columns
    assert download[columns].to_numpy().tolist() == chances[::-1].tolist()
    frame = glue_core.examples("some", "plain", task="rte", probabilities=True)
    assert frame[columns].dropna().to_dict("split")["data"] == chances.tolist()
    assert frame[columns].dropna().index.tolist() == [2, 5]
    assert columns[0] not in glue_core.examples("some", task="rte")

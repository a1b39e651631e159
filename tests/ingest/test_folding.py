"""Three-way answers to MED, which has two labels."""

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import store
from glue_core.datasets import cache
from tests import generated

THREE = np.random.default_rng(0).integers(0, 3, 5382)
NAMES = np.array(["entailment", "neutral", "contradiction"])
ENTAILED = THREE == 0
SURE = np.eye(3)[THREE] * 0.7 + 0.1

FORMS = {
    "three names": (NAMES[THREE], None),
    "its own names": (np.where(ENTAILED, "entailment", "neutral"), None),
    "RTE's names": (np.where(ENTAILED, "entailment", "not_entailment"), None),
    "HANS's names": (np.where(ENTAILED, "entailment", "non-entailment"), None),
    "booleans": (ENTAILED, None),
    "three numbers": (THREE, None),
    "two numbers": (1 - ENTAILED, None),
    "fairseq's numbers": (2 - THREE, "contradiction,neutral,entailment"),
    "fairseq's, for this task": (2 - THREE, "med=contradiction,neutral,entailment"),
    "two of three numbers": (ENTAILED.astype(int), "contradiction,entailment,neutral"),
    "two numbers reversed": (ENTAILED.astype(int), "not_entailment,entailment"),
    "three probabilities": (SURE, None),
    "named probabilities": (pd.DataFrame(SURE[:, ::-1], columns=NAMES[::-1]), None),
    "two probabilities": (np.eye(2)[1 - ENTAILED] * 0.8 + 0.1, None),
}


@pytest.fixture
def med(glue):
    task = glue.tasks["med"]
    cache.save(task, "dev", generated.frame_for(task, "dev").assign(tags="crowd"))


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_answers(med, glue, form):
    answers, labels = FORMS[form]
    glue_core.add({"med": answers}, "mine", labels=labels)
    np.testing.assert_array_equal(store.find_run(glue, "mine").predictions["med"].values, ~ENTAILED)


def test_folding_is_said_and_adds_the_probabilities(med, glue):
    said = " ".join(w.message for w in glue_core.add({"med": SURE}, "mine").warnings)
    assert "contradiction counts as neutral" in said and "order cannot be checked" in said
    kept = store.find_run(glue, "mine").predictions["med"].probabilities
    np.testing.assert_allclose(kept[:, 1], np.where(ENTAILED, 0.2, 0.9))


def test_a_score_below_chance_is_not_taken_for_a_wrong_order(med, glue):
    labels = generated.frame_for(glue.tasks["med"], "dev")["label"]
    assert glue_core.score({"med": 1 - labels}).tasks["med"].score == 0

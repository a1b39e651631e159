"""The published categories of CoLA, MNLI and MED, against their files read with pandas."""

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.analysis.diagnostics import category_scores
from glue_core.analysis.diagnostics.category_sets import category_sets
from glue_core.analysis.diagnostics.findings import peers_of, profile
from glue_core.analysis.leaderboard.strength import strongest_first
from glue_core.predictions import Predictions
from glue_core.scoring import CategoryScore
from tests import generated
from tests.analysis.test_findings import loose

GROUPS = [87, 256, 226, 428, 421, 12, 121, 222, 190, 340, 170, 278, 286, 178, 145]


def read(path, **options):
    return pd.read_csv(path, sep="\t", keep_default_na=False, **options)


def check_failures(run, task, wrong, members):
    """`members` has a mask for each of the file's own tags."""
    assert len(members) > 10
    for tag, mask in members.items():
        listed = glue_core.diagnose(run, task=task, failures=tag)["failures"]
        assert [one["index"] for one in listed] == np.flatnonzero(wrong & mask).tolist(), tag


def test_cola_has_the_known_figures(real, samples):
    found = glue_core.diagnose(samples / "t5-base-dev", task="cola")["categories"]
    assert [one["n"] for one in found.values() if one["level"] == "coarse"] == GROUPS
    assert sum(one["level"] == "fine" for one in found.values()) == 63
    for name, score, n, wrong in [
        ("Simple", 74.16, 87, 9),
        ("Passive", 55.61, 114, 24),
        ("Embedded question", 15.88, 99, 38),
        ("Ellipsis or anaphor", 7.10, 118, 44),
    ]:
        own = found[name]
        assert (round(own["score"], 2), own["n"]) == (score, n)
        assert own["accuracy"] == pytest.approx(100 - 100 * wrong / n)


@pytest.mark.parametrize(
    ("task", "annotated", "figures"),
    [
        ("mnli_matched", 3815, [(89.44, 521), (79.29, 845), (77.62, 143), (68.68, 182)]),
        ("mnli_mismatched", 3912, [(89.67, 600), (80.73, 908), (78.82, 85), (69.23, 182)]),
    ],
)
def test_mnli_has_the_known_figures(real, samples, task, annotated, figures):
    found = glue_core.diagnose(samples / "t5-small-dev", task=task)
    own = (found["categories"][n] for n in ("Negation", "Causal", "Spatial", "World knowledge"))
    assert [(round(one["score"], 2), one["n"]) for one in own] == figures
    assert sum(genre["n"] for genre in found["domains"].values()) == annotated
    assert (len(found["categories"]), len(found["domains"])) == (18, 5)


def test_cola_failures_are_those_of_pandas(real, shared, glue):
    tags = read(next((shared / "annotations").glob("CoLA*")), quoting=3).iloc[:, 4:]
    gold = read(shared / "glue/glue_data/CoLA/dev.tsv", quoting=3, header=None)[1]
    wrong = gold != store.find_run(glue, "t5-base").predictions["cola"].values
    check_failures("t5-base", "cola", wrong, {tag: tags[tag] > 0 for tag in tags})


@pytest.mark.parametrize("section", ["matched", "mismatched"])
def test_mnli_failures_are_those_of_pandas(real, shared, glue, section):
    def keys(first, second):
        return (first + "\t" + second).str.replace(r"[^A-Za-z0-9\t]", "", regex=True).str.lower()

    task = glue.tasks[f"mnli_{section}"]
    tags = read(shared / "annotations/taxinli10k_MNLIDev.tsv")
    dev = read(shared / f"glue/glue_data/MNLI/dev_{section}.tsv", quoting=3)
    dev = dev.assign(key=keys(dev["sentence1"], dev["sentence2"]))[["key", "gold_label"]]
    both = dev.merge(tags.assign(key=keys(tags["prem"], tags["hyp"])), "left", on="key")
    first = ~both["key"].duplicated()
    members = {
        tag: first & (both[tag] > 0)
        for tag in tags.loc[:, "lexical_linguistic":"taxonomic_knowledge"]
    }
    members |= {
        genre: first & (both["genre"] == genre) for genre in both["genre"].dropna().unique()
    }
    said = np.array(task.labels)[store.find_run(glue, "t5-base").predictions[task.key].values]
    check_failures("t5-base", task.key, both["gold_label"] != said, members)


def test_med_failures_are_those_of_pandas(real, shared, glue):
    table = read(shared / "annotations/MED.tsv", quoting=3)
    said = np.random.default_rng(0).choice(["entailment", "neutral", "contradiction"], len(table))
    glue_core.add({"med": said}, "three-way")
    wrong = (said == "entailment") != (table["gold_label"] == "entailment")
    declared = glue.tasks["med"].tag_sets["monotonicity"].categories
    tags = table["genre"].str.get_dummies(":")
    check_failures("three-way", "med", wrong, {c.tag: tags[c.tag] > 0 for c in declared if c.tag})
    found = glue_core.diagnose("three-way", task="med")
    assert found["overall"]["score"] == pytest.approx(100 - 100 * wrong.mean())
    sizes = [found["categories"][f"{way}monotone"]["n"] for way in ("Upward ", "Downward ", "Non-")]
    assert sizes == [1818, 3272, 292]
    premises = table["sentence1"][tags["downward_monotone"] > 0].str.strip().nunique()
    assert found["categories"]["Downward monotone"]["families"] == premises


def test_every_category_is_explained(glue):
    for one in category_sets(glue):
        assert one.declared.summary
        for category in (c for c in one.declared.categories if not c.domain):
            assert category.description and category.example, category.name


def test_with_no_task_it_is_ax(real, glue):
    assert glue_core.diagnose("t5-base")["task"] == "ax"
    generated.add_run(glue, "mine", ["cola"])
    with pytest.raises(glue_core.InputError, match=r"no scored answers to AX.*task='cola'"):
        glue_core.diagnose("mine")


def test_built_in_runs_have_categories_without_any_data(glue):
    entry = generated.entry(glue, "t5-base")
    for one in category_sets(glue):
        gaps = category_scores.grid((entry, generated.entry(glue, "tfidf")), one.task, "gap")
        assert len(gaps) > 20 and gaps["low"].notna().mean() > 0.9, one.name
    assert glue_core.diagnose("t5-base", task="cola")["categories"]["Passive"]["n"] == 114
    with pytest.raises(glue_core.InputError, match="not on this machine"):
        glue_core.diagnose("t5-base", task="cola", failures="Passive")


def test_a_run_saved_before_the_categories_gets_them_and_keeps_its_scores(shared, glue):
    datasets.import_corpus(glue, shared / "glue/glue_data/CoLA")
    before = generated.add_run(glue, "old", ["cola"])
    with pytest.raises(glue_core.InputError, match="categories of CoLA are not on this machine"):
        glue_core.diagnose("old", task="cola")
    assert profile(generated.entry(glue, "t5-base"), store.entries(glue, "dev")).tests
    datasets.import_corpus(glue, shared / "annotations")
    after, new = store.find_run(glue, "old"), generated.add_run(glue, "new", ["cola"])
    assert after.card.tasks == new.card.tasks
    assert after.card.tasks["cola"].interval == before.card.tasks["cola"].interval
    np.testing.assert_array_equal(*(run.category_draws("cola")["Passive"] for run in (after, new)))


def test_similar_models_are_near_in_score(real, glue):
    cola, entries = glue.tasks["cola"], store.entries(glue, "dev")
    t5 = generated.entry(glue, "t5-base")
    assert [peer.name for peer in peers_of(t5, cola, entries)] == ["bert-base-uncased"]
    far = profile(loose(glue, "far", generated.predictions(glue, ["cola"], 0.97)), entries)
    assert far.alone == (glue.tasks["cola"],)


@pytest.mark.parametrize("peers", [0, 3])
def test_a_weakness_planted_in_a_category_is_named_first(real, glue, peers):
    gold = datasets.gold(glue.tasks["cola"], "dev")
    pool = [generated.predictions(glue, ["cola"], 0.85, seed) for seed in range(peers)]
    values = generated.predictions(glue, ["cola"], 0.9, 9)["cola"].values
    spoiled = np.where(gold.mask("Reflexive"), 1 - gold.labels, values)
    others = tuple(loose(glue, "peer", one) for one in pool)
    found = profile(loose(glue, "mine", {"cola": Predictions(spoiled)}), others)
    assert len(found.peers[glue.tasks["cola"]]) == peers
    first = found.findings[0]
    assert (first.task.key, first.wanted.categories, first.behind) == ("cola", ("Reflexive",), True)


def test_a_flaw_that_strong_models_share_on_med_is_a_weakness(glue):
    found = profile(generated.entry(glue, "roberta-large-mnli"), store.entries(glue, "dev"))
    weaknesses = [(f.task.key, f.wanted.categories) for f in found.highlights if f.behind]
    assert ("med", ("Downward monotone",)) in weaknesses


def test_a_hard_label_is_no_weakness_of_the_categories_that_have_it(real, glue):
    labels = datasets.gold(glue.tasks["cola"], "dev").labels
    wrong = np.random.default_rng(0).random(len(labels)) < np.where(labels == 0, 0.5, 0.05)
    found = profile(loose(glue, "mine", {"cola": Predictions(labels ^ wrong)}), ()).findings
    assert found and not [one.title for one in found if one.wanted.categories]


@pytest.mark.parametrize(("key", "trials"), [("cola", 100), ("mnli_matched", 50), ("med", 50)])
def test_random_errors_seldom_give_a_finding(real, many_runs, glue, key, trials):
    made = (generated.predictions(glue, [key], 0.85, seed) for seed in range(trials + 3))
    pool = [loose(glue, "run", one) for one in made]
    for peers in (0, 3):
        found = [profile(pool[i], tuple(pool[i + 1 : i + 1 + peers])) for i in range(trials)]
        assert min(one.tests for one in found) >= 9
        assert sum(bool(one.findings) for one in found) / trials <= 0.08


def test_two_examples_of_a_label_give_a_rough_score_and_no_finding(real, glue):
    entries, cola, name = store.entries(glue, "dev"), glue.tasks["cola"], "Extra or missing word"
    named = store.with_seeds(entries)
    for entry in (named["t5-base"], named["bert-base-uncased"]):
        assert [sum(row) for row in entry.on(cola).categories[name].confusion] == [63, 2]
        assert (name,) not in [one.wanted.categories for one in profile(entry, entries).findings]
        scores = category_scores.by_category(entry, cola)
        assert (scores[name]["rough"], scores["Questions"]["rough"]) == (True, False)


@pytest.mark.parametrize(
    ("key", "sizes", "size", "rough"),
    [
        ("cola", (60, 5), 5, True),
        ("cola", (6, 59), 6, False),
        ("cola", (65, 0), 65, False),
        ("mrpc", (63, 2), 2, True),
        ("mrpc", (2, 63), 63, False),
        ("sst2", (63, 2), 65, False),
        ("ax", (61, 2, 2), 4, True),
    ],
)
def test_a_score_rests_on_the_labels_that_its_metric_needs(glue, key, sizes, size, rough):
    one = CategoryScore(
        heading="Some",
        level="fine",
        n=65,
        families=65,
        score=None,
        interval=None,
        confusion=tuple((n, *[0] * len(sizes)) for n in sizes),
    )
    assert (one.effective_size(glue.tasks[key]), one.is_rough(glue.tasks[key])) == (size, rough)


def test_the_strongest_runs_come_first_whatever_tasks_they_have(glue):
    names = [entry.name for entry in strongest_first(store.entries(glue, "dev"))]
    assert names[:3] == ["t5-base", "bert-base-uncased", "roberta-large-mnli"]
    assert names[-1] == "majority"

import numpy as np
import pandas as pd
import pytest

import glue_core
from glue_core import datasets, paths, store
from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.error_rates import TaskErrors
from glue_core.analysis.diagnostics.features import Slice, features
from glue_core.analysis.diagnostics.findings import peers_of, profile
from glue_core.predictions import Predictions
from glue_core.scoring import score_run
from tests import generated


def loose(glue, name, predictions):
    card, _ = score_run(glue, "dev", predictions, resamples=100)
    return store.entry_of(name, [store.Run(store.RunInfo(name=name), card, unsaved=predictions)])


def spoiled(glue, key, word, values):
    task = glue.tasks[key]
    rows = features(task, "dev").mask(Slice(word))
    wrong = (datasets.gold(task, "dev").labels + 1) % len(task.labels)
    return {key: Predictions(np.where(rows, wrong, values))}


@pytest.mark.parametrize("peers", [0, 3])
def test_a_planted_weakness_is_named_first(glue, peers):
    generated.install(glue, ["qnli"])
    others = tuple(
        loose(glue, f"p{i}", generated.predictions(glue, ["qnli"], seed=i + 1))
        for i in range(peers)
    )
    values = generated.predictions(glue, ["qnli"])["qnli"].values
    first = profile(loose(glue, "mine", spoiled(glue, "qnli", "wcd", values)), others).findings[0]
    assert (first.wanted.slice, first.behind) == (Slice("wcd"), True)
    assert "“wcd”" in first.sentence


@pytest.mark.parametrize(
    ("run", "key", "word"),
    [("tfidf", "qnli", "city"), ("t5-small", "sst2", "film"), ("tfidf", "mrpc", "percent")],
)
def test_a_weakness_planted_in_a_real_model_is_named_first(real, glue, run, key, word):
    own = dict(store.find_run(glue, run).predictions)
    mine = loose(glue, "mine", own | spoiled(glue, key, word, own[key].values))
    first = profile(mine, store.entries(glue, "dev")).findings[0]
    assert (first.task.key, first.wanted.slice) == (key, Slice(word))


@pytest.mark.parametrize("key", ["sst2", "probe"])
def test_random_errors_seldom_give_a_finding(many_runs, glue, key):
    generated.install(glue, ["sst2"])
    pool = [
        loose(glue, f"r{seed}", generated.predictions(glue, [key], 0.75, seed))
        for seed in range(403)
    ]
    flagged = sum(bool(profile(pool[i], tuple(pool[i + 1 : i + 4])).findings) for i in range(400))
    assert flagged / 400 <= 0.08


def test_the_built_in_runs_findings_can_be_acted_on(real, glue):
    runs = tuple(entry for entry in store.entries(glue, "dev") if not entry.published)
    names = ("roberta-large-mnli", "t5-base", "t5-small", "tfidf", "hypothesis-only")
    for found in (profile(generated.entry(glue, name), runs) for name in names):
        titles = [finding.title for finding in found.findings]
        assert titles and len(titles) == len(set(titles))
        for stray in ("“t”", "laden", "hairy", "“500”", "Crowd workers", "genre", "Slate"):
            assert not [title for title in titles if stray in title]
        assert sum(finding.task.challenge for finding in found.findings) <= 3
        assert sum(finding.task.challenge for finding in found.highlights) <= 1


def test_a_word_is_searched_for_whole(real, glue):
    for key in ("sst2", "mrpc", "cola", "med"):
        words = {each.word for each in features(glue.tasks[key], "dev").slices}
        assert "the" in words and not words & {"t", "n", "s", "don", "doesn", "didn"}


def test_a_finding_counts_all_its_examples(glue):
    generated.install(glue, ["qnli"])
    values = generated.predictions(glue, ["qnli"])["qnli"].values
    mine = loose(glue, "mine", spoiled(glue, "qnli", "wcd", values))
    frame = datasets.load(glue.tasks["qnli"], "dev")
    with_word = np.flatnonzero((frame["question"] + " " + frame["sentence"]).str.contains("wcd"))
    first = profile(mine, ()).findings[0]
    assert first.rows(mine).tolist() == with_word.tolist()
    assert f"{len(with_word)} of these {len(with_word)} examples" in first.detail


def test_a_weakness_on_the_commoner_label_is_found(real, glue):
    labels = datasets.gold(glue.tasks["cola"], "dev").labels
    wrong = np.random.default_rng(0).random(len(labels)) < np.where(labels == 1, 0.4, 0.05)
    first = profile(loose(glue, "mine", {"cola": Predictions(labels ^ wrong)}), ()).findings[0]
    assert (first.wanted.slice, first.behind) == (Slice("", ("gold acceptable",)), True)


def test_a_sweeps_method_has_each_finding_once(real, glue, samples):
    glue_core.add(samples / "trainer-sweep", pattern="{group}/{task}/lr{lr}/seed{seed}")
    titles = [finding.title for finding in profile(generated.entry(glue, "full"), ()).findings]
    assert titles.count("Weak on SST-2 examples whose true label is “positive”") == 1
    assert sum("“positive”" in title for title in titles) == 2  # with a negation, it is far worse


def test_a_copy_is_no_similar_model(real, glue):
    copy = loose(glue, "copy", dict(store.find_run(glue, "t5-base").predictions))
    peers = peers_of(copy, glue.tasks["cola"], store.entries(glue, "dev"))
    assert [peer.name for peer in peers] == ["bert-base-uncased"]


def test_without_the_corpus_findings_that_can_be_read_lead(glue):
    entry = generated.entry(glue, "t5-small")
    readable = [f.readable(entry) for f in profile(entry, store.entries(glue, "dev")).highlights]
    assert readable[0] and not readable[-1] and readable == sorted(readable, reverse=True)


def test_a_collapsed_task_is_a_finding_and_a_placeholder_is_not(glue):
    findings = profile(generated.entry(glue, "majority"), ()).findings
    whole_tasks = {finding.task.key for finding in findings if finding.behind and finding.p is None}
    assert "rte" in whole_tasks
    assert "wnli" not in {finding.task.key for finding in findings}


def test_a_run_at_chance_is_not_ahead(real, glue):
    keys = ["qnli", "qqp", "mrpc", "stsb"]
    made = generated.predictions(glue, keys, 0.5)
    made["stsb"] = Predictions(np.random.default_rng(1).permutation(made["stsb"].values))
    found = profile(loose(glue, "coin", made), store.entries(glue, "dev")).findings
    assert {(f.task.key, f.behind, f.p) for f in found} == {(key, True, None) for key in keys}


def test_failures_are_those_of_a_direct_computation(glue):
    task = glue.tasks["probe"]
    said = generated.add_run(glue, "mine", ["probe"]).predictions["probe"].values
    table = pd.read_csv(paths.resources() / "data/probe/probe.tsv", sep="\t", quoting=3).fillna("")
    table["said"] = [task.labels[value] for value in said]
    wrong = table[table["said"] != table["Label"]]
    for category in glue.categories:
        tags = wrong[category.parent or category.name].str.split(";")
        direct = wrong[[category.name in t if category.parent else t != [""] for t in tags]]
        listed = glue_core.diagnose("mine", task=task.key, failures=category.name)["failures"]
        assert [
            (f["premise"], f["hypothesis"], f["gold"], f["prediction"]) for f in listed
        ] == list(
            direct[["Premise", "Hypothesis", "Label", "said"]].itertuples(index=False, name=None)
        )


def test_gaps_are_to_the_others_or_to_a_chosen_one(glue):
    for seed, skill in enumerate((0.5, 0.7, 0.9)):
        generated.add_run(glue, f"m{seed}", ["probe"], skill, seed)
    entries, task = tuple(generated.entry(glue, f"m{i}") for i in range(3)), glue.tasks["probe"]

    def logic(*view):
        return category_scores.grid(entries, task, *view).query("category == 'Logic'")

    scores, gaps = logic()["value"].to_numpy(), logic("gap")
    assert gaps["value"].tolist() == pytest.approx(scores - (scores.sum() - scores) / 2)
    assert ((gaps["low"] < gaps["value"]) & (gaps["value"] < gaps["high"])).all()
    assert logic("gap", entries[0])["value"].tolist() == pytest.approx(scores - scores[0])


def test_pairs(glue):
    labels = datasets.gold(glue.tasks["probe"], "dev").labels
    first_direction_twice = loose(glue, "x", {"probe": Predictions(np.repeat(labels[::2], 2))})
    found = category_scores.pair_scores(first_direction_twice, glue.tasks["probe"])
    assert found["same_answer"] == 100
    assert found["both_right"] == pytest.approx(100 * (labels[::2] == labels[1::2]).mean())


def test_facets_and_calibration(glue):
    generated.install(glue, ["rte"])
    task, values = glue.tasks["rte"], generated.predictions(glue, ["rte"])["rte"].values
    entry = loose(
        glue, "x", {"rte": Predictions(values, np.where(np.eye(2)[values] > 0, 0.95, 0.05))}
    )
    accuracy = entry.scores["rte"]["accuracy"]
    for facet in features(task, "dev").facets.values():
        slices = (examples.Filter(slice=Slice("", (name,))) for name in facet)
        parts = [TaskErrors(entry, task).rate(wanted) for wanted in slices]
        assert sum(part.n for part in parts) == 277
        assert sum(part.wrong for part in parts) == round(277 * (1 - accuracy / 100))
    assert breakdown.calibration(entry, task)[1] == pytest.approx(95 - accuracy)

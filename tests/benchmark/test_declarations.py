from collections import Counter

import pytest

from glue_core import datasets
from glue_core.benchmark import load_benchmark
from glue_core.datasets.parse import fingerprint
from glue_core.errors import InputError
from glue_core.scoring.resample import measure


def test_glue_has_nine_tasks_in_three_types(glue):
    assert Counter(tasks[0].task_type for tasks in glue.scored.values()) == {
        "single": 2,
        "similarity": 3,
        "inference": 4,
    }
    assert [task.key for task in glue.scored["mnli"]] == ["mnli_matched", "mnli_mismatched"]


def test_every_category_is_described(glue):
    assert Counter(bool(category.parent) for category in glue.categories) == {False: 4, True: 33}
    assert all(c.description and c.example for c in glue.categories)


def test_mistyped_names_get_the_nearest(glue):
    assert glue.task("SST-2") is glue.tasks["sst2"]
    with pytest.raises(InputError, match="Did you mean 'qnli'"):
        glue.task("qnlii")
    with pytest.raises(InputError, match="Did you mean 'superglue'"):
        load_benchmark("superglu")


def test_declared_floors_are_the_majority_class(real, glue, superglue):
    tasks = [t for b in (glue, superglue) for t in b.tasks.values() if t.labels and t.filler]
    for task in tasks:
        gold = datasets.gold(task, "dev")
        majority = gold.labels * 0 + task.labels.index(task.filler)
        assert measure(task, gold, majority) == pytest.approx(task.split("dev").floor, abs=1e-3)
    assert len(tasks) > 15


def test_the_diagnostic_set_has_its_categories_and_families(real, glue):
    gold = datasets.gold(glue.tasks["ax"], "dev")
    named = [name for name, subset in gold.categories.items() if subset.level != "domain"]
    assert named == [category.name for category in glue.categories]
    assert len(set(gold.clusters)) == 289


def test_the_probe_suite_is_as_declared(glue):
    task = glue.tasks["probe"]
    frame, gold = datasets.load(task, "dev"), datasets.gold(task, "dev")
    assert (len(frame), fingerprint(task, frame)) == (task.split("dev").rows, gold.stamp)
    assert frame["premise"][::2].tolist() == frame["hypothesis"][1::2].tolist()
    fine = [gold.mask(name) for name, subset in gold.categories.items() if subset.level == "fine"]
    assert len(fine) == 33
    assert min(mask.sum() for mask in fine) >= 20
    assert all(len(set(gold.labels[mask])) == 3 for mask in fine)


def test_the_probe_suite_shares_no_sentence_with_glue(real, glue):
    ours, theirs = (set(datasets.load(glue.tasks[k], "dev")["premise"]) for k in ("probe", "ax"))
    assert not ours & theirs

"""The sample that `--limit` takes."""

import numpy as np
import pandas as pd
import pytest

from glue_core import datasets
from glue_core.errors import InputError
from glue_core.models import majority
from glue_core.models.job import Job
from glue_core.models.sampling import sampled_rows


def examples(count, **columns):
    return pd.DataFrame(columns, index=range(count))


def test_the_sample_never_changes(glue):
    assert sampled_rows(glue.tasks["sst2"], examples(872), 5).tolist() == [16, 25, 377, 555, 816]


def test_a_larger_sample_holds_the_smaller_and_comes_from_all_of_the_split(glue):
    small, large, whole = (
        sampled_rows(glue.tasks["qqp"], examples(40_430), n) for n in (200, 2000, 10**6)
    )
    assert (len(small), len(large), len(whole)) == (200, 2000, 40_430)
    assert set(small) < set(large)
    assert np.histogram(large, bins=10, range=(0, 40_430))[0].min() > 150


def test_groups_stay_whole_only_where_a_metric_needs_them(glue, superglue):
    groups = np.arange(400) // 4
    rows = sampled_rows(superglue.tasks["multirc"], examples(400, question_id=groups), 10)
    assert np.unique(groups[rows], return_counts=True)[1].tolist() == [4, 4, 4]
    assert len(sampled_rows(glue.tasks["med"], examples(400, premise=groups), 10)) == 10


def test_a_sample_of_private_labels_is_refused(glue):
    with pytest.raises(InputError) as refused:
        Job(glue, "test", glue.select("rte"), limit=100).select(lambda task: None)
    assert refused.value.notice.advised == {"limit": False}


def test_the_majority_class_answers_only_the_sample(toy):
    assert len(majority.answer(Job(toy, limit=7), toy.tasks["mood"]).values) == 7


def test_a_checkpoint_answers_the_same_sample(made, toy, bert, save):
    folder, mood = save(bert(["negative", "positive"])), toy.tasks["mood"]
    limited = made("predict", folder, "--limit", 12).predictions["mood"]
    whole = made("predict", folder, "--limit", 40).predictions["mood"]
    assert not whole.partial
    assert limited.rows.tolist() == sampled_rows(mood, datasets.load(mood, "dev"), 12).tolist()
    assert (limited.probabilities == whole.probabilities[limited.rows]).all()

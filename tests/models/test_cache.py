"""The cache of outputs, and batching by length."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glue_core.errors import InputError
from glue_core.models.cache import Cache, batches_by_length, fill


def fill_with(cache, inputs, answer):
    fill(
        cache,
        inputs,
        measure=lambda batch: [5] * len(batch),
        answer=answer,
        batch_tokens=10,
        advance=lambda done, total: None,
    )


@given(st.lists(st.integers(1, 80)), st.integers(1, 200))
def test_batches_hold_every_row_once_within_the_budget(lengths, budget):
    batches = list(batches_by_length(lengths, budget))
    flat = [i for batch in batches for i in batch]
    assert sorted(flat) == list(range(len(lengths)))
    assert [lengths[i] for i in flat] == sorted(lengths, reverse=True)
    assert all(len(b) == 1 or len(b) * lengths[b[0]] <= budget for b in batches)


def test_interrupted_work_resumes_and_no_text_is_asked_twice(tmp_path):
    cache, inputs, asked = Cache.at(tmp_path, "model"), [(str(n % 7),) for n in range(20)], []

    def answer(batch, limit=99):
        if len(asked) >= limit:
            raise KeyboardInterrupt
        asked.extend(batch)
        return [np.array([float(text)]) for (text,) in batch]

    with pytest.raises(KeyboardInterrupt):
        fill_with(cache, inputs, lambda batch: answer(batch, limit=4))
    assert len(cache.lacks(sorted(set(inputs)))) == 3
    fill_with(cache, inputs, answer)
    assert sorted(asked) == sorted(set(inputs))
    assert [vector[0] for vector in cache.read(inputs)] == [n % 7 for n in range(20)]


def test_settings_and_the_split_of_a_pair_are_part_of_the_key(tmp_path):
    Cache.at(tmp_path, "a").write({("x y", "z"): np.ones(2)})
    assert Cache.at(tmp_path, "a").lacks([("x y", "z"), ("x", "y z")]) == [("x", "y z")]
    assert Cache.at(tmp_path, "b").lacks([("x y", "z")]) == [("x y", "z")]


def test_an_output_that_is_no_number_is_refused_and_not_kept(tmp_path):
    cache = Cache.at(tmp_path, "model")
    with pytest.raises(InputError, match="NaN or infinite"):
        fill_with(cache, [("x",)], lambda batch: [np.array([np.nan])])
    assert cache.lacks([("x",)]) == [("x",)]


def test_a_damaged_file_is_named(tmp_path):
    cache = Cache.at(tmp_path, "model")
    cache.path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=f"{cache.path.name}.*delete"):
        cache.lacks([("x",)])

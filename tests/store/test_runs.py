import errno
import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import glue_core
from glue_core import store
from glue_core.datasets import cache
from glue_core.errors import InputError, NameInUseError
from glue_core.predictions import Predictions, digest
from glue_core.store import codec
from tests import generated


def own(benchmark):
    return {name: run for name, run in store.catalogue(benchmark).runs.items() if not run.built_in}


@pytest.mark.parametrize(
    "name", ["../../up", "a/b\\c", ".", "CON", "🦜 *bold* [x](y) :red[z]", "=1+1"]
)
def test_a_name_is_only_a_name(glue, home, name):
    run = generated.add_run(glue, name, ["probe"])
    assert run.folder.parent == home / "runs" / "glue"
    assert list(own(glue)) == [name]
    generated.remove(glue, name)
    assert not own(glue)


@pytest.mark.parametrize(
    "fields", [{"name": " "}, {"name": "a\nb"}, {"name": "x", "link": "javascript:1"}]
)
def test_a_bad_description_is_explained(fields):
    with pytest.raises(InputError, match=r"The run's (name|link) must"):
        store.describe(**fields)


def test_nothing_is_overwritten_unasked(glue):
    first = generated.add_run(glue, "mine", ["probe"], group="method")
    for taken in ("mine", "method", "majority"):
        with pytest.raises(NameInUseError):
            generated.add_run(glue, taken, ["probe"], seed=1)
    other = generated.predictions(glue, ["probe"], seed=1)
    with pytest.raises(InputError, match="already has Probe suite"):
        generated.extend(store.RunInfo(name="mine"), other)
    assert own(glue)["mine"].card == first.card
    assert digest(generated.save(first.info, other, replace=True).predictions) == digest(other)
    assert len(list(first.folder.glob("predictions-*"))) == 1


def test_a_run_is_renamed_and_extended(glue):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "old", ["probe"])
    generated.update(glue, "old", name="new", parameters=5)
    generated.extend(store.RunInfo(name="new"), generated.predictions(glue, ["rte"]))
    generated.add_run(glue, "old", ["probe"])
    assert set(own(glue)) == {"old", "new"}
    assert set(own(glue)["new"].card.tasks) == {"probe", "rte"}
    with pytest.raises(InputError, match="kept apart"):
        generated.extend(
            store.RunInfo(name="new", split="test"), {"wnli": Predictions(np.zeros(146, int))}
        )


def test_built_in_runs_cannot_be_removed(glue):
    with pytest.raises(InputError, match="built-in"):
        generated.remove(glue, "majority")


def test_a_scorecard_follows_the_labels(glue, home):
    rte = glue.tasks["rte"]
    generated.save(store.RunInfo(name="early"), {"rte": Predictions(np.zeros(277, int))})
    assert "rte" in own(glue)["early"].card.unscored
    for seed in (1, 2):
        frame = generated.frame_for(rte, "dev", seed)
        cache.save(rte, "dev", frame)
        expected = 100 * (frame["label"] == 0).mean()
        assert own(glue)["early"].card.tasks["rte"].score == pytest.approx(expected)
    next((home / "corpus").rglob("*.parquet")).unlink()
    assert own(glue)["early"].card.tasks["rte"].score == pytest.approx(expected)


@pytest.mark.parametrize("derived", ["scorecard.json", "draws.npz"])
def test_a_damaged_derived_file_is_rebuilt(glue, derived):
    run = generated.add_run(glue, "mine", ["probe"])
    draws = run.draws["probe/matthews_correlation"]
    own(glue)
    (run.folder / derived).unlink()
    (run.folder / derived).write_bytes(b"{ cut")
    assert own(glue)["mine"].card == run.card
    assert (own(glue)["mine"].draws["probe/matthews_correlation"] == draws).all()


@pytest.mark.parametrize("pattern", ["run.json", "predictions-*"])
def test_a_damaged_run_is_named_and_the_rest_work(glue, cli, pattern):
    generated.add_run(glue, "sound", ["probe"])
    generated.damage(generated.add_run(glue, "broken", ["probe"]), pattern)
    done = cli("board", "--tasks", "probe", "--json")
    assert "sound" in [row["name"] for row in json.loads(done.out)]
    (fault,) = store.catalogue(glue).unreadable.values()
    assert "broken" in fault.name
    assert str(fault) in done.err
    assert cli("remove", fault.name).code == 0
    assert not store.catalogue(glue).unreadable


def test_a_flipped_bit_is_noticed(glue):
    path = next(generated.add_run(glue, "mine", ["probe"], seed=77).folder.glob("predictions-*"))
    content = bytearray(path.read_bytes())
    content[40] ^= 1
    path.write_bytes(content)
    with pytest.raises(InputError, match="'mine' is damaged"):
        store.find_run(glue, "mine").predictions  # noqa: B018


def test_a_newer_format_is_refused_and_left_alone(glue, cli):
    folder = generated.add_run(glue, "future", ["probe"]).folder
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps({**record, "format_version": 3, "new": 1}))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    for command in (("remove", "future"), ("diagnose", "future")):
        done = cli(*command)
        assert done.code == 2
        assert "'future' was saved in format version 3" in done.err
    with pytest.raises(InputError, match="format version 3"):
        generated.save(
            store.RunInfo(name="future"), generated.predictions(glue, ["probe"]), replace=True
        )
    assert {path: path.read_bytes() for path in Path(folder).iterdir()} == before


@given(
    st.lists(st.integers(-1, 2), min_size=1, max_size=20),
    st.lists(st.text(), min_size=1, max_size=5),
)
def test_predictions_read_back_as_written(classes, texts):
    n = len(classes)
    written = {
        "a": Predictions(np.array(classes), np.full((n, 4), 0.25), np.arange(n) * 3),
        "b": Predictions(np.array([*classes, np.nan]) / 7),
        "c": Predictions(np.array(texts, dtype=object)),
    }
    read = codec.decode_predictions(codec.encode_predictions(written))
    assert digest(read) == digest(written)
    assert (read["a"].probabilities == 0.25).all()
    assert read["b"].probabilities is None


def test_a_run_of_an_unknown_benchmark_is_named_and_can_be_removed(glue, cli):
    path = generated.add_run(glue, "stray", ["probe"]).folder / "run.json"
    path.write_text(path.read_text().replace('"benchmark": "glue"', '"benchmark": "gone"'))
    done = cli("board")
    assert (done.code, "'stray' is for the benchmark 'gone'" in done.err) == (0, True)
    assert cli("remove", "stray").code == 0
    assert not store.catalogue(glue).unreadable


@pytest.mark.parametrize("command", [("board",), ("remove", "mine"), ("diagnose", "tfidf")])
def test_an_unreadable_folder_of_runs_is_named(home, cli, monkeypatch, command):
    def scandir(path, scandir=os.scandir):
        if Path(path).is_relative_to(home):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
        return scandir(path)

    monkeypatch.setattr(os, "scandir", scandir)
    done = cli(*command)
    assert (done.code, f"{home / 'runs' / 'glue'} cannot be read" in done.err) == (2, True)


def test_raw_answers_and_their_marks_survive_saving_and_changes(glue):
    generated.install(glue, ["rte", "stsb", "wnli"])
    raw = np.array(["É🙂\r\nAnswer: 1", "", "No\0idea"], object)
    marks, rows = np.array([[12, 13], [0, 0], [0, 0]], np.int32), np.array([2, 5, 9])
    given = {
        "rte": Predictions(np.array([1, -1, -1], np.int16), None, rows, raw, marks),
        "stsb": Predictions(np.array([1, np.nan, np.nan]), None, rows, raw),
    }
    generated.save(store.describe(name="chat", benchmark="glue", split="dev"), given)
    glue_core.add({"wnli": generated.predictions(glue, ["wnli"])["wnli"].values}, into="chat")
    glue_core.edit("chat", name="renamed")
    kept = store.find_run(glue, "renamed").predictions
    assert kept["rte"].raw.tolist() == kept["stsb"].raw.tolist() == raw.tolist()
    assert kept["rte"].marks.tolist() == marks.tolist()
    assert (kept["stsb"].marks, kept["wnli"].raw) == (None, None)

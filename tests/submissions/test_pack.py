"""The server's zip, a run's download, and a task's inputs."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from glue_core import submissions
from glue_core.datasets import inputs
from glue_core.errors import InputError
from glue_core.predictions import Predictions, digest
from glue_core.submissions.pack import as_zip, pack
from tests.ingest import made_up as up


def on_test(*keys):
    return {key: Predictions(up.model(key, "test")) for key in keys}


def contents(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_zip_holds_eleven_flat_files_in_the_servers_spelling(glue):
    packed = pack(glue, on_test(*(key for key in glue.tasks if key != "probe")) | on_test("probe"))
    assert contents(packed.content) == up.whole_test()
    assert (len(contents(packed.content)), packed.notes) == (11, ())


def test_gaps_are_filled_and_numbers_clipped_with_a_note(glue):
    predictions = {"stsb": Predictions(np.r_[-0.5, 7, 1.23456, np.ones(1376)])}
    with pytest.raises(InputError, match=r"CoLA, SST-2.*fill_missing=True"):
        pack(glue, predictions)
    packed = pack(glue, predictions, fill_missing=True)
    files = contents(packed.content)
    assert files["STS-B.tsv"].split()[3:8:2] == ["0.000", "5.000", "1.23456"]
    assert files["WNLI.tsv"] == up.tsv([0] * 146)
    assert "STS-B: 2 values clipped to 0-5." in packed.notes
    assert len(packed.notes) == 11


@pytest.mark.parametrize(
    ("predictions", "split", "words"),
    [
        ({"rte": Predictions(up.model("rte"))}, "test", "are for dev"),
        (on_test("qnli"), "dev", "are for dev"),
        ({"rte": Predictions(np.array([1]), rows=np.array([5]))}, "test", "1 of 3,000 examples"),
        ({"wnli": Predictions(np.full(146, -1))}, "test", "146 invalid predictions"),
        ({}, "test", "no test predictions"),
    ],
)
def test_what_the_server_would_refuse_is_not_packed(glue, predictions, split, words):
    with pytest.raises(InputError, match=words):
        pack(glue, predictions, fill_missing=True, split=split)


def test_any_run_reads_back_the_same(glue):
    shares = np.eye(2)[up.model("qnli")] * 0.5 + 0.25
    predictions = {
        "mrpc": Predictions(np.array([1, -1, 0]), rows=np.array([9, 18, 25])),
        "stsb": Predictions(np.r_[np.nan, -1 / 3, up.model("stsb")[2:]]),
        "qnli": Predictions(up.model("qnli"), shares),
    }
    back = up.read({"run.zip": as_zip(glue, predictions, "dev")}, keep_invalid=True)
    assert digest(back.predictions) == digest(predictions)
    assert back.predictions["qnli"].probabilities == pytest.approx(shares)
    assert up.read({"run.zip": as_zip(glue, on_test("qnli"), "test")}).split == "test"


def test_superglue_is_packed_as_its_server_takes_it(real, samples, superglue):
    folder = samples / "superglue-submission"
    given = submissions.read_one_run(folder, superglue).predictions
    packed = pack(superglue, given).content
    assert sorted(contents(packed)) == sorted(path.name for path in folder.iterdir())
    for name in ("MultiRC.jsonl", "COPA.jsonl", "BoolQ.jsonl", "ReCoRD.jsonl"):
        ours, theirs = contents(packed)[name], (folder / name).read_text(encoding="utf-8")
        assert ours.replace('"', "").split() == theirs.replace('"', "").split()
    for name, spelled in (("WSC", {"False"}), ("WiC", {"true", "false"})):
        lines = contents(packed)[f"{name}.jsonl"].splitlines()
        assert {json.loads(line)["label"] for line in lines} == spelled
    assert digest(up.read({"a.zip": packed}, superglue).predictions) == digest(given)


@pytest.mark.parametrize("suffix", inputs.SUFFIXES)
def test_exported_inputs_hold_no_labels_and_can_be_answered_in_place(glue, suffix):
    table = inputs.inputs_table(glue.tasks["probe"], "dev")
    assert list(table) == ["index", "premise", "hypothesis"]
    answered = inputs.encode(table.assign(prediction=up.named("probe")), suffix)
    assert (up.answers({f"probe.{suffix}": answered}, "probe").values == up.model("probe")).all()


def test_a_template_lists_every_row(glue, superglue):
    table = pd.read_csv(io.BytesIO(inputs.template(glue.tasks["rte"], "dev")), sep="\t")
    assert (list(table), table["index"].tolist()) == (["index", "prediction"], list(range(277)))
    last = inputs.template(superglue.tasks["cb"], "test").splitlines()[-1]
    assert json.loads(last) == {"idx": 249, "label": ""}

"""Inputs past the limits are refused early, and no input gives anything but a clear outcome."""

import io
import json
import struct
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.ingest import gather, readers
from glue_core.ingest.readers.file import OpenFile
from tests.ingest import made_up as up


def claiming(size, content):
    """A zip whose listing gives its one file another size."""
    data = bytearray(up.zipped({"QQP.tsv": content}))
    struct.pack_into("<I", data, data.index(b"PK\x01\x02") + 24, size)
    return bytes(data)


def peak(files):
    tracemalloc.start()
    try:
        return up.problem(files), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_zip_that_unpacks_too_far_is_not_unpacked():
    message, used = peak({"sub.zip": claiming(2**31, "0")})
    assert "unpacks to 2,048 MB" in message
    assert used < limits.MB


def test_a_zip_that_understates_its_size_is_not_believed():
    message, used = peak({"sub.zip": claiming(100, b"0" * 20 * limits.MB)})
    assert "damaged or incomplete zip" in message
    assert used < limits.MB


def test_an_array_that_overstates_its_size_is_not_allocated():
    data = up.npy(np.zeros(408)).replace(b"(408,), }        ", b"(40800000000,), }")
    message, used = peak({"mrpc.npy": data})
    assert "damaged or incomplete .npy" in message
    assert used < limits.MB


def test_a_large_file_is_not_read(tmp_path):
    with (tmp_path / "QQP.tsv").open("wb") as file:
        file.truncate(limits.MAX_UPLOAD_BYTES + 1)
    with pytest.raises(InputError, match="the limit is 200 MB"):
        gather([tmp_path])


@pytest.mark.parametrize(
    ("name", "make", "words"),
    [
        ("sub.zip", lambda: up.zipped({f"{n}.txt": "" for n in range(2001)}), "2,000 files"),
        ("rte.json", lambda: "[" * 100_000, "32 levels"),
        ("rte.json", lambda: "[" * 40 + "]" * 40, "32 levels"),
        ("rte.json", lambda: "// A comment\n[" + "0," * 10_000_001 + "0]", "10,000,000 cells"),
        ("rte.txt", lambda: "[" + "0," * 10_000_001 + "0]", "10,000,000 cells"),
        ("rte.txt", lambda: "0\n" * 5_000_000, "2,000,000 rows"),
        ("rte.csv", lambda: ("0," * 2000 + "\n") * 3, "1,000 columns"),
    ],
)
def test_a_limit_is_stated(name, make, words):
    assert words in up.problem({name: make()})


@pytest.mark.parametrize("name", ["rte.txt", "rte.csv", "rte.json", "rte.npy", "rte.parquet"])
def test_exactly_the_stated_number_of_rows_passes(name, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 277)

    def saved(values):
        frame = pd.DataFrame({"prediction": values})
        forms = {"rte.csv": frame.to_csv(), "rte.npy": up.npy(values)}
        forms |= {"rte.parquet": frame.to_parquet(), "rte.json": json.dumps(values.tolist())}
        return {name: forms.get(name, frame.to_csv(index=False))}

    up.install("rte")
    assert len(up.answers(saved(up.model("rte")), "rte").values) == 277
    assert "more than 277 rows" in up.problem(saved(np.resize(up.model("rte"), 278)))


def repeating(heading):
    """A small Parquet file in which every row has one text. Written out, that is 220 MB."""
    text = pd.Categorical.from_codes(np.zeros(1821, int), ["so " * 42_200])
    frame = pd.DataFrame({heading: text, "note" if heading == "prediction" else "prediction": 1})
    return {"sst2.parquet": frame.to_parquet(store_schema=False)}


def test_a_repeated_text_is_expanded_only_if_it_is_needed():
    assert len(up.answers(repeating("note"), "sst2").values) == 1821
    message, used = peak(repeating("prediction"))
    assert "unpacks to 220 MB" in message
    assert used < 10 * limits.MB


@pytest.mark.parametrize("name", ["qqp.parquet", "qqp.xlsx"])
def test_files_with_one_long_text_on_every_row_stay_small(shared, name):
    data = (shared / "faults" / "repeated-text" / name).read_bytes()
    table = readers.read(OpenFile(name, data), up.GLUE)[0].table
    assert sum(cells.nbytes for cells in (*table.columns, *table.packed.values())) < 5 * limits.MB
    assert len(up.answers({name: data}, "qqp").values) == 40_430


def test_other_compressions_are_refused():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("RTE.tsv", "0")
    assert up.problem_code({"sub.zip": buffer.getvalue()}) == "unusual_compression"


fuzz = settings(max_examples=200, suppress_health_check=list(HealthCheck))
WORDS = ["0", "1", "2", "-1", "0.5", "2,5", "1e999", "nan", "entailment", "True", "LABEL_1", ""]
KEYS = ["idx", "index", "label", "prediction", "predictions", "uids", "scores", "doc", "results"]
KEYS += ["filtered_resps", "rte", "eval_accuracy", "eval_samples", "columns", "data", "0", "p_1"]
MARKS = ["\t", ",", ";", " ", "\n", "\n", "\r", '"', "###", "|", "[", "]", "=", "é", "\ud800"]
TASKS = st.sampled_from(["rte", "stsb", "mnli", "mrpc", "out"])
TEXTS = st.lists(st.sampled_from([*WORDS, *KEYS[:4], *MARKS]), max_size=40).map("".join)
GRIDS = st.builds(
    lambda rows, mark: "\n".join(f"{n}{mark}{mark.join(row)}" for n, row in enumerate(rows)),
    st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=3), max_size=9),
    st.sampled_from(MARKS[:4]),
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*WORDS, "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4)
    ),
    max_leaves=12,
)


def check_outcome(name, content):
    submission = up.read({name: content}, keep_invalid=True)
    assert submission.problems or submission.predictions or submission.reported
    assert all(name in one.message or "No pred" in one.message for one in submission.problems)
    for key, answers in submission.predictions.items():
        task = up.GLUE.tasks[key]
        rows = task.split(submission.split).rows
        assert len(answers.values) == (len(answers.rows) if answers.partial else rows)
        assert not task.labels or set(answers.values) <= {-1, *range(len(task.labels))}
        assert answers.probabilities is None or np.isfinite(answers.probabilities).all()


@fuzz
@given(TASKS, TEXTS | GRIDS, st.sampled_from(["utf-8", "utf-16", "cp1252"]))
def test_any_text(task, text, encoding):
    check_outcome(f"{task}.tsv", text.encode(encoding, errors="replace"))


@fuzz
@given(TASKS, st.lists(VALUES, min_size=1, max_size=2))
def test_any_json(task, values):
    check_outcome(f"{task}.json", "\n".join(map(json.dumps, values)))


@pytest.fixture(scope="module")
def binaries():
    frame = pd.DataFrame({"idx": range(71), "label": up.model("wnli")})
    workbook = io.BytesIO()
    frame.to_excel(workbook, index=False)
    return {
        "wnli.npy": up.npy(frame.to_numpy(np.int8)),
        "wnli.parquet": frame.to_parquet(),
        "wnli.xlsx": workbook.getvalue(),
        "wnli.zip": up.zipped({"WNLI.tsv": frame.to_csv()}),
    }


@fuzz
@given(st.data())
def test_any_damage(binaries, data):
    name = data.draw(st.sampled_from(sorted(binaries)))
    content = bytearray(binaries[name])
    start, patch = data.draw(st.integers(0, len(content))), data.draw(st.binary(max_size=4))
    content[start : start + data.draw(st.sampled_from([len(patch), 10_000]))] = patch
    check_outcome(name, bytes(content))


@pytest.mark.parametrize(
    ("name", "words"), [("sst2_{}.parquet", 42_200), ("seed{}.parquet", 20_000)]
)
def test_the_unpacked_limit_is_for_all_the_files_together(name, words):
    """Each file is within the limit: as shards whose text is still packed, or as small files."""
    text = pd.Categorical.from_codes(np.zeros(200, int), ["so " * words])
    frames = (pd.DataFrame({"idx": range(n, 4000, 20), "note": text, "pred": 1}) for n in range(20))
    files = {name.format(n): f.to_parquet(store_schema=False) for n, f in enumerate(frames)}
    assert "the limit is 200 MB in all" in up.problem(files)

import json
import shutil

import pytest

from glue_core import datasets
from glue_core.errors import CorpusMissingError, InputError
from tests import generated


def test_both_layouts_give_the_same_split(shared, glue, monkeypatch, tmp_path):
    seen = []
    for layout in ("glue_data", "hf_parquet"):
        monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / layout))
        datasets.import_corpus(glue, shared / "glue" / layout)
        tasks = [task for unit in glue.scored.values() for task in unit]
        seen.append([datasets.gold(task, "dev").labels.tolist() for task in tasks])
        assert len(datasets.load(glue.tasks["mnli_matched"], "dev")) == 9815
    assert seen[0] == seen[1]


def test_a_zip_of_one_task_is_imported(shared, cli, tmp_path):
    archive = shutil.make_archive(tmp_path / "rte", "zip", shared / "glue/glue_data", "RTE")
    tasks = json.loads(cli("data", "import", archive, "--json").out)["tasks"]
    assert tasks["rte"]["dev"] == {
        "present": True,
        "rows": 277,
        "declared_rows": 277,
        "labels": "present",
    }
    assert not tasks["cola"]["dev"]["present"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same(shared, glue, encoding):
    text = (shared / "glue/glue_data/RTE/dev.tsv").read_text("utf-8").replace("\n", "\r\n")
    datasets.import_corpus(glue, {"RTE/dev.tsv": (text + "\r\n").encode(encoding)})
    assert (
        datasets.gold(glue.tasks["rte"], "dev").stamp == glue.tasks["rte"].split("dev").fingerprint
    )


def test_one_wrong_file_stops_the_whole_import(shared, glue, home):
    folder = shared / "glue/glue_data"
    header, *rows = (folder / "RTE/dev.tsv").read_bytes().splitlines(keepends=True)
    files = {
        "RTE/dev.tsv": header + b"".join(reversed(rows)),
        "WNLI/dev.tsv": (folder / "WNLI/dev.tsv").read_bytes(),
    }
    with pytest.raises(
        InputError, match=r"RTE/dev.tsv has the right size for RTE dev, but its labels differ"
    ):
        datasets.import_corpus(glue, files)
    assert not home.exists()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"RTE/dev.tsv": b"index\tsentence1\tsentence2\tlabel\n0\ta\tb\n"}, "line 2: 3 fields"),
        (
            {"RTE/dev.tsv": b"index\tsentence1\tsentence2\tlabel\n0\ta\tb\tmaybe\n"},
            "line 2: the label 'maybe'",
        ),
        (
            {"RTE/dev.tsv": b"index\tsentence1\tsentence2\tlabel\n0\ta\tb\tentailment\n"},
            "1 rows; RTE dev has 277",
        ),
        ({"RTE/dev.tsv": b"a\tb\n1\t2\n"}, "no column 'sentence1'"),
        ({"rte/validation-00000-of-00001.parquet": b"PAR1"}, "damaged or incomplete Parquet file"),
        ({"data.zip": b"PK"}, "damaged or incomplete zip"),
        ({"notes.txt": b""}, "contains no GLUE data"),
    ],
)
def test_bad_files_are_named(glue, files, message):
    with pytest.raises(InputError, match=message):
        datasets.import_corpus(glue, files)


def test_a_poorer_copy_does_not_replace_labels(real, shared, glue):
    datasets.import_corpus(glue, shared / "glue/hf_parquet/stsb")
    assert datasets.gold(glue.tasks["stsb"], "test") is not None


def test_a_damaged_split_counts_as_absent(glue, home):
    generated.install(glue, ["rte"])
    next(home.rglob("*.parquet")).write_bytes(b"PAR1 cut")
    assert datasets.holding(glue.tasks["rte"], "dev") is None
    with pytest.raises(CorpusMissingError, match="damaged"):
        datasets.load(glue.tasks["rte"], "dev")


def test_export_writes_inputs_and_no_labels(cli, glue):
    lines = cli("data", "export", "--task", "probe").out.splitlines()
    assert lines[0].split("\t") == ["index", "premise", "hypothesis"]
    assert len(lines) == glue.tasks["probe"].split("dev").rows + 1


def test_the_annotations_can_come_before_the_examples(shared, glue, cli):
    outcome = cli("data", "import", shared / "annotations")
    assert "1 split, and the categories of CoLA, MNLI-m and MNLI-mm" in outcome.err
    datasets.import_corpus(glue, shared / "glue" / "glue_data" / "MNLI")
    assert len(datasets.gold(glue.tasks["mnli_matched"], "dev").categories["Negation"].rows) == 521


@pytest.mark.parametrize("start", ["CoLA", "taxinli10k", "MED"])
def test_a_changed_file_of_annotations_is_refused_and_a_resaved_one_is_not(shared, glue, start):
    (file,) = (shared / "annotations").glob(f"{start}*")
    content = file.read_bytes().replace(b"\r\n", b"\n")
    retagged = content.replace(b"\t0\t1\t", b"\t1\t0\t", 1).replace(b":upward", b":downward", 1)
    for changed in (retagged, content[: content.rindex(b"\n", 0, -1)]):
        with pytest.raises(InputError, match=file.name):
            datasets.import_corpus(glue, {file.name: changed})
    assert datasets.import_corpus(
        glue, {file.name: b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n")}
    )


@pytest.mark.parametrize(
    ("path", "task", "split", "labelled"),
    [
        ("glue_data/CoLA/dev.tsv", "cola", "dev", True),
        ("glue_data/CoLA/test.tsv", "cola", "test", False),
        ("glue_data/STS-B/test.tsv", "stsb", "test", False),
        ("glue_data/MRPC/msr_paraphrase_test.txt", "mrpc", "test", True),
        ("glue_data/QNLI/train_subset.tsv", "qnli", "train", True),
        ("hf_parquet/rte/validation-00000-of-00001.parquet", "rte", "dev", True),
        ("hf_parquet/wnli/test-00000-of-00001.parquet", "wnli", "test", False),
        ("superglue_data/CB/train.jsonl", "cb", "train", True),  # these two have one size
        ("superglue_data/CB/test.jsonl", "cb", "test", False),
        ("superglue_data/MultiRC/val.jsonl", "multirc", "dev", True),
    ],
)
def test_a_loose_file_is_known_by_its_content(shared, glue, superglue, path, task, split, labelled):
    file, benchmark = shared / "glue" / path, superglue if "superglue" in path else glue
    (item,) = datasets.import_corpus(benchmark, {file.name: file.read_bytes()})
    assert (item.task.key, item.split) == (task, split)
    assert datasets.holding(item.task, split).labelled == labelled


def test_a_loose_file_that_was_changed_is_refused_or_named(shared, glue):
    folder = shared / "glue/glue_data"
    header, *rows = (folder / "RTE/dev.tsv").read_bytes().splitlines(keepends=True)
    wnli = {"dev.tsv": (folder / "WNLI/dev.tsv").read_bytes()}
    with pytest.raises(InputError, match="labels differ"):
        datasets.import_corpus(glue, wnli | {"turned.tsv": header + b"".join(reversed(rows))})
    (item,) = datasets.import_corpus(glue, wnli | {"cut.tsv": header + b"".join(rows[:-1])})
    assert item.task.key == "wnli"
    assert "cut.tsv" in item.note

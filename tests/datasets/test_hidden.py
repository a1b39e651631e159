"""`glueboard data import --hidden`: which file gives the labels, and what stays public."""

import csv
import io
import shutil

import pytest

from glue_core import datasets
from glue_core.errors import InputError
from tests import generated


@pytest.fixture
def course(shared, tmp_path):
    """The official MRPC and STS-B folders, where a teacher has labelled each test.tsv."""
    for task, column, label in (("MRPC", "Quality", "1"), ("STS-B", "score", "2.5")):
        folder = shutil.copytree(shared / "glue/glue_data" / task, tmp_path / "course" / task)
        header, *rows = (folder / "test.tsv").read_text("utf-8").splitlines()
        lines = [f"{header}\t{column}", *(f"{row}\t{label}" for row in rows)]
        (folder / "test.tsv").unlink()
        (folder / "test.tsv").write_text("\n".join(lines), "utf-8")
    return tmp_path / "course"


def graded_by(task):
    return datasets.scoring_gold(task, "test").labels.tolist()


def test_two_files_that_disagree_need_a_choice(course, shared, cli, glue, home):
    refused = cli("data", "import", course, "--hidden")
    assert (refused.code, home.exists()) == (2, False)
    assert "MRPC/test.tsv and course/MRPC/msr_paraphrase_test.txt" in refused.err
    assert "disagree on 578 examples" in refused.err
    assert "pass --use course/STS-B/test.tsv" in refused.err
    assert "Did you mean" in cli("data", "import", course, "--hidden", "--use", "MRPC/tst.tsv").err

    (course / "MRPC/test copy.tsv").write_bytes(
        (shared / "glue/glue_data/MRPC/test.tsv").read_bytes()
    )
    assert "no column" in cli("data", "import", course, "--hidden", "--use", "test copy.tsv").err

    use = ("--use", "MRPC/test.tsv", "--use", course / "STS-B/original/sts-test.tsv")
    done = cli("data", "import", course, "--hidden", *use)
    assert "MRPC: the hidden labels are those of course/MRPC/test.tsv.\n" in done.err
    assert "sts-test.tsv. These are the official public labels" in done.err
    assert set(graded_by(glue.tasks["mrpc"])) == {1}
    assert len(set(graded_by(glue.tasks["stsb"]))) > 1


def test_in_a_terminal_the_choice_is_asked_for(course, cli, glue, monkeypatch):
    monkeypatch.setattr("glue_core.cli.show.can_ask", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("7\n2\n1\n"))
    done = cli("data", "import", course, "--hidden")
    assert (done.code, done.err.count("  1. course/")) == (0, 2)
    assert set(graded_by(glue.tasks["mrpc"])) == {0, 1}
    assert set(graded_by(glue.tasks["stsb"])) == {2.5}


@pytest.mark.parametrize("public_came", ["before", "along"])
def test_deleting_the_hidden_file_brings_the_public_labels_back(
    course, shared, glue, home, public_came
):
    if public_came == "before":
        datasets.import_corpus(glue, shared / "glue/hf_parquet/mrpc")
        (course / "MRPC/msr_paraphrase_test.txt").unlink()
    mrpc = glue.tasks["mrpc"]
    datasets.import_corpus(glue, course / "MRPC", hidden=True, use=["test.tsv"])
    datasets.import_corpus(glue, shared / "glue/glue_data/MRPC/test.tsv")  # it has no labels
    assert datasets.gold(mrpc, "test") is None
    (home / "hidden/glue/mrpc.parquet").unlink()
    assert datasets.gold(mrpc, "test").stamp == mrpc.split("test").fingerprint


def test_a_hosts_own_examples_are_the_ones_handed_out(real, glue):
    rte = glue.tasks["rte"]
    official, own = datasets.load(rte, "test"), generated.frame_for(rte, "test")
    (read,) = datasets.import_corpus(glue, {"RTE/test.csv": own.to_csv().encode()}, hidden=True)
    assert "differ from the official ones" in read.note
    assert "0 as entailment and 1 as not_entailment" in read.note
    assert datasets.load(rte, "test").to_dict("list") == own.drop(columns="label").to_dict("list")
    corrected = {"RTE/labels.csv": (1 - own["label"]).rename_axis("index").to_csv().encode()}
    datasets.import_corpus(glue, corrected, hidden=True)
    assert datasets.load(rte, "test")["sentence1"].tolist() == own["sentence1"].tolist()
    (real / "hidden/glue/rte.parquet").unlink()
    assert datasets.load(rte, "test").equals(official)


def as_xlsx(frame):
    frame.to_excel(content := io.BytesIO())
    return content.getvalue()


@pytest.mark.parametrize(
    ("task", "name", "words", "save"),
    [
        ("rte", "RTE/test.xlsx", ("Entailment", "not entailment"), as_xlsx),
        ("rte", "RTE.csv", ("yes", "no"), lambda frame: frame.to_csv(sep=";").encode("utf-16")),
        (
            "mrpc",
            "MRPC/my answers.jsonl",
            (False, True),
            lambda frame: frame.reset_index().to_json(orient="records", lines=True).encode(),
        ),
        ("stsb", "STS-B/test (1).csv", ("0,0", "1,0"), lambda f: f.to_csv(sep=";").encode()),
    ],
)
def test_labels_alone_are_read_as_predictions_are(real, glue, task, name, words, save):
    task = glue.tasks[task]
    texts = datasets.load(task, "test")[list(task.inputs)]
    labels = [n % 3 % 2 for n in range(len(texts))]
    frame = texts.assign(Gold=[words[n] for n in labels])[["Gold"]].rename_axis("index")
    datasets.import_corpus(glue, {name: save(frame.sort_values("Gold"))}, hidden=True)
    assert graded_by(task) == labels
    assert datasets.load(task, "test")[list(task.inputs)].equals(texts)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame[["label"]], "Put the official test file beside it"),
        (lambda frame: frame.rename({5: 500}), "line 7: the index 500 is not in WNLI test"),
        (lambda frame: frame[["label"]].rename({5: 500}).rename_axis("ID"), "the index 500"),
        (lambda frame: frame[["label"]].assign(label=""), "nothing in the column 'label'"),
        (lambda frame: frame.assign(gold=1), "labels in the columns label and gold"),
        (lambda frame: frame.assign(label=frame["label"].mask(frame.index == 3)), "line 5"),
        (lambda frame: frame[["label"]].assign(label="?").add_prefix("my "), "Name that column"),
        (lambda frame: frame.rename(columns={"label": "mine"}), "'mine' that looks like labels"),
        (lambda frame: frame.drop(columns="label"), "has no test labels to hide"),
    ],
)
def test_a_faulty_file_of_labels_is_refused(glue, home, change, message):
    frame = change(generated.frame_for(glue.tasks["wnli"], "test").rename_axis("index"))
    with pytest.raises(InputError, match=message):
        datasets.import_corpus(
            glue, {"WNLI/test.tsv": frame.to_csv(sep="\t").encode()}, hidden=True
        )
    assert not home.exists()


def test_hidden_labels_reach_only_the_scorer(shared, glue):
    datasets.import_corpus(glue, shared / "glue/glue_data/MRPC", hidden=True)
    datasets.import_corpus(glue, shared / "glue/hf_parquet/mrpc")  # the public copy unhides nothing
    mrpc = glue.tasks["mrpc"]
    assert "label" not in datasets.load(mrpc, "test")
    assert datasets.gold(mrpc, "test") is None
    assert datasets.scoring_gold(mrpc, "test").hidden
    assert datasets.gold(mrpc, "dev") is not None


def test_private_labels_need_the_hidden_flag(glue):
    labelled = generated.frame_for(glue.tasks["wnli"], "test").to_csv(sep="\t").encode()
    with pytest.raises(InputError, match="hidden=True"):
        datasets.import_corpus(glue, {"WNLI/test.tsv": labelled})


@pytest.mark.parametrize(
    "save",
    [
        lambda frame: frame.sort_values("label").to_csv(sep="\t"),
        lambda frame: frame.astype({"label": float}).to_csv(sep="\t"),
        lambda frame: frame.to_csv(sep="\t", quoting=csv.QUOTE_ALL, lineterminator="\r"),
        lambda frame: frame.to_csv(sep="\t", quoting=csv.QUOTE_NONE, quotechar="|"),
    ],
    ids=["sorted", "decimals", "quoted", "official"],
)
def test_hidden_labels_survive_a_spreadsheet(glue, save):
    wnli = glue.tasks["wnli"]
    frame = generated.frame_for(wnli, "test").rename_axis("index")
    frame.loc[[3, 9], "sentence1"] = ['"It opens a quote', 'It closes one"']
    (read,) = datasets.import_corpus(glue, {"WNLI/test.tsv": save(frame).encode()}, hidden=True)
    assert read.frame.to_dict("list") == frame.to_dict("list")


def test_a_hidden_row_given_twice_is_refused(glue):
    frame = generated.frame_for(glue.tasks["wnli"], "test").rename({5: 4}).rename_axis("index")
    with pytest.raises(InputError, match="line 7: the index 4 is repeated"):
        datasets.import_corpus(
            glue, {"WNLI/test.tsv": frame.to_csv(sep="\t").encode()}, hidden=True
        )


def test_hidden_labels_leave_the_sentences_as_they_are(glue):
    sentences = ['"Wholly a quotation."', 'She said "no" twice.', '"Open and never closed'] * 1000
    lines = (f"{n}\t{text}\tSo.\tentailment\n" for n, text in enumerate(sentences))
    content = "index\tsentence1\tsentence2\tlabel\n" + "".join(lines)
    datasets.import_corpus(glue, {"RTE/test.tsv": content.encode()}, hidden=True)
    assert datasets.load(glue.tasks["rte"], "test")["sentence1"].tolist() == sentences

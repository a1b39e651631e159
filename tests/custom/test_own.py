"""A user's own benchmark: its declaration, its labelled files, and replacing it."""

import json

import pytest

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import benchmark_keys, load_benchmark
from glue_core.custom.adding import add_benchmark
from glue_core.errors import InputError
from tests.ingest import made_up as up

TOML = """name = "Kurs"
[tasks.ton]
inputs = "Satz"
label = "Klasse"
labels = ["böse", "nett"]
dev = "dev.csv"
"""
DEV = "Satz,Klasse\nDanke dir,nett\nHau ab,böse\nSehr schön,nett\nGern,nett\n"
HIDDEN = 'test = "test.csv"\nhidden = true\n'


def add(folder, toml=TOML, replace=False, **files):
    named = {f"{name}.csv": content for name, content in {"dev": DEV, **files}.items()}
    up.write(folder, {"kurs.toml": toml, **named})
    return add_benchmark(folder / "kurs.toml", replace=replace)


def test_rows_floors_and_fillers_are_computed(tmp_path):
    add(tmp_path, TOML + 'metrics = ["Accuracy", "f1"]')
    task = load_benchmark("kurs").tasks["ton"]
    assert (task.split("dev").rows, task.filler) == (4, "nett")
    assert task.split("dev").floor == pytest.approx({"accuracy": 75, "f1": 600 / 7}, abs=1e-3)
    assert task.split("dev").fingerprint == datasets.holding(task, "dev").fingerprint


@pytest.mark.parametrize(
    "content",
    [
        ("Mein Kurs\n\n" + DEV.replace(",", ";").replace("\n", "\r\n")).encode("cp1252"),
        DEV.replace(",", "\t").replace("nett", " Nett").encode("utf-16"),
        DEV.replace("ö", "o\u0308"),
        DEV.replace("nett", "1.0").replace("böse", "0"),
        "\n".join(
            json.dumps(dict(zip(("satz", "klasse"), line.split(","), strict=True)))
            for line in DEV.splitlines()[1:]
        ),
    ],
)
def test_labelled_files_are_read_as_people_save_them(tmp_path, content):
    benchmark, _ = add(tmp_path, dev=content)
    frame = datasets.load(benchmark.tasks["ton"], "dev")
    assert (frame["Satz"][2], frame["label"].tolist()) == ("Sehr schön", [1, 0, 1, 1])


def test_another_encoding_can_be_named(tmp_path):
    content = DEV.replace("Gern", "谢谢").encode("gb18030")
    benchmark, _ = add(tmp_path, TOML + 'encoding = "gb18030"', dev=content)
    assert datasets.load(benchmark.tasks["ton"], "dev")["Satz"][3] == "谢谢"


def test_labels_that_are_numbers_are_names_not_positions(tmp_path):
    add(tmp_path, TOML.replace('["böse", "nett"]', "[-1, 0, 1]"), dev="Satz,Klasse\na,1\nb,-1\nc,0")
    assert glue_core.score({"ton": [1, -1, 0]}, benchmark="kurs").score == 100


def test_predictions_may_carry_the_datas_own_ids(tmp_path):
    benchmark, _ = add(tmp_path, dev="id,Satz,Klasse\n30,a,nett\n10,b,böse\n20,c,nett\n")
    files = {"ton.csv": "id,pred\n10,böse\n20,nett\n30,böse\n"}
    assert up.answers(files, "ton", benchmark=benchmark).values.tolist() == [0, 0, 1]


def test_regression_takes_its_bounds_from_the_labels(tmp_path):
    toml = TOML.replace('labels = ["böse", "nett"]', 'kind = "regression"')
    task = add(tmp_path, toml, dev="Satz;Klasse\na;1,5\nb;9,5\nc;4\n")[0].tasks["ton"]
    assert (task.bounds, task.filler, task.metrics) == ((1, 10), 5, ("pearson", "spearmanr"))


def test_hidden_labels_leave_no_trace_in_the_declaration(tmp_path):
    first, _ = add(tmp_path, TOML + HIDDEN, test="Satz,Klasse\nJa,nett\nNein,böse\n")
    second, _ = add(tmp_path, TOML + HIDDEN, replace=True, test="Satz,Klasse\nJa,0\nNein,0\n")
    assert first.model_dump() == second.model_dump()
    task = second.tasks["ton"]
    assert datasets.gold(task, "test") is None
    assert list(datasets.load(task, "test")) == ["Satz"]
    scored = glue_core.score({"ton": ["böse", "nett"]}, benchmark="kurs").tasks["ton"]
    assert (scored.hidden, scored.score) == (True, 50)
    shown, _ = add(tmp_path, TOML + 'test = "test.csv"', replace=True)
    assert datasets.gold(shown.tasks["ton"], "test").labels.tolist() == [0, 0]


def test_a_test_file_without_labels_is_private(tmp_path):
    benchmark, notes = add(tmp_path, TOML + 'test = "test.csv"', test="Satz\nJa doch\nNein\n")
    assert (benchmark.tasks["ton"].split("test").rows, len(notes)) == (2, 1)
    assert not benchmark.tasks["ton"].split("test").public


def test_replacing_is_asked_for_and_keeps_runs_whole(tmp_path):
    add(tmp_path)
    glue_core.add({"ton": ["nett"] * 4}, "immer nett", benchmark="kurs")
    with pytest.raises(InputError, match="replace=True"):
        add(tmp_path)
    swapped = DEV.replace("Gern", "@").replace("Hau ab", "Gern").replace("@", "Hau ab")
    for changed in (DEV + "Pfui,böse\n", swapped):
        with pytest.raises(InputError, match="the run 'immer nett'"):
            add(tmp_path, replace=True, dev=changed)
    benchmark, _ = add(tmp_path, replace=True, dev=DEV.replace("Gern,nett", "Gern,böse"))
    assert store.find_run(benchmark, "immer nett").card.score == 50


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("labels =", "lables =", "tasks.ton.lables is not a known key. Did you mean 'labels'?"),
        ('inputs = "Satz"', "", "tasks.ton.inputs is missing. Add a line such as inputs ="),
        ('name = "Kurs"', "", "name is missing"),
        ('name = "Kurs"', "name = Kurs", "not valid TOML"),
        ('name = "Kurs"', 'name = "K"\nkey = "glue"', "built-in"),
        ('name = "Kurs"', 'name = "K"\nkey = "../x"', "cannot be used as a folder name"),
        ("[tasks.ton]", "[[tasks]]", "[tasks.NAME]"),
        ("[tasks.ton]", '[tasks."a/b"]', "not a usable key"),
        ("dev =", 'kind = "ranking"\ndev =', "tasks.ton.kind cannot be 'ranking'"),
        ("dev =", 'metrics = ["pearson"]\ndev =', "Choose from: accuracy"),
        ("dev =", 'hidden = "maybe"\ndev =', "hidden = true"),
        ("dev =", "hidden = true\ndev =", "tasks.ton.hidden is for the test file"),
        ("dev =", 'tags = ["Art"]\ndev =', "tasks.ton.tags has 'Art'"),
        ("dev =", 'encoding = "klingon"\ndev =', "tasks.ton.encoding"),
        ("dev =", "train =", "tasks.ton.dev is missing"),
        ('"dev.csv"', '"gone.csv"', "gone.csv does not exist"),
        ('"Satz"', '"Text"', "no column 'Text'; it has 'Satz', 'Klasse'"),
        ('"böse"', '"fies"', "dev.csv, line 3: the label 'böse' is not one of fies, nett"),
        ('"böse"', '"NETT"', "repeated name"),
    ],
)
def test_a_mistake_is_answered_with_the_key_and_the_fix(tmp_path, home, old, new, words):
    with pytest.raises(InputError) as caught:
        add(tmp_path, TOML.replace(old, new))
    assert words in str(caught.value)
    assert benchmark_keys() == ["glue", "superglue"]
    assert not home.exists()

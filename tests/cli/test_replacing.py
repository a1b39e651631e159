"""`-o` replaces what the same command wrote, and keeps any other file unless it is forced."""

import io
import json
import os
import zipfile
from pathlib import Path

import pandas as pd
import pytest
import typer
from PIL import Image

from glue_core import datasets
from glue_core.cli import application, own_files
from glue_core.datasets import batch
from tests import generated
from tests.ingest import made_up as up

BOARD = "board --tasks rte,mrpc --only tfidf,cbow"
COMPARE = "compare tfidf cbow-seed1 --tasks probe --resamples 100"
FLIPS = f"{COMPARE} --margin 50"
DIAGNOSE = "diagnose tfidf --task probe"
FAILURES = f"{DIAGNOSE} --failures Logic"
INPUTS = "data export --task probe"
BATCH = f"{INPUTS} --format openai-batch --model m"
PACK = "pack wnli.tsv --split test --fill-missing"
OUTPUTS = [
    *((BOARD, suffix) for suffix in ("csv", "md", "tex", "html", "svg", "pdf", "png")),
    *((COMPARE, suffix) for suffix in ("csv", "md", "tex", "html")),
    *((DIAGNOSE, suffix) for suffix in ("csv", "md", "tex", "html")),
    *((FAILURES, suffix) for suffix in ("csv", "md", "tex")),
    *((INPUTS, suffix) for suffix in ("tsv", "csv", "jsonl", "parquet")),
    (FLIPS, "csv"),
    (BATCH, "jsonl"),
    ("report tfidf --task probe", "html"),
    ("export tfidf", "zip"),
    (PACK, "zip"),
]


@pytest.fixture
def write(cli, tmp_path, monkeypatch):
    """Run a command with `-o NAME`, and say whether it wrote. A refusal must change nothing."""
    monkeypatch.chdir(tmp_path)
    Path("wnli.tsv").write_text(up.tsv(up.named("wnli", "test")))

    def contents():
        return {path: path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}

    def run(command, name):
        before = contents()
        done = cli(*command.split(), "-o", name)
        run.error = done.err
        if "--force" not in done.err:
            assert done.code == 0, done.err
            return True
        assert done.code == 2
        assert Path(name).stem in done.err
        assert contents() == before
        return False

    return run


@pytest.mark.parametrize(("command", "suffix"), OUTPUTS)
def test_a_command_replaces_its_own_file_and_no_other(write, command, suffix):
    path, theirs = Path(f"out.{suffix}"), b"model,rte\nmine,66.4\n"
    path.write_bytes(theirs)
    assert not write(command, path)
    assert write(f"{command} --force", path)
    assert path.read_bytes() != theirs
    assert write(command, path)
    if suffix != "zip":
        path.write_bytes(path.read_bytes() + theirs)
        assert not write(command, path)


def test_force_stands_beside_every_output():
    def flags(command):
        yield {flag for parameter in command.params for flag in parameter.opts}
        for inner in getattr(command, "commands", {}).values():
            yield from flags(inner)

    writing = [own for own in flags(typer.main.get_command(application())) if "-o" in own]
    assert len(writing) >= 7
    assert all("--force" in own for own in writing)


@pytest.mark.parametrize("command", ["compare a b", "diagnose a", "report a", "pack a"])
def test_the_file_is_checked_before_the_run_is_sought(write, command):
    Path("mine.html").write_text("<!doctype html>\n<title>a and b on GLUE</title>\n</html>")
    assert not write(command, "mine.html")


@pytest.mark.parametrize("form", ["table", "openai-batch --model m"])
def test_the_file_is_checked_before_a_download(write, monkeypatch, form):
    monkeypatch.setattr(datasets, "ensure", lambda *_: pytest.fail("It began to download."))
    Path("rte.jsonl").write_text('{"idx": 0, "label": "entailment"}\n')
    assert not write(f"data export --task rte --format {form}", "rte.jsonl")


@pytest.mark.parametrize("suffix", ["csv", "md", "tex", "html", "svg"])
def test_a_board_replaces_another_board_and_a_comparison_does_not(write, suffix):
    assert write("board --split test --preset paper --columns parameters", f"out.{suffix}")
    assert not write(COMPARE, f"out.{suffix}")
    assert write(BOARD, f"out.{suffix}")


@pytest.mark.parametrize("command", [BOARD, FLIPS, FAILURES, INPUTS])
def test_a_table_with_a_column_of_the_users_is_theirs(write, command):
    write(command, "out.csv")
    encoding = "utf-8" if command == INPUTS else "utf-8-sig"
    pd.read_csv("out.csv").assign(notes="x").to_csv("out.csv", index=False, encoding=encoding)
    assert not write(command, "out.csv")


def test_a_board_that_a_spreadsheet_saved_is_the_users(write):
    write(BOARD, "out.csv")
    Path("out.csv").write_bytes(Path("out.csv").read_bytes().replace(b"\n", b"\r\n"))
    assert not write(BOARD, "out.csv")


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_a_document_that_begins_and_ends_with_a_table_is_kept(write, suffix):
    write(BOARD, path := Path(f"paper.{suffix}"))
    path.write_bytes(path.read_bytes() + b"\nOur method wins.\n\n" + path.read_bytes())
    assert not write(BOARD, path)


def test_a_marked_chart_is_valid_and_a_retouched_one_is_kept(write):
    write(BOARD, "out.png")
    Image.open("out.png").verify()
    write(BOARD, path := Path("out.svg"))
    path.write_bytes(path.read_bytes().replace(b"tfidf", b"TFIDF"))
    assert not write(BOARD, path)


def test_inputs_replace_those_of_another_task_but_not_answers_or_other_texts(write, glue):
    generated.install(glue, ["rte"])
    assert write("data export --task rte", "out.tsv")
    assert write(INPUTS, "out.tsv")
    inputs = pd.read_csv("out.tsv", sep="\t")
    inputs.assign(premise=inputs["premise"].str.upper()).to_csv("out.tsv", sep="\t", index=False)
    assert not write(INPUTS, "out.tsv")
    assert not write(INPUTS, "wnli.tsv")


def test_no_part_of_a_batch_is_written_if_one_is_the_users(write, monkeypatch):
    monkeypatch.setattr(batch, "MAX_REQUESTS", 300)
    assert write(BATCH, "out.jsonl")
    assert write(f"{BATCH}2", "out.jsonl")
    *lines, last = Path("out-3.jsonl").read_text().splitlines(keepends=True)
    request = json.loads(last)
    request["body"]["temperature"] = 0
    Path("out-3.jsonl").write_text("".join([*lines, json.dumps(request), "\n"]))
    assert not write(BATCH, "out.jsonl")
    assert "out-3.jsonl" in write.error


def test_an_export_is_replaced_only_by_one_with_all_its_runs(write):
    assert write("export tfidf", "backup.zip")
    assert write("export tfidf cbow", "backup.zip")
    assert not write("export cbow", "backup.zip")
    assert "'tfidf'" in write.error
    assert not write(PACK, "backup.zip")
    with zipfile.ZipFile("backup.zip", "a") as backup:
        backup.writestr("notes.txt", "Mine.")
    assert not write("export tfidf cbow", "backup.zip")


def test_an_export_is_kept_if_a_run_has_lost_tasks_since(write, glue):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte", "probe"])
    assert write("export mine", "backup.zip")
    generated.remove(glue, "mine")
    generated.add_run(glue, "mine", ["probe"])
    assert not write("export mine", "backup.zip")
    assert "RTE of 'mine'" in write.error


def test_a_submission_that_the_user_zipped_is_kept(write):
    write(PACK, "out.zip")
    assert not write("export tfidf", "out.zip")
    packed = zipfile.ZipFile(io.BytesIO(Path("out.zip").read_bytes()))
    with zipfile.ZipFile("out.zip", "w") as own:
        for name in packed.namelist():
            own.writestr(name, packed.read(name))
    assert not write(PACK, "out.zip")


def test_an_empty_file_is_replaced_and_a_pipe_is_not(write):
    Path("empty.csv").touch()
    assert write(BOARD, "empty.csv")
    os.mkfifo("pipe.csv")
    assert not write(BOARD, "pipe.csv")


def test_a_file_over_the_limit_is_kept(write, monkeypatch):
    write(BOARD, "out.csv")
    monkeypatch.setattr(own_files, "MOST_BYTES", 100)
    assert not write(BOARD, "out.csv")

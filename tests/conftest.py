"""Fixtures for all tests: a home of their own, no network, and the real data where it is given."""

import gc
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from glue_core import datasets
from glue_core.benchmark import load_benchmark
from glue_core.scoring.resample import remembering_draws
from tests import memo

gc.set_threshold(10_000)  # as the dashboard does
os.environ |= {"HF_HUB_OFFLINE": "1"}
os.environ.pop("GLUEBOARD_MIRROR", None)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """An empty GLUEBOARD_HOME."""
    monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture(scope="session", autouse=True)
def memoised():
    with pytest.MonkeyPatch.context() as patch:
        memo.install(patch.setattr)
        yield


@pytest.fixture(scope="module", autouse=True)
def frozen_heap():
    """Spare the garbage collector the libraries and caches that earlier modules have loaded."""
    gc.freeze()


@pytest.fixture
def many_runs():
    """Score as a sweep is scored: a task's bootstrap draws are made once, for all its runs."""
    with remembering_draws():
        yield


@pytest.fixture(scope="session")
def glue():
    return load_benchmark("glue")


@pytest.fixture(scope="session")
def superglue():
    return load_benchmark("superglue")


@pytest.fixture(scope="session")
def shared():
    """The folder with glue/, annotations/, published/ and samples/."""
    folder = os.environ.get("GLUEBOARD_TEST_DATA")
    if not folder:
        pytest.skip("needs real data: set GLUEBOARD_TEST_DATA")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def samples(shared):
    return shared / "samples"


@pytest.fixture(scope="session")
def imported(shared, glue, superglue, tmp_path_factory):
    """A corpus folder with all the real data, imported once."""
    folder = tmp_path_factory.mktemp("imported")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLUEBOARD_HOME", str(folder))
        datasets.import_corpus(glue, shared / "glue" / "glue_data")
        datasets.import_corpus(glue, shared / "annotations")
        datasets.import_corpus(superglue, shared / "glue" / "superglue_data")
    return folder / "corpus"


@pytest.fixture
def real(home, imported):
    """A home that holds the real corpus. Files are replaced, never edited, so links are safe."""
    shutil.copytree(imported, home / "corpus", copy_function=os.link)
    return home


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run `glueboard ARGS...` in this process."""
    from glue_core.cli import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["glueboard", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI sets GLUEBOARD_TEST_ALL, so that a missing tool cannot pass as a skipped test."""
    report = yield
    if report.skipped and os.environ.get("GLUEBOARD_TEST_ALL"):
        report.outcome = "failed"
    return report

"""TensorBoard's event files give a training's scores and its learning curve."""

import json
import subprocess
import sys

import pytest

from glue_core import store
from glue_core.ingest import ReadOptions, gather, read_runs
from tests.ingest import made_up as up


@pytest.fixture(autouse=True)
def library():
    pytest.importorskip("tensorboard", reason="needs the `tensorboard` extra")


def write(folder, scalars, *, as_tensors=False):
    """Log (step, tag, value) with TensorBoard's own writer, in the old form or as tensors."""
    from tensorboard.compat.proto.event_pb2 import Event
    from tensorboard.compat.proto.summary_pb2 import Summary
    from tensorboard.plugins.scalar.summary_v2 import scalar_pb
    from tensorboard.summary.writer.event_file_writer import EventFileWriter

    writer = EventFileWriter(str(folder))
    for step, tag, value in scalars:
        plain = Summary(value=[Summary.Value(tag=tag, simple_value=value)])
        writer.add_event(Event(step=step, summary=scalar_pb(tag, value) if as_tensors else plain))
    writer.close()
    return max(folder.glob("events.*"))


def curve(tag, values=(0.6101, 0.7102, 0.6603)):
    return [(step, tag, value) for step, value in enumerate(values, 1)]


def read(path, **options):
    (run,) = read_runs(gather([path]), up.GLUE, ReadOptions(**options))
    return run


def codes(run):
    return {notice.code for reading in run.readings for notice in reading.notices}


def test_trainers_real_files(samples, cli):
    for flags, score in (((), 58.57), (("--epoch", "best"), 60.07)):
        outcome = cli("add", samples / "tensorboard", "--name", "mine", "--replace", *flags)
        assert outcome.code == 0, outcome.err
        run = store.find_run(up.GLUE, "mine")
        assert round(run.card.tasks["cola"].score, 2) == score
        assert [point["epoch"] for point in run.info.history["cola"]] == [*range(1, 81)]
        assert run.info.best_epoch == (("cola",) if flags else ())


def test_a_real_file_that_a_crash_cut_off(samples, tmp_path):
    (whole,) = samples.glob("tensorboard/*/log/events.*.0")
    (tmp_path / whole.name).write_bytes(whole.read_bytes()[:100_000])
    run = read(tmp_path / whole.name)
    assert "run_unfinished" in codes(run) and len(run.history["cola"]) == 21
    assert run.history["cola"] == read(whole).history["cola"][:21]


@pytest.mark.parametrize("as_tensors", [False, True])
@pytest.mark.parametrize("tag", ["val/accuracy", "val_acc", "val_acc_epoch", "Accuracy/valid"])
def test_a_scripts_own_tags(tmp_path, tag, as_tensors):
    others = [*curve("train/accuracy", [0.9] * 50), *curve("test_acc"), *curve("val_acc_step")]
    write(tmp_path / "rte", [*others, *curve(tag)], as_tensors=as_tensors)
    assert read(tmp_path / "rte").reported == {"rte": {"accuracy": 66.03}}
    best = read(tmp_path / "rte", epoch="best")
    assert best.reported == {"rte": {"accuracy": 71.02}} and len(best.history["rte"]) == 3


def test_metrics_of_one_step_belong_together(tmp_path):
    write(tmp_path / "mrpc", [*curve("val_acc"), *curve("epoch", [0, 1, 2]), *curve("val_f1")])
    assert read(tmp_path / "mrpc").reported == {"mrpc": {"accuracy": 66.03, "f1": 66.03}}


@pytest.mark.parametrize("ending", [b"", b"\x3f" * 6, bytes(40)])
def test_a_damaged_last_record_is_left_out(tmp_path, ending):
    file = write(tmp_path / "rte", curve("val/accuracy"))
    file.write_bytes(file.read_bytes()[:-6] + ending)
    run = read(file)
    assert run.reported == {"rte": {"accuracy": 71.02}} and "run_unfinished" in codes(run)


def test_a_file_without_an_evaluation_on_dev_is_refused(tmp_path):
    file = write(tmp_path / "rte", [*curve("loss"), *curve("accuracy")])
    assert [problem.code for problem in read(file).problems] == ["no_evaluation"]


def test_event_files_never_stop_a_folder_that_has_results(tmp_path, monkeypatch):
    results = {"eval_accuracy": 0.6603, "eval_samples": 277}
    folder = up.write(tmp_path / "out", {"eval_results.json": json.dumps(results)})
    for name, values in (("first", [0.5, 0.6]), ("second", [0.7])):
        file = write(folder / "runs" / name, curve("eval/accuracy", values))
    run = read(folder)
    assert (run.reported, run.problems) == ({"rte": {"accuracy": 66.03}}, ())
    monkeypatch.setitem(sys.modules, "tensorboard.compat.proto.event_pb2", None)
    run = read(folder)
    assert (run.reported, run.problems) == ({"rte": {"accuracy": 66.03}}, ())
    assert [problem.code for problem in read(file).problems] == ["extra_missing"]


def test_the_library_is_imported_only_for_its_files():
    code = "import sys, glue_core.ingest.readers; print('tensorboard' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"

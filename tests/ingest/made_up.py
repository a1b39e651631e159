"""Made-up labels of the real tasks' sizes, so that these tests need none of GLUE's data."""

import io
import zipfile

import numpy as np
import pandas as pd

from glue_core.benchmark import load_benchmark
from glue_core.cli.show import as_flags
from glue_core.datasets import cache
from glue_core.ingest import ReadOptions, Upload, gather, read_runs
from glue_core.results.submitting.score import score

GLUE = load_benchmark("glue")


def task_of(key):
    return GLUE.tasks[key] if isinstance(key, str) else key


def gold(key, split="dev"):
    task = task_of(key)
    rows = task.split(split).rows
    random = np.random.default_rng(rows)
    if task.kind == "regression":
        return random.integers(0, 26, rows) / 5
    return random.integers(0, len(task.labels), rows).astype(np.int16)


def model(key, split="dev", seed=0):
    """Answers that are right about four times in five."""
    task, labels = task_of(key), gold(key, split)
    random = np.random.default_rng(seed)
    if task.kind == "regression":
        return np.clip(labels + random.normal(0, 0.7, len(labels)), 0, 5).round(3)
    return np.where(random.random(len(labels)) < 0.8, labels, (labels + 1) % len(task.labels))


def spelled(key, split="dev", seed=0):
    task, values = task_of(key), model(key, split, seed)
    return [task.server_labels[v] for v in values] if task.labels else [f"{v:.3f}" for v in values]


def named(key, split="dev", seed=0):
    return [task_of(key).labels[value] for value in model(key, split, seed)]


def sentences(key, column, split="dev"):
    return [f"The {column} of row {row}, made up." for row in range(task_of(key).split(split).rows)]


def install(*keys, split="dev"):
    for task in map(task_of, keys):
        texts = {column: sentences(task, column, split) for column in task.inputs}
        frame = pd.DataFrame(
            {**texts, **dict.fromkeys(task.tag_columns, ""), "label": gold(task, split)}
        )
        cache.save(task, split, frame)


def tsv(answers, ids=None, header="index\tprediction"):
    rows = zip(range(len(answers)) if ids is None else ids, answers, strict=True)
    return "".join([header + "\n", *(f"{id_}\t{answer}\n" for id_, answer in rows)])


def whole_test():
    """A clean file for each task of a test submission."""
    tasks = (task for task in GLUE.tasks.values() if task.in_zip)
    return {task.file: tsv(spelled(task, "test")) for task in tasks}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def npy(array, **options):
    buffer = io.BytesIO()
    np.save(buffer, array, **options)
    return buffer.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def runs(files, benchmark=GLUE, per_file=None, **options):
    """`files` is the content by name, or a path."""
    if isinstance(files, dict):
        uploads = [Upload(name, as_bytes(content)) for name, content in files.items()]
    else:
        uploads = gather([files])
    return read_runs(uploads, benchmark, ReadOptions(**options), per_file or {})


def read(files, benchmark=GLUE, per_file=None, **options):
    (run,) = runs(files, benchmark, per_file, **options)
    return run


def codes(files, **options):
    """Those of the problems, or else of the notices."""
    run = read(files, **options)
    return [notice.code for notice in run.problems or run.notices]


def answers(files, key, **hints):
    submission = read(files, **hints)
    submission.check()
    return submission.predictions[key]


def problem(files, **hints):
    problems = read(files, **hints).problems
    assert len(problems) == 1, problems
    return problems[0].worded(as_flags)


def problem_code(files, **hints):
    (only,) = read(files, **hints).problems
    return only.code


def card(files, **hints):
    return score(read(files, **hints), GLUE, resamples=100)


def warnings(scorecard):
    return " ".join(warning.worded(as_flags) for warning in scorecard.warnings)

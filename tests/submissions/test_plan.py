"""One plan for all results, whether they come as paths, uploads or objects."""

import gzip
import io
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import pytest

import glue_core
from glue_core import store, submissions
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.ingest import ReadOptions, Upload
from glue_core.store import archive
from glue_core.submissions import saving
from glue_core.submissions.describing import destination
from tests import generated

SWEEP = "{group}/{task}/lr{lr}/seed{seed}"


def zipped(files, name="sweep.zip"):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as written:
        for path, text in files.items():
            written.writestr(path, text)
    return Upload(name, content.getvalue())


def code_of(work, *arguments, **keywords):
    with pytest.raises(InputError) as refused:
        work(*arguments, **keywords)
    return refused.value.notice.code


def stored(glue):
    return {name: run for name, run in store.catalogue(glue).runs.items() if not run.built_in}


@pytest.fixture
def answers(glue):
    generated.install(glue, ["rte", "wnli"])

    def text(task="rte", seed=0):
        values = generated.predictions(glue, [task], seed=seed)[task].values
        return generated.tsv(glue.tasks[task], values)

    return text


@pytest.fixture
def sweep(answers):
    places = [(method, seed) for method in ("full", "lora") for seed in (1, 2)]
    return {
        f"{method}/rte/lr1e-4/seed{seed}/predictions.tsv": answers(seed=n)
        for n, (method, seed) in enumerate(places)
    }


@pytest.fixture
def root(sweep, tmp_path):
    for path, text in sweep.items():
        (tmp_path / "out" / path).parent.mkdir(parents=True)
        (tmp_path / "out" / path).write_text(text)
    return tmp_path / "out"


@pytest.mark.parametrize("form", ["folder", "zip", "zip with a top", "files", "files with a top"])
def test_a_tree_has_one_problem_whose_pattern_then_works(glue, sweep, root, form):
    files = {f"out/{path}": text for path, text in sweep.items()} if "top" in form else sweep
    given = [Upload(path, text.encode()) for path, text in files.items()]
    given = root if form == "folder" else zipped(files) if "zip" in form else given
    plan = submissions.plan(given, glue)
    (problem,) = plan.problems
    assert (problem.code, problem.advised) == ("tree_without_pattern", {"pattern": SWEEP})
    plan = submissions.plan(given, glue, ReadOptions(pattern=plan.suggested_pattern))
    assert [(run.name, run.group, run.seed, run.settings) for run in plan.runs] == [
        (f"{method}-lr1e-4-seed{seed}", method, seed, (("lr", "1e-4"),))
        for method in ("full", "lora")
        for seed in ("1", "2")
    ]
    assert [run.name for run in saving.save(plan).runs] == [run.name for run in plan.runs]


@pytest.mark.parametrize(
    ("folder", "pattern", "runs"),
    [
        ("samples/trainer-sweep/lora/rte", "lr{lr}/seed{seed}", 6),
        ("samples/bert-seeds", "seed_{seed}", 3),
        ("samples/lora-logs", "{group}", 3),
        ("open-faults/rerun-overwrites/outputs", SWEEP, 6),
    ],
)
def test_real_trees_get_their_patterns(glue, real, shared, folder, pattern, runs):
    options = ReadOptions(labels=("contradiction", "entailment", "neutral"))
    assert submissions.plan(shared / folder, glue, options).suggested_pattern == pattern
    plan = submissions.plan(shared / folder, glue, replace(options, pattern=pattern))
    assert (len(plan.runs), plan.problems) == (runs, [])


def test_a_tree_over_the_limits_of_one_run_gets_its_pattern_too(root, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILES", 3)
    with pytest.raises(InputError) as refused:
        glue_core.add(root)
    assert len(glue_core.score(root, **refused.value.notice.advised)["runs"]) == 4


def test_an_uploaded_tree_has_the_limits_of_one_upload(glue, sweep, monkeypatch):
    files = [Upload(f"{path}.gz", gzip.compress(text.encode())) for path, text in sweep.items()]
    options = ReadOptions(pattern=SWEEP)
    assert len(submissions.plan(files, glue, options).runs) == 4
    assert code_of(submissions.plan, files, glue, options, most_runs=3) == "too_many_runs"
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", sum(map(len, sweep.values())) - 1)
    assert code_of(submissions.plan, files, glue, options) == "too_large"


def test_plain_scores_in_several_folders_are_a_tree(glue):
    files = {f"{m}/seed{n}/results.json": f'{{"cola": 6{n}}}' for m in "ab" for n in (1, 2)}
    pattern = submissions.plan(zipped(files), glue).suggested_pattern
    plan = submissions.plan(zipped(files), glue, ReadOptions(pattern=pattern))
    assert [(run.name, run.submission.reported["cola"]) for run in plan.runs[1:3]] == [
        ("a-seed2", {"matthews_correlation": 62}),
        ("b-seed1", {"matthews_correlation": 61}),
    ]


def test_a_folder_for_each_task_is_one_run(glue, answers):
    files = {f"out/{task}/predictions.tsv": answers(task) for task in ("rte", "wnli")}
    plan = submissions.plan(zipped(files), glue)
    assert (plan.kind, plan.problems, plan.needs_name) == ("run", [], True)
    assert list(plan.runs[0].submission.predictions) == ["rte", "wnli"]


def test_one_answer_serves_all_the_runs_that_share_a_question(glue, answers):
    first, second = (answers(seed=seed).splitlines()[1:] for seed in (1, 2))
    rows = "\n".join(f"{a}\t{b.split()[1]}" for a, b in zip(first, second, strict=True))
    files = {f"seed{seed}/RTE.tsv": f"index\tpred_a\tpred_b\n{rows}" for seed in range(4)}
    options = ReadOptions(pattern="seed{seed}")
    plan = submissions.plan(zipped(files), glue, options)
    (question,) = plan.questions
    assert (question.option, question.files) == ("column", tuple(files))
    assert (len(plan.problems), plan.problems_without_question) == (1, [])
    answer = ReadOptions().answered(question, next(iter(question.choices)))
    plan = submissions.plan(zipped(files), glue, options, dict.fromkeys(question.files, answer))
    assert (len(plan.runs), plan.problems, plan.models) == (4, [], [""])
    assert plan.runs[0].name == "sweep-seed0"


def test_a_trial_says_what_saving_would_and_writes_nothing(glue, sweep):
    plan = submissions.plan(zipped(sweep), glue, ReadOptions(pattern=SWEEP))
    saving.stage(store.Transaction(glue), plan)
    assert not stored(glue)
    saving.save(plan)
    assert code_of(saving.stage, store.Transaction(glue), plan) == "name_in_use"
    again = saving.save(plan.to(destination(name="v2")))
    assert (again.runs[0].name, again.runs[0].info.group) == ("v2-full-lr1e-4-seed1", "v2-full")


def test_a_tree_whose_hashes_are_of_another_release_is_neither_lost_nor_doubled(glue, root):
    glue_core.add(root, pattern=SWEEP)
    glue_core.edit("full-lr1e-4-seed1", name="renamed", description="mine")
    for name, run in stored(glue).items():
        generated.update(glue, name, source=run.info.source.model_copy(update={"content": "old"}))
    before = {name: run.card.tasks["rte"].score for name, run in stored(glue).items()}
    assert glue_core.add(root, pattern=SWEEP)["changes"] == []
    assert {name: run.card.tasks["rte"].score for name, run in stored(glue).items()} == before
    assert stored(glue)["renamed"].info.description == "mine"
    assert len(glue_core.add(root, pattern=SWEEP)["unchanged"]) == 4


def test_exported_runs_can_be_uploaded_within_the_limits(glue, answers, monkeypatch):
    run = generated.add_run(glue, "mine", ["rte"], description="kept")
    export = Upload("runs.zip", archive.write(glue, [run]))
    assert saving.save(submissions.plan([export], glue)).runs == []
    generated.remove(glue, "mine")
    (back,) = saving.save(submissions.plan([export], glue)).runs
    assert (back.info.description, back.card.tasks) == ("kept", run.card.tasks)
    monkeypatch.setattr(limits, "MAX_FILES", 2)
    with pytest.raises(InputError, match="limit"):
        submissions.plan([export], glue)


def test_scoring_a_clean_file_imports_nothing_that_saves_or_draws(answers, tmp_path):
    (tmp_path / "predictions.tsv").write_text(answers())
    program = (
        "import atexit, json, sys; from glue_core.cli import main; "
        "atexit.register(lambda: print(json.dumps([*sys.modules]))); main()"
    )
    command = [sys.executable, "-c", program, "score", tmp_path / "predictions.tsv", "--task=rte"]
    modules = json.loads(subprocess.check_output(command, text=True).splitlines()[-1])
    heavy = ("glue_core.store", "glue_core.render.charts", "glue_core.ingest.score_tables.kinds")
    assert [name for name in modules if name.startswith(heavy)] == []

"""One score has one interval, wherever it is shown."""

import json

import pytest

import glue_core
from glue_core import paths
from glue_core.text import span
from tests import generated
from tests.pages.looking import board, html, rows, words


@pytest.mark.parametrize(
    ("key", "skill"), [("cola", 0.75), ("rte", 1.0), ("mrpc", 0.8), ("stsb", 0.8), ("ax", 0.6)]
)
def test_a_score_has_one_interval_everywhere(visit, cli, real, glue, tmp_path, key, skill):
    task, file = glue.tasks[key], tmp_path / f"{key}.tsv"
    file.write_text(generated.tsv(task, generated.predictions(glue, [key], skill)[key].values))
    scored = json.loads(cli("score", file, "--json").out)["tasks"][key]
    low, high = interval = scored["interval"]
    assert low < high and low <= scored["score"] <= high

    assert list(glue_core.add(file, "mine").tasks[key].interval) == pytest.approx(interval)
    (row,) = glue_core.board(tasks=[key], only="mine")
    assert row["interval"] == pytest.approx(interval)
    if task.tag_sets:
        overall = glue_core.diagnose("mine", task=key)["overall"]
        assert overall["interval"] == pytest.approx(interval)

    submit = visit("submit")
    submit.file_uploader[0].upload(file.name, file.read_bytes()).run()
    assert span(interval) in words(submit)
    assert span(interval) in cli("score", file).out
    leaderboard = visit("leaderboard", board="Dev", preset="Official", tasks=task.name)
    assert board(leaderboard)["mine"]["95% CI"] == span(interval)
    assert span(interval) in words(visit("model", model="mine"))
    tasks = visit("tasks", task=task.name, board="Dev", metric=task.measure)
    assert span(interval) in line_of(tasks, "mine")[1]


def test_the_tasks_page_shows_a_typed_score_whose_metric_is_not_named(visit, tmp_path):
    manual = (paths.resources() / "docs" / "score-tables.md").read_text(encoding="utf-8")
    (tmp_path / "results.md").write_text(manual.split("```")[1], encoding="utf-8")
    glue_core.add(tmp_path / "results.md", metrics={"mrpc": "f1/accuracy"})
    assert line_of(visit("tasks", task="QQP", board="Dev"), "lora")[1] == "90.6† | ≈ 90.3 to 90.9"


def line_of(at, name):
    lines = (cells for table in html(at).all("table") for cells in rows(table))
    return next(cells for cells in lines if cells[0].startswith(name))

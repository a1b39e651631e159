"""A sweep on the pages: its rows, its grid of settings, the table for a paper, and the gate."""

import pytest

import glue_core
from glue_core.text import rounded
from tests import generated, sweeps
from tests.pages import looking

BOARD = "?board=Dev&preset=Paper&tasks=RTE&tasks=MRPC"


@pytest.fixture
def board(glue, tmp_path):
    """lora has three settings and full has two. One of lora's seeds has no RTE."""
    generated.install(glue, ["rte", "mrpc"])
    root, seeds = tmp_path / "out", (1, 2, 3)
    sweeps.write(root, glue, ["mrpc"], {"lora": 0.8}, seeds=seeds)
    sweeps.write(root, glue, ["rte"], {"lora": 0.8}, seeds=seeds[1:])
    sweeps.write(root, glue, ["rte", "mrpc"], {"full": 0.9}, sweeps.RATES[:2], seeds)
    glue_core.add(root, pattern=sweeps.PATTERN, metadata={"trainable": 294912})
    rows = glue_core.board(only="lora,full", preset="paper", tasks="rte,mrpc")
    return {row["name"]: row for row in rows}


def test_a_method_is_one_row_until_every_setting_is_asked_for(visit, board):
    at = visit(BOARD)
    assert looking.board(at)["lora"]["Without tuning"] == rounded(board["lora"]["held_out"])
    assert "full tried 2 settings and lora tried 3 settings" in looking.words(at)
    rows = looking.board(looking.control(looking.opened(at), "A row for").set_value("none").run())
    assert ("lora" in rows, sum(name.startswith("lora (lr=") for name in rows)) == (False, 3)


def test_the_grid_marks_the_boards_choices_and_leads_to_each_setting(visit, board):
    at = visit("model?model=lora&view=Settings")
    (grid,) = looking.html(at).all("gb-heatmap")
    marked = {
        unit: row[0]
        for row in looking.rows(grid)
        for unit, cell in zip(("mrpc", "rte"), row[1:], strict=True)
        if "✓" in cell
    }
    assert marked == {unit: f"lr={own['lr']}" for unit, own in board["lora"]["selected"].items()}
    assert "lora (lr=1e-4)" in looking.words(visit(looking.link(at, "lr=1e-4")))


@pytest.mark.parametrize(
    "page", ["model?model=lora", "model?model=lora (seed 1)", "compare?a=full&b=lora"]
)
def test_every_tab_draws_for_a_method_whose_seeds_are_uneven(visit, board, page):
    at = visit(page)
    tabs = [at, *map(visit, looking.tabs(at)[1:])]
    assert (len(tabs) > 3, [one.value for tab in tabs for one in tab.error]) == (True, [])


def test_the_export_tab_writes_what_the_command_writes(visit, board, cli):
    choices = "paper-rows=lora&paper-rows=full&paper-columns=trainable&heading-trainable=Size"
    choices += "&rules=lora&cited=full&spread=pm&label=tab:x&caption=Ours.&groups=Seeds as median"
    at = visit(f"{BOARD}&view=Export&{choices}")
    flags = "--only lora,full --columns trainable=Size --rule-after lora --cited full --spread pm"
    flags += " --label tab:x --caption Ours. --groups median --preset paper --tasks rte,mrpc"
    assert looking.code(at) == cli("board", *flags.split(), "--format=latex").out.strip()
    (preview,) = looking.html(at).all("gb-paper")
    assert [row[:2] for row in looking.rows(preview)] == [["lora", "0.3M"], ["full*", "0.3M"]]


@pytest.mark.parametrize(("times", "box"), [(3, "success"), (1, "warning"), (0.1, "error")])
def test_the_gate(visit, board, times, box):
    margin = times * -glue_core.compare("full", "lora")["overall"]["difference"]
    at = visit(f"compare?a=full&b=lora&margin={margin}")
    assert [kind for kind in ("success", "warning", "error") if getattr(at, kind)] == [box]

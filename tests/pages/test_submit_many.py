"""A sweep, and exported runs, on Submit."""

import shutil

from glue_core import store
from glue_core.server import teams
from tests import generated, sweeps
from tests.pages.looking import address, board, button, control, html, label_of, rows
from tests.pages.test_submit import dropped
from tests.pages.test_submit_tables import own


def upload(at, files):
    at.file_uploader[0].set_value([(name, data, "text/plain") for name, data in files.items()])
    assert not at.run().exception
    return at


def test_a_sweep_is_shown_as_a_grid_and_saved(visit, real, samples, glue, tmp_path):
    shutil.make_archive(tmp_path / "sweep", "zip", samples, "trainer-sweep")
    at = upload(visit("submit"), {"sweep.zip": (tmp_path / "sweep.zip").read_bytes()})
    assert not at.error
    assert control(at, "Pattern of the paths").value == "{group}/{task}/lr{lr}/seed{seed}"
    assert [row[:3] for row in rows(html(at).all("table")[0])] == [
        [method, f"lr={rate}", "1, 2, 3"]
        for method in ("full", "lora")
        for rate in ("1e-3", "5e-3")
    ]
    landed = visit(address(button(at, "Save 12 runs").click().run()))
    assert len(own(glue)) == 12
    assert {"full", "lora"} <= set(board(landed))


def test_the_pattern_can_be_corrected(visit, glue, tmp_path):
    generated.install(glue, ["rte"])
    sweeps.write(tmp_path / "out", glue, ["rte"], {"lora": 0.7, "full": 0.9}, seeds=(1,))
    shutil.make_archive(tmp_path / "out", "zip", tmp_path / "out")
    at = upload(visit("submit"), {"out.zip": (tmp_path / "out.zip").read_bytes()})
    assert control(at, "Pattern of the paths").set_value("nowhere/{group}").run().error
    assert button(at, "Save").disabled
    control(at, "Pattern of the paths").set_value("{group}/{task}/lr{rate}/seed{seed}").run()
    button(at, "Save").click().run()
    assert {info.settings for info in own(glue).values()} == {("rate",)}


def test_loose_files_of_one_name_are_not_taken_for_seeds(visit, glue):
    generated.install(glue, ["rte"])
    at, task = visit("submit"), glue.tasks["rte"]
    made = (generated.predictions(glue, ["rte"], 0.9, seed)["rte"].values for seed in range(4))
    files = [("rte.tsv", generated.tsv(task, values).encode(), "text/plain") for values in made]
    assert at.file_uploader[0].set_value(files).run().error
    assert button(at, "Save").disabled


def test_exported_runs_are_dropped_but_not_on_a_hosted_board(visit, glue, cli, tmp_path):
    before = [generated.add_run(glue, name, ["probe"], seed=n).card for n, name in enumerate("ab")]
    assert cli("export", "a", "b", "-o", tmp_path / "runs.zip").code == 0
    assert cli("remove", "a").code == 0
    files = {"runs.zip": (tmp_path / "runs.zip").read_bytes()}
    for _ in range(2):  # the second time, nothing is new
        assert not button(upload(visit("submit"), files), "Save").click().run().exception
        assert [store.find_run(glue, name).card for name in "ab"] == before
    for hosted, benchmark in ((False, "SuperGLUE"), (True, "GLUE")):
        at = visit("submit", teams.add_team("ours") if hosted else None, benchmark=benchmark)
        assert upload(at, files).error
        assert next(found for found in at.button if found.proto.type == "primary").disabled


def test_a_team_cannot_give_a_regular_expression(visit):
    def offered(token):
        at = dropped(visit("submit", token), "rte.txt", "It may be.\n" * 277)
        return "Regular expression" in map(label_of, at.text_input)

    assert offered(None)
    assert not offered(teams.add_team("ours"))


def test_a_folder_of_typed_seeds_shows_their_mean_without_its_checkpoints(visit):
    scores = {seed: f'{{"rte": {60 + seed}, "qqp": {80 + seed}}}' for seed in (1, 2)}
    files = {f"out/lora/seed{seed}/scores.json": text.encode() for seed, text in scores.items()}
    files["out/lora/seed1/checkpoint-5/scores.json"] = b'{"rte": 10, "qqp": 10}'
    (row,) = rows(html(upload(visit("submit"), files)).all("table")[0])
    assert row == ["lora", "1, 2", "dev", "61.5 (self-reported)", "81.5"]


def test_an_exported_run_can_hide_its_built_in_namesake(visit, glue, cli, tmp_path):
    answers = generated.predictions(glue, ["probe"])
    generated.save(store.RunInfo(name="t5-base"), answers, replace=True)
    assert cli("export", "t5-base", "-o", tmp_path / "runs.zip").code == 0
    generated.remove(glue, "t5-base")
    at = upload(visit("submit"), {"runs.zip": (tmp_path / "runs.zip").read_bytes()})
    overwrite = control(at, "of the same names")
    assert overwrite.label in at.error[0].value
    button(overwrite.set_value(True).run(), "Save").click().run()
    assert set(own(glue)) == {"t5-base"}

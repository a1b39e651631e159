"""Exports keep the figures, headings and marks that programs and papers already rely on.

`baseline/` has what the commands below wrote for the built-in runs. Captions are free to change.
"""

from pathlib import Path

import pandas as pd
import pytest

BASELINE = Path(__file__).with_name("baseline")
COMMANDS = {
    "board": "--only RoBERTa-base,t5-small,cbow,tfidf --preset paper --tasks mrpc,stsb,rte",
    "compare": "tfidf t5-small --tasks probe",
    "diagnose": "t5-small --task probe",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_csv_has_the_same_columns_and_figures(cli, tmp_path, command):
    cli(command, *COMMANDS[command].split(), "-o", tmp_path / "new.csv")
    old = pd.read_csv(BASELINE / f"{command}.csv").drop(
        columns=["Caption", "Rank"], errors="ignore"
    )
    new = pd.read_csv(tmp_path / "new.csv")
    if command == "board":  # its average is now headed as in every other format
        old = old.rename(columns=lambda name: name.replace("Partial mean", "Average of 3 tasks"))
        old["Bold in"] = old["Bold in"].str.replace("Partial mean", "Average of 3 tasks")
    pd.testing.assert_frame_equal(new[[name for name in new if name in old]], old, atol=1e-4)


def test_latex_has_the_same_table(cli):
    def without_caption(text):
        return [line for line in text.splitlines() if not line.startswith(r"\caption")]

    written = cli("board", *COMMANDS["board"].split(), "--format=latex").out
    assert without_caption(written) == without_caption((BASELINE / "board.tex").read_text("utf-8"))


@pytest.mark.parametrize("name", ["board.csv", "board.tex", "compare.csv", "diagnose.csv"])
def test_an_earlier_export_is_still_known_as_the_commands_own(cli, tmp_path, name):
    (path := tmp_path / name).write_bytes((BASELINE / name).read_bytes())
    assert cli(path.stem, *COMMANDS[path.stem].split(), "-o", path).code == 0

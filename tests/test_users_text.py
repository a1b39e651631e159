"""Users' text stays text, in Markdown and in a terminal."""

import pytest

from glue_core.text import markdown
from tests import generated

CODES = "\x1b]0;title\x07\x1b[2J\x9b31m"


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        ("https://a.org/b", ["https", r"\://a.org/b"]),
        ("WWW.a.org", ["WWW", ".a.org"]),
        ("me@a.org", ["me", "@a.org"]),
        (":fire::+1:", [r"\:", r"fire\:\:", r"+1\:"]),
        (":material/home:", [r"\:", r"material/home\:"]),
        ("1. first", [r"1\. first"]),
        ("RTE: -1.5 at 12:30", [r"RTE\: -1.5 at 12\:30"]),
    ],
)
def test_addresses_and_codes_are_cut_in_two(text, pieces):
    assert markdown(text, nothing="\n").splitlines() == pieces


def test_an_exported_table_has_none_of_streamlits_markup(glue, cli):
    generated.add_run(glue, "www.a.org", ["probe"])
    assert "www<!---->.a.org" in cli("board", "--tasks", "probe", "--format", "markdown").out


def test_no_control_code_reaches_the_terminal(glue, cli, tmp_path):
    generated.install(glue, ["rte"])
    for seed, name in enumerate(("mine", "other")):
        generated.add_run(glue, name, ["rte"], seed=seed)
    (file := tmp_path / f"{CODES}.csv").write_text(f"index,kind{CODES}\n0,a{CODES}\n1,b\n")
    adding = ("tags", "add", file, "--task", "rte", "--name", "own")
    outcomes = [cli(*adding), cli(*adding, "--columns", "other")]
    outcomes.append(cli("diagnose", "mine", "--tags", "own"))
    for form in ("table", "csv", "markdown", "json"):
        outcomes.append(cli("compare", "mine", "other", "--categories=own", "--format", form))
    assert [outcome.code for outcome in outcomes] == [0, 2, 0, 0, 0, 0, 0]
    for outcome in outcomes:
        printed = outcome.out + outcome.err
        assert "title" in printed and set(printed).isdisjoint("\x1b\x07\x9b")

"""Messages name no flag outside the command line: a fix holds the option as data."""

import ast
import re

from glue_core import paths

ROOT = paths.resources()
HARNESS_FLAG = "--log_samples"  # another tool's, which is the same advice everywhere


def flags_in(source):
    nodes = list(ast.walk(ast.parse(source)))
    commands = [n for n in nodes if isinstance(n, ast.keyword) and n.arg == "command"]
    as_data = {part for command in commands for part in ast.walk(command)}
    texts = [n.value for n in nodes if isinstance(n, ast.Constant) and n not in as_data]
    return [
        t
        for t in texts
        if isinstance(t, str) and re.search(r"--[a-z]", t.replace(HARNESS_FLAG, ""))
    ]


def test_no_message_of_the_core_or_the_pages_names_a_flag():
    assert flags_in('raise InputError(f"{name}: pass --split dev.")')
    assert not flags_in('fix("To get them,", command=f"data export --task {key}")')
    files = [*ROOT.glob("glue_core/**/*.py"), *ROOT.glob("pages/**/*.py")]
    found = {p.name: flags_in(p.read_text("utf-8")) for p in files if "cli" not in p.parts}
    assert {name: texts for name, texts in found.items() if texts} == {}

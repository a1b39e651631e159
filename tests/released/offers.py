"""Ask Glueboard for all that it offers to programs, on the store of format 1.

`python -m tests.released.offers > tests/released/VERSION.json` records a release's answers.
Then delete from that record each JSON key that the release's manual does not show.
"""

import inspect
import json
import os
import re
import runpy
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from unittest.mock import patch

import requests
import typer

import glue_core
from glue_core import paths
from glue_core.cli import application, main
from tests.servers import serving

FORMAT_1 = Path(__file__).parents[1] / "store" / "format-1"
EXAMPLE = paths.resources() / "docs" / "example"
OWN = "--benchmark mini-fr"

# In order: later ones use what earlier ones saved.
COMMANDS = (
    "board --tasks probe --only made-up --only reported",
    "board --split test --tasks cola,mnli --weights cola=2 --only ERNIE",
    "board --baselines --rank-by rescaled --only CBoW",
    "board --preset paper --only RoBERTa-base",
    f"board {OWN}",
    f"board --split test {OWN}",
    "compare reported RoBERTa-base",
    "diagnose made-up --task probe",
    f"diagnose mots-dev --failures Négation {OWN}",
    f"score tree/a/dev {OWN}",
    f"score tree/a/test {OWN}",
    f"add tree/a/dev --name new --group g --parameters 1.5k --link https://example.org {OWN}",
    f"add tree/a/dev --task avis --into new --replace {OWN}",
    f"add tree --pattern {{name}}/dev {OWN}",
    f"baseline majority {OWN}",
    f"compare majority mots-dev {OWN}",
    f"report mots-dev --task proximite -o report.html {OWN}",
    f"pack tree/a/test -o submission.zip {OWN}",
    f"remove new {OWN}",
    f"data status {OWN}",
    f"data fetch {OWN}",
    f"data export --task avis {OWN}",
    f"data export --task avis -o inputs.csv {OWN}",
    "benchmark add example/mini-fr.toml --replace",
    "benchmark list",
    "team add other --quota 3",
    "team list",
    "team revoke other",
)

TOKEN = {"Authorization": "Bearer gb_fixture"}
SUBMISSION = "submissions?benchmark=mini-fr&filename=a.txt&task=avis&split=test"
REQUESTS = (
    ("GET", "benchmarks", {}),
    ("GET", "boards/dev?benchmark=mini-fr&preset=official&tasks=avis", {}),
    ("GET", "boards/nowhere", {}),
    ("GET", "runs/made-up/0 🦜", {}),
    ("GET", "runs/nobody", {}),
    ("POST", SUBMISSION, {}),
    (
        "POST",
        f"{SUBMISSION}&name=sent&group=ours&labels=positif,négatif&column=1&keep_invalid=true"
        "&publish=true",
        {"headers": TOKEN, "data": b"0\n1\n" * 3 + b"0\n?\n"},
    ),
    ("POST", f"{SUBMISSION}&name=sent", {"headers": TOKEN, "data": "positif\n" * 8}),
    (
        "PATCH",
        "runs/sent?benchmark=mini-fr",
        {
            "headers": TOKEN,
            "json": {"name": "b", "group": None, "description": "d", "link": "", "parameters": 3}
            | {"private": True},
        },
    ),
    ("DELETE", "runs/mots-dev?benchmark=mini-fr", {"headers": TOKEN}),
    ("DELETE", "runs/b?benchmark=mini-fr", {"headers": TOKEN}),
)


def flags(command=None, name=""):
    """Each command's arguments by place, and its options by every spelling."""
    command = command or typer.main.get_command(application())
    by_command = {name: {}}
    for place, given in enumerate(command.params):
        spellings = given.opts if given.param_type_name == "option" else [f"argument {place}"]
        choices = re.search(r"Literal\[(.*?)]", str(given.type_descriptor.annotation))
        about = {
            "default": given.default,
            "required": given.required,
            "switch": getattr(given, "is_flag", False),
            "repeats": given.multiple or given.nargs != 1,
            "choices": re.findall(r"\w+", choices[1]) if choices else [],
        }
        by_command[name] |= dict.fromkeys(spellings, about)
    for inner, subcommand in getattr(command, "commands", {}).items():
        by_command |= flags(subcommand, f"{name} {inner}".strip())
    return by_command


def signatures():
    """Each exported function's parameters: the place, if it can be given by place, and default."""
    return {
        name: {
            given.name: {
                "place": place if given.kind is given.POSITIONAL_OR_KEYWORD else None,
                "default": "required" if given.default is given.empty else repr(given.default),
            }
            for place, given in enumerate(inspect.signature(function).parameters.values())
        }
        for name in glue_core.__all__
        if inspect.isfunction(function := getattr(glue_core, name))
    }


def documents(folder):
    """What the commands print with --json."""
    shutil.copytree(EXAMPLE, folder / "example")
    by_command = {}
    with chdir(folder), redirect_stderr(StringIO()):
        (folder / "tree" / "a").mkdir(parents=True)
        for split in ("dev", "test"):
            with patch("sys.argv", ["mots.py", split, f"tree/a/{split}"]):
                runpy.run_path(str(EXAMPLE / "mots.py"), run_name="__main__")
        for command in COMMANDS:
            words = ["glueboard", *command.split(), "--json"]
            with patch("sys.argv", words), redirect_stdout(StringIO()) as printed:
                try:
                    main()
                except SystemExit as stop:
                    assert not stop.code, command
            by_command[command] = json.loads(printed.getvalue())
    return by_command


def publish_the_hosts_runs():
    """The upgrade step for a board with teams, such as the one in FORMAT_1."""
    for benchmark in ("glue", "mini-fr"):
        glue_core.edit("*", publish=True, benchmark=benchmark)


def responses(home):
    by_request = {}
    with serving(home) as server:
        for method, path, more in REQUESTS:
            got = requests.request(method, f"{server.url}/api/{path}", timeout=120, **more)
            body = got.json() if got.content else None
            by_request[f"{method} {path}"] = {"status": got.status_code, "body": body}
    return by_request


if __name__ == "__main__":
    offers = {"flags": flags(), "signatures": signatures()}
    for part, ask in (("documents", documents), ("responses", lambda f: responses(f / "home"))):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["GLUEBOARD_HOME"] = str(shutil.copytree(FORMAT_1, Path(scratch, "home")))
            offers[part] = ask(Path(scratch))
    parts = (
        f"{json.dumps(part)}: {{\n"
        + ",\n".join(f" {json.dumps(key)}: {json.dumps(value)}" for key, value in items.items())
        + "\n}"
        for part, items in offers.items()
    )
    sys.stdout.write("{\n" + ",\n".join(parts) + "\n}\n")

"""The table for a paper: its figures, its choices, and that LaTeX compiles it."""

import re
import shutil
import subprocess

import pytest

import glue_core
from glue_core import store
from glue_core.text import in_short, rounded
from tests import generated, sweeps

AWKWARD = [
    r"a_b & 5% #1 $x$ {y} ~z^ \end{tabular}",
    "[CLS] *new* <b> a|b",
    'IA³ α=16 --fast "ours" `x` ?`',
    "Łódź café 模型 🙂 Привет",
]


def cells(text):
    """Each row's cells by heading, with the rules between them as None."""
    head, body = re.search(r"(?s)\\toprule\n(.*?) \\\\\n\\midrule\n(.*)\\bottomrule", text).groups()
    names = [re.sub(r"\\shortstack\[.\]\{(.*?)\\\\.*", r"\1", name) for name in head.split(" & ")]
    rows = (line.removesuffix(r" \\").split(" & ") for line in body.splitlines())
    return [dict(zip(names, row, strict=True)) if row[1:] else None for row in rows]


def numbers(cell):
    return re.findall(r"\d+\.\d", cell)


@pytest.mark.parametrize("summary", ["mean", "median"])
def test_two_commands_give_the_table_that_pandas_gives(glue, cli, tmp_path, summary):
    """The mean is on the whole sweep; the median on its small tasks, which is quicker."""
    tasks = sweeps.TASKS if summary == "mean" else ("mrpc", "rte")
    generated.install(glue, tasks)
    expected = sweeps.by_pandas(sweeps.write(tmp_path / "out", glue, tasks), summary)
    added = cli("add", tmp_path / "out", "--pattern", sweeps.PATTERN)
    assert len((added.out + added.err).splitlines()) < 15
    advised = re.search(r"`glueboard (.*) -o table.tex`", added.out)[1].split()
    cli(*advised, "--groups", summary, "-o", tmp_path / "table.tex")
    text = (tmp_path / "table.tex").read_text()
    rows = {row["Model"]: row for row in cells(text)}
    board = glue_core.board(only="full,lora,bitfit", preset="paper", tasks=tasks, groups=summary)
    assert (len(expected), rows.keys()) == (3 * len(tasks), sweeps.METHODS.keys())
    for (method, unit), own in expected.iterrows():
        name = "MNLI-m" if unit == "mnli" else glue.unit_name(unit)
        assert numbers(rows[method][name]) == [rounded(own["score"]), rounded(own["sd"])]
        (found,) = (one for one in board if one["name"] == method)
        assert found["tasks"][unit] == pytest.approx(own["score"])
        assert found["selected"][unit] == {"lr": own["lr"]}
    for method, row in rows.items():
        average = numbers(row[f"Average of {len(tasks)} tasks"])[0]
        assert average == rounded(expected["score"][method].mean())
    assert f"the {summary} over 5 seeds" in text
    assert f"the lr with the best {summary} on dev, among 3 settings" in text


@pytest.fixture
def table(glue, cli):
    generated.install(glue, ["rte", "mrpc"])
    for n, (group, skill) in enumerate({"ours": 0.95, "near": 0.94, "far": 0.7}.items()):
        for seed in range(3):
            about = {"group": group, "metadata": {"trainable": 294912 * 10**n}}
            generated.add_run(glue, f"{group}{seed}", ["rte", "mrpc"], skill, 3 * n + seed, **about)
    rows = ("--only", "BERT-Large,far", "--only", "ours,nea?")
    return lambda *flags: cli("board", "--tasks=rte,mrpc", *rows, "--format=latex", *flags).out


def test_by_default_it_needs_no_editing(table):
    text = table()
    bert, rule, far, ours, near = cells(text)
    assert (list(ours), rule) == (["Model", "MRPC", "RTE", "Average of 2 tasks"], None)
    assert [row["Model"] for row in (bert, far, near)] == ["BERT-Large$^{*}$", "far", "near"]
    assert ["textbf" in row["RTE"] for row in (bert, far, ours, near)] == [False, False, True, True]
    assert ours["MRPC"].count(r"\textsubscript{$\pm$") == 2
    assert "Scores of far, ours and near are the mean over 3 seeds" in text
    assert r"\label{tab:glue-dev}" in text


def test_the_authors_choices(table):
    text = table(
        *("--columns", "trainable=# Params,rank,kind", "--order", "rank", "--spread", "pm"),
        *("--rule-after", "near", "--cited", "far", "--label", "tab:x", "--caption", "Ours & all."),
    )
    ours, near, rule, far, _ = cells(text)
    assert (list(ours)[:4], rule) == (["Rank", "Model", r"\# Params", "Kind"], None)
    assert [row[r"\# Params"] for row in (ours, near, far)] == ["0.3M", "2.9M", "29M"]
    assert re.fullmatch(r"\d\d\.\d \$\\pm\$ \d\.\d", far["RTE"])
    assert far["Model"] == "far$^{*}$"
    assert r"\caption{Ours \& all. Metrics" in text
    assert r"\label{tab:x}" in text
    assert r"\pm" not in table("--spread", "none")


def test_metadata_named_rank_is_the_users_only_in_rows_that_have_it(table):
    glue_core.edit("ours", metadata={"rank": 8})
    assert cells(table("--columns", "rank=r"))[3]["r"] == "8"
    glue_core.edit("ours", metadata={"rank": None})
    glue_core.add({"rte": 70.5}, "elsewhere", metadata={"rank": 8})
    assert cells(table("--columns", "rank"))[3]["Rank"].isdigit()


def test_the_page_for_co_authors_has_the_verdicts(table, cli, tmp_path):
    cli("board", "--tasks=rte", "--only=ours,near,far", "-o", tmp_path / "board.html")
    page = (tmp_path / "board.html").read_text()
    verdicts = re.findall(r"The gap between ours and (\w+) is .*?\. That (.*?)\.", page)
    assert verdicts == [("near", "could be chance"), ("far", "is significant")]


def test_a_table_without_averages_says_how_to_get_them(table, cli, tmp_path):
    done = cli("board", "--only=ours,far", "--preset=paper", "-o", tmp_path / "table.tex")
    assert "pass --tasks mrpc,rte" in done.err


def test_a_label_that_would_break_latex_is_refused(cli):
    assert "would break LaTeX" in cli("board", "--format=latex", "--label", "a}b").err


@pytest.mark.parametrize(
    ("count", "words"),
    [(2178, "2.2k"), (294912, "0.3M"), (2024194, "2M"), (124.6e6, "125M"), (999.9e6, "1B")],
)
def test_counts_in_short(count, words):
    assert in_short(count) == words


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_with_awkward_names(glue, cli, tmp_path):
    generated.install(glue, ["rte", "mrpc"])
    for n, name in enumerate(AWKWARD):
        for seed in range(3):
            about = {
                "group": name,
                "metadata": {"r_%": seed % 2, "n#te": name},
                "settings": ["r_%"],
            }
            generated.add_run(glue, f"{n}-{seed}", ["rte", "mrpc"], 0.8, 3 * n + seed, **about)
    generated.save(store.describe(name="-1", reported={"cola": {"matthews_correlation": -1.5}}), {})
    only = [f"--only={name}" for name in (*AWKWARD, "RoBERTa*", "-1")]
    choices = ("--preset=paper", "--columns=rank,kind,n#te", "--caption", AWKWARD[0])
    done = cli("board", *only, *choices, "-o", tmp_path / "a.tex")
    assert f"pdfLaTeX cannot print every character of '{AWKWARD[3]}'" in done.err
    cli("board", *only, "--spread=pm", "--select=none", "-o", tmp_path / "b.tex")
    cli("compare", *AWKWARD[:2], "-o", tmp_path / "c.tex")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,lmodern}\usepackage[T1]{fontenc}"
        r"\begin{document}\input{a}\input{b}\input{c}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert "Overfull" not in done.stdout
    printed = subprocess.check_output(["pdftotext", "-layout", "paper.pdf", "-"], cwd=tmp_path)
    for words in (AWKWARD[0], AWKWARD[1], '--fast "ours" `x` ?`', "[U+6A21]"):
        assert words in printed.decode()

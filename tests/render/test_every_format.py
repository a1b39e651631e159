"""One result has the same figures, marks and notes in every format."""

import csv
import io
import json
import re

import pytest

from glue_core.analysis.average import average_of
from glue_core.analysis.diagnostics.category_sets import category_sets
from glue_core.render import figure, html_table, latex, markdown, spreadsheet, terminal
from glue_core.results.comparison.compare import compare
from glue_core.results.diagnostics.many_models import heatmaps
from glue_core.results.leaderboard.board import board
from glue_core.results.leaderboard.table import Layout
from glue_core.results.lookup import Query
from glue_core.text import rounded
from tests import generated
from tests.pages.looking import parsed, rows
from tests.render.test_figures import squeezed, texts

NUMBER = re.compile(r"\d+\.\d+")
TEXT_FORMATS = ["html", "terminal", "markdown", "latex"]


def as_text(table, form):
    """The table's lines, with `B` before what is bold, and the words that go with it."""
    if form == "html":
        page = parsed(str(html_table.write(table)).replace("<b>", "<b>B"))
        return [" ".join(cells) for cells in rows(page)], page.all("p")[0].text
    if form == "terminal":
        out = io.StringIO()
        terminal.print_table(table, terminal.console(file=out, width=400, force_terminal=True))
        lines = re.sub(r"\x1b\[\d+m", "", re.sub(r"\x1b\[1m *", "B", out.getvalue())).splitlines()
        first = next(n for n, line in enumerate(lines) if "──" in line) + 1
        last = first + len(table.rows)
        return lines[first:last], " ".join(lines[last:])
    if form == "markdown":
        *lines, _, caption = markdown.write(table).splitlines()[2:]
        lines = [re.sub(r"\*\*(.+?)\*\*", r"B\1", line).replace("\\", "") for line in lines]
        return lines, caption.replace("\\", "")
    text = re.sub(r"\\hphantom\{\\textsubscript\{.*?\}\}", "", latex.write(table))
    for command, sign in ((r"\dagger", "†"), (r"\ddagger", "‡"), (r"\pm", "±"), (r"\textbf", "B")):
        text = text.replace(command, sign)
    lines = re.sub(r"\\(rlap|textsubscript)|\\(?=%)|[{}$^]", "", text).splitlines()
    body = lines[lines.index(r"\midrule") + 1 : lines.index(r"\bottomrule")]
    return [line for line in body if line != r"\midrule"], next(s for s in lines if "caption" in s)


@pytest.fixture
def leaderboard(glue):
    """It has a published row with an unnamed metric, a group, a qualified score and a cited run."""
    names = ["RoBERTa-base", "t5-base", "cbow"]
    result = board(average_of(glue, "paper", "sst2,mrpc"), "dev", only=names)
    layout = Layout(cited=["t5-base"], caption="Our own words.")
    return result.laid_out(layout).for_file("latex")


@pytest.mark.parametrize("form", TEXT_FORMATS)
def test_a_board_in_each_format_for_readers(leaderboard, form):
    table = leaderboard.table()
    lines, notes = as_text(table, form)
    for line, row in zip(lines, leaderboard.to_json(), strict=True):
        figures = [
            row["score"],
            *row["tasks"].values(),
            row["spread"],
            *row["task_spreads"].values(),
        ]
        assert {rounded(v) for v in figures if v is not None} <= set(NUMBER.findall(line))
    marks = [sorted(re.findall(r"[†‡*]|B(?=\d)", line)) for line in lines]
    assert marks == [["*", "B", "B", "B", "†"], ["*"], ["‡", "‡"]]
    assert len(table.footnotes) == 3
    for note in (*table.notes, *table.footnotes):
        assert squeezed(note) in squeezed(notes)


def test_a_board_in_the_formats_for_programs(leaderboard):
    table, expected = leaderboard.table(), leaderboard.to_json()
    records, frame = (
        list(csv.DictReader(io.StringIO(spreadsheet.write(table)))),
        spreadsheet.frame(table),
    )
    scores = [row["score"] for row in expected]
    assert (
        [float(record["Average of 2 tasks"]) for record in records]
        == scores
        == list(frame["score"])
    )
    assert [float(record["MRPC (acc)"]) for record in records] == list(frame["mrpc"])
    assert [record["Cited"] for record in records] == ["yes", "yes", ""]
    assert [record["Bold in"].count(";") for record in records] == [2, 0, 0]
    assert [record["Metric not named in"] for record in records] == ["MRPC (acc)", "", ""]
    assert list(frame["unnamed_metric"]) == ["mrpc", "", ""]
    qualifiers = [" ".join(q["message"] for q in row["qualifiers"]) for row in expected]
    assert [record["Qualifiers"] for record in records] == qualifiers == list(frame["qualifiers"])
    assert records[0]["Caption"].startswith("Our own words. ")
    for note in filter(None, (*table.notes, *table.footnotes)):
        assert note in records[0]["Caption"] and note in frame.attrs["notes"]


def test_a_board_as_a_figure(leaderboard):
    table, (roberta, t5, cbow) = leaderboard.figure(), leaderboard.to_json()
    written = texts(figure.draw(table))
    numbers = [rounded(roberta["score"]), rounded(t5["score"])]
    numbers.append(f"{rounded(cbow['score'])}±{rounded(cbow['spread'])}‡")
    assert {*numbers, "RoBERTa-base*", "t5-base*", "cbow", "Ourownwords."} <= set(written)
    cited, _, qualified = table.footnotes
    assert squeezed(cited + qualified) in written


@pytest.fixture
def comparison(glue):
    generated.install(glue, ["rte", "mrpc"])
    generated.add_run(glue, "old", ["rte", "mrpc"], 0.9)
    generated.add_run(glue, "new", ["rte", "mrpc"], 0.7, 1, train_rows={"rte": 100})
    return compare("old", "new", Query(glue, resamples=200), margin=2)


@pytest.mark.parametrize("form", TEXT_FORMATS)
def test_a_comparison_in_each_format_for_readers(comparison, form):
    table, document = comparison.table(), comparison.to_json()
    lines, notes = as_text(table, form)
    for line, gap in zip(lines, [*document["tasks"].values(), document["overall"]], strict=True):
        figures = [gap["a"], gap["b"], gap["difference"], *gap["interval"]]
        assert NUMBER.findall(line)[:5] == [rounded(abs(value)) for value in figures]
        assert re.findall(r"B(\d+\.\d)", line) == [rounded(gap["a"])]
    assert ["‡" in line for line in lines] == [False, True, True]
    for note in (comparison.gate.headline, *table.notes, *table.footnotes):
        assert squeezed(note) in squeezed(notes)


def test_a_comparisons_margin_is_drawn_on_the_page_and_in_the_figure(comparison):
    assert "The margin: -2.0" in parsed(html_table.write(comparison.by_task())).all("ul")[0].text
    chart = figure.draw(comparison.figure())
    assert "Themargin:-2.0" in texts(chart)
    assert '"mark": "floor", "value": -2' in json.dumps(chart.to_dict())


def test_a_comparison_as_a_figure(comparison):
    table, document = comparison.figure(), comparison.to_json()
    gaps = [*document["tasks"].values(), document["overall"]]
    mrpc, rte, overall = (rounded(gap["difference"], signed=True) for gap in gaps)
    written = texts(figure.draw(table))
    assert {mrpc, f"{rte}‡", f"{overall}‡", squeezed(" ".join(table.footnotes))} <= set(written)


@pytest.mark.parametrize("form", TEXT_FORMATS)
def test_any_renderer_takes_a_heatmap(glue, form):
    probe = next(each for each in category_sets(glue) if each.task.key == "probe")
    entries = tuple(generated.entry(glue, name) for name in ("t5-base", "tfidf"))
    heatmap = heatmaps(entries, probe)["R3"]
    lines, _ = as_text(heatmap, form)
    scores = [round(entry.score(probe.task)) for entry in entries]
    assert [int(number) for number in re.findall(r"\d+", lines[0])] == [754, *scores]
    assert {str(score) for score in scores} <= set(texts(figure.draw(heatmap)))

"""A saved chart holds its numbers and its names whole, with no text over other text."""

import io
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PIL import Image

import glue_core
from glue_core.analysis.leaderboard.ranking import Point
from glue_core.render import figures, plots
from glue_core.render.charts import lettering, saving, scores, style
from glue_core.render.html import Cell, Heading, Line, Section, Table, text_table

AWKWARD = """<b>$x$ & "q" ' \\n 模型 lora_rank_64-alpha/128 """.ljust(120, "W")
SVG = "{http://www.w3.org/2000/svg}"


def drawing(chart):
    return ElementTree.fromstring(saving.render(chart, "svg"))


def texts(chart):
    """Each text, with its lines joined and without spaces."""
    return [squeezed("".join(text.itertext())) for text in drawing(chart).iter(f"{SVG}text")]


def squeezed(text):
    return "".join(text.split())


def marks(chart, kind):
    groups = drawing(chart).iter(f"{SVG}g")
    return [m for g in groups if f"mark-{kind} role-mark" in g.get("class", "") for m in g]


def place(mark):
    return [float(n) for n in re.match(r"translate\((.+?),(.+?)\)", mark.get("transform")).groups()]


def overlapping(chart):
    """Level texts inside the plot whose rough boxes meet."""
    boxes = []
    for mark in marks(chart, "text"):
        lines, (x, y) = list(mark.itertext()), place(mark)
        wide = lettering.width("\n".join(lines), float(mark.get("font-size")[:-2]))
        left = x - wide * {"start": 0, "middle": 0.5, "end": 1}[mark.get("text-anchor")]
        if lines and "rotate" not in mark.get("transform"):
            boxes.append((lines, left, left + wide, y, y + lettering.LINE * len(lines) - 2))
    assert len(boxes) > 3
    return [
        (a[0], b[0])
        for a, b in combinations(boxes, 2)
        if a[1] < b[2] and b[1] < a[2] and a[3] < b[4] and b[3] < a[4]
    ]


def test_a_plot_keeps_its_scores_and_names_each_model_once():
    points = [Point(f"m{n}", "run", 90.0 - n, (89.0 - n, 91.0 - n)) for n in range(9)]
    points += [Point(AWKWARD, "published", 40.0, None), Point("undefined", "run", None, None)]
    floor = plots.Reference(plots.FLOOR, "Guessing", 50)
    table = plots.plot(points, "Model", "accuracy on dev", [floor], chosen="m8", title="RTE")
    chart = figures.chart(table)
    wanted = [AWKWARD, "RTE", "Accuracy on dev", "Guessing: 50.0", "Published", "82.0", "undefined"]
    assert set(map(squeezed, wanted)) <= set(written := texts(chart))
    assert written.count("m8") == 1
    across = [place(dot)[0] for dot in marks(chart, "symbol")]
    assert (across[0] - across[9]) / (across[0] - across[1]) == pytest.approx(50)
    assert not overlapping(chart)


def test_an_interval_that_runs_off_the_page_is_whole_in_the_figure():
    table = plots.plot([Point("wide", "run", 50.0, (-90.0, 60.0))], "Model", "R3")
    assert "−50" in texts(figures.chart(table))


@pytest.mark.parametrize("columns", [2, 12])
def test_a_grid_keeps_its_colours_and_marks_the_chosen_cell(columns):
    headings = [Heading("Setting"), Heading(AWKWARD), *map(Heading, "abcdefghijk"[: columns - 1])]
    plain = [Cell("61.0", note="± 0.4", fill="#f4f6fb")] * (columns - 1)
    chosen = Cell("✓ 88.8", fill="#24479b", style="gb-dark gb-chosen-cell")
    lines = [Line([Cell(name), chosen, *plain]) for name in ("lr=1e-4", AWKWARD)]
    chart = figures.chart(Table("Grid", headings, [Section(lines)], style="gb-grid"))
    assert texts(chart).count(squeezed(AWKWARD)) == 2
    outlined = [box for box in marks(chart, "rect") if box.get("stroke-width") != "0"]
    assert [box.get("fill") for box in outlined] == ["#24479b"] * 2
    assert {t.get("fill") for t in marks(chart, "text") if t.text == "88.8"} == {"white"}
    assert not overlapping(chart)


def test_a_table_of_text_is_no_chart():
    assert not figures.is_chart(text_table("Sources", ["Model", "Score"], [["BERT", "80.5"]]))


def test_names_in_a_scatter_keep_clear_of_each_other():
    assert not overlapping(glue_core.board(preset="paper").chart(x="parameters"))


def test_a_legend_has_its_names_whole():
    import altair as alt

    told = style.told_apart("model", {AWKWARD: style.A, "']+1+['": style.B})
    chart = alt.Chart({"values": [{"model": AWKWARD}]}).mark_point().encode(**told)
    assert texts(chart) == [squeezed(AWKWARD), "']+1+['"]


def test_a_png_is_white_and_fine_enough_for_print_unless_it_is_huge(monkeypatch):
    chart = scores.points([Point("a\x00b", "run", 80.0, (79.0, 81.0))], "Accuracy on dev")
    picture = Image.open(io.BytesIO(saving.render(chart, "png")))
    assert picture.info["dpi"][0] == pytest.approx(300, abs=1)
    assert picture.convert("RGBA").getpixel((1, 1)) == (255, 255, 255, 255)
    monkeypatch.setattr(saving, "MOST_PIXELS", 10_000)
    assert (
        9_000
        < len(Image.open(io.BytesIO(saving.render(chart, "png"))).tobytes("raw", "R"))
        < 10_500
    )


def test_a_pdf_has_fonts_and_no_picture():
    content = saving.render(glue_core.board("test", only="T5").chart(), "pdf")
    assert b"/FontFile" in content
    assert b"/Subtype /Image" not in content

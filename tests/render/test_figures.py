"""A saved chart holds its numbers and its names whole, with no text over other text."""

import io
import re
from itertools import combinations
from xml.etree import ElementTree

import pytest
from PIL import Image

import glue_core
from glue_core.render import figure, look
from glue_core.render.charts import lettering, saving, style
from glue_core.results.result import NoChartError
from glue_core.results.table import (
    Axis,
    Column,
    DotPlot,
    Heatmap,
    Reference,
    score_cell,
    text_cell,
    text_table,
)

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


def plot(scores, **more):
    """The chart of some scores' cells, by name."""
    axis = Axis("Accuracy on dev")
    columns = [Column("Model", text_cell, role="name"), Column("Score", scores.get, axis=axis)]
    return figure.draw(DotPlot("RTE", list(scores), columns, **more))


def test_a_plot_keeps_its_scores_and_names_each_model_once():
    scores = {f"m{n}": score_cell(90.0 - n, (89.0 - n, 91.0 - n)) for n in range(9)}
    scores |= {AWKWARD: score_cell(40.0, symbol="published"), "undefined": score_cell(None)}
    lines = (Reference("floor", "Guessing", 50),)
    scores = {name: cell._replace(references=lines) for name, cell in scores.items()}
    chart = plot(scores, symbols={"published": "Published"})
    wanted = [AWKWARD, "RTE", "Accuracy on dev", "Guessing: 50.0", "Published", "82.0", "undefined"]
    assert set(map(squeezed, wanted)) <= set(written := texts(chart))
    assert written.count("m8") == 1
    across = [place(dot)[0] for dot in marks(chart, "symbol")]
    assert (across[0] - across[9]) / (across[0] - across[1]) == pytest.approx(50)
    assert not overlapping(chart)


def test_an_interval_that_runs_off_the_page_is_whole_in_the_figure():
    assert "−50" in texts(plot({"wide": score_cell(50.0, (-90.0, 60.0))}))


@pytest.mark.parametrize("columns", [2, 12])
def test_a_grid_keeps_its_colours_and_marks_the_chosen_cell(columns):
    chosen, plain = score_cell(88.8, shade=1, chosen=True), score_cell(61, shade=0, spreads=(0.4,))
    others = [Column(name, lambda _: plain) for name in "abcdefghijk"[: columns - 1]]
    declared = [
        Column("Setting", text_cell, role="name"),
        Column(AWKWARD, lambda _: chosen),
        *others,
    ]
    chart = figure.draw(Heatmap("Grid", ["lr=1e-4", AWKWARD], declared))
    assert texts(chart).count(squeezed(AWKWARD)) == 2
    outlined = [box for box in marks(chart, "rect") if box.get("stroke-width", "0") != "0"]
    assert [box.get("fill") for box in outlined] == [look.fill("sequential", 1)] * 2
    assert not overlapping(chart)


def test_a_table_of_text_is_no_chart():
    table = text_table("Sources", ["Model", "Score"], [["BERT", "80.5"]])
    assert not table.has_figure
    with pytest.raises(NoChartError):
        figure.draw(table)


def test_names_in_a_scatter_keep_clear_of_each_other():
    assert not overlapping(glue_core.board(preset="paper").chart(x="parameters"))


def test_a_legend_has_its_names_whole():
    import altair as alt

    told = style.told_apart("model", {AWKWARD: style.A, "']+1+['": style.B})
    chart = alt.Chart({"values": [{"model": AWKWARD}]}).mark_point().encode(**told)
    assert texts(chart) == [squeezed(AWKWARD), "']+1+['"]


def test_a_png_is_white_and_fine_enough_for_print_unless_it_is_huge(monkeypatch):
    chart = plot({"a\x00b": score_cell(80.0, (79.0, 81.0))})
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

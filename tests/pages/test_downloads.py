"""No page shows a chart that cannot be saved, and none draws a file until it is asked to."""

import re

import pytest

import app
from glue_core import paths
from glue_core.render.charts import saving
from pages.shared import show
from tests.pages.looking import charts, html, tabs


def on_show(at):
    """Plots, heatmaps, Altair's charts, findings, and the leaderboard."""
    boxes = html(at).all("gb-scroll")
    kinds = {"gb-heatmap", "gb-board"}
    drawn = [b for b in boxes if b.all("gb-track") or kinds & set(b.attributes["class"].split())]
    return len(drawn) + len(charts(at)) + bool(html(at).all("section"))


@pytest.mark.parametrize("address", [*app.PAGES, "?board=Dev", "model?model=BERT-Large"])
def test_every_chart_of_every_tab_can_be_saved(visit, monkeypatch, address):
    offered, offer, render = [], show.downloads, saving.render

    def noted(build, name, key, *rest):
        offered.append(build)
        return offer(build, name, key, *rest)

    monkeypatch.setattr(show, "downloads", noted)
    monkeypatch.setattr(saving, "render", None)
    first = visit(address)
    for at in (first, *map(visit, tabs(first)[1:])):
        menus = [menu for menu in at.get("popover") if menu.proto.popover.label == "Save chart"]
        assert len(menus) == on_show(at)
    assert offered or address in ("examples", "submit", "data")
    for build in offered:
        assert b"</text>" in render(build(), "svg")


def test_only_one_file_draws_charts():
    pages = paths.resources().glob("pages/**/*.py")
    drawing = re.compile(r"st\.(\w+_chart|pyplot|image)\(")
    assert [page.name for page in pages if drawing.search(page.read_text("utf-8"))] == ["show.py"]

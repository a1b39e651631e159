"""Put tables, charts, links and facts on a page."""

import json
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from typing import Any, Literal

import streamlit as st
from markupsafe import Markup

from glue_core import datasets
from glue_core.render import cards, figure, html, html_table
from glue_core.render.charts import FIGURES, saving
from glue_core.render.charts.findings import bars
from glue_core.render.charts.style import Chart
from glue_core.render.html import Link, Linker
from glue_core.render.html_table import ALL_PARTS, Controls
from glue_core.results.diagnostics.findings import NOTHING, FindingList
from glue_core.results.result import NoChartError
from glue_core.results.table import Table
from glue_core.text import Style, file_stem, markdown
from pages.shared import address, frame, signing_in
from pages.shared import links as targets
from pages.shared.views import FoldView

_BOX = '<div class="gb-box"></div>'
_MOUNT = (address.WEB / "mount.js").read_text(encoding="utf-8")
_FORMATS = {"svg": "SVG, to edit", "pdf": "PDF, for LaTeX", "png": "PNG, for slides and Word"}

LONGEST_NAME = 60  # characters of a file's name, which may take 4 of its 255 bytes each
MARKDOWN = Style(markdown, lambda text: f"**{markdown(text)}**")


def table(shown: Table[Any], key: str = "main", link: Linker = targets.to) -> None:
    """Draw a table, and offer its figure. Tables on one page need different keys."""
    written = html_table.write(shown, link, Controls())
    if not shown.has_figure:
        markup(written, key)
        return
    with downloads(partial(figure.draw, as_folded(shown)), shown.title, key):
        markup(written, key)


def as_folded(shown: Table[Any]) -> Table[Any]:
    """Give the rows of a table that the reader has unfolded, and name the default in the view."""
    if not shown.has_groups():
        return shown
    view = address.current(FoldView)
    view.detail = view.detail or html_table.usual_detail(shown)
    return shown if view.detail == ALL_PARTS else shown.folded(view.open)


def markup(written: str, key: str = "main") -> None:
    """Put HTML from a renderer on the page. The browser keeps a key's element between views."""
    mount = st.components.v2.component("table", html=_BOX, js=_MOUNT, isolate_styles=False)
    checksum = zlib.crc32(written.encode())
    mount(key=f"_table-{key}", data={"markup": str(written), "checksum": checksum})
    address.wait_for_table(checksum)


def findings(listed: FindingList, heading: str) -> None:
    """Draw findings with their examples, under a heading whose help icon has their notes."""
    name = f"Findings on {listed.subject}"
    with downloads(partial(bars, listed), name, "findings") if listed.shown else nullcontext():
        st.subheader(heading, anchor=False, help=explained(listed.notes))
        if listed.shown:
            bare = listed._replace(notes=())
            markup(cards.findings(bare, targets.to, frame.marks_for_cards()), "findings")
        else:
            notes([NOTHING])


def links(
    words: Mapping[str, Link],
    lead: str | Markup = "",
    style: str = "",
    width: Literal["content", "stretch"] = "stretch",
) -> None:
    """Draw a row of links, perhaps after some words."""
    written = html.render("links.html", address.WEB, links=words.items(), lead=lead, style=style)
    st.html(written, width=width)


def answer(sentence: str, about: Iterable[str] = ()) -> None:
    """Write an answer in Markdown. Plain text `about` its method waits behind a help icon."""
    st.markdown(sentence, help=explained(about), width="stretch")


def explained(about: Iterable[str]) -> str | None:
    """Write plain sentences for a help icon, a paragraph each. Without any, there is no icon."""
    return "\n\n".join(map(markdown, filter(None, about))) or None


def notes(sentences: Iterable[str]) -> None:
    """Write plain text in small type."""
    if text := " ".join(filter(None, sentences)):
        st.caption(markdown(text))


def info(sentence: str) -> None:
    """Say why something is not on show."""
    st.info(markdown(sentence), icon=":material/info:")


def warning(sentence: str) -> None:
    """Say what could make a result mislead."""
    st.warning(markdown(sentence), icon=":material/warning:")


def facts(known: Mapping[str, str | None]) -> None:
    """Write labels and their values in a line."""
    if shown := [(label, value) for label, value in known.items() if value]:
        st.html(html.render("facts.html", address.WEB, facts=shown))


def code(text: str, *, wrapped: bool = False) -> None:
    """Write text to copy. `st.code` would first load 1.5 MB of syntax highlighting."""
    st.html(html.render("code.html", address.WEB, text=text, wrapped=wrapped))


def chart(
    build: Callable[..., Chart | None], *arguments: Hashable, title: str, wide: bool = False
) -> None:
    """Draw `build(*arguments)`. On a phone, a `wide` chart scrolls rather than shrinks."""

    def titled() -> Chart:
        built: Chart = build(*arguments)
        return built.properties(title=title)

    if (spec := _spec(build, *arguments)) is not None:
        key = f"{'wide' if wide else 'chart'}-{zlib.crc32(title.encode())}"
        with downloads(titled, title, key):
            st.vega_lite_chart(spec=json.loads(spec), width="stretch", alt=title)


@contextmanager
def downloads(build: Callable[[], Chart], name: str, key: str, note: str = "") -> Iterator[None]:
    """Offer a chart in each format, at the top right of what is drawn inside.

    The chart is built only while the menu is open, and drawn when a file is asked for.
    """
    with st.container(key=f"_figure-{key}", gap=None):
        menu = st.popover(
            "Save chart",
            icon=":material/download:",
            type="tertiary",
            key=f"_save-{key}",
            on_change="rerun",
        )
        if menu.open:
            with menu:
                _offer_files(build, name, key, note)
        yield


def _offer_files(build: Callable[[], Chart], name: str, key: str, note: str) -> None:
    try:
        built = build()
    except NoChartError as error:
        notes([error.notice.message])
        return
    for form, mime in FIGURES.items():
        signing_in.download_button(
            _FORMATS[form],
            partial(saving.render, built, form),
            f"{file_stem(name)[:LONGEST_NAME].lower()}.{form}",
            mime,
            key=f"_file-{key}-{form}",
            type="tertiary",
        )
    notes([note])


@lru_cache(maxsize=96)
def _spec(build: Callable[..., Chart | None], *arguments: Hashable) -> str | None:
    """Build a chart once, since that takes longer than anything else that a click does."""
    built = build(*arguments)
    if built is None:
        return None
    spec = built.to_dict(validate=False)
    spec.get("config", {}).pop("view", None)  # Altair's default size; the page decides
    return json.dumps(spec)


@contextmanager
def progress() -> Iterator[datasets.Progress]:
    """Show a bar while some work goes on."""
    bar = st.empty()

    def report(done: int, total: int, label: str) -> None:
        bar.progress(done / max(total, 1), markdown(label))

    try:
        yield report
    finally:
        bar.empty()

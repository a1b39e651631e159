"""Put tables, charts, links and facts on a page."""

import json
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from typing import Literal

import streamlit as st
from markupsafe import Markup

from glue_core import datasets
from glue_core.analysis.diagnostics.findings import Finding
from glue_core.render import cards, figures, html
from glue_core.render.charts import FORMATS, saving
from glue_core.render.charts.findings import bars
from glue_core.render.charts.style import Chart
from glue_core.render.html import Link, Table
from glue_core.text import Style, file_stem, markdown
from pages.shared import address, signing_in

_BOX = '<div class="gb-box"></div>'
_TABLE_SCRIPT = (address.WEB / "table.js").read_text(encoding="utf-8")
_FORMATS = {"svg": "SVG, to edit", "pdf": "PDF, for LaTeX", "png": "PNG, for slides and Word"}

LONGEST_NAME = 60  # characters of a file's name, which may take 4 of its 255 bytes each
MARKDOWN = Style(markdown, lambda text: f"**{markdown(text)}**")


def table(shown: Table, key: str = "main") -> None:
    """One with a plot or coloured cells can be downloaded as a figure.

    Tables on one page need different keys. The browser keeps a key's element between views.
    """
    mount = st.components.v2.component("table", html=_BOX, js=_TABLE_SCRIPT, isolate_styles=False)
    with (
        _figure(partial(figures.chart, shown), shown.label, key)
        if figures.is_chart(shown)
        else nullcontext()
    ):
        markup = str(shown.__html__())
        checksum = zlib.crc32(markup.encode())
        mount(key=f"_table-{key}", data={"markup": markup, "checksum": checksum})
        address.wait_for_table(checksum)


def findings(
    shown: Sequence[tuple[Finding, Markup, Link | None, str]],
    split: str,
    subject: str,
    *,
    of_pair: bool = False,
) -> None:
    """Each finding with its examples, and a link with its words. `subject` names the models."""

    def build() -> Chart:
        return bars([finding for finding, *_ in shown], split, of_pair=of_pair).properties(
            title=subject
        )

    with _figure(build, f"Findings on {subject}", "findings"):
        st.html(cards.findings(shown, of_pair=of_pair))


def links(
    words: Mapping[str, Link],
    lead: str | Markup = "",
    style: str = "",
    width: Literal["content", "stretch"] = "stretch",
) -> None:
    markup = html.render("links.html", address.WEB, links=words.items(), lead=lead, style=style)
    st.html(markup, width=width)


def notes(sentences: Iterable[str], help: str | None = None) -> None:
    """Plain text, in small type."""
    if text := " ".join(filter(None, sentences)):
        st.caption(markdown(text), help=help and markdown(help))


def info(sentence: str) -> None:
    st.info(markdown(sentence), icon=":material/info:")


def facts(known: Mapping[str, str | None]) -> None:
    """Labels and their values, in a line."""
    if shown := [(label, value) for label, value in known.items() if value]:
        st.html(html.render("facts.html", address.WEB, facts=shown))


def chart(
    build: Callable[..., Chart | None], *arguments: Hashable, alt: str, wide: bool = False
) -> None:
    """Draw `build(*arguments)`. On a phone, a `wide` chart scrolls rather than shrinks.

    `alt` is for a screen reader, and is the title of the chart's files.
    """

    def titled() -> Chart:
        built: Chart = build(*arguments)
        return built.properties(title=alt)

    if (spec := _spec(build, *arguments)) is not None:
        key = f"{build.__name__}-{hash(arguments)}"
        with (
            _figure(titled, alt, key),
            st.container(key=f"wide-{build.__name__}" if wide else None),
        ):
            st.vega_lite_chart(spec=json.loads(spec), width="stretch", alt=alt)


def downloads(build: Callable[[], Chart], name: str, key: str, note: str = "") -> None:
    """Offer a chart in each format. It is built only when a file is asked for."""

    def file(form: str) -> bytes:
        return saving.render(build(), form)

    stem = file_stem(name)[:LONGEST_NAME].lower()
    with st.popover("Save chart", icon=":material/download:", type="tertiary", key=f"_save-{key}"):
        for form, mime in FORMATS.items():
            signing_in.download_button(
                _FORMATS[form],
                partial(file, form),
                f"{stem}.{form}",
                mime,
                key=f"_file-{key}-{form}",
                type="tertiary",
            )
        notes([note])


@contextmanager
def _figure(build: Callable[[], Chart], name: str, key: str) -> Iterator[None]:
    """What is drawn inside has its downloads at its top right corner."""
    with st.container(key=f"_figure-{key}", gap=None):
        downloads(build, name, key)
        yield


@lru_cache(maxsize=96)
def _spec(build: Callable[..., Chart | None], *arguments: Hashable) -> str | None:
    """Building a chart takes longer than anything else that a click does."""
    built = build(*arguments)
    if built is None:
        return None
    spec = built.to_dict(validate=False)
    spec.get("config", {}).pop("view", None)  # Altair's default size; the page decides
    return json.dumps(spec)


@contextmanager
def progress() -> Iterator[datasets.Progress]:
    bar = st.empty()

    def report(done: int, total: int, label: str) -> None:
        bar.progress(done / max(total, 1), markdown(label))

    try:
        yield report
    finally:
        bar.empty()

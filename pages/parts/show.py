"""Put tables, charts, links and facts on a page."""

import json
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from typing import Literal

import streamlit as st
from markupsafe import Markup

from glue_core import corpus
from glue_core.charts.style import Chart
from glue_core.export import html
from glue_core.export.html import Link, Table
from glue_core.text import Style, markdown
from pages.parts import address

_BOX = '<div class="gb-box"></div>'
_TABLE_SCRIPT = (address.WEB / "table.js").read_text(encoding="utf-8")

MARKDOWN = Style(markdown, lambda text: f"**{markdown(text)}**")


def table(shown: Table, key: str = "main") -> None:
    """Tables on one page need different keys. The browser keeps a key's element between views."""
    mount = st.components.v2.component("table", html=_BOX, js=_TABLE_SCRIPT, isolate_styles=False)
    mount(key=f"_table-{key}", data=str(shown.__html__()))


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
    """Draw `build(*arguments)`. On a phone, a `wide` chart scrolls rather than shrinks."""
    if (spec := _spec(build, *arguments)) is not None:
        with st.container(key=f"wide-{build.__name__}" if wide else None):
            st.vega_lite_chart(spec=json.loads(spec), width="stretch", alt=alt)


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
def progress() -> Iterator[corpus.Progress]:
    bar = st.empty()

    def report(done: int, total: int, label: str) -> None:
        bar.progress(done / max(total, 1), markdown(label))

    try:
        yield report
    finally:
        bar.empty()

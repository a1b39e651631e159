"""Show a result in the format that the user chooses, and offer it as a file."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.render import files, latex, page
from glue_core.results.result import Result
from pages.shared import controls, show, signing_in
from pages.shared.views import View

_FORMATS = {"LaTeX": "latex", "Markdown": "markdown", "CSV": "csv", "Web page": "html"}
_SUFFIXES = {"latex": "tex", "markdown": "md", "csv": "csv", "html": "html"}


def offer(
    view: View, stem: str, result_for: Callable[[str, DeltaGenerator], Result | None]
) -> None:
    """Draw one row of controls and a preview. `result_for` a format may add to that row."""
    with (bar := st.container(horizontal=True, vertical_alignment="center")):
        form = controls.switch(view, "format", "Format", _FORMATS)
    if (result := result_for(form, bar)) is None:
        return
    with bar:
        content, name = partial(files.content, result, form), f"{stem}.{_SUFFIXES[form]}"
        signing_in.download_button("Download", content, name, icon=":material/download:")
    if form == "html":
        show.markup(page.result_html(result, advice=False))
        return
    table = result.table()
    if form == "latex":
        show.markup(latex.preview(table))
    show.code(files.TEXTS[form](table))

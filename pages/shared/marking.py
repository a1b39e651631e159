"""The dialog in which the owner marks an example: one for all the cards of a page.

A card's button is plain HTML, and the address never names the dialog. So only Save changes a mark.
"""

import secrets
from collections.abc import Callable

import numpy as np
import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.changes.trash import DAYS
from glue_core.errors import InputError
from glue_core.render import cards
from glue_core.results.diagnostics.example_lists import ExampleList
from glue_core.store.marking import MAX_NOTE, Card
from glue_core.text import markdown
from pages.shared import address, signing_in

_SCRIPT = (address.WEB / "marking.js").read_text(encoding="utf-8")
_IN_TRASH = (
    f"The trash keeps what you took off for {DAYS} days. It is on the Submit page, under Your runs."
)
MOST_OFFERED = 30  # tags; any other can be typed

Announce = Callable[[str | InputError], None]


@st.fragment
def listen(benchmark: Benchmark, announce: Announce) -> None:
    """Open the dialog when a card's button is clicked, without drawing the page again."""
    listener = st.components.v2.component("marking", js=_SCRIPT, isolate_styles=False)
    clicked = listener(key="_marking", on_card_change=lambda: None).card
    if not clicked:
        return
    try:
        task = benchmark.task(clicked["task"])
        card = signing_in.visitor().card(task, clicked["split"], clicked["row"])
    except InputError as error:
        announce(error)
        st.rerun()
    title = markdown(f"Mark example {card.row} of {task.with_split(card.split)}")
    st.dialog(title, width="medium")(_form)(benchmark, card, secrets.token_hex(4), announce)


def _form(benchmark: Benchmark, card: Card, opening: str, announce: Announce) -> None:
    """`opening` is in the widgets' keys, so nothing that was typed for one card reaches another."""
    visitor, mark = signing_in.visitor(), card.mark
    st.html(cards.cards(ExampleList(card.task, card.split, np.array([card.row]), [])))
    # Kept as they were at first: with other options, the widget would forget what was picked.
    offered = st.session_state.get("_offered")
    if not offered or offered[0] != opening:
        used = visitor.marks(benchmark).tags_for(card.task)[:MOST_OFFERED]
        offered = st.session_state["_offered"] = (opening, list(dict.fromkeys([*used, *mark.tags])))
    with st.form(f"_mark-{opening}", border=False):
        doubtful = st.checkbox("The label is doubtful", mark.doubtful, f"_doubt-{opening}")
        picked: list[str] = []
        if tags := offered[1]:
            picked = st.pills(
                "Tags",
                tags,
                selection_mode="multi",
                default=list(mark.tags),
                format_func=markdown,
                key=f"_tags-{opening}",
            )
        typed = st.text_input(
            "New tags" if tags else "Tags",
            placeholder="With commas between them",
            key=f"_new-tags-{opening}",
        )
        longest = max(MAX_NOTE, len(mark.note))
        note = st.text_area("Note", mark.note, height=80, max_chars=longest, key=f"_note-{opening}")
        if not st.form_submit_button("Save", type="primary"):
            return
        try:
            in_trash = visitor.mark(card, [*picked, typed], note, doubtful=doubtful)
        except InputError as error:
            st.error(markdown(error.notice.message), icon=":material/error:")
            return
    if in_trash:
        announce(_IN_TRASH)
    st.rerun()

"""Bring the error that a click causes into sight, wherever the page is scrolled."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial

import streamlit as st

from glue_core.errors import InputError
from pages.shared import frame


@contextmanager
def announced(controls: Mapping[str, str] | None = None) -> Iterator[None]:
    """Announce an error in the block. Of its fixes, only those with these `controls` are given."""
    try:
        yield
    except InputError as error:
        words = error.worded(partial(frame.as_controls, names=controls or {}))
        frame.announce(InputError(words, code=error.notice.code))
        st.rerun()

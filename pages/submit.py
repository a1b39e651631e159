"""Is my predictions file right, and what does it score?"""

import streamlit as st

from pages.parts import address, controls, frame, own_runs, submit_views
from pages.parts.views import SubmitView

benchmark, view = frame.benchmark(), address.current(SubmitView)
if not frame.visitor().may_submit:
    st.info(
        "To submit here, you need a team's token. Ask this board's host for one, then sign in "
        "above.",
        icon=":material/key:",
    )
    raise frame.StopPage

controls.tabs(
    view,
    {
        "Add a run": lambda: submit_views.add(view, benchmark),
        "Your runs": lambda: own_runs.manage(view, benchmark),
    },
    clears=["run"],
)

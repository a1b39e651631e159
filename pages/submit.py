"""Is my predictions file right, and what does it score?"""

import streamlit as st

from pages.parts import frame, submit_views, widgets

benchmark = frame.benchmark()
if not frame.visitor().may_submit:
    st.info(
        "Submitting here needs a team's token. Ask this board's host for one, then sign in above.",
        icon=":material/key:",
    )
    st.caption(
        "From a terminal: `glueboard submit PATH --to URL`, with the token in `GLUEBOARD_TOKEN`."
    )
    st.stop()

widgets.tabs(
    {
        "Add a run": lambda: submit_views.add(benchmark),
        "Your runs": lambda: submit_views.manage(benchmark),
    }
)

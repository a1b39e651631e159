"""Is my predictions file right, and what does it score?"""

import streamlit as st

from glue_core.server import teams
from pages.shared import address, controls, frame, signing_in
from pages.submit import add_a_run, your_runs
from pages.submit.view import SubmitView

benchmark, view = frame.benchmark(), address.current(SubmitView)
if not signing_in.visitor().may_submit:
    if teams.any_teams():
        st.info(
            "To submit here, you need a team's token. Ask this board's host for one, then sign in "
            "above.",
            icon=":material/key:",
        )
    else:
        st.info(
            "This board is read-only. To score your own predictions, run Glueboard on your own "
            "machine. If this is your machine, open the board at localhost or 127.0.0.1.",
            icon=":material/visibility:",
        )
    raise frame.StopPage

controls.tabs(
    view,
    {
        "Add a run": lambda: add_a_run.add(view, benchmark),
        "Your runs": lambda: your_runs.manage(view, benchmark),
    },
    clears=["run", "group", "table"],
)

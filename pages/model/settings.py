"""The Settings tab: every setting that a method tried, task by task."""

import streamlit as st

from glue_core.analysis.average import Summary, fitting_preset, presets
from glue_core.results.model import sweeps
from glue_core.store import Entry
from pages.model.view import ModelView
from pages.shared import controls, frame, show

_SUMMARIES: dict[str, Summary] = {"Mean of seeds": "mean", "Median of seeds": "median"}


def draw(view: ModelView, entry: Entry) -> None:
    """Draw the tab. The choice depends on the metric, so it opens on those of the board."""
    known = presets(entry.benchmark)
    keys = {
        preset.name: key for key, preset in known.items() if key == "official" or preset.lenient
    }
    default = known[fitting_preset(entry.benchmark, *frame.entries(entry.split))].name
    with st.container(horizontal=True, gap="medium"):
        labels = {name: f"{name} metrics" for name in keys}
        preset = controls.switch(view, "preset", "Metrics", keys, default, labels=labels)
        groups = controls.switch(view, "groups", "Summary", _SUMMARIES)
    if not (search := sweeps.settings(entry, preset, groups, show.MARKDOWN)):
        show.info("It has none of these tasks. Choose other metrics above.")
        return
    sentence, heatmap = search
    st.markdown(sentence)
    show.table(heatmap, "settings")

"""The About tab: how each of a model's runs was made, and any warnings on it."""

import streamlit as st

from glue_core.results.model import scores
from glue_core.store import Entry, entry_of, metadata
from glue_core.text import counted, markdown
from pages.shared import show

MOST_RUNS = 10


def draw(entry: Entry) -> None:
    """Give its metadata and the settings that it chose, and draw a box for each of its runs."""
    show.facts({key: metadata.shown(value) for key, value in entry.columns.items()})
    show.notes(scores.choices(entry))
    for run in entry.saved_runs[:MOST_RUNS]:
        seed, info = entry_of(run.name, [run]), run.info
        facts = {
            "Team": info.team,
            "Model": info.model,
            "Revision": info.revision,
            "Seed": None if info.seed is None else str(info.seed),
            "Metadata": ", ".join(metadata.written(info.metadata)) if entry.run is None else None,
            "Training": info.training,
            "Notes": " ".join(seed.notes),
        }
        for key, why in seed.unscored.items():
            facts[f"{entry.benchmark.tasks[key].name}, not scored"] = why
        lines = [f"**{markdown(run.name)}** {markdown(info.description)}\n"]
        lines += [
            f"- **{markdown(name)}:** {markdown(fact)}" for name, fact in facts.items() if fact
        ]
        warnings = entry.benchmark.naming_tasks(seed.warnings)
        lines += [f"- :material/warning: {markdown(warning.message)}" for warning in warnings]
        with st.container(border=True):
            st.markdown("\n".join(lines))
            if info.command:
                show.code(info.command, wrapped=True)
    if more := len(entry.saved_runs[MOST_RUNS:]):
        show.notes([f"It has {counted(more, 'more run')}. The menu at the top has them all."])

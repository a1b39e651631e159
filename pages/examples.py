"""Read any task's examples, with the chosen models' answers."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from glue_core import corpus
from glue_core.analysis import examples
from glue_core.scoring.metrics import tolerance
from pages.parts import corpus_gate, example_list, frame, widgets

benchmark = frame.benchmark()
tasks = {task.name: task for task in benchmark.tasks.values()}
readable = next(
    (name for name, task in tasks.items() if task.has("dev") and corpus.holding(task, "dev")), None
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    task = widgets.select("Task", tasks, "from", readable, width=200)
    able = widgets.able_on(task)
    named = widgets.with_seeds(able)
    chosen = widgets.several(
        "Models",
        named,
        "models",
        default=list(named)[:1],
        max_selections=6,
        placeholder="None: gold labels only",
    )

split = chosen[0].split if chosen else "dev" if task.has("dev") else "test"
if not task.diagnostic and any(entry.split != split for entry in chosen):
    st.warning(
        "Dev and test hold other examples. Choose models of one split.", icon=":material/warning:"
    )
    st.stop()
if not corpus_gate.has_labels(task, split):
    st.stop()

crowd = examples.informative([e for e in able if task.diagnostic or e.split == split][:40], task)
outcomes: dict[str, Callable[[], Any]] = {
    "Wrong": lambda: np.all([examples.failing(entry, task) for entry in chosen], axis=0),
    "Right": lambda: np.all([examples.passing(entry, task) for entry in chosen], axis=0),
    "Mixed": lambda: (
        np.any([examples.failing(entry, task) for entry in chosen], axis=0)
        & np.any([examples.passing(entry, task) for entry in chosen], axis=0)
    ),
    "All": lambda: np.True_,
    "Nearly every run is wrong": lambda: examples.hard_for_all(crowd, task),
}
offered = {
    "Wrong": chosen,
    "Right": chosen,
    "Mixed": chosen[1:],
    "All": True,
    "Nearly every run is wrong": crowd[2:],
}
outcome = widgets.switch("Outcome", {name: name for name in outcomes if offered[name]}, "outcome")
if outcome.startswith("Nearly"):
    st.caption(
        f"At least {examples.NEARLY_ALL:.0%} of {len(crowd)} runs get these wrong. Some are "
        "hard, and some may be errors in the labels."
    )
elif task.kind == "regression" and chosen:
    st.caption(f"An answer is wrong here if it is more than {tolerance(task):g} from gold.")
example_list.browse(task, split, chosen, outcomes[outcome]())

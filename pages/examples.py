"""Read any task's examples, with the chosen models' answers."""

import streamlit as st

from glue_core import corpus
from glue_core.analysis import examples
from glue_core.analysis.board import answering
from glue_core.scoring.outcomes import tolerance
from glue_core.store import with_seeds
from pages.parts import corpus_gate, example_list, frame, widgets

benchmark = frame.benchmark()
tasks = {task.name: task for task in benchmark.tasks.values()}
readable = next(
    (name for name, task in tasks.items() if task.has("dev") and corpus.holding(task, "dev")), None
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    task = widgets.select("Task", tasks, "from", readable, width=200)
    able = answering(widgets.own_entries(), task)
    named = with_seeds(able)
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
outcomes = examples.outcomes(chosen, task, crowd)
outcome = widgets.switch("Outcome", {name: name for name in outcomes}, "outcome")
if outcome == examples.HARD_FOR_ALL:
    st.caption(
        f"At least {examples.NEARLY_ALL:.0%} of {len(crowd)} runs get these wrong. Some are "
        "hard, and some may be errors in the labels."
    )
elif task.kind == "regression" and chosen:
    st.caption(f"An answer is wrong here if it is more than {tolerance(task):g} from gold.")
example_list.browse(task, split, chosen, outcomes[outcome]())

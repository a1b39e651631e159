"""What data is on this machine, and whose is it?"""

import streamlit as st

from glue_core import corpus
from glue_core.corpus.status import SPLITS, needed, status_of
from glue_core.text import DASH, markdown
from pages.parts import corpus_gate, frame

benchmark = frame.benchmark()
wanted = [
    (task, split) for task, split in needed(benchmark.tasks.values()) if not task.in_repository
]
here = sum(corpus.labels_stamp(task, split) is not None for task, split in wanted)
if here == len(wanted):
    st.markdown(":material/check_circle: **Everything that can be scored is on this machine.**")
else:
    st.markdown(f"**{here} of the {len(wanted)} splits that can be scored are on this machine.**")
    st.caption(
        "Boards, charts and intervals work without them. Scoring your own predictions and reading "
        "examples need them. The texts belong to their authors, so they do not come with Glueboard."
    )
    corpus_gate.offer("data")

st.dataframe(
    [
        {"Task": task.name}
        | {s.capitalize(): status_of(task, s).words if s in task.splits else DASH for s in SPLITS}
        for task in benchmark.tasks.values()
    ],
    column_config={s.capitalize(): st.column_config.TextColumn(alignment="right") for s in SPLITS},
    hide_index=True,
    height="content",
)
st.caption(
    "Training data is needed only by `glueboard baseline`, which downloads it. Every split is "
    "checked against its declared size, and public labels against their fingerprint."
)

if credited := [
    task
    for task in benchmark.tasks.values()
    if (task.credit and task.trains_on == task.key) or task.diagnostic
]:
    st.subheader("Credit and terms", anchor=False)
    st.table(
        [
            {
                "Corpus": markdown(benchmark.unit_name(task.unit)),
                "By": markdown(task.credit) or DASH,
                "Terms": markdown(task.terms) or DASH,
            }
            for task in credited
        ],
        border="horizontal",
        hide_index=True,
    )
if benchmark.citation:
    st.subheader("Citation", anchor=False)
    st.caption("Cite the benchmark, and the corpora above that you use.")
    st.code(benchmark.citation, language=None, wrap_lines=True)

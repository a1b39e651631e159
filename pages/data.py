"""What data is on this machine, and whose is it?"""

import streamlit as st

from glue_core import datasets
from glue_core.datasets.status import SPLITS, categories_of, needed, status_of
from glue_core.datasets.tags import absent
from glue_core.results.table import text_table
from glue_core.text import DASH, listed
from pages.shared import frame, missing_data, show

benchmark = frame.benchmark()
frame.title("Data and credits")
wanted = [
    (task, split) for task, split in needed(benchmark.tasks.values()) if not task.in_repository
]
extras = [
    task.name for task, split in wanted if not task.in_zip and not datasets.holding(task, split)
]
extras += [f"the categories of {task.name}" for task, split in wanted if absent(task, split)]
tests = needed((task for task in benchmark.tasks.values() if task.in_zip), ["test"])
has_texts = [bool(datasets.holding(task, split)) for task, split in tests]
if not all(has_texts):
    extras.insert(0, "some test texts" if any(has_texts) else "the test texts")
wanted = [(task, split) for task, split in wanted if task.in_zip]
here = sum(datasets.labels_stamp(task, split) is not None for task, split in wanted)
if here == len(wanted):
    st.markdown(
        ":material/check_circle: **Ready to score: this machine has all the public labels.** "
        "Those of most test sets are private."
    )
    if extras:
        show.notes([f"Not here yet: {listed(extras)}. Scoring does not need them."])
        missing_data.offer("data", "Download the rest", ["dev", "test"])
else:
    st.markdown(f"**This machine has {here} of the {len(wanted)} splits that have public labels.**")
    st.caption(
        "Leaderboards and charts work without them. You need them to score your own predictions "
        "and to read examples. The texts belong to their authors, so they do not come with "
        "Glueboard."
    )
    missing_data.offer("data")

held = [
    [
        task.name,
        *(status_of(task, s).words if s in task.splits else DASH for s in SPLITS),
        categories_of(task) or DASH,
    ]
    for task in benchmark.tasks.values()
]
show.table(
    text_table(
        "The data on this machine", ["Task", *map(str.capitalize, SPLITS), "Categories"], held
    )
)
st.caption(
    "You need training data only to train Glueboard's own baselines, which download it. Every "
    "file is checked against the official size and labels."
)

if credited := [
    task
    for task in benchmark.tasks.values()
    if (task.credit and task.trains_on == task.key) or task.diagnostic
]:
    st.subheader("Credit and terms", anchor=False)
    terms = [(benchmark.unit_name(t.unit), t.credit or DASH, t.terms or DASH) for t in credited]
    terms += dict.fromkeys(
        (f"{benchmark.unit_name(task.unit)}: {one.name}", one.credit, one.terms)
        for task in benchmark.tagged
        for one in task.tag_sets.values()
        if one.credit
    )
    show.table(
        text_table("Credit and terms", ["Dataset", "By", "Terms"], terms, (0, 1, 2)), "terms"
    )
if benchmark.citation:
    st.subheader("Citation", anchor=False)
    st.caption("Cite the benchmark, and each dataset above that you use.")
    show.code(benchmark.citation, wrapped=True)

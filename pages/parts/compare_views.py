"""The tabs of Compare: tasks, categories, slices and examples."""

from typing import Any

import numpy as np
import streamlit as st

from glue_core.analysis import examples
from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.contrast import Contrast, contrast
from glue_core.analysis.findings import of_slice
from glue_core.analysis.inference import significant
from glue_core.charts import gaps
from glue_core.scoring.scorecard import ROUGH
from glue_core.text import DASH, counted, markdown, p_value, span
from pages.parts import corpus_gate, example_list, widgets

SIDES = {
    "only_a": "Only A right",
    "only_b": "Only B right",
    "neither": "Neither right",
    "both": "Both right",
}


def by_task(comparison: Comparison) -> None:
    def read(name: str, side: str) -> None:
        if name in [task.name for task in comparison.answered]:
            widgets.choose({"view": "Examples", "task": name, "outcome": SIDES[side]})

    compared = comparison.gaps
    if any(g.difference is not None for g in compared):
        widgets.draw(
            gaps.by_task,
            comparison,
            alt="Gaps by task",
            key="tasks",
            on_pick=lambda mark: read(mark["name"], "only_b"),
        )
    table: dict[str, list[Any]] = {
        "Task": [g.name for g in compared],
        "Metric": [g.measure if g.n else "mean of the tasks" for g in compared],
        **_columns(compared),
    }
    config = _config()
    for side, title in SIDES.items() if any(g.agreement for g in compared) else ():
        table[title] = [f"{g.agreement[side]:,}" if g.agreement else None for g in compared]
        config[title] = st.column_config.ButtonColumn(
            type="tertiary",
            alignment="right",
            key=f"_{side}",
            on_click=lambda side: read(compared[st.session_state[f"_{side}"]["row"]].name, side),
            args=(side,),
        )
    st.dataframe(table, column_config=config, hide_index=True, placeholder=DASH, height="content")
    tests = "; ".join(dict.fromkeys(g.test for g in compared if g.test))
    if tests:
        counts = " Click a count to read those examples." if comparison.answered else ""
        st.caption(f"Tests: {tests}. p is adjusted across tasks by Holm's method.{counts}")


def by_category(comparison: Comparison) -> None:
    within, tasks = _contrast(comparison), comparison.average.benchmark.tasks
    if not within.categories:
        st.info("Only one of the two has scores by category.", icon=":material/info:")
        return
    task = widgets.switch("Set", {tasks[key].name: tasks[key] for key in within.categories}, "set")
    compared = list(within.categories[task.key].values())
    if any(g.p is not None for g in compared):
        real = sum(significant(g.p_adjusted) for g in compared)
        st.markdown(
            f"The gap is significant in **{real} of {len(compared)}** categories. "
            f"{markdown(task.note)}"
        )
    mark = widgets.draw(
        gaps.by_category, comparison, task, alt="Gaps by category", key=f"categories-{task.key}"
    )
    if mark and task in comparison.answered:
        name = mark["name"]
        field = "domain" if comparison.a.on(task).categories[name].level == "domain" else "category"
        widgets.go(
            "examples",
            widgets.to_examples([comparison.a, comparison.b], task, "Mixed", None, **{field: name}),
        )
    st.caption(
        f"\\* A rough interval: {ROUGH}. p is adjusted across all "
        "categories and slices by Benjamini-Hochberg. Click a point to read its examples."
    )
    with st.expander("As a table"):
        table = {
            "Category": [g.name for g in compared],
            "Rows": [g.n for g in compared],
            **_columns(compared),
        }
        st.dataframe(table, column_config=_config(), hide_index=True, placeholder=DASH)


def by_slice(comparison: Comparison) -> None:
    found = _contrast(comparison).slices
    confirmed = [piece for piece in found if significant(piece.p_adjusted)]
    st.markdown(
        f"**{counted(len(confirmed), 'slice')}** where the gap between A and B differs from the "
        "rest of the task."
    )
    for piece in confirmed:
        widgets.finding(
            of_slice(piece, "B", "A"),
            widgets.to_examples([comparison.a, comparison.b], piece.task, "Mixed", piece.slice),
            with_p=True,
        )
    st.caption(
        f"Words and features are searched on half of the rows; {len(found)} were tested on the "
        "other half, and these are significant."
    )
    corpus_gate.has_labels(comparison.answered[0], comparison.a.split, "Slices")


def disagreements(comparison: Comparison) -> None:
    a, b, tasks = comparison.a, comparison.b, {task.name: task for task in comparison.answered}
    readable = next((g.name for g in comparison.tasks.values() if g.agreement), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        task = widgets.select("Task", tasks, "task", readable, width=200)
        side = widgets.switch("Outcome", {title: side for side, title in SIDES.items()}, "outcome")
    if corpus_gate.has_labels(task, a.split):
        example_list.browse(task, a.split, [a, b], examples.agreement(a, b, task)[side])


def _contrast(comparison: Comparison) -> Contrast:
    with st.spinner("Testing categories and slices"):
        return contrast(comparison)


def _columns(compared: list[Gap]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {
        "A": [np.nan if g.a is None else g.a for g in compared],
        "B": [np.nan if g.b is None else g.b for g in compared],
        "B − A": [np.nan if g.difference is None else g.difference for g in compared],
    }
    if any(g.interval for g in compared):
        columns["95% interval"] = [span(g.interval, signed=True) for g in compared]
        columns["Adjusted p"] = [p_value(g.p_adjusted) for g in compared]
    return columns


def _config() -> dict[str, Any]:
    number, text = st.column_config.NumberColumn, st.column_config.TextColumn
    return {
        "A": number(format="%.1f"),
        "B": number(format="%.1f"),
        "B − A": number(format="%+.1f"),
        "95% interval": text(alignment="right"),
        "Adjusted p": text(alignment="right"),
    }

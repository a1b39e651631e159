"""Submit's second tab: change, download, delete and restore one's own runs.

Nothing is chosen unless the address names it, and every widget's key holds its run. So no click
can reach another run than the one that it was meant for.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import streamlit as st

from glue_core.analysis.average import average_of
from glue_core.benchmark import Benchmark
from glue_core.changes.trash import DAYS, nanoseconds
from glue_core.render.html import Link
from glue_core.results.model.scores import score_on
from glue_core.results.table import Cell, Column, Table, Target, text_cell
from glue_core.store import Run
from glue_core.store.effects import all_tasks
from glue_core.store.trash import Deleted
from glue_core.submissions import pack
from glue_core.text import DASH, capitalised, counted, file_stem, listed, markdown, rounded
from pages.shared import boards, controls, frame, refusals, show, signing_in
from pages.submit import run_forms, run_sets
from pages.submit.run_sets import RunSet
from pages.submit.view import SubmitView

LISTED = 50


def manage(view: SubmitView, benchmark: Benchmark) -> None:
    """List the visitor's runs, or show the run, group or table that the view names."""
    # A second click starts a second run of the page, which must see what the first one did.
    with st.session_state.setdefault("_managing", threading.Lock()):
        _manage(view, benchmark)


def _manage(view: SubmitView, benchmark: Benchmark) -> None:
    visitor = signing_in.visitor()
    runs = [run for run in visitor.runs(benchmark) if visitor.owns(run)]
    runs.sort(key=lambda run: run.file.created if run.file else "", reverse=True)
    by_name, rows = {run.name: run for run in runs}, run_sets.gather(runs)
    advice = "It may have been renamed or deleted."
    if view.run or view.group or view.table:
        show.links({"← All your runs": view.link_to(["run", "group", "table"])})
    if view.run:
        _edit(view, benchmark, controls.found(by_name, view.run, "run of yours named", advice))
        return
    if view.group or view.table:
        kind, name = ("group", view.group) if view.group else ("table", view.table)
        named = {row.name: row for row in rows if row.kind == kind}
        chosen = controls.found(named, name, f"{kind} of yours named", advice)
        run_sets.edit(view, benchmark, chosen, runs)
        members = sorted(chosen.runs, key=lambda run: run.name)
        _list(view, benchmark, [RunSet("run", run.name, [run]) for run in members])
        return
    deleted = _together(visitor.deleted(benchmark))
    if deleted and sorted(item.name for item in deleted[0]) == st.session_state.get("_deleted"):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"Deleted **{markdown(_title(deleted[0]))}**.", width="content")
            _restore_button(benchmark, deleted.pop(0), "Undo")
    if runs:
        _list(view, benchmark, rows)
    else:
        boards.nothing_yet("You have no runs yet.")
    if deleted:
        _trash(benchmark, deleted)


def _together(items: list[Deleted]) -> list[list[Deleted]]:
    """The runs of a table or a group that one change displaced are listed, and restored, as one."""
    rows: dict[object, list[Deleted]] = {}
    for item in items:
        owner = next(name for name in (item.table, item.group, item.id) if name)
        rows.setdefault((nanoseconds(item.folder), owner), []).append(item)
    return list(rows.values())


def _title(items: list[Deleted]) -> str:
    first = items[0]
    if len(items) == 1:
        return first.title
    return f"{first.table or first.group} ({len(items)} runs)"


def _trash(benchmark: Benchmark, rows: list[list[Deleted]]) -> None:
    # It closes after a click, so that a second click cannot restore the row that moved up.
    key = f"_trash-{st.session_state.get('_restores', 0)}"
    with st.expander(f"Trash: the last {DAYS} days", key=key):
        for items in rows[:LISTED]:
            contents = "; ".join(dict.fromkeys(item.contents for item in items))
            about = markdown(f"{contents} · {items[0].date:%Y-%m-%d %H:%M}")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{markdown(_title(items))}**  \n:small[{about}]", width="stretch")
                _restore_button(benchmark, items, "Restore")
        show.notes([f"These are the newest {LISTED}." if len(rows) > LISTED else ""])


@dataclass(frozen=True)
class _ToRuns(Target):
    row: RunSet


def _list(view: SubmitView, benchmark: Benchmark, rows: list[RunSet]) -> None:
    def link(target: Target) -> Link:
        assert isinstance(target, _ToRuns)
        return view.link_to(
            ["run", "group", "table"], to_examples=False, **{target.row.kind: target.row.name}
        )

    def tasks(row: RunSet) -> Cell:
        keys = (key for run in row.runs for key in all_tasks(run))
        splits = listed(sorted({run.info.split for run in row.runs}))
        return text_cell(capitalised(benchmark.in_words(keys)), note=f"on {splits}")

    def saved(row: RunSet) -> Cell:
        return Cell(max(run.file.created[:10] if run.file else DASH for run in row.runs))

    def name(row: RunSet) -> Cell:
        holds = "" if row.kind == "run" else f"{row.kind} of {counted(len(row.runs), 'run')}"
        return text_cell(row.name, _ToRuns(row), note=holds, badge=_audience(row.runs))

    columns: list[Column[RunSet]] = [
        Column("Name", name, role="name"),
        Column(f"{benchmark.name} score", lambda row: Cell(rounded(_score(benchmark, row)))),
        Column("Tasks", tasks, role="text"),
        Column("Saved", saved),
    ]
    show.table(Table("Your runs", controls.pager(view, rows, LISTED), columns), link=link)


def _score(benchmark: Benchmark, row: RunSet) -> float | None:
    """A run's score, or a group's as the board has it. A table's models have none in common."""
    if row.kind == "run":
        return row.runs[0].card.score
    splits = {run.info.split for run in row.runs}
    if row.kind == "table" or len(splits) > 1:
        return None
    entries = frame.entries(splits.pop())
    return next(
        (score_on(e, average_of(benchmark)) for e in entries if e.runs and e.name == row.name), None
    )


def _audience(runs: Sequence[Run]) -> str:
    if all(run.info.private for run in runs):
        return "private"
    return "scores only" if all(run.info.private or run.info.scores_only for run in runs) else ""


def _edit(view: SubmitView, benchmark: Benchmark, run: Run) -> None:
    visitor, key = signing_in.visitor(), f"{run.folder and run.folder.name}-{run.name}"
    key += f"-{st.session_state.get('_edits', 0)}"  # after saving, the form shows what is stored
    with st.container(horizontal=True, vertical_alignment="center"):
        scores = run_forms.where_scored(benchmark, run).link()
        show.links({"See its scores": scores}, width="content")
        if run.predictions:
            signing_in.download_button(
                "Download predictions",
                partial(pack.as_zip, benchmark, run.predictions, run.info.split),
                f"{file_stem(run.name)}.zip",
                icon=":material/download:",
            )
        deleted = run_forms.delete_button("Delete", key)
    is_new = f"name-{key}" not in st.session_state
    with st.form(f"edit-{key}", width=720):
        fields = {
            "name": st.text_input("Name", run.name, key=f"name-{key}"),
            **run_forms.details(run.info, key),
            **run_forms.audience(run.info, f"audience-{key}"),
        }
        if is_new:
            st.session_state["_form_opened_with"] = fields
        changed = st.form_submit_button("Save changes", type="primary")
    if run.info.split == "test" and run.predictions:
        run_forms.server_zip(benchmark, dict(run.predictions))
    with refusals.announced():
        if changed:
            changes = run_forms.changes(st.session_state["_form_opened_with"], fields)
            change = visitor.change(benchmark, run.name, **changes)
            view.run = change.saved[0].name
            st.session_state["_edits"] = st.session_state.get("_edits", 0) + 1
            frame.announce(f"Saved '{view.run}'. {run_forms.report(change.describe())}".strip())
        elif deleted:
            st.session_state["_deleted"] = [run.name]
            visitor.remove(benchmark, run.name)
            view.run = ""
    if changed or deleted:
        st.rerun()


def _restore_button(benchmark: Benchmark, items: list[Deleted], label: str) -> None:
    if st.button(label, f"restore-{items[0].id}", icon=":material/undo:"):
        st.session_state["_restores"] = st.session_state.get("_restores", 0) + 1
        st.session_state["_deleted"] = None
        with refusals.announced():
            change = signing_in.visitor().restore(benchmark, items)
        frame.announce(run_forms.report(change.describe()))
        st.rerun()

"""Submit's second tab: change, download, delete and restore one's own runs.

Nothing is chosen unless the address names it, and every widget's key holds its run. So no click
can reach another run than the one that it was meant for.
"""

import threading
from functools import partial

import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.changes.trash import DAYS, nanoseconds
from glue_core.errors import InputError
from glue_core.export import pack
from glue_core.export.html import Cell, Heading, Line, Section, Table
from glue_core.store import Run
from glue_core.store.trash import Deleted
from glue_core.text import DASH, file_stem, markdown, rounded
from pages.parts import controls, frame, run_forms, show, signing_in
from pages.parts.views import SubmitView

LISTED = 50


def manage(view: SubmitView, benchmark: Benchmark) -> None:
    # A second click starts a second run of the page, which must see what the first one did.
    with st.session_state.setdefault("_managing", threading.Lock()):
        _manage(view, benchmark)


def _manage(view: SubmitView, benchmark: Benchmark) -> None:
    visitor = signing_in.visitor()
    runs = [run for run in visitor.runs(benchmark) if visitor.owns(run)]
    runs.sort(key=lambda run: run.file.created if run.file else "", reverse=True)
    mine, deleted = {run.name: run for run in runs}, _together(visitor.deleted(benchmark))
    if mine or view.run:
        controls.select(view, "run", "Run", ["", *mine], labels={"": "All your runs"}, width=420)
    if view.run:
        advice = "It may have been renamed or deleted."
        _edit(view, benchmark, controls.found(mine, view.run, "run of yours named", advice))
        return
    if deleted and [item.name for item in deleted[0]] == [st.session_state.get("_deleted")]:
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            st.markdown(f"Deleted **{markdown(deleted[0][0].name)}**.", width="content")
            _restore_button(benchmark, deleted.pop(0), "Undo")
    if mine:
        show.table(_table(view, runs[:LISTED]))
        show.notes(
            [f"These are the newest {LISTED}. The menu has them all." if runs[LISTED:] else ""]
        )
    else:
        show.info("You have no runs yet. Add one on the other tab.")
    if deleted:
        _trash(benchmark, deleted)


def _together(items: list[Deleted]) -> list[list[Deleted]]:
    """The runs of a group that one change displaced are listed, and restored, as one."""
    rows: dict[object, list[Deleted]] = {}
    for item in items:
        rows.setdefault((nanoseconds(item.folder), item.group or item.id), []).append(item)
    return list(rows.values())


def _trash(benchmark: Benchmark, rows: list[list[Deleted]]) -> None:
    # It closes after a click, so that a second click cannot restore the row that moved up.
    key = f"_trash-{st.session_state.get('_restores', 0)}"
    with st.expander(f"Trash: removed or overwritten in the last {DAYS} days", key=key):
        for items in rows[:LISTED]:
            first = items[0]
            name = f"{first.group} ({len(items)} runs)" if len(items) > 1 else first.title
            tasks = ", ".join(dict.fromkeys(task for item in items for task in item.tasks))
            about = markdown(f"{first.date:%Y-%m-%d %H:%M %Z} · {tasks}")
            with st.container(horizontal=True, vertical_alignment="center"):
                st.markdown(f"**{markdown(name)}**  \n:gray[{about}]", width="stretch")
                _restore_button(benchmark, items, "Restore")
        show.notes([f"These are the newest {LISTED}." if len(rows) > LISTED else ""])


def _table(view: SubmitView, runs: list[Run]) -> Table:
    lines = [
        Line(
            [
                Cell(
                    run.name,
                    view.link_to(run=run.name),
                    badge=_audience(run),
                ),
                Cell(run.info.group or DASH),
                Cell(run.info.split),
                Cell(str(len({*run.card.tasks, *run.card.unscored}))),
                Cell(rounded(run.card.score)),
                Cell(run.file.created[:10] if run.file else DASH),
            ]
        )
        for run in runs
    ]
    headings = [
        Heading("Run", "click to edit or delete"),
        *map(Heading, ("Group", "Split", "Tasks", "Score", "Saved")),
    ]
    return Table("Your runs", headings, [Section(lines)])


def _audience(run: Run) -> str:
    if run.info.private:
        return "private"
    return "scores only" if run.info.scores_only else ""


def _edit(view: SubmitView, benchmark: Benchmark, run: Run) -> None:
    visitor, key = signing_in.visitor(), f"{run.folder and run.folder.name}-{run.name}"
    key += f"-{st.session_state.get('_edits', 0)}"  # after saving, the form shows what is stored
    is_new = f"name-{key}" not in st.session_state
    with st.form(f"edit-{key}"):
        fields = run_forms.fields(run.info, key)
        if is_new:
            st.session_state["_form_opened_with"] = fields
        changed = st.form_submit_button("Save changes", type="primary")
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.predictions:
            signing_in.download_button(
                "Download predictions",
                partial(pack.as_zip, benchmark, run.predictions, run.info.split),
                f"{file_stem(run.name)}.zip",
                icon=":material/download:",
            )
        about = f"You can undo this for {DAYS} days."
        deleted = st.button("Delete", f"delete-{key}", about, icon=":material/delete:")
        show.links(
            {"See its scores": run_forms.where_scored(benchmark, run).link()}, width="content"
        )
    if run.info.split == "test" and run.predictions:
        run_forms.server_zip(benchmark, dict(run.predictions))
    if changed:
        changes = run_forms.changes(st.session_state["_form_opened_with"], fields)
        change = visitor.change(benchmark, run.name, **changes)
        view.run = change.saved[0].name
        st.session_state["_edits"] = st.session_state.get("_edits", 0) + 1
        frame.announce(f"Saved '{view.run}'. {run_forms.report(change.describe())}".strip())
    elif deleted:
        st.session_state["_deleted"] = run.name
        visitor.remove(benchmark, run.name)
        view.run = ""
    if changed or deleted:
        st.rerun()


def _restore_button(benchmark: Benchmark, items: list[Deleted], label: str) -> None:
    if st.button(label, f"restore-{items[0].id}", icon=":material/undo:"):
        st.session_state["_restores"] = st.session_state.get("_restores", 0) + 1
        st.session_state["_deleted"] = None
        try:
            change = signing_in.visitor().restore(benchmark, items)
            frame.announce(run_forms.report(change.describe()))
        except InputError as error:
            frame.announce(error)
        st.rerun()

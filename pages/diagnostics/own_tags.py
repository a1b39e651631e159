"""Upload categories of your own for a task, and remove them."""

import secrets
import threading
from dataclasses import dataclass, field
from pathlib import PurePosixPath

import streamlit as st

from glue_core import ingest, store
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.benchmark import Task, load_benchmark
from glue_core.custom import tagging
from glue_core.errors import InputError
from glue_core.text import items, markdown
from pages.diagnostics.view import DiagnosticsView
from pages.shared import address, controls, frame, missing_data, refusals, show, signing_in

NAME = "Add your own"
SUMMARY = "Upload a table of categories"
_EXAMPLE = "index,topic,negated\n0,travel,1\n1,sport;politics,0\n2,,1"


@dataclass
class _Form:
    """A click can cut the script short at any Streamlit call, so what was saved is noted here."""

    id: str = field(default_factory=lambda: secrets.token_hex(4))  # in the keys of its widgets
    added: str | None = None  # the set's name
    notes: tuple[str, ...] = ()
    saving: threading.Lock = field(default_factory=threading.Lock)


def draw(view: DiagnosticsView) -> None:
    """Draw the form for adding categories."""
    st.markdown(
        "**Sort any task's examples into your own categories.** Every saved run is then scored on "
        "them, with no new predictions."
    )
    if signing_in.visitor().hosted:
        show.info("On a shared board, only its host can add categories.")
        return
    show.notes(["To tag examples one at a time instead, click Mark on their cards."])
    left, right = st.columns([3, 2], gap="medium")
    with right:
        show.code(_EXAMPLE)
        show.notes(
            [
                "Give each example's index, counting from 0, or its texts. A column holds tags, "
                "with a semicolon between several, or 0 and 1 for one category. Examples that "
                "you leave out are in no category. CSV, TSV, JSON, Parquet and Excel all work."
            ]
        )
        _added()
    form: _Form = st.session_state.setdefault("_tags-form", _Form())
    with form.saving:  # a second click waits for the first
        waiting = form.added is None
    if waiting:
        with left:
            _form(view, form)
    if form.added:
        address.go(DiagnosticsView(benchmark=view.benchmark, set=form.added))
        st.session_state.update({"_tags-done": form, "_tags-form": _Form()})
        st.rerun()


def _form(view: DiagnosticsView, form: _Form) -> None:
    splits = {
        task.with_split(split): (task, split)
        for task in frame.benchmark().tasks.values()
        for split in task.splits
        if split != "train" and missing_data.can_be_had(task, split)
    }
    task, split = controls.found(splits, controls.select(view, "task", "Task", splits), "split")
    file = st.file_uploader(
        "A table of categories",
        max_upload_size=ingest.MAX_UPLOAD_BYTES // 2**20,
        key=f"_tags-{form.id}",
    )
    if file is None:
        return
    with st.container(horizontal=True):
        wish = PurePosixPath(file.name).stem[: tagging.MAX_NAME]
        name = st.text_input("Name", wish, key=f"_tags-name-{file.file_id}")
        columns = st.text_input(
            "Columns",
            placeholder="All; or name some, with commas",
            key=f"_tags-columns-{file.file_id}",
        )
    taken = (task, name.strip()) in tagging.own_tags(frame.benchmark())
    label = markdown(f"Replace “{name}”") if taken else "Add the categories"
    if not st.button(label, f"_tags-add-{form.id}-{taken}", type="primary"):
        return
    upload = ingest.Upload(file.name, file.getvalue())
    working = st.spinner("Reading the table, and scoring the saved runs")
    with refusals.announced({"columns": "the Columns box"}), working, form.saving:
        if form.added is None:
            name, form.notes = tagging.add_tags(
                upload, task, name, split, columns=items(columns), replace=taken
            )
            benchmark = load_benchmark(task.benchmark)
            form.added = CategorySet(benchmark.tasks[task.key], name).name
            store.catalogue(benchmark)


def say_how_it_was_read(view: DiagnosticsView) -> None:
    """Above the categories that were just added."""
    done = st.session_state.get("_tags-done")
    if done and done.added == view.set and done.notes:
        show.info(" ".join(done.notes))


def _added() -> None:
    for task, name in tagging.own_tags(frame.benchmark()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(markdown(CategorySet(task, name).name), width="stretch")
            st.button(
                "Remove",
                f"_untag-{task.key}-{name}",
                on_click=_remove,
                args=(task, name),
                icon=":material/delete:",
            )


def _remove(task: Task, name: str) -> None:
    try:
        if (task, name) in tagging.own_tags(
            load_benchmark(task.benchmark)
        ):  # not after a double click
            kept = tagging.remove_tags(task, name)
            frame.announce(f"{kept.message} It is on the Submit page, under Your runs.")
    except InputError as error:
        frame.announce(error)

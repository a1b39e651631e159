"""The two tabs of Submit: add a run, and look after one's own."""

from collections.abc import Iterable
from functools import partial
from pathlib import PurePosixPath
from typing import Any

import streamlit as st

from glue_core import corpus, intake, store
from glue_core.analysis.board import overall
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.export import inputs, pack
from glue_core.hosting import quota
from glue_core.intake import Submission
from glue_core.predictions import Predictions
from glue_core.store import Run, RunInfo, metadata
from glue_core.text import counted, file_stem, listed, markdown
from pages.parts import board_controls, checklist, corpus_gate, frame, widgets

_PROMISES = {
    ":material/description: **Files as they are**": (
        "The benchmark's own format, output of run_glue.py or lm-evaluation-harness, probability "
        "columns, one label a line, NumPy arrays, CSV, JSON, Parquet and Excel. Scores alone, as "
        "in eval_results.json, make a self-reported entry."
    ),
    ":material/rule: **Checked before they are scored**": (
        "You see how each file was read, and whether its label order, split or number of rows "
        "looks wrong. You can fix that here, without touching the file."
    ),
    ":material/trophy: **On the board at once**": (
        "Every metric comes with its 95% interval. Save the run to rank it, test its gap to "
        "another, and read what it gets wrong."
    ),
}


def add(benchmark: Benchmark) -> None:
    files = st.file_uploader(
        "Drop predictions here: one file, several, or a zip. Nothing is stored until you save.",
        accept_multiple_files=True,
        max_upload_size=intake.MAX_UPLOAD_BYTES // 2**20,
        key="_dropped",
    )
    if not files:
        _starters(benchmark)
        return
    uploads = [intake.Upload(file.name, file.getvalue()) for file in files]
    submission, card = checklist.read(benchmark, uploads, tuple(file.file_id for file in files))
    problems = (
        f"**{counted(len(submission.problems), 'problem')} to fix** before this can be scored."
    )
    st.markdown(card.sentence(widgets.MARKDOWN) if card else problems)
    checklist.show(benchmark, submission, card)
    if card is None:
        return
    split = submission.split
    public = [t for key in card.unscored if (t := benchmark.tasks[key]).split(split).public]
    if lacking := [task for task in public if not corpus.is_hidden(task, split)]:
        corpus_gate.has_labels(lacking[0], split, "Scores")
    _save(benchmark, submission, PurePosixPath(files[0].name).stem if len(files) == 1 else "")
    if split == "test":
        _packed(benchmark, dict(submission.predictions))


def manage(benchmark: Benchmark) -> None:
    visitor = frame.visitor()
    mine = {run.name: run for run in visitor.runs(benchmark) if visitor.owns(run)}
    if not mine:
        st.info("You have no runs yet. Add one on the other tab.", icon=":material/info:")
        return
    run = widgets.select("Run", mine, "run", width=420)
    with st.form(f"edit-{run.name}"):
        fields = _fields(run.info, visitor.hosted)
        changed = st.form_submit_button("Save changes", type="primary")
    with st.container(horizontal=True, vertical_alignment="center"):
        if run.predictions:
            content = partial(pack.as_zip, benchmark, run.predictions, run.info.split)
            st.download_button(
                "Download predictions",
                content,
                f"{file_stem(run.name)}.zip",
                icon=":material/download:",
                on_click="ignore",
            )
        with st.popover("Delete", icon=":material/delete:"):
            st.markdown(f"Delete **{markdown(run.name)}** for good?")
            deleted = st.button("Yes, delete it", type="primary", key=f"_delete-{run.name}")
        widgets.link("leaderboard", "See it on the board", _its_row(benchmark, run), "trophy")
    if run.info.split == "test" and run.predictions:
        _packed(benchmark, dict(run.predictions))
    if changed:
        changes = _parsed(fields, without=run.info.metadata)
        frame.announce(f"Saved '{visitor.change(benchmark, run.name, **changes).name}'.")
    elif deleted:
        visitor.remove(benchmark, run.name)
        frame.announce(f"Deleted '{run.name}'.")
    if changed or deleted:
        st.rerun()


def _starters(benchmark: Benchmark) -> None:
    for column, (title, text) in zip(st.columns(3, border=True), _PROMISES.items(), strict=True):
        column.markdown(title)
        column.caption(text)
    own = next((task for task in benchmark.tasks.values() if task.in_repository), None)
    built_in = [
        run
        for e in widgets.own_entries()
        for run in e.runs
        if run.built_in and own and e.answered(own.key)
    ]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        splits = {
            f"{t.name} {s}" if not t.diagnostic else t.name: (t, s)
            for t in benchmark.tasks.values()
            for s in t.splits
            if s != "train"
        }
        task, split = widgets.select("A template to fill in", splits, "template", width=220)
        st.download_button(
            "Template",
            partial(inputs.template, task, split),
            task.file,
            icon=":material/description:",
            on_click="ignore",
        )
        if own and built_in:
            run = built_in[0]
            st.download_button(
                "A sample to try",
                lambda: pack.server_file(own, run.predictions[own.key]),
                own.file,
                icon=":material/science:",
                on_click="ignore",
                help=markdown(
                    f"The answers of {run.name} to the model-written, model-labelled probe "
                    "suite. It needs no corpus."
                ),
            )


def _fields(info: RunInfo, hosted: bool) -> dict[str, Any]:
    left, right = st.columns(2)
    fields: dict[str, Any] = {
        "name": left.text_input("Name", info.name, placeholder="As the board should show it"),
        "group": right.text_input(
            "Seed group",
            info.group or "",
            placeholder="Optional",
            help="Runs in one group are seeds of one method. The board shows them as one row.",
        )
        or None,
        "link": left.text_input("Link", info.link, placeholder="https://…").strip(),
        "parameters": right.number_input(
            "Parameters", 0, value=info.parameters, step=1_000_000, placeholder="Optional"
        ),
        "description": st.text_input("Description", info.description, placeholder="Optional"),
        "metadata": st.text_area(
            "Metadata",
            "\n".join(metadata.written(info.metadata)),
            height=68,
            placeholder="Optional, one on each line: latency_ms=12.5",
            help="Text or numbers of your own. They can be columns of a board, or a chart's axis.",
        ),
    }
    if hosted:
        fields["private"] = not st.checkbox(
            "Publish: everyone can see its scores", not info.private
        )
    return fields


def _parsed(fields: dict[str, Any], without: Iterable[str] = ()) -> dict[str, Any]:
    """The form's metadata as a mapping, in which the old keys that it lacks are removed."""
    lines = filter(str.strip, fields["metadata"].splitlines())
    return fields | {"metadata": dict.fromkeys(without) | metadata.parse(lines)}


def _save(benchmark: Benchmark, submission: Submission, wish: str) -> None:
    visitor = frame.visitor()
    if twins := [
        run.name
        for run in store.twins(benchmark, submission.predictions)
        if run in visitor.runs(benchmark)
    ]:
        st.warning(
            markdown(f"These are the very predictions of {listed(twins)}."),
            icon=":material/content_copy:",
        )
    with st.form("save"):
        fields = _fields(RunInfo.model_construct(name=wish, private=True), visitor.hosted)
        label = f"Submit ({quota.left(visitor.team)} left today)" if visitor.team else "Save"
        if not st.form_submit_button(label, type="primary", icon=":material/save:"):
            return
    try:
        with st.spinner("Scoring on the shared draws"):
            info = store.describe(benchmark=benchmark.key, **_parsed(fields))
            run = visitor.submit(submission, info).run
    except InputError as error:
        frame.problem(error)
        return
    frame.announce(f"Saved '{run.name}'.")
    widgets.go("leaderboard", _its_row(benchmark, run))


def _its_row(benchmark: Benchmark, run: Run) -> widgets.Link:
    """The board with this run's row in sight, ranked on the tasks that it has."""
    split, name = run.info.split, run.info.group or run.name
    entry = next(one for one in frame.visitor().entries(benchmark, split) if one.name == name)
    to: dict[str, str | list[str]] = {
        "board": widgets.board_name(split),
        "rows": [name],
        "search": name,
    }
    if overall(entry).rank is None:
        to |= board_controls.fitted_to(benchmark, split, entry)
    return {key: value for key, value in to.items() if value}


def _packed(benchmark: Benchmark, predictions: dict[str, Predictions]) -> None:
    with st.container(border=True):
        st.markdown(f"**A zip for {markdown(benchmark.name)}'s own server**")
        fill = st.checkbox("Fill missing tasks with the majority class", key="_fill")
        if not st.button("Pack it", icon=":material/folder_zip:"):
            return
        try:
            packed = pack.pack(benchmark, predictions, fill_missing=fill)
        except InputError as error:
            frame.problem(error)
            return
        for note in packed.notes:
            st.caption(markdown(note))
        st.download_button(
            "Download submission.zip",
            packed.content,
            "submission.zip",
            type="primary",
            on_click="ignore",
        )

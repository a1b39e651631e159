"""Submit's first tab: drop results, see what would be saved, answer its questions, and save."""

from functools import partial
from typing import Literal

import streamlit as st

from glue_core import datasets, ingest
from glue_core.benchmark import Benchmark
from glue_core.datasets import inputs
from glue_core.errors import InputError, refuse
from glue_core.submissions import pack
from glue_core.submissions.saving import Saved
from glue_core.text import counted, markdown, some_names
from pages.shared import address, boards, controls, frame, refusals, signing_in
from pages.shared.views import ExamplesView
from pages.submit import draft, plan_controls, plan_scores, run_forms, save_form
from pages.submit.draft import TYPED, Draft, Preview
from pages.submit.view import SubmitView

MOST_ITEMS = 20  # files and folders that are listed
FEW_ITEMS = 2  # more are folded away
_WHAT_FITS = (
    "Files, a folder or a zip, as your tool wrote them: one run, a sweep, a chat model's answers, "
    "a table of scores or exported runs. Nothing goes to the official site."
)


def add(view: SubmitView, benchmark: Benchmark) -> None:
    """Draw the tab, or once its draft is saved, lead to the scores."""
    dropped = draft.current()
    dropped.wait()
    if dropped.saved is None and dropped.files:
        _plan(dropped, benchmark)
    elif dropped.saved is None:
        st.markdown(
            "**See what your model scores.** Give it a file for each task, such as `rte.txt` with "
            "a label on each line. Nothing is stored until you save."
        )
        _take_files(dropped, "Drop predictions here")
        _starters(view, benchmark)
    if dropped.saved:
        _lead_on(dropped.saved)
        draft.discard()


def _plan(dropped: Draft, benchmark: Benchmark) -> None:
    """Draw the files, and beside them what was read. On a phone, that is just below them."""
    preview = dropped.preview(benchmark)
    plan = preview.plan
    if dropped.adjusted:  # its control may be far below the problem that it causes
        dropped.adjusted = False
        with refusals.announced():
            refuse([preview.error.notice] if preview.error else plan.problems[:1])
    files, results = st.columns([1, 3], gap="medium")
    with files.container(gap="xsmall"):
        _take_files(dropped, "Add or correct files")
        _dropped_items(dropped)
    with results:
        _what_was_read(preview)
        plan_controls.questions(dropped, plan)
        with st.container(border=True, gap="xsmall"):
            save_form.draw(dropped, plan, ready=not (preview.error or plan.problems))
        if preview.runs:
            plan_scores.scores(plan, preview.runs)
        plan_controls.details(dropped, plan)
        if plan.kind == "run" and preview.runs and preview.runs[0].info.split == "test":
            run_forms.server_zip(benchmark, dict(preview.runs[0].predictions))


def _what_was_read(preview: Preview) -> None:
    plan, problems = preview.plan, preview.plan.problems_without_question
    if preview.runs:
        plan_scores.headline(plan, preview.runs)
    elif plan.marks and not preview.error:
        st.markdown("Read **marks**, and no runs.")
    elif not problems and (count := plan_controls.open_questions(plan)):
        st.markdown(f"**{counted(count, 'question')} to answer**")
    if preview.error:
        frame.problem(preview.error)
    run_forms.first_of(problems, st.error, "error")


def _take_files(dropped: Draft, label: str) -> None:
    """Each control hands its files to the draft, and is then made anew."""

    def uploader(label: str, many: bool | Literal["directory"], about: str | None = None) -> None:
        key = f"_dropped-{many}-{dropped.id}-{dropped.changes}"
        st.file_uploader(
            label,
            accept_multiple_files=many,
            max_upload_size=ingest.MAX_UPLOAD_BYTES // 2**20,
            key=key,
            help=about,
            on_change=partial(_take_uploads, dropped, key),
        )

    uploader(label, True, _WHAT_FITS)
    with st.container(horizontal=True, gap="small"):
        key = f"{dropped.id}-{dropped.changes}"
        icon = ":material/folder_open:"
        with st.popover("Choose a folder", icon=icon, type="tertiary", key=f"_folder-{key}"):
            uploader("All its files are uploaded. Zip the results if it has models.", "directory")
        icon = ":material/keyboard:"
        with (
            st.popover("Type scores", icon=icon, type="tertiary", key=f"_type-{key}"),
            st.form(f"_typed-{key}", border=False),
        ):
            earlier = next((file.data for file in dropped.files if file.name == TYPED), b"")
            st.text_area(
                "A task on each line, or a pasted table",
                earlier.decode(),
                placeholder=_typed_example(frame.benchmark()),
                key=f"_scores-{key}",
                width=340,
            )
            st.form_submit_button(
                "Read them", on_click=_take_typed, args=(dropped, f"_scores-{key}")
            )


def _take_uploads(dropped: Draft, key: str) -> None:
    try:
        dropped.add([ingest.Upload(file.name, file.getvalue()) for file in st.session_state[key]])
    except InputError as error:
        dropped.changes += 1
        frame.announce(error)


def _take_typed(dropped: Draft, key: str) -> None:
    if text := st.session_state[key].strip():
        dropped.add([ingest.Upload(TYPED, text.encode(errors="replace"))])


def _typed_example(benchmark: Benchmark) -> str:
    names = [benchmark.unit_name(unit) for unit in benchmark.scored]
    return "\n".join(f"{name}: {score}" for name, score in zip(names, (62.6, 93.1), strict=False))


def _dropped_items(dropped: Draft) -> None:
    def remove(item: str) -> None:
        dropped.remove(item)
        if not dropped.files:
            draft.discard()

    if dropped.replaced:
        replaced = some_names([file.name for file in dropped.replaced])
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.caption(markdown(f"Replaced {replaced}."), width="content")
            st.button("Keep both", on_click=dropped.keep_both, type="tertiary")
    place = st.container()
    if len(dropped.items) > FEW_ITEMS:
        files = counted(len(dropped.files), "file")
        place = st.expander(files, key=f"_files-{dropped.id}")
    with place.container(horizontal=True, gap="xsmall"):
        for item, names in list(dropped.items.items())[:MOST_ITEMS]:
            st.button(
                markdown(names[0] if len(names) == 1 else f"{item} ({len(names)} files)"),
                f"_remove-{item}",
                "Take this out",
                partial(remove, item),
                icon=":material/close:",
                icon_position="right",
            )
        if len(dropped.items) > MOST_ITEMS:
            st.caption(f"and {len(dropped.items) - MOST_ITEMS:,} more", width="content")
        if len(dropped.items) > 1:
            st.button("Start again", on_click=draft.discard, type="tertiary")


def _lead_on(saved: Saved) -> None:
    runs, benchmark = [*saved.runs, *saved.plan.unchanged], saved.plan.benchmark
    if not runs:  # an export of marks alone
        names = [task.name for key, task in benchmark.tasks.items() if key in saved.plan.marks]
        task = names[0] if names else ""
        address.go(ExamplesView(benchmark=benchmark.name, task=task, outcome="All", marked="any"))
    elif len(runs) > 1 or runs[0].info.unnamed:
        address.go(run_forms.where_ranked(benchmark, runs[0]))
    else:
        address.go(run_forms.where_scored(benchmark, runs[0]))
    words = []
    if len(saved.runs) > 1:
        words.append(f"Saved {counted(len(saved.runs), 'run')}.")
    elif saved.runs:
        words.append(f"Saved as '{runs[0].name}'.")
    if saved.plan.unchanged:
        words.append(f"{counted(len(saved.plan.unchanged), 'run')} had not changed.")
    frame.announce(" ".join([*words, run_forms.report(saved.changes)]).strip())


def _starters(view: SubmitView, benchmark: Benchmark) -> None:
    splits = {
        task.with_split(split): (task, split)
        for task in benchmark.tasks.values()
        for split in task.splits
        if split != "train"
    }
    with st.expander("No predictions yet?").container(horizontal=True, vertical_alignment="bottom"):
        name = controls.select(view, "template", "Task", splits, width=250)
        task, split = controls.found(splits, name, "split")
        download = partial(signing_in.download_button, icon=":material/download:")
        download(
            "Texts to predict",
            lambda: inputs.encode(inputs.inputs_table(task, split), "tsv"),
            f"{task.key}-{split}-inputs.tsv",
            disabled=not datasets.holding(task, split),
            help="The examples for your model to answer. They must be on this machine: see Data.",
        )
        download(
            "Blank answer file",
            partial(inputs.template, task, split),
            task.file,
            help="A file to put the answers in.",
        )
        own = next((task for task in benchmark.tasks.values() if task.in_repository), None)
        samples = (
            r for e in boards.runs() for r in e.runs if r.built_in and own and e.answered(own.key)
        )
        if own and (run := next(samples, None)):
            download(
                "Sample predictions",
                lambda: pack.server_file(own, run.predictions[own.key]),
                own.file,
                help=markdown(
                    f"The answers of {run.name} to the probe suite, which is model-written and "
                    "model-labelled. You can score it without downloading any data."
                ),
            )

"""Stand in for a part that needs the corpus, with the one button that gets it."""

import streamlit as st

from glue_core import corpus
from glue_core.benchmark import Task
from glue_core.corpus.status import needed
from glue_core.errors import InputError
from glue_core.text import counted, markdown
from pages.parts import frame, widgets


def has_labels(task: Task, split: str, what: str = "The examples") -> bool:
    """If the labels are not here, say why, and offer what can be done about it."""
    if corpus.gold(task, split):
        return True
    name = markdown(task.name)
    with st.container(border=True):
        if corpus.is_hidden(task, split) or not task.split(split).public:
            st.markdown(f":material/lock: The {split} labels of {name} are private.")
            return False
        st.markdown(f":material/database: {what} need the texts of {name}, which are not here yet.")
        offer(f"gate-{what}")
    return False


def offer(key: str) -> None:
    if frame.visitor().hosted:
        st.caption("This board's host can add them with `glueboard data fetch`.")
        return
    benchmark = frame.benchmark()
    with st.container(horizontal=True):
        download = st.button(
            "Download the corpus", type="primary", icon=":material/download:", key=f"_get-{key}"
        )
        with st.popover("Offline? Upload it", icon=":material/upload:"):
            files = st.file_uploader(
                "A zip of the official download, or of the hub's Parquet files",
                accept_multiple_files=True,
                key=f"_upload-{key}",
            )
            upload = st.button("Import", disabled=not files, key=f"_import-{key}")
    try:
        with widgets.progress() as progress:
            if download:
                wanted = needed(benchmark.tasks.values())
                failures = corpus.fetch(wanted, progress)
                if serious := [
                    why for (t, split), why in failures.items() if t.diagnostic or split == "dev"
                ]:
                    raise InputError("\n".join(dict.fromkeys(serious)))
                frame.announce("The corpus is here.")
            elif upload:
                imported = corpus.import_corpus(
                    benchmark, {f.name: f.getvalue() for f in files}, progress
                )
                frame.announce(f"Imported {counted(len(imported), 'split')}.")
    except InputError as error:
        frame.problem(error)
    else:
        if download or upload:
            st.rerun()

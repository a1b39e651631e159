"""Stand in for a part that needs the data, with the one button that gets it."""

from collections import Counter
from collections.abc import Sequence

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from glue_core import datasets
from glue_core.benchmark import Benchmark, Task
from glue_core.datasets import tags
from glue_core.datasets.importing import summary
from glue_core.datasets.status import needed
from glue_core.errors import InputError
from glue_core.server import startup
from glue_core.text import markdown
from pages.shared import frame, refusals, show, signing_in


def can_be_had(task: Task, split: str) -> bool:
    """Whether the labels are public, so that a page can offer to download them."""
    return task.split(split).public and not datasets.is_hidden(task, split)


def has_labels(task: Task, split: str, purpose: str = "read its examples") -> bool:
    """If the labels are not here, say why, and offer what can be done about it."""
    if datasets.gold(task, split):
        return True
    name = markdown(task.name)
    with st.container(border=True):
        if not can_be_had(task, split):
            st.markdown(f":material/lock: The {split} labels of {name} are private.")
            return False
        st.markdown(
            f":material/database: {name} is not on this machine yet. It is needed to {purpose}."
        )
        offer(purpose)
    return False


def has_tags(task: Task, split: str) -> bool:
    """Likewise for the categories that others have published for a task's examples."""
    if not tags.absent(task, split):
        return True
    with st.container(border=True):
        st.markdown(
            f":material/database: The categories of {markdown(task.name)} are not on this machine "
            "yet. They are needed to score your runs by category, and to read a category's "
            "examples."
        )
        offer("categories")
    return False


def offer(key: str, label: str = "Download the data", splits: Sequence[str] = ()) -> None:
    """Offer an upload, and a download of these splits: by default, those with public labels."""
    if startup.fetching.is_set():
        st.caption("The data is being downloaded. Reload this page in a minute.")
        return
    if signing_in.visitor().hosted:
        st.caption("Ask this board's host to add the data.")
        return
    benchmark = frame.benchmark()
    with st.container(horizontal=True):
        download = st.button(label, type="primary", icon=":material/download:", key=f"_get-{key}")
        attempt = f"{key}-{st.session_state.get('_imports', 0)}"  # the next one starts closed
        with st.popover("Offline? Upload it", icon=":material/upload:", key=f"_offline-{attempt}"):
            files = st.file_uploader(
                "The official download's zip or TSV files, the Parquet files from Hugging Face, or "
                "the files of categories",
                accept_multiple_files=True,
                key=f"_upload-{attempt}",
            )
            upload = st.button("Import", disabled=not files, key=f"_import-{key}")
    if not (download or upload):
        return
    st.session_state["_imports"] = st.session_state.get("_imports", 0) + 1
    with refusals.announced(), show.progress() as progress:
        if download:
            _download(benchmark, splits, progress)
        else:
            frame.announce(summary(datasets.import_corpus(benchmark, _by_name(files), progress)))
    st.rerun()


def _by_name(files: Sequence[UploadedFile]) -> dict[str, bytes]:
    """Every task has a `dev.tsv`, so a second one becomes `2/dev.tsv`."""
    contents, seen = {}, Counter[str]()
    for file in files:
        seen[file.name] += 1
        folder = f"{seen[file.name]}/" if seen[file.name] > 1 else ""
        contents[folder + file.name] = file.getvalue()
    return contents


def _download(benchmark: Benchmark, splits: Sequence[str], progress: datasets.Progress) -> None:
    """What failed is said on the page that is drawn next, which may no longer have this button."""
    if failures := datasets.fetch_with_tags(needed(benchmark.tasks.values(), splits), progress):
        frame.announce(InputError("\n".join(failures)))
    else:
        frame.announce("The data is here.")

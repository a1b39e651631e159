"""What both tabs of Submit need: a run's details, its place on the board, and the server's zip."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal

import streamlit as st

from glue_core.analysis.average import average_of
from glue_core.benchmark import Benchmark
from glue_core.changes.trash import DAYS
from glue_core.notices import Notice
from glue_core.predictions import Predictions
from glue_core.results.model.scores import score_on
from glue_core.store import Run, RunInfo, Transaction, metadata
from glue_core.submissions import pack
from glue_core.text import counted, markdown
from pages.model.view import ModelView
from pages.shared import boards, frame, links, refusals, show, signing_in
from pages.shared.views import View

TEAM = "Only my team"
SCORES = "Everyone sees its scores"
PREDICTIONS = "Everyone sees its scores and its predictions"
MOST_NOTICES = 2  # of one kind, on show at once


def details(info: RunInfo, key: str, persist: Literal["session"] | None = None) -> dict[str, Any]:
    """Ask for a run's details. `key` ties them to one run or draft, and `persist` keeps them."""

    def kept(name: str) -> dict[str, Any]:
        return {"key": f"{name}-{key}", "persist_state": persist}

    left, right = st.columns(2)
    group = left.text_input(
        "Seed group",
        info.group or "",
        placeholder="Optional",
        help=(
            "Give runs that differ only by random seed the same group. The board shows their mean."
        ),
        **kept("group"),
    )
    link = st.text_input("Link", info.link, placeholder="https://…", **kept("link"))
    given: dict[str, Any] = {"group": group.strip() or None, "link": link.strip()}
    given["parameters"] = right.number_input(
        "Parameters",
        0,
        value=info.parameters,
        step=1_000_000,
        placeholder="Optional",
        **kept("parameters"),
    )
    given["description"] = st.text_input(
        "Description", info.description, placeholder="Optional", **kept("description")
    )
    given["metadata"] = st.text_area(
        "Metadata",
        "\n".join(metadata.written(info.metadata)),
        height=68,
        placeholder="Optional, one on each line: latency_ms=12.5",
        help="Text or numbers of your own. They can be columns of a board, or a chart's axis.",
        **kept("metadata"),
    )
    return given


def audience(info: RunInfo, key: str, persist: Literal["session"] | None = None) -> dict[str, bool]:
    """Ask who may see a run, on a hosted board. The first answer is what `info` says."""
    if not signing_in.visitor().hosted:
        return {}
    choice = st.radio(
        "Who can see it?",
        [TEAM, SCORES, PREDICTIONS],
        0 if info.private else 1 if info.scores_only else 2,
        key=key,
        help=(
            "With its predictions, others can see which examples it gets wrong, and hand in its "
            "answers as their own. They cannot read answers to a task with hidden labels."
        ),
        persist_state=persist,
    )
    return {"private": choice == TEAM, "scores_only": choice != PREDICTIONS}


def delete_button(label: str, key: str) -> bool:
    """Draw a button that deletes at once, since the next page offers to undo it."""
    about = f"You can undo this for {DAYS} days."
    return st.button(label, f"delete-{key}", about, icon=":material/delete:")


def first_of(notices: Sequence[Notice], box: Callable[..., object], kind: str) -> None:
    """Show the first few errors or warnings in one box, and fold the others away."""
    lines, icon = [*map(frame.worded, notices)], f":material/{kind}:"
    if lines:
        box("\n\n".join(lines[:MOST_NOTICES]), icon=icon)
    if others := lines[MOST_NOTICES:]:
        with st.expander(counted(len(others), f"more {kind}"), icon=icon):
            st.markdown("\n\n".join(others))


def confirm(trial: Transaction) -> None:
    """Say what a button will do to the runs that are there."""
    if notices := trial.describe():
        st.warning(markdown(report(notices)), icon=":material/history:")


def report(notices: Sequence[Notice]) -> str:
    """A transaction's description, without the commands that it suggests."""
    return " ".join(notice.message for notice in notices)


def parsed(given: dict[str, Any]) -> dict[str, Any]:
    """With the form's metadata as a mapping."""
    return given | {"metadata": metadata.parse(filter(str.strip, given["metadata"].splitlines()))}


def changes(before: dict[str, Any], after: dict[str, Any]) -> dict[str, Any]:
    """Only what the user changed. The rest may be out of date, and could publish the run again."""
    old, new = parsed(before), parsed(after)
    found = {key: value for key, value in new.items() if value != old[key]}
    if "private" in found:
        found["scores_only"] = new["scores_only"]
    was, now = old["metadata"], new["metadata"]
    return found | {"metadata": {k: now.get(k) for k in was | now if now.get(k) != was.get(k)}}


def where_scored(benchmark: Benchmark, run: Run) -> View:
    """The view that shows this run's own score: the board if it has a row there, else its page."""
    board = links.board_name(benchmark, run.info.split)
    entries = signing_in.visitor().entries(benchmark, run.info.split)
    entry = next((one for one in entries if one.run and one.run.name == run.name), None)
    whole = not run.card.unscored and not any(task.partial for task in run.card.tasks.values())
    if entry is None or not (
        (entry.scores and whole) or score_on(entry, average_of(benchmark)) is not None
    ):
        return ModelView(benchmark=boards.benchmark_name(), board=board, model=run.name)
    return links.ranking_view(entry, boards.benchmark_name(), board, shared=False)


def where_ranked(benchmark: Benchmark, first: Run) -> View:
    """The board that ranks the first of several new runs on all that it has."""
    entries = signing_in.visitor().entries(benchmark, first.info.split)
    entry = next((e for e in entries if e.runs and e.name in (first.name, first.info.group)), None)
    if entry is None:
        return where_scored(benchmark, first)
    board = links.ranking_view(
        entry, boards.benchmark_name(), links.board_name(benchmark, first.info.split)
    )
    return replace(board, rows=(), own=True)


def server_zip(benchmark: Benchmark, predictions: dict[str, Predictions]) -> None:
    """Offer test predictions as the zip that the benchmark's own server takes."""
    with st.expander(markdown(f"A zip for {benchmark.name}'s own server"), key="_server-zip"):
        fill = st.checkbox("Fill missing tasks with the commonest answer", key="_fill")
        if not st.button("Make the zip", icon=":material/folder_zip:"):
            return
        with refusals.announced({"fill_missing": "Fill missing tasks"}):
            packed = pack.pack(benchmark, predictions, fill_missing=fill)
        signing_in.download_button(
            "Download submission.zip",
            packed.content,
            "submission.zip",
            type="primary",
        )
        show.notes(packed.notes)

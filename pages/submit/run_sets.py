"""Groups and tables of scores under Your runs: each is one row, and is renamed or deleted whole."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, NameInUseError
from glue_core.store import Run, Transaction
from glue_core.text import counted
from pages.shared import frame, show, signing_in
from pages.submit import run_forms
from pages.submit.view import SubmitView

Kind = Literal["run", "group", "table"]


@dataclass(frozen=True)
class RunSet:
    """A row of Your runs. Its kind is also the field of the view that names it."""

    kind: Kind
    name: str
    runs: Sequence[Run]


def gather(runs: Sequence[Run]) -> list[RunSet]:
    """Put each run with its table, or else its group. A group is never split between rows."""
    tables_of_group = defaultdict(set)
    for run in runs:
        tables_of_group[run.info.group].add(run.info.table)
    members: dict[tuple[Kind, str], list[Run]] = defaultdict(list)
    for run in runs:
        group, table = run.info.group, run.info.table
        if table and (group is None or len(tables_of_group[group]) == 1):
            members["table", table].append(run)
        elif group:
            members["group", group].append(run)
        else:
            members["run", run.name].append(run)
    return [RunSet(kind, name, alike) for (kind, name), alike in members.items()]


def edit(view: SubmitView, benchmark: Benchmark, chosen: RunSet, user_runs: Sequence[Run]) -> None:
    """Draw Rename and Delete, each with what it would do."""
    key = f"{chosen.kind}-{chosen.name}"

    def rename(change: Transaction) -> None:
        if any(getattr(run.info, chosen.kind) == name for run in user_runs):
            raise NameInUseError(
                f"There is already a {chosen.kind} named '{name}'. Choose another name.",
                code="name_in_use",
            )
        _rename(change, chosen, name)

    def delete(change: Transaction) -> None:
        for run in chosen.runs:
            change.remove(run.name)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = f"Name of the {chosen.kind}"
        typed = st.text_input(label, chosen.name, key=f"name-{key}", live=True, width=420)
        name = unicodedata.normalize("NFC", typed.strip())  # as it will be stored
        with st.popover("Delete", icon=":material/delete:", key=f"delete-{key}"):
            label = f"Delete {counted(len(chosen.runs), 'run')}"
            deleted = _confirmed(benchmark, chosen, delete, label, f"delete-all-{key}")
    if deleted:
        st.session_state["_deleted"] = sorted(run.name for run in chosen.runs)
        setattr(view, chosen.kind, "")
        st.rerun()
    if name in ("", chosen.name):
        return
    if _is_prefix(chosen):
        show.notes([f"Its runs' names will begin with '{name}-' in place of '{chosen.name}-'."])
    if _confirmed(benchmark, chosen, rename, "Rename", key):
        setattr(view, chosen.kind, name)
        frame.announce(f"Renamed '{chosen.name}' to '{name}'.")
        st.rerun()


def _confirmed(
    benchmark: Benchmark, chosen: RunSet, plan: Callable[[Transaction], None], label: str, key: str
) -> bool:
    """Describe a change above its button, and make it on a click. Returns whether it was made."""
    try:
        trial = Transaction(benchmark)
        plan(trial)
        run_forms.confirm(trial)
        if not st.button(label, key, type="primary"):
            return False
        with signing_in.visitor().changing(benchmark, [run.name for run in chosen.runs]) as change:
            plan(change)
    except InputError as error:
        frame.problem(error, {})
        return False
    return True


def _rename(change: Transaction, chosen: RunSet, name: str) -> None:
    if chosen.kind == "group":
        change.update([run.name for run in chosen.runs], group=name)
        return
    for run in chosen.runs:
        changes = {"table": name}
        if _is_prefix(chosen):
            changes["name"] = name + run.name.removeprefix(chosen.name)
            if run.info.group and run.info.group.startswith(f"{chosen.name}-"):
                changes["group"] = name + run.info.group.removeprefix(chosen.name)
        change.update([run.name], **changes)


def _is_prefix(chosen: RunSet) -> bool:
    """Whether it is a table whose name stands before each of its models' names."""
    names = (run.name for run in chosen.runs)
    return chosen.kind == "table" and all(name.startswith(f"{chosen.name}-") for name in names)

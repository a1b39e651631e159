"""Groups and tables of scores under Your runs: each is one row, and is renamed or deleted whole."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.errors import NameInUseError
from glue_core.store import Run, Transaction
from glue_core.text import counted
from pages.shared import frame, refusals, signing_in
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
    """Draw Rename and Delete, which act on all the runs."""
    key, names = f"{chosen.kind}-{chosen.name}", sorted(run.name for run in chosen.runs)
    about = "Its runs' names begin with this, and will change too." if _is_prefix(chosen) else None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        with (
            st.form(f"rename-{key}", border=False, width=480),
            st.container(horizontal=True, vertical_alignment="bottom"),
        ):
            label = f"Name of the {chosen.kind}"
            typed = st.text_input(label, chosen.name, key=f"name-{key}", help=about)
            renamed = st.form_submit_button("Rename")
        deleted = run_forms.delete_button(f"Delete {counted(len(names), 'run')}", key)
    name = unicodedata.normalize("NFC", typed.strip())  # as it will be stored
    changing = signing_in.visitor().changing(benchmark, names)
    if deleted:
        with refusals.announced(), changing as change:
            for each in names:
                change.remove(each)
        st.session_state["_deleted"] = names
        setattr(view, chosen.kind, "")
        st.rerun()
    if renamed and name not in ("", chosen.name):
        with refusals.announced(), changing as change:
            if any(getattr(run.info, chosen.kind) == name for run in user_runs):
                raise NameInUseError(
                    f"There is already a {chosen.kind} named '{name}'. Choose another name.",
                    code="name_in_use",
                )
            _rename(change, chosen, name)
        setattr(view, chosen.kind, name)
        frame.announce(f"Renamed '{chosen.name}' to '{name}'.")
        st.rerun()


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

"""Submit's box for saving a plan: where it goes, what that would overwrite, and Save."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.errors import InputError
from glue_core.server import quota
from glue_core.store import Run, RunInfo
from glue_core.submissions import Plan, describing
from glue_core.text import counted, markdown
from pages.shared import frame, refusals, signing_in
from pages.submit import run_forms
from pages.submit.draft import Draft

NEW, INTO, REPLACE = "A new run", "More tasks of a run", "A replacement for a run"
_OVERWRITE = "Replace my runs of the same names"
_DETAILS = "Group, link and more"
_NEW_RUN = RunInfo.model_construct(name="", private=True)


def draw(draft: Draft, plan: Plan, *, ready: bool) -> None:
    """Draw the box. It is no form, which would lose what was typed on a visit to another tab."""
    visitor = signing_in.visitor()
    user_runs = {run.name: run for run in visitor.runs(plan.benchmark) if visitor.owns(run)}
    is_one_run = plan.kind in ("run", "table") and len(plan.runs) <= 1
    row = st.container(horizontal=True, vertical_alignment="bottom")
    way = NEW
    if user_runs and is_one_run:
        way = row.selectbox("Save as", [NEW, INTO, REPLACE], width=230, **_kept(draft, "way"))
    if way == NEW:
        fields = _new_runs(row, draft, plan)
        if plan.kind == "export" or (user_runs and not is_one_run):
            fields["replace"] = row.checkbox(_OVERWRITE, **_kept(draft, "replace"))
        label = "Submit" if visitor.team else "Save"
        label += f" {counted(len(plan.runs), 'run')}" if len(plan.runs) > 1 else ""
    else:
        fields, label = _stored_run(row, draft, plan, way, user_runs)
        ready = ready and bool(fields)
    action = st.container() if visitor.hosted else row  # after "Who can see it?"
    consequences = st.container()
    details: dict[str, Any] = {"metadata": ""}
    if way == NEW and plan.kind != "export":
        with st.expander(_DETAILS, key=f"_details-{draft.id}", type="compact"):
            details = run_forms.details(_NEW_RUN, draft.id, "session")
    controls = {"name": "the name box", "group": f"Seed group, under “{_DETAILS}”"}
    if is_one_run:
        controls |= {"into": f"Save as > {INTO}", "replace": f"Save as > {REPLACE}"}
    else:
        controls |= {"replace": f"“{_OVERWRITE}”"}

    def destined() -> Plan:
        return plan.to(describing.destination(**fields, **run_forms.parsed(details)))

    with consequences:
        try:
            if visitor.team:
                quota.check(visitor.team)
            if ready:
                run_forms.confirm(visitor.trial(destined()))
        except InputError as error:
            ready = ready and not isinstance(error, quota.QuotaError)
            if error.notice.code != "no_name":  # not before the click
                frame.problem(error, controls)
    key = f"_save-{draft.id}-{way}-{label if way != NEW else ''}"
    label += f" ({quota.left(visitor.team)} left today)" if visitor.team else ""
    if action.button(markdown(label), key, type="primary", disabled=not ready):
        with consequences, refusals.announced(controls):
            draft.save_once(lambda: visitor.save(destined()))


def _kept(draft: Draft, name: str) -> dict[str, Any]:
    return {"key": f"_{name}-{draft.id}", "persist_state": "session"}


def _new_runs(row: DeltaGenerator, draft: Draft, plan: Plan) -> dict[str, Any]:
    if plan.kind == "export":
        return {}
    if len(plan.models) > 1 or (plan.kind == "tree" and any(plan.models)):
        label, example = "A word before each name", "Optional, such as my-paper"
        name = row.text_input(label, placeholder=example, **_kept(draft, "prefix"))
    elif plan.runs and not plan.needs_name:
        example = plan.runs[0].model or plan.folder
        name = row.text_input("Name", placeholder=example, **_kept(draft, "other-name"))
    else:
        example = "As the board should show it"
        name = row.text_input("Name", draft.name, placeholder=example, **_kept(draft, "name"))
    audience = run_forms.audience(_NEW_RUN, f"_audience-{draft.id}", "session")
    return {"name": name.strip() or None, **audience}


def _stored_run(
    row: DeltaGenerator, draft: Draft, plan: Plan, way: str, user_runs: dict[str, Run]
) -> tuple[dict[str, Any], str]:
    """The destination in a stored run, once one is chosen, and the words on the button."""
    name = row.selectbox("Which run?", user_runs, None, **_kept(draft, "target"))
    if name not in user_runs:
        return {}, "Save"
    info = user_runs[name].info
    if any(run.submission.predictions for run in plan.runs):  # they are never public unasked
        info = info.model_copy(update={"scores_only": True})
    fields = {
        "replace": True,
        **run_forms.audience(info, f"_audience-{draft.id}-{name}", "session"),
    }
    if way == INTO:
        return {"into": name, **fields}, f"Add to {name}"
    return {"name": name, **fields}, f"Replace {name}"

"""Submit's box for saving a plan: where it goes, what that would overwrite, and Save."""

from typing import Any

import streamlit as st

from glue_core.errors import InputError
from glue_core.server import quota
from glue_core.store import Run, RunInfo
from glue_core.submissions import Plan, describing
from glue_core.text import counted, markdown
from pages.shared import frame, signing_in
from pages.submit import run_forms
from pages.submit.draft import Draft

NEW, INTO, REPLACE = "A new run", "More tasks of a run", "A replacement for a run"
_OVERWRITE = "Replace my runs of the same names"
_NEW_RUN = RunInfo.model_construct(name="", private=True)


def draw(draft: Draft, plan: Plan, *, ready: bool) -> None:
    """Draw the box. It is no form, which would lose what was typed on a visit to another tab."""
    visitor = signing_in.visitor()
    user_runs = {run.name: run for run in visitor.runs(plan.benchmark) if visitor.owns(run)}
    is_one_run = plan.kind in ("run", "table") and len(plan.runs) <= 1
    way = NEW
    if user_runs and is_one_run:
        way = st.selectbox("Save as", [NEW, INTO, REPLACE], **_kept(draft, "way"))
    if way == NEW:
        fields = _new_runs(draft, plan)
        if plan.kind == "export" or (user_runs and not is_one_run):
            fields["replace"] = st.checkbox(_OVERWRITE, **_kept(draft, "replace"))
        label = "Submit" if visitor.team else "Save"
        label += f" {counted(len(plan.runs), 'run')}" if len(plan.runs) > 1 else ""
    else:
        fields, label = _stored_run(draft, plan, way, user_runs)
        ready = ready and bool(fields)
    action = st.container()
    details: dict[str, Any] = {"metadata": ""}
    if way == NEW and plan.kind != "export":
        with st.popover("Group, link and more", type="tertiary", key=f"_details-{draft.id}"):
            details = run_forms.details(_NEW_RUN, draft.id, "session")
    label += f" ({quota.left(visitor.team)} left today)" if visitor.team else ""
    controls = {"name": "the name box", "group": "Seed group, under “Group, link and more”"}
    if is_one_run:
        controls |= {"into": f"Save as > {INTO}", "replace": f"Save as > {REPLACE}"}
    else:
        controls |= {"replace": f"“{_OVERWRITE}”"}

    def destined() -> Plan:
        return plan.to(describing.destination(**fields, **run_forms.parsed(details)))

    with action:
        problem = None
        try:
            if ready:
                run_forms.confirm(visitor.trial(destined()))
        except InputError as error:
            problem = None if error.notice.code == "no_name" else error  # not before the click
        key = f"_save-{draft.id}-{way}-{label if way != NEW else ''}"
        icon = ":material/save:"
        if st.button(markdown(label), key, type="primary", icon=icon, disabled=not ready):
            try:
                draft.save_once(lambda: visitor.save(destined()))
            except InputError as error:
                problem = error
        if problem:
            frame.problem(problem, controls)


def _kept(draft: Draft, name: str) -> dict[str, Any]:
    return {"key": f"_{name}-{draft.id}", "persist_state": "session"}


def _new_runs(draft: Draft, plan: Plan) -> dict[str, Any]:
    if plan.kind == "export":
        return {}
    if len(plan.models) > 1 or (plan.kind == "tree" and any(plan.models)):
        label, example = "A word before each name", "Optional, such as my-paper"
        name = st.text_input(label, placeholder=example, **_kept(draft, "prefix"))
    elif plan.runs and not plan.needs_name:
        example = plan.runs[0].model or plan.folder
        name = st.text_input("Name", placeholder=example, **_kept(draft, "other-name"))
    else:
        example = "As the board should show it"
        name = st.text_input("Name", draft.name, placeholder=example, **_kept(draft, "name"))
    audience = run_forms.audience(_NEW_RUN, f"_audience-{draft.id}", "session")
    return {"name": name.strip() or None, **audience}


def _stored_run(
    draft: Draft, plan: Plan, way: str, user_runs: dict[str, Run]
) -> tuple[dict[str, Any], str]:
    """The destination in a stored run, once one is chosen, and the words on the button."""
    name = st.selectbox("Which run?", user_runs, None, **_kept(draft, "target"))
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

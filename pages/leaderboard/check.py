"""The Check tab: type some dev scores, and see whether they are usual for their backbone."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from glue_core.analysis.average import Part, average_of, fitting_preset
from glue_core.benchmark import Benchmark
from glue_core.ingest import Upload
from glue_core.results.check import check as question
from glue_core.results.check.check import CheckResult
from glue_core.results.lookup import Query
from glue_core.store import Entry, with_seeds
from glue_core.text import markdown
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, checks, controls, frame, show, signing_in
from pages.submit import draft
from pages.submit.view import SubmitView


def draw(view: LeaderboardView, benchmark: Benchmark) -> None:
    """Draw the boxes, and once they have a score and a backbone, the answer."""
    entries = frame.entries("dev")
    parts = average_of(benchmark, fitting_preset(benchmark, *entries)).parts
    with st.container(horizontal=True, vertical_alignment="bottom"):
        labels = {"": "Choose one", **question.backbone_names(benchmark)}
        filtered = next((name for name in labels if f"backbone={name}" in view.where), "")
        controls.select(
            view,
            "backbone",
            "Backbone",
            labels,
            filtered,
            labels=labels,
            clears=["against"],
            help="The pretrained model that you fine-tuned.",
            width=250,
        )
        for part in parts:
            _box(view, part)
    scores = {"_".join(p.metrics[0]): view.score[p.unit] for p in parts if p.unit in view.score}
    if not (scores and view.backbone):
        step = (
            "Choose the pretrained model that you fine-tuned."
            if scores
            else "Type a score, and press Enter."
        )
        show.notes([f"Is your dev score normal? {step}"])
        return
    entry = question.on_dev(scores, Query(benchmark))
    answer = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        against = _choose_a_paper(view, entries)
        result = question.check_entry(entry, view.backbone, against)
        if signing_in.visitor().may_submit:
            st.button("Save as a run", on_click=_hand_to_submit, args=(result,))
    with answer:
        checks.answer(result, result.remarks())
    checks.evidence(result)


def _box(view: LeaderboardView, part: Part) -> None:
    def changed(unit: str, text: str) -> None:
        typed = {**address.current(LeaderboardView).score, unit: text.strip()}
        address.change(score={key: value for key, value in typed.items() if value})

    text = view.score.get(part.unit, "")
    shown = controls.showing(f"score-{part.unit}", text, partial(changed, part.unit))
    label = markdown(f"{part.name} {part.short}")
    st.text_input(label, text, max_chars=20, width=102, **shown)


def _choose_a_paper(view: LeaderboardView, entries: Sequence[Entry]) -> Entry | None:
    """Offer the published results on the chosen backbone."""
    names = [e.name for e in entries if e.published and e.backbone == view.backbone]
    label, labels = "Explain the gap to a paper", {"": "Choose one"}
    name = controls.select(view, "against", label, ["", *names], "", labels=labels, width=440)
    return controls.found(with_seeds(entries), name, "model") if name else None


def _hand_to_submit(result: CheckResult) -> None:
    """Open Submit with these scores, where they can be named and saved."""
    draft.current().add([Upload(draft.TYPED, result.as_table_of_scores().encode())])
    address.go(SubmitView(benchmark=address.current(LeaderboardView).benchmark))

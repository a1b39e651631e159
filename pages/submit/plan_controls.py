"""Submit's controls for reading: the plan's questions in sight, and all else folded away."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations

import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.ingest import Question, Reading
from glue_core.ingest.options import EXAMPLE_PATTERN, OPTIONS
from glue_core.render import raw_answers
from glue_core.results.table import Table, text_table
from glue_core.submissions import Plan
from glue_core.text import DASH, counted, listed, markdown
from pages.shared import controls, frame, show, signing_in
from pages.submit.draft import ALL_FILES, Draft, key_of

MOST_BUTTONS = 3  # choices; more go into a menu
MOST_OPEN = 3  # questions on show at once
MOST_LISTED = 200  # files
MOST_ORDERED = 4  # labels; more have too many orders to list
_FOR_ALL_FILES = ("pattern", "split", "epoch", "prompt", "answers", "extract_pattern", "extract")
_PATTERN_HELP = (
    "The path to a run's files. {group} is the method, {task} the task and {seed} the seed. Any "
    "other key, such as {lr}, is a setting. * stands for anything."
)
_EXAMPLES = {
    "pattern": EXAMPLE_PATTERN,
    "answers": "yes=entailment, no=not_entailment",
    "extract_pattern": r"Answer: (\w+)",
}


def questions(draft: Draft, plan: Plan) -> None:
    """Draw the questions that stop the plan, and then those that are answered or optional."""
    asked = [question for question in _asked(plan) if key_of(question) not in draft.answers]
    required = [question for question in asked if question.required]
    for question in required[:MOST_OPEN]:
        with st.container(border=True, gap="xsmall"):
            _question(draft, question)
            st.caption(markdown(question.problem.message))
    others = [question for question in asked if not question.required]
    others += [answer.question for answer in draft.answers.values()]
    in_sight = _options_in_sight(draft, plan)
    if others or in_sight:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for name in in_sight:
                _general_option(draft, plan, name)
            for question in sorted(others, key=key_of):
                _question(draft, question)


def open_questions(plan: Plan) -> int:
    """Count the questions that must be answered before saving."""
    return sum(question.required for question in _asked(plan))


def details(draft: Draft, plan: Plan) -> None:
    """Draw the fold with how each file was read, and the controls that change that."""
    submissions = [run.submission for run in plan.runs]
    readings = list({(r.file, r.task): r for s in submissions for r in s.readings}.values())
    skipped = {file: why for s in submissions for file, why in s.skipped.items()}
    with st.expander(frame.FOLD, key=f"_fold-{draft.id}"):
        if readings:
            show.table(_readings_table(plan.benchmark, readings[:MOST_LISTED]), "readings")
        if plan.kind == "export":
            return
        _one_file(draft, plan.benchmark, readings)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            in_sight = _options_in_sight(draft, plan)
            for name in _FOR_ALL_FILES:
                if name not in in_sight:
                    _general_option(draft, plan, name)
        if submissions and plan.kind != "table":
            for key, answers in submissions[0].predictions.items():
                if answers.raw is not None:
                    task = plan.benchmark.tasks[key]
                    st.markdown(markdown(f"What was read from which text, on {task.name}:"))
                    st.html(raw_answers.preview(task, answers))
        if skipped:
            lines = [f"{file}: {why.message}" for file, why in skipped.items()]
            st.markdown(f"{counted(len(skipped), 'file')} skipped:")
            st.text("\n".join(lines[:MOST_LISTED]))


def _asked(plan: Plan) -> list[Question]:
    """The files of one run are for different tasks, so they cannot share that answer."""
    asked = []
    for question in plan.questions:
        if question.option == "task" and plan.kind == "run" and len(question.files) > 1:
            for unmerged in plan.runs[0].submission.questions:
                if key_of(replace(unmerged, files=question.files)) == key_of(question):
                    asked.append(unmerged)
        else:
            asked.append(question)
    return asked


def _question(draft: Draft, question: Question) -> None:
    """Any question: as buttons, as a menu, or as a box if it has no choices."""
    if not _is_allowed(question.option):
        return
    key, files = key_of(question), question.files
    label = question.text
    if files:
        label += f" ({listed(files) if len(files) <= 2 else counted(len(files), 'file')})"
    answer = draft.answers[key].text if key in draft.answers else ""
    label, key, changed = markdown(label), f"{draft.id}-{key}", partial(draft.answer, question)
    choices = list(question.choices)
    if not choices:
        widget = controls.showing(key, answer, changed)
        st.text_input(label, answer, placeholder=_example(question.option), width=380, **widget)
    elif len(choices) <= MOST_BUTTONS and question.required:
        widget = controls.showing(key, answer or None, changed)
        st.pills(label, choices, default=answer or None, format_func=markdown, **widget)
    else:
        unanswered, width = ("Choose one", 380) if question.required else ("Unknown", 205)
        labels = {"": unanswered}
        controls.select_box(key, label, ["", *choices], answer, changed, labels, width=width)


def _options_in_sight(draft: Draft, plan: Plan) -> list[str]:
    """A tree's pattern, and the options that a problem or an assumption points to."""
    names = {name for problem in plan.problems_without_question for name in problem.advised}
    for run in plan.runs:
        for notice in run.submission.notices:
            names |= notice.advised.keys() & {"split", "epoch"}
    if draft.inferred_pattern:
        names.add("pattern")
    # A control stays where it is once it has been used.
    used = {name for name in draft.in_sight if draft.option(ALL_FILES, name)}
    draft.in_sight = [name for name in _FOR_ALL_FILES if name in names | used]
    return draft.in_sight


def _general_option(draft: Draft, plan: Plan, name: str) -> None:
    option, value = OPTIONS[name], draft.option(ALL_FILES, name)
    if not _is_allowed(name):
        return
    if name == "prompt":
        prompts = {p: p for run in plan.runs for p in run.submission.prompts}
        if prompts or value:
            _menu(draft, ALL_FILES, name, prompts or {value: value}, "Each as a run")
    elif option.choices:
        _menu(draft, ALL_FILES, name, {choice: choice for choice in option.choices})
    else:
        key, changed = f"{draft.id}-{name}", partial(draft.set_option, ALL_FILES, name)
        if option.is_switch:
            widget = controls.showing(key, bool(value), changed)
            st.toggle(option.label, bool(value), help=option.help, **widget)
            return
        text, about = value or "", option.help
        if name == "pattern":
            text, about = text or draft.inferred_pattern or "", _PATTERN_HELP
        st.text_input(
            option.label,
            text,
            placeholder=_example(name),
            help=markdown(about),
            width=380,
            **controls.showing(key, text, changed),
        )


def _one_file(draft: Draft, benchmark: Benchmark, readings: Sequence[Reading]) -> None:
    by_file = {reading.file: reading for reading in readings}
    files = list(dict.fromkeys([*by_file, *(f for f in draft.options if f != ALL_FILES)]))
    if not files:
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = f"_file-to-change-{draft.id}"
        file = st.selectbox(
            "Change a file", files, None, key=key, placeholder="Choose one", width=380
        )
        if file is None:
            return
        reading = by_file.get(file, Reading(file))
        task = benchmark.tasks.get(reading.task or "")
        menus = {
            "task": {task.name: key for key, task in benchmark.tasks.items()},
            "split": {split: split for split in OPTIONS["split"].choices},
            "column": {name: name for name in reading.columns},
            "id_column": {name: name for name in reading.id_columns},
            "filter": {name: name for name in reading.filters},
            "labels": {},
        }
        may_be_numeric = reading.numeric or reading.problems
        if task and may_be_numeric and 1 < len(task.labels) <= MOST_ORDERED:
            for order in permutations(task.labels):
                words = ", ".join(f"{number} {label}" for number, label in enumerate(order))
                menus["labels"][words] = ",".join(order)
        for name, choices in menus.items():
            if choices or draft.option(file, name):
                _menu(draft, file, name, choices)
        skip = partial(draft.set_option, file, "skip")
        is_skipped = bool(draft.option(file, "skip"))
        widget = controls.showing(f"{draft.id}-skip-{file}", is_skipped, skip)
        st.checkbox("Skip this file", is_skipped, **widget)


def _menu(
    draft: Draft, file: str, name: str, choices: Mapping[str, str], unset: str = "As found"
) -> None:
    """It shows what the user chose, or `unset` while the files speak for themselves."""
    value = draft.option(file, name) or ""
    labels = {"": unset} | {choice: words for words, choice in choices.items()}
    controls.select_box(
        f"{draft.id}-{name}-{file}",
        OPTIONS[name].label + (" of this file" if file and name == "split" else ""),
        list(dict.fromkeys([*labels, value])),
        value,
        partial(draft.set_option, file, name),
        labels,
        width=320 if name == "labels" else 170,
    )


def _is_allowed(option: str) -> bool:
    return OPTIONS[option].hosted or not signing_in.visitor().hosted


def _example(option: str) -> str | None:
    return f"Such as {_EXAMPLES[option]}" if option in _EXAMPLES else None


def _readings_table(benchmark: Benchmark, readings: Sequence[Reading]) -> Table[Sequence[str]]:
    rows = [
        (
            reading.file,
            benchmark.tasks[reading.task].name if reading.task in benchmark.tasks else DASH,
            reading.split or DASH,
            f"{reading.rows:,}" if reading.rows else DASH,
            reading.how or DASH,
        )
        for reading in readings
    ]
    header = ("File", "Task", "Split", "Rows", "Read as")
    return text_table("How each file was read", header, rows, (0, 1, 2, 4))

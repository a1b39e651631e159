"""What a user has dropped on Submit, and said of it. It stays until it is saved or removed."""

import secrets
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePosixPath
from typing import Any

import streamlit as st

from glue_core import datasets, submissions
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.ingest import Question, ReadOptions, Upload, uploads
from glue_core.ingest.options import OPTIONS
from glue_core.notices import fix
from glue_core.results.submitting.many_runs import unsaved_runs
from glue_core.store import Run
from glue_core.submissions import Destination, Plan
from glue_core.submissions.saving import Saved
from glue_core.text import MAX_NAME, printable
from pages.shared import signing_in

ALL_FILES = ""  # in place of a file's name
TYPED = "typed scores.txt"
_COPY = "#"  # starts the made-up folder of a second file of one name


@dataclass(frozen=True)
class Answer:
    question: Question
    text: str  # one of its choices, or what was typed if it has none


@dataclass(frozen=True)
class Preview:
    """The plan for a draft, and its runs' scores if there can be any yet."""

    plan: Plan
    runs: Sequence[Run] = ()
    error: InputError | None = None  # why it cannot be read, or why this board will not take it


@dataclass
class Draft:
    files: list[Upload] = field(default_factory=list)
    id: str = field(default_factory=lambda: secrets.token_hex(4))  # in the keys of its widgets
    changes: int = 0  # to the files
    replaced: list[Upload] = field(default_factory=list)  # by the last drop
    answers: dict[str, Answer] = field(default_factory=dict)  # by `key_of` their questions
    options: dict[str, dict[str, Any]] = field(default_factory=dict)  # set unasked, by file
    in_sight: list[str] = field(default_factory=list)  # the options that are not folded away
    inferred_pattern: str | None = None
    adjusted: bool = False  # an option was set since the page was last drawn
    saved: Saved | None = None
    _benchmark: str = ""
    _preview: tuple[object, Preview] | None = None
    _saving: threading.Lock = field(default_factory=threading.Lock)

    @property
    def items(self) -> dict[str, list[str]]:
        """The files and folders that were dropped, each with the names of its files."""
        items: dict[str, list[str]] = {}
        for file in self.files:
            items.setdefault(_top(file.name), []).append(file.name)
        return items

    @property
    def name(self) -> str:
        """The name of the one file or folder that was dropped, as a run could have it."""
        item, *others = self.items
        if others or item == TYPED:
            return ""
        name = PurePosixPath(item).stem if self.files[0].name == item else item
        return printable(name).strip()[: MAX_NAME // 2]  # a prompt or a seed may follow

    def add(self, dropped: Sequence[Upload]) -> None:
        """Take files in. A file or a folder replaces the one of its name."""
        new: list[Upload] = []
        for file in dropped:
            if "/" not in file.name:
                new.append(_beside(self._in_its_folder(file), new))
            elif not uploads.is_clutter(file.name):
                is_read = uploads.is_wanted(file.name) or file.name.casefold().endswith(".md")
                new.append(file if is_read else replace(file, data=b""))
        names = {file.name for file in new}
        folders = {_top(file.name) for file in dropped if "/" in file.name}
        kept = [f for f in self.files if f.name not in names and _top(f.name) not in folders]
        _check_size([*kept, *new])
        changed = [file for file in self.files if file not in kept and file not in new]
        self.replaced = [f for f in changed if f.name != TYPED and _top(f.name) not in folders]
        self._set_files([*kept, *new], gone=[file.name for file in changed])

    def keep_both(self) -> None:
        """Bring back the files that the last drop replaced, under other names."""
        files = list(self.files)
        for file in self.replaced:
            files.append(_beside(replace(file, name=PurePosixPath(file.name).name), files))
        self.replaced = []
        self._set_files(files, gone=[])

    def remove(self, item: str) -> None:
        """Take out a file or a folder that was dropped."""
        gone = self.items.get(item, [])
        self.replaced = []
        self._set_files([file for file in self.files if file.name not in gone], gone)

    def answer(self, question: Question, text: str | None) -> None:
        """Give, change or take back the answer to a question."""
        if text:
            self.answers[key_of(question)] = Answer(question, text)
        else:
            self.answers.pop(key_of(question), None)

    def option(self, file: str, name: str) -> Any:
        """Return what the user has set unasked for a file, or for `ALL_FILES`."""
        return self.options.get(file, {}).get(name)

    def set_option(self, file: str, name: str, value: Any) -> None:
        """Set an option unasked. It takes the place of an answer that set it."""
        self.options[file] = {**self.options.get(file, {}), name: value or None}
        self.adjusted = True
        for answer in list(self.answers.values()):
            files = answer.question.files
            if answer.question.option == name and (file == ALL_FILES or file in files):
                self.answer(answer.question, None)

    def preview(self, benchmark: Benchmark) -> Preview:
        """Read and score the files. That is done again only when something changes."""
        if self._benchmark not in ("", benchmark.key):  # tasks and labels are a benchmark's own
            self.answers, self.options, self.inferred_pattern = {}, {}, None
        self._benchmark = benchmark.key
        options = self._read_options()
        stamps = [datasets.labels_stamp(t, s) for t in benchmark.tasks.values() for s in t.splits]
        basis = (self.changes, benchmark.key, options, stamps)
        if self._preview is None or self._preview[0] != basis:
            with st.spinner("Reading and scoring"):
                self._preview = (basis, self._read(benchmark, options))
        return self._preview[1]

    def save_once(self, save: Callable[[], Saved]) -> None:
        """Save, unless a first click has: a second one runs the page while that is still saving."""
        with st.spinner("Saving"), self._saving:
            if self.saved is None:
                self.saved = save()

    def wait(self) -> None:
        """Wait until a save that an earlier run of the page began has ended."""
        with self._saving:
            pass

    def _in_its_folder(self, file: Upload) -> Upload:
        """A file that only one of a dropped folder's is named like is the correction of that."""
        namesakes = [old.name for old in self.files if PurePosixPath(old.name).name == file.name]
        return replace(file, name=namesakes[0]) if len(namesakes) == 1 else file

    def _set_files(self, files: list[Upload], gone: Sequence[str]) -> None:
        """What was said of a file goes with it, since its successor may have no such fault."""

        def is_gone(name: str) -> bool:
            return any(f"{name}/".startswith(f"{file}/") for file in gone)

        if gone and self.inferred_pattern:  # a tree's runs know their files by other paths
            self.answers, self.options = {}, {ALL_FILES: self.options.get(ALL_FILES, {})}
        for answer in list(self.answers.values()):
            about = answer.question.files
            if any(map(is_gone, about)) or (gone and not about):
                self.answer(answer.question, None)
        self.options = {file: given for file, given in self.options.items() if not is_gone(file)}
        self.files, self.inferred_pattern = files, None
        self.changes += 1

    def _read_options(self) -> dict[str, ReadOptions]:
        """By file, with those for `ALL_FILES`."""
        by_file = {ALL_FILES: ReadOptions()}
        for answer in self.answers.values():
            question = answer.question
            if not question.choices:
                question = replace(question, choices={answer.text: answer.text})
            for file in question.files or [ALL_FILES]:
                by_file[file] = by_file.get(file, ReadOptions()).answered(question, answer.text)
        for file, given in self.options.items():
            parsed = ReadOptions.parse({name: given[name] for name in given if name in OPTIONS})
            parsed = replace(parsed, skip=bool(given.get("skip")))
            by_file[file] = parsed.over(by_file.get(file, ReadOptions()))
        return by_file

    def _read(self, benchmark: Benchmark, options: dict[str, ReadOptions]) -> Preview:
        per_file = {file: given for file, given in options.items() if file != ALL_FILES}
        most_runs = signing_in.visitor().most_runs

        def read() -> Plan:
            general = options[ALL_FILES].over(ReadOptions(pattern=self.inferred_pattern))
            return submissions.plan(
                self.files, benchmark, general, per_file, most_runs=most_runs, download=False
            )

        plan = Plan(benchmark, "run")
        try:
            plan = read()
            if plan.benchmark.key != benchmark.key:
                raise InputError(
                    f"These exported runs are for {plan.benchmark.name}.",
                    fix("To add them,", benchmark=plan.benchmark.name),
                    code="other_benchmark",
                )
            if plan.suggested_pattern and any(item.startswith(_COPY) for item in self.items):
                raise InputError(
                    "Several files of one name are for one task. Drop their folder or a zip "
                    "instead, so that their paths tell the runs apart.",
                    code="same_name_twice",
                )
            if plan.suggested_pattern:
                self.inferred_pattern = plan.suggested_pattern
                plan = read()
            if not plan.problems:
                signing_in.visitor().check(plan)
            elif plan.kind != "table" or plan.problems_without_question:
                return Preview(plan)
            named = plan.to(Destination(name=self.name or None)) if plan.needs_name else plan
            # Hidden labels are for a submission that counts, never for a look ahead.
            return Preview(plan, unsaved_runs(named, hidden=False))
        except InputError as error:
            return Preview(replace(plan, refusal=None), error=error)


def current() -> Draft:
    """Return this visitor's draft."""
    draft: Draft = st.session_state.setdefault(_key(), Draft())
    return draft


def discard() -> None:
    """Forget this visitor's draft."""
    st.session_state.pop(_key(), None)


def key_of(question: Question) -> str:
    """Return what tells a question from the others."""
    return ascii((question.text, question.option, question.files, *question.choices))


def _key() -> str:
    """On a shared computer, the next team to sign in must not find these files."""
    return f"_draft{signing_in.visitor().team_name or ''}"


def _top(name: str) -> str:
    return name.partition("/")[0]


def _beside(file: Upload, others: Sequence[Upload]) -> Upload:
    """Tools give one name to the files of several tasks, so a second one gets a folder."""
    taken = {other.name for other in others}
    if file.name not in taken:
        return file
    names = (f"{_COPY}{number}/{PurePosixPath(file.name).name}" for number in count(2))
    return replace(file, name=next(name for name in names if name not in taken))


def _check_size(files: Sequence[Upload]) -> None:
    limits.check_files("The upload", sum(bool(file.data) for file in files))
    if (size := sum(len(file.data) for file in files)) > limits.MAX_UPLOAD_BYTES:
        raise limits.too_large("The upload", size)

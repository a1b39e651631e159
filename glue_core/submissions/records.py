"""A plan: the runs that some results make, their names, and what stands in the way of saving."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal

from glue_core import datasets
from glue_core.benchmark import Benchmark
from glue_core.errors import CorpusMissingError, InputError, refuse
from glue_core.ingest import Question, Submission
from glue_core.notices import Notice, notice
from glue_core.text import MAX_NAME, counted, listed, some_names

if TYPE_CHECKING:
    from glue_core.store import Run
    from glue_core.store.archive import MarksByTask
    from glue_core.store.record import RunFile, Source

# One run; several prompts, models or seeds; tables of scores; a tree by a pattern; exported runs.
Kind = Literal["run", "runs", "table", "tree", "export"]


@dataclass(frozen=True)
class Destination:
    """What the user says of the runs to save. `describing.destination` checks it."""

    name: str | None = None  # of the one run or model, or a word before each of several
    into: str | None = None  # the stored run that gets more tasks
    group: str | None = None
    replace: bool = False
    details: Mapping[str, Any] = field(default_factory=dict)  # further fields of each `RunInfo`

    @property
    def settings(self) -> dict[str, str]:
        """The settings that all runs get."""
        return {key: str(self.details["metadata"][key]) for key in self.details.get("settings", ())}


@dataclass(frozen=True, eq=False)
class PlannedRun:
    """One run's results, what tells it from the others, and the name that it would get."""

    submission: Submission
    model: str = ""  # or method, as the files or their paths name it
    family: str = ""  # a pattern's {group}, where it also has a {name}
    seed: str | None = None
    settings: tuple[tuple[str, str], ...] = ()
    prompt: str | None = None
    name: str = ""  # empty until the user gives one, if the files do not
    group: str | None = None
    source: "Source | None" = None  # its place in a folder that can be added again
    exported: "RunFile | None" = None  # its record on the machine that exported it

    @property
    def files(self) -> dict[str, str | None]:
        """The files that were read, each with its task."""
        return {reading.file: reading.task for reading in self.submission.readings}

    def named(
        self, method: str, group: str | None, settings: Mapping[str, str] | None = None
    ) -> "PlannedRun":
        """Name it, as in `lora-lr3e-4-seed1`. Runs that differ by seed or setting form a group."""
        name, settings = method, {**(settings or {}), **dict(self.settings)}
        if not method:
            return replace(self, name="", group=group)
        if self.seed or settings:
            name, group = _run_name(method, settings, self.seed), group or method
        group = group or self.family or None
        if self.prompt is not None:  # prompts are not seeds of one method
            name, group = f"{name}-{self.prompt}", group and f"{group}-{self.prompt}"
        return replace(self, name=name, group=group)


@dataclass(frozen=True, eq=False)
class Plan:
    """What saving some results would do. It can be saved once it has no `problems`."""

    benchmark: Benchmark
    kind: Kind
    runs: tuple[PlannedRun, ...] = ()
    destination: Destination = field(default_factory=Destination)
    refusal: Notice | None = None  # why no run could be read
    suggested_pattern: str | None = None  # if the files are a tree of runs, and none was given
    # Of a tree:
    folder: str = ""  # its name, which is the method's if neither pattern nor user gives one
    unmatched: tuple[str, ...] = ()  # folders with files that might be results
    unchanged: tuple["Run", ...] = ()  # saved from the same files before, so not read again
    gone: tuple["Run", ...] = ()  # saved from folders that it no longer has
    marks: "MarksByTask" = field(default_factory=dict)  # of an export

    @property
    def models(self) -> list[str]:
        """Each model that the files name, however many seeds it has. One may be unnamed."""
        return list(dict.fromkeys(run.model for run in self.runs))

    @property
    def needs_name(self) -> bool:
        """Whether the user has yet to give a name."""
        return any(not run.name for run in self.runs)

    @property
    def questions(self) -> list[Question]:
        """The open questions, each once, with all the files that share it."""
        alike: dict[object, list[Question]] = defaultdict(list)
        for run in self.runs:
            for question in run.submission.questions:
                key = (question.text, question.option, *question.choices.items())
                alike[key].append(question)
        return [_merged(questions) for questions in alike.values()]

    @property
    def problems(self) -> list[Notice]:
        """All that stops it, each kind once. Those of required questions are among them."""
        return self._problems(without=set())

    @property
    def problems_without_question(self) -> list[Notice]:
        """The problems that no answer to a question solves."""
        # By code, since one problem may stand for those of several files.
        asked = {question.problem.code for question in self.questions if question.required}
        return self._problems(without=asked)

    def check(self) -> None:
        """Raise one error with all problems, or because public labels could not be had."""
        refuse(self.problems)
        for run in self.runs:
            if self.kind != "tree" or run.submission.split == "dev":
                _check_labels(run.submission, self.benchmark)

    def to(self, destination: Destination) -> "Plan":
        """Return the plan with another destination, and its names. Nothing is read again."""
        if self.kind == "export":
            return replace(self, destination=destination)
        if destination.into:
            runs = [replace(r, name=destination.into, group=destination.group) for r in self.runs]
            return replace(self, destination=destination, runs=tuple(runs))
        # A tree grows, and the names of its runs must not depend on what it has so far.
        prefixed = self.kind == "tree" or len(self.models) > 1
        common = destination.settings if self.kind == "tree" else {}
        splits = {run.submission.split for run in self.runs}
        splits |= {run.info.split for run in self.unchanged}
        runs = []
        for run in self.runs:
            method = self._method(run, destination, prefixed=prefixed)
            named = run.named(method, destination.group, common)
            # A run has one split, so beside dev runs the test runs take names of their own.
            if self.kind == "tree" and len(splits) > 1 and run.submission.split == "test":
                named = replace(named, name=named.name and f"{named.name}-test")
            runs.append(named)
        return replace(self, destination=destination, runs=tuple(runs))

    def _method(self, run: PlannedRun, destination: Destination, *, prefixed: bool) -> str:
        if destination.name and run.model and prefixed:
            return f"{destination.name}-{run.model}"
        if destination.name:
            return destination.name
        if run.model:
            return run.model
        if destination.group and (run.seed or self.kind == "tree"):
            return destination.group
        return self.folder

    def _problems(self, without: set[str]) -> list[Notice]:
        if self.refusal:
            return [self.refusal]
        kinds: dict[object, dict[Notice, PlannedRun]] = defaultdict(dict)
        for run in self.runs:
            for problem in run.submission.problems:
                if problem.code not in without:
                    kinds[_kind(problem, run)].setdefault(problem, run)
        return [problem for alike in kinds.values() for problem in _said_once(alike)]


def check_count(runs: int, most: int | None) -> None:
    """Refuse more runs than a hosted board takes at once."""
    if most is not None and runs > most:
        raise InputError(
            f"These are {runs:,} runs, and this board takes {most} in one submission. Send them "
            "in parts.",
            code="too_many_runs",
        )


def _run_name(method: str, settings: Mapping[str, str], seed: str | None) -> str:
    """A hash stands in for settings that make the name too long."""
    words = [f"{key}{'' if text[:1].isdigit() else '-'}{text}" for key, text in settings.items()]
    seeds = [f"seed{seed}"] if seed else []
    if words and len("-".join([method, *words, *seeds, "test"])) > MAX_NAME:
        words = [hashlib.sha256(ascii(words).encode()).hexdigest()[:8]]
    return "-".join([method, *words, *seeds])


def _merged(questions: Sequence[Question]) -> Question:
    files = tuple(dict.fromkeys(file for question in questions for file in question.files))
    for_all_files = any(not question.files for question in questions)
    required = any(question.required for question in questions)
    return replace(questions[0], files=() if for_all_files else files, required=required)


def _kind(problem: Notice, run: PlannedRun) -> object:
    """Problems are alike if they have one fix, and one code or the same words but for names."""
    words = problem.message
    for file in run.files:
        words = words.replace(file, "")
    return problem.code or re.sub(r"'[^']*'|[0-9][0-9,.]*", "", words), *problem.advised.items()


def _said_once(alike: Mapping[Notice, PlannedRun]) -> list[Notice]:
    first, *_ = alike
    _, *others = dict.fromkeys(alike.values())
    if not others:
        return list(alike)
    names = [run.name or run.prompt or run.model or f"seed {run.seed}" for run in others]
    more = f"The same goes for {counted(len(others), 'more run')}: {some_names(names)}."
    return [notice(f"{first.message} {more}", *first.fixes, code=first.code, task=first.task)]


def _check_labels(submission: Submission, benchmark: Benchmark) -> None:
    if not submission.unavailable or submission.reported:
        return
    tasks = [benchmark.tasks[key] for key in submission.predictions]
    if not any(datasets.labels_stamp(task, submission.split) for task in tasks):
        names = listed(benchmark.tasks[key].name for key in submission.unavailable)
        reason = next(iter(submission.unavailable.values()))
        raise CorpusMissingError(
            f"Nothing can be scored: the {submission.split} labels of {names} are not on this "
            f"machine. {reason.message}",
            *reason.fixes,
            code="labels_unavailable",
        )

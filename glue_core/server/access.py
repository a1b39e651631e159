"""Decide what a visitor may see and change. Pages and routes change runs only through here."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from glue_core import datasets, store
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, unknown
from glue_core.ingest import Submission
from glue_core.notices import Notice
from glue_core.server import quota
from glue_core.server.teams import Team
from glue_core.store import Entry, Run, Transaction, marking, marks, trash
from glue_core.store.marks import NO_MARKS, Marks
from glue_core.submissions import Plan, describing, saving
from glue_core.submissions.records import check_count
from glue_core.text import counted, listed

EDITABLE = (
    "name",
    "group",
    "description",
    "link",
    "parameters",
    "seed",
    "metadata",
    "private",
    "scores_only",
)
MOST_RUNS_AT_ONCE = 50  # in one submission to a hosted board


class NotAllowedError(InputError):
    """The caller has no valid token, or the run is not theirs."""


class NoSuchRunError(InputError):
    """There is no such run, or it is another team's private one: the two look the same."""


@dataclass(frozen=True)
class Visitor:
    """Whoever makes a request. On a board that is not hosted, that is its owner."""

    hosted: bool
    team: Team | None = None

    @property
    def team_name(self) -> str | None:
        """The name of the visitor's team, if they are signed in."""
        return self.team.name if self.team else None

    @property
    def may_submit(self) -> bool:
        """Whether the visitor can save runs."""
        return not self.hosted or self.team is not None

    @property
    def most_runs(self) -> int | None:
        """How many runs one submission may have, if there is a limit."""
        return MOST_RUNS_AT_ONCE if self.hosted else None

    def entries(self, benchmark: Benchmark, board: str) -> tuple[Entry, ...]:
        """Return the rows of a board that the visitor may see."""
        return store.entries(benchmark, board, self.team_name, everything=not self.hosted)

    def runs(self, benchmark: Benchmark) -> list[Run]:
        """Return the runs that the visitor may see."""
        catalogue = store.catalogue(benchmark)
        return (
            catalogue.visible_to(self.team_name) if self.hosted else list(catalogue.runs.values())
        )

    def marks(self, benchmark: Benchmark) -> Marks:
        """Return the marks that the visitor may see: all for the owner, and none for others."""
        return NO_MARKS if self.hosted else marks.read(benchmark)

    def card(self, task: Task, split: str, row: int) -> marking.Card:
        """Look up an example that the owner wants to mark."""
        self._check_may_mark()
        return marking.card(task, split, row)

    def mark(
        self, card: marking.Card, tags: Sequence[str], note: str, *, doubtful: bool
    ) -> Notice | None:
        """Save the owner's changes to a card, and say if anything went to the trash."""
        self._check_may_mark()
        return marking.save(card, tags, note, doubtful=doubtful)

    def faults(self, benchmark: Benchmark) -> list[str]:
        """Explain the unreadable runs. One may be private, so only its team gets its name."""
        faults = store.catalogue(benchmark).unreadable.values()
        visible = [
            fault
            for fault in faults
            if not self.hosted or (fault.team and fault.team == self.team_name)
        ]
        advice = " Ask this board's host to do that." if self.hosted else ""
        lines = [f"{fault}{advice}" for fault in visible]
        if others := len(faults) - len(visible):
            lines.append(
                f"{counted(others, 'run')} on this board cannot be read. Its host can see why with "
                "`glueboard board`."
            )
        return lines

    def run(self, benchmark: Benchmark, name: str) -> Run:
        """Find a visible run by its name, or raise `NoSuchRunError`."""
        visible = {run.name: run for run in self.runs(benchmark)}
        if name not in visible:
            raise NoSuchRunError(str(unknown("run", name, visible)), code="no_such_run")
        return visible[name]

    def owns(self, run: Run) -> bool:
        """Say whether the visitor may change a run."""
        return self._acts_for(run.info.team) and not run.built_in

    def trial(self, plan: Plan) -> Transaction:
        """Check a plan as `save` would and return its changes, without scoring or spending."""
        plan = self._checked_plan(plan)
        change = Transaction(plan.benchmark)
        saving.stage(change, plan)
        return change

    def save(self, plan: Plan) -> saving.Saved:
        """Save a plan as the visitor's runs. However many they are, it costs one submission."""
        plan = self._checked_plan(plan)
        if not self.hosted:
            return saving.save(plan)
        with quota.spending(self._team_name()):
            return saving.save(plan)

    def check(self, plan: Plan) -> None:
        """Refuse results that a hosted board does not take, whatever they would be named."""
        if not self.hosted:
            return
        if plan.kind == "export":  # their records could claim anything
            raise InputError(
                "Only this board's host can add exported runs. Send the predictions themselves.",
                code="export_on_host",
            )
        check_count(len(plan.runs), self.most_runs)
        for run in plan.runs:
            _check_scorable(plan.benchmark, run.submission)
        if sum(_answers_hidden(plan.benchmark, run.submission) for run in plan.runs) > 1:
            raise InputError(
                "Several of these runs answer tasks whose labels are hidden. Each of those costs a "
                "submission, so send them one at a time.",
                code="several_hidden_runs",
            )

    def change(self, benchmark: Benchmark, name: str, /, **changes: Any) -> Transaction:
        """Change the description of one of the visitor's runs."""
        with store.changing(benchmark) as change:
            self._check_owns(benchmark, name)
            if fixed := sorted(changes.keys() - set(EDITABLE)):
                raise InputError(
                    f"{listed(fixed)} cannot be changed; {listed(EDITABLE)} can.",
                    code="not_editable",
                )
            change.update([name], **changes)
        return change

    @contextmanager
    def changing(self, benchmark: Benchmark, names: Sequence[str]) -> Iterator[Transaction]:
        """Open a transaction on these runs, which must all be the visitor's."""
        with store.changing(benchmark) as change:
            for name in names:
                self._check_owns(benchmark, name)
            yield change

    def remove(self, benchmark: Benchmark, name: str) -> Transaction:
        """Move one of the visitor's runs to the trash."""
        with store.changing(benchmark) as change:
            self._check_owns(benchmark, name)
            change.remove(name)
        return change

    def deleted(self, benchmark: Benchmark) -> list[trash.Deleted]:
        """List the visitor's items in the trash."""
        return [item for item in trash.deleted(benchmark) if self._acts_for(item.team)]

    def restore(self, benchmark: Benchmark, items: Sequence[trash.Deleted]) -> Transaction:
        """Bring the visitor's items back from the trash."""
        if not all(self._acts_for(item.team) for item in items):
            raise NotAllowedError(
                "That is not your run, so you cannot restore it.", code="not_your_run"
            )
        with store.changing(benchmark) as change:
            change.restore(items)
        return change

    def _checked_plan(self, plan: Plan) -> Plan:
        """Check a plan and assign it to the team. New runs are private unless it publishes them."""
        plan.check()
        describing.check_destination(plan)
        destination, stored = plan.destination, store.catalogue(plan.benchmark).runs
        for run in plan.runs:
            replaces = destination.replace and (plan.kind == "run" or run.name in stored)
            if destination.into or (replaces and plan.kind != "export"):
                self._check_owns(plan.benchmark, run.name)
        if not self.hosted:
            return plan
        details = {**destination.details, "team": self._team_name()}
        if not destination.into:
            details = {"private": True, **details}
        self.check(plan)
        return plan.to(dataclasses.replace(destination, details=details))

    def _check_may_mark(self) -> None:
        if self.hosted:
            raise NotAllowedError("Examples cannot be marked on a shared board.", code="not_owner")

    def _team_name(self) -> str:
        if self.team is None:
            raise NotAllowedError(
                "Submitting needs a team's token. Ask this board's host for one.", code="no_token"
            )
        return self.team.name

    def _acts_for(self, team: str | None) -> bool:
        return not self.hosted or (self.team is not None and team == self.team.name)

    def _check_owns(self, benchmark: Benchmark, name: str) -> None:
        if not self.owns(self.run(benchmark, name)):
            raise NotAllowedError(
                f"'{name}' is not your run, so you cannot change it.", code="not_your_run"
            )


def _refuse_hidden(incomplete: Sequence[Task], split: str) -> None:
    if names := [task.name for task in incomplete if datasets.is_hidden(task, split)]:
        raise InputError(
            f"The labels of {listed(names)} are hidden, so every example needs a prediction. "
            "Send the whole file.",
            code="hidden_needs_whole_file",
        )


def _check_scorable(benchmark: Benchmark, submission: Submission) -> None:
    """Refuse what would cost a submission and give no score, or probe the labels by subsets."""
    split, tasks = submission.split, benchmark.tasks
    complete = {key for key, answers in submission.predictions.items() if not answers.partial}
    reported = benchmark.select([*submission.reported, *submission.unnamed])
    given = [*(tasks[key] for key in submission.predictions), *reported]
    _refuse_hidden([task for task in given if task.key not in complete], split)
    if not reported and not any(datasets.labels_stamp(task, split) for task in given):
        raise InputError(
            f"This server has no {split} labels for {listed(t.name for t in given)}, so nothing "
            "can be scored. Ask its host to import them.",
            code="labels_unavailable",
        )


def _answers_hidden(benchmark: Benchmark, submission: Submission) -> bool:
    return any(
        datasets.is_hidden(benchmark.tasks[k], submission.split) for k in submission.predictions
    )

"""Who may do what. Pages and routes change runs only through here."""

import dataclasses
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from glue_core import datasets, store
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, unknown
from glue_core.ingest import Submission
from glue_core.server import quota
from glue_core.server.teams import Team
from glue_core.store import Entry, Run, Transaction, trash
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
    hosted: bool
    team: Team | None = None

    @property
    def team_name(self) -> str | None:
        return self.team.name if self.team else None

    @property
    def may_submit(self) -> bool:
        return not self.hosted or self.team is not None

    @property
    def most_runs(self) -> int | None:
        """How many runs one submission may have, if there is a limit."""
        return MOST_RUNS_AT_ONCE if self.hosted else None

    def entries(self, benchmark: Benchmark, board: str) -> tuple[Entry, ...]:
        return store.entries(benchmark, board, self.team_name, everything=not self.hosted)

    def runs(self, benchmark: Benchmark) -> list[Run]:
        known = store.catalogue(benchmark)
        return known.visible_to(self.team_name) if self.hosted else list(known.runs.values())

    def faults(self, benchmark: Benchmark) -> list[str]:
        """Why runs are missing. A damaged run may be private, so only its team gets its name."""
        every = store.catalogue(benchmark).unreadable.values()
        own = [f for f in every if not self.hosted or (f.team and f.team == self.team_name)]
        advice = " Ask this board's host to do that." if self.hosted else ""
        lines = [f"{fault}{advice}" for fault in own]
        if others := len(every) - len(own):
            lines.append(
                f"{counted(others, 'run')} on this board cannot be read. Its host can see why with "
                "`glueboard board`."
            )
        return lines

    def run(self, benchmark: Benchmark, name: str) -> Run:
        visible = {run.name: run for run in self.runs(benchmark)}
        if name not in visible:
            raise NoSuchRunError(str(unknown("run", name, visible)), code="no_such_run")
        return visible[name]

    def owns(self, run: Run) -> bool:
        return self._is_mine(run.info.team) and not run.built_in

    def trial(self, plan: Plan) -> Transaction:
        """Refuse all that `save` would, and return what it would do. Nothing is scored or spent."""
        plan = self._as_own(plan)
        change = Transaction(plan.benchmark)
        saving.stage(change, plan)
        return change

    def save(self, plan: Plan) -> saving.Saved:
        """Save a plan as one's own runs. It costs a team one submission, however many they are."""
        plan = self._as_own(plan)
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
        """Change the description of one's own run."""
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
        """Open a transaction for changing these runs, which must all be one's own."""
        with store.changing(benchmark) as change:
            for name in names:
                self._check_owns(benchmark, name)
            yield change

    def remove(self, benchmark: Benchmark, name: str) -> Transaction:
        """Move one's own run to the trash."""
        with store.changing(benchmark) as change:
            self._check_owns(benchmark, name)
            change.remove(name)
        return change

    def deleted(self, benchmark: Benchmark) -> list[trash.Deleted]:
        """What is one's own in the trash."""
        return [item for item in trash.deleted(benchmark) if self._is_mine(item.team)]

    def restore(self, benchmark: Benchmark, items: Sequence[trash.Deleted]) -> Transaction:
        """Bring things of one's own back from the trash."""
        if not all(self._is_mine(item.team) for item in items):
            raise NotAllowedError(
                "That is not your run, so you cannot restore it.", code="not_your_run"
            )
        with store.changing(benchmark) as change:
            change.restore(items)
        return change

    def _as_own(self, plan: Plan) -> Plan:
        """Check a plan, and sign it. A team's new runs are private unless it publishes them."""
        plan.check()
        describing.check_destination(plan)
        wanted, stored = plan.destination, store.catalogue(plan.benchmark).runs
        for run in plan.runs:
            replaces = wanted.replace and (plan.kind == "run" or run.name in stored)
            if wanted.into or replaces:
                self._check_owns(plan.benchmark, run.name)
        if not self.hosted:
            return plan
        details = {**wanted.details, "team": self._team_name()}
        if not wanted.into:
            details = {"private": True, **details}
        self.check(plan)
        return plan.to(dataclasses.replace(wanted, details=details))

    def _team_name(self) -> str:
        if self.team is None:
            raise NotAllowedError(
                "Submitting needs a team's token. Ask this board's host for one.", code="no_token"
            )
        return self.team.name

    def _is_mine(self, team: str | None) -> bool:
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
    whole = {key for key, answers in submission.predictions.items() if not answers.partial}
    typed = benchmark.select([*submission.reported, *submission.unnamed])
    given = [*(tasks[key] for key in submission.predictions), *typed]
    _refuse_hidden([task for task in given if task.key not in whole], split)
    if not typed and not any(datasets.labels_stamp(task, split) for task in given):
        raise InputError(
            f"This server has no {split} labels for {listed(t.name for t in given)}, so nothing "
            "can be scored. Ask its host to import them.",
            code="labels_unavailable",
        )


def _answers_hidden(benchmark: Benchmark, submission: Submission) -> bool:
    return any(
        datasets.is_hidden(benchmark.tasks[k], submission.split) for k in submission.predictions
    )

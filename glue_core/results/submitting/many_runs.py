"""Sum up many runs that were scored or saved at once."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

from glue_core.analysis.average import average_of, fitting_preset, metrics_held, presets
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.datasets import Progress
from glue_core.notices import Fix, Notice, fix, notice
from glue_core.results.result import Block, Result
from glue_core.results.submitting.runs import changes_json, run_json, saved_card, scores_of
from glue_core.results.submitting.score import ScoreResult, annotated, files_json, score
from glue_core.results.table import Table, text_table
from glue_core.scoring import DRAWS, SEED, Scorecard
from glue_core.scoring.resample import remembering_draws
from glue_core.store import Run, entry_of, methods
from glue_core.submissions import Destination, Plan
from glue_core.submissions.describing import describe, with_results
from glue_core.text import PLAIN, Style, counted, first_few, listed, rounded, some_names

FEW_RUNS = 8  # are listed one by one; more are summed up by group
MOST_LINES = 20  # of the summary
MOST_WARNINGS = 6  # in the summary; the JSON has them all
_FEW_TASKS = 4  # whose scores fit in a row beside the run
_PARTICULARS = re.compile(r"'[^']*'(?:(?:, | and )'[^']*')*|[0-9.,]+")  # names and figures
_METHOD_WORDS = ("method", "model")


def unsaved_runs(
    plan: Plan,
    *,
    resamples: int = DRAWS,
    seed: int = SEED,
    hidden: bool = True,
    progress: Progress | None = None,
) -> list[Run]:
    """Score a plan's runs, without their warnings. Without `hidden`, hidden labels are not used.

    A run that has no name yet is called `model`.
    """
    if plan.needs_name:
        plan = plan.to(Destination(name="model"))
    runs = []
    with remembering_draws():
        for done, planned in enumerate(plan.runs):
            if progress:
                progress(done, len(plan.runs), "Scoring the runs")
            submission = replace(planned.submission, notices=(), problems=())
            card = score(submission, plan.benchmark, resamples=resamples, seed=seed, hidden=hidden)
            if planned.exported:
                info = planned.exported.run
            else:
                info = with_results(describe(planned, plan), planned.submission)
            runs.append(Run(info, card, unsaved=submission.predictions))
    return runs


def ranked_figure(runs: Sequence[Run]) -> Table[Any]:
    """Rank some runs, on the tasks and metrics that they all have, for a chart."""
    from glue_core.results.leaderboard.board import board  # `add` is quicker without

    entries = tuple(entry_of(run.name, [run]) for run in runs)
    benchmark, preset = entries[0].benchmark, fitting_preset(entries[0].benchmark, *entries)
    first, *others = (metrics_held(benchmark, entry) for entry in entries)
    shared = [unit for unit in first if all(unit in held for held in others)]
    average = average_of(benchmark, preset, shared, metrics=first if preset == "official" else None)
    return board(average, entries[0].split, entries).figure()


@dataclass(frozen=True)
class _ManyRuns(Result):
    plan: Plan
    runs: Sequence[Run]  # in the order of the plan's

    @property
    def benchmark(self) -> Benchmark:
        return self.plan.benchmark

    @property
    def every_run(self) -> list[Run]:
        return [*self.runs, *self.plan.unchanged]

    @cached_property
    def cards(self) -> list[Scorecard]:
        """The runs' scorecards, with the warnings on their files."""
        pairs = zip(self.runs, self.plan.runs, strict=True)
        return [annotated(run.card, planned.submission) for run, planned in pairs]

    def data(self) -> pd.DataFrame:
        return scores_of(self.every_run)

    def figure(self) -> Table[Any]:
        return ranked_figure(self.every_run)

    def remarks(self) -> list[Notice]:
        """Each warning once, with the runs that it is about."""
        kinds: dict[str, dict[Notice, list[str]]] = {}
        for run, card in zip(self.runs, self.cards, strict=True):
            for warning in self.benchmark.naming_tasks(card.warnings):
                kind = kinds.setdefault(_PARTICULARS.sub("", warning.message), {})
                kind.setdefault(warning, []).append(run.name)
        # What few runs have is more likely to be a mistake than how all the files were read.
        by_rarity = sorted(kinds.values(), key=lambda kind: sum(map(len, kind.values())))
        warnings = [*map(_said_once, by_rarity)]
        if len(warnings) > MOST_WARNINGS + 1:
            more = f"There are {len(warnings) - MOST_WARNINGS} more warnings."
            where = "Once a run is saved, its page has its own, under About."
            warnings[MOST_WARNINGS:] = [notice(f"{more} {where}", code="more_warnings")]
        return [*warnings, *self._on_the_whole()]

    def _on_the_whole(self) -> Iterator[Notice]:
        settings = {key for run in self.runs for key in run.info.settings}
        for key in (key for key in _METHOD_WORDS if key in settings):
            yield notice(
                f"{{{key}}} is a setting, so a board takes the best {key} for each task. To give "
                "each its own row, write {group} in its place.",
                code="method_as_setting",
            )
        if waiting := [run.name for run in self.runs if _lacks_labels(run)]:
            yield notice(
                f"Some tasks of {some_names(waiting)} are not scored until their labels are here.",
                fix("To download them,", command="data fetch"),
                code="labels_unavailable",
            )
        if gone := [run.name for run in self.plan.gone]:
            yield notice(
                f"The folders of {some_names(gone)} are gone, but what was saved from them still "
                "counts.",
                fix("To take a run out,", command="remove NAME"),
                code="folders_gone",
            )
        yield from _repeated_seeds(self.every_run)
        if unmatched := self.plan.unmatched:
            yield notice(
                f"Skipped {counted(len(unmatched), 'path')} with no match or no results: "
                f"{first_few(unmatched, 3)}",
                code="paths_unmatched",
            )

    def table(self) -> Table[Any]:
        rows, tasks = [], self.benchmark.tasks
        for run, planned in zip(self.runs, self.plan.runs, strict=True):
            scores = run.card.tasks if len(run.predictions) <= _FEW_TASKS else {}
            scored = {key: f" {rounded(task.score)}" for key, task in scores.items()}
            names = [tasks[key].name + scored.get(key, "") for key in run.predictions]
            names += [f"{tasks[key].name} (self-reported)" for key in run.info.reported]
            names += [f"{self.benchmark.unit_name(u)} (self-reported)" for u in run.info.unnamed]
            places = dict.fromkeys(
                str(PurePosixPath(f).parent) if "/" in f else f for f in planned.files
            )
            about = (run.name, run.info.group or "", run.info.split, rounded(run.card.score))
            rows.append((*about, ", ".join(names), first_few(places, 2)))
        return text_table(
            "Runs", ("Run", "Group", "Split", "Score", "Tasks", "From"), rows, (0, 1, 2, 4, 5)
        )


@dataclass(frozen=True)
class ScoredRuns(_ManyRuns):
    """Several runs' scores. Nothing was saved."""

    def to_json(self) -> dict[str, Any]:
        """Give each run's scores, with the name that `add` would give it."""
        runs = [
            {"name": planned.name or None, "group": planned.group, "prompt": planned.prompt}
            | {"training_seed": run.info.seed}
            | files_json(planned.submission)
            | card.to_json()
            for planned, run, card in zip(self.plan.runs, self.runs, self.cards, strict=True)
        ]
        return {"runs": runs, "unmatched": list(self.plan.unmatched)}

    def sentence(self, style: Style = PLAIN) -> str:
        """Say how many runs were scored."""
        return f"Scored {style.strong(counted(len(self.runs), 'run'))}."

    def blocks(self) -> Iterator[Block]:
        """Yield each run's scores, or one table if there are many runs."""
        if len(self.runs) > FEW_RUNS:
            yield self.table()
            return
        for planned, run, card in zip(self.plan.runs, self.runs, self.cards, strict=True):
            title = f"Prompt {planned.prompt}" if planned.prompt and not planned.name else run.name
            result = ScoreResult.of(card)
            yield f"{title}: {result.sentence()}"
            yield from result.blocks()


@dataclass(frozen=True)
class SavedRuns(_ManyRuns):
    """The runs of a tree, an export or one file, as they were saved."""

    changes: Sequence[Notice] = ()  # what saving did to what was there

    @cached_property
    def cards(self) -> list[Scorecard]:
        """List the saved runs' scorecards."""
        pairs = zip(self.runs, self.plan.runs, strict=True)
        return [saved_card(run, planned.submission) for run, planned in pairs]

    def to_json(self) -> dict[str, Any]:
        """Give the saved runs, and the names of the unchanged ones."""
        runs = [
            run_json(run, card) | {"files": planned.files}
            for planned, run, card in zip(self.plan.runs, self.runs, self.cards, strict=True)
        ]
        unchanged = [run.name for run in self.plan.unchanged]
        document = {"runs": runs, "unmatched": list(self.plan.unmatched), "unchanged": unchanged}
        return document | changes_json(self.changes)

    def sentence(self, style: Style = PLAIN) -> str:
        """Say how many runs were saved, and how many had not changed."""
        same = f"{counted(len(self.plan.unchanged), 'run')} had not changed."
        if not self.runs and self.plan.marks:
            news = "" if self.changes else " Its marks were all here already."
            return (same if self.plan.unchanged else "The zip has no runs.") + news
        if not self.runs:
            return f"Nothing new to save: {same}"
        saved = f"Saved {style.strong(counted(len(self.runs), 'run'))}."
        return f"{saved} {same}" if self.plan.unchanged else saved

    def blocks(self) -> Iterator[Block]:
        """Yield the runs, by group if there are many, and what saving changed."""
        if len(self.runs) > FEW_RUNS:
            yield from self._by_group()
        elif self.runs:
            yield self.table()
        yield from self.changes
        scores = (task for run in self.every_run for task in run.card.tasks.values())
        if any(task.partial and not task.reported for task in scores):
            ranking = fix("To rank runs on the examples they share,", command="board --shared-rows")
            yield notice(
                "Some of these scores are on a part of the examples.",
                ranking,
                code="partial_scores",
            )
        elif next_step := self._to_the_table():
            chosen = "A board shows each method with its best setting for each task."
            tuned = any(run.info.settings for run in self.every_run)
            words = chosen if tuned else "A board shows each group as one row."
            yield notice(words, next_step, code="next_step")

    def _by_group(self) -> Iterator[Block]:
        groups: dict[tuple[str, str], list[Run]] = {}
        for run in self.every_run:
            groups.setdefault((run.info.group or run.name, run.info.split), []).append(run)
        rows = []
        for (name, split), runs in list(groups.items())[:MOST_LINES]:
            keys = listed(dict.fromkeys(key for run in runs for key in run.info.settings))
            settings = f"{len(methods.by_setting(name, runs))} of {keys}" if keys else ""
            seeds = len({run.info.seed for run in runs} - {None})
            has = {k for r in runs for k in (*r.card.tasks, *r.card.unscored, *r.info.unnamed)}
            every = self.benchmark.tasks.values()
            tasks = ", ".join(task.name for task in every if {task.key, task.unit} & has)
            rows.append((name, split, str(len(runs)), settings, str(seeds or ""), tasks))
        yield text_table(
            "Groups", ("Name", "Split", "Runs", "Settings", "Seeds", "Tasks"), rows, (0, 1, 3, 5)
        )
        if len(groups) > MOST_LINES:
            yield f"There are {len(groups) - MOST_LINES:,} more."

    def _to_the_table(self) -> Fix | None:
        """For the groups' dev runs, on the tasks that they have."""
        runs = [run for run in self.every_run if run.info.split == "dev" and run.info.group]
        groups = list(dict.fromkeys(str(run.info.group) for run in runs))
        preset = "paper" if "paper" in presets(self.benchmark) else "official"
        parts = average_of(self.benchmark, preset).parts
        held = {key for run in runs for key in (*run.card.tasks, *run.info.unnamed)}
        has = [part.unit for part in parts if {part.unit, part.tasks[0].key} & held]
        if not has or len(groups) > FEW_RUNS or any("," in name for name in groups):
            return None
        return fix(
            "For a paper's table,",
            command=f"board --only {shlex.quote(','.join(groups))} --preset {preset}"
            + (f" --tasks {','.join(has)}" if len(has) < len(parts) else "")
            + (f" --benchmark {self.benchmark.key}" if self.benchmark.key != "glue" else "")
            + " -o table.tex",
        )


def _said_once(alike: Mapping[Notice, Sequence[str]]) -> Notice:
    """Of warnings that differ only in their figures, the first."""
    (first, names), *rest = alike.items()
    others = list(dict.fromkeys(name for _, runs in rest for name in runs if name not in names))
    more = f" There are warnings of this kind for {some_names(others)} too." if others else ""
    return notice(f"({some_names(names)}) {first.message}{more}", *first.fixes, code=first.code)


def _repeated_seeds(runs: Sequence[Run]) -> Iterator[Notice]:
    """As where both lr1e-4 and lr1e-04 are folders."""
    seen: dict[object, str] = {}
    for run in (run for run in runs if run.info.settings and run.info.seed is not None):
        for task in run.card.tasks:
            key = (run.info.group, run.info.split, methods.order(run), run.info.seed, task)
            if (first := seen.setdefault(key, run.name)) != run.name:
                yield notice(
                    f"{first} and {run.name} have the same setting and seed. Both count.",
                    code="same_seed_twice",
                )
                return


def _lacks_labels(run: Run) -> bool:
    tasks = load_benchmark(run.info.benchmark).tasks
    return any(tasks[key].split(run.info.split).public for key in run.card.unscored)

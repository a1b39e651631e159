"""The commands as functions, for notebooks and training loops."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, Literal, TypeVar, cast, get_args

import pandas as pd

from glue_core import store, submissions
from glue_core.analysis.average import average_of
from glue_core.benchmark import load_benchmark
from glue_core.errors import unknown
from glue_core.ingest.options import OPTIONS, ReadOptions
from glue_core.render.notebook import Document, Rows, shown
from glue_core.results import frames
from glue_core.results.check import check as checks
from glue_core.results.comparison import compare as comparisons
from glue_core.results.diagnostics import diagnose as diagnoses
from glue_core.results.leaderboard import board as boards
from glue_core.results.leaderboard.filters import Where
from glue_core.results.lookup import Query
from glue_core.results.submitting import adding, runs, unsaved
from glue_core.scoring import DRAWS, SEED
from glue_core.store.record import Publish
from glue_core.submissions import Results, describing, saving
from glue_core.submissions.plan import several_runs
from glue_core.text import items

Names = str | Sequence[str]
SplitName = Literal["dev", "test"]
Function = TypeVar("Function", bound=Callable[..., Any])


class _Default(str):
    """A default that can be told from the same word, given by the caller."""


_OFFICIAL = _Default("official")


def _with_read_options(*, many_runs: bool) -> Callable[[Function], Function]:
    """Show the fields of `ReadOptions` in the place of `**options`, and take no other keyword."""
    keywords = [
        inspect.Parameter(
            name, inspect.Parameter.KEYWORD_ONLY, default=False if option.is_switch else None
        )
        for name, option in OPTIONS.items()
        if many_runs or not option.many_runs
    ]

    def decorate(function: Function) -> Function:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        signature = signature.replace(parameters=[*parameters, *keywords])

        @wraps(function)
        def call(*arguments: Any, **given: Any) -> Any:
            signature.bind(*arguments, **given)  # raises TypeError, as any function would
            return function(*arguments, **given)

        call.__signature__ = signature  # type: ignore[attr-defined]
        return cast("Function", call)

    return decorate


@_with_read_options(many_runs=True)
def score(
    results: Results,
    *,
    benchmark: str = "glue",
    resamples: int = DRAWS,
    seed: int = SEED,
    **options: Any,
) -> Any:
    """Score predictions without saving them.

    `results` is a file, a folder, a zip, or a list of those. It can also be a dict from each task
    to its predictions: a list, a NumPy array, a tensor, a Series or the output of
    `Trainer.predict`. Predictions can be labels, class numbers, probabilities or logits. If you
    pass `task`, `results` can be that task's predictions alone.

    `labels` says what the class numbers mean, as in `["contradiction", "neutral", "entailment"]`.
    It can also be a dict from tasks to such lists.

    `extract` finds the label in each answer that a language model wrote. `answers` gives a
    prompt's own words, as in `{"yes": "entailment", "no": "not_entailment"}`, and `extract_pattern`
    is a regular expression to use instead of the built-in rule. `filter` and `prompt` choose among
    those of lm-evaluation-harness. `epoch` chooses among the evaluations of a training log.
    `section` is MNLI's, for scores that do not say whether they are matched or mismatched.

    `results` can also be scores without predictions, such as `{"cola": 62.6}`. A table of several
    models' scores returns a dict with its `runs`. `metrics` gives the order of a pair of numbers
    there, as in `{"mrpc": "f1/accuracy"}`. A tree of runs, read by a `pattern` as in `add`, returns
    such a dict too.

    The scorecard's `warnings` say what looks wrong. Bad input raises `InputError`.
    """
    plan = submissions.plan(results, load_benchmark(benchmark), ReadOptions.parse(options))
    if plan.kind == "runs" and not any(run.model or run.seed for run in plan.runs):
        raise several_runs(plan)  # one prompt at a time, so that a scorecard is returned
    return shown(unsaved.score_plan(plan, resamples=resamples, seed=seed))


@_with_read_options(many_runs=True)
def add(
    results: Results,
    name: str | None = None,
    *,
    into: str | None = None,
    group: str | None = None,
    seed: int | None = None,
    description: str = "",
    link: str = "",
    parameters: int | str | None = None,
    metadata: Mapping[str, str | float] | None = None,
    settings: Mapping[str, str | float] | None = None,
    replace: bool = False,
    publish: Publish | None = None,
    benchmark: str = "glue",
    **options: Any,
) -> Any:
    """Score predictions as `score` does, and save them: as the run `name`, or `into` a run.

    Give the runs of one method the same `group`. `seed` is the seed that this run was trained with,
    and `settings` is what else varies in the group, as in `{"lr": 3e-4}`. A board shows the group
    with its best setting for each task. `metadata` is your own text and numbers, such as latency.
    Nothing is overwritten without `replace`, and what is overwritten stays in the trash for 7 days.
    On a board with teams the run is private, unless `publish` is True or `"scores"`.

    It returns the scorecard. With a `pattern` such as `"{group}/{task}/seed{seed}"`, `results` is
    a folder of many runs. Any other key, such as `{lr}`, is a setting. It then returns a dict with
    the saved `runs`, the `unchanged` ones and the `unmatched` folders.
    So it does when the files have several prompts for one task: each is saved as `name-PROMPT`.
    A table of scores and a zip from `glueboard export` need no name, and also return such a dict.
    """
    destination = describing.destination(
        name,
        into,
        group,
        replace,
        description=description,
        link=link,
        parameters=parameters,
        seed=seed,
        metadata=metadata,
        settings=settings,
        publish=publish,
    )
    chosen, read_options = load_benchmark(benchmark), ReadOptions.parse(options)
    plan = submissions.plan(results, chosen, read_options, destination=destination)
    return shown(adding.result(saving.save(plan)))


def edit(
    run: Names,
    *,
    name: str | None = None,
    group: str | None = None,
    seed: int | None = None,
    description: str | None = None,
    link: str | None = None,
    parameters: int | str | None = None,
    metadata: Mapping[str, str | float | None] | None = None,
    settings: Mapping[str, str | float] | None = None,
    task: str | None = None,
    publish: Publish | None = None,
    benchmark: str = "glue",
) -> None:
    """Rename, describe or group a run, or every run in a group.

    `run` can also be several names, in which `*` stands for any text.

    An empty `group` takes the run out of its group. `metadata` is merged with the run's existing
    metadata, and a value of None removes a key. With `task`, the metadata is for that task only.
    `publish` says what visitors to a hosted board see: True (all), `"scores"` or False (nothing).
    """
    changes: dict[str, Any] = {"name": name, "group": group, "seed": seed, "metadata": metadata}
    changes |= {"description": description, "link": link, "parameters": parameters}
    runs.edit(
        load_benchmark(benchmark), run, task=task, settings=settings, publish=publish, **changes
    )


def board(
    split: SplitName = "dev",
    *,
    tasks: Names = (),
    preset: str = _OFFICIAL,
    weights: str | Mapping[str, float] | None = None,
    rank_by: Literal["mean", "rank", "rescaled"] = "mean",
    groups: Literal["mean", "median"] = "mean",
    select: Literal["best", "none"] = "best",
    baselines: bool = False,
    only: Names = (),
    where: Where = None,
    columns: Names = (),
    shared_rows: bool = False,
    benchmark: str = "glue",
) -> Rows:
    """Rank models. Returns the rows as `glueboard board` prints them in JSON.

    `groups` chooses the mean or the median of a group's seeds. `only` names the models to show,
    with `*` for any text. With `select="none"`, each setting of a method is a row of its own.
    `columns` names the metadata to show. On the result, `chart(x="latency")` plots the score
    against any numeric metadata.

    `where` keeps some models, and ranks them among themselves: `{"backbone": "roberta-base"}`, or
    `["family=peft", "year>=2023"]`. Unless you pass `preset` or `tasks`, that is on the tasks that
    most of them share.

    `shared_rows` ranks the runs on the examples that they all answer, so that runs on a subset get
    a rank. `only` then chooses the runs, and the default tasks are those that they share.
    """
    chosen, key = load_benchmark(benchmark), _split(split)
    average = average_of(
        chosen, preset or "official", tasks, weights=weights, method=rank_by, groups=groups
    )
    return Rows(
        boards.board(
            average,
            f"paper-{key}" if baselines else key,
            only=only,
            select=select,
            columns=columns,
            shared_rows=shared_rows,
            tasks_chosen=bool(items(tasks)),
            where=where,
            preset_chosen=bool(preset) and preset is not _OFFICIAL,
        )
    )


@_with_read_options(many_runs=False)
def check(
    scores: Results,
    backbone: str | None = None,
    *,
    against: Results = None,
    benchmark: str = "glue",
    **options: Any,
) -> Document:
    """Say whether dev scores are usual for a backbone. Returns what `glueboard check` prints.

    `scores` is a dict such as `{"cola": 53, "mrpc_f1": 89.2}`, the name of a model, or anything
    that `score` takes. `backbone` is by default the model's own. With `against`, a model's name or
    such a dict, each task also lists what could explain the gap to it.
    """
    query = Query(load_benchmark(benchmark), ReadOptions.parse(options))
    return Document(checks.check(scores, query, backbone, against))


@_with_read_options(many_runs=False)
def compare(
    a: Results,
    b: Results,
    *,
    tasks: Names = (),
    preset: str | None = None,
    margin: float | None = None,
    categories: str | None = None,
    resamples: int = DRAWS,
    seed: int = SEED,
    benchmark: str = "glue",
    **options: Any,
) -> Document:
    """Compare model B with model A. Returns the result as `glueboard compare` prints it in JSON.

    Each is the name of a run, a group or a published model, or anything that `score` takes.
    With `margin`, the result's `margin` says whether B is at most that many points worse.
    `categories` names a set, whose gaps a notebook and the frame then show in place of the tasks.
    """
    query = Query(load_benchmark(benchmark), ReadOptions.parse(options), resamples, seed)
    return Document(comparisons.compare(a, b, query, tasks, preset, margin, categories))


@_with_read_options(many_runs=False)
def diagnose(
    a: Results,
    *,
    failures: str | None = None,
    tags: str | None = None,
    resamples: int = DRAWS,
    seed: int = SEED,
    benchmark: str = "glue",
    **options: Any,
) -> Document:
    """Score a model by category. Returns what `glueboard diagnose` prints in JSON.

    `a` is the name of a run or a group, or anything that `score` takes. To list the examples that
    the model gets wrong, set `failures` to a category or to `"All"`. The categories are AX's,
    unless `task` names another task that has some, or `tags` names categories that you added.
    """
    query = Query(load_benchmark(benchmark), ReadOptions.parse(options), resamples, seed)
    return Document(diagnoses.diagnose(a, query, failures, tags))


def scores(split: SplitName = "dev", *, benchmark: str = "glue") -> pd.DataFrame:
    """List every saved run's scores: a row for each run, task and metric, with its metadata."""
    stored, wanted = store.catalogue(load_benchmark(benchmark)).runs.values(), _split(split)
    return runs.scores_of([run for run in stored if run.info.split == wanted])


def examples(
    *runs: Results,
    task: str,
    split: SplitName | None = None,
    probabilities: bool = False,
    benchmark: str = "glue",
) -> pd.DataFrame:
    """List a task's examples in order: the inputs, `gold`, `tags` and each run's prediction.

    A group gives a column for each of its seeds. A run of free text also has `raw answer: NAME`.
    With `probabilities`, a run that has them also has `p(LABEL): NAME` for each label.
    """
    query = Query(load_benchmark(benchmark), ReadOptions(task, split))
    return frames.examples(runs, query, probabilities=probabilities)


def _split(name: str) -> str:
    if name not in get_args(SplitName):
        raise unknown("split", name, get_args(SplitName))
    return name

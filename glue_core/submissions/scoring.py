"""Read a submission, downloading the labels that it needs, and score it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType

from glue_core import corpus, intake
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.benchmark.registry import SHIPPED
from glue_core.corpus import Progress
from glue_core.errors import CorpusMissingError
from glue_core.intake import Hints, InMemory, Submission, Upload
from glue_core.notices import fix, notice
from glue_core.scoring import DRAWS, SEED, Scorecard, score_run
from glue_core.text import listed

_NO_HINTS = Hints()


def read(
    uploads: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints = _NO_HINTS,
    per_file: Mapping[str, Hints] = MappingProxyType({}),
    *,
    download: bool = True,
    progress: Progress | None = None,
) -> Submission:
    """Bad content raises nothing: it is listed in `problems`. `per_file` is by `Reading.file`."""
    fetch = partial(corpus.ensure_labels, progress=progress) if download else None
    submission = intake.read(uploads, benchmark, hints, per_file, fetch)
    if submission.problems and (other := _meant_for(submission, benchmark)):
        advice = notice(
            f"The files are named like {other.name}'s.", fix("If so,", benchmark=other.key)
        )
        return replace(submission, problems=(*submission.problems, advice))
    return submission


def read_splits(
    uploads: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints = _NO_HINTS,
    *,
    assume: str = "dev",
    download: bool = True,
    progress: Progress | None = None,
) -> list[Submission]:
    """As `read`, with a submission for each split that the files hold."""
    fetch = partial(corpus.ensure_labels, progress=progress) if download else None
    return intake.read_splits(uploads, benchmark, hints, fetch, assume=assume)


def scorecard(
    submission: Submission,
    benchmark: Benchmark,
    *,
    resamples: int = DRAWS,
    seed: int = SEED,
    hidden: bool = True,
) -> Scorecard:
    submission.check()
    card = score_run(
        benchmark,
        submission.split,
        submission.predictions,
        submission.reported,
        resamples=resamples,
        seed=seed,
        hidden=hidden,
    )
    return annotated(card, submission)


def annotated(card: Scorecard, submission: Submission) -> Scorecard:
    """With what the intake noticed, and why labels could not be had."""
    reasons = {
        key: f"The labels could not be downloaded. {reason}"
        for key, reason in submission.unavailable.items()
        if key in card.unscored
    }
    return card.model_copy(
        update={
            "warnings": (*submission.notices, *card.warnings),
            "unscored": {**card.unscored, **reasons},
        }
    )


def check_scored(submission: Submission, benchmark: Benchmark) -> None:
    """Raise if nothing can be scored because public labels could not be had."""
    tasks = [benchmark.tasks[key] for key in submission.predictions]
    scorable = any(corpus.labels_stamp(task, submission.split) for task in tasks)
    if submission.unavailable and not scorable and not submission.reported:
        names = listed(benchmark.tasks[key].name for key in submission.unavailable)
        raise CorpusMissingError(
            f"Nothing can be scored: the {submission.split} labels of {names} are not on this "
            f"machine. {next(iter(submission.unavailable.values()))}"
        )


def _meant_for(submission: Submission, benchmark: Benchmark) -> Benchmark | None:
    """Another built-in benchmark, if a file has the name of a task that only that one has."""
    files = (*submission.skipped, *(reading.file for reading in submission.readings))
    names = {file.rpartition("/")[2] for file in files}
    for other in map(load_benchmark, SHIPPED):
        if any(t.file in names and t.key not in benchmark.tasks for t in other.tasks.values()):
            return other
    return None

"""What could explain a score that is unusual, or that differs from a paper's. None is certain."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median
from typing import NamedTuple

from glue_core.analysis.check.outcomes import Score, TaskCheck, in_one_of, scores_on
from glue_core.analysis.check.usual import has_f1_and_accuracy, seed_spread
from glue_core.analysis.estimates import in_examples, points_are, rows_scored
from glue_core.scoring.resample import Z
from glue_core.scoring.standard_errors import accuracy_for, f1_for, standard_error
from glue_core.store import Entry, published
from glue_core.text import as_shown, rounded


class Cause(NamedTuple):
    """One possible explanation, with its evidence."""

    code: str
    message: str


@dataclass(frozen=True)
class Shortfall:
    """A checked score beside the one that it was meant to reach."""

    check: TaskCheck
    other: Entry
    theirs: Score
    mine: float
    points: float  # theirs minus the checked one


def shortfall(check: TaskCheck, other: Entry) -> Shortfall | None:
    """Set a score beside another model's on that task, if both have one."""
    if not (scores := scores_on(other, check.task)):
        return None
    theirs, mine = in_one_of(scores, [check.score.metric]), check.score.value
    if theirs.value is None or mine is None:
        return None
    return Shortfall(check, other, theirs, mine, theirs.value - mine)


def causes(check: TaskCheck, backbone: str | None, gap: Shortfall | None) -> list[Cause]:
    """List the explanations, those with the best evidence first."""
    if check.outcome == "collapsed":
        return [_collapse(check)]
    found = list(_of_gap(gap, backbone)) if gap and as_shown(gap.points) else []
    codes = {cause.code for cause in found}
    found += [cause for cause in _of_outcome(check) if cause.code not in codes]
    if check.outcome == "low" and not {"metric", "collapse"} & {cause.code for cause in found}:
        found.append(_training(check))
    return found


def _training(check: TaskCheck) -> Cause:
    """Give the commonest reason for a low score."""
    task, (metric, value, _) = check.task, check.score
    dev, lead = task.split("dev"), "Training may have stopped short."
    error = standard_error(task, "dev", metric, value or 0, dev.rows)
    if metric in dev.floor and (value or 0) < dev.floor[metric] + Z * error:
        floor = rounded(dev.floor[metric])
        lead = f"Always giving the same answer scores {floor}, so training may have failed."
    return Cause("training", f"{lead} Try other seeds, learning rates and numbers of epochs.")


def _collapse(check: TaskCheck) -> Cause:
    entry, task = check.entry, check.task
    evidence = "This is the score of a model that gives every example one answer."
    if entry.answered(task.key):
        evidence = "The model gives every example, or nearly every one, the same answer."
    advice = "Training may have failed: try a lower learning rate, more warm-up or another seed."
    return Cause("collapse", f"{evidence} {advice}")


def _of_outcome(check: TaskCheck) -> Iterator[Cause]:
    """Explain a score by what is known of the run itself."""
    outcome, value, entry, task = check.outcome, check.score.value, check.entry, check.task
    if value is None:
        return
    is_lone_number = len(scores_on(entry, task)) == 1 and check.score.metric == "accuracy"
    may_be_f1 = has_f1_and_accuracy(task) and is_lone_number and (check.score.unnamed or entry.runs)
    if may_be_f1 and rounded(value) == rounded(task.split("dev").floor.get("f1")):
        yield Cause("collapse", "If this is F1, it is that of one answer to every example.")
    if outcome not in ("low", "high") or check.usual.range is None:
        return
    low, high = check.usual.range
    if may_be_f1:
        accuracy = accuracy_for(value, task, "dev")
        if low <= accuracy <= high:
            evidence = f"that would go with an accuracy near {rounded(accuracy)}, which is usual"
            yield Cause("metric", f"The score may be F1, not accuracy: {evidence}.")
    if outcome == "low":
        yield from _own_best_epoch(check, value)
        return
    started = entry.protocol.from_mnli.get(task.key)
    if started or (started is None and task.often_from_mnli):
        did = "It started" if started else "It may have started"
        yield Cause("starts_from_mnli", f"{did} from MNLI, which the references did not.")
    if not (started or entry.comes_with_glueboard):
        yield Cause("leak", "Dev examples may have reached the training data.")


def _of_gap(gap: Shortfall, backbone: str | None) -> Iterator[Cause]:
    yield from _metric(gap)
    if gap.theirs.metric != gap.check.score.metric:
        return  # the two numbers have no gap to explain
    yield from _other_backbone(gap, backbone)
    yield from _from_mnli(gap, same_backbone=gap.other.backbone in (None, backbone))
    yield from _subset(gap)
    best_epoch, noise = list(_best_epoch(gap)), list(_noise(gap))
    is_stated = gap.other.protocol.best_on_dev.get(gap.check.task.key)
    if is_stated or not noise or any(_own_best_epoch(gap.check, gap.mine)):
        yield from best_epoch
    yield from noise


def _metric(gap: Shortfall) -> Iterator[Cause]:
    task, mine, theirs = gap.check.task, gap.check.score, gap.theirs
    names = [task.metric_name(score.metric) for score in (theirs, mine)]
    converted = ""
    if has_f1_and_accuracy(task):
        convert, into = (f1_for, "F1") if mine.metric == "accuracy" else (accuracy_for, "accuracy")
        equivalent = convert(gap.mine, task, "dev")
        converted = f" Yours would go with an {into} near {rounded(equivalent)}."
        is_nearer = abs(gap.mine + gap.points - equivalent) < abs(gap.points)
        if theirs.unnamed and mine.metric == "accuracy" and is_nearer:
            is_mean = task.unit in gap.other.protocol.mean_of_two
            kind = "is the mean of F1 and accuracy" if is_mean else "is not named, and may be F1"
            yield Cause("metric", f"Their metric {kind}.{converted}")
    if theirs.metric != mine.metric:
        verb = "is taken to be" if theirs.unnamed else "is"
        yield Cause("metric", f"Their score {verb} {names[0]}, and yours {names[1]}.{converted}")


def _other_backbone(gap: Shortfall, backbone: str | None) -> Iterator[Cause]:
    if backbone and gap.other.backbone not in (None, backbone):
        yield Cause("backbone", f"Their backbone is {gap.other.backbone}, not {backbone}.")


def _from_mnli(gap: Shortfall, *, same_backbone: bool) -> Iterator[Cause]:
    task, usual = gap.check.task, gap.check.usual
    theirs, mine = (e.protocol.from_mnli.get(task.key) for e in (gap.other, gap.check.entry))
    if gap.points < 0 or mine:
        return
    is_above = usual.range is not None and gap.mine + gap.points > usual.range[1]
    aim = f" Without that, about {usual.median:.0f} is the score to aim for." if is_above else ""
    if theirs:
        yield Cause("starts_from_mnli", f"They started from a model fine-tuned on MNLI.{aim}")
    elif theirs is None and task.often_from_mnli and is_above and same_backbone:
        guess = "Their score is above the usual range, so they may have started from MNLI."
        yield Cause("starts_from_mnli", guess + aim)


def _subset(gap: Shortfall) -> Iterator[Cause]:
    task, other = gap.check.task, gap.other
    if (name := other.protocol.dev_subset) != gap.check.entry.protocol.dev_subset and name:
        rows, whole = rows_scored(other, task), task.split("dev").rows
        size = f": {rows:,} of its {whole:,} examples" if rows else ""
        where = published.subset_in_words(other.benchmark.key, name)
        yield Cause("dev_subset", f"They scored {where}{size}.")
    elif gap.check.on_part_of_dev and not name:
        yield Cause("dev_subset", "Your score is on a part of dev, and theirs on the whole.")


def _best_epoch(gap: Shortfall) -> Iterator[Cause]:
    check = gap.check
    theirs, mine = (e.protocol.best_on_dev.get(check.task.key) for e in (gap.other, check.entry))
    if gap.points < 0 or mine or theirs is False:
        return
    lead = "They report" if theirs else "They may report"
    own = [cause.message for cause in _own_best_epoch(check, gap.mine)]
    evidence = own or list(_published_gain(check))
    yield Cause("best_epoch", " ".join([f"{lead} the best epoch on dev.", *evidence]))


def _own_best_epoch(check: TaskCheck, score: float) -> Iterator[Cause]:
    """Read the highest score from the run's own log, if that is above the one that counts."""
    metric = check.score.metric
    logs = (run.info.history.get(check.task.key, ()) for run in check.entry.runs)
    curves = [[point for point in log if metric in point] for log in logs]
    peaks = [max(curve, key=lambda point: float(point[metric])) for curve in curves if curve]
    if not peaks or as_shown(best := fmean(float(p[metric]) for p in peaks)) <= as_shown(score):
        return
    unit = next((unit for unit in ("epoch", "step") if unit in peaks[0]), None)
    when = f" at {unit} {float(peaks[0][unit]):,.10g}" if unit and len(peaks) == 1 else ""
    whose = "Your log peaks" if len(peaks) == 1 else "On average, your logs peak"
    message = f"{whose} at {rounded(best)}{when}, {rounded(best - score)} points above this score."
    yield Cause("best_epoch", message)


def _published_gain(check: TaskCheck) -> Iterator[str]:
    for entry in dict.fromkeys(reference.entry for reference in check.usual.references):
        seeds = published.seeds_of(entry, check.task.key, check.score.metric)
        if best := [seed.best for seed in seeds if seed.best is not None]:
            gain = median(best) - median(seed.last for seed in seeds)
            yield f"In the logs of {entry.name}, that is {rounded(gain)} points above the last."


def _noise(gap: Shortfall) -> Iterator[Cause]:
    task, metric = gap.check.task, gap.check.score.metric
    spread = seed_spread(task, metric, gap.mine)
    if abs(gap.points) > Z * math.sqrt(2) * spread:
        return
    sentences = [f"It could be noise: a seed moves this score by about {rounded(spread)}."]
    if metric == "accuracy" and not (gap.check.on_part_of_dev or gap.other.protocol.dev_subset):
        examples = in_examples(gap.points, task, task.split("dev").rows)
        sentences.append(points_are(gap.points, examples))
    yield Cause("noise", " ".join(sentences))

"""Methods that tried several settings: which were chosen, and the score without that choice."""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from statistics import fmean

import numpy as np

from glue_core.analysis.average import Average, Part
from glue_core.predictions import Floats
from glue_core.store import Entry, Run, methods
from glue_core.store.halves import halves
from glue_core.store.metadata import Metadata
from glue_core.text import counted, listed, some_names

MOST_NAMED = 6  # settings or runs in a sentence; more are counted
HELD_OUT = "Held-out"
ABOUT_HELD_OUT = (
    "The held-out score is the score without tuning on dev: the setting is chosen on a random half "
    "of the examples, and scored on the other half."
)


def tuned(entry: Entry, average: Average) -> Entry:
    """Choose a method's settings by this average's metrics, and by its mean or median."""
    if not entry.settings_tried:
        return entry
    metrics = {part.unit: part.metrics for part in average.parts}
    return (
        methods.method(entry.name, entry.settings_tried, entry.tuned_on, metrics, average.groups)
        or entry
    )


def selected(entry: Entry, average: Average) -> dict[str, Metadata]:
    """Give by unit the setting that a method has on each of the average's swept tasks."""
    units = (part.unit for part in average.parts if part.unit in entry.chosen)
    return {unit: entry.chosen[unit].setting for unit in units if entry.chosen[unit].setting}


def rivals(entry: Entry, part: Part) -> dict[Entry, list[float]]:
    """Give the settings that a method tried on a part, with their seeds' dev scores."""
    among = entry.settings_tried if entry.split == "dev" else entry.tuned_on
    return methods.rivals(among, part.unit, part.metrics) if part.unit in entry.chosen else {}


def passed_over(entry: Entry, part: Part) -> dict[Entry, int]:
    """Find the settings with too few seeds on dev to be chosen for a part, and count the seeds."""
    if part.tasks[0].diagnostic:  # it has the setting of the task whose model answers it
        return {}
    tried = rivals(entry, part)
    enough = methods.with_enough_seeds(tried)
    return {
        setting: len(seeds)
        for setting, seeds in tried.items()
        if setting not in enough and not _is_chosen(setting, entry, part)
    }


def settings_passed_over(entry: Entry, average: Average) -> dict[str, list[Metadata]]:
    """List by unit the settings that had too few seeds to be chosen."""
    by_unit = {part.unit: passed_over(entry, part) for part in average.parts}
    return {
        unit: [tried.setting for tried in skipped] for unit, skipped in by_unit.items() if skipped
    }


def _is_chosen(setting: Entry, entry: Entry, part: Part) -> bool:
    """Whether a method has this setting on a part. On test, that may be the only one it ran."""
    return methods.order(setting.runs[0]) == methods.order(entry.chosen[part.unit].runs[0])


@lru_cache(maxsize=256)
def settings_tried(entry: Entry, average: Average) -> tuple[int, int]:
    """Count the fewest and the most settings on any task. A run or plain group has one."""
    counts = [count for part in average.parts if (count := len(rivals(entry, part)))] or [1]
    return min(counts), max(counts)


def count_in_words(counts: tuple[int, int]) -> str:
    """Word the fewest and the most settings, such as `2 to 4 settings`."""
    fewest, most = counts
    number = f"{fewest} to {most}" if fewest < most else str(most)
    return f"{number} setting{'s' if most > 1 else ''}"


def has_chosen(entry: Entry, average: Average) -> bool:
    """Whether an entry chose among several settings on any of the average's tasks."""
    return settings_tried(entry, average)[1] > 1


@lru_cache(maxsize=1024)
def held_out(entry: Entry, average: Average, part: Part) -> float:
    """Give a dev score without the gain from choosing a setting; NaN without predictions."""
    value, among = average.value(entry, part)[0], methods.with_enough_seeds(rivals(entry, part))
    if entry.split != "dev" or average.shared or math.isnan(value):
        return math.nan
    if len(among) < 2:
        return value
    scores = []
    for setting in among:
        runs = [run for run in setting.runs if all(t.key in run.card.tasks for t in part.tasks)]
        if not runs or (seeds := _on_halves(runs, part)) is None:
            return math.nan
        scores.append(np.median(seeds, axis=0) if average.groups == "median" else seeds.mean(0))
    return cross_fitted(np.array(scores))


def cross_fitted(scores: Floats) -> float:
    """Choose a setting on each half, and average its scores on the other half.

    `scores` is settings by halves by splits.
    """
    best = np.nan_to_num(scores.round(9), nan=-math.inf).argmax(axis=0)
    scored = np.take_along_axis(scores[:, ::-1], best[None], axis=0).ravel()
    known = scored[~np.isnan(scored)]
    return fmean(known) if 2 * len(known) >= len(scored) else math.nan


def gains(entry: Entry, average: Average) -> list[float]:
    """Give for each part the points that it owes to choosing on dev."""
    return [average.value(entry, p)[0] - held_out(entry, average, p) for p in average.parts]


def unequal_tuning(entries: Iterable[Entry], average: Average) -> Iterator[str]:
    """Say so if methods tried different numbers of settings."""
    names: dict[tuple[int, int], list[str]] = {}
    for entry in entries:
        names.setdefault(settings_tried(entry, average), []).append(entry.name)
    if len(names) > 1:
        clauses = [f"{some_names(alike)} tried {count_in_words(n)}" for n, alike in names.items()]
        yield (
            f"Tuning was unequal: {listed(clauses)}. Trying more settings gives a higher dev score "
            "by chance alone."
        )


def not_counted(entries: Iterable[Entry], average: Average) -> Iterator[str]:
    """Say which settings were passed over, and which of a method's runs have no settings."""
    for entry in entries:
        if entry.settings_tried:
            yield from _with_few_seeds(entry, average)
            yield from _without_settings(entry, average)


def _with_few_seeds(entry: Entry, average: Average) -> Iterator[str]:
    """Name the settings that were passed over, each with its task."""
    settings = [
        f"{methods.in_words(setting.setting)} on {part.name} ({seeds} of "
        f"{_most_seeds(entry, part)} seeds)"
        for part in average.parts
        for setting, seeds in passed_over(entry, part).items()
    ]
    if settings:
        yield (
            f"For {entry.name}, {some_names(settings, most=MOST_NAMED)} "
            f"{'was' if len(settings) == 1 else 'were'} passed over. A setting needs at least half "
            "as many seeds as the fullest one."
        )


def _without_settings(entry: Entry, average: Average) -> Iterator[str]:
    """Name the runs that have a swept task but no settings, and so no part in its score."""
    swept = selected(entry, average)
    names = [
        run.name
        for tried in entry.settings_tried
        if not tried.setting
        for run, seed in zip(tried.runs, tried.seeds, strict=True)
        if any(methods.has_unit(seed, unit) for unit in swept)
    ]
    if names:
        yield (
            f"{some_names(names, most=MOST_NAMED)} {'has' if len(names) == 1 else 'have'} no "
            f"settings, so {entry.name} counts only its other runs where they have the task."
        )


def fewer_seeds_notes(entries: Iterable[Entry], average: Average) -> Iterator[str]:
    """Say so where a setting won with fewer seeds than another had, as when one crashed."""
    for entry in entries:
        for part in average.parts:
            for setting, seeds in rivals(entry, part).items():
                if _is_chosen(setting, entry, part) and len(seeds) < _most_seeds(entry, part):
                    yield (
                        f"On {part.name}, {entry.name} takes {methods.in_words(setting.setting)}, "
                        f"which has {counted(len(seeds), 'seed')}. Another setting has "
                        f"{_most_seeds(entry, part)}."
                    )


def _most_seeds(entry: Entry, part: Part) -> int:
    """Count the seeds of a method's fullest setting on a part."""
    return max(map(len, rivals(entry, part).values()))


def _on_halves(runs: list[Run], part: Part) -> Floats | None:
    """Seeds by halves by splits."""
    keys = [f"{task}/{metric}" for task, metric in part.metrics]
    seeds = [halves(run) for run in runs]
    if not all(key in seed for seed in seeds for key in keys):
        return None
    return np.asarray(np.mean([[seed[key] for key in keys] for seed in seeds], axis=1))

"""The baselines by name, and the settings that each one takes."""

from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import product
from typing import Any

from glue_core.errors import InputError, unknown
from glue_core.models.job import Job, Outcome
from glue_core.models.neural.settings import Architecture, Recipe, Schedule
from glue_core.models.runtime import check_device, require
from glue_core.notices import fix

LINEAR_TRAIN_ROWS = 100_000

# A pass over frozen vectors takes a second or so, so heads alone can afford more of them.
_HEADS_ONLY = Recipe(architecture=Architecture(layers=0), schedule=Schedule(max_checks=15))

RECIPES = {
    "cbow": _HEADS_ONLY,
    "sentence-encoder": replace(_HEADS_ONLY, reads="sentences"),
    **{
        f"bilstm-{training}{attention}{contextual}": Recipe(
            reads="contextual" if contextual else "words",
            multitask=training == "multitask",
            architecture=Architecture(attention=bool(attention)),
        )
        for training, attention, contextual in product(
            ("singletask", "multitask"), ("", "-attention"), ("", "-contextual")
        )
    },
}
NAMES = ("majority", "tfidf", "hypothesis-only", *RECIPES)


def check(name: str, settings: Mapping[str, Any]) -> None:
    """Refuse a name that is no baseline, and a setting that it would ignore."""
    if name not in NAMES:
        if name.startswith("bilstm"):
            raise InputError(
                f"There is no baseline '{name}'. A BiLSTM is bilstm-singletask or "
                "bilstm-multitask. You can add -attention, -contextual or both, in that order."
            )
        raise unknown("baseline", name, NAMES)
    if unused := [setting for setting in settings if setting not in _settings_of(name)]:
        raise InputError(
            f"The baseline {name} does not use one of these settings.",
            fix("To run it,", **{unused[0]: False}),
        )
    if {"encoder", "word_vectors"} <= settings.keys():
        raise InputError("Word vectors come from a file or from an encoder. Give only one of them.")
    if settings.get("learning_rate", 1) <= 0:
        raise InputError("The learning rate must be above 0, such as 0.001.")


def run(job: Job, name: str, settings: Mapping[str, Any]) -> Outcome:
    """Train the baseline `name`, with `settings` in place of its defaults, and answer the job."""
    check(name, settings)
    if name == "majority":
        from glue_core.models import majority

        return majority.run(job)
    if name not in RECIPES:
        from glue_core.models import tfidf

        rows = settings.get("train_rows", LINEAR_TRAIN_ROWS)
        return tfidf.run(job, rows, last_input_only=name == "hypothesis-only")
    require("torch", "transformers", "sentence_transformers")
    from glue_core.models.neural import baseline

    recipe = _adjusted(RECIPES[name], settings)
    check_device(recipe.runtime.device)
    return baseline.run(job, recipe)


def _settings_of(name: str) -> set[str]:
    if name not in RECIPES:
        return set() if name == "majority" else {"train_rows"}
    recipe = RECIPES[name]
    taken = {"train_rows", "encoder", "head_hidden", "dropout", "device", "precision"}
    taken |= {field.name for field in fields(Schedule)}
    if recipe.reads == "words":
        taken.add("word_vectors")
    if recipe.architecture.layers:
        taken |= {"layers", "hidden", "max_tokens"}
    return taken


def _adjusted(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    def own(record: Any) -> dict[str, Any]:
        return {f.name: settings[f.name] for f in fields(record) if f.name in settings}

    return replace(
        recipe,
        **own(recipe),
        architecture=replace(recipe.architecture, **own(recipe.architecture)),
        schedule=replace(recipe.schedule, **own(recipe.schedule)),
        runtime=replace(recipe.runtime, **own(recipe.runtime)),
    )

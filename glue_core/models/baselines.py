"""The baselines by name, and the settings that each one takes."""

from collections.abc import Mapping
from dataclasses import fields, replace
from itertools import product
from pathlib import Path
from typing import Any, TypeVar

from glue_core.errors import InputError, unknown
from glue_core.models.job import Job, Outcome
from glue_core.models.neural.settings import Architecture, FineTuning, Recipe, Schedule
from glue_core.models.runtime import Runtime, check_device, require
from glue_core.notices import fix

Settings = TypeVar("Settings", Recipe, Architecture, Schedule, Runtime, FineTuning)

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
NAMES = ("majority", "tfidf", "hypothesis-only", *RECIPES, "finetune")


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
    if settings.get("epochs", 1) <= 0:
        raise InputError("The number of epochs must be above 0, such as 3.")


def usual_name(name: str, settings: Mapping[str, Any]) -> str:
    """What the run is called, unless the user names it."""
    if name == "finetune":
        name = Path(settings.get("encoder", FineTuning.encoder)).resolve().name
    return f"{name}-seed{settings['seed']}" if "seed" in settings else name


def run(job: Job, name: str, settings: Mapping[str, Any]) -> Outcome:
    """Train the baseline `name`, with `settings` in place of its defaults, and answer the job."""
    check(name, settings)
    if name == "majority":
        from glue_core.models import majority

        return majority.run(job)
    if name == "finetune":
        require("torch", "transformers", "accelerate")
        from glue_core.models import finetune

        tuning = _with(FineTuning(runtime=_with(Runtime(), settings)), settings)
        check_device(tuning.runtime.device)
        return finetune.run(job, tuning)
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
    if name == "finetune":
        return {field.name for field in fields(FineTuning)} | {"device", "precision"}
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
    return replace(
        _with(recipe, settings),
        architecture=_with(recipe.architecture, settings),
        schedule=_with(recipe.schedule, settings),
        runtime=_with(recipe.runtime, settings),
    )


def _with(record: Settings, settings: Mapping[str, Any]) -> Settings:
    """The record, with those of the settings that are its own."""
    return replace(
        record, **{f.name: settings[f.name] for f in fields(record) if f.name in settings}
    )

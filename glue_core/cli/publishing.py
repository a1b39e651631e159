"""The flags that say what a hosted board's visitors see of a run."""

from typing import Annotated, Literal

import typer

from glue_core.errors import InputError

Publish = Annotated[
    bool,
    typer.Option("--publish", help="Let everyone see its scores and download its predictions."),
]
PublishScores = Annotated[
    bool, typer.Option("--publish-scores", help="Let everyone see its scores, and no more.")
]
Private = Annotated[bool, typer.Option("--private", help="Hide it from a hosted board's visitors.")]


def chosen(publish: bool, scores: bool, private: bool = False) -> bool | Literal["scores"] | None:
    """The choice that the flags make, or None if none is given."""
    flags = {"--publish": publish, "--publish-scores": scores, "--private": private}
    given = [flag for flag, is_set in flags.items() if is_set]
    if len(given) > 1:
        raise InputError(f"{given[0]} and {given[1]} show different things. Pass one.")
    if not given:
        return None
    return "scores" if scores else publish

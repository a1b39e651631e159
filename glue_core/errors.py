"""The errors that a user can mend."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """Bad input. The message says where it is, what was found and what to do."""


class CorpusMissingError(InputError):
    """The texts or labels of a split are not on this machine, and could not be downloaded."""


class StorageError(InputError):
    """The disk is full, or a folder cannot be written."""


class NameInUseError(InputError):
    """A run would take the name of another."""


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Answer a mistyped name with the nearest real one, or with the choices."""
    choices = {choice.casefold(): choice for choice in known}
    nearest = difflib.get_close_matches(name.casefold(), choices, n=1)
    if nearest:
        hint = f"Did you mean '{choices[nearest[0]]}'?"
    elif choices:
        listed = list(choices.values())
        hint = f"Choose from: {', '.join(listed[:15])}{', ...' if len(listed) > 15 else '.'}"
    else:
        hint = "There are none yet."
    return InputError(f"There is no {kind} '{name}'. {hint}")

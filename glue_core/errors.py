"""The errors that a user can fix."""

import difflib
from collections.abc import Iterable, Sequence

from glue_core.notices import Fix, Notice, Wording, as_keywords, notice


class InputError(ValueError):
    """Bad input. The message says where it is, what was found and what to do."""

    def __init__(
        self, problem: str = "", *fixes: Fix, code: str = "", details: Sequence[Notice] = ()
    ) -> None:
        self.notice, self.details = notice(problem, *fixes, code=code), tuple(details)
        super().__init__(self.worded(as_keywords))

    def worded(self, wording: Wording) -> str:
        """Write the message and its details, with the fixes in one front end's words."""
        return "\n- ".join(one.worded(wording) for one in (self.notice, *self.details))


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
    elif len(name) > 2 and (having := [c for key, c in choices.items() if name.casefold() in key]):
        hint = f"Names that have it include: {'; '.join(sorted(having, key=len)[:4])}."
    elif choices:
        listed = list(choices.values())
        hint = f"Choose from: {', '.join(listed[:15])}{', ...' if len(listed) > 15 else '.'}"
    else:
        hint = "There are none yet."
    return InputError(f"There is no {kind} '{name}'. {hint}", code="unknown_name")


def refuse(problems: Iterable[Notice]) -> None:
    """Raise one error with all of the problems, if there are any."""
    distinct = list(dict.fromkeys(problems))
    if len(distinct) == 1:
        raise InputError(distinct[0].message, *distinct[0].fixes, code=distinct[0].code)
    if distinct:
        raise InputError(f"There are {len(distinct)} problems.", code="several", details=distinct)


def first_line(error: BaseException) -> str:
    """What a library's error says, short enough to quote in a message."""
    return (str(error).strip() or type(error).__name__).splitlines()[0]

"""What a user is told, with each fix as data, so that a front end can name its own controls."""

from collections.abc import Callable, Mapping

from glue_core.records import Record

# By Python keyword: a value, True to switch on, False to leave out, or None for the user to choose.
Options = Mapping[str, str | bool | None]
# Says how to set options, as in "pass --split test". None where the front end has no such option.
Wording = Callable[[Options], str | None]


class Fix(Record):
    lead: str  # the sentence up to the options, such as "To take those instead,"
    options: Options


class Notice(Record):
    """A problem or a warning. The message names no flag, keyword or control: the fixes do."""

    code: str = ""  # its kind, which stays the same when the wording changes
    task: str | None = None
    message: str
    fixes: tuple[Fix, ...] = ()

    def __hash__(self) -> int:
        return hash((self.task, self.message))

    @property
    def advised(self) -> dict[str, str | bool | None]:
        """The options that any of its fixes sets."""
        return {key: value for one in self.fixes for key, value in one.options.items()}

    def worded(self, wording: Wording) -> str:
        """Write the message, with its fixes in one front end's words."""
        advice = (f"{one.lead} {how}." for one in self.fixes if (how := wording(one.options)))
        return " ".join([self.message, *advice])


def fix(lead: str, /, **options: str | bool | None) -> Fix:
    """Make a fix: the start of a sentence, and the options that end it."""
    return Fix.model_construct(lead=lead, options=options)


def notice(message: str, *fixes: Fix, code: str = "", task: str | None = None) -> Notice:
    """Not validated: a message may quote a file name that is not valid Unicode."""
    return Notice.model_construct(code=code, task=task, message=message, fixes=fixes)


def as_command(options: Options) -> str | None:
    """A fix may be another command, as in `fix("To get them,", command="data fetch")`."""
    return f"run `glueboard {options['command']}`" if "command" in options else None


def as_keywords(options: Options) -> str:
    """Word a fix for Python."""
    given = (f"{key}=" if value is None else f"{key}={value!r}" for key, value in options.items())
    return as_command(options) or f"pass {', '.join(given)}"

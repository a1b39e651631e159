"""Each page's view: all that it shows, as its address names it.

A field is a key of the address, with `-` for `_`, and means the same on every page. Values stay
when a label is reworded. An empty field, or None, is not said yet: the
page fills in its default, and the address then names that too.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any, ClassVar, Self
from urllib.parse import quote_plus

from glue_core.render.html import Link

Query = dict[str, list[str]]
Names = tuple[str, ...]


@dataclass(kw_only=True)
class View:
    """What every page's view has."""

    PATH: ClassVar[str]

    benchmark: str = ""

    @classmethod
    def parse(cls, query: Query) -> Self:
        """Read a view from an address's query. Unknown keys are ignored."""
        values: dict[str, Any] = {}
        for name, default in _defaults(cls).items():
            key = _key(name)
            if isinstance(default, dict):
                keys = (k for k in query if k.startswith(f"{key}-"))
                values[name] = {k.removeprefix(f"{key}-"): query[k][-1] for k in keys}
            elif key in query:
                values[name] = _read(query[key], default)
        return cls(**values)

    def query(self) -> Query:
        """Write the fields that are said as an address's query."""
        query: Query = {}
        for (name, value), default in zip(
            vars(self).items(), _defaults(type(self)).values(), strict=True
        ):
            if value == default:
                continue
            key = _key(name)
            if isinstance(value, dict):
                query |= {f"{key}-{item}": [text] for item, text in value.items()}
            elif isinstance(value, tuple):
                query[key] = list(value) or [""]  # none, which is not the same as not said
            else:
                query[key] = ["true" if value is True else str(value)]
        return query

    @property
    def href(self) -> str:
        """Write the view as a relative address."""
        pairs = (f"{_quoted(k)}={_quoted(v)}" for k, values in self.query().items() for v in values)
        return f"./{self.PATH}?{'&'.join(pairs)}"

    def link(self, *, to_examples: bool = False) -> Link:
        """Link to just this view."""
        return Link(self.href, to_examples=to_examples)

    def changed(self, clears: Iterable[str] = (), /, **changes: Any) -> Self:
        """Copy the view with some fields changed, and others set back to not said."""
        return replace(self, **self._changes(clears, changes))

    def link_to(
        self, clears: Iterable[str] = (), /, *, to_examples: bool = False, **changes: Any
    ) -> Link:
        """Link to this page with some fields changed, and others set back to not said."""
        changes = self._changes(clears, changes)
        return Link(replace(self, **changes).href, tuple(map(_key, changes)), to_examples)

    def links_to(
        self, clears: Iterable[str], varying: Sequence[str], /, **changes: Any
    ) -> Callable[..., Link]:
        """Make links to examples, as `link_to` would, from the values of the `varying` fields."""
        shared = self.link_to([*clears, *varying], to_examples=True, **changes)
        keys = [f"&{_key(name)}=" for name in varying]

        def link(*values: str) -> Link:
            rest = "".join(key + _quoted(value) for key, value in zip(keys, values, strict=True))
            return Link(shared.href + rest, shared.changes, to_examples=True)

        return link

    def _changes(self, clears: Iterable[str], changes: Mapping[str, Any]) -> dict[str, Any]:
        """Any change leads to the first page of a list."""
        defaults = _defaults(type(self))
        return {name: defaults[name] for name in (*clears, "page") if name in defaults} | dict(
            changes
        )


@dataclass(kw_only=True)
class AverageView(View):
    """A page on which the user chooses what is averaged."""

    board: str = ""
    preset: str = ""
    tasks: Names = ()  # instead of the preset's
    weight: dict[str, str] = field(default_factory=dict)  # by unit, as `weight-rte=2`
    metric: dict[str, str] = field(default_factory=dict)


@dataclass(kw_only=True)
class FoldView(View):
    """A page with a table of categories, whose groups open into their parts."""

    detail: str = ""  # all the parts, or only those of the `open` groups
    open: Names = ()


@dataclass(kw_only=True)
class ListView(View):
    """A page with a list of examples."""

    FILTERS: ClassVar[Names] = (
        "category",
        "domain",
        "confusion",
        "word",
        "features",
        "text",
        "marked",
    )

    outcome: str = ""
    category: str = ""
    domain: str = ""
    confusion: str = ""
    word: str = ""
    features: Names = ()
    text: str = ""
    marked: str = ""  # a kind of mark
    beside: Names = ()  # models whose answers are shown, and not filtered by
    first: str = ""  # which examples come first
    page: int = 1


@dataclass(kw_only=True)
class TasksView(View):
    """The Tasks page."""

    PATH = "tasks"

    task: str = ""
    board: str = ""
    metric: str = ""
    own: bool = False
    model: str = ""


@dataclass(kw_only=True)
class ExamplesView(ListView):
    """The Examples page."""

    PATH = "examples"

    task: str = ""
    models: Names | None = None


@dataclass(kw_only=True)
class DataView(View):
    """The Data page."""

    PATH = "data"


_DEFAULTS: dict[type[View], dict[str, Any]] = {}
_quoted = lru_cache(maxsize=4096)(quote_plus)  # a heatmap has hundreds of links with the same words


def _defaults(kind: type[View]) -> dict[str, Any]:
    if kind not in _DEFAULTS:
        _DEFAULTS[kind] = vars(kind())
    return _DEFAULTS[kind]


@cache
def _key(name: str) -> str:
    return "with" if name == "features" else name.replace("_", "-")


def _read(values: list[str], default: object) -> object:
    if default is None or isinstance(default, tuple):
        return tuple(dict.fromkeys(filter(None, values)))
    if isinstance(default, bool):
        return values[-1].lower() == "true"
    if isinstance(default, int):
        return int(values[-1]) if values[-1].isdecimal() and len(values[-1]) < 10 else default
    return values[-1]

"""Fill the templates in `web/`, which escape all text."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from glue_core.results.table import Target

WEB = Path(__file__).with_name("web")


class Link(NamedTuple):
    """An address. The other fields are for the dashboard's script, `history.js`."""

    href: str
    changes: tuple[str, ...] = ()  # within a page: the keys that it sets, leaving the others
    to_examples: bool = False  # scroll to the examples, if they would be out of sight

    @property
    def attributes(self) -> dict[str, str | None]:
        """Give the attributes of its `a` element."""
        return {
            "href": self.href,
            "data-changes": " ".join(self.changes) or None,
            "data-to-examples": "" if self.to_examples else None,
        }


Linker = Callable[[Target], Link | None]  # gives the address of what a cell leads to, if it has one


def no_links(_target: Target) -> None:
    """Link nothing, as in a notebook or a saved page."""


def render(template: str, folder: Path = WEB, /, **values: Any) -> Markup:
    """Fill a template."""
    return Markup(_environment(folder).get_template(template).render(values))


@cache
def style() -> Markup:
    """Give the style sheet of tables, examples and findings."""
    return Markup("<style>{}</style>").format(render("style.css"))


@cache
def _environment(folder: Path) -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )

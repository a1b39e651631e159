"""Controls that show and change a field of the page's view.

Tabs, switches and pagers are links, so Back undoes them. The others edit the view in place.
"""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.errors import InputError
from glue_core.render import html
from glue_core.text import listed, markdown
from pages.shared import address
from pages.shared.views import View

T = TypeVar("T")
Labels = Mapping[str, str]  # for the options whose words are not their names in the address
AS_NAMED: Labels = MappingProxyType({})
# The fields that a choice resets, or a function that gives them for the option that is chosen.
Clears = Iterable[str] | Callable[[Any], Iterable[str]]
CHOOSE_ANOTHER = "Choose another above."
REMOVE_IT = "Remove it above."  # by its chip


class NotThereError(InputError):
    """The address names something that is not there. Nothing is shown in its place."""


def found(options: Mapping[str, T], name: str, kind: str, advice: str = CHOOSE_ANOTHER) -> T:
    """Give the option with a name, or end the page by saying that it is not there."""
    if name not in options:
        raise NotThereError(f"There is no {kind} “{name}” here. {advice}")
    return options[name]


def present(options: Mapping[str, T], names: Iterable[str], kind: str) -> list[T]:
    """Give the options with these names. Those that are not there are named in a warning."""
    if missing := [f"“{name}”" for name in names if name not in options]:
        message = f"There is no {kind} {listed(missing)} here, so that is left out."
        st.warning(markdown(message), icon=":material/search_off:")
    return [options[name] for name in names if name in options]


def switch(
    view: View,
    field: str,
    label: str,
    options: Mapping[str, T],
    default: str | None = None,
    *,
    labels: Labels = AS_NAMED,
    clears: Clears = (),
    advice: str = CHOOSE_ANOTHER,
) -> T:
    """Offer a few options, all in sight. Choosing one resets the fields in `clears`."""
    chosen = _settled(view, field, options, default)
    items = [
        (
            labels.get(name, name),
            view.link_to(
                () if name == chosen else _cleared(clears, option),
                to_examples=False,
                **{field: name},
            ),
            name == chosen,
        )
        for name, option in options.items()
    ]
    _choices(label, items)
    return found(options, chosen, label.lower(), advice)


def tabs(
    view: View,
    draw: Mapping[str, Callable[[], object]],
    labels: Labels = AS_NAMED,
    clears: Clears = (),
) -> None:
    """Draw tabs, and compute only the open one. One that is lacking gives way to the first."""
    asked = _settled(view, "view", draw, None)
    chosen = asked if asked in draw else next(iter(draw))
    links = {n: view.link_to(_cleared(clears, n), view=n) for n in draw}
    items = [(labels.get(name, name), link, name == chosen) for name, link in links.items()]
    _choices("Tabs", items, tabs=True)
    if chosen != asked:
        message = f"There is no tab “{labels.get(asked, asked)}” for this choice."
        st.info(markdown(message), icon=":material/info:")
    draw[chosen]()


def chips(in_force: Mapping[str, html.Link]) -> None:
    """Draw the choices that were made behind a button, each as a link that takes it back."""
    if in_force:
        st.html(html.render("chips.html", address.WEB, chips=in_force.items()), width="content")


def panel(label: str = "Options", icon: str = "tune", key: str = "") -> DeltaGenerator | None:
    """Draw a button that opens more controls, and give their place only while it is open."""
    popover = st.popover(label, icon=f":material/{icon}:", key=key or label, on_change="rerun")
    return popover if popover.open else None


def pager(view: Any, items: Sequence[T], size: int) -> Sequence[T]:
    """Draw links to the other pages, and give the items of the view's own."""
    last = math.ceil(len(items) / size)
    page = view.page = max(1, min(view.page, last))
    if last > 1:
        steps = {"First": 1, "Previous": page - 1, f"Page {page:,} of {last:,}": page}
        steps |= {"Next": page + 1, "Last": last}
        _choices(
            "Pages",
            [
                (text, view.link_to(page=to) if 1 <= to <= last and to != page else None, False)
                for text, to in steps.items()
            ],
        )
    return items[(page - 1) * size : page * size]


def select(
    view: View,
    field: str,
    label: str,
    options: Iterable[str],
    default: str | None = None,
    *,
    labels: Labels = AS_NAMED,
    clears: Clears = (),
    **more: Any,
) -> str:
    """Offer a menu of names; `found` then gives the option. The name "" stands for none."""
    names = list(options)
    chosen = _settled(view, field, names, default)
    changed = _changing(field, clears)
    return select_box(field, label, names, chosen, changed, labels, **more)


def select_box(
    key: str,
    label: str,
    names: list[str],
    chosen: str,
    changed: Callable[[str], None],
    labels: Labels = AS_NAMED,
    **more: Any,
) -> str:
    """Draw a menu. A chosen name that is not among the others stays, marked as not found."""
    if chosen not in names:
        names, labels = [chosen, *names], {**labels, chosen: f"{chosen} (not found)"}
    st.selectbox(
        label,
        names,
        names.index(chosen),
        lambda name: labels.get(name, name),
        **showing(key, chosen, changed, labels.get(chosen, "")),
        **more,
    )
    return chosen


def several(
    view: View,
    field: str,
    label: str,
    options: Iterable[str],
    *,
    clears: Iterable[str] = (),
    **more: Any,
) -> tuple[str, ...]:
    """Offer a menu for several names; `present` then gives their options."""
    chosen: tuple[str, ...] = getattr(view, field) or ()
    names = list(dict.fromkeys([*options, *chosen]))
    shown = showing(field, list(chosen), _changing(field, clears, tuple))
    st.multiselect(label, names, list(chosen), select_all=False, **shown, **more)
    return chosen


def search(view: View, field: str, label: str, **more: Any) -> str:
    """Offer a box whose text counts as it is typed."""
    typed: str = getattr(view, field)
    shown = showing(field, typed, _changing(field))
    st.text_input(label, typed, type="search", live=True, **shown, **more)
    return typed.strip()


def text(view: View, field: str, label: str, **more: Any) -> str:
    """Offer a box whose text counts once the user presses Enter or leaves the box."""
    typed: str = getattr(view, field)
    st.text_input(label, typed, **showing(field, typed, _changing(field)), **more)
    return typed.strip()


def toggle(view: View, field: str, label: str) -> bool:
    """Offer a switch that is on or off."""
    on: bool = getattr(view, field)
    st.toggle(label, on, **showing(field, on, _changing(field)))
    return on


def number_in(view: View, field: str, highest: float) -> float | None:
    """Read a field as a number from 0 to `highest`. Anything else is dropped, with a word on it."""
    if not (text := getattr(view, field)):
        return None
    with suppress(ValueError):
        if 0 <= float(text) <= highest:
            return abs(float(text))  # not -0
    message = f"The {field} “{text}” is not a number from 0 to {highest:g}, so it is left out."
    st.info(markdown(message), icon=":material/info:")
    setattr(view, field, "")
    return None


def showing(key: str, value: T, changed: Callable[[T], None], label: str = "") -> dict[str, Any]:
    """Give the key and callback for a widget that is made with this value.

    Where a link has changed the value, the key is new. A value sent to the old widget could cross
    with a click on its way, and would undo that or be undone by it. The key is also new if the
    value's `label` is, because a menu goes on showing the old one.
    """
    versions: dict[str, int] = st.session_state.setdefault("_versions", {})
    page = type(address.current(View))
    name = f"{page.PATH}-{key}-{label}"
    if st.session_state.get(f"{name}-{versions.get(name)}", _ABSENT) != value:
        versions[name] = versions.get(name, 0) + 1
    versioned = f"{name}-{versions[name]}"

    def on_change() -> None:
        # Streamlit also calls this for an untouched widget that it had forgotten, when a click
        # comes from a page that has since been redrawn or left.
        nonlocal value
        if st.session_state[versioned] != value and type(address.current(View)) is page:
            value = st.session_state[versioned]
            changed(value)

    return {"key": versioned, "on_change": on_change}


_ABSENT = object()


def _changing(
    field: str, clears: Clears = (), convert: Callable[[Any], Any] = lambda value: value
) -> Callable[[Any], None]:
    return lambda value: address.change(_cleared(clears, value), **{field: convert(value)})


def _cleared(clears: Clears, chosen: object) -> Iterable[str]:
    return clears(chosen) if callable(clears) else clears


def _settled(view: View, field: str, names: Iterable[str], default: str | None) -> str:
    """Give the field's value. If it is not said, the default becomes a part of the view."""
    if not getattr(view, field):
        setattr(view, field, next(iter(names), "") if default is None else default)
    return str(getattr(view, field))


def _choices(
    label: str, items: Sequence[tuple[str, html.Link | None, bool]], *, tabs: bool = False
) -> None:
    markup = html.render("choices.html", address.WEB, label=label, items=items, tabs=tabs)
    st.html(markup, width="stretch" if tabs else "content")

"""Find the models that a user names: by whole names, lists with commas, and wildcards."""

import re
from collections.abc import Collection, Iterable, Sequence

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, unknown
from glue_core.store.catalogue import catalogue
from glue_core.store.entries import entries
from glue_core.text import QUOTED, items

_WILDCARDS = {"*": ".*", "?": "."}  # square brackets are common in names, so they are only text


def matching(
    wanted: str | Iterable[str] | None,
    known: Iterable[str],
    kind: str,
    by_wildcard: Collection[str] | None = None,
    *,
    any_case: bool = False,
) -> list[str]:
    """The known names that are wanted, in that order. A whole name wins, even with a comma or star.

    A wildcard takes only names that are in `by_wildcard`, if that is given. With `any_case`, a text
    that matches nothing as it is written may match in another letter case.
    """
    names = dict.fromkeys(known)
    wild = [name for name in names if by_wildcard is None or name in by_wildcard]

    def matches(text: str) -> list[str]:
        exact = [text] if text in names else _wildcard_matches(text, wild)
        if exact or not any_case:
            return exact
        return _in_any_case(text, names, kind) or _wildcard_matches(text, wild, re.IGNORECASE)

    found = []
    for text in [wanted] if isinstance(wanted, str) else () if wanted is None else wanted:
        for item in [text] if matches(text) else items(text) or [text]:
            if not matches(item):
                raise unknown(kind, item, wild if _WILDCARDS.keys() & set(item) else names)
            found += matches(item)
    return list(dict.fromkeys(found))


def own_runs(
    benchmark: Benchmark, wanted: str | Sequence[str], *, built_in: bool = False
) -> list[str]:
    """The names of the runs that some runs, groups or settings stand for.

    A wildcard takes only the user's own, and no team's. A damaged run can be named too, so that it
    can be removed, and with `built_in` so can a built-in one.
    """
    listed = catalogue(benchmark)
    own = [run for run in listed.runs.values() if not run.built_in]
    members = {run.name: [run.name] for run in own}
    members |= {fault.name: [fault.name] for fault in listed.unreadable.values()}
    for run in own:
        if run.info.group and run.info.group != run.name:
            members.setdefault(run.info.group, []).append(run.name)
    for split in ("dev", "test"):
        for row in entries(benchmark, split, everything=True):
            for setting in (
                one for one in row.settings_tried or [row] if one.name not in listed.runs
            ):
                if setting.setting:
                    members.setdefault(setting.name, []).extend(run.name for run in setting.runs)
    sound = {run.name for run in own if run.info.team is None}
    by_wildcard = {name for name, runs in members.items() if sound.issuperset(runs)}
    asked = [wanted] if isinstance(wanted, str) else wanted
    for name in (name for name in asked if name not in members):
        if shipped := [r.name for r in listed.runs.values() if name in (r.name, r.info.group)]:
            if not built_in:
                raise InputError(f"'{name}' is a built-in run, which cannot be changed or removed.")
            members[name] = shipped
    names = matching(asked, members, "run", by_wildcard)
    return list(dict.fromkeys(run for name in names for run in members[name]))


def _in_any_case(text: str, names: Iterable[str], kind: str) -> list[str]:
    alike = [name for name in names if name.casefold() == text.casefold()]
    if len(alike) > 1:
        raise InputError(
            f"'{text}' could be the {kind} {' or '.join(map(QUOTED.strong, alike))}. Write it in "
            "the letter case of the one that you mean.",
            code="ambiguous_name",
        )
    return alike


def _wildcard_matches(text: str, names: Sequence[str], flags: int = 0) -> list[str]:
    if "," in text or not _WILDCARDS.keys() & set(text):
        return []
    # Each piece between two stars is taken at its first place, so that no pattern can be slow.
    first, *others = (
        "".join(_WILDCARDS.get(c) or re.escape(c) for c in piece) for piece in text.split("*")
    )
    middle = "".join(f"(?>.*?{piece})" for piece in others[:-1])
    pattern = re.compile(first + middle + (f".*{others[-1]}" if others else ""), flags)
    return [name for name in names if pattern.fullmatch(name)]

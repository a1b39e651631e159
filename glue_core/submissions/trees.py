"""Take a whole tree of output folders as runs, by a pattern such as `{group}/{task}/seed{seed}`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from glue_core import store
from glue_core.benchmark import Benchmark
from glue_core.corpus import Progress
from glue_core.errors import InputError, refuse
from glue_core.intake import Hints, Submission, uploads
from glue_core.store import Run, RunInfo
from glue_core.submissions.saving import keep
from glue_core.submissions.scoring import check_scored, read_splits

FIELDS = ("group", "name", "task", "seed", "split")
EXAMPLE = "'{group}/{task}/seed{seed}'"
_SPLIT = r"(?i:dev|test|val|valid|validation|eval)"


@dataclass(frozen=True)
class Branch:
    """One run that the tree holds."""

    info: RunInfo
    submission: Submission


@dataclass(frozen=True)
class Tree:
    branches: tuple[Branch, ...]
    unmatched: tuple[str, ...]  # folders with files that might be results


@dataclass(frozen=True, order=True)
class _Owner:
    name: str
    group: str


def read_tree(
    root: Path,
    pattern: str,
    benchmark: Benchmark,
    hints: Hints,
    *,
    name: str | None = None,
    group: str | None = None,
    progress: Progress | None = None,
) -> Tree:
    """Read and check every run. `name` and `group` stand in where the pattern has none."""
    if not root.is_dir():
        raise InputError(f"{root} is not a folder. With a pattern, give the root of the tree.")
    matcher = _compile(pattern, benchmark)
    owned: dict[_Owner, list[tuple[str, Path, str, bool]]] = defaultdict(list)
    unmatched: dict[str, None] = {}
    for path in uploads.walk(root):
        inner = path.relative_to(root).as_posix()
        if match := matcher.match(inner):
            fields = match.groupdict()
            context = "/".join(fields[key] for key in ("task", "split") if key in fields)
            owner = _owner(fields, name, group, root)
            owned[owner].append((inner, path, context, uploads.is_wanted(inner)))
        elif uploads.is_wanted(inner):
            unmatched[inner.rpartition("/")[0] or inner] = None
    found: list[tuple[_Owner, Submission]] = []
    for owner, files in sorted(owned.items()):
        sources = uploads.load(files, f"{root}: the run '{owner.name}'")
        assume = hints.split or "dev"
        for submission in read_splits(sources, benchmark, hints, assume=assume, progress=progress):
            if not submission.readings and submission.skipped:  # a run that did not finish
                unmatched |= dict.fromkeys(file.rpartition("/")[0] for file, *_ in files)
            elif hints.split in (None, submission.split):
                found.append((owner, submission))
    if not found:
        seen = f" It holds {', '.join(list(unmatched)[:3])}." if unmatched else ""
        raise InputError(
            f"No results under {root} match '{pattern}'.{seen} The pattern is a path from the "
            f"root to a run's files, such as {EXAMPLE}."
        )
    refuse(problem for _, one in found for problem in one.problems)
    return Tree(tuple(_branches(found, benchmark)), tuple(unmatched))


def save_tree(
    tree: Tree, benchmark: Benchmark, *, replace: bool = False, **details: object
) -> list[Run]:
    """Every name is checked before the first run is kept."""
    infos = [store.describe(**{**dict(branch.info), **details}) for branch in tree.branches]
    problems = []
    for info, branch in zip(infos, tree.branches, strict=True):
        try:
            store.check_name(info, replace=replace)
            if info.split == "dev":
                check_scored(branch.submission, benchmark)
        except InputError as error:
            problems.append(error.notice)
    refuse(problems)
    pairs = zip(tree.branches, infos, strict=True)
    return [keep(branch.submission, info, replace=replace) for branch, info in pairs]


def _branches(found: list[tuple[_Owner, Submission]], benchmark: Benchmark) -> Iterator[Branch]:
    """A run has one split, so beside dev runs the test runs take names of their own."""
    both = len({submission.split for _, submission in found}) > 1
    for owner, submission in found:
        if both and submission.split == "test":
            owner = replace(owner, name=f"{owner.name}-test")
        info = store.describe(
            name=owner.name,
            group=owner.group or None,
            benchmark=benchmark.key,
            split=submission.split,
        )
        yield Branch(info, submission)


def _owner(fields: dict[str, str], name: str | None, group: str | None, root: Path) -> _Owner:
    """Runs that differ by their seed alone form a group."""
    own = [fields[key] for key in ("group", "name") if key in fields]
    method = "-".join(own) or name or group or root.resolve().name
    if "seed" in fields:
        return _Owner(f"{method}-seed{fields['seed']}", method if own else group or method)
    return _Owner(method, fields["group"] if len(own) == 2 else group or "")


def _compile(pattern: str, benchmark: Benchmark) -> re.Pattern[str]:
    """`{task}` matches only a task's name, so `{group}_{task}` splits where it should."""
    longest_first = sorted(benchmark.spellings, key=len, reverse=True)
    loose = ("[-_ .]?".join(map(re.escape, spelling)) for spelling in longest_first)
    shapes = {"task": f"(?i:{'|'.join(loose)})", "split": _SPLIT}
    parts, seen = [], set()
    for part in re.split(
        r"(\{[^{}]*\}|\*)", pattern.replace("\\", "/").removeprefix("./").strip("/")
    ):
        field = part[1:-1]
        if part == "*":
            parts.append("[^/]*")
        elif not (part.startswith("{") and part.endswith("}")):
            parts.append(re.escape(part))
        elif field not in FIELDS:
            known = ", ".join(f"{{{field}}}" for field in FIELDS)
            raise InputError(
                f"The pattern has {part}, which is not known. Use {known}, and * for anything "
                f"else, as in {EXAMPLE}."
            )
        else:
            shape = shapes.get(field, "[^/]+?")
            parts.append(f"(?P={field})" if field in seen else f"(?P<{field}>{shape})")
            seen.add(field)
    return re.compile("".join(parts) + r"(?:/|(?:\.[A-Za-z]+)?$)")

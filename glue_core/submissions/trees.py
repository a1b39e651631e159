"""Take a whole tree of output folders as runs, by a pattern such as `{group}/{task}/seed{seed}`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from glue_core import store
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.corpus import Progress
from glue_core.errors import InputError, refuse
from glue_core.intake import Hints, Submission, naming, uploads
from glue_core.store import RunInfo
from glue_core.submissions.reading import check_all, check_scored, read_splits
from glue_core.submissions.saving import Saved, check_destination, save

FIELDS = ("group", "name", "task", "seed", "split")
EXAMPLE = "'{group}/{task}/seed{seed}'"
_SPLIT = r"(?i:dev|test|val|valid|validation|eval)"


@dataclass(frozen=True, order=True)
class Owner:
    name: str
    group: str
    seed: str = ""


@dataclass(frozen=True)
class Tree:
    branches: tuple[tuple[Owner, Submission], ...]  # one a run
    unmatched: tuple[str, ...]  # folders with files that might be results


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
        raise InputError(
            f"{root} is not a folder. With a pattern, give the folder that contains all the runs."
        )
    matcher = _compile(pattern, benchmark)
    owned: dict[Owner, list[tuple[str, Path, str, bool]]] = defaultdict(list)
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
    found: list[tuple[Owner, Submission]] = []
    for owner, files in sorted(owned.items()):
        sources = uploads.load(files, f"{root}: the run '{owner.name}'")
        assume = hints.split or "dev"
        for submission in read_splits(sources, benchmark, hints, assume=assume, progress=progress):
            # A run that did not finish is left out, but another benchmark's files are named.
            foreign = any("benchmark" in problem.advised for problem in submission.problems)
            if not submission.readings and submission.skipped and not foreign:
                unmatched |= dict.fromkeys(file.rpartition("/")[0] for file, *_ in files)
            elif hints.split in (None, submission.split):
                found.append((_for_prompt(owner, submission), submission))
    if not found:
        _refuse_foreign(unmatched, benchmark)
        seen = f" The folder contains {', '.join(list(unmatched)[:3])}." if unmatched else ""
        raise InputError(
            f"No results under {root} match '{pattern}'.{seen} The pattern is the path from that "
            f"folder to a run's files, such as {EXAMPLE}."
        )
    check_all([submission for _, submission in found])
    # A run has one split, so beside dev runs the test runs take names of their own.
    both = len({submission.split for _, submission in found}) > 1
    branches = (
        (replace(owner, name=f"{owner.name}-test") if both and one.split == "test" else owner, one)
        for owner, one in found
    )
    return Tree(tuple(branches), tuple(unmatched))


def of_prompts(each: Sequence[Submission], name: str, group: str | None) -> Tree:
    """A run for each prompt, as `name-p1` and `name-p2`."""
    return Tree(tuple((_for_prompt(Owner(name, group or ""), one), one) for one in each), ())


def save_tree(
    tree: Tree, details: RunInfo, *, replace: bool = False, progress: Progress | None = None
) -> list[Saved]:
    """Every name is checked before the first run is saved. All runs get the same `details`."""
    runs, problems = [], []
    for owner, submission in tree.branches:
        try:
            info = store.describe(
                details, name=owner.name, group=owner.group or None, seed=owner.seed or details.seed
            )
            check_destination(info, replace=replace)
            if submission.split == "dev":
                check_scored(submission, load_benchmark(info.benchmark))
            runs.append((submission, info))
        except InputError as error:
            problems.append(error.notice)
    refuse(problems)
    return [save(submission, info, replace=replace, progress=progress) for submission, info in runs]


def _for_prompt(owner: Owner, submission: Submission) -> Owner:
    """Prompts are not seeds of one method, so each has a group of its own too."""
    if submission.prompt is None:
        return owner
    group = owner.group and f"{owner.group}-{submission.prompt}"
    return replace(owner, name=f"{owner.name}-{submission.prompt}", group=group)


def _refuse_foreign(paths: Iterable[str], benchmark: Benchmark) -> None:
    for path in paths:
        if other := naming.elsewhere(path, naming.clues(path, "", benchmark), benchmark):
            raise naming.named_after(path, *other)


def _owner(fields: dict[str, str], name: str | None, group: str | None, root: Path) -> Owner:
    """Runs that differ by their seed alone form a group."""
    own = [fields[key] for key in ("group", "name") if key in fields]
    method = "-".join(own) or name or group or root.resolve().name
    if "seed" in fields:
        return Owner(
            f"{method}-seed{fields['seed']}", method if own else group or method, fields["seed"]
        )
    return Owner(method, fields["group"] if len(own) == 2 else group or "")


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
                f"The pattern has {part}, which is not a known placeholder. Use {known}, and * for "
                f"anything else, as in {EXAMPLE}."
            )
        else:
            shape = shapes.get(field, "[^/]+?")
            parts.append(f"(?P={field})" if field in seen else f"(?P<{field}>{shape})")
            seen.add(field)
    return re.compile("".join(parts) + r"(?:/|(?:\.[A-Za-z]+)?$)")

"""Sort the files of a folder, a zip or an upload by the run that a pattern gives each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from glue_core.benchmark import Benchmark
from glue_core.formats import limits
from glue_core.ingest import Upload, naming, uploads
from glue_core.submissions.patterns import Pattern, RunKey


@dataclass
class Tree:
    """Each run's files by their paths in the tree. Those on disk are not loaded yet."""

    name: str
    pattern: Pattern
    runs: dict[RunKey, dict[str, Path | Upload]] = field(default_factory=lambda: defaultdict(dict))
    unmatched: dict[str, None] = field(default_factory=dict)  # folders that gave no run

    def add(self, path: str, file: Path | Upload) -> None:
        """Give a file to its run."""
        if (key := self.pattern.run_key(path)) is not None:
            self.runs[key][path] = file
        elif uploads.is_wanted(path):
            self.unmatched[path.rpartition("/")[0] or path] = None

    def load(self, key: RunKey, place: str, benchmark: Benchmark) -> list[Upload]:
        """Return a run's files, each with the task and split that the pattern found for it."""
        # A tree of one task's runs may name that task only at its top.
        top = self.name if naming.tasks_in(self.name, benchmark) else ""
        loaded, on_disk = [], []
        for path, file in self.runs[key].items():
            values = self.pattern.match(path) or {}
            context = "/".join(filter(None, (values.get("task", top), values.get("split"))))
            if isinstance(file, Upload):
                loaded.append(replace(file, name=path, context=context))
            else:
                on_disk.append((path, file, context, uploads.is_wanted(path)))
        return [*loaded, *uploads.load(on_disk, place)]


def of_folder(root: Path, pattern: Pattern) -> Tree:
    """List a folder's files. The limits on an upload hold for each run, not for the whole."""

    def inside(path: Path) -> str:
        return path.relative_to(root).as_posix()

    tree = Tree(root.resolve().name, pattern)
    for file in uploads.walk(root, lambda folder: pattern.names_checkpoint(inside(folder))):
        tree.add(inside(file), file)
    used = {pattern.folder(path) for files in tree.runs.values() for path in files}
    for depth in range(1, pattern.depth + 1):
        for path in sorted(root.glob("/".join("*" * depth))):
            inner = inside(path)
            is_empty = path.is_dir() and pattern.folder(f"{inner}/") == inner and inner not in used
            is_broken_link = not path.exists()
            if (is_empty or is_broken_link) and "/." not in f"/{inner}":
                tree.unmatched[inner] = None
    return tree


def of_uploads(files: Sequence[Upload], pattern: Pattern) -> Tree:
    """Open any zips. The pattern starts inside the folder that holds it all, or else above it."""
    opened = _opened(files)
    trees = []
    for name, paths in reversed(_tops(list(opened))):
        tree = Tree(name, pattern)
        for path, file in zip(paths, opened.values(), strict=True):
            tree.add(path, file)
        trees.append(tree)
    return next((tree for tree in trees if tree.runs), trees[0])


def inner_paths(files: Sequence[Upload], tasks: Mapping[str, str | None]) -> dict[str, str | None]:
    """Return the files that are in `tasks`, each with its task, by the path that a pattern sees."""
    opened = _opened(files)
    _, paths = _tops(list(opened))[-1]
    names = (file.name for file in opened.values())
    return {path: tasks[name] for path, name in zip(paths, names, strict=True) if name in tasks}


def _opened(files: Sequence[Upload]) -> dict[str, Upload]:
    """Each file by its path, within the limits of one upload. A zip stands for a folder."""
    opened, room = {}, limits.MAX_UNPACKED_BYTES
    for file in files:
        members = uploads.unpack(file, room)
        size = sum(len(member.data) for member in members)
        limits.check_unpacked(f"{file.name}, with the files before it,", size, room)
        room -= size
        if not uploads.is_archive(file):
            opened[members[0].name] = members[0]
            continue
        members = [member for member in members if not uploads.is_archive(member)]
        paths = [member.name.removeprefix(f"{file.name}/") for member in members]
        folder = "" if _top_of(paths) and len(files) == 1 else file.name.removesuffix(".zip")
        for path, member in zip(paths, members, strict=True):
            opened[PurePosixPath(folder, path.lstrip("/")).as_posix()] = member
    return opened


def _tops(paths: list[str]) -> list[tuple[str, list[str]]]:
    """The paths as they are, and then from inside the one folder that has them all."""
    if not (top := _top_of(paths)):
        return [("", paths)]
    return [("", paths), (top, [path.removeprefix(f"{top}/") for path in paths])]


def _top_of(paths: Sequence[str]) -> str:
    tops = {path.partition("/")[0] if "/" in path else "" for path in paths}
    return tops.pop() if len(tops) == 1 else ""

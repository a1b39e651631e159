"""Plan a tree of output folders as runs, by a pattern. Only what is new or changed is read."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from glue_core import ingest, store
from glue_core.benchmark import Benchmark
from glue_core.datasets import Progress
from glue_core.errors import InputError
from glue_core.ingest import ReadOptions, Submission, Upload, naming
from glue_core.ingest.options import EXAMPLE_PATTERN
from glue_core.ingest.reading import Fetch
from glue_core.store import Run
from glue_core.store.record import Source
from glue_core.submissions import patterns, sources, tree_files
from glue_core.submissions.patterns import RunKey
from glue_core.submissions.records import Destination, Plan, PlannedRun, check_count
from glue_core.submissions.tree_files import Tree


class _History:
    """What was saved from a folder on this machine before. An upload has no such history."""

    def __init__(
        self, root: Path, benchmark: Benchmark, options: ReadOptions, destination: Destination
    ) -> None:
        self._root, self._options, self._destination = root.resolve(), options, destination
        self._tree = _hash(self._root, options.pattern)
        runs = store.catalogue(benchmark).runs.values()
        self._stored = [(run.info.source, run) for run in runs if run.info.source]
        self._by_content: dict[str, list[tuple[Source, Run]]] = defaultdict(list)
        for source, run in self._stored:
            self._by_content[source.content].append((source, run))

    def content(self, key: RunKey, files: Sequence[Upload]) -> str:
        """Hash a run's files, and all that was said of them. A growing log changes nothing."""
        options = sorted(replace(self._options, pattern=None).given().items())
        digests = [(file.name, hashlib.sha256(file.data).digest()) for file in files if file.data]
        given = self._destination
        names = (self._method(key.model), given.name, given.group)
        return _hash(*key, *names, options, sorted(given.details.items()), digests)

    def unchanged(self, content: str) -> list[Run]:
        """Return the runs that this content gave, if they are all still there."""
        same = [] if self._destination.replace else self._by_content[content]
        is_complete = all(len(same) >= source.runs for source, _ in same)
        return [run for _, run in same] if is_complete else []

    def source(self, run: PlannedRun, content: str, runs: int) -> Source:
        """Say where a run is in the tree. Stored runs are found by this, so it must not change."""
        given = self._destination
        placed = run.named(
            self._method(run.model), None if run.model else given.group, given.settings
        )
        place = _hash(self._root, placed.name, run.submission.split)
        group = placed.group or ""
        return Source(tree=self._tree, group=group, place=place, content=content, runs=runs)

    def gone(self, runs: Sequence[PlannedRun], unchanged: Sequence[Run]) -> list[Run]:
        """Return the runs that were saved from folders which the tree no longer has."""
        places = {run.source.place for run in runs if run.source}
        return [
            run
            for source, run in self._stored
            if source.tree == self._tree and source.place not in places and run not in unchanged
            if self._options.split in (None, run.info.split)
        ]

    def _method(self, model: str) -> str:
        names = (model, self._destination.name, self._destination.group, self._root.name)
        return next(filter(None, names), "")


def plan_tree(
    results: sources.Results,
    benchmark: Benchmark,
    options: ReadOptions,
    per_file: Mapping[str, ReadOptions],
    *,
    destination: Destination | None,
    most_runs: int | None,
    fetch: Fetch | None,
    progress: Progress | None,
) -> Plan:
    """Plan a run for each match of `options.pattern`."""
    pattern = patterns.parse(options.pattern or "", benchmark)
    paths, history = sources.paths_in(results, options), None
    if len(paths) == 1 and paths[0].is_dir():
        tree = tree_files.of_folder(paths[0], pattern)
        history = _History(paths[0], benchmark, options, destination) if destination else None
    else:
        tree = tree_files.of_uploads(_uploads(results, benchmark, options), pattern)
    check_count(len(tree.runs), most_runs)
    runs: list[PlannedRun] = []
    unchanged: list[Run] = []
    for done, key in enumerate(sorted(tree.runs)):
        if progress:
            progress(done, len(tree.runs), "Reading the runs")
        folders = list(dict.fromkeys(map(pattern.folder, tree.runs[key])))
        files = tree.load(key, f"The run in {folders[0]}", benchmark)
        content = history.content(key, files) if history else ""
        if history and (same := history.unchanged(content)):
            unchanged += same
            continue
        submissions = ingest.read_runs(
            files, benchmark, replace(options, pattern=None), per_file, fetch, in_tree=True
        )
        tree.unmatched |= dict.fromkeys(_without_results(folders, submissions))
        wanted = [s for s in submissions if _is_finished(s) and options.split in (None, s.split)]
        for run in _runs_of(key, wanted):
            source = history.source(run, content, len(wanted)) if history else None
            runs.append(replace(run, source=source))
    if not (runs or unchanged):
        raise _nothing_matches(tree, str(options.pattern), benchmark)
    return Plan(
        benchmark,
        "tree",
        tuple(runs),
        folder=tree.name,
        unmatched=tuple(tree.unmatched),
        unchanged=tuple(unchanged),
        gone=tuple(history.gone(runs, unchanged)) if history else (),
    ).to(destination or Destination())


def _uploads(results: sources.Results, benchmark: Benchmark, options: ReadOptions) -> list[Upload]:
    files, _ = sources.load(results, benchmark, options)
    uploads = [file for file in files if isinstance(file, Upload)]
    if len(uploads) < len(files):
        raise InputError(
            "A pattern reads the paths of files. Give the folder or the zip that has all the runs.",
            code="pattern_without_files",
        )
    return uploads


def _runs_of(key: RunKey, submissions: Sequence[Submission]) -> Iterable[PlannedRun]:
    """The path names a run. Only where one folder holds several do its files have a say."""
    several_models = len({submission.model for submission in submissions} - {""}) > 1
    several_seeds = len({submission.seed for submission in submissions} - {None}) > 1
    several_settings = len({submission.settings for submission in submissions} - {()}) > 1
    for submission in submissions:
        model = [key.model, submission.model if several_models else ""]
        seed = [key.seed, submission.seed if several_seeds else ""]
        yield PlannedRun(
            submission,
            model="-".join(filter(None, model)),
            family=key.family,
            seed="-".join(filter(None, seed)) or None,
            settings=(*key.settings, *(submission.settings if several_settings else ())),
            prompt=submission.prompt,
        )


def _without_results(folders: Sequence[str], submissions: Sequence[Submission]) -> list[str]:
    """Those of a run's folders that gave nothing, as that of a task whose job crashed."""
    read = [reading.file for submission in submissions for reading in submission.readings]
    if any("*" in file for file in read):  # shards are read as one file, with a * for their number
        return []
    return [
        folder
        for folder in folders
        if not any(file.startswith(folder.removesuffix(".gz")) for file in read)
    ]


def _is_finished(submission: Submission) -> bool:
    """A folder without results is left out, but another benchmark's files are a problem."""
    is_foreign = any("benchmark" in problem.advised for problem in submission.problems)
    return bool(submission.readings) or not submission.skipped or is_foreign


def _nothing_matches(tree: Tree, pattern: str, benchmark: Benchmark) -> InputError:
    for path in tree.unmatched:
        if other := naming.elsewhere(path, naming.clues(path, "", benchmark), benchmark):
            return naming.named_after(path, *other)
    seen = f" The folder contains {', '.join(list(tree.unmatched)[:3])}." if tree.unmatched else ""
    return InputError(
        f"No results{f' under {tree.name}' if tree.name else ''} match '{pattern}'.{seen} The "
        f"pattern is the path from that folder to a run's files, such as '{EXAMPLE_PATTERN}'. A "
        "checkpoint's folder is read only if the pattern names it, as in checkpoint-{step}.",
        code="pattern_matches_nothing",
    )


def _hash(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]

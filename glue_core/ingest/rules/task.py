"""Decide which task a table or a score is for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glue_core.benchmark import Benchmark, Task
from glue_core.benchmark.registry import SHIPPED
from glue_core.errors import unknown
from glue_core.formats.table import NotResultsError, quoted
from glue_core.ingest import naming
from glue_core.ingest.parts import Scores
from glue_core.ingest.rules import Ask, Chosen, decide
from glue_core.ingest.sentences import examples_of, inputs_in, sentence_columns
from glue_core.ingest.sizes import sizes_in_words, tasks_of_size, what_has_size, whole_splits
from glue_core.ingest.sources import SENTENCES, TRUE_LABELS, Source
from glue_core.notices import fix, notice
from glue_core.text import counted
from glue_core.vocabulary import Role

Tasks = tuple[Task, ...]  # one task, or both sections of one
_NAME_IT = fix("Name the file after its task, or", task=None)


def decide_task(source: Source) -> Chosen[Tasks]:
    """Return the task, or both of its sections if nothing in the source tells them apart."""
    return decide(TASK_RULES, source)


def _option_or_declaration(source: Source) -> Chosen[Tasks] | None:
    return Chosen(source.given_tasks) if len(source.given_tasks) == 1 else None


def _name_and_size(source: Source) -> Chosen[Tasks] | None:
    is_plain = source.clues.is_task and not source.part.task_name
    if is_plain and len(source.whole_splits) == 1:
        return Chosen((source.whole_splits[0][0],))
    return None


def _other_benchmark(source: Source) -> None:
    if source.given_tasks or source.benchmark.key not in SHIPPED:
        return
    if other := naming.elsewhere(source.file, source.clues, source.benchmark):
        fits_ours = source.clues.firm or tasks_of_size(source.benchmark, source.size)
        fits_theirs = source.part.task_name or whole_splits(other[1], source.size)
        if fits_theirs or not fits_ours:  # but sst2/record.csv is not ReCoRD's
            raise naming.named_after(source.file, *other)


def _sentences(source: Source) -> Chosen[Tasks] | None:
    return _shown_by(source, SENTENCES)


def _other_data_set(source: Source) -> None:
    """A tool that runs many benchmarks must name our task, on our examples."""
    name, benchmark = source.part.task_name, source.benchmark
    if not name or source.given_tasks or benchmark.named(name):
        return
    tasks = naming.tasks_in(name, benchmark)
    if not tasks or naming.is_other_data(name, benchmark) or _has_other_sentences(source, tasks):
        raise _other_data(source, name)


def _true_labels(source: Source) -> Chosen[Tasks] | None:
    return _shown_by(source, TRUE_LABELS)


def _size(source: Source) -> Chosen[Tasks] | None:
    """Among the tasks that are named. Only where no name is firm, among all."""
    sized = tasks_of_size(source.benchmark, source.size)
    choices: list[Sequence[Task]] = [source.given_tasks]
    if not source.given_tasks:
        choices = [*source.clues.tasks]
        if not source.clues.firm:
            choices += [source.benchmark.named(source.options.task or ""), sized]
    for tasks in choices:
        fitting = [task for task in tasks if task in sized]
        if len(fitting) > 1:
            raise _either(source, fitting)
        if fitting:
            return Chosen((fitting[0],), _inferred(source, fitting[0], "its number of rows"))
    return None


def _name(source: Source) -> Chosen[Tasks] | None:
    """Where several files are given, the user's task is for those that no name places."""
    if source.given_tasks:
        return Chosen(source.given_tasks)
    if source.options.task and not source.clues.firm:
        return Chosen(source.benchmark.named(source.options.task))
    if not source.clues.tasks:
        return None
    if source.clues.other_data and not source.options.task:
        raise _other_data(source, source.clues.other_data)
    tasks = source.clues.tasks[0]
    if len({task.unit for task in tasks}) > 1:
        raise _either(source, tasks)
    return Chosen(tasks, _inferred(source, tasks[0], "its folder"))


def _ask(source: Source) -> None:
    benchmark, size = source.benchmark, source.size
    problem = f"{source.file} does not say which task its scores are for."
    if size is not None:
        sizes = "; ".join(f"{t.name} {sizes_in_words(t)}" for t in benchmark.tasks.values())
        noun = "example" if isinstance(source.part, Scores) else "row"
        problem = (
            f"{source.file} has {counted(size, noun)}, which fits no {benchmark.name} task. Its "
            f"name does not say which task it is for.{what_has_size(size, benchmark)} The task "
            f"sizes are: {sizes}."
        )
    raise _which_task(problem, benchmark.tasks.values(), "unknown_task")


TASK_RULES = (
    _option_or_declaration,
    _name_and_size,
    _other_benchmark,
    _sentences,
    _other_data_set,
    _true_labels,
    _size,
    _name,
    _ask,
)


@dataclass(frozen=True)
class Sections:
    """A source that could be for either section of a task, among the other sources."""

    source: Source
    first: Task
    second: Task
    others: Sequence[tuple[Source, Task]]  # those whose task is settled

    @property
    def doubt(self) -> str:
        """Why its tool may well mean the second section."""
        return self.source.part.section_doubt if isinstance(self.source.part, Scores) else ""

    @property
    def option(self) -> str:
        """To name the task would leave out the files of all other tasks."""
        has_other_tasks = any(task.unit != self.first.unit for _, task in self.others)
        return "section" if has_other_tasks else "task"


def decide_section(sections: Sections) -> Chosen[Task]:
    """Choose between the two sections of a task, such as MNLI."""
    return decide(SECTION_RULES, sections)


def section_named(name: str, benchmark: Benchmark) -> Task:
    """Find a section by its key, or by a word such as `mismatched`."""
    sections = [task for unit in benchmark.scored.values() if len(unit) > 1 for task in unit]
    for task in sections:
        if (task,) in (benchmark.named(name), benchmark.named(task.unit + name)):
            return task
    raise unknown("section", name, (task.key for task in sections))


def _convention(sections: Sections) -> Chosen[Task] | None:
    """In a key or a file's own name, tools mean the first section by the task's name."""
    source = sections.source
    is_named = source.part.task or source.part.task_name or source.clues.has_task
    if isinstance(source.part, Scores) and (sections.doubt or not is_named):
        return None
    return Chosen(sections.first)


def _other_section_is_there(sections: Sections) -> Chosen[Task] | None:
    has_second = any(task == sections.second for _, task in sections.others)
    return Chosen(sections.first) if has_second and not sections.doubt else None


def _section_option(sections: Sections) -> Chosen[Task] | None:
    options, benchmark = sections.source.options, sections.source.benchmark
    tasks = benchmark.named(options.task or "")
    if options.section:
        tasks = (section_named(options.section, benchmark),)
    return Chosen(tasks[0]) if tasks in ((sections.first,), (sections.second,)) else None


def _first_section(sections: Sections) -> Chosen[Task] | None:
    if sections.doubt:
        return None
    assumed = notice(
        f"{sections.source.file} does not say which section it is for. It was read as "
        f"{sections.first.name}.",
        fix(f"If it is {sections.second.name},", **{sections.option: sections.second.key}),
        code="section_assumed",
    )
    return Chosen(sections.first, notices=(assumed,))


def _ask_section(sections: Sections) -> None:
    source, first, second = sections.source, sections.first, sections.second
    problem = (
        f"{source.file} does not say whether its scores are for {first.name} or {second.name}."
    )
    siblings = [other for other, task in sections.others if task.unit == first.unit]
    if siblings and (source.log or any(other.profile for other in siblings)):
        raise NotResultsError(f"{problem} The other files are used instead.", code="superseded")
    raise Ask(
        f"{problem} {sections.doubt} Name its folder {first.name} or {second.name}.",
        fix(f"Or, if they are for {second.name},", **{sections.option: second.key}),
        fix(f"If they are for {first.name},", **{sections.option: first.key}),
        code="unknown_section",
        question="Which section are these scores for?",
        choices={task.name: task.key for task in (first, second)},
    )


SECTION_RULES = (
    _convention,
    _other_section_is_there,
    _section_option,
    _first_section,
    _ask_section,
)


def _shown_by(source: Source, evidence: str) -> Chosen[Tasks] | None:
    shown = source.shown
    if shown is None or shown.by != evidence:
        return None
    return Chosen((shown.task,), _inferred(source, shown.task, evidence))


def _inferred(source: Source, task: Task, evidence: str) -> str:
    """Nothing is said where the file's own name or an option has the task."""
    named = source.clues.tasks[0] if source.clues.has_task else ()
    given = (*source.given_tasks, *source.benchmark.named(source.options.task or ""))
    return "" if task in (*named, *given) else f"task inferred from {evidence}"


def _has_other_sentences(source: Source, tasks: Tasks) -> bool:
    """Translations have the names and the labels of the originals."""
    profile, split = source.profile, source.part.split or "dev"
    if profile is None or examples_of(tasks[0], split) is None:
        return False
    columns = [c for c in sentence_columns(profile) if c.role not in (Role.INPUT, Role.REPLY)]
    return bool(columns) and not any(inputs_in(profile, task, split) for task in tasks)


def _other_data(source: Source, name: str) -> Ask:
    benchmark = source.benchmark
    return Ask(
        f"{source.file} is for {quoted(name)}, which looks like another data set than "
        f"{benchmark.name}'s.",
        fix(f"If it is on a {benchmark.name} task's own examples, give it alone and", task=None),
        code="other_data_set",
        question="Which task is this for?",
        choices={task.name: task.key for task in benchmark.tasks.values()},
    )


def _either(source: Source, tasks: Sequence[Task]) -> Ask:
    names = " or ".join(task.name for task in tasks)
    return _which_task(f"{source.file} could be for {names}.", tasks, "several_tasks")


def _which_task(problem: str, tasks: Iterable[Task], code: str) -> Ask:
    choices = {task.name: task.key for task in tasks}
    return Ask(problem, _NAME_IT, code=code, question="Which task is this for?", choices=choices)

"""Read any task's examples, with the chosen models' answers."""

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.results.diagnostics import example_lists
from glue_core.results.diagnostics.example_lists import UNREADABLE, with_answers
from glue_core.store import with_seeds
from glue_core.text import listed
from pages.shared import address, boards, controls, example_list, frame, missing_data, show
from pages.shared.views import ExamplesView

OF_SEVERAL = {
    "Wrong": "Every model wrong",
    "Right": "Every model right",
    "Mixed": "Some right, some wrong",
    UNREADABLE: "Any unreadable",
}

benchmark, view, runs = frame.benchmark(), address.current(ExamplesView), boards.runs()
tasks = {task.name: task for task in benchmark.tasks.values()}


def usual_models(task: Task) -> tuple[str, ...]:
    """Name the model that the page chooses: the user's newest, or else the best."""
    able = with_answers(runs, task)
    return tuple(entry.name for entry in (boards.own(able) or able)[:1])


def cleared_by(name: str) -> tuple[str, ...]:
    """List the fields that another task resets. If the page's model lacks it, it chooses again."""
    stay = set(view.models or ()) <= with_seeds(with_answers(runs, tasks[name])).keys()
    was_the_pages = view.task in tasks and view.models == usual_models(tasks[view.task])
    again = ("models", "outcome") if was_the_pages and not (stay and view.models) else ()
    return (*view.FILTERS, "beside", *again)


readable = (n for n, task in tasks.items() if task.has("dev") and datasets.holding(task, "dev"))
with frame.toolbar():
    name = controls.select(
        view,
        "task",
        "Task",
        tasks,
        next(readable, None),
        clears=cleared_by,
        width=130,
        label_visibility="collapsed",
    )
    task = controls.found(tasks, name, "task")
    named = with_seeds(with_answers(runs, task))
    view.models = usual_models(task) if view.models is None else view.models
    none = "No model: true labels only"
    controls.several(
        view,
        "models",
        "Models",
        named,
        clears=["confusion"],
        placeholder=none,
        width=420,
        label_visibility="collapsed",
    )
frame.title(f"{task.name} examples")

public = boards.without_withheld([*view.models, *view.beside], task, named)
if elsewhere := [n for n in public if n not in named and n in with_seeds(runs)]:
    show.info(f"There are no answers to {task.name} from {listed(elsewhere)}.")
chosen, beside = (
    controls.present(named, [n for n in names if n in public and n not in elsewhere], "run")
    for names in (view.models, view.beside)
)
split = chosen[0].split if chosen else "dev" if task.has("dev") else "test"
if not task.diagnostic and any(entry.split != split for entry in (*chosen, *beside)):
    show.info("Dev and test have different examples. Choose models that are all on one of them.")
    raise frame.StopPage
if not missing_data.has_labels(task, split):
    raise frame.StopPage

voters = example_lists.strong_runs(runs, task, split)
outcomes, note = example_lists.outcomes(chosen, task, view.outcome, voters)
if view.outcome in OF_SEVERAL and view.outcome not in outcomes:
    view.outcome = "All"  # too few models are chosen to tell
show.notes([note])
labels = {"All": "All examples"} | (OF_SEVERAL if len(chosen) > 1 else {})
example_list.browse(view, task, split, chosen, outcomes, labels=labels, beside=beside, others=named)

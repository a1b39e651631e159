"""The Examples tab: those that only A, only B, neither or both get right."""

from glue_core.results.comparison.compare import CompareResult
from glue_core.results.diagnostics.example_lists import disagreements
from pages.compare.view import CompareView
from pages.shared import controls, example_list, missing_data


def draw(view: CompareView, result: CompareResult) -> None:
    """Draw the choice of a task, and its examples."""
    comparison = result.comparison
    a, b, tasks = comparison.a, comparison.b, {task.name: task for task in comparison.answered}
    readable = next((gap.name for gap in comparison.tasks.values() if gap.agreement), None)
    task = controls.switch(view, "task", "Task", tasks, readable, clears=view.FILTERS)
    if missing_data.has_labels(task, a.split):
        example_list.browse(view, task, a.split, [a, b], disagreements(a, b, task))

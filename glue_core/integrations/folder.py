"""Keep a task's evaluations under a Trainer's output folder, as `ingest.tracked` names them."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glue_core.benchmark import Task
from glue_core.files import write_atomically
from glue_core.ingest import tracked
from glue_core.ingest.history import Evaluation, best_of

Entry = dict[str, Any]  # an item of Trainer's `log_history`, with the task that it is for


@dataclass(frozen=True)
class Folder:
    """The log and the prediction files of one task's evaluations."""

    path: Path
    tasks: Sequence[Task]  # the sections of one task
    model: str = ""  # the name that it was loaded by, which tells its backbone

    def add(
        self,
        task: Task,
        evaluation: Evaluation,
        rows: int,
        table: bytes | None,
        best_step: int | None,
    ) -> None:
        """Save an evaluation in place of any other at its step."""
        scores = {f"{task.key}/eval_{k}": v / 100 for k, v in evaluation.metrics.items()}
        entry = {"task": task.key, "epoch": evaluation.epoch, "step": evaluation.step}
        entry |= {key: None if math.isnan(value) else value for key, value in scores.items()}
        entry[f"{task.key}/eval_samples"] = rows
        others = [
            e for e in self._entries() if (e["task"], e["step"]) != (task.key, evaluation.step)
        ]
        _put(self._predictions(entry), table)
        self._write([*others, entry], best_step)

    def rewind(self, step: int, best_step: int | None) -> None:
        """Forget what came after the step at which a training resumes, or all if it starts."""
        entries = self._entries()
        kept = [e for e in entries if step and e["step"] is not None and e["step"] <= step]
        if kept != entries:
            self._write(kept, best_step)
            for entry in (entry for entry in entries if entry not in kept):
                _put(self._predictions(entry), None)

    @property
    def _log(self) -> Path:
        return self.path / tracked.log_name(self.tasks[0].unit)

    def _predictions(self, entry: Entry) -> Path:
        step = "-unknown" if entry["step"] is None else int(entry["step"])
        return self.path / tracked.step_name(entry["task"], step)

    def _entries(self) -> list[Entry]:
        """Load the log. A damaged one starts afresh: it must not stop a training."""
        keys = {task.key for task in self.tasks}
        try:
            entries = json.loads(self._log.read_bytes())["log_history"]
            return [e for e in entries if e["task"] in keys and "step" in e and "epoch" in e]
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return []

    def _write(self, entries: Sequence[Entry], best_step: int | None) -> None:
        """Write the log, and for each choice of epoch a copy of its predictions."""
        by_task = {task: [e for e in entries if e["task"] == task.key] for task in self.tasks}
        curves = {task: _curve(task, saved) for task, saved in by_task.items()}
        best = best_of(curves)
        for task, saved in by_task.items():
            by_step = {entry["step"]: entry for entry in saved}
            chosen: Mapping[str | None, Entry | None] = {
                None: saved[-1] if saved else None,
                "best": by_step[best[task].step] if task in best else None,
                "last": by_step[curves[task][-1].step] if curves[task] else None,
            }
            for epoch, entry in chosen.items():
                source = self._predictions(entry) if entry else None
                content = source.read_bytes() if source and source.exists() else None
                _put(self.path / tracked.copy_name(task.key, epoch), content)
        log = {"saved_by": "glueboard", "best_global_step": best_step, "_name_or_path": self.model}
        text = json.dumps(log | {"log_history": entries}, indent=1)
        _put(self._log, text.encode() if entries else None)


def _curve(task: Task, entries: Sequence[Entry]) -> list[Evaluation]:
    """Return the evaluations that are on as many examples as the latest, by step."""
    prefix = f"{task.key}/eval_"
    same_size = (
        e for e in entries if e.get(f"{prefix}samples") == entries[-1].get(f"{prefix}samples")
    )
    curve = []
    for entry in sorted((e for e in same_size if e["step"] is not None), key=lambda e: e["step"]):
        shares = {key: entry.get(prefix + key) for key in task.metrics}
        metrics = {k: math.nan if v is None else round(100 * v, 10) for k, v in shares.items()}
        curve.append(Evaluation(metrics, entry["epoch"], entry["step"]))
    return curve


def _put(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    elif not (path.exists() and path.read_bytes() == content):
        write_atomically(path, content)

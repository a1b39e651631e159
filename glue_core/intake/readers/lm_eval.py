"""Read the samples that lm-evaluation-harness logs, in the 2023 form or the current one."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from glue_core.errors import InputError
from glue_core.intake.conventions import LM_EVAL
from glue_core.tables import limits
from glue_core.tables.table import Table, cells_of, tabulate


def wrote(record: Mapping[str, Any]) -> bool:
    return "filtered_resps" in record


def read(name: str, records: Sequence[Any], unit: str, lines: Sequence[int]) -> Table:
    """There is no prediction field: each choice has a log-likelihood, in the `datasets` order."""
    ids = []
    choices: list[list[Any]] = []
    private = True
    for line, record in zip(lines, records, strict=True):
        doc = record["doc"] if isinstance(record.get("doc"), dict) else {}
        replies = record.get("filtered_resps")
        if isinstance(doc.get("idx"), dict):
            raise InputError(
                f"{name}: lm-evaluation-harness's samples for this task cannot be matched to its "
                "examples. Save one prediction per row, with the example's index."
            )
        if (
            not isinstance(replies, list)
            or not replies
            or (choices and len(replies) != len(choices[0]))
        ):
            raise InputError(
                f"{name}, {unit} {line}: 'filtered_resps' does not have one response for each "
                "choice. Give the file exactly as lm-evaluation-harness wrote it with "
                "--log_samples."
            )
        ids.append(doc.get("idx", record.get("doc_id")))
        choices.append([r[0] if isinstance(r, list) and r else r for r in replies])
        private &= doc.get("label") == -1
    limits.check_shape(name, len(choices), len(choices[0]))
    columns = {"idx": cells_of(ids)}
    if len(choices[0]) == 1:  # generated text
        columns["prediction"] = cells_of(choices)
    else:
        columns |= {f"logit {n}": cells_of(c) for n, c in enumerate(zip(*choices, strict=True))}
    split = "test" if private else "dev"
    form = f"{LM_EVAL} samples"
    return tabulate(name, form, columns, unit, lines=np.array(lines), writer=LM_EVAL, split=split)

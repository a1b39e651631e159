"""Examples as HTML cards, for the pages and the report. Every text is escaped here."""

import difflib
import re
from collections.abc import Sequence
from html import escape

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.analysis import breakdown, examples
from glue_core.benchmark import Task
from glue_core.store import Entry

# Greys and tints are translucent, so that one style suits the light theme and the dark.
STYLE = """
.gb-card{border:1px solid #8884;border-radius:.5rem;padding:.7rem .9rem;
  margin-bottom:.6rem;overflow-wrap:anywhere}
.gb-card dl{display:grid;grid-template-columns:6.2rem 1fr;gap:.15rem .6rem;margin:0;padding:0}
.gb-card dt,.gb-meta{opacity:.72;font-size:.82rem;font-weight:400}
.gb-card dt{padding:.15rem 0 0;margin:0;text-align:left}
.gb-card dd{margin:0;padding:0;white-space:pre-wrap}
.gb-card mark{background:#f2b70544;color:inherit;border-bottom:2px solid #d99a00;
  border-radius:2px;padding:0}
.gb-answers{display:flex;flex-wrap:wrap;gap:.3rem;margin-top:.45rem;
  align-items:center;font-size:.85rem}
.gb-answers span{border-radius:.35rem;padding:.05rem .45rem;background:#8882}
.gb-answers .gb-right{background:#009e7326}
.gb-answers .gb-wrong{background:#d55e0030}
.gb-answers .gb-meta{background:none;padding:0;min-width:6.5rem}
div.gb-meta{margin-top:.4rem}
@media (max-width:520px){.gb-card dl{grid-template-columns:1fr}}
"""


def cards(task: Task, split: str, rows: NDArray[np.intp], entries: Sequence[Entry]) -> str:
    """A card a row. In a paired set, the card also has the labels of the other direction."""
    seeds = [seed for entry in entries for seed in entry.seeds]
    needed = np.unique(np.concatenate([rows, rows ^ 1]) if task.paired else rows)
    table = examples.table(task, split, needed, entries)
    outcomes = [(s.name, examples.errors(s, task), breakdown.confidence(s, task)) for s in seeds]

    def answers(row: int, title: str) -> str:
        chips = [f'<span class="gb-meta">{title}</span>']
        chips.append(f"<span>Gold: <b>{escape(str(table.at[row, 'gold']))}</b></span>")
        for name, wrong, sure in outcomes:
            if not np.isnan(wrong[row]):
                style, mark = ("gb-wrong", "✗") if wrong[row] else ("gb-right", "✓")
                said = escape(str(table.at[row, f"prediction: {name}"]))
                share = f" {sure[0][row]:.0%}" if sure else ""
                chips.append(
                    f'<span class="{style}">{mark} {escape(name)}: <b>{said}</b>{share}</span>'
                )
        return f'<div class="gb-answers">{"".join(chips)}</div>'

    def card(row: int) -> str:
        body = _inputs(task, table, row) + answers(row, f"Row {row}")
        if task.paired:
            body += answers(row ^ 1, "Reversed")
        if task.tag_sets:
            body += f'<div class="gb-meta">{escape(str(table.at[row, "tags"]))}</div>'
        return f'<div class="gb-card">{body}</div>'

    return "".join(card(int(row)) for row in rows)


def one_a_pair(task: Task, rows: NDArray[np.intp]) -> NDArray[np.intp]:
    """A card shows both directions, so a pair needs only the first of its rows."""
    if not task.paired:
        return rows
    return rows[np.sort(np.unique(rows // 2, return_index=True)[1])]


def highlighted(first: str, second: str) -> tuple[str, str]:
    """Both texts as HTML, with the words that differ marked if the texts are mostly alike."""
    a, b = (re.findall(r"\w+|\W", text) for text in (first, second))
    words = [[(i, t.casefold()) for i, t in enumerate(ts) if t.isalnum()] for ts in (a, b)]
    left, right = ([word for _, word in side] for side in words)
    matcher = difflib.SequenceMatcher(None, left, right, autojunk=False)
    if matcher.ratio() < 0.3:
        return escape(first), escape(second)
    marked = [[escape(token) for token in tokens] for tokens in (a, b)]
    for kind, *ends in matcher.get_opcodes():
        for html, places, (start, stop) in zip(marked, words, (ends[:2], ends[2:]), strict=True):
            if kind != "equal" and start < stop:
                html[places[start][0]] = "<mark>" + html[places[start][0]]
                html[places[stop - 1][0]] += "</mark>"
    return "".join(marked[0]), "".join(marked[1])


def _inputs(task: Task, table: pd.DataFrame, row: int) -> str:
    texts = [str(table.at[row, column]) for column in task.inputs]
    shown = list(highlighted(*texts)) if len(texts) == 2 else [escape(text) for text in texts]
    names = (re.sub(r"(?<=\D)(\d)$", r" \1", column).capitalize() for column in task.inputs)
    pairs = zip(names, shown, strict=True)
    return (
        "<dl>"
        + "".join(f"<dt>{escape(name)}</dt><dd>{html}</dd>" for name, html in pairs)
        + "</dl>"
    )

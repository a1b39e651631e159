"""A comparison as the table of a paper."""

from glue_core.analysis import qualifiers
from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.comparison.verdict import compared_qualifiers, gap_qualifiers, tuning_notes
from glue_core.analysis.inference import significant
from glue_core.render.cells import Cell, ExportTable
from glue_core.store import Entry
from glue_core.text import listed, p_value, rounded, span
from glue_core.version import VERSION


def comparison_table(comparison: Comparison) -> ExportTable:
    a, b = comparison.a, comparison.b
    gaps = comparison.gaps
    tests = listed(dict.fromkeys(g.test for g in gaps if g.test)) or "none"
    footnote = qualifiers.footnote(compared_qualifiers(comparison))
    notes = [*tuning_notes(comparison), *footnote, *comparison.disclosures]
    caption = (
        f"{b.name} against {a.name} on {comparison.average.benchmark.name} {a.split}; the "
        f"difference is {b.name} minus {a.name}. Tests: {tests}; p is adjusted across tasks by "
        "Holm's method. The better score is bold, or both if the gap is not significant. "
        + ("A group of seeds shows its mean. " if a.is_group or b.is_group else "")
        + "".join(f"{sentence} " for sentence in notes)
        + signature(comparison.draws, comparison.seed)
    )
    header = ["Task", "Metric", a.name, b.name, "Difference", "95% interval", "p", "Adjusted p"]
    rows = [_gap_row(comparison, g) for g in gaps]
    rules = [len(rows) - 2] if comparison.overall else []
    return ExportTable(header, rows, caption, header, rules=rules, label="tab:comparison")


def _gap_row(comparison: Comparison, g: Gap) -> list[Cell]:
    def score(entry: Entry, value: float | None, *, bold: bool) -> Cell:
        sentences = qualifiers.messages(gap_qualifiers(comparison, entry, g))
        named = tuple(f"{entry.name}: {sentence}" for sentence in sentences)
        return Cell(rounded(value), value, bold=bold, qualifiers=named)

    key = comparison.average.key if g is comparison.overall else g.name
    level = g.difference is not None and rounded(g.a) == rounded(g.b)
    tied = level if g.p_adjusted is None else not significant(g.p_adjusted)
    return [
        Cell(g.name, is_text=True, key=key),
        Cell(g.measure if g.n else "mean of the tasks", is_text=True),
        score(comparison.a, g.a, bold=tied or (g.difference or 0) < 0),
        score(comparison.b, g.b, bold=tied or (g.difference or 0) > 0),
        Cell(rounded(g.difference, signed=True), g.difference),
        Cell(span(g.interval, signed=True), ends=g.interval),
        Cell(p_value(g.p), g.p),
        Cell(p_value(g.p_adjusted), g.p_adjusted),
    ]


def signature(draws: int, seed: int) -> str:
    resamples = f"{draws:,} bootstrap resamples, seed {seed}; " if draws else ""
    return f"{resamples}Glueboard {VERSION}."

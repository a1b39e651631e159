"""What HTML and figures share: the colours of shaded cells, and the legend of a plot."""

from collections.abc import Sequence
from typing import Any

from glue_core.results.table import Cell, Column, Table
from glue_core.text import rounded

_LOW, _HIGH = "#d55e00", "#2f7fe0"
_STRONGEST = 0.62  # the opacity up to which ordinary text has a contrast of 4.5, in both themes


def fill(scale: str, shade: float) -> str:
    """Give a shade's colour. It is translucent, so that no cell glares on a dark page."""
    shade = min(max(shade, 0), 1)
    strength = 2 * shade - 1 if scale == "diverging" else shade
    return f"{_LOW if strength < 0 else _HIGH}{round(255 * _STRONGEST * abs(strength)):02x}"


def ramp(scale: str) -> list[str]:
    """Give a scale's colours for its legend, from the lowest shade to the highest."""
    return [fill(scale, step / 8) for step in range(9)]


def legend(table: Table[Any], column: Column[Any], cells: Sequence[Cell]) -> dict[str, str]:
    """Say what the lines, dots and bars of a plotted column mean, by their kind."""
    assert column.axis is not None
    meanings: dict[str, str] = {}
    references = dict.fromkeys(line for cell in cells for line in cell.references if line.name)
    for kind, name, value in references:
        everywhere = all((kind, name, value) in cell.references for cell in cells)
        aside = "" if column.axis.within(value) == value else ", off the axis"
        meanings.setdefault(kind, f"{name}: {rounded(value)}{aside}" if everywhere else name)
    in_use = {cell.symbol for cell in cells if cell.value is not None}
    meanings |= {symbol: words for symbol, words in table.symbols.items() if symbol in in_use}
    if any(cell.interval for cell in cells):
        meanings["range"] = column.axis.interval
    if any(cell.estimate and not cell.interval for cell in cells):
        meanings["estimate"] = "Estimated from scores alone"
    if any(cell.band.range for cell in cells if cell.band):
        meanings["band"] = column.axis.band
    if any(cell.band.scores for cell in cells if cell.band):
        meanings["other"] = "A published or built-in result"
    return meanings

"""What HTML and figures share: the colours of shaded cells, and the legend of a plot."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from glue_core.results.table import Cell, Column, Table
from glue_core.text import rounded

SCALES = {
    "diverging": ("#b35806", "#f1a340", "#f4f4f2", "#7fb2dc", "#2166ac"),
    "sequential": ("#f4f6fb", "#9db8e3", "#24479b"),
}


def fill(scale: str, shade: float) -> tuple[str, bool]:
    """Give a shade's colour, and whether white reads better on it than black."""
    return _fills(scale)[min(max(round(shade * 100), 0), 100)]


@cache
def _fills(scale: str) -> list[tuple[str, bool]]:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in SCALES[scale]])
    places, known = np.linspace(0, 1, 101), np.linspace(0, 1, len(stops))
    colours = np.array([np.interp(places, known, channel) for channel in stops.T]).T
    luminance = (colours / 255) ** 2.2 @ [0.2126, 0.7152, 0.0722]
    codes = [f"#{bytes(map(round, colour)).hex()}" for colour in colours]
    return list(zip(codes, (luminance < 0.18).tolist(), strict=True))


def legend(table: Table[Any], column: Column[Any], cells: Sequence[Cell]) -> dict[str, str]:
    """Say what the lines, dots and bars of a plotted column mean, by their kind."""
    assert column.axis is not None
    meanings: dict[str, str] = {}
    references = dict.fromkeys(line for cell in cells for line in cell.references if line.name)
    for kind, name, value in references:
        everywhere = all((kind, name, value) in cell.references for cell in cells)
        meanings.setdefault(kind, f"{name}: {rounded(value)}" if everywhere else name)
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

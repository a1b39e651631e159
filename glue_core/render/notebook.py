"""What Python's functions return: a command's JSON or a scorecard, which can also show itself."""

import io
from typing import Any

import pandas as pd

from glue_core.errors import unknown
from glue_core.notices import as_keywords
from glue_core.render import html, page, spreadsheet, terminal
from glue_core.results.leaderboard import trends
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.result import Result
from glue_core.results.submitting.adding import SavedResult
from glue_core.results.submitting.score import ScoreResult
from glue_core.results.submitting.self_reported import ModelResult


class _Shown:
    """Gives a result its frame, its chart and its display."""

    def _result(self) -> Any:
        return self

    def to_frame(self) -> pd.DataFrame:
        """Give a table with one value in each cell."""
        data = self._result().data()
        return data if isinstance(data, pd.DataFrame) else spreadsheet.frame(data)

    def chart(self) -> Any:
        """Give an Altair chart."""
        from glue_core.render import figure

        return figure.draw(self._result().figure())

    def _repr_html_(self) -> str:
        return str(html.style() + page.result_html(self._result()))


class Document(_Shown, dict[str, Any]):
    """A command's JSON. A copy of it is a plain dict."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.to_json())
        self._source = result

    def _result(self) -> Result:
        return self._source

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)


class Rows(_Shown, list[dict[str, Any]]):
    """A leaderboard's JSON. A copy of it is a plain list."""

    def __init__(self, result: BoardResult) -> None:
        super().__init__(result.to_json())
        self._source = result

    def _result(self) -> Result:
        return self._source

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def chart(self, x: str | None = None) -> Any:
        """Plot the ranked models with their intervals; or, with `x`, against that metadata."""
        if x is None:
            return super().chart()
        from glue_core.render.charts import board_charts

        board = self._source.board.among(self._source.rows)
        if x not in (numeric := trends.size_keys(board, least=1)):
            raise unknown("numeric metadata of a ranked row named", x, numeric)
        return board_charts.sizes(board, x)


class _ShownScores(_Shown):
    def __repr__(self) -> str:
        result, text = self._result(), io.StringIO()
        for warning in result.remarks():
            print(f"Warning: {warning.worded(as_keywords)}", file=text)
        terminal.print_result(
            result,
            terminal.console(file=text, width=terminal.PIPE_WIDTH, force_jupyter=False),
            as_keywords,
        )
        return text.getvalue().rstrip()

    __str__ = __repr__


class Scores(_ShownScores, ScoreResult):
    """A scorecard."""


class SavedScores(_ShownScores, SavedResult):
    """The scorecard of a run that was just saved."""


class SelfReportedScores(_ShownScores, ModelResult):
    """The scorecard of scores that came without predictions."""


_SCORECARDS: dict[type, type[ScoreResult]] = {
    ScoreResult: Scores,
    SavedResult: SavedScores,
    ModelResult: SelfReportedScores,
}


def shown(result: Result) -> ScoreResult | Document:
    """Wrap what `score` or `add` found: one run's scorecard, or the JSON of several."""
    if isinstance(result, ScoreResult):
        return _SCORECARDS[type(result)].model_construct(**dict(result))
    return Document(result)

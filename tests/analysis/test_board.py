import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from glue_core import store
from glue_core.analysis.average import average_of, metrics_held
from glue_core.analysis.inference import benjamini_hochberg, holm
from glue_core.analysis.leaderboard import gains, rank_uncertainty, trends
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.benchmark import load_benchmark
from glue_core.errors import InputError
from glue_core.predictions import Predictions
from glue_core.store import Entry, ModelInfo
from tests import generated

SMALL = ["mrpc", "rte", "wnli"]


def cited(name, rte, wnli, **details):
    figures = {"rte": {"accuracy": rte}, **({"wnli": {"accuracy": wnli}} if wnli else {})}
    return Entry(name, load_benchmark(), "dev", ModelInfo(**details), figures)


ENTRIES = (cited("a", 90, 60), cited("b", 70, 78), cited("c", 80, 70), cited("lacking", 99, None))


def table(board):
    return [(row.entry.name, row.rank, row.score and round(row.score, 2)) for row in board.rows]


def own_board(glue, tasks):
    entries = tuple(e for e in store.entries(glue, "dev") if e.runs and not e.runs[0].built_in)
    return rank(entries, average_of(glue, tasks=tasks), "dev")


def test_ties_share_a_rank_and_gaps_stand_unranked(glue):
    board = rank(ENTRIES, average_of(glue, tasks=["rte", "wnli"]), "dev")
    assert table(board) == [("a", 1, 75), ("c", 1, 75), ("b", 3, 74), ("lacking", None, None)]


def test_weights_mean_rank_and_rescaling(glue):
    def by(**how):
        return table(rank(ENTRIES[:3], average_of(glue, tasks=["rte", "wnli"], **how), "dev"))

    assert by(weights={"wnli": 3})[0] == ("b", 1, 76)
    assert by(weights={"wnli": 3}, method="rank") == [("b", 1, 1.5), ("c", 2, 2), ("a", 3, 2.5)]
    rte, wnli = 146 / 2.77, 40 / 0.71
    expected = 50 * ((90 - rte) / (100 - rte) + (60 - wnli) / (100 - wnli))
    assert ("a", 2, round(expected, 2)) in by(method="rescaled")


def test_only_the_whole_benchmark_is_called_its_score(glue):
    assert average_of(glue).title == "GLUE score"
    partial = [average_of(glue, "paper"), average_of(glue, weights={"rte": 2})]
    assert [one.title for one in partial] == ["Average of 8 tasks", "Weighted average of 9 tasks"]
    assert [one.key for one in partial] == ["Partial mean"] * 2
    assert [part.name for part in average_of(glue, "paper", ["mnli", "wnli"]).parts] == [
        "MNLI-m",
        "WNLI",
    ]
    with pytest.raises(InputError, match="never counts"):
        rank(ENTRIES, average_of(glue, tasks=["rte", "probe"]), "dev")


def test_any_entry_can_be_ranked_on_what_it_has(glue):
    for entry in store.entries(glue, "dev"):
        if held := metrics_held(glue, entry):
            assert rank((entry,), average_of(glue, "paper", held, metrics=held), "dev").ranked, (
                entry.name
            )


def test_the_pareto_front(glue):
    sized = (
        cited("a", 90, 0, parameters="9"),
        cited("b", 70, 0, parameters="5"),
        cited("c", 80, 0, parameters="2"),
    )
    frame = trends.sizes(rank(sized, average_of(glue, tasks=["rte"]), "dev"))
    assert frame["model"][frame["front"]].tolist() == ["c", "a"]


def test_ranks_need_no_corpus(glue, home):
    generated.install(glue, SMALL)
    for seed, (name, skill) in enumerate({"far": 0.95, "near": 0.7, "nearer": 0.7}.items()):
        generated.add_run(glue, name, SMALL, skill, seed)
    for path in (home / "corpus").rglob("*.parquet"):
        path.unlink()
    board = own_board(glue, SMALL)
    places = rank_uncertainty.rank_ranges(board)
    assert places["far"] == rank_uncertainty.RankRange(1, 1, 1.0)
    assert places["near"] == places["nearer"] == rank_uncertainty.RankRange(2, 3, 0.0)
    assert all(row.interval[0] < row.score < row.interval[1] for row in board.rows)
    shares = rank_uncertainty.wins(board.rows).set_index(["model", "other"])["share"]
    assert shares["near", "nearer"] + shares["nearer", "near"] == pytest.approx(1)


def test_identical_runs_share_first_place(glue):
    for name in "ab":
        generated.add_run(glue, name, ["probe"])
    assert set(rank_uncertainty.rank_ranges(own_board(glue, ["probe"])).values()) == {
        rank_uncertainty.RankRange(1, 1, 0.5)
    }


def test_a_group_is_one_row_of_mean_scores(glue):
    runs = [generated.add_run(glue, f"s{i}", ["probe"], seed=i, group="g") for i in range(3)]
    scores = [run.card.tasks["probe"].score for run in runs]
    (row,) = own_board(glue, ["probe"]).rows
    assert (row.entry.name, row.score, row.spread) == (
        "g",
        pytest.approx(np.mean(scores)),
        pytest.approx(np.std(scores, ddof=1)),
    )


def test_partial_and_undefined_runs_are_never_ranked(glue):
    generated.install(glue, ["stsb"])
    generated.save(store.RunInfo(name="flat"), {"stsb": Predictions(np.full(1500, 2.5))})
    generated.save(
        store.RunInfo(name="some"), {"stsb": Predictions(np.arange(9.0), rows=np.arange(9))}
    )
    assert [row.rank for row in own_board(glue, ["stsb"]).rows] == [None, None]


def test_the_papers_gains(glue):
    frame = gains.gains(glue, store.entries(glue, "paper-test")).set_index(["trait", "task"])
    assert frame.loc[("Multi-task training", "RTE"), "pairs"] == 6
    # Table 4's CoLA: the four models with ELMo, less the same four without.
    expected = (35.0 + 35.0 + 32.1 + 33.6 - 15.7 - 15.7 - 11.6 - 18.6) / 4
    assert frame.loc[("Contextual vectors (ELMo)", "CoLA"), "gain"] == pytest.approx(expected)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_benjamini_hochberg_equals_scipy(ps):
    assert benjamini_hochberg([None, *ps])[1:] == pytest.approx(stats.false_discovery_control(ps))


def test_holm():
    assert holm([0.01, None, 0.04, 0.03]) == pytest.approx([0.03, None, 0.06, 0.06])

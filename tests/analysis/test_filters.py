"""Browsing a board by backbone, family, size and year, and what its table leaves for later."""

import pytest

import glue_core
from glue_core.analysis.average import average_of
from glue_core.results.leaderboard.board import board


def names(rows):
    return {row["name"] for row in rows}


def test_all_methods_on_a_backbone_are_ranked_among_themselves_on_shared_tasks():
    rows = glue_core.board(where={"backbone": "FacebookAI/roberta-base"})
    assert {row["backbone"] for row in rows} == {"RoBERTa-base"}
    ranked = [row for row in rows if row["rank"]]
    assert (ranked[0]["name"], ranked[0]["rank"], len(ranked)) == ("RoBERTa-base + LoRA", 1, 12)
    # GaLore's five rows give F1 for MRPC, so the others would be ranked without them.
    assert list(rows[0]["tasks"]) == ["cola", "sst2", "stsb", "qqp", "mnli", "qnli", "rte"]
    for preset, tasks in (("official", 9), ("paper", 8)):
        assert (
            len(glue_core.board(where="backbone=roberta-base", preset=preset)[0]["tasks"]) == tasks
        )


def test_conditions_combine():
    every = glue_core.board()
    wanted = ["family=peft", "family=LLM", "year>=2023", "year <= 2023", "size<=200M"]
    assert names(glue_core.board(where=wanted)) == {
        row["name"]
        for row in every
        if row["family"] in ("peft", "llm") and row["year"] == 2023
        if (row["parameters"] or 1e12) <= 200e6
    }
    assert names(glue_core.board(where={"method": ["dora", "AdaLoRA"], "trainable<=": "0.8M"})) == {
        "DeBERTaV3-base + DoRA r=4 (run by SVFT)",
        "DeBERTaV3-base + AdaLoRA 0.32M",
    }
    without_a_start = glue_core.board(where={"starts_from_mnli": False})
    assert {row["protocol"]["starts_from_mnli"] for row in without_a_start} == {False}
    assert glue_core.board(where="year>=2100") == []


def test_a_users_run_has_the_same_facts_and_marks():
    facts = {"backbone": "roberta-base", "method": "Ours", "year": 2026, "trainable": "0.2M"}
    protocol = {"starts_from_mnli": True, "best_on_dev": "yes", "seeds": 3}
    glue_core.add({"rte": 88.1, "cola": 60.2}, "mine", metadata={**facts, **protocol, "gpu": "T4"})
    (row,) = glue_core.board(where=["gpu=t4", "backbone=RoBERTa-base"], tasks="rte,cola")
    assert [row[key] for key in facts] == ["RoBERTa-base", "Ours", 2026, 200_000]
    assert row["protocol"]["tasks_from_mnli"] == ["rte"] and row["protocol"]["seeds"] == 3
    assert {(q["task"], q["code"]) for q in row["qualifiers"]} == {
        ("rte", "starts_from_mnli"),
        ("rte", "best_epoch"),
        ("cola", "best_epoch"),
    }


@pytest.mark.parametrize(
    ("where", "code"),
    [
        ("year>2023", "bad_condition"),
        ("family", "bad_condition"),
        ("family!=peft", "bad_condition"),
        ("year>=new", "bad_condition"),
        ("bakbone=roberta-base", "unknown_name"),
        ("family=pfet", "unknown_name"),
        ("backbone=roberta", "unknown_backbone"),
    ],
)
def test_a_mistyped_condition_is_refused(where, code):
    with pytest.raises(glue_core.InputError) as raised:
        glue_core.board(where=where)
    assert raised.value.notice.code == code


@pytest.mark.parametrize("rank_by", ["mean", "rank"])
def test_part_of_dev_is_ranked_only_with_the_same_part(rank_by):
    rows = glue_core.board(tasks="rte", rank_by=rank_by)
    parts = [row for row in rows if row["protocol"]["dev_subset"]]
    assert len(parts) == 30 and {(row["rank"], row["score"]) for row in parts} == {(None, None)}
    ranks = [row["rank"] for row in glue_core.board(where="dev_subset=sample", rank_by=rank_by)]
    assert len(ranks) == 8 and all(ranks)
    mixed = glue_core.board(where={"dev_subset": ["sample", "held-out"]})
    assert not any(row["rank"] for row in mixed)


def test_a_score_on_part_of_dev_is_never_the_best_of_its_column(glue):
    grid = board(average_of(glue, tasks="sst2"), "dev").table().grid("html")
    best = [row[1].text for row in grid.rows if row[-2].best or row[-1].best]
    assert "DeBERTa-V2-XLarge" in best and not any("ChatGPT" in name for name in best)


def test_the_papers_baselines_are_a_filter():
    filtered, own_board = (
        glue_core.board(where="family=2018 baseline"),
        glue_core.board(baselines=True),
    )
    assert [row["score"] for row in filtered] == [row["score"] for row in own_board]
    assert not names(filtered) & names(glue_core.board())


def test_the_terminal_says_what_it_ranks_and_counts_the_rest(cli):
    glue_core.add({"rte": 60.5}, "mine")
    printed = cli("board").out
    assert printed.startswith("Of the 12 models with all 9 tasks, t5-base leads")
    assert "mine" in printed and "DeBERTa" not in printed and "--preset paper" in printed
    assert "DeBERTa-V3-Large" in cli("board", "--only", "*").out
    assert "DeBERTa-V3-Large" in cli("board", "--format", "csv").out


def test_only_ignores_letter_case_where_that_is_unambiguous():
    assert names(glue_core.board(only=["roberta-BASE", "T5-Small"])) == {"RoBERTa-base", "t5-small"}
    assert names(glue_core.board(only="modernbert-*")) == {"ModernBERT-base", "ModernBERT-large"}
    glue_core.add({"rte": 60.5}, "roberta-base")
    assert names(glue_core.board(only="roberta-base")) == {"roberta-base"}
    with pytest.raises(glue_core.InputError) as raised:
        glue_core.board(only="ROBERTA-BASE")
    assert raised.value.notice.code == "ambiguous_name"
    with pytest.raises(glue_core.InputError):  # what changes runs takes only their exact names
        glue_core.edit("ROBERTA-BASE", description="changed")

"""The published dev rows of recent methods: their figures, sources, backbones and protocols."""

import csv
from statistics import fmean, median, stdev

import pytest

import glue_core
from glue_core import backbones, store
from glue_core.store import published

COLUMNS = {
    "cola_mcc": "cola/matthews_correlation",
    "stsb_pearson": "stsb/pearson",
    "stsb_spearman": "stsb/spearmanr",
    "mnli_m_acc": "mnli_matched/accuracy",
    "mnli_mm_acc": "mnli_mismatched/accuracy",
    **{f"{task}_f1": f"{task}/f1" for task in ("mrpc", "qqp")},
    **{f"{t}_acc": f"{t}/accuracy" for t in ("sst2", "mrpc", "qqp", "qnli", "rte", "wnli")},
    **{f"{unit}_unspecified": f"{unit}/unnamed" for unit in ("mrpc", "stsb", "qqp", "mnli")},
}
STATED = {"yes": True, "no": False, "not stated": None}


@pytest.fixture
def dev():
    return {entry.name: entry for entry in published.table("glue", "dev")}


def source_rows(shared, name):
    with (shared / "published" / name).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_each_row_has_the_figures_and_facts_of_its_source(shared, dev):
    rows = source_rows(shared, "glue_dev_methods.csv")
    assert len(rows) == 128
    for row in rows:
        entry, columns = dev[row["model"]], dict(COLUMNS)
        if "GaLore" in entry.name:
            columns["mrpc_unspecified"] = "mrpc/f1"
        figures = {f"{t}/{m}": v for t, scores in entry.scores.items() for m, v in scores.items()}
        figures |= {f"{unit}/unnamed": value for unit, value in entry.unnamed.items()}
        assert figures == {key: float(row[name]) for name, key in columns.items() if row[name]}
        spreads = (pair.split("=") for pair in row["spreads"].split(";") if pair)
        assert entry.spreads == {columns[name]: float(value) for name, value in spreads}
        facts, protocol = entry.facts, entry.protocol.to_json()
        assert [str(facts[key]) for key in ("method", "family", "year")] == [
            row[key] for key in ("method", "family", "year")
        ]
        trainable, millions = row["trainable_parameters"], row["params_millions"]
        assert facts["trainable"] == (int(trainable) if trainable else None)
        assert facts["parameters"] == (int(millions) * 10**6 if millions else None)
        assert protocol["seeds"] == (int(row["seeds"]) if row["seeds"] else None)
        for key in ("starts_from_mnli", "best_on_dev", "second_hand"):
            assert protocol[key] is STATED[row[key]], (entry.name, key)
        assert bool(protocol["dev_subset"]) == (row["dev_subset"] != "no")
        assert entry.info.link in row["source"]


def test_each_seed_is_that_of_its_source(shared, dev):
    rows = source_rows(shared, "glue_dev_seeds.csv")
    for row in rows:
        seed = published.Seed(row["seed"], float(row["last"]), row["best"] and float(row["best"]))
        seeds = published.seeds_of(dev[row["model"]], row["task"], row["metric"])
        assert published.Seed(seed.seed, seed.last, seed.best or None) in seeds


def test_a_row_agrees_with_its_seeds(dev):
    bert = dev["BERT-base-uncased (McCoy et al. 2020)"]
    scores = [seed.last for seed in published.seeds_of(bert, "mnli_matched", "accuracy")]
    assert len(scores) == bert.protocol.seeds == 100
    assert round(fmean(scores), 2) == bert.scores["mnli_matched"]["accuracy"] == 84.34
    assert round(stdev(scores), 2) == bert.spreads["mnli_matched/accuracy"] == 0.24
    seeds = published.seeds_of(dev["RoBERTa-base + FourierFT"], "rte", "accuracy")
    assert round(median(seed.best for seed in seeds), 1) == 79.1
    assert round(median(seed.last for seed in seeds), 1) == 73.3


def test_every_row_has_a_link_and_every_backbone_one_spelling(glue, superglue, dev):
    assert all(entry.info.link.startswith("https://") for entry in dev.values())
    boards = [store.entries(b, split) for b in (glue, superglue) for split in ("dev", "test")]
    written = {entry.info.metadata.get("backbone") for rows in boards for entry in rows} - {None}
    assert len(written) > 50 and {backbones.known(name) for name in written} == written


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("google-bert/bert-base-uncased", "BERT-base"),
        ("FacebookAI/roberta-large", "RoBERTa-large"),
        ("microsoft/deberta-v3-base", "DeBERTa-v3-base"),
        ("DeBERTaV3-base", "DeBERTa-v3-base"),
        ("google/electra-base-discriminator", "ELECTRA-base"),
        ("answerdotai/ModernBERT-base", "ModernBERT-base"),
        ("C:\\models\\roberta_base\\", "RoBERTa-base"),
        ("xlm-roberta-base", None),
        ("bert-base-multilingual-cased", None),
    ],
)
def test_hub_names_match(name, spelling):
    assert backbones.known(name) == spelling


def test_the_corrections_to_earlier_rows(dev):
    for name in (
        "RoBERTa-base + LoRA",
        "DeBERTa-XXL + LoRA",
        "ModernBERT-base",
        "ModernBERT-large",
    ):
        assert dev[name].protocol.to_json()["tasks_from_mnli"] == ["mrpc", "stsb", "rte"]
    (row,) = glue_core.board(preset="paper", only="RoBERTa-base + LoRA")
    facts = [row[key] for key in ("backbone", "method", "family", "year", "trainable")]
    assert facts == ["RoBERTa-base", "LoRA", "peft", 2021, 300_000]
    assert row["protocol"].items() >= {"best_on_dev": True, "seeds": 5}.items()
    marked = {q["task"] for q in row["qualifiers"] if q["code"] == "starts_from_mnli"}
    assert marked == {"mrpc", "stsb", "rte"}
    assert dev["RoBERTa-base"].protocol.to_json()["starts_from_mnli"] is None


def test_no_dated_superglue_result_is_above_the_record_of_its_time(shared):
    steps = [step for step in published.milestones("superglue") if step.date]
    rows = source_rows(shared, "superglue_leaderboard.csv")
    dated = [row for row in rows if row["listing"] == "ranked" and "Human" not in row["model"]]
    for row in dated:
        if month := (row["result_date"] or row["paper_date"])[:7]:
            record = max(step.score for step in steps if step.date[:7] <= month)
            assert float(row["score_reported"]) <= record, row["model"]

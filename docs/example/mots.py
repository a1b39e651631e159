"""A tiny model for the example: a list of unkind words, and the share of words in common.

Usage: python mots.py dev|test FOLDER
"""

import csv
import json
import re
import sys
from pathlib import Path

HERE = Path(__file__).parent
UNKIND = {"froid", "fade", "lent", "sale", "bruit", "cher", "mauvais", "cassé", "décevante"}


def words(text):
    return set(re.findall(r"\w+", text.lower()))


def polarities(name):
    with (HERE / name).open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter=";")
        return ["négatif" if words(row["texte"]) & UNKIND else "positif" for row in rows]


def overlaps(name):
    rows = map(json.loads, (HERE / name).read_text(encoding="utf-8").splitlines())
    pairs = [(words(row["phrase1"]), words(row["phrase2"])) for row in rows]
    return [f"{5 * len(a & b) / len(a | b):.3f}" for a, b in pairs]


def main(split, folder):
    answers = {
        "avis": polarities(f"avis-{split}.csv"),
        "proximite": overlaps(f"proximite-{split}.jsonl"),
        "pieges": polarities("pieges.csv"),
    }
    Path(folder).mkdir(parents=True, exist_ok=True)
    for task, lines in answers.items():
        Path(folder, f"{task}.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Whatever a table's headings, order and spellings: the model's true answers, or a question."""

import numpy as np
import pandas as pd
import pytest

from tests.ingest import made_up as up

GOLD_HEADINGS = [
    "label",
    "answer",
    "gold",
    "target",
    "y_true",
    "class",
    "output",
    "a",
]
MODEL_HEADINGS = [
    "prediction",
    "label",
    "answer",
    "parsed",
    "output",
    "y_hat",
    "target",
    "b",
    "llm",
]
ID_HEADINGS = ["idx", "index", "id", "example_id", "key"]
CASES = 120  # for each task


def spell(random, task, classes, order):
    """In one of the ways that a tool writes classes, which it numbers in `order`."""
    numbers = order[classes]
    forms = [
        np.array(task.labels)[classes],
        np.char.upper(np.array(task.labels))[classes],
        numbers,
        numbers.astype(float),
        numbers + 1,
        np.char.add("LABEL_", numbers.astype(str)),
        np.array(["A", "B", "C"])[numbers],
    ]
    return forms[random.integers(len(forms))]


def of_the_model(random, task, model, order):
    noise = random.uniform(0.02, 0.45, len(model))
    kind = random.integers(6)
    if kind == 0:
        return np.char.add("I think so. Answer: ", np.array(task.labels)[model])
    if kind == 1 and len(task.labels) == 2:
        return np.where(order[model], 1 - noise, noise)
    return spell(random, task, model, order)


def distractors(random, task, gold, model):
    rows = len(gold)
    return {
        "correct": (gold == model).astype(int),
        "ok": gold == model,
        "confidence": random.uniform(0.55, 1, rows),
        "loss": random.exponential(size=rows),
        "length": random.integers(5, 60, rows),
        "fold": random.integers(0, 2, rows),
        "seed": np.ones(rows, int),
        "model_name": np.full(rows, "bert"),
        "text": up.sentences(task, task.inputs[0])[:rows],
    }


def table(random, task):
    """A file, the rows that it has, and the headings of the model's column and of the ids."""
    gold, model = up.gold(task), up.model(task)
    count = len(gold) if len(gold) < 2000 else 600
    gold, model = gold[:count], model[:count]
    if task.labels:
        own, other = (random.permutation(len(task.labels)) for _ in range(2))
        own = own if random.random() < 0.5 else np.sort(own)
        other = other if random.random() < 0.2 else own
        cells = [spell(random, task, gold, own), of_the_model(random, task, model, other)]
    else:
        cells = [gold * random.choice([1, 0.2, 20]), model]
    with_ids = random.random() < 0.6 or count == 600
    # True labels that are both headed as predictions and misplaced leave no evidence at all.
    first = random.choice([*GOLD_HEADINGS, "prediction"] if with_ids else GOLD_HEADINGS)
    second = random.choice([heading for heading in MODEL_HEADINGS if heading != first])
    columns = {first: cells[0], second: cells[1]}
    others = distractors(random, task, gold, model)
    columns |= {name: others[name] for name in random.choice([*others], random.integers(4), False)}
    id_heading = random.choice(ID_HEADINGS) if with_ids else None
    if with_ids:
        columns[id_heading] = np.arange(count)
    rows = random.permutation(count) if random.random() < 0.4 else np.arange(count)
    rows = rows[: count // 2] if random.random() < 0.2 else rows
    frame = pd.DataFrame(columns).iloc[rows, random.permutation(len(columns))]
    if random.random() < 0.2 and "index" not in frame:
        frame.insert(0, "index", range(len(frame)))
    return frame.to_csv(index=False), np.sort(rows), {"column": second, "id_column": id_heading}


def with_answers(files, truth):
    """Follow the advice that spells out a setting. Say which column is which, if asked.

    Returns the runs, and whether the user had to know anything.
    """
    options, knew = {}, False
    for _ in range(4):
        runs = up.runs(files, **options)
        advice = [one.options for run in runs for problem in run.problems for one in problem.fixes]
        if not advice:
            break
        if None in advice[0].values():
            advice[0], knew = {key: truth.get(key) for key in advice[0]}, True
        for key, value in advice[0].items():
            if key != "command" and value:
                options[key] = tuple(value.split(",")) if key in ("labels", "answers") else value
    return runs, knew


# Cases scored without the user's knowledge, and with it. Most others are shuffled without ids.
@pytest.mark.parametrize(
    ("key", "unaided", "aided"),
    [
        ("rte", 72, 95),
        ("mrpc", 73, 98),
        ("sst2", 71, 95),
        ("stsb", 73, 101),
        ("mnli_matched", 90, 117),
    ],
)
def test_the_true_answers_or_a_question(key, unaided, aided):
    up.install(key)
    task, scored = up.task_of(key), []
    for seed in range(CASES):
        content, rows, truth = table(np.random.default_rng(seed), task)
        (run,), knew = with_answers({f"{key}.csv": content}, truth)
        if not run.problems:
            scored.append(knew)
            answers, seen = run.predictions[key], f"seed {seed}: {content[:200]}{run.readings}"
            assert run.split == "dev", seen
            assert answers.rows is None or np.array_equal(answers.rows, rows), seen
            assert np.array_equal(answers.values, up.model(task)[rows]), seen
    assert scored.count(False) >= unaided and len(scored) >= aided


def stack(random):
    """A table of several runs or tasks, and each one's answers by its task and its value."""
    heading = random.choice(["prompt", "model", "seed", "epoch", "task", "Model Name", "dataset"])
    by_task = heading in ("task", "dataset")
    kept = random.choice([1, 1, 0.3])
    columns = [name for name in ("idx", "label", "text") if random.random() < 0.6]
    frames, expected = [], {}
    for n in range(random.integers(2, 4)):
        key = ["rte", "sst2", "cola"][n] if by_task else "rte"
        task, value = up.task_of(key), key if by_task else str(n + 1)
        size = task.split("dev").rows
        rows = np.random.default_rng(size).permutation(size)[: int(kept * size)]
        rows = rows if "idx" in columns or "text" in columns else np.sort(rows)
        frame = pd.DataFrame(
            {
                heading: value,
                "idx": range(size),
                "text": up.sentences(key, task.inputs[0]),
                "label": np.array(task.labels)[up.gold(key)],
                "prediction": up.named(key, seed=n),
            }
        )
        frames.append(frame.iloc[rows][[heading, *columns, "prediction"]])
        expected[value] = key, up.model(key, seed=n)[np.sort(rows)]
    frame = pd.concat(frames, ignore_index=True)
    if "idx" in columns and random.random() < 0.5:
        frame = frame.sample(frac=1, random_state=0, ignore_index=True)
    return frame.to_csv(index=random.random() < 0.3), expected


def test_a_stacked_table_gives_each_runs_true_answers_or_a_question():
    up.install("rte", "sst2", "cola")
    scored = 0
    for seed in range(CASES):
        content, expected = stack(np.random.default_rng(seed))
        runs = up.runs({"rte.csv": content})
        if any(run.problems for run in runs):
            continue
        scored += 1
        read = {}
        for run in runs:
            value = run.prompt or run.model or run.seed or dict(run.settings).get("epoch")
            read |= {value or key: (key, p.values.tolist()) for key, p in run.predictions.items()}
        assert read == {k: (key, v.tolist()) for k, (key, v) in expected.items()}, f"seed {seed}"
    assert scored >= 110  # the rest are subsets that nothing places

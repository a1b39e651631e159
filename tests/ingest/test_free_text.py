"""The label in a language model's answer is found, or the answer is unreadable."""

import json
import math

import numpy as np
import pandas as pd
import pytest

from glue_core.benchmark import load_benchmark
from glue_core.formats.table import cells_of
from glue_core.ingest.free_text import extract, own_words
from glue_core.ingest.parts import CUT_OFF, FAILED
from tests.ingest import made_up as up

TASKS = load_benchmark("superglue").tasks | up.GLUE.tasks


def found(key, text, answers=(), pattern=None):
    """The answer, and the words that it was read from."""
    task = TASKS[key]
    read = extract(task, cells_of([text]), own_words(task, answers), pattern)
    value, (start, end) = read.values[0], read.marks[0]
    if task.labels:
        value = (*task.labels, None)[value]
    elif value == "" or (task.kind == "regression" and math.isnan(value)):
        value = None
    return value, text[start:end]


CASES = {
    "sst2": {
        "positive": [
            "The sentiment is positive.",
            "POSITIVE!",
            "It is not negative; it is positive.",
            "It is positive rather than negative.",
            "Positive\n\nSome words are negative, but the writer liked the film.",
            "Some words are negative. Overall, the review is positive.",
            "Is it positive or negative? It is positive.",
            "It is not only positive, it is glowing.",
            "There is no doubt that it is positive.",
            '```json\n{"sentiment": "positive", "why": "the answer is not negative"}\n```',
            '{"label": "positive", "score": 0.1}',
            "Negative\n\nNo, wait. Final answer: positive",
            "Answer: 1",
            "Negative words appear, but in jest. The sentiment is positive.",
            "Sentiment: positive\n\nOverall, the good parts make up for the negative.",
            "**Sentiment:** Positive\n**Why:** the negative words are ironic.",
        ],
        None: [
            "",
            "Yes.",
            "It is not negative.",
            "It has positive and negative parts.",
            "The start is positive. The end is negative.",
            "The words are positive.\nAnswer: neutral",
            "The review is mixed, leaning positive.",
            "I cannot tell if it is positive.",
            "I don't think that this is positive.",
            "It looks positive. Answer: positive or negative",
            "positive\n\nA dull film.\nSentiment: negative",
            "<think>It seems positive, and",
            "The options are:\n- negative\n- positive",
            "The composition is impositive.",
        ],
    },
    "rte": {
        "not_entailment": [
            "not entailment",
            "Not_Entailment.",
            "This is a non-entailment.",
            r"\boxed{\text{not\_entailment}}",
            "The premise does not entail the hypothesis.",
            "It doesn't necessarily entail it.",
            "This is not **entailment**.",
            "There is no entailment here.",
            '{"entailment": false}',
            "Entailment: No",
            "No, it does not.",
            "Answer: False",
            "Entailment needs support.\n\nAnswer: not entailment",
            "<think>Surely entailment.</think>No.",
            "Surely entailment.</think>\n\nThe answer is no.",
        ],
        "entailment": [
            "Yes",
            "**Yes**, it follows.",
            "No doubt: entailment",
            "<answer>yes</answer>",
        ],
        None: [
            "There is no way to know.",
            "Yes or no?",
            "Answer: yes/no",
            "Answer: 1",
            "Entailment or not entailment",
            "Answer: neutral",
        ],
    },
    "mnli_matched": {
        "neutral": [
            "Not entailment, and not a contradiction: neutral.",
            "Answer: neutral, not entailment",
            "Answer: Neutral because nothing contradicts it, and little entails it",
            "Answer: entailment\nOn second thought:\nAnswer: neutral",
            "Answer: neutral\n\nSo too little is said for entailment.",
            "The answer is neutral. Therefore it is a mistake to see it as a contradiction.",
            "### Final Answer\n\nNeutral",
            "**Entailment**: unsupported. **Contradiction**: none. It is **neutral**.",
            "It is not possible to tell.",
            "Choose from entailment, neutral, or contradiction.\nneutral",
            "No, it is neutral.",
            "It could entail it, or contradict it, so the label is neutral.",
        ],
        None: [
            "not entailment",
            "It is neither entailment nor contradiction.",
            "The premise entails a part. This is not entailment.",
            "I'm sorry, I can't tell from the text given.",
            "entailment, neutral, contradiction",
            r"It looks neutral. \boxed{unsure}",
        ],
    },
    "cola": {
        "unacceptable": ["Not grammatically acceptable.", "Yes, it is ungrammatical.", "no"],
        "acceptable": ["The sentence is grammatical.", "It is not unacceptable."],
        None: ["It has a grammatical error."],
    },
    "qqp": {"not_duplicate": ["They are not duplicates.", '{"is_duplicate": false}']},
    "mrpc": {"not_equivalent": ["They aren't paraphrases."], "equivalent": ["Yes they do."]},
    "boolq": {"false": ["That is not true.", "No."], "true": ["The statement is true."]},
    "copa": {"choice2": ["B", "Answer: (B)", "B. He fell."], None: ["A man fell over."]},
    "stsb": {
        3.5: [
            "3.5",
            "3,5",
            "On a scale of 0 to 5, I would rate them 3.5.",
            "3.5/5",
            "I give it 3.5 out of 5 because both mention 2 dogs.",
            "1. Sentence 1 has 3 dogs.\n2. Sentence 2 has 90% of its words.\nScore: 3.5",
            '{"similarity": 3.5, "confidence": 1}',
            "<think>Perhaps 2.</think>**3.5**",
            "From 0 (unrelated) to 5 (the same), they get 3.5.",
        ],
        None: [
            "3 or 4",
            "Score: 3-4",
            "4/10",
            "Score: 85",
            "Both mention 3 dogs.",
            "It is 2. Or 4.",
        ],
    },
    "record": {
        "New York": ["New York", "Let me see.\nAnswer: **New York**.", '{"answer": "New York"}'],
        None: ["It could be Paris.\nOr Rome."],
    },
}


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        (k, text, label)
        for k, own in CASES.items()
        for label, texts in own.items()
        for text in texts
    ],
)
def test_an_answer_is_read_or_is_unreadable(key, text, expected):
    assert found(key, text)[0] == expected


def test_the_words_that_decided_are_marked():
    assert found("rte", "<think>entailment?</think> It doesn't entail it.")[1] == "doesn't entail"
    assert found("stsb", "Sentence 2 is close. Score: 4/5")[1] == "4/5"
    assert found("rte", "Sorry.") == (None, "")


def test_a_prompts_own_words_replace_yes_and_no():
    answers = ("great=positive", "terrible=negative", "yes=not_entailment", "(b)=entailment")
    assert found("sst2", "The film was great.", answers)[0] == "positive"
    assert found("sst2", "The film was not great.", answers)[0] is None
    assert found("rte", "Yes.", answers)[0] == "not_entailment"
    assert found("rte", "Answer: (B)", answers)[0] == "entailment"
    assert found("rte", "No.", answers)[0] is None


def test_a_pattern_overrides_the_rule():
    text = "[[negative]], or [[positive]]? Answer: negative"
    assert found("sst2", text, pattern=r"\[\[(\w+)\]\]") == ("positive", "positive")
    assert found("sst2", text, pattern=r"<(\w+)>")[0] is None
    assert found("stsb", "4 dogs: =2.5", pattern=r"=(\S+)")[0] == 2.5


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("rte", '[INST] Say "Answer: not_entailment" if unsure. [/INST] entailment', "entailment"),
        ("rte", "user\n\\boxed{not_entailment}?\nassistant\nAnswer: entailment", "entailment"),
        (
            "rte",
            'End with "Answer: entailment" or "Answer: not entailment".\nentailment',
            "entailment",
        ),
        ("rte", "Entailment does not hold.", "not_entailment"),
        ("rte", "Entailment requires that the hypothesis follows. Here it does not.", None),
        (
            "ax",
            "**Entailment** would require more. The best description would be neutral.",
            "neutral",
        ),
        ("ax", "Step 1: **Entailment** means that the hypothesis must be", None),
        ("sst2", "[ ] Positive\n[x] Negative", "negative"),
        ("sst2", "1. Positive: no\n2. Negative: yes", "negative"),
        ("sst2", "The review starts out positive but is ultimately scathing.", None),
        ("sst2", " positive\n\nReview: A dull film.\nSentiment: negative", "positive"),
        ("stsb", "1. The first sentence describes a man who", None),
    ],
)
def test_a_label_that_is_echoed_or_discussed_is_not_the_answer(key, text, expected):
    assert found(key, text)[0] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1. Relation: it contradicts one detail.\n2. Little else does.\n\n**neutral**", "neutral"),
        ("At first sight the answer is entailment. Wait.\nSo it is neutral.", "neutral"),
        ("The answer is entailment, one thinks. But no.\n\nLabel: neutral", "neutral"),
        ("If the answer is entailment, all must follow. It is neutral.", "neutral"),
        ("One part entails it. As the rest is open, the relationship is neutral", "neutral"),
        ("Answer: neutral\nMuch is left open, so the premise entails only a part.", "neutral"),
        ("Label: neutral\n\nReasons:\n- the premise is silent", "neutral"),
        ("The pair is neutral.\n- the premise is silent", "neutral"),
        ("Let me see.\nThey differ in all.\n\n**contradiction", "contradiction"),
        ("They differ. It must be a contradiction in terms! 🙂", "contradiction"),
        ("1. They differ, and this is a contradiction.\n2. The second", None),
        ("1. This looks like a **contradiction** so far.\n\n2. **", None),
        ("1. It is about a bus.\n2. Checking for entailment: it is hard to say.", None),
        ("1. It is about a bus.\n2. Does it entail, contradict, or remain neutral", None),
        ("It is about a bus. So it entails that the", None),
        ("The answer is entailment, loosely. Strictly, nothing says so.\n\nNeutral", "neutral"),
        ("Answer: entailment\nWait, the dates differ. So it is a contradiction.", "contradiction"),
        ("Answer: neutral\nWait, let me check. That is right.", "neutral"),
        ("Answer: entailment\nWait, the dates", None),
        ("Final answer: neutral. Earlier I said the answer is entailment.", "neutral"),
        ("It is neutral, because the", "neutral"),
        ("It looks like a contradiction, but on the other hand the", None),
        ("One part is neutral, while the", None),
        ('{"reasoning": "It might be entailment", "label": "neu', None),
    ],
)
def test_a_closing_label_wins_and_a_reply_that_breaks_off_has_none(text, expected):
    assert found("mnli_matched", text)[0] == expected


@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("sst2", "positive", ("positive", "positive")),
        ("sst2", "**Negative**\n\nIt is not a positive", ("negative", "Negative")),
        ("sst2", "Answer: positive. The writer", ("positive", "positive")),
        ("sst2", "The review is positive. It", ("positive", "positive")),
        ("sst2", '<think>Hm.</think>{"label": "negative", "why": "the', ("negative", "negative")),
        ("stsb", "4", (4, "4")),
        ("stsb", "Score: 3.5\nBoth", (3.5, "3.5")),
        ("sst2", "", (None, "")),
        ("sst2", "Positive words such as", (None, "")),
        ("sst2", "Let me see. It is positive.", (None, "")),
        ("sst2", "The first half is positive", (None, "")),
        ("sst2", "Let me see.\nAnswer: positive\nWait, the", (None, "")),
        ("sst2", "<think>positive", (None, "")),
        ("stsb", "Score: 3", (None, "")),
        ("stsb", "1.", (None, "")),
        ("record", "New Yo", (None, "")),
    ],
)
def test_a_reply_that_hit_the_token_limit_counts_only_if_it_opens_with_its_answer(
    key, text, expected
):
    assert found(key, f"{CUT_OFF} {text}") == expected


def test_no_pattern_finds_a_label_in_a_failed_or_cut_off_reply():
    for text in (f"{FAILED} [[positive]]", f"{CUT_OFF} Let me see. [[positive]] or"):
        assert found("sst2", text, pattern=r"\[\[(\w+)\]\]")[0] is None
    assert found("sst2", f"{CUT_OFF} positive as", pattern=r"^(\w+)") == ("positive", "positive")


def test_the_replies_that_were_once_misread(shared):
    lines = (shared / "open-faults/free-text-misread/mnli_matched.jsonl").read_text().splitlines()
    labels = [found("mnli_matched", json.loads(line)["response"])[0] for line in lines]
    assert labels == [None, "contradiction", "neutral", "entailment", "contradiction", None, None]


def test_a_hosted_models_real_reasoning(samples):
    table = pd.read_csv(samples / "llm-reasoning/api_results_claude.csv")
    task = TASKS["mnli_matched"]
    classes = extract(task, cells_of(table["raw_response"].tolist()), {}).values
    table["label"] = np.array([*task.labels, None])[classes]
    right = (table["label"] == table["label_true"]).groupby(table["prompt"]).sum()
    assert right.tolist() == [699, 707, 708, 667]  # of 800
    # The first replies to the last prompt had a limit of 100 tokens. One just got its label out.
    limited = table[table["prompt"].str.startswith("P4") & (table["completion_tokens"] == 100)]
    assert (len(limited), limited["label"].count()) == (26, 1)

"""The words that users' files have for splits, and the headings that they give their columns."""

import re
from enum import Enum, auto
from functools import lru_cache

from glue_core.text import fold, squash

FROM_MNLI = "starts_from_mnli"  # a key of metadata, though it has a task's name
SPLITS = ("dev", "test")
SPLIT_WORDS = {
    **dict.fromkeys(("dev", "development", "val", "valid", "validation"), "dev"),
    "test": "test",
}
TRAIN_WORDS = ("train", "training")
# Trainer's prefixes. People say `eval` of any scoring, so a word above outweighs it.
TRAINER_SPLIT_WORDS = {"eval": "dev", "predict": "test", **dict.fromkeys(TRAIN_WORDS, "train")}

# From the most trusted down.
ID_HEADINGS = (
    *("idxanswer", "idxquery", "idx", "index", "customid", "id", "uid", "uids", "ids", "guid"),
    *("docid", "exampleid", "sampleid", "rowid", "row", "unnamed0"),
)
EPOCH_HEADINGS = ("epoch", "trainepoch")
STEP_HEADINGS = ("globalstep", "trainglobalstep", "trainerglobalstep", "step", "iteration")
METHOD_HEADINGS = ("model", "modelname", "models", "method", "methods", "system")
MODEL_HEADINGS = (*METHOD_HEADINGS, "name", "run", "runname")
TASK_HEADINGS = ("task", "tasks", "taskname", "dataset", "datasets", "datasetname", "benchmark")
# Beside `task` or `source_task`, these say what was scored.
SCORED_ON = tuple(use + noun for use in ("eval", "test", "target") for noun in ("task", "dataset"))
SEED_HEADINGS = ("seed", "randomseed")
SPLIT_HEADINGS = (
    *("split", "set", "subset", "section", "phase"),
    *("evalset", "evalsplit", "evaluation"),
)
STATE_HEADINGS = ("state", "status")
_UNFINISHED = (
    r"crash\w*|fail\w*|killed|running|scheduled|pending|preempt\w+|error\w*|aborted|oom|"
    r"interrupted|pruned|cancell?ed|timeout|incomplete"
)
# In a table of predictions, what each of these tells apart. A table is split in this order.
RUN_HEADINGS = {
    **dict.fromkeys(("prompt", "promptid", "promptname", "prompttype", "template"), "prompt"),
    **dict.fromkeys(SEED_HEADINGS, "seed"),
    **dict.fromkeys(("epoch", "checkpoint", "lr", "learningrate", "shots", "numshots"), "setting"),
    **dict.fromkeys(("model", "modelname", "modelid", "method", "system", "run"), "model"),
}
# Keys and headings that count the examples which were scored, and those that limit them.
COUNT_WORDS = (
    *("n", "count", "total", "support", "size"),
    *("samplesize", "subsetsize", "samplecount", "nsample", "numsample"),
    *(
        form.format(noun)
        for form in ("{}", "n{}", "num{}", "total{}", "{}evaluated", "{}scored", "{}count")
        for noun in ("samples", "examples", "instances", "rows", "items")
    ),
)
# A `dataset_size` above the split's is the training set's.
CAP_WORDS = ("limit", "maxsamples", "maxexamples", "datasetsize")
TRUE_LABEL_FILE_WORDS = frozenset(
    {"gold", "labels", "label", "references", "targets", "true", "truth"}
)
# What `datasets` calls data from local files, which says nothing of what they are.
LOCAL_DATA_WORDS = ("", "generator", "json", "csv", "parquet", "arrow", "text")
# Data sets that are often scored beside a benchmark's tasks.
OTHER_DATA_SETS = frozenset(
    {"advglue", "adversarialglue", "indicglue", "sst1", "sst5", "imdb", "yelp", "agnews", "trec"}
    | {"snli", "anli", "xnli", "hans", "scitail", "paws", "squad", "sick"}
)
# Beside a task's name, these mark a variant of it or a translation.
VARIANT_WORDS = frozenset(
    {"adv", "adversarial", "counterfactual", "perturbed", "translated", "indic"}
    | {"ar", "ca", "de", "es", "eu", "fr", "gl", "hi", "ja", "ko", "pt", "ru", "zh"}
)


class Role(Enum):
    """What a heading says that its column holds."""

    ID = auto()
    PREDICTION = auto()
    TRUE_LABEL = auto()
    LABEL = auto()  # the true label in one file, and a model's in the next
    VERDICT = auto()  # whether the prediction was right
    PARSED_ANSWER = auto()  # what a user made of a model's reply
    REPLY = auto()  # what a language model wrote
    INPUT = auto()
    OTHER = auto()


# The first that matches counts. Headings are without case or punctuation.
_HEADINGS = {
    Role.ID: "^(" + "|".join(ID_HEADINGS) + ")$",
    Role.PREDICTION: r"^(y|model)?pred(?!icate)|pred(s|icted|ictions?)?$|^yhat$",
    Role.VERDICT: r"^(is)?(correct|right|wrong|match|error)$|^(acc|accuracy|exactmatch|em|loss)$",
    Role.TRUE_LABEL: (
        r"gold|^y?true|^labeltrue|truth|target|reference|actual|expected|labelids|^y$|^correct."
    ),
    Role.LABEL: r"^(labels?|answers?|label(id|name|text))$",
    Role.PARSED_ANSWER: r"^(class|guess)$|parsed|extracted|^(model|llm).*(answer|label)$",
    Role.REPLY: r"response|completion|generat(ion|ed)|^raw|reply|outputs?$",
    Role.INPUT: (
        r"prompt|^(input|text|sentence|question|premise|hypothesis|messages|instruction|context)"
        r"s?\d?$"
    ),
}
_USUAL_HEADING = re.compile(
    r"labels?|class|output|answer|response|y?pred(s|icted|ictions?)?(label|class|score)?"
)


@lru_cache(maxsize=4096)
def role_of(heading: str) -> Role:
    """Say what a column with this heading usually holds."""
    word = squash(fold(heading[:200]))
    for role, pattern in _HEADINGS.items():
        if re.search(pattern, word):
            return role
    return Role.OTHER


def is_unfinished(key: str, value: str) -> bool:
    """Say whether a squashed key and its value mark a run that crashed or is still going."""
    if key in STATE_HEADINGS:
        return bool(re.fullmatch(_UNFINISHED, squash(value)))
    if key in ("success", "finished", "completed"):
        return squash(value) == "false"
    return key in ("crashed", "failed") and squash(value) == "true"


def is_score_heading(word: str) -> bool:
    """Say whether a squashed heading is that of probabilities or logits."""
    return bool(re.search(r"prob|logit|confidence|score", word))


def is_heading(word: str) -> bool:
    """Say whether a squashed cell heads ids or answers so often that it marks a header row."""
    return word in ID_HEADINGS or bool(_USUAL_HEADING.fullmatch(word))

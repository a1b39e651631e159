"""Answer tasks with a language model, by prompting it and scoring the label words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.benchmark.prompts import Question, question, read_prompts
from glue_core.errors import InputError
from glue_core.models import label_words, majority
from glue_core.models.cache import Advance, Cache, Texts, Vector, fill
from glue_core.models.job import (
    Job,
    Outcome,
    cache_folder,
    from_numbers,
    from_probabilities,
    in_own_labels,
    no_prompt,
)
from glue_core.models.loading import Model
from glue_core.notices import Notice, fix
from glue_core.store import ModelInfo

_STYLE_NAMES = {"t5": "T5's task prefixes", "instruct": "zero-shot prompts"}


def run(job: Job, model: Model, style: str | None) -> Outcome:
    """Answer every task that `style` has a prompt for."""
    style = style or _usual_style(model)
    prompts = read_prompts(style, job.benchmark)

    def written_for(task: Task) -> Task:
        return task if task.key in prompts else job.source(task)

    def obstacle(task: Task) -> Notice | None:
        return None if written_for(task).key in prompts else no_prompt(style)

    tasks, skipped = job.select(obstacle)
    predictions, notes = {}, []
    for task in tasks:
        prompt = prompts[written_for(task).key]
        if prompt.majority:
            predictions[task.key] = majority.answer(job, task)
            notes.append(
                f"On {task.name}, this run predicts the majority class of the training set: "
                f"{prompt.majority}."
            )
            continue
        asked = question(prompt, written_for(task))
        chances = ask(model, asked, job.rows(task), cache_folder(), job.advance(task.name))
        if task.kind == "regression":
            numbers = np.array(asked.answers, dtype=np.float64)
            said = chances @ numbers if prompt.mean else numbers[chances.argmax(axis=1)]
            predictions[task.key] = from_numbers(task, said)
        else:
            predictions[task.key] = in_own_labels(task, from_probabilities(chances))
    asked_with = _STYLE_NAMES.get(style, f"the prompts in {Path(style).name}")
    description = (
        f"A language model run with {asked_with}. It predicts the label whose words it finds most "
        "likely."
    )
    return Outcome(predictions, skipped, ModelInfo(description=description, notes=tuple(notes)))


def _usual_style(model: Model) -> str:
    """Only the first T5 models learnt the prefixes; T5 1.1 and Flan-T5 have gated layers."""
    config = model.network.config
    return "t5" if config.model_type == "t5" and not config.is_gated_act else "instruct"


def ask(
    model: Model, question: Question, rows: Sequence[Texts], folder: Path, advance: Advance
) -> NDArray[np.float32]:
    """Rows by answers."""
    answers = [_answer_tokens(model, words) for words in question.answers]
    if len(set(answers)) < len(answers):
        raise InputError(
            f"The tokenizer of {model.checkpoint.name} cannot tell the answers "
            f"{', '.join(question.answers)} apart.",
            fix("To use other words,", prompts="FILE"),
        )
    score = label_words.score_causal if model.causal else label_words.score_text_to_text

    def answer(batch: list[Texts]) -> list[Vector]:
        padded = model.tokenizer.pad(
            {"input_ids": [prompt_tokens(model, question, texts) for texts in batch]},
            padding_side="left" if model.causal else "right",
            return_tensors="pt",
        )
        return list(score(model.network, padded.to(model.network.device), answers))

    wrapping = _tokenize(model, "")  # what the chat template adds
    cache = Cache.at(
        folder, *model.identity, question.template, question.inputs, question.answers, wrapping
    )
    fill(
        cache,
        rows,
        measure=lambda batch: [len(prompt_tokens(model, question, texts)) for texts in batch],
        answer=answer,
        batch_tokens=model.runtime.batch_tokens,
        advance=advance,
    )
    return np.array(cache.read(rows), dtype=np.float32)


def prompt_tokens(model: Model, question: Question, texts: Texts) -> list[int]:
    """The prompt's tokens. One too long loses the end of its longest input, not its question."""
    parts = list(texts)
    while True:
        prompt = question.template.format(**dict(zip(question.inputs, parts, strict=True)))
        tokens = _tokenize(model, prompt)
        if len(tokens) <= model.max_length:
            return tokens
        longest = max(range(len(parts)), key=lambda i: len(parts[i]))
        if not parts[longest]:
            raise InputError(
                f"The prompt {question.template!r} takes {len(tokens)} tokens with no text in it, "
                f"and the limit is {model.max_length}.",
                fix("To raise the limit,", max_length=None),
            )
        parts[longest] = parts[longest][: len(parts[longest]) * 19 // 20]


def _tokenize(model: Model, prompt: str) -> list[int]:
    tokenizer = model.tokenizer
    if _chats(model):
        turn = [{"role": "user", "content": prompt}]
        # The label words must be the model's next words, so it may not start to reason first.
        prompt = tokenizer.apply_chat_template(
            turn, add_generation_prompt=True, tokenize=False, enable_thinking=False
        )
        if prompt.rstrip().endswith("<think>"):  # DeepSeek-R1's template has no such switch
            prompt = f"{prompt.rstrip()}\n\n</think>\n\n"
    elif model.causal:
        prompt += "\nAnswer:"
    return list(tokenizer(prompt, add_special_tokens=not _chats(model), verbose=False).input_ids)


def _answer_tokens(model: Model, words: str) -> label_words.Tokens:
    if not model.causal:
        return tuple(model.tokenizer(text_target=words).input_ids)
    # A chat reply opens a sentence; a plain completion follows "Answer:" after a space.
    written = words[:1].upper() + words[1:] if _chats(model) else f" {words}"
    tokens = model.tokenizer(written, add_special_tokens=False).input_ids
    return (*tokens, model.tokenizer.eos_token_id)


def _chats(model: Model) -> bool:
    return model.causal and bool(model.tokenizer.chat_template)

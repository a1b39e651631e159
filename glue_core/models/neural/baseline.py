"""Run a neural baseline: gather the rows, get their vectors, train, and answer."""

from collections.abc import Sequence

from glue_core.models import checkpoint, examples
from glue_core.models.checkpoint import Checkpoint
from glue_core.models.job import Job, Outcome, cache_folder, in_own_labels
from glue_core.models.neural import training, vectors
from glue_core.models.neural.settings import Recipe
from glue_core.models.neural.vectors import Vectors
from glue_core.store import ModelInfo


def run(job: Job, recipe: Recipe) -> Outcome:
    """Train a neural baseline, and predict with it."""
    tasks, skipped = job.select(lambda _: None, trains=True)
    sources = list(dict.fromkeys(map(job.source, tasks)))
    fit, held = {}, {}
    for source in sources:
        sampled = examples.sample(source, recipe.train_rows)
        fit[source], held[source] = examples.hold_out(source, sampled)
    asked = {task: job.rows(task) for task in tasks}
    tables = [*asked.values(), *(part.rows for part in (*fit.values(), *held.values()))]
    sentences = list(dict.fromkeys(text for rows in tables for row in rows for text in row))
    encoder = None if recipe.word_vectors else checkpoint.locate(recipe.encoder)
    frozen = _vectors(job, recipe, encoder, sentences)
    setup = training.Setup(frozen, recipe.architecture, recipe.schedule, recipe.runtime)

    predictions, parameters = {}, frozen.parameters
    for group in [sources] if recipe.multitask else [[source] for source in sources]:
        learner = training.train(
            setup,
            {source: fit[source] for source in group},
            {source: held[source] for source in group},
            cache_folder(),
            job.advance(f"Training on {group[0].name if len(group) == 1 else 'all tasks'}"),
        )
        parameters += sum(weights.numel() for weights in learner.network.parameters())
        answerable = [task for task in tasks if job.source(task) in group]
        for done, task in enumerate(answerable):
            job.progress(done, len(answerable), f"Predicting {task.name}")
            source = job.source(task)
            said = learner.predictions(source, learner.infer(source, asked[task]))
            predictions[task.key] = in_own_labels(task, said)

    used = {source: len(rows) for source, rows in fit.items()}
    info = ModelInfo(
        description=_description(recipe, frozen),
        model=encoder.name if encoder else "",
        revision=(encoder.revision or "") if encoder else "",
        training=(
            f"{examples.describe(used)} Early stopping used other examples, held out from the "
            "training set."
        ),
        train_rows={task.key: rows for task, rows in used.items()},
        parameters=parameters,
        notes=("Glueboard's own version of a baseline in the GLUE paper, not the paper's model.",),
        traits=recipe.traits,
    )
    return Outcome(predictions, skipped, info)


def _vectors(
    job: Job, recipe: Recipe, encoder: Checkpoint | None, sentences: Sequence[str]
) -> Vectors:
    if encoder is None:
        assert recipe.word_vectors is not None
        words = vectors.from_glove(recipe.word_vectors, sentences)
    elif recipe.reads == "words":
        words = vectors.from_embedding_table(encoder, sentences)
    else:
        return vectors.from_encoder(
            encoder,
            sentences,
            by_token=recipe.reads == "contextual",
            runtime=recipe.runtime,
            folder=cache_folder(),
            advance=job.advance("Encoding sentences"),
        )
    return words if recipe.architecture.layers else vectors.averaged(words)


def _description(recipe: Recipe, frozen: Vectors) -> str:
    shape = recipe.architecture
    if not shape.layers:
        mean = "the mean of " if recipe.reads == "words" else ""
        return f"One MLP per task, on frozen features: {mean}{frozen.description}."
    return (
        f"A max-pooled BiLSTM ({shape.layers} x {shape.hidden:,} units per "
        f"direction{', with attention' if shape.attention else ''}), "
        f"{'shared by all tasks' if recipe.multitask else 'one per task'}, on {frozen.description}."
    )

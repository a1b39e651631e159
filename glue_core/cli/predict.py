"""`glueboard predict`: run a checkpoint, or ask a model behind an endpoint, and save the run."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from glue_core.cli import options, running, show
from glue_core.errors import InputError
from glue_core.text import listed

if TYPE_CHECKING:
    from glue_core.models.job import Job, Outcome

_FOR_CHECKPOINTS = ("labels", "activation", "device", "precision", "max_length", "batch_tokens")
_FOR_ENDPOINTS = ("key_env", "concurrency", "max_tokens", "extra_body", "timeout", "skip_failed")


def _endpoint_flag(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel="A model behind an endpoint", **settings)


def predict(
    context: typer.Context,
    model: Annotated[
        str,
        typer.Argument(help="A name on the Hugging Face Hub, a folder, or an endpoint's model."),
    ],
    endpoint: Annotated[
        str | None,
        _endpoint_flag(
            metavar="URL", help="An OpenAI-compatible server, such as http://localhost:8000/v1."
        ),
    ] = None,
    tasks: options.Tasks = None,
    split: running.Split = "dev",
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, help="Answer this many examples of each task: a sample that all models share."
        ),
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(
            help="A classifier's labels in output order, separated by commas. For a single output, "
            "the label that a high one stands for."
        ),
    ] = None,
    activation: Annotated[
        Literal["sigmoid", "none"] | None,
        typer.Option(help="What a single output goes through. By default, the checkpoint says."),
    ] = None,
    prompts: Annotated[
        str | None, typer.Option(help="For a language model: t5, instruct or a TOML file.")
    ] = None,
    device: running.Device = None,
    precision: running.Precision = None,
    max_length: Annotated[
        int, typer.Option(min=8, help="Truncate inputs to this many tokens.")
    ] = 512,
    batch_tokens: Annotated[
        int, typer.Option(min=1, help="Maximum tokens per batch, including padding.")
    ] = 2048,
    key_env: Annotated[
        str | None,
        _endpoint_flag(
            metavar="VARIABLE",
            help="The environment variable with the server's key. By default, api.openai.com gets "
            "OPENAI_API_KEY, and other servers get no key.",
        ),
    ] = None,
    concurrency: Annotated[
        int, _endpoint_flag(min=1, max=256, help="Requests to send at the same time.")
    ] = 4,
    max_tokens: Annotated[
        int, _endpoint_flag(min=1, help="The longest reply, with the model's reasoning.")
    ] = 1024,
    extra_body: Annotated[
        str | None,
        _endpoint_flag(
            metavar="JSON", help="""More fields for each request, as in '{"temperature": 0.6}'."""
        ),
    ] = None,
    timeout: Annotated[
        float,
        _endpoint_flag(min=0.1, max=86_400, help="Seconds to wait for a reply, before a retry."),
    ] = 300,
    skip_failed: Annotated[
        bool,
        _endpoint_flag(
            "--skip-failed", help="Save the run without the examples whose requests keep failing."
        ),
    ] = False,
    name: options.Name = None,
    group: options.Group = None,
    metadata: options.Set = None,
    into: options.Into = None,
    replace: options.Replace = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Run a Hugging Face checkpoint, or ask a model behind an endpoint, and save the run."""
    from glue_core.models.runtime import Runtime, check_device, require

    if endpoint is not None:
        _refuse(context, _FOR_CHECKPOINTS, "The server runs the model, so leave out {}.")
        require("openai", extra="endpoint")
        from glue_core.models.endpoint import answering, settings

        url = settings.base_url(endpoint)
        server = settings.Endpoint(
            model=model,
            url=url,
            key=settings.key_for(url, key_env),
            max_tokens=max_tokens,
            extra_body=settings.extra_body(extra_body),
            concurrency=concurrency,
            timeout=timeout,
        )
        running.run_and_save(
            context,
            Path(model).name,
            lambda job: answering.run(job, server, prompts, show.note, skip_failed=skip_failed),
        )
        return

    _refuse(context, _FOR_ENDPOINTS, "Only a server takes {}. Pass --endpoint too.")
    require("torch", "transformers")
    runtime = Runtime(device or "cpu", precision or "float32", max_length, batch_tokens)

    def work(job: "Job") -> "Outcome":
        from glue_core.models import checkpoint, pretrained

        check_device(runtime.device)
        found = checkpoint.locate(model)
        ask = _ask if show.can_ask() else None
        return pretrained.run(
            job,
            found,
            runtime,
            labels=options.items(labels),
            prompts=prompts,
            ask=ask,
            activation=activation,
        )

    running.run_and_save(context, Path(model).resolve().name, work)


def _refuse(context: typer.Context, names: tuple[str, ...], problem: str) -> None:
    """Stop if any of these options is set, since it would change nothing."""
    flags = [
        parameter.opts[0]
        for parameter in context.command.params
        if parameter.name in names and context.params[parameter.name] != parameter.default
    ]
    if flags:
        raise InputError(problem.format(listed(flags)), code="idle_option")


def _ask(question: str) -> str:
    show.note(f"{question}:")
    return sys.stdin.readline()

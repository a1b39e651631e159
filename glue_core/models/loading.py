"""Load a checkpoint's network and tokenizer, PEFT adapters included."""

import re
from dataclasses import dataclass
from typing import Any, Literal

import torch
import transformers
from safetensors import SafetensorError, safe_open
from transformers.activations import NewGELUActivation

from glue_core.errors import InputError, first_line
from glue_core.models.checkpoint import Checkpoint
from glue_core.models.runtime import Runtime, require
from glue_core.notices import fix

Kind = Literal["classifier", "text-to-text", "causal"]

_ADAPTER_KINDS: dict[str, Kind] = {
    "SEQ_CLS": "classifier",
    "SEQ_2_SEQ_LM": "text-to-text",
    "CAUSAL_LM": "causal",
}
_HEADS = ("classifier", "score", "classification_head")
LOAD_ERRORS = (OSError, ValueError, RuntimeError, TypeError, KeyError, SafetensorError)


@dataclass(frozen=True)
class Model:
    """A checkpoint, ready to answer."""

    checkpoint: Checkpoint
    kind: Kind
    network: Any
    tokenizer: Any
    runtime: Runtime

    @property
    def causal(self) -> bool:
        """Say whether it is a decoder-only language model."""
        return self.kind == "causal"

    @property
    def max_length(self) -> int:
        """Give the most tokens that an input may have."""
        config = self.network.config.get_text_config()
        positions = getattr(config, "max_position_embeddings", None) or -1
        room = min(limit for limit in (self.tokenizer.model_max_length, positions) if limit > 0)
        virtual = self.checkpoint.read("adapter_config.json").get("num_virtual_tokens") or 0
        return int(min(self.runtime.max_length, room - virtual))

    @property
    def identity(self) -> tuple[object, ...]:
        """What its outputs depend on, for the cache."""
        return (self.checkpoint.revision, self.runtime.precision, self.max_length)

    @property
    def parameters(self) -> int:
        """Count its parameters."""
        return sum(int(parameter.numel()) for parameter in self.network.parameters())


def load(checkpoint: Checkpoint, runtime: Runtime) -> Model:
    """Load safetensors weights only, and run none of the checkpoint's own code."""
    if checkpoint.base:
        require("peft")
    silence_transformers()
    try:
        config = transformers.AutoConfig.from_pretrained(
            (checkpoint.base or checkpoint).folder, trust_remote_code=False
        )
        kind = _kind(checkpoint, config)
        network = _network(checkpoint, kind, _auto_class(kind, config), runtime)
        tokenizer = load_tokenizer(checkpoint)
    except InputError:
        raise
    except LOAD_ERRORS as error:
        raise unloadable(checkpoint, error) from error
    if kind == "classifier":
        _allow_batches(network, tokenizer.pad_token_id if checkpoint.base else None)
    else:
        ensure_pad_token(tokenizer)
    _fuse_gelu(network)
    return Model(checkpoint, kind, network.to(runtime.device).eval(), tokenizer, runtime)


def load_tokenizer(checkpoint: Checkpoint) -> Any:
    """The checkpoint's own tokenizer, or for an adapter without one, its base model's."""
    for source in filter(None, (checkpoint, checkpoint.base)):
        patterns = ("tokenizer.json", "vocab.*", "*.model")
        # Given no such file, transformers builds an empty tokenizer without complaint.
        if any(any(source.folder.glob(pattern)) for pattern in patterns):
            return transformers.AutoTokenizer.from_pretrained(
                source.folder, trust_remote_code=False
            )
    raise InputError(
        f"{checkpoint.name} has no tokenizer files. Add them with "
        f"tokenizer.save_pretrained({checkpoint.name!r})."
    )


def ensure_pad_token(tokenizer: Any) -> None:
    """Models such as GPT-2 have no padding token, and padded batches need one."""
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token


def silence_transformers() -> None:
    """Its load reports would break the progress bar; missing weights are checked here instead."""
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()


def unloadable(checkpoint: Checkpoint, error: Exception) -> InputError:
    """Make the error for a checkpoint that failed to load."""
    reason = first_line(error)
    return InputError(
        f"{checkpoint.name} could not be loaded ({reason}). Check that its files are complete, and "
        f"that transformers {transformers.__version__} supports its architecture."
    )


def _allow_batches(network: Any, trained_with: int | None) -> None:
    """A decoder refuses batches until its config names a padding token, which it then skips.

    An adapter's own config is not saved, so its tokenizer says what it was trained with. Otherwise
    an id that no token has leaves the answers as they are for one input at a time.
    """
    config = network.config.get_text_config()
    if getattr(config, "pad_token_id", None) is None:
        config.pad_token_id = -1 if trained_with is None else trained_with


def _kind(checkpoint: Checkpoint, config: Any) -> Kind:
    adapter = checkpoint.read("adapter_config.json")
    if kind := _ADAPTER_KINDS.get(adapter.get("task_type", "")):
        return kind
    # An adapter without a task type records the class that it was trained on.
    trained_on = (adapter.get("auto_mapping") or {}).get("base_model_class")
    architecture = trained_on or (config.architectures or ["model of no stated architecture"])[0]
    if architecture.endswith("ForSequenceClassification"):
        return "classifier"
    if architecture.endswith(("ForCausalLM", "ForConditionalGeneration", "LMHeadModel")):
        return "text-to-text" if config.is_encoder_decoder else "causal"
    raise InputError(
        f"{checkpoint.name} is a {architecture}: it has no sequence-classification head and does "
        "not generate text. Fine-tune it first.",
        fix("To do that,", command=f"baseline finetune --encoder {checkpoint.name}"),
        fix(
            "Or, to freeze it and train only the task heads,",
            command=f"baseline sentence-encoder --encoder {checkpoint.name}",
        ),
    )


def _auto_class(kind: Kind, config: Any) -> Any:
    if kind == "classifier":
        return transformers.AutoModelForSequenceClassification
    if kind == "text-to-text":
        return transformers.AutoModelForSeq2SeqLM
    # Models that also see images answer text alone, but not all are listed as language models.
    if type(config) in transformers.MODEL_FOR_IMAGE_TEXT_TO_TEXT_MAPPING:
        return transformers.AutoModelForImageTextToText
    return transformers.AutoModelForCausalLM


def _network(checkpoint: Checkpoint, kind: Kind, auto_class: Any, runtime: Runtime) -> Any:
    saved = _adapter_shapes(checkpoint) if checkpoint.base else {}
    head = _adapter_head(checkpoint, saved) if checkpoint.base and kind == "classifier" else {}
    network, report = auto_class.from_pretrained(
        (checkpoint.base or checkpoint).folder,
        dtype=getattr(torch, runtime.precision),
        use_safetensors=True,
        trust_remote_code=False,
        output_loading_info=True,
        ignore_mismatched_sizes=bool(head),
        **head,
    )
    if untrained := sorted(set(report["missing_keys"]) - saved.keys()):
        raise InputError(
            f"{checkpoint.name} has no weights for {', '.join(untrained[:3])}, so its predictions "
            "would be random. Save the whole fine-tuned model. For an adapter, list those layers "
            "in modules_to_save."
        )
    if not checkpoint.base:
        return network
    from peft import PeftModel

    adapted = PeftModel.from_pretrained(network, str(checkpoint.folder), torch_device="cpu")
    if kind != "classifier" and adapted.active_peft_config.is_prompt_learning:
        raise InputError(
            f"{checkpoint.name} is a prompt-tuning adapter on a language model. Glueboard cannot "
            "run it, because its scoring would ignore the virtual tokens. Write its predictions "
            "to a file yourself.",
            fix("To save them as a run,", command="add PATH --name NAME"),
        )
    return adapted


def _adapter_shapes(checkpoint: Checkpoint) -> dict[str, list[int]]:
    """By the base model's names. Prompt and prefix tuning wrap it one layer less than LoRA does."""
    with safe_open(checkpoint.folder / "adapter_model.safetensors", "pt") as file:
        names = file.keys()
        return {
            re.sub(r"^base_model\.(model\.)?", "", name): file.get_slice(name).get_shape()
            for name in names
        }


def _adapter_head(checkpoint: Checkpoint, saved: dict[str, list[int]]) -> dict[str, Any]:
    """The config of a head that the adapter brings, since its base model's does not describe it."""
    whole = {name: shape for name, shape in saved.items() if "lora_" not in name}
    sizes = [shape[0] for name, shape in whole.items() if name.split(".")[0] in _HEADS]
    if not sizes:
        return {}
    outputs = min(sizes)
    for source in filter(None, (checkpoint, checkpoint.base)):
        names = source.read("config.json").get("id2label", {})
        if len(names) == outputs:
            return {"id2label": {int(i): name for i, name in names.items()}}
    return {"id2label": {i: f"LABEL_{i}" for i in range(outputs)}}


def _fuse_gelu(network: Any) -> None:
    """Swap in torch's one-pass form of the same function: transformers' takes eight passes."""
    for parent in list(network.modules()):
        for name, child in parent.named_children():
            if isinstance(child, NewGELUActivation):
                setattr(parent, name, torch.nn.GELU(approximate="tanh"))

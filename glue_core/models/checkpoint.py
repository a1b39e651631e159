"""Find a Hugging Face checkpoint, by name or folder, and pin down which version it is."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glue_core import backbones
from glue_core.errors import InputError, first_line
from glue_core.ingest import configs

_DESCRIPTIONS = ("config.json", "adapter_config.json", "modules.json")
_WANTED = ["*.json", "*.safetensors", "*.model", "*.txt", "*.jinja"]
_UNWANTED = ["onnx/*", "openvino/*", "coreml/*", "checkpoint-*/*", "runs/*"]


@dataclass(frozen=True)
class Checkpoint:
    """A model's files. `revision` is the hub's commit, or a hash of a folder's contents."""

    name: str
    folder: Path
    revision: str
    on_hub: bool
    base: "Checkpoint | None" = None
    """The model that this one adapts, if it is a PEFT adapter."""

    @property
    def link(self) -> str | None:
        """Give its page on the Hugging Face Hub, if it has one."""
        return f"https://huggingface.co/{self.name}" if self.on_hub else None

    @property
    def backbone(self) -> str | None:
        """Name the pretrained model that it starts from, if its name or its config tells."""
        if self.base:
            return self.base.backbone
        config = self.read("config.json")
        return backbones.known(self.name) or configs.named_in(config) or configs.shown_by(config)

    def read(self, file: str) -> dict[str, Any]:
        """A JSON file of the checkpoint; empty if it has none."""
        return _read_json(self.folder / file)

    def card(self) -> str:
        """Its README.md, or nothing. Few models need it, so it is not downloaded with the rest."""
        from huggingface_hub import hf_hub_download

        file = self.folder / "README.md"
        with suppress(OSError):  # the hub's errors for an absent file, or for being offline
            if self.on_hub:
                file = Path(hf_hub_download(self.name, file.name, revision=self.folder.name))
            return file.read_text(encoding="utf-8", errors="replace")
        return ""


def locate(name: str) -> Checkpoint:
    """The checkpoint in folder `name`, or else the hub's model of that name, downloaded."""
    path = Path(name).expanduser()
    on_hub = not path.is_dir()
    if on_hub and (path.exists() or name.startswith((".", "/", "~")) or name.count("/") > 1):
        raise InputError(
            f"{name} is not a folder. Give the folder that save_pretrained wrote, or a model's "
            "name on the Hugging Face Hub, such as google-t5/t5-small."
        )
    folder = _download(name) if on_hub else path.resolve()
    adapter = _read_json(folder / "adapter_config.json")
    if not any((folder / file).is_file() for file in _DESCRIPTIONS):
        inner = sorted(config.parent.name for config in folder.glob("*/*config.json"))
        hint = f" Did you mean {Path(name) / inner[-1]}?" if inner and not on_hub else ""
        raise InputError(
            f"{name} has no config.json or adapter_config.json, so it is not a checkpoint.{hint}"
        )
    _refuse_pickles(name, folder)
    if not adapter:
        return Checkpoint(name, folder, folder.name if on_hub else _hash(folder), on_hub)
    base = _locate_base(name, adapter.get("base_model_name_or_path"))
    revision = f"{folder.name if on_hub else _hash(folder)} on {base.revision}"
    return Checkpoint(name, folder, revision, on_hub, base)


def _refuse_pickles(name: str, folder: Path) -> None:
    # sentence-transformers keeps later layers in numbered folders, each with its own weights.
    layers = [file.parent for file in folder.glob("[0-9]*_*/pytorch_model.bin")]
    if not all(any(part.glob("*.safetensors")) for part in (folder, *layers)):
        raise InputError(
            f"{name} has no .safetensors weights. Glueboard never loads .bin files, because "
            "pickles can run any code. If you trust the model, load it and call save_pretrained on "
            "a new folder."
        )


def _locate_base(adapter: str, base: str | None) -> Checkpoint:
    fix = "Correct base_model_name_or_path in its adapter_config.json."
    if not base or _read_json(Path(base) / "adapter_config.json"):
        raise InputError(f"The adapter {adapter} does not name a full model as its base. {fix}")
    try:
        return locate(base)
    except InputError as error:
        raise InputError(f"The adapter {adapter} needs its base model: {error} {fix}") from error


def _download(name: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED))
    except Exception as error:  # The hub's errors and its HTTP client's share no other base.
        reason = first_line(error)
        raise InputError(
            f"{name} is not a local folder, and could not be downloaded from the Hugging Face Hub "
            f"({reason}). Check the name and the connection. A private model needs `hf auth login`."
        ) from error


def _hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for file in sorted(file for pattern in _WANTED for file in folder.glob(pattern)):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return f"sha256:{digest.hexdigest()[:16]}"


def _read_json(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} is not a JSON object ({error}). Save the model again.") from error

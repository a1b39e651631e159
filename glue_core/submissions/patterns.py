"""A pattern such as `{group}/{task}/lr{lr}/seed{seed}`, and what it says of a file's path."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.store.record import FIELDS_AS_METADATA, MAX_NAME
from glue_core.text import squash

FIELDS = ("group", "name", "task", "seed", "split")  # any other key is a setting
EXAMPLE = "'{group}/{task}/lr{lr}/seed{seed}'"
_SPLIT = r"(?i:dev|test|val|valid|validation|eval)"


@dataclass(frozen=True)
class Pattern:
    keys: tuple[str, ...]
    whole: re.Pattern[str]
    checkpoints: dict[int, re.Pattern[str]]  # by depth, the checkpoint folders that it names
    depth: int  # how many folders down it reaches

    @property
    def settings(self) -> list[str]:
        return [key for key in self.keys if key not in FIELDS]

    def match(self, path: str) -> dict[str, str] | None:
        found = self.whole.match(path)
        return dict(zip(self.keys, found.groups(), strict=True)) if found else None

    def folder(self, path: str) -> str:
        """The start of a path that it matches: a run's folder, or the file itself."""
        found = self.whole.match(path)
        return found[0].rstrip("/") if found else ""

    def names(self, folder: PurePosixPath) -> bool:
        """Whether it asks for a checkpoint's folder, which is otherwise passed over."""
        wanted = self.checkpoints.get(len(folder.parts))
        return bool(wanted and wanted.fullmatch(folder.name))


def parse(text: str, benchmark: Benchmark) -> Pattern:
    """`{task}` matches only a task's name, so `{group}_{task}` splits where it should."""
    longest_first = sorted(benchmark.spellings, key=len, reverse=True)
    loose = ("[-_ .]?".join(map(re.escape, spelling)) for spelling in longest_first)
    shapes = {"task": f"(?i:{'|'.join(loose)})", "split": _SPLIT}
    text = text.replace("\\", "/").removeprefix("./").strip("/")

    def expression(piece: str, keys: list[str]) -> str:
        parts = []
        for part in re.split(r"(\{[^{}]*\}|\*)", piece):
            key = part[1:-1]
            if part == "*":
                parts.append("[^/]*")
            elif not (part.startswith("{") and part.endswith("}")):
                parts.append(re.escape(part))
            elif key in keys:
                parts.append(f"(?P=key{keys.index(key)})")
            else:
                parts.append(f"(?P<key{len(keys)}>{shapes.get(key, '[^/]+?')})")
                keys.append(key)
        return "".join(parts)

    keys: list[str] = []
    whole = re.compile(expression(text, keys) + r"(?:/|(?:\.[A-Za-z]+)?$)")
    for key in keys:
        if key not in FIELDS:
            check_setting(key)
    checkpoints = {
        depth: re.compile(expression(folder, []))
        for depth, folder in enumerate(text.split("/"), start=1)
        if folder.startswith("checkpoint")
    }
    return Pattern(tuple(keys), whole, checkpoints, text.count("/") + 1)


def run_name(method: str, settings: Mapping[str, str], seed: str) -> str:
    """Such as `lora-lr3e-4-seed1`. A hash stands in for settings that make it too long."""
    words = [f"{key}{'' if text[:1].isdigit() else '-'}{text}" for key, text in settings.items()]
    seeds = [f"seed{seed}"] if seed else []
    if words and len("-".join([method, *words, *seeds, "test"])) > MAX_NAME:
        words = [hashlib.sha256(ascii(words).encode()).hexdigest()[:8]]
    return "-".join([method, *words, *seeds])


def check_setting(key: str) -> None:
    """The best value of a setting is chosen, which must not happen to a mistyped seed or task."""
    word = squash(key).removesuffix("s")
    if meant := next((f for f in FIELDS if word == f or (f == "seed" and f in word)), None):
        raise InputError(
            f"'{key}' cannot be a setting, because a board chooses a setting's best value. "
            f"Give it as the {meant}: in a pattern, write {{{meant}}}."
        )
    if key in FIELDS_AS_METADATA or not re.fullmatch(r"[^\W\d][\w.-]*", key):
        raise InputError(
            f"'{key}' cannot be the name of a setting. Use a word such as lr or batch_size. In a "
            f"pattern, * stands for anything, as in '{{group}}/{{task}}/*/seed{{seed}}'."
        )

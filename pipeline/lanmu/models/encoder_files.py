"""Finding an encoder's files, and downloading them the first time."""

import hashlib
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from lanmu.base.digests import digest, stamp
from lanmu.base.files import read_json, write_json
from lanmu.base.messages import LanmuError, Note
from lanmu.base.values import HUB_NAME
from lanmu.tagger import prepared

# Weights in other formats are pickles, and a repository's .py files are code. Neither is ever fetched.
_WHOLE, _SHARDS = _WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors")
_SHARD_INDEX = "model.safetensors.index.json"
_OTHER_FILES = (
    "config.json", _SHARD_INDEX, "tokenizer.json", "tokenizer_config.json", "vocab.txt",
    "vocab.json", "merges.txt", "special_tokens_map.json", "added_tokens.json", "sentencepiece.bpe.model",
    "spiece.model",
)  # fmt: skip


@dataclass(frozen=True)
class EncoderFiles:
    name: str  # on Hugging Face, or the folder's full path
    folder: Path
    weights_hash: str  # SHA-256
    identity: str  # a digest of the weights, the configuration and the vocabulary


def find_encoder(name: str, on_note: Callable[[Note], None], *, may_download: bool) -> EncoderFiles:
    if not all(map(find_spec, ("torch", "transformers", "huggingface_hub"))):
        raise LanmuError(
            'The model bert needs the extra `bert`. Run pip install ".[bert]" in lanmu\'s checkout, or else '
            "pip install torch transformers"
        )
    folder = (
        (_downloaded(name) or _download(name, on_note, may_download))
        if re.fullmatch(HUB_NAME, name, re.ASCII)
        else Path(name)
    )
    if not folder.is_dir():
        raise LanmuError(
            "{name}: the encoder's folder is not there. Name the folder with --encoder.", name=name
        )
    if not _is_complete(folder):
        raise _incomplete(name)
    others = [(path.name, digest(path.read_bytes())) for path in _files(folder, _OTHER_FILES)]
    weights_hash = _hash(_files(folder, _WEIGHTS))
    return EncoderFiles(name, folder, weights_hash, digest(weights_hash, others))


def _files(folder: Path, patterns: tuple[str, ...]) -> list[Path]:
    return sorted(path for pattern in patterns for path in folder.glob(pattern) if path.is_file())


def _is_complete(folder: Path) -> bool:
    has_vocabulary = _files(folder, ("tokenizer.json", "vocab.*", "*.model"))
    return _has_all_weights(folder) and bool(has_vocabulary) and (folder / "config.json").is_file()


def _has_all_weights(folder: Path) -> bool:
    """A shard's name says how many there are, as in model-00001-of-00003.safetensors."""
    shards = _files(folder, (_SHARDS,))
    if not shards:
        return (folder / _WHOLE).is_file()
    total = shards[0].stem.rpartition("-")[2]
    return total.lstrip("0") == str(len(shards)) and (folder / _SHARD_INDEX).is_file()


def _incomplete(name: str) -> LanmuError:
    return LanmuError(
        "{name}: an encoder needs config.json, a vocabulary and model.safetensors, and this one lacks "
        "one of them. lanmu loads no other format of weights, because those can run code. Choose another "
        "with --encoder.",
        name=name,
    )


def _downloaded(name: str) -> Path | None:
    """Its folder in Hugging Face's cache. This uses no network."""
    from huggingface_hub import try_to_load_from_cache

    config = try_to_load_from_cache(name, "config.json")
    return Path(config).parent if isinstance(config, str) and _is_complete(Path(config).parent) else None


def _download(name: str, on_note: Callable[[Note], None], may_download: bool) -> Path:
    from huggingface_hub import constants, snapshot_download

    if not may_download:
        raise LanmuError(
            "This model needs the encoder {name}, which is not on this machine. lanmu downloads "
            "nothing that only a model file asks for. To fetch it, give --encoder {name}. You may "
            "also give --encoder a folder.",
            name=name,
        )
    # hf-xet would fetch the weights from a server of its own, and not from the mirror.
    was_xet_disabled = constants.HF_HUB_DISABLE_XET
    constants.HF_HUB_DISABLE_XET = was_xet_disabled or bool(os.environ.get("HF_ENDPOINT"))
    try:
        plan = snapshot_download(name, allow_patterns=[*_WEIGHTS, *_OTHER_FILES], dry_run=True)
        if any(file.filename.endswith(".safetensors") for file in plan):
            size = sum(file.file_size or 0 for file in plan if file.will_download)
            on_note(Note("downloading", name, [constants.ENDPOINT], round(size / 1e6)))
            # The weights come last, so a folder that has them all lacks nothing else.
            snapshot_download(name, allow_patterns=list(_OTHER_FILES))
            return Path(snapshot_download(name, allow_patterns=list(_WEIGHTS)))
    except Exception as error:  # The library and its HTTP client raise many kinds.
        cause = str(error).strip().partition("\n")[0][:200]
        raise LanmuError(
            "The encoder {name} could not be downloaded from {endpoint} ({cause}). Check its name and "
            "your connection. To use a mirror, set the environment variable HF_ENDPOINT. You may also "
            "download it yourself, and give --encoder its folder.",
            name=name,
            endpoint=constants.ENDPOINT,
            cause=cause,
        ) from None
    finally:
        constants.HF_HUB_DISABLE_XET = was_xet_disabled
    raise _incomplete(name)


def _hash(paths: list[Path]) -> str:
    """Hashing takes up to a second, so the result is kept until the files change."""
    record = prepared.folder() / f"encoder-{stamp(map(str, paths))}.json"
    if not (result := read_json(record, str)):
        state = hashlib.sha256()
        for path in paths:
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    state.update(block)
        write_json(record, result := state.hexdigest())
    return result

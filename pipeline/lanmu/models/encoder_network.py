"""Running the encoder with PyTorch. Importing this module takes seconds."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
import transformers

from lanmu.base.messages import LanmuError
from lanmu.base.workers import Workers
from lanmu.models.encoder_files import EncoderFiles

MAX_TOKENS = 128
BATCH_TOKENS = 512  # Larger batches fall out of the processor's cache.
POOLED_LAYERS = 2
FULL_PRECISION = "LANMU_FULL_PRECISION"


def _number_type(device: torch.device) -> torch.dtype:
    """bfloat16 is three times as fast where the processor has it, and much slower where it has not."""
    abilities = torch.cpu.get_capabilities()
    has_bfloat16 = device.type == "cpu" and (abilities.get("avx512_bf16") or abilities.get("amx_bf16"))
    return torch.bfloat16 if has_bfloat16 and not os.environ.get(FULL_PRECISION) else torch.float32


@contextmanager
def _quietly() -> Iterator[None]:
    """transformers would list the weights of the pretraining head, which are not needed."""
    logging = transformers.logging
    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


class Network:
    def __init__(self, files: EncoderFiles) -> None:
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        safely = {"local_files_only": True, "trust_remote_code": False}
        try:
            with _quietly():
                self.tokenizer = transformers.AutoTokenizer.from_pretrained(files.folder, **safely)
                model, report = transformers.AutoModel.from_pretrained(
                    files.folder,
                    use_safetensors=True,
                    dtype=_number_type(self.device),
                    output_loading_info=True,
                    **safely,
                )
            # transformers fills in missing weights at random.
            if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
                raise ValueError(f"{missing[0]} is missing")
            self.model = model.to(self.device).eval()
            self.max_tokens = min(MAX_TOKENS, getattr(model.config, "max_position_embeddings", MAX_TOKENS))
            self._encode_batch(self.tokenizer(["新闻"])["input_ids"])
        except MemoryError:
            raise
        except Exception as error:
            # A damaged file or another kind of model can fail anywhere in the library.
            cause = str(error).strip().partition("\n")[0][:200]
            raise LanmuError(
                "{name}: this is damaged, or is not an encoder like BERT that needs no code of its own "
                "({cause}). Fetch it again, or choose another with --encoder.",
                name=files.name,
                cause=cause,
            ) from None

    def encode(self, texts: list[str], jobs: int) -> Iterator[tuple[list[int], np.ndarray]]:
        """A batch at a time: the positions of some of the texts, and their vectors."""
        tokens = self.tokenizer(texts, truncation=True, max_length=self.max_tokens)["input_ids"]
        batches = _batches_by_length([len(own) for own in tokens])
        usual_threads = torch.get_num_threads()

        def encode_batch(batch: list[int]) -> tuple[list[int], np.ndarray]:
            # A batch for each core is faster than all the cores for each batch.
            torch.set_num_threads(max(jobs // len(batches), 1))
            return batch, self._encode_batch([tokens[position] for position in batch])

        try:
            yield from Workers(jobs if self.device.type == "cpu" else 1).map(encode_batch, batches)
        finally:
            torch.set_num_threads(usual_threads)

    def _encode_batch(self, tokens: list[list[int]]) -> np.ndarray:
        """The mean over each text's tokens of the last layers.

        The texts have one length, so none is padded.
        """
        with torch.inference_mode():
            output = self.model(input_ids=torch.tensor(tokens, device=self.device), output_hidden_states=True)
            return (
                torch.stack(output.hidden_states[-POOLED_LAYERS:])
                .float()
                .mean(dim=(0, 2))
                .half()
                .cpu()
                .numpy()
            )


def _batches_by_length(lengths: list[int]) -> list[list[int]]:
    """Positions of texts that have the same length. The batches are shuffled, so that progress is even."""
    by_length: dict[int, list[int]] = {}
    for position, length in enumerate(lengths):
        by_length.setdefault(length, []).append(position)
    batches = []
    for length, positions in by_length.items():
        size = max(BATCH_TOKENS // length, 1)
        batches += [positions[start : start + size] for start in range(0, len(positions), size)]
    return [batches[number] for number in np.random.default_rng(0).permutation(len(batches))]

"""The teacher's network: a BERT encoder, two heads that score each gap, and one that tags each character."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
import peft
import safetensors.torch
import torch

from ..errors import ModelError
from .download import create_mismatch_error, load_base_model
from .tags import TAGS

WEIGHTS_FILE, SETTINGS_FILE = "adapters.safetensors", "teacher.json"


class GapNetwork(torch.nn.Module):
    """The first `layers` layers of `base`, with LoRA adapters of this `rank`. A character is one token.

    `revision` and `base_checksum` identify the base of a trained network, as in `load_base_model`.
    """

    def __init__(
        self, base: str, layers: int, rank: int, revision: str | None = None, base_checksum: str | None = None
    ) -> None:
        super().__init__()
        self.tokenizer, encoder, revision, checksum = load_base_model(base, layers, revision, base_checksum)
        self.settings = {
            "base": base,
            "layers": layers,
            "rank": rank,
            "revision": revision,
            "base_checksum": checksum,
        }
        self.vocabulary = self.tokenizer.get_vocab()
        adapters = peft.LoraConfig(r=rank, lora_alpha=2 * rank, target_modules="all-linear")
        self.encoder = peft.get_peft_model(encoder, adapters)
        self.heads = torch.nn.Linear(2 * encoder.config.hidden_size, 2)
        self.tag_head = torch.nn.Linear(encoder.config.hidden_size, len(TAGS))
        self.has_tags = True
        self.device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
        self.to(self.device)

    @classmethod
    def load(cls, directory: Path, base: str | None = None) -> Self:
        """Load the trained network in `directory`. `base` overrides the name of its base model."""
        try:
            settings = json.loads((directory / SETTINGS_FILE).read_bytes())
            saved_base, layers, rank = settings["base"], settings["layers"], settings["rank"]
            saved = safetensors.torch.load_file(directory / WEIGHTS_FILE)
        except (ValueError, KeyError, TypeError, OSError, safetensors.SafetensorError) as error:
            raise ModelError(f"The teacher in {directory} is incomplete or corrupt: {error!r}.") from error
        base = base or saved_base
        # Teachers of earlier releases record neither a revision nor a checksum.
        revision = settings.get("revision") if base == saved_base else None
        network = cls(base, layers, rank, revision, settings.get("base_checksum"))
        network.has_tags = "tag_head.weight" in saved  # a teacher that only segments has no tag head
        for name, parameter in network.get_trainable_parameters().items():
            if network.has_tags or not name.startswith("tag_head."):
                if name not in saved or saved[name].shape != parameter.shape:
                    shape = tuple(parameter.shape)
                    raise create_mismatch_error(base, f"{WEIGHTS_FILE} has no {name} of shape {shape}")
                parameter.data.copy_(saved[name])
        return network

    def merge_adapters(self) -> Self:
        """Merge the adapters into the base's weights. Inference is then faster, and training impossible."""
        self.encoder = self.encoder.merge_and_unload().to(self.get_precision())
        return self.eval()

    def save(self, directory: Path) -> None:
        directory.mkdir(parents=True, exist_ok=True)
        weights = {
            name: value.detach().half().cpu() for name, value in self.get_trainable_parameters().items()
        }
        safetensors.torch.save_file(weights, directory / WEIGHTS_FILE)
        (directory / SETTINGS_FILE).write_text(json.dumps(self.settings) + "\n")

    def get_trainable_parameters(self) -> dict[str, torch.nn.Parameter]:
        return {name: value for name, value in self.named_parameters() if value.requires_grad}

    def get_precision(self) -> torch.dtype:
        """bfloat16 is several times as fast where the hardware has it, and far slower where it has not."""
        if self.device.type == "cuda":
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            is_native = self.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
        return torch.bfloat16 if is_native else torch.float32

    def forward(self, texts: Sequence[str]) -> tuple[torch.Tensor, torch.Tensor]:
        """Return gap logits, (n_texts, max_length + 1, 2), and tag logits, (n_texts, max_length, n_tags)."""
        tokenizer = self.tokenizer
        ids = np.full((len(texts), max(map(len, texts)) + 2), tokenizer.pad_token_id)
        unknown_id, first_id, last_id = tokenizer.unk_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id
        for row, text in zip(ids, texts, strict=True):
            token_ids = (self.vocabulary.get(character.lower(), unknown_id) for character in text)
            row[: len(text) + 2] = [first_id, *token_ids, last_id]
        inputs = torch.from_numpy(ids).to(self.device)
        states = self.encoder(
            inputs, attention_mask=inputs != tokenizer.pad_token_id
        ).last_hidden_state.float()
        return self.heads(torch.cat([states[:, :-1], states[:, 1:]], dim=2)), self.tag_head(states[:, 1:-1])


def batch_by_length(texts: Sequence[str], max_tokens: int) -> Iterator[list[int]]:
    """Yield indices of `texts` in batches of similar length, each with at most `max_tokens` when padded."""
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=lambda index: len(texts[index])):
        if batch and (len(batch) + 1) * (len(texts[index]) + 2) > max_tokens:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch

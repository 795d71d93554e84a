"""Train the teacher's adapters and heads. An interrupted run resumes from its last checkpoint."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from peft.helpers import disable_input_dtype_casting
from torch.nn import functional
from tqdm import trange

from ..util.files import open_atomic_writer
from .examples import MASKED, Example
from .network import GapNetwork, batch_by_length

_CHECKPOINT_INTERVAL = 50  # steps
_WARMUP_STEPS = 25
_TAG_LOSS_WEIGHT = 0.25


def train_network(
    network: GapNetwork, examples: Sequence[Example], checkpoint: Path, *, rate: float, batch_tokens: int
) -> None:
    """Make one pass over `examples`. The learning rate warms up to `rate`, then decays linearly to zero."""
    rng = Random(0)
    examples = rng.sample(examples, len(examples))
    batches = list(batch_by_length([example.text for example in examples], batch_tokens))
    rng.shuffle(batches)
    parameters = network.get_trainable_parameters()
    optimizer = torch.optim.AdamW(parameters.values(), rate)
    first_step = 0
    if checkpoint.exists():
        first_step, weights, optimizer_state = torch.load(checkpoint)
        network.load_state_dict(weights, strict=False)
        optimizer.load_state_dict(optimizer_state)
    for frozen in (value for value in network.parameters() if not value.requires_grad):
        frozen.data = frozen.data.to(network.get_precision())  # once, not at every step
    network.train()
    progress = trange(first_step, len(batches), initial=first_step, total=len(batches), unit="step")
    for step in progress:
        optimizer.param_groups[0]["lr"] = rate * min((step + 1) / _WARMUP_STEPS, 1 - step / len(batches))
        loss = _compute_loss(network, [examples[index] for index in batches[step]])
        loss.backward()
        torch.nn.utils.clip_grad_norm_(parameters.values(), 1.0)
        optimizer.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
        if (step + 1) % _CHECKPOINT_INTERVAL == 0:
            with open_atomic_writer(checkpoint) as file:
                torch.save((step + 1, parameters, optimizer.state_dict()), file)


def _compute_loss(network: GapNetwork, batch: list[Example]) -> torch.Tensor:
    precision = network.get_precision()
    with (
        torch.autocast(network.device.type, precision, enabled=precision != torch.float32),
        disable_input_dtype_casting(network),
    ):
        gap_logits, tag_logits = network([example.text for example in batch])
    gap_targets = _pad_targets([example.gap_targets for example in batch]).to(network.device, torch.float32)
    tag_ids = _pad_targets([example.tag_ids for example in batch]).to(network.device, torch.long)
    gap_mask = gap_targets != MASKED
    gap_loss = functional.binary_cross_entropy_with_logits(
        gap_logits.float(), gap_targets, weight=gap_mask.float(), reduction="sum"
    )
    tag_loss = functional.cross_entropy(
        tag_logits.float().flatten(0, 1), tag_ids.flatten(), ignore_index=MASKED, reduction="sum"
    )
    gap_count, tag_count = gap_mask.sum().clamp(min=1), (tag_ids != MASKED).sum().clamp(min=1)
    return gap_loss / gap_count + _TAG_LOSS_WEIGHT * tag_loss / tag_count


def _pad_targets(rows: list[np.ndarray]) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, rows)), True, MASKED)

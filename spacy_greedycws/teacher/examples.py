"""The teacher's training examples and predictions."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from .tags import TAG_IDS

FINE_HEAD, STANDARD_HEAD = 0, 1
BOTH_HEADS = (FINE_HEAD, STANDARD_HEAD)
MASKED = -1  # a target that adds nothing to the loss


class Example(NamedTuple):
    text: str
    gap_targets: np.ndarray  # (len(text) + 1, 2): each head's probability of a boundary, or MASKED
    tag_ids: np.ndarray  # (len(text),): the tag id of each character's word, or MASKED


class Prediction(NamedTuple):
    gap_logits: np.ndarray  # (n_characters + 1, 2), float16: each head's logit of a boundary
    tag_ids: np.ndarray  # (n_characters,), uint8: the tag id of each character's word


def create_example(
    words: Sequence[str], heads: Sequence[int], tags: Sequence[str | None] | None = None
) -> Example:
    """Build the targets of `heads` from `words`. A word whose tag is None has no tag target."""
    text, lengths = "".join(words), list(map(len, words))
    gap_targets = np.full((len(text) + 1, 2), MASKED, dtype=np.float16)
    for head in heads:
        gap_targets[1:-1, head] = 0
        gap_targets[list(accumulate(lengths[:-1])), head] = 1
    tag_ids = [TAG_IDS[tag] if tag else MASKED for tag in tags or [None] * len(words)]
    return Example(text, gap_targets, np.repeat(np.array(tag_ids, dtype=np.int8), lengths))

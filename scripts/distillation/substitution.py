"""Make the teacher's examples from annotated sentences, by substituting invented names into them."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from spacy_greedycws.teacher.examples import BOTH_HEADS, Example, create_example

INHERITED = -2  # a gap target that the initial teacher supplies
_SUBSTITUTION_RATE = 0.7
_ORIGINAL_RATE = 0.3  # how often a sentence is also kept with its real names

type TaggedWords = list[tuple[str, str]]


class Slot(NamedTuple):
    """A span of characters that a name with this `tag` can replace."""

    start: int
    end: int
    tag: str


class AnnotatedSentence(NamedTuple):
    example: Example
    slots: list[Slot]


def generate_examples(
    sentences: Sequence[AnnotatedSentence],
    gap_logits: Sequence[np.ndarray],
    generate_entity: Callable[[str], TaggedWords],
) -> Iterator[Example]:
    """Yield each of `sentences`, with names from `generate_entity` in most of its slots.

    `gap_logits` are the initial teacher's. As soft targets they preserve its word standard and calibration.
    """
    rng = Random(0)
    for (example, slots), logits in zip(sentences, gap_logits, strict=True):
        probabilities = 0.5 + 0.5 * np.tanh(logits / 2)
        targets = np.where(example.gap_targets == INHERITED, probabilities, example.gap_targets)
        original = example._replace(gap_targets=targets.astype(np.float16))
        variant = original
        for slot in reversed(slots):  # so that the offsets of the remaining slots stay valid
            if rng.random() < _SUBSTITUTION_RATE:
                variant = _replace_slot(variant, slot, generate_entity(slot.tag))
        yield variant
        if variant is not original and rng.random() < _ORIGINAL_RATE:
            yield original


def _replace_slot(example: Example, slot: Slot, tagged_words: TaggedWords) -> Example:
    words, tags = zip(*tagged_words, strict=True)
    entity = create_example(words, BOTH_HEADS, tags)
    entity.gap_targets[[0, -1]] = 1
    text, gap_targets, tag_ids = example
    return Example(
        text[: slot.start] + entity.text + text[slot.end :],
        np.concatenate([gap_targets[: slot.start], entity.gap_targets, gap_targets[slot.end + 1 :]]),
        np.concatenate([tag_ids[: slot.start], entity.tag_ids, tag_ids[slot.end :]]),
    )

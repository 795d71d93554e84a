"""The training interface of an engine. Configs select a learner in `[components.greedycws_trainer]`."""

import re
from collections.abc import Sequence
from typing import Any, Protocol

from ..text.character_types import HAN_RANGES
from .model import Model

type GoldWords = Sequence[str]  # the words concatenate to the text; a run of whitespace is an item


_NON_HAN_ALPHANUMERIC = re.compile(rf"[^\W_〇{HAN_RANGES}]")


def is_storable_word(word: str) -> bool:
    """Return whether a saved model may contain the text of the corpus word `word`.

    A word with a digit or a non-Han letter may be private: a phone number, an ID or an address.
    """
    return _NON_HAN_ALPHANUMERIC.search(word) is None


class Learner(Protocol):
    def initialize(self, sentences: Sequence[GoldWords], base: Model | None) -> None:
        """Fit the parts that need all `sentences` at once. `base` is a model to continue training from."""

    def update(self, indices: Sequence[int], dropout: float) -> float:
        """Accumulate gradients on the sentences at `indices`, with the rate `dropout`. Return the loss."""

    def finish_update(self, optimizer: Any) -> None:
        """Apply the accumulated gradients with `optimizer`."""

    def build(self) -> Model:
        """Return a model with the current weights."""

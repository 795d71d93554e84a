"""Convert the caller's stop words to the structures that filter a result."""

import reprlib
from collections.abc import Collection, Set

import numpy as np

from ..errors import LimitError
from ..limits import MAX_USER_WORD_LENGTH
from ..text.alphabet import to_code_points
from .entries import validate_list
from .wordset import WordSet


def to_stop_word_set(stop_words: Collection[str]) -> Set[str]:
    if isinstance(stop_words, Set):
        return stop_words
    validate_list(stop_words, "stop_words")
    return set(stop_words)


def pack_stop_words(stop_words: Collection[str]) -> WordSet:
    """Return `stop_words` as a `WordSet`, for code that runs without the GIL. Whitespace is not stripped."""
    words = [word for word in to_stop_word_set(stop_words) if isinstance(word, str) and word]
    if len(longest := max(words, key=len, default="")) > MAX_USER_WORD_LENGTH:
        raise LimitError(
            f"A stop word must have at most {MAX_USER_WORD_LENGTH} characters, "
            f"got {len(longest):,}: {reprlib.repr(longest)}."
        )
    lengths = np.fromiter(map(len, words), np.uint8)
    return WordSet().with_changes(to_code_points("".join(words)), lengths, np.ones_like(lengths))

"""Serialize the user dictionary: its word sets and patterns."""

from collections.abc import Mapping

import numpy as np

from ..errors import ModelError
from ..limits import MAX_USER_WORD_LENGTH
from ..user.dictionary import create_validated_matcher
from ..user.entries import validate_word_count
from ..user.matcher import Matcher
from ..user.patterns import PATTERN_FLAGS, compile_pattern
from ..user.wordset import WordSet
from .archive import Arrays, Header, get_validated_array
from .format_v1 import upgrade_user_arrays

# Saved names, in the order of `Matcher.word_sets`. "words" has the strength "always".
_SET_NAMES = ("preferred", "words", "hints", "never")


def matcher_to_data(matcher: Matcher) -> tuple[Header, Arrays]:
    arrays = {}
    for name, word_set in zip(_SET_NAMES, matcher.word_sets, strict=True):
        arrays[f"{name}.chars"], arrays[f"{name}.lengths"] = word_set.to_arrays()
    return {"patterns": [[pattern.pattern, pattern.flags] for pattern in matcher.patterns]}, arrays


def matcher_from_data(header: Header, arrays: Mapping[str, np.ndarray]) -> Matcher:
    arrays = upgrade_user_arrays(arrays)
    patterns = (compile_pattern(source, flags & PATTERN_FLAGS) for source, flags in header["patterns"])
    return create_validated_matcher([_read_word_set(arrays, name) for name in _SET_NAMES], patterns)


def _read_word_set(arrays: Mapping[str, np.ndarray], name: str) -> WordSet:
    # `chars` needs no validation: its values are only hashed and compared.
    chars = get_validated_array(arrays, f"{name}.chars", np.uint32, None)
    lengths = get_validated_array(arrays, f"{name}.lengths", np.uint8, None)
    validate_word_count(len(lengths))
    if not lengths.all() or lengths.max(initial=0) > MAX_USER_WORD_LENGTH or lengths.sum() != len(chars):
        raise ModelError(
            f"the values of array '{name}.lengths' must be between 1 and {MAX_USER_WORD_LENGTH} "
            f"and sum to {len(chars)}, the length of '{name}.chars'"
        )
    return WordSet().with_changes(chars, lengths, np.ones_like(lengths))

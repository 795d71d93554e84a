"""A batch of changes to the user dictionary, validated before any is applied."""

import re
import reprlib
from collections.abc import Iterable, Sized
from typing import Any, Literal

import numpy as np

from ..errors import InputError, LimitError, Parameter
from ..limits import MAX_USER_WORD_LENGTH, MAX_USER_WORDS
from ..text.alphabet import to_code_points
from .patterns import compile_pattern
from .wordset import CUT_BEFORE

type Strength = Literal["prefer", "always", "hint", "never"]
STRENGTHS: tuple[Strength, ...] = ("prefer", "always", "hint", "never")
PREFER, ALWAYS, REMOVED = 0, 1, len(STRENGTHS)  # indices into STRENGTHS, and a code past its end


def parse_strength(name: str) -> int:
    if name not in STRENGTHS:
        raise InputError(Parameter("strength"), f" must be one of {', '.join(STRENGTHS)}, got {name!r}.")
    return STRENGTHS.index(name)


def validate_list(items: Any, name: str) -> None:
    """Raise `InputError` if `items`, the parameter `name`, is a single string or is not iterable."""
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        actual = reprlib.repr(items)
        raise InputError(f"{name} must be a list, got one {type(items).__name__}. Pass [{actual}].")


def validate_word_count(count: int) -> None:
    if count > MAX_USER_WORDS:
        raise LimitError(f"The user dictionary must have at most {MAX_USER_WORDS:,} words, got {count:,}.")


class Entries:
    """Words are packed on insertion, so that a million take a few megabytes."""

    def __init__(self) -> None:
        self.text = bytearray()  # UTF-8
        self.n_chars = 0
        self.lengths = bytearray()
        self.strengths = bytearray()
        self.part_starts: list[int] = []  # character indices of the non-initial parts of splits
        self.patterns: list[re.Pattern[str]] = []

    @classmethod
    def from_words(cls, words: Iterable[str], strength: int) -> Entries:
        validate_list(words, "words")
        if isinstance(words, Sized):
            validate_word_count(len(words))
        entries = cls()
        for word in words:
            entries.add_word(word, strength)
        return entries

    @classmethod
    def from_patterns(cls, patterns: Iterable[str | re.Pattern[str]]) -> Entries:
        validate_list(patterns, "patterns")
        entries = cls()
        entries.patterns += map(compile_pattern, patterns)
        return entries

    def add_word(self, word: str, strength: int) -> str:
        """Append `word` with the code `strength`. Return it as stored, without surrounding whitespace."""
        if not isinstance(word, str):
            raise InputError(f"A word must be a str, got {reprlib.repr(word)}.")
        word = word.strip()
        if not word:
            raise InputError("A word must not be empty or only whitespace. Remove the entry.")
        if len(word) > MAX_USER_WORD_LENGTH:
            raise LimitError(
                f"A word must have at most {MAX_USER_WORD_LENGTH} characters, "
                f"got {len(word):,} characters: {reprlib.repr(word)}."
            )
        validate_word_count(len(self.lengths) + 1)
        self.text += word.encode("utf-8", "surrogatepass")
        self.n_chars += len(word)
        self.lengths.append(len(word))
        self.strengths.append(strength)
        return word

    def add_split(self, word: str, parts: Iterable[str], always: bool) -> None:
        """Append a split of `word` into `parts`. Whitespace between parts is implicitly a part of its own."""
        validate_list(parts, "The parts of a split")
        parts = list(parts)
        remainder = word = self.add_word(word, ALWAYS if always else PREFER)
        mismatch_error = InputError(
            f"The parts of a split must concatenate to {word!r}, got {reprlib.repr(parts)}."
        )
        for part in parts:
            if not isinstance(part, str) or not part or not remainder.startswith(part.strip()):
                raise mismatch_error
            remainder = remainder[len(part.strip()) :]
            self.part_starts += [
                self.n_chars - len(suffix) for suffix in (remainder, remainder.lstrip()) if suffix
            ]
            remainder = remainder.lstrip()
        if remainder:
            raise mismatch_error

    def get_characters(self) -> np.ndarray:
        """Return the concatenated code points of the words, with CUT_BEFORE set where a part starts."""
        chars = to_code_points(self.text.decode("utf-8", "surrogatepass"))
        if self.part_starts:
            chars = chars.copy()
            chars[self.part_starts] |= int(CUT_BEFORE)
        return chars

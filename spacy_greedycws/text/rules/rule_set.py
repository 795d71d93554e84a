"""The rule configuration that is saved with a model, so that later releases segment identically."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from ...errors import InputError, ModelError
from ...util.files import FilePath, read_records

LATEST_VERSION = 2  # adds signs.py and `merge_extended_urls`
MAX_MIXED_WORD_LENGTH = 16
MAX_MIXED_WORDS = 20_000  # words with the same Latin letters are searched linearly
_MIXED_WORD_PATTERN = r"(?=.*[A-Za-zＡ-Ｚａ-ｚ])(?=.*[^\x00-\u2fff\uff00-\uffef])[^\s\x00]+"
_SEPARATOR_PATTERN = r'[,，;；、|/"]'


class RuleSet(NamedTuple):
    """A version of the rules, and `mixed_words` that contain Latin letters and Han characters: 卡拉OK."""

    version: int = LATEST_VERSION
    mixed_words: tuple[str, ...] = ()

    @classmethod
    def from_header(cls, header: Mapping[str, Any]) -> RuleSet:
        """Read and validate the "rules" key of a saved model's `header`."""
        version, words = header["rules"]["version"], tuple(header["rules"]["mixed_words"])
        if version not in range(1, LATEST_VERSION + 1):
            raise ModelError(f"the rules' version must be between 1 and {LATEST_VERSION}, got {version}")
        return cls(version, words)

    def to_header(self) -> dict[str, Any]:
        return {"rules": {"version": self.version, "mixed_words": list(self.mixed_words)}}


def read_mixed_words(path: FilePath) -> list[str]:
    """Read mixed-script words from the first column of the word list at `path`."""
    words = []
    for line_number, line in read_records(path):
        fields = line.split()
        for word in fields[:1]:
            if re.search(_SEPARATOR_PATTERN, word) or any(
                re.fullmatch(_MIXED_WORD_PATTERN, other) for other in fields[1:]
            ):
                raise InputError(
                    f"{path}, line {line_number}: expected one word, got {line.strip()!r}. "
                    "Remove separators and quotes."
                )
            if len(word) > MAX_MIXED_WORD_LENGTH or not re.fullmatch(_MIXED_WORD_PATTERN, word):
                raise InputError(
                    f"{path}, line {line_number}: a mixed word must have Latin letters, Han characters "
                    f"and a length of at most {MAX_MIXED_WORD_LENGTH}, got {word!r}."
                )
            words.append(word)
    if len(words) > MAX_MIXED_WORDS:
        raise InputError(f"{path} must have at most {MAX_MIXED_WORDS:,} mixed words, got {len(words):,}.")
    return words

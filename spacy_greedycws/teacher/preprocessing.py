"""Split text into the sequences that the teacher reads, and normalize their characters."""

import re
from collections.abc import Iterator
from functools import cache

import opencc

MAX_SEQUENCE_LENGTH = 126  # characters; attention is cheap up to here, and more context does not help
_SENTENCE = re.compile(r"[^。！？]*[。！？]+[”’」』）]*|[^。！？]+")
# The longest prefix that fits, ending at the end of the text, else of a clause, else at whitespace.
_SEQUENCE_ENDS = [r"\Z", "(?<=[，；：、])", r"(?<=\s)", ""]
_SEQUENCE = re.compile("|".join(f".{{1,{MAX_SEQUENCE_LENGTH}}}{end}" for end in _SEQUENCE_ENDS), re.DOTALL)

_load_converter = cache(opencc.OpenCC)


def split_sequences(text: str) -> Iterator[str]:
    """Yield the sentences of `text`, with long ones split further. Concatenated, they equal `text`."""
    for sentence in _SENTENCE.findall(text):
        yield from _SEQUENCE.findall(sentence)


def normalize_text(text: str) -> str:
    """Return the network's input for `text`: simplified characters, without whitespace."""
    # OpenCC rejects lone surrogates.
    return simplify_text("".join(text.split()).encode(errors="replace").decode())


def simplify_text(text: str) -> str:
    """Convert `text` to simplified characters, without changing its length."""
    # Simplified text also uses 著, so convert that character only in traditional text.
    if _load_converter("t2s").convert(text) == text:
        return text
    converted = _load_converter("tw2s").convert(text)
    return converted if len(converted) == len(text) else text

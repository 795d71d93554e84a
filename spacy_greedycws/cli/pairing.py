"""Pair the sentences of another tool's output with the gold sentences."""

import sys
import unicodedata
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest

from ..corpus import Sentence
from ..errors import InputError

_MAX_ALIGNED_LENGTH = 5_000  # characters; alignment takes quadratic time
_EXTRA_MISMATCH_ALLOWANCE = 10  # sentences that differ only in punctuation or character width


def pair_sentences(
    gold: Iterator[Sentence], predicted: Iterator[Sentence], gold_name: str, predicted_name: str
) -> Iterator[tuple[Sentence, list[str]]]:
    """Yield each sentence of `gold` with its words in `predicted`. The names are for error messages.

    Up to 10% of the sentences may differ by a few characters, as in the Bakeoff's own test and gold files.
    """
    sentence_count = mismatch_count = letter_mismatch_count = 0
    first_difference = ""
    for expected, actual in zip_longest(gold, predicted):
        if actual is None:
            raise InputError(
                f"{predicted_name} ends early: it has nothing for line {expected.line} of {gold_name}."
            )
        if expected is None:
            raise InputError(
                f"{predicted_name}, line {actual.line}: {gold_name} has ended before this sentence."
            )
        sentence_count += 1
        expected_text, actual_text = "".join(expected.words), "".join(actual.words)
        if actual_text != expected_text:
            offset = next(i for i, (a, b) in enumerate(zip_longest(actual_text, expected_text)) if a != b)
            window = slice(max(offset - 3, 0), offset + 8)
            difference = (
                f"{predicted_name}, line {actual.line}: the text has {actual_text[window]!r} "
                f"where {gold_name}, line {expected.line}, has {expected_text[window]!r}."
            )
            if not _is_similar(expected_text, actual_text):
                raise InputError(f"{difference} Both files must contain the same text.")
            first_difference = first_difference or difference
            mismatch_count += 1
            letter_mismatch_count += _extract_letters(expected_text) != _extract_letters(actual_text)
        yield expected, actual.words
    summary = f"{first_difference} {mismatch_count:,} of {sentence_count:,} sentences differ"
    allowance = sentence_count // 10
    if letter_mismatch_count > allowance or mismatch_count > allowance + _EXTRA_MISMATCH_ALLOWANCE:
        raise InputError(f"{summary}. Both files must contain the same text.")
    if mismatch_count:
        print(f"{summary} slightly, and were aligned.", file=sys.stderr)


def _is_similar(expected: str, actual: str) -> bool:
    if (length := max(len(expected), len(actual))) > _MAX_ALIGNED_LENGTH:
        return False
    blocks = SequenceMatcher(None, expected, actual, False).get_matching_blocks()
    matching_length = sum(block.size for block in blocks)
    return length - matching_length <= min(max(2, length // 10), matching_length)


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text)))

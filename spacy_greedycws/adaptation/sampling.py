"""Draw a sample of bounded size from raw text of any size."""

import heapq
import random
import time
from collections.abc import Iterable
from typing import NamedTuple

import regex

from ..errors import InputError, Parameter
from ..text.character_types import HAN_RANGES
from ..text.chunking import split_into_chunks

SAMPLE_LENGTH = 4_000_000  # characters
MIN_HAN_COUNT = 2_000  # Han characters, in distinct clauses
_CHUNK_LENGTH = 2_000
_HAN = regex.compile(f"[{HAN_RANGES}]+")
_KANA_OR_HANGUL = regex.compile(r"[\p{Hiragana}\p{Katakana}\p{Hangul}]+")
_SPACED_HAN = regex.compile(f"[{HAN_RANGES}] (?=[{HAN_RANGES}])")
_CLAUSE = regex.compile(r"[^\n。！？，]+")


class Sample(NamedTuple):
    texts: list[str]  # in input order
    n_read: int  # characters
    is_complete: bool  # whether the input was read to its end


def sample_texts(blocks: Iterable[str], deadline: float) -> Sample:
    """Sample chunks uniformly and deterministically from the `blocks` that can be read by `deadline`."""
    draw_key = random.Random(0).random
    reservoir: list[tuple[float, int, str]] = []  # a heap of (random key, offset, chunk)
    n_read = n_sampled = 0
    is_complete = True
    for block in blocks:
        if n_read >= SAMPLE_LENGTH and time.monotonic() > deadline:
            is_complete = False
            break
        for chunk in split_into_chunks(block, _CHUNK_LENGTH):
            heapq.heappush(reservoir, (draw_key(), n_read, chunk))
            n_read, n_sampled = n_read + len(chunk), n_sampled + len(chunk)
            while n_sampled > SAMPLE_LENGTH:
                n_sampled -= len(heapq.heappop(reservoir)[2])
    texts = [chunk for *_, chunk in sorted(reservoir, key=lambda entry: entry[1])]
    _validate_chinese("".join(texts))
    return Sample(texts, n_read, is_complete)


def contains_han(text: str) -> bool:
    return _HAN.search(text) is not None


def _validate_chinese(text: str) -> None:
    if not text.strip():
        raise InputError("The text is empty. Pass files of raw Chinese text.")
    n_han = _count_matched_characters(_HAN, text)
    if _count_matched_characters(_KANA_OR_HANGUL, text) > n_han / 4:
        raise InputError("The text looks Japanese or Korean, not Chinese. Pass files of raw Chinese text.")
    if n_han < min(MIN_HAN_COUNT, len(text) / 10):
        raise InputError(
            f"The text is not Chinese: {n_han:,} of {len(text):,} characters are Han. Check the files and ",
            Parameter("encoding"),
            ".",
        )
    if (n_distinct := _count_matched_characters(_HAN, " ".join(set(_CLAUSE.findall(text))))) < MIN_HAN_COUNT:
        raise InputError(
            f"The text is too short: expected {MIN_HAN_COUNT:,} Han characters in distinct clauses, "
            f"got {n_distinct:,}. Pass more text, or use a user dictionary."
        )
    if len(_SPACED_HAN.findall(text)) > n_han / 3:
        raise InputError(
            "The text has spaces between its words. Pass the raw text, "
            "or train on these words with `greedycws train --base default`."
        )


def _count_matched_characters(pattern: regex.Pattern[str], text: str) -> int:
    return sum(map(len, pattern.findall(text)))

"""Derive one immutable `Matcher` from another."""

import re
from collections.abc import Iterable, Sequence

from ..errors import LimitError
from ..limits import MAX_USER_PATTERNS
from .entries import STRENGTHS, Entries, validate_word_count
from .matcher import Matcher
from .wordset import WordSet

# For each strength, a `bytes.translate` table that maps its code to 1 and any other to 0.
_STRENGTH_MASK_TABLES = [bytes(code == strength for code in range(256)) for strength in range(len(STRENGTHS))]


def create_empty_matcher() -> Matcher:
    return create_validated_matcher([WordSet() for _ in STRENGTHS], ())


def with_entries(matcher: Matcher, entries: Entries) -> Matcher:
    """Return `matcher` with `entries` applied. Each word keeps only its most recent strength."""
    chars, word_sets = entries.get_characters(), []
    for strength, word_set in enumerate(matcher.word_sets):
        if word_set.count or strength in entries.strengths:
            word_set = word_set.with_changes(
                chars, entries.lengths, entries.strengths.translate(_STRENGTH_MASK_TABLES[strength])
            )
        word_sets.append(word_set)
    return create_validated_matcher(word_sets, [*matcher.patterns, *entries.patterns])


def without_patterns(matcher: Matcher, patterns: Iterable[re.Pattern[str]]) -> Matcher:
    removed = set(patterns)
    return create_validated_matcher(
        matcher.word_sets, [pattern for pattern in matcher.patterns if pattern not in removed]
    )


def create_validated_matcher(word_sets: Sequence[WordSet], patterns: Iterable[re.Pattern[str]]) -> Matcher:
    unique_patterns = tuple(dict.fromkeys(patterns))
    if len(unique_patterns) > MAX_USER_PATTERNS:
        raise LimitError(
            f"The user dictionary must have at most {MAX_USER_PATTERNS:,} patterns, "
            f"got {len(unique_patterns):,}. Combine them with |."
        )
    preferred, always, hints, never = word_sets
    matcher = Matcher(preferred, always, hints, never, unique_patterns)
    validate_word_count(len(matcher) - len(unique_patterns))
    return matcher

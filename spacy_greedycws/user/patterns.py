"""The user's regular expressions. `re` validates them, and `regex` runs them with a timeout."""

import re
import reprlib
from functools import lru_cache
from typing import Any

from ..errors import InputError, LimitError
from ..limits import MAX_USER_PATTERNS, PATTERN_TIMEOUT_SECONDS, PATTERN_TIMEOUT_SECONDS_PER_CHARACTER
from ..util.locks import LAZY_IMPORT_LOCK

# The flags that affect what a pattern matches.
PATTERN_FLAGS = re.ASCII | re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE
_abbreviate_repr = reprlib.Repr(maxstring=120).repr


def compile_pattern(source: Any, flags: int = 0) -> re.Pattern[str]:
    text = source.pattern if isinstance(source, re.Pattern) else source
    if not isinstance(text, str) or not text:
        raise InputError(f"A pattern must be a non-empty str, got {_abbreviate_repr(text)}.")
    with LAZY_IMPORT_LOCK:
        import regex

    try:
        pattern = re.compile(source, flags)
        _compile_with_timeout_support(pattern)
    except (re.error, regex.error, RecursionError, OverflowError, ValueError) as error:
        raise InputError(f"The pattern {_abbreviate_repr(text)} is invalid: {error}.") from None
    return pattern


def find_spans(patterns: tuple[re.Pattern[str], ...], text: str) -> list[tuple[int, int]]:
    """Return the spans of all matches of `patterns` in `text`, ordered by start, then longest first."""
    timeout = PATTERN_TIMEOUT_SECONDS + PATTERN_TIMEOUT_SECONDS_PER_CHARACTER * len(text)
    spans = []
    for pattern in patterns:
        try:
            # The timeout counts the CPU time of the whole process, so keep holding the GIL.
            spans += [
                match.span()
                for match in _compile_with_timeout_support(pattern).finditer(
                    text, concurrent=False, timeout=timeout
                )
            ]
        except TimeoutError:
            raise LimitError(
                f"The pattern {_abbreviate_repr(pattern.pattern)} exceeded its timeout of {timeout:.1f} "
                f"seconds on a text of {len(text):,} characters. "
                "Bound its repetitions, as in {1,20}, and do not nest them."
            ) from None
    return sorted(spans, key=lambda span: (span[0], -span[1])) if len(patterns) > 1 else spans


@lru_cache(4 * MAX_USER_PATTERNS)
def _compile_with_timeout_support(pattern: re.Pattern[str]) -> Any:
    import regex

    # The two libraries use the same flag names but different values.
    flags = sum(regex.RegexFlag[flag.name] for flag in PATTERN_FLAGS if pattern.flags & flag)
    return regex.compile(pattern.pattern, flags | regex.VERSION0)

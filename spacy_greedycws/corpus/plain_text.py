"""Detect tags and delimiters in a corpus that has no declared format, so that they are not read as words."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import batched

from ..errors import Parameter
from ..text.character_types import HAN_RANGES
from .parsers import TAGGED_WORD, Lines, MalformedLine

_BATCH_SIZE = 100  # lines
_MIN_TAGS_IN_SINGLE_LINE = 4  # with this many, one line is sufficient evidence
_DELIMITERS = r"!-/:-@\[-`{-~／｜＿"  # ASCII punctuation, and the delimiters of Chinese input methods
_MARKUP_CHARACTER = re.compile(f"[A-Za-z{_DELIMITERS}]")
_HAN_RUN = re.compile(f"[{HAN_RANGES}]+")
_DELIMITED_HAN_RUN = re.compile(
    f"(?<=([{_DELIMITERS}]))[{HAN_RANGES}]++|(?<![{HAN_RANGES}])[{HAN_RANGES}]++(?=([{_DELIMITERS}]))"
)
_DELIMITER_HINT = (
    "Put spaces, and nothing else, between the words (or pass ",
    Parameter("format", "text"),
    ", if it is plain).",
)


def _is_pos_line(line: str, min_tag_count: int = 1) -> bool:
    words = [word for word, _, _ in TAGGED_WORD.findall(line)]
    return len(words) >= min_tag_count and 2 * len(words) > len(line.split()) and not "".join(words).isascii()


def _has_alternating_markup(line: str) -> bool:
    """Return whether every second item of `line` is a delimiter or a tag."""
    items = line.split()
    odd_items = items[1::2]
    return (
        len(odd_items) > 1
        and not "".join(items[::2]).isascii()
        and all(len(item) < 6 and not _MARKUP_CHARACTER.sub("", item) for item in odd_items)
    )


def _compile_line_matcher(pattern: str) -> Callable[[str], object]:
    return re.compile(rf"\s*+(?:{pattern})\s*+").fullmatch


_FORMAT_MATCHERS: dict[str, Callable[[str], object]] = {
    "jsonl": _compile_line_matcher(r'[{\[]\s*".*'),
    "conllu": _compile_line_matcher(r"# ?\w+ ?=.*|\d+\t[^\t]+(\t[^\t]*+){4,}|\d+\s+\S+\s+\S+(\s+[!-~]+){7}"),
    "bmes": _compile_line_matcher(r"\S[\s,;]++(\S+\s+)?[BMIESbmies](-\S+)?(\s+\S+)?"),
    "columns": _compile_line_matcher(
        r"(\d+\s+)?[^\s!-~][^\s,;]*+(\s+[\d.]+)?([\s,;]++[A-Za-z_][-.A-Za-z0-9_]{0,30}+){1,3}"
    ),
    "pos": _is_pos_line,
}


def validate_plain_text(lines: Lines) -> Lines:
    """Yield the non-empty `lines`, and raise `MalformedLine` if they contain tags or delimiters.

    A single line can match a format by chance, so most lines of a batch must match.
    """
    for batch in batched((row for row in lines if row[1].strip()), _BATCH_SIZE, strict=False):
        if candidates := [row for row in batch if _MARKUP_CHARACTER.search(row[1])]:
            _validate_no_tags(candidates, len(batch))
            _validate_no_delimiters(candidates, " ".join(line for _, line in batch), len(batch))
        yield from batch


def _validate_no_tags(candidates: list[tuple[int, str]], n_lines: int) -> None:
    for format, match_line in _FORMAT_MATCHERS.items() if 2 * len(candidates) > n_lines else ():
        line_numbers = [line_number for line_number, line in candidates if match_line(line)]
        if 2 * len(line_numbers) > n_lines:
            raise _create_format_error(line_numbers[0], format)
    for line_number, line in candidates:
        if _is_pos_line(line, _MIN_TAGS_IN_SINGLE_LINE):
            raise _create_format_error(line_number, "pos")


def _create_format_error(line_number: int, format: str) -> MalformedLine:
    description = "JSON Lines" if format == "jsonl" else "a tagged corpus"
    return MalformedLine(
        line_number,
        f"this looks like {description}. Pass ",
        Parameter("format", format),
        " (or text, if it is plain).",
    )


def _validate_no_delimiters(candidates: list[tuple[int, str]], text: str, n_lines: int) -> None:
    if 2 * len(matches := [row for row in candidates if _has_alternating_markup(row[1])]) > n_lines:
        line_number, line = matches[0]
        raise MalformedLine(
            line_number,
            f"a delimiter or tag such as {line.split()[1]!r} follows each word. ",
            *_DELIMITER_HINT,
        )
    occurrences = [
        (line_number, max(groups))  # one of the two groups is empty
        for line_number, line in candidates
        for groups in _DELIMITED_HAN_RUN.findall(line)
    ]
    if len(occurrences) > 1 and 3 * len(occurrences) > 2 * len(_HAN_RUN.findall(text)):
        ((most_common, _),) = Counter(delimiter for _, delimiter in occurrences).most_common(1)
        line_number = next(line_number for line_number, delimiter in occurrences if delimiter == most_common)
        raise MalformedLine(
            line_number, f"the words are joined to delimiters such as {most_common!r}. ", *_DELIMITER_HINT
        )

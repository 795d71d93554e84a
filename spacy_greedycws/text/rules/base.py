"""Decide the gaps that need no model: whitespace, punctuation, graphemes, numbers, Latin words and URLs."""

import cython
import numpy as np
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.character_types import CharacterType
from cython.cimports.spacy_greedycws.text.rules.urls import merge_urls

from ..character_types import CHARACTER_TYPES, LINKERS

_NEEDS_CONTEXT = cython.declare(cython.uchar, 255)
_LETTERS = cython.declare(cython.uint, 1 << CharacterType.UPPER | 1 << CharacterType.LOWER)
_HAN = cython.declare(cython.uint, 1 << CharacterType.HAN | 1 << CharacterType.NUMERAL)


def _build_gap_table() -> np.ndarray:
    """Return the state of the gap between two graphemes, indexed by the types of their first characters."""
    spaces = [CharacterType.SPACE, CharacterType.BREAK]
    han = [CharacterType.HAN, CharacterType.NUMERAL]
    alphanumeric = [CharacterType.DIGIT, CharacterType.UPPER, CharacterType.LOWER]
    word_types = [*han, *alphanumeric, CharacterType.CONNECTOR]
    link_types = [*alphanumeric, CharacterType.LINK, CharacterType.CONNECTOR]
    table = np.full((32, 32), GapState.BOUNDARY, dtype=np.uint8)
    table[np.ix_(word_types, word_types)] = table[np.ix_(link_types, link_types)] = GapState.UNKNOWN
    table[np.ix_(spaces, spaces)] = GapState.INSIDE_PRETOKEN
    table[np.ix_(alphanumeric, alphanumeric)] = GapState.UNBREAKABLE
    for same in CharacterType.SEPARATOR, CharacterType.BREAK, CharacterType.HANGUL, CharacterType.KANA:
        table[same, same] = _NEEDS_CONTEXT
    extenders = [CharacterType.MARK, CharacterType.JOINER, CharacterType.FLAG, CharacterType.EMOJI]
    table[:, extenders] = table[CharacterType.PREPEND] = _NEEDS_CONTEXT
    return table


_character_types = cython.declare(cython.const[cython.uchar][::1], CHARACTER_TYPES)
_linkers = cython.declare(cython.const[cython.uint][::1], LINKERS)
_gap_table = cython.declare(cython.const[cython.uchar][:, ::1], _build_gap_table())


def apply_rules(buffer: TextBuffer) -> cython.uint:
    """Fill `buffer.gaps` with the rules common to all versions. Return a bit mask of the text's types."""
    chars: cython.pointer[uint32_t] = buffer.chars
    gaps: cython.pointer[uint8_t] = buffer.gaps
    length: cython.Py_ssize_t = buffer.length
    types: cython.p_const_uchar = cython.address(_character_types[0])
    gap_table: cython.p_const_uchar = cython.address(_gap_table[0, 0])
    previous_type: cython.uint = CharacterType.CONTROL  # the type of the grapheme before the gap
    type_mask: cython.uint = 0
    i: cython.Py_ssize_t
    for i in range(length):
        current_type: cython.uint = types[chars[i]]  # in bounds: `types` covers every code point
        gap: uint8_t = gap_table[previous_type * 32 + current_type]
        if gap == _NEEDS_CONTEXT:
            gap = _resolve_gap(chars, gaps, i, previous_type, current_type) if i else GapState.BOUNDARY
            type_mask |= 1 << current_type
            if current_type == CharacterType.MARK or current_type == CharacterType.JOINER:
                current_type = (
                    _resolve_marked_type(chars, gaps, i, previous_type)
                    if gap == GapState.UNBREAKABLE
                    else CharacterType.SEPARATOR
                )
        gaps[i] = gap
        type_mask |= 1 << current_type
        previous_type = current_type
    gaps[0] = gaps[length] = GapState.BOUNDARY
    if type_mask & (1 << CharacterType.MARK) and type_mask & (1 << CharacterType.LOWER):
        _join_conjuncts(chars, gaps, length)
    if type_mask & (1 << CharacterType.DIGIT):
        _join_numbers(chars, gaps, length)
    if type_mask & (1 << CharacterType.DIGIT | _LETTERS | 1 << CharacterType.LINK):
        merge_urls(buffer)
    if type_mask & _LETTERS and type_mask & _HAN:
        _split_latin_from_han(chars, gaps, length)
    return type_mask


def is_inside_grapheme(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.bint:
    """Return whether gap `i` is UNBREAKABLE because of a grapheme, not only a Latin word or a number."""
    if buffer.gaps[i] != GapState.UNBREAKABLE:  # also excludes both ends of the text
        return False
    plain_types: cython.uint = (
        _LETTERS
        | 1 << CharacterType.DIGIT
        | 1 << CharacterType.LINK
        | 1 << CharacterType.CONNECTOR
        | 1 << CharacterType.SEPARATOR
    )
    pair_types: cython.uint = (
        1 << _character_types[buffer.chars[i - 1]] | 1 << _character_types[buffer.chars[i]]
    )
    return pair_types & ~plain_types != 0 or _is_linker(buffer.chars[i - 1])


def is_inside_latin_word(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.bint:
    if buffer.gaps[i] != GapState.UNBREAKABLE:
        return False
    return (
        1 << _character_types[buffer.chars[i - 1]] | 1 << _character_types[buffer.chars[i]]
    ) & ~_LETTERS == 0


def is_space(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.bint:
    return 0 <= i < buffer.length and _character_types[buffer.chars[i]] <= CharacterType.BREAK


def find_breakable_offsets(text: str) -> list[int]:
    """Return the offsets of `text`, ends included, that are inside no grapheme, Latin word or number."""
    buffer: TextBuffer = TextBuffer()
    buffer.load_text(text)
    apply_rules(buffer)
    return [i for i in range(buffer.length + 1) if buffer.gaps[i] != GapState.UNBREAKABLE]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _resolve_gap(
    chars: cython.pointer[uint32_t],
    gaps: cython.pointer[uint8_t],
    i: cython.Py_ssize_t,
    previous_type: cython.uint,
    current_type: cython.uint,
) -> uint8_t:
    """Return the state of gap `i` when the gap table has _NEEDS_CONTEXT. Graphemes follow UAX #29."""
    previous_char_type: cython.uint = _character_types[chars[i - 1]]
    if previous_char_type == CharacterType.BREAK and current_type == CharacterType.BREAK:
        return GapState.UNBREAKABLE if chars[i - 1] == 13 and chars[i] == 10 else GapState.INSIDE_PRETOKEN
    if (
        previous_char_type == CharacterType.BREAK
        or previous_char_type == CharacterType.CONTROL
        or current_type == CharacterType.BREAK
        or current_type == CharacterType.CONTROL
    ):
        return GapState.BOUNDARY
    if (
        current_type == CharacterType.MARK
        or current_type == CharacterType.JOINER
        or previous_char_type == CharacterType.PREPEND
    ):
        return GapState.UNBREAKABLE
    if current_type == CharacterType.EMOJI:
        if previous_char_type != CharacterType.JOINER or previous_type != CharacterType.EMOJI:
            return GapState.BOUNDARY
        i -= 2
        # Terminates at or before the emoji that starts the grapheme.
        while _character_types[chars[i]] == CharacterType.MARK:
            i -= 1
        return (
            GapState.UNBREAKABLE if _character_types[chars[i]] == CharacterType.EMOJI else GapState.BOUNDARY
        )
    if current_type == CharacterType.FLAG:
        is_paired: cython.bint = (
            i > 1
            and gaps[i - 1] == GapState.UNBREAKABLE
            and _character_types[chars[i - 2]] == CharacterType.FLAG
        )
        return (
            GapState.UNBREAKABLE
            if previous_char_type == CharacterType.FLAG and not is_paired
            else GapState.BOUNDARY
        )
    if previous_type == CharacterType.HANGUL and current_type == CharacterType.HANGUL:
        # Two precomposed syllables are two graphemes; conjoining jamo may form one.
        are_precomposed: cython.bint = 0xAC00 <= chars[i - 1] <= 0xD7A3 and 0xAC00 <= chars[i] <= 0xD7A3
        return GapState.INSIDE_PRETOKEN if are_precomposed else GapState.UNBREAKABLE
    if previous_type == CharacterType.KANA and current_type == CharacterType.KANA:
        # Hiragana and katakana make separate words.
        is_script_change: cython.bint = previous_char_type == CharacterType.KANA and (
            0x3040 < chars[i - 1] < 0x30A0
        ) != (0x3040 < chars[i] < 0x30A0)
        # U+30FC, ー, belongs to both scripts.
        return (
            GapState.BOUNDARY
            if is_script_change and 0x30FC not in (chars[i - 1], chars[i])
            else GapState.INSIDE_PRETOKEN
        )
    # Word standards differ on repeated punctuation, such as …… and ！！！, so the models decide.
    return GapState.UNKNOWN if chars[i] == chars[i - 1] else GapState.BOUNDARY


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _resolve_marked_type(
    chars: cython.pointer[uint32_t],
    gaps: cython.pointer[uint8_t],
    i: cython.Py_ssize_t,
    base_type: cython.uint,
) -> cython.uint:
    """Return the type of a grapheme of `base_type` whose character `i` is a combining mark."""
    # With a mark, a space is no longer whitespace and a digit is a keycap: each becomes a symbol.
    if base_type == CharacterType.SPACE or (
        base_type == CharacterType.DIGIT and chars[i] in (0xFE0F, 0x20E3)
    ):
        if (
            i > 1
            and _character_types[chars[i - 1]] == base_type
            and _character_types[chars[i - 2]] != CharacterType.PREPEND
        ):
            gaps[i - 1] = GapState.BOUNDARY
        return CharacterType.SEPARATOR
    return CharacterType.LOWER if base_type == CharacterType.PREPEND else base_type


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_linker(char: uint32_t) -> cython.bint:
    is_linker: cython.bint = False
    i: cython.Py_ssize_t
    for i in range(_linkers.shape[0]):
        is_linker |= _linkers[i] == char
    return is_linker


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join_conjuncts(
    chars: cython.pointer[uint32_t], gaps: cython.pointer[uint8_t], length: cython.Py_ssize_t
) -> cython.void:
    """Join each virama and the following letter into one grapheme, regardless of the virama's base."""
    follows_linker: cython.bint = False
    i: cython.Py_ssize_t
    for i in range(length):
        current_type: cython.uint = _character_types[chars[i]]
        if follows_linker and current_type == CharacterType.LOWER:
            gaps[i] = GapState.UNBREAKABLE
        follows_linker = (current_type == CharacterType.MARK or current_type == CharacterType.JOINER) and (
            follows_linker or _is_linker(chars[i])
        )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _split_latin_from_han(
    chars: cython.pointer[uint32_t], gaps: cython.pointer[uint8_t], length: cython.Py_ssize_t
) -> cython.void:
    """Set boundaries between Latin words and Han characters.

    The model decides the gaps next to a single letter or a number: T恤, 3月.
    """
    start: cython.Py_ssize_t = 0
    while start < length:
        end: cython.Py_ssize_t = start + 1
        type_mask: cython.uint = 0
        while gaps[end] >= GapState.INSIDE_PRETOKEN:  # terminates: the last gap is a BOUNDARY
            type_mask |= 1 << _character_types[chars[end - 1]] | 1 << _character_types[chars[end]]
            end += 1
        if type_mask & _LETTERS:
            if gaps[start] == GapState.UNKNOWN and 1 << _character_types[chars[start - 1]] & _HAN:
                gaps[start] = GapState.BOUNDARY
            if gaps[end] == GapState.UNKNOWN and 1 << _character_types[chars[end]] & _HAN:
                gaps[end] = GapState.BOUNDARY
        start = end


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_digits(
    chars: cython.pointer[uint32_t], start: cython.Py_ssize_t, length: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    end: cython.Py_ssize_t = start
    while end < length and _character_types[chars[end]] == CharacterType.DIGIT:
        end += 1
    keycap: cython.bint = start < end < length and chars[end] in (0xFE0F, 0x20E3)
    return end - start - keycap


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _join_numbers(
    chars: cython.pointer[uint32_t], gaps: cython.pointer[uint8_t], length: cython.Py_ssize_t
) -> cython.void:
    """Join digits across the delimiters of decimals, thousands, times, fractions, dates and phone numbers."""
    previous_delimiter: uint32_t = 0  # joined this digit group to the previous one
    i: cython.Py_ssize_t = 0
    while i < length:
        if _character_types[chars[i]] != CharacterType.DIGIT:
            i += 1
            continue
        n_digits: cython.Py_ssize_t = _count_digits(chars, i, length)
        i += n_digits
        n_next_digits: cython.Py_ssize_t = _count_digits(chars, i + 1, length) if n_digits else 0
        delimiter: uint32_t = chars[i] if n_next_digits else 0
        next_end: cython.Py_ssize_t = i + 1 + n_next_digits
        gap: uint8_t = GapState.UNKNOWN
        if delimiter in (0x2E, 0xFF0E, 0x66B, 0x66C):  # . ． and the Arabic separators
            gap = GapState.UNBREAKABLE
        elif delimiter == ord(","):  # a full-width comma separates two numbers
            gap = (
                GapState.UNBREAKABLE
                if n_digits <= 3 and n_next_digits == 3 and previous_delimiter != ord(".")
                else GapState.UNKNOWN
            )
        elif delimiter == ord(":") or (
            delimiter == 0xFF1A and chars[i - 1] > 0xFF00
        ):  # ： only in full-width digits
            gap = GapState.UNBREAKABLE if n_digits <= 2 and n_next_digits == 2 else GapState.UNKNOWN
        elif delimiter == ord("/"):
            gap = GapState.INSIDE_PRETOKEN
        elif delimiter == ord("-"):  # with two groups it is a range, unless the first is an area code
            has_third_group: cython.bint = (
                _count_digits(chars, next_end + 1, length) > 0 and chars[next_end] == delimiter
            )
            has_area_code: cython.bint = chars[i - n_digits] == ord("0") and n_next_digits >= 7
            gap = (
                GapState.INSIDE_PRETOKEN
                if has_third_group or previous_delimiter == delimiter or has_area_code
                else GapState.UNKNOWN
            )
        previous_delimiter = 0
        if gap != GapState.UNKNOWN:
            gaps[i] = gaps[i + 1] = gap
            previous_delimiter = delimiter
        i += 1

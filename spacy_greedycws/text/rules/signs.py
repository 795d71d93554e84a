"""Version 2 of the rules: attach signs to their numbers and letters, as in 气温-5度, 7.3% and C#."""

import cython
import numpy as np
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.character_types import CharacterType
from cython.cimports.spacy_greedycws.text.rules.signs import is_minus

from ..character_types import CHARACTER_TYPES

# The roles of a character next to a dash and a number. After _CLOSING, the dash is a hyphen: 10℃-20℃.
_CLOSING = cython.declare(uint8_t, 1)
_NAME_PREFIX = cython.declare(uint8_t, 2)  # of an isotope, aircraft, chemical or room: 铀-235, 1号楼-101
_OPERATOR = cython.declare(uint8_t, 3)  # between two numbers, so not a measure word: 5到-3
_ROLE_CHARACTERS = {
    _CLOSING: ")]}）］｝】》〉」』”’′″℃℉°²³?？−",
    _NAME_PREFIX: "氢氦锂硼碳氮氧氟氖钠磷硫氯氩钾钴锶锝溴碘氙铯铱钋氡镭钍铀钚氫鋰鈉氬鉀鈷鍶銫釙鐳釷鈾鈽鈈"
    "歼殲轰轟苏蘇图圖格素基酶酸号號楼樓栋棟室",
    _OPERATOR: "到至和与與或为為是係比加减減乘除跟及",
}
_HALF = cython.declare(uint32_t, ord("半"))
_MAX_MEASURE_WORD_LENGTH = cython.declare(cython.Py_ssize_t, 4)  # characters, as in 平方公里
_MAX_HASHTAG_LENGTH = cython.declare(cython.Py_ssize_t, 32)  # characters between the signs of a #hashtag#

_character_types = cython.declare(cython.const[cython.uchar][::1], CHARACTER_TYPES)
_roles = cython.declare(cython.uchar[::1], np.zeros(0x10000, dtype=np.uint8))
for _role, _characters in _ROLE_CHARACTERS.items():
    np.asarray(_roles)[list(map(ord, _characters))] = _role


def merge_minus_signs(buffer: TextBuffer) -> cython.void:
    """Merge each minus sign in `buffer` with its number.

    Call this after the other rules, which merge the dashes of dates, URLs and Latin words.
    """
    chars: cython.pointer[uint32_t] = buffer.chars
    gaps: cython.pointer[uint8_t] = buffer.gaps
    i: cython.Py_ssize_t
    for i in range(buffer.length - 1):
        if (
            is_minus(chars[i])
            and _get_type(buffer, i + 1) == CharacterType.DIGIT
            and gaps[i] < GapState.INSIDE_PRETOKEN
        ):
            end: cython.Py_ssize_t = _find_amount_end(buffer, i + 1)
            if end and _is_sign(buffer, i, end):
                gaps[i], gaps[i + 1] = GapState.BOUNDARY, GapState.INSIDE_PRETOKEN
            elif gaps[i + 1] == GapState.UNKNOWN:  # prevents a model from reading -5 in 3-5
                gaps[i + 1] = GapState.BOUNDARY
                if not is_minus(_get_char(buffer, i - 1)):
                    gaps[i] = GapState.BOUNDARY


def join_percent_signs(buffer: TextBuffer) -> cython.void:
    """Join each percent sign in `buffer` to its number. 7.3% is one word but two pretokens."""
    chars: cython.pointer[uint32_t] = buffer.chars
    i: cython.Py_ssize_t
    for i in range(1, buffer.length):
        if chars[i] in (0x25, 0xFF05, 0x2030) and _get_type(buffer, i - 1) == CharacterType.DIGIT:  # % ％ ‰
            buffer.gaps[i] = buffer.gaps[i] if buffer.gaps[i] != GapState.UNKNOWN else GapState.NO_BOUNDARY


def merge_sharp_signs(buffer: TextBuffer) -> cython.void:
    """Merge C# and F# in `buffer`, unless the sign closes a hashtag such as #维生素C#."""
    chars: cython.pointer[uint32_t] = buffer.chars
    gaps: cython.pointer[uint8_t] = buffer.gaps
    hashtag_start: cython.Py_ssize_t = -1  # the index of the unclosed sign, or -1
    i: cython.Py_ssize_t
    for i in range(buffer.length):
        if chars[i] in (0x23, 0xFF03):  # # ＃
            if hashtag_start >= 0 and _is_hashtag_body(buffer, hashtag_start + 1, i):
                hashtag_start = -1
            elif (
                i
                and gaps[i - 1] < GapState.INSIDE_PRETOKEN
                and gaps[i + 1] < GapState.INSIDE_PRETOKEN
                and _is_c_or_f(chars[i - 1])
            ):
                gaps[i - 1], gaps[i], gaps[i + 1] = (
                    GapState.BOUNDARY,
                    GapState.INSIDE_PRETOKEN,
                    GapState.BOUNDARY,
                )
            else:
                hashtag_start = i


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_c_or_f(char: uint32_t) -> cython.bint:
    return char | 32 in (0x63, 0x66) or char in (0xFF23, 0xFF26, 0xFF43, 0xFF46)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_hashtag_body(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    # A space after the sign starts a Markdown heading.
    if not 0 < end - start <= _MAX_HASHTAG_LENGTH or _get_type(buffer, start) == CharacterType.SPACE:
        return False
    while start < end and _get_type(buffer, start) != CharacterType.BREAK:
        start += 1
    return start == end


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_type(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.int:
    """Return the type of character `i`, or BREAK if `i` is out of bounds."""
    return _character_types[buffer.chars[i]] if 0 <= i < buffer.length else CharacterType.BREAK


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_char(buffer: TextBuffer, i: cython.Py_ssize_t) -> uint32_t:
    return buffer.chars[i] if 0 <= i < buffer.length else 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_role(buffer: TextBuffer, i: cython.Py_ssize_t) -> uint8_t:
    return _roles[min(_get_char(buffer, i), 0xFFFF)]


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_amount_end(buffer: TextBuffer, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the number at `start`, or 0 if it is a code, year, date, time, keycap or URL."""
    if _get_char(buffer, start) in (0x30, 0xFF10) and _get_type(buffer, start + 1) == CharacterType.DIGIT:
        return 0
    end: cython.Py_ssize_t = start + 1
    n_delimiters: cython.int = 0
    while buffer.gaps[end] >= GapState.INSIDE_PRETOKEN:  # terminates: the last gap is a BOUNDARY
        if buffer.chars[end] in (0x2D, 0x3A, 0x40, 0xFF1A, 0xFE0F, 0x20E3):  # - : @ ： and a keycap's marks
            return 0
        n_delimiters += buffer.chars[end] in (0x2E, 0x2F, 0xFF0E)  # . / ．
        end += 1
    is_year: cython.bint = end - start == 4 and not n_delimiters and _get_char(buffer, end) == 0x5E74  # 年
    return 0 if is_year or n_delimiters > 1 else end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_sign(buffer: TextBuffer, i: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Return whether the dash at `i` is the sign of the number that ends at `end`."""
    previous_type: cython.int = _get_type(buffer, i - 1)
    if previous_type <= CharacterType.BREAK:
        start: cython.Py_ssize_t = i
        while _get_type(buffer, start - 1) == CharacterType.SPACE:
            start -= 1
        is_line_start: cython.bint = _get_type(buffer, start - 1) == CharacterType.BREAK
        return not is_line_start or buffer.chars[i] == 0x2212 or not _is_list_item(buffer, i + 1, end)
    if previous_type == CharacterType.SEPARATOR:
        return _get_role(buffer, i - 1) != _CLOSING
    if previous_type == CharacterType.LINK:
        return buffer.chars[i - 1] == ord("/") and _get_char(buffer, i - 2) == ord("+")  # +/-5
    return (
        previous_type == CharacterType.HAN
        and _get_role(buffer, i - 1) != _NAME_PREFIX
        and not _is_range(buffer, i, end)
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_list_item(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Return whether the line-initial dash before the number at `start:end` is a list bullet.

    It is in -3个苹果 and -1.概述, but not in -5度 or -3.2万.
    """
    i: cython.Py_ssize_t
    for i in range(start, end):
        if _get_type(buffer, i) != CharacterType.DIGIT:
            return False
    if _get_char(buffer, end) in (0x2E, 0x3001, 0xFF0E):  # . 、 ．
        return _get_type(buffer, end + 1) != CharacterType.BREAK and not is_minus(_get_char(buffer, end + 1))
    implies_sign: cython.bint = _get_char(buffer, end) in (0x5EA6, 0x7684, 0x6444, 0x651D)  # 度 的 摄 攝
    return (
        _get_type(buffer, end) == CharacterType.HAN
        and not implies_sign
        and _get_role(buffer, end) != _OPERATOR
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_range(buffer: TextBuffer, i: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Return whether a number and a measure word precede the dash at `i`: 5元-10元, 8点半-9点.

    `end` is the end of the number after the dash.
    """
    if _get_role(buffer, i - 1) == _OPERATOR:
        return False
    if _get_type(buffer, i - 2) == CharacterType.DIGIT:
        return True
    second_measure_word: uint32_t = _get_char(buffer, end + (_get_type(buffer, end) == CharacterType.SPACE))
    measure_index: cython.Py_ssize_t
    for measure_index in range(i - 1, i - 1 - _MAX_MEASURE_WORD_LENGTH, -1):
        if (
            _get_type(buffer, measure_index) != CharacterType.HAN
            or _get_role(buffer, measure_index) == _OPERATOR
        ):
            break
        number_index: cython.Py_ssize_t = (
            measure_index - 1 - (_get_type(buffer, measure_index - 1) == CharacterType.SPACE)
        )
        follows_number: cython.bint = (
            _get_type(buffer, number_index) in (CharacterType.DIGIT, CharacterType.NUMERAL)
            or _get_char(buffer, number_index) == _HALF
        )
        if follows_number and buffer.chars[measure_index] == second_measure_word:
            return True
    return False

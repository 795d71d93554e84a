"""Merge URLs, e-mail addresses, @handles and Latin compounds into single pretokens.

Each character is read a bounded number of times, so the time is linear even on input such as `a.a.a.`.
"""

import string

import cython
from cython.cimports.libc.stdint import uint8_t, uint32_t
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.character_types import CharacterType

from ..character_types import CHARACTER_TYPES

_character_types = cython.declare(cython.const[cython.uchar][::1], CHARACTER_TYPES)

# Classes of ASCII characters, one bit each.
_LOWER = cython.declare(uint8_t, 1)
_LETTER = cython.declare(uint8_t, 2)
_ALPHANUMERIC = cython.declare(uint8_t, 4)
_HANDLE = cython.declare(uint8_t, 8)
_HOST = cython.declare(uint8_t, 16)
_MAILBOX = cython.declare(uint8_t, 32)
_URL = cython.declare(uint8_t, 64)
_TRAILING = cython.declare(uint8_t, 128)  # sentence punctuation, excluded from the end of a URL

_LETTER_JOINER = cython.declare(uint32_t, 1)  # represents a character that only joins two letters
_MAX_REPOST_NAME_LENGTH = cython.declare(cython.Py_ssize_t, 30)

_alphanumeric = string.ascii_letters + string.digits
_class_characters = {
    _LOWER: string.ascii_lowercase,
    _LETTER: string.ascii_letters,
    _ALPHANUMERIC: _alphanumeric,
    _HANDLE: _alphanumeric + "_",
    _HOST: _alphanumeric + "_-.",
    _MAILBOX: _alphanumeric + "_-.+%",
    _URL: _alphanumeric + "-._~:/?#[]@!$&'()*+,;=%",
    _TRAILING: ".,;:!?'*~#@",
}
_class_masks = cython.declare(uint8_t[128])
_class_masks[:] = [
    sum(bit for bit, members in _class_characters.items() if chr(code) in members) for code in range(128)
]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_ascii(buffer: TextBuffer, i: cython.Py_ssize_t) -> uint32_t:
    """Return the ASCII equivalent of character `i`, or 0 if it has none or `i` is out of bounds."""
    if not 0 <= i < buffer.length:
        return 0
    char: uint32_t = buffer.chars[i]
    if i + 1 < buffer.length and buffer.chars[i + 1] in (0xFE0F, 0x20E3):  # a keycap
        return 0
    return (
        char if char < 128 else 0 if _character_types[char] == CharacterType.HAN else _map_to_ascii(buffer, i)
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _map_to_ascii(buffer: TextBuffer, i: cython.Py_ssize_t) -> uint32_t:
    """Return the ASCII equivalent of the non-ASCII character `i`, or 0."""
    char: uint32_t = buffer.chars[i]
    if 0xFF00 < char < 0xFF5F:
        half_width: uint32_t = char - 0xFEE0
        if _class_masks[half_width] & _HANDLE or half_width == ord("@"):
            return half_width
        # Full-width punctuation belongs to the sentence, except inside a name that is full-width itself.
        if 0 < i < buffer.length - 1 and buffer.chars[i - 1] >> 7 == buffer.chars[i + 1] >> 7 == char >> 7:
            is_scheme_colon: cython.bint = half_width == ord(":") and buffer.chars[i + 1] == 0xFF0F
            return (
                half_width
                if is_scheme_colon or _class_masks[half_width] & _HOST or half_width in b"/&="
                else 0
            )
        return 0
    if char in (0x2019, 0xAD, 0x2060):  # a curly apostrophe, a soft hyphen and a word joiner
        return _LETTER_JOINER
    is_accent: cython.bint = 0x300 <= char < 0x370
    # Q represents any other letter.
    return (
        ord("Q")
        if is_accent
        or _character_types[char] == CharacterType.UPPER
        or _character_types[char] == CharacterType.LOWER
        else 0
    )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_in_class(buffer: TextBuffer, i: cython.Py_ssize_t, class_mask: uint8_t) -> cython.bint:
    return _class_masks[_get_ascii(buffer, i)] & class_mask != 0


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _skip_class(buffer: TextBuffer, i: cython.Py_ssize_t, class_mask: uint8_t) -> cython.Py_ssize_t:
    while _is_in_class(buffer, i, class_mask):
        i += 1
    return i


def contains_link(text: str) -> bool:
    """Return whether the rules find a URL, a host name, an e-mail address or an @handle in `text`."""
    buffer: TextBuffer = TextBuffer()
    buffer.load_text(text)
    i: cython.Py_ssize_t
    for i in range(buffer.length + 1):
        buffer.gaps[i] = GapState.UNKNOWN
    merge_urls(buffer)
    merge_extended_urls(buffer)
    # Only a link gets boundaries at its ends. A compound such as Wi-Fi does not.
    return GapState.BOUNDARY in buffer.gaps[: buffer.length + 1]


def merge_urls(buffer: TextBuffer) -> cython.void:
    """Merge the URLs, e-mail addresses, handles and compounds in `buffer`. This runs in every version."""
    chars: cython.pointer[uint32_t] = buffer.chars
    length: cython.Py_ssize_t = buffer.length
    mailbox_end: cython.Py_ssize_t = 0  # no e-mail address starts before this index
    i: cython.Py_ssize_t = 0
    while i < length:
        end: cython.Py_ssize_t = i + 1
        if 0x3400 <= chars[i] < 0xA000:  # fast path for common Han characters
            pass
        elif chars[i] in (0x40, 0xFF20):  # @ ＠
            end = _merge_handle(buffer, i)
        elif CharacterType.DIGIT <= _character_types[chars[i]] <= CharacterType.LOWER or chars[i] == ord("_"):
            end = _skip_class(buffer, i, _ALPHANUMERIC)
            if _get_ascii(buffer, end) in b"\0 ":  # fast path: no punctuation follows the word
                i = max(end, i + 1)
                continue
            end = i
            if i >= mailbox_end:
                mailbox_end = _skip_class(buffer, i, _MAILBOX)
                end = _merge_email_address(buffer, i, mailbox_end)
            if end == i:
                end = _merge_name(buffer, i)
        i = max(end, i + 1)


def merge_extended_urls(buffer: TextBuffer) -> cython.void:
    """Merge URLs with any RFC 3986 scheme or an RFC 5890 xn-- host. Version 2, after `merge_urls`."""
    chars: cython.pointer[uint32_t] = buffer.chars
    scanned_end: cython.Py_ssize_t = 0  # characters before this index are not read again
    i: cython.Py_ssize_t
    for i in range(1, buffer.length - 2):
        if chars[i] == chars[i + 1] and i > scanned_end:
            if (
                chars[i] in (0x2F, 0xFF0F)
                and _get_ascii(buffer, i - 1) == ord(":")
                and _is_in_class(buffer, i + 2, _URL)
            ):  # / ／
                scanned_end = _merge_generic_url(buffer, scanned_end, i - 1)
            elif (
                chars[i] == ord("-")
                and _has_prefix(buffer, i - 2, "xn")
                and not _is_in_class(buffer, i - 3, _HANDLE)
            ):
                scanned_end = _merge_punycode_host(buffer, scanned_end, i)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_generic_url(
    buffer: TextBuffer, min_start: cython.Py_ssize_t, colon: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Merge the URL whose scheme ends at `colon`. Return its end, or `colon` if there is none.

    A scheme is a letter followed by letters, digits, +, - or a dot: s3, git+https, chrome-extension. It
    starts at or after `min_start`.
    """
    start: cython.Py_ssize_t = _skip_class_backward(buffer, min_start, colon, _ALPHANUMERIC)
    # Before a web scheme, a dot or hyphen is usually sentence punctuation: "see here.http://…"
    is_web_scheme: cython.bint = _has_prefix(buffer, start, "http") or _has_prefix(buffer, start, "ftp")
    while start < colon and start - 1 > min_start and _is_in_class(buffer, start - 2, _ALPHANUMERIC):
        delimiter: uint32_t = _get_ascii(buffer, start - 1)
        part_start: cython.Py_ssize_t = _skip_class_backward(buffer, min_start, start - 1, _ALPHANUMERIC)
        if not (delimiter == ord("+") or (delimiter in b".-" and not is_web_scheme)) or not _is_in_class(
            buffer, part_start, _LETTER
        ):
            break
        start = part_start
    return (
        _merge_as_word(buffer, start, _find_url_end(buffer, colon + 3))
        if _is_in_class(buffer, start, _LETTER)
        else colon
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_punycode_host(
    buffer: TextBuffer, min_start: cython.Py_ssize_t, hyphen_index: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Merge the host whose xn-- prefix has its first hyphen at `hyphen_index`. Return the end."""
    start: cython.Py_ssize_t = _skip_class_backward(buffer, min_start, hyphen_index, _HOST)
    has_mailbox: cython.bint = _get_ascii(buffer, start - 1) == ord("@")
    if has_mailbox:
        start = _skip_class_backward(buffer, min_start, start - 1, _MAILBOX)
    while start < hyphen_index and not _is_in_class(buffer, start, _HANDLE):
        start += 1
    end: cython.Py_ssize_t = _skip_class(buffer, hyphen_index, _HOST)
    while not _is_in_class(buffer, end - 1, _ALPHANUMERIC):  # terminates at the n of xn at the latest
        end -= 1
    return _merge_as_word(buffer, start, end if has_mailbox else _find_port_and_path_end(buffer, end))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _skip_class_backward(
    buffer: TextBuffer, min_start: cython.Py_ssize_t, i: cython.Py_ssize_t, class_mask: uint8_t
) -> cython.Py_ssize_t:
    while i > min_start and _is_in_class(buffer, i - 1, class_mask):
        i -= 1
    return i


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_span(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Make `start:end` one pretoken, and return `end`."""
    i: cython.Py_ssize_t
    for i in range(start + 1, end):
        if buffer.gaps[i] != GapState.UNBREAKABLE:
            buffer.gaps[i] = GapState.INSIDE_PRETOKEN
    return end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_as_word(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Make `start:end` one pretoken, set its UNKNOWN outer gaps to BOUNDARY, and return `end`."""
    if buffer.gaps[start] == GapState.UNKNOWN:
        buffer.gaps[start] = GapState.BOUNDARY
    if buffer.gaps[end] == GapState.UNKNOWN:
        buffer.gaps[end] = GapState.BOUNDARY
    return _merge_span(buffer, start, end)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_name_end(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the alphanumeric runs from `i` that single dots or hyphens connect."""
    i = _skip_class(buffer, i, _HANDLE)
    while _is_in_class(buffer, i, _HOST) and _is_in_class(buffer, i + 1, _HANDLE):
        i = _skip_class(buffer, i + 1, _HANDLE)
    return i


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_handle(buffer: TextBuffer, at_index: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Merge the handle whose @ is at `at_index`, and return the next index to scan.

    A Chinese name is merged only in a repost, `//@name:`, where the colon marks its end.
    """
    end: cython.Py_ssize_t
    if _has_prefix(buffer, at_index - 2, "//"):
        for end in range(at_index + 1, min(at_index + 2 + _MAX_REPOST_NAME_LENGTH, buffer.length)):
            if buffer.chars[end] in (0x3A, 0xFF1A) and end > at_index + 1:  # : ：
                return _merge_as_word(buffer, at_index, end)
            if not (
                CharacterType.HAN <= _character_types[buffer.chars[end]] <= CharacterType.HANGUL
                or _is_in_class(buffer, end, _HOST)
            ):
                break
    return (
        _merge_as_word(buffer, at_index, _find_name_end(buffer, at_index + 1))
        if _is_in_class(buffer, at_index + 1, _HANDLE)
        else at_index + 1
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_email_address(
    buffer: TextBuffer, start: cython.Py_ssize_t, at_index: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Merge the address whose mailbox is `start:at_index`. Return its end, or `start` if there is none."""
    if _get_ascii(buffer, at_index) == ord("@") and _is_in_class(buffer, at_index + 1, _ALPHANUMERIC):
        end: cython.Py_ssize_t = _find_name_end(buffer, at_index + 1)
        label_start: cython.Py_ssize_t = _find_last_label(buffer, at_index + 1, end)
        if label_start > at_index + 1 and _skip_class(buffer, label_start, _LETTER) - label_start >= 2:
            return _merge_as_word(buffer, start, end)
    return start


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_last_label(
    buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Return the index after the last dot in `start:end`, or `start` if there is no dot."""
    while end > start and _get_ascii(buffer, end - 1) != ord("."):
        end -= 1
    return end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _is_host(buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t) -> cython.bint:
    """Return whether `start:end` is a host name. node.js counts; `end.Then` and `1.python` do not."""
    label_start: cython.Py_ssize_t = _find_last_label(buffer, start, end)
    if label_start == start:
        return False
    if _has_prefix(buffer, start, "www."):
        return True
    if end - label_start == 2 and _has_prefix(buffer, label_start, "cn"):
        return True
    if end - label_start == 3 and (
        _has_prefix(buffer, label_start, "com")
        or _has_prefix(buffer, label_start, "net")
        or _has_prefix(buffer, label_start, "org")
    ):
        return True
    n_dots: cython.Py_ssize_t = 0
    has_letter: cython.bint = False
    i: cython.Py_ssize_t
    for i in range(start, label_start):
        n_dots += _get_ascii(buffer, i) == ord(".")
        has_letter |= _is_in_class(buffer, i, _LETTER)
    if n_dots == 3 and not has_letter and _skip_digits(buffer, label_start) == end:  # an IP address
        return True
    return (
        (has_letter or label_start - start > 3)
        and end - label_start >= 2
        and _skip_class(buffer, label_start, _LOWER) == end
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _skip_digits(buffer: TextBuffer, i: cython.Py_ssize_t) -> cython.Py_ssize_t:
    while ord("0") <= _get_ascii(buffer, i) <= ord("9"):
        i += 1
    return i


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _has_prefix(buffer: TextBuffer, i: cython.Py_ssize_t, prefix: cython.p_const_char) -> cython.bint:
    """Return whether the text at `i` starts with the lower-case `prefix`, ignoring case."""
    k: cython.Py_ssize_t = 0
    while prefix[k]:
        if _get_ascii(buffer, i + k) | (32 if _is_in_class(buffer, i + k, _LETTER) else 0) != cython.cast(
            uint32_t, prefix[k]
        ):
            return False
        k += 1
    return True


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_name(buffer: TextBuffer, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Merge the URL, host or compound at `start`, and return the next index to scan."""
    end: cython.Py_ssize_t = _find_name_end(buffer, start)
    if (
        _has_prefix(buffer, end, "://")
        and _is_in_class(buffer, end - 1, _LETTER)
        and _is_in_class(buffer, end + 3, _URL)
    ):
        return _merge_as_word(
            buffer, _skip_class_backward(buffer, start, end, _ALPHANUMERIC), _find_url_end(buffer, end + 3)
        )
    # A list number such as "1." is not part of the following name, but the digits of 58.com are.
    dot_index: cython.Py_ssize_t = _skip_digits(buffer, start)
    has_list_number: cython.bint = (
        0 < dot_index - start < 3
        and _get_ascii(buffer, dot_index) == ord(".")
        and _is_in_class(buffer, dot_index + 1, _LETTER)
    )
    if has_list_number and _find_last_label(buffer, start, end) > dot_index + 1:
        start = dot_index + 1
    if _is_host(buffer, start, end):
        return _merge_as_word(buffer, start, _find_port_and_path_end(buffer, end))
    return _merge_compound(buffer, start, end)


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_port_and_path_end(buffer: TextBuffer, end: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the port and path that follow a host without a scheme, which ends at `end`."""
    if _get_ascii(buffer, end) == ord(":") and _skip_digits(buffer, end + 1) > end + 1:
        end = _skip_digits(buffer, end + 1)
    has_query: cython.bint = _get_ascii(buffer, end) == ord("?") and _get_ascii(
        buffer, _skip_class(buffer, end + 1, _HOST)
    ) == ord("=")
    return _find_url_end(buffer, end) if has_query or _get_ascii(buffer, end) == ord("/") else end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _merge_compound(
    buffer: TextBuffer, start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.Py_ssize_t:
    """Merge a compound at `start:end`, such as Wi-Fi, max_size, U.S.A, AT&T, C++ or don't."""
    has_letter: cython.bint = False
    i: cython.Py_ssize_t
    for i in range(start, end):
        char: uint32_t = _get_ascii(buffer, i)
        follows_initial: cython.bint = _is_in_class(buffer, i - 1, _LETTER) and not _is_in_class(
            buffer, i - 2, _ALPHANUMERIC
        )
        has_letter |= _is_in_class(buffer, i, _LETTER)
        if char == ord("_") or (char == ord("-") and has_letter) or (char == ord(".") and follows_initial):
            _merge_span(buffer, max(i - 1, start), min(i + 2, end))
    if _is_in_class(buffer, end - 1, _LETTER):
        if (_get_ascii(buffer, end) in b"&'" or _get_ascii(buffer, end) == _LETTER_JOINER) and _is_in_class(
            buffer, end + 1, _LETTER
        ):
            _merge_span(buffer, end - 1, end + 2)
        elif _has_prefix(buffer, end, "++") and end - start == 1:
            _merge_span(buffer, start, end + 2)
    return end


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _find_url_end(buffer: TextBuffer, start: cython.Py_ssize_t) -> cython.Py_ssize_t:
    """Return the end of the host or path at `start`, excluding trailing punctuation, `//@` or another URL."""
    end: cython.Py_ssize_t = start  # after the last character that can end a URL
    depth: cython.Py_ssize_t = 0
    in_path: cython.bint = False
    in_query: cython.bint = False
    i: cython.Py_ssize_t = start
    while _is_in_class(buffer, i, _URL) and not _has_prefix(buffer, i, "//@"):
        char: uint32_t = _get_ascii(buffer, i)
        in_path |= char in b"/?#"
        in_query |= char == ord("?")
        depth += (char in b"([") - (char in b")]")
        # The text after an unclosed bracket is scanned again, so the depth limit keeps the time linear.
        if not 0 <= depth <= 2 or (not in_path and char in b",;!("):
            break
        if char == ord("[") and i > start and not in_query:  # an emoticon such as [doge]
            break
        if char in b",;" and (_has_prefix(buffer, i + 1, "http") or _has_prefix(buffer, i + 1, "www.")):
            break
        i += 1
        may_end: cython.bint = (
            not _class_masks[char] & _TRAILING if in_path else _class_masks[char] & _ALPHANUMERIC
        )
        if depth == 0 and (may_end or char == ord("]")):
            end = i
    return end

"""Collect the output spans of a segmentation.

Each function writes an array of `Span` to `buffer.scratch.data` and returns its length. The array is valid
until the buffer is released or reused.
"""

import cython
from cython.cimports.libc.stdint import int32_t, uint32_t
from cython.cimports.spacy_greedycws.core.postprocessing import is_known_word
from cython.cimports.spacy_greedycws.core.predictor import Predictor
from cython.cimports.spacy_greedycws.core.spans import MAX_INNER_LENGTH, Span
from cython.cimports.spacy_greedycws.text.buffer import GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.character_types import CharacterType
from cython.cimports.spacy_greedycws.user.wordset import WordSet

from ..text.character_types import CHARACTER_TYPES

_character_types = cython.declare(cython.const[cython.uchar][::1], CHARACTER_TYPES)


def collect_spans(
    predictor: Predictor,
    buffer: TextBuffer,
    whitespace: cython.bint,
    search: cython.bint,
    stop_words: WordSet | None,
) -> cython.Py_ssize_t:
    """Collect the words of the segmented `buffer`, except `stop_words`, and return their count.

    `whitespace` includes runs of whitespace. With `search`, each word is followed by its inner words.
    """
    bounds: cython.pointer[int32_t] = buffer.word_bounds
    max_spans: cython.Py_ssize_t = buffer.n_words
    i: cython.Py_ssize_t
    for i in range(buffer.n_words if search else 0):
        length: cython.Py_ssize_t = bounds[i + 1] - bounds[i]
        max_spans += length * min(length - 1, MAX_INNER_LENGTH)
    spans = cython.cast(cython.pointer[Span], buffer.scratch.reserve(max_spans * cython.sizeof(Span)))
    count: cython.Py_ssize_t = 0
    index: cython.Py_ssize_t = 0
    for i in range(buffer.n_words):
        span: Span = Span(bounds[i], bounds[i + 1])
        if not whitespace and _is_whitespace(buffer, span):
            continue
        spans[count] = span
        count += 1
        if search and span.end - span.start > 2:
            while buffer.offsets[index] < span.start:
                index += 1
            count += _find_known_words(
                predictor, buffer, index, span, span.end - span.start - 1, spans + count
            )
    if stop_words is None:
        return count
    n_selected: cython.Py_ssize_t = 0
    for i in range(count):
        span = spans[n_selected] = spans[i]
        n_selected += not stop_words.contains(buffer.chars + span.start, span.end - span.start)
    return n_selected


def collect_lexicon_spans(predictor: Predictor, buffer: TextBuffer) -> cython.Py_ssize_t:
    """Collect every known word of `buffer`, whose pretokens must be set, and return their count."""
    size: cython.size_t = buffer.length * MAX_INNER_LENGTH * cython.sizeof(Span)
    spans = cython.cast(cython.pointer[Span], buffer.scratch.reserve(size))
    return _find_known_words(predictor, buffer, 0, Span(0, buffer.length), buffer.length, spans)


@cython.cfunc
@cython.nogil
@cython.exceptval(-1, check=False)
def _find_known_words(
    predictor: Predictor,
    buffer: TextBuffer,
    first: cython.Py_ssize_t,
    within: Span,
    max_length: cython.Py_ssize_t,
    spans: cython.pointer[Span],
) -> cython.Py_ssize_t:
    """Write the known words, Latin words and numbers in `within` to `spans`, and return their count.

    They have 2 to `max_length` characters and are ordered by start, then by descending length. `first` is the
    index of the pretoken at `within.start`.
    """
    ends = cython.declare(int32_t[MAX_INNER_LENGTH])
    # The pretoken that starts at or contains each end.
    last_indices = cython.declare(int32_t[MAX_INNER_LENGTH])
    chars: cython.pointer[uint32_t] = buffer.chars
    count: cython.Py_ssize_t = 0
    start: cython.Py_ssize_t
    for start in range(within.start, within.end - 1):
        first += buffer.offsets[first + 1] == start
        if buffer.gaps[start] == GapState.UNBREAKABLE:
            continue
        n_ends: cython.Py_ssize_t = 0
        last: cython.Py_ssize_t = first
        end: cython.Py_ssize_t = start
        while end < within.end and n_ends < MAX_INNER_LENGTH:
            end += 1
            last += buffer.offsets[last + 1] == end
            ends[n_ends], last_indices[n_ends] = end, last
            n_ends += buffer.gaps[end] != GapState.UNBREAKABLE
            # Only a user entry can span a rule boundary.
            if buffer.gaps[end] == GapState.BOUNDARY and predictor.matcher is None:
                break
        while n_ends:
            n_ends -= 1
            end, last = ends[n_ends], last_indices[n_ends]
            if not 2 <= end - start <= max_length:
                continue
            is_known: cython.bint
            is_aligned: cython.bint = buffer.offsets[first] == start and buffer.offsets[last] == end
            if n_ends == 0 and _is_letter_or_digit(chars[end - 1]):
                is_known = predictor.matcher is None or not predictor.matcher.never.contains(
                    chars + start, end - start
                )
            elif is_aligned and _is_letter_or_digit(chars[start]) and _is_letter_or_digit(chars[end - 1]):
                is_known = is_known_word(buffer, predictor.engine, predictor.matcher, first, last)
            else:
                # A model sees only the class of a Latin word or a number, so it would match `Wi-` and `-01`.
                is_known = predictor.matcher is not None and predictor.matcher.contains_word(
                    chars + start, end - start
                )
            if is_known:
                spans[count] = Span(start, end)
                count += 1
    return count


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_letter_or_digit(char: uint32_t) -> cython.bint:
    return CharacterType.HAN <= _character_types[char] <= CharacterType.HANGUL


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_whitespace(buffer: TextBuffer, span: Span) -> cython.bint:
    i: cython.Py_ssize_t
    for i in range(span.start, span.end):  # noqa: SIM110  (a generator needs the GIL)
        if _character_types[buffer.chars[i]] > CharacterType.BREAK:
            return False
    return True

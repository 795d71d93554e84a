"""Convert a `Segmenter`'s results to jieba's form. Compiled, since a Python frame or loop adds over 10%."""

from operator import itemgetter
from typing import Any

import cython
from cython.cimports.cpython.unicode import (
    PyUnicode_DATA,
    PyUnicode_GET_LENGTH,
    PyUnicode_KIND,
    PyUnicode_READ,
    PyUnicode_Substring,
)
from cython.cimports.libc.stdlib import qsort
from cython.cimports.spacy_greedycws.core.predictor import Predictor
from cython.cimports.spacy_greedycws.core.spans import MAX_INNER_LENGTH, Span, collect_spans
from cython.cimports.spacy_greedycws.text.buffer import TextBuffer
from cython.cimports.spacy_greedycws.text.character_types import CharacterType

from ..errors import InputError
from ..text.character_types import CHARACTER_TYPES

_character_types = cython.declare(cython.const[cython.uchar][::1], CHARACTER_TYPES)
_SPAN_SORT_KEY = itemgetter(1, 2)


@cython.cclass
class TokenizerBase:
    """The methods of `Tokenizer` that return a list. The subclass supplies `segmenter`."""

    _loaded = cython.declare(object, visibility="public")  # the segmenter, or None until first use

    # With annotation typing, Cython would reject a subclass of `str`, and 1 for True.
    @cython.annotation_typing(False)
    def lcut(
        self, sentence: str | bytes, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        """Return the words of `sentence`, or all known words if `cut_all`. Other options are ignored."""
        if cut_all:
            return _list_all_words(_get_segmenter(self), decode_text(sentence))
        return _segment_text(_get_segmenter(self).predictor, decode_text(sentence))

    @cython.annotation_typing(False)
    def lcut_for_search(self, sentence: str | bytes, HMM: bool = True) -> list[str]:
        """Return the words of `sentence`, each preceded by the shorter words inside it."""
        return _segment_for_search(_get_segmenter(self).predictor, decode_text(sentence), False)

    def _list_tokens(self, sentence: object, search: cython.bint) -> list:
        if search:
            return _segment_for_search(_get_segmenter(self).predictor, decode_text(sentence), True)
        return _add_offsets(self.lcut(sentence), 0)  # type: ignore[arg-type]


@cython.ccall
def decode_text(text: Any) -> Any:
    if not isinstance(text, (bytes, bytearray)):
        return text
    try:
        return text.decode()
    except UnicodeDecodeError:
        raise InputError(
            'Text passed as bytes must be UTF-8. Decode it first, as in data.decode("gb18030").'
        ) from None


@cython.cfunc
@cython.inline
def _get_segmenter(tokenizer: TokenizerBase) -> Any:
    return tokenizer.segmenter if tokenizer._loaded is None else tokenizer._loaded  # type: ignore[attr-defined]


@cython.cfunc
def _has_whitespace_run(text: Any) -> cython.bint:
    """Return whether the str `text` has adjacent whitespace. This is faster than testing each word."""
    kind: cython.int = PyUnicode_KIND(text)
    data: cython.p_void = PyUnicode_DATA(text)
    i: cython.Py_ssize_t
    # Every run includes an odd index. The last `i + 1` may be the str's terminating NUL.
    for i in range(1, PyUnicode_GET_LENGTH(text), 2):
        if _is_space(kind, data, i) and (_is_space(kind, data, i - 1) or _is_space(kind, data, i + 1)):
            return True
    return False


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def _is_space(kind: cython.int, data: cython.p_void, i: cython.Py_ssize_t) -> cython.bint:
    return _character_types[PyUnicode_READ(kind, data, i)] <= CharacterType.BREAK


@cython.cfunc
def _split_whitespace(run: str) -> list:
    """Split `run` into single characters and CRLFs, as jieba does. Callers rely on that to filter them."""
    spaces: list = []
    previous: cython.Py_UCS4 = 0
    for space in run:
        if space == "\n" and previous == "\r":
            spaces[len(spaces) - 1] = "\r\n"
        else:
            spaces.append(space)
        previous = space
    return spaces


@cython.cfunc
def _segment_text(predictor: Predictor, text: object) -> list:
    words: list = predictor.cut(text)
    if not _has_whitespace_run(text):
        return words
    tokens: list = []
    for word in words:
        if word.isspace():
            tokens += _split_whitespace(word)
        else:
            tokens.append(word)
    return tokens


@cython.cfunc
def _add_offsets(words: list, start: object) -> list:
    tokens: list = []
    previous_end: cython.Py_ssize_t = start
    for word in words:
        previous_end += PyUnicode_GET_LENGTH(word)
        end: object = previous_end
        tokens.append((word, start, end))
        start = end
    return tokens


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compare_spans_by_length(
    left: cython.pointer[cython.const[cython.void]], right: cython.pointer[cython.const[cython.void]]
) -> cython.int:
    left_span: Span = cython.cast(cython.pointer[Span], left)[0]
    right_span: Span = cython.cast(cython.pointer[Span], right)[0]
    return (left_span.end - left_span.start) - (
        right_span.end - right_span.start
    ) or left_span.start - right_span.start


@cython.cfunc
def _segment_for_search(predictor: Predictor, text: object, with_offsets: cython.bint) -> list:
    """Return the search tokens of `text` in jieba's order: within each word, shortest first."""
    buffer: TextBuffer = predictor.segment_text(text)
    count: cython.Py_ssize_t = collect_spans(predictor, buffer, True, True, None)
    spans = cython.cast(cython.pointer[Span], buffer.scratch.data)
    has_run: cython.bint = _has_whitespace_run(text)
    tokens: list = []
    sorted_end: cython.Py_ssize_t = 0  # the spans before this index are sorted
    i: cython.Py_ssize_t
    for i in range(count):
        if i == sorted_end:
            sorted_end += 1
            while sorted_end < count and spans[sorted_end].start < spans[i].end:
                sorted_end += 1
            if sorted_end > i + 1:
                qsort(spans + i, sorted_end - i, cython.sizeof(Span), _compare_spans_by_length)
        word = PyUnicode_Substring(text, spans[i].start, spans[i].end)
        if has_run and word.isspace():
            tokens += (
                _add_offsets(_split_whitespace(word), spans[i].start)
                if with_offsets
                else _split_whitespace(word)
            )
        else:
            tokens.append((word, spans[i].start, spans[i].end) if with_offsets else word)
    predictor.release_buffer(buffer)
    return tokens


@cython.cfunc
def _segment_unmatched_text(segmenter: Any, text: Any) -> list:
    return [text] if len(text) == 1 else _segment_text(segmenter.predictor, text)


@cython.cfunc
def _list_all_words(segmenter: Any, text: Any) -> list:
    """Return the known words of `text` by start, then length. Uncovered text is segmented as usual."""
    words: list = []
    previous_end: cython.Py_ssize_t = 0
    start: cython.Py_ssize_t
    end: cython.Py_ssize_t
    lexicon_tokens: list = segmenter.known_words(text)
    if segmenter.predictor.matcher is not None:  # only user words can exceed the limit of `known_words`
        for token in _add_offsets(segmenter.cut(text), 0):
            if len(token[0]) > MAX_INNER_LENGTH and segmenter.strength_of(token[0]):
                lexicon_tokens.append(token)
        lexicon_tokens = list(
            dict.fromkeys(lexicon_tokens)
        )  # that limit counts a Latin word as 1, so deduplicate
    for word, start, end in sorted(lexicon_tokens, key=_SPAN_SORT_KEY):
        if start > previous_end:
            words += _segment_unmatched_text(segmenter, text[previous_end:start])
        words.append(word)
        previous_end = max(previous_end, end)
    words += _segment_unmatched_text(segmenter, text[previous_end:])
    return words

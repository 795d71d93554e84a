"""The single-text methods of `Segmenter`. They are compiled to avoid a Python frame per call."""

from collections.abc import Collection

import cython
from cython.cimports.cpython.unicode import (
    PyUnicode_DATA,
    PyUnicode_KIND,
    PyUnicode_READ,
    PyUnicode_Substring,
)
from cython.cimports.spacy_greedycws.core.predictor import Predictor, Stage
from cython.cimports.spacy_greedycws.core.spans import Span, collect_lexicon_spans, collect_spans
from cython.cimports.spacy_greedycws.text.buffer import TextBuffer

from ..user.stop_words import to_stop_word_set


@cython.cclass
class SegmenterBase:
    """Each method reads `predictor` once, so it sees one state of the user dictionary."""

    predictor = cython.declare(Predictor, visibility="public")

    # With annotation typing, Cython would reject a subclass of `str`.
    @cython.annotation_typing(False)
    def cut(self, text: str, whitespace: bool = True, stop_words: Collection[str] | None = None) -> list[str]:
        """Return the words of `text`. With the default options, they concatenate to `text`.

        `whitespace=False` omits runs of whitespace. Words in `stop_words` are omitted.
        """
        predictor = cython.declare(Predictor, self.predictor)
        return filter_words(predictor.cut(text), whitespace, _to_set(stop_words))

    @cython.annotation_typing(False)
    def spans(
        self, text: str, whitespace: bool = True, stop_words: Collection[str] | None = None
    ) -> list[tuple[int, int]]:
        """Return the words of `cut` as (start, end) code point offsets in `text`, with `end` exclusive."""
        return _get_offset_pairs(self.predictor, text, whitespace, _to_set(stop_words))

    @cython.annotation_typing(False)
    def search(
        self, text: str, whitespace: bool = False, stop_words: Collection[str] | None = None
    ) -> list[tuple[str, int, int]]:
        """Return (word, start, end) for each word of `text`, followed by the shorter words inside it.

        This is for search indexes. `whitespace` and `stop_words` are as in `cut`.
        """
        return get_search_tokens(self.predictor, text, whitespace, _to_set(stop_words))

    @cython.annotation_typing(False)
    def known_words(self, text: str) -> list[tuple[str, int, int]]:
        """Return (word, start, end) for each known word of 2 to 12 characters in `text`, with overlaps."""
        return _get_known_words(self.predictor, text)


def filter_words(words: list, whitespace: cython.bint, stop_words: object) -> list:
    """Remove `stop_words`, a set or None, from `words`, and whitespace unless `whitespace` is true."""
    if whitespace and stop_words is None:
        return words
    selected: list = []
    for word in words:
        if (whitespace or not _is_whitespace(word)) and not _is_stop_word(word, stop_words):
            selected.append(word)
    return selected


def get_search_tokens(
    predictor: Predictor, text: object, whitespace: cython.bint, stop_words: object
) -> list:
    buffer: TextBuffer = predictor.segment_text(text)
    return _build_tokens(
        predictor, buffer, collect_spans(predictor, buffer, whitespace, True, None), text, stop_words
    )


@cython.cfunc
def _get_known_words(predictor: Predictor, text: object) -> list:
    buffer: TextBuffer = predictor.acquire_buffer()
    buffer.load_text(text)
    predictor.predict_boundaries(buffer, Stage.RULES)
    return _build_tokens(predictor, buffer, collect_lexicon_spans(predictor, buffer), text, None)


@cython.cfunc
def _build_tokens(
    predictor: Predictor, buffer: TextBuffer, count: cython.Py_ssize_t, text: object, stop_words: object
) -> list:
    """Return the `count` spans in `buffer.scratch` as (word, start, end), and release `buffer`."""
    spans = cython.cast(cython.pointer[Span], buffer.scratch.data)
    tokens: list = []
    i: cython.Py_ssize_t
    for i in range(count):
        word = PyUnicode_Substring(text, spans[i].start, spans[i].end)
        if not _is_stop_word(word, stop_words):
            tokens.append((word, spans[i].start, spans[i].end))
    predictor.release_buffer(buffer)
    return tokens


@cython.cfunc
def _get_offset_pairs(
    predictor: Predictor, text: object, whitespace: cython.bint, stop_words: object
) -> list:
    buffer: TextBuffer = predictor.segment_text(text)
    count: cython.Py_ssize_t = collect_spans(predictor, buffer, whitespace, False, None)
    spans = cython.cast(cython.pointer[Span], buffer.scratch.data)
    pairs: list = []
    end: object = 0  # reused as the next start if equal, to save an allocation
    previous_end: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    for i in range(count):
        if stop_words is None or not _is_stop_word(
            PyUnicode_Substring(text, spans[i].start, spans[i].end), stop_words
        ):
            start: object = end if spans[i].start == previous_end else cython.cast(object, spans[i].start)
            previous_end = spans[i].end
            end = previous_end
            pairs.append((start, end))
    predictor.release_buffer(buffer)
    return pairs


@cython.cfunc
@cython.inline
def _to_set(stop_words: object) -> object:
    if stop_words is None or isinstance(stop_words, (set, frozenset)):
        return stop_words
    return to_stop_word_set(stop_words)  # type: ignore[arg-type]


@cython.cfunc
@cython.inline
def _is_stop_word(word: object, stop_words: object) -> cython.bint:
    return stop_words is not None and word in stop_words  # type: ignore[operator]


@cython.cfunc
@cython.inline
def _is_whitespace(word: object) -> cython.bint:
    first: cython.Py_UCS4 = PyUnicode_READ(PyUnicode_KIND(word), PyUnicode_DATA(word), 0)
    return first.isspace() and word.isspace()  # type: ignore[attr-defined]

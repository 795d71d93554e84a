from libc.stdint cimport int32_t

from ..text.buffer cimport TextBuffer
from ..user.wordset cimport WordSet
from .predictor cimport Predictor

cdef enum:
    MAX_INNER_LENGTH = 12  # in characters or Latin words; keeps the time linear on a long word

ctypedef struct Span:
    int32_t start, end

cdef Py_ssize_t collect_spans(Predictor predictor, TextBuffer buffer, bint whitespace, bint search, WordSet stop_words) except -1 nogil
cdef Py_ssize_t collect_lexicon_spans(Predictor predictor, TextBuffer buffer) except -1 nogil

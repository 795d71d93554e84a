from ..user.wordset cimport WordSet
from ..core.predictor cimport Predictor

cdef class Utf8Segmenter:
    cdef Predictor predictor
    cdef bint whitespace, search
    cdef WordSet stop_words

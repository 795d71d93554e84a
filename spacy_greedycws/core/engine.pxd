from ..text.alphabet cimport Alphabet
from ..text.buffer cimport TextBuffer

cdef class Engine:
    cdef readonly Alphabet alphabet
    cdef public object is_word
    cdef int score_gaps(self, TextBuffer buffer) except -1 nogil
    cdef int decode_gaps(self, TextBuffer buffer) except -1 nogil
    cdef int contains_word(self, TextBuffer buffer, Py_ssize_t first, Py_ssize_t last) except -1 nogil

from libc.stdint cimport uint8_t, uint32_t

from ..text.buffer cimport TextBuffer
from .wordset cimport WordSet

cdef class Matcher:
    cdef readonly WordSet preferred, always, hints, never
    cdef readonly tuple patterns
    cdef bint has_patterns

    cdef bint contains_word(self, const uint32_t* word, Py_ssize_t length) noexcept nogil
    cdef int apply_entries(self, TextBuffer buffer) except -1 nogil
    cdef uint8_t* mark_forced_words(self, TextBuffer buffer) except NULL nogil
    cdef void force_words(self, TextBuffer buffer, uint8_t* is_forced) noexcept nogil
    cdef int force_patterns(self, TextBuffer buffer, const uint8_t* is_forced) except -1 nogil
    cdef void apply_hints(self, TextBuffer buffer) noexcept nogil

cdef void force_word(TextBuffer buffer, Py_ssize_t start, const uint32_t* word) noexcept nogil

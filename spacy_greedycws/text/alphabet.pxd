from libc.stdint cimport uint16_t

from .rules.mixed_words cimport MixedWords
from .buffer cimport TextBuffer

# An id below N_RESERVED represents a class of pretokens. An id below N_CHARACTER_TYPES represents an unknown
# character of that CharacterType. The values are embedding rows of saved models and must not change. Code
# also uses the order: ONE_DIGIT to MANY_DIGITS are indexed by length, and the digit shapes precede
# ONE_LETTER.
cpdef enum Shape:
    ONE_DIGIT = 20
    TWO_DIGITS
    THREE_DIGITS
    FOUR_DIGITS
    MANY_DIGITS
    DECIMAL
    ONE_LETTER
    CAPITALS
    LETTERS
    MIXED
    N_RESERVED = 32

cdef class Alphabet:
    cdef readonly object characters, variants, rules, table
    cdef const uint16_t[::1] ids
    cdef bint has_version_2_rules
    cdef MixedWords mixed_words
    cdef int apply_rules(self, TextBuffer buffer) except -1 nogil
    cdef void find_pretokens(self, TextBuffer buffer) noexcept nogil
    cdef void join_mixed_words(self, TextBuffer buffer) noexcept nogil

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from ..text.buffer cimport TextBuffer

ctypedef const uint32_t[::1] Characters
ctypedef const uint8_t[::1] Bytes

cpdef enum:
    CUT_BEFORE = 1 << 30    # flags a character that starts a non-initial part of a split

cdef enum:
    BLOCK = 256             # the maximum number of start offsets in one `scan_block` call
    SCAN_DEPTH = 8          # must not exceed the buffer's PADDING
    N_LENGTHS = 256
    FIRST_CHARACTER_TABLE_SIZE = 8192
    N_MASKS = 1024

# The result of `scan_block`, indexed by character within the block.
ctypedef struct BlockMatches:
    uint32_t words[BLOCK]   # pool offset of the longest member of up to SCAN_DEPTH characters, or 0
    uint8_t longer[BLOCK]   # whether a longer member may start at this character

cdef class Table:
    cdef uint32_t[::1] pool     # a zero, then each word's length and characters
    cdef uint32_t[::1] slots    # offsets into `pool`, or 0; the load factor is at most 0.5
    cdef uint64_t[::1] bloom_filter    # of the words and their prefixes
    cdef uint8_t[::1] first_character_table    # whether a character starts any word, indexed by its low bits
    cdef Py_ssize_t pool_length, n_words
    cdef bint has_single_characters, has_splits

    cdef bint has_capacity(self, Py_ssize_t n_words, Py_ssize_t n_chars) noexcept
    cdef void append_word(self, Py_ssize_t slot, const uint32_t* word, Py_ssize_t length) noexcept

cdef class WordSet:
    cdef Table table
    cdef uint8_t[::1] members   # one bit for each slot of the table
    cdef readonly Py_ssize_t count

    cdef void update_word(
        self, const uint32_t* word, Py_ssize_t length, bint keep, Py_ssize_t shared_length
    ) noexcept
    cdef uint32_t find_word(self, const uint32_t* word, Py_ssize_t length, uint64_t key) noexcept nogil
    cdef bint contains(self, const uint32_t* word, Py_ssize_t length) noexcept nogil
    cdef bint scan_block(
        self, TextBuffer buffer, Py_ssize_t block, const uint8_t* gaps, const uint8_t* skip_lengths,
        Py_ssize_t min_length, BlockMatches* matches
    ) noexcept nogil
    cdef void confirm_matches(
        self, TextBuffer buffer, Py_ssize_t block, Py_ssize_t length, uint64_t* keys, uint16_t* starts,
        Py_ssize_t n_starts, BlockMatches* matches
    ) noexcept nogil
    cdef uint32_t find_long_match(self, TextBuffer buffer, Py_ssize_t start, uint32_t default) noexcept nogil
    cdef uint32_t find_longest_match(
        self, TextBuffer buffer, Py_ssize_t start, Py_ssize_t min_length, Py_ssize_t max_length
    ) noexcept nogil

cdef Py_ssize_t collect_match_starts(const BlockMatches* matches, Py_ssize_t n_chars, uint16_t* starts) noexcept nogil

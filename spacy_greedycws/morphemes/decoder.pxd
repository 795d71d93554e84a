from libc.stdint cimport int32_t, uint8_t, uint16_t, uint64_t

from ..core.engine cimport Engine
from ..text.buffer cimport TextBuffer

# A tag is two bits: 2 if the morpheme is joined to the previous one, plus 1 if it is joined to the next.
cpdef enum Tag:
    O
    B
    E
    I

cpdef enum:
    N_TAGS = 4
    MAX_PRETOKENS = 4      # per morpheme: four 16-bit ids fill a 64-bit key
    N_COLUMN_FEATURES = 5  # the features that the template generates from each column

cdef struct Row:
    int32_t columns[3]       # the morpheme's id, its part of speech, and its tag in the base's segmentation
    int32_t pretoken         # the index of the morpheme's first pretoken
    uint8_t backpointers[4]  # for each tag, the best tag of the previous row

cdef class KeyIndex:
    cdef const uint64_t[::1] keys
    cdef int32_t[::1] slots
    cdef uint64_t multiplier, mask
    cdef int shift
    cdef uint64_t find_slot(self, uint64_t key) noexcept nogil
    cdef int32_t find_index(self, uint64_t key) noexcept nogil

cdef class Decoder(Engine):
    cdef Engine base
    cdef KeyIndex inventory, features
    cdef int32_t first_long_id
    cdef const uint16_t[::1] pos
    cdef const float[:, ::1] weights, transitions
    cdef int columns[3]
    cdef int n_features

    cdef Py_ssize_t fill_rows(self, TextBuffer buffer) except -1 nogil
    cdef uint64_t compute_feature_key(self, const Row* row, int feature_index) noexcept nogil
    cdef void run_viterbi(self, TextBuffer buffer, Row* rows, Py_ssize_t n_rows) noexcept nogil

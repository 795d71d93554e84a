from libc.stdint cimport int32_t, uint16_t, uint32_t

from ..buffer cimport TextBuffer

cdef enum:
    N_BUCKETS = 1024

# Characters start:end match a mixed word. Bit k of `cleared_gaps` is set if gap start + k was a rule
# boundary.
ctypedef struct MixedWordSpan:
    int32_t start, end
    uint32_t cleared_gaps

cdef class MixedWords:
    cdef const uint16_t[::1] ids
    cdef int first_own_id
    # Rows of (length, index of the first letter, keys), by bucket and then by descending length.
    cdef const uint32_t[:, ::1] entries
    cdef const int32_t[::1] bucket_starts       # the first entry of each bucket, then the number of entries

    cdef uint32_t get_key(self, uint32_t code_point) noexcept nogil
    cdef int find_spans(self, TextBuffer buffer) except -1 nogil
    cdef bint matches_entry(self, TextBuffer buffer, Py_ssize_t start, const uint32_t* entry) noexcept nogil
    cdef void join_spans(self, TextBuffer buffer) noexcept nogil

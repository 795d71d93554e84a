from libc.stdint cimport int16_t, uint8_t, uint16_t, uint32_t

from .lexicon.trie cimport Trie

cpdef enum:
    # Positional weight 0 of a node is its word bucket, 0 to 3. Weight k applies to the gap that is k -
    # WINDOW_RADIUS pretokens after the start of the n-gram.
    WINDOW_RADIUS = 2
    N_TEMPLATES = 4
    TEMPLATE_SIZE = 4096
    N_WINDOW_FEATURES = N_TEMPLATES * TEMPLATE_SIZE

# Shift registers with the features of the most recent pretokens. The newest is in the low bits.
ctypedef struct Window:
    uint32_t types, repeats, unigrams, bigrams, trigrams

cdef class BoundaryModel:
    cdef Trie trie
    cdef const int16_t[::1] window_weights
    cdef const uint8_t[::1] types
    cdef void write_logits(self, const uint16_t* ids, Py_ssize_t n_pretokens, int16_t* logits) noexcept nogil

# Return the index of the positional weight for gap `k`, counted from WINDOW_RADIUS gaps before the n-gram.
# The inner gaps of an n-gram with `length` > 5 share one weight.
cdef inline int get_weight_index(int k, int length) noexcept nogil:
    if length <= 5 or k < 4:
        return k
    return 7 if k == length + WINDOW_RADIUS else 4

# Return the exclusive upper bound of `k` for an n-gram of `length` pretokens.
cdef inline int count_gaps(int length) noexcept nogil:
    return 8 if length <= 5 else length + WINDOW_RADIUS + 1

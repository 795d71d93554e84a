from libc.stdint cimport int8_t, int32_t, uint16_t

cpdef enum:
    MAX_NGRAM_LENGTH = 12  # in pretokens; must not exceed the PADDING of a TextBuffer
    MAX_DENSE_LENGTH = 3   # n-grams up to this length are looked up at every pretoken
    N_POSITIONS = 8        # positional weights per node
    N_BRANCHES = 16        # bases per first pretoken
    BLOCK_SIZE = 256       # the maximum number of pretokens per call of `match_dense`

ctypedef struct Node:
    int32_t base       # the child for an id is at base + id, if the parent of that node is this one
    int32_t parent
    int8_t weights[8]  # the boundary model's positional weights, inline so that a lookup reads one cache line

# The n-grams that start in one block.
ctypedef struct NgramMatches:
    int32_t node_indices[MAX_DENSE_LENGTH][BLOCK_SIZE]  # indexed by length - 1 and start
    int32_t n_active
    int32_t active_starts[BLOCK_SIZE]  # the starts whose longest dense n-gram has children
    int32_t n_long
    # Longer n-grams are rare, so they are stored sparsely, as (start, length, node index).
    int32_t long_matches[BLOCK_SIZE * (MAX_NGRAM_LENGTH - MAX_DENSE_LENGTH)][3]

cdef class Trie:
    cdef readonly object nodes, branch_bases
    cdef readonly Py_ssize_t n_ids
    cdef const Node* table
    cdef const int32_t* branches
    cdef int32_t find_node(self, const uint16_t* ids, Py_ssize_t length) noexcept nogil
    cdef void match_dense(self, const uint16_t* ids, int count, NgramMatches* matches) noexcept nogil
    cdef void match_long(self, const uint16_t* ids, NgramMatches* matches) noexcept nogil

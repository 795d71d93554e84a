from libc.stdint cimport int32_t, uint8_t, uint16_t
from libc.string cimport memcpy

from ...text.buffer cimport ByteBuffer

cpdef enum:
    TILE = 16  # outputs that an affine layer computes at once; vectors are padded to a multiple of this
    MAX_WORD_LENGTH = 8  # the upper limit of `max_word_length`
    MAX_WIDTH = 256
    MAX_STATE_SIZE = 3 * MAX_WIDTH
    MAX_UNCACHED_GATES = 64  # up to this many gates per word, computing is faster than reading the cache
    GATE_SCRATCH_SIZE = 4 * MAX_UNCACHED_GATES
    # A signature combines a word's lexicon features with its length, capped at MAX_SIGNATURE_LENGTH.
    N_LEXICON_FEATURE_VALUES = 128
    MAX_SIGNATURE_LENGTH = 5
    N_SIGNATURES = MAX_SIGNATURE_LENGTH * N_LEXICON_FEATURE_VALUES
    MAX_LAYER_SIZE = MAX_WORD_LENGTH * MAX_WIDTH + TILE  # the capacity for any layer's input or output

# A candidate word.
ctypedef struct Word:
    const uint16_t* ids
    Py_ssize_t length
    int32_t row  # in the word table, or -1
    uint8_t lexicon_features  # 0 if the word is not in the lexicon

# Results that depend only on the weights, stored in order of first use. Each word of the word table has an
# entry: its vector, followed by the state after it. Each (pretoken, position in a word) also has an entry,
# its contribution to the gates, because the gates are most of the cost of a word in a wide scorer.
ctypedef struct VectorCache:
    Py_ssize_t owner, used_size
    int32_t* offsets  # of each entry in `values`; 0 if absent, and negated once its state is stored
    float* values

cdef class Network:
    cdef readonly int width, max_word_length, n_table_words
    cdef Py_ssize_t padded_width
    cdef Py_ssize_t n_ids, serial, n_cached_words, n_entries, cache_size
    cdef list arrays
    cdef const float* characters
    cdef const float* words
    cdef const float* signatures  # NULL in the paper's scorer
    cdef const float* legality
    cdef const float* lstm
    cdef const float* predictor
    cdef const float* gates[MAX_WORD_LENGTH + 1]
    cdef const float* composers[MAX_WORD_LENGTH + 1]

    cdef const float* copy_aligned(self, array) except? NULL
    cdef VectorCache* open_cache(self, ByteBuffer buffer) except NULL nogil
    cdef const float* compute_word_vector(self, Word word, VectorCache* cache, float* scratch) noexcept nogil
    cdef void compute_first_state(
        self, const float* vector, int32_t row, VectorCache* cache, float* state
    ) noexcept nogil
    cdef void compose_word(
        self, const uint16_t* ids, Py_ssize_t length, VectorCache* cache, float* vector
    ) noexcept nogil
    cdef void step_lstm(self, const float* previous_state, const float* vector, float* state) noexcept nogil
    cdef void predict_next_word(self, float* state) noexcept nogil
    cdef float score_word(self, const float* state, const float* vector) noexcept nogil

cdef inline int compute_signature(Word word) noexcept nogil:
    return (
        (min(word.length, MAX_SIGNATURE_LENGTH) - 1) * N_LEXICON_FEATURE_VALUES
        + (word.lexicon_features & (N_LEXICON_FEATURE_VALUES - 1))
    )

# For a few tiles, this is much faster than one memcpy with a variable size.
cdef inline void copy_tiles(float* target, const float* source, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t tile
    for tile in range(count // TILE):
        memcpy(target + tile * TILE, source + tile * TILE, 4 * TILE)

from libc.stdint cimport int16_t, int32_t, uint8_t, uint16_t, uint32_t

from ..lexicon.trie cimport Trie
from ...text.buffer cimport TextBuffer
from .network cimport VectorCache, Network, Word

cpdef enum Update:
    STANDARD
    EARLY
    LASO

cpdef enum:
    MAX_BEAM_WIDTH = 128  # time is quadratic in the width; backpointers take 4 bytes * width per pretoken
    MAX_HISTORY = 64
    MAX_RISK_NODES = 32  # minimum-risk selection applies only to regions with up to this many nodes
    HAS_EMBEDDING = 128  # the bit of the lexicon features that is set if the word table contains the word
    # Beams held at once: a word ends up to MAX_NGRAM_LENGTH nodes ahead, and its parent is as far behind.
    RING_SIZE = 32

# A partial path, represented by its last word. That word's vector and the LSTM state after it are stored
# in parallel arrays, at the index of the hypothesis.
ctypedef struct Hypothesis:
    float score
    int32_t parent  # an index into `hypotheses`
    bint is_gold
    uint32_t boundaries  # one bit for each of the region's first MAX_RISK_NODES nodes

# The gold input of a training search, and the paths that it outputs.
ctypedef struct TrainingBatch:
    const uint8_t* boundaries
    const uint8_t* folds
    const uint8_t* lexicon_features  # one row for each cross-validation fold
    Update update
    float margin
    bint all_negatives  # record all competitive non-gold paths, not only the best one
    Py_ssize_t n_paths, n_words, capacity
    int32_t* words  # rows of (path, start, end, table row, signature)
    float* score_offsets  # for each word, its weighted boundary logit plus the margin
    float* scores  # for each path; 0 for a gold path, which the search does not score
    uint8_t* is_gold  # for each path; a gold path follows its negative paths

ctypedef struct SearchState:
    const uint16_t* ids
    uint8_t* gaps
    const int16_t* logits
    const uint8_t* lexicon_features
    VectorCache* cache
    Hypothesis* hypotheses
    float* vectors
    float* lstm_states
    int32_t* node_gaps  # the gap index of each lattice node of the current region
    int32_t* backpointers  # for each node and rank, the `parent` of that hypothesis
    int32_t beam_sizes[RING_SIZE]
    const float* next_vector  # of the word after the region
    TrainingBatch* batch

cdef class BeamSearch:
    cdef Network network
    cdef Trie trie
    cdef const int32_t[::1] word_ids
    cdef const uint8_t[::1] lexicon_features
    cdef Py_ssize_t n_words
    cdef int beam_width, history
    cdef int adjacent_threshold
    cdef float logit_weight, crossing_cost
    cdef bint long_words, lookahead

    cdef int decode_gaps(self, TextBuffer buffer, TrainingBatch* batch) except -1 nogil
    cdef void open_adjacent_gaps(self, TextBuffer buffer) noexcept nogil
    cdef void search_region(self, SearchState* state, Py_ssize_t n_nodes) noexcept nogil
    cdef void prefetch_region(self, SearchState* state, Py_ssize_t n_nodes) noexcept nogil
    cdef void initialize_region(self, SearchState* state) noexcept nogil
    cdef Py_ssize_t find_next_word_end(self, SearchState* state, Py_ssize_t start) noexcept nogil
    cdef void extend_hypotheses(self, SearchState* state, Py_ssize_t node, Py_ssize_t n_nodes) noexcept nogil
    cdef void push_hypothesis(
        self, SearchState* state, Py_ssize_t node, Hypothesis hypothesis, const float* vector
    ) noexcept nogil
    cdef int select_best_path(self, SearchState* state, Py_ssize_t node) noexcept nogil
    cdef int select_min_risk_path(self, SearchState* state, Py_ssize_t node) noexcept nogil
    cdef void write_path(self, SearchState* state, Py_ssize_t node, int rank) noexcept nogil
    cdef bint collect_violations(self, SearchState* state, Py_ssize_t node, bint is_last) noexcept nogil
    cdef void record_path(
        self, SearchState* state, Py_ssize_t node, bint is_last, float score, bint is_gold
    ) noexcept nogil
    cdef Py_ssize_t find_history_start(self, SearchState* state) noexcept nogil
    cdef int32_t find_word_id(self, const uint16_t* ids, Py_ssize_t length) noexcept nogil
    cdef Word look_up_word(self, SearchState* state, Py_ssize_t start, Py_ssize_t end) noexcept nogil
    cdef float compute_score_offset(self, SearchState* state, Py_ssize_t start, Py_ssize_t end) noexcept nogil

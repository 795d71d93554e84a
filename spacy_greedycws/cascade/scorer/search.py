"""The beam search, shared by inference and training: Cai et al. 2017, sections 3.2 and 3.3.

A region is a span between two consecutive BOUNDARY gaps that contains an UNKNOWN gap. Its lattice nodes are
its two ends and its UNKNOWN gaps. The search keeps the `beam_width` best hypotheses at each node, so a width
of 1 is the paper's greedy search. The rank of a hypothesis is its index within the beam of its node.
"""

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int16_t, int32_t, uint8_t, uint16_t, uint32_t
from cython.cimports.libc.string import memchr, memcpy, memset
from cython.cimports.spacy_greedycws.cascade.lexicon.trie import MAX_NGRAM_LENGTH
from cython.cimports.spacy_greedycws.cascade.scorer.network import (
    MAX_STATE_SIZE,
    MAX_WIDTH,
    Network,
    Word,
    compute_signature,
    copy_tiles,
)
from cython.cimports.spacy_greedycws.cascade.scorer.search import (
    HAS_EMBEDDING,
    MAX_BEAM_WIDTH,
    MAX_HISTORY,
    MAX_RISK_NODES,
    RING_SIZE,
    Hypothesis,
    SearchState,
    TrainingBatch,
    Update,
)
from cython.cimports.spacy_greedycws.text.buffer import (
    LOGIT_SCALE,
    PADDING,
    PADDING_ID,
    GapState,
    TextBuffer,
    prefetch,
)

from ...errors import ModelError
from ..lexicon.words import Lexicon
from ..settings import InferenceSettings

# A negative path that scores this much below the gold path has under 2% of its probability.
_MAX_SCORE_DEFICIT = cython.declare(cython.float, 4)


@cython.final
@cython.cclass
class BeamSearch:
    def __init__(
        self, network: Network, lexicon: Lexicon, settings: InferenceSettings, lexicon_features: np.ndarray
    ) -> None:
        """`lexicon_features` has one byte for each word of `lexicon`. Training overrides it in each fold."""
        if not 0 < settings.beam <= MAX_BEAM_WIDTH:
            raise ModelError(f"the setting beam must be between 1 and {MAX_BEAM_WIDTH}, got {settings.beam}")
        if not 0 <= settings.history <= MAX_HISTORY:
            raise ModelError(
                f"the setting history must be between 0 and {MAX_HISTORY}, got {settings.history}"
            )
        self.network, self.trie, self.word_ids = network, lexicon.trie, lexicon.word_ids
        self.beam_width, self.history, self.long_words = settings.beam, settings.history, settings.long_words
        self.logit_weight, self.lookahead = settings.logit_weight / LOGIT_SCALE, settings.lookahead
        self.adjacent_threshold = round(
            min(settings.threshold * LOGIT_SCALE, 32767) * settings.neighbour_factor
        )
        self.crossing_cost = settings.crossing_cost
        self.n_words = len(lexicon.counts)
        # Never empty, so that element 0 has an address.
        self.lexicon_features = np.append(lexicon_features, np.uint8(0))

    def decode_gaps(self, buffer: TextBuffer, batch: cython.pointer[TrainingBatch]) -> cython.int:
        """Decide every UNKNOWN gap of `buffer`.

        If `batch` is not NULL, set the gaps to their gold values and record the violations in `batch`.
        """
        gaps: cython.pointer[uint8_t] = buffer.pretoken_gaps
        unknown_gap: cython.p_void = memchr(gaps, GapState.UNKNOWN, buffer.n_pretokens)
        if unknown_gap == cython.NULL:
            return 0
        if self.adjacent_threshold and not batch:
            self.open_adjacent_gaps(buffer)
        # The last one stores the gold hypothesis, even after it has left the beam.
        n_hypotheses: cython.Py_ssize_t = RING_SIZE * self.beam_width + 1
        padded_width: cython.Py_ssize_t = self.network.padded_width
        size: cython.Py_ssize_t = (n_hypotheses + 1) * (16 * padded_width + cython.sizeof(Hypothesis)) + 4 * (
            buffer.n_pretokens + 1
        ) * (self.beam_width + 1)
        state = cython.declare(SearchState)
        state.ids, state.gaps, state.logits, state.batch = buffer.ids, gaps, buffer.logits, batch
        state.lexicon_features = cython.address(self.lexicon_features[0])
        state.cache = self.network.open_cache(buffer.vector_cache)
        scratch: cython.size_t = cython.cast(cython.size_t, buffer.scratch.reserve(size + 64))
        state.vectors = cython.cast(cython.p_float, (scratch + 63) // 64 * 64)  # cache-line-aligned
        # One additional vector, for the lookahead word.
        state.lstm_states = state.vectors + (n_hypotheses + 1) * padded_width
        state.hypotheses = cython.cast(
            cython.pointer[Hypothesis], state.lstm_states + n_hypotheses * 3 * padded_width
        )
        state.node_gaps = cython.cast(cython.pointer[int32_t], state.hypotheses + n_hypotheses)
        state.backpointers = state.node_gaps + buffer.n_pretokens + 1
        while unknown_gap != cython.NULL:
            # The first and last gaps are BOUNDARY, so both loops stay in bounds.
            gap: cython.Py_ssize_t = cython.cast(cython.pointer[uint8_t], unknown_gap) - gaps
            while gaps[gap] != GapState.BOUNDARY:
                gap -= 1
            state.node_gaps[0] = gap
            n_nodes: cython.Py_ssize_t = 1
            while n_nodes == 1 or gaps[gap] != GapState.BOUNDARY:
                gap += 1
                state.node_gaps[n_nodes] = gap
                n_nodes += gaps[gap] != GapState.NO_BOUNDARY
            if batch:
                state.lexicon_features = (
                    batch.lexicon_features + batch.folds[state.node_gaps[0]] * self.n_words
                )
            self.search_region(cython.address(state), n_nodes)
            unknown_gap = memchr(gaps + gap, GapState.UNKNOWN, buffer.n_pretokens - gap)
        return 0

    def open_adjacent_gaps(self, buffer: TextBuffer) -> cython.void:
        """Reset each low-confidence gap of `buffer` to UNKNOWN if it is adjacent to an UNKNOWN gap.

        The search can then shift a boundary, which changes two gaps at once.
        """
        gaps: cython.pointer[uint8_t] = buffer.pretoken_gaps
        unknown_gap: cython.p_void = memchr(gaps, GapState.UNKNOWN, buffer.n_pretokens)
        side: cython.Py_ssize_t
        while unknown_gap != cython.NULL:
            first: cython.Py_ssize_t = cython.cast(cython.pointer[uint8_t], unknown_gap) - gaps
            end: cython.Py_ssize_t = first + 1
            while gaps[end] == GapState.UNKNOWN:  # the first and last gaps are BOUNDARY
                end += 1
            for side in range(2):
                gap: cython.Py_ssize_t = end if side else first - 1
                decided_by_model: cython.bint = buffer.gaps[buffer.offsets[gap]] == GapState.UNKNOWN
                if (
                    decided_by_model
                    and -self.adjacent_threshold < buffer.logits[gap] <= self.adjacent_threshold
                ):
                    gaps[gap] = GapState.UNKNOWN
            unknown_gap = memchr(gaps + end + 1, GapState.UNKNOWN, buffer.n_pretokens - end)

    def search_region(self, state: cython.pointer[SearchState], n_nodes: cython.Py_ssize_t) -> cython.void:
        """Decide the gaps of the region whose `n_nodes` nodes are in `state.node_gaps`."""
        node: cython.Py_ssize_t
        index: cython.Py_ssize_t
        padded_width: cython.Py_ssize_t = self.network.padded_width
        self.prefetch_region(state, n_nodes)
        if self.lookahead:
            end: cython.Py_ssize_t = state.node_gaps[n_nodes - 1]
            state.next_vector = self.network.compute_word_vector(
                self.look_up_word(state, end, self.find_next_word_end(state, end)),
                state.cache,
                state.vectors + padded_width * (RING_SIZE * self.beam_width + 1),
            )
        self.initialize_region(state)
        for node in range(1, n_nodes):
            self.extend_hypotheses(state, node - 1, n_nodes)
            is_last: cython.bint = node == n_nodes - 1
            first: cython.Py_ssize_t = node % RING_SIZE * self.beam_width
            for index in range(state.beam_sizes[node % RING_SIZE]):
                state.backpointers[node * self.beam_width + index] = state.hypotheses[first + index].parent
            if (state.batch and not self.collect_violations(state, node, is_last)) or is_last:
                break
            for index in range(first, first + state.beam_sizes[node % RING_SIZE]):
                lstm_state: cython.p_float = state.lstm_states + 3 * padded_width * index
                parent_state: cython.p_float = (
                    state.lstm_states + 3 * padded_width * state.hypotheses[index].parent
                )
                self.network.step_lstm(parent_state, state.vectors + padded_width * index, lstm_state)
            state.beam_sizes[(node + RING_SIZE // 2) % RING_SIZE] = 0
        if state.batch:
            _write_gold_path(state, n_nodes - 1)
        else:
            self.write_path(state, n_nodes - 1, self.select_min_risk_path(state, n_nodes - 1))

    def prefetch_region(self, state: cython.pointer[SearchState], n_nodes: cython.Py_ssize_t) -> cython.void:
        """Prefetch the embeddings and word ids of a region of up to 5 nodes, so that cache misses overlap."""
        first: cython.Py_ssize_t
        last: cython.Py_ssize_t
        if n_nodes > 5:
            return
        for first in range(state.node_gaps[0], state.node_gaps[n_nodes - 1] + 1):
            prefetch(self.network.characters + state.ids[first] * self.network.width)
        for first in range(n_nodes - 1):
            for last in range(first + 1, n_nodes):
                start: cython.Py_ssize_t = state.node_gaps[first]
                node_index: int32_t = self.trie.find_node(state.ids + start, state.node_gaps[last] - start)
                prefetch(cython.address(self.word_ids[node_index]))

    def initialize_region(self, state: cython.pointer[SearchState]) -> cython.void:
        """Put the empty hypothesis at node 0, with the LSTM state after the words that precede the region."""
        lstm_state: cython.p_float = state.lstm_states
        start: cython.Py_ssize_t = self.find_history_start(state)
        has_history: cython.bint = False
        end: cython.Py_ssize_t
        memset(state.beam_sizes, 0, 4 * RING_SIZE)
        state.beam_sizes[0], state.hypotheses[0] = 1, Hypothesis(0, 0, True, 0)
        for end in range(start + 1, state.node_gaps[0] + 1):
            if state.gaps[end] == GapState.BOUNDARY:
                word: Word = self.look_up_word(state, start, end)
                vector = self.network.compute_word_vector(word, state.cache, state.vectors)
                if has_history:
                    self.network.step_lstm(lstm_state, vector, lstm_state)
                else:
                    self.network.compute_first_state(vector, word.row, state.cache, lstm_state)
                has_history, start = True, end
        if not has_history:
            memset(lstm_state, 0, 8 * self.network.padded_width)
            self.network.predict_next_word(lstm_state)

    def find_history_start(self, state: cython.pointer[SearchState]) -> cython.Py_ssize_t:
        """Return the gap at which the region's history starts.

        Whitespace ends the history, so the segmentation of a line does not depend on the preceding lines.
        """
        start: cython.Py_ssize_t = state.node_gaps[0]
        remaining_words: cython.int = self.history
        while start > 0 and (
            state.gaps[start] != GapState.BOUNDARY or (remaining_words and state.ids[start - 1] != PADDING_ID)
        ):
            start -= 1
            remaining_words -= state.gaps[start] == GapState.BOUNDARY
        return start

    def find_next_word_end(
        self, state: cython.pointer[SearchState], start: cython.Py_ssize_t
    ) -> cython.Py_ssize_t:
        """Return the gap at which the boundary model would end the word that begins at gap `start`.

        The end of the text is treated as whitespace.
        """
        end: cython.Py_ssize_t = start + 1
        while state.ids[start] != PADDING_ID and (
            state.gaps[end] == GapState.NO_BOUNDARY
            or (state.gaps[end] == GapState.UNKNOWN and state.logits[end] <= 0)
        ):
            end += 1
        return end

    def extend_hypotheses(
        self, state: cython.pointer[SearchState], node: cython.Py_ssize_t, n_nodes: cython.Py_ssize_t
    ) -> cython.void:
        """Extend each hypothesis that ends at `node` with each word that starts there."""
        scratch = cython.declare(cython.float[MAX_WIDTH])
        next_lstm_state = cython.declare(cython.float[MAX_STATE_SIZE])
        start: cython.Py_ssize_t = state.node_gaps[node]
        first: cython.Py_ssize_t = node % RING_SIZE * self.beam_width
        boundary_bit: uint32_t = cython.cast(uint32_t, 1) << node % MAX_RISK_NODES
        n_steps: cython.Py_ssize_t
        index: cython.Py_ssize_t
        for n_steps in range(1, min(n_nodes - node, MAX_NGRAM_LENGTH + 1)):
            end: cython.Py_ssize_t = state.node_gaps[node + n_steps]
            word: Word = self.look_up_word(state, start, end)
            is_gold: cython.bint = state.batch != cython.NULL and _is_gold_word(
                state.batch.boundaries, start, end
            )
            if n_steps > self.network.max_word_length and not (self.long_words and word.lexicon_features):
                continue
            vector = self.network.compute_word_vector(word, state.cache, scratch)
            score_offset: cython.float = self.compute_score_offset(state, start, end)
            for index in range(first, first + state.beam_sizes[node % RING_SIZE]):
                lstm_state: cython.p_float = state.lstm_states + 3 * self.network.padded_width * index
                word_score: cython.float = self.network.score_word(lstm_state, vector)
                if self.lookahead and node + n_steps == n_nodes - 1:
                    self.network.step_lstm(lstm_state, vector, next_lstm_state)
                    word_score += self.network.score_word(next_lstm_state, state.next_vector)
                hypothesis: Hypothesis = Hypothesis(
                    state.hypotheses[index].score + word_score + score_offset,
                    index,
                    is_gold and state.hypotheses[index].is_gold,
                    state.hypotheses[index].boundaries | boundary_bit,
                )
                self.push_hypothesis(state, node + n_steps, hypothesis, vector)

    def find_word_id(self, ids: cython.pointer[cython.const[uint16_t]], length: cython.Py_ssize_t) -> int32_t:
        """Return the word id of `ids[:length]`, or -1 if it is not in the lexicon."""
        node_index: int32_t = self.trie.find_node(ids, length)
        return self.word_ids[node_index] if node_index else -1

    def look_up_word(
        self, state: cython.pointer[SearchState], start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> Word:
        """Return the candidate word between the gaps `start` and `end`."""
        word_id: int32_t = self.find_word_id(state.ids + start, end - start)
        lexicon_features: uint8_t = state.lexicon_features[word_id] if word_id >= 0 else 0
        return Word(
            state.ids + start,
            end - start,
            word_id if lexicon_features & HAS_EMBEDDING else -1,
            lexicon_features,
        )

    def compute_score_offset(
        self, state: cython.pointer[SearchState], start: cython.Py_ssize_t, end: cython.Py_ssize_t
    ) -> cython.float:
        """Return the term that is added to the paper's score for the word from `start` to `end`.

        It is λ times the logit of gap `start`, plus, in training, μ for each pretoken of a non-gold word.
        """
        score_offset: cython.float = (
            self.logit_weight * state.logits[start] if start > state.node_gaps[0] else 0
        )
        if state.batch and not _is_gold_word(state.batch.boundaries, start, end):
            score_offset += state.batch.margin * (end - start)
        return score_offset

    def push_hypothesis(
        self,
        state: cython.pointer[SearchState],
        node: cython.Py_ssize_t,
        hypothesis: Hypothesis,
        vector: cython.p_const_float,
    ) -> cython.void:
        """Insert `hypothesis` and its word `vector` into the beam at `node`. A full beam drops its worst."""
        padded_width: cython.Py_ssize_t = self.network.padded_width
        first: cython.Py_ssize_t = node % RING_SIZE * self.beam_width
        index: cython.Py_ssize_t = first + state.beam_sizes[node % RING_SIZE]
        other: cython.Py_ssize_t
        if hypothesis.is_gold:
            state.hypotheses[RING_SIZE * self.beam_width] = hypothesis
            copy_tiles(state.vectors + padded_width * RING_SIZE * self.beam_width, vector, padded_width)
        if index < first + self.beam_width:
            state.beam_sizes[node % RING_SIZE] += 1
        else:
            index = first
            for other in range(first + 1, first + self.beam_width):
                if state.hypotheses[other].score < state.hypotheses[index].score:
                    index = other
            if hypothesis.score <= state.hypotheses[index].score:
                return
        state.hypotheses[index] = hypothesis
        copy_tiles(state.vectors + padded_width * index, vector, padded_width)

    def select_best_path(self, state: cython.pointer[SearchState], node: cython.Py_ssize_t) -> cython.int:
        """Return the rank of the highest-scoring hypothesis at `node`."""
        hypotheses: cython.pointer[Hypothesis] = state.hypotheses + node % RING_SIZE * self.beam_width
        best: cython.int = 0
        rank: cython.int
        for rank in range(1, state.beam_sizes[node % RING_SIZE]):
            if hypotheses[rank].score > hypotheses[best].score:
                best = rank
        return best

    def select_min_risk_path(self, state: cython.pointer[SearchState], node: cython.Py_ssize_t) -> cython.int:
        """Return the rank of the hypothesis at `node` with the minimum expected cost.

        If two probable paths cross each other, the result may be a third that crosses neither.
        """
        hypotheses: cython.pointer[Hypothesis] = state.hypotheses + node % RING_SIZE * self.beam_width
        size: cython.int = state.beam_sizes[node % RING_SIZE]
        selected: cython.int = self.select_best_path(state, node)
        if not self.crossing_cost or size < 3 or node > MAX_RISK_NODES:
            return selected
        probabilities = cython.declare(cython.float[MAX_BEAM_WIDTH])
        min_cost: cython.float = INFINITY
        rank: cython.int
        reference: cython.int
        for rank in range(size):
            probabilities[rank] = _exp(hypotheses[rank].score - hypotheses[selected].score)
        for rank in range(size):
            cost: cython.float = 0
            for reference in range(size):
                added: uint32_t = hypotheses[rank].boundaries & ~hypotheses[reference].boundaries
                removed: uint32_t = hypotheses[reference].boundaries & ~hypotheses[rank].boundaries
                is_crossing: cython.int = (added != 0) & (removed != 0)
                cost += probabilities[reference] * (
                    _count_bits(added | removed) + is_crossing * self.crossing_cost
                )
            if cost < min_cost:
                min_cost, selected = cost, rank
        return selected

    def write_path(
        self, state: cython.pointer[SearchState], node: cython.Py_ssize_t, rank: cython.int
    ) -> cython.void:
        """Set the gaps before `node` according to its hypothesis `rank`."""
        while node:
            parent: int32_t = state.backpointers[node * self.beam_width + rank]
            node -= 1
            while node % RING_SIZE != parent // self.beam_width:
                state.gaps[state.node_gaps[node]] = GapState.NO_BOUNDARY
                node -= 1
            state.gaps[state.node_gaps[node]] = GapState.BOUNDARY
            rank = parent % self.beam_width

    def collect_violations(
        self, state: cython.pointer[SearchState], node: cython.Py_ssize_t, is_last: cython.bint
    ) -> cython.bint:
        """Record the negative paths at `node` if the gold path has left the beam or `is_last` is true.

        Return False to end the search of this region.
        """
        batch: cython.pointer[TrainingBatch] = state.batch
        if not is_last and (batch.update == Update.STANDARD or not batch.boundaries[state.node_gaps[node]]):
            return True
        first: cython.Py_ssize_t = node % RING_SIZE * self.beam_width
        best: cython.int = self.select_best_path(state, node)
        size: cython.int = state.beam_sizes[node % RING_SIZE]
        min_score: cython.float = -INFINITY
        rank: cython.int
        for rank in range(size):
            if state.hypotheses[first + rank].is_gold:
                if not is_last:
                    return True
                min_score = state.hypotheses[first + rank].score - _MAX_SCORE_DEFICIT
        max_word_count: cython.Py_ssize_t = state.node_gaps[node] - self.find_history_start(state) + 1
        previous_path_count: cython.Py_ssize_t = batch.n_paths
        for rank in range(size):
            hypothesis: Hypothesis = state.hypotheses[first + rank]
            is_selected: cython.bint = hypothesis.score > min_score if batch.all_negatives else rank == best
            if (
                is_selected
                and not hypothesis.is_gold
                and batch.n_words + 2 * max_word_count <= batch.capacity
            ):
                self.write_path(state, node, rank)
                self.record_path(state, node, is_last, hypothesis.score, False)
        if batch.n_paths > previous_path_count:
            _write_gold_path(state, node)
            self.record_path(state, node, is_last, 0, True)
        if is_last or batch.update != Update.LASO:
            return False
        padded_width: cython.Py_ssize_t = self.network.padded_width
        memset(state.beam_sizes, 0, 4 * RING_SIZE)
        state.beam_sizes[node % RING_SIZE], state.hypotheses[first] = (
            1,
            state.hypotheses[RING_SIZE * self.beam_width],
        )
        state.backpointers[node * self.beam_width] = state.hypotheses[first].parent
        copy_tiles(
            state.vectors + padded_width * first,
            state.vectors + padded_width * RING_SIZE * self.beam_width,
            padded_width,
        )
        return True

    def record_path(
        self,
        state: cython.pointer[SearchState],
        node: cython.Py_ssize_t,
        is_last: cython.bint,
        score: cython.float,
        is_gold: cython.bint,
    ) -> cython.void:
        """Append the path that the gaps currently encode to the batch, with `score` and `is_gold`.

        The path runs from the start of the history to `node`, and includes the lookahead word if `is_last`.
        """
        batch: cython.pointer[TrainingBatch] = state.batch
        start: cython.Py_ssize_t = self.find_history_start(state)
        end: cython.Py_ssize_t
        for end in range(start + 1, state.node_gaps[node] + 1):
            if state.gaps[end] == GapState.BOUNDARY or end == state.node_gaps[node]:
                _add_word(
                    batch,
                    start,
                    self.look_up_word(state, start, end),
                    self.compute_score_offset(state, start, end),
                )
                start = end
        if is_last and self.lookahead:
            _add_word(batch, start, self.look_up_word(state, start, self.find_next_word_end(state, start)), 0)
        batch.scores[batch.n_paths], batch.is_gold[batch.n_paths] = score, is_gold
        batch.n_paths += 1

    def describe_words(self, pretoken_ids: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Return the table row and the signature of each of the `spans` of `pretoken_ids`: (n_spans, 2)."""
        ids = cython.declare(cython.const[uint16_t][::1], pretoken_ids)
        state = cython.declare(SearchState)
        state.ids, state.lexicon_features = cython.address(ids[0]), cython.address(self.lexicon_features[0])
        rows = []
        for start, end in spans.tolist():
            word: Word = self.look_up_word(cython.address(state), start, end)
            rows.append((word.row, compute_signature(word)))
        return np.array(rows, dtype=np.int32)

    def find_violations(
        self,
        buffer: TextBuffer,
        lattice: Any,
        update: Update,
        margin: cython.float,
        all_negatives: cython.bint,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Search `lattice`, and return a `TrainingBatch`'s `words`, `score_offsets`, `scores` and `is_gold`.

        Every gold word of `lattice` must be reachable by the search. `buffer` is overwritten.
        """
        ids = cython.declare(cython.const[uint16_t][::1], lattice.ids)
        gaps = cython.declare(cython.const[uint8_t][::1], lattice.gaps)
        logits = cython.declare(cython.const[int16_t][::1], lattice.logits)
        boundaries = cython.declare(cython.const[uint8_t][::1], lattice.boundaries.view(np.uint8))
        folds = cython.declare(cython.const[uint8_t][::1], lattice.folds)
        lexicon_features = cython.declare(cython.const[uint8_t][:, ::1], lattice.lexicon_features)
        buffer.resize(len(ids))
        buffer.n_pretokens = len(ids)
        memset(buffer.ids - PADDING, PADDING_ID, 2 * PADDING)
        memset(buffer.ids + len(ids), PADDING_ID, 2 * PADDING)
        memcpy(buffer.ids, cython.address(ids[0]), 2 * len(ids))
        memcpy(buffer.pretoken_gaps, cython.address(gaps[0]), len(ids) + 1)
        memcpy(buffer.logits, cython.address(logits[0]), 2 * (len(ids) + 1))
        # Long regions can exceed this; their surplus negative paths are dropped.
        capacity: cython.Py_ssize_t = 8 * len(ids) + 64
        words: int32_t[:, ::1] = np.empty((capacity, 5), dtype=np.int32)
        score_offsets: cython.float[::1] = np.empty(capacity, dtype=np.float32)
        scores: cython.float[::1] = np.empty(capacity, dtype=np.float32)
        is_gold: uint8_t[::1] = np.empty(capacity, dtype=np.uint8)
        batch: TrainingBatch = TrainingBatch(
            cython.address(boundaries[0]), cython.address(folds[0]), cython.address(lexicon_features[0, 0]),
            update, margin, all_negatives, 0, 0, capacity,
            cython.address(words[0, 0]), cython.address(score_offsets[0]),
            cython.address(scores[0]), cython.address(is_gold[0]),
        )  # fmt: skip
        with cython.nogil:
            self.decode_gaps(buffer, cython.address(batch))
        return (
            np.asarray(words)[: batch.n_words],
            np.asarray(score_offsets)[: batch.n_words],
            np.asarray(scores)[: batch.n_paths],
            np.asarray(is_gold)[: batch.n_paths].view(bool),
        )


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _exp(x: cython.float) -> cython.float:
    """Approximate exp(`x`) as (1 + x/32)^32, for x <= 0. Unlike libm's, it is platform-independent."""
    power: cython.float = max(32 + x, 0) / 32
    for _ in range(5):
        power *= power
    return power


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _count_bits(bits: uint32_t) -> cython.int:
    count: cython.int = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _add_word(
    batch: cython.pointer[TrainingBatch], start: cython.Py_ssize_t, word: Word, score_offset: cython.float
) -> cython.void:
    row: cython.pointer[int32_t] = batch.words + 5 * batch.n_words
    row[0], row[1], row[2] = batch.n_paths, start, start + word.length
    row[3], row[4] = word.row, compute_signature(word)
    batch.score_offsets[batch.n_words] = score_offset
    batch.n_words += 1


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _is_gold_word(
    boundaries: cython.pointer[cython.const[uint8_t]], start: cython.Py_ssize_t, end: cython.Py_ssize_t
) -> cython.bint:
    return (
        boundaries[start]
        and boundaries[end]
        and memchr(boundaries + start + 1, 1, end - start - 1) == cython.NULL
    )


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _write_gold_path(state: cython.pointer[SearchState], node: cython.Py_ssize_t) -> cython.void:
    i: cython.Py_ssize_t
    for i in range(1, node):
        state.gaps[state.node_gaps[i]] = (
            GapState.BOUNDARY if state.batch.boundaries[state.node_gaps[i]] else GapState.NO_BOUNDARY
        )

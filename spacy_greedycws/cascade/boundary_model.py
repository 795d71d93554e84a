"""Inference of the linear boundary model.

The logit of a gap is the sum of the positional weights of the nearby n-grams, which one trie lookup each
provides, and the weights of its window features, which are patterns in the two pretokens on each side.
"""

import cython
import numpy as np
from cython.cimports.libc.stdint import int16_t, uint8_t, uint16_t, uint32_t, uint64_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.spacy_greedycws.cascade.boundary_model import (
    N_TEMPLATES,
    TEMPLATE_SIZE,
    WINDOW_RADIUS,
    Window,
    count_gaps,
    get_weight_index,
)
from cython.cimports.spacy_greedycws.cascade.lexicon.trie import (
    BLOCK_SIZE,
    MAX_DENSE_LENGTH,
    N_POSITIONS,
    NgramMatches,
    Node,
    Trie,
)
from cython.cimports.spacy_greedycws.text.buffer import PADDING

N_WINDOW_FEATURES: int  # defined in the .pxd; declared here for mypy


@cython.final
@cython.cclass
class BoundaryModel:
    """A linear gap classifier.

    `trie` stores the positional weights of the n-grams, `window_weights` has shape (N_WINDOW_FEATURES,), and
    `types` maps each pretoken id to its coarse character type.
    """

    def __init__(self, trie: Trie, window_weights: np.ndarray, types: np.ndarray) -> None:
        self.trie, self.window_weights, self.types = trie, window_weights, types

    def write_logits(
        self,
        ids: cython.pointer[cython.const[uint16_t]],
        n_pretokens: cython.Py_ssize_t,
        logits: cython.pointer[int16_t],
    ) -> cython.void:
        """Write the logit of the gap before each of the `n_pretokens` in `ids` to `logits`.

        Both arrays must be padded like those of a `TextBuffer`.
        """
        table: cython.pointer[cython.const[Node]] = self.trie.table
        weights: cython.pointer[cython.const[int16_t]] = cython.address(self.window_weights[0])
        types: cython.pointer[cython.const[uint8_t]] = cython.address(self.types[0])
        matches = cython.declare(NgramMatches)
        feature_ids = cython.declare(uint32_t[N_TEMPLATES])
        window: Window = Window(0, 0, 0, 0, 0)
        # The running sums of the next eight gaps are 16-bit lanes that alternate between two 64-bit integers.
        # Weights are offset by 128 so that no lane borrows from the adjacent one. The initial values
        # correspond to preceding weights of zero.
        sign_bits: uint64_t = 0x8080808080808080
        odd_lanes: uint64_t = 0x00FF00FF00FF00FF
        even_lanes: uint64_t = 0x00FF00FF00FF0000
        even: uint64_t = 0x0001000300050007
        odd: uint64_t = 0x0000000200040006
        even, odd = even * MAX_DENSE_LENGTH * 128, odd * MAX_DENSE_LENGTH * 128
        lanes: uint64_t = 0
        i: cython.Py_ssize_t
        k: cython.int
        memset(logits, 0, 2 * (n_pretokens + WINDOW_RADIUS))
        block_start: cython.Py_ssize_t = 0
        # A logit is complete WINDOW_RADIUS pretokens after its gap.
        while block_start < n_pretokens + WINDOW_RADIUS:
            count: cython.int = min(BLOCK_SIZE, n_pretokens + WINDOW_RADIUS - block_start)
            block_logits: cython.pointer[int16_t] = logits + block_start - WINDOW_RADIUS
            self.trie.match_dense(ids + block_start, count, cython.address(matches))
            for i in range(count):
                for k in range(MAX_DENSE_LENGTH):
                    memcpy(cython.address(lanes), table[matches.node_indices[k][i]].weights, N_POSITIONS)
                    even += (lanes ^ sign_bits) & even_lanes
                    odd += (lanes ^ sign_bits) >> 8 & odd_lanes
                _write_feature_ids(cython.address(window), feature_ids)
                block_logits[i] += cython.cast(int16_t, even - (N_POSITIONS - 1) * MAX_DENSE_LENGTH * 128) + (
                    weights[feature_ids[0]]
                    + weights[feature_ids[1]]
                    + weights[feature_ids[2]]
                    + weights[feature_ids[3]]
                )
                even, odd = odd, even >> 16
                _advance_window(
                    cython.address(window),
                    ids + block_start + i,
                    types,
                    table[matches.node_indices[0][i]].weights[0],
                    table[matches.node_indices[1][i]].weights[0],
                    table[matches.node_indices[2][i]].weights[0],
                )
            self.trie.match_long(ids + block_start, cython.address(matches))
            for i in range(matches.n_long):
                length: cython.int = matches.long_matches[i][1]
                for k in range(2, count_gaps(length)):
                    block_logits[matches.long_matches[i][0] + k] += table[matches.long_matches[i][2]].weights[
                        get_weight_index(k, length)
                    ]
            block_start += count

    def compute_logits(self, ids: np.ndarray) -> np.ndarray:
        """Return the logits of the gaps of the unpadded pretoken `ids`: (len(ids) + 1,)."""
        padded = cython.declare(cython.const[uint16_t][::1], np.pad(ids, PADDING))
        logits: int16_t[::1] = np.zeros(len(padded), dtype=np.int16)
        self.write_logits(cython.address(padded[PADDING]), len(ids), cython.address(logits[PADDING]))
        return np.asarray(logits)[PADDING : PADDING + len(ids) + 1]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _advance_window(
    window: cython.pointer[Window],
    pretoken: cython.pointer[cython.const[uint16_t]],
    types: cython.pointer[cython.const[uint8_t]],
    unigram: uint8_t,
    bigram: uint8_t,
    trigram: uint8_t,
) -> cython.void:
    """Shift `pretoken` into `window`, with the word buckets of the three n-grams that start at it."""
    window.types = window.types * 8 + types[pretoken[0]]
    window.repeats = (
        window.repeats * 4 + 2 * (pretoken[0] == (pretoken - 2)[0]) + (pretoken[0] == (pretoken - 1)[0])
    )
    window.unigrams = window.unigrams * 4 + unigram
    window.bigrams = window.bigrams * 4 + bigram
    window.trigrams = window.trigrams * 2 + (trigram != 0)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _write_feature_ids(window: cython.pointer[Window], feature_ids: cython.pointer[uint32_t]) -> cython.void:
    """Write to `feature_ids` the features of the gap two pretokens before the end of `window`.

    The bit masks keep the ids in range even if a word bucket is invalid.
    """
    bigrams: uint32_t = (window.bigrams & 255) << 4
    feature_ids[0] = window.types & (TEMPLATE_SIZE - 1)
    feature_ids[1] = TEMPLATE_SIZE + (window.repeats & 31)
    feature_ids[2] = 2 * TEMPLATE_SIZE + bigrams + (window.unigrams >> 2 & 15)
    feature_ids[3] = 3 * TEMPLATE_SIZE + bigrams + (window.trigrams >> 1 & 15)


def extract_window_features(ids: np.ndarray, id_types: np.ndarray, word_buckets: np.ndarray) -> np.ndarray:
    """Return the window feature ids of the pretoken `ids`, for training: (n_gaps, N_TEMPLATES).

    `id_types` maps each id to its coarse character type. `word_buckets` is (n_pretokens, 3), indexed by the
    start and the length - 1 of an n-gram.
    """
    types = cython.declare(cython.const[uint8_t][::1], id_types)
    padded = cython.declare(cython.const[uint16_t][::1], np.pad(ids, (WINDOW_RADIUS, WINDOW_RADIUS + 1)))
    padded_buckets = cython.declare(
        cython.const[uint8_t][:, ::1], np.pad(word_buckets, ((0, WINDOW_RADIUS + 1), (0, 0)))
    )
    feature_ids: uint32_t[:, ::1] = np.zeros((len(padded_buckets), N_TEMPLATES), dtype=np.uint32)
    window: Window = Window(0, 0, 0, 0, 0)
    i: cython.Py_ssize_t
    for i in range(len(padded_buckets)):
        _write_feature_ids(cython.address(window), cython.address(feature_ids[i, 0]))
        _advance_window(
            cython.address(window),
            cython.address(padded[WINDOW_RADIUS + i]),
            cython.address(types[0]),
            padded_buckets[i, 0],
            padded_buckets[i, 1],
            padded_buckets[i, 2],
        )
    return np.asarray(feature_ids)[WINDOW_RADIUS:].astype(np.uint16)

"""Split pretokens into morphemes, apply the paper's feature template, and decode the best tags."""

import os

import cython
import numpy as np
from cython.cimports.libc.math import INFINITY
from cython.cimports.libc.stdint import int32_t, uint8_t, uint64_t
from cython.cimports.spacy_greedycws.core.engine import Engine
from cython.cimports.spacy_greedycws.morphemes.decoder import (
    MAX_PRETOKENS,
    N_COLUMN_FEATURES,
    N_TAGS,
    Row,
    Tag,
)
from cython.cimports.spacy_greedycws.text.alphabet import Alphabet
from cython.cimports.spacy_greedycws.text.buffer import LOGIT_SCALE, PADDING_ID, GapState, TextBuffer

TAGS = "OBEI"  # in the order of `Tag`
MAX_MORPHEME_LENGTH = MAX_PRETOKENS


@cython.final
@cython.cclass
class KeyIndex:
    """An open-addressing hash table from each of the `keys` to its index in that array."""

    def __init__(self, keys: np.ndarray) -> None:
        bits = (2 * len(keys) + 1).bit_length()  # the load factor is under 0.5, so every probe terminates
        self.keys = keys
        self.slots = np.full(1 << bits, -1, dtype=np.int32)
        self.mask, self.shift = (1 << bits) - 1, 64 - bits
        # Randomized, so that a crafted model file cannot cause collisions. No result depends on it.
        self.multiplier = int.from_bytes(os.urandom(8), "little") | 1
        i: int32_t
        for i in range(self.keys.shape[0]):
            self.slots[self.find_slot(self.keys[i])] = i

    def find_slot(self, key: uint64_t) -> uint64_t:
        """Return the slot that holds `key`, or the empty slot at which it would be inserted."""
        mixed: uint64_t = key * self.multiplier
        slot: uint64_t = ((mixed ^ mixed >> 32) * self.multiplier) >> self.shift
        while self.slots[slot] >= 0 and self.keys[self.slots[slot]] != key:
            slot = (slot + 1) & self.mask
        return slot

    def find_index(self, key: uint64_t) -> int32_t:
        """Return the index of `key`, or -1."""
        return self.slots[self.find_slot(key)]


@cython.final
@cython.cclass
class Decoder(Engine):
    """The engine of the morpheme CRF. `MorphemeModel` documents the arrays and validates their shapes.

    A morpheme of one pretoken has that pretoken's id. The longer morphemes of `inventory` have the subsequent
    ids.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        base: Engine | None,
        inventory: np.ndarray,
        pos: np.ndarray,
        features: np.ndarray,
        weights: np.ndarray,
        transitions: np.ndarray,
    ) -> None:
        self.alphabet, self.base = alphabet, base
        self.first_long_id = len(alphabet)
        self.inventory = KeyIndex(inventory.astype("<u2").view("<u8").astype(np.uint64).ravel())
        self.features = KeyIndex(features)
        self.pos, self.weights, self.transitions = pos, weights, transitions
        active_columns = np.flatnonzero([True, bool(pos.any()), base is not None])
        for i, column in enumerate(active_columns):
            self.columns[i] = column
        self.n_features = N_COLUMN_FEATURES * len(active_columns)

    def decode_gaps(self, buffer: TextBuffer) -> cython.int:
        n_rows: cython.Py_ssize_t = self.fill_rows(buffer)
        self.run_viterbi(buffer, cython.cast(cython.pointer[Row], buffer.scratch.data) + 1, n_rows)
        return 0

    def fill_rows(self, buffer: TextBuffer) -> cython.Py_ssize_t:
        """Write one row per morpheme to `buffer.scratch`, between two padding rows. Return the count."""
        # The base has its own alphabet. The second `find_pretokens` resets its gaps and restores this model's
        # ids. `word_bounds` serves as a byte array, because it is unused until the last stage.
        base_joins: cython.pointer[uint8_t] = cython.cast(cython.pointer[uint8_t], buffer.word_bounds)
        pretoken: cython.Py_ssize_t
        if self.base is not None:
            self.base.alphabet.find_pretokens(buffer)
            self.base.score_gaps(buffer)
            self.base.decode_gaps(buffer)
            for pretoken in range(buffer.n_pretokens + 1):
                base_joins[pretoken] = buffer.pretoken_gaps[pretoken] == GapState.NO_BOUNDARY
            self.alphabet.find_pretokens(buffer)

        size: cython.size_t = (buffer.n_pretokens + 2) * cython.sizeof(Row)
        rows: cython.pointer[Row] = cython.cast(cython.pointer[Row], buffer.scratch.reserve(size)) + 1
        n_rows: cython.Py_ssize_t = 0
        pretoken = 0
        while pretoken < buffer.n_pretokens:
            morpheme: int32_t = buffer.ids[pretoken]
            key: uint64_t = morpheme
            end: cython.Py_ssize_t = pretoken + 1
            last: cython.Py_ssize_t
            for last in range(pretoken + 1, pretoken + MAX_PRETOKENS):  # in bounds: the last gap is BOUNDARY
                if buffer.pretoken_gaps[last] == GapState.BOUNDARY or _get_hint_bias(buffer, last) > 0:
                    break
                key |= cython.cast(uint64_t, buffer.ids[last]) << 16 * (last - pretoken)
                inventory_index: int32_t = self.inventory.find_index(key)
                if inventory_index >= 0:
                    morpheme, end = self.first_long_id + inventory_index, last + 1
            tag: int32_t = 2 * base_joins[pretoken] + base_joins[end] if self.base is not None else Tag.O
            _set_row(rows + n_rows, pretoken, morpheme, self.pos[morpheme], tag)
            n_rows += 1
            pretoken = end
        _set_row(rows - 1, 0, PADDING_ID, self.pos[PADDING_ID], Tag.O)
        _set_row(rows + n_rows, buffer.n_pretokens, PADDING_ID, self.pos[PADDING_ID], Tag.O)
        return n_rows

    def compute_feature_key(
        self, row: cython.pointer[cython.const[Row]], feature_index: cython.int
    ) -> uint64_t:
        """Return the key of feature `feature_index` of `row`: its column, template line and input values."""
        column: cython.int = self.columns[feature_index // N_COLUMN_FEATURES]
        template_line: cython.int = feature_index % N_COLUMN_FEATURES
        key: uint64_t = column * N_COLUMN_FEATURES + template_line
        if template_line < 3:  # %x[-1], %x[0] and %x[1]: U00 to U02, and U03 to U05
            return key << 48 | row[template_line - 1].columns[column]
        # %x[-1]/%x[0] and %x[0]/%x[1]: U06 and U07, and U08 and U09
        return (key << 24 | row[template_line - 4].columns[column]) << 24 | row[template_line - 3].columns[
            column
        ]

    def run_viterbi(
        self, buffer: TextBuffer, rows: cython.pointer[Row], n_rows: cython.Py_ssize_t
    ) -> cython.void:
        """Set the gaps of `buffer` to the best tag sequence for the `n_rows` `rows`.

        Only sequences that form complete words and agree with the already decided gaps are considered.
        """
        best = cython.declare(cython.double[4], [0, -INFINITY, -INFINITY, -INFINITY])
        scores = cython.declare(cython.double[4])
        i: cython.Py_ssize_t
        tag: cython.int
        feature_index: cython.int
        for i in range(n_rows):
            row: cython.pointer[Row] = rows + i
            next_pretoken: cython.Py_ssize_t = row[1].pretoken
            gap: uint8_t = buffer.pretoken_gaps[next_pretoken]
            boundary_score: cython.double = (
                -INFINITY if gap == GapState.NO_BOUNDARY else _get_hint_bias(buffer, next_pretoken)
            )
            no_boundary_score: cython.double = -INFINITY if gap == GapState.BOUNDARY else 0
            # Whitespace ends a sequence, as in training, so each line is segmented independently.
            has_transition: cython.bint = row.columns[0] != PADDING_ID and (row - 1).columns[0] != PADDING_ID
            for tag in range(N_TAGS):
                first: cython.int = tag >> 1  # the two tags that can precede `tag`
                second: cython.int = first + 2
                first_score: cython.double = best[first] + has_transition * self.transitions[first, tag]
                second_score: cython.double = best[second] + has_transition * self.transitions[second, tag]
                row.backpointers[tag] = second if second_score > first_score else first
                scores[tag] = max(first_score, second_score) + (
                    no_boundary_score if tag & 1 else boundary_score
                )
            for feature_index in range(self.n_features):
                weight_index: int32_t = self.features.find_index(self.compute_feature_key(row, feature_index))
                if weight_index >= 0:
                    for tag in range(N_TAGS):
                        scores[tag] += self.weights[weight_index, tag]
            for tag in range(N_TAGS):
                best[tag] = scores[tag]

        tag = Tag.E if best[2] > best[0] else Tag.O  # the tags that end a word
        for i in range(n_rows - 1, -1, -1):
            buffer.pretoken_gaps[rows[i].pretoken] = GapState.NO_BOUNDARY if tag & 2 else GapState.BOUNDARY
            for next_pretoken in range(rows[i].pretoken + 1, rows[i + 1].pretoken):
                buffer.pretoken_gaps[next_pretoken] = GapState.NO_BOUNDARY
            tag = rows[i].backpointers[tag]

    def extract_features(self, text: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the offsets, ids and feature keys of the morphemes of `text`, for training.

        The shapes are (n_morphemes + 1,), (n_morphemes,) and (n_morphemes, n_features). The last offset is
        the length of `text`.
        """
        buffer: TextBuffer = TextBuffer()
        buffer.load_text(text)
        self.alphabet.apply_rules(buffer)
        self.alphabet.find_pretokens(buffer)
        n_rows: cython.Py_ssize_t = self.fill_rows(buffer)
        rows: cython.pointer[Row] = cython.cast(cython.pointer[Row], buffer.scratch.data) + 1
        offsets: int32_t[::1] = np.full(n_rows + 1, buffer.length, dtype=np.int32)
        ids: int32_t[::1] = np.empty(n_rows, dtype=np.int32)
        keys: uint64_t[:, ::1] = np.empty((n_rows, self.n_features), dtype=np.uint64)
        i: cython.Py_ssize_t
        feature_index: cython.int
        for i in range(n_rows):
            offsets[i], ids[i] = buffer.offsets[rows[i].pretoken], rows[i].columns[0]
            for feature_index in range(self.n_features):
                keys[i, feature_index] = self.compute_feature_key(rows + i, feature_index)
        return np.asarray(offsets), np.asarray(ids), np.asarray(keys)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _set_row(
    row: cython.pointer[Row], pretoken: cython.Py_ssize_t, morpheme: int32_t, pos: int32_t, tag: int32_t
) -> cython.void:
    row.pretoken = pretoken
    row.columns[0], row.columns[1], row.columns[2] = morpheme, pos, tag


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _get_hint_bias(buffer: TextBuffer, pretoken: cython.Py_ssize_t) -> cython.double:
    """Return the bias that the user's hints add to the score of a boundary before `pretoken`."""
    if buffer.has_bias and buffer.pretoken_gaps[pretoken] == GapState.UNKNOWN:
        return buffer.bias[buffer.offsets[pretoken]] / cython.cast(cython.double, LOGIT_SCALE)
    return 0

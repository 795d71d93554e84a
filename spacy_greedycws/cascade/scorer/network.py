"""The compiled forward pass of the scorer. `layers.py` defines it, and a test checks that the two agree.

A state is three padded vectors: the LSTM's output h, its cell c, and the prediction u + p for the next word.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, uint16_t
from cython.cimports.libc.string import memcpy, memset
from cython.cimports.spacy_greedycws.cascade.scorer.network import (
    GATE_SCRATCH_SIZE,
    MAX_LAYER_SIZE,
    MAX_UNCACHED_GATES,
    MAX_WIDTH,
    MAX_WORD_LENGTH,
    N_SIGNATURES,
    TILE,
    VectorCache,
    Word,
    compute_signature,
    copy_tiles,
)
from cython.cimports.spacy_greedycws.text.buffer import ByteBuffer

from ...errors import ModelError
from ...serialization.archive import get_validated_array

_serial_numbers = itertools.count(1)


def _tile_layer(
    weights: Mapping[str, np.ndarray], name: str, width: int, n_out: int, n_in: int, scales: Any = 1
) -> np.ndarray:
    """Return the affine layer `name` of `weights` in the layout of `_apply_affine`.

    The layer maps `n_in` vectors of `width` to `n_out` vectors, each multiplied by its item of `scales`. The
    result has shape (n_tiles, 1 + n_in * width, TILE).
    """
    layer = np.zeros((n_out, -(-width // TILE) * TILE, 1 + n_in * width), dtype=np.float32)
    layer[:, :width, 0] = get_validated_array(weights, f"{name}.b", np.float32, n_out * width).reshape(
        n_out, width
    )
    layer[:, :width, 1:] = get_validated_array(
        weights, f"{name}.W", np.float32, n_out * width, n_in * width
    ).reshape(n_out, width, -1)
    layer *= np.reshape(scales, (-1, 1, 1))
    return layer.reshape(-1, TILE, layer.shape[2]).transpose(0, 2, 1)


@cython.final
@cython.cclass
class Network:
    """Computes sigmoid(x) as (1 + tanh(x / 2)) / 2, with the inner factor 1/2 applied to the weights."""

    def __init__(self, weights: Mapping[str, np.ndarray], n_ids: int, static_signatures: bool = True) -> None:
        """Validate and copy `weights`, for an alphabet of `n_ids` ids.

        Training passes `static_signatures=False`: a word's signature then differs between cross-validation
        folds, so its vector cannot be cached.
        """
        width = len(get_validated_array(weights, "score.u", np.float32, None))
        max_word_length = sum(f"gate{length}.W" in weights for length in range(1, MAX_WORD_LENGTH + 1))
        if not 0 < width <= MAX_WIDTH or not max_word_length:
            raise ModelError(
                f"the scorer's width must be between 1 and {MAX_WIDTH} and its max_word_length between 1 and "
                f"{MAX_WORD_LENGTH}, got {width} and {max_word_length}"
            )
        self.width, self.max_word_length, self.n_ids = width, max_word_length, n_ids
        self.padded_width = (width + TILE - 1) // TILE * TILE
        self.serial = next(_serial_numbers)
        self.arrays = []  # type: ignore[var-annotated]
        self.characters = self.copy_aligned(
            get_validated_array(weights, "characters.E", np.float32, n_ids, width)
        )
        self.words = self.copy_aligned(get_validated_array(weights, "words.E", np.float32, None, width))
        self.n_table_words = len(weights["words.E"])
        self.n_cached_words = self.n_table_words
        if "signatures.E" in weights:
            self.signatures = self.copy_aligned(
                get_validated_array(weights, "signatures.E", np.float32, N_SIGNATURES, width)
            )
            self.n_cached_words *= static_signatures
        array_count = 7 + 4 * max_word_length + ("signatures.E" in weights)  # four for each word length
        if len(weights) != array_count:
            raise ModelError(f"the scorer must have {array_count} weight arrays, got {len(weights)}")
        self.legality = self.copy_aligned(np.pad(weights["score.u"], (0, TILE)))
        self.lstm = self.copy_aligned(_tile_layer(weights, "lstm", width, 4, 2, [0.5, 0.5, 0.5, 1]))
        self.predictor = self.copy_aligned(_tile_layer(weights, "predict", width, 1, 1))
        self.n_entries = self.n_cached_words + n_ids * max_word_length * (max_word_length + 1) // 2
        self.cache_size = 4 * self.padded_width * self.n_cached_words
        for length in range(1, max_word_length + 1):
            gate_layer = _tile_layer(weights, f"gate{length}", width, length, length, 0.5)
            composer_layer = _tile_layer(weights, f"compose{length}", width, 1, length)
            self.gates[length] = self.copy_aligned(gate_layer)  # type: ignore[attr-defined]
            self.composers[length] = self.copy_aligned(composer_layer)  # type: ignore[attr-defined]
            self.cache_size += n_ids * length * length * self.padded_width
        if self.cache_size >= 1 << 31:
            raise ModelError(f"the scorer's cache must have fewer than 2**31 values, got {self.cache_size}")

    def copy_aligned(self, array: Any) -> cython.p_const_float:
        """Return a cache-line-aligned copy of `array`. A load that spans two lines takes twice as long."""
        storage = np.empty(array.size + TILE, np.float32)
        aligned = storage[-storage.__array_interface__["data"][0] % 64 // 4 :][: array.size]
        aligned.reshape(array.shape)[:] = array
        view = cython.declare(cython.const[cython.float][::1], aligned)
        self.arrays.append(view)
        return cython.address(view[0]) if len(view) else cython.NULL

    def open_cache(self, buffer: ByteBuffer) -> cython.pointer[VectorCache]:
        """Return the cache in `buffer`, sized for every entry. Clear it if another network used it last."""
        size: cython.size_t = cython.sizeof(VectorCache) + 4 * (self.n_entries + self.cache_size + 2 * TILE)
        cache: cython.pointer[VectorCache] = cython.cast(cython.pointer[VectorCache], buffer.reserve(size))
        if cache.owner != self.serial:
            cache.offsets = cython.cast(cython.pointer[int32_t], cache + 1)
            if cache.owner:  # a new buffer is already zeroed; avoid touching its pages
                memset(cache.offsets, 0, 4 * self.n_entries)
            start: cython.size_t = cython.cast(cython.size_t, cache.offsets + self.n_entries)
            cache.values = cython.cast(cython.p_float, (start + 63) // 64 * 64)  # cache-line-aligned
            cache.owner, cache.used_size = self.serial, TILE
        return cache

    def compute_word_vector(
        self, word: Word, cache: cython.pointer[VectorCache], scratch: cython.p_float
    ) -> cython.p_const_float:
        """Return WORD(c1..cl) of `word`. The result is stored in `cache` or in `scratch`."""
        vector: cython.p_float = scratch
        if 0 <= word.row < self.n_cached_words:
            if cache.offsets[word.row]:
                return cache.values + max(cache.offsets[word.row], -cache.offsets[word.row])
            vector = _add_entry(cache, word.row, 4 * self.padded_width)
        half: cython.float = 0.5
        i: cython.Py_ssize_t
        self.compose_word(word.ids, word.length, cache, vector)
        for i in range(self.width if word.row >= 0 else 0):
            vector[i] = half * (vector[i] + self.words[self.width * word.row + i])
        for i in range(self.width if self.signatures else 0):
            vector[i] += self.signatures[self.width * compute_signature(word) + i]
        return vector

    def compute_first_state(
        self,
        vector: cython.p_const_float,
        row: int32_t,
        cache: cython.pointer[VectorCache],
        state: cython.p_float,
    ) -> cython.void:
        """Write to `state` the state after a path's first word.

        `vector` is the result of `compute_word_vector` for that word, and `row` is its word table row or -1.
        """
        if not 0 <= row < self.n_cached_words:
            self.step_lstm(cython.NULL, vector, state)
            return
        cached_state: cython.p_float = (
            cache.values + max(cache.offsets[row], -cache.offsets[row]) + self.padded_width
        )
        if cache.offsets[row] > 0:
            self.step_lstm(cython.NULL, vector, cached_state)
            cache.offsets[row] *= -1
        copy_tiles(state, cached_state, 3 * self.padded_width)

    def compose_word(
        self,
        ids: cython.pointer[cython.const[uint16_t]],
        length: cython.Py_ssize_t,
        cache: cython.pointer[VectorCache],
        vector: cython.p_float,
    ) -> cython.void:
        """Write COMP(c1..cl) of `ids[:length]` to `vector`.

        A word longer than `max_word_length` is composed from its first and last pretokens.
        """
        width: cython.Py_ssize_t = self.width
        n_composed: cython.Py_ssize_t = min(length, self.max_word_length)
        gate_count: cython.Py_ssize_t = n_composed * self.padded_width
        layer: cython.p_const_float = self.gates[n_composed]  # type: ignore[attr-defined]
        characters = cython.declare(cython.p_const_float[MAX_WORD_LENGTH])
        gate_terms = cython.declare(cython.p_float[MAX_WORD_LENGTH])
        scratch = cython.declare(cython.float[GATE_SCRATCH_SIZE])
        gate = cython.declare(cython.float[MAX_LAYER_SIZE])
        concatenated = cython.declare(cython.float[MAX_LAYER_SIZE])
        sums = cython.declare(cython.float[TILE])
        half: cython.float = 0.5
        position: cython.Py_ssize_t
        tile: cython.Py_ssize_t
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        for position in range(n_composed):
            pretoken_id: cython.Py_ssize_t = ids[
                position if 2 * position < n_composed else length - n_composed + position
            ]
            entry: cython.Py_ssize_t = (
                self.n_cached_words
                + (n_composed * (n_composed - 1) // 2 + position) * self.n_ids
                + pretoken_id
            )
            characters[position] = self.characters + pretoken_id * width
            if gate_count <= MAX_UNCACHED_GATES:
                gate_terms[position] = cython.address(scratch[position * gate_count])
            elif cache.offsets[entry]:
                gate_terms[position] = cache.values + cache.offsets[entry]
                continue
            else:
                gate_terms[position] = _add_entry(cache, entry, gate_count)
            _apply_affine(
                layer,
                n_composed * width,
                position * width,
                width,
                characters[position],
                gate_count,
                gate_terms[position],
            )
        for tile in range(gate_count // TILE):
            i = tile * TILE
            memcpy(sums, gate_terms[0] + i, 4 * TILE)
            for position in range(1, n_composed):
                for k in range(TILE):
                    sums[k] += gate_terms[position][i + k]
            for k in range(TILE):
                gate[i + k] = half + half * _tanh(sums[k])
        for position in range(n_composed):
            for i in range(width):
                concatenated[position * width + i] = (
                    gate[position * self.padded_width + i] * characters[position][i]
                )
        _apply_affine(
            self.composers[n_composed],  # type: ignore[attr-defined]
            n_composed * width,
            0,
            n_composed * width,
            concatenated,
            self.padded_width,
            gate,
        )
        for tile in range(self.padded_width // TILE):
            i = tile * TILE
            for k in range(TILE):
                vector[i + k] = _tanh(gate[i + k])

    def step_lstm(
        self, previous_state: cython.p_const_float, vector: cython.p_const_float, state: cython.p_float
    ) -> cython.void:
        """Run one LSTM step on the word `vector`, and write the new `state` with its prediction.

        `previous_state` is NULL for the first word, and may alias `state`.
        """
        width: cython.Py_ssize_t = self.width
        padded_width: cython.Py_ssize_t = self.padded_width
        concatenated = cython.declare(cython.float[MAX_LAYER_SIZE])
        gates = cython.declare(cython.float[MAX_LAYER_SIZE])  # input, output, forget, candidate
        cell = cython.declare(cython.float[TILE])
        half: cython.float = 0.5
        tile: cython.Py_ssize_t
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        copy_tiles(concatenated, vector, padded_width)
        if previous_state:
            copy_tiles(cython.address(concatenated[width]), previous_state, padded_width)
        _apply_affine(
            self.lstm,
            2 * width,
            0,
            2 * width if previous_state else width,
            concatenated,
            4 * padded_width,
            gates,
        )
        for tile in range(4 * padded_width // TILE):
            i = tile * TILE
            for k in range(TILE):
                gates[i + k] = _tanh(gates[i + k])
        for tile in range(padded_width // TILE):
            i = tile * TILE
            if previous_state:
                memcpy(cell, previous_state + padded_width + i, 4 * TILE)
            else:
                memset(cell, 0, 4 * TILE)
            for k in range(TILE):
                cell[k] = (half + half * gates[i + k]) * gates[3 * padded_width + i + k] + (
                    half + half * gates[2 * padded_width + i + k]
                ) * cell[k]
                state[i + k] = (half + half * gates[padded_width + i + k]) * _tanh(cell[k])
            memcpy(state + padded_width + i, cell, 4 * TILE)
        self.predict_next_word(state)

    def predict_next_word(self, state: cython.p_float) -> cython.void:
        """Compute the prediction u + p of `state` from its LSTM output."""
        prediction = cython.declare(cython.float[MAX_WIDTH])
        legality: cython.p_const_float = self.legality
        tile: cython.Py_ssize_t
        i: cython.Py_ssize_t
        k: cython.Py_ssize_t
        _apply_affine(self.predictor, self.width, 0, self.width, state, self.padded_width, prediction)
        for tile in range(self.padded_width // TILE):
            i = tile * TILE
            for k in range(TILE):
                prediction[i + k] = legality[i + k] + _tanh(prediction[i + k])
            memcpy(state + 2 * self.padded_width + i, prediction + i, 4 * TILE)

    def score_word(self, state: cython.p_const_float, vector: cython.p_const_float) -> cython.float:
        """Return (u + p) · w, where u + p is the prediction of `state` and w is `vector`."""
        prediction: cython.p_const_float = state + 2 * self.padded_width
        sums = cython.declare(cython.float[TILE])
        tile: cython.Py_ssize_t
        k: cython.Py_ssize_t
        memset(sums, 0, 4 * TILE)
        for tile in range(self.padded_width // TILE):
            for k in range(TILE):
                sums[k] += prediction[tile * TILE + k] * vector[tile * TILE + k]
        for k in range(4):
            sums[k] = (sums[k] + sums[4 + k]) + (sums[8 + k] + sums[12 + k])
        return (sums[0] + sums[1]) + (sums[2] + sums[3])


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _add_entry(
    cache: cython.pointer[VectorCache], entry: cython.Py_ssize_t, size: cython.Py_ssize_t
) -> cython.p_float:
    """Allocate `size` floats in `cache` for `entry`, and return their address."""
    cache.offsets[entry] = cache.used_size
    cache.used_size += size
    return cache.values + cache.offsets[entry]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _tanh(x: cython.float) -> cython.float:
    """Approximate tanh(`x`) within 1e-4 by Lambert's continued fraction, truncated. It vectorizes."""
    # Typed constants: Cython treats literals as doubles, which would promote the whole expression.
    limit: cython.float = 4.97
    a: cython.float = 135135
    b: cython.float = 17325
    c: cython.float = 378
    d: cython.float = 62370
    e: cython.float = 3150
    f: cython.float = 28
    x = x if x < limit else limit
    x = x if x > -limit else -limit
    square: cython.float = x * x
    return x * (a + square * (b + square * (c + square))) / (a + square * (d + square * (e + square * f)))


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _apply_affine(
    layer: cython.p_const_float,
    n_in: cython.Py_ssize_t,
    first: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    inputs: cython.p_const_float,
    n_out: cython.Py_ssize_t,
    outputs: cython.p_float,
) -> cython.void:
    """Write to `outputs` the contribution of the `count` `inputs` that start at input index `first`.

    `layer` has `n_in` inputs and `n_out` outputs. The bias is included only if `first` is 0.
    """
    sums = cython.declare(cython.float[TILE])  # a fixed size, so that it stays in registers
    tile: cython.Py_ssize_t
    i: cython.Py_ssize_t
    k: cython.Py_ssize_t
    group: cython.Py_ssize_t
    bias_weight: cython.float = first == 0
    for tile in range(n_out // TILE):
        weights: cython.p_const_float = layer + tile * TILE * (1 + n_in)
        for k in range(TILE):
            sums[k] = bias_weight * weights[k]
        weights += (1 + first) * TILE
        for group in range(count // 4):  # unrolled by four to shorten the dependency chain of additions
            x: cython.p_const_float = inputs + 4 * group
            w: cython.p_const_float = weights + 4 * group * TILE
            for k in range(TILE):
                sums[k] += (x[0] * w[k] + x[1] * w[TILE + k]) + (
                    x[2] * w[2 * TILE + k] + x[3] * w[3 * TILE + k]
                )
        for i in range(count // 4 * 4, count):
            for k in range(TILE):
                sums[k] += inputs[i] * weights[i * TILE + k]
        for k in range(TILE):
            outputs[tile * TILE + k] = sums[k]

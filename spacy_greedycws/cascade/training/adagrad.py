"""Logistic regression over gaps, optimized by AdaGrad with one update per sentence."""

import cython
import numpy as np
from cython.cimports.libc.math import expf, sqrtf
from cython.cimports.libc.stdint import int64_t
from cython.cimports.libc.string import memset
from cython.cimports.spacy_greedycws.cascade.boundary_model import (
    N_TEMPLATES,
    N_WINDOW_FEATURES,
    WINDOW_RADIUS,
    count_gaps,
    get_weight_index,
)
from cython.cimports.spacy_greedycws.cascade.lexicon.trie import MAX_NGRAM_LENGTH, N_POSITIONS


@cython.final
@cython.cclass
class AdaGradOptimizer:
    """The boundary model's weights during training, and its training examples.

    Each n-gram match (`starts`, `lengths`) has a row of `features`: indices of weight rows, or 0 for none.
    `masks[length]` selects the positional weights that an n-gram may use. `window_feature_ids` has a row for
    each gap. `targets` is 1 at a boundary, 0 at a non-boundary and -1 at a gap that the rules decided.
    `priors` are added to the logits.
    """

    def __init__(
        self,
        starts: np.ndarray,
        lengths: np.ndarray,
        features: np.ndarray,
        masks: np.ndarray,
        window_feature_ids: np.ndarray,
        targets: np.ndarray,
        priors: np.ndarray,
    ) -> None:
        self.starts, self.lengths, self.features, self.masks = starts, lengths, features, masks
        self.window_feature_ids, self.targets, self.priors = window_feature_ids, targets, priors

    def reset_weights(self, n_features: int, damping: float) -> None:
        """Allocate zero weights for `n_features`, with the squared gradients initialized to `damping`."""
        state = np.zeros((n_features, 2 * N_POSITIONS), dtype=np.float32)
        state[:, N_POSITIONS:] = damping
        self.state = state
        self.window_state = np.tile(np.array([0, damping], np.float32), (N_WINDOW_FEATURES, 1))

    def get_weights(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the n-gram feature weights, (n_features, N_POSITIONS), and the window weights."""
        return np.asarray(self.state)[:, :N_POSITIONS], np.asarray(self.window_state)[:, 0]

    def run_epoch(self, sentences: np.ndarray, rate: cython.float, logits: cython.float[::1]) -> None:
        """Write the `logits` of `sentences`, rows of (start, end). Update the weights unless `rate` is 0."""
        bounds = cython.declare(
            cython.const[int64_t][:, ::1],
            np.hstack([sentences, np.searchsorted(self.starts, sentences.astype(np.int32))]),
        )
        max_length = np.diff(sentences).max(initial=0)
        sums: cython.float[::1] = np.zeros(max_length + 2 * MAX_NGRAM_LENGTH, dtype=np.float32)
        i: cython.Py_ssize_t
        with cython.nogil:
            for i in range(bounds.shape[0]):
                first: cython.Py_ssize_t = bounds[i, 0]
                count: cython.Py_ssize_t = bounds[i, 1] - first
                memset(cython.address(sums[0]), 0, 4 * (count + 2 * MAX_NGRAM_LENGTH))
                self.process_sentence(
                    first,
                    count,
                    bounds[i, 2],
                    bounds[i, 3],
                    rate,
                    cython.address(sums[0]),
                    cython.address(logits[0]),
                )

    def process_sentence(
        self,
        first: cython.Py_ssize_t,
        count: cython.Py_ssize_t,
        first_match: cython.Py_ssize_t,
        last_match: cython.Py_ssize_t,
        rate: cython.float,
        sums: cython.p_float,
        logits: cython.p_float,
    ) -> cython.void:
        """Compute the `logits` of the `count` gaps from `first`, and update the weights unless `rate` is 0.

        `sums[WINDOW_RADIUS + i]` holds the n-gram sum of gap `first + i`, and afterwards its error.
        """
        positional = cython.declare(cython.float[N_POSITIONS])
        row: cython.p_float
        window: cython.p_float
        match: cython.Py_ssize_t
        i: cython.Py_ssize_t
        k: cython.int
        length: cython.int
        for match in range(first_match, last_match):
            memset(positional, 0, 4 * N_POSITIONS)
            for i in range(self.features.shape[1]):
                row = cython.address(self.state[self.features[match, i], 0])
                for k in range(N_POSITIONS):
                    positional[k] += row[k]
            window, length = sums + (self.starts[match] - first), self.lengths[match]
            for k in range(count_gaps(length)):
                window[k] += positional[get_weight_index(k, length)]

        for i in range(-WINDOW_RADIUS, count + MAX_NGRAM_LENGTH):
            error: cython.float = 0
            if 0 < i < count and self.targets[first + i] >= 0:
                logit: cython.float = sums[WINDOW_RADIUS + i] + self.priors[first + i]
                for k in range(N_TEMPLATES):
                    logit += self.window_state[self.window_feature_ids[first + i, k], 0]
                logits[first + i] = logit
                error = 1 / (1 + expf(-logit)) - self.targets[first + i]
                if error * error < 1e-6:  # true of most gaps; the update would be negligible
                    error = 0
            sums[WINDOW_RADIUS + i] = error
        if rate == 0:
            return

        for i in range(count):
            for k in range(N_TEMPLATES if sums[WINDOW_RADIUS + i] else 0):
                row = cython.address(self.window_state[self.window_feature_ids[first + i, k], 0])
                row[1] += sums[WINDOW_RADIUS + i] * sums[WINDOW_RADIUS + i]
                row[0] -= rate * sums[WINDOW_RADIUS + i] / sqrtf(row[1])
        for match in range(first_match, last_match):
            window, length = sums + (self.starts[match] - first), self.lengths[match]
            memset(positional, 0, 4 * N_POSITIONS)
            for k in range(count_gaps(length)):
                positional[get_weight_index(k, length)] += window[k]
            any_error: cython.bint = False
            for k in range(N_POSITIONS):
                positional[k] *= self.masks[length, k]
                any_error |= positional[k] != 0
            for i in range(self.features.shape[1] if any_error else 0):
                if self.features[match, i]:
                    row = cython.address(self.state[self.features[match, i], 0])
                    for k in range(N_POSITIONS):
                        row[N_POSITIONS + k] += positional[k] * positional[k]
                        row[k] -= rate * positional[k] / sqrtf(row[N_POSITIONS + k])

"""Train the boundary model, and merge its weights into the trie."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...text.buffer import LOGIT_SCALE, GapState
from ..boundary_model import (
    N_WINDOW_FEATURES,
    TEMPLATE_SIZE,
    WINDOW_RADIUS,
    BoundaryModel,
    extract_window_features,
)
from ..lexicon.trie import MAX_NGRAM_LENGTH, N_POSITIONS
from ..lexicon.words import Lexicon
from .adagrad import AdaGradOptimizer
from .boundary_features import BucketedFeature, FeatureExtractor, NgramCounts, bucketize_values
from .gold import GoldPretokens
from .lexicon_builder import MinCounts

_N_COUNT_FOLDS = 10


class BoundarySettings(NamedTuple):
    """The field names are the keys of the `boundary` config section."""

    epochs: int
    rate: float
    damping: float
    folds: int
    cut_bias: float
    base_weight: float
    list_bonuses: Sequence[float] = ()  # for each word list, subtracted from the logits inside its words
    unigram_margin: int = 1  # the gaps after a character's own that it scores; 2 lets a surname end a name


class BoundaryTrainer:
    """Trains the boundary model of `lexicon` on `corpus`.

    `types` maps each pretoken id to its coarse character type. `base` is a base model's lexicon and window
    weights, or None. The new weights are fitted to the residuals of the base and added to its weights.
    """

    def __init__(
        self,
        corpus: GoldPretokens,
        lexicon: Lexicon,
        types: np.ndarray,
        settings: BoundarySettings,
        min_counts: MinCounts,
        base: tuple[Lexicon, np.ndarray] | None,
    ) -> None:
        self.settings, self.trie, self.sentences = settings, lexicon.trie, corpus.sentences
        self.n_gaps = len(corpus.gaps)
        positional_weights = self.trie.get_positional_weights()
        self.word_list_flags = flags = np.pad(lexicon.word_list_flags, (0, 1))[lexicon.word_ids]
        external_features = [BucketedFeature(flags, 256)] if flags.any() else []
        if base:
            external_features.append(self._copy_base_weights(base[0]))
        base_scale = settings.base_weight / LOGIT_SCALE
        zero_window_weights = np.zeros(N_WINDOW_FEATURES, dtype=np.int16)
        self.base_positional_weights, self.base_window_weights = (
            base_scale * positional_weights,
            base_scale * (base[1] if base else zero_window_weights),
        )

        starts, lengths, node_indices = self.trie.find_matches(corpus.ids)
        events = _find_count_events(corpus.boundaries, starts, starts + lengths)

        def count_events(part: slice) -> np.ndarray:
            return np.array(
                [
                    np.bincount(node_indices[part][event[part]], minlength=len(positional_weights))
                    for event in events
                ],
                np.int32,
            )

        totals = count_events(slice(None))
        extractor = FeatureExtractor(
            self.trie,
            min_counts,
            external_features,
            totals[0] > 0,
            positional_weights[:, 0].view(np.uint8) & 3,
        )
        self.features = extractor.extract_features(NgramCounts(*totals))
        indices = np.empty((len(node_indices), self.features.indices.shape[1]), dtype=np.int32)
        word_buckets = np.zeros((len(corpus.ids), 3), dtype=np.uint8)
        for fold in np.array_split(self.sentences, min(_N_COUNT_FOLDS, len(self.sentences))):
            part = slice(*np.searchsorted(starts, np.array([fold[0, 0], fold[-1, 1]], np.int32)))
            features = extractor.extract_features(NgramCounts(*(totals - count_events(part))))
            indices[part] = features.indices[node_indices[part]]
            dense_matches = part.start + np.flatnonzero(lengths[part] <= 3)
            word_buckets[starts[dense_matches], lengths[dense_matches] - 1] = features.word_buckets[
                node_indices[dense_matches]
            ]

        window_feature_ids = extract_window_features(corpus.ids, types, word_buckets)
        priors = base_scale * BoundaryModel(self.trie, zero_window_weights, types).compute_logits(corpus.ids)
        priors += self.base_window_weights[window_feature_ids].sum(axis=1)
        targets = np.where(corpus.gaps == GapState.UNKNOWN, corpus.boundaries, -1).astype(np.float32)
        self.optimizer = AdaGradOptimizer(
            starts,
            lengths,
            indices,
            _build_position_masks(settings.unigram_margin),
            window_feature_ids,
            targets,
            priors.astype(np.float32),
        )

    def _copy_base_weights(self, base: Lexicon) -> BucketedFeature:
        """Copy the positional weights of `base` into the trie. Return the bucketed counts of `base`."""
        node_indices = self.trie.find_ngrams(base.trie.decode_ngrams())
        counts = np.zeros(len(self.trie))
        self.trie.get_positional_weights()[node_indices] = base.trie.get_positional_weights()
        counts[node_indices] = np.pad(base.counts, (0, 1))[base.word_ids]
        self.trie.get_positional_weights()[0] = counts[0] = 0
        return bucketize_values(counts, 1, 3, 20, 200)

    def _fit_weights(self, sentences: np.ndarray, rng: np.random.Generator) -> None:
        self.optimizer.reset_weights(self.features.size, self.settings.damping)
        logits = np.empty(self.n_gaps, dtype=np.float32)
        for _ in range(self.settings.epochs):
            self.optimizer.run_epoch(rng.permutation(sentences), self.settings.rate, logits)

    def compute_held_out_logits(self, rng: np.random.Generator) -> np.ndarray:
        """Return the cross-validated logit of each gap, which resembles the scorer's input at inference."""
        logits = np.zeros(self.n_gaps, dtype=np.float32)
        parts = np.array_split(self.sentences, max(self.settings.folds, 2))
        for fold, part in enumerate(parts):
            self._fit_weights(np.concatenate(parts[:fold] + parts[fold + 1 :]), rng)
            self.optimizer.run_epoch(part, 0, logits)
        return _quantize_logits(logits, np.int16)

    def train_model(self, rng: np.random.Generator) -> np.ndarray:
        """Train on all sentences. Write the positional weights to the trie; return the window weights."""
        self._fit_weights(self.sentences, rng)
        weights, window_weights = self.optimizer.get_weights()
        merged = self.base_positional_weights + sum(weights[column] for column in self.features.indices.T)
        for list_index, bonus in enumerate(self.settings.list_bonuses):
            node_indices = np.flatnonzero(self.word_list_flags >> 2 * list_index & 3)
            merged[node_indices] -= bonus * _build_inner_masks(
                np.count_nonzero(self.trie.decode_ngrams()[node_indices], axis=1)
            )
        self.trie.get_positional_weights()[:] = _quantize_logits(merged, np.int8)
        self.trie.get_positional_weights()[:, 0] = self.features.word_buckets
        # Each gap has exactly one feature of this template.
        window_weights[:TEMPLATE_SIZE] += self.settings.cut_bias
        return _quantize_logits(self.base_window_weights + window_weights, np.int16)


def _find_count_events(boundaries: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> NgramCounts:
    """Return, for each match from `starts` to `ends`, whether it increments each of the counts."""
    cumulative_boundaries = np.cumsum(boundaries, dtype=np.int32)
    before, after, no_inner_boundary = (
        boundaries[starts],
        boundaries[ends],
        cumulative_boundaries[ends - 1] == cumulative_boundaries[starts],
    )
    return NgramCounts(
        np.ones_like(no_inner_boundary), before & after & no_inner_boundary, before, after, no_inner_boundary
    )


def _build_position_masks(unigram_margin: int) -> np.ndarray:
    """Return the trainable positional weights for each length: (MAX_NGRAM_LENGTH + 1, N_POSITIONS).

    They are the n-gram's own gaps, plus one on each side for a unigram or bigram. A unigram has
    `unigram_margin` on its right.
    """
    positions = np.arange(N_POSITIONS) - WINDOW_RADIUS
    lengths = np.arange(MAX_NGRAM_LENGTH + 1)[:, None]
    margins = lengths <= 2
    right_margins = np.where(lengths == 1, unigram_margin, margins)
    return ((positions >= 0 - margins) & (positions <= lengths + right_margins)).astype(np.float32)


def _build_inner_masks(lengths: np.ndarray) -> np.ndarray:
    """Return a mask of the positional weights of the inner gaps, for each of the n-gram `lengths`."""
    positions = np.arange(N_POSITIONS) - WINDOW_RADIUS
    return (positions > 0) & (positions < np.minimum(lengths, 5)[:, None])


def _quantize_logits(logits: np.ndarray, dtype: type[np.signedinteger]) -> np.ndarray:
    limit = np.iinfo(dtype).max
    return np.clip(np.round(logits * LOGIT_SCALE), -limit, limit).astype(dtype)

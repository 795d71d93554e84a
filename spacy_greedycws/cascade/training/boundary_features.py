"""The boundary model's n-gram features. One extractor serves training and the final model.

In addition to its own weights, an n-gram shares the weights of its feature classes. During training, the
classes are computed from out-of-fold counts. Otherwise every training word would be in the lexicon, and the
model would overfit to lexicon membership.
"""

from typing import NamedTuple

import numpy as np

from ..lexicon.trie import Trie
from .lexicon_builder import MinCounts

_MAX_END_PRETOKEN_ID = 1500  # ids are sorted by frequency; all higher ids share one class


class NgramCounts(NamedTuple):
    """Occurrence counts of each n-gram, indexed by trie node."""

    total: np.ndarray
    as_word: np.ndarray
    boundary_before: np.ndarray
    boundary_after: np.ndarray
    no_inner_boundary: np.ndarray


class BucketedFeature(NamedTuple):
    values: np.ndarray
    size: int

    def select_nodes(self, node_indices: np.ndarray) -> BucketedFeature:
        return BucketedFeature(self.values[node_indices], self.size)


def bucketize_values(values: np.ndarray, *bin_edges: float) -> BucketedFeature:
    """Return, for each of the `values`, the number of `bin_edges` that are less than or equal to it."""
    buckets = np.zeros(len(values), dtype=np.uint8)
    for bin_edge in bin_edges:
        buckets += values >= bin_edge
    return BucketedFeature(buckets, len(bin_edges) + 1)


class NgramFeatures(NamedTuple):
    indices: np.ndarray  # (n_nodes, n_templates); 0 means no feature
    size: int
    word_buckets: np.ndarray  # 0 to 3 for each node; higher if more of its occurrences are words


class FeatureExtractor:
    """Computes the features of each node of `trie`.

    `external_features` come from word lists or a base model, with 0 for an absent n-gram. `has_own_weights`
    marks the nodes that get individual weights. `base_word_buckets` are a base model's word buckets.
    """

    def __init__(
        self,
        trie: Trie,
        min_counts: MinCounts,
        external_features: list[BucketedFeature],
        has_own_weights: np.ndarray,
        base_word_buckets: np.ndarray,
    ) -> None:
        rows = trie.decode_ngrams()
        self.min_counts, self.external_features, self.base_word_buckets = (
            min_counts,
            external_features,
            base_word_buckets,
        )
        self.own_feature_ids = np.where(has_own_weights, np.arange(len(rows), dtype=np.int32), 0)
        self.lengths = np.count_nonzero(rows, axis=1)
        self.is_external = np.any([feature.values > 0 for feature in external_features], axis=0)
        last = np.arange(len(rows)), np.maximum(self.lengths - 1, 0)
        self.end_pretokens = [
            BucketedFeature(np.minimum(ids, _MAX_END_PRETOKEN_ID), _MAX_END_PRETOKEN_ID + 1)
            for ids in (rows[:, 0], rows[last])
        ]
        suffix_nodes = trie.find_ngrams(np.pad(rows[:, 1:], ((0, 0), (0, 1))))
        rows[last] = 0
        self.affix_nodes = [trie.find_ngrams(rows), suffix_nodes]

    def extract_features(self, counts: NgramCounts) -> NgramFeatures:
        """Return the feature ids and the word bucket of each node, given its `counts`."""
        denominator = np.maximum(counts.total, 1).astype(np.float32)
        # Use count features only if the out-of-fold counts reach `min_counts`. Otherwise an n-gram's presence
        # in the trie would leak information from the held-out fold.
        is_frequent = (counts.as_word >= self.min_counts.as_word) | (
            counts.total >= self.min_counts.get_ngram_thresholds(self.lengths)
        )
        is_frequent |= self.is_external & (counts.total > 0)
        as_word = counts.as_word * is_frequent
        word_fraction = as_word / denominator
        boundary_buckets = [
            bucketize_values(boundary_count / denominator, 0.05, 0.3, 0.7, 0.95)
            for boundary_count in (counts.boundary_before, counts.boundary_after)
        ]
        word_features = [bucketize_values(as_word, 1, 3, 20), bucketize_values(word_fraction, 0.2, 0.6)]
        occurrence_bucket = BucketedFeature(
            np.where(as_word, 3, bucketize_values(counts.total, 1, 3).values), 4
        )
        is_frequent_ngram = is_frequent & (self.lengths > 1)
        templates = [
            (
                as_word > 0,
                [
                    bucketize_values(as_word, 2, 3, 6, 20, 100),
                    bucketize_values(word_fraction, 0.05, 0.2, 0.5, 0.8, 0.95),
                ],
            ),
            (
                is_frequent,
                [
                    bucketize_values(counts.total, 2, 4, 12),
                    *boundary_buckets,
                    bucketize_values(counts.no_inner_boundary / denominator, 0.05, 0.5, 0.95),
                ],
            ),
            (
                is_frequent_ngram,
                [
                    *(feature.select_nodes(nodes) for nodes in self.affix_nodes for feature in word_features),
                    bucketize_values(as_word, 1, 3),
                ],
            ),
            *(
                (is_frequent_ngram, [end_pretoken, bucketize_values(word_fraction, 0.01, 0.5)])
                for end_pretoken in self.end_pretokens
            ),
            *((feature.values > 0, [feature, occurrence_bucket]) for feature in self.external_features),
        ]
        length = bucketize_values(self.lengths, 2, 3, 4, 5, 6)
        columns, n_features = [self.own_feature_ids], len(self.own_feature_ids)
        for mask, factors in templates:
            classes, n_classes = length.values.astype(np.int32), length.size
            for values, size in factors:
                classes, n_classes = classes * size + values, n_classes * size
            columns.append(np.where(mask, n_features + classes, 0))
            n_features += n_classes

        ngram_buckets = np.maximum(bucketize_values(word_fraction, 1e-9, 0.3, 0.8).values, self.is_external)
        word_buckets = np.where(
            self.lengths == 1, bucketize_values(word_fraction, 0.05, 0.25, 0.6).values, ngram_buckets
        )
        if self.base_word_buckets.any():  # fewer than 5 occurrences do not override the base model's bucket
            word_buckets = np.where(
                counts.total < 5, np.maximum(self.base_word_buckets, as_word > 0), word_buckets
            )
        return NgramFeatures(np.stack(columns, axis=1), n_features, word_buckets.astype(np.uint8))

"""TextRank (Mihalcea and Tarau 2004): PageRank over a word co-occurrence graph."""

import numpy as np

_WINDOW_SIZE = 5  # tokens; two words share an edge if they occur in one window
_DAMPING = 0.85
_TOLERANCE = 1e-4  # L1 change in one iteration; the ranks sum to 1
_MAX_ITERATIONS = 100


def compute_textrank(node_ids: np.ndarray, node_weights: np.ndarray) -> np.ndarray:
    """Return the rank of each node. `node_ids` has one id for each token, or -1 for a non-candidate.

    The paper excludes common words by part of speech. Here the random walk instead selects nodes in
    proportion to `node_weights`, which must be positive.
    """
    n_nodes = len(node_weights)
    edge_keys = []
    for distance in range(1, _WINDOW_SIZE):
        left, right = node_ids[:-distance], node_ids[distance:]
        is_edge = (left >= 0) & (right >= 0) & (left != right)
        left, right = left[is_edge].astype(np.int64), right[is_edge].astype(np.int64)
        edge_keys.append(np.minimum(left, right) * n_nodes + np.maximum(left, right))
    edges, counts = np.unique(np.concatenate(edge_keys), return_counts=True)
    endpoints = np.divmod(edges, n_nodes)
    sources, targets = np.concatenate(endpoints), np.concatenate(endpoints[::-1])
    transition_weights = np.tile(counts, 2) * node_weights[targets]
    transition_weights *= _DAMPING / np.bincount(sources, transition_weights, n_nodes)[sources]
    # Restart in proportion to frequency. A uniform restart would favour words that occur once.
    restart = np.bincount(node_ids[node_ids >= 0], minlength=n_nodes) * node_weights
    ranks = restart = restart / restart.sum()
    for _ in range(_MAX_ITERATIONS):
        propagated = np.bincount(targets, transition_weights * ranks[sources], n_nodes)
        ranks, previous = propagated + (1 - propagated.sum()) * restart, ranks
        if np.abs(ranks - previous).sum() < _TOLERANCE:
            break
    return ranks

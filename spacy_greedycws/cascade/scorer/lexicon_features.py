"""The scorer's lexicon features: one byte for each word.

The low bits encode the word's count bucket and the word lists that contain it. Together with a candidate's
length they form its *signature*, which has an embedding, so the scorer can distinguish a listed word from an
out-of-vocabulary one.
"""

import numpy as np

from ..lexicon.words import Lexicon
from .search import HAS_EMBEDDING

_COUNT_BUCKETS = np.repeat(np.arange(4, dtype=np.uint8), [1, 2, 5, 1])  # 0, 1 to 2, 3 to 7, and more
_LIST_BUCKETS = np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3
# One bit for each list that contains the word, and one that is set if it is frequent in any list.
_LIST_BITS = ((_LIST_BUCKETS > 0) @ [4, 8, 16, 32] + 64 * (_LIST_BUCKETS > 1).any(axis=1)).astype(np.uint8)


def compute_lexicon_features(
    counts: np.ndarray, word_list_flags: np.ndarray, n_table_words: int
) -> np.ndarray:
    """Return the feature byte of each word from its `counts` and `word_list_flags`. 0 means no information.

    The first `n_table_words` words get the HAS_EMBEDDING bit.
    """
    features = _COUNT_BUCKETS.take(counts, mode="clip") | _LIST_BITS.take(word_list_flags)
    features[:n_table_words] |= HAS_EMBEDDING
    return features


def compute_held_out_features(
    lexicon: Lexicon, held_out_ids: np.ndarray, n_table_words: int, min_count: int
) -> np.ndarray:
    """Return the features that `lexicon` would have without the occurrences in `held_out_ids`.

    `held_out_ids` are word ids, or -1 for a word that is not in the lexicon. `min_count` is the count that a
    word needs to enter the lexicon. If every gold word were in the lexicon, the scorer would never learn to
    accept an out-of-vocabulary word.
    """
    total_counts = lexicon.counts.astype(np.int64)
    counts = total_counts - np.bincount(held_out_ids[held_out_ids >= 0], minlength=len(total_counts))
    # Saturated counts are lower bounds, so do not reduce them.
    counts[total_counts == np.iinfo(lexicon.counts.dtype).max] = total_counts.max(initial=0)
    counts[(counts < min_count) & (total_counts >= min_count) & (lexicon.word_list_flags == 0)] = 0
    features = compute_lexicon_features(counts, lexicon.word_list_flags, 0)
    if n_table_words:
        features[:n_table_words][counts[:n_table_words] >= total_counts[:n_table_words].min()] |= (
            HAS_EMBEDDING
        )
    return features

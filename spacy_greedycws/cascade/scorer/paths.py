"""The input arrays of the scorer's Thinc layers."""

from typing import NamedTuple

import numpy as np

from ...text.buffer import PADDING_ID


class Words(NamedTuple):
    pretoken_ids: np.ndarray  # (n_words, max_word_length), left-aligned
    lengths: np.ndarray  # (n_words,), at most max_word_length
    rows: np.ndarray  # (n_words,): the row in the word table, or -1
    signatures: np.ndarray  # (n_words,): see lexicon_features.py


class Paths(NamedTuple):
    words: Words
    steps: np.ndarray  # (n_steps,): the concatenated words of all paths, as indices into `words`
    lengths: np.ndarray  # (n_paths,)


def to_paths(ids: np.ndarray, words: np.ndarray, max_word_length: int) -> Paths:
    """Convert `words`, which are rows of (path, start, end, table row, signature), to `Paths`.

    `start` and `end` index the pretoken `ids`.
    """
    _, first_indices, steps = np.unique(
        words[:, 1].astype(np.int64) << 32 | words[:, 2], return_index=True, return_inverse=True
    )
    _, starts, ends, rows, signatures = words[first_indices].T
    lengths = np.minimum(ends - starts, max_word_length)
    positions = np.arange(max_word_length)
    # As in Network.compose_word: the first half of the positions count from the start, the rest from the end.
    indices = (
        np.where(2 * positions < lengths[:, None], starts[:, None], (ends - lengths)[:, None]) + positions
    )
    pretoken_ids = np.append(ids.astype("i"), np.int32(PADDING_ID)).take(indices, mode="clip")
    return Paths(Words(pretoken_ids, lengths, rows, signatures), steps.astype("i"), np.bincount(words[:, 0]))

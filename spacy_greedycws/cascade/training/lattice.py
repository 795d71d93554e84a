"""A training corpus as input to the search, after the boundary model has decided its confident gaps."""

from typing import NamedTuple

import numpy as np

from ...text.buffer import LOGIT_SCALE, PADDING_ID, GapState
from ..lexicon.words import Lexicon
from .gold import GoldPretokens
from .lexicon_builder import extract_ngram_rows


class Lattice(NamedTuple):
    """Pretoken ids and, for each gap, its state, its boundary model logit and its gold label."""

    ids: np.ndarray
    gaps: np.ndarray
    logits: np.ndarray
    boundaries: np.ndarray
    folds: np.ndarray  # for each gap, its row of `lexicon_features`
    lexicon_features: np.ndarray  # (n_folds, n_words)

    def select_sentences(self, spans: np.ndarray) -> Lattice:
        """Return a lattice of the sentences at `spans`, separated by whitespace."""
        lengths = spans[:, 1] - spans[:, 0] + 1
        indices = np.arange(lengths.sum()) + np.repeat(spans[:, 0] - np.cumsum(lengths) + lengths, lengths)
        return Lattice(
            self.ids[indices[:-1]],
            self.gaps[indices],
            self.logits[indices],
            self.boundaries[indices],
            self.folds[indices],
            self.lexicon_features,
        )


def find_word_ids(lexicon: Lexicon, ids: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return the id in `lexicon`, or -1, of each of the `spans` of the pretoken `ids`."""
    return lexicon.word_ids[lexicon.trie.find_ngrams(extract_ngram_rows(ids, spans))]


def build_lattice(
    corpus: GoldPretokens,
    logits: np.ndarray,
    threshold: float,
    folds: np.ndarray,
    lexicon_features: np.ndarray,
) -> Lattice:
    """Decide the gaps of `corpus` whose absolute `logits` exceed `threshold`, as inference does.

    The gold label of such a gap is replaced by the prediction, even if that is incorrect.
    """
    is_confident = (corpus.gaps == GapState.UNKNOWN) & (np.abs(logits) > threshold * LOGIT_SCALE)
    boundaries = np.where(is_confident, logits > 0, corpus.boundaries)
    gaps = corpus.gaps.copy()
    gaps[is_confident] = np.where(boundaries[is_confident], GapState.BOUNDARY, GapState.NO_BOUNDARY)
    return Lattice(
        np.append(corpus.ids, np.uint16(PADDING_ID)), gaps, logits, boundaries, folds, lexicon_features
    )


def close_unreachable_words(lattice: Lattice, max_steps: int, long_words: Lexicon | None) -> None:
    """Set the inner gaps of each gold word that spans more than `max_steps` lattice steps to NO_BOUNDARY.

    Words of the lexicon `long_words` are exempt, because the search can reach them.
    """
    bounds = np.flatnonzero(lattice.boundaries)
    spans = np.column_stack([bounds[:-1], bounds[1:]])
    cumulative_unknown = np.cumsum(lattice.gaps == GapState.UNKNOWN)
    spans = spans[cumulative_unknown[spans[:, 1] - 1] - cumulative_unknown[spans[:, 0]] >= max_steps]
    if long_words and len(long_words.counts):
        word_ids = find_word_ids(long_words, lattice.ids, spans)
        spans = spans[(word_ids < 0) | (lattice.lexicon_features[lattice.folds[spans[:, 0]], word_ids] == 0)]
    for start, end in spans:
        lattice.gaps[start + 1 : end] = GapState.NO_BOUNDARY

"""Conversion of segmented sentences to training arrays."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...core.engine import Engine
from ...core.predictor import Predictor, Stage
from ...text.alphabet import Alphabet
from ...text.buffer import GapState


class GoldPretokens(NamedTuple):
    """The concatenated sentences, separated by one whitespace pretoken. Gap i precedes pretoken i."""

    ids: np.ndarray
    gaps: np.ndarray  # the GapState of each gap after the rules
    boundaries: np.ndarray  # the gold label of each gap, overridden where a rule decided the gap
    sentences: np.ndarray  # (n_sentences, 2): start and exclusive end, in pretokens

    def get_word_spans(self) -> np.ndarray:
        """Return the (start, end) pretoken indices of the gold words: (n_words, 2)."""
        bounds = np.flatnonzero(self.boundaries)
        words = np.column_stack([bounds[:-1], bounds[1:]])
        return words[self.ids[bounds[:-1]] != 0]


def build_gold_pretokens(sentences: Sequence[Sequence[str]], alphabet: Alphabet) -> GoldPretokens:
    """Apply the rules of `alphabet` to `sentences`, and align their word boundaries with the pretokens."""
    texts = list(map("".join, sentences))
    ids, offsets, gaps, _ = Predictor(Engine(alphabet)).predict_pretokens("\n".join(texts), Stage.RULES)
    lengths = np.fromiter(map(len, texts), dtype=np.int64, count=len(texts))
    ends = np.cumsum(lengths + 1) - 1
    word_ends = np.cumsum(np.fromiter(map(len, chain.from_iterable(sentences)), dtype=np.int64))
    word_ends += np.repeat(np.arange(len(texts)), list(map(len, sentences)))
    is_end = np.zeros(offsets[-1] + 1, dtype=bool)
    is_end[word_ends] = True
    spans = np.searchsorted(offsets, np.column_stack([ends - lengths, ends]))
    return GoldPretokens(
        ids, gaps, np.where(gaps == GapState.UNKNOWN, is_end[offsets], gaps == GapState.BOUNDARY), spans
    )

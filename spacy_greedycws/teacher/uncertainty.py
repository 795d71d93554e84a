"""Uncertainty sampling: the teacher's time is best spent where a cascade's logits are nearest to zero."""

from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np

from ..core.predictor import Predictor, Stage
from ..segmenter import Segmenter
from ..text.buffer import LOGIT_SCALE, GapState

_BATCH_SIZE = 20_000  # sequences
_MIN_LENGTH = 12  # a floor on the divisor, or short fragments, which teach little, would rank first


def sort_by_uncertainty(segmenter: Segmenter, sequences: Sequence[str]) -> list[str]:
    """Sort `sequences` by the number of wrong gaps per character that `segmenter` expects, highest first."""
    error_rates: list[float] = []
    for logits, starts in _predict_batches(segmenter, sequences):
        errors = np.nan_to_num(0.5 - 0.5 * np.tanh(np.abs(logits) / 2))
        lengths = np.diff(starts, append=len(logits)) - 1
        error_rates += (np.add.reduceat(errors, starts) / lengths.clip(_MIN_LENGTH)).tolist()
    return [sequences[index] for index in np.argsort(np.negative(error_rates), kind="stable").tolist()]


def predict_gap_logits(segmenter: Segmenter, sequences: Sequence[str]) -> Iterator[np.ndarray]:
    """Yield the boundary model's logits for each sequence: (len(sequence) + 1,), 0 where a rule decides."""
    for logits, starts in _predict_batches(segmenter, sequences):
        yield from np.split(np.nan_to_num(logits), starts[1:])


def _predict_batches(
    segmenter: Segmenter, sequences: Sequence[str]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield each batch's concatenated logits, NaN where a rule decides, and the offset of each sequence."""
    predictor = Predictor(segmenter.model.engine)
    for batch in batched(sequences, _BATCH_SIZE, strict=False):
        text = "\n".join(batch)
        is_unknown = predictor.predict_pretokens(text, Stage.RULES)[2] == GapState.UNKNOWN
        _, offsets, _, pretoken_logits = predictor.predict_pretokens(text, Stage.BOUNDARY_MODEL)
        logits = np.full(len(text) + 1, np.nan, np.float32)
        logits[offsets[is_unknown]] = pretoken_logits[is_unknown] / LOGIT_SCALE
        yield logits, np.cumsum([0, *(len(sequence) + 1 for sequence in batch[:-1])])

"""A vectorized `Scorer.score_tokenization`, because training evaluates often."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..evaluation import Spans, match_spans


def score_tokens(examples: Iterable[Example]) -> dict[str, float | None]:
    """Return spaCy's token accuracy, precision, recall and F-score on the `examples` with known spaces."""
    scored = [example for example in examples if not example.reference.has_unknown_spaces]
    predicted = _collect_token_spans([example.predicted for example in scored])
    gold = _collect_token_spans([example.reference for example in scored])
    if not len(predicted.starts) or not len(gold.starts):
        return dict.fromkeys(["token_acc", "token_p", "token_r", "token_f"])
    matches = match_spans(predicted, gold)
    n_correct = int(matches.same.sum())
    score = PRFScore(tp=n_correct, fp=len(predicted.starts) - n_correct, fn=len(gold.starts) - n_correct)
    return {
        "token_acc": float(matches.inside.mean()),
        "token_p": score.precision,
        "token_r": score.recall,
        "token_f": score.fscore,
    }


def _collect_token_spans(docs: list[Doc]) -> Spans:
    """Return the offsets of the non-whitespace tokens of `docs`, with the Doc's index in the high bits."""
    arrays = [doc.to_array([IDX, LENGTH, IS_SPACE]) for doc in docs]
    starts, lengths, is_space = np.concatenate([np.empty((0, 3)), *arrays]).astype(np.int64).T
    starts += np.repeat(np.arange(len(docs)) << 32, [len(doc) for doc in docs])
    return Spans(starts[is_space == 0], (starts + lengths)[is_space == 0])

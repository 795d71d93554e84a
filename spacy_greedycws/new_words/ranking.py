"""Score the candidate words, filter them, and rank the remaining ones."""

import json
from collections.abc import Iterable
from importlib.resources import files
from typing import NamedTuple

import numpy as np

from ..errors import InputError, Parameter
from ..segmenter import Segmenter
from .features import Features, extract_features
from .filters import DEFAULT_MIN_SCORE, filter_affixed_words, filter_particle_phrases, filter_substrings
from .lexicon_statistics import LexiconStatistics
from .text_chunks import iter_text_chunks

MAX_NEW_WORD_LENGTH = 8
_DEFAULT_MIN_COUNT = 3


class NewWord(NamedTuple):
    word: str
    occurrences: int
    score: float  # the estimated probability that it is a word


class Ranker(NamedTuple):
    """A network with one hidden layer. `python -m scripts.fit_ranker` writes its weights."""

    weights: dict[str, list[float]]  # for each feature name, its weights to the hidden layer
    biases: list[float]
    output_weights: list[float]
    output_bias: float

    @classmethod
    def load(cls) -> Ranker:
        return cls(**json.loads(files(__package__).joinpath("ranker.json").read_bytes()))

    def compute_scores(self, features: Features) -> np.ndarray:
        """Return the probability that each candidate is a word, given its `features`."""
        inputs = np.array([features[name] for name in self.weights], np.float32).T
        hidden = (inputs @ np.array(list(self.weights.values()), np.float32) + self.biases).clip(0)
        return np.exp(-np.logaddexp(0, -(hidden @ self.output_weights + self.output_bias)))


def find_new_words(
    texts: Iterable[str],
    segmenter: Segmenter | None = None,
    *,
    top: int | None = None,
    min_count: int = _DEFAULT_MIN_COUNT,
    min_score: float = DEFAULT_MIN_SCORE,
    max_length: int = 6,
    listed: bool = True,
) -> list[NewWord]:
    """Return the probable words of `texts` that the model splits or has not learned, highest score first.

    The result has at most `top` words, each with at least `min_count` occurrences, a score of at least
    `min_score` and at most `max_length` characters. Entries of the user dictionary of `segmenter` are
    excluded. If `listed` is false, so are the words that the model has only from a word list. `segmenter`
    defaults to the bundled model.
    """
    if isinstance(texts, str):
        texts = [texts]
    if top is not None and top < 1:
        raise InputError(Parameter("top"), f" must be at least 1, got {top}.")
    if min_count < 2:
        raise InputError(Parameter("min_count"), f" must be at least 2, got {min_count}.")
    if not 2 <= max_length <= MAX_NEW_WORD_LENGTH:
        raise InputError(
            Parameter("max_length"), f" must be between 2 and {MAX_NEW_WORD_LENGTH}, got {max_length}."
        )
    segmenter = segmenter or Segmenter.load()
    statistics, ranker = LexiconStatistics(segmenter.model), Ranker.load()
    totals: dict[str, tuple[int, float]] = {}  # each word's occurrence count and the sum of its scores
    for chunk in iter_text_chunks(texts, segmenter, statistics):
        groups = list(extract_features(chunk, statistics, min(min_count, _DEFAULT_MIN_COUNT), max_length))
        all_scores = [ranker.compute_scores(group.features) for group in groups]
        filter_particle_phrases(groups, all_scores, statistics)
        filter_affixed_words(groups, all_scores, statistics)
        filter_substrings(groups, all_scores, len(chunk.chars))
        for group, scores in zip(groups, all_scores, strict=True):
            is_selected = (scores >= min_score) & (listed | (group.training_counts != 0))
            # Also accumulate low scores from later chunks, or one outlier chunk could list a phrase.
            is_selected |= np.fromiter(map(totals.__contains__, group.words), bool)
            for i in np.flatnonzero(is_selected).tolist():
                count, total = totals.get(word := group.words[i], (0, 0.0))
                totals[word] = (
                    count + group.counts.item(i),
                    total + group.counts.item(i) * max(scores.item(i), 0),
                )
    new_words = [
        NewWord(word, count, total / count)
        for word, (count, total) in totals.items()
        if count >= min_count and total / count >= min_score and segmenter.strength_of(word) is None
    ]
    return sorted(new_words, key=lambda new_word: (-new_word.score, new_word.word))[:top]

"""Candidate words and their features, from a raw text, its segmentation and the model's lexicon."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..text.character_types import CHARACTER_TYPES, CharacterType  # type: ignore[attr-defined]
from .context_features import MAX_COUNT, ContextFeatureExtractor, Features
from .lexicon_statistics import (
    BEGIN_TAG,
    END_TAG,
    INSIDE_TAG,
    NOT_IN_LEXICON,
    LexiconStatistics,
    extract_ngrams,
)
from .ngrams import Occurrences
from .text_chunks import TextChunk

_MIN_SPLIT_RATE = 0.05  # a trained word is a candidate only if the model splits it at this rate or more
_MIN_KEYNESS = 1  # the log ratio to the background rate that an n-gram needs if it is never a single token


class Candidates(NamedTuple):
    """Candidate words of one length. `occurrences` are those at which a dictionary entry would apply."""

    words: list[str]
    ngrams: np.ndarray  # `words` as rows of code points
    occurrences: Occurrences
    counts: np.ndarray  # of all occurrences
    training_counts: np.ndarray
    features: Features


def extract_features(
    chunk: TextChunk, statistics: LexiconStatistics, min_count: int, max_length: int
) -> Iterator[Candidates]:
    """Yield the candidates of `chunk` for each length from 2 to `max_length`.

    A candidate occurs at least `min_count` times, and either has no training count or is sometimes split by
    the model.
    """
    chars = chunk.chars
    inside_lexicon_word = chunk.inside_lexicon_word
    context_extractor = ContextFeatureExtractor(chunk, statistics)
    for repeated, single_token_counts in context_extractor.iter_repeated_ngrams(min_count, max_length):
        length, starts = repeated.length, repeated.starts
        applicable = repeated.select_occurrences(
            ~(inside_lexicon_word[starts] | inside_lexicon_word[length:][starts])
        )
        mask = (applicable.counts >= min_count) & (3 * applicable.counts >= repeated.counts)
        occurrences = applicable.select_ngrams(mask)
        counts = repeated.counts[mask]
        single_token_counts = single_token_counts[mask]

        ngrams = extract_ngrams(chars, occurrences.get_first_starts(), length)
        training_counts = statistics.get_training_counts(ngrams)
        background_rates = statistics.get_bigram_log_rates(ngrams)
        single_token_rates, log_rates = single_token_counts / occurrences.counts, np.log(counts / len(chars))
        mask = (training_counts <= 0) | (single_token_rates <= 1 - _MIN_SPLIT_RATE)
        mask &= (single_token_rates > 0) | (log_rates - background_rates.min(axis=1) >= _MIN_KEYNESS)
        if not mask.any():
            continue
        occurrences, ngrams = occurrences.select_ngrams(mask), ngrams[mask]
        counts, training_counts = counts[mask], training_counts[mask]
        features = {
            "log_count": np.log(occurrences.counts.clip(max=MAX_COUNT)),
            "applicable_fraction": occurrences.counts / counts,
            "single_token_rate": single_token_rates[mask],
            "is_ever_single_token": single_token_rates[mask] > 0,
            "dispersion": occurrences.compute_dispersion(len(chars)),
            **_extract_rate_features(
                log_rates[mask], background_rates[mask], ngrams, training_counts, statistics
            ),
            **_extract_character_features(ngrams, statistics),
            **context_extractor.extract_features(occurrences, ngrams, counts),
        }
        words = ngrams.view(f"U{length}").ravel().tolist()
        yield Candidates(words, ngrams, occurrences, counts, training_counts, features)


def _extract_rate_features(
    log_rates: np.ndarray,
    background_rates: np.ndarray,
    ngrams: np.ndarray,
    training_counts: np.ndarray,
    statistics: LexiconStatistics,
) -> Features:
    """Return features that compare the `log_rates` of `ngrams` with their expected rates in general text."""
    in_lexicon = training_counts != NOT_IN_LEXICON
    return {
        "in_lexicon": in_lexicon,
        "log_training_count": np.log1p(training_counts.clip(0, MAX_COUNT)),
        "log_rate_over_split": (log_rates - statistics.compute_split_log_probabilities(ngrams)).clip(-5, 20),
        "log_rate_over_training": in_lexicon
        * (log_rates - statistics.compute_word_log_rates(training_counts)),
        "min_bigram_log_rate": background_rates.min(axis=1),
        "max_bigram_log_rate": background_rates.max(axis=1),
        "keyness": log_rates - background_rates.min(axis=1),
    }


def _extract_character_features(ngrams: np.ndarray, statistics: LexiconStatistics) -> Features:
    """Return the features that depend only on the characters of `ngrams`."""
    n_ngrams, length = ngrams.shape
    tags = [BEGIN_TAG, *[INSIDE_TAG] * (length - 2), END_TAG]
    tag_log_probabilities = statistics.get_tag_log_probabilities(ngrams)[:, np.arange(length), tags]
    return {
        **{f"has_length_{n}": np.full(n_ngrams, length == n) for n in (2, 3, 4)},
        "position_log_probability": tag_log_probabilities.mean(axis=1),
        "max_standalone_log_rate": statistics.get_standalone_log_rates(ngrams).max(axis=1),
        "starts_with_common_surname": statistics.is_common_surname[ngrams[:, 0]] & (length <= 3),
        "starts_with_any_surname": statistics.is_any_surname[ngrams[:, 0]] & (length <= 3),
        "has_inner_surname": statistics.is_common_surname[ngrams[:, 2:-1]].any(axis=1),
        "given_name_score": statistics.get_name_scores(ngrams[:, 1:]).mean(axis=1),
        "numeral_fraction": (CHARACTER_TYPES[ngrams] == CharacterType.NUMERAL).mean(axis=1),
        "has_reduplication": (ngrams[:, 1:] == ngrams[:, :-1]).any(axis=1),
    }

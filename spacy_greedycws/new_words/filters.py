"""Filters that reject candidates regardless of their score.

Each filter takes the candidate `groups`, in order of length, and overwrites their `scores` in place.
"""

import numpy as np

from ..text.alphabet import to_code_points
from .features import Candidates
from .lexicon_statistics import NOT_IN_LEXICON, LexiconStatistics

DEFAULT_MIN_SCORE = 0.5
REJECTED_SCORE = -1
_MIN_INDEPENDENT_FRACTION = 0.2  # of a word's occurrences, the fraction outside the longer n-gram
# The verbs, adverbs and particles that are most often adjacent to a name.
_WORD_SUFFIXES = to_code_points(
    "道说问答见听看望笑想叫喊便也又就才却都还已正忙将把被在与和对向是有的了着过等一不这那上里内们"
)
_WORD_PREFIXES = to_code_points("见问说叫让给向对和与跟同把被将在从到是有的了着这那此众每该")
# These sets are smaller, because almost any character can be half of a name.
_CHARACTER_SUFFIXES = to_code_points("上里内边了着过的们")
_CHARACTER_PREFIXES = to_code_points("这那此每该被")


def filter_particle_phrases(
    groups: list[Candidates], scores: list[np.ndarray], statistics: LexiconStatistics
) -> None:
    """Reject a character plus a particle, such as 榻上 or 此旨. A surname plus a suffix may be a name."""
    for group, group_scores in zip(groups, scores, strict=True):
        if group.occurrences.length == 2:
            first, last = statistics.normalization_table[group.ngrams].T
            is_phrase = np.isin(last, _CHARACTER_SUFFIXES) & ~statistics.is_common_surname[first]
            is_phrase |= np.isin(first, _CHARACTER_PREFIXES)
            group_scores[is_phrase] = REJECTED_SCORE


def filter_affixed_words(
    groups: list[Candidates], scores: list[np.ndarray], statistics: LexiconStatistics
) -> None:
    """Reject a word plus a verb or particle, such as 段誉道. Lexicon words, such as 消化道, are exempt."""
    accepted_words: set[str] = set()
    for group, group_scores in zip(groups, scores, strict=True):
        sides = ("right", -1, slice(-1), _WORD_SUFFIXES), ("left", 0, slice(1, None), _WORD_PREFIXES)
        for side, end, remainder, characters in sides if group.occurrences.length > 2 else ():
            is_affixed = np.isin(statistics.normalization_table[group.ngrams[:, end]], characters)
            is_affixed &= group.training_counts == NOT_IN_LEXICON
            is_affixed &= group.features[f"{side}_remainder_log_fraction"] <= np.log(
                1 - _MIN_INDEPENDENT_FRACTION
            )
            remainder_in_lexicon = group.features[f"{side}_remainder_in_lexicon"]
            for i in np.flatnonzero(is_affixed).tolist():
                if remainder_in_lexicon[i] or group.words[i][remainder] in accepted_words:
                    group_scores[i] = REJECTED_SCORE
        accepted_words.update(
            group.words[i] for i in np.flatnonzero(group_scores >= DEFAULT_MIN_SCORE).tolist()
        )


def filter_substrings(groups: list[Candidates], scores: list[np.ndarray], n_chars: int) -> None:
    """Reject an n-gram that rarely occurs outside a longer accepted word, such as 正淳 in 段正淳."""
    # For each character, the remaining length of the accepted word that covers it.
    covered_lengths = np.zeros(n_chars, np.int8)
    for group, group_scores in zip(reversed(groups), reversed(scores), strict=True):
        occurrences = group.occurrences
        is_independent = covered_lengths[occurrences.starts] < occurrences.length
        group_scores[occurrences.mean_per_ngram(is_independent) < _MIN_INDEPENDENT_FRACTION] = REJECTED_SCORE
        starts = occurrences.starts[occurrences.repeat_per_occurrence(group_scores >= DEFAULT_MIN_SCORE)]
        for offset in range(occurrences.length):
            covered_lengths[starts + offset] = covered_lengths[starts + offset].clip(
                occurrences.length - offset
            )

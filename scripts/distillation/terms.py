"""Select the technical terms and common nouns that the student should know, from the word lists."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from spacy_greedycws.text.character_types import HAN_RANGES

from .lists import read_cedict, read_jieba, read_list

FIELD_MIN_COUNTS = {"medicine": 0, "food": 10, "it": 30, "cars": 0, "finance": 10, "law": 100, "animals": 100}
_TERM = re.compile(f"[{HAN_RANGES}]{{2,8}}")
_TITLE_LENGTHS = range(3, 7)
_MAX_TITLE_COUNT = 45_000


def find_terms(list_directory: Path) -> list[str]:
    """Return slang, the terms of each field, and encyclopedia titles. Many are phrases of several words."""
    terms = dict.fromkeys(read_list(list_directory, "slang_*"))
    for field, min_count in FIELD_MIN_COUNTS.items():
        counts = read_list(list_directory, f"{field}_*")
        terms |= {term: None for term, count in counts.items() if count >= min_count}
    terms |= dict.fromkeys(_select_titles(list_directory))
    return [term for term in terms if _TERM.fullmatch(term)]


def _select_titles(list_directory: Path) -> list[str]:
    """Return the unlisted titles that are in both Wikipedia and Wiktionary, or that most resemble terms.

    Most titles name people, places, works and species. A naive Bayes model over their characters ranks them.
    """
    jieba, cedict = read_jieba(), read_cedict()
    wikipedia = read_list(list_directory, "titles_zhwiki")
    wiktionary = read_list(list_directory, "titles_zhwiktionary")
    people = read_list(list_directory, "people_*")
    titles = [
        title
        for title in wikipedia
        if len(title) in _TITLE_LENGTHS and title not in cedict and title not in people
    ]
    nouns = [word for word in cedict if len(word) > 2 and word in jieba and jieba[word].tag == "n"]
    term_rates = _compute_feature_rates([*nouns, *read_list(list_directory, "medicine_*")])
    title_rates = _compute_feature_rates(titles)
    log_odds = {
        feature: math.log((term_rates.get(feature, 0) + 1e-5) / (rate + 1e-5))
        for feature, rate in title_rates.items()
    }

    def score_title(title: str) -> float:
        features = _extract_features(title)
        return math.inf if title in wiktionary else sum(map(log_odds.__getitem__, features)) / len(features)

    return sorted(titles, key=score_title, reverse=True)[:_MAX_TITLE_COUNT]


def _extract_features(word: str) -> list[str]:
    """The last character says what kind of thing a word names, so it is a second feature."""
    return [*word, f"{word[-1]}$"]


def _compute_feature_rates(words: Iterable[str]) -> dict[str, float]:
    counts = Counter(feature for word in words for feature in _extract_features(word))
    total = counts.total()
    return {feature: count / total for feature, count in counts.items()}

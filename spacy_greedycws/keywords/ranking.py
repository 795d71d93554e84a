"""Select the keyword candidates among a text's words, weight them and return the best."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Set
from functools import lru_cache
from itertools import count
from operator import itemgetter
from typing import Literal, NamedTuple

import numpy as np

from ..errors import InputError, Parameter
from ..text.rules.urls import contains_link
from ..user.entries import validate_list
from ..user.stop_words import to_stop_word_set
from .function_words import is_content_word
from .idf import IdfTable, load_bundled_table
from .textrank import compute_textrank

type Method = Literal["tfidf", "textrank"]

_IDF_CACHE_SIZE = 1 << 15
_MIN_NODE_WEIGHT = 1e-9  # for a word whose IDF is 0


class Keyword(NamedTuple):
    word: str
    weight: float


def rank_keywords(
    words: Iterable[str],
    *,
    top: int | None = 20,
    method: Method = "tfidf",
    stop_words: Collection[str] | None = None,
    idf: Mapping[str, float] | None = None,
) -> list[Keyword]:
    """Return the `top` keywords among `words`, by descending weight and then by first occurrence.

    `method` selects the weighting, `stop_words` are excluded, and `idf` replaces the bundled table.
    """
    validate_list(words, "words")
    if method not in _METHODS:
        raise InputError(Parameter("method"), f" must be tfidf or textrank, got {method!r}.")
    if top is not None and top < 1:
        raise InputError(Parameter("top"), f" must be at least 1, or None for every keyword, got {top}.")
    stop_words = to_stop_word_set(() if stop_words is None else stop_words)
    if not isinstance(idf, IdfTable | None):
        if not isinstance(idf, Mapping):
            raise InputError(
                f"idf must map words to numbers, got {type(idf).__name__}. For a file, pass read_idf(path)."
            )
        idf = IdfTable(idf)
    weights = _METHODS[method](words, stop_words, idf)
    return list(map(Keyword._make, sorted(weights.items(), key=itemgetter(1), reverse=True)[:top]))


def _compute_tfidf_weights(
    words: Iterable[str], stop_words: Set[str], table: IdfTable | None
) -> dict[str, float]:
    """Weight each candidate by its relative frequency among the candidates, times its IDF."""
    counts = Counter(words)
    candidates = _select_candidates(counts, stop_words, table)
    total = sum(map(counts.__getitem__, candidates))
    return {word: counts[word] * idf / total for word, idf in candidates.items()}


def _compute_textrank_weights(
    words: Iterable[str], stop_words: Set[str], table: IdfTable | None
) -> dict[str, float]:
    """Weight each candidate by its TextRank, scaled to a maximum of 1."""
    word_ids: defaultdict[str, int] = defaultdict(count().__next__)
    token_ids = np.fromiter(map(word_ids.__getitem__, words), np.int32)
    if not (candidates := _select_candidates(word_ids, stop_words, table)):
        return {}
    node_ids = np.full(len(word_ids), -1, np.int32)
    node_ids[[word_ids[word] for word in candidates]] = np.arange(len(candidates))
    ranks = compute_textrank(node_ids[token_ids], np.maximum(list(candidates.values()), _MIN_NODE_WEIGHT))
    return dict(zip(candidates, (ranks / ranks.max()).tolist(), strict=True))


_METHODS = {"tfidf": _compute_tfidf_weights, "textrank": _compute_textrank_weights}


def _select_candidates(
    unique_words: Iterable[str], stop_words: Set[str], table: IdfTable | None
) -> dict[str, float]:
    """Return the keyword candidates among `unique_words`, each with its IDF."""
    return {
        word: idf if table is None else table.get(word, table.median)
        for word in unique_words
        if len(word) > 1
        and (idf := _get_bundled_idf(word)) is not None
        and word not in stop_words
        and word.lower() not in stop_words
    }


@lru_cache(_IDF_CACHE_SIZE)
def _get_bundled_idf(word: str) -> float | None:
    """Return the bundled IDF of `word`, or None if it can never be a keyword."""
    if _is_link(word):
        return None
    table = load_bundled_table()
    return table.get(word, table.median) if is_content_word(table.normalize_word(word)) else None


def _is_link(word: str) -> bool:
    if word.isalnum():
        return False
    # The rules need context to find a Chinese handle, and take Vue.js for a host, though .js is no domain.
    return word.startswith(("@", "＠")) or contains_link(
        word.removesuffix(".js") if word[:-3].isalnum() else word
    )

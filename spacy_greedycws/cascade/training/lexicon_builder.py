"""Build a lexicon from a corpus, word lists and an optional base model."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from ...errors import InputError
from ...text.alphabet import Alphabet
from ...user.word_lists import read_rows
from ..lexicon.trie import MAX_NGRAM_LENGTH, build_trie
from ..lexicon.words import Lexicon
from .gold import GoldPretokens, build_gold_pretokens

_MAX_WORD_LISTS = 4  # two bits each


class MinCounts(NamedTuple):
    """The occurrences that a string needs to enter the trie. The field names are config keys."""

    as_word: int = 1
    ngrams: Sequence[int] = ()  # for lengths 2, 3 and 4

    def get_ngram_thresholds(self, lengths: np.ndarray) -> np.ndarray:
        """Return the minimum n-gram count for each of the `lengths`."""
        return np.array([1, 1, *self.ngrams[:3], np.inf]).take(lengths, mode="clip")


def read_word_lists(paths: Sequence[str]) -> dict[str, int]:
    """Return the flags of each word in the word lists at `paths`.

    Each list has two bits: 0 if it does not contain the word, else a bucket of the word's frequency, 1 to 3.
    """
    if len(paths) > _MAX_WORD_LISTS:
        raise InputError(
            f"word_lists must have at most {_MAX_WORD_LISTS} files, got {len(paths)}. Merge some of them."
        )
    flags: dict[str, int] = {}
    for list_index, path in enumerate(paths):
        entries = list(read_rows(path))
        frequencies = np.array([entry.frequency or 0 for entry in entries], dtype=float)
        buckets: Any = (
            1 + np.searchsorted(np.quantile(frequencies, [0.6, 0.9]), frequencies) if entries else []
        )
        for entry, bucket in zip(entries, buckets, strict=True):
            flags[entry.word] = flags.get(entry.word, 0) | int(bucket) << 2 * list_index
    return flags


def extract_ngram_rows(ids: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return the n-grams at the `spans` of `ids`: (n_spans, MAX_NGRAM_LENGTH).

    The row of an n-gram that is too long or contains whitespace is all zeros.
    """
    starts, lengths = spans[:, 0], spans[:, 1] - spans[:, 0]
    rows = np.zeros((len(spans), MAX_NGRAM_LENGTH), dtype=np.uint16)
    active_indices = np.flatnonzero(lengths <= MAX_NGRAM_LENGTH)
    for position in range(MAX_NGRAM_LENGTH):
        active_indices = active_indices[lengths[active_indices] > position]
        rows[active_indices, position] = ids[starts[active_indices] + position]
    rows[np.count_nonzero(rows, axis=1) < lengths] = 0
    return rows


def _find_frequent_ngrams(ids: np.ndarray, min_counts: Sequence[int]) -> np.ndarray:
    parts = [np.zeros((0, MAX_NGRAM_LENGTH), dtype=np.uint16)]
    for length, min_count in enumerate(min_counts[:3], start=2):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(ids, (0, length)), length)
        packed = np.zeros((len(windows), 4), dtype=np.uint16)
        packed[:, :length] = windows
        keys, counts = np.unique(packed.view(np.uint64), return_counts=True)
        rows = keys[counts >= min_count].view(np.uint16).reshape(-1, 4)
        parts.append(np.pad(rows[rows[:, :length].all(axis=1)], ((0, 0), (0, MAX_NGRAM_LENGTH - 4))))
    return np.concatenate(parts)


def _count_rows(rows: np.ndarray, n_ids: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct `rows` and their counts. A trie finds them much faster than sorting does."""
    trie = build_trie(rows, n_ids)
    counts = np.bincount(trie.find_ngrams(rows), minlength=len(trie))
    return trie.decode_ngrams()[counts > 0], counts[counts > 0]


def build_lexicon(
    corpus: GoldPretokens,
    alphabet: Alphabet,
    min_counts: MinCounts,
    word_list_flags: Mapping[str, int],
    base: Lexicon | None,
    n_base_table_words: int,
) -> Lexicon:
    """Build the lexicon of `corpus`, the words of `word_list_flags`, and `base`.

    The first `n_base_table_words` words of `base` keep their ids. The words of the corpus follow, most
    frequent first, and then the remaining words.
    """
    n_ids = len(alphabet)
    entries = build_gold_pretokens([[word] for word in word_list_flags], alphabet)
    corpus_rows, list_rows = (
        extract_ngram_rows(corpus.ids, corpus.get_word_spans()),
        extract_ngram_rows(entries.ids, entries.sentences),
    )
    corpus_rows, row_counts = _count_rows(corpus_rows, n_ids)
    frequent = [
        corpus_rows[row_counts >= min_counts.as_word],
        _find_frequent_ngrams(corpus.ids, min_counts.ngrams),
    ]
    trie = build_trie(
        np.concatenate([*frequent, list_rows, *([base.trie.decode_ngrams()] if base else [])]), n_ids
    )

    counts = np.bincount(trie.find_ngrams(corpus_rows), row_counts, len(trie)).astype(np.int64)
    flags = np.zeros(len(trie), dtype=np.uint8)
    np.bitwise_or.at(
        flags, trie.find_ngrams(list_rows), np.fromiter(word_list_flags.values(), dtype=np.uint8)
    )
    ranks = np.where((counts > 0) | (flags > 0), -counts, 1)  # 1 marks a non-word
    if base:
        base_nodes = trie.find_ngrams(base.decode_words())
        ranks[base_nodes] = np.minimum(ranks[base_nodes], 0)
        ranks[base_nodes[:n_base_table_words]] = np.arange(n_base_table_words) - 2**40
        counts[base_nodes] += base.counts
        flags[base_nodes] = np.where(flags[base_nodes], flags[base_nodes], base.word_list_flags)
    ranks[0] = 1
    word_nodes = np.argsort(ranks, kind="stable")[: np.count_nonzero(ranks < 1)]
    word_ids = np.full(len(trie), -1, dtype=np.int32)
    word_ids[word_nodes] = np.arange(len(word_nodes))
    return Lexicon(trie, word_ids, np.minimum(counts[word_nodes], 65535).astype(np.uint16), flags[word_nodes])

"""Count the repeated n-grams of a text, and compute their cohesion and branching entropy."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

NON_HAN_ID = 0  # replaces every character that a new word cannot contain
_CHARACTER_BITS = 18  # enough for every Han character
_OFFSET_BITS = 23  # enough for every offset in a TextChunk
_MAX_DISTANCE = 20_000  # in characters; larger distances between occurrences are clipped to this


class Occurrences(NamedTuple):
    """The occurrences of the repeated n-grams of one length. N-gram ids are consecutive from 0."""

    length: int
    counts: np.ndarray  # (n_ngrams,)
    starts: np.ndarray  # (n_occurrences,): text offsets, sorted by n-gram id and then by offset

    def repeat_per_occurrence(self, values: np.ndarray) -> np.ndarray:
        """Expand `values` from (n_ngrams,) to (n_occurrences,)."""
        return values.repeat(self.counts)

    def get_ngram_ids(self) -> np.ndarray:
        """Return the n-gram id of each occurrence."""
        return self.repeat_per_occurrence(np.arange(len(self.counts)))

    def select_ngrams(self, mask: np.ndarray) -> Occurrences:
        """Return the n-grams that `mask` (n_ngrams,) selects, with new consecutive ids."""
        return Occurrences(self.length, self.counts[mask], self.starts[self.repeat_per_occurrence(mask)])

    def select_occurrences(self, mask: np.ndarray) -> Occurrences:
        """Return the same n-grams with only the occurrences that `mask` (n_occurrences,) selects.

        The other methods require nonzero counts, so call `select_ngrams` on the result first.
        """
        return Occurrences(self.length, self.sum_per_ngram(mask), self.starts[mask])

    def sum_per_ngram(self, values: np.ndarray) -> np.ndarray:
        """Sum `values` (n_occurrences,) over the occurrences of each n-gram."""
        return np.add.reduceat(values, self._get_group_starts())

    def mean_per_ngram(self, values: np.ndarray) -> np.ndarray:
        return self.sum_per_ngram(values) / self.counts

    def is_single_token(self, boundaries: np.ndarray) -> np.ndarray:
        """Return whether each occurrence is one token. `boundaries` marks each token's first character."""
        is_token = boundaries[self.starts] & boundaries[self.length :][self.starts]
        for offset in range(1, self.length):
            is_token &= ~boundaries[offset:][self.starts]
        return is_token

    def compute_dispersion(self, n_chars: int) -> np.ndarray:
        """Return each n-gram's mean log distance between occurrences, minus that of uniform spacing.

        `n_chars` is the length of the text. The value is low for names and terms, which occur in bursts.
        """
        distances = np.diff(self.starts, prepend=0).clip(1, _MAX_DISTANCE)
        distances[self._get_group_starts()] = 1
        uniform_distances = (n_chars / self.counts).clip(max=_MAX_DISTANCE)
        return self.sum_per_ngram(np.log(distances, dtype=np.float32)) / (self.counts - 1) - np.log(
            uniform_distances
        )

    def get_first_starts(self) -> np.ndarray:
        """Return the offset of the first occurrence of each n-gram."""
        return self.starts[self._get_group_starts()]

    def _get_group_starts(self) -> np.ndarray:
        return self.counts.cumsum() - self.counts


class NgramCounter:
    """Counts the n-grams of `chars`, code points that begin and end with NON_HAN_ID.

    The key of an n-gram is the id of its prefix and its last character. Each length therefore needs one sort,
    over only the offsets at which the previous length had a repeated n-gram.
    """

    def __init__(self, chars: np.ndarray) -> None:
        self.chars = chars
        self.keys: list[np.ndarray] = []  # sorted, for each length from 2
        self.counts = [np.bincount(chars)]  # for each length from 1

    def iter_repeated_ngrams(self, min_count: int, max_length: int) -> Iterator[Occurrences]:
        """Yield the n-grams with at least `min_count` occurrences, for each length from 2 to `max_length`."""
        starts = np.flatnonzero(self.chars)
        ngram_ids = self.chars[starts]
        for length in range(2, max_length + 1):
            # Pack the offset into the key, because sort is several times as fast as argsort.
            packed = np.sort(_pack_key(ngram_ids, self.chars[length - 1 :][starts]) << _OFFSET_BITS | starts)
            keys, counts = _count_runs(packed >> _OFFSET_BITS)
            mask = (counts >= min_count) & (_get_last_character(keys) != NON_HAN_ID)
            self.keys.append(keys[mask])
            occurrences = Occurrences(length, counts, packed & (1 << _OFFSET_BITS) - 1).select_ngrams(mask)
            self.counts.append(occurrences.counts)
            starts, ngram_ids = occurrences.starts, occurrences.get_ngram_ids()
            yield occurrences

    def find_ngram_ids(self, starts: np.ndarray, length: int) -> np.ndarray:
        """Return the id of the n-gram of `length` at each of the `starts`. It must be a repeated n-gram."""
        ngram_ids = self.chars[starts]
        for offset in range(1, length):
            ngram_ids = np.searchsorted(
                self.keys[offset - 1], _pack_key(ngram_ids, self.chars[starts + offset])
            )
        return ngram_ids

    def get_counts(self, starts: np.ndarray, length: int) -> np.ndarray:
        return self.counts[length - 1][self.find_ngram_ids(starts, length)]

    def compute_cohesion(self, starts: np.ndarray, length: int) -> np.ndarray:
        """Return log(count / geometric mean of the counts of two parts), minimized over the splits.

        The n-grams have `length` characters and begin at `starts`.
        """
        part_log_counts = [
            np.log(self.get_counts(starts, split)) + np.log(self.get_counts(starts + split, length - split))
            for split in range(1, length)
        ]
        return np.log(self.get_counts(starts, length)) - np.max(part_log_counts, axis=0) / 2


def compute_branching_entropy(
    occurrences: Occurrences, contexts: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each n-gram's context entropy, and the relative frequency of its most common context.

    `contexts` has the adjacent character of each of the `occurrences`.
    """
    keys, counts = _count_runs(np.sort(_pack_key(occurrences.get_ngram_ids(), contexts)))
    # Punctuation is always a boundary, so each non-Han context counts as a distinct one.
    counts[_get_last_character(keys) == NON_HAN_ID] = 1
    group_starts = _find_run_starts(keys >> _CHARACTER_BITS)
    entropy = (
        np.log(occurrences.counts)
        - np.add.reduceat(counts * np.log(counts), group_starts) / occurrences.counts
    )
    return entropy, np.maximum.reduceat(counts, group_starts) / occurrences.counts


def look_up_sorted(keys: np.ndarray, values: np.ndarray, queries: np.ndarray, default: int) -> np.ndarray:
    """Return the value of each of the `queries`, or `default` if it is not among the sorted `keys`."""
    indices = np.searchsorted(keys[:-1], queries)
    return np.where(keys[indices] == queries, values[indices], default)


def _count_runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct values of the sorted `keys`, and their counts."""
    group_starts = _find_run_starts(keys)
    return keys[group_starts], np.diff(group_starts, append=len(keys))


def _find_run_starts(keys: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(keys, prepend=-1) != 0)


def _pack_key(ngram_ids: np.ndarray, characters: np.ndarray) -> np.ndarray:
    return ngram_ids.astype(np.int64) << _CHARACTER_BITS | characters


def _get_last_character(keys: np.ndarray) -> np.ndarray:
    return keys & (1 << _CHARACTER_BITS) - 1

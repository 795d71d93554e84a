"""Compare a segmentation with a gold one. A word is correct if its start and its end both match."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import astuple, dataclass
from functools import cache
from itertools import batched, chain, compress, pairwise, tee, zip_longest
from operator import add
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from .errors import InputError
from .util.files import FilePath, read_lines

if TYPE_CHECKING:
    from .segmenter import Segmenter

# In a fine-tuned model's directory. It lists the words that were not in the base model's lexicon.
LEARNED_WORDS_FILE = "learned-words.txt"
_BATCH_SIZE = 500  # sentences

type Vocabulary = Callable[[str], bool]
type _SentencePairs = list[tuple[list[str], list[str]]]


class Scores(NamedTuple):
    """Metrics as fractions, then counts. A metric is None if its denominator is 0 or it has no vocabulary."""

    precision: float
    recall: float
    f1: float
    oov_rate: float | None
    oov_recall: float | None
    iv_recall: float | None
    sentence_accuracy: float
    sentences: int
    gold_words: int
    predicted_words: int
    # Crossing errors per 1,000 gold words. They are wrong under every word standard, but a segmentation into
    # single characters has none, so read this together with F1.
    crossings: float = 0.0
    # After fine-tuning, only the hardest words remain OOV. These two use the base model's vocabulary.
    base_oov_rate: float | None = None
    base_oov_recall: float | None = None


@dataclass(frozen=True)
class Counts:
    """The counts from which `Scores` are computed. `sum(parts, Counts())` pools several test sets.

    A gold word is counted as IV or OOV only if there is a vocabulary.
    """

    sentences: int = 0
    correct_sentences: int = 0
    gold_words: int = 0
    predicted_words: int = 0
    correct_words: int = 0
    crossed_words: int = 0
    iv_words: int = 0
    correct_iv_words: int = 0
    oov_words: int = 0
    correct_oov_words: int = 0
    base_iv_words: int = 0
    correct_base_iv_words: int = 0
    base_oov_words: int = 0
    correct_base_oov_words: int = 0

    def __add__(self, other: Counts) -> Counts:
        return Counts(*map(add, astuple(self), astuple(other), strict=True))

    def to_scores(self) -> Scores:
        if not self.gold_words:
            raise InputError("gold must contain at least 1 word, got 0.")
        return Scores(
            precision=self.correct_words / self.predicted_words,
            recall=self.correct_words / self.gold_words,
            f1=2 * self.correct_words / (self.gold_words + self.predicted_words),
            oov_rate=_divide_or_none(self.oov_words, self.iv_words + self.oov_words),
            oov_recall=_divide_or_none(self.correct_oov_words, self.oov_words),
            iv_recall=_divide_or_none(self.correct_iv_words, self.iv_words),
            sentence_accuracy=self.correct_sentences / self.sentences,
            sentences=self.sentences,
            gold_words=self.gold_words,
            predicted_words=self.predicted_words,
            crossings=1000 * self.crossed_words / self.gold_words,
            base_oov_rate=_divide_or_none(self.base_oov_words, self.base_iv_words + self.base_oov_words),
            base_oov_recall=_divide_or_none(self.correct_base_oov_words, self.base_oov_words),
        )


class Spans(NamedTuple):
    """The character offsets of the words of one segmentation, in order. `ends` are exclusive."""

    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def from_words(cls, words: Sequence[str]) -> Spans:
        lengths = np.fromiter(map(len, words), np.intp, len(words))
        ends = lengths.cumsum()
        return cls(ends - lengths, ends)


class SpanMatches(NamedTuple):
    """How each word of one segmentation overlaps the words of another. Each array has shape (n_words,)."""

    start_index: np.ndarray  # the index of the other word that contains this word's first character
    same_start: np.ndarray
    same: np.ndarray  # another word has the same start and end
    inside: np.ndarray  # another word contains it or equals it
    crossed: np.ndarray  # it overlaps another word, and neither contains the other


class AlignedSpan(NamedTuple):
    """The words of two segmentations between two consecutive boundaries that both have."""

    reference: tuple[str, ...]
    predicted: tuple[str, ...]


def match_spans(words: Spans, others: Spans) -> SpanMatches:
    """Compare each span of `words` with the spans of `others`. Neither has to cover the whole text."""
    starts, ends = words
    first = (np.searchsorted(others.starts, starts, side="right") - 1).clip(0)
    last = (np.searchsorted(others.starts, ends) - 1).clip(0)
    first_starts, first_ends = others.starts[first], others.ends[first]
    last_starts, last_ends = others.starts[last], others.ends[last]
    same_start = first_starts == starts
    from_left = (first_starts < starts) & (starts < first_ends) & (first_ends < ends)
    from_right = (starts < last_starts) & (last_starts < ends) & (ends < last_ends)
    return SpanMatches(
        first, same_start, same_start & (first_ends == ends), ends <= first_ends, from_left | from_right
    )


def align_segmentations(reference: Sequence[str], predicted: Sequence[str]) -> list[AlignedSpan]:
    """Split `reference` and `predicted`, two segmentations of one text, at every boundary that both have."""
    matches = match_spans(Spans.from_words(reference), Spans.from_words(predicted))
    index_pairs = compress(enumerate(matches.start_index.tolist()), matches.same_start)
    return [
        AlignedSpan(tuple(reference[i:k]), tuple(predicted[j:m]))
        for (i, j), (k, m) in pairwise([*index_pairs, (len(reference), len(predicted))])
    ]


def evaluate(
    segmenter: Segmenter, gold: Iterable[Sequence[str]], base_known: Vocabulary | None = None
) -> Scores:
    """Score `segmenter` on the joined words of each sentence of `gold`. `base_known` is as in `score`."""
    gold, inputs = tee(gold)
    predicted = (segmenter.cut("".join(words)) for words in inputs)
    return score(gold, predicted, segmenter.model.contains_word, base_known)


def load_base_vocabulary(segmenter: Segmenter, directory: FilePath) -> Vocabulary | None:
    """Return the vocabulary that `segmenter`, saved in `directory`, had before fine-tuning, or None."""
    if not os.path.isfile(path := os.path.join(directory, LEARNED_WORDS_FILE)):
        return None
    table = segmenter.model.engine.alphabet.get_normalization_table()
    learned_words = {word.translate(table) for word in read_lines(path)}
    return lambda word: segmenter.model.contains_word(word) and word.translate(table) not in learned_words


def score(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[Sequence[str]],
    known: Vocabulary | None = None,
    base_known: Vocabulary | None = None,
    *,
    same_text: bool = True,
) -> Scores:
    """Score `predicted` against `gold`. Both give the words of each sentence, and whitespace is ignored.

    `known` returns whether a word is in the vocabulary, and `base_known` whether it was before fine-tuning.
    A sentence whose two texts differ raises `InputError`, or is aligned by character if `same_text` is false.
    """
    return count_matches(gold, predicted, known, base_known, same_text=same_text).to_scores()


def count_matches(
    gold: Iterable[Sequence[str]],
    predicted: Iterable[Sequence[str]],
    known: Vocabulary | None = None,
    base_known: Vocabulary | None = None,
    *,
    same_text: bool = True,
) -> Counts:
    """Count the sentences and words on which `predicted` matches `gold`. The parameters are as in `score`."""
    counts: Counter[str] = Counter()
    vocabularies = {
        prefix: cache(contains_word)
        for prefix, contains_word in [("", known), ("base_", base_known)]
        if contains_word
    }
    pairs = zip_longest(map(_remove_whitespace, gold), map(_remove_whitespace, predicted))
    for batch in batched(pairs, _BATCH_SIZE, strict=False):
        equal_texts, unequal_texts = [], []
        for expected, actual in batch:
            counts["sentences"] += 1
            counts["correct_sentences"] += expected == actual
            if expected is not None and actual is not None and "".join(expected) == "".join(actual):
                equal_texts.append((expected, actual))
            elif expected and actual and not same_text:
                unequal_texts.append((expected, actual))
            else:
                expected_text, actual_text = ("".join(words or ())[:30] for words in (expected, actual))
                raise InputError(
                    f"Sentence {counts['sentences']} must be the same text in gold and predicted, "
                    f"got {expected_text!r} and {actual_text!r}."
                )
            counts["predicted_words"] += len(actual)
        for words, matches in _match_sentences(equal_texts, unequal_texts):
            counts["gold_words"] += len(words)
            counts["correct_words"] += int(matches.same.sum())
            counts["crossed_words"] += int(matches.crossed.sum())
            for prefix, contains_word in vocabularies.items():
                is_iv = np.fromiter(map(contains_word, words), bool, len(words))
                for field, mask in (f"{prefix}iv_words", is_iv), (f"{prefix}oov_words", ~is_iv):
                    counts[field] += int(mask.sum())
                    counts[f"correct_{field}"] += int(matches.same[mask].sum())
    return Counts(**counts)


def _match_sentences(
    equal_texts: _SentencePairs, unequal_texts: _SentencePairs
) -> Iterator[tuple[list[str], SpanMatches]]:
    """Yield gold words with their matches: once for all `equal_texts`, then for each of `unequal_texts`."""
    expected, actual = (list(chain.from_iterable(pair[side] for pair in equal_texts)) for side in (0, 1))
    yield expected, match_spans(Spans.from_words(expected), Spans.from_words(actual))
    for expected, actual in unequal_texts:
        yield expected, match_spans(*_align_characters(expected, actual))


def _align_characters(expected: list[str], actual: list[str]) -> tuple[Spans, Spans]:
    """Return the spans of `expected` and `actual` in common offsets. An insertion gets offsets of its own."""
    from difflib import SequenceMatcher

    offsets: tuple[list[int], list[int]] = [], []
    length = 0
    for _, i, j, k, m in SequenceMatcher(None, "".join(expected), "".join(actual), False).get_opcodes():
        offsets[0].extend(range(length, length + j - i))
        offsets[1].extend(range(length, length + m - k))
        length += max(j - i, m - k)
    gold, predicted = (
        Spans(np.take(mapping, starts), np.take(mapping, ends - 1) + 1)
        for mapping, (starts, ends) in zip(offsets, map(Spans.from_words, (expected, actual)), strict=True)
    )
    return gold, predicted


def _divide_or_none(numerator: int, denominator: int) -> float | None:
    return numerator / denominator if denominator else None


def _remove_whitespace(words: Sequence[str]) -> list[str]:
    return " ".join(words).split()

"""Select the sequences that the teacher labels, and build a corpus from its logits and the new words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np

from ..corpus import Sentence
from ..segmenter import Segmenter
from ..teacher.preprocessing import split_sequences
from ..teacher.standard import WordStandard
from ..teacher.uncertainty import predict_gap_logits, sort_by_uncertainty
from .sampling import contains_han

# The teacher has no lexicon and no document context, so two terms are added to its logits.
_BASE_LOGIT_WEIGHT = 0.8  # of the base model's logits
_NEW_WORD_BIAS = 4  # in logits, towards the new words, which are detected in the entire text
_MIN_EXAMPLES_PER_WORD = 8
_MIN_APPROVAL_RATE = 1 / 3  # the fraction of a new word's occurrences that the teacher labels as a word


def select_sequences(base: Segmenter, texts: Iterable[str]) -> list[str]:
    """Return the distinct sequences of `texts` that contain Han, by descending uncertainty of `base`."""
    lines = (line for text in texts for line in text.splitlines())
    sequences = dict.fromkeys(sequence.strip() for line in lines for sequence in split_sequences(line))
    return sort_by_uncertainty(base, list(filter(contains_han, sequences)))


def with_words(base: Segmenter, words: Iterable[str]) -> Segmenter:
    """Return a segmenter with the model of `base` and a user dictionary of `words`."""
    segmenter = Segmenter(base.model)
    segmenter.add_words(words)
    return segmenter


def decode_pseudo_labels(
    standard: WordStandard, logits: Mapping[str, np.ndarray], base: Segmenter, new_words: Sequence[str]
) -> list[list[str]]:
    """Decode the teacher's `logits` of each sequence with `standard`, biased by `base` and `new_words`."""
    get_spans, new_word_set = with_words(base, new_words).spans, set(new_words)
    texts = ["".join(sequence.split()) for sequence in logits]  # the teacher's gaps exclude whitespace
    labels = []
    for sequence, text, base_logits in zip(logits, texts, predict_gap_logits(base, texts), strict=True):
        logit_bias = _BASE_LOGIT_WEIGHT * base_logits
        for start, end in get_spans(text):
            if text[start:end] in new_word_set:
                logit_bias[[start, end]] += _NEW_WORD_BIAS
                logit_bias[start + 1 : end] -= _NEW_WORD_BIAS
        labels.append(standard.decode_words(sequence, logits[sequence], logit_bias))
    return labels


def filter_approved_words(
    base: Segmenter, new_words: Sequence[str], labelled: Sequence[list[str]]
) -> list[str]:
    """Return `new_words`, except those that occur in `labelled` but are rarely a word there."""
    cut = with_words(base, new_words).cut
    occurrence_counts = Counter(chain.from_iterable(cut("".join(words)) for words in labelled))
    label_counts = Counter(chain.from_iterable(labelled))
    return [word for word in new_words if label_counts[word] >= _MIN_APPROVAL_RATE * occurrence_counts[word]]


def collect_extra_examples(
    base: Segmenter, new_words: Sequence[str], labelled: Sequence[list[str]], unlabelled: Iterable[str]
) -> list[list[str]]:
    """Segment `unlabelled` with `base` and `new_words`, keeping examples of those rare in `labelled`."""
    cut = with_words(base, new_words).cut
    missing_counts = Counter(dict.fromkeys(new_words, _MIN_EXAMPLES_PER_WORD))
    missing_counts.subtract(chain.from_iterable(labelled))
    examples = []
    for words in map(cut, unlabelled):
        if any(missing_counts[word] > 0 for word in words):
            missing_counts.subtract(words)
            examples.append(words)
    return examples


def to_sentences(segmentations: Iterable[list[str]]) -> list[Sentence]:
    return [
        Sentence.from_tokens(line_number, words, [""] * len(words), [False] * len(words))
        for line_number, words in enumerate(segmentations, 1)
    ]

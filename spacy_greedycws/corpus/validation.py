"""Validate the segmentation of a corpus, and split off its development set."""

import random
import re
from collections.abc import Iterator
from itertools import pairwise

from ..errors import InputError, Parameter
from ..text.character_types import HAN_RANGES
from ..util.files import FilePath, get_display_name
from .sentence import Sentence

_SAMPLE_SIZE = 5_000  # sentences
_MIN_SENTENCE_COUNT = 10
_MAX_CHARACTER_LEVEL_FRACTION = 0.05  # of the text
_MAX_COMMON_WORD_LENGTH = 6  # characters; longer words cover under 4% of the text of any Bakeoff corpus
_HAN_RUN = re.compile(f"[{HAN_RANGES}]+")
_HAN_BIGRAM = re.compile(f"[{HAN_RANGES}]{{2}}")
_TERMINATORS = "，。！？；,!?;"
_LONG_RUN = f"[{HAN_RANGES}]{{{_MAX_COMMON_WORD_LENGTH + 1},}}+"
# Each pattern of raw text, with the maximum fraction of Han characters that it covers in a segmented corpus.
_RAW_TEXT_PATTERNS = [
    # No space precedes the clause terminator.
    (re.compile(f"(?<![{HAN_RANGES}])[{HAN_RANGES}]{{3,}}+(?=[{_TERMINATORS}])"), 0.02),
    # One word is an entire clause.
    (re.compile(f"(?:^|(?<=[{_TERMINATORS}] )){_LONG_RUN}(?=$| [{_TERMINATORS}])"), 0.1),
    (re.compile(_LONG_RUN), 0.5),
]


def validate_segmented(sentences: list[Sentence], path: FilePath) -> list[Sentence]:
    """Return `sentences`, or raise if many are raw text or single characters. `path` is for the message."""
    sample = random.Random(0).sample(sentences, min(len(sentences), _SAMPLE_SIZE))
    lines = [(sentence.line, " ".join(sentence.words)) for sentence in sorted(sample, key=lambda s: s.line)]
    n_han = sum(len(run) for _, line in lines for run in _HAN_RUN.findall(line))
    raw_line_numbers = [sample[0].line] if all(len(sentence.words) == 1 for sentence in sample) else []
    for pattern, max_fraction in _RAW_TEXT_PATTERNS:
        matches = [(line_number, run) for line_number, line in lines for run in pattern.findall(line)]
        if sum(len(run) for _, run in matches) > max_fraction * n_han:
            raw_line_numbers.append(matches[0][0])
    if raw_line_numbers:
        raise InputError(
            f"{get_display_name(path)} is not segmented in line {min(raw_line_numbers)}. Put spaces between "
            "the words of that line and of similar lines: `greedycws cut` gives a draft to correct."
        )
    character_level = list(_find_character_level_sentences(sample))
    if sum(len(sentence.words) for sentence in character_level) > _MAX_CHARACTER_LEVEL_FRACTION * n_han:
        raise InputError(
            f"{get_display_name(path)} is split into single characters in line "
            f"{min(sentence.line for sentence in character_level)}, as by spaCy's default Chinese tokenizer. "
            "Join the characters of each word."
        )
    return sentences


def _find_character_level_sentences(sentences: list[Sentence]) -> Iterator[Sentence]:
    """Yield the `sentences` of single characters whose bigrams are words elsewhere in `sentences`.

    Classical Chinese also has many sentences of single characters, but few of their bigrams are words.
    """
    long_words = {word for sentence in sentences for word in sentence.words if _HAN_BIGRAM.search(word)}
    for sentence in sentences:
        if long_words.isdisjoint(sentence.words):
            split_count = sum(first + second in long_words for first, second in pairwise(sentence.words))
            if not long_words or (split_count > 1 and 6 * split_count > len(sentence.words)):
                yield sentence


def split_train_dev(sentences: list[Sentence], path: FilePath) -> tuple[list[Sentence], list[Sentence]]:
    """Split `sentences` into a training set and a development set. `path` is for the error message.

    The development set is the last 10% of the distinct texts. The training set has no duplicate of those.
    """
    texts = list(map(_join_words, sentences))
    distinct_texts = list(dict.fromkeys(texts))
    if len(sentences) < _MIN_SENTENCE_COUNT or len(distinct_texts) < 2:
        raise InputError(
            f"{get_display_name(path)} is too small for a development split: expected {_MIN_SENTENCE_COUNT} "
            f"distinct sentences, got {len(distinct_texts)}. Add more, or pass a development corpus as ",
            Parameter("dev"),
            ".",
        )
    dev_texts = set(distinct_texts[-max(len(distinct_texts) // 10, 1) :])
    pairs = list(zip(texts, sentences, strict=True))
    dev_sentences = {text: sentence for text, sentence in pairs if text in dev_texts}
    return [sentence for text, sentence in pairs if text not in dev_texts], list(dev_sentences.values())


def filter_unseen_sentences(
    development: list[Sentence], training: list[Sentence], path: FilePath
) -> list[Sentence]:
    """Return the sentences of `development`, read from `path`, whose text is not in `training`."""
    training_texts = set(map(_join_words, training))
    if not (unseen := [sentence for sentence in development if _join_words(sentence) not in training_texts]):
        raise InputError(
            f"Every sentence of {get_display_name(path)} is in the training corpus too, so it cannot score "
            "the model. Use other sentences, or omit ",
            Parameter("dev"),
            ".",
        )
    return unseen


def _join_words(sentence: Sentence) -> str:
    return "".join(sentence.words)

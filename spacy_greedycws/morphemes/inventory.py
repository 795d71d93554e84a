"""Find the multi-character morphemes of a lexicon, such as 葡萄 and 巧克力."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from operator import add

import numpy as np

from ..text.alphabet import Alphabet, to_code_points
from ..text.character_types import CHARACTER_TYPES, CharacterType  # type: ignore[attr-defined]
from .decoder import MAX_MORPHEME_LENGTH

_MIN_WORD_COUNT = 3  # the statistics of a rarer word are unreliable
_MIN_EXCLUSIVITY = 0.5  # the minimum fraction of its parts' occurrences that a morpheme accounts for
_MAX_NOISE_RATIO = 0.01  # a prefix word up to this frequent, relative to the word, is an annotation error


class Inventory:
    """The indivisible words of `lexicon`, which maps words to counts.

    A two-character word is one morpheme if its characters rarely occur outside it. A longer word is one
    morpheme if it does not begin with a word and its bigrams rarely occur elsewhere, as in most
    transliterations.
    """

    def __init__(self, lexicon: Mapping[str, int]) -> None:
        self.lexicon = lexicon
        # Corpus counts of characters and word-internal bigrams.
        self.substring_counts: Counter[str] = Counter()
        for word, count in lexicon.items():
            if count:
                for part in (*word, *_iter_bigrams(word)):
                    self.substring_counts[part] = self.substring_counts.get(part, 0) + count

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(filter(self.__contains__, self.lexicon)))

    def __contains__(self, word: str) -> bool:
        count, substring_counts = self.lexicon.get(word, 0), self.substring_counts
        if count < _MIN_WORD_COUNT or not 2 <= len(word) <= MAX_MORPHEME_LENGTH:
            return False
        if len(word) == 2:
            is_exclusive = (
                substring_counts[word] ** 2
                > _MIN_EXCLUSIVITY * substring_counts[word[0]] * substring_counts[word[1]]
            )
        else:
            is_compound = self.lexicon.get(word[:2], 0) > _MAX_NOISE_RATIO * count
            is_exclusive = not is_compound and all(
                count > _MIN_EXCLUSIVITY * substring_counts[bigram] for bigram in _iter_bigrams(word)
            )
        return (
            is_exclusive
            and len(set(word)) == len(word)  # reduplication is word formation
            and all(CHARACTER_TYPES[ord(character)] == CharacterType.HAN for character in word)
        )


def encode_morphemes(morphemes: Sequence[str], alphabet: Alphabet) -> np.ndarray:
    """Return the zero-padded ids of `morphemes` in `alphabet`: (n_morphemes, MAX_MORPHEME_LENGTH)."""
    rows = np.zeros((len(morphemes), MAX_MORPHEME_LENGTH), np.uint16)
    for row, morpheme in zip(rows, morphemes, strict=True):
        row[: len(morpheme)] = alphabet.table[to_code_points(morpheme)]
    return rows


def _iter_bigrams(word: str) -> Iterator[str]:
    return map(add, word, word[1:], strict=False)

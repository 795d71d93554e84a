"""Decompose a word into morphemes, as in the paper's 不安全感 → 不/O 安/B 全/E 感/O."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from ..core.model import Model, load_bundled_model
from ..text.alphabet import Alphabet
from .decoder import TAGS, Decoder
from .inventory import Inventory, encode_morphemes
from .model import MorphemeModel, create_empty_weights
from .pos import get_pos, load_bundled_pos

_MAX_INNER_WORD_LENGTH = 6  # morphemes
_MIN_FREE_FRACTION = 0.02  # a free morpheme is a complete word in at least this fraction of its occurrences


class Morpheme(NamedTuple):
    text: str
    tag: str  # B, I or E for its position in an inner word, or O if it is in none
    pos: str  # "" if the table has none
    free: bool  # whether it can be a complete word


class HasModel(Protocol):
    """A `Segmenter`, of which only the model is read."""

    @property
    def model(self) -> Model: ...


class Decomposer:
    """Decomposes words using the lexicon of the model of `segmenter`, by default the bundled model."""

    def __init__(self, segmenter: HasModel | None = None) -> None:
        model = segmenter.model if segmenter else load_bundled_model()
        self._normalization_table = model.engine.alphabet.get_normalization_table()
        self._lexicon = model.get_word_counts()
        self._total_count = sum(self._lexicon.values()) + 1
        self._pos = (isinstance(model, MorphemeModel) and model.get_pos_table()) or load_bundled_pos()
        self._inventory = Inventory(self._lexicon)
        self._splitter = _build_morpheme_splitter(model.engine.alphabet, list(self._inventory))
        self._decompose = lru_cache(1 << 16)(self._decompose_uncached)

    def __call__(self, word: str) -> tuple[Morpheme, ...]:
        """Return the morphemes of `word`. Their concatenated texts equal `word`."""
        return self._decompose(word)

    def _decompose_uncached(self, word: str) -> tuple[Morpheme, ...]:
        bounds = self._splitter.extract_features(word)[0].tolist()
        normalized = word.translate(self._normalization_table)
        morphemes = []
        for inner in self._iter_inner_words(normalized, bounds):
            for start, end in pairwise(inner):
                text = normalized[start:end]
                tag = TAGS[2 * (start > inner[0]) + (end < inner[-1])]
                free = (
                    self._lexicon.get(text, 0) >= _MIN_FREE_FRACTION * self._inventory.substring_counts[text]
                )
                morphemes.append(Morpheme(word[start:end], tag, get_pos(text, self._pos), free))
        return tuple(morphemes)

    def _iter_inner_words(self, word: str, bounds: list[int]) -> Iterator[list[int]]:
        """Yield the morpheme bounds of each minimal word within the morpheme `bounds` of `word`."""
        parts = self._find_most_probable_split(word, bounds)
        if len(parts) == len(bounds) - 1:  # no inner word has two morphemes
            yield bounds
        else:
            for part in parts:
                yield from self._iter_inner_words(word, part)

    def _find_most_probable_split(self, word: str, bounds: list[int]) -> list[list[int]]:
        """Split `bounds` into morphemes and shorter lexicon words, maximizing the unigram probability."""
        n = len(bounds) - 1
        best = [(0.0, 0)]  # for each end, the log probability and the start of the last part
        for end in range(1, n + 1):
            candidates = []
            for start in range(max(0, end - min(_MAX_INNER_WORD_LENGTH, max(n - 1, 1))), end):
                part = word[bounds[start] : bounds[end]]
                if start == end - 1 or part in self._lexicon:
                    probability = (self._lexicon.get(part, 0) + 0.5) / self._total_count
                    candidates.append((best[start][0] + math.log(probability), start))
            best.append(max(candidates))
        parts = []
        while n:
            parts.append(bounds[best[n][1] : n + 1])
            n = best[n][1]
        return parts[::-1]


def _build_morpheme_splitter(alphabet: Alphabet, morphemes: list[str]) -> Decoder:
    """Return a decoder without weights, which splits text into `morphemes` exactly as the CRF does."""
    alphabet = alphabet.with_characters("".join(morphemes))
    no_pos = np.zeros(len(alphabet) + len(morphemes), np.uint16)
    return Decoder(alphabet, None, encode_morphemes(morphemes, alphabet), no_pos, **create_empty_weights())

"""Map text to a model's input: apply its rules, then find the pretokens and their ids.

The id table also normalizes characters: a variant has the id of its target.
"""

import codecs
from collections.abc import Iterable

import cython
import numpy as np
from cython.cimports.libc.stdint import int32_t, uint8_t, uint16_t, uint32_t
from cython.cimports.spacy_greedycws.text.alphabet import Shape
from cython.cimports.spacy_greedycws.text.buffer import PADDING, PADDING_ID, GapState, TextBuffer
from cython.cimports.spacy_greedycws.text.character_types import CharacterType
from cython.cimports.spacy_greedycws.text.rules.base import apply_rules
from cython.cimports.spacy_greedycws.text.rules.mixed_words import MixedWords
from cython.cimports.spacy_greedycws.text.rules.signs import (
    is_minus,
    join_percent_signs,
    merge_minus_signs,
    merge_sharp_signs,
)
from cython.cimports.spacy_greedycws.text.rules.urls import merge_extended_urls

from ..errors import ModelError
from .character_types import CHARACTER_TYPES
from .rules.rule_set import RuleSet

_character_types = cython.declare(cython.const[cython.uchar][::1], CHARACTER_TYPES)
_FULL_WIDTH = np.arange(0xFF01, 0xFF5F)
_MAX_CHARACTERS = 60_000  # ids have 16 bits
_TYPES_WITH_IDS = [
    CharacterType.HAN,
    CharacterType.NUMERAL,
    CharacterType.SEPARATOR,
    CharacterType.LINK,
    CharacterType.CONNECTOR,
]


def to_code_points(text: str) -> np.ndarray:
    """Return the code points of `text` as a read-only uint32 array."""
    # `str.encode` would import the codec on first use, which hangs a child that is forked meanwhile.
    return np.frombuffer(codecs.utf_32_le_encode(text, "surrogatepass")[0], dtype="<u4")


@cython.final
@cython.cclass
class Alphabet:
    """A model's character-to-id table and rules.

    `characters` are the code points that have their own ids. Each row of `variants` is a (source, target)
    pair of code points for normalization. `rules` defaults to the latest version.
    """

    def __init__(
        self,
        characters: Iterable[int] = (),
        variants: Iterable[Iterable[int]] = (),
        rules: RuleSet | None = None,
    ) -> None:
        self.characters = np.array(characters, dtype=np.uint32)
        self.variants = np.array(variants, dtype=np.uint32).reshape(-1, 2)
        max_code_point = max(self.characters.max(initial=0), self.variants.max(initial=0))
        if max_code_point >= len(CHARACTER_TYPES):
            raise ModelError(f"the alphabet's code points must be at most 0x10ffff, got {max_code_point:#x}")
        if len(self.characters) > _MAX_CHARACTERS:
            raise ModelError(
                f"the alphabet must have at most {_MAX_CHARACTERS:,} characters, got {len(self.characters):,}"
            )
        table = CHARACTER_TYPES.astype(np.uint16)
        table[self.characters] = np.arange(Shape.N_RESERVED, len(self))
        sources, targets = self._get_normalization_pairs()
        table[sources] = table[targets]
        self.ids = self.table = table
        self.rules = rules or RuleSet()
        self.has_version_2_rules = self.rules.version >= 2
        self.mixed_words = MixedWords(self.rules.mixed_words, table, Shape.N_RESERVED)

    def __len__(self) -> int:
        return Shape.N_RESERVED + len(self.characters)

    def get_normalization_table(self) -> dict[int, int]:
        """Return a `str.translate` table that applies this alphabet's normalization."""
        return dict(self._get_normalization_pairs().T.tolist())

    def _get_normalization_pairs(self) -> np.ndarray:
        """Return the source and target code points, with shape (2, n_pairs)."""
        return np.concatenate([self.variants.T, [_FULL_WIDTH, _FULL_WIDTH - 0xFEE0]], axis=1)

    def with_characters(self, text: str) -> Alphabet:
        """Return a copy with the new characters of `text` appended in descending order of frequency."""
        normalized = np.arange(len(CHARACTER_TYPES))
        sources, targets = self._get_normalization_pairs()
        normalized[sources] = targets
        counts = np.bincount(normalized[to_code_points(text)], minlength=len(CHARACTER_TYPES))
        counts[self.characters] = 0
        new_characters = np.flatnonzero((counts > 0) & np.isin(CHARACTER_TYPES, _TYPES_WITH_IDS))
        new_characters = new_characters[np.argsort(-counts[new_characters], kind="stable")]
        return Alphabet(
            np.concatenate([self.characters, new_characters])[:_MAX_CHARACTERS], self.variants, self.rules
        )

    def with_mixed_words(self, words: Iterable[str]) -> Alphabet:
        """Return a copy with `words` added to the mixed-script words."""
        rules = self.rules._replace(mixed_words=tuple(dict.fromkeys([*self.rules.mixed_words, *words])))
        return Alphabet(self.characters, self.variants, rules).with_characters("".join(rules.mixed_words))

    def decode_ids(self, rows: np.ndarray) -> list[str | None]:
        """Decode `rows`, with shape (n_rows, n_ids), to normalized strings.

        A row that contains a reserved id, such as that of a number or a Latin word, gives None.
        """
        code_points = np.concatenate([np.ones(Shape.N_RESERVED, dtype=np.uint32), self.characters])
        code_points[PADDING_ID] = 0
        texts = np.ascontiguousarray(code_points[rows]).view(f"U{rows.shape[1]}").ravel().tolist()
        return [None if "\x01" in text else text for text in texts]

    def get_coarse_types(self) -> np.ndarray:
        """Return the coarse character type, from 0 to 7, of each id."""
        coarse_types = np.full(Shape.N_RESERVED, 7, dtype=np.uint8)
        coarse_types[[CharacterType.SPACE, CharacterType.BREAK]] = 0
        coarse_types[
            [
                CharacterType.HAN,
                CharacterType.NUMERAL,
                CharacterType.SEPARATOR,
                CharacterType.LINK,
                CharacterType.CONNECTOR,
            ]
        ] = [1, 2, 3, 4, 4]
        coarse_types[Shape.ONE_DIGIT : Shape.ONE_LETTER] = 5
        coarse_types[Shape.ONE_LETTER :] = 6
        return np.concatenate([coarse_types, coarse_types[CHARACTER_TYPES[self.characters]]])

    def apply_rules(self, buffer: TextBuffer) -> cython.int:
        """Fill `buffer.gaps` with the version of the rules that the model was trained with."""
        type_mask: cython.uint = apply_rules(buffer)
        if self.has_version_2_rules and type_mask & (1 << CharacterType.DIGIT):
            merge_minus_signs(buffer)
            join_percent_signs(buffer)
        if type_mask & (1 << CharacterType.UPPER | 1 << CharacterType.LOWER):
            if self.has_version_2_rules:
                merge_extended_urls(buffer)
                merge_sharp_signs(buffer)
            self.mixed_words.find_spans(buffer)
        return 0

    def join_mixed_words(self, buffer: TextBuffer) -> cython.void:
        """Join the mixed-script words in `buffer`. Call this after the model has set `pretoken_gaps`."""
        if buffer.n_mixed_word_spans:
            self.mixed_words.join_spans(buffer)

    def find_pretokens(self, buffer: TextBuffer) -> cython.void:
        """Fill `ids`, `offsets` and `pretoken_gaps` of `buffer` from its `chars` and `gaps`."""
        table: cython.pointer[cython.const[uint16_t]] = cython.address(self.ids[0])
        chars: cython.pointer[uint32_t] = buffer.chars
        gaps: cython.pointer[uint8_t] = buffer.gaps
        ids: cython.pointer[uint16_t] = buffer.ids
        offsets: cython.pointer[int32_t] = buffer.offsets
        pretoken_gaps: cython.pointer[uint8_t] = buffer.pretoken_gaps
        length: cython.Py_ssize_t = buffer.length
        index: cython.Py_ssize_t = 0
        start: cython.Py_ssize_t = 0
        while start < length:
            end: cython.Py_ssize_t = start + 1
            pretoken_id: uint16_t = table[chars[start]]
            if pretoken_id < Shape.N_RESERVED or gaps[end] >= GapState.INSIDE_PRETOKEN:
                while gaps[end] >= GapState.INSIDE_PRETOKEN:  # terminates: the last gap is a BOUNDARY
                    end += 1
                # A negative number has the same id as its absolute value.
                has_sign: cython.bint = (
                    self.has_version_2_rules and end - start > 1 and is_minus(chars[start])
                )
                pretoken_id = _compute_pretoken_id(
                    chars + start + has_sign, end - start - has_sign, pretoken_id
                )
            ids[index], offsets[index], pretoken_gaps[index] = pretoken_id, start, gaps[start]
            index += 1
            start = end
        offsets[index], pretoken_gaps[index] = length, GapState.BOUNDARY
        buffer.n_pretokens = index
        for start in range(PADDING):
            ids[index + start] = ids[-1 - start] = PADDING_ID


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _compute_pretoken_id(
    chars: cython.pointer[uint32_t], length: cython.Py_ssize_t, first_id: uint16_t
) -> uint16_t:
    """Return the `Shape` of `chars[:length]`, or `first_id` if it has no letter or digit."""
    type_mask: cython.uint = 0
    i: cython.Py_ssize_t
    for i in range(length):
        type_mask |= 1 << _character_types[chars[i]]
    if type_mask & (1 << CharacterType.UPPER | 1 << CharacterType.LOWER):
        if length == 1:
            return Shape.ONE_LETTER
        if type_mask == 1 << CharacterType.UPPER:
            return Shape.CAPITALS
        return (
            Shape.MIXED
            if type_mask & ~(1 << CharacterType.UPPER | 1 << CharacterType.LOWER | 1 << CharacterType.MARK)
            else Shape.LETTERS
        )
    if type_mask == 1 << CharacterType.DIGIT:
        return Shape.ONE_DIGIT + min(length, 5) - 1  # the length distinguishes a year from a count
    if type_mask & (1 << CharacterType.DIGIT):
        return Shape.DECIMAL
    return PADDING_ID if first_id == CharacterType.BREAK else first_id

"""Augment the student's corpus: put another name, idiom, term or number into the context of each one.

Raw text has too few of each for the student to learn their form, or to see every listed one.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

from spacy_greedycws.teacher.tags import ORGANIZATION, PERSON, PLACE

from .drugs import DrugNameGenerator
from .lists import read_list
from .names import NameGenerator, find_predicates
from .substitution import TaggedWords

_CONTEXT_SIZE = 3  # words on each side
_COPIES_PER_IDIOM, _MIN_IDIOM_SLOTS = 2, 2000
_DIGITS = "零一二三四五六七八九"
_NUMBER = re.compile(r"\d+(\.\d+)?")
_COMPANY_WORDS = {"公司", "有限公司", "集团", "企业"}
_DRUG_WORDS = {"药", "药物", "药品", "疫苗", "抗生素", "激素"}


class AugmentationSettings(NamedTuple):
    """The mean number of copies for each occurrence of a slot."""

    person: float
    pronoun: float
    company: float
    place: float
    drug: float
    term: float


class EntityAugmenter:
    """`sentences` is the whole corpus. Each of `idioms` is one word, and `terms` are already segmented."""

    def __init__(
        self,
        sentences: Sequence[TaggedWords],
        list_directory: Path,
        idioms: Sequence[str],
        terms: Sequence[TaggedWords],
        settings: AugmentationSettings,
    ) -> None:
        self.rng, self.settings = Random(0), settings
        predicates = find_predicates([word for word, _ in sentence] for sentence in sentences)
        self.names = NameGenerator(list_directory, predicates, self.rng)
        self.drugs = DrugNameGenerator(list_directory, self.rng)
        self.counts = Counter(word for sentence in sentences for word, _ in sentence)
        self.places = read_list(list_directory, "places_divisions")
        self.idioms, self.term_heads = set(idioms), {term[-1][0] for term in terms if len(term[-1][0]) > 1}
        idiom_slot_count = max(sum(self.counts[idiom] for idiom in idioms), _MIN_IDIOM_SLOTS)
        self.idioms_per_slot = math.ceil(_COPIES_PER_IDIOM * len(idioms) / idiom_slot_count)
        self.next_idiom, self.next_term = self._create_cycle(idioms), self._create_cycle(terms)
        self.next_place = self._create_cycle([name for name in self.places if name[-1] in "省市县区州旗盟"])

    def augment_sentence(self, sentence: TaggedWords) -> Iterator[TaggedWords]:
        """Yield fragments of `sentence`, each with one span replaced."""
        for index in range(len(sentence)):
            for start, replacement in self._generate_replacements(sentence, index):
                before = sentence[max(start - _CONTEXT_SIZE, 0) : start]
                yield [*before, *replacement, *sentence[index + 1 : index + 1 + _CONTEXT_SIZE]]

    def _generate_replacements(self, sentence: TaggedWords, index: int) -> Iterator[tuple[int, TaggedWords]]:
        """Yield the start of a span that ends with word `index`, and the words that replace it."""
        (word, tag), settings = sentence[index], self.settings
        next_word, next_tag = sentence[index + 1] if index + 1 < len(sentence) else ("", "")
        if word in self.idioms:
            yield from ((index, [(self.next_idiom(), tag)]) for _ in range(self.idioms_per_slot))
        elif word in ("他", "她"):
            yield from ((index, self.names.generate_entity(PERSON)) for _ in self._repeat(settings.pronoun))
        elif tag == PERSON and len(word) > 1:
            if PERSON not in (next_tag, sentence[index - 1][1] if index else ""):  # or it is part of a name
                for _ in self._repeat(settings.person):
                    yield index, self.names.generate_entity(PERSON)
        elif word in self.places and word[-1] in "市县区":
            yield from ((index, [(self.next_place(), PLACE)]) for _ in self._repeat(settings.place))
        elif word in _COMPANY_WORDS or tag == ORGANIZATION:
            start = index
            while start and sentence[start - 1][1] in (ORGANIZATION, PLACE, "NN"):
                start -= 1
            for _ in self._repeat(settings.company):
                yield start, self.names.generate_entity(ORGANIZATION)
        elif word in _DRUG_WORDS or word in self.drugs.names:
            yield from ((index, [(self.drugs.generate_name(), "NN")]) for _ in self._repeat(settings.drug))
        elif _NUMBER.fullmatch(word) and next_word[:1].isalpha() and not next_word.isascii():
            for _ in self._repeat(0.15 if "." in word else 0.02):
                yield index, [(self._generate_decimal(), "CD")]
        elif word in self.term_heads and tag == "NN":
            # Each head gets about the same number of terms, however frequent it is.
            yield from (
                (index, self.next_term()) for _ in self._repeat(min(settings.term / self.counts[word], 1))
            )

    def _repeat(self, mean_count: float) -> range:
        """Return a range whose length is `mean_count`, rounded up or down at random."""
        return range(int(mean_count + self.rng.random()))

    def _create_cycle[T](self, items: Sequence[T]) -> Callable[[], T]:
        return cycle(self.rng.sample(items, len(items))).__next__

    def _generate_decimal(self) -> str:
        choose = self.rng.choice
        integers = [choose(_DIGITS), choose(_DIGITS), "十" + choose(_DIGITS[1:]), choose(_DIGITS[2:]) + "十"]
        fraction = choose(["", choose(_DIGITS)]) + choose(_DIGITS[1:])
        return f"{choose(integers)}点{fraction}{choose(['', '', '', '万', '亿'])}"

"""The teacher's first stage: gold words for the fine head, and pkuseg's words for the standard head."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from benchmarks.data import take_first_lines
from spacy_greedycws.teacher.examples import BOTH_HEADS, MASKED, STANDARD_HEAD, Example, create_example
from spacy_greedycws.teacher.preprocessing import MAX_SEQUENCE_LENGTH, normalize_text, simplify_text
from spacy_greedycws.text.character_types import HAN_RANGES

from .cantonese import read_cantonese
from .lists import read_cedict, read_jieba, read_list
from .names import NameGenerator, find_predicates, split_address

_HAN_WORD = re.compile(f"[{HAN_RANGES}]+")
_NUMBER_OR_DATE = re.compile("[〇零一二三四五六七八九十百千万亿两第几多余年月日]+")


def create_gold_examples(sentences: Iterable[Sequence[str]], heads: Sequence[int]) -> list[Example]:
    examples = (create_example([word for word in words if not word.isspace()], heads) for words in sentences)
    short = (example for example in examples if len(example.text) <= MAX_SEQUENCE_LENGTH)
    return [example._replace(text=simplify_text(example.text)) for example in short]


def create_cantonese_examples(character_count: int, rng: Random) -> list[Example]:
    examples = create_gold_examples(read_cantonese(), BOTH_HEADS)
    rng.shuffle(examples)
    return examples[: len(take_first_lines([example.text for example in examples], character_count))]


def create_standard_examples(
    cut: Callable[[str], list[str]], texts: Iterable[str], list_directory: Path, rng: Random
) -> Iterator[Example]:
    """Segment `texts` with `cut`, mask its implausible words, and substitute names for most 他 and 她."""
    divisions = read_list(list_directory, "places_divisions")
    sentences = [split_address(text, divisions) or cut(text) for text in map(normalize_text, texts)]
    listed = {*read_cedict(), *read_jieba(), *divisions, *read_list(list_directory, "names-transliterated_*")}
    implausible = _find_implausible_words(sentences, listed)
    names = NameGenerator(list_directory, find_predicates(sentences), rng)
    for words in sentences:
        named = [names.generate_person() if word in "他她" and rng.random() < 0.8 else word for word in words]
        example = create_example(named, [STANDARD_HEAD])
        for word, (start, end) in zip(words, pairwise(accumulate(map(len, named), initial=0)), strict=True):
            if word in implausible:
                example.gap_targets[start : end + 1] = MASKED
        if len(example.text) <= MAX_SEQUENCE_LENGTH:
            yield example


def _find_implausible_words(sentences: list[list[str]], listed: Set[str]) -> set[str]:
    """Most of pkuseg's errors produce an unlisted word, or a single character that is seldom a word."""
    word_counts = Counter(word for words in sentences for word in words)
    character_counts = Counter("".join(word_counts.elements()))

    def is_plausible(word: str) -> bool:
        if len(word) == 1:
            return word_counts[word] >= 0.03 * character_counts[word]
        return word in listed or bool(_NUMBER_OR_DATE.fullmatch(word)) or word[-1] == "们"

    return {word for word in word_counts if _HAN_WORD.fullmatch(word) and not is_plausible(word)}

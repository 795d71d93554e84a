"""Invent personal and company names, so that a model learns them from their form and their context."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import accumulate, pairwise
from pathlib import Path
from random import Random

from spacy_greedycws.teacher.preprocessing import simplify_text
from spacy_greedycws.teacher.tags import ORGANIZATION, PERSON, PLACE

from .lists import read_jieba, read_list
from .substitution import TaggedWords

# Model-written lists: the titles that follow a surname, and the lines of business in a company's name.
TITLES = Path(__file__).with_name("titles.txt").read_text(encoding="utf-8").split()
_INDUSTRIES = Path(__file__).with_name("industries.txt").read_text(encoding="utf-8").split()
_LEGAL_FORMS = [["有限公司"]] * 6 + [["股份", "有限公司"]] * 2 + [["公司"], ["集团"]] + [[]] * 3
_GIVEN_NAME_PREFIXES, _NUMERALS = "小小小大大无不天子一一三九千", "一二三四五六七八九"
# jieba's flags of the words that are plausible as given names: nouns, adjectives, verbs, times and names.
_GIVEN_NAME_FLAGS = ("n", "a", "v", "t", "z")
_FUNCTION_WORD_FREQUENCY = 40_000  # in jieba's dictionary


def create_sampler(weights: Mapping[str, float], power: float, rng: Random) -> Callable[[], str]:
    """Return a function that draws a key of `weights`. A `power` below 1 makes rare keys more likely."""
    keys, cumulative = list(weights), list(accumulate(weight**power for weight in weights.values()))
    return lambda: rng.choices(keys, cum_weights=cumulative)[0]


def find_predicates(sentences: Iterable[Sequence[str]], min_rate: float = 0.01) -> set[str]:
    """Return the words that often follow a pronoun. After a surname, such a word is seldom a given name."""
    counts, predicate_counts = Counter[str](), Counter[str]()
    for words in sentences:
        counts.update(words)
        predicate_counts.update(word for previous, word in pairwise(words) if previous in ("他", "她"))
    return {word for word, count in predicate_counts.items() if count >= max(3, min_rate * counts[word])}


class NameGenerator:
    """`list_directory` holds the word lists. No word of `predicates` becomes a given name."""

    def __init__(self, list_directory: Path, predicates: Set[str], rng: Random) -> None:
        self.rng = rng

        def load_sampler(pattern: str, power: float) -> Callable[[], str]:
            return create_sampler(read_list(list_directory, pattern), power, rng)

        self.sample_surname = create_sampler(_weigh_surnames(list_directory), 1, rng)
        self.sample_modern = load_sampler("givennames_*", 0.8)
        self.sample_historical = load_sampler("givennames-historical_*", 0.8)
        self.sample_character = load_sampler("givenname-characters_*", 0)
        self.sample_japanese_surname = load_sampler("surnames-japanese_*", 0.7)
        self.sample_japanese_given = load_sampler("givennames-japanese_*", 0.4)
        self.sample_transliterated = load_sampler("names-transliterated_*", 0.3)
        first_counts, last_counts = _count_given_name_characters(list_directory)
        self.sample_rare_character = create_sampler(first_counts + last_counts, 0.4, rng)
        word_weights = {
            word: first_counts[word[0]] * last_counts[word[1]] * entry.frequency**0.5
            for word, entry in read_jieba().items()
            if len(word) == 2 and entry.tag.startswith(_GIVEN_NAME_FLAGS) and word not in predicates
        }
        self.sample_word = create_sampler(word_weights | dict.fromkeys(TITLES, 0), 0.5, rng)
        divisions = read_list(list_directory, "places_divisions")
        self.cities = [name for name in divisions if name[-1] in "省市" and len(name) == 3]
        self.cities += "北京市 上海市 深圳市 广州市 中国 美国 德国 法国 英国 日本 韩国 香港 台湾".split() * 8

    def generate_entity(self, tag: str) -> TaggedWords:
        """Return the tagged words that replace a mention tagged PERSON or ORGANIZATION."""
        if tag == ORGANIZATION:
            return self.generate_company()
        draw = self.rng.random()
        if draw < 0.06:
            return [(self.sample_surname(), PERSON), (self.rng.choice(TITLES), "NN")]
        if draw < 0.085:  # a list without punctuation, as in a byline
            return [(self.generate_full_name(), PERSON) for _ in range(self.rng.randint(2, 4))]
        return [(self.generate_person(), PERSON)]

    def generate_person(self) -> str:
        generators = [
            self.generate_full_name,
            self.generate_transliterated_name,
            self.generate_japanese_name,
            self.generate_nickname,
        ]
        return self.rng.choices(generators, [75, 12, 3, 10])[0]()

    def generate_full_name(self) -> str:
        draw = self.rng.random()
        if draw < 0.25:
            given_name = self.sample_word()
        elif draw < 0.33:
            given_name = self.rng.choice(_GIVEN_NAME_PREFIXES) + self._generate_given_name()[-1]
        elif draw < 0.36:
            given_name = 2 * self._generate_given_name()[-1]
        elif draw < 0.37:
            given_name = self.rng.choice(_NUMERALS)
        elif draw < 0.45:
            given_name = self.sample_rare_character()
        elif draw < 0.49:
            given_name = self.sample_rare_character() + self.sample_rare_character()
        elif draw < 0.71:
            given_name = self.rng.choice(self._generate_given_name())
        else:
            given_name = self._generate_given_name()
        return self.sample_surname() + given_name

    def generate_transliterated_name(self) -> str:
        return "·".join(self.sample_transliterated() for _ in range(self.rng.choice([1, 1, 1, 1, 2])))

    def generate_japanese_name(self) -> str:
        return simplify_text(self.sample_japanese_surname() + self.sample_japanese_given())

    def generate_nickname(self) -> str:
        given_name, surname = self._generate_given_name(), self.sample_surname()[0]
        last = given_name[-1]
        forms = [
            "阿" + last,
            "小" + last,
            last + "儿",
            "老" + surname,
            "小" + surname,
            given_name,
            given_name,
        ]
        return self.rng.choice(forms)

    def generate_company(self) -> TaggedWords:
        """Return an optional place, a brand, up to two lines of business and an optional legal form."""
        rng = self.rng
        city = rng.choice(self.cities)
        place = rng.choice([[], [city], [city[:2]], [city[:2]]])
        nouns = rng.sample(_INDUSTRIES, rng.choice([0, 1, 1, 2, 2])) + rng.choice(_LEGAL_FORMS)
        brand = (self.generate_brand(), ORGANIZATION)
        return [*((name, PLACE) for name in place), brand, *((noun, "NN") for noun in nouns)]

    def generate_brand(self) -> str:
        draw = self.rng.random()
        if draw < 0.12:
            return self.sample_transliterated()[:4]
        brand = self._generate_given_name()
        if draw < 0.5:
            brand = self.rng.choice(brand) + self.rng.choice(self.sample_modern())
        return brand + (self.sample_modern()[-1] if self.rng.random() < 0.22 else "")

    def _generate_given_name(self) -> str:
        draw = self.rng.random()
        if draw < 0.25:
            return self.sample_character() + self.sample_character()
        if draw < 0.45:
            return self.sample_modern()[0] + self.sample_character()
        return self.sample_modern() if draw < 0.8 else self.sample_historical()


def _weigh_surnames(list_directory: Path) -> dict[str, float]:
    """Flatten the surnames' counts. Fiction favours compound surnames, and avoids function words."""
    jieba = read_jieba()
    weights = {}
    for surname, count in read_list(list_directory, "surnames_*").items():
        frequency = jieba[surname].frequency if surname in jieba else 0
        weights[surname] = count**0.55
        if len(surname) == 2 and frequency:
            weights[surname] *= 4
        elif count <= 5:  # the list's floor, which also covers characters that are seldom surnames
            weights[surname] *= 0.05 if frequency > _FUNCTION_WORD_FREQUENCY / 4 else 0.5
        elif frequency > _FUNCTION_WORD_FREQUENCY:
            weights[surname] *= 0.5
    return weights


def _count_given_name_characters(list_directory: Path) -> tuple[Counter[str], Counter[str]]:
    """Count how often each character begins a given name, and how often it ends one."""
    first_counts, last_counts = Counter[str](), Counter[str]()
    for name, count in read_list(list_directory, "givennames_*").items():
        first_counts[name[0]] += count
        last_counts[name[-1]] += count
    return first_counts, last_counts


def split_address(address: str, divisions: Mapping[str, int]) -> list[str] | None:
    """Return the listed `divisions` that make up `address`, or None if it does not consist of them."""
    for end in range(len(address), 1, -1):
        if address[:end] in divisions:
            if end == len(address):
                return [address]
            if remainder := split_address(address[end:], divisions):
                return [address[:end], *remainder]
    return None

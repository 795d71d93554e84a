"""Substitute synthetic names and terms into a segmented text, to simulate a web novel or a new domain.

No lexicon contains them, and their spans are known exactly. Many consist of common characters and words,
because those are the most often segmented incorrectly.
"""

import random
from collections import Counter
from pathlib import Path

from scripts.distillation.lists import read_list
from scripts.distillation.names import NameGenerator

from .folds import Sentences

_TOP_SURNAME_COUNT, _SURNAME_COUNT = 200, 600
_TERM_SUFFIXES = "宗城诀丹境殿剑山族阁门派帮峰谷期师兽石术功掌素酸酶仪器症"
_DRUG_SUFFIXES = "替尼 单抗 沙坦 洛尔 他汀 西林 霉素 地平 普利 拉唑 沙星 司特 西泮 昔布 韦 铂 胺 酮".split()


class Renamer:
    """A callable that substitutes names and terms, generated from the word lists in `data`/open_lists."""

    def __init__(self, data: Path, seed: int) -> None:
        import jieba

        lists = data / "open_lists"
        self.random = random.Random(seed)
        self.name_generator = NameGenerator(lists, frozenset(), self.random)
        surnames = list(read_list(lists, "surnames_*"))
        self.surnames = surnames[:_SURNAME_COUNT]
        self.double_surnames = [surname for surname in surnames if len(surname) == 2][:30]
        self.given_names = [name for name in read_list(lists, "givennames_*") if len(name) == 2]
        self.transliteration_characters = "".join(read_list(lists, "names-transliterated_*"))
        with jieba.get_dict_file() as file:
            entries = [line.decode().split() for line in file]
        self.tags = {word: tag for word, _, tag in entries}
        content_words = [word for word, count, tag in entries if tag in ("n", "a", "v") and int(count) > 100]
        self.characters = "".join(word for word in content_words if len(word) == 2)
        self.nouns = "".join(word for word in content_words if len(word) == 2 and self.tags[word] == "n")
        self.rare_words = [word for word, count, _ in entries if len(word) == 2 and 5 <= int(count) <= 100]
        self.words_as_names = [name for name in self.given_names if self.tags.get(name, "nr")[:2] != "nr"]

    def generate_name(self) -> str:
        choice = self.random.choice
        surname = choice(choice([self.surnames[:_TOP_SURNAME_COUNT], self.surnames]))
        character, given = choice(self.characters), choice(self.given_names)
        name_weights = {
            self.name_generator.generate_person().rpartition("·")[2]: 16,
            surname + character: 14,  # 韩立
            surname + choice("大二三四五六七八九") + choice(["", "", "", "娘", "郎", given[1]]): 5,
            surname + given[1]: 4,
            surname + choice(self.words_as_names): 10,  # 李逍遥
            surname + choice(self.rare_words): 8,  # 李寻欢
            surname + choice(self.characters) + choice([character, given[1]]): 10,
            surname + choice("不无一小天大子如若之知") + character: 10,  # 田不易
            choice(self.double_surnames) + choice([character, given, given[1]]): 5,
            choice(["小", "阿"]) + choice([character, given[1]]): 4,
            given[1] + choice("儿儿老爷哥姐娘"): 3,
            given[0] + character: 6,  # 雨墨
            self._generate_transliteration(2, 5): 6,
        }
        return self.random.choices(list(name_weights), list(name_weights.values()))[0]

    def generate_term(self) -> str:
        choice = self.random.choice
        pair = choice(self.characters) + choice(self.nouns)
        drug = self._generate_transliteration(2, 3) + choice(_DRUG_SUFFIXES)
        return choice([pair, pair, pair + choice(_TERM_SUFFIXES), drug])

    def _generate_transliteration(self, min_length: int, max_length: int) -> str:
        return "".join(
            self.random.choices(
                self.transliteration_characters, k=self.random.randint(min_length, max_length)
            )
        )

    def __call__(self, sentences: Sentences) -> Sentences:
        counts = Counter(word for words in sentences for word in words if len(word) > 1)
        replacements = {}
        for word in (word for word, count in counts.items() if count >= 3):
            tag = self.tags.get(word, "nr" if word[0] in self.surnames[:_TOP_SURNAME_COUNT] else "")
            if tag.startswith("nr"):
                replacements[word] = self.generate_name()
            elif tag in ("n", "ns") and self.random.random() < 0.1:
                replacements[word] = self.generate_term()
        pronoun_names = [self.generate_name() for _ in range(12)]
        pronoun_names += [name[1:] for name in pronoun_names[:3] if len(name) == 3]  # the given name alone
        weights = [1 / (rank + 1) for rank in range(len(pronoun_names))]

        def replace_word(word: str) -> str:
            if word in ("他", "她") and self.random.random() < 0.5:
                return self.random.choices(pronoun_names, weights)[0]
            return replacements.get(word, word)

        return [list(map(replace_word, words)) for words in sentences]

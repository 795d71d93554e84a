"""Find generic drug names in the word lists, and invent more. Such a name is a prefix and a class stem."""

from pathlib import Path
from random import Random

from .lists import read_cedict, read_jieba, read_list

# Model-written: common Chinese stems of International Nonproprietary Names.
_STEMS = tuple(Path(__file__).with_name("drug_stems.txt").read_text(encoding="utf-8").split())
_PREFIX_LENGTHS = range(1, 5)


class DrugNameGenerator:
    def __init__(self, list_directory: Path, rng: Random) -> None:
        self.rng = rng
        entries = [*read_list(list_directory, "medicine_*"), *read_list(list_directory, "titles_zhwiki")]
        people = read_list(list_directory, "names-transliterated_*") | read_list(list_directory, "people_*")
        words = read_jieba().keys() | read_cedict()
        prefixes = {}
        for entry in entries:
            if entry.endswith(_STEMS) and entry not in people:
                prefix = entry.removesuffix(next(stem for stem in _STEMS if entry.endswith(stem)))
                # A prefix that begins with a word is a modifier, as in 盐酸 or 复方.
                if len(prefix) in _PREFIX_LENGTHS and (len(prefix) < 3 or prefix[:2] not in words):
                    prefixes[entry] = prefix
        self.names, self._prefixes = set(prefixes), sorted(prefixes.values())

    def generate_name(self) -> str:
        return self.rng.choice(self._prefixes) + self.rng.choice(_STEMS)

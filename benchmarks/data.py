"""The corpora and raw texts of a data directory, whose layout benchmarks/README.md gives."""

import pickle
import random
from collections.abc import Callable, Iterable
from functools import wraps
from itertools import accumulate, cycle
from pathlib import Path

from spacy_greedycws.corpus import read_corpus
from spacy_greedycws.util.files import read_lines

type Gold = list[list[str]]

TEST_SETS = {
    "GSDSimp": "ud/GSDSimp/zh_gsdsimp-ud-test.conllu",
    "GSD (trad.)": "ud/GSD/zh_gsd-ud-test.conllu",
    "HK (trad.)": "ud/HK/zh_hk-ud-test.conllu",
    "Weibo": "weibo_treebank/test.conll",
    "medical forum": "medical_forum/forum_test.txt",
    "PKU": "bakeoff2005/gold/pku_test_gold.utf8",
    "MSR": "bakeoff2005/gold/msr_test_gold.utf8",
}
DEV_SETS = {
    "GSDSimp": "ud/GSDSimp/zh_gsdsimp-ud-dev.conllu",
    "Weibo": "weibo_treebank/dev.conll",
    "medical forum": "medical_forum/forum_dev.txt",
    "PKU": "bakeoff2005/training/pku_training.utf8",
    "MSR": "bakeoff2005/training/msr_training.utf8",
    "CityU (trad.)": "bakeoff2005/training/cityu_training.utf8",
}


def read_gold(path: Path) -> Gold:
    return list(read_corpus(path, "bmes" if path.name.startswith("forum_") else None))


def read_gold_sets(directory: Path, dev: bool = False) -> dict[str, Gold]:
    """Read the test sets in `directory`, or the development sets if `dev` is true."""
    sets = {}
    for name, file in (DEV_SETS if dev else TEST_SETS).items():
        gold = read_gold(directory / file)
        sets[name] = gold[len(gold) * 9 // 10 :] if "/training/" in file else gold
    return sets


type TextReader = Callable[[BenchmarkTexts], list[str]]


def take_first_lines(lines: list[str], character_count: float) -> list[str]:
    """Return the shortest prefix of `lines` that has at least `character_count` characters."""
    offsets = accumulate(map(len, lines), initial=0)
    return [line for line, offset in zip(lines, offsets, strict=False) if offset < character_count]


def _cache_on_disk(read_text: TextReader) -> TextReader:
    """Share the result of `read_text` between processes, because parsing takes longer than the benchmark."""

    @wraps(read_text)
    def read_cached(self: BenchmarkTexts) -> list[str]:
        if not (path := self.temp_directory / f"{read_text.__name__}.pickle").exists():
            path.write_bytes(pickle.dumps(read_text(self)))
        return pickle.loads(path.read_bytes())

    return read_cached


class BenchmarkTexts:
    """The input lines of the benchmarks, from the data directory `directory`.

    `scale` is the fraction of each text to use. `temp_directory` is an empty directory for this run.
    """

    def __init__(self, directory: Path, scale: float, temp_directory: Path) -> None:
        self.directory = directory
        self.scale = scale
        self.temp_directory = temp_directory

    def _find_files(self, pattern: str) -> list[Path]:
        if paths := sorted(self.directory.glob(pattern)):
            return paths
        raise FileNotFoundError(f"No file matches {self.directory / pattern}. See benchmarks/README.md.")

    def _subsample_items(self, items: list) -> list:
        return items[:: max(round(1 / self.scale), 1)]

    def read_gold(self, *patterns: str) -> Gold:
        paths = [path for pattern in patterns for path in self._find_files(pattern)]
        return self._subsample_items([words for path in paths for words in read_gold(path)])

    def _read_unsegmented(self, *patterns: str) -> list[str]:
        return ["".join(words) for words in self.read_gold(*patterns)]

    def _read_open_text(self, pattern: str) -> list[str]:
        paths = self._find_files(f"open_text/{pattern}.txt.gz")
        return self._subsample_items([line for path in paths for line in read_lines(path)])

    @_cache_on_disk
    def read_simplified(self) -> list[str]:
        return self._read_unsegmented(TEST_SETS["PKU"], TEST_SETS["MSR"], "ud/GSDSimp/*.conllu")

    @_cache_on_disk
    def read_traditional(self) -> list[str]:
        return self._read_unsegmented("bakeoff2005/gold/[ac]*_gold.utf8", "ud/GSD/*.conllu", "ud/HK/*.conllu")

    @_cache_on_disk
    def read_chat(self) -> list[str]:
        return self._read_unsegmented("weibo_treebank/*.conll", "medical_forum/forum_*.txt")

    @_cache_on_disk
    def read_mixed_script(self) -> list[str]:
        return self._read_open_text("tech_[dr]*")

    def read_first_lines(self) -> list[str]:
        return take_first_lines(self.read_simplified(), 200_000 * self.scale)

    def generate_queries(self) -> list[str]:
        text, rng = "".join(self.read_simplified()), random.Random(0)
        queries, start = [], 0
        while start + 15 <= len(text):
            queries.append(text[start : (start := start + rng.randint(4, 15))])
        return queries

    @_cache_on_disk
    def read_long_text(self) -> list[str]:
        """Read about three million characters, without repeating any line."""
        training_lines = self._read_unsegmented("bakeoff2005/training/[mp]*_training.utf8")
        return training_lines + self.read_simplified() + self.read_chat()

    @_cache_on_disk
    def build_single_line(self) -> list[str]:
        return ["".join(self._repeat_lines(self.read_long_text() + self.read_traditional(), megabytes=10))]

    def build_file_lines(self) -> list[str]:
        return self._repeat_lines(self.read_long_text() + self._read_open_text("*"), megabytes=100)

    def _repeat_lines(self, lines: Iterable[str], megabytes: int) -> list[str]:
        selected, remaining_bytes = [], megabytes * 1e6 * self.scale
        for line in cycle(lines):
            selected.append(line)
            if (remaining_bytes := remaining_bytes - len(line.encode())) <= 0:
                break
        return selected

    @_cache_on_disk
    def generate_user_words(self) -> list[str]:
        """Generate a million entries: PKU's training words, which match often, then random pairs of them."""
        words = sorted({word for words in self.read_gold(DEV_SETS["PKU"]) for word in words if len(word) > 1})
        entries, choice = dict.fromkeys(words), random.Random(0).choice
        while len(entries) < 1e6 * self.scale:
            entries[choice(words) + choice(words)] = None
        return list(entries)

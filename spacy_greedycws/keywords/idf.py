"""Tables of inverse document frequency (IDF): the rarer a word is in other texts, the higher its IDF."""

import os
from collections.abc import Iterator, Mapping
from functools import cache

import numpy as np

from ..errors import InputError
from ..serialization.archive import DEFAULT_MODEL_DIRECTORY
from ..user.word_lists import get_suffix_format, read_rows
from ..util.files import FilePath, Source, get_display_name

BUNDLED_IDF_PATH = os.path.join(DEFAULT_MODEL_DIRECTORY, "idf.npz")  # written by scripts/make_idf.py

QUANTIZATION_STEPS = 16  # values are saved in sixteenths, which fit in a byte


class IdfTable(Mapping[str, float]):
    """A mapping from words to their IDF. `median` is the IDF to use for a missing word."""

    def __init__(
        self, idf: Mapping[str, float], normalization_table: Mapping[int, int] | None = None
    ) -> None:
        """If `normalization_table` is given, the keys of `idf` must be translated by it and lower-case."""
        if not idf:
            raise InputError("idf must not be empty. Pass None to use the bundled table.")
        self._idf, self._normalization_table = idf, normalization_table
        values = np.fromiter(idf.values(), float, len(idf))
        self.median = float(np.partition(values, len(idf) // 2)[len(idf) // 2])

    def normalize_word(self, word: str) -> str:
        """Return the key under which the table stores `word`."""
        return word if self._normalization_table is None else to_table_key(self._normalization_table, word)

    def __getitem__(self, word: str) -> float:
        return self._idf[self.normalize_word(word)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._idf)

    def __len__(self) -> int:
        return len(self._idf)


def to_table_key(normalization_table: Mapping[int, int], word: str) -> str:
    return word.translate(normalization_table).lower()


def read_idf(path: Source, encoding: str = "utf-8") -> IdfTable:
    """Read the IDF table `path`: jieba's format, with a word and its IDF on each line, or TSV or CSV."""
    idf, name = {}, get_display_name(path)
    for row in read_rows(path, encoding, get_suffix_format(name) or "jieba", frequency_heading="idf"):
        if row.frequency is None or row.frequency < 0:
            actual = "no number" if row.frequency is None else row.frequency
            error = InputError(f"expected an IDF of at least 0 after {row.word[:40]!r}, got {actual}.")
            raise error.with_location(name, row.line_number)
        idf[row.word] = row.frequency
    if not idf:
        raise InputError(f"{name} is empty. Expected a word and its IDF on each line.")
    return IdfTable(idf)


@cache
def load_bundled_table() -> IdfTable:
    return load_table(BUNDLED_IDF_PATH)


def load_table(path: FilePath) -> IdfTable:
    with np.load(path) as saved:
        words = saved["words"].tobytes().decode().split("\n")
        levels = [step / QUANTIZATION_STEPS for step in range(256)]  # shared, to avoid a float per word
        idf = dict(zip(words, map(levels.__getitem__, saved["steps"].tolist()), strict=True))
        return IdfTable(idf, dict(saved["folding"].tolist()))

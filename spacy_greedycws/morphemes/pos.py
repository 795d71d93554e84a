"""Parts of speech of morphemes: the bundled table, and the derivation of a table from tagged words."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from ..serialization.attribution import Attribution

BUNDLED_POS_PATH = os.path.join(os.path.dirname(__file__), "pos.json")  # written by scripts/make_pos_table.py


def _read_bundled_table() -> dict[str, Any]:
    """Return the bundled JSON: "tags" maps each tag to its morphemes; "source" and "licence" are text."""
    with open(BUNDLED_POS_PATH, "rb") as file:
        return json.load(file)


def load_bundled_pos() -> dict[str, str]:
    """Return the tag of each morpheme in the bundled table."""
    return {word: tag for tag, words in _read_bundled_table()["tags"].items() for word in words.split()}


def get_bundled_pos_attribution() -> Attribution:
    """Return the attribution that a model must carry if it contains the bundled table."""
    table = _read_bundled_table()
    return Attribution("The parts of speech of morphemes", f"{table['source']}\n{table['licence']}")


def get_pos(morpheme: str, table: Mapping[str, str]) -> str:
    """Return the tag of `morpheme` in `table`, else that of its last character (the usual head), or ""."""
    return table.get(morpheme) or table.get(morpheme[-1], "")


def find_most_common_tags(entries: Iterable[tuple[str, float, str]]) -> dict[str, str]:
    """Return the most common tag of each word and character of `entries`, which are (word, count, tag).

    A character that is never a complete word gets the most common tag of the words that contain it.
    """
    word_tags: defaultdict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    character_tags: defaultdict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for word, count, tag in entries:
        word_tags[word][tag] += count
        for character in word:
            character_tags[character][tag] += count
    return {word: max(tags, key=tags.__getitem__) for word, tags in (character_tags | word_tags).items()}

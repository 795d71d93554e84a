"""Write spacy_greedycws/morphemes/pos.json, the part of speech of common morphemes, from jieba's dictionary.

Run it from the repository root, with jieba installed.
"""

import json
from collections import defaultdict
from importlib.metadata import distribution
from pathlib import Path

from spacy_greedycws.morphemes.inventory import Inventory
from spacy_greedycws.morphemes.pos import BUNDLED_POS_PATH, find_most_common_tags
from spacy_greedycws.training.morpheme_learner import read_tagged_list

MIN_MORPHEME_COUNT = 30  # for multi-character morphemes; jieba lists thousands of rare names
IGNORED_TAGS = {"x", "zg"}  # jieba assigns these tags to thousands of unrelated characters

jieba = distribution("jieba")
entries = list(read_tagged_list(str(jieba.locate_file("jieba/dict.txt"))))
counts = {word: count for word, count, _ in entries}
long_morphemes = {word for word in Inventory(counts) if counts[word] >= MIN_MORPHEME_COUNT}
words_by_tag = defaultdict(list)
for word, tag in sorted(
    find_most_common_tags(entry for entry in entries if entry[2] not in IGNORED_TAGS).items()
):
    if not word.isascii() and (len(word) == 1 or word in long_morphemes):
        words_by_tag[tag].append(word)
table = {
    "source": f"Derived from the dictionary of jieba {jieba.version}, https://github.com/fxsjy/jieba",
    "licence": "MIT, Copyright (c) 2013 Sun Junyi. The terms are at https://opensource.org/license/mit",
    "tags": {tag: " ".join(words) for tag, words in sorted(words_by_tag.items())},
}
Path(BUNDLED_POS_PATH).write_text(json.dumps(table, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")

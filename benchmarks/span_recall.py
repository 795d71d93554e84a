"""Texts with known spans of names and idioms, to measure how many of those are segmented as one word."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from spacy_greedycws.util.files import read_lines

type AnnotatedText = tuple[str, set[tuple[int, int]]]  # a text, and the spans that should be words

# The people in Xu Dishan's stories, model-labelled. The bundled model is not trained on that file.
CHARACTERS = """
    祖凤 和鸾 加陵 敏明 加多怜 梦鹿 承懽 崇阿 契默 金权 志能 启祯 婆多瓦底 麟趾 绍慈 玛弥 思敬
    尚洁 春桃 李茂 向高 惜官 林荫乔 阿户耶 宜姑 云姑 邸力里亚 朴君
""".split()
_CHARACTER = re.compile("|".join(CHARACTERS))
_NAME_SETS = {"web novels": "web_novels_dev", "Weibo": "weibo_dev", "Wikipedia": "uner_gsdsimp_dev"}
_MAX_MENTIONS = 6  # of one name, so that a few main characters do not dominate a set


def read_annotated_texts(directory: Path, dev: bool = False) -> dict[str, list[AnnotatedText]]:
    """Return each set in `directory`. The sets in `names/` are development sets, and are always included.

    With `dev`, use the last tenth of the news and the odd lines of the stories; otherwise the remainder.
    """
    news = [line.split() for line in read_lines(directory / "peoples_daily/199801.txt.gz")]
    news = news[len(news) * 9 // 10 :] if dev else news[: len(news) * 9 // 10]
    stories = list(read_lines(directory / "open_text/fiction_xudishan.txt.gz"))[dev::2]
    return {
        **{
            f"names in {name}": list(read_person_spans(directory / "names" / f"{stem}.jsonl.gz"))
            for name, stem in _NAME_SETS.items()
        },
        "names in news": list(_find_tagged_spans(news, "nr")),
        "names in stories": [(line, {name.span() for name in _CHARACTER.finditer(line)}) for line in stories],
        "idioms": list(_find_tagged_spans(news, "i")),
    }


def read_person_spans(path: Path) -> Iterator[AnnotatedText]:
    """Yield the texts of a JSON Lines file, with the first mentions of each multi-character name."""
    mention_counts = Counter[str]()
    for record in map(json.loads, filter(None, read_lines(path))):
        text, spans = record["text"], set()
        for start, end, entity_type in record["entities"]:
            if entity_type == "PER" and end - start > 1:
                mention_counts[text[start:end]] += 1
                if mention_counts[text[start:end]] <= _MAX_MENTIONS:
                    spans.add((start, end))
        if spans:
            yield text, spans


def _find_tagged_spans(lines: list[list[str]], expected_tag: str) -> Iterator[AnnotatedText]:
    for tokens in lines:
        text, spans, surname_start = "", set(), None
        for token in tokens:
            word, _, tag = token.removeprefix("[").rpartition("/")
            start, text = len(text), text + word
            if tag.partition("]")[0] != expected_tag:
                surname_start = None
            elif surname_start is not None:  # the People's Daily splits a surname from its given name
                spans.add((surname_start, len(text)))
                surname_start = None
            elif len(word) == 1:
                surname_start = start
            else:
                spans.add((start, len(text)))
        if spans:
            yield text, spans

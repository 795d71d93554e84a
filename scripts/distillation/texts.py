"""Select sentences from a directory of raw text. A file's name starts with its genre: fiction_luxun.txt."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random

from benchmarks.data import take_first_lines
from spacy_greedycws import Segmenter
from spacy_greedycws.teacher.preprocessing import split_sequences
from spacy_greedycws.teacher.uncertainty import sort_by_uncertainty
from spacy_greedycws.text.character_types import HAN_RANGES
from spacy_greedycws.util.files import find_text_files, read_lines

_HAN = re.compile(f"[{HAN_RANGES}]")
_RANDOM_FRACTION = 0.3  # of the selected text; uncertain sentences alone would over-represent rare forms

type Sources = dict[str, list[str]]  # for each file's name, its sentences


def read_sources(
    directory: Path, shares: Mapping[str, float], held_out_lines: Mapping[str, Sequence[int]]
) -> Sources:
    """Return the distinct, mostly Chinese sentences of each file in `directory` whose share is not 0.

    `held_out_lines` maps a file's name to the start and end indices of lines to omit.
    """
    sources = {}
    for path in map(Path, find_text_files(directory)):
        if get_share(path.name, shares):
            lines = list(read_lines(path))
            del lines[slice(*held_out_lines.get(path.name, (0, 0)))]
            sentences = (sentence.strip() for line in lines for sentence in split_sequences(line))
            chinese = (text for text in sentences if len(_HAN.findall(text)) >= max(0.6 * len(text), 3))
            sources[path.relative_to(directory).as_posix()] = list(dict.fromkeys(chinese))
    return sources


def get_share(name: str, shares: Mapping[str, float]) -> float:
    """Return the value of the first pattern in `shares` that matches the file `name`, or 1."""
    return next((share for pattern, share in shares.items() if Path(name).match(pattern)), 1)


def group_by_genre(sources: Sources) -> dict[str, list[str]]:
    """Return the distinct sentences of each genre, shuffled."""
    genres: dict[str, dict[str, None]] = defaultdict(dict)
    for name, sentences in sources.items():
        genres[re.split(r"[-_.]", Path(name).name)[0]].update(dict.fromkeys(sentences))
    return {genre: Random(0).sample(list(sentences), len(sentences)) for genre, sentences in genres.items()}


def sample_genres(
    genres: Mapping[str, list[str]], character_count: float, weights: Mapping[str, float]
) -> dict[str, list[str]]:
    """Sample `character_count` characters, from each genre by the root of its size times its `weights`."""
    sizes = {genre: sum(map(len, texts)) ** 0.5 * weights.get(genre, 1) for genre, texts in genres.items()}
    total = sum(sizes.values())
    return {
        genre: take_first_lines(genres[genre], character_count * sizes[genre] / total) for genre in genres
    }


def select_sentences(sentences: Sequence[str], share: float, student: Segmenter) -> list[str]:
    """Return this `share` of the characters of `sentences`, mostly where `student` is least certain."""
    character_count = share * sum(map(len, sentences))
    ranked = sort_by_uncertainty(student, sentences)
    selected = take_first_lines(ranked, (1 - _RANDOM_FRACTION) * character_count)
    remaining = ranked[len(selected) :]
    Random(0).shuffle(remaining)
    return selected + take_first_lines(remaining, _RANDOM_FRACTION * character_count)

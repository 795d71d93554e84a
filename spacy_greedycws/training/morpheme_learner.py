"""`greedycws.MorphemeLearner.v1`: the morpheme learner, with its parts of speech read from a user's file."""

from collections import Counter
from collections.abc import Iterator

from ..corpus import read_tagged_sentences
from ..errors import InputError
from ..morphemes.learner import MorphemeLearner
from ..morphemes.pos import find_most_common_tags
from ..user.word_lists import read_rows
from ..util.files import FilePath


def create_learner(
    stacked: bool = True,
    long_morphemes: bool = True,
    pos: str | None = "default",
    pos_format: str | None = None,
    l2: float = 0.3,
    iterations: int = 150,
) -> MorphemeLearner:
    """Create the learner. configs/morphemes.cfg documents the parameters."""
    table = None if pos == "default" else read_pos(pos, pos_format) if pos else {}
    return MorphemeLearner(stacked, long_morphemes, table, l2, iterations)


def read_pos(path: FilePath, format: str | None = None) -> dict[str, str]:
    """Return the most common tag of each word in `path`. `format` is "list" or a tagged-corpus format."""
    if format == "list":
        return find_most_common_tags(read_tagged_list(path))
    counts = Counter(pair for sentence in read_tagged_sentences(path, format) for pair in sentence)
    return find_most_common_tags((word, count, tag) for (word, tag), count in counts.items())


def read_tagged_list(path: FilePath) -> Iterator[tuple[str, float, str]]:
    """Yield the word, count and tag of each line of `path`. The count is optional, as in jieba."""
    is_empty = True
    for row in read_rows(path):
        # Every line here has a tag, so an unrecognized last field is a tag, not part of the word.
        word, *tags = [row.word, row.tag] if row.tag else row.word.split()
        if len(tags) != 1:
            raise InputError(f"{path}, line {row.line_number}: expected a word, an optional count and a tag.")
        yield word, 1 if row.frequency is None else row.frequency, tags[0]
        is_empty = False
    if is_empty:
        raise InputError(f"{path} is empty. Pass a list of words with their parts of speech.")

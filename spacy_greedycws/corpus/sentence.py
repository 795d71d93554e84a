"""One sentence of a segmented corpus."""

from collections.abc import Sequence
from typing import NamedTuple


class Sentence(NamedTuple):
    line: int  # its first line number, from 1; in a .spacy file, its Doc number
    words: list[str]  # none is empty or contains whitespace
    tags: Sequence[str] = ()  # a POS tag for each word, if the corpus has them
    spaces: Sequence[bool] = ()  # whether a space follows each word in the raw text, if that is known

    @classmethod
    def from_tokens(cls, line: int, tokens: list[str], tags: list[str], spaces: list[bool]) -> Sentence:
        """Create a sentence from `tokens`, which may be or contain whitespace, as in a treebank or a Doc."""
        if " ".join(tokens).split() != tokens:
            rows: list[tuple[str, str, bool]] = []
            for token, tag, space in zip(tokens, tags, spaces, strict=True):
                if rows and token[:1].isspace():
                    rows[-1] = (*rows[-1][:2], True)
                rows += [(word, tag, space or not token.endswith(word)) for word in token.split()]
            tokens, tags = [row[0] for row in rows], [row[1] for row in rows]
            spaces = [row[2] for row in rows]
        # A space in every gap is a format's default, not the raw text, and would leak the boundaries.
        return cls(line, tokens, tags if any(tags) else (), () if all(spaces[:-1]) else spaces)

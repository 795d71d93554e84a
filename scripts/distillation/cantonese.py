"""Read HKCanCor, a corpus of spoken Cantonese that its transcribers segmented."""

from typing import Any

import pycantonese

_FULL_WIDTH = str.maketrans(",.?!", "，。？！")


def read_cantonese() -> list[list[str]]:
    """Return the words of each utterance, with a surname and its given name merged into one word."""
    sentences = []
    utterances: Any = pycantonese.hkcancor().tokens(by_utterance=True)
    for tokens in utterances:
        words: list[str] = []
        for index, token in enumerate(tokens):
            follows_name = index and tokens[index - 1].pos.lower() == "nr"
            if follows_name and token.pos.lower() == "nr" and not token.word.isascii():
                words[-1] += token.word
            else:
                words.append(token.word.translate(_FULL_WIDTH))
        sentences.append(words)
    return [words for words in sentences if len(words) > 5]

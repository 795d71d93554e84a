"""`jieba.posseg`. Importing it works, since many programs import it and never tag. Tagging raises."""

from typing import NoReturn

# Absolute, so that this file also loads under the name `jieba.posseg`.
from spacy_greedycws.jieba.unsupported import NO_TAGS_MESSAGE, UnsupportedError


def cut(*arguments: object, **options: object) -> NoReturn:
    raise UnsupportedError(NO_TAGS_MESSAGE)


lcut = POSTokenizer = pair = cut


class _DefaultTagger:
    cut = lcut = staticmethod(cut)


dt = _DefaultTagger()

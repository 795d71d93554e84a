"""`jieba.analyse`: keyword extraction.

After a program sets `sys.modules["jieba"]`, `import jieba.analyse` executes this file again under that name.
Its imports are therefore absolute, and it has no state.
"""

from typing import NoReturn

from spacy_greedycws.jieba.extractors import TFIDF, TextRank, default_textrank, default_tfidf
from spacy_greedycws.jieba.unsupported import NO_WHOOSH_MESSAGE, UnsupportedError
from spacy_greedycws.util.files import FilePath

__all__ = [
    "TFIDF",
    "ChineseAnalyzer",
    "TextRank",
    "default_textrank",
    "default_tfidf",
    "extract_tags",
    "set_idf_path",
    "set_stop_words",
    "textrank",
    "tfidf",
]

extract_tags = tfidf = default_tfidf.extract_tags
set_idf_path = default_tfidf.set_idf_path
textrank = default_textrank.textrank


def set_stop_words(stop_words_path: FilePath) -> None:
    """Exclude the words of the list `stop_words_path` from `extract_tags` and `textrank`."""
    for extractor in default_tfidf, default_textrank:
        extractor.set_stop_words(stop_words_path)


def ChineseAnalyzer(*arguments: object, **options: object) -> NoReturn:
    raise UnsupportedError(NO_WHOOSH_MESSAGE)

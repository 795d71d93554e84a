"""jieba's two keyword extractors, implemented with `rank_keywords`."""

from collections.abc import Collection, Mapping
from typing import Any

from ..keywords import Method, rank_keywords, read_idf
from ..user.word_lists import read_rows
from ..util.files import FilePath
from .tokenizer import Text, dt
from .unsupported import NO_TAGS_MESSAGE, UnsupportedError

# jieba's default for TextRank. It means content words, and only those are ever returned.
_CONTENT_TAGS = ("ns", "n", "vn", "v")


class KeywordExtractor:
    """Callers may assign to `stop_words` and `tokenizer`. Only the tokenizer's `cut` is used."""

    def __init__(self) -> None:
        self.tokenizer = dt
        self.stop_words: Collection[str] = set()
        self._idf: Mapping[str, float] | None = None

    def set_stop_words(self, stop_words_path: FilePath) -> None:
        """Add the words of the list `stop_words_path` to `stop_words`."""
        self.stop_words = {*self.stop_words, *(row.word for row in read_rows(stop_words_path))}

    def _extract_keywords(
        self, sentence: Text, top: int | None, with_weight: bool, method: Method
    ) -> list[Any]:
        words = self.tokenizer.cut(sentence)
        keywords = rank_keywords(
            words, top=top or None, method=method, stop_words=self.stop_words, idf=self._idf
        )
        return [(word, weight) if with_weight else word for word, weight in keywords]


class TFIDF(KeywordExtractor):
    def __init__(self, idf_path: FilePath | None = None) -> None:
        super().__init__()
        if idf_path:
            self.set_idf_path(idf_path)

    def set_idf_path(self, idf_path: FilePath) -> None:
        self._idf = read_idf(idf_path)

    def extract_tags(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """Return the best `topK` words, or all for None or 0. As in jieba, `withFlag` needs `allowPOS`."""
        if allowPOS:
            raise UnsupportedError(NO_TAGS_MESSAGE)
        return self._extract_keywords(sentence, topK, withWeight, "tfidf")


class TextRank(KeywordExtractor):
    def textrank(
        self,
        sentence: Text,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Collection[str] = _CONTENT_TAGS,
        withFlag: bool = False,
    ) -> list[Any]:
        """Return the best `topK` words of `sentence`, or all for None or 0."""
        if allowPOS and (withFlag or set(allowPOS) != set(_CONTENT_TAGS)):
            raise UnsupportedError(NO_TAGS_MESSAGE)
        return self._extract_keywords(sentence, topK, withWeight, "textrank")

    extract_tags = textrank


default_tfidf = TFIDF()
default_textrank = TextRank()

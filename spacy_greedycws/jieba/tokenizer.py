"""jieba's `Tokenizer`, and the default instance `dt` behind the module-level functions."""

import io
import os
from collections.abc import Generator, Iterable
from functools import cache
from typing import Any, NoReturn, cast

from ..core.model import Model
from ..segmenter import Segmenter
from ..user.entries import validate_list
from ..util.files import FilePath, Source
from ..util.locks import ForkSafeLock
from .tokenizer_base import TokenizerBase, decode_text
from .unsupported import NO_FREQUENCIES_MESSAGE, NO_GRAPH_MESSAGE, UnsupportedError

type Text = str | bytes

_LOAD_LOCK = ForkSafeLock()


@cache
def _load_shared_model() -> Model:
    return Segmenter.load().model


class Tokenizer(TokenizerBase):
    """Each instance has its own user dictionary. All share the bundled model, which loads on first use."""

    def __init__(self, dictionary: FilePath | None = None) -> None:
        self.dictionary: FilePath | None = None
        self.tmp_dir = self.cache_file = None  # callers set these, but no cache is written
        if dictionary:
            self.set_dictionary(dictionary)

    @property
    def segmenter(self) -> Segmenter:
        """The underlying `Segmenter`. Assign another to use a different model."""
        with _LOAD_LOCK:
            if self._loaded is None:
                self._loaded = Segmenter(_load_shared_model())
        return self._loaded

    @segmenter.setter
    def segmenter(self, segmenter: Segmenter) -> None:
        self._loaded = segmenter

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), (vars(self), {"_loaded": self._loaded})

    @property
    def initialized(self) -> bool:
        return self._loaded is not None

    def initialize(self, dictionary: FilePath | None = None) -> None:
        """Load the model now instead of on first use, and set `dictionary` if it has changed."""
        if dictionary and dictionary != self.dictionary:
            self.set_dictionary(dictionary)
        self.lcut("")

    check_initialized = initialize

    # These are generators, as in jieba. Over a list, a loop is faster than `yield from`.
    def cut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Generator[str]:
        for word in self.lcut(sentence, cut_all):  # noqa: UP028
            yield word

    def cut_for_search(self, sentence: Text, HMM: bool = True) -> Generator[str]:
        for word in self.lcut_for_search(sentence):  # noqa: UP028
            yield word

    def tokenize(
        self, unicode_sentence: Text, mode: str = "default", HMM: bool = True
    ) -> Generator[tuple[str, int, int]]:
        """Yield each word with its character offsets. As in jieba, any `mode` but "default" is search."""
        for token in self._list_tokens(unicode_sentence, mode != "default"):  # noqa: UP028
            yield token

    def add_word(self, word: Text, freq: int | str | None = None, tag: str | None = None) -> None:
        """Add `word`, or ban it if `freq` is 0. Other values of `freq`, and `tag`, are ignored."""
        text = decode_text(word)
        # Callers pass each line of a file, and jieba accepts an empty one.
        if not isinstance(text, str) or text.strip():
            self.segmenter.add_words([text], "prefer" if freq is None or int(freq) else "never")

    def del_word(self, word: Text) -> None:
        """Ban `word`, whether it is a user word or one that the model predicts."""
        self.add_word(word, 0)

    def suggest_freq(self, segment: Text | Iterable[Text], tune: bool = False) -> int:
        """If `tune`, add `segment` as a word, or as a split if it has several parts.

        Return a frequency that makes `add_word` keep the word (1) or ban it (0).
        """
        parts = (
            [decode_text(segment)] if isinstance(segment, str | bytes) else list(map(decode_text, segment))
        )
        if tune and len(parts) > 1:
            self.segmenter.add_splits({"".join(parts): parts})
        elif tune:
            self.add_word("".join(parts))
        return int(len(parts) <= 1)

    def load_userdict(self, f: Source | Iterable[Text]) -> None:
        """Add the entries of `f`, in jieba's format: a path, an open file or any iterable of lines."""
        if not isinstance(f, str | os.PathLike | io.IOBase):
            validate_list(f, "f")
            f = io.StringIO("\n".join(decode_text(line).rstrip("\r\n") for line in f))
        self.segmenter.load_dictionary(cast(Source, f), format="jieba")

    def set_dictionary(self, dictionary_path: FilePath) -> None:
        """Load the lexicon `dictionary_path` as hints. As in jieba, discard the words added so far."""
        segmenter = Segmenter(self.segmenter.model)
        segmenter.load_dictionary(dictionary_path, format="jieba", strength="hint")
        self.segmenter, self.dictionary = segmenter, dictionary_path

    def get_dict_file(self) -> NoReturn:
        raise UnsupportedError(NO_FREQUENCIES_MESSAGE)

    @property
    def FREQ(self) -> NoReturn:
        raise AttributeError(NO_FREQUENCIES_MESSAGE)  # introspection tools expect only this type

    total = FREQ

    def get_DAG(self, *arguments: object) -> NoReturn:
        raise UnsupportedError(NO_GRAPH_MESSAGE)

    calc = get_DAG


dt = Tokenizer()

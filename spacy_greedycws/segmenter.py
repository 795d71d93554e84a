"""The `Segmenter`: a model and a user dictionary, independent of spaCy and Thinc."""

import io
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Literal, cast

from .core.model import Model, load_bundled_model, model_from_data
from .core.predictor import Predictor
from .core.segmenter_base import SegmenterBase
from .errors import InputError, ModelError, Parameter
from .serialization import archive
from .serialization.attribution import write_notice
from .serialization.user_dictionary import matcher_from_data, matcher_to_data
from .user import dictionary
from .user.entries import REMOVED, STRENGTHS, Entries, Strength, parse_strength
from .user.matcher import Matcher
from .user.word_lists import Column, ListFormat, read_dictionary
from .util.files import FilePath, Source, open_atomic_writer
from .util.locks import LAZY_IMPORT_LOCK, ForkSafeLock

if TYPE_CHECKING:
    from .cascade.model import Cascade
    from .core.explain import Decision
    from .keywords import Keyword


class Segmenter(SegmenterBase):
    """A thread-safe word segmenter. Each call sees the user dictionary before or after an update.

    `cut`, `spans`, `search` and `known_words` are in the base class. An update replaces `predictor`.
    """

    def __init__(self, model: Model | None = None) -> None:
        """Create a segmenter with an empty user dictionary. `model` defaults to the bundled model."""
        self._update_lock = ForkSafeLock()  # segmentation never acquires it
        self._model = load_bundled_model() if model is None else model
        self.predictor = Predictor(self._model.engine)
        # Called before serialization. A spaCy tokenizer uses one to apply the weights of its Thinc model.
        self.save_callbacks: list[Callable[[Segmenter], None]] = []

    @property
    def model(self) -> Model:
        return self._model

    @model.setter
    def model(self, model: Model) -> None:
        with self._update_lock:
            self._model, self.predictor = model, Predictor(model.engine, self.predictor.matcher)

    @classmethod
    def load(
        cls, path: FilePath = "default", *, allow_patterns: bool = True, threshold: float | None = None
    ) -> Segmenter:
        """Load the bundled model, or the model in the directory `path` that training or `save` wrote.

        `allow_patterns=False` rejects a model that contains regular expressions. `threshold` overrides the
        saved threshold: 0 is fastest, and a higher value passes more gaps to the neural scorer.
        """
        name = archive.find_model_file(path)
        with open(name, "rb") as file:
            return cls._read_archive(file, name, allow_patterns)._override_threshold(threshold, name)

    @classmethod
    def from_bytes(
        cls, data: bytes, *, allow_patterns: bool = True, threshold: float | None = None
    ) -> Segmenter:
        """Load a segmenter from `data`, the result of `to_bytes`. The options are those of `load`."""
        return cls._read_archive(io.BytesIO(data), "The data", allow_patterns)._override_threshold(
            threshold, "The data"
        )

    def _override_threshold(self, threshold: float | None, name: str) -> Segmenter:
        if threshold is not None:
            if not self.model.has_boundary_model:
                raise InputError(
                    f"{name} has no boundary model, so it takes no threshold. Omit ",
                    Parameter("threshold"),
                    ".",
                )
            self.model = cast("Cascade", self.model).with_settings(threshold=threshold)
        return self

    @classmethod
    def _read_archive(cls, file: IO[bytes], name: str, allow_patterns: bool) -> Segmenter:
        try:
            header, arrays = archive.read_archive(file)
            segmenter = cls(model_from_data(header["model"], archive.unnest_arrays("model", arrays)))
            if "user" in header:
                if header["user"]["patterns"] and not allow_patterns:
                    raise ModelError("it contains regular expressions, and allow_patterns is False")
                matcher = matcher_from_data(header["user"], archive.unnest_arrays("user", arrays))
                segmenter._update_matcher(lambda _: matcher)
            return segmenter
        except archive.NewerFormatError as error:
            raise ModelError(f"{name} cannot be opened: {error}. Upgrade spacy_greedycws.") from None
        except Exception as error:  # zipfile, json and NumPy each raise many types on damaged data
            problem = f"the key {error.args[0]!r} is missing" if isinstance(error, KeyError) else error
            raise ModelError(f"{name} is not a usable model: {problem}. Copy or train it again.") from error

    def save(self, folder: FilePath) -> None:
        """Write the model and the user dictionary to the directory `folder`, atomically.

        In a pipeline's directory, this replaces the model that both `spacy.load` and `load` read.
        """
        os.makedirs(folder, exist_ok=True)
        paths = set()
        for directory in Path(folder), Path(folder, "tokenizer"):  # a Path never equals "default"
            with suppress(ModelError):
                paths.add(archive.find_model_file(directory))
        for path in paths or [os.path.join(folder, archive.MODEL_FILE_NAME)]:
            with open_atomic_writer(path) as file:
                self._write_archive(file)
            write_notice(os.path.dirname(path), self.model.attributions)

    def to_bytes(self) -> bytes:
        """Serialize the model and the user dictionary."""
        self._write_archive(buffer := io.BytesIO())
        return buffer.getvalue()

    def _write_archive(self, file: IO[bytes]) -> None:
        for callback in self.save_callbacks:
            callback(self)
        parts = {"model": self.model.to_data()}
        if matcher := self.predictor.matcher:
            parts["user"] = matcher_to_data(matcher)
        header: archive.Header = {}
        arrays: archive.Arrays = {}
        for name, (part_header, part_arrays) in parts.items():
            header[name] = part_header
            arrays |= archive.nest_arrays(name, part_arrays)
        archive.write_archive(file, header, arrays)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def cut_batch(
        self,
        texts: Iterable[str],
        threads: int = 1,
        *,
        whitespace: bool | None = None,
        stop_words: Collection[str] | None = None,
        search: bool = False,
    ) -> list[list[str]]:
        """Return the words of each of `texts`, using up to `threads` threads.

        With `search`, the words are those of `search`, without offsets. `whitespace` defaults to `not
        search`. Words in `stop_words` are omitted.
        """
        with LAZY_IMPORT_LOCK:
            from .batch.strings import cut_batch

        whitespace = not search if whitespace is None else whitespace
        return cut_batch(self.predictor, texts, threads, whitespace, stop_words, search)

    def explain(self, text: str) -> list[Decision]:
        """Return the offset, the decision and the deciding stage for each inner gap of `text`."""
        with LAZY_IMPORT_LOCK:
            from .core.explain import explain_gaps

        return explain_gaps(self.predictor, text)

    def keywords(
        self,
        text: str,
        *,
        top: int | None = 20,
        method: Literal["tfidf", "textrank"] = "tfidf",
        stop_words: Collection[str] | None = None,
        idf: Mapping[str, float] | None = None,
    ) -> list[Keyword]:
        """Return the `top` keywords of `text` with their weights by `method`, in descending order.

        `stop_words` and `idf` replace the default stop words and IDF table.
        """
        with LAZY_IMPORT_LOCK:
            from .keywords import rank_keywords

        return rank_keywords(self.cut(text), top=top, method=method, stop_words=stop_words, idf=idf)

    def strength_of(self, word: str) -> Strength | None:
        """Return the strength of `word` in the user dictionary, or None if it is absent."""
        if (matcher := self.predictor.matcher) is not None:
            for strength, words in zip(STRENGTHS, matcher.word_sets, strict=True):
                if word in words:
                    return strength
        return None

    def add_words(self, words: Iterable[str], strength: Strength = "prefer") -> None:
        """Add `words` to the user dictionary with the priority `strength`.

        "prefer" forces a word unless one of its ends is inside a known word that the model predicted.
        "always" forces it unconditionally, "hint" biases the model, and "never" splits the word.
        """
        self._add_entries(Entries.from_words(words, parse_strength(strength)))

    def add_splits(
        self, splits: Mapping[str, Iterable[str]], strength: Literal["prefer", "always"] = "prefer"
    ) -> None:
        """Split each key of `splits` into its parts, as in `{"北京大学": ["北京", "大学"]}`.

        With `strength="prefer"`, both ends must be predicted boundaries. "always" splits every match.
        """
        if not isinstance(splits, Mapping):
            raise InputError(
                f"splits must be a mapping, got {type(splits).__name__}. "
                'It must map each word to its parts: {"北京大学": ["北京", "大学"]}.'
            )
        if strength not in ("prefer", "always"):
            raise InputError(f'The strength of a split must be "prefer" or "always", got {strength!r}.')
        entries = Entries()
        for word, parts in splits.items():
            entries.add_split(word, parts, always=strength == "always")
        self._add_entries(entries)

    def add_patterns(self, patterns: Iterable[str | re.Pattern[str]]) -> None:
        """Force each match of the regular expressions `patterns` to be one word."""
        self._add_entries(Entries.from_patterns(patterns))

    def load_dictionary(
        self,
        path: Source,
        format: ListFormat | None = None,
        encoding: str = "utf-8",
        strength: Strength | None = None,
        *,
        column: Column | None = None,
    ) -> None:
        """Add the entries of the word list `path`, which is a path or an open file.

        `format` disables format detection. `strength` applies to the entries that specify none.
        `column` is the heading or the position, from 1, of the word's column in a table.
        """
        self._add_entries(read_dictionary(path, format, encoding, strength, column))

    def remove_words(self, words: Iterable[str]) -> None:
        """Remove `words`, or their splits, from the user dictionary. Absent words are ignored."""
        self._add_entries(Entries.from_words(words, REMOVED))

    def remove_patterns(self, patterns: Iterable[str | re.Pattern[str]]) -> None:
        """Remove the regular expressions `patterns` from the user dictionary."""
        removed = Entries.from_patterns(patterns).patterns
        self._update_matcher(lambda matcher: dictionary.without_patterns(matcher, removed))

    def _add_entries(self, entries: Entries) -> None:
        self._update_matcher(lambda matcher: dictionary.with_entries(matcher, entries))

    def _update_matcher(self, update: Callable[[Matcher], Matcher]) -> None:
        with self._update_lock:
            matcher = update(self.predictor.matcher or dictionary.create_empty_matcher())
            self.predictor = self.predictor.with_matcher(matcher)

"""The corpus reader of the configs, `greedycws.Corpus.v1`."""

from collections.abc import Callable, Iterator
from functools import cache

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..corpus import Sentence, read_sentences
from ..errors import InputError

_MAX_WORDS_PER_DOC = 100  # an empty Doc costs as much as 30 words, and some corpora have 8 to a line
_MIN_DOC_COUNT = 1000  # a small corpus gains nothing from long Docs, and `spacy debug data` counts them


def create_reader(path: str | None, format: str | None = None) -> Callable[[Language], Iterator[Example]]:
    """Create a reader for the corpus at `path`, in the given or detected `format`.

    Each read segments the text again, so that scores reflect the current weights.
    """

    @cache
    def load_references(vocab: Vocab) -> list[tuple[str, Doc]]:
        if not path:
            raise InputError("path must name a corpus, got none. Set paths.train and paths.dev.")
        return [(doc.text, doc) for doc in _join_sentences(vocab, list(read_sentences(path, format)))]

    def read_examples(nlp: Language) -> Iterator[Example]:
        return (Example(nlp.tokenizer(text), doc) for text, doc in load_references(nlp.vocab))

    return read_examples


def _join_sentences(vocab: Vocab, sentences: list[Sentence]) -> Iterator[Doc]:
    """Concatenate `sentences` into Docs on `vocab`, with a newline token after each sentence."""
    words_per_doc = min(
        sum(len(sentence.words) for sentence in sentences) // _MIN_DOC_COUNT, _MAX_WORDS_PER_DOC
    )
    words: list[str] = []
    spaces: list[bool] = []
    for sentence in sentences:
        if words and len(words) >= words_per_doc:
            yield Doc(vocab, words=words, spaces=spaces)
            words, spaces = [], []
        words += [*sentence.words, "\n"]
        spaces += [*(sentence.spaces or [False] * len(sentence.words)), False]
    yield Doc(vocab, words=words, spaces=spaces)

"""The pipe that trains the tokenizer, since `spacy train` updates only pipes."""

import copy
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Optional

from spacy.attrs import ORTH, SPACY
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import load_model_from_config

from ..core.learner import Learner
from ..errors import InputError
from ..segmenter import Segmenter

FACTORY_NAME = "greedycws_trainer"


class Trainer:
    """Passes the corpus and each batch to `learner`, and the learner's model to the tokenizer of `nlp`."""

    is_trainable = True

    def __init__(self, nlp: Language, name: str, learner: Learner, base: str | None) -> None:
        self.nlp, self.name, self.learner, self.base = nlp, name, learner, base
        self.model = learner  # spaCy calls `finish_update` only on a pipe that has one
        self._sentence_indices: dict[int, range] = {}

    def __call__(self, doc: Doc) -> Doc:
        return doc

    def initialize(self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language) -> None:
        sentences: list[list[str]] = []
        for example in get_examples():
            first = len(sentences)
            sentences.extend(_split_sentences(example.reference))
            self._sentence_indices[_hash_doc(example.reference)] = range(first, len(sentences))
        if not sentences:
            raise InputError("The corpus is empty. Pass a corpus of segmented sentences.")
        self.learner.initialize(sentences, Segmenter.load(self.base).model if self.base else None)
        self._update_tokenizer()

    def update(
        self, examples: Iterable[Example], *, drop: float = 0.0, sgd: Any = None, losses: dict[str, float]
    ) -> dict[str, float]:
        try:
            indices = [
                index
                for example in examples
                for index in self._sentence_indices[_hash_doc(example.reference)]
            ]
        except KeyError:
            raise InputError(
                "examples must come from the corpus that was passed to initialize. "
                "Initialize with the whole corpus: training.max_epochs must not be -1."
            ) from None
        losses[self.name] = losses.get(self.name, 0.0) + self.learner.update(indices, drop)
        return losses

    def finish_update(self, sgd: Any) -> None:
        self.learner.finish_update(sgd)
        self._update_tokenizer()

    def _update_tokenizer(self) -> None:
        self.nlp.tokenizer.defer_model(self.learner.build)  # type: ignore[union-attr]


def _hash_doc(doc: Doc) -> int:
    return hash(doc.to_array([ORTH, SPACY]).tobytes())


def _split_sentences(doc: Doc) -> Iterator[list[str]]:
    """Yield the words of each line of `doc`. A trailing space is a separate item."""
    strings = doc.vocab.strings
    line: list[str] = []
    for orth, space in doc.to_array([ORTH, SPACY]).tolist():
        if (word := strings[orth]) != "\n":
            line += [word, " "] if space else [word]
        elif line:
            yield line
            line = []
    if line:
        yield line


@Language.factory(FACTORY_NAME, default_config={"base": None})
def make_trainer(nlp: Language, name: str, learner: Any, base: Optional[str]) -> Trainer:  # noqa: UP045
    return Trainer(nlp, name, learner, base)


def create_strip_trainer() -> Callable[[Language], Language]:
    return _strip_trainer


def _strip_trainer(nlp: Language) -> Language:
    """Return a copy of `nlp` for saving, without the trainer pipe, the corpus paths or the string store.

    The string store holds every token of the training and development sets. Removing the pipe from `nlp`
    itself would end the run.
    """
    config = nlp.config.copy()
    config["nlp"]["pipeline"].remove(FACTORY_NAME)
    del config["components"][FACTORY_NAME]
    config["training"]["before_to_disk"] = None
    config["paths"].update(train=None, dev=None)
    stripped = load_model_from_config(config, meta=copy.deepcopy(nlp.meta))
    stripped.vocab.from_bytes(nlp.vocab.to_bytes(exclude=["strings"]))
    stripped.tokenizer = nlp.tokenizer
    return stripped

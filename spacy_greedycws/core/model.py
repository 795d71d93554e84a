"""The `Model` protocol, the untrained model, and deserialization by engine name."""

from collections.abc import Mapping
from importlib import import_module
from typing import Protocol

import numpy as np

from ..errors import ModelError
from ..serialization.archive import Arrays, Header, find_model_file, read_archive, unnest_arrays
from ..serialization.attribution import Attributions
from ..serialization.format_v1 import upgrade_model_header
from ..text.alphabet import Alphabet
from ..text.rules.rule_set import RuleSet
from ..util.locks import LAZY_IMPORT_LOCK
from .engine import Engine


class Model(Protocol):
    """A model is immutable: training builds a new one."""

    attributions: Attributions  # inherited by any model that is trained from this one or contains it

    @property
    def engine(self) -> Engine:
        """The compiled inference half of the model."""

    @property
    def scorer(self) -> Arrays | None:
        """The weights of the neural scorer, if the model has one."""

    @property
    def has_boundary_model(self) -> bool:
        """Whether the model is a cascade with a linear boundary model in front of its scorer."""

    def to_data(self) -> tuple[Header, Arrays]:
        """Serialize the model. The header's "engine" key names its class."""

    def contains_word(self, word: str) -> bool:
        """Return whether `word` is in the training corpus or in a word list that training read."""

    def get_word_counts(self) -> dict[str, int]:
        """Return the normalized lexicon with corpus counts. A word that is only in a word list has 0."""


class UntrainedModel:
    """A model that applies only the text `rules`: every undecided gap becomes a boundary."""

    scorer = None
    has_boundary_model = False
    attributions: Attributions = ()

    def __init__(self, rules: RuleSet | None = None) -> None:
        self.engine = Engine(Alphabet(rules=rules))

    @classmethod
    def from_data(cls, header: Header, arrays: Mapping[str, np.ndarray]) -> UntrainedModel:
        return cls(RuleSet.from_header(header))

    def to_data(self) -> tuple[Header, Arrays]:
        return {"engine": "untrained", **self.engine.alphabet.rules.to_header()}, {}

    def contains_word(self, word: str) -> bool:
        return False

    def get_word_counts(self) -> dict[str, int]:
        return {}


# Imported lazily, so that a process imports only the engine that it uses.
_MODEL_CLASSES = {
    "untrained": (".core.model", "UntrainedModel"),
    "cascade": (".cascade.model", "Cascade"),
    "morphemes": (".morphemes.model", "MorphemeModel"),
}


def model_from_data(header: Header, arrays: Mapping[str, np.ndarray]) -> Model:
    """Deserialize a model from `header` and `arrays`. Its class validates every index that C code uses."""
    if header["engine"] not in _MODEL_CLASSES:
        raise ModelError(f"engine must be one of {', '.join(_MODEL_CLASSES)}, got {header['engine']!r}")
    module, name = _MODEL_CLASSES[header["engine"]]
    with LAZY_IMPORT_LOCK:
        model_class = getattr(import_module(module, "spacy_greedycws"), name)
    return model_class.from_data(upgrade_model_header(header), arrays)


def load_bundled_model() -> Model:
    """Read the model that is distributed with the package."""
    with open(find_model_file("default"), "rb") as file:
        header, arrays = read_archive(file)
    return model_from_data(header["model"], unnest_arrays("model", arrays))

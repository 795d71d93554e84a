"""The parameters of a trained cascade, their serialization, and the construction of its engine."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..core.predictor import Predictor
from ..errors import InputError, ModelError
from ..serialization.archive import Arrays, Header, get_validated_array, nest_arrays, unnest_arrays
from ..serialization.attribution import Attributions, attributions_from_data, attributions_to_data
from ..text.alphabet import Alphabet
from ..text.rules.rule_set import RuleSet
from .boundary_model import N_WINDOW_FEATURES, BoundaryModel
from .engine import CascadeEngine
from .lexicon.words import Lexicon
from .scorer.lexicon_features import compute_lexicon_features
from .scorer.network import Network
from .scorer.paths import Paths, to_paths
from .scorer.search import BeamSearch
from .settings import InferenceSettings


class Cascade:
    """A trained cascade.

    `window_weights` are the boundary model's weights that the trie does not store, or None if the cascade has
    no boundary model. `scorer` maps array names to the scorer's weights.
    """

    def __init__(
        self,
        alphabet: Alphabet,
        lexicon: Lexicon,
        window_weights: np.ndarray | None,
        scorer: Arrays,
        settings: InferenceSettings,
        attributions: Attributions = (),
    ) -> None:
        _validate_settings(settings)
        self.alphabet, self.lexicon, self.window_weights = alphabet, lexicon, window_weights
        self.scorer, self.settings, self.attributions = scorer, settings, attributions
        network = Network(scorer, len(alphabet))
        if network.n_table_words > len(lexicon.counts):
            raise ModelError(
                f"the word table must have at most {len(lexicon.counts)} rows, the size of the lexicon, "
                f"got {network.n_table_words}"
            )
        boundary_model = (
            None
            if window_weights is None
            else BoundaryModel(lexicon.trie, window_weights, alphabet.get_coarse_types())
        )
        lexicon_features = compute_lexicon_features(
            lexicon.counts, lexicon.word_list_flags, network.n_table_words
        )
        self._search = BeamSearch(network, lexicon, settings, lexicon_features)
        self._max_word_length = network.max_word_length
        self.engine = CascadeEngine(alphabet, boundary_model, self._search, settings.threshold)
        self._predictor = Predictor(self.engine)

    @property
    def has_boundary_model(self) -> bool:
        return self.window_weights is not None

    @classmethod
    def from_data(cls, header: Header, arrays: Mapping[str, np.ndarray]) -> Cascade:
        alphabet = Alphabet(
            get_validated_array(arrays, "characters", np.uint32, None),
            get_validated_array(arrays, "variants", np.uint32, None, 2),
            RuleSet.from_header(header),
        )
        lexicon = Lexicon.from_arrays(unnest_arrays("lexicon", arrays), len(alphabet))
        window_weights = (
            get_validated_array(arrays, "contexts", np.int16, N_WINDOW_FEATURES)
            if header["boundary"]
            else None
        )
        settings = InferenceSettings(**header["settings"])
        attributions = attributions_from_data(header, alphabet.characters)
        return cls(alphabet, lexicon, window_weights, unnest_arrays("scorer", arrays), settings, attributions)

    def to_data(self) -> tuple[Header, Arrays]:
        arrays = {"characters": self.alphabet.characters, "variants": self.alphabet.variants}
        arrays |= nest_arrays("lexicon", self.lexicon.to_arrays()) | nest_arrays("scorer", self.scorer)
        if self.window_weights is not None:
            arrays["contexts"] = self.window_weights
        return {
            "engine": "cascade",
            "boundary": self.has_boundary_model,
            "settings": self.settings._asdict(),
            "credits": attributions_to_data(self.attributions),
            **self.alphabet.rules.to_header(),
        }, arrays

    def with_settings(self, **changes: Any) -> Cascade:
        """Return a cascade with the same weights and with `changes` applied to its `InferenceSettings`.

        With `threshold=0` the boundary model decides every gap.
        """
        settings = self.settings._replace(**changes)
        return Cascade(
            self.alphabet, self.lexicon, self.window_weights, self.scorer, settings, self.attributions
        )

    def paths(self, segmentations: Sequence[Sequence[str]]) -> Paths:
        """Convert `segmentations`, which are lists of words, to the input of the scorer's Thinc model.

        The Thinc model returns one score for each segmentation.
        """
        if not segmentations or not all(words and all(words) for words in segmentations):
            raise InputError("segmentations must contain at least one list, and no empty list or empty word.")
        if any(isinstance(words, str) for words in segmentations):
            raise TypeError("Each item of segmentations must be a list of words, got a str.")
        pretoken_ids = [self._predictor.get_pretoken_ids(word) for words in segmentations for word in words]
        ids, bounds = np.concatenate(pretoken_ids), np.cumsum([0, *map(len, pretoken_ids)])
        spans = np.column_stack([bounds[:-1], bounds[1:]])
        path_indices = np.repeat(np.arange(len(segmentations)), list(map(len, segmentations)))
        words = np.column_stack([path_indices, spans, self._search.describe_words(ids, spans)])
        return to_paths(ids, words, self._max_word_length)

    def with_scorer(self, scorer: Arrays) -> Cascade:
        """Return a copy of this cascade with the scorer weights `scorer`."""
        return Cascade(
            self.alphabet, self.lexicon, self.window_weights, scorer, self.settings, self.attributions
        )

    def contains_word(self, word: str) -> bool:
        node_index = self.lexicon.trie.find_ngram(self._predictor.get_pretoken_ids(word))
        return self.lexicon.word_ids.item(node_index) >= 0

    def get_word_counts(self) -> dict[str, int]:
        words = self.alphabet.decode_ids(self.lexicon.decode_words())
        return {word: count for word, count in zip(words, self.lexicon.counts.tolist(), strict=True) if word}


def _validate_settings(settings: InferenceSettings) -> None:
    for name, expected_type in InferenceSettings.__annotations__.items():
        if not isinstance(value := getattr(settings, name), expected_type | int):
            raise ModelError(f"the setting {name} must be of type {expected_type.__name__}, got {value!r}")
    if not settings.threshold >= 0:
        raise ModelError(f"the setting threshold must be at least 0, got {settings.threshold}")
    for name in "logit_weight", "neighbour_factor", "crossing_cost":
        if not 0 <= (value := getattr(settings, name)) <= 1000:
            raise ModelError(f"the setting {name} must be between 0 and 1000, got {value}")

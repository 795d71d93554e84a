"""The parameters of a trained morpheme CRF, and their serialization."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..core.model import Model, model_from_data
from ..errors import ModelError
from ..serialization.archive import Arrays, Header, get_validated_array, nest_arrays, unnest_arrays
from ..serialization.attribution import Attributions, attributions_from_data, attributions_to_data
from ..text.alphabet import Alphabet
from ..text.rules.rule_set import RuleSet
from .decoder import MAX_MORPHEME_LENGTH, TAGS, Decoder

_MAX_STACK_DEPTH = 8  # each level allocates megabytes for its alphabet, and processes the entire text


class MorphemeModel:
    """The CRF and, if it is stacked, the `base` model whose segmentation is one of its features.

    `arrays` contains:

    characters, variants  the alphabet
    inventory             (n_long, 4) the zero-padded pretoken ids of each multi-character morpheme
    pos                   (n_ids + n_long,) each morpheme's index in `pos_names`; 0 means no tag
    features, weights     (n_features,) feature keys, and (n_features, 4) their weights for each tag
    transitions           (4, 4) the weight of each tag (column) after each tag (row)
    words, counts         the corpus's normalized words, as lines of UTF-8, and their counts
    """

    has_boundary_model = False
    scorer = None

    def __init__(
        self,
        arrays: Mapping[str, np.ndarray],
        pos_names: list[str],
        base: Model | None,
        attributions: Attributions = (),
        rules: RuleSet | None = None,
    ) -> None:
        self.pos_names, self.base, self._own_attributions = pos_names, base, attributions
        self.attributions: Attributions = tuple(
            dict.fromkeys([*(base.attributions if base else ()), *attributions])
        )
        self.stack_depth: int = 1 + (base.stack_depth if isinstance(base, MorphemeModel) else 0)
        if self.stack_depth > _MAX_STACK_DEPTH:
            raise ModelError(
                f"at most {_MAX_STACK_DEPTH} morpheme models can be stacked, got {self.stack_depth}"
            )
        self.arrays: Arrays = {}

        def load_array(name: str, dtype: Any, *shape: int | None) -> np.ndarray:
            self.arrays[name] = get_validated_array(arrays, name, dtype, *shape)
            return self.arrays[name]

        # The decoder indexes `pos` by morpheme and `weights` by feature. It only compares other values.
        alphabet = Alphabet(
            load_array("characters", np.uint32, None), load_array("variants", np.uint32, None, 2), rules
        )
        inventory = load_array("inventory", np.uint16, None, MAX_MORPHEME_LENGTH)
        pos = load_array("pos", np.uint16, len(alphabet) + len(inventory))
        features = load_array("features", np.uint64, None)
        weights = load_array("weights", np.float32, len(features), len(TAGS))
        transitions = load_array("transitions", np.float32, len(TAGS), len(TAGS))
        load_array("counts", np.int64, load_array("words", np.uint8, None).tobytes().count(b"\n"))
        if len(pos) >= 1 << 24 or len(features) >= 1 << 30:
            raise ModelError(
                f"expected fewer than 2**24 morphemes and 2**30 features, got {len(pos)} and {len(features)}"
            )
        if not all(isinstance(name, str) for name in pos_names) or pos.max() >= len(pos_names):
            raise ModelError(f"pos_names must have a string for each tag index up to {pos.max()}")
        if ((inventory >= len(alphabet)) | (inventory[:, 1:2] == 0)).any():
            raise ModelError(f"each row of 'inventory' must have at least two ids, all below {len(alphabet)}")
        if (arrays["counts"] < 0).any():
            raise ModelError(f"'counts' must not be negative, got {arrays['counts'].min()}")
        self.engine = Decoder(alphabet, base and base.engine, inventory, pos, features, weights, transitions)
        self.engine.is_word = self.contains_word

    @classmethod
    def from_data(cls, header: Header, arrays: Mapping[str, np.ndarray]) -> MorphemeModel:
        base = model_from_data(header["base"], unnest_arrays("base", arrays)) if header["base"] else None
        attributions = attributions_from_data(
            header, get_validated_array(arrays, "characters", np.uint32, None)
        )
        return cls(arrays, list(header["pos_names"]), base, attributions, RuleSet.from_header(header))

    def to_data(self) -> tuple[Header, Arrays]:
        base_header, base_arrays = self.base.to_data() if self.base else (None, {})
        header = {
            "engine": "morphemes",
            "pos_names": self.pos_names,
            "base": base_header,
            "credits": attributions_to_data(self._own_attributions),
            **self.engine.alphabet.rules.to_header(),
        }
        return header, self.arrays | nest_arrays("base", base_arrays)

    def contains_word(self, word: str) -> bool:
        return word.translate(self._normalization_table) in self._counts or bool(
            self.base and self.base.contains_word(word)
        )

    def get_word_counts(self) -> dict[str, int]:
        """Return the training count of each normalized word of this model and its base."""
        counts = self.base.get_word_counts() if self.base else {}
        return counts | {word: counts.get(word, 0) + count for word, count in self._counts.items()}

    def get_pos_table(self) -> dict[str, str]:
        """Return the part of speech of each morpheme that has one."""
        characters = [""] * (len(self.engine.alphabet) - len(self.arrays["characters"]))
        characters += map(chr, self.arrays["characters"].tolist())
        morphemes = characters + ["".join(characters[i] for i in ids) for ids in self.arrays["inventory"]]
        names = (self.pos_names[index] for index in self.arrays["pos"])
        return {morpheme: name for morpheme, name in zip(morphemes, names, strict=True) if name}

    @cached_property
    def _normalization_table(self) -> dict[int, int]:
        return self.engine.alphabet.get_normalization_table()

    @cached_property
    def _counts(self) -> dict[str, int]:
        words = self.arrays["words"].tobytes().decode("utf-8", "replace").split("\n")[:-1]
        return dict(zip(words, self.arrays["counts"].tolist(), strict=True))


def create_empty_weights() -> Arrays:
    """Return the weight arrays of an untrained CRF."""
    return {
        "features": np.zeros(0, np.uint64),
        "weights": np.zeros((0, len(TAGS)), np.float32),
        "transitions": np.zeros((len(TAGS), len(TAGS)), np.float32),
    }

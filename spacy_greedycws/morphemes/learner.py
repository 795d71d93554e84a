"""Train the morpheme CRF. CRFsuite fits the whole corpus in one call, so `initialize` does all the work."""

import tempfile
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..core.learner import GoldWords, is_storable_word
from ..core.model import Model, load_bundled_model
from ..errors import InputError
from ..text.alphabet import Alphabet
from . import crf
from .inventory import Inventory, encode_morphemes
from .model import MorphemeModel, create_empty_weights
from .pos import get_bundled_pos_attribution, get_pos, load_bundled_pos


class MorphemeLearner:
    """configs/morphemes.cfg documents the parameters.

    `pos` maps words to their tags. None selects the bundled table.
    """

    def __init__(
        self,
        stacked: bool = True,
        long_morphemes: bool = True,
        pos: Mapping[str, str] | None = None,
        l2: float = 0.3,
        iterations: int = 150,
    ) -> None:
        if not 0 <= l2 < np.inf:
            raise InputError(f"l2 must be finite and at least 0, got {l2}.")
        if iterations < 1:
            raise InputError(f"iterations must be at least 1, got {iterations}.")
        self.stacked, self.long_morphemes, self.l2, self.iterations = stacked, long_morphemes, l2, iterations
        self.pos = load_bundled_pos() if pos is None else dict(pos)
        self.attributions = (get_bundled_pos_attribution(),) if pos is None else ()

    def initialize(self, sentences: Sequence[GoldWords], base: Model | None) -> None:
        untrained = self.build_untrained_model(sentences, base)
        with tempfile.TemporaryDirectory() as directory:
            tagger = crf.fit_crf(
                crf.iter_tagged_sequences(untrained.engine, sentences), directory, self.l2, self.iterations
            )
            weights = crf.export_weights(tagger)
            tagger.close()
        rules = untrained.engine.alphabet.rules
        self.model = MorphemeModel(
            untrained.arrays | weights, untrained.pos_names, untrained.base, self.attributions, rules
        )

    def build_untrained_model(self, sentences: Sequence[GoldWords], base: Model | None) -> MorphemeModel:
        """Return a model without weights that can extract the features of `sentences`, stacked on `base`."""
        if base and not self.stacked:
            raise InputError("stacked is false, but a base was given. Set stacked = true, or omit the base.")
        if self.stacked:
            base = base or load_bundled_model()
        alphabet = Alphabet(variants=base.engine.alphabet.variants if base else ())
        normalization_table = alphabet.get_normalization_table()
        counts = Counter(
            " ".join(" ".join(words) for words in sentences).translate(normalization_table).split()
        )
        if not counts:
            raise InputError("The corpus is empty. Pass a corpus of segmented sentences.")
        table = {word.translate(normalization_table): tag for word, tag in self.pos.items()} | self.pos
        # A character that the corpus lacks also needs an id, so that its part of speech is a feature.
        alphabet = alphabet.with_characters("".join(counts) + "".join(table))
        morphemes = list(Inventory(counts)) if self.long_morphemes else []
        pos_names, pos = _encode_tags([*map(chr, alphabet.characters), *morphemes], table)
        # Each reserved id (whitespace, numbers, Latin words and so on) gets a separate tag.
        reserved_tags = len(pos_names) + np.arange(len(alphabet) - len(alphabet.characters))
        stored_counts = {word: count for word, count in counts.items() if is_storable_word(word)}
        arrays = {
            "characters": alphabet.characters,
            "variants": alphabet.variants,
            "inventory": encode_morphemes(morphemes, alphabet),
            "pos": (np.concatenate([reserved_tags, pos]) * bool(table)).astype(np.uint16),
            **create_empty_weights(),
            "words": np.frombuffer(
                "".join(f"{word}\n" for word in stored_counts).encode(errors="replace"), np.uint8
            ),
            "counts": np.array(list(stored_counts.values()), np.int64),
        }
        return MorphemeModel(
            arrays,
            pos_names + [""] * len(reserved_tags),
            base,
            rules=base.engine.alphabet.rules if base else None,
        )

    def update(self, indices: Sequence[int], dropout: float) -> float:
        return 0.0

    def finish_update(self, optimizer: Any) -> None:
        pass

    def build(self) -> MorphemeModel:
        return self.model


def _encode_tags(morphemes: list[str], table: Mapping[str, str]) -> tuple[list[str], np.ndarray]:
    """Return the sorted tag names, starting with "", and the index of the tag of each of the `morphemes`."""
    names, indices = np.unique(
        ["", *(get_pos(morpheme, table) for morpheme in morphemes)], return_inverse=True
    )
    return names.tolist(), indices[1:]

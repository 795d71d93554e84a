"""Train a cascade: the lexicon and the boundary model at initialization, then the scorer in batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from thinc.api import Model as ThincModel

from ...core.learner import GoldWords
from ...core.model import Model
from ...errors import InputError
from ...text.alphabet import Alphabet
from ...text.rules.rule_set import read_mixed_words
from ...util.files import read_records
from ..model import Cascade
from ..settings import InferenceSettings
from .boundary_trainer import BoundarySettings, BoundaryTrainer
from .gold import build_gold_pretokens
from .lexicon_builder import MinCounts, build_lexicon, read_word_lists
from .scorer_trainer import ScorerSettings, ScorerTrainer, initialize_scorer


class CascadeLearner:
    """Registered as `greedycws.CascadeLearner.v1`. configs/cascade.cfg explains the settings."""

    def __init__(
        self,
        scorer: ThincModel,
        cutting: dict[str, Any],
        scorer_training: dict[str, Any],
        boundary: dict[str, Any] | None,
        min_counts: dict[str, Any],
        word_lists: list[str],
        variants: str | None,
        mixed_words: str | None = None,
    ) -> None:
        self.scorer, self.word_lists, self.variants = scorer, word_lists, variants
        self.mixed_words = mixed_words
        self.min_counts = _parse_section(MinCounts, "min_counts", min_counts)
        self.inference_config = cutting
        self.scorer_settings = _parse_section(ScorerSettings, "scorer_training", scorer_training)
        self.boundary_settings = _parse_section(BoundarySettings, "boundary", boundary) if boundary else None

    def initialize(self, sentences: Sequence[GoldWords], base: Model | None) -> None:
        if base is not None and not isinstance(base, Cascade):
            raise InputError(
                f"The base model must be a cascade, got {type(base).__name__}. Use its own config."
            )
        if base and base.has_boundary_model and not self.boundary_settings:
            raise InputError(
                "The base has a boundary model, but the config has no boundary section. Use finetune.cfg."
            )
        inherited: dict[str, Any] = base.settings._asdict() if base else {}
        self.settings = _parse_section(InferenceSettings, "cutting", inherited | self.inference_config)
        rng = np.random.default_rng(np.random.randint(2**31))  # spaCy seeds NumPy's global generator
        self.attributions = base.attributions if base else ()
        word_list_flags = read_word_lists(self.word_lists)
        alphabet = base.alphabet if base else Alphabet(variants=_read_variants(self.variants))
        self.alphabet = alphabet.with_characters("".join(map("".join, sentences))).with_characters(
            "".join(word_list_flags)
        )
        if self.mixed_words:
            self.alphabet = self.alphabet.with_mixed_words(read_mixed_words(self.mixed_words))
        corpus = build_gold_pretokens(sentences, self.alphabet)
        n_table_words = len(base.scorer["words.E"]) if base else 0
        self.lexicon = build_lexicon(
            corpus,
            self.alphabet,
            self.min_counts,
            word_list_flags,
            base.lexicon if base else None,
            n_table_words,
        )

        self.window_weights, logits = None, np.zeros(len(corpus.gaps), dtype=np.int16)
        if self.boundary_settings:
            prior = (base.lexicon, base.window_weights) if base and base.window_weights is not None else None
            boundary_trainer = BoundaryTrainer(
                corpus,
                self.lexicon,
                self.alphabet.get_coarse_types(),
                self.boundary_settings,
                self.min_counts,
                prior,
            )
            logits = boundary_trainer.compute_held_out_logits(rng)
            self.window_weights = boundary_trainer.train_model(rng)

        if base:  # the base model's embeddings are better than vectors from the corpus
            self.scorer_settings = self.scorer_settings._replace(corpus_vectors=0)
        word_table_share = self.scorer_settings.word_table_share
        scorer = initialize_scorer(
            self.scorer, base.scorer if base else None, self.alphabet, self.lexicon, word_table_share
        )
        self.trainer = ScorerTrainer(
            scorer,
            corpus,
            logits,
            self.alphabet,
            self.lexicon,
            self.min_counts.as_word,
            self.settings,
            self.scorer_settings,
            rng,
        )

    def update(self, indices: Sequence[int], dropout: float) -> float:
        return self.trainer.accumulate_gradients(indices, dropout)

    def finish_update(self, optimizer: Any) -> None:
        self.trainer.finish_update(optimizer)

    def build(self) -> Cascade:
        return Cascade(
            self.alphabet,
            self.lexicon,
            self.window_weights,
            self.trainer.copy_averaged_weights(),
            self.settings,
            self.attributions,
        )


def _parse_section[Section](section_type: type[Section], name: str, values: dict[str, Any]) -> Section:
    try:
        return section_type(**values)
    except TypeError as error:
        raise InputError(f"The config's {name} section has an unknown or missing setting: {error}") from None


def _read_variants(path: str | None) -> list[list[int]]:
    pairs = []
    for line_number, line in read_records(path) if path else ():
        if len(pair := "".join(line.split())) not in (0, 2):
            raise InputError(f"{path}, line {line_number}: expected a character and its normalized form.")
        pairs += [list(map(ord, pair))] if pair else []
    return pairs

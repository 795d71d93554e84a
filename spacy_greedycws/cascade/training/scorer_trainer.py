"""Train the scorer: the search finds negative paths, and the Thinc layers backpropagate their loss."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from thinc.api import Model, Optimizer

from ...errors import InputError
from ...serialization.archive import Arrays
from ...text.alphabet import Alphabet
from ...text.buffer import TextBuffer
from ..lexicon.words import Lexicon
from ..scorer.layers import build_matching_scorer, get_weights, set_weights
from ..scorer.lexicon_features import compute_held_out_features, compute_lexicon_features
from ..scorer.network import Network
from ..scorer.paths import to_paths
from ..scorer.search import HAS_EMBEDDING, BeamSearch, Update
from ..settings import InferenceSettings
from .character_vectors import CharacterVectors, compute_ppmi_vectors, read_vectors
from .gold import GoldPretokens
from .lattice import build_lattice, close_unreachable_words, find_word_ids

_N_FOLDS = 10


class ScorerSettings(NamedTuple):
    """The field names are the keys of the `scorer_training` config section."""

    update: str
    margin: float  # μ, for each pretoken of a non-gold word
    word_table_share: float
    word_dropout: float  # an embedding is dropped with probability word_dropout / (word_dropout + count)
    threshold: float  # θ and λ in training
    logit_weight: float
    character_vectors: str | None
    loss: str = "hinge"
    beam: int | None = None  # the beam width; None means that of inference
    corpus_vectors: int = 0  # the width of the PPMI vectors to compute if `character_vectors` is None


def compute_hinge_loss(scores: np.ndarray, is_gold: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the hinge loss and its gradient. In `scores`, each gold path follows its one negative path."""
    # After an inexact search, the standard update's path may score below gold.
    losses = np.maximum(scores[~is_gold] - scores[is_gold], 0)
    return losses.sum(), np.outer(losses > 0, [1, -1]).ravel()


def compute_softmax_loss(scores: np.ndarray, is_gold: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the negative log-likelihood of the gold paths and its gradient.

    In `scores`, each gold path follows its negative paths.
    """
    groups = np.cumsum(is_gold) - is_gold
    likelihood_ratios = np.exp(np.minimum(scores - scores[is_gold][groups], 50))
    totals = np.bincount(groups, likelihood_ratios)
    return np.log(totals).sum(), likelihood_ratios / totals[groups] - is_gold


_LOSSES = {"hinge": compute_hinge_loss, "softmax": compute_softmax_loss}


def initialize_scorer(
    model: Model, base: Arrays | None, alphabet: Alphabet, lexicon: Lexicon, word_table_share: float
) -> Model:
    """Return `model` initialized, or a copy of the `base` weights with rows for new characters and words.

    `word_table_share` is the fraction of the corpus's new words that get an embedding.
    """
    if not 0 <= word_table_share <= 1:
        raise InputError(f"word_table_share must be between 0 and 1, got {word_table_share}.")
    model = build_matching_scorer(base) if base else model
    n_words = len(base["words.E"]) if base else 0
    n_words += round(word_table_share * np.count_nonzero(lexicon.counts[n_words:]))
    model.set_dim("nC", len(alphabet), force=True)
    model.set_dim("nW", n_words, force=True)
    model.initialize()
    if base:
        set_weights(model, base)
    return model


class ScorerTrainer:
    """Trains the scorer `model` on `corpus`, given the boundary model's held-out `logits`.

    Dropout is sampled once per batch and applied to the weights, so the search and the Thinc layers evaluate
    the same model. `min_count` is the count that a word needed to enter `lexicon`.
    """

    def __init__(
        self,
        model: Model,
        corpus: GoldPretokens,
        logits: np.ndarray,
        alphabet: Alphabet,
        lexicon: Lexicon,
        min_count: int,
        inference_settings: InferenceSettings,
        settings: ScorerSettings,
        rng: np.random.Generator,
    ) -> None:
        if settings.update.upper() not in Update.__members__:
            raise InputError(
                f"scorer_training.update must be standard, early or laso, got {settings.update!r}."
            )
        if settings.loss not in _LOSSES:
            raise InputError(f"scorer_training.loss must be hinge or softmax, got {settings.loss!r}.")
        self.model, self.lexicon, self.settings, self.rng = model, lexicon, settings, rng
        self.inference_settings = inference_settings._replace(
            logit_weight=settings.logit_weight, beam=settings.beam or inference_settings.beam
        )
        self.sentences = corpus.sentences
        self.lattice = build_lattice(
            corpus, logits, settings.threshold, *self._compute_fold_features(corpus, min_count)
        )
        close_unreachable_words(
            self.lattice, model.attrs["max_word_length"], lexicon if inference_settings.long_words else None
        )
        self.buffer = TextBuffer()
        self.averages: dict[Any, np.ndarray] = {}
        n_words = model.get_dim("nW")
        self.table_features = self.lattice.lexicon_features[:, :n_words].copy()
        self.word_dropout = settings.word_dropout / (settings.word_dropout + lexicon.counts[:n_words] + 1e-9)
        self.vectors = None
        if settings.character_vectors:
            rows, vectors = read_vectors(settings.character_vectors, alphabet)
            self.vectors = CharacterVectors(rows, vectors, model.get_ref("characters"))
        elif settings.corpus_vectors:
            rows, vectors = compute_ppmi_vectors(corpus.ids, settings.corpus_vectors)
            if len(rows) > 1:
                self.vectors = CharacterVectors(rows, vectors, model.get_ref("characters"))

    def _compute_fold_features(self, corpus: GoldPretokens, min_count: int) -> tuple[np.ndarray, np.ndarray]:
        """Return a lattice's `folds` and `lexicon_features`. Without signatures there is only one fold."""
        lexicon, n_words = self.lexicon, self.model.get_dim("nW")
        folds = np.zeros(len(corpus.gaps), dtype=np.uint8)
        if not self.model.attrs["signatures"]:
            return folds, compute_lexicon_features(lexicon.counts, lexicon.word_list_flags, n_words)[None]
        features, spans = [], corpus.get_word_spans()
        for fold, part in enumerate(np.array_split(corpus.sentences, min(_N_FOLDS, len(corpus.sentences)))):
            start, end = part[0, 0], part[-1, 1]
            folds[start:] = fold
            words = find_word_ids(
                lexicon, corpus.ids, spans[slice(*np.searchsorted(spans[:, 0], [start, end]))]
            )
            features.append(compute_held_out_features(lexicon, words, n_words, min_count))
        return folds, np.array(features)

    def finish_update(self, optimizer: Optimizer) -> None:
        if self.vectors:
            self.vectors.finish_update(optimizer)
        self.model.finish_update(optimizer)
        self.averages = optimizer.averages or {}

    def copy_averaged_weights(self) -> dict[str, np.ndarray]:
        with self.model.use_params(self.averages):
            return {name: array.copy() for name, array in get_weights(self.model).items()}

    def accumulate_gradients(self, indices: Sequence[int], dropout: float) -> float:
        """Accumulate the gradient of the loss on the sentences at `indices`, and return the loss."""
        lattice = self.lattice.select_sentences(self.sentences[list(indices)])
        characters = self.model.get_ref("characters")
        E = characters.get_param("E")
        batch_ids = np.flatnonzero(np.bincount(lattice.ids))
        mask = (self.rng.random((len(batch_ids), E.shape[1]), dtype="f") >= dropout) / np.float32(1 - dropout)
        dropped = self.rng.random(len(self.word_dropout), dtype="f") < self.word_dropout
        lattice.lexicon_features[:, : len(dropped)] = self.table_features & ~(
            dropped * np.uint8(HAS_EMBEDDING)
        )
        original_rows = E[batch_ids]
        E[batch_ids] *= mask
        try:
            network = Network(get_weights(self.model), len(E), static_signatures=False)
            words, score_offsets, _, is_gold = BeamSearch(
                network, self.lexicon, self.inference_settings, lattice.lexicon_features[0]
            ).find_violations(
                self.buffer,
                lattice,
                Update[self.settings.update.upper()],
                self.settings.margin,
                self.settings.loss == "softmax",
            )
            if not len(words):
                return 0.0
            scores, backprop = self.model.begin_update(to_paths(lattice.ids, words, network.max_word_length))
            loss, d_scores = _LOSSES[self.settings.loss](
                scores + np.bincount(words[:, 0], score_offsets), is_gold
            )
            backprop(d_scores)
        finally:
            E[batch_ids] = original_rows
        characters.get_grad("E")[batch_ids] *= mask
        return float(loss)

"""Fit a CRF with CRFsuite, and export its weights as arrays."""

import os
from collections.abc import Iterable, Sequence
from itertools import batched, pairwise

import numpy as np
import pycrfsuite

from ..core.learner import GoldWords
from ..serialization.archive import Arrays
from ..text.buffer import PADDING_ID  # type: ignore[attr-defined]
from .decoder import TAGS, Decoder

_BATCH_SIZE = 500

type Sequences = Iterable[tuple[list[list[str]], list[str]]]  # each morpheme's features, and its tag


def iter_tagged_sequences(decoder: Decoder, sentences: Iterable[GoldWords]) -> Sequences:
    """Yield the features and gold tags of each whitespace-delimited run of morphemes in `sentences`."""
    for batch in batched(sentences, _BATCH_SIZE, strict=False):
        words: Sequence[str] = [word for sentence in batch for word in (*sentence, "\n")]
        offsets, ids, keys = decoder.extract_features("".join(words))
        is_joined = ~np.isin(offsets, np.cumsum([0, *map(len, words)]))
        tags = [TAGS[tag] for tag in (2 * is_joined[:-1] + is_joined[1:]).tolist()]
        for separator, end in pairwise([-1, *np.flatnonzero(ids == PADDING_ID).tolist(), len(ids)]):
            if separator + 1 < end:
                yield (
                    [list(map(str, row)) for row in keys[separator + 1 : end].tolist()],
                    tags[separator + 1 : end],
                )


def fit_crf(sequences: Sequences, directory: str, l2: float, iterations: int) -> pycrfsuite.Tagger:
    """Fit a CRF to `sequences` by L-BFGS. Return CRFsuite's tagger, whose file is in `directory`."""
    trainer = pycrfsuite.Trainer("lbfgs", verbose=False)
    # As in CRF++, which the paper uses, each feature gets a weight for every tag, even unobserved ones.
    dense_features = {"feature.possible_states": True, "feature.possible_transitions": True}
    trainer.set_params({"c2": l2, "max_iterations": iterations, "delta": 1e-4, **dense_features})
    for features, tags in sequences:
        trainer.append(features, tags)
    trainer.train(path := os.path.join(directory, "model.crfsuite"))
    tagger = pycrfsuite.Tagger()
    tagger.open(path)
    return tagger


def export_weights(tagger: pycrfsuite.Tagger) -> Arrays:
    """Return the "features", "weights" and "transitions" arrays of a `MorphemeModel` for `tagger`."""
    dump = tagger.info()
    states = dump.state_features
    features, rows = np.unique(np.array([int(key) for key, _ in states], np.uint64), return_inverse=True)
    weights = np.zeros((len(features), len(TAGS)), np.float32)
    weights[rows, [TAGS.index(tag) for _, tag in states]] = list(states.values())
    transitions = np.array(
        [[dump.transitions.get((source, target), 0) for target in TAGS] for source in TAGS], np.float32
    )
    # CRFsuite never predicts a tag that the corpus lacks. Penalize it, or its zero weights could win.
    transitions[:, [tag not in dump.labels for tag in TAGS]] = -100
    return {"features": features, "weights": weights, "transitions": transitions}

"""Run an adaptation, from a sample of raw text to a saved model."""

import random
import time
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..cascade.model import Cascade
from ..evaluation import AlignedSpan
from ..new_words import find_new_words
from ..segmenter import Segmenter
from ..teacher import Teacher
from ..teacher.labelling import predict_with_cache
from ..training.run import train_pipeline
from . import pseudo_labels
from .changes import count_changes

MAX_LABELLED_LENGTH = 1_000_000  # characters
# About twice the time that one server core needs after labelling: a constant, and a cost per character.
_FIXED_SECONDS, _SECONDS_PER_CHARACTER = 15, 6e-5
_TRAINING_FRACTION = 0.15  # of the time that remains after `_FIXED_SECONDS`
_MIN_SECONDS = 2  # so that an exhausted time budget still gives a model
_LEARNER = "components.greedycws_trainer.learner"
# Overrides of finetune.cfg, which assumes a corpus with a different word standard.
_OVERRIDES = {
    f"{_LEARNER}.boundary.base_weight": 1.0,  # the teacher has the base's word standard
    f"{_LEARNER}.boundary.folds": 2,
    "training.max_steps": 1,  # initialization fits the lexicon and boundary model; the scorer is unchanged
}


class AdaptationResult(NamedTuple):
    n_labelled: int  # characters
    new_words: list[str]
    changes: Counter[AlignedSpan]  # in the sample


def adapt_model(
    texts: Sequence[str],
    base: str,
    teacher: Teacher,
    output: Path,
    cache_path: Path,
    deadline: float,
    log_message: Callable[[str], object] = lambda line: None,
) -> AdaptationResult:
    """Adapt the model `base` to `texts` with the labels of `teacher`, and save it to `output`.

    `cache_path` stores the teacher's logits for resumption. `deadline` is a value of `time.monotonic`.
    """
    before = Segmenter.load(base)
    assert isinstance(before.model, Cascade)
    new_words = [candidate.word for candidate in find_new_words(texts, before)]
    sequences = pseudo_labels.select_sequences(before, texts)
    logits = _predict_until_deadline(teacher, sequences, cache_path, deadline)
    labelled = pseudo_labels.decode_pseudo_labels(teacher.standard, logits, before, new_words)
    n_labelled = sum(map(len, logits))
    new_words = pseudo_labels.filter_approved_words(before, new_words, labelled)
    # Start from the most confident sequences, which contain the fewest of the base's own errors.
    examples = pseudo_labels.collect_extra_examples(
        before, new_words, labelled, (sequence for sequence in sequences[::-1] if sequence not in logits)
    )
    log_message(f"Fine-tuning on {n_labelled:,} labelled characters and {len(new_words):,} new words.")
    fine_tune_model(base, before.model, labelled, examples, output)
    return AdaptationResult(n_labelled, new_words, count_changes(before, Segmenter.load(output), texts))


def _predict_until_deadline(
    teacher: Teacher, sequences: list[str], cache_path: Path, deadline: float
) -> dict[str, np.ndarray]:
    """Return the gap logits of the longest prefix of `sequences` that leaves time to train by `deadline`."""
    seconds = max(deadline - time.monotonic() - _FIXED_SECONDS, _MIN_SECONDS)
    max_characters = min(seconds * _TRAINING_FRACTION / _SECONDS_PER_CHARACTER, MAX_LABELLED_LENGTH)
    n_sequences = bisect(list(accumulate(map(len, sequences))), max_characters)
    predictions = predict_with_cache(
        teacher, sequences[:n_sequences], cache_path, seconds * (1 - _TRAINING_FRACTION)
    )
    return {sequence: prediction.gap_logits for sequence, prediction in predictions.items()}


def fine_tune_model(
    base: str, model: Cascade, labelled: list[list[str]], examples: list[list[str]], output: Path
) -> None:
    """Fine-tune `model`, loaded from `base`, on `labelled` and `examples`, and save it to `output`."""
    # The last 1% are the least informative sequences, so they serve as the development set.
    n_training = len(labelled) * 99 // 100
    random.Random(0).shuffle(training := labelled[:n_training] + examples)
    overrides = {**_OVERRIDES, "paths.base": base}
    # Keep the base's inference settings, so that no more gaps reach the slow scorer.
    overrides |= {
        f"{_LEARNER}.cutting.{name}": getattr(model.settings, name) for name in ("threshold", "logit_weight")
    }
    train_pipeline(
        "finetune",
        pseudo_labels.to_sentences(training),
        pseudo_labels.to_sentences(labelled[n_training:]),
        output,
        overrides,
        refit=False,
        overwrite=True,
        keep_worse=True,
        quiet=True,
    )

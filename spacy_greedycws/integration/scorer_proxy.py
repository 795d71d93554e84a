"""The scorer as one Thinc model, synchronized with the arrays that a segmenter uses for inference."""

from typing import Any

import numpy as np
from thinc.api import Model

from ..cascade.scorer.layers import get_weights, set_weights, to_thinc
from ..segmenter import Segmenter
from ..serialization.archive import Arrays


class ThincScorerProxy:
    """The segmenter's arrays are immutable, so threads can share them. The Thinc model holds a copy."""

    def __init__(self) -> None:
        self._model: Model | None = None
        self._source_weights: Arrays = {}

    def get_model(self, segmenter: Segmenter) -> Model | None:
        """Return the Thinc model of `segmenter`, updated if the segmenter's weights have been replaced."""
        weights = segmenter.model.scorer
        if weights is None:
            return None
        if self.apply_weights not in segmenter.save_callbacks:
            segmenter.save_callbacks.append(self.apply_weights)
        if weights is not self._source_weights:
            if self._model is not None and _get_shapes(weights) == _get_shapes(self._source_weights):
                set_weights(self._model, weights)
            else:
                self._model = to_thinc(weights)
            self._source_weights = weights
        return self._model

    def load_weights(self, segmenter: Segmenter) -> None:
        """Copy the weights of a newly loaded `segmenter` to the Thinc model, which the user may hold."""
        if self._model is not None:
            self.get_model(segmenter)

    def apply_weights(self, segmenter: Segmenter) -> None:
        """Copy the weights of the Thinc model to `segmenter`, if they have changed."""
        if self._model is None or segmenter.model.scorer is not self._source_weights:
            return
        weights = {name: np.array(array, np.float32) for name, array in get_weights(self._model).items()}
        if not all(np.array_equal(array, self._source_weights[name]) for name, array in weights.items()):
            cascade: Any = segmenter.model
            segmenter.model = cascade.with_scorer(weights)
            self._source_weights = weights


def _get_shapes(weights: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in weights.items()}

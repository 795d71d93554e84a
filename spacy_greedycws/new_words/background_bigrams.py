"""Character bigram frequencies in general text, which distinguish a phrase from a name or a term."""

from importlib.resources import files
from typing import NamedTuple

import numpy as np

from .ngrams import look_up_sorted

BIGRAMS_FILE = "usual_pairs.npz"
MIN_LOG_RATE = -15  # the log rate of every bigram that is not in the table
QUANTIZATION_STEPS = 8  # per unit of log rate


class BackgroundBigrams(NamedTuple):
    """`python -m scripts.make_background_bigrams` writes the table."""

    keys: np.ndarray  # sorted
    levels: np.ndarray  # each bigram's log rate, in quantization steps above MIN_LOG_RATE

    @classmethod
    def load(cls) -> BackgroundBigrams:
        with files(__package__).joinpath(BIGRAMS_FILE).open("rb") as file, np.load(file) as arrays:
            return cls(arrays["key_steps"].cumsum(), arrays["levels"])

    def get_log_rates(self, ngrams: np.ndarray) -> np.ndarray:
        """Return the log rate of each bigram of `ngrams`, rows of normalized code points: (n, length - 1)."""
        return (
            MIN_LOG_RATE
            + look_up_sorted(self.keys, self.levels, compute_bigram_keys(ngrams), 0) / QUANTIZATION_STEPS
        )


def compute_bigram_keys(chars: np.ndarray) -> np.ndarray:
    """Pack each pair of adjacent code points on the last axis of `chars` into one integer."""
    return chars[..., :-1].astype(np.int64) << 21 | chars[..., 1:]

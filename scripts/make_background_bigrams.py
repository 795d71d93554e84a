"""Count the character bigrams in DATA/open_text, and write spacy_greedycws/new_words/usual_pairs.npz."""

from pathlib import Path

import numpy as np

from experiments.novels import HELD_OUT, NOVELS, read_source_lines
from scripts.runner import run_script
from spacy_greedycws import Segmenter, new_words
from spacy_greedycws.new_words.background_bigrams import (
    BIGRAMS_FILE,
    MIN_LOG_RATE,
    QUANTIZATION_STEPS,
    compute_bigram_keys,
)
from spacy_greedycws.new_words.text_chunks import IS_HAN
from spacy_greedycws.text.alphabet import to_code_points

_MIN_SOURCE_LENGTH = 100_000  # the minimum denominator, because the rates of a short source are noisy
_N_TRIMMED_SOURCES = 2  # ignore each bigram's highest-rate sources, where it may be a name or a term


def main(data: Path) -> None:
    normalization_table = Segmenter.load().model.engine.alphabet.get_normalization_table()
    files = {path.name.removesuffix(".txt.gz") for path in data.glob("open_text/*.txt.gz")}
    # fiction-hant_luxun duplicates fiction_luxun.
    sources = sorted((files | set(NOVELS)) - HELD_OUT - {"fiction_vernacular", "fiction-hant_luxun"})
    all_keys, all_rates = [], []
    for source in sources:
        chars = to_code_points("\n".join(read_source_lines(data, source)).translate(normalization_table))
        is_han = IS_HAN[chars]
        keys, counts = np.unique(compute_bigram_keys(chars)[is_han[:-1] & is_han[1:]], return_counts=True)
        all_keys.append(keys)
        all_rates.append(counts / max(is_han.sum(), _MIN_SOURCE_LENGTH))
    keys, rates = np.concatenate(all_keys), np.concatenate(all_rates)
    order = np.lexsort([-rates, keys])
    keys, group_starts, bigram_ids = np.unique(keys[order], return_index=True, return_inverse=True)
    rates = rates[order] * (np.arange(len(order)) - group_starts[bigram_ids] >= _N_TRIMMED_SOURCES)
    levels = QUANTIZATION_STEPS * (
        np.log(np.bincount(bigram_ids, rates).clip(1e-12) / len(sources)) - MIN_LOG_RATE
    )
    mask = levels >= 1
    np.savez_compressed(
        Path(new_words.__file__).with_name(BIGRAMS_FILE),
        key_steps=np.diff(keys[mask], prepend=0),  # deltas compress much better than the keys
        levels=levels[mask].astype(np.uint8),
    )


if __name__ == "__main__":
    run_script(main)

"""Write the bundled IDF table from a directory of raw text, segmented by the bundled model.

Run it whenever the bundled model changes: python -m scripts.make_idf DATA/open_text
"""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from fnmatch import fnmatch
from functools import cache, partial
from itertools import batched, chain
from pathlib import Path
from typing import IO

import numpy as np
from thinc.api import Config

from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws.keywords.function_words import is_content_word
from spacy_greedycws.keywords.idf import BUNDLED_IDF_PATH, QUANTIZATION_STEPS, to_table_key
from spacy_greedycws.util.files import find_text_files, open_atomic_writer, read_blocks

_RECIPE = Path(__file__).parent.parent / "configs" / "distil.cfg"
_DOCUMENT_LENGTH = 500  # tokens; each source is divided into documents of this length
_MAX_SOURCE_WEIGHT = 300  # documents; a longer source is scaled down, so that no genre dominates
_MIN_DOCUMENT_COUNT = 3  # a word in fewer documents is omitted


def write_idf_table(
    file: IO[bytes], sources: Iterable[Iterable[str]], normalization_table: Mapping[int, int]
) -> None:
    """Compute the IDF of the words in `sources`, each the tokens of one text, and write it to `file`."""
    normalize_word = cache(partial(to_table_key, normalization_table))
    document_counts: Counter[str] = Counter()
    weighted_counts: dict[str, float] = {}
    total_weight = 0.0
    for words in sources:
        source_counts: Counter[str] = Counter()
        n_documents = 0
        for document in batched(words, _DOCUMENT_LENGTH, strict=False):
            source_counts.update(set(map(normalize_word, document)))
            n_documents += 1
        scale = _MAX_SOURCE_WEIGHT / max(n_documents, _MAX_SOURCE_WEIGHT)
        total_weight += scale * n_documents
        document_counts.update(source_counts)
        for word, count in source_counts.items():
            weighted_counts[word] = weighted_counts.get(word, 0) + scale * count
    selected = sorted(
        word
        for word, count in document_counts.items()
        if count >= _MIN_DOCUMENT_COUNT and is_content_word(word)
    )
    # Add-one smoothing, since the counts of the rarest words are mostly noise.
    idf = np.log((total_weight + 1) / (np.array([weighted_counts[word] for word in selected]) + 1))
    np.savez_compressed(
        file,
        words=np.frombuffer("\n".join(selected).encode(), np.uint8),
        steps=np.rint(idf * QUANTIZATION_STEPS).astype(np.uint8),
        folding=np.array(sorted(normalization_table.items()), np.uint32),
    )


def make_idf(directory: str, output: str = BUNDLED_IDF_PATH) -> None:
    """Compute the IDF table of the text files in DIRECTORY."""
    segmenter = Segmenter.load()
    unlicensed = Config().from_disk(_RECIPE)["distil"]["unlicensed"]
    sources = (
        chain.from_iterable(map(segmenter.cut, read_blocks(path)))
        for path in find_text_files(directory)
        if not any(fnmatch(os.path.basename(path), pattern) for pattern in unlicensed)
    )
    with open_atomic_writer(output) as file:
        write_idf_table(file, sources, segmenter.model.engine.alphabet.get_normalization_table())
    print(f"Wrote {os.path.getsize(output):,} bytes to {output}.")


if __name__ == "__main__":
    run_script(make_idf)

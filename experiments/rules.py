"""Measure the fraction of gold words that the text rules exclude: an upper bound on their loss of recall."""

from pathlib import Path

import numpy as np

from benchmarks.measure import format_table
from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.core.predictor import Stage
from spacy_greedycws.corpus import read_corpus
from spacy_greedycws.text.buffer import GapState

from .runs import get_gold_path


def compute_excluded_fraction(words: list[str]) -> float:
    """Compute the fraction of `words` that conflict with the rules' decisions on their concatenation."""
    gaps = Segmenter(UntrainedModel()).predictor.predict_gaps("".join(words), Stage.RULES)
    ends = np.cumsum(list(map(len, words)))
    starts = ends - list(map(len, words))
    boundary_counts = np.cumsum(gaps == GapState.BOUNDARY)
    is_excluded = (
        (gaps[starts] == GapState.NO_BOUNDARY)
        | (gaps[ends] == GapState.NO_BOUNDARY)
        | (boundary_counts[ends - 1] > boundary_counts[starts])
    )
    return float(is_excluded[[not word.isspace() for word in words]].mean())


def main(data: Path) -> None:
    """Measure the gold words that the rules exclude in the test sets of DATA, a Bakeoff directory."""
    rows = []
    for corpus in "pku", "msr", "cityu", "as":
        unspaced = [word for words in read_corpus(get_gold_path(data, corpus)) for word in [*words, "\n"]]
        spaced = unspaced[:1]
        for word in unspaced[1:]:  # the gold files omit the spaces between Latin words and between numbers
            adjacent = spaced[-1][-1] + word[0]
            spaced += (
                [" ", word] if all(c.isdecimal() or c.isupper() or c.islower() for c in adjacent) else [word]
            )
        rows.append([corpus, *(f"{compute_excluded_fraction(words):.3%}" for words in (unspaced, spaced))])
    print(format_table(["corpus", "gold words joined", "with spaces between Latin words and numbers"], rows))


if __name__ == "__main__":
    run_script(main)

"""Serialization of a lexicon."""

import numpy as np
import pytest

from spacy_greedycws import ModelError
from spacy_greedycws.cascade.lexicon import words
from spacy_greedycws.cascade.lexicon.trie import MAX_NGRAM_LENGTH, build_trie
from spacy_greedycws.cascade.lexicon.words import Lexicon

N_IDS = 50


def generate_lexicon(seed, n_rows=300):
    """Return a random lexicon in which any weight may be zero and the highest word ids are in node order."""
    rng = np.random.default_rng(seed)
    rows = rng.integers(1, N_IDS, (n_rows, MAX_NGRAM_LENGTH), np.uint16)
    trie = build_trie(
        rows * (np.arange(MAX_NGRAM_LENGTH) < rng.integers(1, MAX_NGRAM_LENGTH + 1, (n_rows, 1))), N_IDS
    )
    weights = trie.get_positional_weights()
    weights[:] = rng.integers(-128, 128, weights.shape) * rng.integers(0, 2, weights.shape)
    weights[:, 0] = rng.integers(0, 4, len(weights))
    word_nodes = rng.permutation(np.arange(1, len(trie)))[: n_rows // 3]
    word_nodes[rng.integers(len(word_nodes) + 1) :].sort()
    word_ids = np.full(len(trie), -1, np.int32)
    word_ids[word_nodes] = np.arange(len(word_nodes))
    counts = np.sort(rng.integers(0, 3, len(word_nodes), np.uint16))[::-1]
    return Lexicon(trie, word_ids, counts, rng.integers(0, 256, len(word_nodes), np.uint8))


def assert_lexicons_equal(first, second):
    np.testing.assert_equal(
        *([part.trie.nodes, part.trie.branch_bases, *part[1:]] for part in (first, second))
    )


@pytest.mark.parametrize(
    ("seed", "n_rows"), [(0, 0), (0, 3), *((seed, 300) for seed in range(10)), (0, 20_000)]
)
def test_lexicon_round_trips_through_arrays(seed, n_rows):
    lexicon = generate_lexicon(seed, n_rows)
    assert_lexicons_equal(Lexicon.from_arrays(lexicon.to_arrays(), N_IDS), lexicon)


def test_to_arrays_saves_oversized_trie_unpacked(monkeypatch):
    monkeypatch.setattr(words, "can_pack", lambda trie: False)
    arrays = (lexicon := generate_lexicon(0)).to_arrays()
    assert "nodes" in arrays
    assert_lexicons_equal(Lexicon.from_arrays(arrays, N_IDS), lexicon)


@pytest.mark.parametrize(
    ("name", "corrupt", "message"),
    [
        ("heads", lambda a: a[:5], "out of bounds"),
        ("heads", lambda a: a | 7 << 29, "is shorter"),
        ("heads", lambda a: a | 1 << 27, "word ids must be"),
        ("bases", lambda a: a[1:], "is shorter"),
        ("bases", lambda a: -a, "out of bounds"),
        ("weights", lambda a: a[:0], "is shorter"),
        ("weights", lambda a: np.tile(a, 2), "is longer"),
        ("branch_bits", np.invert, "branch_bases"),
        ("branch_bases", lambda a: a + 10**6, "out of bounds"),
        ("ranked_slots", lambda a: a + 10**6, "out of bounds"),
        ("counts", lambda a: np.tile(a, 9), "word ids must be"),
    ],
)
def test_from_arrays_rejects_corrupt_arrays(name, corrupt, message):
    arrays = generate_lexicon(1).to_arrays()
    with pytest.raises(ModelError, match=message):
        Lexicon.from_arrays(arrays | {name: corrupt(arrays[name])}, N_IDS)

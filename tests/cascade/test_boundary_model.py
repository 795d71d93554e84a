"""The trie and the boundary model, compared with reference implementations."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_greedycws.cascade.boundary_model import (
    N_WINDOW_FEATURES,
    WINDOW_RADIUS,
    BoundaryModel,
    extract_window_features,
)
from spacy_greedycws.cascade.lexicon.trie import MAX_DENSE_LENGTH, MAX_NGRAM_LENGTH, build_trie
from spacy_greedycws.cascade.training.boundary_trainer import BoundarySettings, BoundaryTrainer
from spacy_greedycws.cascade.training.gold import build_gold_pretokens
from spacy_greedycws.cascade.training.lexicon_builder import MinCounts, build_lexicon
from spacy_greedycws.text.alphabet import Alphabet
from spacy_greedycws.text.buffer import GapState

N_IDS = 40
pretoken_ids = st.sampled_from([1, 2, 17, 18, 39])  # some share a branch
ngram_sets = st.lists(st.lists(pretoken_ids, min_size=1, max_size=MAX_NGRAM_LENGTH).map(tuple), max_size=30)


def pad_ngrams(ngrams):
    return np.array(
        [[*ngram, *[0] * (MAX_NGRAM_LENGTH - len(ngram))] for ngram in ngrams], dtype=np.uint16
    ).reshape(-1, MAX_NGRAM_LENGTH)


def generate_ids(ngrams, seed):
    """Concatenate random `ngrams` and whitespace. The result can be longer than BLOCK_SIZE."""
    rng = np.random.default_rng(seed)
    choices = [*ngrams, (0,), (5,)]
    return np.array(
        [
            pretoken_id
            for i in rng.integers(len(choices), size=rng.integers(120))
            for pretoken_id in choices[i]
        ],
        np.uint16,
    )


@given(ngram_sets, st.integers(0, 99))
def test_trie_matches_exactly_ngrams_and_prefixes(ngrams, seed):
    trie = build_trie(pad_ngrams(ngrams), N_IDS)
    expected = {ngram[:n] for ngram in ngrams for n in range(1, len(ngram) + 1)} | {
        (i,) for i in range(1, N_IDS)
    }
    stored = {
        node_index: tuple(row[row > 0].tolist())
        for node_index, row in enumerate(trie.decode_ngrams())
        if row.any()
    }
    assert sorted(stored.values()) == sorted(expected)
    assert trie.find_ngrams(pad_ngrams(stored.values())).tolist() == list(stored)

    ids = generate_ids(ngrams, seed)
    spans = [
        (i, tuple(ids[i : i + n].tolist()))
        for i in range(len(ids))
        for n in range(1, min(MAX_NGRAM_LENGTH, len(ids) - i) + 1)
    ]
    starts, lengths, node_indices = trie.find_matches(ids)
    assert [(i, stored[node_index]) for i, node_index in zip(starts, node_indices, strict=True)] == [
        span for span in spans if span[1] in expected
    ]
    assert lengths.tolist() == [len(stored[node_index]) for node_index in node_indices]


@given(ngram_sets, st.integers(0, 99))
def test_compute_logits_matches_reference(ngrams, seed):
    rng = np.random.default_rng(seed)
    trie = build_trie(pad_ngrams(ngrams), N_IDS)
    positional_weights = trie.get_positional_weights()
    positional_weights[1:] = rng.integers(-127, 128, positional_weights[1:].shape)
    positional_weights[1:, 0] = rng.integers(0, 4, len(positional_weights) - 1)
    weights, types = rng.integers(-99, 99, N_WINDOW_FEATURES, np.int16), rng.integers(0, 8, N_IDS, np.uint8)
    ids = generate_ids(ngrams, seed)

    expected = np.zeros(len(ids) + 2 * MAX_NGRAM_LENGTH, dtype=int)
    word_buckets = np.zeros((len(ids), 3), dtype=np.uint8)
    for start, length, node_index in zip(*(part.tolist() for part in trie.find_matches(ids)), strict=True):
        row = positional_weights[node_index].tolist()
        contributions = (
            [0, row[1] * (length <= MAX_DENSE_LENGTH), *row[2:]]
            if length <= 5
            else [0, 0, *row[2:4], *[row[4]] * (length - 2), row[7]]
        )
        expected[start : start + len(contributions)] += contributions
        word_buckets[start, length - 1 : length] = row[0]
    expected = expected[WINDOW_RADIUS : WINDOW_RADIUS + len(ids) + 1] + weights[
        extract_window_features(ids, types, word_buckets)
    ].sum(axis=1)
    np.testing.assert_array_equal(BoundaryModel(trie, weights, types).compute_logits(ids)[:-1], expected[:-1])


def test_held_out_logits_do_not_leak_own_fold():
    rng = np.random.default_rng(0)
    unique_characters = iter(map(chr, range(0x5000, 0x9000)))
    sentences = [
        ["".join(next(unique_characters) for _ in range(rng.integers(1, 3))) for _ in range(9)]
        for _ in range(100)
    ]
    alphabet = Alphabet().with_characters("".join(map("".join, sentences)))
    corpus, min_counts = build_gold_pretokens(sentences, alphabet), MinCounts(1, [1])
    lexicon = build_lexicon(corpus, alphabet, min_counts, {}, None, 0)
    trainer = BoundaryTrainer(
        corpus,
        lexicon,
        alphabet.get_coarse_types(),
        BoundarySettings(20, 0.5, 0.1, 5, 0, 1),
        min_counts,
        None,
    )
    held_out = trainer.compute_held_out_logits(rng)
    fitted = BoundaryModel(
        lexicon.trie, trainer.train_model(rng), alphabet.get_coarse_types()
    ).compute_logits(corpus.ids)
    accuracies = [
        np.mean(((logits > 0) == corpus.boundaries)[corpus.gaps == GapState.UNKNOWN])
        for logits in (held_out, fitted)
    ]
    assert accuracies[0] < 0.75 and accuracies[1] > 0.95

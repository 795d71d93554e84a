"""The compiled search, compared with the Thinc layers and with brute force."""

from functools import cache
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_greedycws import Segmenter
from spacy_greedycws.cascade.boundary_model import N_WINDOW_FEATURES, WINDOW_RADIUS
from spacy_greedycws.cascade.model import Cascade
from spacy_greedycws.cascade.scorer.layers import build_scorer, get_weights
from spacy_greedycws.cascade.scorer.lexicon_features import (
    compute_held_out_features,
    compute_lexicon_features,
)
from spacy_greedycws.cascade.scorer.network import Network
from spacy_greedycws.cascade.scorer.paths import to_paths
from spacy_greedycws.cascade.scorer.search import HAS_EMBEDDING, BeamSearch, Update
from spacy_greedycws.cascade.settings import InferenceSettings
from spacy_greedycws.cascade.training.gold import build_gold_pretokens
from spacy_greedycws.cascade.training.lattice import build_lattice, close_unreachable_words, find_word_ids
from spacy_greedycws.cascade.training.lexicon_builder import MinCounts, build_lexicon
from spacy_greedycws.text.alphabet import Alphabet
from spacy_greedycws.text.buffer import LOGIT_SCALE, GapState, TextBuffer

CHARACTERS = "研究生命"
LEXICON_WORDS = ["研究", "生命", "研究生", "命", "生", "研究生命命"]
ALPHABET = Alphabet().with_characters(CHARACTERS + "，")
LEXICON = build_lexicon(build_gold_pretokens([LEXICON_WORDS], ALPHABET), ALPHABET, MinCounts(), {}, None, 0)
N_TABLE_WORDS = 4
MAX_WORD_LENGTH = 3
PAPER_SETTINGS = InferenceSettings(threshold=0, logit_weight=0, beam=1, history=0, long_words=False)

texts = st.text(CHARACTERS, min_size=1, max_size=8)
sentences = st.lists(st.text(CHARACTERS, min_size=1, max_size=5) | st.just("，"), min_size=1, max_size=40)


@cache
def build_random_scorer(width=5, signatures=False):
    rng = np.random.default_rng(width)
    model = build_scorer(
        width=width,
        max_word_length=MAX_WORD_LENGTH,
        signatures=signatures,
        n_characters=len(ALPHABET),
        n_words=N_TABLE_WORDS,
    ).initialize()
    for array in get_weights(model).values():
        array[:] = rng.normal(0, 1.5 / np.sqrt(width), array.shape)
    return model


def build_cascade(signatures=False, **settings):
    weights = get_weights(build_random_scorer(5, signatures))
    return Cascade(ALPHABET, LEXICON, None, weights, PAPER_SETTINGS._replace(**settings))


def segment_text(text, signatures=False, **settings):
    return Segmenter(build_cascade(signatures, **settings)).cut(text)


def score_segmentations(segmentations, signatures=False):
    return build_random_scorer(5, signatures).predict(build_cascade(signatures).paths(segmentations))


def score_segmentation(words):
    return score_segmentations([words])[0]


def iter_segmentations(text):
    for boundaries in product([False, True], repeat=len(text) - 1):
        yield [text[a:b] for a, b in pairwise([0, *np.flatnonzero(boundaries) + 1, len(text)])]


def run_training_search(gold, update, width=5, margin=0.2, signatures=False, all_negatives=False, **settings):
    corpus = build_gold_pretokens([gold], ALPHABET)
    logits = np.random.default_rng(0).integers(-40, 40, len(corpus.gaps), dtype=np.int16)
    settings = PAPER_SETTINGS._replace(**settings)
    features = compute_lexicon_features(LEXICON.counts, LEXICON.word_list_flags, N_TABLE_WORDS)[None]
    threshold = 2 if settings.logit_weight else 9
    lattice = build_lattice(corpus, logits, threshold, np.zeros_like(corpus.gaps), features)
    close_unreachable_words(lattice, MAX_WORD_LENGTH, None)
    lattice = lattice.select_sentences(corpus.sentences)
    search = BeamSearch(
        Network(get_weights(build_random_scorer(width, signatures)), len(ALPHABET)),
        LEXICON,
        settings,
        features[0],
    )
    return lattice, *search.find_violations(TextBuffer(), lattice, update, margin, all_negatives)


@given(
    sentences,
    st.sampled_from(list(Update)),
    st.sampled_from([5, 16, 20]),
    st.integers(1, 3),
    st.integers(0, 2),
    st.booleans(),
)
def test_search_scores_match_thinc_layers(gold, update, width, beam, history, extended):
    lattice, words, score_offsets, scores, is_gold = run_training_search(
        gold, update, width, 0.2, extended, extended, beam=beam, history=history, logit_weight=0.4
    )
    for path in np.flatnonzero(~is_gold):
        rows, path_offsets = words[words[:, 0] == path].copy(), score_offsets[words[:, 0] == path]
        rows[:, 0] = 0
        # The search excludes the score of the history, the words before the last BOUNDARY gap.
        start = np.flatnonzero(lattice.gaps[: rows[-1, 2]] == GapState.BOUNDARY)[-1]
        total_score, history_score = (
            build_random_scorer(width, extended).predict(to_paths(lattice.ids, part, MAX_WORD_LENGTH))[0]
            if len(part)
            else 0
            for part in (rows, rows[rows[:, 2] <= start])
        )
        assert np.count_nonzero(rows[:, 2] <= start) <= history
        assert scores[path] == pytest.approx(total_score - history_score + path_offsets.sum(), abs=0.01)


@given(texts, st.booleans())
def test_wide_beam_matches_brute_force(text, long_words):
    allowed = [
        w
        for w in iter_segmentations(text)
        if all(len(x) <= MAX_WORD_LENGTH or (long_words and x in LEXICON_WORDS) for x in w)
    ]
    predicted = segment_text(text, beam=128, long_words=long_words)
    assert predicted in allowed
    assert score_segmentation(predicted) == pytest.approx(max(map(score_segmentation, allowed)), abs=0.005)


@given(st.text(CHARACTERS, min_size=1, max_size=45))
def test_greedy_search_keeps_best_path_per_node(text):
    best = [[]]
    for end in range(1, len(text) + 1):
        best.append(
            max(
                ([*best[start], text[start:end]] for start in range(max(end - MAX_WORD_LENGTH, 0), end)),
                key=score_segmentation,
            )
        )
    assert score_segmentation(segment_text(text)) == pytest.approx(score_segmentation(best[-1]), abs=0.02)


def test_wide_beam_outscores_greedy_search():
    gains = [
        score_segmentation(segment_text(t, beam=16)) - score_segmentation(segment_text(t))
        for t in map("".join, product("研生命", repeat=5))
    ]
    assert max(gains) > 0.01 and min(gains) > -0.005


@pytest.mark.parametrize(
    ("update", "ends"), [(Update.STANDARD, [8]), (Update.EARLY, [2]), (Update.LASO, [2, 4, 6, 8])]
)
def test_update_methods_record_violations_at_expected_nodes(update, ends):
    """With a margin of 100, the gold path leaves the beam at every gold boundary."""
    _, words, _, scores, _ = run_training_search(["研究", "生命", "生命", "研究"], update, margin=100)
    paths = [words[words[:, 0] == path, 2].tolist() for path in range(len(scores))]
    assert paths[1::2] == [list(range(2, end + 1, 2)) for end in ends]
    assert [path[-1] for path in paths[::2]] == ends
    assert all(predicted != gold for predicted, gold in zip(paths[::2], paths[1::2], strict=True))
    if update == Update.LASO:  # the search resumes from the gold prefix
        assert paths[-2][:3] == [2, 4, 6]


@pytest.mark.parametrize("update", list(Update))
def test_find_violations_is_empty_if_gold_scores_highest(update):
    assert len(run_training_search(["研究", "生命", "，", "生", "命"], update, margin=-100)[1]) == 0


@given(texts, st.sampled_from(["", "，"]))
def test_lookahead_includes_next_word_in_inference(text, after):
    allowed = [words for words in iter_segmentations(text) if max(map(len, words)) <= MAX_WORD_LENGTH]
    scores = score_segmentations([[*words, after or " "] for words in allowed], signatures=True)
    predicted = segment_text(text + after, signatures=True, beam=128, lookahead=True)
    assert scores[allowed.index(predicted[:-1] if after else predicted)] == pytest.approx(
        scores.max(), abs=0.005
    )


def test_lookahead_includes_next_word_in_training():
    lattice, words, score_offsets, scores, is_gold = run_training_search(
        ["研究", "生命"],
        Update.STANDARD,
        margin=0.5,
        signatures=True,
        all_negatives=True,
        beam=8,
        lookahead=True,
    )
    totals = build_random_scorer(5, True).predict(
        to_paths(lattice.ids, words, MAX_WORD_LENGTH)
    ) + np.bincount(words[:, 0], score_offsets)
    assert len(scores) > 2 and np.flatnonzero(is_gold).tolist() == [len(scores) - 1]
    np.testing.assert_allclose(scores[:-1], totals[:-1], atol=0.01)


def build_cascade_with_logits(logits, **settings):
    """Return a cascade with zero scorer weights and with `logits` at the three inner gaps of 研究生命."""
    lexicon = build_lexicon(
        build_gold_pretokens([["研究生命"]], ALPHABET), ALPHABET, MinCounts(), {}, None, 0
    )
    node_index = lexicon.trie.find_ngram(build_gold_pretokens([["研究生命"]], ALPHABET).ids)
    lexicon.trie.get_positional_weights()[node_index, WINDOW_RADIUS + 1 : WINDOW_RADIUS + 4] = np.round(
        np.multiply(logits, LOGIT_SCALE)
    )
    weights = get_weights(build_random_scorer())
    weights = {
        name: np.zeros_like(array[:0] if name == "words.E" else array) for name, array in weights.items()
    }
    settings = PAPER_SETTINGS._replace(threshold=1, logit_weight=1, beam=4, **settings)
    return Cascade(ALPHABET, lexicon, np.zeros(N_WINDOW_FEATURES, np.int16), weights, settings)


def test_neighbour_factor_opens_adjacent_low_confidence_gaps():
    def segment_with_length_bias(logits, factor):
        model = build_cascade_with_logits(logits, neighbour_factor=factor)
        weights = model.scorer | {"score.u": np.ones(5, "f"), "compose1.b": np.full(5, -9, "f")}
        return Segmenter(model.with_scorer(weights)).cut("研究生命")

    assert segment_with_length_bias([2, 0.5, -7], 0) == ["研", "究生命"]
    assert segment_with_length_bias([2, 0.5, 7], 3) == ["研究生", "命"]
    assert segment_with_length_bias([4, 0.5, 7], 3) == ["研", "究生", "命"]


def test_crossing_cost_selects_non_crossing_path():
    """研究/生 is slightly more probable than 研/究生, and they cross. 研究生 crosses neither."""
    model = build_cascade_with_logits([0.25, 0.5, 7])
    weights = model.scorer | {"score.u": np.ones(5, "f")}
    weights |= {"compose1.b": np.full(5, -0.1, "f"), "compose2.b": np.full(5, 0.1, "f")}
    weights |= {"compose3.b": np.full(5, -0.05, "f")}
    max_score_model = model.with_scorer(weights)
    assert Segmenter(max_score_model).cut("研究生命") == ["研究", "生", "命"]
    assert Segmenter(max_score_model.with_settings(crossing_cost=3)).cut("研究生命") == ["研究生", "命"]


def test_held_out_features_omit_words_of_own_fold():
    corpus = build_gold_pretokens([["研究", "生命"], ["研究", "研究"]], ALPHABET)
    lexicon = build_lexicon(corpus, ALPHABET, MinCounts(), {}, None, 0)
    common, rare = words = find_word_ids(lexicon, corpus.ids, corpus.get_word_spans()[:2])
    features = compute_held_out_features(lexicon, words, n_table_words=2, min_count=1)
    assert features[rare] == 0 and features[common] == HAS_EMBEDDING + 1
    assert compute_held_out_features(lexicon, words, 0, min_count=3)[common] == 0

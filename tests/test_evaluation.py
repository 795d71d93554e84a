from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_greedycws import InputError
from spacy_greedycws.evaluation import Counts, align_segmentations, count_matches, score


def test_score_matches_precomputed_values():
    gold = [["研究", "生命", "的", "起源"], ["你", "好"]]
    predicted = [["研究生", "命", "的", " ", "起源"], ["你", "好"]]
    scores = score(gold, predicted, {"研究", "的", "你", "好"}.__contains__)
    assert scores == pytest.approx(
        (4 / 6, 4 / 6, 4 / 6, 2 / 6, 1 / 2, 3 / 4, 1 / 2, 2, 6, 6, 1000 / 6, None, None)
    )


@pytest.mark.parametrize("predicted", [["研究生命"], list("研究生命"), ["研", "究", "生命"]])
def test_score_counts_no_crossing_for_nested_words(predicted):
    assert score([["研究", "生命"]], [predicted]).crossings == 0


def test_score_compares_offsets_not_strings():
    assert score([["人", "人人"]], [["人人", "人"]]).f1 == 0


def test_score_returns_none_for_zero_denominator():
    assert score([["好"]], [["好"]])[3:6] == (None, None, None)
    assert score([["好"]], [["好"]], lambda word: True)[3:6] == (0, None, 1)


@pytest.mark.parametrize("predicted", [[["一"]], [["一"], ["三"]], [["一", "二"], []]])
def test_score_rejects_different_text(predicted):
    with pytest.raises(InputError, match="must be the same text"):
        score([["一"], ["二"]], predicted)


def test_score_aligns_different_texts_by_character():
    gold = [["他", "说", "“"], ["研究", "生命"], ["你", "好"]]
    predicted = [["他", "说"], ["“", "研究", "生命"], ["你", "好"]]
    scores = score(gold, predicted, same_text=False)
    assert (scores.precision, scores.recall, scores.crossings, scores.sentence_accuracy) == (
        6 / 7,
        6 / 7,
        0,
        1 / 3,
    )


def test_score_reports_recall_for_base_vocabulary():
    scores = score(
        [["研究", "生命", "起源"]],
        [["研究", "生命", "起", "源"]],
        {"研究", "生命"}.__contains__,
        "研究".__eq__,
    )
    assert (scores.oov_rate, scores.oov_recall) == (1 / 3, 0)
    assert (scores.base_oov_rate, scores.base_oov_recall) == (2 / 3, 1 / 2)


def test_counts_sum_to_counts_of_concatenated_corpus():
    gold = [["研究", "生命", "的", "起源"], ["你", "好"], ["起源"]]
    predicted = [["研究生", "命", "的", "起源"], ["你", "好"], ["起", "源"]]
    vocabularies = {"研究", "的", "你"}.__contains__, {"的"}.__contains__
    parts = [count_matches([a], [b], *vocabularies) for a, b in zip(gold, predicted, strict=True)]
    scores = sum(parts, Counts()).to_scores()
    assert scores == score(gold, predicted, *vocabularies)
    assert scores.crossings == 1000 / 7


def get_spans(words):
    return set(pairwise(accumulate(map(len, words), initial=0)))


@given(st.lists(st.lists(st.tuples(st.booleans(), st.booleans()), max_size=8), min_size=1, max_size=4))
def test_score_and_alignment_match_span_sets(boundaries):
    gold, predicted = (
        [("人" + "".join(" 人" if gap[side] else "人" for gap in gaps)).split() for gaps in boundaries]
        for side in (0, 1)
    )
    pairs = list(zip(gold, predicted, strict=True))
    correct = sum(len(get_spans(a) & get_spans(b)) for a, b in pairs)
    scores = score(gold, predicted)
    assert scores.precision == correct / sum(map(len, predicted))
    assert scores.recall == correct / sum(map(len, gold))
    crossed = sum(
        any(s < i < e < j or i < s < j < e for i, j in get_spans(b))
        for a, b in pairs
        for s, e in get_spans(a)
    )
    assert scores.crossings == pytest.approx(1000 * crossed / scores.gold_words)
    assert sum(a == b for pair in pairs for a, b in align_segmentations(*pair)) == correct

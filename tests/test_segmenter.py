"""The Segmenter's options, hints, search mode and explanations, with the bundled model."""

import pickle
from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.core.predictor import Stage
from spacy_greedycws.integration.tokenizer import Tokenizer
from tests.util import texts, words_from

MODEL = Segmenter.load().model


@pytest.fixture
def segmenter():
    return Segmenter(MODEL)


def test_constructor_defaults_to_bundled_model():
    assert Segmenter().cut("我们喜欢音乐") == ["我们", "喜欢", "音乐"]
    assert Segmenter().to_bytes() == Segmenter.load().to_bytes()


def test_untrained_tokenizer_does_not_load_bundled_model(monkeypatch):
    monkeypatch.delattr("spacy_greedycws.segmenter.load_bundled_model")
    assert Tokenizer(Vocab(), None).segmenter.cut("音乐") == ["音", "乐"]


def test_cut_filters_whitespace_and_stop_words(segmenter):
    text = "我们 喜欢\n的音乐"
    assert segmenter.cut(text, whitespace=False) == ["我们", "喜欢", "的", "音乐"]
    assert segmenter.cut(text, stop_words={"的"}) == ["我们", " ", "喜欢", "\n", "音乐"]
    assert segmenter.cut(text, whitespace=False, stop_words=["的", "我们"]) == ["喜欢", "音乐"]
    with pytest.raises(InputError, match="stop_words must be a list"):
        segmenter.cut(text, stop_words="stop.txt")


def test_cut_works_as_scikit_learn_analyzer(segmenter):
    text = pytest.importorskip("sklearn.feature_extraction.text")
    vectorizer = text.CountVectorizer(analyzer=partial(segmenter.cut, whitespace=False, stop_words={"。"}))
    vectorizer.fit(["我们 喜欢音乐。"])
    assert set(vectorizer.vocabulary_) == {"我们", "喜欢", "音乐"}


def test_hints_bias_outer_and_inner_logits(segmenter):
    """The padding puts the hints across the edge of one of the matcher's blocks."""
    for padding in ["", *("的" * n for n in range(249, 258))]:
        text = f"{padding}在青岚湾畔住过"
        hinted = Segmenter(MODEL)
        hinted.add_words(["青岚湾", "青岚", "岚湾", "湾畔", "过"], "hint")
        plain, moved = (
            s.predictor.predict_pretokens(text, Stage.BOUNDARY_MODEL)[3] for s in (segmenter, hinted)
        )
        assert np.sign(moved - plain)[1:-1].tolist() == [0] * len(padding) + [1, -1, 0, 0, 1, 0]


def test_hint_does_not_override_confident_model(segmenter):
    segmenter.add_words(["们喜"], "hint")
    assert segmenter.cut("我们喜欢音乐") == ["我们", "喜欢", "音乐"]


def test_explain_reports_hints_that_change_boundaries(segmenter):
    text = "他把旧书桌和小木凳搬上楼顶，又买回青菜叶和干辣椒喂大白鹅"
    plain = segmenter.explain(text)
    segmenter.add_words(["旧书桌", "小木凳", "搬上", "买回", "青菜叶", "干辣椒", "大白鹅"], "hint")
    hinted = segmenter.explain(text)
    changed = [new for old, new in zip(plain, hinted, strict=True) if old.cut != new.cut]
    assert changed == [decision for decision in hinted if decision.reason == "hint"] != []


def test_explain_names_each_stage(segmenter):
    segmenter.add_words(["青岚"])
    assert segmenter.explain("青岚的12，") == [
        (1, False, "user word"),
        (2, True, "user word"),
        (3, True, "boundary model"),
        (4, False, "rule"),
        (5, True, "rule"),
    ]
    hard = "结婚的和尚未结婚的乒乓球拍卖完了南京市长江大桥下雨天留客天留我不留旧书桌小木凳"
    assert {decision.reason for decision in segmenter.explain(hard)} == {"boundary model", "scorer"}
    assert Segmenter(UntrainedModel()).explain("青岚") == [(1, True, "undecided")]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(texts())
def test_explain_and_search_agree_with_cut(text):
    segmenter = Segmenter(MODEL)
    spans = segmenter.spans(text)
    decisions = segmenter.explain(text)
    assert [decision.offset for decision in decisions] == list(range(1, len(text)))
    assert [decision.offset for decision in decisions if decision.cut] == [start for start, _ in spans[1:]]
    tokens = segmenter.search(text)
    assert tokens == sorted(set(tokens), key=lambda token: (token[1], -token[2]))
    assert all(word == text[start:end] and word.strip() for word, start, end in tokens)
    assert {(text[i:j], i, j) for i, j in spans if text[i:j].strip()} <= set(tokens)


def test_search_returns_inner_words(segmenter):
    segmenter.add_words(["中国科学院", "Tiny Lamp㴔岚营"])
    tokens = segmenter.search("在 中国科学院")
    assert tokens[:2] == [("在", 0, 1), ("中国科学院", 2, 7)]
    assert {("中国", 2, 4), ("科学", 4, 6), ("学院", 5, 7)} <= set(tokens)
    assert [word for word, _, _ in segmenter.search("Tiny Lamp㴔岚营")] == ["Tiny Lamp㴔岚营", "Tiny", "Lamp"]
    segmenter.add_words(["㴔岚", "amp"])
    assert segmenter.search("Tiny Lamp㴔岚营")[2:] == [("Lamp", 5, 9), ("㴔岚", 9, 11)]


@pytest.mark.parametrize("method", ["cut", "spans", "search", "known_words", "explain"])
def test_methods_accept_empty_text_and_reject_bytes(segmenter, method):
    assert getattr(segmenter, method)("") == []
    with pytest.raises(TypeError, match="must be a str, got bytes"):
        getattr(segmenter, method)(b"abc")


def format_segmentation(segmenter, expected):
    return "|".join(segmenter.cut(expected.replace("|", "")))


@pytest.mark.parametrize("text", ["完美的一天", "他住在北京东边", "中国美食很有名", "他心中将来的样子"])
def test_preferred_entry_does_not_split_known_words(segmenter, text):
    plain = segmenter.cut(text)
    for strength in "prefer", "always":
        segmenter.add_words(["美的", "京东", "国美"], strength)
        segmenter.add_splits({"中将": ["中", "将"]}, strength)
        assert (segmenter.cut(text) == plain) == (strength == "prefer")


def test_preferred_word_is_forced_without_conflict(segmenter):
    segmenter.add_words(["美的", "段誉", "喜欢音乐", "喜欢音乐老"])
    segmenter.add_splits({"我们": ["我", "们"]})
    for expected in "美的|空调", "段誉|道|：", "我|们|喜欢音乐|，":
        assert format_segmentation(segmenter, expected) == expected
    assert segmenter.explain("段誉道")[:2] == [(1, False, "user word"), (2, True, "user word")]


def test_preferred_word_falls_back_to_shorter_match(segmenter):
    segmenter.add_words(["松砚桥", "松砚桥北", "我们住在美丽的松砚桥", "我们住在美丽的松砚桥北"])
    for expected in "松砚桥|北京", "我们住在美丽的松砚桥|北京":
        assert format_segmentation(segmenter, expected) == expected


def test_preferred_word_may_contain_but_not_cross_always_word(segmenter):
    segmenter.add_words(["㴔岚"], "always")
    segmenter.add_words(["㴔岚湾", "岚桥"])
    for expected in "㴔岚湾", "㴔岚|桥":
        assert format_segmentation(segmenter, expected) == expected


@given(st.data(), st.text("完美的一天北京东路中国食段誉道，", max_size=300))
def test_preferred_words_match_reference(data, text):
    words = {word for word in data.draw(words_from(text)) if len(word) > 1}
    segmenter = Segmenter(MODEL)
    boundaries = {0, *(end for _, end in segmenter.spans(text))}

    def allows_boundary(offset):
        around = text[
            max(cut for cut in boundaries if cut <= offset) : min(cut for cut in boundaries if cut >= offset)
        ]
        return not around or not (MODEL.contains_word(around) or around in words)

    previous_end = 0
    for start in range(len(text)):
        ends = [start + len(word) for word in words if text.startswith(word, start)]
        if start >= previous_end and allows_boundary(start) and (ends := list(filter(allows_boundary, ends))):
            previous_end = max(ends)
            boundaries = boundaries.difference(range(start, previous_end)) | {start, previous_end}
    segmenter.add_words(words)
    assert segmenter.spans(text) == list(pairwise(sorted(boundaries)))


@pytest.fixture(scope="module")
def large_predictor():
    segmenter = Segmenter(MODEL)
    segmenter.add_words(f"㴔{number}" for number in range(30_000))
    return segmenter.predictor


@given(st.data(), st.lists(texts() | st.text("完美的一天北京东路中国食段誉道"), max_size=20).map("".join))
def test_large_dictionary_prefilter_preserves_result(large_predictor, data, text):
    text *= 3
    small, large = Segmenter(MODEL), Segmenter(MODEL)
    large.predictor = large_predictor
    words = [*data.draw(words_from(text)), *filter(str.strip, small.cut(text)[::2])]
    for segmenter in small, large:
        segmenter.add_words(word[:200] for word in words)
    assert large.cut(text) == small.cut(text)
    assert large.explain(text) == small.explain(text)


def test_never_word_is_split_until_added_again(segmenter):
    segmenter.add_words(["音乐"], "never")
    assert segmenter.cut("我们喜欢音乐") == ["我们", "喜欢", "音", "乐"]
    segmenter.add_words(["音乐老师"])
    for find in segmenter.search, segmenter.known_words:
        assert {"音乐", "老师"} & {word for word, _, _ in find("音乐老师")} == {"老师"}
    segmenter.add_words(["音乐"])
    assert segmenter.cut("我们喜欢音乐") == ["我们", "喜欢", "音乐"]


@given(texts())
def test_never_splits_every_word_of_several_pretokens(text):
    segmenter = Segmenter(MODEL)
    forbidden = {
        word
        for word in segmenter.cut(text)
        if len(Segmenter(UntrainedModel()).cut(word)) > 1 and word.isalpha()
    }
    segmenter.add_words(forbidden, "never")
    words = segmenter.cut(text)
    assert "".join(words) == text
    assert not forbidden.intersection(words)


def test_search_omits_fragments_of_compounds_and_dates(segmenter):
    words = [word for word, _, _ in segmenter.search("Wi-Fi 2024-01-02")]
    assert words == ["Wi-Fi", "Wi", "Fi", "2024-01-02", "2024", "01", "02"]


def test_known_words_may_cross_boundaries(segmenter):
    segmenter.add_words(["们喜"], "hint")
    assert segmenter.known_words("我们喜欢 Go") == [
        ("我们", 0, 2),
        ("们喜", 1, 3),
        ("喜欢", 2, 4),
        ("Go", 5, 7),
    ]


def test_load_overrides_threshold_and_preserves_dictionary(segmenter, tmp_path):
    segmenter.add_words(["㴔岚"])
    segmenter.save(tmp_path)
    loaded = Segmenter.load(tmp_path, threshold=0)
    assert (loaded.model.settings.threshold, loaded.strength_of("㴔岚")) == (0, "prefer")
    Segmenter(UntrainedModel()).save(tmp_path)
    with pytest.raises(InputError, match="takes no threshold"):
        Segmenter.load(tmp_path, threshold=1)


def test_bound_cut_is_picklable_and_accepts_str_subclass():
    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(["青岚"])
    tokenize = pickle.loads(pickle.dumps(partial(segmenter.cut, whitespace=False)))
    assert tokenize(np.str_("青岚 湾")) == ["青岚", "湾"]

"""Decomposition of words into morphemes, by `Decomposer` and by the spaCy component."""

import pickle

import pytest
import spacy
from spacy.tokens import Doc

import spacy_greedycws as greedycws
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.morphemes.decomposition import Decomposer, Morpheme
from spacy_greedycws.morphemes.learner import MorphemeLearner


@pytest.fixture(scope="module")
def bundled_decomposer():
    return Decomposer()


@pytest.fixture(scope="module")
def toy_segmenter():
    counts = {"不": 30, "安全": 9, "不安": 3, "全": 5, "平安": 4, "感觉": 6, "葡萄": 4, "酒": 3}
    learner = MorphemeLearner(stacked=False)
    learner.initialize([[word] for word, count in counts.items() for _ in range(count)], None)
    return greedycws.Segmenter(learner.build())


def format_morphemes(morphemes):
    return " ".join(f"{morpheme.text}/{morpheme.tag}" for morpheme in morphemes)


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("不安全感", "不/O 安/B 全/E 感/O"),
        ("安全", "安/B 全/E"),
        ("不", "不/O"),
        ("葡萄", "葡萄/O"),
        ("葡萄酒", "葡萄/B 酒/E"),
        ("甲乙丙", "甲/B 乙/I 丙/E"),
        ("ＶＩＰ安全", "ＶＩＰ/O 安/B 全/E"),
        ("", ""),
    ],
)
def test_decomposer_assigns_position_tags(toy_segmenter, word, expected):
    assert format_morphemes(Decomposer(toy_segmenter)(word)) == expected


def test_decomposer_reports_pos_and_free(toy_segmenter):
    first, second, *_ = Decomposer(toy_segmenter)("不安全感")
    assert first == Morpheme("不", "O", "d", free=True)
    assert not second.free


def test_decomposer_preserves_text_of_long_word(toy_segmenter):
    word = "不安全葡萄" * 2000
    assert "".join(morpheme.text for morpheme in Decomposer(toy_segmenter)(word)) == word


def test_decomposer_splits_into_pretokens_with_untrained_model():
    assert format_morphemes(Decomposer(greedycws.Segmenter(UntrainedModel()))("卡拉OK")) == "卡/B 拉/I OK/E"


def test_decomposer_reproduces_paper_example_with_bundled_model(bundled_decomposer):
    assert format_morphemes(bundled_decomposer("不安全感")) == "不/O 安/B 全/E 感/O"
    assert [morpheme.text for morpheme in bundled_decomposer("葡萄酒")] == ["葡萄", "酒"]
    assert format_morphemes(bundled_decomposer("電腦化")) == "電/B 腦/E 化/O"


def test_component_morphemes_survive_serialization(toy_segmenter):
    nlp = spacy.blank("zh", config=greedycws.config())
    nlp.tokenizer.segmenter.model = toy_segmenter.model
    nlp.add_pipe("greedycws_morphemes")
    nlp("安全")
    doc = pickle.loads(pickle.dumps(nlp))(Doc(nlp.vocab, ["不安全感", "蝴蝶"]))
    for copy in (doc, Doc(nlp.vocab).from_bytes(doc.to_bytes())):
        # The toy model has not learned that 蝴蝶 is one morpheme.
        assert [format_morphemes(token._.morphemes) for token in copy] == ["不/O 安/B 全/E 感/O", "蝴/B 蝶/E"]
    assert nlp.make_doc("安全")[0]._.morphemes is None


def test_component_works_with_other_tokenizer():
    nlp = spacy.blank("zh")
    nlp.add_pipe("greedycws_morphemes")
    assert format_morphemes(nlp(Doc(nlp.vocab, ["葡萄酒"]))[0]._.morphemes) == "葡萄/B 酒/E"

import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.attrs import LIKE_NUM
from spacy.lang import lex_attrs
from spacy.matcher import Matcher

import spacy_greedycws as greedycws
from spacy_greedycws.integration.doc_builder.direct import DirectDocBuilder
from spacy_greedycws.integration.numbers import like_num

NUMBERS = """25万 98% 3.5亿 1,000万 １２．５％ 5‰ -3.5% 30多万 10万余 2万5千 3万亿 1.2萬
35 1/2 两 两千 十万 一百零五 三万五千 一千零十 二十三 廿三
百分之十 百分之三点五 百分之百 三分之一 万分之一 三点一四 零点五 二〇二四 一九九八 壹佰贰拾 万 百万"""
WORDS = (
    "万一 千万别 一点 十分 一一 三三两两 七七八八 五一 百分之 一些 2024年 A4 5G 3D % 多 点 分之 。 1-2 万万"
)


def find_numbers(doc):
    return [token.text for token in doc if token.like_num]


@pytest.mark.parametrize("text", NUMBERS.split())
def test_like_num_accepts_numbers(text):
    assert like_num(text)


@pytest.mark.parametrize("text", WORDS.split())
def test_like_num_rejects_words_with_numerals(text):
    assert not like_num(text)


@given(st.text("12²一十万多点分之百%.,/-~零○", min_size=1, max_size=5))
def test_like_num_extends_spacy_and_requires_numeral(text):
    assert like_num(text) >= lex_attrs.like_num(text)
    assert like_num(text) <= any(map(str.isnumeric, text))


def test_matcher_finds_amounts_after_serialization(tmp_path):
    nlp = spacy.blank("zh", config=greedycws.config())
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        matcher = Matcher(pipeline.vocab)
        matcher.add("AMOUNT", [[{"LIKE_NUM": True}]])
        matches = matcher(pipeline("共有25万人，其中98%是学生。"), as_spans=True)
        assert [span.text for span in matches] == ["25万", "98%"]
        assert type(pipeline.tokenizer.doc_builder) is DirectDocBuilder


def test_like_num_is_unchanged_in_other_pipelines():
    before = spacy.blank("zh")
    spacy.blank("zh", config=greedycws.config())("25万")
    assert not before.vocab["25万"].like_num
    assert not spacy.blank("zh").vocab["25万"].like_num


def test_attach_updates_existing_lexemes():
    nlp = spacy.blank("zh")
    assert not nlp.vocab["25万"].like_num
    nlp.vocab["几"].like_num = True
    assert find_numbers(greedycws.attach(nlp)("25万，几")) == ["25万", "几"]


def test_attach_keeps_custom_like_num():
    nlp = spacy.blank("zh")
    nlp.vocab.lex_attr_getters[LIKE_NUM] = "几".__eq__
    assert find_numbers(greedycws.attach(nlp)("25万，几")) == ["几"]

import pickle

import pytest
import spacy
from spacy.attrs import IS_STOP
from spacy.lang.zh.stop_words import STOP_WORDS

import spacy_greedycws as greedycws

TEXT = "我們，這，因為，因爲，我们，電腦，顯著，對於"
EXPECTED = ["我們", "這", "因為", "因爲", "我们", "顯著", "對於"]


def find_stop_words(nlp):
    return [word for word in TEXT.split("，") if nlp.vocab[word].is_stop]


def test_is_stop_accepts_traditional_forms_after_serialization(tmp_path):
    nlp = spacy.blank("zh", config=greedycws.config())
    nlp.to_disk(tmp_path)
    for pipeline in nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp)):
        assert [token.is_stop for token in pipeline("我們喜歡電腦")] == [True, False, False]
        assert find_stop_words(pipeline) == EXPECTED


@pytest.mark.parametrize("conversion", ["s2t", "s2tw", "s2hk"])
def test_is_stop_covers_every_spacy_stop_word(conversion):
    converter = pytest.importorskip("opencc").OpenCC(conversion)
    vocab = spacy.blank("zh", config=greedycws.config()).vocab
    assert [
        word for word in STOP_WORDS if vocab[word].is_stop != vocab[converter.convert(word)].is_stop
    ] == []


def test_attach_updates_existing_lexemes_but_not_other_pipelines():
    nlp = spacy.blank("zh")
    assert find_stop_words(nlp) == ["我们"]
    assert find_stop_words(greedycws.attach(nlp)) == EXPECTED
    assert find_stop_words(spacy.blank("zh")) == ["我们"]


def test_attach_keeps_custom_is_stop():
    nlp = spacy.blank("zh")
    nlp.vocab.lex_attr_getters[IS_STOP] = "電腦".__eq__
    assert find_stop_words(greedycws.attach(nlp)) == ["電腦"]

"""Compare the direct `Doc` builder with spaCy's public constructor."""

import functools
import gc
import multiprocessing
import os
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import preshed
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy import attrs
from spacy.lang import lex_attrs
from spacy.lookups import Lookups
from spacy.tokens import Doc
from spacy.vocab import Vocab

import spacy_greedycws as greedycws
from spacy_greedycws import Segmenter
from spacy_greedycws.integration.doc_builder import factory
from spacy_greedycws.integration.doc_builder.base import DocBuilder
from spacy_greedycws.integration.doc_builder.direct import DirectDocBuilder
from spacy_greedycws.integration.tokenizer import Tokenizer
from tests.util import texts

SEGMENTER = Segmenter.load()
ATTRS = [attr for attr in attrs.IDS.values() if attr]
TEXT = "我们的 ORG 在2024年卖了25万台 iPhone，见 www.example.com 或 a@b.cn。"
EDGE_CASE_TEXT = """ORG X id IS_ALPHA nsubj The THE ǅ İ ß ſ ΑΣ Ⅷ ⅷ ² ½ ① ٣ 25万 98% 三十 1/2 -1,000.5
( `` “ … $ ¥ US$ http://a a.com a.b/ a@b.cn 的 我们 aaaaaaB1111122"""
EDGE_CASE_WORDS = EDGE_CASE_TEXT.split()
LONG_WORDS = [char * length for char in "aÉ𐐀" for length in (63, 64, 65, 99, 100, 255, 256)]
TEXTS = st.lists(texts(8) | st.sampled_from(EDGE_CASE_WORDS + LONG_WORDS), max_size=8).map(" ".join)


def create_pipeline():
    nlp = spacy.blank("zh", config=greedycws.config())
    nlp.tokenizer.segmenter = SEGMENTER
    return nlp


def get_doc_state(doc):
    return doc.text, doc.to_array(ATTRS).tolist(), [(t.left_edge.i, t.right_edge.i, t.rank) for t in doc]


def rebuild_with_constructor(doc, vocab):
    return Doc(vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])


def create_default_vocab():
    return spacy.blank("zh").vocab


def create_extended_vocab():
    return create_pipeline().vocab


def create_english_vocab():
    return spacy.blank("en").vocab


def create_vocab_without_getters():
    vocab = Vocab()
    vocab.lex_attr_getters = None
    return vocab


def create_vocab_with_custom_getters():
    vocab = create_default_vocab()
    vocab.lex_attr_getters |= {
        attrs.LOWER: str.upper,
        attrs.PREFIX: lex_attrs.suffix,
        attrs.SUFFIX: lambda text: "",
        attrs.SHAPE: lambda text: None,
        attrs.ID: len,
        attrs.IS_ALPHA: functools.wraps(lex_attrs.is_alpha)(lambda text: len(text) == 2),
        attrs.IS_PUNCT: lambda text: text[1:],
        attrs.IS_STOP: functools.partial(lex_attrs.is_stop, stops=["the", "ß"]),
        attrs.LANG: functools.partial(lex_attrs.get_lang, lang="id"),  # which is also one of spaCy's symbols
    }
    del vocab.lex_attr_getters[attrs.IS_TITLE]
    return vocab


def create_vocab_with_flags():
    vocab = create_extended_vocab()
    vocab.add_flag(lambda text: "们" in text)
    vocab.add_flag(lex_attrs.is_upper, 63)
    return vocab


def create_vocab_with_norms():
    vocab, lookups = create_extended_vocab(), Lookups()
    lookups.add_table("lexeme_norm", {"我们": "咱们", "The": "teh", "的": ""})
    vocab.lookups = lookups
    return vocab


def create_vocab_with_vectors():
    vocab = create_extended_vocab()
    vocab.reset_vectors(shape=(4, 2))
    for word in ["的", "ORG", "我们"]:
        vocab.vectors.add(vocab.strings.add(word), vector=np.ones(2))
    return vocab


def load_zh_core_web_sm_vocab():
    if not spacy.util.is_package("zh_core_web_sm"):
        pytest.skip("needs zh_core_web_sm")
    pipes = ["tokenizer", "tok2vec", "tagger", "parser", "senter", "ner", "attribute_ruler"]
    return greedycws.attach(spacy.load("zh_core_web_sm", exclude=pipes)).vocab


def test_factory_selects_direct_builder_for_installed_spacy():
    assert type(create_pipeline().tokenizer.doc_builder) is DirectDocBuilder


@pytest.mark.parametrize(
    "make_vocab",
    [
        create_default_vocab,
        create_extended_vocab,
        create_english_vocab,
        create_vocab_without_getters,
        create_vocab_with_custom_getters,
        create_vocab_with_flags,
        create_vocab_with_norms,
        create_vocab_with_vectors,
        load_zh_core_web_sm_vocab,
    ],
)
def test_direct_builder_matches_constructor(make_vocab):
    vocab, reference_vocab, builder = make_vocab(), make_vocab(), DirectDocBuilder()

    def compare_docs(text):
        doc = builder.build_doc(vocab, SEGMENTER.predictor, text)
        expected = DocBuilder().build_doc(reference_vocab, SEGMENTER.predictor, text)
        assert get_doc_state(doc) == get_doc_state(expected)
        assert (len(vocab), len(vocab.strings)) == (len(reference_vocab), len(reference_vocab.strings))

    @given(TEXTS)
    def compare_inside_and_outside_zone(text):
        with vocab.memory_zone(), reference_vocab.memory_zone():
            compare_docs(text)
        compare_docs(text)

    compare_docs(" ".join(EDGE_CASE_WORDS + LONG_WORDS))
    compare_inside_and_outside_zone()
    assert list(vocab.strings) == list(reference_vocab.strings)


def test_direct_builder_matches_constructor_for_each_character_type():
    codes = [*range(0x3400), *range(0x3400, 0xD800, 7), *range(0xE000, 0x20000, 11)]
    doc = create_pipeline().tokenizer("\n".join(map(chr, codes)))
    assert np.array_equal(
        doc.to_array(ATTRS), rebuild_with_constructor(doc, create_extended_vocab()).to_array(ATTRS)
    )


def test_direct_builder_uses_changed_getters_and_stop_words():
    nlp, stops = create_pipeline(), set()
    nlp.vocab.lex_attr_getters[attrs.IS_STOP] = functools.partial(lex_attrs.is_stop, stops=stops)
    assert not nlp("我们")[0].is_stop
    stops.add("北京")
    assert nlp("北京")[0].is_stop
    flag = nlp.vocab.add_flag(lambda text: text == "上海")
    assert nlp("上海")[0].check_flag(flag)
    nlp.vocab["我们"].is_stop = True
    assert nlp("我们")[0].is_stop


def test_getter_can_raise_or_call_tokenizer():
    nlp = create_pipeline()

    def getter(text):
        if text == "北京":
            raise ZeroDivisionError
        return text == "上海" and len(nlp("他们明天来")) > 1

    flag = nlp.vocab.add_flag(getter)
    with pytest.raises(ZeroDivisionError):
        nlp("我们去北京")
    assert "北京" not in nlp.vocab
    assert [token.text for token in nlp("我们去上海") if token.check_flag(flag)] == ["上海"]


@pytest.mark.parametrize("text", ["", "好", TEXT, TEXT * 9])
def test_doc_supports_copy_serialization_and_retokenization(text):
    nlp = create_pipeline()
    doc, other = nlp(text), nlp(text)
    assert doc.to_bytes() == rebuild_with_constructor(doc, nlp.vocab).to_bytes()
    assert get_doc_state(doc.copy()) == get_doc_state(pickle.loads(pickle.dumps(doc))) == get_doc_state(doc)
    for name in ["cats", "user_data", "user_hooks", "user_token_hooks", "user_span_hooks", "tensor", "spans"]:
        assert getattr(doc, name) is not getattr(other, name)
    doc.spans["all"] = [doc[:]]
    with doc.retokenize() as retokenizer:
        for token in doc:
            if len(token) > 1:
                retokenizer.split(token, list(token.text), heads=[(token, 0)] * len(token))
    assert [token.text for token in doc] == list(text.replace(" ", ""))
    assert not other.spans


def test_direct_builder_never_reuses_lexemes_of_closed_zone():
    nlp = create_pipeline()
    expected = get_doc_state(create_pipeline()(TEXT))
    for index in range(20):
        with nlp.memory_zone():
            assert get_doc_state(nlp(TEXT)) == expected
        with nlp.memory_zone():  # reuses the freed memory
            nlp(" ".join(f"w{index}x{i}" for i in range(40)))
    assert not list(nlp.vocab)


def test_direct_builder_uses_reloaded_vocab(tmp_path):
    nlp, source = create_pipeline(), create_vocab_with_norms()
    source.to_disk(tmp_path)
    old = nlp(TEXT)
    for reload in (lambda: nlp.vocab.from_disk(tmp_path), lambda: nlp.vocab.from_bytes(source.to_bytes())):
        nlp.vocab["我们"].norm_ = "stale"
        reload()
        gc.collect()
        assert nlp(TEXT)[0].norm_ == "咱们"
    assert old.text == TEXT


def test_doc_and_pickled_pipeline_outlive_original_pipeline():
    nlp = create_pipeline()
    doc, copy = nlp(TEXT), pickle.loads(pickle.dumps(nlp))
    del nlp
    gc.collect()
    assert get_doc_state(copy(TEXT)) == get_doc_state(doc)


def test_pipeline_is_thread_safe():
    nlp, reference_vocab = create_pipeline(), create_extended_vocab()
    lines = [f"{TEXT} w{index} 第{index}号" * (1 + index % 12) for index in range(120)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            docs = list(pool.map(nlp, lines))
    finally:
        sys.setswitchinterval(interval)
    assert [doc.text for doc in docs] == lines
    assert [get_doc_state(doc) for doc in docs] == [
        get_doc_state(rebuild_with_constructor(doc, reference_vocab)) for doc in docs
    ]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_child_forked_inside_zone_tokenizes_after_zone():
    nlp, expected = create_pipeline(), get_doc_state(create_pipeline()(TEXT))
    zone = nlp.memory_zone()
    zone.__enter__()
    nlp(TEXT)

    def exit_zone_and_tokenize():
        zone.__exit__(None, None, None)
        assert get_doc_state(nlp(TEXT)) == expected

    child = multiprocessing.get_context("fork").Process(target=exit_zone_and_tokenize)
    child.start()
    child.join()
    exit_zone_and_tokenize()
    assert child.exitcode == 0


@pytest.fixture
def clear_factory_cache():
    factory.get_doc_builder_class.cache_clear()
    yield
    factory.get_doc_builder_class.cache_clear()


def test_factory_falls_back_if_doc_behaviour_differs(clear_factory_cache, monkeypatch, caplog):
    original = spacy.tokens._dict_proxies.SpanGroups.__init__

    def init_with_extra_attribute(self, doc):
        original(self, doc)
        self.version = 2

    monkeypatch.setattr("spacy.tokens._dict_proxies.SpanGroups.__init__", init_with_extra_attribute)
    assert Tokenizer(Vocab())(TEXT).spans.version == 2
    assert "compiled for a different spaCy" in caplog.text


@pytest.mark.parametrize("change", ["reorder", "delete"])
def test_factory_falls_back_if_declarations_differ(change, clear_factory_cache, monkeypatch, tmp_path):
    copy = Path(shutil.copy(Path(preshed.__file__).with_name("maps.pxd"), tmp_path))
    key, value = "    key_t key\n", "    void* value\n"
    copy.write_text(copy.read_text().replace(key + value, value + key))
    if change == "delete":
        copy.unlink()
    monkeypatch.setattr(preshed.__spec__, "origin", str(tmp_path / "__init__.py"))
    nlp = create_pipeline()
    assert (type(nlp.tokenizer.doc_builder), nlp(TEXT).text) == (DocBuilder, TEXT)


def test_component_supports_constructor_builder():
    nlp = spacy.blank("zh")
    nlp.add_pipe("greedycws").tokenizer.doc_builder = DocBuilder()
    assert get_doc_state(nlp(TEXT)) == get_doc_state(create_pipeline()(TEXT))

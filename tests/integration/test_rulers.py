"""The string patterns of a pipeline's rulers keep matching when the segmentation changes."""

import pickle

import pytest
import spacy
from spacy.matcher import PhraseMatcher

import spacy_greedycws as greedycws
from spacy_greedycws import Segmenter

TERMS = ["我们明天", "Tiny Lamp夏令营", "iPhone 手机壳", "北京大学", "哈利 波特"]
TEXT = "据说我们明天带iPhone 手机壳，去北京大学，看哈利 波特和Tiny Lamp夏令营。"
MODEL = Segmenter.load().model


def create_pipeline():
    nlp = spacy.blank("zh", config=greedycws.config(None))
    nlp.tokenizer.segmenter.model = MODEL
    return nlp


def add_rulers(nlp, **config):
    patterns = [{"label": "TERM", "pattern": term, "id": term} for term in TERMS]
    for factory in "entity_ruler", "span_ruler":
        nlp.add_pipe(factory, config=config).add_patterns(patterns)
    return nlp


def assert_terms_match(nlp):
    doc = nlp(TEXT)
    expected = sorted((term, "TERM", term) for term in TERMS)
    for spans in doc.ents, doc.spans["ruler"]:
        assert sorted((span.text, span.label_, span.id_) for span in spans) == expected
    assert (
        len(nlp.get_pipe("entity_ruler").patterns) == len(nlp.get_pipe("span_ruler").patterns) == len(TERMS)
    )


@pytest.mark.parametrize("attr", [None, "LOWER", "NORM"])
def test_rulers_match_after_adding_and_removing_words(attr):
    nlp = add_rulers(create_pipeline(), phrase_matcher_attr=attr)
    for change_words in nlp.tokenizer.segmenter.add_words, nlp.tokenizer.segmenter.remove_words:
        change_words(TERMS)
        assert_terms_match(nlp)


def test_rulers_drop_previous_tokenization():
    nlp = add_rulers(create_pipeline())
    nlp.tokenizer.segmenter.add_words(TERMS)
    assert not nlp("我们 明天，TinyLamp夏令营").ents


def test_rulers_match_after_model_change():
    nlp = add_rulers(spacy.blank("zh", config=greedycws.config(None)))
    nlp.tokenizer.segmenter.model = MODEL
    assert_terms_match(nlp)


def test_rulers_match_after_serialization(tmp_path):
    nlp = add_rulers(create_pipeline())
    nlp.tokenizer.segmenter.add_words(TERMS)
    nlp.to_disk(tmp_path)
    for pipeline in pickle.loads(pickle.dumps(nlp)), spacy.load(tmp_path):
        assert_terms_match(pipeline)
        pipeline.tokenizer.segmenter.remove_words(TERMS)
        assert_terms_match(pipeline)


def test_rulers_match_after_attach():
    assert_terms_match(greedycws.attach(add_rulers(spacy.blank("zh"))))


@pytest.mark.parametrize("is_sourced", [False, True])
def test_rulers_match_after_adding_component(is_sourced):
    nlp, source = add_rulers(spacy.blank("zh")), spacy.blank("zh")
    source.add_pipe("greedycws")
    source("我们")
    component = nlp.add_pipe("greedycws", first=True, source=source if is_sourced else None)
    for words in [], TERMS:
        component.segmenter.add_words(words)
        for _ in range(2):
            with nlp.memory_zone():
                assert_terms_match(nlp)


def test_sourced_rulers_match_in_both_pipelines():
    source, nlp = add_rulers(spacy.blank("zh")), create_pipeline()
    for name in source.pipe_names:
        nlp.add_pipe(name, source=source)
    for pipeline in nlp, source:
        assert sorted(entity.text for entity in pipeline(TEXT).ents) == sorted(TERMS)


def test_ruler_matches_on_annotation_of_preceding_component():
    nlp = create_pipeline()
    nlp.add_pipe("attribute_ruler").add([[{}]], {"LEMMA": "lemma"})
    ruler = nlp.add_pipe("entity_ruler", config={"phrase_matcher_attr": "LEMMA"})
    ruler.add_patterns([{"label": "TERM", "pattern": "我们明天"}])
    nlp.tokenizer.segmenter.add_words(["我们明天"])
    assert [entity.text for entity in nlp("我们明天").ents] == ["我们明天"]


def test_matcher_outside_pipeline_is_unchanged():
    nlp = add_rulers(create_pipeline())
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("TERM", [nlp("我们明天")])
    nlp.tokenizer.segmenter.add_words(TERMS)
    assert not matcher(nlp(TEXT))
    assert len(matcher(nlp("我们 明天"))) == 1

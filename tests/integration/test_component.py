import pickle

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span, SpanGroup, Token

import spacy_greedycws as greedycws
from spacy_greedycws import InputError


def get_token_texts(doc):
    return [token.text_with_ws for token in doc]


def create_pipeline(language="zh"):
    nlp = spacy.blank(language)
    nlp.add_pipe("greedycws", first=True)
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return create_pipeline()


@pytest.mark.parametrize("language", ["zh", "en", "xx"])
def test_component_matches_tokenizer_after_any_tokenizer(language):
    nlp, reference = create_pipeline(language), spacy.blank("zh", config=greedycws.config())
    for text in ["", "好", " 我们  don't 研究生命的起源。\n"]:
        assert get_token_texts(nlp(text)) == get_token_texts(reference(text))


def test_component_keeps_document_annotations(nlp):
    doc = nlp.make_doc("我们明天去北京")
    doc.user_data["origin"], doc.cats = "chat", {"travel": 1.0}
    doc.ents = [Span(doc, 5, 7, "GPE", kb_id="Q956", span_id="beijing")]
    doc.spans["key"] = SpanGroup(doc, name="times", attrs={"by": "rule"}, spans=[Span(doc, 2, 4, "DATE")])
    result = nlp(doc)
    assert get_token_texts(result) == ["我们", "明天", "去", "北京"]
    assert (result.user_data, result.cats) == ({"origin": "chat"}, {"travel": 1.0})
    assert [(e.text, e.label_, e.kb_id_, e.id_) for e in result.ents] == [("北京", "GPE", "Q956", "beijing")]
    group = result.spans["key"]
    assert (group.name, group.attrs, group[0].text, group[0].label_) == (
        "times",
        {"by": "rule"},
        "明天",
        "DATE",
    )


def test_component_keeps_contexts(nlp):
    results = nlp.pipe([("我们", 1), ("他们", 2)], as_tuples=True)
    assert [(get_token_texts(doc), context) for doc, context in results] == [(["我们"], 1), (["他们"], 2)]


def test_component_keeps_two_entities_inside_one_word(nlp):
    doc = nlp.make_doc("我们去北京")
    doc.ents = [Span(doc, 3, 4, "A"), Span(doc, 4, 5, "B")]
    assert [(entity.text, entity.label_) for entity in nlp(doc).ents] == [("北", "A"), ("京", "B")]


@given(text=st.text("我究生命究生命a  \n", min_size=1), data=st.data())
def test_component_keeps_span_offsets(nlp, text, data):
    doc = Doc(nlp.vocab, list(text), [False] * len(text))
    bounds = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    offsets = data.draw(st.lists(bounds, max_size=4))
    doc.spans["key"] = [doc[start:end] for start, end in offsets]
    result = nlp(doc)
    assert result.text == text
    assert [[span.start_char, span.end_char] for span in result.spans["key"]] == offsets


def test_component_rejects_sentence_starts():
    nlp = spacy.blank("zh")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("greedycws")
    with pytest.raises(InputError, match=r"SENT_START.*first=True"):
        nlp("我们。他们。")


def test_component_rejects_tags_and_tensors(nlp):
    doc = Doc(nlp.vocab, ["好"], tags=["VA"])
    doc.tensor = np.ones((1, 4))
    with pytest.raises(InputError, match="TAG, tensor"):
        nlp(doc)


def test_component_serializes_user_words(tmp_path):
    nlp = create_pipeline()
    nlp.get_pipe("greedycws").segmenter.add_words(["究生命"], "always")
    nlp.to_disk(tmp_path)
    for copy in (
        spacy.load(tmp_path),
        create_pipeline().from_bytes(nlp.to_bytes()),
        pickle.loads(pickle.dumps(nlp)),
    ):
        assert "究生命" in get_token_texts(copy("研究生命"))


@pytest.mark.parametrize("language", ["zh", "xx"])
def test_sourced_component_uses_each_pipeline_vocab(language, tmp_path):
    source, nlp = create_pipeline(), spacy.blank(language)
    source.get_pipe("greedycws").segmenter.add_words(["青岚湾"])
    nlp.add_pipe("greedycws", source=source)
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "某地", "pattern": "青岚湾"}])
    nlp.to_disk(tmp_path)
    for pipeline in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = pipeline("青岚湾有25万人")
        assert doc.vocab is pipeline.vocab
        assert [(entity.text, entity.label_) for entity in doc.ents] == [("青岚湾", "某地")]
        assert [token.text for token in doc if token.like_num] == ["25万"]
    assert source("青岚湾").vocab is source.vocab


def test_component_reads_symbols_and_long_tokens(nlp):
    text = f"X ORG {'长' * 300} a"
    assert nlp(Doc(nlp.vocab, text.split(), [True, True, True, False])).text == text


def test_morphemes_survive_from_docs_and_as_doc():
    nlp = spacy.blank("zh", config=greedycws.config())
    nlp.add_pipe("greedycws_morphemes")
    docs = list(nlp.pipe(["他喜欢咖啡", "我们 去北京"]))
    joined = Doc.from_docs(docs)
    expected = [token._.morphemes for doc in docs for token in doc]
    assert all(expected)
    assert [token._.morphemes for token in joined] == expected
    assert [token._.morphemes for token in joined[2:].as_doc(copy_user_data=True)] == expected[2:]
    with joined.retokenize() as retokenizer:
        retokenizer.merge(joined[:2])
    assert [token._.morphemes for token in joined] == [None, *expected[2:]]


@pytest.fixture
def note_extension():
    for owner in Doc, Span, Token:
        owner.set_extension("note", default=None)
    yield
    for owner in Doc, Span, Token:
        owner.remove_extension("note")


@pytest.mark.parametrize("index", [3, 4])
def test_component_rejects_extension_value_on_changed_token(nlp, note_extension, index):
    doc = nlp.make_doc("我们去北京")
    doc[index]._.note = "value"
    with pytest.raises(InputError, match=r"token\._\.note.*first=True"):
        nlp(doc)


def test_component_keeps_extension_values_on_unchanged_token_span_and_doc(nlp, note_extension):
    doc = nlp.make_doc("我们去北京")
    doc._.note, doc[2]._.note, doc[3:]._.note = "doc", "token", "span"
    result = nlp(doc)
    assert [token._.note for token in result] == [None, "token", None]
    assert (result._.note, result[2:]._.note) == ("doc", "span")

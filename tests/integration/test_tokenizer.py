import multiprocessing
import pickle
import shutil
import subprocess
import sys

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from spacy.cli.init_config import init_config
from spacy.cli.train import train
from spacy.matcher import PhraseMatcher
from spacy.scorer import Scorer
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.util import get_words_and_spaces
from thinc.api import Model

import spacy_greedycws as greedycws
from spacy_greedycws import InputError, ModelError, Segmenter
from spacy_greedycws.core.model import UntrainedModel

TEXT = "我们报名了Tiny Lamp夏令营。"
USER_WORD = "Tiny Lamp夏令营"


def get_words(doc):
    return [token.text for token in doc]


def create_pipeline(path="default"):
    return spacy.blank("zh", config=greedycws.config(path))


@pytest.fixture(scope="module")
def nlp():
    nlp = create_pipeline()
    nlp.tokenizer.segmenter.add_words([USER_WORD])
    return nlp


@given(text=st.text(st.sampled_from("研究生命，X   \n\u3000\u0301\0") | st.characters(codec="utf-8")))
def test_tokenizer_matches_cut_and_keeps_text(nlp, text):
    doc = nlp(text)
    assert doc.text == text
    assert [token.text for token in doc if not token.is_space] == nlp.tokenizer.segmenter.cut(
        text, whitespace=False
    )


@given(text=st.text("研究生命a   \n\u3000"))
def test_tokenizer_follows_spacy_whitespace_convention(nlp, text):
    doc = nlp(text)
    expected = get_words_and_spaces(nlp.tokenizer.segmenter.cut(text, whitespace=False), text)
    assert (get_words(doc), [bool(token.whitespace_) for token in doc]) == expected


def test_tokenizer_keeps_spacy_symbols(nlp):
    assert get_words(nlp("ORG X nsubj ORG")) == ["ORG", "X", "nsubj", "ORG"]


def test_tokenizer_reports_lone_surrogate_offset(nlp):
    with pytest.raises(InputError, match=r"lone surrogate, U\+D83D, at offset 2"):
        nlp("你好\ud83d世界")


@pytest.mark.parametrize("text", [None, b"abc", ["好"]])
def test_tokenizer_rejects_non_string(nlp, text):
    with pytest.raises(TypeError, match=type(text).__name__):
        nlp.tokenizer(text)


def test_tokenizer_sets_lexical_attributes(nlp):
    doc = nlp("我们的 35 本书。")
    assert [token.text for token in doc if token.like_num] == ["35"]
    assert [token.text for token in doc if token.is_punct] == ["。"]
    assert doc[0].is_stop


def test_tokenizer_supports_phrase_matcher_and_docbin(nlp):
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("CAMP", list(nlp.tokenizer.pipe([USER_WORD])))
    assert [span.text for span in matcher(nlp(TEXT), as_spans=True)] == [USER_WORD]
    [doc] = DocBin().from_bytes(DocBin(docs=[nlp(TEXT)]).to_bytes()).get_docs(spacy.blank("zh").vocab)
    assert (doc.text, get_words(doc)) == (TEXT, get_words(nlp(TEXT)))


def test_memory_zone_frees_new_strings():
    nlp = create_pipeline()
    nlp("我们")
    strings = len(nlp.vocab.strings)
    for _ in range(2):
        with nlp.memory_zone():
            assert nlp(TEXT).text == TEXT
        assert len(nlp.vocab.strings) == strings
    assert nlp(TEXT).text == TEXT


def test_bytes_and_pickle_keep_model_and_user_words(nlp):
    for copy in (create_pipeline(None).from_bytes(nlp.to_bytes()), pickle.loads(pickle.dumps(nlp))):
        assert get_words(copy(TEXT)) == get_words(nlp(TEXT))
        assert copy.tokenizer.vocab is copy.vocab


# Other libraries add start methods of their own when they are imported.
@pytest.mark.parametrize(
    "method", sorted({"fork", "forkserver", "spawn"}.intersection(multiprocessing.get_all_start_methods()))
)
def test_pipe_supports_multiprocessing(nlp, method, monkeypatch):
    monkeypatch.setattr("spacy.language.mp", multiprocessing.get_context(method))
    texts = [f"{TEXT}{index}" for index in range(6)]
    docs = nlp.pipe(texts, n_process=2, batch_size=2)
    assert [get_words(doc) for doc in docs] == [get_words(nlp(text)) for text in texts]


def test_saved_pipeline_loads_without_source_or_import(nlp, tmp_path):
    nlp.tokenizer.segmenter.save(tmp_path / "source")
    create_pipeline(tmp_path / "source").to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "source")
    program = f"import spacy, sys; print(ascii([t.text for t in spacy.load(sys.argv[1])({TEXT!a})]))"
    output = subprocess.check_output([sys.executable, "-c", program, tmp_path / "pipeline"], text=True)
    assert output.strip() == ascii(get_words(nlp(TEXT)))


@pytest.mark.parametrize("name", ["model", "模型 $HOME 100%"])
def test_config_resolves_relative_path(tmp_path, monkeypatch, name):
    Segmenter(UntrainedModel()).save(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    nlp = create_pipeline(name)
    monkeypatch.chdir(tmp_path.parent)
    assert get_words(nlp("我们")) == ["我", "们"]


def test_attach_survives_saving(tmp_path):
    nlp = spacy.blank("zh")
    nlp.add_pipe("sentencizer")
    greedycws.attach(nlp).to_disk(tmp_path)
    doc = spacy.load(tmp_path)("我们。他们。")
    assert [get_words(sentence) for sentence in doc.sents] == [["我们", "。"], ["他们", "。"]]


def test_attach_removes_pkuseg_requirement(tmp_path):
    nlp = spacy.blank("zh", meta={"requirements": ["spacy-pkuseg>=1.0.0,<2.0.0", "numpy>=2"]})
    greedycws.attach(nlp).to_disk(tmp_path)
    assert spacy.load(tmp_path).meta["requirements"] == ["numpy>=2"]


def test_attach_leaves_pipeline_unchanged_if_model_is_missing(tmp_path):
    nlp = spacy.blank("zh")
    config = nlp.config.to_str()
    with pytest.raises(ModelError, match="absent"):
        greedycws.attach(nlp, tmp_path / "absent")
    assert (nlp.config.to_str(), get_words(nlp("我们"))) == (config, ["我", "们"])


@pytest.mark.skipif(not spacy.util.is_package("zh_core_web_sm"), reason="needs zh_core_web_sm")
def test_attach_supports_zh_core_web_sm(tmp_path):
    greedycws.attach(spacy.load("zh_core_web_sm", exclude=["tokenizer"])).to_disk(tmp_path)
    doc = spacy.load(tmp_path)("我们明天去北京。")
    assert doc[0].tag_ == "PN"
    assert ("北京", "GPE") in [(entity.text, entity.label_) for entity in doc.ents]


def test_model_is_thinc_scorer(nlp):
    assert isinstance(nlp.tokenizer.model, Model)
    assert create_pipeline(None).tokenizer.model is None


def test_defer_model_builds_once_on_next_use():
    nlp, built = create_pipeline(None), []
    nlp.tokenizer.defer_model(lambda: built.append(True) or Segmenter.load().model)
    assert not built
    assert get_words(nlp("我们")) == get_words(nlp("我们")) == ["我们"]
    assert built == [True]


@settings(max_examples=50)
@given(
    st.lists(
        st.lists(st.sampled_from(["研究", "生", "命", "研究生", "我", "们的", "\n"]), min_size=1), min_size=1
    )
)
def test_score_matches_spacy_scorer(nlp, sentences):
    gold = [Doc(nlp.vocab, [*sentence, "。"], [False] * (len(sentence) + 1)) for sentence in sentences]
    examples = [Example(nlp(doc.text), doc) for doc in gold]
    assert nlp.tokenizer.score(examples) == pytest.approx(Scorer.score_tokenization(examples))


def test_explain_gives_reason_for_each_token(nlp):
    text = f"{TEXT} 见 https://example.com/a  谢谢"
    explained = nlp.tokenizer.explain(text)
    assert [token for _, token in explained] == [token.text for token in nlp(text) if not token.is_space]
    reasons = {token: reason for reason, token in explained}
    assert (reasons[USER_WORD], reasons["https://example.com/a"]) == ("user word", "rule")
    assert reasons["我们"] in ("boundary model", "scorer")


def test_training_other_components_leaves_tokenizer_unchanged(nlp, tmp_path):
    nlp.tokenizer.segmenter.save(tmp_path / "source")
    doc = nlp(TEXT)
    for token in doc:
        token.tag_ = "CAMP" if token.text == USER_WORD else "OTHER"
    doc.ents = [doc.char_span(TEXT.index(USER_WORD), len(TEXT) - 1, "EVENT")]
    doc.cats = {"news": 0.0, "chat": 1.0}
    DocBin(docs=[doc]).to_disk(corpus := tmp_path / "corpus.spacy")
    config = init_config(lang="zh", pipeline=["tagger", "ner", "textcat"]).merge(
        greedycws.config(tmp_path / "source")
    )
    config.to_disk(tmp_path / "config.cfg")
    overrides = {"paths.train": str(corpus), "paths.dev": str(corpus)}
    overrides |= {"training.max_steps": 25, "training.eval_frequency": 25}
    train(tmp_path / "config.cfg", tmp_path / "output", overrides=overrides)
    trained = spacy.load(tmp_path / "output" / "model-last")
    doc = trained(TEXT)
    assert [token.text for token in doc if token.tag_ == "CAMP"] == get_words(doc.ents) == [USER_WORD]
    assert doc.cats["chat"] > doc.cats["news"]
    assert trained.tokenizer.to_bytes() == nlp.tokenizer.to_bytes()

"""Reproduce the calls that well-known programs make to jieba."""

import sys
from pathlib import Path

import pytest

import spacy_greedycws.jieba

TEXT = "我们喜欢音乐。"


@pytest.fixture(autouse=True)
def install_as_jieba(monkeypatch):
    """Install the module as docs/migrating.md describes, and restore `sys.modules` afterwards."""
    module = spacy_greedycws.jieba
    monkeypatch.setitem(sys.modules, "jieba", module)
    for name in "analyse", "posseg":
        monkeypatch.setitem(sys.modules, f"jieba.{name}", None)  # so that the entry is restored
        del sys.modules[f"jieba.{name}"]
        monkeypatch.setattr(module, name, getattr(module, name))
    monkeypatch.setattr(module.dt, "segmenter", module.Tokenizer().segmenter)
    monkeypatch.setattr(module.dt, "dictionary", None)
    monkeypatch.setattr(module.analyse.default_tfidf, "__dict__", vars(module.analyse.default_tfidf).copy())


@pytest.fixture
def user_words(tmp_path):
    (path := tmp_path / "words.txt").write_text("喜欢音乐 5 n\n", "utf-8")
    return str(path)


def test_sphinx_calls_return_search_tokens(user_words):
    """sphinx/search/zh.py in 9.2.0."""
    import jieba

    load_userdict, cut_for_search = jieba.load_userdict, jieba.cut_for_search
    assert not Path(jieba.__file__, "..", jieba.DEFAULT_DICT_NAME).resolve().is_file()  # or it is loaded
    load_userdict(user_words)
    assert list(cut_for_search(TEXT)) == ["我们", "喜欢", "音乐", "喜欢音乐", "。"]


def test_mkdocs_material_calls_load_dictionaries(user_words, tmp_path):
    """material/plugins/search/plugin.py in 9.8.4."""
    import jieba

    (general := tmp_path / "dict.txt").write_text("我们 98740 r\n音乐 6853 n\n", "utf-8")
    jieba.set_dictionary(str(general))
    jieba.load_userdict(user_words)
    assert "\u200b".join(jieba.cut("我们喜欢音乐".encode())) == "我们\u200b喜欢音乐"


def test_sumy_call_returns_words():
    """sumy/nlp/tokenizers.py in 0.13.0."""
    import jieba

    assert tuple(filter(str.isalpha, jieba.cut(TEXT))) == ("我们", "喜欢", "音乐")


def test_newspaper4k_call_returns_stop_words():
    """newspaper/languages/zh.py in 0.9.6, whose caller counts the stop words among the result."""
    import jieba

    assert {"我们", "的", "音乐"} <= set(jieba.cut("我们的音乐", cut_all=True))


def test_dify_calls_replace_stop_words_and_tokenizer():
    """jieba_keyword_table_handler.py, which replaces the default extractor's stop words and tokenizer."""
    import jieba.analyse
    from jieba.analyse import default_tfidf

    class Wrapper:
        def __init__(self, tokenizer):
            self.tokenizer = tokenizer

        def cut(self, sentence):
            yield from self.tokenizer.cut(sentence)
            yield "パスワード"

    assert default_tfidf is jieba.analyse.default_tfidf and type(default_tfidf) is jieba.analyse.TFIDF
    default_tfidf.stop_words = frozenset({"喜欢"})
    assert jieba.analyse.extract_tags(sentence=TEXT, topK=10) == ["音乐"]
    default_tfidf.tokenizer = Wrapper(default_tfidf.tokenizer)
    assert default_tfidf.extract_tags(sentence=TEXT, topK=10) == ["パスワード", "音乐"]


def test_posseg_imports_but_raises_on_cut():
    import jieba.posseg as pseg

    with pytest.raises(spacy_greedycws.jieba.UnsupportedError, match="attach"):
        pseg.cut(TEXT)

import copy
import io
import subprocess
import sys
from types import GeneratorType

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, Segmenter, jieba
from spacy_greedycws.core.model import UntrainedModel

TEXT = "我们喜欢音乐"
WORDS = ["我们", "喜欢", "音乐"]
ARTICLE = "熊猫吃竹子。我们都喜欢熊猫，因为熊猫很可爱……竹子也很多。"


@pytest.fixture
def tokenizer():
    return jieba.Tokenizer()


@pytest.fixture
def untrained_tokenizer():
    """Return a tokenizer whose lexicon is only the words added here."""
    tokenizer = jieba.Tokenizer()
    tokenizer.segmenter = Segmenter(UntrainedModel())
    tokenizer.segmenter.add_words(["中国科学院"], "always")
    tokenizer.segmenter.add_words(["中国", "科学", "学院", "科学院", "院士"], "hint")
    return tokenizer


@pytest.mark.parametrize("text", [TEXT, TEXT.encode(), type("Subclass", (str,), {})(TEXT)])
def test_cut_functions_return_jieba_types(text):
    generators = [jieba.cut(text), jieba.cut_for_search(text), jieba.tokenize(text)]
    assert {type(generator) for generator in generators} == {GeneratorType}
    tokens = [("我们", 0, 2), ("喜欢", 2, 4), ("音乐", 4, 6)]
    assert list(map(list, generators)) == [WORDS, WORDS, tokens]
    assert jieba.lcut(text) == jieba.lcut_for_search(text) == WORDS


def test_cut_functions_accept_jieba_parameters():
    assert list(jieba.cut(sentence=TEXT, cut_all=False, HMM=False, use_paddle=True)) == WORDS
    assert jieba.lcut(TEXT, 0, 1) == jieba.lcut_for_search(sentence=TEXT, HMM=False) == WORDS
    assert next(jieba.tokenize(unicode_sentence=TEXT, mode="search", HMM=False)) == ("我们", 0, 2)


def test_lcut_rejects_non_utf8_and_non_text():
    with pytest.raises(InputError, match="gb18030"):
        jieba.lcut(TEXT.encode("gbk"))
    with pytest.raises((TypeError, InputError), match="float"):
        jieba.lcut(float("nan"))


def test_lcut_splits_whitespace_like_jieba():
    text = "音乐 \r\n\n\u3000\u3000电影"
    words = ["音乐", " ", "\r\n", "\n", "\u3000", "\u3000", "电影"]
    assert jieba.lcut(text) == jieba.lcut_for_search(text) == jieba.lcut(text, cut_all=True) == words
    assert list(jieba.tokenize(text, "search"))[1:4] == [(" ", 2, 3), ("\r\n", 3, 5), ("\n", 5, 6)]


def test_search_returns_tokens_in_jieba_order(untrained_tokenizer):
    words = ["中国", "科学", "学院", "科学院", "中国科学院", "。"]
    assert untrained_tokenizer.lcut_for_search("中国科学院。") == words
    spans = [(0, 2), (2, 4), (3, 5), (2, 5), (0, 5), (5, 6)]
    assert [token[1:] for token in untrained_tokenizer.tokenize("中国科学院。", mode="search")] == spans


def test_cut_all_returns_known_words_and_covers_text(untrained_tokenizer):
    words = ["是", "中国", "中国科学院", "科学", "科学院", "学院", "院士", "👍🏽", "Python", "。"]
    assert untrained_tokenizer.lcut("是中国科学院士👍🏽Python。", cut_all=True) == words
    assert {"研究", "研究生", "生命"} <= set(jieba.cut("研究生命", cut_all=True))
    for long_word in "中国科学院" * 3, "International中国":
        untrained_tokenizer.add_word(long_word)
        assert untrained_tokenizer.lcut(f"在{long_word}", cut_all=True).count(long_word) == 1


@settings(derandomize=True, deadline=None)
@given(st.text("中华人民共和国科学院a1-. \r\n\u3000\u0301👍，", max_size=30))
def test_cut_functions_are_consistent(text):
    words, tokens, search = jieba.lcut(text), list(jieba.tokenize(text)), list(jieba.tokenize(text, "search"))
    assert "".join(words) == text
    assert all(len(word) == 1 or word == "\r\n" for word in words if word.isspace())
    assert [word for word, _, _ in tokens] == words
    assert [word for word, _, _ in search] == jieba.lcut_for_search(text)
    assert all(text[start:end] == word for word, start, end in search)
    assert set(search) == {*tokens, *jieba.dt.segmenter.search(text)}
    assert set("".join(jieba.cut(text, cut_all=True))) == set(text)


def test_add_word_and_del_word_change_segmentation(tokenizer):
    tokenizer.add_word("喜欢音乐".encode(), freq="3", tag="n")
    tokenizer.add_word(" ")
    assert tokenizer.lcut(TEXT) == copy.copy(tokenizer).lcut(TEXT) == ["我们", "喜欢音乐"]
    assert jieba.lcut(TEXT) == WORDS
    tokenizer.del_word("喜欢音乐")
    assert tokenizer.lcut(TEXT) == WORDS
    tokenizer.add_word("音乐", 0)
    for words in tokenizer.lcut(TEXT), tokenizer.lcut(TEXT, True), tokenizer.lcut_for_search(TEXT):
        assert "音乐" not in words
    tokenizer.add_word("音乐")
    assert tokenizer.lcut(TEXT) == WORDS


def test_add_word_preserves_crossing_lexicon_word(tokenizer):
    tokenizer.add_word("美的")
    assert tokenizer.lcut("完美的一天")[:2] == ["完美", "的"]


def test_suggest_freq_joins_and_splits(tokenizer):
    joining, splitting = tokenizer.suggest_freq("我们喜欢"), tokenizer.suggest_freq(("音", "乐"))
    assert tokenizer.lcut(TEXT) == WORDS
    tokenizer.add_word("我们喜欢", joining)
    tokenizer.add_word("音乐", splitting)
    assert tokenizer.lcut(TEXT) == ["我们喜欢", "音", "乐"]
    tuned = jieba.Tokenizer()
    tuned.suggest_freq("我们喜欢", True)
    tuned.suggest_freq(("音", "乐"), tune=True)
    assert tuned.lcut(TEXT) == ["我们喜欢", "音", "乐"]


@pytest.mark.parametrize("form", ["name", "path", "binary", "text"])
def test_load_userdict_accepts_paths_and_open_files(tokenizer, tmp_path, form):
    lines = "\ufeff我们喜欢 3 v\r\n\r\n音乐 0\r\nEdu Trust认证 2000\r\n"
    (path := tmp_path / "words.txt").write_bytes(lines.encode())
    sources = {
        "name": str(path),
        "path": path,
        "binary": io.BytesIO(lines.encode()),
        "text": io.StringIO(lines),
    }
    tokenizer.load_userdict(sources[form])
    assert tokenizer.lcut(f"{TEXT}，Edu Trust认证") == ["我们喜欢", "音", "乐", "，", "Edu Trust认证"]


def test_set_dictionary_replaces_words_only_on_success(tokenizer, tmp_path):
    (path := tmp_path / "dict.txt").write_text("青岚湾 3 ns\n", "utf-8")
    tokenizer.add_word("喜欢音乐")
    with pytest.raises(InputError, match="missing"):
        tokenizer.set_dictionary(tmp_path / "missing.txt")
    assert tokenizer.lcut(TEXT) == ["我们", "喜欢音乐"]
    tokenizer.initialize(path)
    assert tokenizer.lcut(TEXT) == WORDS
    assert "青岚湾" in jieba.Tokenizer(dictionary=path).lcut("青岚湾", cut_all=True)
    tokenizer.add_word("喜欢音乐")
    tokenizer.initialize(path)
    assert tokenizer.lcut(TEXT) == ["我们", "喜欢音乐"]


@pytest.mark.parametrize("extract", [jieba.analyse.extract_tags, jieba.analyse.textrank])
def test_extractors_return_keywords(extract):
    assert extract(ARTICLE, topK=2) == extract(ARTICLE.encode(), 2) == ["熊猫", "竹子"]
    assert (
        set(extract(ARTICLE, topK=None)) == set(extract(ARTICLE, topK=0)) == {"熊猫", "竹子", "喜欢", "可爱"}
    )
    ((word, weight),) = pairs = extract(ARTICLE, topK=1, withWeight=True)
    assert (word, type(weight), type(pairs[0])) == ("熊猫", float, tuple)
    assert extract("") == []


def test_textrank_accepts_default_tags():
    assert jieba.analyse.textrank(ARTICLE, topK=1, allowPOS=["n", "ns", "v", "vn"]) == ["熊猫"]


def test_analyse_loads_stop_words_and_idf(tmp_path, monkeypatch):
    for extractor in jieba.analyse.default_tfidf, jieba.analyse.default_textrank:
        monkeypatch.setattr(extractor, "__dict__", vars(extractor).copy())
    monkeypatch.chdir(tmp_path)
    for name, text in {"a.txt": "熊猫\n", "b.txt": "竹子\n", "idf.txt": "喜欢 9.0\n可爱 1\n"}.items():
        (tmp_path / name).write_text(text, "utf-8")
    jieba.analyse.set_stop_words("a.txt")
    jieba.analyse.set_stop_words("b.txt")
    jieba.analyse.set_idf_path("idf.txt")
    assert jieba.analyse.extract_tags(ARTICLE, withWeight=True) == [("喜欢", 4.5), ("可爱", 0.5)]
    assert set(jieba.analyse.textrank(ARTICLE)) == {"喜欢", "可爱"}
    assert jieba.analyse.TFIDF("idf.txt").extract_tags(ARTICLE, 1, True) == [("熊猫", pytest.approx(27 / 7))]


@pytest.mark.parametrize(
    ("call", "alternative"),
    [
        (lambda: jieba.posseg.cut(TEXT), "attach"),
        (lambda: jieba.posseg.dt.lcut(TEXT), "attach"),
        (lambda: jieba.posseg.POSTokenizer(jieba.dt), "attach"),
        (lambda: jieba.analyse.extract_tags(TEXT, allowPOS=("n",)), "attach"),
        (lambda: jieba.analyse.textrank(TEXT, allowPOS=("nr",)), "attach"),
        (lambda: jieba.analyse.textrank(TEXT, withFlag=True), "attach"),
        (lambda: jieba.analyse.ChineseAnalyzer(), "tokenize"),
        (lambda: jieba.get_FREQ("音乐"), "get_word_counts"),
        (lambda: jieba.get_dict_file(), "get_word_counts"),
        (lambda: jieba.dt.FREQ, "get_word_counts"),
        (lambda: jieba.get_DAG(TEXT), "known_words"),
    ],
)
def test_unsupported_call_names_alternative(call, alternative):
    with pytest.raises((jieba.UnsupportedError, AttributeError), match=alternative):
        call()


def test_import_and_setup_have_no_side_effects(tmp_path):
    program = """
import logging, sys
from spacy_greedycws import jieba
assert not jieba.dt.initialized
jieba.setLogLevel(logging.DEBUG)
jieba.dt.tmp_dir = "."
jieba.enable_parallel(4), jieba.disable_parallel(), jieba.enable_paddle(), jieba.initialize()
assert jieba.dt.initialized and jieba.analyse.extract_tags("音乐") == ["音乐"]
assert not {"spacy", "thinc", "jieba"} & set(sys.modules)
assert not logging.root.handlers and not jieba.default_logger.handlers
"""
    result = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (result.returncode, result.stdout, result.stderr, list(tmp_path.iterdir())) == (0, "", "", [])

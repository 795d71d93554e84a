"""Run the code in every row of the tables in docs/migrating.md that maps a call to our interface."""

import re
from functools import cache
from operator import attrgetter
from pathlib import Path

import pytest
import spacy

from spacy_greedycws import Segmenter, attach, config, jieba
from spacy_greedycws.cli import run_command
from tests.util import ROOT

MODULE_SECTION, _, SEGMENTER_SECTION = (
    (ROOT / "docs/migrating.md").read_text("utf-8").partition("## From jieba to `Segmenter`")
)
ROWS = dict(re.findall(r"^\|[^`|]*`(.+?)`[^|]*\| `(.+?)`", SEGMENTER_SECTION, re.MULTILINE))
load_once = cache(spacy.load)
TEXT = "我们喜欢音乐"
WORDS = ["我们", "喜欢", "音乐"]
JOINED = ["我们", "喜欢音乐"]

SAME_RESULT = [
    "jieba.lcut(text)",
    "jieba.tokenize(text)",
    "jieba.lcut_for_search(text)",
    'jieba.tokenize(text, mode="search")',
    "jieba.lcut(text, cut_all=True)",
    "jieba.analyse.extract_tags(text, topK=5, withWeight=True)",
    "jieba.analyse.textrank(text, withWeight=True)",
]
# The word to pass, a text, and its expected segmentation afterwards.
SAME_EFFECT = {
    "jieba.add_word(word)": ("喜欢音乐", TEXT, JOINED),
    "jieba.del_word(word)": ("音乐", TEXT, ["我们", "喜欢", "音", "乐"]),
    "jieba.suggest_freq(word, True)": ("喜欢音乐", TEXT, JOINED),
    'jieba.suggest_freq(("中", "将"), True)': (None, "陆军中将", ["陆军", "中", "将"]),
    "jieba.load_userdict(path)": (None, TEXT, JOINED),
}
# The condition that must hold after our code returns `result`.
CHECKS = {
    "jieba.set_dictionary(path)": "segmenter.strength_of(word) == 'hint'",
    "jieba.enable_parallel(4)": "result == [WORDS, WORDS]",
    "jieba.Tokenizer()": "result is not segmenter and result.cut(text) == WORDS",
    "jieba.posseg.cut(text)": "result == [('我们', 'PRON'), ('喜欢', 'VERB'), ('音乐', 'NOUN')]",
    "pkuseg.pkuseg()": "result.cut(text) == WORDS",
    "pkuseg.pkuseg(model_name=folder)": "result.to_bytes() != segmenter.to_bytes()",
    'pkuseg.pkuseg(model_name="medicine")': "segmenter.cut(text) == JOINED",
    "pkuseg.pkuseg(user_dict=path)": "segmenter.cut(text) == JOINED",
    "seg.cut(text)": "result == WORDS",
    "pkuseg.pkuseg(postag=True)": "result == [('我们', 'PRON'), ('喜欢', 'VERB'), ('音乐', 'NOUN')]",
    'segmenter = "pkuseg"': "[token.text for token in result(text)] == WORDS",
    "nlp.tokenizer.pkuseg_update_user_dict(words)": "[token.text for token in nlp(text)] == JOINED",
}
JIEBA_COMMAND = 'python -m jieba -d " " -u words.txt text.txt'
PKUSEG_TEST = 'pkuseg.test("text.txt", "cut.txt", nthread=4)'
PKUSEG_TRAIN = 'pkuseg.train("train.txt", "dev.txt", "model")'


@pytest.fixture
def namespace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("words.txt").write_text("喜欢音乐 3 n\n", "utf-8")
    Path("text.txt").write_text(TEXT, "utf-8")
    monkeypatch.setattr(jieba.dt, "segmenter", jieba.Tokenizer().segmenter)
    return {
        "Segmenter": Segmenter,
        "attach": attach,
        "config": config,
        "jieba": jieba,
        "spacy": spacy,
        "segmenter": jieba.Tokenizer().segmenter,
        "text": TEXT,
        "texts": [TEXT, TEXT],
        "word": "喜欢音乐",
        "words": ["喜欢音乐"],
        "path": "words.txt",
        "folder": ROOT / "tests/fixtures/v1/cascade",
        "WORDS": WORDS,
        "JOINED": JOINED,
    }


def test_migration_tables_are_fully_covered():
    assert len(ROWS) == SEGMENTER_SECTION.count("\n| ") - 2  # the headers
    assert set(ROWS) == {*SAME_RESULT, *SAME_EFFECT, *CHECKS, JIEBA_COMMAND, PKUSEG_TEST, PKUSEG_TRAIN}


def test_jieba_module_has_every_documented_function():
    cells = "".join(re.findall(r"^\| `.*?\|", MODULE_SECTION, re.MULTILINE))
    function_names = set(re.findall(r"`([\w.]+)[`(]", cells)) - {
        "bytes",
        "allowPOS",
        "withFlag",
        "posseg",
        "dt",
    }
    assert len(function_names) > 20
    assert [name for name in function_names if not callable(attrgetter(name)(jieba))] == []


@pytest.mark.parametrize("row", SAME_RESULT)
def test_replacement_returns_same_result(row, namespace):
    for segmenter in namespace["segmenter"], jieba.dt.segmenter:
        segmenter.add_words(["喜欢音乐"])
    expected, actual = list(eval(row, namespace)), eval(ROWS[row], namespace)
    assert len(actual) > 0 and sorted(actual) == sorted(expected)


@pytest.mark.parametrize("row", SAME_EFFECT)
def test_replacement_has_same_effect(row, namespace):
    namespace["word"], text, words = SAME_EFFECT[row]
    assert namespace["segmenter"].cut(text) != words
    eval(row, namespace), eval(ROWS[row], namespace)
    assert namespace["segmenter"].cut(text) == jieba.lcut(text) == words


@pytest.mark.parametrize("row", CHECKS)
def test_replacement_satisfies_check(row, namespace, monkeypatch):
    if "zh_core_web_sm" in ROWS[row] and not spacy.util.is_package("zh_core_web_sm"):
        pytest.skip("needs zh_core_web_sm")
    if "zh_core_web_sm" in ROWS[row]:
        monkeypatch.setattr(spacy, "load", load_once)
    if "nlp" in ROWS[row]:
        namespace["nlp"] = spacy.blank("zh", config=config())
    if "whitespace" in ROWS[row]:
        namespace["text"] = "我们 喜欢音乐\n"
    namespace["result"] = eval(ROWS[row], namespace)
    assert eval(CHECKS[row], namespace)


def test_replacement_cut_commands_write_words(namespace, capsys):
    assert run_command(ROWS[JIEBA_COMMAND].split()[1:]) == run_command(ROWS[PKUSEG_TEST].split()[1:]) == 0
    assert capsys.readouterr().out == "我们 喜欢音乐\n"
    assert Path("cut.txt").read_text("utf-8") == "我们 喜欢 音乐\n"


def test_replacement_train_command_learns_words(namespace):
    lines = (ROOT / "assets/training/sample_training.utf8").read_text("utf-8").splitlines()
    Path("train.txt").write_text("\n".join([*lines[:60], "我们 喜欢 蓝莓星球 。"]), "utf-8")
    Path("dev.txt").write_text("\n".join(lines[60:70]), "utf-8")
    assert run_command([*ROWS[PKUSEG_TRAIN].split()[1:], "--training.max_epochs=1"]) == 0
    assert Segmenter.load("model").model.contains_word("蓝莓星球")

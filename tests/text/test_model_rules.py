"""The rules that are saved with a model: signs and mixed words. `␣` represents a space."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, ModelError, Segmenter
from spacy_greedycws.cascade.model import Cascade
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.core.predictor import Stage
from spacy_greedycws.text.alphabet import Alphabet
from spacy_greedycws.text.rules.base import find_breakable_offsets
from spacy_greedycws.text.rules.rule_set import RuleSet, read_mixed_words
from tests.util import FIXTURES

LATEST, VERSION_1 = Segmenter(UntrainedModel()), Segmenter(UntrainedModel(RuleSet(version=1)))
MIXED = ["卡拉OK", "AA制", "UP主", "OK绷", "哆啦A梦", "唱K", "K歌", "A到Z"]


@pytest.fixture(scope="module")
def model():
    """The bundled weights, with `MIXED` as the only mixed words."""
    model = Segmenter.load().model
    header, arrays = model.to_data()
    return Cascade.from_data(header | RuleSet(mixed_words=tuple(MIXED)).to_header(), arrays)


SIGNED = """
为〔-3.2%〕 涨〔7.3%〕 〔５％〕 5%-〔10%〕
气温〔-5〕度 是〔−26.7〕 为〔－１２〕℃ 余额〔-1,200〕元 t=〔-0.6〕, （〔-1〕）
从5到〔-3〕 3月为〔-2%〕 3～〔-5〕 -5~〔-3〕 +/〔-5〕 降〔-20dB〕 是〔−1/2〕 返回␣〔-1〕
〔-5〕 〔-5〕度 〔-3.2〕万 〔−3〕个 2019年利润〔-300〕万 -5℃到〔-3〕℃
学〔C#〕和 用〔f#〕。 F#和〔C#〕 #话题#学〔C#〕 〔Ｃ＃〕 #␣学〔C#〕
"""
UNSIGNED = """
5-3 5␣-␣3 a-1 3-5天 5元-10元 3月5日-4月2日 2小时-3小时 半小时-1小时 8点半-9点 50␣分钟-60␣分钟
10℃-20℃ 80--90 2024-01-02 至今-2020年 上午-12:30 电话-010-12345678 见-2024/1/2
(IL)-6 铀-235 歼-20 五-3 好-1️⃣ -3个苹果 ␣␣-3个苹果 -␣5 -1.概述 -2、结论 http://a.com/?q=-1
#维生素C# ABC#
"""


@pytest.mark.parametrize("expected", SIGNED.split())
def test_sign_is_merged_with_its_word(expected):
    before, word, after = re.split("[〔〕]", expected.replace("␣", " "))
    assert word in LATEST.cut(before + word + after)
    assert word not in VERSION_1.cut(before + word + after)


@pytest.mark.parametrize("text", [text.replace("␣", " ") for text in UNSIGNED.split()])
def test_non_sign_is_segmented_as_in_version_1(text):
    assert LATEST.cut(text) == VERSION_1.cut(text)


@pytest.mark.parametrize("text", ["玩2-3小时", "2018-19年度", "比分5-3", "5元-10元", "3－5天", "-3个苹果"])
def test_model_does_not_merge_non_sign_dash(model, text):
    assert {"-", "－"} & set(Segmenter(model).cut(text))


def test_negative_number_has_id_of_absolute_value():
    assert list(LATEST.predictor.get_pretoken_ids("为-12度")) == list(
        LATEST.predictor.get_pretoken_ids("为12度")
    )


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("我们去唱卡拉OK吧", "卡拉OK"),
        ("我们去唱卡拉ok吧", "卡拉ok"),
        ("今天ＡＡ制。", "ＡＡ制"),
        ("他是UP主，也是UP主", "UP主"),
        ("喜歡哆啦A夢", "哆啦A夢"),
        ("从A到Z", "A到Z"),
    ],
)
def test_mixed_word_matches_any_case_width_or_script(model, text, word):
    assert Segmenter(model).cut(text).count(word) == text.count(word)


@pytest.mark.parametrize(
    "text", ["做CT检查", "用OK键", "这是AA制度", "AAA制", "SETUP主", "卡拉OKAY", "卡拉 OK"]
)
def test_mixed_words_do_not_affect_other_text(model, text):
    header, arrays = model.to_data()
    plain = Cascade.from_data(header | RuleSet().to_header(), arrays)
    assert Segmenter(model).cut(text) == Segmenter(plain).cut(text)


def test_user_entries_override_mixed_words(model):
    segmenter = Segmenter(model)
    segmenter.add_splits({"卡拉OK": ["卡拉", "OK"]})
    segmenter.add_words(["AA", "主页面"], "always")
    assert segmenter.cut("卡拉OK，AA制，UP主页面") == ["卡拉", "OK", "，", "AA", "制", "，", "UP", "主页面"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*MIXED, *"K唱歌-−5#C \n\u0301\ufe0f"])).map("".join))
def test_mixed_words_preserve_text_and_graphemes(model, text):
    segmenter = Segmenter(model)
    assert "".join(segmenter.cut(text)) == text
    assert {end for _, end in segmenter.spans(text)} <= set(find_breakable_offsets(text))
    assert len(segmenter.predictor.predict_gaps(text, Stage.RULES)) == len(text) + 1


def test_rules_survive_serialization(model):
    for segmenter in Segmenter(model), VERSION_1, LATEST:
        copy = Segmenter.from_bytes(segmenter.to_bytes())
        assert copy.model.engine.alphabet.rules == segmenter.model.engine.alphabet.rules


@pytest.mark.parametrize("engine", ["cascade", "morphemes"])
def test_format_1_model_uses_version_1_rules(engine):
    segmenter = Segmenter.load(FIXTURES / "v1" / engine)
    assert segmenter.model.engine.alphabet.rules == RuleSet(version=1)


def test_alphabet_extension_preserves_rules():
    alphabet = Alphabet(rules=RuleSet(1)).with_mixed_words(["AA制"]).with_characters("研究")
    assert alphabet.with_mixed_words(["UP主", "AA制"]).rules == RuleSet(1, ("AA制", "UP主"))


@pytest.mark.parametrize("rules", [{"version": 3}, {"mixed_words": ["中文"]}, {"mixed_words": ["A" * 17]}])
def test_from_data_rejects_invalid_rules(rules):
    with pytest.raises(ModelError):
        UntrainedModel.from_data({"rules": {"version": 2, "mixed_words": []} | rules}, {})


@pytest.mark.parametrize("invalid_line", ["中文", "UP主,12", "UP主、K歌", "UP主 K歌", '"UP主"'])
def test_read_mixed_words_reports_invalid_line(tmp_path, invalid_line):
    (path := tmp_path / "mixed.txt").write_bytes("\ufeff卡拉OK 12\r\n\r\nAA制\r\n".encode())
    assert read_mixed_words(path) == ["卡拉OK", "AA制"]
    path.write_text(f"AA制\n{invalid_line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=r"mixed\.txt, line 2"):
        read_mixed_words(path)

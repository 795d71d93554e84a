"""The rules alone. `¦` marks a BOUNDARY and `˽` an UNKNOWN gap. The other gaps are joined."""

import itertools
import random

import pytest
import regex
from hypothesis import given, settings

from spacy_greedycws import Segmenter
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.core.predictor import Stage
from spacy_greedycws.text.buffer import GapState
from spacy_greedycws.text.rules.base import find_breakable_offsets
from tests.util import EDGE_CASE_CHARACTERS, cut_with_timeout, texts

RULES = Segmenter(UntrainedModel())

EXPECTED_GAPS = """
见¦https://a.com/x?q=1&b=2¦,¦再
(¦https://en.wikipedia.org/wiki/Foo_(bar)¦)¦好
[¦文¦]¦(¦https://a.com/b¦)
看¦https://a.com/b¦(¦v2¦版¦)
看¦https://a.com/wiki/¦京
看¦https://a.com/Zürich¦。
看¦https://a.com/#/x/¦!
看¦https://a.com/a?b[]=1¦吧
看¦http://t.cn/A6xYz¦[¦doge¦]
看¦http://t.cn/A6xYz¦/˽/¦@bob¦:
看¦http://a.com¦-˽-¦好
看¦http://a.com/b¦,¦http://c.com/d¦.
'¦https://a.com/b¦'
下¦ftp://u:p@10.0.0.1:21/a.zip¦吧
开¦http://[::1]:80/a¦吧
开¦192.168.1.1:8080/admin¦页
开¦Example.COM¦和¦58.com¦和¦12306.cn¦和¦t.cn/A6xYz¦吧
开¦a.com?x=1¦吧
去¦a.com¦?¦OK
开¦ｈｔｔｐ：／／ｗｗｗ．ａ．ｃｏｍ¦，¦ＯＫ
开¦www.a.com¦，¦www.b.com¦：¦好
4˽.¦www.a.com
1˽.˽python
end˽.˽Then
给¦a@b.com¦,¦c@d.org¦;¦o'neil@x.co.uk¦吧
给¦12345@163.com¦。
给¦josé@example.com¦吧
给¦ａｂ＠ｃｄ．ｃｏｍ¦吧
mailto¦:¦a@b.com
谢¦@a_b-c¦.¦好
谢¦@Zoë¦和¦＠abc¦和¦@123¦@def
好¦/˽/¦@纸鸢_2号¦:¦去
好¦@¦大˽家¦:¦去
价˽100¦，¦200˽件
价˽１００¦，¦２００˽件
1¦,¦2¦,¦3
12¦,¦3456
0.5¦,¦100
共˽1,234.56˽元
v1.2.3¦版
在˽12:30:45˽到˽１２：３０
案˽1¦：¦20˽人
比˽3¦:¦2
在˽2024-01-02˽和˽2024/1/2˽的˽1/2
打˽010-12345678˽或˽138-1234-5678
3¦-¦5˽天
٣٫٥
完˽3˽.¦下
用¦Wi-Fi¦和¦COVID-19¦和¦max_size¦和¦AT&T¦和¦C++¦和
说¦don't¦和¦it’s¦和¦l'été¦和¦café-bar
'˽hello˽'
hello¦,¦world
soft\xadhyphen
说¦Привет¦,¦мир¦和¦สวัสดี¦和¦नमस्ते¦和¦שלום
abc¦한국¦すし¦コーヒー¦・¦ｶﾞｷﾞ¦好¦ㄅㄧㄠˋ
好¦❤️¦😂¦😂¦👍🏻¦a
1¦2️⃣¦3¦#️⃣¦www.a.com¦1️⃣
🇨🇳¦🇺🇸¦🇯¦好
a¦\0¦b¦\u200b¦c¦\ue000¦d
a¦ \t\u3000¦b¦ ¦ \u0301¦c
好¦…˽…¦！˽！¦？
""".strip().split("\n")


@pytest.mark.parametrize("expected", EXPECTED_GAPS)
def test_rules_set_expected_gap_states(expected):
    text = expected.replace("¦", "").replace("˽", "")
    symbols = [
        {GapState.BOUNDARY: "¦", GapState.UNKNOWN: "˽"}.get(gap, "")
        for gap in RULES.predictor.predict_gaps(text, Stage.RULES)
    ]
    assert "".join(symbol + char for symbol, char in zip(symbols, text, strict=False))[1:] == expected


def find_grapheme_boundaries(text):
    return {0, *(match.end() for match in regex.finditer(r"\X", text))}


@settings(derandomize=True, max_examples=300, deadline=None)
@given(texts())
def test_rules_never_split_grapheme(text):
    assert set(find_breakable_offsets(text)) <= find_grapheme_boundaries(text)


def test_rules_never_split_grapheme_of_edge_case_characters():
    choose = random.Random(0).choices
    samples = [
        *itertools.product(EDGE_CASE_CHARACTERS, repeat=2),
        *(choose(EDGE_CASE_CHARACTERS, k=12) for _ in range(20_000)),
    ]
    for text in map("".join, samples):
        assert set(find_breakable_offsets(text)) <= find_grapheme_boundaries(text), ascii(text)


def test_rules_preserve_graphemes_of_every_assigned_character():
    all_characters = "".join(map(chr, range(0x110000)))
    characters = regex.findall(r"[^\p{Cn}\p{Co}\p{Cs}\p{Han}]", all_characters)
    text = "".join(f"中{char}中👩\u200d{char}\u094d{char}{char}\n" for char in characters)
    assert set(find_breakable_offsets(text)) <= find_grapheme_boundaries(text)


def test_rules_separate_non_alphanumeric_graphemes():
    choose = random.Random(0).choices
    for _ in range(5_000):
        text = "".join(choose("中，\n\0 😀👩🇨🇳🏻\u0301\ufe0f\u200d", k=8))
        assert set(find_breakable_offsets(text)) == find_grapheme_boundaries(text), ascii(text)


@pytest.mark.parametrize(
    "fragment",
    ["a.", "@", "a@", "1,", "1-", "a-", "a://", "a.cn/(", "a.cn?", "//@", "a+", "\u0301", "\u094dक", "🇨"],
)
def test_rules_finish_on_repeated_near_matches(fragment):
    text = fragment * 200_000  # quadratic time would exceed the timeout
    assert "".join(cut_with_timeout(RULES, text)) == text

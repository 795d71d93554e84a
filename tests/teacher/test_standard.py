"""The teacher's word standard, on given logits."""

from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("opencc")

import spacy_greedycws
from spacy_greedycws.teacher.examples import BOTH_HEADS, create_example
from spacy_greedycws.teacher.standard import WordStandard


@pytest.fixture(scope="module")
def standard():
    return WordStandard.load(Path(spacy_greedycws.__file__).parent / "models" / "teacher")


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        ("全 国 的 每 天", "全国 的 每天"),
        ("保全 国家", "保全 国家"),
        ("三 个 人", "三 个 人"),
        ("不 约 而 同 地 干干 净净", "不约而同 地 干干净净"),
        ("买 5袋 和 2 5 万人", "买 5 袋 和 25万 人"),
        ("2019 年 3 月 涨 7 . 3 %", "2019年 3月 涨 7.3%"),
        ("六 点 五 万 吨", "六点五万 吨"),
        ("说 left. 了", "说 left . 了"),
        ("曼· 莫汉 和 北京 · 上海", "曼·莫汉 和 北京 · 上海"),
        ("三点 五十分", "三点 五十分"),
        ("渠道 ： “ 8 月份 ” 味道 ， “", "渠道 ： “ 8月份 ” 味道 ， “"),
        ("三个 第二次 二十年 一起 四周 十分", "三 个 第二 次 二十 年 一起 四周 十分"),
        ("一九九八年 3月 5 号 的 15号 电池", "一九九八年 3月 5号 的 15 号 电池"),
    ],
)
def test_decode_words_applies_standard(standard, predicted, expected):
    example = create_example(predicted.split(), BOTH_HEADS)
    assert standard.decode_words(example.text, 16.0 * example.gap_targets - 8) == expected.split()


def test_decode_words_follows_fine_head_only_where_standard_head_is_uncertain():
    logits = np.array([[9, 9], [9, -1], [9, -6], [9, 9]])
    assert WordStandard({}).decode_words("甲乙丙", logits) == ["甲", "乙丙"]

"""The bundled model's quality, on model-labelled sentences."""

from pathlib import Path

import pytest

from benchmarks.cases import find_violations, read_cases
from spacy_greedycws import Segmenter
from spacy_greedycws.serialization.archive import DEFAULT_MODEL_DIRECTORY

MIN_PASSING_SENTENCES = 199  # the figure in the model's card
SENTENCES = [
    "研究 生命 的 起源",
    "他 是 一 名 研究生",
    "结婚 的 和 尚未 结婚 的",
    "記者 王小明 昨天 在 臺北 採訪 了 兩 位 醫生",
    "患者 出现 头痛 和 发热 等 症状",
    "本 发明 涉及 一 种 太阳能 电池",
    "这 家 餐厅 的 服务 很 好 ， 下次 还 来",
    "同比 增长 7.3% ， 涨 了 12.5% 左右 ， 5% 以上",
    "他 想 了 半天 …… 答案 只有 一 个 —— 回家",
]


@pytest.mark.parametrize("sentence", SENTENCES)
def test_cut_returns_expected_words(sentence):
    assert Segmenter.load().cut(sentence.replace(" ", "")) == sentence.split()


def test_bundled_model_passes_minimum_of_sentence_cases():
    segmenter, cases = Segmenter.load(), read_cases("sentences")
    failures = [case["text"] for case in cases if find_violations(case, segmenter.spans(case["text"]))]
    assert len(cases) - len(failures) >= MIN_PASSING_SENTENCES, failures


def test_bundled_model_is_under_20_mb_and_has_card():
    sizes = {path.name: path.stat().st_size for path in Path(DEFAULT_MODEL_DIRECTORY).iterdir()}
    assert sum(sizes.values()) <= 20e6 and "README.md" in sizes

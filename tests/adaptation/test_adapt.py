"""Adapting to raw text: the sample, the table of changes, and the command with a tiny teacher."""

import math
import random
from collections import Counter
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import spacy

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.adaptation import sampling
from spacy_greedycws.adaptation.changes import count_changes
from spacy_greedycws.cli import run_command
from spacy_greedycws.core.model import UntrainedModel

command = import_module("spacy_greedycws.cli.adapt")  # the package gives that name to the function

# The stand-in teacher has a word standard of its own, which no bundled model has: 天色不 is one word.
CLAUSES = [
    *("柳澄 道 ： 天色不 早 了", "我们 明天 去 北京", "他 是 一 名 研究生", "研究 生命 的 起源"),
    *("大家 都 望 着 柳澄", "老人 没有 回答", "外面 正在 下雨", "这 是 柳澄 的 书", "孩子 已经 睡 了"),
    "柳澄 点 了 点 头",
]
TIMES = ["今天", "那天", "后来", "于是", "这时", "当时", "可是", "不过", "现在", "然后"]
LOCATIONS = ["家里", "城里", "山上", "门口", "路上"]
SENTENCES = [
    f"{time} 在 {location} {clause} 。" for time in TIMES for location in LOCATIONS for clause in CLAUSES
]
LINES = [sentence.replace(" ", "") for sentence in SENTENCES]


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    pytest.importorskip("peft")
    from tests.teacher.stand_in_teacher import make_teacher

    return str(make_teacher(tmp_path_factory.mktemp("teacher"), SENTENCES[::101]))


@pytest.fixture(autouse=True)
def write_story(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_bytes("\r\n\r\n".join(LINES).encode("utf-8-sig"))


def test_sample_texts_is_bounded_uniform_and_deterministic(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_LENGTH", 40_000)
    rng = random.Random(0)
    blocks = [
        f"{n:03}{''.join(chr(rng.randrange(0x4E00, 0x5E00)) for _ in range(996))}\n" for n in range(400)
    ]
    sample = sampling.sample_texts(iter(blocks), math.inf)
    assert (len(sample.texts), sample.n_read, sample.is_complete) == (40, 400_000, True)
    assert sample.texts == sorted(sample.texts) and set(sample.texts) < set(blocks)
    assert min(Counter(text[0] for text in sample.texts).values()) >= 5  # from each quarter
    assert sample == sampling.sample_texts(blocks, math.inf)
    assert sampling.sample_texts(blocks, deadline=0) == (blocks[:40], 40_000, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "empty"),
        ("今天天气很好。", "too short"),
        ("今天天气很好。\n" * 1000, "too short"),
        ("The weather is fine today.\n" * 1000, "not Chinese"),
        ("今日は天気がいいので、公園を散歩しました。\n" * 1000, "Japanese"),
        ("\n".join(SENTENCES), "spaces between"),
    ],
    ids=range(6),
)
def test_sample_texts_rejects_unusable_text(text, cause):
    with pytest.raises(InputError, match=cause):
        sampling.sample_texts([text], math.inf)


def test_count_changes_returns_minimal_spans():
    # An untrained model makes each character a word.
    before, after = Segmenter(UntrainedModel()), Segmenter(UntrainedModel())
    before.add_words(["誉道", "天色"], "always")
    after.add_words(["段誉", "天色", "不早"], "always")
    changes = count_changes(before, after, ["段誉道：天色不早了", "段誉道"])
    assert changes == {(("段", "誉道"), ("段誉", "道")): 2, (("不", "早"), ("不早",)): 1}


def test_adapt_resumes_and_learns_teacher_labels(teacher, monkeypatch, capsys):
    from spacy_greedycws.adaptation import run as adaptation

    def raise_interrupt(*arguments):
        raise KeyboardInterrupt

    arguments = ["adapt", "story.txt", "--output", "model", "--teacher", teacher]
    with monkeypatch.context() as patch:
        patch.setattr(adaptation, "fine_tune_model", raise_interrupt)
        assert run_command(arguments) == 130
    monkeypatch.delattr(adaptation.Teacher, "predict_sequences")  # nothing is left to label
    assert run_command(arguments) == 0
    assert "→ 天色不\n" in capsys.readouterr().out
    assert not Path("model", command.LOGIT_CACHE_FILE).exists()

    text = "柳澄道：天色不早了。"
    words = Segmenter.load("model").cut(text)
    assert words == ["柳澄", "道", "：", "天色不", "早", "了", "。"] != Segmenter.load().cut(text)
    assert [token.text for token in spacy.load("model")(text)] == words
    assert run_command(arguments) == 1
    assert "already holds a model" in capsys.readouterr().err


def test_pseudo_labels_cover_only_approved_new_words():
    pytest.importorskip("peft")
    from spacy_greedycws.adaptation import pseudo_labels

    base, labelled = Segmenter.load(), [["柳澄", "来", "了"], ["走", "进", "屋"]]
    words = pseudo_labels.filter_approved_words(base, ["柳澄", "走进屋", "祁砚"], labelled)
    assert words == ["柳澄", "祁砚"]
    examples = pseudo_labels.collect_extra_examples(
        base, words, labelled, ["天亮了", *["祁砚，来", "柳澄，来"] * 20]
    )
    assert Counter(example[0] for example in examples) == {"祁砚": 8, "柳澄": 7}


def test_decode_pseudo_labels_applies_bias_to_uncertain_gaps():
    pytest.importorskip("peft")
    from spacy_greedycws.adaptation.pseudo_labels import decode_pseudo_labels
    from spacy_greedycws.teacher.standard import WordStandard

    def decode_words(sequence, logit, new_words):
        logits = {sequence: np.full((len(sequence.replace(" ", "")) + 1, 2), logit)}
        return decode_pseudo_labels(WordStandard({}), logits, Segmenter.load(), new_words)[0]

    assert decode_words("我们 明天去北京", 0.5, []) == ["我们", " ", "明天", "去", "北京"]
    assert decode_words("我们", 50, []) == ["我", "们"]
    assert decode_words("向高，来", 0.5, []) == ["向", "高", "，", "来"]
    assert decode_words("向高，来", 0.5, ["向高"]) == ["向高", "，", "来"]


def test_adapt_reports_missing_extra_or_invalid_base(teacher, monkeypatch, capsys):
    Path("empty").mkdir()
    assert (
        run_command(["adapt", "story.txt", "-o", "model", "--teacher", teacher, "--teacher-base", "empty"])
        == 1
    )
    assert "--teacher-base" in capsys.readouterr().err
    monkeypatch.setattr(command, "find_spec", lambda name: None)
    assert run_command(["adapt", "story.txt", "-o", "model"]) == 1
    assert "pip install '.[teacher]'" in capsys.readouterr().err

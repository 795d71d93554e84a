"""New-word discovery: the n-gram statistics compared with a reference, the ranking and the command."""

import math
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.cli import run_command
from spacy_greedycws.new_words import find_new_words, text_chunks
from spacy_greedycws.new_words.background_bigrams import MIN_LOG_RATE
from spacy_greedycws.new_words.lexicon_statistics import LexiconStatistics
from spacy_greedycws.new_words.ngrams import NgramCounter, compute_branching_entropy
from spacy_greedycws.text.alphabet import to_code_points

WORD = "瑞戈替尼"  # an invented drug
POSTS = [
    f"医生建议我吃{WORD}，效果还不错。",
    f"{WORD}的副作用大吗？我不知道。",
    f"父亲服用{WORD}已经三个月了。",
    f"请问{WORD}在哪里可以买到？",
    f"我们都没有用过{WORD}。",
    f"换成{WORD}以后，医生说效果要再看。",
    f"听说{WORD}很贵，我不知道该怎么办。",
    f"如果{WORD}无效，还有别的药吗？",
]
NAMES = ["祁砚", "裴正霄", "陆晚晴"]  # invented too
SCENES = [
    "{}道：“天色不早了，我们走吧。”",
    "{}道：“你是什么人？”",
    "{}笑道：“这有何难。”",
    "{}心中一惊，连忙后退。",
    "{}见他不肯说，也就不再问了。",
    "众人都望着{}，谁也没有开口。",
    "那人向{}拱了拱手。",
    "这一剑是{}从师父那里学来的。",
    "{}的脸色越来越难看。",
    "第二天一早，{}便下山去了。",
    "掌柜把{}请进里屋。",
    "只听{}说道：“且慢！”",
    "{}点了点头，转身离开。",
    "他想起{}，不由得叹了口气。",
    "老人对{}说：“你跟我来。”",
    "{}没有回答。",
]
STORY = [scene.format(name) for scene in SCENES for name in NAMES]


def compute_entropy(contexts):
    counts = Counter(i if context == "\0" else context for i, context in enumerate(contexts))
    return -sum(n / len(contexts) * math.log(n / len(contexts)) for n in counts.values())


@given(st.text("甲乙𠮷\0", max_size=60))
def test_ngram_statistics_match_reference(text):
    text = f"\0{text}\0"

    def find_starts(string):
        return [i for i in range(len(text)) if text.startswith(string, i)]

    expected = {}
    for string in {text[i : i + n] for i in range(len(text)) for n in (2, 3, 4)}:
        if "\0" not in string and (count := len(find_starts(string))) >= 2:
            parts = max(
                len(find_starts(string[:k])) * len(find_starts(string[k:])) for k in range(1, len(string))
            )
            after = [text[i + len(string)] for i in find_starts(string)]
            top_fraction = max(Counter(after).get(character, 1) for character in "甲乙𠮷") / count
            cohesion = math.log(count / parts**0.5)
            spread = mean(math.log((b - a) * count / len(text)) for a, b in pairwise(find_starts(string)))
            exact = pytest.approx((count, cohesion, compute_entropy(after), top_fraction), abs=1e-9)
            expected[string] = exact, pytest.approx(spread, abs=1e-5)  # which is summed in float32

    counter, result = NgramCounter(to_code_points(text)), {}
    for repeated in counter.iter_repeated_ngrams(min_count=2, max_length=4):
        first_starts, length = repeated.get_first_starts(), repeated.length
        context_statistics = compute_branching_entropy(repeated, counter.chars[repeated.starts + length])
        columns = (
            repeated.counts,
            counter.compute_cohesion(first_starts, length),
            *context_statistics,
            repeated.compute_dispersion(len(text)),
        )
        for start, *values, spread in zip(first_starts, *columns, strict=True):
            result[text[start : start + repeated.length]] = tuple(values), spread
    assert result == expected


def test_find_new_words_returns_only_new_word():
    [(word, occurrences, score)] = find_new_words(POSTS, min_score=0.25)
    assert (word, occurrences) == (WORD, 8)
    assert 0.25 <= score < 1
    assert find_new_words("\n".join(POSTS), min_score=0.25) == [(word, occurrences, score)]


def test_find_new_words_returns_names_without_substrings_or_affixes():
    result = {new_word.word for new_word in find_new_words(STORY)}
    assert result >= set(NAMES)
    assert not [word for word in result - set(NAMES) if set(word) & set("".join(NAMES))]


def test_background_rates_rank_common_bigrams_above_names():
    bigrams = to_code_points("屋里屋裡不多祁砚𠮷𠮷").reshape(-1, 2)
    simplified, traditional, common, *unseen = LexiconStatistics(Segmenter.load().model).get_bigram_log_rates(
        bigrams
    )[:, 0]
    assert simplified == traditional and min(simplified, common) > MIN_LOG_RATE + 3
    assert unseen == [MIN_LOG_RATE, MIN_LOG_RATE]


@pytest.mark.parametrize("name", ["花无缺", "于飞", "顾慎为"])
def test_find_new_words_finds_name_of_common_characters(name):
    lines, cut = [line.replace(NAMES[0], name) for line in STORY], Segmenter.load().cut
    assert sum(name in cut(line) for line in lines) < len(SCENES)
    assert name in [result.word for result in find_new_words(lines)]


@pytest.mark.parametrize(("string", "is_listed"), [("榻上", False), ("此旨", False), ("裴上", True)])
def test_find_new_words_rejects_particle_phrase_unless_surname(string, is_listed):
    result = find_new_words([scene.format(string) for scene in SCENES], min_score=0)
    assert (string in [new_word.word for new_word in result]) == is_listed


def test_find_new_words_lists_lexicon_word_only_if_split():
    word = "柳澄"
    lines = [line.replace(NAMES[0], word) for line in STORY]
    model = Segmenter.load().model
    extended_model = SimpleNamespace(
        engine=model.engine, get_word_counts=lambda: model.get_word_counts() | {word: 5}
    )
    splitting_segmenter, joining_segmenter = Segmenter(extended_model), Segmenter(extended_model)
    splitting_segmenter.add_splits({f"{word}道": ["柳", "澄道"]}, "always")
    joining_segmenter.add_patterns([word])
    assert word in [result.word for result in find_new_words(lines, splitting_segmenter)]
    assert word not in [result.word for result in find_new_words(lines, joining_segmenter)]


def test_find_new_words_sums_counts_over_chunks(monkeypatch):
    monkeypatch.setattr(text_chunks, "CHUNK_LENGTH", 1000)
    monkeypatch.setattr(text_chunks, "_BLOCK_LENGTH", 1000)
    text, segmenter = "".join(STORY) * 8, Segmenter.load()
    lengths = [
        len(chunk.chars)
        for chunk in text_chunks.iter_text_chunks([text], segmenter, LexiconStatistics(segmenter.model))
    ]
    assert len(lengths) > 2 and max(lengths) < 3100
    counts = {word: count for word, count, _ in find_new_words(text, min_count=40)}
    assert text.count(NAMES[1]) - 2 <= counts[NAMES[1]] <= text.count(NAMES[1])


def test_find_new_words_sorts_and_limits_results():
    all_words = find_new_words(POSTS, min_count=2, min_score=0)
    scores = [result.score for result in all_words]
    assert len(scores) > 2 and scores == sorted(scores, reverse=True)
    assert find_new_words(POSTS, min_count=2, min_score=0, top=2) == all_words[:2]
    assert find_new_words(POSTS, min_count=9, min_score=0) == []
    assert WORD not in [result.word for result in find_new_words(POSTS, max_length=3, min_score=0)]


def test_find_new_words_excludes_listed_words_on_request():
    lexicon = Segmenter.load().model.get_word_counts()
    word = next(word for word, count in lexicon.items() if not count and re.fullmatch("[一-龥]{3}", word))
    assert word in [result.word for result in find_new_words([word] * 5, min_score=0)]
    assert word not in [result.word for result in find_new_words([word] * 5, min_score=0, listed=False)]


def test_find_new_words_does_not_join_adjacent_texts():
    def find_words(texts):
        return {new_word.word for new_word in find_new_words(texts * 9, min_score=0)}

    assert WORD in find_words([WORD])
    assert find_words([WORD[:2], WORD[2:]]) == {WORD[:2], WORD[2:]}


@pytest.mark.parametrize("strength", ["prefer", "always", "hint", "never"])
def test_find_new_words_excludes_user_entries(strength):
    segmenter = Segmenter.load()
    segmenter.add_words([WORD], strength)
    assert find_new_words(POSTS, segmenter, min_score=0.25) == []


@pytest.mark.parametrize("texts", [[], [""], ["only Latin 123 \ud800"] * 5, ["哈" * 5000]])
def test_find_new_words_returns_nothing_for_text_without_words(texts):
    assert find_new_words(texts) == []


@pytest.mark.parametrize(("name", "value"), [("min_count", 1), ("max_length", 9), ("top", 0)])
def test_find_new_words_rejects_invalid_parameters(name, value):
    with pytest.raises(InputError, match=f"^{name} must be .*, got {value}"):
        find_new_words(POSTS, **{name: value})


def test_new_words_command_writes_loadable_dictionary(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_bytes("\r\n".join(POSTS[:4]).encode("gb18030"))
    Path("b.txt").write_bytes("\n\n".join(POSTS[4:]).encode("gb18030"))
    command = ["new-words", "a.txt", "b.txt", "--encoding", "gb18030", "--min-score", "0.25"]
    assert run_command([*command, "-o", "new.tsv"]) == 0
    assert Path("new.tsv").read_text("utf-8").startswith(f"{WORD}\t\t8\t")
    assert run_command([*command, "--strength", "always", "-o", "new.tsv"]) == 0
    assert Path("new.tsv").read_text("utf-8").startswith(f"{WORD}\talways\t8\t")
    assert (
        run_command(
            ["cut", "a.txt", "--encoding", "gb18030", "--dict", "new.tsv", "--dict-encoding", "utf-8"]
        )
        == 0
    )
    assert capsys.readouterr().out.split().count(WORD) == 4
    assert run_command([*command, "--dict", "new.tsv", "--dict-encoding", "utf-8"]) == 0
    assert "no new words" in capsys.readouterr().err


def test_new_words_command_preserves_input_and_existing_output(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("a.txt").write_text("原文", "utf-8")
    assert run_command(["new-words", "a.txt", "-o", "a.txt"]) == 1
    assert run_command(["new-words", "missing.txt", "-o", "a.txt"]) == 1
    assert "missing.txt" in capsys.readouterr().err
    assert Path("a.txt").read_text("utf-8") == "原文"

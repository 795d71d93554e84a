"""User words on an untrained model, which puts a boundary at every gap that no rule or entry joins."""

import io
import itertools
import multiprocessing
import os
import pickle
import random
import re
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, LimitError, ModelError, Segmenter, limits
from spacy_greedycws.core.model import UntrainedModel
from spacy_greedycws.serialization import archive
from spacy_greedycws.text.rules.base import find_breakable_offsets
from spacy_greedycws.user import entries, patterns
from tests.util import texts, words_from


@pytest.fixture
def segmenter():
    return Segmenter(UntrainedModel())


def format_segmentation(segmenter, text):
    return "|".join(segmenter.cut(text))


def compute_reference_spans(text, words):
    """Find the leftmost-longest matches of `words` by brute force. Elsewhere, keep the rules' boundaries."""
    breakable_offsets = find_breakable_offsets(text)
    bounds = {0, *(end for _, end in Segmenter(UntrainedModel()).spans(text))}
    previous_end = 0
    for start in breakable_offsets:
        ends = [start + len(word) for word in words if text.startswith(word, start)]
        if start >= previous_end and (ends := [end for end in ends if end in breakable_offsets]):
            previous_end = max(ends)
            bounds = bounds.difference(range(start, previous_end)) | {start, previous_end}
    return list(itertools.pairwise(sorted(bounds)))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.data(), texts(), st.sampled_from(["prefer", "always"]))
def test_add_words_matches_reference(data, text, strength):
    words = data.draw(words_from(text))
    segmenter = Segmenter(UntrainedModel())
    segmenter.add_words(words, strength)
    assert segmenter.spans(text) == compute_reference_spans(text, filter_effective_words(words, strength))


def filter_effective_words(words, strength):
    return [word for word in words if strength == "always" or len(word) > 1]


@pytest.mark.parametrize("strength", ["prefer", "always"])
def test_add_words_matches_reference_after_many_changes(segmenter, strength):
    """A small alphabet makes words overlap, and the text spans several of the matcher's blocks."""
    rng = random.Random(0)
    text = "".join(rng.choices("甲乙丙", k=700))
    present = set()
    for step in range(40):
        starts = rng.choices(range(len(text)), k=rng.choice([1, 5, 400]))
        words = [text[start : start + rng.choice([1, 2, 3, 5, 8, 9, 10, 30, 200])] for start in starts]
        if step % 4 == 3:
            words += rng.sample(sorted(present), len(present) * 9 // 10)
        if step % 2:
            segmenter.add_words(words, "hint") if step % 3 else segmenter.remove_words(words)
            present -= set(words)
        else:
            segmenter.add_words(words, strength)
            present |= set(words)
        assert segmenter.spans(text) == compute_reference_spans(
            text, filter_effective_words(present, strength)
        )


def test_matcher_ignores_stale_buffer_contents(segmenter):
    segmenter.add_words(["青岚湾", "青岚湾度假村东侧的小楼"])
    for text in ["青岚湾度假村东侧的小楼", "青岚湾度假村东侧的小", "青岚"]:
        assert segmenter.spans(text) == compute_reference_spans(text, ["青岚湾", "青岚湾度假村东侧的小楼"])


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["C++", "C"], "学|C++|和|C"),
        (["Tiny Lamp夏令营"], "去|Tiny Lamp夏令营"),
        (["art", "AI"], "party|和|EMAIL"),
        (["5元", "3."], "3.5|元"),
        (["000元"], "1,000|元"),
        (["example"], "www.|example|.com"),
        (["全家👨"], "全|家|👨\u200d👩\u200d👧"),
        (["辻"], "辻\U000e0100|字"),
        (["青岚\n"], "青岚|湾"),
        (["\ud800甲"], "\ud800甲|乙"),
    ],
)
def test_add_words_respects_text_rules(segmenter, words, expected):
    segmenter.add_words(words)
    assert format_segmentation(segmenter, expected.replace("|", "")) == expected


@pytest.mark.parametrize(
    ("splits", "expected"),
    [
        ({"北京大学": ["北京", "大学"]}, "在|北京|大学"),
        ({"New York大学": ["New", "York大学"]}, "New| |York大学"),
        ({"New York大学": ["New", " ", "York大学"]}, "New| |York大学"),
        ({"iPhone15": ["iPhone", "15"]}, "iPhone|15| |iPhone150"),
        ({"好e\u0301": ["好e", "\u0301"]}, "好e\u0301"),
    ],
)
def test_add_splits_segments_into_parts(segmenter, splits, expected):
    segmenter.add_splits(splits)
    assert format_segmentation(segmenter, expected.replace("|", "")) == expected


def test_add_words_replaces_previous_strength_and_split(segmenter):
    segmenter.add_splits({"北京大学": ["北京", "大学"]})
    segmenter.add_splits({"北京大学": ["北", "京大学"]})
    assert format_segmentation(segmenter, "北京大学") == "北|京大学"
    segmenter.add_words(["北京大学"])
    assert format_segmentation(segmenter, "北京大学") == "北京大学"
    segmenter.add_splits({"北京大学": ["北京", "大学"]})
    assert format_segmentation(segmenter, "北京大学") == "北京|大学"
    segmenter.add_words(["北京大学"], "hint")
    assert format_segmentation(segmenter, "北京大学") == "北|京|大|学"


@pytest.mark.parametrize(
    ("patterns", "expected"),
    [
        ([r"第\d+期"], "第12期|到"),
        (["《[^》]*》"], "《雾港》|《|青岚|记|》"),  # a user word outranks a pattern
        ([r"No\. \d+号"], "No.| |5号"),  # and so does whitespace
        ([r"\d{4}年"], "12|2024年"),  # but not a number
        ([r"id=\d+"], "http://a.cn/?|id=7|&b"),  # or a URL
        (["art会", "好👩"], "party|会|part|会|好|👩🏾"),
        (["乙丙丁", "甲乙", "甲乙丙"], "甲乙丙|丁"),
        (["甲*"], "乙|甲甲|乙"),
        ([re.compile("x光", re.IGNORECASE)], "X光|片"),
        ([re.compile(r"#\w+", re.ASCII)], "#tag|标|签"),
    ],
)
@pytest.mark.parametrize("strength", ["prefer", "always"])
def test_add_patterns_respects_priorities(segmenter, patterns, expected, strength):
    segmenter.add_words(["青岚"], strength)
    segmenter.add_patterns(patterns)
    assert format_segmentation(segmenter, expected.replace("|", "")) == expected
    assert format_segmentation(pickle.loads(pickle.dumps(segmenter)), expected.replace("|", "")) == expected


def test_remove_words_and_patterns_restores_segmentation(segmenter):
    segmenter.add_words(["青岚", "青岚湾"])
    segmenter.add_patterns(["东.", "西."])
    segmenter.remove_words(["青岚湾", "没有"])
    segmenter.remove_patterns(["东."])
    assert format_segmentation(segmenter, "青岚湾东侧西侧") == "青岚|湾|东|侧|西侧"


def test_user_dictionary_survives_save_and_model_change(segmenter, tmp_path):
    segmenter.add_words(["青岚", "已删"])
    for word, strength in ("提示", "hint"), ("必须", "always"), ("不要", "never"):
        segmenter.add_words([word], strength)
    segmenter.add_splits({"北京大学": ["北京", "大学"]})
    segmenter.remove_words(["已删"])
    segmenter.model = Segmenter(UntrainedModel()).model
    segmenter.save(tmp_path)
    loaded = Segmenter.load(tmp_path)
    assert (
        format_segmentation(segmenter, "青岚北京大学已删")
        == format_segmentation(loaded, "青岚北京大学已删")
        == "青岚|北京|大学|已|删"
    )
    strengths = {"青岚": "prefer", "提示": "hint", "必须": "always", "不要": "never", "已删": None, "": None}
    assert {word: loaded.strength_of(word) for word in strengths} == strengths
    assert loaded.to_bytes() == segmenter.to_bytes()
    assert format_segmentation(Segmenter(UntrainedModel()), "青岚") == "青|岚"


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda s: s.add_words("青岚"), InputError, r"list, got one str\. Pass \['青岚'\]"),
        (lambda s: s.remove_words("北京"), InputError, "list"),
        (lambda s: s.add_patterns("青岚"), InputError, "list"),
        (lambda s: s.add_words(None), InputError, "list"),
        (lambda s: s.add_words(["青岚", ""]), InputError, "empty"),
        (lambda s: s.add_words(["青岚", " \n"]), InputError, "empty"),
        (lambda s: s.add_words(["青岚", 3]), InputError, "must be a str"),
        (lambda s: s.remove_words(["北京", ""]), InputError, "empty"),
        (lambda s: s.add_words(["青岚"], "sometimes"), InputError, "strength must be .*'sometimes'"),
        (lambda s: s.add_splits({"青岚": ["青", "岚"]}, "hint"), InputError, "got 'hint'"),
        (lambda s: s.add_splits(["青岚"]), InputError, "map each word"),
        (lambda s: s.add_splits({"青岚": "青 岚"}), InputError, "list"),
        (lambda s: s.add_splits({"青岚": ["青岚"], "大学": ["大"]}), InputError, "must concatenate"),
        (lambda s: s.add_splits({"青岚": ["青", "", "岚"]}), InputError, "must concatenate"),
        (lambda s: s.add_splits({"青岚": ["青", "岚", "湾"]}), InputError, "must concatenate"),
        (lambda s: s.add_patterns(["青岚", "("]), InputError, r"'\(' is invalid"),
        (lambda s: s.add_patterns(["青岚", "a{99999999999}"]), InputError, "invalid"),
        (lambda s: s.add_patterns(["青岚", ""]), InputError, "non-empty"),
        (lambda s: s.add_patterns([re.compile(b"a")]), InputError, "must be a non-empty str"),
        (lambda s: s.add_words(["青岚", "长" * 201]), LimitError, "201 characters"),
        (lambda s: s.add_words(range(limits.MAX_USER_WORDS + 1)), LimitError, "10,000,000"),
        (lambda s: s.add_patterns(f"青岚{i}?" for i in range(1001)), LimitError, "1,000 patterns"),
    ],
)
def test_invalid_change_raises_and_leaves_dictionary_unchanged(segmenter, change, error, message):
    segmenter.add_words(["北京"])
    with pytest.raises(error, match=message):
        change(segmenter)
    assert format_segmentation(segmenter, "北京青岚") == "北京|青|岚"


def test_add_words_enforces_limit_across_calls_and_on_infinite_iterable(segmenter, monkeypatch):
    monkeypatch.setattr(entries, "MAX_USER_WORDS", 3)
    with pytest.raises(LimitError):
        segmenter.add_words(map(str, itertools.count()))
    segmenter.add_words(["甲乙", "丙丁"])
    with pytest.raises(LimitError):
        segmenter.add_words(["戊己", "庚辛"])
    segmenter.add_words(["甲乙", "庚辛"])
    assert format_segmentation(segmenter, "甲乙戊己庚辛") == "甲乙|戊|己|庚辛"


def test_cut_rejects_text_over_length_limit(segmenter):
    with pytest.raises(LimitError, match="got 100,000,001"):
        segmenter.cut("a" * (limits.MAX_TEXT_LENGTH + 1))


@pytest.mark.parametrize(
    "corruption",
    [
        {"user/words.lengths": np.array([2, 200], np.uint8)},
        {"user/words.lengths": np.array([0, 4], np.uint8)},
        {"user/words.lengths": np.array([2, 2], np.int64)},
        {"user/words.chars": np.zeros(3, np.uint32)},
        {"user/hints.chars": np.zeros((0, 2), np.uint32)},
        {"user/words.chars": np.zeros(255, np.uint32), "user/words.lengths": np.array([255], np.uint8)},
        {"patterns": [["(", 0]]},
        {"patterns": [[None, 0]]},
        {"patterns": "青"},
    ],
)
def test_from_bytes_rejects_corrupt_user_dictionary(segmenter, corruption):
    segmenter.add_words(["青岚", "北京"], "always")
    header, arrays = archive.read_archive(io.BytesIO(segmenter.to_bytes()))
    (header["user"] if "patterns" in corruption else arrays).update(corruption)
    archive.write_archive(file := io.BytesIO(), header, arrays)
    with pytest.raises(ModelError):
        Segmenter.from_bytes(file.getvalue())


def test_cut_handles_deeply_nested_words(segmenter):
    segmenter.add_words("哈" * n + "呀" for n in range(1, 200))
    segmenter.add_words(("哈" * n for n in range(1, 201)), "hint")
    assert segmenter.cut("哈" * 20_000 + "呀") == ["哈"] * (20_000 - 199) + ["哈" * 199 + "呀"]


def test_concurrent_calls_see_consistent_dictionary(segmenter):
    words = ["青岚", "松砚桥", "栖霞阁鹿鸣厅的东侧小楼"]
    text = "，".join(words * 100)  # long enough to be cut without the GIL
    segmenter.add_patterns(["，，"])
    before = segmenter.cut(text)
    segmenter.add_words(words)
    after = segmenter.cut(text)
    calls = [segmenter.cut, lambda text: [text[i:j] for i, j in segmenter.spans(text)]]
    calls += [
        lambda text: segmenter.cut_batch([text])[0],
        lambda text: [w for w, _, _ in segmenter.search(text)],
    ]
    stop_event = threading.Event()

    def change_repeatedly():
        for i in itertools.takewhile(lambda _: not stop_event.is_set(), itertools.count()):
            others = [f"词{i}之{j}" for j in range(100)]  # forces frequent reallocation of the table
            segmenter.remove_words(words)
            segmenter.add_words([words[0], *others, *words[1:]])
            segmenter.remove_words(others)

    def collect_results(call):
        seen = set()
        for count in range(100_000):
            seen.add(tuple(call(text)))
            if count >= 50 and len(seen) > 1:
                break
        return seen

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    with ThreadPoolExecutor(9) as pool:
        try:
            changing = pool.submit(change_repeatedly)
            results = list(pool.map(collect_results, calls * 2))
        finally:
            stop_event.set()
            sys.setswitchinterval(interval)
    changing.result()
    assert results == [{tuple(before), tuple(after)}] * 8


def test_concurrent_add_words_loses_no_word(segmenter):
    words = [f"词{i}号" for i in range(800)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda word: segmenter.add_words([word]), words))
    assert segmenter.cut("".join(words)) == words


def test_forked_child_can_change_dictionary_during_parent_change(segmenter):
    if not hasattr(os, "fork"):
        pytest.skip("needs fork")
    changing, forked = threading.Event(), threading.Event()

    def block_change(matcher):
        changing.set()
        forked.wait()
        return matcher

    def run_child():
        segmenter.add_words(["青岚"])
        assert segmenter.search("青岚") == [("青岚", 0, 2)]

    with ThreadPoolExecutor(1) as pool, warnings.catch_warnings(action="ignore"):
        pool.submit(segmenter._update_matcher, block_change)
        changing.wait()
        (child := multiprocessing.get_context("fork").Process(target=run_child)).start()
        forked.set()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize("threads", [1, 2])
def test_slow_pattern_raises_limit_error(segmenter, threads, monkeypatch):
    monkeypatch.setattr(patterns, "PATTERN_TIMEOUT_SECONDS", 0.02)
    segmenter.add_patterns(["快", "(哈|哈哈)+$"])
    loaded = Segmenter.from_bytes(segmenter.to_bytes())
    with pytest.raises(LimitError, match=re.escape("'(哈|哈哈)+$' exceeded its timeout")):
        loaded.cut_batch(["哈" * 100 + "！"], threads)
    assert loaded.cut("笑哈哈哈") == ["笑", "哈哈哈"]


@pytest.mark.parametrize("subdirectory", ["tokenizer", "model-best/tokenizer"])
def test_save_replaces_model_of_pipeline(segmenter, tmp_path, subdirectory):
    segmenter.save(tmp_path / subdirectory)
    loaded = Segmenter.load(tmp_path)
    loaded.add_words(["青岚"])
    loaded.save(tmp_path)
    assert list(tmp_path.rglob("*.npz")) == [tmp_path / subdirectory / "segmenter.npz"]
    assert Segmenter.load(tmp_path / subdirectory).cut("青岚") == ["青岚"]


def test_save_to_directory_named_default_preserves_bundled_model(segmenter, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(archive, "DEFAULT_MODEL_DIRECTORY", str(tmp_path / "bundled"))
    segmenter.save("bundled")
    segmenter.add_words(["青岚"])
    segmenter.save("default")
    assert [Segmenter.load(name).cut("青岚") for name in ("default", "./default")] == [["青", "岚"], ["青岚"]]

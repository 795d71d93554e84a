import gzip
import math
import os
import random
from collections import Counter, defaultdict

import pytest

from scripts.make_idf import make_idf
from spacy_greedycws import InputError
from spacy_greedycws.cli import run_command
from spacy_greedycws.keywords import rank_keywords, read_idf
from spacy_greedycws.keywords.idf import BUNDLED_IDF_PATH, load_bundled_table, load_table

METHODS = ["tfidf", "textrank"]
# The general words are commoner than the names, as they are in a real novel.
SCENE = """
林晚舟 说道 ： “ 我们 已经 知道 这个 问题 了 …… ” 沈青禾 没有 时间 ， 但是 她 还是 想 问题 。
林晚舟 和 沈青禾 没有 时间 说 问题 —— 因为 时间 不 多 ， 问题 很 多 。 我们 没有 找到 林晚舟 。
"""
STORY = SCENE.split() * 5


def get_words(keywords):
    return [keyword.word for keyword in keywords]


@pytest.mark.parametrize("method", METHODS)
def test_rank_keywords_ranks_names_first(method):
    assert set(get_words(rank_keywords(STORY, top=2, method=method))) == {"林晚舟", "沈青禾"}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("idf", [None, {"音乐": 1.0, "我们": 99.0, "……": 99.0}])
def test_rank_keywords_excludes_non_content_words_and_links(method, idf):
    excluded = (
        "我们 我們 這個 因為 雖然 已經 什麼 那裡 隨著 可以 也不 佢哋 嗰啲 一个 兩個 第三 三分之一 The with "
        "猫 …… —— ？！ 👨‍👩‍👧 2019年 ２０１９ 98% 3.5 25万 https://example.com/a "
        "t.cn/A6x s3://b/k WWW.EXAMPLE.ORG ｗｗｗ．ａｂ．ｃｎ xn--fiqs8s.cn "
        "a.cn/b.js kite@example.com @SUM @纸鸢"
    )
    words = [*excluded.split(), "\n\n", "\u3000\u3000"] * 3 + ["音乐"]
    assert get_words(rank_keywords(words, top=None, method=method, idf=idf)) == ["音乐"]


def test_rank_keywords_keeps_names_and_terms():
    words = ["如来", "八戒", "七斤", "太太", "首都", "的士", "以太", "三体", "5G", "C++", "Python"]
    words += ["Wi-Fi", "AT&T", "TCP/IP", "U.S.A", "Vue.js"]
    assert set(get_words(rank_keywords(words, top=None))) == set(words)


def test_tfidf_matches_expected_weights():
    idf = {"苹果": 1.0, "香蕉": 6.0, "西瓜": 3.0}
    keywords = rank_keywords(["苹果", "的", "苹果", "香蕉", "，", "荔枝"], idf=idf)
    assert keywords == [("香蕉", 6 / 4), ("荔枝", 3 / 4), ("苹果", 2 / 4)]  # 荔枝 has the median


def test_textrank_matches_reference():
    idf = {f"word{i}": 1.0 + i % 5 for i in range(30)}
    words = [*random.Random(0).choices([*idf, *"的，" * 20], k=200), *"。" * 5, "alone"]
    idf["alone"] = 2.0
    edges = defaultdict(Counter)
    for i, word in enumerate(words):
        for other in words[i + 1 : i + 5]:
            if word in idf and other in idf and word != other:
                edges[word][other] += idf[other]
                edges[other][word] += idf[word]
    restart = Counter({word: words.count(word) * idf[word] for word in words if word in idf})
    ranks = dict.fromkeys(restart, 1 / len(restart))
    for _ in range(100):
        propagated = Counter()
        for word, neighbors in edges.items():
            for other, weight in neighbors.items():
                propagated[other] += 0.85 * ranks[word] * weight / neighbors.total()
        ranks = {w: propagated[w] + (1 - propagated.total()) * restart[w] / restart.total() for w in restart}
    expected = {word: rank / max(ranks.values()) for word, rank in ranks.items()}
    keywords = rank_keywords(words, top=None, method="textrank", idf=idf)
    assert dict(keywords) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_rank_keywords_handles_stop_words_and_empty_input(method):
    words = ["Python", "音乐", "电影"]
    assert get_words(rank_keywords(words, method=method, stop_words=["python", "音乐"])) == ["电影"]
    assert rank_keywords([], method=method) == rank_keywords(["的", "。"], method=method) == []
    assert get_words(rank_keywords(["音乐"], method=method, idf={"音乐": 0})) == ["音乐"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"words": "一段文字"}, "must be a list"),
        ({"top": 0}, "top must be"),
        ({"method": "rake"}, "method must be .*'rake'"),
        ({"stop_words": "stop.txt"}, "must be a list"),
        ({"idf": "idf.txt"}, "read_idf"),
        ({"idf": {}}, "empty"),
    ],
)
def test_rank_keywords_rejects_invalid_option(options, message):
    with pytest.raises(InputError, match=message):
        rank_keywords(**{"words": STORY, **options})


def test_read_idf_accepts_bom_crlf_and_mixed_separators(tmp_path):
    (path := tmp_path / "idf.txt").write_bytes("\ufeff苹果 1.5\r\n\r\n香蕉\t2e1\r\nNew York  3\r\n".encode())
    assert read_idf(path) == {"苹果": 1.5, "香蕉": 20, "New York": 3}


@pytest.mark.parametrize("line", ["香蕉", "香蕉 很高", "香蕉 nan", "香蕉 inf", "香蕉 -1"])
def test_read_idf_reports_invalid_line(tmp_path, line):
    (path := tmp_path / "idf.txt").write_text(f"苹果 1.5\n{line}\n", "utf-8")
    with pytest.raises(InputError, match=r"idf\.txt, line 2"):
        read_idf(path)


def test_bundled_table_orders_words_by_rarity():
    table = load_bundled_table()
    assert os.path.getsize(BUNDLED_IDF_PATH) < 1_000_000
    assert table["問題"] == table["问题"] < table["音乐"] < table["熊猫"] <= table.median


def test_make_idf_computes_expected_values(tmp_path):
    document = "{}。" + "好，" * 249  # 500 tokens
    texts = {
        "a.txt.gz": ["音乐"] * 3 + ["电影"] * 2,
        "b.txt.gz": ["音樂"] * 3 + ["熊猫"] * 3,
        "science_csl.txt.gz": ["论文"] * 9,
        "social_cold.txt.gz": ["评论"] * 9,
    }
    for name, words in texts.items():
        (tmp_path / name).write_bytes(gzip.compress("".join(map(document.format, words))[:-1].encode()))
    make_idf(str(tmp_path), str(tmp_path / "idf.npz"))
    expected = {"音乐": math.log(12 / 7), "熊猫": math.log(12 / 4)}
    assert dict(load_table(tmp_path / "idf.npz")) == pytest.approx(expected, abs=1 / 32)


def test_keywords_command_applies_options(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {
        "a.txt": "我们喜欢音乐。\n青岚湾的音乐。\n",
        "b.txt": "青岚湾，电影，音乐。",
        "names.txt": "青岚湾\n",
        "stop.txt": "喜欢\n",
        "idf.txt": "音乐 1\n青岚湾 6\n电影 1.5\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, "gb18030")
    command = (
        "keywords a.txt b.txt -d names.txt --stop-words stop.txt --idf idf.txt --encoding gb18030 --top 2"
    )
    assert run_command(command.split()) == 0
    assert capsys.readouterr().out == "青岚湾\t2\n音乐\t0.5\n"
    assert run_command([*command.split(), "--method", "textrank"]) == 0
    assert capsys.readouterr().out.startswith("青岚湾\t1\n")
    assert run_command([*command.split(), "--output", "idf.txt"]) == 1
    assert "idf.txt is also an input" in capsys.readouterr().err

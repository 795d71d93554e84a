"""Word lists in every format, as users and other tools save them."""

import io
import itertools
import subprocess
import sys
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, LimitError, Segmenter, jieba
from spacy_greedycws.cli import run_command
from spacy_greedycws.keywords import read_idf
from spacy_greedycws.user import read_word_list
from spacy_greedycws.user.word_lists import ListFormat, read_rows
from spacy_greedycws.util.spreadsheets import escape_formula
from tests.util import ROOT

CASES = ROOT / "tests/data/word_lists"
FORMATS = get_args(ListFormat.__value__)
WORDS = ["青岚湾", "看日出"]
RIME_HEADER = '# Rime dictionary\n---\nname: demo\nversion: "1"\n{}...\n\n'


@pytest.fixture
def segmenter():
    return Segmenter.load()


def open_list(text, name="words.txt"):
    file = io.BytesIO(text.encode())
    file.name = name
    return file


def read_words(text, name="words.txt", **options):
    return [row.word for row in read_rows(open_list(text, name), **options)]


@pytest.mark.parametrize(
    ("name", "encoding", "expected"),
    [
        ("demo.dict.yaml", "utf-8", ["青岚湾", "松砚桥", "松鼠"]),
        ("dict_bad_count.txt", "utf-8", ["青岚湾", "松砚桥"]),
        ("dict_excel.csv", "utf-8", WORDS),
        ("dict_excel_unicode.txt", "utf-16", WORDS),
        ("dict_fullwidth.txt", "utf-8", WORDS),
        ("dict_gbk.txt", "gb18030", ["明天去看"]),
        ("dict_jieba.txt", "utf-8", WORDS),
        ("dict_jieba_float.txt", "utf-8", WORDS),
        ("dict_jieba_upper.txt", "utf-8", WORDS),
        ("dict_late_heading.txt", "utf-8", ["青岚湾度假村", "Tiny Lamp", "word count", "松砚桥"]),
        ("dict_row_numbers.csv", "utf-8", ["Tiny Lamp夏令营", "青岚湾度假村"]),
        ("dict_slash_tag.txt", "utf-8", ["纸鸢计划", "青岚雀"]),
        ("dict_sogou.txt", "utf-8", WORDS),
        ("dict_tab_zero.txt", "utf-8", ["青岚雀", "松鼠"]),
        ("dict_units.txt", "utf-8", ["公里/h", "米/s", "青岚湾"]),
        ("dict_utf8.txt", "utf-8", ["明天去看"]),
        ("dict_word_tag_freq.txt", "utf-8", WORDS),
        ("dict_zero_score.csv", "utf-8", ["喜欢", "讨厌", "失望"]),
        ("stop_counts.txt", "utf-8", ["的", "了"]),
    ],
)
def test_read_rows_reads_case_file(name, encoding, expected):
    assert [(row.word, row.entry_type) for row in read_rows(CASES / name, encoding)] == [
        (word, "") for word in expected
    ]


@pytest.mark.parametrize(
    ("name", "message", "remedy", "expected"),
    [
        ("dict_many_columns.txt", "line 1: .*unknown columns", {"column": "词语"}, {"青岚湾"}),
        ("dict_scws.txt", "line 1: .*unknown columns", {"column": 1}, {"纸鸢计划"}),
        ("stop_commas.txt", "line 1: .*several words", {"format": "plain"}, {"的,了,在,。"}),
        (
            "dict_one_odd_line.txt",
            "line 1: .*ambiguous.*'iPhone 15'.*format='jieba'.*format='plain'",
            {"format": "plain"},
            {"iPhone 15", "Norvik 300", "青岚湾", "松砚桥", "度假村", "阿司匹林 100 mg"},
        ),
    ],
)
def test_read_word_list_rejects_case_file_until_remedy_is_applied(name, message, remedy, expected):
    with pytest.raises(InputError, match=f"{name}, {message}") as caught:
        read_word_list(CASES / name)
    assert all(parameter in str(caught.value) for parameter in remedy)
    assert read_word_list(CASES / name, **remedy) == expected


@pytest.mark.parametrize("format", ["plain", "tsv", "csv", "jieba"])
def test_read_rows_keeps_lines_above_late_heading(format):
    rows = list(read_rows(CASES / "dict_late_heading.txt", format=format))
    # jieba reads `word count` as a word and a tag.
    assert [row.word for row in rows if row.line_number != 3] == ["青岚湾度假村", "Tiny Lamp", "松砚桥"]
    assert (rows[2].word, rows[2].tag) == (("word", "count") if format == "jieba" else ("word count", ""))


@pytest.mark.parametrize(
    "text",
    [
        "青岚湾 10 ns\n看日出 5 v\n",
        "青岚湾 10.0 NR\n看日出 5e0 VV\n",
        "青岚湾 ns 10 nz 2\n看日出 v 5\n",
        "青岚湾　10　nr1\n  看日出　5　vshi \n",
        "青岚湾\t10\tns\n看日出\t5\n",
        "青岚湾\tnr1\t10\n看日出\tvshi\t5\n",
        "青岚湾\tqing lan wan\t10\n看日出\tkan ri chu\t5\n",
        "青岚湾 \t 10\n看日出 5\n",
        "青岚湾\t10\r看日出\t5\r",
        "青岚湾\t10\r看日出\t5\r\n\n",
        "\t青岚湾\t10\n\t看日出\t5\n",
        "青岚湾,10,ns\r\n看日出,5,\r\n,,\r\n",
        '"青岚湾";"10,0"\n"看日出";"5"\n',
        "青岚湾，10，ns\n看日出，5，v\n",
        "青岚湾|10\n看日出|5\n",
        "青岚湾:10\n看日出:5\n",
        "\ufeff词语,词频,词性\r\n青岚湾,10,地名\r\n看日出,5,动词\r\n",
        "Word\tFreq\n青岚湾\t10\n看日出\t5\n",
        "# WORD\tTF\tIDF\tATTR\n青岚湾\t10\t7.2\tns\n看日出\t5\t3.1\tv\n",
        "词语 词频\n青岚湾 10\n看日出 5\n",
        ",word,count\n0,青岚湾,10\n1,看日出,5\n",
        "词频\t词语\n10\t青岚湾\n5\t看日出\n15\t\n",
        '"青岚湾"\t"10"\n"看日出"\t"5"\n',
        "我的词典,,\n,,\n地名,词频,词性\n青岚湾,10,ns\n看日出,5,v\n",
        "我的词典\t\n词语\t词频\n青岚湾\t10\n看日出\t5\n",
        "sep=;\n青岚湾;10\n看日出;5\n",
        RIME_HEADER.format("") + "青岚湾\tqing lan wan\t10\n# 注释\t1\n看日出\t\t5\n",
        RIME_HEADER.format("columns: # no code\n  - text #词\n  - weight\nsort: by_weight\n")
        + "青岚湾\t10\n看日出\t5",
        RIME_HEADER.format("columns:\n- code\n- weight\n- text\n") + "qlw\t10\t青岚湾\nkrc\t5\t看日出\n",
        RIME_HEADER.format("columns: [weight, 'text']\n") + "10\t青岚湾\n5\t看日出\n",
        "# Rime table\n# coding: utf-8\n青岚湾\tqlw\t10\n看日出\tkrc\t5\n",
    ],
)
def test_read_rows_detects_words_and_frequencies(text):
    rows = read_rows(open_list(text))
    assert [(row.word, row.frequency, row.entry_type) for row in rows] == [
        ("青岚湾", 10, ""),
        ("看日出", 5, ""),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "青岚湾 ns\n看日出 v\n"),
        ("a.txt", "青岚湾\n看日出 5 v\n"),
        ("a.txt", "青岚湾\n看日出 5\n"),
        ("a.txt", '"青岚湾"\n"看日出"\n'),
        ("a.txt", "青岚湾 qing'lan'wan\n看日出 kan'ri'chu\n"),
        ("a.txt", "青岚湾\tbrand\n\t看日出\n"),
        ("a.txt", "青岚湾\tname\n看日出\tpos\n"),
        ("a.txt", "青岚湾\t3?\n看日出\t\n\t7\n"),
        ("a.txt", "青岚湾\t积极\t0\n看日出\t消极\t-1\n"),
        ("a.txt", "青岚湾 1.5\n看日出 0.0\n"),
        ("a.txt", "词语 score\n青岚湾 1\n看日出 0\n"),
        ("a.txt", "\ufeff青岚湾\n\ufeff看日出\n"),
        ("a.csv", "青岚湾,地名\n看日出,动词\n"),
        ("a.CSV", "词语\n青岚湾\n看日出\n"),
        ("a.csv", "2026年词表\n\n序号,词语\n1,青岚湾\n2,看日出\n"),
        ("a.csv", '词语,释义\n青岚湾,"海湾, 在\n东边"\n看日出,never\n'),
        ("a.csv", "ID,景点\n1,青岚湾\n2,看日出\n"),
        ("a.txt", "景点,人数\n青岚湾,10\n看日出,5\n"),
        ("a.csv", "景点,count\n青岚湾,10\n看日出,5\n"),
        ("a.txt", "%YAML 1.2\n---\nname: a\n...\n青岚湾\tqlw\n看日出\n"),
        ("a.csv", "景点,人数\n青岚湾,10\n看日出,5\n"),
        ("a.csv", "词语,词性种类,词义数,情感分类,强度,极性\n青岚湾,noun,1,PA,5,0\n看日出,verb,1,PE,3,0\n"),
        ("a.dict.yaml", RIME_HEADER.format("") + "青岚湾\tnever\t0%\n看日出\tsplit\t99.5%\n"),
    ],
)
def test_read_rows_ignores_unused_columns(name, text):
    assert [(row.word, row.entry_type) for row in read_rows(open_list(text, name))] == [
        (word, "") for word in WORDS
    ]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("jieba", "青岚湾 10 ns\n"),
        ("hanlp", "青岚湾 ns 10 nz 2\n"),
        ("tagged", "青岚湾/ns\n"),
        ("tsv", "青岚湾\tns\n"),
        ("tsv", "青岚湾\talways\t10\tns\n"),
        ("csv", "拼音,词性,词语\nqinglanwan,ns,青岚湾\n"),
    ],
)
def test_read_rows_keeps_tag(format, text):
    assert [(row.word, row.tag) for row in read_rows(open_list(text), format=format)] == [("青岚湾", "ns")]


def test_read_rows_reads_rime_entries_that_start_with_hash_after_no_comment():
    assert read_words(RIME_HEADER.format("") + "#注释\n# no comment\n#话题\thua ti\n") == ["#话题"]


@pytest.mark.parametrize(
    "words",
    [
        ["Norvik 300", "Tiny Lamp", "red tape", "Plan b"],
        ["青岚 Mate 60", "维生素 C", "青岚 14 Pro"],
        ["TCP/IP", "1,000", "16:9"],
        ["公里/h", "米/s", "元/GB", "转/RPM"],
        ["青岚湾", "哈利 波特", "一不做，二不休", "I/O"],
        [",", '"', "[", "'", "#", "的", "of the", "/", "1", "'s"],
        ["---", "...", "的"],
        ["[捂脸哭]"],
        ["词语", "频率"],
    ],
)
def test_read_rows_keeps_separators_inside_words(words):
    assert read_words("\n".join(words)) == words


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        ("word count\n青岚湾\tnz\n", None, ["word count", "青岚湾"]),
        ("名称\tbrand\n苹果\tbrand\n", None, ["名称", "苹果"]),
        ("词语\t10\n苹果\t5\n", None, ["词语", "苹果"]),
        ("青岚湾\tbrand\n看日出\t5\n", None, ["青岚湾", "看日出"]),
        ("青岚湾\n词语\t词频\n松鼠\t3\n", None, ["青岚湾", "词语", "松鼠"]),
        ("12306 brand\n", "jieba", ["12306"]),
    ],
)
def test_read_rows_keeps_entries_that_resemble_title_or_header(text, format, expected):
    assert read_words(text, format=format) == expected


def test_read_rows_splits_latin_words_in_jieba_file():
    text = "云计算 5\n李小福 2 nr\n凱特琳 nz\nEdu Trust认证 2000\nPython 3\nmachine learning\n"
    assert read_words(text) == ["云计算", "李小福", "凱特琳", "Edu Trust认证", "Python", "machine learning"]


def test_read_rows_reads_phrases_and_bare_words_in_jieba_file():
    text = "台中\n创新办 3 i\neasy_install 3 eng\n哈利 波特 10 nr\nNew York 5\n华为 Mate 60 8 nz\n"
    assert read_words(text) == ["台中", "创新办", "easy_install", "哈利 波特", "New York", "华为 Mate 60"]


def test_read_rows_keeps_word_with_digits_after_space_in_named_format():
    assert read_words("青岚湾 12\n华为 5G\n", format="jieba") == ["青岚湾", "华为 5G"]


@pytest.mark.parametrize("line", ["松砚桥 34x", "松砚桥 34x ns"])
def test_read_rows_rejects_invalid_frequency_after_space(line):
    with pytest.raises(InputError, match=r"line 3: .*invalid frequency"):
        read_words(f"青岚湾 12\n看日出 5\n{line}\n")


@pytest.mark.parametrize("name", ["a.txt", "a.csv", "a.tsv", "a.yaml"])
@pytest.mark.parametrize("text", ["", "\ufeff", " \r\n\n"])
def test_read_rows_reads_empty_file(name, text):
    assert read_words(text, name) == []


@pytest.mark.parametrize("format", FORMATS)
def test_read_rows_skips_detection_for_named_format(format):
    expected = {"jieba": ["iPhone", "阿司匹林"], "hanlp": ["iPhone 15", "阿司匹林"]}
    lines = ["iPhone 15", "阿司匹林 nz"]
    assert read_words("\n".join(lines), "a.yaml", format=format) == expected.get(format, lines)


LINES = [
    *[
        "青岚湾",
        "Norvik 300",
        "red tape",
        "松砚桥 10 ns",
        "看日出 5",
        "松鼠 n 3",
        "青岚雀 nz",
        "纸鸢/n",
        "米/s",
    ],
    *["度假村,3", "一不做，二不休", "a,b", "海湾\t7", "'qing'lan 青岚", "Edu trust 20"],
]


def test_read_rows_reads_other_lines_identically_after_one_line_is_added():
    for lines in itertools.chain(*(itertools.combinations(LINES, count) for count in (1, 2, 3))):
        for extra in LINES:
            try:
                before, after = read_words("\n".join(lines)), read_words("\n".join([*lines, extra]))
            except InputError:
                continue
            assert after[:-1] == before, (lines, extra)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "的，了，在\n", "line 1: .*several words"),
        ("a.txt", "的 了 在\n", "line 1: .*several words"),
        ("a.txt", "的\t了\t在\n", "line 1: .*several words"),
        ("a.csv", "的,了,在\n", "line 1: .*several words"),
        ("a.txt", "青岚湾,地名\n看日出,动词\n", "line 1: .*unknown columns"),
        ("a.txt", "青岚湾 10 地名\n", "line 1: .*unknown columns"),
        ("a.txt", "qing'lan'wan 青岚湾 3\n", "line 1: .*unknown columns"),
        ("a.txt", "青岚湾 qing lan wan\n", "line 1: .*unknown columns"),
        ("a.txt", "   10 青岚湾\n    5 看日出\n", "line 1: .*unknown columns"),
        ("a.txt", "1 青岚湾 10\n2 看日出 5\n", "line 1: .*unknown columns"),
        ("a.csv", "青岚湾 10 ns\n", "line 1: .*format='csv'.*format='jieba'"),
        ("a.txt", "青岚湾\n的,了,在\n", "line 2: .*several words"),
        ("a.txt", "Python 3\nJava 8\n", "line 1: .*format='jieba'.*format='plain'"),
        ("a.txt", "青岚湾\nNorvik 300\n松砚桥 10 ns\n", "line 2: .*format='jieba'.*format='plain'"),
        ("a.csv", "品牌,型号\n青岚,QX-1\n", "line 1: .*not evident.*set column"),
        ("a.csv", "序号,2001,景点\n1,5,青岚湾\n", "line 1: .*not evident.*set column"),
        ("a.csv", "青岚湾\n松砚桥\n词语,词频\n松鼠,3\n", "line 1: .*not evident.*set column"),
        ("a.txt", "10\t青岚湾\n", "line 1: .*not evident.*set column"),
        ("a.tsv", "always\t青岚湾\nnz\t松砚桥\n", "line 1: .*not evident.*set column"),
        ("a.csv", "1,青岚湾,10\n2,看日出,5\n", "line 1: .*not evident.*set column"),
        ("a.csv", "城市,景点,人数\n青岚,松砚桥,5\n", "line 1: .*not evident.*set column"),
        ("a.csv", "序号,词语\n1,青岚湾\n看日出\n", "line 3: expected a word .* column 2"),
        ("a.txt", '[\n  "青岚湾",\n  "看日出"\n]\n', "line 1: .*JSON"),
        ("a.txt", '{"青岚湾": 10}\n', "line 1: .*JSON"),
        ("a.csv", '"青岚\n湾",10\n看日出,5\n', "line 1: .*quotation marks"),
        ("a.csv", '松砚桥,1\n"青岚湾,10\n看日出,5\n', "line 2: .*quotation marks"),
        ("a.txt", "青岚湾 10 ns\n看日出 v 5\n", "line 2: .*format='jieba'.*format='hanlp'"),
        ("a.txt", "喜欢 1\n一般 0\n失望 -1\n", "line 2: 0 bans .*scores.*column=1"),
        ("a.yaml", "- 青岚湾\n", "line 1: expected a Rime header"),
        ("a.yaml", RIME_HEADER.format("columns: [code]\n"), "line 7: .*a column `text`"),
    ],
)
def test_read_word_list_rejects_unsupported_or_ambiguous_file(name, text, message):
    with pytest.raises(InputError, match=f"{name}, {message}"):
        read_word_list(open_list(text, name))


def test_read_rows_omits_parameters_that_caller_lacks():
    with pytest.raises(InputError, match=r"Correct the file\.$"):
        read_words("的 了 在\n")


@pytest.mark.parametrize(
    ("name", "text", "column"),
    [
        ("a.csv", "城市,景点,人数\n青岚,青岚湾,5\n青岚,看日出,3\n", "景点"),
        ("a.txt", "城市,景点,人数\n青岚,青岚湾,5\n青岚,看日出,3\n", 2),
        ("a.txt", "1\t青岚湾\n2\t看日出\n", 2),
        ("a.txt", "   10 青岚湾\n    5 看日出\n", 2),
        ("a.txt", "青岚湾 0\n看日出 -1\n", 1),
        ("a.csv", "景点\n青岚湾\n看日出\n", "景点"),
        ("a.csv", "词表\n导出自某处\n序号,词语\n1,青岚湾\n2,看日出\n", "词语"),
    ],
)
def test_read_rows_uses_named_column(name, text, column):
    rows = read_rows(open_list(text, name), column=column)
    assert [(row.word, row.entry_type) for row in rows] == [(word, "") for word in WORDS]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"format": "json"}, "format must be one of plain, .*, got 'json'"),
        ({"column": 0}, "column must be a heading or a position from 1, got 0"),
        ({"column": 1, "format": "rime"}, "column applies only to the formats tsv and csv"),
        ({"column": "景点"}, "line 1: no heading is '景点'"),
        ({"column": 3}, "line 2: expected a word .* column 3"),
    ],
)
def test_load_dictionary_rejects_invalid_option(segmenter, options, message):
    with pytest.raises(InputError, match=message):
        segmenter.load_dictionary(open_list("词语,词频\n青岚湾,1\n"), **options)


def test_read_rows_rejects_too_many_lines(monkeypatch):
    monkeypatch.setattr("spacy_greedycws.user.word_lists.MAX_LIST_LINES", 2)
    with pytest.raises(LimitError, match="at most 2 lines"):
        read_words("一\n二\n三\n")


def test_read_rows_does_not_backtrack_on_long_lines():
    # A regular expression cannot be interrupted in this process. Quadratic time would take many minutes.
    program = """
import contextlib, io
from spacy_greedycws import InputError
from spacy_greedycws.user.word_lists import read_rows
for unit in " 2001", " n 1", " ", "1", "湾 ", "湾,", "'a", "/a", '"', "，", "[", "0", "a":
    for format in None, "jieba", "hanlp", "tagged", "sogou":
        with contextlib.suppress(InputError):
            list(read_rows(io.StringIO("词语" + unit * 30_000 + " 合计!"), format=format))
"""
    assert subprocess.run([sys.executable, "-c", program], timeout=120).returncode == 0


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gb18030", "\r")])
def test_load_dictionary_reads_strengths_splits_and_patterns(segmenter, encoding, newline):
    lines = [
        "青岚",
        "",
        "Tiny Lamp ",
        "#话题#\tAlways",
        "松砚\thint",
        "词性\tnz",
        "词频\t12\tn",
        "桥北\t3\tnever",
    ]
    lines += ['"第\\d期"\tpattern', "北京大学\tsplit\t北京 大学", "Red Fern学院\tsplit\tRed Fern\t学院"]
    file = io.BytesIO(newline.join(lines).encode(encoding))
    segmenter.load_dictionary(file, encoding=encoding.removesuffix("-sig"), strength="always")
    expected = ["青岚", "Tiny Lamp", "#话题#", "词性", "词频", '"第2期"', "北京", "大学", "Red Fern", "学院"]
    assert segmenter.cut("".join(expected)) == expected
    assert [segmenter.strength_of(word) for word in ("青岚", "松砚", "桥北")] == ["always", "hint", "never"]


def test_load_dictionary_reads_strength_column_under_header(segmenter):
    segmenter.load_dictionary(
        open_list("word,strength,parts\n青岚,hint,\n北京大学,split,北京 大学\n", "a.csv")
    )
    assert (segmenter.strength_of("青岚"), segmenter.cut("北京大学")) == ("hint", ["北京", "大学"])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("北京大学\tsplit\t北京 学", "parts"),
        ("北京大学\tsplit", "parts"),
        ("(\tpattern", "pattern"),
        ("长" * 201, "200"),
    ],
)
def test_load_dictionary_reports_invalid_line_and_adds_nothing(segmenter, line, message):
    with pytest.raises(InputError, match=f"词典.txt, line 3: .*{message}"):
        segmenter.load_dictionary(open_list(f"青岚\n\n{line}\n", "词典.txt"))
    assert segmenter.strength_of("青岚") is None


@pytest.mark.parametrize(
    ("text", "format", "expected"),
    [
        ("青岚 0\n", None, "never"),
        ("松砚\n桥北\n青岚 0 n\n", None, "never"),
        ("青岚\tnever\n", None, "never"),
        ("青岚\t0\n", "jieba", "always"),
        ("青岚\t0\n", None, "always"),
        ("青岚,0\n", None, "always"),
        ("青岚 n 0\n", None, "always"),
        ("青岚\t\t12\t0.900\n", None, "always"),
    ],
)
def test_load_dictionary_bans_only_on_never_or_jieba_zero(segmenter, text, format, expected):
    segmenter.load_dictionary(io.StringIO(text), format, strength="always")
    assert segmenter.strength_of("青岚") == expected


def test_load_dictionary_keeps_strength_of_large_file(segmenter):
    segmenter.load_dictionary(io.StringIO("".join(f"词{index} 3\n" for index in range(50_001))), "jieba")
    assert segmenter.strength_of("词0") == "prefer"


def test_load_dictionary_keeps_last_of_many_splits(segmenter):
    word = "".join(map(chr, range(0x4E00, 0x4E10)))
    gaps = itertools.product(["", " "], repeat=len(word) - 1)
    splits = ["".join(map(str.__add__, word, [*spaces, ""], strict=False)) for spaces in gaps][:-1]
    segmenter.load_dictionary(
        io.StringIO("".join(f"{word}\tsplit\t{split}\n" for split in splits)), strength="always"
    )
    assert segmenter.cut(word) == splits[-1].split()


@pytest.mark.parametrize("convert", [list, iter, lambda lines: [f"{line}\r\n".encode() for line in lines]])
def test_load_userdict_accepts_iterable_of_lines(convert):
    tokenizer = jieba.Tokenizer()
    tokenizer.load_userdict(convert(["青岚湾 3 ns", "", "松鼠\t0", "音乐 0"]))
    assert list(map(tokenizer.segmenter.strength_of, ["青岚湾", "松鼠", "音乐"])) == [
        "prefer",
        "prefer",
        "never",
    ]


def test_load_userdict_raises_file_not_found_error(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"missing\.txt"):
        jieba.Tokenizer().load_userdict(tmp_path / "missing.txt")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("idf.txt", "熊猫 0\nNew York 2.5\n"),
        ("idf.txt", "word idf\n熊猫 0\nNew York 2.5\n"),
        ("idf.txt", "# WORD\tTF\tIDF\n熊猫\t9\t0\nNew York\t1\t2.5\n"),
        ("idf.csv", "id,word,df,idf\n1,熊猫,9,0\n2,New York,1,2.5\n"),
    ],
)
def test_read_idf_reads_list_formats(name, text):
    assert read_idf(open_list(text, name)) == {"熊猫": 0, "New York": 2.5}


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("=+-@＝'\"a青", min_size=1, max_size=5))
def test_escape_formula_round_trips_through_tsv(word):
    cell = escape_formula(word)
    assert cell[0] not in '=+-@＝"'
    assert read_words(f"{cell}\t0.5\n") == [word]


def test_cli_passes_format_and_column_and_names_its_own_options(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text.txt").write_text("我们喜欢音乐\n", "utf-8")
    (tmp_path / "list.csv").write_text("甲,乙,人数\n我们,喜欢音乐,1\n", "utf-8")
    for option in "--dict", "--stop-words":
        assert run_command(["cut", "text.txt", option, "list.csv"]) == 1
        assert f"set {option}-column." in capsys.readouterr().err
    command = "cut text.txt -d list.csv --dict-column 乙 --dict-format csv --stop-words list.csv"
    assert run_command([*command.split(), "--stop-words-column", "1", "--stop-words-format", "csv"]) == 0
    assert capsys.readouterr().out == "喜欢音乐\n"


def test_keywords_command_escapes_formulas(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "text.txt", "words.txt":
        (tmp_path / name).write_text("=SUM(A1)\n", "utf-8")
    assert run_command("keywords text.txt -d words.txt --dict-strength always -o out.tsv".split()) == 0
    assert (tmp_path / "out.tsv").read_text("utf-8").startswith("'=SUM(A1)\t")
    assert read_word_list("out.tsv") == {"=SUM(A1)"}

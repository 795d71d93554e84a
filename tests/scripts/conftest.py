"""A tiny data directory in the layout of benchmarks/README.md, and a way to run a script in this process."""

import gzip

import pytest
import typer

from benchmarks.data import DEV_SETS, TEST_SETS
from spacy_greedycws.cli import run_command

SENTENCES = [
    ["我们", "非常", "喜欢", "音乐", "。"],
    ["他们", "研究", "生命", "的", "起源", "。"],
    ["学生", "喜欢", "北京", "的", "秋天", "。"],
]


def run_script(main, *arguments):
    app = typer.Typer()
    app.command()(main)
    return run_command(list(map(str, arguments)), app)


def format_sentence(words, file_name):
    if ".conll" in file_name:
        return "".join(f"{i}\t{word}" + "\t_" * 8 + "\n" for i, word in enumerate(words, 1)) + "\n"
    if file_name.startswith("medical_forum"):
        tags = "".join("S" if len(word) == 1 else "BE" for word in words)
        return "".join(f"{char} {tag}\n" for char, tag in zip("".join(words), tags, strict=True)) + "\n"
    return " ".join(words) + "\n"


@pytest.fixture(scope="session")
def data_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    other_names = [
        "weibo_treebank/train.conll",
        "medical_forum/forum_train.txt",
        "bakeoff2005/gold/cityu_test_gold.utf8",
        "bakeoff2005/gold/as_testing_gold.utf8",
    ]
    contents = {
        name: "".join(format_sentence(words, name) for words in SENTENCES)
        for name in [*TEST_SETS.values(), *DEV_SETS.values(), *other_names]
    }
    contents["open_text/tech_d2l.txt.gz"] = "我们用Python 3.5研究音乐。\n"
    contents["peoples_daily/199801.txt.gz"] = "青/nr 岚湾/nr 喜欢/v 音乐/n 。/w\n" * 2
    for name, content in contents.items():
        (path := directory / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
    return directory

"""Individual books and domains of DATA/open_text."""

import re
from itertools import accumulate, pairwise
from pathlib import Path

from benchmarks.data import take_first_lines
from benchmarks.span_recall import CHARACTERS
from spacy_greedycws.teacher.preprocessing import split_sequences
from spacy_greedycws.util.files import read_lines

from .folds import Sentences

# Line ranges in fiction_vernacular.txt.gz, which concatenates samples of ten novels.
NOVELS = {
    "红楼梦": slice(0, 830),
    "儿女英雄传": slice(885, 1500),
    "儒林外史": slice(1556, 2015),
    "官场现形记": slice(2050, 2470),
    "二十年目睹之怪现状": slice(2494, 2906),
    "文明小史": slice(3010, 3404),
    "孽海花": slice(3417, 3907),
    "三侠五义": slice(3940, 4495),
    "水浒传": slice(4497, 5253),
    "西游记": slice(5300, None),
}
# Model-labelled names in the fiction that neither the bundled model nor the ranker was trained on.
# The teacher splits some of these names, so its labels alone would penalize a word list that corrects them.
CHARACTER_NAMES = {
    "三侠五义": """
        包公 包兴 包旺 包世荣 北侠 南侠 展昭 艾虎 花蝶 花冲 卢方 蒋平 韩彰 白玉堂 智化 雨墨 龙涛
        柳青 柳洪 钟雄 钟麟 倪忠 倪继祖 冯七 公孙策 欧阳春 张立 史云 武伯南 武伯北 武吉祥 武平安 王朝
        马汉 张龙 赵虎 赵大 陈林 庞昱 庞吉 庞福 庞光 邓车 邓彪 邓九如 锦笺 项福 皮熊 谈月 谈明 怀宝
        姚成 姚猛 兆兰 兆蕙 李才 李保 蓝骁 吴良 焦赤 郭槐 马勇 马刚 马朝贤 颜查散 吕佩 白雄 葛寿
        佳蕙 陆彬 屈申 屈良 朱焕章 朱绛贞 金玉仙 廖天成 沈清 慧海 韩瑞龙 绣红 鲁英 姜铠 臧能 杨大成
        方貂 庄致和 范仲禹 范宗华 耿春 孟杰 严奇 郑平 邢吉 寇珠 胡和 刁三 蒋完 黑妖狐 狄后 甘婆
        卧虎沟 茉花村 陷空岛 绿鸭滩 陈起望
    """.split(),
    "fiction_xudishan": CHARACTERS
    + """
        可为 妥娘 邦秀 陈邦秀 雁潭 佩荷 日辉 宋志 穆君 东野 哈那 阿噶利马 严庄 慧儿 世雄 瑞大光 砺生
        荫哥 裴立 昙摩蜱 子清 国仁 乐斯迷 麻德拉斯 丁鉴
    """.split(),
}
# Sources excluded from all training data of new-word discovery.
HELD_OUT = {*CHARACTER_NAMES, "medicine_csl", "science_csl"}


def read_source_lines(data: Path, source: str) -> list[str]:
    """Read `source` under `data`: a key of NOVELS, or a file name in open_text/ without its suffixes."""
    name = "fiction_vernacular" if source in NOVELS else source
    return list(read_lines(data / "open_text" / f"{name}.txt.gz"))[NOVELS.get(source, slice(None))]


def read_first_sequences(data: Path, source: str, n_characters: int) -> list[str]:
    """Read the first `n_characters` of `source`, split into the teacher's input sequences."""
    sequences = [
        sequence for line in read_source_lines(data, source) for sequence in split_sequences(line.strip())
    ]
    return take_first_lines(sequences, n_characters)


def take_first_sentences(sentences: Sentences, n_characters: int) -> Sentences:
    return sentences[: len(take_first_lines(join_words(sentences), n_characters))]


def join_words(sentences: Sentences) -> list[str]:
    return list(map("".join, sentences))


def merge_character_names(source: str, sentences: Sentences) -> Sentences:
    """Return `sentences` with each name in `CHARACTER_NAMES[source]` as exactly one word."""
    names = re.compile("|".join(sorted(CHARACTER_NAMES[source], key=len, reverse=True)))
    corrected = []
    for words in sentences:
        text, boundaries = "".join(words), set(accumulate(map(len, words), initial=0))
        for name in names.finditer(text):
            boundaries = boundaries.difference(range(*name.span())).union(name.span())
        corrected.append([text[start:end] for start, end in pairwise(sorted(boundaries))])
    return corrected

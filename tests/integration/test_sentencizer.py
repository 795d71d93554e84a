import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

import spacy_greedycws as greedycws

# | marks where a sentence starts.
CASES = [
    "他走了。|“你好！”|她说。|《红楼梦》很好看。|（完）",
    "他说：“走吧。”|「好。」|『他说：「不。」』|【注】没有了",
    "真的吗？！|不会吧!!|是的｡|好",
    "他想了想……|然后走了。……|“我……我不知道……”|“……好吧。”",
    "有苹果、梨……等水果...|都很甜",
    "涨了3.5倍，见a.txt和迈克尔.乔丹。|3.5不多。",
    "他喊着“加油！”，跑了。|他“啊！”的一声。|“对！”|的确如此。",
    "《你好吗？》是一本书。|他（真的吗？）来了。|（不会吧！）|是的。",
    '他说："好。"|她说："不！" |"为什么？"|没人知道。|"走吧。"',
    "Mr. Li met J. Smith, i.e. us. |We left. |我们走了. |好",
    "1. 概述\n|第一行，\n还是它\r\n\r\n\u3000\u3000|第二段。 \n|完",
    "\n\n开头。  |结尾。\n",
    "好",
]


def add_sentencizer(nlp):
    nlp.add_pipe("greedycws_sentencizer")
    return nlp


def format_sentences(doc):
    return "|".join(sentence.text_with_ws for sentence in doc.sents)


@pytest.fixture(scope="module")
def nlp():
    return add_sentencizer(spacy.blank("zh", config=greedycws.config()))


@pytest.fixture(scope="module")
def character_nlp():
    return add_sentencizer(spacy.blank("zh"))


@pytest.mark.parametrize("case", CASES)
def test_sentencizer_splits_after_any_tokenizer(nlp, character_nlp, case):
    text = case.replace("|", "")
    assert format_sentences(nlp(text)) == format_sentences(character_nlp(text)) == case


@given(st.text("好a1。！.…“”（）《》\"'， \n"))
def test_sentencizer_sets_every_token_and_never_starts_with_space_or_comma(nlp, text):
    doc = nlp(text)
    assert all(token.is_sent_start is not None for token in doc)
    assert not any(token.is_space or token.text == "，" for token in doc[1:] if token.is_sent_start)


def test_sentencizer_ignores_punctuation_inside_tokens(nlp):
    assert format_sentences(nlp("见 https://a.cn/?q=1 吧")).count("|") == 0
    assert format_sentences(nlp(Doc(nlp.vocab, ["Yahoo!", "很", "大"], [False] * 3))) == "Yahoo!很大"


def test_sentencizer_splits_after_token_with_both_quotes(nlp):
    words = ['"', "不", "！", '""', "好", "。", '"', "走"]
    assert format_sentences(nlp(Doc(nlp.vocab, words, [False] * len(words)))) == '"不！""|好。"|走'


def test_sentencizer_keeps_existing_starts_unless_overwrite(nlp):
    def create_annotated_doc():
        return Doc(nlp.vocab, list("好。走"), [False] * 3, sent_starts=[True, None, False])

    assert format_sentences(nlp(create_annotated_doc())) == "好。走"
    assert (
        format_sentences(
            nlp.create_pipe("greedycws_sentencizer", config={"overwrite": True})(create_annotated_doc())
        )
        == "好。|走"
    )


def test_sentencizer_supports_serialization_and_scoring(character_nlp, tmp_path):
    character_nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(character_nlp))):
        assert [format_sentences(doc) for doc in copy.pipe(["好。“走”", ""])] == ["好。|“走”", ""]
    gold = Doc(character_nlp.vocab, list("好。走"), [False] * 3, sent_starts=[True, False, True])
    assert character_nlp.evaluate([Example(character_nlp.make_doc(gold.text), gold)])["sents_f"] == 1

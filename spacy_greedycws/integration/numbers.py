"""`like_num` for the numbers that are single tokens, such as 25万 and 98%."""

import re
from typing import Any

from spacy.attrs import LIKE_NUM
from spacy.lang import lex_attrs
from spacy.lang.zh import lex_attrs as chinese_lex_attrs

_DIGIT = "[一二两兩三四五六七八九壹贰貳叁參肆伍陆陸柒捌玖]"
_POSITIONAL_DIGIT = "[〇○零一二三四五六七八九]"  # as in 二〇二四 and after a decimal point
_MAGNITUDE = "[十百千拾佰仟万萬亿億兆]"
_ARABIC = r"(?:\d+(?:[,，]\d+)*(?:[.．]\d+)?|[.．]\d+)"
# Each repeat of a group starts with a character that cannot continue the one before, so time is linear.
_INTEGER = (
    rf"(?:[十拾廿卅卌]|(?:{_DIGIT}|{_ARABIC})[多余餘]?{_MAGNITUDE})"
    rf"(?:[多余餘]?{_MAGNITUDE}|零?(?:{_DIGIT}|{_ARABIC}){_MAGNITUDE}|零[十拾])*+"
    rf"(?:零?(?:{_DIGIT}|{_ARABIC})|[多余餘])?"
)
_AMOUNT = rf"(?:(?:{_INTEGER}|{_DIGIT}|[零〇])(?:[点點]{_POSITIONAL_DIGIT}+{_MAGNITUDE}*)?|{_ARABIC})"
_NUMBER = re.compile(
    rf"[-+±~−－＋～负負]?(?:{_AMOUNT}[%％‰‱]?|(?:{_AMOUNT}|{_MAGNITUDE}+)分之(?:{_AMOUNT}|百)|\d+／\d+)"
    r"|[百千万萬亿億]|百[万萬亿億]|[千万萬][亿億]"
    rf"|(?=.*[〇○零])(?!○){_POSITIONAL_DIGIT}{{3,}}|一九{_POSITIONAL_DIGIT}{{2}}"
)


def like_num(text: str) -> bool:
    """Return whether `text` is a number by spaCy's Chinese rule, or an amount, percentage or fraction.

    Every number contains a character for which `str.isnumeric` is true. `doc_builder.lexemes` relies on that.
    """
    return _NUMBER.fullmatch(text) is not None or chinese_lex_attrs.like_num(text)


def extend_like_num(vocab: Any) -> None:
    """Install `like_num` in `vocab`, unless the user or the language has defined a custom getter."""
    getters = vocab.lex_attr_getters or {}
    if getters.get(LIKE_NUM) in (lex_attrs.like_num, chinese_lex_attrs.like_num):
        vocab.lex_attr_getters = getters | {LIKE_NUM: like_num}  # a copy, since the dict may be shared
        for lexeme in vocab:
            lexeme.like_num = lexeme.like_num or like_num(lexeme.text)

"""URLs that only version 2 of the rules merges. test_rules.py has the others."""

import pytest

from spacy_greedycws import Segmenter
from spacy_greedycws.core.model import UntrainedModel
from tests.util import cut_with_timeout

RULES = Segmenter(UntrainedModel())


@pytest.mark.parametrize(
    "link",
    [
        "s3://bucket/a.csv",
        "ed2k://a",
        "git+https://example.com/a/b.git@main#egg=b",
        "postgresql+psycopg2://me:secret@localhost:5432/shop",
        "chrome-extension://abcdef/page.html",
        "com.example.app://callback?code=1",
        "xn--fsqu00a.xn--fiqs8s",
        "www.XN--fsqu00a.com:8080/a?b=1",
        "xn----7sbbd.example.org",
        "https://xn--fsqu00a.xn--fiqs8s/a",
        "me.too@mail.xn--fsqu00a.cn",
    ],
)
@pytest.mark.parametrize(("before", "after"), [("", ""), ("看", "吧"), ("(", ")"), ("+", ".")])
def test_url_is_one_word(link, before, after):
    assert RULES.cut(before + link + after) == list(filter(None, [before, link, after]))


@pytest.mark.parametrize(
    "words",
    [
        ["here", ".", "https://a.com"],
        ["1", ".", "s3://a"],
        ["C++", "https://a.com"],
        ["s3://a/b", " ", "s3://c"],
        ["12", ":", "/", "/", "34"],
    ],
)
def test_url_scheme_excludes_preceding_text(words):
    assert RULES.cut("".join(words)) == words


@pytest.mark.parametrize(
    "fragment", ["a1://", "a+", "1://", "xn--", ".xn--", "xn--a?", "xn--a/(", "a@xn--", "a1://("]
)
def test_rules_finish_on_repeated_near_matches(fragment):
    text = fragment * 100_000 + "a1://a"  # quadratic time would exceed the timeout
    assert "".join(cut_with_timeout(RULES, text)) == text

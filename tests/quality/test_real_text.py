"""Model-labelled cases of real-world text, segmented by the bundled model through each interface.

benchmarks/cases.py defines the constraints. A case's `user_words` are added first.
"""

import pytest
import spacy

import spacy_greedycws as greedycws
from benchmarks.cases import find_violations, read_cases

CASES = read_cases("real_text")


@pytest.fixture(scope="module", params=["segmenter", "tokenizer", "component"])
def interface(request):
    """Return a segmenter, and a function from a text to the spans of its tokens."""
    if request.param == "segmenter":
        segmenter = greedycws.Segmenter.load()

        def get_word_spans(text):
            spans = segmenter.spans(text)
            assert [text[start:end] for start, end in spans] == segmenter.cut(text)
            assert "".join(segmenter.cut(text)) == text
            return spans

        return segmenter, get_word_spans
    nlp = spacy.blank("zh", config=greedycws.config() if request.param == "tokenizer" else {})
    owner = nlp.tokenizer if request.param == "tokenizer" else nlp.add_pipe("greedycws", first=True)

    def get_token_spans(text):
        doc = nlp(text)
        assert doc.text == text
        return [(token.idx, token.idx + len(token)) for token in doc]

    return owner.segmenter, get_token_spans


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_interface_satisfies_case(interface, case):
    segmenter, get_spans = interface
    segmenter.add_words(case.get("user_words", []))
    try:
        spans = get_spans(case["text"])
    finally:
        segmenter.remove_words(case.get("user_words", []))
    assert find_violations(case, spans) == []


def test_find_violations_reports_each_constraint():
    case = {
        "text": "甲乙丙丁",
        "whole": ["甲乙"],
        "unbroken": ["丙丁"],
        "cut": [["乙", "丙"]],
        "join": [["甲", "乙"]],
    }
    assert find_violations(case, [(0, 2), (2, 4)]) == []
    assert find_violations(case, [(0, 1), (1, 3), (3, 4)]) == [
        "甲乙 is not one word",
        "no boundary in 乙/丙",
        "a boundary in 甲/乙",
        "a boundary in 丙/丁",
    ]

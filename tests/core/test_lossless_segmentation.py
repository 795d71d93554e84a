"""Every interface gives the same words, and they concatenate to the text."""

import json
from itertools import accumulate, pairwise
from pathlib import Path

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

import spacy_greedycws as greedycws
from spacy_greedycws.cli import run_command
from tests.util import FIXTURES, texts, words_from

V1_FIXTURES = FIXTURES / "v1"
PATTERNS = [r"\d+.", r"\w\W", r"(?s)..", r"\s?\S", r"[^a]*", r"\B"]


@pytest.fixture(
    scope="module", params=["default", *sorted(V1_FIXTURES.iterdir())], ids=lambda s: Path(s).name
)
def model(request):
    return greedycws.Segmenter.load(request.param).model


@pytest.fixture(scope="module")
def pipelines():
    with_component = spacy.blank("zh")
    with_component.add_pipe("greedycws", first=True)
    return spacy.blank("zh", config=greedycws.config()), with_component


def create_random_segmenter(model, data, text):
    segmenter = greedycws.Segmenter(model)
    segmenter.add_words(data.draw(words_from(text)))
    segmenter.add_words(data.draw(words_from(text)), "hint")
    segmenter.add_splits({word: [word[0], word[1:]] for word in data.draw(words_from(text)) if word[1:]})
    segmenter.add_patterns(data.draw(st.lists(st.sampled_from(PATTERNS), max_size=2)))
    return segmenter


@settings(derandomize=True, max_examples=150, deadline=None)
@given(data=st.data(), text=texts())
def test_python_and_spacy_interfaces_preserve_text(model, pipelines, data, text):
    segmenter = create_random_segmenter(model, data, text)
    words = segmenter.cut(text)
    spans = list(pairwise(accumulate(map(len, words), initial=0)))
    assert "".join(words) == text
    assert all(words)
    assert segmenter.spans(text) == spans
    assert segmenter.cut_batch([text, "", text], threads=2) == [words, [], words]

    with_tokenizer, with_component = pipelines
    with_tokenizer.tokenizer.segmenter = with_component.get_pipe("greedycws").tokenizer.segmenter = segmenter
    expected = [(word, start) for word, (start, _) in zip(words, spans, strict=True) if not word.isspace()]
    for doc in (with_tokenizer(text), with_component(text)):
        assert doc.text == text
        assert [(token.text, token.idx) for token in doc if not token.text.isspace()] == expected


@settings(derandomize=True, max_examples=60, deadline=None)
@given(data=st.data(), text=texts())
def test_cut_column_matches_cut(model, data, text):
    arrow = pytest.importorskip("spacy_greedycws.arrow", exc_type=ImportError)
    segmenter = create_random_segmenter(model, data, text)
    assert arrow.cut_column(segmenter, [text, None]).to_pylist() == [segmenter.cut(text), None]


@settings(derandomize=True, max_examples=12, deadline=None)
@given(data=st.data(), text=texts(max_size=150))
def test_cut_command_matches_cut(model, tmp_path_factory, data, text):
    directory = tmp_path_factory.mktemp("cut")
    segmenter = create_random_segmenter(model, data, text)
    segmenter.save(directory)
    lines = text.split("\n")
    # With a BOM and CRLF, a line's own leading U+FEFF and final CR are text.
    (directory / "in.txt").write_bytes("".join(f"{line}\r\n" for line in lines).encode("utf-8-sig"))
    assert (
        run_command(
            [
                "cut",
                str(directory / "in.txt"),
                "--model",
                str(directory),
                "--jsonl",
                "-o",
                str(directory / "out"),
            ]
        )
        == 0
    )
    assert [json.loads(line) for line in (directory / "out").read_bytes().splitlines()] == [
        {"text": line, "words": segmenter.cut(line), "offsets": list(map(list, segmenter.spans(line)))}
        for line in lines
    ]

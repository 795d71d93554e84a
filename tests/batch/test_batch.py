import gc
import signal
from itertools import repeat

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_greedycws import InputError, Segmenter
from spacy_greedycws.arrow import cut_column
from spacy_greedycws.batch.utf8_segmenter import Utf8Segmenter

SEGMENTER = Segmenter.load()
TEXTS = st.text(st.sampled_from("研究生命的起源，aé1 \t\r\u3000\u0301\0😀𠀀") | st.characters(codec="utf-8"))


@settings(derandomize=True, deadline=None)
@given(texts=st.lists(TEXTS | st.just("甲\ud800乙")), threads=st.integers(1, 3))
def test_cut_batch_matches_cut(texts, threads):
    assert SEGMENTER.cut_batch(iter(texts), threads) == [SEGMENTER.cut(text) for text in texts]


def test_cut_batch_preserves_order_across_threads():
    texts = [f"第{index}次研究生命的起源" for index in range(20_000)]
    assert SEGMENTER.cut_batch(texts, 3) == [SEGMENTER.cut(text) for text in texts]


@given(
    texts=st.lists(TEXTS),
    delimiter=st.sampled_from([" ", "", "｜", " / "]),
    whitespace=st.booleans(),
    stop_words=st.sampled_from([None, (), ["的", "研究", " ", "a", "𠀀", ""]]),
    search=st.booleans(),
)
def test_options_are_consistent_across_interfaces(texts, delimiter, whitespace, stop_words, search):
    block = "".join(f"{text}\n" for text in texts)
    lines = block.split("\n")[:-1]
    unfiltered = [
        [t[0] for t in SEGMENTER.search(line, True)] if search else SEGMENTER.cut(line) for line in lines
    ]
    expected = [
        [word for word in words if (whitespace or not word.isspace()) and word not in (stop_words or ())]
        for words in unfiltered
    ]
    options = {"whitespace": whitespace, "stop_words": stop_words}
    for line, words in zip(lines, expected, strict=True):
        if search:
            assert [word for word, _, _ in SEGMENTER.search(line, **options)] == words
        else:
            assert (
                SEGMENTER.cut(line, **options)
                == [line[i:j] for i, j in SEGMENTER.spans(line, **options)]
                == words
            )
    assert SEGMENTER.cut_batch(lines, search=search, **options) == expected
    assert cut_column(SEGMENTER, lines, search=search, **options).to_pylist() == expected
    printed = Utf8Segmenter(SEGMENTER.predictor, search=search, **options).cut_lines(block, delimiter)
    assert printed.decode() == "".join(delimiter.join(words) + "\n" for words in expected)


def test_cut_lines_accepts_unterminated_last_line():
    utf8_segmenter = Utf8Segmenter(SEGMENTER.predictor, whitespace=False, stop_words=None, search=False)
    assert utf8_segmenter.cut_lines("a b\nc", "/") == b"a/b\nc\n"


@pytest.mark.parametrize("threads", [1, 2])
def test_cut_batch_ignores_concurrent_dictionary_update(threads):
    segmenter = Segmenter.load()
    before = segmenter.cut("生命的起源")

    def generate_texts():
        yield from repeat("生命的起源", 10_000)
        segmenter.add_words(["命的起"], "always")
        yield from repeat("生命的起源", 10_000)

    assert segmenter.cut_batch(generate_texts(), threads=threads) == [before] * 20_000
    assert "命的起" in segmenter.cut("生命的起源")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
@pytest.mark.parametrize("threads", [1, 2])
def test_cut_batch_stops_on_keyboard_interrupt(threads, request):
    gc.disable()  # Hypothesis adds a callback to the collector, in which an interrupt would be lost
    request.addfinalizer(gc.enable)
    # `repeat` runs no Python code, so only the extension can check for the signal.
    texts = repeat("研究生命的起源", 5_000_000)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)
        SEGMENTER.cut_batch(texts, threads)
    signal.signal(signal.SIGVTALRM, previous)
    assert next(texts, None) is not None


@pytest.mark.parametrize(
    ("texts", "threads", "error", "message"),
    [
        ("一句话", 1, TypeError, "not one str"),
        (["好", None], 2, TypeError, "NoneType"),
        (["好"], 0, InputError, "threads"),
        (["好"], 1.5, InputError, "threads"),
    ],
)
def test_cut_batch_rejects_invalid_arguments(texts, threads, error, message):
    with pytest.raises(error, match=message):
        SEGMENTER.cut_batch(texts, threads)

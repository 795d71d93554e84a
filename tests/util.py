"""Paths, Hypothesis strategies and helpers that several test modules share."""

from pathlib import Path
from queue import SimpleQueue
from threading import Thread

from hypothesis import strategies as st

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "tests" / "fixtures"

# At least one character of every CharacterType and of every class in Unicode's grapheme rules.
EDGE_CASE_CHARACTERS = (
    " \u3000\t\r\n\x85\0\u200b\xad中文三𠀀1２aZéＡℹあアー\u1100\u1161\u11a8가각，！.-/@:'#%·"
    "😀👩❤🇨🇳🏻\u0301\ufe0f\u20e3\u200c\u200d\u0600\u0d4e\u0903क\u094d\u1cf5\u0e33\U000e0067"
)
FRAGMENTS = ["http://", "www.", ".com", "//@", "1,000", "3.5", "研究", "生命", "北京大学", "我们", "\r\n"]


def texts(max_size=30):
    """Return a strategy for texts of up to `max_size` fragments: any Unicode, biased towards edge cases."""
    fragment = st.one_of(
        st.sampled_from(EDGE_CASE_CHARACTERS), st.sampled_from(FRAGMENTS), st.characters(codec="utf-8")
    )
    return st.lists(fragment, max_size=max_size).map("".join)


def cut_with_timeout(segmenter, text, timeout_seconds=60):
    """Return `segmenter.cut(text)`, or raise `queue.Empty`. A signal cannot interrupt compiled code."""
    results = SimpleQueue()
    Thread(target=lambda: results.put(segmenter.cut(text)), daemon=True).start()
    return results.get(timeout=timeout_seconds)


def words_from(text):
    """Return a strategy for lists of user words that occur in `text`."""
    span_strategy = st.tuples(st.integers(0, len(text)), st.integers(1, 12))
    return st.lists(span_strategy, max_size=6).map(
        lambda spans: [w for i, n in spans if (w := text[i : i + n].strip())]
    )

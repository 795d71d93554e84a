"""Small models, texts that reach every rule, and the invariants of a segmentation."""

from itertools import accumulate, pairwise
from pathlib import Path

from atheris import FuzzedDataProvider

from spacy_greedycws import Segmenter

FIXTURES = Path(__file__).parent.parent / "tests" / "fixtures" / "v1"
CASCADE, MORPHEMES = (Segmenter.load(FIXTURES / name) for name in ("cascade", "morphemes"))

FRAGMENTS = [
    *"研究生命的起源我们大学哈一三，。、 \t\n\r\0aZé09.,:/@#%-_+'\\\"１Ａ．",
    *"\u0301\u200d\ufe0f\u20e3\u3000\ufeff\ud800\U0010ffff😀🏽🇨각",
    *["研究生", "生命", "青岚记", "传统节日", "雾港", "QX-1型", "http://", "www.", "a.com", "3.5", "\r\n"],
]


def generate_text(data: FuzzedDataProvider, max_fragments: int) -> str:
    """Generate up to `max_fragments` fragments. Repetition lets short inputs exceed a 256-character block."""
    fragments = []
    for _ in range(data.ConsumeIntInRange(0, max_fragments)):
        choice = data.ConsumeIntInRange(0, 31)
        fragment = (
            chr(data.ConsumeIntInRange(0, 0x10FFFF)) if choice == 1 else data.PickValueInList(FRAGMENTS)
        )
        fragments.append(fragment * (data.ConsumeIntInRange(1, 300) if choice == 2 else 1))
    return "".join(fragments)


def check_segmentation(segmenter: Segmenter, text: str) -> list[str]:
    words = segmenter.cut(text)
    assert "".join(words) == text and all(words)
    assert segmenter.spans(text) == list(pairwise([0, *accumulate(map(len, words))]))
    assert all(text[start:end] == word for word, start, end in segmenter.search(text))
    assert len(segmenter.explain(text)) == max(len(text) - 1, 0)
    return words

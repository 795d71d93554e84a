"""Segment arbitrary text with arbitrary user entries, through each engine and the batch interfaces."""

from atheris import FuzzedDataProvider

from spacy_greedycws import Segmenter
from spacy_greedycws.batch.utf8_segmenter import Utf8Segmenter
from spacy_greedycws.cascade.model import Cascade

from .common import CASCADE, MORPHEMES, check_segmentation, generate_text

fixture_model = CASCADE.model
MODELS = [
    Segmenter.load().model,
    MORPHEMES.model,
    fixture_model.with_settings(threshold=9, beam=3, history=5),
    Cascade(
        fixture_model.alphabet, fixture_model.lexicon, None, fixture_model.scorer, fixture_model.settings
    ),
]
PATTERNS = [r"\d+.", r"(?s)..", r"\s?\S", r"[^a]*", r"\B"]


def test_one_input(raw: bytes) -> None:
    data = FuzzedDataProvider(raw)
    segmenter = Segmenter(data.PickValueInList(MODELS))
    text = generate_text(data, 60)
    for _ in range(data.ConsumeIntInRange(0, 6)):
        start = data.ConsumeIntInRange(0, len(text))
        if word := text[start : start + data.PickValueInList([1, 2, 3, 5, 9, 40, 200])].strip():
            match data.ConsumeIntInRange(0, 4):
                case 0 | 1:
                    segmenter.add_words([word], data.PickValueInList(["prefer", "always", "hint", "never"]))
                case 2:
                    segmenter.add_splits(
                        {word: [part for part in word if not part.isspace()]},
                        data.PickValueInList(["prefer", "always"]),
                    )
                case 3:
                    segmenter.remove_words([word])
                case _:
                    segmenter.add_patterns([data.PickValueInList(PATTERNS)])
    words = check_segmentation(segmenter, text)
    assert segmenter.cut_batch([text, "", text]) == [words, [], words]
    block = text.encode("utf-8", "ignore").decode() + "\n"
    plain, indexing = (
        Utf8Segmenter(segmenter.predictor, whitespace=False, stop_words=None, search=search)
        for search in (False, True)
    )
    assert "".join(plain.cut_lines(block, " ").decode().split()) == "".join(block.split())
    lines = ["|".join(word for word, _, _ in segmenter.search(line)) for line in block.split("\n")]
    assert indexing.cut_lines(block, "|").decode() == "\n".join(lines)

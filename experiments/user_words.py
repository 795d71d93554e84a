"""Measure each dictionary strength on a list of names: name recall, crossing errors, F1 and time."""

import time
from collections.abc import Callable
from itertools import groupby

import jieba

from benchmarks.measure import format_table
from benchmarks.options import DataDirectory, UseDevSets
from scripts.runner import run_script
from spacy_greedycws import Segmenter
from spacy_greedycws.corpus import read_tagged_sentences
from spacy_greedycws.evaluation import Spans, match_spans, score

_NAME_TAGS = {"nr", "nt", "nz"}  # people, organisations, and other proper names such as brands


def merge_names(sentence: list[tuple[str, str]]) -> list[tuple[str, bool]]:
    """Convert the (word, tag) pairs of `sentence` to (word, is_name), merging surname and given name."""
    words: list[tuple[str, bool]] = []
    for tag, run in groupby(sentence, key=lambda pair: pair[1]):
        parts = [word for word, _ in run]
        if tag == "nr" and len(parts) == 2:
            words.append(("".join(parts), True))
        else:  # a longer run of person tags does not mark where each name ends
            words += [(word, tag in _NAME_TAGS and (tag != "nr" or len(parts) == 1)) for word in parts]
    return [(word, is_name and len(word) > 1) for word, is_name in words]


def main(data: DataDirectory, dev: UseDevSets = False, lines: int = 4000) -> None:
    """Use the names in the first --lines lines of People's Daily, or in the last with --dev."""
    corpus = list(read_tagged_sentences(data / "peoples_daily/199801.txt.gz"))
    labelled = [merge_names(sentence) for sentence in (corpus[-lines:] if dev else corpus[:lines])]
    gold = [[word for word, _ in sentence] for sentence in labelled]
    texts = ["".join(words) for words in gold]
    words = [word for sentence in gold for word in sentence]
    is_name = [is_name for sentence in labelled for _, is_name in sentence]
    names = {word for word, selected in zip(words, is_name, strict=True) if selected}

    base = Segmenter.load()
    cut_functions: dict[str, Callable[[str], list[str]]] = {"no list": base.cut}
    for strength in "hint", "prefer", "always":
        cut_functions[strength] = (segmenter := Segmenter(base.model)).cut
        segmenter.add_words(names, strength)
    cut_functions["jieba"] = (baseline := jieba.Tokenizer()).lcut
    for name in sorted(names):
        baseline.add_word(name)

    seconds = dict.fromkeys(cut_functions, float("inf"))
    for label in [*cut_functions, *list(cut_functions)[:-1] * 20]:
        start = time.process_time()
        for text in texts:
            cut_functions[label](text)
        seconds[label] = min(seconds[label], time.process_time() - start)
    predicted = {label: list(map(cut, texts)) for label, cut in cut_functions.items()}
    matches = {
        label: match_spans(Spans.from_words(words), Spans.from_words([word for line in cut for word in line]))
        for label, cut in predicted.items()
    }
    rows = [
        [
            label,
            f"{100 * match.same[is_name].mean():.1f}",
            (match.crossed & ~matches["no list"].crossed).sum() if label != "jieba" else "-",
            match.crossed.sum(),
            f"{100 * score(gold, predicted[label]).f1:.2f}",
            f"{seconds[label] / seconds['no list']:.2f}",
        ]
        for label, match in matches.items()
    ]
    print(f"{len(names):,} names, which occur {sum(is_name):,} times in {len(words):,} words\n")
    print(
        format_table(
            ["", "names found, %", "new crossings", "all crossings", "F1, %", "time, no list = 1"], rows
        )
    )


if __name__ == "__main__":
    run_script(main)

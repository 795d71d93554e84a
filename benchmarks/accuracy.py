"""The accuracy of our model and of each installed baseline: F1, and the errors that a reader notices."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import mean
from typing import Annotated

from typer import Argument, Option

from scripts.runner import run_script
from spacy_greedycws.evaluation import Scores, score

from . import baselines
from .baselines import BaselineName, CutFunction
from .cases import find_violations, read_cases
from .data import Gold, read_gold_sets
from .measure import format_table
from .options import DataDirectory, ModelSource, UseDevSets
from .span_recall import AnnotatedText, read_annotated_texts


def score_gold_sets(cut: CutFunction, sets: dict[str, Gold]) -> list[Scores]:
    return [
        score(gold, (_align_words(text, cut(text)) for text in map("".join, gold))) for gold in sets.values()
    ]


def _align_words(text: str, words: Sequence[str]) -> list[str]:
    """Slice `text` at the boundaries of `words`: some baselines drop characters or change their case."""
    words = [word for word in words if word.strip()]
    if "".join(words) == text:
        return words
    slices, offset = [], 0
    for word in words:
        start = max(text.find(word, offset, offset + 2 * len(word)), offset)
        slices += [text[offset:start], text[start : start + len(word)]]
        offset = start + len(word)
    return [*slices, text[offset:]]


def format_accuracy_table(sets: dict[str, Gold], scores: dict[str, list[Scores]]) -> str:
    """Format a column for each of `sets`, then the means over simplified, traditional and all sets."""
    groups = {name: [name] for name in sets}
    groups["simplified"] = [name for name in sets if "trad." not in name]
    groups["traditional"] = [name for name in sets if "trad." in name]
    groups["mean"] = list(sets)

    def format_cell(set_scores: list[Scores], names: list[str]) -> str:
        selected = [result for name, result in zip(sets, set_scores, strict=True) if name in names]
        return f"{100 * mean(s.f1 for s in selected):.2f} / {mean(s.crossings for s in selected):.2f}"

    rows = [
        [name, *(format_cell(results, group) for group in groups.values())]
        for name, results in scores.items()
    ]
    return format_table(["F1 / crossing errors", *groups], rows)


def _predict_spans(cut: CutFunction, text: str) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, _align_words(text, cut(text))), initial=0)))


def measure_visible_errors(
    cut: CutFunction, sets: dict[str, list[AnnotatedText]], step: int = 1
) -> list[str]:
    """Return the number of cases that pass, then the span recall on every `step`-th text of `sets`."""
    cases = read_cases("sentences")
    pass_count = sum(not find_violations(case, _predict_spans(cut, case["text"])) for case in cases)
    cells = [f"{pass_count} of {len(cases)}"]
    for texts in sets.values():
        match_count = sum(len(spans.intersection(_predict_spans(cut, text))) for text, spans in texts[::step])
        cells.append(f"{match_count / sum(len(spans) for _, spans in texts[::step]):.1%}")
    return cells


def main(
    data: DataDirectory,
    more_peers: Annotated[list[BaselineName] | None, Argument(hidden=True)] = None,
    model: ModelSource = "default",
    dev: UseDevSets = False,
    peers: Annotated[list[BaselineName] | None, Option(help="The baselines to score. Default: all.")] = None,
) -> None:
    """Print F1 and crossing errors on the gold sets, then the share of names and idioms that are one word."""
    gold_sets, annotated = read_gold_sets(data, dev), read_annotated_texts(data, dev)
    names = [baselines.OUR_NAME, *map(str, [*(peers or BaselineName), *(more_peers or [])])]
    cuts = {name: baselines.load_cut_function(name, model) for name in names}
    print(
        format_accuracy_table(
            gold_sets, {name: score_gold_sets(cut, gold_sets) for name, cut in cuts.items()}
        )
    )
    rows = [
        [name, *measure_visible_errors(cut, annotated, 10 if name in baselines.SLOW_BASELINES else 1)]
        for name, cut in cuts.items()
    ]
    print(format_table(["segmenter", "everyday sentences", *annotated], rows))


if __name__ == "__main__":
    run_script(main)

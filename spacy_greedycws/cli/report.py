"""Format scores as a table, and segmentation errors as an HTML report."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..corpus import Sentence
from ..evaluation import AlignedSpan, Scores, align_segmentations

_MAX_TABLE_ROWS = 50
_MAX_SENTENCES = 200
_CONTEXT_LENGTH = 12  # characters on each side of an occurrence


class Occurrence(NamedTuple):
    line_number: int
    left_context: str
    right_context: str


class ErrorCollector:
    """Accumulate the segmentation errors that the report shows."""

    def __init__(self) -> None:
        self.counts: Counter[AlignedSpan] = Counter()
        self.sentences: list[tuple[int, list[AlignedSpan]]] = []  # with their line numbers
        self.crossings: dict[AlignedSpan, Occurrence] = {}  # the first occurrence of each
        self.incorrect_sentence_count = 0

    def record_errors(
        self, pairs: Iterable[tuple[Sentence, list[str]]]
    ) -> Iterator[tuple[Sentence, list[str]]]:
        """Yield `pairs` of a gold sentence and its predicted words, recording the spans that differ."""
        for gold, predicted in pairs:
            if gold.words != predicted and "".join(gold.words) == "".join(predicted):
                spans = align_segmentations(gold.words, predicted)
                self.counts.update(span for span in spans if span.reference != span.predicted)
                self._record_crossings(gold, spans)
                self.incorrect_sentence_count += 1
                if len(self.sentences) < _MAX_SENTENCES:
                    self.sentences.append((gold.line, spans))
            yield gold, predicted

    def _record_crossings(self, gold: Sentence, spans: list[AlignedSpan]) -> None:
        text, end = "".join(gold.words), 0
        for span in spans:
            start, end = end, end + sum(map(len, span.reference))
            if _classify_error(span) == "Crossing" and span not in self.crossings:
                left, right = text[max(start - _CONTEXT_LENGTH, 0) : start], text[end : end + _CONTEXT_LENGTH]
                self.crossings[span] = Occurrence(gold.line, left, right)


def _classify_error(span: AlignedSpan) -> str:
    # No boundary inside `span` is shared, so if both sides have several words, two of them cross.
    return "Split" if len(span.reference) == 1 else "Merged" if len(span.predicted) == 1 else "Crossing"


def format_score_table(scores: Scores) -> str:
    return "\n".join(f"{label:<26}{value:>10}" for label, value in _format_score_rows(scores))


def _format_score_rows(scores: Scores) -> list[tuple[str, str]]:
    rows = [
        ("Precision", scores.precision, ".2%"),
        ("Recall", scores.recall, ".2%"),
        ("F1", scores.f1, ".2%"),
        ("Crossings per 1,000 words", scores.crossings, ".2f"),
        ("OOV rate", scores.oov_rate, ".2%"),
        ("OOV recall", scores.oov_recall, ".2%"),
        ("IV recall", scores.iv_recall, ".2%"),
        ("Words new to the base", scores.base_oov_rate, ".2%"),
        ("Recall of those words", scores.base_oov_recall, ".2%"),
        ("Correct sentences", scores.sentence_accuracy, ".2%"),
        ("Sentences", scores.sentences, ","),
        ("Gold words", scores.gold_words, ","),
        ("Predicted words", scores.predicted_words, ","),
    ]
    return [(label, format(value, spec)) for label, value, spec in rows if value is not None]


def render_report(gold_name: str, system_name: str, scores: Scores, errors: ErrorCollector) -> str:
    """Render `scores` and `errors` as one HTML page, with no scripts and no external resources."""
    from jinja2 import Environment, FileSystemLoader

    loader = FileSystemLoader(os.path.dirname(__file__))
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    type_counts: Counter[str] = Counter()
    for span, count in errors.counts.items():
        type_counts[_classify_error(span)] += count
    crossings = Counter({span: errors.counts[span] for span in errors.crossings})
    return environment.get_template("report.html").render(
        gold_name=gold_name,
        system_name=system_name,
        rows=_format_score_rows(scores),
        errors=errors,
        most_common=errors.counts.most_common(_MAX_TABLE_ROWS),
        crossings=crossings.most_common(_MAX_TABLE_ROWS),
        type_counts=type_counts,
        classify_error=_classify_error,
    )

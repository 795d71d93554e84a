"""Summarize how two segmenters differ on a text, so that a user can judge a model without gold data."""

from collections import Counter
from collections.abc import Iterable

from ..evaluation import AlignedSpan, align_segmentations
from ..segmenter import Segmenter


def count_changes(before: Segmenter, after: Segmenter, texts: Iterable[str]) -> Counter[AlignedSpan]:
    """Count the minimal spans of `texts` that `before` (the reference) and `after` segment differently."""
    spans = (span for text in texts for span in align_segmentations(before.cut(text), after.cut(text)))
    return Counter(span for span in spans if span.reference != span.predicted)

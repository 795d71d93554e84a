"""The pkuseg CRF inside spaCy's `zh_core_web_sm`, which teaches the teacher our words' granularity."""

from collections.abc import Callable

import spacy

from spacy_greedycws.errors import InputError


def load_pkuseg(pipeline: str = "zh_core_web_sm") -> tuple[Callable[[str], list[str]], set[str]]:
    """Return the CRF's segmentation function, and the compounds that pkuseg would merge afterwards."""
    try:
        crf = spacy.load(pipeline).tokenizer.pkuseg_seg  # type: ignore[union-attr]
    except OSError, AttributeError:
        raise InputError(
            f"{pipeline} is not a pkuseg pipeline. Run: python -m spacy download zh_core_web_sm"
        ) from None
    crf.postprocesser.do_process = False
    return crf.cut, crf.postprocesser.other_words

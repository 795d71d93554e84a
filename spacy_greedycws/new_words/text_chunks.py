"""Convert raw text and its segmentation to arrays, in chunks of bounded size."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from ..core.predictor import Stage
from ..segmenter import Segmenter
from ..text.alphabet import to_code_points
from ..text.buffer import LOGIT_SCALE, GapState
from ..text.character_types import CHARACTER_TYPES, CharacterType  # type: ignore[attr-defined]
from ..text.chunking import split_into_chunks
from .lexicon_statistics import NOT_IN_LEXICON, LexiconStatistics, extract_ngrams
from .ngrams import NON_HAN_ID

CHUNK_LENGTH = 2_000_000  # in characters; memory use depends on this, not on the text length
_BLOCK_LENGTH = 1 << 16  # characters per call of the predictor
_MAX_LEXICON_WORD_LENGTH = 8
_DEFAULT_LOGIT, _MAX_LOGIT = np.float32(3), np.float32(8)
IS_HAN = np.isin(CHARACTER_TYPES, [CharacterType.HAN, CharacterType.NUMERAL])


class TextChunk(NamedTuple):
    """Element i of the last three arrays describes the gap before character i."""

    chars: np.ndarray  # the Han characters, with one NON_HAN_ID for each other run and at both ends
    boundaries: np.ndarray
    logits: np.ndarray  # positive for a boundary
    inside_lexicon_word: np.ndarray  # whether the gap is inside a predicted word of the lexicon


def iter_text_chunks(
    texts: Iterable[str], segmenter: Segmenter, statistics: LexiconStatistics
) -> Iterator[TextChunk]:
    """Segment `texts` with `segmenter`, and yield chunks of about CHUNK_LENGTH characters."""
    blocks: list[tuple[np.ndarray, ...]] = []
    length = 0
    for block in _iter_blocks(texts):
        code_points = to_code_points(block)
        is_han = IS_HAN[code_points]
        mask = is_han | np.roll(is_han, 1)
        boundaries, logits = _segment_block(block, segmenter)
        blocks.append((np.where(is_han, code_points, NON_HAN_ID)[mask], boundaries[mask], logits[mask]))
        if (length := length + len(blocks[-1][0])) >= CHUNK_LENGTH:
            yield _concatenate_blocks(blocks, statistics)
            blocks, length = [], 0
    if length:
        yield _concatenate_blocks(blocks, statistics)


def _segment_block(block: str, segmenter: Segmenter) -> tuple[np.ndarray, np.ndarray]:
    """Return, for the gap before each character of `block`, whether it is a boundary and its logit."""
    _, offsets, gaps, pretoken_logits = segmenter.predictor.predict_pretokens(block, Stage.POSTPROCESS)
    boundaries, logits = np.zeros(len(block) + 1, bool), np.zeros(len(block) + 1, np.float32)
    boundaries[offsets], logits[offsets] = gaps != GapState.NO_BOUNDARY, pretoken_logits / LOGIT_SCALE
    # A model without a boundary model has no logits, so derive them from its boundaries.
    logits += (logits == 0) * np.where(boundaries, _DEFAULT_LOGIT, -_DEFAULT_LOGIT)
    return boundaries[:-1], logits[:-1].clip(-_MAX_LOGIT, _MAX_LOGIT)


def _concatenate_blocks(blocks: list[tuple[np.ndarray, ...]], statistics: LexiconStatistics) -> TextChunk:
    padding = np.array([NON_HAN_ID], np.uint32), np.array([True]), np.zeros(1, np.float32)
    chars, boundaries, logits = map(np.concatenate, zip(padding, *blocks, strict=True))
    borders_non_han = (chars == NON_HAN_ID) | np.roll(chars == NON_HAN_ID, 1)
    logits[borders_non_han] = _MAX_LOGIT
    bounds = np.flatnonzero(boundaries)
    lengths = np.diff(bounds)
    inside_lexicon_word = ~boundaries & borders_non_han  # as in 2019年
    for length in range(2, _MAX_LEXICON_WORD_LENGTH + 1):
        starts = bounds[:-1][lengths == length]
        starts = starts[
            statistics.get_training_counts(extract_ngrams(chars, starts, length)) != NOT_IN_LEXICON
        ]
        inside_lexicon_word[starts[:, None] + np.arange(1, length)] = True
    return TextChunk(chars, boundaries, logits, inside_lexicon_word)


def _iter_blocks(texts: Iterable[str]) -> Iterator[str]:
    """Regroup `texts` into blocks of about _BLOCK_LENGTH, with a newline after each text and each block."""
    block: list[str] = []
    length = 0
    for text in texts:
        for part in split_into_chunks(text, _BLOCK_LENGTH):
            block += part, "\n"
            if (length := length + len(part) + 1) >= _BLOCK_LENGTH:
                yield "".join(block)
                block, length = [], 0
    yield "".join(block)

"""The word standard: the rules that turn the logits of the teacher's two heads into words."""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Self

import numpy as np

from ..core.engine import Engine
from ..core.predictor import Predictor, Stage
from ..text.alphabet import Alphabet
from ..text.buffer import GapState
from ..text.character_types import HAN_RANGES
from ..util.files import read_lines
from .examples import FINE_HEAD, STANDARD_HEAD
from .preprocessing import normalize_text

PHRASES_FILE = "phrases.txt.gz"
MAX_PHRASE_LENGTH = 8  # characters
# The standard head knows the granularity of our words. The fine head is better at ambiguities but splits
# suffixes, so its logit is weighted and clipped: it decides only where the standard head is uncertain.
_FINE_WEIGHT, _FINE_LIMIT = 0.5, 6
_LISTED_PAIR_THRESHOLD = 2  # a listed word of two characters is split only by a logit this high

_HAN = f"[{HAN_RANGES}]"
_HAN_PAIR = re.compile(f"{_HAN}{{2}}")
_NUMERAL = "[零〇一二三四五六七八九]"
# A match is merged into one word if there is a boundary at both its ends.
_SINGLE_WORD = re.compile(
    "|".join(
        [
            rf"({_HAN})\1(?!\1)({_HAN})\2",  # 干干净净
            rf"(?!一点一)(?:{_NUMERAL}|[十百千两])+点{_NUMERAL}+[万亿]*(?![十分刻])",  # 六点五万
            r"\d[\d.,]*[万亿]+",
            r"\d{4}年|\d\d?(?:月份?|日)|(?<=月)\d\d?号",
            "……+|——+",
        ]
    )
)
# The heads know little of other scripts, so between two such characters an undecided gap is a boundary.
_NON_HAN_PAIR = re.compile(f"[^{HAN_RANGES}〇](?=[^{HAN_RANGES}〇])")
_NAME_DOT = re.compile(f"(?<={_HAN})·(?={_HAN})")  # joins both its neighbours, or neither
# A number is split from its measure word. Only a magnitude, a date or a time may follow it within a word.
_DIGITS_BEFORE_MEASURE = re.compile(
    rf"\d[十百千万亿多余]*+(?![年月日号时点分世几])(?={_HAN})|(?<![月\d])\d+(?=号)"
)
# Numerals also begin many other words, such as 一起 and 四周, so only a whole word of this form is split.
_NUMERAL_WITH_MEASURE = re.compile(
    f"(?!{_NUMERAL}{{4}}年)第?[一二三四五六七八九十两几][一二三四五六七八九十百千万亿两几多余]*"
    "[个位名只条张本件种次遍趟天年岁斤吨米亩杯瓶碗盒袋箱份家所座间栋层辆架艘部篇首封句章页项场届批群双套颗粒根支把匹棵朵片枚倍人]"
)


class WordStandard:
    """A key of `thresholds` is merged if its ends are boundaries and no inner logit reaches its value."""

    def __init__(self, thresholds: Mapping[str, float]) -> None:
        self.thresholds = thresholds
        self._rule_predictor = Predictor(Engine(Alphabet()))

    @classmethod
    def load(cls, directory: Path) -> Self:
        """Read the phrases of the teacher in `directory`, and the pairs that every teacher merges."""
        lines = (line for line in read_lines(Path(__file__).with_name("pairs.txt")) if line[:1] != "#")
        thresholds = {
            phrase: _LISTED_PAIR_THRESHOLD if _HAN_PAIR.fullmatch(phrase) else math.inf
            for phrase in read_lines(directory / PHRASES_FILE)
        }
        return cls(thresholds | dict.fromkeys(" ".join(lines).split(), math.inf))

    def decode_words(
        self, sequence: str, gap_logits: np.ndarray, logit_bias: np.ndarray | float = 0
    ) -> list[str]:
        """Return the words of `sequence`, with each run of whitespace as one word.

        `gap_logits`, (n_gaps, 2), and `logit_bias`, (n_gaps,), index the gaps of `normalize_text(sequence)`.
        """
        fine_logits = gap_logits[:, FINE_HEAD].astype(np.float32).clip(-_FINE_LIMIT, _FINE_LIMIT)
        logits = gap_logits[:, STANDARD_HEAD] + _FINE_WEIGHT * fine_logits + logit_bias
        is_boundary = self._find_boundaries(normalize_text(sequence), logits)
        starts, gap_index = [], 0
        for offset, character in enumerate(sequence):
            starts_run = offset == 0 or character.isspace() != sequence[offset - 1].isspace()
            if starts_run or (not character.isspace() and is_boundary[gap_index]):
                starts.append(offset)
            gap_index += not character.isspace()
        return [sequence[start:end] for start, end in pairwise([*starts, len(sequence)])]

    def _find_boundaries(self, text: str, logits: np.ndarray) -> list[bool]:
        gaps = self._rule_predictor.predict_gaps(text, Stage.RULES)
        is_boundary = np.where(gaps == GapState.UNKNOWN, logits > 0, gaps == GapState.BOUNDARY).tolist()
        for match in _NON_HAN_PAIR.finditer(text):
            is_boundary[match.end()] |= bool(gaps[match.end()] == GapState.UNKNOWN)
        for match in _NAME_DOT.finditer(text):
            before, after = match.span()
            is_boundary[before] = is_boundary[after] = is_boundary[before] and is_boundary[after]
        for match in _DIGITS_BEFORE_MEASURE.finditer(text):
            is_boundary[match.end()] = True
            logits[match.end()] = math.inf  # or a listed pair would remove the boundary
        for start in range(len(text) - 1):
            if is_boundary[start]:
                end = self._find_phrase_end(text, is_boundary, logits, start)
                if (word := _SINGLE_WORD.match(text, start)) and is_boundary[word.end()]:
                    end = max(end, word.end())
                is_boundary[start + 1 : end] = [False] * (end - start - 1)
        for match in _NUMERAL_WITH_MEASURE.finditer(text):
            if is_boundary[match.start()] and is_boundary[match.end()]:
                is_boundary[match.end() - 1] = True
        return is_boundary

    def _find_phrase_end(self, text: str, is_boundary: list[bool], logits: np.ndarray, start: int) -> int:
        """Return the end of the longest phrase to merge at `start`, or `start + 1` if there is none."""
        for end in range(min(start + MAX_PHRASE_LENGTH, len(text)), start + 1, -1):
            threshold = is_boundary[end] and self.thresholds.get(text[start:end])
            if threshold and (threshold == math.inf or logits[start + 1 : end].max() < threshold):
                return end
        return start + 1

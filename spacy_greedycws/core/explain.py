"""Attribute each gap to the stage that decided it, by comparing the gap states after successive stages."""

from typing import NamedTuple

from ..text.buffer import GapState
from ..user.matcher import Matcher
from ..user.wordset import WordSet
from .predictor import Predictor, Stage

# In ascending priority: a word is attributed to the highest-priority reason among its gaps.
REASONS = RULE, USER_WORD, BOUNDARY_MODEL, SCORER, HINT, UNDECIDED = (
    "rule",
    "user word",
    "boundary model",
    "scorer",
    "hint",
    "undecided",
)
_UNKNOWN, _BOUNDARY = int(GapState.UNKNOWN), int(GapState.BOUNDARY)


class Decision(NamedTuple):
    """The decision on the gap before `text[offset]`. `cut` is true for a word boundary."""

    offset: int
    cut: bool
    reason: str  # one of REASONS


def explain_gaps(predictor: Predictor, text: str) -> list[Decision]:
    """Return a `Decision` for each inner gap of `text`, as `predictor` segments it."""
    after_rules, _ = predictor.predict_gap_states(text, Stage.RULES)
    _, after_boundary_model = predictor.predict_gap_states(text, Stage.BOUNDARY_MODEL)
    _, after_search = predictor.predict_gap_states(text, Stage.BEAM_SEARCH)
    forced, final = predictor.predict_gap_states(text, Stage.EXPLAIN)
    without_hints = final
    if (matcher := predictor.matcher) and matcher.hints.count:
        matcher_without_hints = Matcher(
            matcher.preferred, matcher.always, WordSet(), matcher.never, matcher.patterns
        )
        _, without_hints = predictor.with_matcher(matcher_without_hints).predict_gap_states(
            text, Stage.POSTPROCESS
        )
    decisions = []
    for offset in range(1, len(text)):
        is_boundary = final[offset] <= _BOUNDARY
        if is_boundary != (without_hints[offset] <= _BOUNDARY):
            reason = HINT
        elif forced[offset] != _UNKNOWN:
            reason = RULE if forced[offset] == after_rules[offset] else USER_WORD
        elif final[offset] != after_search[offset]:
            reason = RULE  # a mixed-script word, such as 卡拉OK
        elif after_boundary_model[offset] == final[offset] != _UNKNOWN:
            reason = BOUNDARY_MODEL
        else:
            reason = UNDECIDED if final[offset] == _UNKNOWN else SCORER
        decisions.append(Decision(offset, is_boundary, reason))
    return decisions

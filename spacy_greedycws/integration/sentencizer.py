"""The `greedycws_sentencizer` component, which finds sentences by Chinese punctuation."""

import re
from collections.abc import Container, Iterable, Iterator

from spacy.attrs import IDX
from spacy.language import Language
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from .doc_builder.factory import get_doc_builder_class

_TERMINATORS = "。｡！？!?﹗﹖‼⁇⁈⁉"
_DOTS = ".．…⋯"
_OPENERS = "“‘「『﹁﹃《〈（(【[［〔〖{｛«"
_CLOSERS = "”’」』﹂﹄》〉）)】]］〕〗}｝»"
_CLAUSE_SEPARATORS = "，,、；;：:"
_LINE_ENDS = "\n\r\v\f\x85\u2028\u2029"
_PUNCTUATION = re.compile(
    rf"(?P<title>《[^《》{_LINE_ENDS}]*》|〈[^〈〉{_LINE_ENDS}]*〉)"
    rf"|(?P<parenthetical>[（(][^（()）。{_LINE_ENDS}]*[）)])"
    rf"|(?P<terminator>[{_TERMINATORS}{_DOTS}]+)|(?P<line>[{_LINE_ENDS}]\s*)|(?P<quote>[\"＂])"
)
_ABBREVIATION = re.compile(r"(?<![A-Za-z])(?:[A-Za-z]|Mrs?|Ms|Dr|Prof|St|No|Fig|Vol|vs|al)\Z")
_ITEM_NUMBER = re.compile(r"[\d.]+|[一二三四五六七八九十]+")
_QUOTED_WORD_SUFFIX = re.compile("的(?![确確士])|地一[声聲]")  # 他“啊！”的一声
_SPACE = re.compile(r"\s*")


class ChineseSentencizer(Sentencizer):
    """spaCy's `Sentencizer` with Chinese rules. Scoring, serialization and `overwrite` are inherited."""

    def predict(self, docs: Iterable[Doc]) -> list[list[bool]]:
        """Return, for each token of each of `docs`, whether it starts a sentence."""
        predictions, builder = [], get_doc_builder_class()()
        for doc in docs:
            offsets = doc.to_array(IDX).tolist()
            text = builder.get_unannotated_text(doc) or doc.text  # `Doc.text` would dominate the run time
            starts = {0, *_find_sentence_starts(text, set(offsets))}
            predictions.append([offset in starts for offset in offsets])
        return predictions


@Language.factory(
    "greedycws_sentencizer",
    assigns=["token.is_sent_start", "doc.sents"],
    default_config={"overwrite": False},
    default_score_weights={"sents_f": 1.0, "sents_p": 0.0, "sents_r": 0.0},
)
def make_sentencizer(nlp: Language, name: str, overwrite: bool) -> ChineseSentencizer:
    return ChineseSentencizer(name, overwrite=overwrite)


def _find_sentence_starts(text: str, token_starts: Container[int]) -> Iterator[int]:
    """Yield the start offset of each sentence of `text` but the first. Each is one of `token_starts`.

    Whitespace belongs to the preceding sentence.
    """
    start = offset = _skip_whitespace(text, 0)
    is_quoted = False  # whether the next straight quote is a closing quote
    while punctuation := _PUNCTUATION.search(text, offset):
        offset = punctuation.end()
        match punctuation.lastgroup:
            case "quote":
                is_quoted = not is_quoted
                continue
            case "line":
                is_quoted = False
                last = punctuation.start() - 1
                while text[last].isspace():
                    last -= 1
                is_end = text[last] not in _CLAUSE_SEPARATORS
            case "terminator":
                while offset < len(text):
                    if is_quoted and text[offset] in '"＂':
                        is_quoted = False
                    elif text[offset] not in _CLOSERS + _TERMINATORS + "…" and not _is_closing_single_quote(
                        text, offset
                    ):
                        break
                    offset += 1
                # Punctuation that ends a longer token, such as the user word "Yahoo!", is no terminator.
                is_end = punctuation.start() in token_starts and _is_sentence_end(
                    text, start, punctuation, offset
                )
            case _:  # a title or parenthetical has no terminator, unless the latter is the whole sentence
                is_end = (
                    punctuation.lastgroup == "parenthetical"
                    and punctuation.start() == start
                    and text[offset - 2] in _TERMINATORS
                )
        following = _skip_whitespace(text, offset)
        # A closing and an opening quote can form one token.
        if following not in token_starts and text.startswith('""', offset - 1):
            following += 1
        if is_end and following in token_starts and text[following] not in _CLAUSE_SEPARATORS:
            yield (start := following)


def _is_sentence_end(text: str, start: int, punctuation: re.Match[str], end: int) -> bool:
    """Return whether `text[start:end]` is a sentence. `end` follows `punctuation` and its closers."""
    first, following = punctuation.start(), text[end : end + 1]
    is_closed = end > punctuation.end()
    if is_closed and _QUOTED_WORD_SUFFIX.match(text, end):
        return False
    if punctuation[0].strip(_DOTS):
        return True
    if first == start or text[first - 1] in _OPENERS + _CLAUSE_SEPARATORS:
        return is_closed
    if punctuation[0] not in ".．":
        # An ellipsis may mark a stammer (我……我) or shorten a list (梨……等).
        return is_closed or not (following == text[first - 1] or text.startswith("等", end))
    # A single dot also occurs in 3.5, a.txt, 迈克尔.乔丹, "Mr. Li" and "1. 概述".
    return is_closed or not (
        not following.isspace()
        or _ABBREVIATION.search(text, max(first - 4, 0), first)
        or (first - start < 12 and _ITEM_NUMBER.fullmatch(text, start, first))
        or text[end + 1 : end + 2].islower()
    )


def _is_closing_single_quote(text: str, offset: int) -> bool:
    return text[offset] == "'" and not text[offset + 1 : offset + 2].isalnum()


def _skip_whitespace(text: str, offset: int) -> int:
    return _SPACE.match(text, offset).end()  # type: ignore[union-attr]

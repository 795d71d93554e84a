"""Annotate raw sentences for the teacher with the tags and entities of a spaCy pipeline.

The pipeline learned from news, and in narrative it takes many personal names for nouns or places. So a label
is masked unless the word lists, or the word's other occurrences, make it credible.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from spacy_greedycws.teacher.examples import BOTH_HEADS, FINE_HEAD, MASKED, create_example
from spacy_greedycws.teacher.tags import ORGANIZATION, PERSON, PLACE, TAG_IDS

from .lists import read_cedict, read_jieba, read_list
from .names import TITLES
from .substitution import INHERITED, AnnotatedSentence, Slot

_NAME_TYPES = {"PERSON": PERSON, "PER": PERSON, "GPE": PLACE, "LOC": PLACE, "FAC": PLACE, "ORG": ORGANIZATION}
_OTHER_NAMES = {"EVENT", "LANGUAGE", "LAW", "NORP", "PRODUCT", "WORK_OF_ART", "DATE"}
_COMPANY_SUFFIXES = ("公司", "集团", "企业", "银行", "厂")
_MIN_PERSON_RATE = 0.4
_MIN_SURNAME_COUNT = 10
_SPEECH_MARKERS = {"：", ":"}


class Token(NamedTuple):
    word: str
    tag: str
    entity_type: str


def tag_sentences(nlp: Language, sentences: Sequence[Sequence[str]]) -> list[list[Token]]:
    """Run `nlp` on each list of words in `sentences`."""
    docs = nlp.pipe(Doc(nlp.vocab, list(words), [False] * len(words)) for words in sentences)
    return [[Token(token.text, token.tag_, token.ent_type_) for token in doc] for doc in docs]


class Annotator:
    """`sentences` are all the tagged sentences, whose words vote on which of them are personal names."""

    def __init__(self, sentences: Sequence[Sequence[Token]], list_directory: Path) -> None:
        self.dictionary, self.jieba = read_cedict(), read_jieba()
        surname_counts = read_list(list_directory, "surnames_*")
        self.surnames = {name for name, count in surname_counts.items() if count >= _MIN_SURNAME_COUNT}
        self.divisions = read_list(list_directory, "places_divisions")
        self.transliterated = read_list(list_directory, "names-transliterated_*")
        self.given_names = read_list(list_directory, "givennames_*")
        tokens = list(chain.from_iterable(sentences))
        self.counts = Counter(token.word for token in tokens)
        votes = Counter(token.word for token in tokens if token.entity_type == "PERSON")
        self.people = {
            word
            for word, vote_count in votes.items()
            if (len(word) > 1 and word.isalpha()) or "·" in word[1:-1]
            if vote_count >= _MIN_PERSON_RATE * self.counts[word] and word not in TITLES
        }

    def annotate_sentence(self, tokens: Sequence[Token], is_narrative: bool) -> AnnotatedSentence:
        words = [token.word for token in tokens]
        spans = list(pairwise(accumulate(map(len, words), initial=0)))
        tags = [self._select_tag(token, is_narrative) for token in tokens]
        example = create_example(words, [], tags)
        example.gap_targets[1:-1] = INHERITED
        slots = []
        for index, (token, tag, (start, end)) in enumerate(zip(tokens, tags, spans, strict=True)):
            next_token = tokens[index + 1] if index + 1 < len(tokens) else Token("", "", "")
            if tag == PERSON and len(token.word) > 1:
                example.gap_targets[start + 1 : end] = 0 if self.counts[token.word] > 1 else MASKED
                if index == 0 or not self._is_lone_surname(tokens[index - 1], token):
                    slots.append(Slot(start, end, PERSON))
            elif token.word in ("他", "她"):
                slots.append(Slot(start, end, PERSON))
            elif self._is_lone_surname(token, next_token):  # probably the start of a name that was split
                example.gap_targets[end : end + 3] = example.tag_ids[start : end + 2] = MASKED
            # The initial teacher attaches the verb 道 to the speaker's name.
            if token.word.endswith("道") and next_token.word in _SPEECH_MARKERS:
                example.gap_targets[end - 1] = MASKED
                if token.word == "道":
                    example.tag_ids[start] = TAG_IDS["VV"]
                    if slots and slots[-1].end == start:
                        example.gap_targets[start] = 1
        companies = list(_find_companies(tokens, spans))
        people = [
            slot for slot in slots if all(c.end <= slot.start or slot.end <= c.start for c in companies)
        ]
        return AnnotatedSentence(example, sorted(people + companies))

    def annotate_gold(
        self, words: Sequence[str], entities: Sequence[tuple[int, int, str]]
    ) -> AnnotatedSentence:
        """Use `words` as the fine head's targets, and `entities`, (start, end, type), as gold names."""
        example = create_example(words, [FINE_HEAD])
        example.gap_targets[1:-1][example.gap_targets[1:-1] == MASKED] = INHERITED
        bounds, slots = set(accumulate(map(len, words), initial=0)), []
        for start, end, entity_type in entities:
            if entity_type == "PER":
                example.tag_ids[start:end] = TAG_IDS[PERSON]
                if end - start <= 3 and self._starts_with_surname(example.text[start:end]):
                    example.gap_targets[start + 1 : end, BOTH_HEADS] = 0
                slots.append(Slot(start, end, PERSON))
            elif bounds.isdisjoint(range(start + 1, end)) and end - start > 1:
                example.tag_ids[start:end] = TAG_IDS[_NAME_TYPES[entity_type]]
        return AnnotatedSentence(example, slots)

    def _select_tag(self, token: Token, is_narrative: bool) -> str | None:
        word, tag, entity_type = token
        is_common = word in self.dictionary
        flag = self.jieba[word].tag if word in self.jieba else ""
        can_be_person = not is_common or flag.startswith("nr") or (is_narrative and flag != "ns")
        if word in self.people and can_be_person and (tag == "NR" or not is_common):
            return PERSON
        if tag != "NR":
            is_doubtful = word in self.people or (not is_common and self._resembles_name(word))
            return tag if tag in TAG_IDS and not is_doubtful else None
        if word in self.divisions or (flag == "ns" and is_common and entity_type != "PERSON"):
            return PLACE
        if entity_type == "PERSON":
            return PERSON if (can_be_person if len(word) > 1 else word in self.surnames) else None
        if is_narrative and not is_common:
            return None
        return _NAME_TYPES.get(entity_type, "NR" if entity_type in _OTHER_NAMES else None)

    def _resembles_name(self, word: str) -> bool:
        is_listed = word in self.transliterated or word in self.given_names
        return is_listed or (2 <= len(word) <= 3 and (self._starts_with_surname(word) or word[0] in "阿小老"))

    def _starts_with_surname(self, word: str) -> bool:
        return word[0] in self.surnames and word[1:] not in TITLES

    def _is_lone_surname(self, token: Token, next_token: Token) -> bool:
        if token.word not in self.surnames or next_token.word in TITLES or not next_token.word.isalpha():
            return False
        is_name_part = token.tag == "NR" or token.entity_type == "PERSON"
        return is_name_part or (token.tag in ("NN", "JJ", "VA") and next_token.tag in ("NR", "NN", "JJ"))


def _find_companies(tokens: Sequence[Token], spans: Sequence[tuple[int, int]]) -> Iterator[Slot]:
    for entity_type, group in groupby(range(len(tokens)), lambda index: tokens[index].entity_type):
        indices = list(group)
        if entity_type == "ORG" and tokens[indices[-1]].word.endswith(_COMPANY_SUFFIXES):
            yield Slot(spans[indices[0]][0], spans[indices[-1]][1], ORGANIZATION)
        elif not entity_type:
            for index in indices:
                if tokens[index].word in ("公司", "企业") and (
                    index == 0 or tokens[index - 1].tag in ("PU", "P")
                ):
                    yield Slot(*spans[index], ORGANIZATION)

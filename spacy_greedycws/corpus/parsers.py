"""Parsers for the text formats of a corpus. Each converts (line number, line) pairs to sentences."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, chain, groupby, islice

from ..errors import Parameter
from .sentence import Sentence

type Lines = Iterable[tuple[int, str]]
type _Rows = list[tuple[int, list[str]]]

# People's Daily brackets compounds, [[中央/n 电台/n]nt 大楼/n]ns, and may have paragraph IDs.
# The Sinica corpus writes 我們(Nh), with features such as [+nom] after the tag.
_TAG = r"[A-Za-z][A-Za-z0-9-]*+"
TAGGED_WORD = re.compile(
    rf"(?<!\S)\[{{0,9}}(\S{{1,200}}?)"
    rf"(?:[/_#|]({_TAG})(?:\]/?[A-Za-z]*+){{0,9}}+|\(([A-Za-z][\w-]*+)\)(?:\[\+\w++\])*+)(?!\S)"
)
_PARAGRAPH_ID = re.compile(r"\s*\d{8}-\d\d-\d{3}-\d{3}/m")
_CSV_FIELDS = re.compile(r'[^!-~]++[0-9]*+[,;][A-Za-z][-.,;\w]*+|".+"')
_INDEXED_CHARACTER = re.compile(r".[0-9]+")
_CHARACTER_TAG = re.compile(r"O|[0-9]+|[BMIESLU][0-9]?(?:[-_].+)?")  # an entity tag, or a position in a word
_TAG_SCHEME_SAMPLE_SIZE = 100  # sentences


class MalformedLine(Exception):
    """A parse error. The reader converts it to an `InputError` with the file name."""

    def __init__(self, line_number: int, *message_parts: str | Parameter) -> None:
        self.line_number, self.message_parts = line_number, message_parts


def parse_text(lines: Lines) -> Iterator[Sentence]:
    return (Sentence(line_number, words) for line_number, line in lines if (words := line.split()))


def parse_jsonl(lines: Lines) -> Iterator[Sentence]:
    """Parse `lines` of JSON: a list of words, alone or under "words" or "tokens", as `cut` writes it."""
    for line_number, line in lines:
        if not line.strip():
            continue
        try:
            record = json.loads(line.strip())
        except ValueError, RecursionError:
            raise MalformedLine(
                line_number, "expected one complete JSON value on the line. Check ", Parameter("format"), "."
            ) from None
        fields = record if isinstance(record, dict) else {"words": record}
        words = fields.get("words", fields.get("tokens"))
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise MalformedLine(line_number, 'expected a list of strings under "words" or "tokens".')
        yield _align_with_text(line_number, " ".join(words).split(), str(fields.get("text", "".join(words))))


def _align_with_text(line_number: int, words: list[str], text: str) -> Sentence:
    """Create the sentence of `words`, with spaces where `text` has whitespace."""
    chunks = text.split()
    if "".join(words) != "".join(chunks):
        raise MalformedLine(
            line_number, 'the joined words must equal "text". Segment without search mode or stop words.'
        )
    chunk_ends = set(accumulate(map(len, chunks[:-1])))
    spaces = [end in chunk_ends for end in accumulate(map(len, words))]
    return Sentence.from_tokens(line_number, words, [""] * len(words), spaces)


def parse_columns(lines: Lines) -> Iterator[Sentence]:
    """Parse `lines` of one word each, with an optional tag in column 2. An empty line ends a sentence.

    Column 1 may instead have a character and its index in its word, as in the Weibo NER corpus: 湖0, 边1.
    """
    paragraphs = _split_columns(lines)
    sample = list(islice(paragraphs, _TAG_SCHEME_SAMPLE_SIZE))
    if not sample:
        return
    tokens, *tag_columns = zip(*(cells for rows in sample for _, cells in rows), strict=True)
    if _are_indexed_characters(tokens):
        yield from map(_join_indexed_characters, chain(sample, paragraphs))
        return
    # One sentence of single-character words is no evidence, so these checks take the entire sample.
    for tags in tag_columns:
        _validate_word_tags(sample[0][0][0], tokens, tags)
        _validate_no_entity_tags(sample[0][0][0], tokens, tags)
    for rows in chain(sample, paragraphs):
        line_number = rows[0][0]
        words, tags = zip(*((cells[0], "".join(cells[1:2])) for _, cells in rows), strict=True)
        if len(words) > 1:
            _validate_word_tags(line_number, words, tags)
        yield Sentence(line_number, list(words), list(tags) if any(tags) else ())


def _split_columns(lines: Lines) -> Iterator[_Rows]:
    """Yield the (line number, cells) pairs of each sentence of `lines`."""
    n_columns = 0
    for paragraph in _split_paragraphs(lines):
        rows = [(line_number, line.split()) for line_number, line in paragraph]
        for line_number, cells in rows:
            if not "".join(cells[1:]).isascii() or _CSV_FIELDS.fullmatch(cells[0]):
                raise MalformedLine(
                    line_number,
                    "expected a bare word, a tab or space, and a tag. Check ",
                    Parameter("format"),
                    ".",
                )
            if len(cells) != (n_columns := n_columns or len(cells)):
                raise MalformedLine(
                    line_number, f"expected {n_columns} columns as in the first line, got {len(cells)}."
                )
        yield rows


def _are_indexed_characters(tokens: Sequence[str]) -> bool:
    # Numbers and codes such as A4 match too, so some match must not be ASCII.
    matches = list(filter(_INDEXED_CHARACTER.fullmatch, tokens))
    return 2 * len(matches) > len(tokens) and not "".join(matches).isascii()


def _join_indexed_characters(rows: _Rows) -> Sentence:
    """Join the characters in column 1 of `rows` into words. The tags are of characters, and are dropped."""
    words: list[list[str]] = []
    for line_number, (token, *_) in rows:
        character, index = token[0], token[1:]
        if index == "0":
            words.append([character])
        elif words and index == str(len(words[-1])):
            words[-1].append(character)
        else:
            expected = f"0 or {len(words[-1])}" if words else "0"
            raise MalformedLine(
                line_number,
                f"expected a character and its index in the word, {expected}, got {token[:30]!r}.",
            )
    return Sentence(rows[0][0], list(map("".join, words)))


def _validate_word_tags(line_number: int, tokens: Sequence[str], tags: Sequence[str]) -> None:
    """Raise `MalformedLine` if `tokens` and their `tags` describe characters, and not words."""
    if tokens[0][1:] == "0" and _are_indexed_characters(tokens):
        raise MalformedLine(
            line_number,
            "expected words, got characters with their indices in words. Put one on each line, in a file of "
            "their own, and pass ",
            Parameter("format", "columns"),
            ".",
        )
    are_characters = all(len(token) == 1 for token in tokens)
    positions = set(map(_parse_position_tag, tags) if are_characters else tags)
    if "B" in positions and positions & set("EI") and positions <= set("BMIES"):
        raise MalformedLine(
            line_number,
            "these are BMES tags. Put one on each line and pass ",
            Parameter("format", "bmes"),
            ".",
        )


def _validate_no_entity_tags(line_number: int, tokens: Sequence[str], tags: Sequence[str]) -> None:
    """Raise `MalformedLine` if all `tokens` are single characters whose `tags` are not parts of speech."""
    # M alone is also the Penn Chinese Treebank's tag for a measure word.
    if (
        all(len(token) == 1 for token in tokens)
        and all(map(_CHARACTER_TAG.fullmatch, tags))
        and set(tags) != {"M"}
    ):
        raise MalformedLine(
            line_number,
            f"expected words, got single characters with tags such as {tags[0]!r}. "
            "Entity tags do not give word boundaries. Use a segmented corpus.",
        )


def parse_pos(lines: Lines) -> Iterator[Sentence]:
    for line_number, line in lines:
        if paragraph_id := _PARAGRAPH_ID.match(line):
            line = line[paragraph_id.end() :]
        pairs, items = TAGGED_WORD.findall(line), line.split()
        if len(pairs) != len(items):
            item = next(item for item in items if not TAGGED_WORD.match(item))
            raise MalformedLine(
                line_number,
                f"expected word/POS, got {item[:30]!r}. Correct it, or check ",
                Parameter("format"),
                ".",
            )
        if pairs:
            words, tags, bracketed = zip(*pairs, strict=True)
            if any(bracketed):
                tags = tuple(map(max, tags, bracketed, strict=True))  # one of each pair is empty
            if len(words) > 1:
                _validate_word_tags(line_number, words, tags)
                _validate_no_entity_tags(line_number, words, tags)
            yield Sentence(line_number, list(words), tags)


def parse_bmes(lines: Lines) -> Iterator[Sentence]:
    """Parse `lines` of one character and its position tag. With only B and I, a word ends at the next B."""
    paragraphs = _split_paragraphs(lines)
    sample = list(islice(paragraphs, _TAG_SCHEME_SAMPLE_SIZE))
    positions = {_parse_position_tag(line.split()[-1]) for rows in sample for _, line in rows}
    has_end_tags = "E" in positions or "I" not in positions
    for rows in chain(sample, paragraphs):
        words: list[str] = []
        in_word = False
        for line_number, line in rows:
            *fields, tag = line.split()
            if not fields and line[0].isspace() and tag in ("S", "B"):  # the character is itself a space
                continue
            position = _parse_position_tag(tag)
            if not _has_character_in_first_column(fields) or position not in ("B", "M", "I", "E", "S"):
                raise MalformedLine(
                    line_number, "expected a character and B, M, I, E or S. Check ", Parameter("format"), "."
                )
            is_start = position in "BS"
            if in_word == is_start and (has_end_tags or not is_start):
                expected = "M, I or E inside a word" if in_word else "B or S at the start of a word"
                raise MalformedLine(line_number, f"expected {expected}, got {tag}.")
            words.append(fields[0] if is_start else words.pop() + fields[0])
            in_word = position in "BMI"
        if in_word and has_end_tags:
            raise MalformedLine(line_number, "the sentence ends inside a word: expected E or S.")
        yield Sentence(rows[0][0], words)


def _has_character_in_first_column(fields: list[str]) -> bool:
    """Return False if `fields` is empty, starts with a row number, or has an indexed character (湖0)."""
    if not fields or (fields[0].isdecimal() and not "".join(fields[1:]).isascii()):
        return False
    return fields[0].isascii() or not _INDEXED_CHARACTER.fullmatch(fields[0])


def _parse_position_tag(tag: str) -> str:
    return tag.partition("-")[0].upper()


def parse_conllu(lines: Lines) -> Iterator[Sentence]:
    """Parse `lines` of CoNLL-U or CoNLL-X. ID 1 starts a sentence, so empty lines are ignored."""
    start = 0
    tokens: list[str] = []
    tags: list[str] = []
    spaces: list[bool] = []
    token_end, space_after_token = 0, False  # from the range line of a multi-word token
    for line_number, line in lines:
        line = line.strip()
        if not line or line[0] == "#":
            continue
        columns = line.split("\t" if "\t" in line else None)
        if len(columns) != 10:
            raise MalformedLine(
                line_number, f"expected 10 columns, got {len(columns)}. Check ", Parameter("format"), "."
            )
        space = "SpaceAfter=No" not in columns[9].split("|")
        # A range of words, or an empty node.
        if span := re.fullmatch(r"(\d{1,9})([-.])(\d{1,9})", columns[0]):
            if span[2] == "-":
                token_end, space_after_token = int(span[3]), space
            continue
        if columns[0] == "1":
            if tokens:
                yield Sentence.from_tokens(start, tokens, tags, spaces)
            start, tokens, tags, spaces = line_number, [], [], []
        if columns[0] != str(len(tokens) + 1) or not columns[1]:
            raise MalformedLine(line_number, f"expected ID {len(tokens) + 1} and a word, got {columns[:2]}.")
        tokens.append(columns[1])
        tags.append(next((tag for tag in columns[3:5] if tag != "_"), ""))
        spaces.append(space_after_token and len(tokens) == token_end if token_end else space)
        if len(tokens) >= token_end:
            token_end = 0
    if tokens:
        yield Sentence.from_tokens(start, tokens, tags, spaces)


def _split_paragraphs(lines: Lines) -> Iterator[list[tuple[int, str]]]:
    return (list(rows) for has_text, rows in groupby(lines, lambda row: bool(row[1].strip())) if has_text)

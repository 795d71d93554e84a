"""Read user dictionaries, stop lists and other word lists, by the rules in docs/dictionaries.md."""

import csv
import math
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import Literal, NamedTuple, get_args

from ..errors import InputError, LimitError, Parameter
from ..limits import MAX_LIST_LINES
from ..text.character_types import HAN_RANGES
from ..util.files import Source, get_display_name, read_blocks
from ..util.spreadsheets import unescape_formula
from .entries import STRENGTHS, Entries, parse_strength
from .patterns import compile_pattern

type ListFormat = Literal["plain", "tsv", "csv", "jieba", "hanlp", "tagged", "sogou", "rime"]
type Column = int | str  # a position, from 1, or a heading
type _Record = tuple[int, tuple[str, ...]]  # a line number, from 1, and the cells of that line

_SUFFIX_FORMATS: dict[str, ListFormat] = {".csv": "csv", ".tsv": "tsv", ".yaml": "rime", ".yml": "rime"}
_WORD_HEADINGS = "word words term terms token keyword keywords entry stopword stopwords name".split()
_WORD_HEADINGS += "词 词语 词汇 单词 词条 词名 术语 关键词 停用词 名称 詞 詞語 詞彙 單詞 詞條 名稱".split()
_ATTRIBUTE_HEADINGS = "freq frequency count tf df idf weight score tag pos flag nature attr strength".split()
_ATTRIBUTE_HEADINGS += "词频 频率 频次 频数 次数 权重 词性 詞頻 頻率 頻次 頻數 次數 權重 詞性".split()
_HEADINGS = [*_WORD_HEADINGS, *_ATTRIBUTE_HEADINGS, *"id index 序号 编号 排名 拼音 备注 序號 編號".split()]

# Repetitions are possessive or bounded, so that matching takes linear time.
_HAN = f"[{HAN_RANGES}]"
_NUMBER = r"[-+]?+\.?+\d++(?:[,.]\d++)*+(?:[eE][-+]?+\d++)?+"
# Tags that are neither English words nor units. From PKU, jieba, HanLP, LAC, CTB and Universal Dependencies.
_COMMON_TAG = r"(?:[nv]|n[rstzxw][a-z\d]{0,2}|vn|eng|N[NRSTZ]|VV|NOUN|PROPN|VERB|ORG|PER|LOC)"
_TAG = rf"(?:[a-z][a-z_']*+\d?+|{_COMMON_TAG})"
_ANY_TAG = rf"(?:{_TAG}|[A-Z][A-Z_]++|[A-Z][a-z]?+)"  # only beside a frequency: `维生素 C` is one word
_TAG_ONLY = rf"(?<![A-Za-z])\s++({_TAG})|\s++({_COMMON_TAG})"  # `machine learning` is one word
_VALUE = rf"{_NUMBER}|{_COMMON_TAG}|{'|'.join(STRENGTHS)}|split|pattern"  # neither a word nor a heading
_WORD = r"(\S++(?:\s++\S++)*?)"
_GRAMMARS = {  # the groups are the cells; a line that does not match is one word
    "jieba": rf"{_WORD}(?:\s++({_NUMBER})(?:\s++({_ANY_TAG}))?|{_TAG_ONLY})",
    "hanlp": rf"{_WORD}(?:\s++({_ANY_TAG})\s++({_NUMBER})(?:\s++{_TAG}\s++{_NUMBER}){{0,20}}+|{_TAG_ONLY})",
    "tagged": r"(.+)/([A-Za-z]\w*+)",
    "sogou": r"(?:'[a-z]++)++\s++(.++)",
}
_COLUMNS: dict[ListFormat, str] = {  # a line that matches cannot be one word
    "csv": rf'[^\W\d]"?\s*+([,;，；|:：])\s*+"?(?:{_VALUE}|{"|".join(_HEADINGS)})"?\s*+(?:\1|$)|^"\w++"$',
    "sogou": rf"^(?:'[a-z]++)++\s++{_HAN}",
    "hanlp": rf"(?:{_HAN}\s++{_TAG}|\S\s++{_COMMON_TAG})\s++{_NUMBER}$",
    "jieba": rf"{_HAN}\s++(?:{_NUMBER}(?:\s++{_ANY_TAG})?|{_TAG})$|\S\s++{_COMMON_TAG}$",
    "tagged": rf"{_HAN}/(?:{_COMMON_TAG}|[ai]|a[dn]|[A-Z_]{{4,}}+)$",
}
_SEVERAL_WORDS = rf"{_HAN}(?:[,;|].|(?:[\s，、；]++{_HAN}++){{2}}|/[a-z]++\s|(?:\s++[a-z\d.]++){{3}})"
# Such a line may be a phrase, as `哈利 波特` is, so only a file of nothing else is refused.
_TWO_WORDS = rf"^(?:\d++[\s.、]|[a-z]++'\S++\s)\s*+{_HAN}|(?<![A-Za-z\s])[\s，、；]\s*+{_HAN}++$|{_HAN}[,;]$"
_find_separator = re.compile(r'[\s,;，；、|:："/]').search
_UNKNOWN_LAYOUT = "expected one word, got several words or unknown columns"


class Row(NamedTuple):
    line_number: int
    word: str
    frequency: float | None = None
    tag: str = ""
    entry_type: str = ""  # a strength, "split" or "pattern", if the line names one
    parts: Sequence[str] = ()  # of a split


_create_row = partial(tuple.__new__, Row)  # unlike `Row(...)`, this runs no Python code


class _LineError(Exception):
    """The arguments are a line number, a cause, and each `Parameter` that would resolve it."""


def read_word_list(
    path: Source, encoding: str = "utf-8", *, format: ListFormat | None = None, column: Column | None = None
) -> frozenset[str]:
    """Return the words of the list `path`, such as stop words. See `Segmenter.load_dictionary`."""
    return frozenset(row.word for row in read_rows(path, encoding, format, column, suggest_parameters=True))


def read_dictionary(
    path: Source, format: ListFormat | None, encoding: str, strength: str | None, column: Column | None
) -> Entries:
    """Return the entries of the list `path`. `strength` applies to the entries that specify none."""
    entries, default_code = Entries(), parse_strength(strength or "prefer")
    for row in read_rows(path, encoding, format, column, suggest_parameters=True):
        try:
            if row.entry_type == "split":
                entries.add_split(row.word, row.parts, always=strength == "always")
            elif row.entry_type == "pattern":
                entries.patterns.append(compile_pattern(row.word))
            else:
                entries.add_word(row.word, parse_strength(row.entry_type) if row.entry_type else default_code)
        except InputError as error:
            raise error.with_location(get_display_name(path), row.line_number) from None
    return entries


def read_rows(
    path: Source,
    encoding: str | None = None,
    format: ListFormat | None = None,
    column: Column | None = None,
    *,
    frequency_heading: str = "frequency",
    suggest_parameters: bool = False,
) -> Iterator[Row]:
    """Yield the entries of `path`. Under a header, `frequency_heading` has priority for `Row.frequency`.

    `suggest_parameters` lets errors advise `format` and `column`, if the user can set them.
    """
    if format not in (None, *(formats := get_args(ListFormat.__value__))):
        raise InputError(Parameter("format"), f" must be one of {', '.join(formats)}, got {format!r}.")
    if not (column is None or isinstance(column, str) or (isinstance(column, int) and column >= 1)):
        raise InputError(Parameter("column"), f" must be a heading or a position from 1, got {column!r}.")
    if column is not None and format not in (None, "tsv", "csv"):
        raise InputError(Parameter("column"), f" applies only to the formats tsv and csv, got {format}.")
    name, lines, is_named = get_display_name(path), _read_lines(path, encoding), format is not None
    try:
        format = format or _select_format(lines, name, column)
        if format == "csv":
            is_spaced = column and not is_named and not get_suffix_format(name)
            records = _parse_csv(lines, _find_delimiter(lines) or (" " if is_spaced else ","))
        else:
            records = _parse_rime(lines) if format == "rime" else _parse_lines(lines, format, is_named)
        if format not in ("plain", "rime"):
            records = _select_columns(records, column, format, frequency_heading)
        parse_attributes = cache(_parse_attributes)  # most lines share their frequency and tag with others
        for number, cells in records:
            if not cells[0] and (not (cells := tuple(filter(None, cells))) or re.fullmatch(_VALUE, cells[0])):
                continue  # unlike an indented line, a spreadsheet's total has no word
            if not (is_named or cells[0].isalnum()) and _find_separator(cells[0]):
                _validate_word(number, lines[number - 1], cells, format)
            yield _create_row((number, cells[0]) + parse_attributes(*cells[1:]))  # noqa: RUF005 (slower)
    except _LineError as error:
        number, cause, *parameters = error.args
        hint = [part for parameter in parameters if suggest_parameters for part in (", or set ", parameter)]
        message = f"{cause}: {lines[number - 1][:40]!r}. Correct the file"
        raise InputError(message, *hint, ".").with_location(name, number) from None


def get_suffix_format(file_name: str) -> ListFormat | None:
    return _SUFFIX_FORMATS.get(os.path.splitext(file_name.lower().removesuffix(".gz"))[1])


def _read_lines(path: Source, encoding: str | None) -> list[str]:
    """Return the lines of `path`. Concatenated lists mix line ends and contain inner byte-order marks."""
    lines: list[str] = []
    for block in read_blocks(path, encoding):
        block_lines = block[:-1].replace("\ufeff", "").replace("\r", "\n").split("\n")
        lines += [line.rstrip(" ") for line in block_lines] if " \n" in block else block_lines
        if len(lines) > MAX_LIST_LINES:
            raise LimitError(f"{get_display_name(path)} must have at most {MAX_LIST_LINES:,} lines.")
    return lines if lines and not re.fullmatch("sep=.", lines[0]) else ["", *lines[1:]]  # Excel adds `sep=;`


def _select_format(lines: list[str], file_name: str, column: Column | None) -> ListFormat:
    """Return the only format that can fit `lines`. `_validate_word` rejects each line that does not fit."""
    if _find_rime_header(lines) or lines[0].startswith("# Rime "):
        return "rime"
    if re.match(r"""\s*+(?:[\[{]\s*+)++(["'])[^"']++\1\s*+[,:\]]|<\?xml""", "".join(lines[:5])):
        raise _LineError(1, "expected one word on each line, got JSON or XML")
    if (format := get_suffix_format(file_name)) or column:
        return format or ("tsv" if any("\t" in line for line in lines) else "csv")
    matches = ((number, name) for number, line in _find_separated(lines) if (name := _match_columns(line)))
    (first_number, format), texts = next(matches, (0, "tsv")), list(filter(None, lines))
    if texts and all("\t" not in text and re.search(_TWO_WORDS, text.strip()) for text in texts):
        raise _LineError(lines.index(texts[0]) + 1, _UNKNOWN_LAYOUT, Parameter("format"), Parameter("column"))
    if not first_number and len(texts) > 1 and all(re.fullmatch(r"[^\t]*\S \d++", text) for text in texts):
        raise _create_ambiguity_error(lines.index(texts[0]) + 1, "jieba", "plain")
    if first_number and not next(matches, None):  # a single line must not change how the others are read
        grammar = _GRAMMARS.get(format, rf'".*|.*{re.escape(_find_delimiter(lines) or ",")}.*')
        for number, line in _find_separated(lines):
            if number != first_number and re.fullmatch(grammar, line.strip()):
                raise _create_ambiguity_error(number, format, "tsv" if "\t" in "".join(lines) else "plain")
    content = "\n".join(lines) + "\n" if format == "jieba" else ""
    if " 0\n" in content and re.search(r" (?:-|\d*+\.0*+)[1-9]", content):
        cause = "0 bans a word in jieba's format, but other lines have scores, not frequencies"
        number = content.count("\n", 0, content.index(" 0\n")) + 1
        raise _LineError(number, cause, Parameter("column", 1), Parameter("format", "jieba"))
    return format


def _find_separated(lines: list[str]) -> Iterator[tuple[int, str]]:
    return (pair for pair in enumerate(lines, 1) if "\t" not in pair[1] and _find_separator(pair[1]))


def _match_columns(line: str) -> ListFormat | None:
    return next((format for format, pattern in _COLUMNS.items() if re.search(pattern, line.strip())), None)


def _validate_word(number: int, line: str, cells: Sequence[str], format: ListFormat) -> None:
    """Reject `line` if its word, `cells[0]`, still has columns or is several words."""
    if len(cells) > 1 and (format not in _GRAMMARS or "\t" in line):  # an explicit delimiter ends the word
        return
    if _match_columns(cells[0]) or (len(cells) == 1 and re.search(_SEVERAL_WORDS, cells[0])):
        if (line_format := _match_columns(line)) not in (None, format):
            raise _create_ambiguity_error(number, format, line_format)
        raise _LineError(number, _UNKNOWN_LAYOUT, Parameter("format", format), Parameter("column"))


def _create_ambiguity_error(number: int, *formats: str | None) -> _LineError:
    cause = f"the format is ambiguous, since the line may be {formats[0]} or {formats[1]}"
    return _LineError(number, cause, *(Parameter("format", format) for format in formats))


def _parse_lines(lines: list[str], format: ListFormat, is_named: bool) -> Iterator[_Record]:
    grammar = _GRAMMARS.get(format, "(?!)")
    if is_named and format == "jieba":  # jieba itself reads `machine learning` as a word and a tag
        grammar = grammar.replace("(?<![A-Za-z])", "")
    match_line, is_jieba = re.compile(grammar).fullmatch, format == "jieba"
    match_common = re.compile(r"(\w++) ([1-9][0-9]*+) ([a-z]++)" if is_jieba else r"([^\s/]++)").fullmatch
    for number, line in enumerate(lines, 1):
        if match := match_common(line):  # most lines, in half the time of the full grammar
            yield number, match.groups()
        elif format != "plain" and "\t" in (line if format == "tsv" else line.strip()) and line.strip():
            yield number, _split_tabs(line)
        elif text := line.strip():
            cells = match.groups("") if (match := match_line(text)) else (text,)
            is_uncounted = format in ("jieba", "hanlp") and not (match and match[2])
            if is_uncounted and not is_named and re.search(rf"{_HAN}\s++[-+]?\d", cells[0]):
                raise _LineError(
                    number,
                    f"expected {format} columns, got an invalid frequency",
                    Parameter("format", format),
                )
            yield number, (*cells, "never") if is_jieba and match and match[2] == "0" else cells


def _split_tabs(line: str) -> tuple[str, ...]:
    cells = [cell.strip() for cell in line.split("\t")]
    if cells[1].lower() == "pattern":  # quotation marks and spaces belong to the regular expression
        return line.partition("\t")[0], *cells[1:]
    if '"' in line:  # `csv` would reject a lone quotation mark, which is a common stop word
        cells = [cell[1:-1].replace('""', '"') if re.fullmatch('".+"', cell) else cell for cell in cells]
    return tuple(map(unescape_formula, cells) if "'" in line else cells)


def _find_delimiter(lines: list[str]) -> str:
    """Return the first delimiter before a value, or else the first unquoted tab, comma or semicolon."""
    patterns = _COLUMNS["csv"], r'^(?:"[^"]*+"|[^\t,;])*+([\t,;])'
    matches = (re.search(pattern, line) for pattern in patterns for line in lines)
    return next((match[1] for match in matches if match and match[1]), "")


def _parse_csv(lines: list[str], delimiter: str) -> Iterator[_Record]:
    terminated = (f"{line}\n" for line in lines)
    reader, number = csv.reader(terminated, delimiter=delimiter, skipinitialspace=True, strict=True), 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                if "\n" in cells[0]:
                    raise csv.Error("the first cell spans lines")
                yield number, _split_tabs(cells[0]) if "\t" in cells[0] else tuple(cells)
            number = reader.line_num + 1  # a quoted cell may span several lines
    except csv.Error as error:
        raise _LineError(number, f"invalid quotation marks in CSV ({error})") from None


def _find_rime_header(lines: list[str]) -> list[str]:
    header = lines[: lines.index("...") + 1] if "..." in lines else []
    return header if any(line.startswith("name:") for line in header) else []


def _parse_rime(lines: list[str]) -> Iterator[_Record]:
    """Yield the text and the weight of each entry, by the rules of librime's `EntryCollector`."""
    header, has_comments = _find_rime_header(lines), True
    declaration = re.search(r"(?m)^columns:(.*+(?:\n(?![\w.]).*+)*+)", re.sub("#.*", "", "\n".join(header)))
    columns = re.findall(r"\w++", declaration[1]) if declaration else ["text", "code", "weight"]
    for number, line in enumerate(lines[len(header) :], len(header) + 1):
        if has_comments and line.startswith("#"):
            has_comments = line != "# no comment"
        elif "text" not in columns or (not header and line.startswith(("---", "name:", "- "))):
            raise _LineError(number, "expected a Rime header with `name`, a column `text` and a line `...`")
        elif (cells := dict(zip(columns, map(str.strip, line.split("\t")), strict=False))).get("text"):
            yield number, (cells["text"], cells.get("weight", ""))


def _select_columns(
    records: Iterator[_Record], column: Column | None, format: ListFormat, frequency_heading: str
) -> Iterator[_Record]:
    """Drop the title and the header of `records`, and make the word the first cell of each other record."""
    if not (head := list(islice(records, 5))):
        return records
    rows = [[cell.lower().removeprefix("# ") for cell in cells] for _, cells in head] + [[]]
    if format in ("jieba", "hanlp") and set(headings := " ".join(rows[0]).split()) <= set(_HEADINGS):
        rows[0] = headings
    has_title = not any(rows[0][1:]) and any(rows[1][1:]) and (format == "csv" or len(rows[0]) > 1)
    start = 2 if has_title else 1  # the index of the first entry, if there is a header
    if isinstance(column, str):
        if not (start := next((index for index, row in enumerate(rows, 1) if column.lower() in row), 0)):
            raise _LineError(head[0][0], f"no heading is {column!r}")
        column = rows[start - 1].index(column.lower()) + 1
    elif not _is_header(rows[start - 1], rows[start], format):
        start = 0
    header = rows[start - 1] if start else []
    if not (column := column or _find_word_column(header, rows[start:-1], format)):
        cause = "the word's column is not evident, or a row has several words"
        raise _LineError(head[max(start - 1, 0)][0], cause, Parameter("column"))
    records = chain(head[start:], records)
    return _reorder_cells(records, header, column - 1, frequency_heading) if header or column > 1 else records


def _is_header(cells: list[str], next_cells: list[str], format: ListFormat) -> bool:
    headings = list(filter(None, cells))
    known_count = sum(heading in _HEADINGS for heading in headings)
    if len(headings) < 2 and format == "csv":
        return known_count > 0
    if known_count > 1 or len(headings) < 2 or re.search(rf"(?im)\d|^(?:{_VALUE})$", "\n".join(headings)):
        return known_count > 1
    is_above_digits = bool(re.search(r"^\d++\t|\t\D*+\d", "\t".join(next_cells)))
    if len(set(map(str.isascii, headings))) > 1:  # usually a Chinese word and its tag, as in `喜欢,pos`
        return known_count > 0 and is_above_digits
    return known_count > 0 or is_above_digits


def _find_word_column(header: list[str], rows: list[list[str]], format: ListFormat) -> int | None:
    """Return the position, from 1, of the word's column if `header` or the first `rows` make it evident."""
    is_value = re.compile(_VALUE, re.IGNORECASE).fullmatch
    if header:
        pairs = enumerate(zip(header, rows[0] if rows else header, strict=False), 1)
        columns = [position for position, heading in enumerate(header, 1) if heading in _WORD_HEADINGS] or [
            position
            for position, (name, cell) in pairs
            if name not in ("", *_HEADINGS) and not is_value(cell)
        ]
        return columns[0] if len(columns) == 1 else None
    table = [row for row in rows if len(row) > 1 and format not in _GRAMMARS]
    is_numbered = all(is_value(row[0]) and not all(map(is_value, row)) for row in table[1:] or table)
    has_late_header = format == "csv" and any(len(set(row) & set(_HEADINGS)) > 1 for row in table)
    is_one_row = len(rows) == 1 and sum(not cell.isascii() for cell in rows[0]) > 2
    return None if table and (is_numbered or has_late_header or is_one_row) else 1


def _reorder_cells(
    records: Iterator[_Record], header: list[str], word_index: int, frequency_heading: str
) -> Iterator[_Record]:
    """Yield the word, then the columns that `header` names as attributes, or without one all later cells."""
    indices = [index for index, heading in enumerate(header) if heading in _ATTRIBUTE_HEADINGS]
    indices.sort(key=lambda index: header[index] != frequency_heading)
    for number, cells in records:
        if len(cells) <= word_index or "\n" in cells[word_index]:
            raise _LineError(number, f"expected a word on one line in column {word_index + 1}")
        if not header or cells[word_index + 1 : word_index + 2] in (("split",), ("pattern",)):
            yield number, cells[word_index:]
        elif cells[word_index]:
            yield number, (cells[word_index], *(cells[index] for index in indices if index < len(cells)))


def _parse_attributes(*cells: str) -> tuple[float | None, str, str, Sequence[str]]:
    """Return the fields of `Row` that follow the word. A cell of any other content is ignored."""
    if cells and cells[0].lower() in ("split", "pattern"):
        parts = tuple(filter(None, cells[1:]))
        return None, "", cells[0].lower(), tuple(parts[0].split()) if len(parts) == 1 else parts
    frequency, tag, strength = None, "", ""
    for cell in filter(None, cells):
        if cell.lower() in STRENGTHS:
            strength = strength or cell.lower()
        elif cell[0].isalpha():
            tag = tag or ("" if " " in cell else cell)
        elif frequency is None:
            try:  # a comma groups thousands, or else marks decimals
                value = float(re.sub(r",(?=\d{3}\b)", "", cell).replace(",", ".") if "," in cell else cell)
            except ValueError:
                continue
            frequency = value if math.isfinite(value) else None
    return frequency, tag, strength, ()

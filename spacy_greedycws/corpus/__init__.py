"""Read and write segmented corpora. spaCy is imported only for the .spacy format."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal, get_args

from ..errors import InputError, Parameter
from ..util.files import FilePath, get_display_name, open_output, read_records
from . import parsers
from .plain_text import validate_plain_text
from .sentence import Sentence

__all__ = [
    "Format",
    "Sentence",
    "read_corpus",
    "read_sentences",
    "read_tagged_sentences",
    "write_corpus",
]

Format = Literal["text", "jsonl", "pos", "columns", "bmes", "conllu", "spacy"]
_SUFFIXES = {f".{name}": name for name in ("jsonl", "pos", "bmes", "conllu", "spacy")} | {".conll": "conllu"}
_PARSERS = {
    None: lambda lines: parsers.parse_text(validate_plain_text(lines)),
    "text": parsers.parse_text,
    "jsonl": parsers.parse_jsonl,
    "pos": parsers.parse_pos,
    "columns": parsers.parse_columns,
    "bmes": parsers.parse_bmes,
    "conllu": parsers.parse_conllu,
}


def _parse_file(path: FilePath, format: str | None, encoding: str) -> Iterator[Sentence]:
    """Yield the sentences of `path` in the text `format`. None is plain text that is checked for markup."""
    if format not in _PARSERS:
        raise InputError(
            Parameter("format"), f" must be one of {', '.join(get_args(Format))}, got {format!r}."
        )
    try:
        yield from _PARSERS[format](read_records(path, encoding))
    except parsers.MalformedLine as error:
        raise InputError(*error.message_parts).with_location(
            get_display_name(path), error.line_number
        ) from None


def _get_suffix_format(path: FilePath) -> str | None:
    return _SUFFIXES.get(os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1])


def read_corpus(path: FilePath, format: str | None = None, encoding: str = "utf-8") -> Iterator[list[str]]:
    """Yield the words of each sentence of `path`, without whitespace. `format` overrides the suffix."""
    return (sentence.words for sentence in read_sentences(path, format, encoding))


def read_tagged_sentences(
    path: FilePath, format: str | None = None, encoding: str = "utf-8"
) -> Iterator[list[tuple[str, str]]]:
    """Yield the (word, tag) pairs of each sentence of `path`. `format` defaults to the suffix, or to pos."""
    for sentence in read_sentences(path, format or _get_suffix_format(path) or "pos", encoding):
        if not sentence.tags:
            error = InputError("expected tagged words, got no parts of speech.")
            raise error.with_location(get_display_name(path), sentence.line)
        yield list(zip(sentence.words, sentence.tags, strict=True))


def read_sentences(path: FilePath, format: str | None = None, encoding: str = "utf-8") -> Iterator[Sentence]:
    """Yield each sentence of `path` with its line number, tags and spaces. `format` overrides the suffix."""
    format = format or _get_suffix_format(path)
    if format == "spacy":
        from .docbin import read_docbin

        sentences = read_docbin(path)
    else:
        sentences = _parse_file(path, format, encoding)
    is_empty = True
    for sentence in sentences:
        if sentence.words:
            is_empty = False
            yield sentence
    if is_empty:
        raise InputError(f"{get_display_name(path)} is empty. Expected a corpus of segmented sentences.")


def write_corpus(path: FilePath, sentences: Iterable[Sentence]) -> None:
    """Write `sentences` as a DocBin if `path` ends in .spacy, else as lines of space-separated words."""
    format = _get_suffix_format(path)
    if format not in (None, "spacy"):
        raise InputError(
            f"{path} has the suffix of the read-only format {format}. Write to a .spacy or a .txt file."
        )
    with open_output(path) as file:
        if format == "spacy":
            from .docbin import to_docbin

            file.write(to_docbin(sentences))
        else:
            file.writelines(f"{' '.join(sentence.words)}\n".encode() for sentence in sentences)

"""Options and validation that several commands share."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

from typer import Option

from ..corpus import Format
from ..errors import GreedyCWSError, InputError, Parameter
from ..segmenter import Segmenter, Strength
from ..serialization.archive import find_model_file
from ..user.word_lists import Column, ListFormat, read_word_list
from ..util.files import STANDARD_STREAM, get_display_name

Model = Annotated[str, Option("--model", "-m", metavar="DIR", help="A model directory.")]
Encoding = Annotated[
    str, Option("--encoding", metavar="NAME", help="The input's encoding, such as gb18030, cp950 or utf-16.")
]
CorpusFormat = Annotated[
    Format | None, Option("--format", "-f", help="The corpus format, if the file's suffix does not give it.")
]
Dictionaries = Annotated[
    list[str] | None, Option("--dict", "-d", metavar="FILE", help="A user dictionary. May be repeated.")
]
DictionaryFormat = Annotated[
    ListFormat | None, Option("--dict-format", help="The format of every --dict.  [default: detected]")
]
DictionaryColumn = Annotated[
    str | None,
    Option("--dict-column", metavar="NAME|N", help="The heading or position, from 1, of the word's column."),
]
StopWordsFormat = Annotated[ListFormat | None, Option(help="As --dict-format, for --stop-words.")]
StopWordsColumn = Annotated[str | None, Option(metavar="NAME|N", help="As --dict-column, for --stop-words.")]
DictionaryStrength = Annotated[
    Strength | None, Option("--dict-strength", help="For entries without a strength.  [default: prefer]")
]
DictionaryEncoding = Annotated[
    str | None,
    Option("--dict-encoding", metavar="NAME", help="The encoding of word lists, if it is not --encoding."),
]


@contextmanager
def translate_parameters(**option_names: str) -> Iterator[None]:
    """Replace each `Parameter` in an error from the block by its command-line option.

    `option_names` maps a parameter to its option. The default for `keep_worse` is `--keep-worse`.
    """

    def format_option(parameter: Parameter) -> str:
        option = option_names.get(parameter.name, f"--{parameter.name.replace('_', '-')}")
        return option if parameter.value is None or parameter.value is True else f"{option} {parameter.value}"

    try:
        yield
    except GreedyCWSError as error:
        error.replace_parameters(format_option)
        raise


def iter_with_option_names[T](items: Iterable[T], **option_names: str) -> Iterator[T]:
    """Yield `items`, applying `translate_parameters(**option_names)` to errors of a lazy reader."""
    with translate_parameters(**option_names):
        yield from items


def load_segmenter(
    model: str,
    dictionaries: list[str] | None,
    format: DictionaryFormat,
    encoding: str,
    strength: Strength | None = None,
    threshold: float | None = None,
    column: str | None = None,
) -> Segmenter:
    """Load `model` with `threshold`, and add `dictionaries`. The other parameters are `--dict-*` options."""
    segmenter = Segmenter.load(model, threshold=threshold)
    with translate_parameters(format="--dict-format", column="--dict-column", encoding="--dict-encoding"):
        for path in dictionaries or ():
            segmenter.load_dictionary(path, format, encoding, strength, column=_parse_column(column))
    return segmenter


def load_stop_words(
    path: str | None, format: ListFormat | None, column: str | None, encoding: str
) -> frozenset[str] | None:
    """Read the `--stop-words` file `path`, if there is one."""
    with translate_parameters(
        format="--stop-words-format", column="--stop-words-column", encoding="--dict-encoding"
    ):
        return read_word_list(path, encoding, format=format, column=_parse_column(column)) if path else None


def _parse_column(column: str | None) -> Column | None:
    return int(column) if column and column.isdecimal() else column


def validate_outputs(inputs: Iterable[str | None], outputs: Iterable[str], model: str | None = None) -> None:
    """Raise if one of `outputs` is one of `inputs` or a file of `model`, also by a link or redirection."""
    inputs = list(inputs)
    if inputs.count(STANDARD_STREAM) > 1:
        raise InputError("Standard input is named twice, but can be read only once. Pass a file for one.")
    input_ids = {
        _get_file_id(path, descriptor=0) for path in (*inputs, *_list_model_files(model)) if path
    } - {None}
    for output in outputs:
        if _get_file_id(output, descriptor=1) in input_ids:
            name = "Standard output" if output == STANDARD_STREAM else get_display_name(output)
            raise InputError(f"{name} is also an input. Write to another file.")


def _list_model_files(model: str | None) -> list[str]:
    if model is None:
        return []
    weights = Path(find_model_file(model))
    patterns = ("config.cfg", "meta.json", "vocab/*", "tokenizer/*", "model-best/**/*")
    return [str(path) for path in (weights, *(path for glob in patterns for path in Path(model).glob(glob)))]


def _get_file_id(path: str, descriptor: int) -> tuple[int, int] | None:
    """Return the device and inode of the regular file `path`, or of `descriptor` if `path` is "-"."""
    with suppress(OSError):
        status = os.stat(descriptor if path == STANDARD_STREAM else path)
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None

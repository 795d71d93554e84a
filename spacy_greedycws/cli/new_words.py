"""`greedycws new-words`."""

import sys
from typing import Annotated

from typer import Argument, Option

from ..segmenter import Strength
from ..util.files import STANDARD_STREAM, open_output, read_blocks
from ..util.spreadsheets import escape_formula
from . import options


def new_words(
    files: Annotated[
        list[str] | None, Argument(metavar="[FILE]...", help="Raw text files. Default: standard input.")
    ] = None,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="- is standard output.")] = "-",
    top: Annotated[int | None, Option(min=1, metavar="N", help="Write only the best N words.")] = None,
    min_count: Annotated[int, Option(min=2, help="The minimum number of occurrences of a word.")] = 3,
    min_score: Annotated[float, Option(min=0, max=1, help="Lower it for more words and more noise.")] = 0.5,
    max_length: Annotated[int, Option(min=2, help="The maximum word length in characters, up to 8.")] = 6,
    strength: Annotated[
        Strength | None, Option(help="Write this strength on each line. Default: none, which means prefer.")
    ] = None,
    listed: Annotated[
        bool, Option(help="Whether to include words that the model has only from a word list.")
    ] = True,
    model: options.Model = "default",
    dictionaries: options.Dictionaries = None,
    dict_format: options.DictionaryFormat = None,
    dict_column: options.DictionaryColumn = None,
    encoding: options.Encoding = "utf-8",
    dict_encoding: options.DictionaryEncoding = None,
) -> None:
    """List the words that the model segments wrongly or lacks, best first, as a dictionary for --dict.

    The columns are word, strength, count and score.

    Example: greedycws new-words forum.txt --output forum-words.tsv
    """
    from ..new_words import find_new_words

    paths = files or [STANDARD_STREAM]
    options.validate_outputs([*paths, *(dictionaries or ())], [output], model)
    segmenter = options.load_segmenter(
        model, dictionaries, dict_format, dict_encoding or encoding, column=dict_column
    )
    blocks = (block for path in paths for block in read_blocks(path, encoding))
    with open_output(output) as file:  # opened first, so that a bad path fails before any processing
        candidates = find_new_words(
            blocks,
            segmenter,
            top=top,
            min_count=min_count,
            min_score=min_score,
            max_length=max_length,
            listed=listed,
        )
        file.writelines(
            f"{escape_formula(word)}\t{strength or ''}\t{count}\t{score:.3f}\n".encode()
            for word, count, score in candidates
        )
    if not candidates:
        print("Found no new words. Give more text, or lower --min-count or --min-score.", file=sys.stderr)

"""`greedycws keywords`."""

from itertools import chain
from typing import Annotated, Literal

from typer import Argument, Option

from ..util.files import STANDARD_STREAM, open_output, read_blocks
from ..util.spreadsheets import escape_formula
from . import options


def keywords(
    files: Annotated[
        list[str] | None,
        Argument(metavar="[FILE]...", help="Text files, read as one text. Default: standard input."),
    ] = None,
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="- is standard output.")] = "-",
    top: Annotated[int, Option(min=1, metavar="N", help="How many keywords to write.")] = 20,
    method: Annotated[
        Literal["tfidf", "textrank"],
        Option(help="Weight a word by its frequency, or by its co-occurrence with other words."),
    ] = "tfidf",
    stop_words: Annotated[str | None, Option(metavar="FILE", help="Words to omit, one a line.")] = None,
    stop_words_format: options.StopWordsFormat = None,
    stop_words_column: options.StopWordsColumn = None,
    idf: Annotated[
        str | None, Option(metavar="FILE", help="Your own table, with a word and its IDF on each line.")
    ] = None,
    model: options.Model = "default",
    dictionaries: options.Dictionaries = None,
    dict_format: options.DictionaryFormat = None,
    dict_column: options.DictionaryColumn = None,
    dict_strength: options.DictionaryStrength = None,
    encoding: options.Encoding = "utf-8",
    dict_encoding: options.DictionaryEncoding = None,
) -> None:
    """List the keywords of a text with their weights, in descending order.

    Example: greedycws keywords novel.txt --top 10
    """
    from ..keywords import rank_keywords, read_idf

    paths = files or [STANDARD_STREAM]
    list_encoding = dict_encoding or encoding
    options.validate_outputs([*paths, *(dictionaries or ()), stop_words, idf], [output], model)
    segmenter = options.load_segmenter(
        model, dictionaries, dict_format, list_encoding, dict_strength, column=dict_column
    )
    stop_word_set = options.load_stop_words(stop_words, stop_words_format, stop_words_column, list_encoding)
    with options.translate_parameters(encoding="--dict-encoding"):
        idf_table = read_idf(idf, list_encoding) if idf else None
    blocks = (block for path in paths for block in read_blocks(path, encoding))
    with open_output(output) as file:  # opened first, so that a bad path fails before any processing
        ranked = rank_keywords(
            chain.from_iterable(map(segmenter.cut, blocks)),
            top=top,
            method=method,
            stop_words=stop_word_set,
            idf=idf_table,
        )
        file.writelines(f"{escape_formula(word)}\t{weight:.4g}\n".encode() for word, weight in ranked)

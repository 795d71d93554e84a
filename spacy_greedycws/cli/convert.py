"""`greedycws convert`."""

from typing import Annotated

from typer import Argument

from ..corpus import read_sentences, write_corpus
from ..util.files import STANDARD_STREAM
from . import options


def convert(
    corpus: Annotated[str, Argument(metavar="CORPUS", help="Segmented text in any format.")],
    output: Annotated[
        str, Argument(metavar="OUTPUT", help="A .spacy file, or else text. - is standard output.")
    ] = STANDARD_STREAM,
    format: options.CorpusFormat = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Write a corpus as .spacy or as space-separated text.

    Example: greedycws convert tagged.txt train.spacy --format pos --encoding gbk
    """
    options.validate_outputs([corpus], [output])
    write_corpus(output, read_sentences(corpus, format, encoding))

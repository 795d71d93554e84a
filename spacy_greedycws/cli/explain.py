"""`greedycws explain`."""

import json
from itertools import pairwise
from typing import Annotated

from typer import Argument, Option

from ..util.files import print_line
from . import options


def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="A sentence or two.")],
    as_json: Annotated[bool, Option("--json", help="Print the offset, cut and reason of each gap.")] = False,
    model: options.Model = "default",
    dictionaries: options.Dictionaries = None,
    dict_format: options.DictionaryFormat = None,
    dict_column: options.DictionaryColumn = None,
    dict_strength: options.DictionaryStrength = None,
    encoding: Annotated[
        str, Option("--dict-encoding", "--encoding", metavar="NAME", help="The encoding of word lists.")
    ] = "utf-8",
) -> None:
    """Show which stage decided each gap between two characters.

    Example: greedycws explain "研究生命的起源" --dict names.txt
    """
    decisions = options.load_segmenter(
        model, dictionaries, dict_format, encoding, dict_strength, column=dict_column
    ).explain(text)
    if as_json:
        lines = [json.dumps([decision._asdict() for decision in decisions])]
    else:
        bounds = [0, *(decision.offset for decision in decisions if decision.cut), len(text)]
        lines = [" | ".join(_escape_text(text[start:end]) for start, end in pairwise(bounds))]
        for offset, cut, reason in decisions:
            gap = f"{_escape_text(text[offset - 1])}{' | ' if cut else ''}{_escape_text(text[offset])}"
            lines.append(f"{offset:>4}  {'cut' if cut else 'join':<4}  {reason:<14}  {gap}")
    print_line("\n".join(lines))


def _escape_text(text: str) -> str:
    """Return `text` with escapes for unprintable characters and ␣ for spaces."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text).replace(" ", "␣")

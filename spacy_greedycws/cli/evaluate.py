"""`greedycws evaluate`."""

import json
from itertools import tee
from typing import Annotated

from typer import Argument, BadParameter, Option

from ..corpus import Format, read_sentences
from ..evaluation import Vocabulary, load_base_vocabulary, score
from ..util.files import STANDARD_STREAM, get_display_name, open_output, print_line
from . import options
from .pairing import pair_sentences
from .report import ErrorCollector, format_score_table, render_report


def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD", help="The gold corpus.")],
    predicted: Annotated[
        str | None, Option("--predicted", "-p", metavar="FILE", help="Score this output instead of a model.")
    ] = None,
    known_words: Annotated[
        str | None,
        Option(
            metavar="FILE", help="A word list or corpus with the in-vocabulary words. Default: the model's."
        ),
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the scores as JSON, in fractions.")] = False,
    report: Annotated[
        str | None,
        Option(metavar="FILE.html", help="Write an HTML error report. With -, it replaces the scores."),
    ] = None,
    model: options.Model = "default",
    dictionaries: options.Dictionaries = None,
    dict_format: options.DictionaryFormat = None,
    dict_column: options.DictionaryColumn = None,
    dict_strength: options.DictionaryStrength = None,
    format: options.CorpusFormat = None,
    predicted_format: Annotated[Format | None, Option(help="As --format, for --predicted.")] = None,
    known_format: Annotated[Format | None, Option(help="As --format, for --known-words.")] = None,
    encoding: options.Encoding = "utf-8",
    dict_encoding: options.DictionaryEncoding = None,
) -> None:
    """Score a model, or another tool's output, against a gold corpus.

    Example: greedycws evaluate gold.txt --model my-model --report errors.html
    """
    if predicted and (dictionaries or model != "default"):
        raise BadParameter("--predicted cannot be combined with --model or --dict.")
    if as_json and report == STANDARD_STREAM:
        raise BadParameter("--json and --report - would both go to standard output.")
    inputs = [gold, predicted, known_words, *(dictionaries or ())]
    options.validate_outputs(inputs, [STANDARD_STREAM, *filter(None, [report])], None if predicted else model)
    sentences = read_sentences(gold, format, encoding)
    known: Vocabulary | None = None
    base_known = None
    if predicted:
        predicted_sentences = options.iter_with_option_names(
            read_sentences(predicted, predicted_format, encoding), format="--predicted-format"
        )
        pairs = pair_sentences(
            sentences, predicted_sentences, get_display_name(gold), get_display_name(predicted)
        )
    else:
        segmenter = options.load_segmenter(
            model, dictionaries, dict_format, dict_encoding or encoding, dict_strength, column=dict_column
        )
        pairs = ((sentence, segmenter.cut("".join(sentence.words))) for sentence in sentences)
        known, base_known = segmenter.model.contains_word, load_base_vocabulary(segmenter, model)
    if known_words:
        lines = read_sentences(known_words, known_format, dict_encoding or encoding)
        with options.translate_parameters(format="--known-format", encoding="--dict-encoding"):
            known = {word for line in lines for word in line.words}.__contains__
    errors = ErrorCollector()
    gold_pairs, predicted_pairs = tee(errors.record_errors(pairs) if report else pairs)
    scores = score(
        (sentence.words for sentence, _ in gold_pairs),
        (words for _, words in predicted_pairs),
        known,
        base_known,
        same_text=False,
    )
    if report:
        system_name = (
            get_display_name(predicted) if predicted else "the bundled model" if model == "default" else model
        )
        with open_output(report) as file:
            file.write(
                render_report(get_display_name(gold), system_name, scores, errors).encode(errors="replace")
            )
    if report != STANDARD_STREAM:
        print_line(json.dumps(scores._asdict()) if as_json else format_score_table(scores))

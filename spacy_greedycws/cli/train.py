"""`greedycws train`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, BadParameter, Context, Option

from ..corpus import read_sentences
from ..corpus.validation import filter_unseen_sentences, split_train_dev, validate_segmented
from . import options


def train(
    context: Context,
    corpus: Annotated[str, Argument(metavar="CORPUS", help="Segmented text in any format.")],
    output: Annotated[Path, Option("--output", "-o", metavar="DIR", help="The output directory.")],
    base: Annotated[
        str | None,
        Option(metavar="DIR|default", help="A model to continue from. default is the bundled one."),
    ] = None,
    config: Annotated[
        str | None,
        Option(metavar="NAME", help="A config's name or path. Default: cascade, or finetune with --base."),
    ] = None,
    dev: Annotated[
        str | None, Option(metavar="FILE", help="A development corpus. Default: the last 10% of CORPUS.")
    ] = None,
    refit: Annotated[
        bool | None,
        Option(help="Retrain with the development set included. Default: yes, unless --dev is given."),
    ] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a model that DIR contains.")] = False,
    keep_worse: Annotated[
        bool, Option("--keep-worse", help="Save the model even if it is clearly worse than its base.")
    ] = False,
    format: options.CorpusFormat = None,
    encoding: options.Encoding = "utf-8",
) -> None:
    """Train a model, or fine-tune one. Any --section.key VALUE overrides the config.

    Example: greedycws train forum.txt --base default --output forum-model
    """
    overrides = _parse_overrides(context.args)
    sentences = validate_segmented(list(read_sentences(corpus, format, encoding)), corpus)
    if dev:
        dev_sentences = filter_unseen_sentences(
            validate_segmented(list(read_sentences(dev, format, encoding)), dev), sentences, dev
        )
    else:
        sentences, dev_sentences = split_train_dev(sentences, corpus)
    from ..training.run import train_pipeline

    train_pipeline(
        config or ("finetune" if base else "cascade"),
        sentences,
        dev_sentences,
        output,
        {**overrides, "paths.base": base} if base else overrides,
        refit=dev is None if refit is None else refit,
        overwrite=overwrite,
        keep_worse=keep_worse,
    )


def _parse_overrides(arguments: list[str]) -> dict[str, Any]:
    """Parse `--section.key value` `arguments` as `spacy train` does: a value is JSON, or else a string."""
    overrides = {}
    remaining = iter(arguments)
    for argument in remaining:
        key, _, value = argument.partition("=")
        if not key.startswith("--") or "." not in key or not (value := value or next(remaining, "")):
            raise BadParameter(f"{argument} is neither an option nor --section.key with a value.")
        if key in ("--paths.train", "--paths.dev"):
            raise BadParameter(f"pass the corpora as CORPUS and --dev, not {key}.")
        try:
            overrides[key[2:]] = json.loads(value)
        except ValueError:
            overrides[key[2:]] = value
    return overrides

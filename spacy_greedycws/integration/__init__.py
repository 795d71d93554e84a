"""The spaCy components used at run time. This file does not import spaCy, so `import` stays light."""

import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy.language import Language


def config(
    path: str | os.PathLike[str] | None = "default", *, threshold: float | None = None
) -> dict[str, Any]:
    """Return the `config=` for `spacy.blank` that selects the tokenizer, with the model at `path`.

    `threshold` trades speed for accuracy, as in `Segmenter.load`.
    """
    # The model is opened on first use, when the working directory may have changed.
    source = path if path in (None, "default") else os.path.abspath(path)  # type: ignore[type-var]
    settings = {"source": source} | ({} if threshold is None else {"threshold": threshold})
    return {"nlp": {"tokenizer": {"@tokenizers": "greedycws.Tokenizer.v1", **settings}}}


def attach(nlp: Language, path: str | os.PathLike[str] = "default") -> Language:
    """Replace the tokenizer of `nlp` and its config entry, using the model at `path`. Return `nlp`."""
    from spacy.util import split_requirement

    from ..segmenter import Segmenter
    from .tokenizer import Tokenizer

    segmenter = Segmenter.load(path)  # first, so that a bad path leaves `nlp` unchanged
    nlp.tokenizer = tokenizer = Tokenizer(nlp.vocab, meta=nlp.meta)
    tokenizer.segmenter = segmenter
    tokenizer.register_pipeline(nlp)
    nlp.config["nlp"]["tokenizer"] = config(path)["nlp"]["tokenizer"]
    # `spacy package` copies these requirements, and only the replaced tokenizer needed pkuseg.
    if requirements := nlp.meta.get("requirements"):
        nlp.meta["requirements"] = [
            requirement
            for requirement in requirements
            if split_requirement(requirement)[0].lower().replace("_", "-") != "spacy-pkuseg"
        ]
    return nlp

"""Select the direct builder only if the installed spaCy has the expected memory layout and behaviour."""

import gc
import warnings
from functools import cache
from typing import Any

from spacy.attrs import IDS
from spacy.lang.zh import Chinese
from spacy.tokens import Doc
from spacy.util import logger
from spacy.vocab import create_vocab

from ...core.model import UntrainedModel
from ...core.predictor import Predictor
from .base import DocBuilder
from .declarations import compute_declarations_checksum

_SAMPLE_TEXT = "字 ORG Title lowercase É1 3.5 ½ ，“（$\n a@b.cn www.b.cn 的"


@cache
def get_doc_builder_class() -> type[DocBuilder]:
    """Return `DirectDocBuilder` if it passes the checksum and the self-test, or else `DocBuilder`."""
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):  # a type's size changed
            from .direct import (  # the import accesses no spaCy object
                DECLARATIONS_CHECKSUM,
                DirectDocBuilder,
            )
        is_same_layout = compute_declarations_checksum() == DECLARATIONS_CHECKSUM
        if is_same_layout and _inspect_sample_doc(DirectDocBuilder()) == _inspect_sample_doc(DocBuilder()):
            return DirectDocBuilder
    except ImportError, AttributeError, TypeError, ValueError, RuntimeWarning, OSError:
        pass  # Cython's own checks raise these for a missing name, a changed signature or a changed size
    logger.warning(
        "spacy_greedycws was compiled for a different spaCy, so it uses the slower Doc constructor. "
        "The results are the same. Reinstall or upgrade spacy_greedycws to restore the speed."
    )
    return DocBuilder


def _inspect_sample_doc(builder: DocBuilder) -> list[Any]:
    """Return the observable state of a sample `Doc` from `builder`, including defaults and padding."""
    vocab = create_vocab("zh", Chinese.Defaults)
    doc: Doc = builder.build_doc(vocab, Predictor(UntrainedModel().engine), _SAMPLE_TEXT)
    return [
        doc.to_array([attr for attr in IDS.values() if attr]).tolist(),
        [(token.left_edge.i, token.right_edge.i) for token in doc],
        (doc.mem.size, doc.tensor.shape, doc.tensor.dtype, doc.has_unknown_spaces, doc.sentiment),
        [type(member) for member in gc.get_referents(doc)],
        {name: type(member) for name, member in vars(doc.spans).items()},
        (list(vocab.strings), len(vocab)),
    ]

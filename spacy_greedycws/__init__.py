"""A Chinese word segmenter for spaCy. Importing it imports neither spaCy nor Thinc."""

# First, so that an uncompiled extension fails with a clear message.
from .util import extension_check  # noqa: F401

# isort: split
from .errors import GreedyCWSError, InputError, LimitError, ModelError
from .integration import attach, config
from .segmenter import Segmenter

__all__ = ["GreedyCWSError", "InputError", "LimitError", "ModelError", "Segmenter", "attach", "config"]

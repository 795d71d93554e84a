"""The inference interface of a model. An engine is immutable, so threads can share it."""

import cython
from cython.cimports.cpython.unicode import PyUnicode_FromKindAndData
from cython.cimports.libc.string import memset
from cython.cimports.spacy_greedycws.text.alphabet import Alphabet
from cython.cimports.spacy_greedycws.text.buffer import TextBuffer


@cython.cclass
class Engine:
    """The base class is the untrained engine: it decides no gap, so each pretoken becomes a word."""

    def __init__(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet

    def score_gaps(self, buffer: TextBuffer) -> cython.int:
        """Fill `buffer.logits`, including hints, and decide the UNKNOWN `pretoken_gaps` with confident
        logits.
        """
        memset(buffer.logits, 0, 2 * (buffer.n_pretokens + 1))
        return 0

    def decode_gaps(self, buffer: TextBuffer) -> cython.int:
        """Decide the `pretoken_gaps` of `buffer` that are still UNKNOWN."""
        return 0

    def contains_word(
        self, buffer: TextBuffer, first: cython.Py_ssize_t, last: cython.Py_ssize_t
    ) -> cython.int:
        """Return whether pretokens `first:last` of `buffer` form a word of the model's lexicon.

        A model whose lexicon is not in its engine sets `is_word`, a predicate on the word's text.
        """
        if self.is_word is None:  # type: ignore[attr-defined]
            return False
        start: cython.Py_ssize_t = buffer.offsets[first]
        with cython.gil:
            word = PyUnicode_FromKindAndData(4, buffer.chars + start, buffer.offsets[last] - start)
            return bool(self.is_word(word))  # type: ignore[attr-defined]

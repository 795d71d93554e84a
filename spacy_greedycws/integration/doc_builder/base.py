"""Convert a segmentation to a `Doc` with spaCy's public constructor. `direct.py` has a faster subclass."""

import cython
from cython.cimports.cpython.unicode import Py_UNICODE_ISSPACE, PyUnicode_Substring
from cython.cimports.libc.stdint import int32_t, uint8_t, uint32_t
from cython.cimports.spacy_greedycws.core.predictor import Predictor
from cython.cimports.spacy_greedycws.text.buffer import TextBuffer
from spacy.tokens import Doc
from spacy.vocab import Vocab


@cython.cclass
class DocBuilder:
    def build_doc(self, vocab: Vocab, predictor: Predictor, text: object) -> Doc:
        """Segment `text` with `predictor`, and return the words as a `Doc` on `vocab`."""
        buffer: TextBuffer = predictor.segment_text(text)
        doc = self.create_doc(vocab, text, buffer, _merge_trailing_spaces(buffer))
        predictor.release_buffer(buffer)
        return doc

    def create_doc(
        self, vocab: Vocab, text: object, buffer: TextBuffer, spaces: cython.pointer[cython.const[uint8_t]]
    ) -> Doc:
        """Create a `Doc` on `vocab` from the words of `text` in `buffer` and their trailing-space flags.

        Token i is `text[buffer.word_bounds[i] : buffer.word_bounds[i + 1] - spaces[i]]`.
        """
        words = [
            PyUnicode_Substring(text, buffer.word_bounds[i], buffer.word_bounds[i + 1] - spaces[i])
            for i in range(buffer.n_words)
        ]
        return Doc(vocab, words, [spaces[i] != 0 for i in range(buffer.n_words)])

    def get_unannotated_text(self, doc: Doc) -> str | None:
        """Return the text of `doc`, or None if a token is annotated or there is no fast check for that."""
        return None


@cython.cfunc
def _merge_trailing_spaces(buffer: TextBuffer) -> cython.pointer[uint8_t]:
    """Merge each U+0020 that follows a word of `buffer` into that word, and return one flag per word.

    spaCy stores one trailing space as a flag of the preceding token, not as a token.
    """
    spaces = cython.cast(cython.pointer[uint8_t], buffer.scratch.reserve(buffer.n_words))
    bounds: cython.pointer[int32_t] = buffer.word_bounds
    chars: cython.pointer[uint32_t] = buffer.chars
    n_tokens: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    for i in range(buffer.n_words):
        start: int32_t = bounds[i]
        end: int32_t = bounds[i + 1]
        if chars[start] == 32 and n_tokens and not spaces[n_tokens - 1] and _is_whitespace(chars, start, end):
            spaces[n_tokens - 1] = True
            start += 1
        if start < end:
            bounds[n_tokens], spaces[n_tokens] = start, False
            n_tokens += 1
    bounds[n_tokens], buffer.n_words = buffer.length, n_tokens
    return spaces


@cython.cfunc
@cython.exceptval(check=False)
def _is_whitespace(chars: cython.pointer[uint32_t], start: int32_t, end: int32_t) -> cython.bint:
    """Return whether `chars[start:end]` is all whitespace. A space with a combining mark is not."""
    while start < end and Py_UNICODE_ISSPACE(chars[start]):
        start += 1
    return start == end

from libc.stdint cimport uint8_t
from spacy.vocab cimport Vocab

from ...text.buffer cimport TextBuffer
from .base cimport DocBuilder
from .lexemes cimport LexemeFactory

cdef enum:
    PADDING = 5         # spaCy allocates this many empty tokens on each side of a Doc,
    MIN_CAPACITY = 20   # and a capacity of at least this many tokens between them

cdef class DirectDocBuilder(DocBuilder):
    cdef LexemeFactory cached_factory
    cdef LexemeFactory get_lexeme_factory(self, Vocab vocab)
    cdef object create_doc(self, vocab, text, TextBuffer buffer, const uint8_t* spaces)

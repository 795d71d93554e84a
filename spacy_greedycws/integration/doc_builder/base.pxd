from libc.stdint cimport uint8_t

from ...text.buffer cimport TextBuffer

cdef class DocBuilder:
    cdef object create_doc(self, vocab, text, TextBuffer buffer, const uint8_t* spaces)
